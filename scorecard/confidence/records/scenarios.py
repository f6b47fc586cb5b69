"""The scenarios, in the JSON analysis."""

from pydantic import Field

from scorecard.base.records import Record
from scorecard.confidence.records.differences import DifferenceRecord, Differences, differences
from scorecard.confidence.report import verdicts
from scorecard.confidence.resampling.leads import LeadVerdict
from scorecard.confidence.resampling.uncertainty import Race, Uncertainty
from scorecard.confidence.study_analysis import StudyAnalysis
from scorecard.confidence.weights.tipping import Tipping
from scorecard.selection.records.rounding import Ends, reported_interval, reported_share, reported_sum


class LeastChange(Record):
    """The nearest weights under which a candidate comes first."""

    total: float
    weights: dict[str, float]


class RankedCandidate(Record):
    id: str
    score: float
    interval: Ends | None
    win_share: float | None
    least_change: LeastChange | None = Field(description="Null if no weights bring it level with the best.")


class LeadRecord(DifferenceRecord):
    leader: str = Field(description="In a tie, one of the winners.")
    rival: str
    needed: float | None = Field(description="The lead that rules out chance, with the leader's `allowance`.")
    told_apart: bool


class AgainstIncumbent(Differences):
    """The best eligible challenger less the incumbent."""

    challenger: str
    incumbent: str


class TippingPoint(Record):
    """The winners stay while this weight is between `low` and `high`.

    `below` and `above` list who takes over, and are empty at 0 and 1.
    """

    metric: str
    weight: float
    low: float
    high: float
    below: list[str]
    above: list[str]


class AnalyzedScenario(Record):
    name: str
    verdict: LeadVerdict | None = Field(description="Null with fewer than two eligible.")
    winners: list[str]
    too_close: list[str] = Field(
        description="For that verdict, the leader and those who cannot be told apart from it, best first."
    )
    more_cases: int | None = Field(description="About how many further cases would settle it.")
    ranking: list[RankedCandidate]
    leads: list[LeadRecord] = Field(description="One for each eligible rival.")
    against_incumbent: AgainstIncumbent | None = Field(
        description="Null without an eligible challenger or an incumbent, or with too few cases."
    )
    tipping_points: list[TippingPoint]


def scenario_record(found: StudyAnalysis, race: Race) -> AnalyzedScenario:
    scenario = race.scenario
    return AnalyzedScenario(
        name=scenario.name,
        verdict=race.verdict,
        winners=scenario.winners,
        too_close=verdicts.too_close(race),
        more_cases=race.more_cases,
        ranking=[_ranked(found, race, str(name), score) for name, score in scenario.ranking["score"].items()],
        leads=_leads(race),
        against_incumbent=_against_incumbent(found.uncertainty, race),
        tipping_points=[_tipping(found, each) for each in found.space.tipping[scenario.name]],
    )


def _ranked(found: StudyAnalysis, race: Race, name: str, score: float) -> RankedCandidate:
    return RankedCandidate(
        id=name,
        score=score,
        interval=reported_interval(race.scores.get(name)),
        win_share=reported_share(race.wins.get(name)),
        least_change=_least_change(found, name, race.scenario.name),
    )


def _least_change(found: StudyAnalysis, name: str, scenario: str) -> LeastChange | None:
    if not (prospect := found.space.prospects.get(name)):
        total, weights = 0.0, found.outcome.scenarios[scenario].weights
    elif change := prospect.changes[scenario]:
        total, weights = change.total, {key: change.weights[key] for key in found.space.metrics}
    else:
        return None
    metrics = found.outcome.rules.metrics
    return LeastChange(total=total, weights={metrics[key].weight_key: weight for key, weight in weights.items()})


def _leads(race: Race) -> list[LeadRecord]:
    if not (lead_test := race.lead_test):
        return []
    return [
        LeadRecord(
            leader=lead_test.leader,
            rival=name,
            value=lead.value,
            interval=reported_interval(lead.interval),
            needed=reported_sum(lead.needed),
            told_apart=lead.told_apart,
            allowance=reported_sum(lead.allowance),
            within_allowance=lead.within_allowance,
        )
        for name, lead in lead_test.leads.items()
    ]


def _against_incumbent(found: Uncertainty, race: Race) -> AgainstIncumbent | None:
    if not ((challenger := found.challenger(race)) and (incumbent := found.outcome.rules.incumbent)):
        return None
    gaps = differences(found, challenger, incumbent, race.scenario.name)
    return AgainstIncumbent(challenger=challenger, incumbent=incumbent, **gaps.as_json())


def _tipping(found: StudyAnalysis, each: Tipping) -> TippingPoint:
    return TippingPoint(
        metric=found.outcome.rules.metrics[each.metric].weight_key,
        weight=each.weight,
        low=each.stays.start,
        high=each.stays.end,
        below=list(each.below[-1].winners) if each.below else [],
        above=list(each.above[0].winners) if each.above else [],
    )
