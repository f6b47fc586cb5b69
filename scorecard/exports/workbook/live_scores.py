"""The three sheets that calculate: figures, then values on their scales, then scores over the weight cells."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from scorecard.exports.workbook.sheet import Formula, Sheet, Value
from scorecard.metrics.formats import heading
from scorecard.metrics.metric import Metric
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import sentences, tables
from scorecard.selection.report.caveats import thin_percentiles
from scorecard.selection.scenarios import Scenario

_YOURS = "Your own weights"
_ABOUT_WEIGHTS = (
    "Type other weights into the yellow cells, and everything below follows. Only their proportions count.",
    "Only the eligible have a score. No weight can make up for a gate.",
)
_UNUSABLE = "Give numbers of 0 or more, not all 0."


def write(outcome: Outcome, scenarios: Sheet, metrics: Sheet, working: Sheet) -> None:
    rows = _figures(metrics, outcome)
    scenarios.widths(34, 16)
    working.widths(34, 16)
    if not outcome.eligible:
        for sheet in (scenarios, working):
            sheet.title(sheet.name, "No candidate is eligible, so there is nothing to score.")
        scenarios.grid(tables.weights(outcome))
        return
    _Model(outcome, scenarios, working).write(metrics, rows)


def _title(metric: Metric) -> str:
    return heading(metric) + (f" ({metric.unit})" if metric.unit else "")


def _figures(sheet: Sheet, outcome: Outcome) -> dict[str, int]:
    """Gives each candidate's row."""
    metrics = list(outcome.rules.metrics.values())
    sheet.widths(34, 22)
    sheet.title("Metrics", "The raw figures, unrounded. Changing one here does not apply the gates again.")
    sheet.add(["Candidate", *map(_title, metrics), "Trials", "Standing"], "head", "head right")
    styles = ["label", *("rate" if metric.is_rate else "number" for metric in metrics), "number"]
    rows, of_candidate = {}, outcome.figures.to_dict("index")
    for name in outcome.by_rank:
        figures: list[Value] = ["unknown" if math.isnan(figure) else figure for figure in of_candidate[name].values()]
        trials = outcome.measurements.count_of("trial_count", name) or "unknown"
        rows[name] = sheet.add([name, *figures, trials, sentences.frontier_status(outcome, name)], *styles)
    for caveat in thin_percentiles(outcome):
        sheet.add([caveat], "note")
    return rows


