"""What a release is judged by: the plan as it was approved, whatever has become of its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import pandas as pd

from scorecard.analysis.canary import watched
from scorecard.governance.ledger import Book
from scorecard.governance.project import open_project
from scorecard.governance.release.rollouts import Rollout, Rollouts
from scorecard.sources.files import File, Uploads
from scorecard.sources.observations import Observations, read_observations
from scorecard.sources.plan_study import units_of
from scorecard.sources.prices import PRICED_TOKENS
from scorecard.study.plan import Plan
from scorecard.study.plan_rules import rules_of_plan
from scorecard.study.release import Canary
from scorecard.study.rules import Metric, Scale


@dataclass(frozen=True)
class Watch:
    rollout: Rollout
    plan: Plan
    canary: Canary
    renewed: Sequence[Rollout]

    @property
    def success_column(self) -> str | None:
        name = self.plan.success()
        return self.plan.column_of(name) if name and self.plan.metrics[name].better == "higher" else None

    @cached_property
    def columns(self) -> list[str]:
        judged = (column for metric in watched(self.canary, self.metrics) for column in metric.columns)
        return list(dict.fromkeys([*judged, *self.canary.never, *filter(None, [self.success_column])]))

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """What kind of figure each is comes from the trials. A few observations would be a poor guide."""
        seen, no_values = self.rollout.made.data, pd.DataFrame(columns=self.plan.metric_columns, dtype=float)
        return {
            name: replace(metric, is_rate=name in seen["rates"], scoring_scale=scale and Scale(*scale))
            for name, metric in rules_of_plan(self.plan, no_values).metrics.items()
            for scale in [seen["scales"][name]]
        }

    def read(self, files: Mapping[str, bytes], texts: Sequence[str] = ()) -> Observations:
        declared, columns = units_of(self.plan), self.columns
        tokens = [each for each in PRICED_TOKENS if each in declared and self.plan.prices]
        units = {column: declared.get(column) for column in (*columns, *tokens)}
        ranges = {column: [0, None] for column in self.canary.never} | self.rollout.made.data["ranges"]
        return read_observations(files, self.canary.observations, units, ranges, texts)


def watch_of(book: Book, rollouts: Rollouts, named: str | None = None) -> Watch:
    rollout = rollouts.meant(named)
    manifest = rollout.manifest
    file = File(manifest.plan_file, book.file(manifest.digests.plan))
    plan = open_project(file, Uploads({}), read_trials=False).plan
    canary = cast(Canary, manifest.canary_plan)  # or it could not have been promoted
    return Watch(rollout, cast(Plan, plan), canary, rollouts.renewed_by(rollout))
