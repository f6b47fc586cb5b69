"""The JSON result. Users' scripts read these keys, so they are only ever added to."""

import copy
import json
from typing import Any

from scorecard.base.precision import six_decimals
from scorecard.measuring.cases import flaky_cases, reliability_metrics
from scorecard.plan.digest import rules_sha256
from scorecard.plan.rules import COUNT_KEYS, Rules
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import checklist, open_questions, signatures, slices, switching
from scorecard.selection.report.caveats import caveats
from scorecard.selection.report.formulas import formulas
from scorecard.selection.report.rounding import reported_figure, reported_sum
from scorecard.selection.scenarios import Scenario
from scorecard.selection.score import scaled
from scorecard.selection.switching import monthly_cost

_DECISION_ORDER = (
    "strict_input",
    "hard_gates",
    "eligible_only_weighted_score",
    "pareto_frontier",
    "declared_weight_scenarios",
)


def as_json(outcome: Outcome) -> str:
    return json_text(as_record(outcome))


def json_text(record: dict[str, Any]) -> str:
    # ASCII, so that the bytes are the same through any terminal or shell redirection.
    return json.dumps(record, indent=2, sort_keys=True, allow_nan=False) + "\n"


def as_record(outcome: Outcome) -> dict[str, Any]:
    study, coverage = outcome.study, outcome.study.coverage
    scores = outcome.baseline.ranking["score"].to_dict()
    return {
        "fixture_version": study.version,
        "task": study.task,
        "as_of": outcome.as_of.isoformat(),
        "decision_order": list(_DECISION_ORDER),
        "eligible": [
            _candidate(outcome, candidate)
            | {"score": scores[candidate], "pareto": not rivals, "dominated_by": list(rivals)}
            for candidate, rivals in outcome.dominated_by.items()
        ],
        "ineligible": [_candidate(outcome, candidate) for candidate in outcome.ineligible],
        "pareto_frontier": outcome.frontier,
        "sensitivity": [_scenario(scenario, outcome.rules) for scenario in outcome.scenarios.values()],
        "sensitivity_scope": "declared_weight_sets_only",
        "winner_stable_across_declared_weights": outcome.is_stable,
        "coverage": {
            "mode": outcome.rules.coverage,
            "compared_cases": coverage.compared_cases,
            "left_out": [copy.deepcopy(omission._asdict()) for omission in coverage.omissions],
        },
        "formulas": formulas(outcome.rules),
        "caveats": caveats(outcome),
        **open_questions.as_record(outcome),
        "inputs": [file._asdict() for file in study.inputs],
        "rules_sha256": rules_sha256(outcome.rules),
        **_where_declared(outcome),
    }


def _where_declared(outcome: Outcome) -> dict[str, Any]:
    study, rules = outcome.study, outcome.rules
    record: dict[str, Any] = {}
    if checklist.is_in_use(study.checklist):
        record["checklist"] = checklist.as_record(study.checklist)
    if study.signings:
        record["signatures"] = signatures.as_record(outcome)
    if declared := rules.protocol.cases:
        record["declared_cases"] = {"missing": study.lacking(declared), "undeclared": study.undeclared_cases}
    if rules.incumbent:
        record["switching"] = switching.as_record(outcome)
    if rules.slices:
        record["slices"] = slices.as_record(outcome)
    if rules.monthly_requests:
        costs = {name: reported_sum(monthly_cost(outcome, name)) for name in outcome.candidates}
        record["monthly"] = {"requests": rules.monthly_requests, "cost_metric": rules.cost_metric, "costs": costs}
    if metrics := reliability_metrics(study):
        record["flaky_cases"] = {
            metric.column: {name: list(cases) for name, cases in flaky_cases(study, metric).items()}
            for metric in metrics
        }
    return record


def reported_metrics(outcome: Outcome, candidate: str) -> dict[str, float | None]:
    reported: dict[str, float | None] = {key: int(outcome.measurements.counts[key][candidate]) for key in COUNT_KEYS}
    headrooms = {}
    for name, metric in outcome.rules.metrics.items():
        figure = float(outcome.figures[name][candidate])
        reported[name] = reported_figure(metric, figure)
        if metric.headroom_key and metric.scoring_scale:
            headrooms[metric.headroom_key] = six_decimals(scaled(figure, metric.scoring_scale))
    return reported | headrooms


def _candidate(outcome: Outcome, candidate: str) -> dict[str, Any]:
    counts, missing = outcome.measurements.counts, outcome.measurements.missing
    return {
        "id": candidate,
        "metrics": reported_metrics(outcome, candidate),
        "gates": [
            copy.deepcopy(
                {"gate": gate.gate.name}
                | {key: getattr(gate, key) for key in ("status", "codes", "observed", "limit", "reason")}
            )
            for gate in outcome.gates[candidate]
        ],
        "gate_failures": outcome.failure_codes(candidate),
        "errored_trials": int(counts["errored_trials"][candidate]),
        "left_out_trials": int(counts["left_out_trials"][candidate]),
        "missing_values": {name: int(missing[name][candidate]) for name in outcome.rules.metrics},
    }


def _scenario(scenario: Scenario, rules: Rules) -> dict[str, Any]:
    return {
        "name": scenario.name,
        "weights": {rules.metrics[name].weight_key: weight for name, weight in scenario.weights.items()},
        "ranking": [{"id": candidate, "score": score} for candidate, score in scenario.ranking["score"].items()],
        "winners": scenario.winners,
    }
