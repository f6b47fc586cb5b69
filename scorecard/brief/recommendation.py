"""The recommendation in a sentence, its price, and how sure it is."""

import math
from collections.abc import Iterator

from scorecard.base.wording import count, series
from scorecard.brief import gaps, unranked
from scorecard.brief.changes import Change, losses_of_the_tied
from scorecard.brief.choice import Choice
from scorecard.confidence.report import runaways, unpaired, verdicts
from scorecard.confidence.resampling.uncertainty import Race, Uncertainty
from scorecard.document.blocks import Finding, Tone
from scorecard.gates.result import GateResult
from scorecard.metrics.formats import figure_text, heading, money_gap_text, money_text, pair_text
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.plan.rules import BASELINE
from scorecard.selection.judges import report as judges
from scorecard.selection.outcome import Outcome
from scorecard.selection.pareto import best_on
from scorecard.selection.report.sentences import PROVISIONAL
from scorecard.selection.switching import monthly_cost, monthly_difference

_MOST_NAMED = 5


def finding(choice: Choice, changes: list[Change]) -> Finding:
    detail = [*_grounds(choice), _ahead(choice), gaps.who_would_win(choice.outcome, choice.gaps)]
    detail += [judges.changed_choice(choice.outcome), _money(choice), _weightiest_loss(choice, changes)]
    return Finding(PROVISIONAL * choice.is_provisional + _headline(choice), " ".join(filter(None, detail)))


def tone(choice: Choice) -> Tone:
    if not (choice.outcome.eligible or choice.outcome.short_of_labels):
        return "stop"
    found = choice.found
    is_tested = found and (found.has_enough or found.races[BASELINE].verdict == "clear_lead")
    is_sure = found and is_tested and not (choice.too_close or found.in_noise(str(choice.subject)))
    is_sure = is_sure and not judges.whose_lead(choice.outcome)
    return "answer" if is_sure and choice.chosen and not choice.is_provisional else "caution"


def _headline(choice: Choice) -> str:
    outcome, incumbent, first = choice.outcome, choice.outcome.rules.incumbent, choice.subject
    if not outcome.rules.has_weights:
        return "Nobody is ranked until the plan says what decides."
    if choice.decision == "undecided":
        return f"It is too early to say whether to switch from {incumbent}."
    if outcome.short_of_labels:
        return "It is too early to choose."
    if choice.decision == "none_eligible":
        if outcome.study.has_rounds_left and not outcome.held_back:
            return "Nobody qualifies so far."
        return f"Nobody qualifies{' while a question is open' if outcome.held_back else ''}."
    if not choice.too_close:
        plain = {"choose": f"Choose {first}.", "switch": f"Switch from {incumbent} to {first}."}
        return plain.get(choice.decision, f"Keep {first}.")
    if _only_a_runaway_is_in_doubt(choice):
        if choice.decision == "keep":
            return (
                f"Keep {first}: it leads, {runaways.BARRING}."
                if first in outcome.baseline.winners
                else f"Keep {first}."
            )
        if choice.decision == "switch" and incumbent not in choice.too_close:
            return f"Switch from {incumbent} to {first}, which leads {runaways.BARRING}."
        return f"{first} leads, {runaways.BARRING}."
    # The incumbent is named however many there are.
    named = sorted(choice.too_close, key=lambda name: name not in (first, incumbent))
    between = f"close to call between {series(named, most=_MOST_NAMED)}"
    if choice.decision == "keep":
        return f"Keep {first}: it is too {between}."
    if choice.decision == "switch" and incumbent not in choice.too_close:
        tied, rivals = choice.chosen, [name for name in choice.too_close if name not in choice.chosen]
        but = f", but it is too close to call against {series(rivals, _MOST_NAMED - 1)}" if rivals else ", which tie"
        return f"Switch from {incumbent} to {series(tied, 3, 'or')}{but}."
    return f"It is too {between}."


def _only_a_runaway_is_in_doubt(choice: Choice) -> bool:
    """Such a lead is more than chance, so nobody would call it close."""
    lead_test = choice.race.lead_test if choice.race and choice.too_close else None
    return bool(lead_test and lead_test.within_allowance)


def out_on(outcome: Outcome, candidate: str) -> str:
    failed_first = sorted(outcome.failures(candidate), key=lambda result: result.status != "fail")
    return series([result.missed for result in failed_first], most=3)


def nearest_to_qualifying(outcome: Outcome) -> list[str]:
    """Those who miss the fewest gates, the narrowest miss first."""
    missed = {name: len(outcome.failures(name)) for name in outcome.ineligible}
    fewest = min(missed.values(), default=0)
    return by_shortfall(outcome, [name for name, gates in missed.items() if gates == fewest])


