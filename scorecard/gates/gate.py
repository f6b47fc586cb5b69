"""One candidate at one gate."""

from typing import Any, NamedTuple

from scorecard.plan.checklist import Status


class Gate(NamedTuple):
    gate: str
    status: Status
    codes: list[str]
    observed: Any
    limit: Any
    reason: str

    @property
    def named(self) -> list[str]:
        """The cases, capabilities or missing items that its codes name."""
        return [code.partition(":")[2] for code in self.codes if ":" in code]


def decided(gate: str, codes: list[str], observed: Any, limit: Any, reason: str) -> Gate:
    """A gate that was measured: it fails if there are codes."""
    return Gate(gate, "fail" if codes else "pass", codes, observed, limit, reason)


def unverified(gate: str, limit: Any, reason: str, observed: Any = None) -> Gate:
    return Gate(gate, "unverified", [f"{gate}_unverified"], observed, limit, reason)
