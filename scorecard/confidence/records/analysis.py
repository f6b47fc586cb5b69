"""The JSON result of `scorecard analyze`."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from pydantic import Field

from scorecard.base.records import Record
from scorecard.confidence.records.candidates import (
    AnalyzedEligible,
    AnalyzedIneligible,
    eligible_record,
    ineligible_record,
)
from scorecard.confidence.records.scenarios import AnalyzedScenario, scenario_record
from scorecard.confidence.records.unpaired import RateTestRecord, rate_tests
from scorecard.confidence.report.summary import caveats
from scorecard.confidence.required.report import RequiredRecord
from scorecard.confidence.resampling.leads import LeadVerdict
from scorecard.confidence.resampling.resamples import RESAMPLES, SEED
from scorecard.confidence.study_analysis import StudyAnalysis
from scorecard.confidence.weights.rank_shares import WEIGHTINGS
from scorecard.metrics.ranges.intervals import LEVEL
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.plan.digest import rules_sha256
from scorecard.selection.records.parts import InputRecord, NoticeRecord, inputs_of, notices_of
from scorecard.selection.report.caveats import on_reading


class Sampling(Record):
    cases: int | None = Field(description="For summaries, the lowest count of cases. Null if one is unknown.")
    cluster: str | None
    units: int = Field(description="The number of clusters, or else of cases, that can be resampled.")
    minimum_units: int
    resamples: int
    seed: int
    level: float
    unpaired: bool = Field(default=False, description="Only for summaries: nothing is resampled or paired.")


class WeightLimits(Record):
    min: float
    max: float


class WeightSpaceRecord(Record):
    metrics: list[str] = Field(description="Those that can be weighted.")
    ranges: dict[str, WeightLimits] = Field(description="The plan's `weight_ranges`.")
    weightings: int = Field(description="The number of random weightings.")


class AnalysisRecord(Record):
    """How sure the winner is. `verdict`, `winners`, `too_close` and `more_cases` are those of the baseline.

    An `interval` is `[low, high]`, with null for an open end. Intervals, shares of resamples and `within_noise` are
    null where the cases are too few. Weights have the keys that they have in the result's `sensitivity`. Scenarios and
    candidates are in the result's order, and the keys that name the study and its inputs are as they are there.
    """

    fixture_version: str
    task: str
    as_of: date
    verdict: LeadVerdict | None
    winners: list[str]
    too_close: list[str]
    more_cases: int | None
    sampling: Sampling
    weight_space: WeightSpaceRecord
    scenarios: list[AnalyzedScenario]
    eligible: list[AnalyzedEligible]
    ineligible: list[AnalyzedIneligible]
    caveats: list[str]
    notices: list[NoticeRecord]
    provisional: bool
    inputs: list[InputRecord]
    rules_sha256: str
    unpaired_tests: list[RateTestRecord] | None = Field(default=None, description="Only for summaries.")
    required: list[RequiredRecord] | None = Field(default=None, description="With `--require`.")


def as_record(found: StudyAnalysis, required: Sequence[RequiredRecord] = ()) -> AnalysisRecord:
    outcome, uncertainty, rules = found.outcome, found.uncertainty, found.outcome.rules
    scenarios = [scenario_record(found, race) for race in uncertainty.races.values()]
    baseline = scenarios[0]
    optional: dict[str, Any] = {"required": list(required)} if required else {}
    optional |= {"unpaired_tests": rate_tests(uncertainty.unpaired)} if uncertainty.unpaired else {}
    return AnalysisRecord(
        fixture_version=outcome.study.version,
        task=outcome.study.task,
        as_of=outcome.as_of,
        verdict=baseline.verdict,
        winners=baseline.winners,
        too_close=baseline.too_close,
        more_cases=baseline.more_cases,
        sampling=Sampling(
            cases=outcome.study.case_count,
            cluster=rules.cluster,
            units=uncertainty.units,
            minimum_units=FEWEST_UNITS,
            resamples=RESAMPLES if uncertainty.has_enough else 0,
            seed=SEED,
            level=LEVEL,
            **({"unpaired": True} if uncertainty.unpaired else {}),
        ),
        weight_space=WeightSpaceRecord(
            metrics=[rules.metrics[name].weight_key for name in found.space.metrics],
            ranges={name: WeightLimits(min=low, max=high) for name, (low, high) in rules.weight_ranges.items()},
            weightings=WEIGHTINGS if any(each.rank_shares for each in found.space.prospects.values()) else 0,
        ),
        scenarios=scenarios,
        eligible=[eligible_record(found, name) for name in outcome.eligible],
        ineligible=[ineligible_record(found, name) for name in outcome.ineligible],
        caveats=[*caveats(found), *on_reading(found.outcome.study)],
        notices=notices_of(outcome),
        provisional=outcome.is_provisional,
        inputs=inputs_of(outcome),
        rules_sha256=rules_sha256(rules),
        **optional,
    )
