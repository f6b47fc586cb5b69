"""Would other cases give the same winner? In sentences, for a reader with no statistics."""

import math
from collections.abc import Iterator

from scorecard.analysis.resamples import FEWEST_UNITS, RESAMPLES
from scorecard.analysis.uncertainty import Race, Uncertainty
from scorecard.reports.caveats import caveats_on_figures
from scorecard.reports.ranges import lead_range, percent, score_text
from scorecard.reports.sentences import Finding, gate_name
from scorecard.selection.units import heading, plain_number
from scorecard.study.wording import clauses, count, quoted, series

ABOUT_LEADS = (
    "A lead is real where its dot lies beyond the grey bar. Each rival that is too close lengthens the bar for the "
    "next, because the best of many equals is ahead by luck."
)
_UNEVEN = 0.5  # clusters that are worth less than this share of their number get a caveat


def units_text(found: Uncertainty) -> str:
    return count(found.units, "cluster") + " of cases" if found.outcome.rules.cluster else count(found.units, "case")


def finding(found: Uncertainty, race: Race) -> Finding:
    if not race.contest:
        return _without_a_contest(found, race)
    name, leader = race.scenario.name, race.contest.leader
    if race.contest.too_close:
        headline = f"Under {name}, it is too close to call between {series(too_close(race), most=5)}."
        details = [_why_too_close(found, race), more_cases(found, race)]
    else:
        headline = f"Under {name}, the lead of {leader} is real."
        details = [f"Over {units_text(found)}, it is ahead of every eligible rival by more than chance explains."]
    details += [_against_the_incumbent(found, race), *(_gate_doubt(found, each) for each in race.scenario.winners[:3])]
    return Finding(headline, " ".join(filter(None, [*details, _near_misses(found)])))


def too_close(race: Race) -> list[str]:
    """The leader and those who cannot be told apart from it, best first."""
    group = {race.contest.leader, *race.contest.too_close} if race.contest and race.contest.too_close else set()
    return [name for name in race.scenario.ranking.index if name in group]


def is_too_close(race: Race, *pair: str) -> bool:
    return set(pair) <= set(too_close(race))


def _why_too_close(found: Uncertainty, race: Race) -> str:
    winners = race.scenario.winners
    if len(winners) > 1:
        return f"{series(winners)} tie on these {units_text(found)}."
    return f"{winners[0]} scores highest on these {units_text(found)}, but chance alone could explain its lead."


def more_cases(found: Uncertainty, race: Race) -> str:
    if race.more_cases is None:
        return "There is no telling how many more cases would settle it, so decide on other grounds."
    more = f"{race.more_cases:,} more {'case' if race.more_cases == 1 else 'cases'}"
    grouped = ", in new clusters," if found.outcome.rules.cluster else ""
    return f"About {more}{grouped} would probably settle it, if the lead is as large as it looks."


def _against_the_incumbent(found: Uncertainty, race: Race) -> str:
    rules = found.outcome.rules
    if not race.contest or (lead := race.contest.leads.get(str(rules.incumbent))) is None:
        return ""
    places, margin = race.scenario.decimals, rules.switching_margin
    text = f"Against the incumbent, {rules.incumbent}, the score of {race.contest.leader} is probably "
    text += (
        lead_range(None, lead.interval, places)
        if lead.interval.low < lead.interval.high
        else f"{score_text(lead.value, places)} better"
    )
    if margin and lead.interval.low < margin <= lead.interval.high:
        return f"{text}, so it is open whether the switching margin of {plain_number(margin)} is met."
    return f"{text}."


def _close_gates(found: Uncertainty, candidate: str) -> str:
    return series([gate_name(found.outcome, each.gate.gate) for each in found.in_noise(candidate)], last="or")


def _gate_doubt(found: Uncertainty, candidate: str) -> str:
    gates = _close_gates(found, candidate)
    return f"With other cases, {candidate} could fail its gate on {gates}." if gates else ""


def _near_misses(found: Uncertainty) -> str:
    names = [name for name in found.outcome.ineligible if found.could_pass(name)]
    verb = "is" if len(names) == 1 else "are"
    return f"{series(names, most=4)} {verb} out, but could pass with other cases." if names else ""


def _without_a_contest(found: Uncertainty, race: Race) -> Finding:
    eligible, few = found.outcome.eligible, "" if found.has_enough else why_no_ranges(found)
    if race.verdict:
        return Finding("There are too few cases to say whether the lead is real.", few or _thin_weights(found, race))
    if not eligible:
        return Finding("No candidate is eligible, so there is no lead to test.", few or _near_misses(found))
    headline = f"{eligible[0]} is the only eligible candidate, so there is no lead to test."
    doubt = _gate_doubt(found, eligible[0]) or "None of its gates is a close call."
    return Finding(headline, few or f"{doubt} {_near_misses(found)}".strip())


def why_no_ranges(found: Uncertainty) -> str:
    return (
        f"The comparison rests on {units_text(found)}, and a range that can be trusted takes at least {FEWEST_UNITS}. "
        "More repeats of the same cases do not help."
    )


def _thin(found: Uncertainty, metric: str, candidates: list[str]) -> list[str]:
    known = (
        name for name in candidates if name in found.resampled and not math.isnan(found.outcome.figures[metric][name])
    )
    return [name for name in known if not found.interval(name, metric)]


