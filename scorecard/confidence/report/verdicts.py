"""Would other cases give the same winner? In sentences, for a reader with no statistics."""

import math

from scorecard.base.wording import clauses, count, quoted, series
from scorecard.confidence.report import runaways, unpaired
from scorecard.confidence.report.ranges import lead_range, percent
from scorecard.confidence.resampling.leads import Lead, LeadTest
from scorecard.confidence.resampling.resamples import RESAMPLES
from scorecard.confidence.resampling.uncertainty import Race, Uncertainty
from scorecard.document.blocks import Finding, Tone
from scorecard.metrics.formats import plain_number
from scorecard.metrics.ranges.intervals import Interval
from scorecard.metrics.ranges.panel import FEWEST_UNITS, LEAST_WORTH

TOO_LARGE = "This study is too large to say how much of it is chance."
ABOUT_LEADS = (
    "A lead is real where its dot lies beyond the grey bar. A bar is long where the pair's difference varies much from "
    "case to case, and where closer rivals are too close already: the best of many equals is ahead by luck. Any darker "
    "end is the allowance for a runaway, such as a rare huge cost, that these cases may have missed."
)
_MOST_POINTS_APART = 10  # a wider range says that little is known, and not that two are alike
_MOST_GROWTH = 10


def units_text(found: Uncertainty) -> str:
    return count(found.units, "cluster") + " of cases" if found.outcome.rules.cluster else count(found.units, "case")


def finding(found: Uncertainty, race: Race) -> Finding:
    if found.unpaired:
        headline, detail = unpaired.finding(found.unpaired, race.scenario, race.unpaired)
        gates = [gate_doubt(found, each) for each in race.scenario.winners[:3]]
        return Finding(headline, " ".join(filter(None, [detail, *gates, near_misses(found)])))
    if not race.lead_test:
        return _without_a_contest(found, race)
    name, leader = race.scenario.name, race.lead_test.leader
    if race.lead_test.too_close:
        headline = f"Under {name}, it is too close to call between {series(too_close(race), most=5)}."
        if race.lead_test.within_allowance:
            headline = f"Under {name}, {leader} leads, {runaways.BARRING}."
        details = [_why_too_close(found, race, race.lead_test), equal_within(found, race), more_cases(found, race)]
    else:
        whom = " over the other challengers" if found.outcome.rules.incumbent in found.outcome.ineligible else ""
        headline = f"Under {name}, the lead of {leader}{whom} is real."
        details = [f"Over {units_text(found)}, it is ahead of every eligible rival by more than chance explains."]
    details += [_against_the_incumbent(found, race), *(gate_doubt(found, each) for each in race.scenario.winners[:3])]
    return Finding(headline, " ".join(filter(None, [*details, near_misses(found)])))


def tone(race: Race) -> Tone:
    return "answer" if race.verdict == "clear_lead" else "caution"


def too_close(race: Race) -> list[str]:
    """The leader and those who cannot be told apart from it, best first."""
    if race.unpaired:
        return race.unpaired.too_close
    group = {race.lead_test.leader, *race.lead_test.too_close} if race.lead_test and race.lead_test.too_close else set()
    return [name for name in race.scenario.ranking.index if name in group]


def is_too_close(race: Race, *pair: str) -> bool:
    return set(pair) <= set(too_close(race))


def _why_too_close(found: Uncertainty, race: Race, lead_test: LeadTest) -> str:
    winners = race.scenario.winners
    if len(winners) > 1:
        return f"{series(winners)} tie on these {units_text(found)}."
    rules = found.outcome.rules
    if lead_test.within_allowance:
        return (
            f"{winners[0]} is ahead on these {units_text(found)} by more than chance explains. Only the allowance for "
            "an unseen runaway keeps its lead from being real: it supposes that "
            f"{runaways.supposed(rules, lead_test.runaways)}. {runaways.offer_a_cap(rules, lead_test)}"
        )
    said = [f"{winners[0]} scores highest on these {units_text(found)}, but chance alone could explain its lead."]
    if labels := [rules.metrics[name].label for name in race.open_metrics]:
        said.append(f"These trials cannot bound {series(labels)}, so the true figure could be far from the one seen.")
    return " ".join(said)


