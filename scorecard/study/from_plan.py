"""A plan and its trials become a study, once they have been checked together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from scorecard.base.columns import COST, ERRORED, TOKENS, WON
from scorecard.base.errors import Problems, ScorecardError
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice, in_order
from scorecard.base.wording import near_match, quoted, series
from scorecard.plan.checking import CheckedPlan, check_candidates_have_trials
from scorecard.plan.column_units import units_of
from scorecard.plan.label_checks import column_for_new_labels
from scorecard.plan.models.facts import Facts
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.signatures import Signing
from scorecard.plan.schedule import schedule_of
from scorecard.plan.to_rules import rules_of_plan
from scorecard.readers.files import File, Files, Input
from scorecard.study.build import Build, GivenTrials
from scorecard.study.carried_states import with_carried_states
from scorecard.study.coverage import Coverage, common_coverage, identical_coverage
from scorecard.study.labels.judged_scores import judged_notices
from scorecard.study.labels.label_files import LabelFile, read_label_files
from scorecard.study.labels.labelled_study import titles_to_keep, with_labels
from scorecard.study.pairs.beside_trials import coverage_with_pairs, pair_rows_of, values_with_pairs
from scorecard.study.pairs.pair_rows import PairRows
from scorecard.study.rounds.progress import Rounds
from scorecard.study.rounds.turns import FirstRoundDueError, Turns, turns_of
from scorecard.study.study import Study
from scorecard.study.summaries import Summaries
from scorecard.study.trials.case_labels import must_pass_cases, read_case_labels
from scorecard.study.trials.gathering import GatheredTrials, TrialRequest, gather_files, gather_frame
from scorecard.study.trials.joining import check_identities, check_words, joined
from scorecard.study.trials.reading_rules import reading_rules_of
from scorecard.study.trials.replacing import gather_with_build
from scorecard.study.trials.short_ids import short_ids_in, with_own_ids, with_short_ids
from scorecard.study.trials.source_part import SourcePart, has_ids
from scorecard.study.trials.summary_rows import case_counts
from scorecard.study.value_checks import check_values


def study_of_plan(
    checked: CheckedPlan, file: File, beside: Files, problems: Problems, given: GivenTrials = None
) -> Study:
    frame, build = given if isinstance(given, pd.DataFrame) else None, None
    if isinstance(given, Build):
        problems.raise_if_any()
        gathered, build = gather_with_build(_request(checked), beside, given, problems)
    else:
        gathered = _gather(checked, beside if frame is None else frame, problems)
    labels = _label_files(checked, beside, gathered, problems)
    signed = _signatures(checked.plan, gathered, beside if frame is None else None)
    try:
        study = _study(checked, file, beside, gathered, signed, problems)
        study = replace(study, label_files=frozenset(each.origin for each in labels))
        study = with_labels(study, checked, gathered.parts, labels, problems)
    except ScorecardError:
        # Nobody can tell whose trials an unreadable file holds, but the likeliest cause can be named.
        for each in (each for each in signed.signings if each.state == "altered"):
            problems.add(each.file, f"it {each.detail}. Restore it, or have it signed again.")
        raise
    as_read = study = replace(study, frame=None if frame is None else frame.copy(deep=False), build=build)
    if ids := as_read.other_name_of_case:
        study = with_short_ids(study, ids)
        study = replace(study, coverage=_coverage(checked, study.trials, study.notices, study.pairs, study.rounds))
    study = with_carried_states(study, gathered.parts)
    return study if study is as_read else replace(study, in_the_files=as_read)


def _label_files(checked: CheckedPlan, beside: Files, gathered: GatheredTrials, problems: Problems) -> list[LabelFile]:
    """They move every candidate's figure, so they need a signature wherever the trials do."""
    files = read_label_files(checked, beside, problems)
    for origin in (each.origin for each in files if each.origin not in gathered.inputs):
        gathered.inputs.add(origin)
        for part in gathered.parts:
            gathered.companions.setdefault(part.origin, []).append(origin)
    return files


class _Signatures(NamedTuple):
    """What the envelopes say of a study's trial files."""

    signings: tuple[Signing, ...] = ()
    envelopes: frozenset[Input] = frozenset()
    notices: Sequence[Notice] = ()


def _signatures(plan: Plan, gathered: GatheredTrials, files: Files | None) -> _Signatures:
    if not (plan.trusted_keys or plan.requirements.signatures):
        return _Signatures()
    from scorecard.study.signed_files import read_signatures  # only here, since cryptography is slow to import

    return _Signatures(*read_signatures(plan, gathered, files))


