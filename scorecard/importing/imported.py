"""Reading results without judging them, and the report on how they were read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from scorecard.base.categories import categories_of, codes_of
from scorecard.base.columns import ANSWERS, COST, ERRORED, LATENCY, MEASURES, SUCCESS, WON
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.notices.notice import Notice, in_order
from scorecard.base.notices.questions import SKIPPED_CASES
from scorecard.base.places import ParsedFile
from scorecard.base.units import Rates
from scorecard.base.wording import count, quoted, series, whose_trials
from scorecard.plan.models.answers import ASK, Answers
from scorecard.plan.models.plan import Prices
from scorecard.plan.models.source import Source
from scorecard.plan.models.validation import Written, validate
from scorecard.readers.files import File, Files, FileTree
from scorecard.readers.tools.run import Direction
from scorecard.study import file_kinds
from scorecard.study.coverage import identical_coverage
from scorecard.study.pairs.beside_trials import check_size, coverage_with_pairs, pair_rows_of
from scorecard.study.pairs.pair_rows import PairRows
from scorecard.study.parsing import checked_plan, document_of
from scorecard.study.row_checks.errors import doubtful_words
from scorecard.study.row_checks.unmeasured import only_measured
from scorecard.study.trials.gathering import TrialRequest, gather_files
from scorecard.study.trials.joining import check_identities, check_words, joined
from scorecard.study.trials.prices import apply_prices
from scorecard.study.trials.reading_rules import ReadingRules, reading_rules_of
from scorecard.study.trials.source_part import SourcePart, has_ids
from scorecard.study.trials.tokens import billed_tokens


class _NoPlanYet(ParsedFile):
    def place(self, *path: str | int) -> str:
        return self.name


@dataclass(frozen=True, eq=False, kw_only=True)
class ImportedResults:
    """Trials that were read without being judged, and the report on them."""

    trials: pd.DataFrame  # the roles and `errored`
    values: pd.DataFrame
    parts: list[SourcePart]
    scores: Mapping[str, Direction]  # the columns of the tools' named scores
    answers: Answers
    notices: list[Notice]
    case_columns: Sequence[str]  # the plan's slices and the like
    headline: str
    notes: list[str]
    comparisons: list[str]  # with the tools' own figures, which shows who is ahead

    @property
    def candidates(self) -> list[str]:
        return list(self.trials["candidate"].cat.categories)

    @cached_property
    def pairs(self) -> PairRows | None:
        return pair_rows_of(self.parts)

    @cached_property
    def singles(self) -> "ImportedResults | None":
        """Without the comparisons. None where it has nothing else."""
        if not (self.pairs and (size := self.pairs.singles)):
            return None if self.pairs else self
        trials = self.trials[:size]
        names = {key: trials[key].cat.remove_unused_categories() for key in ("candidate", "case")}
        parts = [part for part in self.parts if not part.side]
        return replace(self, trials=trials.assign(**names), values=self.values[:size], parts=parts)

    @cached_property
    def knows_errors(self) -> "pd.Series[bool]":
        """For each trial, whether its file would have recorded an error."""
        return pd.concat([part.knows_errors for part in self.parts], ignore_index=True)

    @property
    def questions(self) -> list[Notice]:
        """Those about the files, which a table of their trials could no longer raise."""
        return [each for each in self.notices if each.is_question]

    @property
    def questions_on_messages(self) -> list[Notice]:
        """Those that a table without the errors' messages could no longer raise."""
        columns = list(self.values.columns)
        return in_order(each for part in self.parts for each in doubtful_words(part, columns, self.answers))

    @property
    def plan_answers(self) -> dict[str, str]:
        """Nobody has chosen `common-cases` in a plan that Scorecard writes, so it does not settle skipped cases."""
        return ({} if self.ran_the_same else {SKIPPED_CASES.code: ASK}) | dict(self.answers.given)

    def of_other_candidates(self, part: SourcePart) -> set[str]:
        """The titles in its table that hold the figures of others, where each candidate has its own columns."""
        if not part.source.candidate:
            return set()
        others = (each.source for each in self.parts if each.origin == part.origin and each is not part)
        theirs = {title for source in others for title in _titles_read(source)}
        return theirs - _titles_read(part.source)

    @cached_property
    def ran_the_same(self) -> bool:
        try:
            coverage_with_pairs(self.pairs, self.trials, lambda singles: identical_coverage(singles, "", ""))
        except ScorecardError:
            return False
        return True


def _titles_read(source: Source) -> set[str]:
    named = (title for role in ("error", *ANSWERS) for title in source.columns.named(role))
    return {*named, *map(source.column_of, source.values), *source.terms_of(source.values)}


def import_sources(
    sources: Sequence[Written],
    files: Mapping[str, bytes],
    notes: Sequence[str] = (),
    answers: Mapping[str, str] | None = None,
    rates: Rates | None = None,
) -> ImportedResults:
    problems = Problems()
    checked = [validate(Source, _NoPlanYet("Results", source), None, problems)[0] for source in sources]
    problems.raise_if_any()
    made = (name for source in filter(None, checked) for name in source.values)
    reading_rules = ReadingRules(
        dict.fromkeys([*MEASURES, *made]), Answers(answers or {}), rates or {}, success=SUCCESS
    )
    numbered = dict(enumerate(filter(None, checked)))
    request = TrialRequest(numbered, _NoPlanYet("Results", None), reading_rules, and_the_rest=True, has_plan=False)
    return _imported(request, FileTree(files), {}, notes)