def equal_within(found: Uncertainty, race: Race) -> str:
    """How far the leader may be from those who are too close: in success if that tells none apart, or else in score."""
    if not (race.lead_test and race.lead_test.too_close) or race.lead_test.within_allowance:
        return ""
    leader, rivals, success = race.lead_test.leader, race.lead_test.too_close, found.outcome.rules.success
    gaps = [found.metric_difference(leader, name, success.name) for name in rivals]
    ranges = [gap.interval for gap in gaps if gap and gap.interval.low <= 0 <= gap.interval.high]
    is_on_success = len(ranges) == len(rivals) and success.is_rate
    widest = max(abs(end) for each in (ranges if is_on_success else _lead_ranges(race.lead_test)) for end in each)
    if not 0 < (points := math.ceil(round(100 * widest, 6))) <= _MOST_POINTS_APART:
        return ""
    who = "those two" if len(rivals) == 1 else "the leader and each close rival"
    if is_on_success:
        return f"On {success.label}, {who} are probably equal within {count(points, 'point')}."
    return f"In score, {who} are probably equal within {points / 100:g}."


def _lead_ranges(lead_test: LeadTest) -> list[Interval]:
    return [lead_test.leads[name].interval for name in lead_test.too_close]


def more_cases(found: Uncertainty, race: Race) -> str:
    if race.more_cases is None:
        return "There is no telling how many more cases would settle it, so decide on other grounds."
    if race.more_cases > _MOST_GROWTH * found.outcome.study.coverage.compared_cases:
        return f"Settling it would take over {_MOST_GROWTH} times as many cases, so decide on other grounds."
    more = f"{race.more_cases:,} more {'case' if race.more_cases == 1 else 'cases'}"
    grouped = ", in new clusters," if found.outcome.rules.cluster else ""
    if any(race.scenario.weights.get(each.name) for each in found.outcome.rules.checked_metrics):
        grouped = f"{grouped.removesuffix(',')}, with as large a share of them labelled,"
    return f"About {more}{grouped} would probably settle it, if the lead is as large as it looks."


def over_the_incumbent(found: Uncertainty, race: Race) -> Lead | None:
    return race.lead_test.leads.get(str(found.outcome.rules.incumbent)) if race.lead_test else None


def margin_clause(found: Uncertainty, lead: Lead) -> str:
    margin = found.outcome.rules.switching_margin
    if not margin or lead.interval.low - lead.allowance >= margin:
        return ""
    what = f"the switching margin of {plain_number(margin)}"
    if lead.interval.low >= margin:
        return f"{what} is met only if no runaway was missed"
    return f"it is open whether {what} is met" if lead.interval.high >= margin else f"it falls short of {what}"


def _against_the_incumbent(found: Uncertainty, race: Race) -> str:
    if not (race.lead_test and (lead := over_the_incumbent(found, race))):
        return ""
    pair = f"the score of {race.lead_test.leader} against the incumbent, {found.outcome.rules.incumbent}"
    margin = margin_clause(found, lead)
    said = f"The likely range for {pair}, is {lead_range(None, lead.interval)}{margin and ', so '}{margin}."
    if lead.within_allowance:
        return said if margin else f"{said} That range does not allow for a runaway."
    if lead.interval.low > 0 and not lead.told_apart:
        return f"{said} That is for one pair chosen in advance: whoever happens to come first needs a larger lead."
    return said


def gates_in_doubt(found: Uncertainty, candidate: str) -> tuple[str, str]:
    """Its close calls, and its gates that an open range leaves unconfirmed."""

    def named(is_unconfirmed: bool, last: str) -> str:
        gates = (each.result.gate for each in found.in_noise(candidate) if each.is_unconfirmed == is_unconfirmed)
        return series([gate.noun for gate in gates], last=last)

    return named(False, "or"), named(True, "and")


def doubts(found: Uncertainty, candidate: str) -> str:
    """What a lead in score does not settle, to follow a "but"."""
    close, unconfirmed = gates_in_doubt(found, candidate)
    could = [f"it could fail its gate on {close}"] if close else []
    could += [f"{series(found.near_misses, most=3)} could become eligible"] if found.near_misses else []
    said = [f"with other cases {', and '.join(could)}"] if could else []
    said += [f"the trials are too few to confirm its gate on {unconfirmed}"] if unconfirmed else []
    return ", and ".join(said)


