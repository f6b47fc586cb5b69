"""Should we switch? The answer in sentences and as a table."""

import math
from collections import defaultdict
from decimal import Decimal

from scorecard.base.columns import NEEDS_SINGLE_TRIALS
from scorecard.base.wording import count, series
from scorecard.document.blocks import Finding, Tone
from scorecard.document.grid import Cell, Grid, listed, named
from scorecard.measuring.cases import Pairing
from scorecard.metrics.formats import fixed, money_gap_text, money_text, plain_number
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import sentences, slices
from scorecard.selection.report.sentences import gates_missed
from scorecard.selection.scenarios import Scenario
from scorecard.selection.switching import (
    advice,
    challengers,
    is_in_doubt,
    is_worth_switching_to,
    lead,
    monthly_cost,
    monthly_difference,
)

_REASONS_GIVEN = 2
_CASES_NAMED = 4
_NO_CASES = f"Telling which cases get worse {NEEDS_SINGLE_TRIALS}."


def answer(outcome: Outcome) -> Finding:
    """Whether to switch, where the plan names an incumbent, and otherwise who wins."""
    headline, why, others = _answer_in_parts(outcome)
    return Finding(sentences.PROVISIONAL * outcome.is_provisional + headline, f"{why} {others}".strip())


def _answer_in_parts(outcome: Outcome) -> tuple[str, str, str]:
    if not (incumbent := outcome.rules.incumbent):
        return *sentences.answer(outcome), ""
    others = _other_scenarios(outcome)
    headline, detail = under(outcome, outcome.baseline)
    if others:
        headline = f"Under the baseline weights, {headline[0].lower()}{headline[1:]}"
    if not (failures := outcome.failures(incumbent)):
        return headline, detail, others
    why = " ".join(
        result.plain_reason for result in sorted(failures, key=lambda result: result.status != "fail")[:_REASONS_GIVEN]
    )
    state = "is ineligible, because something is not known" if is_in_doubt(outcome) else "fails a gate"
    return f"The incumbent, {incumbent}, {state}. {headline}", f"{why} {detail}", others


def tone(outcome: Outcome) -> Tone:
    if not outcome.eligible or outcome.rules.incumbent in outcome.ineligible:
        return "stop"
    return "caution" if outcome.is_provisional else "answer"


def under(outcome: Outcome, scenario: Scenario) -> Finding:
    incumbent, (decision, recommended) = outcome.rules.incumbent, advice(outcome, scenario)
    if decision == "none_eligible":
        return sentences.answer(outcome) if len(outcome.candidates) > 1 else Finding("There is no other candidate.")
    if decision == "undecided":
        gap = f"{incumbent} has no score until this is settled: {gates_missed(outcome, str(incumbent))}."
        best = f" Among the challengers, {series(scenario.winners)} would come first." if scenario.winners else ""
        return Finding("It is too early to say whether to switch.", gap + best)
    rivals = [name for name in scenario.ranking.index if name != incumbent]
    if decision == "keep":
        why = verdict(outcome, scenario, rivals[0]) if rivals else "No challenger is eligible."
        if rivals and (lead(outcome, scenario, rivals[0]) or 0) < 0:
            why = f"No challenger scores as high. {why}"
        return Finding(f"Keep what we have: {incumbent}.", why)
    start = f"Switch from {incumbent} to" if incumbent in scenario.ranking.index else "Switch to"
    effects = consequences(outcome, recommended[0])
    if len(recommended) > 1:
        effects = f"It ties with {series(recommended[1:])}, so the owner must choose among them."
    return Finding(
        f"{start} {series(recommended, last='or')}.", f"{verdict(outcome, scenario, recommended[0])} {effects}"
    )


def first_but(outcome: Outcome, scenario: Scenario) -> str:
    """Why first place is no advice to switch, to follow a "but". Empty where it is, or is the incumbent's."""
    if not outcome.rules.incumbent or scenario.winners == [outcome.rules.incumbent]:
        return ""
    reasons = {"keep": "that is not enough to switch", "undecided": "it is too early to say whether to switch"}
    return reasons.get(advice(outcome, scenario).decision, "")


