"""The JSON result of `scorecard size`."""

from pydantic import Field

from scorecard.base.records import Record
from scorecard.planning.power import POWER
from scorecard.planning.size_report import assumptions
from scorecard.planning.sizing import Aim, Option, Sizing
from scorecard.selection.records.rounding import reported_sum


class OptionRecord(Record):
    repeats: int = Field(description="The trials of each case.")
    cases: int | None = Field(description="Null where no study may have that many.")
    trials: int | None = Field(description="Of all the candidates.")
    cost: float | None = Field(description="Null where it is not known.")


class SizeRecord(OptionRecord):
    """The size at which the aim is reached as often as `power` says."""

    aim: Aim
    amount: float = Field(description="The lead, the margin or the limit. A rate is from 0 to 1.")
    metric: str
    power: float
    candidates: int
    currency: str | None
    options: list[OptionRecord] = Field(description="With other numbers of repeats too.")
    pilot_cases: int | None
    repeats_for_pilot_cases: int | None = Field(description="Null where none are enough, or the pilot cannot tell.")
    caveats: list[str]


def _option(option: Option) -> OptionRecord:
    return OptionRecord(
        repeats=option.repeats, cases=option.cases, trials=option.trials, cost=reported_sum(option.cost)
    )


def as_record(sizing: Sizing) -> SizeRecord:
    return SizeRecord(
        **dict(_option(sizing.option(sizing.repeats))),
        aim=sizing.aim,
        amount=sizing.amount,
        metric=sizing.metric.name,
        power=POWER,
        candidates=sizing.candidates,
        currency=sizing.price.metric.unit if sizing.price else None,
        options=list(map(_option, sizing.options)),
        pilot_cases=sizing.pilot_cases,
        repeats_for_pilot_cases=sizing.repeats_for_the_pilots_cases,
        caveats=list(assumptions(sizing)),
    )
