"""Judging a release's stage on all its observations so far, and recording the verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import pandas as pd

from scorecard.analysis.arms import Arm
from scorecard.analysis.canary import Judgement, judge, watched
from scorecard.governance.chain import Event, as_bytes
from scorecard.governance.ledger import Book, Ledger
from scorecard.governance.project import open_project
from scorecard.governance.release.counting import INCUMBENT, KEY, OWN, count_in, counted_so_far, kept_as
from scorecard.governance.release.records import CANARY
from scorecard.governance.release.refusals import MOVE_ON, RefusedError
from scorecard.governance.release.rollouts import Rollout, Rollouts, rollouts_in
from scorecard.governance.review.gate import Obstacle
from scorecard.sources.files import File, Uploads
from scorecard.sources.observations import Observations, read_observations
from scorecard.sources.plan_study import units_of
from scorecard.sources.prices import PRICED_TOKENS
from scorecard.study.plan import Plan
from scorecard.study.plan_rules import rules_of_plan
from scorecard.study.release import Canary
from scorecard.study.rules import ERRORED, Metric

Explain = Callable[[Judgement], dict[str, Any]]  # in figures and words, which are the reports' job


class Watch(NamedTuple):
    """What a release is judged by: the plan as it was approved, whatever has become of its file."""

    rollout: Rollout
    plan: Plan
    canary: Canary

    @property
    def success_column(self) -> str | None:
        name = self.plan.success()
        return self.plan.column_of(name) if name and self.plan.metrics[name].better == "higher" else None

    @property
    def columns(self) -> list[str]:
        judged = (column for metric in watched(self.canary, self.metrics()) for column in metric.columns)
        return list(dict.fromkeys([*judged, *self.canary.never, *filter(None, [self.success_column])]))

    def metrics(self, rows: pd.DataFrame | None = None) -> dict[str, Metric]:
        values = (pd.DataFrame() if rows is None else rows).reindex(columns=[*map(kept_as, self.plan.metric_columns)])
        rules = rules_of_plan(self.plan, values.set_axis(self.plan.metric_columns, axis="columns").astype(float))
        rates = self.rollout.made.data["rates"]
        return {name: replace(metric, is_rate=name in rates) for name, metric in rules.metrics.items()}

    def read(self, files: Mapping[str, bytes], texts: Sequence[str] = ()) -> Observations:
        declared, columns = units_of(self.plan), self.columns
        tokens = [each for each in PRICED_TOKENS if each in declared and self.plan.prices]
        units = {column: declared.get(column) for column in (*columns, *tokens)}
        ranges = {column: [0, None] for column in self.canary.never} | self.rollout.made.data["ranges"]
        return read_observations(files, self.canary.observations, units, ranges, texts)


def watch_of(book: Book, rollouts: Rollouts, named: str | None = None) -> Watch:
    if (rollout := rollouts.meant(named)) is None:
        raise RefusedError(Obstacle("nothing_live", "No release of this study has had traffic yet.", MOVE_ON))
    manifest = rollout.manifest
    file = File(manifest.plan_file, book.file(manifest.digests.plan))
    plan = open_project(file, Uploads({}), read_trials=False).plan
    return Watch(rollout, cast(Plan, plan), cast(Canary, manifest.canary_plan))  # or it could not have been promoted


class Observed(NamedTuple):
    event: Event
    rollout: Rollout
    report: dict[str, Any]


def observe(
    ledger: Ledger, study: str, files: Mapping[str, bytes], explain: Explain, named: str | None = None
) -> Observed:
    with ledger.reading() as book:
        watch = watch_of(book, rollouts_in(book, study), named)
    read, columns = watch.read(files), watch.columns  # outside the lock, which a rollback may be waiting for
    with ledger.writing() as book:
        rollout = cast(Rollout, rollouts_in(book, study).find(watch.rollout.digest))
        known = counted_so_far(book, rollout, columns)
        fresh, tally, notes = count_in(
            read, known, rollout, columns, watch.canary.never, watch.plan.prices, ledger.clock()
        )
        rows = pd.concat([known, fresh]).drop_duplicates(KEY, keep="last") if len(known) else fresh
        judgement = _judged(watch._replace(rollout=rollout), rows)
        earlier = rollout.condemned or rollout.rolled_back
        verdict = "rollback" if earlier else judgement.verdict
        report = explain(judgement) | {
            "verdict": verdict,
            "stands_since": earlier and earlier.number,
            "rows": tally,
            "notes": [*read.notes, *notes],
        }
        data = {
            "manifest": rollout.digest,
            "stage": rollout.stage,
            "verdict": verdict,
            "sources": {name: File(name, content).input.sha256 for name, content in files.items()},
            "observations": book.keep(fresh.to_parquet(index=False)) if len(fresh) else None,
            "findings": book.keep(as_bytes(report)),
        }
        event = book.append(CANARY, study, data)
        return Observed(event, cast(Rollout, rollouts_in(book, study).find(rollout.digest)), report)


def _judged(watch: Watch, rows: pd.DataFrame) -> Judgement:
    rollout, canary, columns = watch.rollout, watch.canary, watch.columns
    at_stage = rows[rows["stage"] == rollout.stage]

    def arm(name: str) -> Arm:
        own = at_stage[at_stage["arm"] == name]
        values = {column: own[kept_as(column)].to_numpy(dtype=float) for column in columns}
        return Arm(own["time"].to_numpy(dtype=float), (own[ERRORED] == 1).to_numpy(), values)

    ever = rows[rows["arm"] == OWN]
    intolerable = {column: int((ever[kept_as(column)] > 0).sum()) for column in canary.never}
    incumbent = arm(INCUMBENT) if rollout.manifest.incumbent and not rollout.is_at_last_stage else None
    return judge(canary, rollout.stages[rollout.stage - 1], watch.metrics(at_stage), arm(OWN), incumbent, intolerable)
