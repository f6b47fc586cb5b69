"""A study's rounds, in the JSON results."""

from pydantic import Field

from scorecard.base.records import Record
from scorecard.selection.records.rounding import reported_sum
from scorecard.selection.rounds.savings import Savings
from scorecard.study.rounds.progress import Rounds


class StopRecord(Record):
    candidate: str
    round: int = Field(description="The last that it ran, from 1.")
    cases: int
    rival: str | None = Field(description="Who beat it. Null where it missed a gate.")
    gate: str | None
    reason: str
    trials_saved: int
    cost_saved: float | None = Field(description="Those trials at its mean cost. Null where that is not recorded.")


class RoundsRecord(Record):
    cases: list[int] = Field(description="How many there are by the end of each round.")
    repeats: int
    complete: int = Field(description="The rounds that everyone who is still in has run.")
    finished: bool
    stopped: list[StopRecord]
    trials_planned: int = Field(description="If nobody were stopped.")
    trials_saved: int
    cost_saved: float | None
    currency: str | None


def rounds_record(rounds: Rounds, saved: Savings) -> RoundsRecord:
    schedule = rounds.schedule
    stopped = [
        StopRecord(
            candidate=name,
            **stop._asdict(),
            cases=schedule.cases_through(stop.round),
            trials_saved=saved.trials[name],
            cost_saved=reported_sum(saved.money_of(name)),
        )
        for name, stop in sorted(rounds.stops.items())
    ]
    return RoundsRecord(
        cases=[schedule.cases_through(at + 1) for at in range(rounds.total)],
        repeats=schedule.repeats,
        complete=rounds.complete,
        finished=rounds.is_finished,
        stopped=stopped,
        trials_planned=schedule.trials,
        trials_saved=saved.all_trials,
        cost_saved=reported_sum(saved.money),
        currency=saved.costs.metric.unit if saved.costs else None,
    )