def _thin_weights(found: Uncertainty, race: Race) -> str:
    thin = [
        f"{metric.label} of {series(names, most=3)}"
        for name, metric in found.outcome.rules.metrics.items()
        if race.scenario.weights.get(name, 0) > 0 and (names := _thin(found, name, found.outcome.eligible))
    ]
    return f"Fewer than {FEWEST_UNITS} of the {units_text(found)} have a value for: {clauses(thin, most=4)}."


def in_one_sentence(found: Uncertainty) -> str:
    """For the Overview."""
    outcome, race = found.outcome, found.races[found.outcome.baseline.name]
    if not found.has_enough:
        return f"With only {units_text(found)}, nobody can say how much of this is chance: that takes {FEWEST_UNITS}."
    if not outcome.eligible:
        return _near_misses(found) or "Other cases of the same kind would hardly make anyone eligible."
    first = race.scenario.winners[0]
    gates = _close_gates(found, first)
    doubt = f", but with other cases it could fail its gate on {gates}" if gates else ""
    if not race.verdict:
        return f"{first} is eligible{doubt or ', and none of its gates is a close call'}."
    if not race.contest:
        return "Too few cases have a value for every weighted metric to say whether the lead is real."
    start = "Under the baseline weights, "
    if not race.contest.too_close:
        return f"{start}the lead of {first} is more than chance explains{doubt}."
    names = series(too_close(race), most=5)
    return f"{start}it is too close to call between {names}: other cases could change their order."


def about_differences(found: Uncertainty | None) -> str:
    if found is None or not found.has_enough:
        return f"No difference is tested against chance. {why_no_ranges(found) if found else 'The study is too large.'}"
    return (
        "A likely difference holds the true one about 19 times in 20, for a pair and a metric that were chosen before "
        "the results were seen. The Confidence page and scorecard analyze allow for picking the best of several."
    )


def about_error_bars(found: Uncertainty) -> str:
    if not found.has_enough:
        return f"There are no error bars. {why_no_ranges(found)}"
    return (
        "Each bar is a figure's likely range (95%); one that runs off the plot has no end. Two candidates can differ "
        "for real though their bars overlap, because they ran the same cases: see Compare."
    )


def about_wins(race: Race) -> str:
    nobody = round(1 - math.fsum(race.wins.values()), 9)
    rest = f" In {percent(nobody)}, none of these passes its gates." if nobody > 0 else ""
    return (
        f"The study was run again on paper {RESAMPLES:,} times, with cases drawn at random from the real ones. In such "
        f"a resample a candidate can win only if it passes its gates, and those who tie share the win.{rest} "
        "Winning most of them is no proof, since they only reshuffle the same cases."
    )


def caveats(found: Uncertainty) -> list[str]:
    own = [*_on_resampling(found), *_on_clusters(found), *_on_ranges(found)] if found.has_enough else []
    return [*caveats_on_figures(found.outcome), *own]


def _on_resampling(found: Uncertainty) -> Iterator[str]:
    outcome, cluster = found.outcome, found.outcome.rules.cluster
    what = f"clusters of cases with the same {quoted(cluster)}" if cluster else "cases"
    yield (
        f"A resample is the study run again on paper: {found.units:,} {what}, drawn at random from these, some twice "
        f"and some not at all, and the same for every candidate. There are {RESAMPLES:,}. A likely range holds the "
        "true figure about 19 times in 20."
    )
    yield (
        "This measures only the luck of which cases were picked. It cannot tell whether they stand for the real work, "
        "or whether a model or its speed has changed since."
    )
    if outcome.study.must_pass:
        yield "Must-pass cases are named and not sampled, so that gate is the same in every resample."
    if len(outcome.scenarios) > 1 and len(outcome.eligible) > 1:
        yield "Each scenario is tested on its own. Choosing one because its lead is real would undo that test."


def _on_clusters(found: Uncertainty) -> Iterator[str]:
    if (clusters := found.outcome.study.clusters) is None:
        yield (
            "Cases are taken to be unrelated. If several share a source, such as a document, these ranges are too "
            "narrow: name that column as the plan's cluster."
        )
    elif blank := int((clusters == "").sum()):
        yield f"There is no cluster for {count(blank, 'case')}, so each stands alone."
    if found.worth < _UNEVEN * found.units:
        yield (
            f"A few of the {units_text(found)} hold most of the trials, so together they are worth only about "
            f"{found.worth:,.0f} of equal size."
        )


def _on_ranges(found: Uncertainty) -> Iterator[str]:
    outcome = found.outcome
    for name, metric in outcome.rules.metrics.items():
        intervals = {each: found.interval(each, name) for each in outcome.candidates}
        if unbounded := [each for each, ends in intervals.items() if ends and math.isinf(ends.high - ends.low)]:
            why = "other cases could give a new extreme" if metric.is_extreme else "it takes more cases to close it"
            score = (
                " A score's range then allows for the end of the scale." if outcome.rules.is_weighted(metric) else ""
            )
            who = "every candidate" if len(unbounded) == len(intervals) > 1 else series(unbounded)
            yield f"{heading(metric)} has an open-ended range for {who}: {why}.{score}"
        if thin := _thin(found, name, outcome.candidates):
            units = "clusters" if outcome.rules.cluster else "cases"
            yield f"{heading(metric)} has no range for {series(thin)}: fewer than {FEWEST_UNITS} {units} have a value."
