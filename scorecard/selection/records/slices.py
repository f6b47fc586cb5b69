"""The slices, in the JSON result."""

from pydantic import Field

from scorecard.base.records import Record
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.parts import ScoreRecord, ranking_of
from scorecard.selection.records.rounding import reported_figure


class SliceRecord(Record):
    """The cases that share a value in a column, with each candidate's figures and the baseline ranking there."""

    column: str
    value: str | None = Field(description="Null for the cases that have none.")
    case_count: int
    metrics: dict[str, dict[str, float | None]]
    ranking: list[ScoreRecord]
    winners: list[str]
    winner_loses: bool = Field(description="Whether a winner of the study is outscored here.")
    winner_behind_on: list[str] = Field(description="The metrics on which an eligible rival beats it here.")


def slices_of(outcome: Outcome) -> list[SliceRecord]:
    metrics, winners = outcome.rules.metrics, outcome.baseline.winners
    return [
        SliceRecord(
            column=within.slice.column,
            value=within.slice.value or None,
            case_count=within.slice.cases,
            metrics={
                str(candidate): {name: reported_figure(metric, figures[name]) for name, metric in metrics.items()}
                for candidate, figures in within.slice.figures.to_dict("index").items()
            },
            ranking=ranking_of(within.scenario),
            winners=within.scenario.winners,
            winner_loses=bool(within.beaten),
            winner_behind_on=[
                name for name, metric in metrics.items() if any(within.ahead_of(each, metric) for each in winners)
            ],
        )
        for within in outcome.slice_rankings
    ]
