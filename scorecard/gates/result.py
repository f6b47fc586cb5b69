"""One candidate at one gate."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from scorecard.base.notices.notice import Notice
from scorecard.plan.checklist import Status

if TYPE_CHECKING:
    from scorecard.gates.gate import Gate


class Remedy(NamedTuple):
    needed: Any  # the nearest observation that would pass
    change: str


class TrialRows(NamedTuple):
    """Some of a study's trials."""

    rows: "pd.Index[int]"
    which: str  # a phrase that says which they are


class GateResult(NamedTuple):
    gate: "Gate"
    candidate: str
    status: Status
    codes: list[str]
    observed: Any
    limit: Any
    reason: str
    named: Sequence[str] = ()  # the cases, capabilities or missing items on which it failed
    questions: Sequence[Notice] = ()  # the open ones whose answers could decide it
    without_typing: str = ""  # the reason, where that has a command or a line of a plan in it

    @property
    def plain_reason(self) -> str:
        """For a page."""
        return self.without_typing or self.reason

    @property
    def missed(self) -> str:
        """The gate as it reads after "out on"."""
        return self.gate.noun + (" (unverified)" if self.status == "unverified" else "")

    def remedy(self) -> Remedy:
        if self.questions:
            return Remedy(self.limit, f"Answer the question, and then it must pass. {self.reason}")
        return Remedy(self.gate.needed(self), self.gate.change(self))

    def plain_remedy(self) -> Remedy:
        """For a page."""
        return self._replace(reason=self.plain_reason).remedy()

    def trials(self) -> TrialRows:
        """Those that explain it, where the gate rests on trials."""
        if self.gate.study.summaries or any(each in self.gate.study.questions for each in self.questions):
            return TrialRows(
                self.gate.study.trials.index[self.gate.compared_trials(self.candidate)], "as they were read"
            )
        return self.gate.trials_behind(self)