def import_plan(file: File, files: Files) -> ImportedResults:
    """As the plan's sources say, and with its prices."""
    problems = Problems()
    is_text = not file_kinds.is_surely_results(file.name, file.data)
    document = document_of(file, problems) if is_text else None
    if not document or not isinstance(document.data, dict) or not document.data.get("trials"):
        raise refusal(file.name, "this is no plan that names result files. Name those files, or unpack a zipped study.")
    plan = checked_plan(document, problems).plan
    problems.raise_if_any()
    converted = (name for source in plan.trials for name in source.values)
    reading_rules = reading_rules_of(plan)
    units = {**dict.fromkeys([*MEASURES, *converted]), **reading_rules.units}
    units.pop(ERRORED, None)
    reading_rules = replace(reading_rules, units=units)
    request = TrialRequest(
        dict(enumerate(plan.trials)), document, reading_rules, and_the_rest=True, texts=plan.case_columns
    )
    apart = ["People's labels stay in their own files, which a plan names under labels."] if plan.labels else []
    return _imported(request, files, plan.prices, apart)


def _imported(
    request: TrialRequest, files: Files, prices: Mapping[str, Prices], notes: Sequence[str]
) -> ImportedResults:
    problems, place = Problems(), request.document.place("trials")
    gathered = gather_files(request, files, problems)
    if not gathered.complete or not gathered.parts:
        raise problems.error()
    pairs = pair_rows_of(gathered.parts)
    trials, values = joined(
        gathered.parts, list({**request.reading_rules.units, **({WON: None} if pairs else {})}), place
    )
    if pairs:
        check_size(pairs, trials, place)
    check_words(gathered.parts, values[has_ids(trials)], problems)
    check_identities(gathered.parts, trials, place, problems)
    answers, found = request.reading_rules.answers, [*gathered.notices, *_about_other_scores(gathered.parts)]
    if prices:
        found += apply_prices(
            prices, trials["candidate"], values, billed_tokens(gathered.parts, answers), place, problems
        )
    # What stays in doubt is in the table as it was, so a plan that reads it will ask.
    measured = only_measured({LATENCY: "duration", COST: "money"}, gathered.parts, trials, values, answers, prices)
    values, found = measured.values, in_order([*found, *(each for each in measured.notices if not each.is_question)])
    problems.raise_if_any()
    read = f"{count(gathered.rows, 'row')} in {count(len(gathered.inputs), 'file')}"
    return ImportedResults(
        trials=trials,
        values=values,
        parts=gathered.parts,
        scores=gathered.first_senses,
        headline=f"Read {read}, and kept {_kept(gathered.parts, trials)}.",
        answers=answers,
        case_columns=request.texts,
        notices=list(found),
        comparisons=[each.message for each in gathered.comparisons],
        notes=[
            *notes,
            *(each.message for each in found if not each.is_question),
            *_errors(trials),
            *_failed_by_all(trials, values),
        ],
    )


def _kept(parts: Sequence[SourcePart], trials: pd.DataFrame) -> str:
    candidates = count(len(trials["candidate"].cat.categories), "candidate")
    if any(part.source.summary for part in parts):
        return f"the summed-up figures of {candidates}"
    pairs = pair_rows_of(parts)
    cases = count(pairs.count_cases(trials["case"]) if pairs else len(trials["case"].cat.categories), "case")
    return f"{pairs.size if pairs else count(len(trials), 'trial')}: {candidates}, {cases}"


def _about_other_scores(parts: Sequence[SourcePart]) -> Iterator[Notice]:
    """A plan asks only about the scores that it reads, and a table holds them all."""
    for part in parts:
        asked = {each.kind for each in part.notices}
        for question, rows in part.table.questions:
            if question.kind not in asked and len(own := rows.intersection(part.trials.index)):
                yield replace(question, candidates=part.candidates_in(own), count=len(own))


def _errors(trials: pd.DataFrame) -> Iterator[str]:
    errors = trials.loc[trials[ERRORED], "candidate"].astype("str").value_counts().sort_index()
    if len(errors):
        whose = whose_trials({str(name): number for name, number in errors.items()})
        yield f"{count(int(errors.sum()), 'trial')} errored ({whose})."


def _failed_by_all(trials: pd.DataFrame, values: pd.DataFrame) -> Iterator[str]:
    failed = ((values[SUCCESS] == 0) | trials[ERRORED]).to_numpy()
    is_ever_passed = np.bincount(codes_of(trials["case"])[~failed], minlength=len(categories_of(trials["case"]))) > 0
    never_passed = trials.loc[~is_ever_passed[codes_of(trials["case"])], ["case", "candidate"]]
    everyone = len(trials["candidate"].cat.categories)
    hopeless = never_passed.groupby("case", observed=True)["candidate"].nunique() == everyone
    if hopeless.any() and everyone > 1:
        cases = series([quoted(str(case)) for case in hopeless.index[hopeless]])
        yield f"Every candidate always fails {count(int(hopeless.sum()), 'case')}: {cases}. Check what is expected."


def priced(imported: ImportedResults, prices: Mapping[str, Prices]) -> "pd.Series[float]":
    """The cost of each trial, once those prices apply."""
    values = imported.values.copy(deep=bool(prices))
    if prices:
        billed = billed_tokens(imported.parts, imported.answers)
        apply_prices(prices, imported.trials["candidate"], values, billed, "", Problems())
    return values[COST]
