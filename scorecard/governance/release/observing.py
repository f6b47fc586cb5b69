"""Judging a release's stage on all its observations so far, and recording the verdict."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple, cast

import pandas as pd

from scorecard.analysis.arms import Arm
from scorecard.analysis.canary import Judgement, judge
from scorecard.governance.chain import Event, as_bytes, sha256
from scorecard.governance.ledger import Ledger
from scorecard.governance.release.counting import (
    INCUMBENT,
    KEY,
    OWN,
    OtherManifestError,
    count_in,
    counted_so_far,
    kept_as,
)
from scorecard.governance.release.records import CANARY
from scorecard.governance.release.rollouts import Rollout, rollouts_in
from scorecard.governance.release.watch import Watch, watch_of
from scorecard.selection.statistic import with_timeouts
from scorecard.sources.observations import TIMED_OUT
from scorecard.study.quantity import Quantity
from scorecard.study.rules import ERRORED, Metric

Explain = Callable[[Judgement], dict[str, Any]]  # in figures and words, which are the reports' job


class Observed(NamedTuple):
    event: Event
    rollout: Rollout
    report: dict[str, Any]


def observe(
    ledger: Ledger, study: str, files: Mapping[str, bytes], explain: Explain, named: str | None = None
) -> Observed:
    """Of the release that has the traffic or, if none of them is, of the one that was last rolled back."""
    with ledger.reading() as book:
        rollouts = rollouts_in(book, study)
        meant = watch_of(book, rollouts, named)
        is_another = named is None and rollouts.live and rollouts.live is not meant.rollout
        live = watch_of(book, rollouts, rollouts.live.digest) if rollouts.live and is_another else None
    if live:
        with suppress(OtherManifestError):
            return _observe(ledger, study, live, files, explain)
    return _observe(ledger, study, meant, files, explain)


def _observe(ledger: Ledger, study: str, watch: Watch, files: Mapping[str, bytes], explain: Explain) -> Observed:
    read, columns = watch.read(files), watch.columns  # outside the lock, which a rollback may be waiting for
    with ledger.writing() as book:
        rollout = cast(Rollout, rollouts_in(book, study).find(watch.rollout.digest))
        known = counted_so_far(book, rollout, columns)
        watch = replace(watch, rollout=rollout)
        fresh, tally, notes = count_in(read, known, watch, ledger.clock())
        rows = pd.concat([known, fresh]).drop_duplicates(KEY, keep="last") if len(known) else fresh
        judgement = _judged(watch, rows, ledger.clock())
        earlier = rollout.condemned or rollout.rolled_back
        verdict = "rollback" if earlier else judgement.verdict
        report = explain(judgement) | {
            "verdict": verdict,
            "stands_since": earlier and earlier.number,
            "rows": tally,
            "notes": [each.message for each in (*read.notices, *notes)],
        }
        data = {
            "manifest": rollout.digest,
            "stage": rollout.stage,
            "verdict": verdict,
            "sources": {name: sha256(content) for name, content in files.items()},
            "observations": book.keep(fresh.to_parquet(index=False)) if len(fresh) else None,
            "findings": book.keep(as_bytes(report)),
        }
        event = book.append(CANARY, study, data)
        return Observed(event, cast(Rollout, rollouts_in(book, study).find(rollout.digest)), report)


def _judged(watch: Watch, rows: pd.DataFrame, now: datetime) -> Judgement:
    rollout, canary, columns = watch.rollout, watch.canary, watch.columns
    at_stage = rows[rows["stage"] == rollout.stage]

    def arm(name: str) -> Arm:
        own = at_stage[at_stage["arm"] == name]
        values = {column: own[kept_as(column)].to_numpy(dtype=float) for column in columns}
        for metric in (metric for metric in watch.metrics.values() if metric.written.column in values):
            recorded = values[metric.written.column] * metric.factor
            values[metric.column] = (
                with_timeouts(recorded, (own[TIMED_OUT] == 1).to_numpy()) if metric.waits else recorded
            )
        times = own["time"].clip(rollout.began(rollout.stage), now.timestamp())  # a clock that is off adds no time
        return Arm(times.to_numpy(dtype=float), (own[ERRORED] == 1).to_numpy(), values)

    metrics = {
        name: replace(metric, quantity=Quantity("count")) if _has_outgrown_a_rate(metric, at_stage) else metric
        for name, metric in watch.metrics.items()
    }
    ever = rows[rows["arm"] == OWN]
    intolerable = {column: int((ever[kept_as(column)] > 0).sum()) for column in canary.never}
    incumbent = arm(INCUMBENT) if rollout.manifest.incumbent and not rollout.is_at_last_stage else None
    return judge(canary, rollout.stages[rollout.stage - 1], metrics, arm(OWN), incumbent, intolerable)


def _has_outgrown_a_rate(metric: Metric, rows: pd.DataFrame) -> bool:
    """Such as retries, which may have been only 0 or 1 in the trials."""
    if not metric.is_rate or any(kept_as(column) not in rows for column in metric.columns):
        return False
    return bool((rows[kept_as(metric.column)] > (rows[kept_as(metric.per)] if metric.per else 1)).any())
