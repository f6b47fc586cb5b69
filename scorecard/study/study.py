"""A study: rules, facts and trials that have passed every check, with the files that they came from."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.base.categories import Integers
from scorecard.base.columns import NEEDS_SINGLE_TRIALS
from scorecard.base.errors import refusal
from scorecard.base.notices.notes import JUDGED
from scorecard.base.notices.notice import Notice
from scorecard.base.precision import Floats
from scorecard.base.quantity import Spelling
from scorecard.base.wording import count
from scorecard.metrics.metric import Metric
from scorecard.metrics.pairs.comparisons import Comparisons
from scorecard.plan.checklist import Checklist, from_verdicts
from scorecard.plan.models.facts import Facts
from scorecard.plan.models.signatures import Signing
from scorecard.plan.rules import Rules
from scorecard.readers.files import File, Files, Input, paths_read
from scorecard.study.build import Build
from scorecard.study.case_ids import FREE_TEXT, SHORT_ID, short_id, with_cases_renamed
from scorecard.study.coverage import Coverage
from scorecard.study.pairs.pair_rows import PairRows
from scorecard.study.summaries import Summaries

if TYPE_CHECKING:  # a fixture is read without the plan's models
    from scorecard.plan.models.plan import Plan
    from scorecard.study.rounds.progress import Rounds


class LabelOrigins(NamedTuple):
    """Where the labels of one column came from."""

    is_given: NDArray[np.bool_]  # for each trial, whether it has one that Scorecard did not draw
    drawn: pd.DataFrame  # the others, also those that do not count yet: file, candidate, case and the answer's digest


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study:
    """What `scorecard.load` returns and `scorecard.evaluate` takes. Its attributes are internal."""

    file: File  # the plan or the fixture
    beside: Files  # where the plan's paths lead
    plan: "Plan | None"  # None for a fixture
    path: Path | None = None  # of that file or of its zip, if it is on disk
    stands_for: Path | None = None  # the server's plan that it is a kept version of, whose folder its checks watch
    ledger: Path | None = None  # the one that `scorecard.load` was given
    frame: pd.DataFrame | None = None  # which took the place of the plan's files
    build: Build | None = None  # which took the place of some of their trials
    version: str
    task: str
    as_of: date
    rules: Rules
    facts: Mapping[str, Facts]  # every candidate, sorted by id
    # One row for each trial: candidate and case (sorted categories), trial (those, or text), errored, error (its text).
    trials: pd.DataFrame
    # The same rows: a float column for each that a metric reads, NaN where there is no value.
    # It stands apart so that users' column names never collide with ours.
    values: pd.DataFrame
    coverage: Coverage
    inputs: tuple[Input, ...]
    summaries: Summaries | None = None  # where each row above is a candidate's whole run
    pairs: PairRows | None = None  # where some rows above are the sides of comparisons
    rounds: "Rounds | None" = None  # with `coverage: rounds`
    # A row for each case, in the order of its categories, and a column for each of the plan's slices. "" is no value.
    case_labels: pd.DataFrame = field(default_factory=pd.DataFrame)
    clusters: "pd.Series[str] | None" = None  # the same rows: each case's value in the plan's cluster column
    must_pass: tuple[str, ...] = ()  # sorted; it may hold cases that nobody ran
    notices: tuple[Notice, ...] = ()  # what reading left out, assumed or could not settle
    spelling: Spelling = field(default_factory=Spelling)
    timeouts: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)  # by column: those without a duration
    is_blind: bool = False  # the candidates go by aliases, until a meeting reveals them
    on_record: Checklist | None = None  # from a ledger
    signings: tuple[Signing, ...] = ()  # one for each trial file, where the plan trusts keys or requires signatures
    envelopes: frozenset[Input] = frozenset()  # those of the inputs that hold signatures
    label_files: frozenset[Input] = frozenset()  # and those that hold people's labels
    label_origins: Mapping[str, LabelOrigins] = field(default_factory=dict)  # by column
    answer_lengths: Floats | None = None  # for each trial, where people check a judge and the files tell
    of_the_original: Checklist | None = None  # what a copy carries in place of a ledger
    other_case_names: Mapping[str, str] = field(default_factory=dict)  # a case's input or short id: its id here
    in_the_files: "Study | None" = None  # see `as_read`

    @property
    def paths_read(self) -> list[Path]:
        """Its files on disk, which no output may replace."""
        return [*(paths_read(self.path, self.beside) if self.path else []), *(self.build.paths if self.build else [])]

    @property
    def as_read(self) -> "Study":
        """What the files themselves say, which is what a ledger records: no short ids, and no states on hearsay."""
        return self.in_the_files or self

    @cached_property
    def checklist(self) -> Checklist:
        found = self.on_record or from_verdicts(self.rules.protocol, list(self.facts), {})
        is_unknown = not (found.freeze and found.freeze.steps) and len(found.having("unverified")) == len(found.results)
        if self.of_the_original and is_unknown:  # to the ledger, if there is one
            return self.of_the_original
        if not (found.freeze and self.short_id_share):
            return found
        return replace(found, freeze=with_cases_renamed(found.freeze, self.case_called))

    @cached_property
    def comparisons(self) -> Comparisons | None:
        return self.pairs.comparisons(self.trials, self.values) if self.pairs else None

    @property
    def single_trials(self) -> pd.DataFrame:
        """Without the sides of comparisons."""
        return self.trials[: self.pairs.singles] if self.pairs else self.trials

    @property
    def stopped(self) -> list[str]:
        return sorted(self.rounds.stops) if self.rounds else []

    @property
    def has_rounds_left(self) -> bool:
        return bool(self.rounds and not self.rounds.is_finished)

    def with_rows(self, kept: NDArray[np.bool_]) -> "Study":
        """With only those of its trials, for measuring. Its coverage is still that of all."""
        return replace(
            self,
            trials=self.trials[kept].reset_index(drop=True),
            values=self.values[kept].reset_index(drop=True),
            timeouts={name: own[kept] for name, own in self.timeouts.items()},
        )

    def foreign_to(self, metric: Metric) -> NDArray[np.bool_] | None:
        """Where there are both: the single trials for a win rate, and the comparisons for any other metric."""
        return self.pairs.is_side != metric.aggregate.reads_pairs if self.pairs and self.pairs.singles else None

    @cached_property
    def _cases(self) -> frozenset[str]:
        return frozenset(self.trials["case"].cat.categories.tolist())

    @cached_property
    def short_id_share(self) -> float:
        """Of its cases, those that go by a short id."""
        return float(np.mean(self.trials["case"].cat.categories.str.fullmatch(SHORT_ID)))

    @property
    def other_name_of_case(self) -> dict[str, str]:
        """`other_case_names`, the other way round."""
        return {name: other for other, name in self.other_case_names.items()}

    def case_called(self, name: str) -> str:
        """The id here of a case that a plan or a person names, by its input or by its short id."""
        if name in self._cases:
            return name
        if name in self.other_case_names:
            return self.other_case_names[name]
        if not self.short_id_share or re.fullmatch(SHORT_ID, name):
            return name
        # A case that nobody ran is taken to be like the others.
        is_an_input = self.short_id_share == 1 or short_id(name) in self._cases or re.search(FREE_TEXT, name)
        return short_id(name) if is_an_input else name

    @cached_property
    def questions(self) -> list[Notice]:
        """Those that the files raise. An outcome may add some."""
        return [notice for notice in self.notices if notice.is_question]

    @property
    def warnings(self) -> list[Notice]:
        """They stand beside the winner."""
        return [notice for notice in self.notices if notice.is_warning]

    def questioned_on(self, metric: Metric) -> set[str]:
        """The candidates whose figure an open question leaves unverified."""
        return {name for each in self.questions if metric.is_touched_by(each) for name in each.candidates}

    @property
    def judged_metrics(self) -> list[Metric]:
        """Those whose scores a model gave, whether or not people check them."""
        columns = {each.written.column for each in self.rules.checked_metrics}
        named = {each.metric for each in self.notices if each.kind is JUDGED}
        return [each for each in self.rules.metrics.values() if each.name in named or each.written.column in columns]

    @cached_property
    def units(self) -> Integers:
        """For each case, what is resampled with it: its cluster, or else itself.

        They are numbered in the order of their first case, which anonymizing keeps.
        """
        own = np.arange(len(self.trials["case"].cat.categories))
        if self.clusters is None:
            return own
        named = pd.factorize(self.clusters)[0]
        return pd.factorize(np.where(self.clusters == "", -1 - own, named))[0]

    @property
    def undeclared_cases(self) -> list[str]:
        declared = self.rules.protocol.cases
        return sorted(self._cases.difference(map(self.case_called, declared))) if declared else []

    def lacking(self, cases: Collection[str]) -> list[str]:
        """Those of the cases of which there is no trial."""
        return sorted(set(map(self.case_called, cases)) - self._cases) if cases else []

    def overdue(self, cases: Collection[str]) -> list[str]:
        """Those that it lacks, and that no round is to bring."""
        scheduled = set(map(self.case_called, self.rounds.schedule.cases)) if self.rounds else set()
        return [case for case in self.lacking(cases) if case not in scheduled]

    @property
    def case_count(self) -> int | None:
        """The cases that are compared. Of summaries, the fewest that anyone ran, if that is known."""
        return self.summaries.fewest_cases if self.summaries else self.coverage.compared_cases

    @property
    def size(self) -> str:
        if self.summaries:
            return f"{count(len(self.facts), 'candidate')}, {self.summaries.size}"
        cases = self.pairs.count_cases(self.trials["case"]) if self.pairs else len(self._cases)
        rows = self.pairs.size if self.pairs else count(len(self.trials), "trial")
        return f"{count(len(self.facts), 'candidate')}, {count(cases, 'case')}, {rows}"

    def check_has_trials(self, what: str) -> None:
        if self.summaries:
            raise refusal(self.file.name, f"{what} {NEEDS_SINGLE_TRIALS}. Evaluate or analyze it instead.")

    def __repr__(self) -> str:
        return f"<Study {self.version!r}: {self.size}>"
