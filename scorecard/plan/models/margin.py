"""A margin against the incumbent, as a plan writes it: for the selection, and for the canary."""

from typing import Annotated

from pydantic import model_validator

from scorecard.metrics.metric import Margin
from scorecard.plan.models.fields import NotNegative, NumberRule, checked, refuse
from scorecard.plan.models.validation import Strict

_SHARE = NumberRule("a share of the incumbent's figure, such as 0.1 for 10%", low=0)


class PlanMargin(Strict):
    """How much worse than the incumbent a challenger may be."""

    absolute: NotNegative | None = None
    relative: Annotated[float, *checked(_SHARE)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _says_which_kind(cls, value: object) -> object:
        # A bare 5% could be five points of a rate, or a twentieth of it.
        if not isinstance(value, dict) or not value or {"absolute", "relative"} <= value.keys():
            refuse(value, "either {absolute: 0.02} in the metric's own unit, or {relative: 0.1} for 10% of the figure")
        return value

    def as_rule(self) -> Margin:
        return Margin("absolute", self.absolute or 0.0) if self.relative is None else Margin("relative", self.relative)
