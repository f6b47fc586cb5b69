"""Where a study's checks and its freeze stand. `governance/` works this out; selection and the reports only read it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from scorecard.plan.models.checks import Check, Protocol

Status = Literal["pass", "fail", "unverified"]
FreezeState = Literal["frozen", "awaiting_weights", "changed", "not_frozen"]
DROPPED = "dropped"  # the code of a frozen check that the plan no longer has
Key = tuple[str, str | None]  # a check's id, and the candidate where it is judged for each


class Verdict(NamedTuple):
    status: Status
    code: str
    reason: str
    evidence: Mapping[str, Any] = {}


def check_name(check: str, candidate: str | None) -> str:
    return f"{check} for {candidate}" if candidate else check


class CheckResult(NamedTuple):
    check: Check
    candidate: str | None
    verdict: Verdict

    @property
    def key(self) -> Key:
        return self.check.id, self.candidate

    @property
    def name(self) -> str:
        return check_name(*self.key)

    def as_record(self) -> dict[str, Any]:
        about = self.check.model_dump(include={"id", "kind", "owner", "each_candidate", "ask"})
        return about | {"candidate": self.candidate} | self.verdict._asdict() | {"evidence": {**self.verdict.evidence}}


def result_in(row: Mapping[str, Any]) -> CheckResult:
    """The way back from `as_record`."""
    check = Check.model_construct(**{key: row[key] for key in ("id", "kind", "owner", "each_candidate", "ask")})
    return CheckResult(check, row["candidate"], Verdict(row["status"], row["code"], row["reason"], row["evidence"]))


class Change(NamedTuple):
    """None stands for a rule that is absent, or at its default."""

    rule: str
    before: Any
    after: Any


class Step(NamedTuple):
    """One freeze."""

    event: int
    at: str
    actor: str
    version: str
    kind: Literal["first", "weights", "change"]
    reason: str
    changes: Sequence[Change]
    results_recorded: bool  # by then
    trials_present: bool


class Freeze(NamedTuple):
    state: FreezeState
    steps: Sequence[Step] = ()
    changes: Sequence[Change] = ()  # from the frozen plan to the one at hand
    sha256: str | None = None  # of the frozen rules
    missing_cases: Sequence[str] = ()  # frozen, and not in the trials
    files: Mapping[str, str] = {}  # the frozen scripts and anchors, with their digests

    def with_each_change(self, rewritten: Callable[[Change], Change]) -> "Freeze":
        steps = [step._replace(changes=list(map(rewritten, step.changes))) for step in self.steps]
        return self._replace(steps=steps, changes=list(map(rewritten, self.changes)))


@dataclass(frozen=True, kw_only=True)
class Checklist:
    results: Sequence[CheckResult] = ()  # what others need, first
    freeze: Freeze | None = None  # None where no ledger was read
    changed_by_run: Sequence[str] = ()  # the files that make the run void
    notes: Sequence[str] = ()
    fingerprint: str | None = None  # of the subject and the scripts
    is_on_record: bool = False  # whether a ledger has any event of the study
    cases_lacking: int = 0  # those that are frozen, and not in the trials

    @cached_property
    def gates(self) -> dict[str, Check]:
        """With those that the frozen plan has and this one lacks."""
        return {result.check.gate: result.check for result in self.results if result.candidate}

    def having(self, status: Status) -> list[CheckResult]:
        return [result for result in self.results if result.verdict.status == status]

    @property
    def study_wide(self) -> list[CheckResult]:
        return [result for result in self.results if not result.check.each_candidate]

    @property
    def open(self) -> list[CheckResult]:
        """The study-wide checks that have not passed."""
        return [result for result in self.study_wide if result.verdict.status != "pass"]

    @property
    def holds(self) -> bool:
        return not self.open and not self.changed_by_run

    @property
    def pass_rate(self) -> float | None:
        passed, failed = len(self.having("pass")), len(self.having("fail"))
        return passed / (passed + failed) if passed + failed else None


def to_judge(protocol: Protocol, candidates: Sequence[str]) -> Iterator[tuple[Check, str | None]]:
    """Each check with each candidate that it is about. With nobody to judge yet, it is still listed once."""
    for check in protocol.in_order():
        for candidate in candidates if check.each_candidate and candidates else [None]:
            yield check, candidate


def from_verdicts(
    protocol: Protocol, candidates: Sequence[str], verdicts: Mapping[Key, Verdict], notes: Iterable[str] = ()
) -> Checklist:
    """Without a ledger. What is not among the verdicts is unverified."""
    absent = Verdict("unverified", "no_ledger", "No result is on record: run scorecard check, or name a --ledger.")
    results = [
        CheckResult(*pair, verdicts.get((pair[0].id, pair[1]), absent)) for pair in to_judge(protocol, candidates)
    ]
    return Checklist(results=results, notes=tuple(notes))


SIGNED_IN = "signed_in"  # in the data of an event whose actor a provider has verified