def _study(
    checked: CheckedPlan, file: File, beside: Files, gathered: GatheredTrials, signed: _Signatures, problems: Problems
) -> Study:
    plan, document = checked.plan, checked.document
    place = document.place("trials")
    if not checked.faulty_sources:
        _check_metric_columns(checked, gathered, problems)
    if not gathered.complete or checked.faulty_sources or (plan.coverage == "rounds" and problems):
        raise problems.error()

    if plan.coverage == "rounds" and not any(len(part.trials) for part in gathered.parts):
        raise FirstRoundDueError(Turns.before_any(schedule_of(plan)), place)
    trials, values = joined(gathered.parts, list(units_of(plan)), place)
    named = has_ids(trials)
    candidates = [name for name in trials["candidate"].cat.categories if name]
    check_words(gathered.parts, values[named], problems)
    if plan.prices and (unit := units_of(plan).get(COST)) not in (None, "USD"):
        problems.add(
            document.place("metrics"), f"prices are in USD, but the cost is read in {quoted(str(unit))}. Use USD."
        )
    settled = values_with_pairs(checked, gathered, trials, values, problems)
    check_values(checked, {each.name: each for each in settled.metrics}, settled.values[named], problems)
    if plan.coverage != "rounds":
        check_candidates_have_trials(checked, candidates, problems)
    before = len(problems)
    check_identities(gathered.parts, trials, place, problems)
    # With trials in doubt, uneven coverage would only be an echo of that fault.
    if len(problems) > before or not named.all() or not checked.is_sound("coverage", "min_coverage"):
        raise problems.error()
    rounds = _first_round(checked, trials, settled.notices, problems) if plan.coverage == "rounds" else None
    labels = read_case_labels(checked, gathered.parts, trials, problems)
    must_pass = must_pass_cases(checked, gathered.parts, labels, problems)
    coverage = _coverage(checked, trials, settled.notices, pairs := pair_rows_of(gathered.parts), rounds)
    problems.raise_if_any()
    del trials["input"]
    summaries = Summaries.of(cases, settled.values, settled.metrics) if (cases := case_counts(gathered.parts)) else None
    found = [*document.notices, *signed.notices, *settled.notices, *gathered.comparisons]
    found += judged_notices(gathered.parts, settled.metrics)
    found += _what_is_absent(gathered.parts, plan, candidates)
    study = Study(
        file=file,
        beside=beside,
        plan=plan,
        version=plan.version,
        task=plan.task,
        as_of=plan.as_of,
        rules=rules_of_plan(plan, settled.metrics),
        facts={candidate: plan.candidates.get(candidate) or Facts() for candidate in candidates},
        trials=trials,
        values=settled.values,
        spelling=settled.spelling,
        timeouts=settled.timeouts,
        coverage=coverage,
        summaries=summaries,
        pairs=pairs,
        rounds=rounds,
        inputs=(file.input, *sorted(gathered.inputs | signed.envelopes)),
        signings=signed.signings,
        envelopes=signed.envelopes,
        case_labels=labels[plan.slices],
        clusters=labels[plan.cluster] if plan.cluster else None,
        must_pass=must_pass,
        other_case_names={own: name for name, own in short_ids_in(gathered.parts).items()},
        notices=(*map(notes.of_the_plan, plan.notes), *in_order(found)),
    )
    return with_own_ids(study)


def _request(checked: CheckedPlan) -> TrialRequest:
    plan = checked.plan
    sources = {index: source for index, source in enumerate(plan.trials) if index not in checked.faulty_sources}
    return TrialRequest(
        sources, checked.document, reading_rules_of(plan), texts=[*plan.case_columns, *titles_to_keep(plan)]
    )


def _gather(checked: CheckedPlan, trials_from: Files | pd.DataFrame, problems: Problems) -> GatheredTrials:
    plan, request = checked.plan, _request(checked)
    if isinstance(trials_from, pd.DataFrame):
        return (
            gather_frame(request, trials_from, problems)
            if checked.is_sound("trials")
            else GatheredTrials(complete=False)
        )
    if not plan.trials and checked.is_sound("trials"):
        problems.add(
            checked.document.place("trials"),
            "the plan names no trials. Name their files in it.",
            "Add trials: [{path: runs.csv}].",
        )
    return gather_files(request, trials_from, problems) if request.sources else GatheredTrials(complete=False)