def _other_scenarios(outcome: Outcome) -> str:
    usual, names = advice(outcome, outcome.baseline), defaultdict(list)
    for scenario in outcome.scenarios.values():
        if (other := advice(outcome, scenario)) != usual:
            action = "keep" if other.decision == "keep" else "switch to"
            names[f"{action} {series(other.recommended, last='or')}"].append(scenario.name)
    advised = " ".join(f"Under {series(scenarios)}, {action}." for action, scenarios in names.items())
    return f"The answer depends on preference. {advised}" if names else ""


def verdict(outcome: Outcome, scenario: Scenario, challenger: str) -> str:
    """Why a challenger is worth switching to, or is not."""
    if outcome.failures(challenger):
        return f"{challenger} is out on {gates_missed(outcome, challenger)}."
    if (ahead := lead(outcome, scenario, challenger)) is None:
        which = "yet" if is_in_doubt(outcome) else "to beat"
        return f"{challenger} passes every gate, and the incumbent has no score {which}."
    own, theirs, gap = _scores_as_printed(outcome, scenario, challenger)
    scores, margin = f"{challenger} scores {own} against the incumbent's {theirs}", outcome.rules.switching_margin
    if ahead == 0:
        return f"{scores}, and a tie is no reason to switch."
    if ahead < 0 or not margin:
        return f"{scores}."
    is_enough = is_worth_switching_to(outcome, scenario, challenger)
    how = "meets" if is_enough else "falls short of"
    return f"{scores}, and that lead of {gap} {how} the switching margin of {plain_number(margin)}."


def _scores_as_printed(outcome: Outcome, scenario: Scenario, challenger: str) -> tuple[str, str, Decimal]:
    """With enough decimals that their difference lies on the right side of the switching margin."""
    scores, pair = scenario.ranking["score"], (challenger, str(outcome.rules.incumbent))
    margin, is_enough = (
        Decimal(repr(outcome.rules.switching_margin)),
        is_worth_switching_to(outcome, scenario, challenger),
    )
    for places in range(scenario.decimals, 7):
        own, theirs = (fixed(scores[name], places) for name in pair)
        gap = scenario.printed_gap(*pair, places)
        if (gap > 0 and gap >= margin) == bool(is_enough):
            break
    return own, theirs, gap


def consequences(outcome: Outcome, challenger: str) -> str:
    pairing, cost = outcome.measurements.against_incumbent.get(challenger), monthly_cell(outcome, challenger)
    said = []
    if outcome.rules.monthly_requests and math.isnan(monthly_cost(outcome, challenger)):
        said.append("Its cost is unknown.")
    elif outcome.rules.monthly_requests:
        said.append(f"It would cost {cost.text} a month" + (f", {cost.note}." if cost.note else "."))
    if pairing is None:
        return " ".join([*said, _NO_CASES])
    cases = f"{count(len(pairing.lost), 'case')} would get worse and {len(pairing.won):,} better"
    unknown = f"; {pairing.unknown:,} cannot be compared" if pairing.unknown else ""
    said.append(f"On {outcome.rules.success.case_label}, {cases}{unknown}.")
    if drop := slices.worst_drop(outcome, challenger, str(outcome.rules.incumbent)):
        within, after, before = drop
        said.append(f"Where {within.name_and_size}, {outcome.rules.success.label} would go from {before} to {after}.")
    return " ".join(said)


def monthly_cell(outcome: Outcome, candidate: str) -> Cell:
    """What it costs a month, and how that differs from the incumbent."""
    metric, incumbent = outcome.rules.metrics.get(outcome.rules.cost_metric or ""), outcome.rules.incumbent
    if metric is None:
        return Cell("")
    cost, note = monthly_cost(outcome, candidate), ""
    if (
        incumbent
        and incumbent != candidate
        and not math.isnan(more := monthly_difference(outcome, candidate, incumbent))
    ):
        gap = money_gap_text(metric, cost, monthly_cost(outcome, incumbent))
        note = f"{gap} {'more' if more > 0 else 'less'}" if more else "the same"
    return Cell(money_text(metric, cost), note=note)


