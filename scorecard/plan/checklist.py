"""Where a study's checks and its freeze stand. `governance/` works this out; selection and the reports only read it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import not_
from typing import Any, Literal, NamedTuple

from pydantic import Field

from scorecard.base.records import Record
from scorecard.plan.models.checks import Check, CheckKind, CheckProtocol

Status = Literal["pass", "fail", "unverified"]
FreezeState = Literal["frozen", "awaiting_weights", "changed", "not_frozen"]
DROPPED = "dropped"  # the code of a frozen check that the plan no longer has
Identity = Literal["signature", "sign-in", "self-declared"]  # what shows that a name is its speaker's
CheckKey = tuple[str, str | None]  # a check's id, and the candidate where it is judged for each


class KeptFile(Record):
    """A file that a ledger keeps."""

    name: str
    sha256: str


class SetAsideFailure(Record):
    """A failed sign-off or verdict that no longer counts. Unless it was overruled, it has lapsed."""

    event: int
    by: str
    note: str
    overruled_by: str | None = None
    reason: str | None = None
    identity: Identity | None = None


class CheckEvidence(Record):
    """What a check's verdict rests on. Each kind of check gives its own keys."""

    # A command, or the one that runs the tests.
    command: list[str] = []
    exit_code: int | None = None
    # The report of the tests.
    report: str = ""
    passed: int | None = None
    failed: int = 0
    skipped: int = 0
    failed_tests: list[str] = []
    unexpected_skips: list[str] = []
    vanished_tests: list[str] = []
    false_pass: str = ""
    # A pattern.
    searched: list[str] = []
    matches: list[str] = []
    lacking: list[str] = []
    # A judge's verdict or a person's sign-off.
    event: int | None = None
    by: str = ""
    anchor: str | None = None
    note: str = ""
    file: KeptFile | None = None
    at: str = ""
    entered_by: str = ""
    signed_in: bool = Field(default=False, exclude_if=not_)
    set_aside: list[SetAsideFailure] = []

    def __or__(self, more: "CheckEvidence") -> "CheckEvidence":
        return self.model_copy(update={key: getattr(more, key) for key in more.model_fields_set})


class CheckVerdict(NamedTuple):
    status: Status
    code: str
    reason: str
    evidence: CheckEvidence = CheckEvidence.model_construct()
    without_command: str = ""  # the reason, where that names one

    @property
    def plain_reason(self) -> str:
        """For a page."""
        if self.code == "no_ledger":
            return "No result is on record, because no ledger is in use."
        if self.code == "not_run":
            return "It has not been run. An engineer can run it."
        return self.without_command or self.reason


def check_name(check: str, candidate: str | None) -> str:
    return f"{check} for {candidate}" if candidate else check


class CheckResult(NamedTuple):
    check: Check
    candidate: str | None
    verdict: CheckVerdict

    @property
    def key(self) -> CheckKey:
        return self.check.id, self.candidate

    @property
    def name(self) -> str:
        return check_name(*self.key)

    def as_record(self) -> "CheckRecord":
        about = self.check.model_dump(include={"id", "kind", "owner", "each_candidate", "ask"})
        return CheckRecord(**about, candidate=self.candidate, **self.verdict._asdict())


class CheckRecord(Record):
    """A check's result, as it is printed and stored. A check with `each_candidate` has one for each candidate.

    The `code` of a pass is `passed`. That of a failure is `exit_code`, `timeout`, `no_match`, `forbidden_match`,
    `tests_failed`, `unreadable_report` or `rejected`, or that of a false pass: `collected_only`, `zero_tests`,
    `tests_vanished`, `broke_off`, `unexpected_skips`, `no_report`, `stale_report` or `cached_report`. That of an
    unverified check is `not_run`, `cannot_run`, `no_files`, `unfit_name`, `no_candidates`, `no_entry`, `by_author`,
    `failure_unanswered`, `evidence_lost`, `lapsed`, `needs`, `void`, `not_as_frozen`, `dropped` or `no_ledger`.

    `evidence` goes as far as the check got. It lists up to 50 `failed_tests` and `unexpected_skips`, and up to 20 lines
    of each file under `matches`. `lacking` has the files without a match.
    """

    id: str
    kind: CheckKind
    owner: str
    each_candidate: bool
    ask: str | None
    candidate: str | None
    status: Status
    code: str
    reason: str
    evidence: CheckEvidence

    @property
    def key(self) -> CheckKey:
        return self.id, self.candidate

    def as_result(self) -> CheckResult:
        check = Check.model_construct(
            id=self.id, kind=self.kind, owner=self.owner, each_candidate=self.each_candidate, ask=self.ask
        )
        return CheckResult(check, self.candidate, CheckVerdict(self.status, self.code, self.reason, self.evidence))


class RuleDifference(NamedTuple):
    """None stands for a rule that is absent, or at its default."""

    rule: str
    before: Any
    after: Any


class FreezeStep(NamedTuple):
    """One freeze."""

    event: int
    at: str
    actor: str
    version: str
    kind: Literal["first", "weights", "change"]
    reason: str
    changes: Sequence[RuleDifference]
    results_recorded: bool  # by then
    trials_present: bool


class Freeze(NamedTuple):
    state: FreezeState
    steps: Sequence[FreezeStep] = ()
    changes: Sequence[RuleDifference] = ()  # from the frozen plan to the one at hand
    sha256: str | None = None  # of the frozen rules
    missing_cases: Sequence[str] = ()  # frozen, and not in the trials
    files: Mapping[str, str] = {}  # the frozen scripts and anchors, with their digests

    def with_each_change(self, rewritten: Callable[[RuleDifference], RuleDifference]) -> "Freeze":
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


def to_judge(protocol: CheckProtocol, candidates: Sequence[str]) -> Iterator[tuple[Check, str | None]]:
    """Each check with each candidate that it is about. With nobody to judge yet, it is still listed once."""
    for check in protocol.in_order():
        for candidate in candidates if check.each_candidate and candidates else [None]:
            yield check, candidate


def from_verdicts(
    protocol: CheckProtocol,
    candidates: Sequence[str],
    verdicts: Mapping[CheckKey, CheckVerdict],
    notes: Iterable[str] = (),
) -> Checklist:
    """Without a ledger. What is not among the verdicts is unverified."""
    absent = CheckVerdict("unverified", "no_ledger", "No result is on record: run scorecard check, or name a --ledger.")
    results = [
        CheckResult(*pair, verdicts.get((pair[0].id, pair[1]), absent)) for pair in to_judge(protocol, candidates)
    ]
    return Checklist(results=results, notes=tuple(notes))