def gate_doubt(found: Uncertainty, candidate: str) -> str:
    close, unconfirmed = gates_in_doubt(found, candidate)
    said = [f"With other cases, {candidate} could fail its gate on {close}."] if close else []
    said += [f"The trials are too few to confirm that {candidate} passes on {unconfirmed}."] if unconfirmed else []
    return " ".join(said)


def near_misses(found: Uncertainty, but: str | None = None) -> str:
    names = [name for name in found.near_misses if name != but]
    verb = "is" if len(names) == 1 else "are"
    return f"{series(names, most=4)} {verb} out, but could pass with other cases." if names else ""


def _without_a_contest(found: Uncertainty, race: Race) -> Finding:
    eligible, few = found.outcome.eligible, "" if found.has_enough else why_no_ranges(found)
    if race.verdict:
        return Finding("There are too few cases to say whether the lead is real.", few or _thin_weights(found, race))
    if not eligible:
        return Finding("No candidate is eligible, so there is no lead to test.", few or near_misses(found))
    headline = f"{eligible[0]} is the only eligible candidate, so there is no lead to test."
    doubt = gate_doubt(found, eligible[0]) or "None of its gates is a close call."
    return Finding(headline, few or f"{doubt} {near_misses(found)}".strip())


def why_no_ranges(found: Uncertainty) -> str:
    if found.unpaired:
        return unpaired.ABOUT_RANGES
    cluster = found.outcome.rules.cluster
    fix = "More repeats of the same cases do not help."
    if cluster:
        cases = count(found.outcome.study.coverage.compared_cases, "case")
        fix = f"The plan's cluster groups {cases} by {quoted(cluster)}. "
        fix += "Remove it if those are not really related."
    if found.units >= FEWEST_UNITS:
        return (
            f"A few of the {units_text(found)} hold most of the trials, so together they are worth only about "
            f"{math.floor(found.worth):,} of equal size, and it takes {LEAST_WORTH}. {fix}"
        )
    return f"The comparison rests on {units_text(found)}, and a range that can be trusted takes {FEWEST_UNITS}. {fix}"


def thin_for(found: Uncertainty, metric: str, candidates: list[str]) -> list[str]:
    known = (
        name for name in candidates if name in found.resampled and not math.isnan(found.outcome.figures[metric][name])
    )
    return [name for name in known if not found.interval(name, metric)]


def _thin_weights(found: Uncertainty, race: Race) -> str:
    thin = [
        f"{metric.label} of {series(names, most=3)}"
        for name, metric in found.outcome.rules.metrics.items()
        if race.scenario.weights.get(name, 0) > 0 and (names := thin_for(found, name, found.outcome.eligible))
    ]
    return f"Fewer than {FEWEST_UNITS} of the {units_text(found)} have a value for: {clauses(thin, most=4)}."


def about_differences(found: Uncertainty | None) -> str:
    if found is None or not found.has_enough:
        return f"No difference is tested against chance. {why_no_ranges(found) if found else 'The study is too large.'}"
    said = (
        "A likely difference holds the true one about 19 times in 20, for a pair and a metric that were chosen before "
        "the results were seen. Only the verdict on the lead allows for picking the best of several."
    )
    return f"{said} {runaways.about_the_allowance(found.outcome.rules, found.runaways)}".strip()


def about_error_bars(found: Uncertainty) -> str:
    if not found.has_ranges:
        return f"There are no error bars. {why_no_ranges(found)}"
    if found.unpaired:
        return f"The bars are unpaired. {unpaired.ABOUT_RANGES}"
    return (
        "Each bar is a figure's likely range (95%); one that runs off the plot has no end. Two candidates can differ "
        "for real though their bars overlap, because they ran the same cases: see Compare."
    )


def about_wins(race: Race) -> str:
    if not race.lead_test:
        return ""
    nobody = round(1 - math.fsum(race.wins.values()), 9)
    rest = f" In {percent(nobody)}, none of these passes its gates." if nobody > 0 else ""
    return (
        f"The study was run again on paper {RESAMPLES:,} times, with cases drawn at random from the real ones. In such "
        f"a resample a candidate can win only if it passes its gates, and those who tie share the win.{rest} "
        "Winning most of them is no proof, since they only reshuffle the same cases."
    )