def by_shortfall(outcome: Outcome, ineligible: list[str]) -> list[str]:
    """By their widest miss, as a share of its limit. A miss without a size comes last, and success settles a tie."""
    success = outcome.rules.success
    merits = (success.sign * outcome.figures[success.name]).fillna(-math.inf).to_dict()

    def shortfall(result: GateResult) -> float:
        observed, needed = result.observed, result.gate.needed(result) if result.status == "fail" else None
        if isinstance(observed, int | float) and isinstance(needed, int | float):
            return abs(observed - needed) / (abs(needed) or 1)
        return math.inf

    return sorted(ineligible, key=lambda name: (max(map(shortfall, outcome.failures(name))), -merits[name]))


def _grounds(choice: Choice) -> Iterator[str]:
    outcome, incumbent = choice.outcome, choice.outcome.rules.incumbent
    if not outcome.rules.has_weights:
        yield unranked.leaders(outcome) or "The figures are below."
    elif lacking := judges.labels_lacking(outcome):
        yield lacking
    elif choice.decision == "undecided":
        yield f"For {incumbent}, this must be settled first: {out_on(outcome, str(incumbent))}."
        if choice.subject:
            yield f"Among the challengers, {series(outcome.baseline.winners, most=3)} would come first."
    elif choice.decision == "none_eligible" and len(outcome.held_back) == len(outcome.candidates):
        yield "Nothing else keeps anyone out."
    elif choice.decision == "none_eligible":
        closest = nearest_to_qualifying(outcome)
        missed = count(len(outcome.failures(closest[0])), "requirement")
        who = "Every candidate" if len(closest) == len(outcome.candidates) > 1 else series(closest, most=3)
        verb = "misses" if len(closest) in (1, len(outcome.candidates)) else "miss"
        yield f"{who} {verb} {missed}{', and the others more' if len(closest) < len(outcome.candidates) else ''}."
    elif incumbent in outcome.ineligible:
        yield f"The incumbent, {incumbent}, is out on {out_on(outcome, str(incumbent))}."
    elif len(outcome.candidates) == 1:
        met = "and meets every requirement" if outcome.all_gates else "and the study has no requirements"
        yield f"It is the only candidate, {met}."
    elif len(outcome.eligible) == 1 and outcome.study.stopped:
        yield "Every other candidate was beaten in an early round, or misses a requirement."
    elif len(outcome.eligible) == 1:
        yield f"It is the only one of {len(outcome.candidates):,} to meet every requirement."
    elif choice.decision == "keep" and incumbent not in outcome.baseline.winners:
        yield f"{choice.reference} scores higher, but by less than the plan asks for a switch."
    elif not choice.too_close:
        yield _does_best(outcome)
        yield _more_successful(choice)


def _does_best(outcome: Outcome) -> str:
    weighted = [outcome.rules.metrics[name].label for name, weight in outcome.baseline.weights.items() if weight]
    whom = f"the {len(outcome.eligible):,}{' that qualify' if outcome.all_gates else ''}"
    return f"Of {whom}, it does best on {weighted[0] if len(weighted) == 1 else 'the declared weights'}."


def _more_successful(choice: Choice) -> str:
    """What the choice forgoes, where the table's other candidate does not show it."""
    outcome, success = choice.outcome, choice.outcome.rules.success
    figures = outcome.eligible_figures[success.name].dropna()
    if not (best := best_on(success, figures)) or {choice.subject, choice.reference} & {*best}:
        return ""
    whose = f", for {best[0]}" if len(best) == 1 else f", for {len(best):,} others"
    return f"The best {success.label} among them is {figure_text(success, figures[best[0]])}{whose}."


def _ahead(choice: Choice) -> str:
    if not choice.too_close or choice.decision == "keep":
        return ""
    if choice.decision == "switch":
        is_open = choice.outcome.rules.incumbent in choice.too_close
        return f"So far, the figures favour switching to {series(choice.chosen, 3, 'or')}." if is_open else ""
    if len(choice.chosen) == 1:
        return "" if _only_a_runaway_is_in_doubt(choice) else f"So far, {choice.subject} is the first choice."
    return "They tie." if len(choice.chosen) == len(choice.too_close) else f"{series(choice.chosen, most=3)} tie."


def _money(choice: Choice) -> str:
    outcome, rules, subject, reference = choice.outcome, choice.outcome.rules, choice.subject, choice.reference
    if not (subject and choice.chosen):
        return ""
    if not (costs := [metric for metric in rules.metrics.values() if metric.is_a_cost or metric is rules.request_cost]):
        return "The study records no cost."
    if (cost := rules.request_cost) is None:
        parts = [f"{each.label} {figure_text(each, outcome.figures[each.name][subject])}" for each in costs]
        return f"For {subject}: {series(parts, most=3)}."
    is_monthly = bool(rules.monthly_requests)
    amounts = {
        name: monthly_cost(outcome, name) if is_monthly else outcome.figures[cost.name][name] for name in choice.chosen
    }
    if any(map(math.isnan, amounts.values())):
        return f"The cost of {series([name for name, each in amounts.items() if math.isnan(each)], most=3)} is unknown."
    text, period = (money_text, "a month") if is_monthly else (figure_text, "a request")
    if len(amounts) > 1:
        ends = dict.fromkeys(text(cost, end(amounts.values())) for end in (min, max))
        return f"Those that tie cost {' to '.join(ends)} {period}."
    said = f"{'It' if choice.decision == 'choose' else subject} costs {text(cost, amounts[subject])} {period}"
    if not reference or math.isnan(more := monthly_difference(outcome, subject, reference)) or not more:
        return f"{said}."
    gap = money_gap_text(cost, amounts[subject], monthly_cost(outcome, reference))
    return f"{said}, {gap} {'more' if more > 0 else 'less'} than {'today' if choice.replaces else reference}."


