"""Gates on what a candidate declares: evidence, capabilities, deployment and data policy."""

from collections.abc import Iterator
from datetime import date

from scorecard.base.wording import count, series
from scorecard.gates.gate import Gate, decided, unverified
from scorecard.plan.models.facts import Evidence, Facts, Requirements


def fact_gates(required: Requirements, facts: Facts, as_of: date) -> Iterator[Gate]:
    if required.evidence:
        yield evidence_gate(facts.evidence, as_of)
    if required.capabilities:
        yield _capabilities(facts.capabilities, sorted(required.capabilities))
    if required.deployments:
        yield _deployment(facts.deployment, sorted(required.deployments))
    if required.no_training:
        yield _training_use(facts.data_policy.training_use)
    if required.max_retention_days is not None:
        yield _retention(facts.data_policy.retention_days, required.max_retention_days)


def evidence_gate(evidence: Evidence | None, as_of: date) -> Gate:
    if evidence is None:
        return unverified("evidence", "verified", "No evidence is on record; verified evidence is required.")
    owner = f"Owner: {evidence.owner}."
    if as_of < evidence.checked_on:
        reason = f"The evidence was checked on {evidence.checked_on}, so nothing was known on {as_of}. {owner}"
        return unverified("evidence", "verified", reason)
    if evidence.expires_on is None:
        items = sorted(evidence.missing_items)
        codes = ["evidence_status_blocked", *(f"evidence_missing:{item}" for item in items)]
        reason = f"The evidence is blocked; still missing: {series(items, most=len(items))}. {owner}"
        return decided("evidence", codes, "blocked", "verified", reason)
    if evidence.expires_on < as_of:
        late = count((as_of - evidence.expires_on).days, "day")
        reason = f"The evidence expired on {evidence.expires_on}, {late} before {as_of}. {owner}"
        return decided("evidence", ["evidence_expired"], "expired", "verified", reason)
    reason = f"The evidence is verified, and good through {evidence.expires_on}. {owner}"
    return decided("evidence", [], "verified", "verified", reason)


def _capabilities(declared: list[str] | None, required: list[str]) -> Gate:
    if declared is None:
        return unverified("capabilities", required, f"No capabilities are on record; required: {series(required)}.")
    lacking = [word for word in required if word not in declared]
    reason = f"Required but not declared: {series(lacking)}." if lacking else f"It declares {series(required)}."
    return decided(
        "capabilities", [f"missing_capability:{word}" for word in lacking], sorted(declared), required, reason
    )


def _deployment(deployment: str | None, allowed: list[str]) -> Gate:
    rule = f"allowed: {series(allowed, last='or')}."
    if deployment is None:
        return unverified("deployment", allowed, f"No deployment is on record; {rule}")
    codes = [] if deployment in allowed else ["deployment_not_allowed"]
    return decided("deployment", codes, deployment, allowed, f"The deployment is {deployment}; {rule}")


def _training_use(trains: bool | None) -> Gate:
    if trains is None:
        return unverified("training_use", False, "It is not on record whether our data is used for training.")
    if trains:
        reason = "Our data is used for training, which is not allowed."
        return decided("training_use", ["training_use_not_allowed"], True, False, reason)
    return decided("training_use", [], False, False, "Our data is not used for training.")


def _retention(days: int | None, most: int) -> Gate:
    rule = f"the limit is {count(most, 'day')}"
    if days is None:
        return unverified("retention", most, f"It is not on record how long our data is kept; {rule}.")
    over = f" ({count(days - most, 'day')} over)" if days > most else ""
    codes = ["retention_exceeds_limit"] if over else []
    return decided("retention", codes, days, most, f"Our data is kept for {count(days, 'day')}; {rule}{over}.")
