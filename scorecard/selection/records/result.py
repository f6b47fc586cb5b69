"""The JSON result of `scorecard evaluate`."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from pydantic import Field

from scorecard.base.records import Record, json_text
from scorecard.measuring.cases import flaky_cases, reliability_metrics
from scorecard.plan.digest import rules_sha256
from scorecard.plan.models.signatures import SignatureState
from scorecard.plan.rules import CoverageMode, Rules
from scorecard.selection.judges.records import JudgeRecord, judges_of
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.candidates import CandidateRecord, EligibleRecord, candidate_record, eligible_records
from scorecard.selection.records.checklist import ChecklistRecord, checklist_record
from scorecard.selection.records.pairs import PairsRecord, pairs_record
from scorecard.selection.records.parts import InputRecord, NoticeRecord, ScoreRecord, inputs_of, notices_of, ranking_of
from scorecard.selection.records.rounding import reported_sum
from scorecard.selection.records.slices import SliceRecord, slices_of
from scorecard.selection.records.switching import SwitchingRecord, switching_of
from scorecard.selection.report import checklist, formulas
from scorecard.selection.report.caveats import caveats
from scorecard.selection.report.pairs import settled_comparisons
from scorecard.selection.report.signatures import signings_of
from scorecard.selection.rounds.records import RoundsRecord, rounds_record
from scorecard.selection.rounds.savings import savings_of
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
    compared_cases: int | None = Field(description="For summaries, the lowest count of cases. Null if one is unknown.")
    left_out: list[LeftOut]


class MetricFormula(Record):
    figure: str
    value: str | None = Field(description="Null for a metric without a scale.")


class Formulas(Record):
    metrics: dict[str, MetricFormula]
    score: str
    pareto: str


class SignatureRecord(Record):
    """Who signed one trial file."""

    file: str
    state: SignatureState
    envelope: str | None
    signer: str | None
    key_id: str | None
    signed_on: date | None
    expires_on: date | None
    candidates: list[str]


class DeclaredCases(Record):
    missing: list[str] = Field(description="The cases that the plan lists and the trials lack.")
    undeclared: list[str] = Field(description="The cases that the trials have and the plan does not list.")


class Monthly(Record):
    requests: int
    cost_metric: str | None
    costs: dict[str, float | None]


class ResultRecord(Record):
    """Who is eligible, who wins, and why. A key that is not required stands only where the plan gives rise to it."""

    fixture_version: str = Field(description="The study's `version`.")
    task: str
    as_of: date = Field(description="The date on which evidence was judged.")
    decision_order: list[str] = Field(description="The steps of the method.")
    eligible: list[EligibleRecord] = Field(description="Sorted by id, as are `ineligible` and `pareto_frontier`.")
    ineligible: list[CandidateRecord]
    pareto_frontier: list[str]
    sensitivity: list[ScenarioRecord] = Field(description="Each scenario, with `baseline` first.")
    sensitivity_scope: str = Field(description="Always `declared_weight_sets_only`.")
    winner_stable_across_declared_weights: bool = Field(description="Whether one candidate wins every scenario alone.")
    coverage: CoverageRecord
    formulas: Formulas
    caveats: list[str] = Field(description="Sentences. The last says what the owner must still judge.")
    notices: list[NoticeRecord] = Field(description="The open questions come first.")
    provisional: bool = Field(
        description="Whether there is a winner while rounds are left, or only questions or lacking labels keep one out."
    )
    inputs: list[InputRecord] = Field(
        description="The study's file, then its trial files by name. Envelopes count too."
    )
    rules_sha256: str
    checklist: ChecklistRecord | None = Field(default=None, description="With `checks`, or a ledger of the study.")
    signatures: list[SignatureRecord] | None = Field(
        default=None, description="With `trusted_keys` or `requirements.signatures`."
    )
    summaries: bool = Field(default=False, description="With `summary`: each figure is as a table reports it.")
    pairs: PairsRecord | None = Field(default=None, description="With `pairs`, unless a question about them is open.")
    declared_cases: DeclaredCases | None = Field(default=None, description="With `cases`.")
    switching: SwitchingRecord | None = Field(default=None, description="With `incumbent`.")
    slices: list[SliceRecord] | None = Field(default=None, description="With `slices`.")
    monthly: Monthly | None = Field(default=None, description="With `monthly_requests`. Its costs are by candidate.")
    flaky_cases: dict[str, dict[str, list[str]]] | None = Field(
        default=None, description="With a pass^k or pass@k: the cases by column and candidate."
    )
    judges: list[JudgeRecord] | None = Field(default=None, description="With `checked_by`: one for each such metric.")
    rounds: RoundsRecord | None = Field(default=None, description="With `coverage: rounds`.")
    scorecard_version: str = Field(default="", description="Only in an exported file.")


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
            compared_cases=study.case_count,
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
    if study.summaries:
        yield "summaries", True
    if comparisons := settled_comparisons(study):
        yield "pairs", pairs_record(outcome, comparisons)
    if study.rounds:
        yield "rounds", rounds_record(study.rounds, savings_of((outcome.declared or outcome).study, study.rounds))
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
    if rules.checked_metrics:
        yield "judges", judges_of(outcome)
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
