"""Who comes first only because the cases that it did not run are left out of the comparison."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from scorecard.base.categories import rows_by_name
from scorecard.base.columns import ERRORED
from scorecard.measuring.measurer import Measurer
from scorecard.selection.scenarios import Scenario, rank
from scorecard.selection.score import scaled_values
from scorecard.study.study import Study


class Skipping:
    """It judges the study again with each usual case that a candidate did not run as an error of that candidate."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.cases: dict[str, list[str]] = {}  # that each did not run
        for omission in study.coverage.omissions:
            for name in omission.not_run_by:
                self.cases.setdefault(name, []).extend(study.coverage.usual_omitted.intersection(omission.cases))

    def favoured(self, scenarios: Mapping[str, Scenario], figures: pd.DataFrame) -> set[str]:
        """The winners that would then lose a scenario, or miss a limit. `figures` are those of the eligible."""
        skippers = {name for each in scenarios.values() for name in each.winners if self.cases.get(name)}
        if not skippers:
            return set()
        rules = self._study.rules
        strict = self._figures.loc[figures.index].fillna(figures)
        values = scaled_values(strict, rules)
        found = {
            name for name in skippers for each in rules.metrics.values() if each.missed_side(strict[each.name][name])
        }
        for each in scenarios.values():
            winners = rank(each.name, each.weights, values).winners
            found |= {name for name in each.winners if name not in winners or set(winners) - set(each.winners)}
        return found & skippers

    @cached_property
    def _figures(self) -> pd.DataFrame:
        study, coverage = self._study, self._study.coverage
        pairs = pd.DataFrame(
            [(name, case) for name, own in self.cases.items() for case in own], columns=["candidate", "case"]
        )
        kept = (coverage.counted | study.trials["case"].isin(coverage.usual_omitted)).to_numpy()
        kept = kept & ~study.pairs.is_side if study.pairs else kept  # a win rate stays as it is
        ran = study.trials.loc[kept, ["candidate", "case", ERRORED]]
        trials = pd.concat([ran, pairs.assign(**{ERRORED: True}).astype(ran.dtypes)], ignore_index=True)
        values = study.values[kept].reset_index(drop=True).reindex(trials.index)
        if ERRORED in values:
            values.loc[len(ran) :, ERRORED] = 1.0
        timeouts = {
            name: np.append(own[kept], np.zeros(len(pairs), dtype=bool)) for name, own in study.timeouts.items()
        }
        whole, rows_of = (
            replace(study, trials=trials, values=values, timeouts=timeouts, pairs=None),
            rows_by_name(trials["candidate"]),
        )
        measurers = {name: Measurer(whole, metric) for name, metric in study.rules.metrics.items()}
        figures = {
            name: [each.over(rows).figure for rows in rows_of.values() if len(rows)] for name, each in measurers.items()
        }
        return pd.DataFrame(figures, index=[name for name, rows in rows_of.items() if len(rows)]).reindex(list(rows_of))
