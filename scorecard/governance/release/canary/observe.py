"""Judging a release's stage on all its observations so far, and recording the verdict."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, cast

import pandas as pd

from scorecard.base.columns import ERRORED
from scorecard.base.errors import Problem, ScorecardError
from scorecard.base.quantity import Quantity
from scorecard.base.wording import count, quoted, series
from scorecard.governance.ledger.chain import sha256
from scorecard.governance.ledger.events import CanaryEvent
from scorecard.governance.ledger.store import Ledger, Transaction, UnusableError
from scorecard.governance.release.canary import failed_texts, refused_files, triage
from scorecard.governance.release.canary.arms import Arm
from scorecard.governance.release.canary.counts import (
    INCUMBENT,
    KEY,
    OWN,
    EarlierStageError,
    OtherManifestError,
    count_in,
    counted_so_far,
    kept_as,
    stamped,
)
from scorecard.governance.release.canary.findings import CanaryFindings, findings_of
from scorecard.governance.release.canary.observations import IN_DOUBT, TIMED_OUT, Observations
from scorecard.governance.release.canary.rules import CanaryRules, canary_rules
from scorecard.governance.release.canary.verdict import Condition, Judgement, judge
from scorecard.governance.release.rollouts import Rollout, rollouts_in
from scorecard.measuring.measurer import with_timeouts
from scorecard.metrics.metric import Metric


class ObservedStage(NamedTuple):
    event: CanaryEvent
    rollout: Rollout
    findings: CanaryFindings


def observe(ledger: Ledger, study: str, files: Mapping[str, bytes], named: str | None = None) -> ObservedStage:
    """Of the release that has the traffic or, if none of them is, of the one that was last rolled back."""
    with ledger.reading() as tx:
        rollouts = rollouts_in(tx, study)
        meant, live = rollouts.meant(named), rollouts.live if named is None else None
        rule_sets = [canary_rules(tx, each) for each in ([live, meant] if live and live is not meant else [meant])]
    try:
        for rules in rule_sets[:-1]:
            with suppress(OtherManifestError):
                return _observe(ledger, study, rules, files)
        return _observe(ledger, study, rule_sets[-1], files)
    except (UnusableError, EarlierStageError):
        raise
    except ScorecardError as error:
        if refused_files.record(ledger, study, rule_sets[0], files):
            error.problems.append(Problem(series([*files]), refused_files.UNTIL_SETTLED))
        raise


def _observe(ledger: Ledger, study: str, rules: CanaryRules, files: Mapping[str, bytes]) -> ObservedStage:
    """What the same model served before a renewal is judged first, since a verdict on that binds the renewal."""
    read, earlier = rules.read(files), None  # outside the lock, which a rollback may be waiting for
    for rollout in (each for each in reversed(rules.rollout.renewed) if stamped(read.about, [each]).any()):
        with ledger.reading() as tx:
            own = canary_rules(tx, rollout)
        with suppress(EarlierStageError):
            earlier = _record_verdict(ledger, study, own, files, own.read(files))
    try:
        return _record_verdict(ledger, study, rules, files, read)
    except EarlierStageError:
        if earlier is None:
            raise
        return earlier


def _record_verdict(
    ledger: Ledger, study: str, rules: CanaryRules, files: Mapping[str, bytes], read: Observations
) -> ObservedStage:
    columns = rules.columns
    with ledger.writing() as tx:
        rollouts = rollouts_in(tx, study)
        rollout = cast(Rollout, rollouts.find(rules.rollout.digest))
        known = counted_so_far(tx, rollout, columns)
        rules = replace(rules, rollout=rollout)
        fresh, tally, notes = count_in(read, known, rules, ledger.clock())
        rows = pd.concat([known, fresh]).drop_duplicates(KEY, keep="last") if len(known) else fresh
        judgement = _judged(rules, rows, ledger.clock())
        judgement = judgement._replace(conditions=[*_doubts(rows, rollout, read), *judgement.conditions])
        earlier = rollout.rollback_verdict or rollout.rolled_back
        said = [each.message for each in (*read.notices, *notes)] + _keep_texts(tx, rules, rows, read)
        findings = findings_of(judgement, earlier.number if earlier else None, tally, said)
        event = CanaryEvent(
            **tx.header(study),
            manifest=rollout.digest,
            stage=rollout.stage,
            verdict=findings.verdict,
            sources={name: sha256(content) for name, content in files.items()},
            observations=tx.keep(fresh.to_parquet(index=False)) if len(fresh) else None,
            findings=tx.keep_document(findings),
            settles=refused_files.mended_by(tx, rules, rollouts.live or rollout, files, read),
        )
        return ObservedStage(tx.append(event), cast(Rollout, rollouts_in(tx, study).find(rollout.digest)), findings)


def _keep_texts(tx: Transaction, rules: CanaryRules, rows: pd.DataFrame, read: Observations) -> list[str]:
    """With a note if that fails, which must not cost the verdict."""
    waiting = triage.awaiting(rules, rows)["observation"].tolist()
    try:
        failed_texts.keep_only(tx.ledger, rules.rollout, waiting, triage.texts_in(read, rules, waiting))
    except (ScorecardError, OSError) as error:
        return [f"The texts of the failed cases were not kept. {error}"]
    return []


def _doubts(rows: pd.DataFrame, rollout: Rollout, read: Observations) -> Iterator[Condition]:
    """A verdict to roll back stands for good, so it is never given on a guess."""
    if doubted := int(((rows["stage"] == rollout.stage) & (rows[IN_DOUBT] == 1) & (rows[ERRORED] != 1)).sum()):
        titles = series([quoted(each) for each in read.unread_errors])
        where = f"The column {titles}" if titles else "A column of an earlier file"
        fix = 'Send those rows again without it, and with a column "error": filled in if they are, and empty if not.'
        found = f"{where} is filled in {count(doubted, 'observation')}, and the plan does not read it."
        yield Condition("question", "unverified", f"{found} Are those the provider's errors? {fix}")


def _judged(rules: CanaryRules, rows: pd.DataFrame, now: datetime) -> Judgement:
    rollout, canary, columns = rules.rollout, rules.canary, rules.columns
    at_stage = rows[rows["stage"] == rollout.stage]

    def arm(name: str) -> Arm:
        own = at_stage[at_stage["arm"] == name]
        values = {column: own[kept_as(column)].to_numpy(dtype=float) for column in columns}
        for metric in (metric for metric in rules.metrics.values() if metric.written.column in values):
            recorded = values[metric.written.column] * metric.factor
            values[metric.column] = (
                with_timeouts(recorded, (own[TIMED_OUT] == 1).to_numpy()) if metric.waits else recorded
            )
        times = own["time"].clip(rollout.began(rollout.stage), now.timestamp())  # a clock that is off adds no time
        return Arm(times.to_numpy(dtype=float), (own[ERRORED] == 1).to_numpy(), values)

    metrics = {
        name: replace(metric, quantity=Quantity("count")) if _has_outgrown_a_rate(metric, at_stage) else metric
        for name, metric in rules.metrics.items()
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
