"""The JSON result of `scorecard evaluate`."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from scorecard.base.records import Record, json_text
from scorecard.measuring.cases import flaky_cases, reliability_metrics
from scorecard.plan.digest import rules_sha256
from scorecard.plan.models.signatures import SignatureState
from scorecard.plan.rules import CoverageMode, Rules
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.candidates import CandidateRecord, EligibleRecord, candidate_record, eligible_records
from scorecard.selection.records.checklist import ChecklistRecord, checklist_record
from scorecard.selection.records.parts import InputRecord, NoticeRecord, ScoreRecord, inputs_of, notices_of, ranking_of
from scorecard.selection.records.rounding import reported_sum
from scorecard.selection.records.slices import SliceRecord, slices_of
from scorecard.selection.records.switching import SwitchingRecord, switching_of
from scorecard.selection.report import checklist, formulas
from scorecard.selection.report.caveats import caveats
from scorecard.selection.report.signatures import signings_of
from scorecard.selection.scenarios import Scenario
from scorecard.selection.switching import monthly_cost

_DECISION_ORDER = (
    "strict_input",
    "hard_gates",
    "eligible_only_weighted_score",
    "pareto_frontier",
    "declared_weight_scenarios",
)


class ScenarioRecord(Record):
    name: str
    weights: dict[str, float]
    ranking: list[ScoreRecord]
    winners: list[str]


class LeftOut(Record):
    cases: list[str]
    not_run_by: list[str]


class CoverageRecord(Record):
    mode: CoverageMode
    compared_cases: int
    left_out: list[LeftOut]


class MetricFormula(Record):
    figure: str
    value: str | None


class Formulas(Record):
    metrics: dict[str, MetricFormula]
    score: str
    pareto: str


class SignatureRecord(Record):
    file: str
    state: SignatureState
    envelope: str | None
    signer: str | None
    key_id: str | None
    signed_on: date | None
    expires_on: date | None
    candidates: list[str]


class DeclaredCases(Record):
    missing: list[str]
    undeclared: list[str]


class Monthly(Record):
    requests: int
    cost_metric: str | None
    costs: dict[str, float | None]


class ResultRecord(Record):
    """Who is eligible, who wins, and why. A key that is not required stands only where the plan gives rise to it."""

    fixture_version: str
    task: str
    as_of: date
    decision_order: list[str]
    eligible: list[EligibleRecord]
    ineligible: list[CandidateRecord]
    pareto_frontier: list[str]
    sensitivity: list[ScenarioRecord]
    sensitivity_scope: str
    winner_stable_across_declared_weights: bool
    coverage: CoverageRecord
    formulas: Formulas
    caveats: list[str]
    notices: list[NoticeRecord]
    provisional: bool
    inputs: list[InputRecord]
    rules_sha256: str
    checklist: ChecklistRecord | None = None
    signatures: list[SignatureRecord] | None = None
    declared_cases: DeclaredCases | None = None
    switching: SwitchingRecord | None = None
    slices: list[SliceRecord] | None = None
    monthly: Monthly | None = None
    flaky_cases: dict[str, dict[str, list[str]]] | None = None
    scorecard_version: str = ""  # in an exported file


def as_json(outcome: Outcome) -> str:
    return json_text(as_record(outcome))


def as_record(outcome: Outcome) -> ResultRecord:
    study, rules = outcome.study, outcome.rules
    return ResultRecord(
        fixture_version=study.version,
        task=study.task,
        as_of=outcome.as_of,
        decision_order=list(_DECISION_ORDER),
        eligible=eligible_records(outcome),
        ineligible=[candidate_record(outcome, candidate) for candidate in outcome.ineligible],
        pareto_frontier=outcome.frontier,
        sensitivity=[_scenario(scenario, rules) for scenario in outcome.scenarios.values()],
        sensitivity_scope="declared_weight_sets_only",
        winner_stable_across_declared_weights=outcome.is_stable,
        coverage=CoverageRecord(
            mode=rules.coverage,
            compared_cases=study.coverage.compared_cases,
            left_out=[LeftOut(**omission._asdict()) for omission in study.coverage.omissions],
        ),
        formulas=_formulas(rules),
        caveats=caveats(outcome),
        notices=notices_of(outcome),
        provisional=outcome.is_provisional,
        inputs=inputs_of(outcome),
        rules_sha256=rules_sha256(rules),
        **dict(_where_declared(outcome)),
    )


def _where_declared(outcome: Outcome) -> Iterator[tuple[str, Any]]:
    study, rules = outcome.study, outcome.rules
    if checklist.is_in_use(study.checklist):
        yield "checklist", checklist_record(study.checklist)
    if study.signings:
        yield "signatures", [SignatureRecord.model_validate(each._asdict()) for each in signings_of(outcome)]
    if declared := rules.protocol.cases:
        yield "declared_cases", DeclaredCases(missing=study.lacking(declared), undeclared=study.undeclared_cases)
    if rules.incumbent:
        yield "switching", switching_of(outcome, rules.incumbent)
    if rules.slices:
        yield "slices", slices_of(outcome)
    if rules.monthly_requests:
        costs = {name: reported_sum(monthly_cost(outcome, name)) for name in outcome.candidates}
        yield "monthly", Monthly(requests=rules.monthly_requests, cost_metric=rules.cost_metric, costs=costs)
    if flaky := {metric.column: flaky_cases(study, metric) for metric in reliability_metrics(study)}:
        yield "flaky_cases", {column: {name: list(own[name]) for name in own} for column, own in flaky.items()}


def _scenario(scenario: Scenario, rules: Rules) -> ScenarioRecord:
    weights = {rules.metrics[name].weight_key: weight for name, weight in scenario.weights.items()}
    return ScenarioRecord(name=scenario.name, weights=weights, ranking=ranking_of(scenario), winners=scenario.winners)


def _formulas(rules: Rules) -> Formulas:
    metrics = {
        name: MetricFormula(figure=formulas.figure_formula(metric, rules), value=formulas.value_formula(metric))
        for name, metric in rules.metrics.items()
    }
    return Formulas(metrics=metrics, score=formulas.SCORE, pareto=formulas.frontier_formula(rules))
