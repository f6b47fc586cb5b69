"""The digest of a study's rules. Approvals bind to it, so its bytes never change: see docs/reference/json.md."""

import hashlib
import json
from typing import Any

from scorecard.metrics.metric import Metric, default_scale
from scorecard.plan.models.checks import Check, CheckProtocol
from scorecard.plan.rules import BASELINE, DEFAULT_MIN_COVERAGE, Rules, Weights


def rules_sha256(rules: Rules) -> str:
    return hashlib.sha256(canonical_rules(rules)).hexdigest()


def canonical_rules(rules: Rules) -> bytes:
    scenarios = {name: _weights(weights) for name, weights in rules.scenarios.items()}
    document = _without_defaults(
        requirements=(rules.requirements.model_dump(exclude_defaults=True), {}),
        metrics=({name: _metric(metric.written) for name, metric in rules.metrics.items()}, {}),
        weights=(scenarios.pop(BASELINE), {}),
        scenarios=(scenarios, {}),
        coverage=(rules.coverage, "identical"),
        min_coverage=(rules.min_coverage, DEFAULT_MIN_COVERAGE),
        incumbent=(rules.incumbent, None),
        switching_margin=(rules.switching_margin, 0),
        slices=(list(rules.slices), []),
        success_metric=(rules.success_metric if rules.requirements.needs_success else None, None),
        cluster=(rules.cluster, None),
        weight_ranges=({name: {"min": low, "max": high} for name, (low, high) in rules.weight_ranges.items()}, {}),
        trusted_keys=(dict(rules.trusted_keys), {}),
        answers=(dict(rules.answers), {}),
        exchange_rates=(dict(rules.exchange_rates), {}),
        release=(dict(rules.release), {}),
    )
    return canonical(document | _protocol(rules.protocol))


def canonical(document: Any) -> bytes:
    """Lists are sorted; tuples keep their order."""
    return json.dumps(_normalised(document), sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def _protocol(protocol: CheckProtocol) -> dict[str, Any]:
    return _without_defaults(
        checks=({check.id: rule_of(check) for check in protocol.checks}, {}),
        subject=(list(protocol.subject), []),
        author=(list(protocol.authors), []),
        anchors=(dict(protocol.anchors), {}),
        cases=(list(protocol.cases), []),
        dataset_version=(protocol.dataset_version, None),
        grader_version=(protocol.grader_version, None),
    )


def rule_of(check: Check) -> dict[str, Any]:
    return check.model_dump(exclude_defaults=True, exclude={"id"}) | ({"run": tuple(check.run)} if check.run else {})


def _metric(metric: Metric) -> dict[str, Any]:
    own_scale = metric.scale if metric.scale != default_scale(metric.better, metric.max) else None
    return _without_defaults(
        column=(metric.name if metric.aggregate.reads_pairs else metric.column, metric.name),
        per=(metric.per, None),
        aggregate=(metric.aggregate.name, "mean"),
        against=(metric.against, None),
        better=(metric.better if metric.has_direction else "unknown", None),
        min=(metric.min, None),
        max=(metric.max, None),
        margin=(metric.margin and dict([metric.margin]), None),
        worst_slice=(metric.worst_slice, None),
        scale=(own_scale and own_scale._asdict(), None),
        pareto=(metric.pareto, True),
        missing=(metric.missing, None),
        proves=(metric.proves, None),
        unit=(metric.unit, None),
        cap=(metric.cap, None),
        checked_by=(metric.checked_by, None),
        min_agreement=(metric.min_agreement, None),
    )


def _weights(weights: Weights) -> dict[str, float]:
    return {name: weight for name, weight in weights.items() if weight}


def _without_defaults(**pairs: tuple[Any, Any]) -> dict[str, Any]:
    return {key: value for key, (value, default) in pairs.items() if value != default}


def _normalised(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _normalised(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return sorted(value, key=repr) if value and isinstance(value[0], dict) else sorted(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return int(value)
    return value