def table(outcome: Outcome) -> Grid:
    rules, baseline = outcome.rules, outcome.baseline
    recommended = advice(outcome, baseline).recommended if rules.incumbent else []
    pairings = outcome.measurements.against_incumbent

    def row(name: str) -> list[Cell]:
        return [
            named(name),
            _answer_cell(outcome, name, name in recommended),
            *([monthly_cell(outcome, name)] if rules.monthly_requests else []),
            *(_case_cells(pairings[name]) if name in pairings else []),
        ]

    now = f"now {monthly_cell(outcome, rules.incumbent).text}" if rules.incumbent else ""
    header = [
        Cell("Challenger"),
        Cell("Switch?"),
        *([Cell("Cost a month", note=now)] if rules.monthly_requests else []),
    ]
    if not outcome.study.summaries:
        header += [*map(Cell, ("Cases better", "Cases worse")), Cell("Which get worse", note="worst first")]
    title = f"Should we switch from {rules.incumbent}?"
    return Grid(title, header, [row(name) for name in challengers(outcome)], prose={0, 1, len(header) - 1})


def _case_cells(pairing: Pairing) -> list[Cell]:
    lost = Cell(f"{len(pairing.lost):,}", note=f"{pairing.unknown:,} unknown" if pairing.unknown else "")
    return [Cell(f"{len(pairing.won):,}"), lost, listed(pairing.lost, _CASES_NAMED)]


def _answer_cell(outcome: Outcome, challenger: str, is_recommended: bool) -> Cell:
    baseline = outcome.baseline
    tip, ahead = verdict(outcome, baseline, challenger), lead(outcome, baseline, challenger)
    is_worth_it = is_worth_switching_to(outcome, baseline, challenger)
    note = f"out on {gates_missed(outcome, challenger)}" if outcome.failures(challenger) else "passes every gate"
    if ahead is not None:
        gap = _scores_as_printed(outcome, baseline, challenger)[2]
        note = f"scores {abs(gap)} {'higher' if ahead > 0 else 'lower'}" if ahead else "the same score"
    if is_recommended:
        return Cell("Yes, first choice", note=note, tone="winner", tip=tip)
    if is_worth_it is None:
        return Cell("Too early to say", note=note, tip=tip)
    if is_worth_it:
        return Cell("Yes, but not first choice", note=note, tip=tip)
    return Cell("No", note=note + (", which is not enough" if (ahead or 0) > 0 else ""), tip=tip)


def scope(outcome: Outcome) -> str:
    rules = outcome.rules
    volume = f" A month is {count(rules.monthly_requests, 'request')}." if rules.monthly_requests else ""
    cases = _NO_CASES if outcome.study.summaries else f"Cases are compared on {rules.success.case_label}."
    return f"From {rules.incumbent}, under the baseline weights. {cases}{volume}"


def guessed_success(outcome: Outcome) -> list[str]:
    if outcome.rules.success_metric:
        return []
    success = outcome.rules.success
    gaps = f", which has no figure in a case where {success.per} is 0" if success.per else ""
    return [
        f"The plan does not say what success is, so cases are compared on {outcome.rules.success.case_label}{gaps}. "
        "To change that, have the plan say which metric is success."
    ]


def under_the_baseline(outcome: Outcome) -> Finding:
    """The advice or the winner, whatever other scenarios say."""
    if not outcome.rules.incumbent:
        return sentences.scenario_winner(outcome.baseline) if outcome.eligible else sentences.answer(outcome)
    headline, detail = under(outcome, outcome.baseline)
    return Finding(sentences.PROVISIONAL * outcome.is_provisional + headline, detail)