def _weightiest_loss(choice: Choice, changes: list[Change]) -> str:
    losses = [each for each in changes if each.is_real_loss]
    unsaid = [each for each in losses if each.metric.name != choice.outcome.rules.cost_metric]
    if len(choice.chosen) > 1:
        return "Each one's losses are below." if losses or losses_of_the_tied(choice) else ""
    if not (unsaid and choice.chosen):
        return ""
    metric, before, after, *_ = unsaid[0]
    was, now = pair_text(metric, before, after)
    others = f" That is one of {len(losses):,} real losses." if len(losses) > 1 else ""
    if choice.replaces:
        return f"{heading(metric)} {'falls' if after < before else 'rises'} from {was} to {now}.{others}"
    return f"{heading(metric)} is worse than with {choice.reference}: {now} against {was}.{others}"


def how_sure(choice: Choice, found: Uncertainty) -> str:
    race = found.races[BASELINE]
    if not choice.outcome.rules.has_weights:
        return "No lead can be tested before there is a ranking."
    if choice.outcome.short_of_labels:
        return "No lead can be tested before then."
    if found.unpaired:
        doubt = verdicts.gate_doubt(found, choice.subject) if choice.subject else verdicts.near_misses(found)
        lead = unpaired.how_sure(found.unpaired, race.scenario, race.unpaired)
        return " ".join(filter(None, [lead, doubt, _incumbent_only_just_out(found)]))
    if choice.outcome.study.stopped == choice.outcome.candidates:
        return "No candidate is out by a close call alone."
    if not found.has_enough:
        units = verdicts.units_text(found)
        cause = f"only {units}" if found.units < FEWEST_UNITS else f"such uneven {units}"
        if found.units == 1 and len(choice.outcome.study.trials) > len(choice.outcome.candidates):
            return f"All the trials count as {units}, so nobody can say how much of this is chance."
        return f"With {cause}, nobody can say how much of this is chance."
    if not choice.subject:
        return verdicts.near_misses(found) or "No candidate is out by a close call alone."
    doubts = [verdicts.gate_doubt(found, choice.subject), _incumbent_only_just_out(found)]
    lead = "Too few cases have a value for every weighted metric to say whether the lead is real."
    if race.lead_test:
        lead = _on_the_lead(choice, found, race)
    elif not race.verdict:
        lead = "" if doubts[0] else f"Over {verdicts.units_text(found)}, {choice.subject} passes without a close call."
    return " ".join(filter(None, [lead, *doubts]))


def _incumbent_only_just_out(found: Uncertainty) -> str:
    if (incumbent := found.outcome.rules.incumbent) not in found.near_misses:
        return ""
    return f"{incumbent} is out only by a close call, and could pass with other cases."


def _on_the_lead(choice: Choice, found: Uncertainty, race: Race) -> str:
    units, first, lead = verdicts.units_text(found), race.scenario.winners[0], verdicts.over_the_incumbent(found, race)
    margin = verdicts.margin_clause(found, lead) if lead and lead.told_apart else ""
    whom = " over the other challengers" if choice.outcome.rules.incumbent in choice.outcome.ineligible else ""
    though = f", though {margin}." if margin else "."
    if not verdicts.too_close(race):
        return f"Over {units}, the overall lead of {first}{whom} is more than chance{though}"
    if race.lead_test and race.lead_test.within_allowance:
        why = (
            f"The lead of {first}{whom} is more than chance, but a rare, extreme run that {units} missed could undo it."
        )
    elif len(race.scenario.winners) > 1:
        why = f"On these {units}, {'they' if choice.too_close else 'the best challengers'} have the same score."
    else:
        rivals = [name for name in verdicts.too_close(race) if name != first]
        over = rivals[0] if len(rivals) == 1 else "its close rivals"
        why = f"Over {units}, chance alone could explain the lead of {first} over {over}."
    equal = verdicts.equal_within(found, race) if choice.too_close else ""
    over = f"The lead over {choice.outcome.rules.incumbent} is real{though}" if lead and lead.told_apart else ""
    return " ".join(filter(None, [why, equal, over]))