def _check_metric_columns(checked: CheckedPlan, gathered: GatheredTrials, problems: Problems) -> None:
    """A column that only some files lack is missing values. One that all lack is a mistake in the plan."""
    plan, of_pairs = checked.plan, [part.table.name for part in gathered.parts if part.side]
    of_pairs = [
        name for name in of_pairs if not any(each.table.name == name and not each.side for each in gathered.parts)
    ]
    tables = [table for table in gathered.tables if table.name not in of_pairs]
    header = list(dict.fromkeys(title for table in tables for title in table.header))
    made = {name for source in plan.trials for name in source.values} | ({COST} if plan.prices else set())
    if any(source.columns.error for source in plan.trials) or any(table.from_tool for table in tables):
        made.add(ERRORED)
    made.update(ERRORED for part in gathered.parts if ERRORED in part.values)
    read = [(name, column) for name in plan.metrics for column in plan.columns_of(name) if column != WON]
    # Labels may be in a file of their own, or still to come.
    read += [
        (name, column)
        for name, metric in plan.metrics.items()
        if (column := metric.checked_by) and not plan.labels
        if column != column_for_new_labels(plan.column_of(name)) and near_match(column, header)
    ]
    for name, column in read if tables else ():
        if column in made or any(column in table.cells for table in tables):
            continue
        files = series(list(dict.fromkeys(table.name for table in tables)), last="or")
        hint = f"The columns are {series([quoted(title) for title in header], most=30)}."
        to_type = ""
        if column == ERRORED:
            hint, to_type = "To derive it, name the column that holds the errors.", "Write columns: {error: ...}."
        elif match := near_match(column, header):
            hint = f"Did you mean {quoted(match)}? {hint}"
        message = f"there is no column {quoted(column)} in {files}. {hint}"
        problems.add(checked.document.place("metrics", name), message, to_type)


def _what_is_absent(parts: list[SourcePart], plan: Plan, candidates: list[str]) -> Iterator[Notice]:
    if removed := {name for part in parts for name in part.candidates_before_where}.difference(candidates):
        yield Notice(notes.CANDIDATES_LEFT_OUT, names=tuple(sorted(removed)))
    # Under a mistyped name, a conversion would leave the metric with the column as it stands.
    if unread := {name for source in plan.trials for name in source.values}.difference(units_of(plan), TOKENS):
        yield Notice(notes.VALUES_UNREAD, names=tuple(sorted(unread)))
    for column in plan.metric_columns:
        own = (part for part in parts if bool(part.side) == (column == WON))
        lacking = sorted({part.table.name for part in own if column not in part.values})
        if lacking and not (column == COST and plan.prices) and column not in plan.label_columns:
            yield Notice(notes.COLUMN_ABSENT, title=column, names=tuple(lacking))


def _first_round(checked: CheckedPlan, trials: pd.DataFrame, notices: Sequence[Notice], problems: Problems) -> Rounds:
    """Loading goes on from there, since who stops rests on the gates and the resamples."""
    problems.raise_if_any()
    place = checked.document.place("coverage")
    turns = turns_of(schedule_of(checked.plan), trials, _in_doubt(notices), place)
    if len(Rounds(turns).due):
        raise FirstRoundDueError(turns, place)
    return Rounds(turns, complete=1)


def _in_doubt(notices: Sequence[Notice]) -> set[str]:
    """The candidates whose rows a question is about."""
    return {name for each in notices if each.is_question and each.is_about_rows for name in each.candidates}


def _coverage(
    checked: CheckedPlan, trials: pd.DataFrame, notices: Sequence[Notice], pairs: PairRows | None, rounds: Rounds | None
) -> Coverage:
    if rounds:
        return rounds.coverage(trials)
    return coverage_with_pairs(pairs, trials, lambda singles: _of_single_trials(checked, singles, notices))


def _of_single_trials(checked: CheckedPlan, trials: pd.DataFrame, notices: Sequence[Notice]) -> Coverage:
    place = checked.document.place("coverage")
    if checked.plan.coverage == "common-cases":
        return common_coverage(trials, checked.plan.min_coverage, place)
    way_out = "Run the missing trials, or let the plan compare on the cases that all of them ran."
    coverage = identical_coverage(trials, place, way_out, _in_doubt(notices), "For that, set coverage: common-cases.")
    # Summaries do not say which cases they share.
    return replace(coverage, compared_cases=0) if checked.plan.is_of_summaries else coverage
