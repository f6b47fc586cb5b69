"""What someone can do next, as data. The command line spells a step as a command, and a page as a button or words.

A step holds the arguments that are known. The others are for whoever takes it to fill in.
"""

from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

ReplyMode = Literal["accept", "clarify", "defer"]
REPLY_MODES: tuple[ReplyMode, ...] = get_args(ReplyMode)
ApprovalVerdict = Literal["approve", "reject"]


@dataclass(frozen=True)
class Evaluate:
    as_of: date | None = None


@dataclass(frozen=True)
class NameThePlan:
    """Ask again with the plan in its own folder, and not a zip, an upload or the ledger's copy."""

    then: Literal["final_gate", "release_status"]


@dataclass(frozen=True)
class FreezePlan:
    needs_reason: bool = False
    new_version: str | None = None


@dataclass(frozen=True)
class RunChecks:
    with_commands: bool


@dataclass(frozen=True)
class Attest:
    check: str
    by: str | None  # where only one person can
    anchors: tuple[str, ...]  # of a judge's check


@dataclass(frozen=True)
class Overrule:
    check: str


@dataclass(frozen=True)
class Reply:
    thread: str
    modes: tuple[ReplyMode, ...] = REPLY_MODES
    voids_decision: bool = False


@dataclass(frozen=True)
class OnThread:
    action: Literal["show", "resolve", "reopen"]
    thread: str


@dataclass(frozen=True)
class AskTheGate:
    """Once something has been done on GitHub itself."""


@dataclass(frozen=True)
class Decide: ...


@dataclass(frozen=True)
class Approve:
    role: str
    with_key: bool
    verdict: ApprovalVerdict = "approve"
    decision: str | None = None  # the digest of the one that was read


@dataclass(frozen=True)
class ServeWithSignIn: ...


@dataclass(frozen=True)
class MakeManifest:
    needs_rollback_target: bool = False


@dataclass(frozen=True)
class Observe: ...


@dataclass(frozen=True)
class Promote: ...


@dataclass(frozen=True)
class RollBack:
    manifest: str | None = None
    needs_reason: bool = True


@dataclass(frozen=True)
class Withdraw:
    event: int


@dataclass(frozen=True)
class KeepCases:
    sheet: str
    manifest: str


@dataclass(frozen=True)
class ShowStatus: ...


PlanStep = Evaluate | NameThePlan | FreezePlan | RunChecks | Attest | Overrule
ReleaseStep = Decide | Approve | ServeWithSignIn | MakeManifest | Observe | Promote | RollBack | Withdraw | KeepCases
Step = PlanStep | Reply | OnThread | AskTheGate | ReleaseStep | ShowStatus
