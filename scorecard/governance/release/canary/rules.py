"""What a release is judged by: the plan as it was approved, whatever has become of its file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

from scorecard.base.columns import COST, PRICED_TOKENS
from scorecard.base.notices.notice import answer_key
from scorecard.base.notices.questions import ZERO_COST
from scorecard.governance.ledger.store import Transaction
from scorecard.governance.release.canary.failed_texts import ROLES
from scorecard.governance.release.canary.observations import Observations, Ranges, read_observations
from scorecard.governance.release.canary.verdict import watched
from scorecard.governance.release.rollouts import Rollout
from scorecard.loading import load_study_or_plan
from scorecard.metrics.metric import Metric, Scale
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.release import Canary
from scorecard.plan.to_rules import rules_without_trials
from scorecard.readers.files import File, Uploads
from scorecard.study.trials.reading_rules import reading_rules_of


@dataclass(frozen=True)
class CanaryRules:
    """A rollout with its approved plan."""

    rollout: Rollout
    plan: Plan
    canary: Canary

    @property
    def success_column(self) -> str | None:
        name = self.plan.success()
        if not name or self.plan.metrics[name].aggregate.reads_pairs:  # production has no verdicts on pairs
            return None
        return self.plan.column_of(name) if self.plan.metrics[name].better == "higher" else None

    @cached_property
    def columns(self) -> list[str]:
        judged = (column for metric in watched(self.canary, self.metrics) for column in metric.written.columns)
        return list(dict.fromkeys([*judged, *self.canary.never, *filter(None, [self.success_column])]))

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """What kind of figure each is comes from the trials. A few observations would be a poor guide."""
        seen = self.rollout.made
        return {
            name: replace(metric, scoring_scale=Scale(*scale) if scale else None)
            for name, metric in rules_without_trials(self.plan, seen.rates).metrics.items()
            for scale in [seen.scales[name]]
        }

    @property
    def text_columns(self) -> dict[str, str]:
        columns = self.canary.observations.columns
        return {role: columns.of(role)[0] if columns.named(role) else role for role in ROLES}

    def read(self, files: Mapping[str, bytes]) -> Observations:
        declared, columns = reading_rules_of(self.plan), self.columns
        tokens = [each for each in PRICED_TOKENS if each in declared.units and self.plan.prices]
        units = {column: declared.units.get(column) for column in (*columns, *tokens)}
        conventions = replace(declared, units=units, answers=Answers({**self.plan.answers, **self._about_costs}))
        ranges: Ranges = {column: [0, None] for column in self.canary.never} | self.rollout.made.ranges
        metrics = watched(self.canary, self.metrics)
        return read_observations(
            files, self.canary.observations, conventions, metrics, ranges, [*self.text_columns.values()]
        )

    @property
    def _about_costs(self) -> dict[str, str]:
        """The plan speaks of candidates, and a log names their versions. A cost that prices replace is in no doubt."""
        said: dict[str, str] = {}
        for route in filter(None, (self.rollout.route, self.rollout.manifest.incumbent)):
            is_priced = route.candidate in self.plan.prices and COST in self.columns
            if answer := "free" if is_priced else self.plan.answered.to(ZERO_COST, route.candidate):
                said |= {answer_key(ZERO_COST, name): answer for name in (route.model, route.candidate)}
        return said


def canary_rules(tx: Transaction, rollout: Rollout) -> CanaryRules:
    manifest = rollout.manifest
    file = File(manifest.plan_file, tx.file(manifest.digests.plan))
    plan = load_study_or_plan(file, Uploads({}), read_trials=False)
    canary = cast(Canary, manifest.canary_plan)  # or it could not have been promoted
    return CanaryRules(rollout, cast(Plan, plan), canary)