@dataclass
class _Model:
    """The two sheets refer to each other, so the first row of each table is worked out before it is written."""

    outcome: Outcome
    scenarios: Sheet
    working: Sheet

    @cached_property
    def names(self) -> list[str]:
        return list(self.outcome.baseline.ranking.index)

    @cached_property
    def metrics(self) -> list[Metric]:
        return self.outcome.weighable

    @cached_property
    def sets(self) -> list[Scenario]:
        return [*self.outcome.scenarios.values(), replace(self.outcome.baseline, name=_YOURS)]

    def write(self, figures: Sheet, figure_rows: dict[str, int]) -> None:
        self._values_top = self._write_values(figures, figure_rows)
        self.scenarios.title("Scenarios", *_ABOUT_WEIGHTS)
        self._weights_top = self.scenarios.row + 1
        self._scores_top = self._weights_top + len(self.sets) + 3  # a gap, a title and a header
        self._ranks_top = self._scores_top + len(self.names) + 3
        self._rounded_top = self._values_top + len(self.names) + 3
        self._write_weights()
        self._by_scenario(self.scenarios, "Scores: the sum of weight × value", self._score, "score")
        self._by_scenario(self.scenarios, "Ranks", self._rank, "number")
        self._by_scenario(
            self.working, "Scores in millionths. Equal ones tie; a half goes to the even one.", self._rounded, "number"
        )
        self._mark_winners()

    def _write_values(self, figures: Sheet, figure_rows: dict[str, int]) -> int:
        sheet, columns = self.working, {name: at for at, name in enumerate(self.outcome.rules.metrics, start=1)}
        sheet.title("Working", "A value is (figure − worst) / (best − worst), clipped to 0..1.")
        sheet.add(["Scale and values", *map(_title, self.metrics)], "head", "head right")
        worst, best = (
            sheet.add(
                [end, *(metric.scoring_scale[at] for metric in self.metrics if metric.scoring_scale)], "prose", "number"
            )
            for at, end in enumerate(("Worst", "Best"))
        )
        top = sheet.row
        for name in self.names:
            cells = []
            for at, metric in enumerate(self.metrics, start=1):
                figure, low, high = (
                    figures.cell(figure_rows[name], columns[metric.name]),
                    sheet.cell(worst, at),
                    sheet.cell(best, at),
                )
                value = float(self.outcome.values[metric.name][name])
                cells.append(Formula(f"=MAX(0,MIN(1,({figure}-{low})/({high}-{low})))", value))
            sheet.add([name, *cells], "label", "score")
        return top

    def _weights(self, of_set: int) -> str:
        return self.scenarios.range((self._weights_top + of_set, 1), (self._weights_top + of_set, len(self.metrics)))

    def _total(self, of_set: int) -> str:
        return self.scenarios.cell(self._weights_top + of_set, len(self.metrics) + 1)

    def _column(self, sheet: Sheet, top: int, column: int) -> str:
        return sheet.range((top, column), (top + len(self.names) - 1, column))

    def _write_weights(self) -> None:
        sheet, width = self.scenarios, len(self.metrics)
        sheet.add(
            ["Weights", *map(heading, self.metrics), "Total", "Highest score", "", ""],
            "head",
            *["head right"] * (width + 1),
            "head indented",
        )
        for at, each in enumerate(self.sets):
            weights, cells = [each.weights.get(metric.name, 0) for metric in self.metrics], self._weights(at)
            total = Formula(
                f"=IF(AND(MIN({cells})>=0,COUNT({cells})=COUNTA({cells})),SUM({cells}),0)", math.fsum(weights)
            )
            row: list[Value] = [each.name, *weights, total, self._winner(at)]
            sheet.add(row, "label", *["input"] * width, "number", "answer")
        rule = {"validate": "decimal", "criteria": ">=", "value": 0, "error_message": _UNUSABLE}
        sheet.raw.data_validation(self._weights_top, 1, sheet.row - 1, width, rule)

    def _winner(self, at: int) -> Formula:
        ranks, names = (self._column(self.scenarios, self._ranks_top, column) for column in (at + 1, 0))
        winners, first = self.sets[at].winners, f"COUNTIF({ranks},1)"
        said = f'IF({first}>1,{first}&" tie: see the ranks",INDEX({names},MATCH(1,{ranks},0))&" wins")'
        result = f"{winners[0]} wins" if len(winners) == 1 else f"{len(winners)} tie: see the ranks"
        return Formula(f'=IF({self._total(at)}>0,{said},"{_UNUSABLE}")', result)

    def _by_scenario(self, sheet: Sheet, title: str, cell: Callable[[int, int], Formula], style: str) -> None:
        sheet.title(title, style="subtitle")
        sheet.add(["Candidate", *(each.name for each in self.sets)], "head", "head right")
        for row, name in enumerate(self.names):
            sheet.add([name, *(cell(row, at) for at in range(len(self.sets)))], "label", style)

    def _if_usable(self, row: int, at: int, formula: str, column: str, factor: int = 1) -> Formula:
        result = float(self.sets[at].ranking[column][self.names[row]])
        return Formula(f'=IF({self._total(at)}>0,{formula},"")', round(result * factor, 6))

    def _score(self, row: int, at: int) -> Formula:
        values = self.working.range((self._values_top + row, 1), (self._values_top + row, len(self.metrics)))
        return self._if_usable(row, at, f"SUMPRODUCT({self._weights(at)},{values})/{self._total(at)}", "score")

    def _rounded(self, row: int, at: int) -> Formula:
        millionths = f"ROUND({self.scenarios.cell(self._scores_top + row, at + 1)}*10^6,7)"
        return self._if_usable(row, at, f"ROUND({millionths}-IF(MOD({millionths},2)=0.5,0.5,0),0)", "score", 10**6)

    def _rank(self, row: int, at: int) -> Formula:
        own, everyone = (
            self.working.cell(self._rounded_top + row, at + 1),
            self._column(self.working, self._rounded_top, at + 1),
        )
        return self._if_usable(row, at, f"RANK({own},{everyone})", "rank")

    def _mark_winners(self) -> None:
        looks = self.scenarios.book.add_format({"bg_color": "#DDDAF8", "bold": True})
        rule = {"type": "formula", "criteria": f"=B{self._ranks_top + 1}=1", "format": looks}
        for top in (self._scores_top, self._ranks_top):
            self.scenarios.raw.conditional_format(top, 1, top + len(self.names) - 1, len(self.sets), dict(rule))
