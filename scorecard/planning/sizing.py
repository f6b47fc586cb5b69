"""The size of a study, from an expected rate. `pilot.py` works it out from trials instead."""

import math
from typing import Literal, NamedTuple

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.base.quantity import RATE, Quantity
from scorecard.metrics.aggregates.mean import MEAN
from scorecard.metrics.formats import figure_text
from scorecard.metrics.metric import Metric
from scorecard.planning.power import POWER, Contrast, FindALead, Goal, Noise, PassAGate, ShowEqual, least

Aim = Literal["lead", "equal", "gate"]
FLAGS: dict[Aim, str] = {"lead": "--lead", "equal": "--equal-within", "gate": "--gate"}

# Of a pass's variance, the share that lies in its case, and the share that all candidates have in common there.
ALIKE_REPEATS = 0.5
_SHARED = 0.075  # low, so that the size also holds where candidates fail on unrelated cases
_USUAL_REPEATS = (1, 3, 5)
SUCCESS = Metric(
    name="success",
    column="success",
    aggregate=MEAN,
    better="higher",
    label="success",
    scoring_scale=None,
    quantity=RATE,
)
_DOLLARS = Metric(
    name="cost",
    column="cost",
    aggregate=MEAN,
    better="lower",
    label="cost",
    scoring_scale=None,
    quantity=Quantity("money", "USD"),
    unit="USD",
)


class Price(NamedTuple):
    """Of one trial by each of the candidates, together."""

    amount: float
    metric: Metric = _DOLLARS  # for its currency


class Option(NamedTuple):
    """One way to get there. Its cases are None where no study may have that many."""

    repeats: int
    cases: int | None
    trials: int | None
    cost: float  # NaN where it is unknown


class Sizing(NamedTuple):
    """What is to be shown, and all that its size rests on."""

    aim: Aim
    amount: float  # the lead, the margin or the limit, in the terms of the metric's figure
    metric: Metric
    goal: Goal
    candidates: int
    repeats: int
    price: Price | None
    rate: float | None = None  # where the size rests on one
    # Of a pilot.
    pilot_cases: int | None = None
    cases_in_a_unit: float = 1.0
    other_repeats: tuple[int, ...] = _USUAL_REPEATS  # for which the size can be told too
    doubts: tuple[str, ...] = ()

    def option(self, repeats: int) -> Option:
        if (units := self.goal.units_needed(repeats)) is None:
            return Option(repeats, None, None, math.nan)
        cases = math.ceil(units * self.cases_in_a_unit)
        cost = cases * repeats * self.price.amount if self.price else math.nan
        return Option(repeats, cases, cases * repeats * self.candidates, cost)

    @property
    def options(self) -> list[Option]:
        return [self.option(repeats) for repeats in sorted({self.repeats, *self.other_repeats})]

    @property
    def repeats_for_the_pilots_cases(self) -> int | None:
        """None where no number of them would do, or that cannot be told."""
        if not (self.pilot_cases and self.other_repeats):
            return None
        units = round(self.pilot_cases / self.cases_in_a_unit)
        return least(
            lambda repeats: self.goal.power(units, repeats) >= POWER,
            min(self.other_repeats[0], self.repeats),
            limits.REPEATS,
        )

    @property
    def gain_of_twice_the_repeats(self) -> float:
        """By what share a range narrows. Twice the cases always give 1 - 1/sqrt(2)."""
        now, then = (self.goal.noise.of(1, repeats) for repeats in (self.repeats, 2 * self.repeats))
        return 1 - math.sqrt(then / now) if now else 0.0


def noise_of_a_rate(rate: float, shared: float = 0.0) -> Noise:
    variance = rate * (1 - rate)
    return Noise(variance * (ALIKE_REPEATS - shared), variance * (1 - ALIKE_REPEATS))


def from_a_rate(aim: Aim, amount: float, rate: float, candidates: int, repeats: int, cost: float | None) -> Sizing:
    """For a lead, `rate` is that of the others."""
    goal: Goal
    if aim == "gate":
        check_passes(SUCCESS, rate, amount)
        goal = PassAGate(rate, amount, noise_of_a_rate(rate))
    else:
        first = rate + amount if aim == "lead" else rate
        if round(first, 12) > 1:
            raise refusal(FLAGS[aim], "with that lead over the rate, the best would pass 100%. Lower one of the two.")
        own, theirs = (noise_of_a_rate(min(each, 1), _SHARED) for each in (first, rate))
        contrast = Contrast(Noise(own.between + theirs.between, own.within + theirs.within), math.sqrt(2))
        share = sum(own) / sum(contrast.noise) if sum(theirs) else 0.5
        goal = FindALead(amount, contrast, candidates, share) if aim == "lead" else ShowEqual(amount, contrast)
    price = None if cost is None else Price(cost * candidates)
    return Sizing(aim, amount, SUCCESS, goal, candidates, repeats, price, rate)


def check_passes(metric: Metric, rate: float, limit: float) -> None:
    if metric.sign * round(rate - limit, 12) <= 0:
        found = f"{metric.label} of {figure_text(metric, rate)} is not past this limit"
        raise refusal(FLAGS["gate"], f"{found}, so no number of cases can show a pass. Check the limit.")
