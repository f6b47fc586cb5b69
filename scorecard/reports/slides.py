"""The decision in six screens, each with a headline that states its finding. Long lists end in a count of the rest."""

import re
from collections import defaultdict
from typing import NamedTuple

import plotly.graph_objects as go

from scorecard.analysis.uncertainty import Uncertainty
from scorecard.analysis.weight_space import tipping_points
from scorecard.reports import confidence, gate_tables, sentences, switching, weight_space
from scorecard.reports.caveats import NO_SUBSTITUTE, caveats, dominated_winners, open_questions
from scorecard.reports.figures import confidence as confidence_figures
from scorecard.reports.figures import pareto, style
from scorecard.reports.figures import scenarios as scenario_figures
from scorecard.reports.sentences import Finding, Tone, gate_label, gate_name, gates_missed
from scorecard.selection.outcome import Outcome
from scorecard.selection.pareto import merit_of
from scorecard.selection.scenarios import Scenario
from scorecard.selection.units import figure_text
from scorecard.study.rules import Metric
from scorecard.study.wording import count, series

TITLES = ("The question", "Who is out", "The trade-off", "The scenarios", "How sure we are", "The recommendation")
_MOST_CARDS = 16
_MOST_ROWS = 7
_MOST_BARS = 6
_MOST_POINTS = 15  # past this, the ineligible would bury the eligible
_LONGEST_TEXT = 260
_PLOT_HEIGHT = 320
_PLOT_BELOW_A_TOGGLE = 280


class Item(NamedTuple):
    title: str
    text: str = ""
    note: str = ""
    status: str = ""  # as a gate's


class Slide(NamedTuple):
    finding: Finding
    tone: Tone = "answer"
    cards: tuple[Item, ...] = ()
    rows: tuple[Item, ...] = ()
    to_judge: tuple[str, ...] = ()
    figure: go.Figure | None = None
    footnote: str = ""


def shortened(outcome: Outcome, text: str) -> str:
    """With the names as the plots give them."""
    short = style.short_names(outcome.candidates)
    if all(name == label for name, label in short.items()):
        return text
    longest_first = "|".join(map(re.escape, sorted(short, key=len, reverse=True)))
    return re.sub(longest_first, lambda match: short[match[0]], text)


def cut(text: str, most: int = _LONGEST_TEXT) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def _first(items: list[Item], most: int, noun: str) -> tuple[Item, ...]:
    if len(items) > most:
        return (*items[: most - 1], Item(f"{count(len(items) - most + 1, f'more {noun}')}", "See the Gates page."))
    return tuple(items)


def _out_on(outcome: Outcome) -> dict[str, list[str]]:
    """Who misses each gate, the most missed first."""
    missed = defaultdict(list)
    for name in outcome.ineligible:
        for gate in outcome.failures(name):
            missed[gate.gate].append(name)
    return dict(sorted(missed.items(), key=lambda pair: -len(pair[1])))


def question(outcome: Outcome) -> Slide:
    gates, total, passing = gate_tables.gate_names(outcome), len(outcome.candidates), len(outcome.eligible)
    headline = sentences.gate_summary(outcome).headline
    if gates:
        which = "the gate" if len(gates) == 1 else f"all {len(gates):,} gates"
        verb = "passes" if passing <= 1 else "pass"
        headline = f"{f'{passing:,}' if passing else 'None'} of {count(total, 'candidate')} {verb} {which}."
    if gates and total == 1:
        headline = f"{outcome.candidates[0]} {'passes' if passing else 'does not pass'} {which}."
    asked = "Is it good enough?" if total == 1 else "Which should we choose?"
    if outcome.rules.incumbent and total > 1:
        asked = f"Should we switch from {outcome.rules.incumbent}?"
    missed = _out_on(outcome)
    cards = [
        Item(gate_label(outcome, gate), _demand(outcome, gate), f"{len(missed[gate]):,} out" if gate in missed else "")
        for gate in gates
    ]
    return Slide(
        Finding(headline, f"{cut(outcome.study.task, 160).rstrip('.')}. {asked}"),
        "answer" if passing else "stop",
        cards=_first(cards, _MOST_CARDS, "gate"),
        footnote=f"{outcome.study.size}. One failed or unverified gate is enough, and no score can make up for it.",
    )


def _demand(outcome: Outcome, gate: str) -> str:
    required = outcome.rules.requirements
    facts = {
        "evidence": "verified, not expired",
        "capabilities": series(required.capabilities or [], most=3),
        "deployment": series(required.deployments or [], most=3, last="or"),
        "training_use": "on our data",
    }
    demand = gate_tables.gate_limit(outcome, gate) or facts[gate]
    return "must be known" if demand == gate_tables.NO_LIMIT else demand


def who_is_out(outcome: Outcome) -> Slide:
    out, missed = outcome.ineligible, _out_on(outcome)
    if not out:
        return Slide(Finding("Nobody is out.", sentences.gate_summary(outcome).headline), cards=_passers(outcome))
    most = max(map(len, missed.values()))
    commonest = [gate_name(outcome, gate) for gate, names in missed.items() if len(names) == most]
    headline = f"{len(out):,} of {len(outcome.candidates):,} are out"
    if len(out) == 1:
        headline = f"{out[0]} is out on {gates_missed(outcome, out[0])}"
    elif len(commonest) <= 2 and most > 1:
        headline += f", {'all' if most == len(out) else f'{most:,} of them'} on {series(commonest)}"
        headline += "" if len(commonest) == 1 or most == len(out) else " each"
    elif most == 1:
        headline += ", each for a reason of its own"
    rows = _reasons(outcome) if len(out) <= _MOST_ROWS else _by_gate(outcome, missed)
    return Slide(
        Finding(f"{headline}.", sentences.best_but_out(outcome).strip() or "They get no score."),
        "answer" if outcome.eligible else "stop",
        rows=_first(rows, _MOST_ROWS, "gate"),
        footnote=""
        if len(out) <= _MOST_ROWS
        else "A candidate may be out on several gates. The Gates page has each reason.",
    )


def _passers(outcome: Outcome) -> tuple[Item, ...]:
    return _first([Item(name, "eligible") for name in outcome.eligible], _MOST_CARDS, "candidate")


def _reasons(outcome: Outcome) -> list[Item]:
    rows = []
    for name in outcome.ineligible:
        first, *others = sorted(outcome.failures(name), key=lambda gate: gate.status != "fail")
        also = series([sentences.gate_missed(outcome, gate) for gate in others], most=4)
        rows.append(Item(name, cut(first.reason), f"Also out on {also}." if also else "", first.status))
    return rows


def _by_gate(outcome: Outcome, missed: dict[str, list[str]]) -> list[Item]:
    rows = []
    for gate, names in missed.items():
        unverified = sum(
            each.gate == gate and each.status != "fail" for name in names for each in outcome.failures(name)
        )
        counts = {"out": len(names) - unverified, "unverified": unverified}
        how_many = ", ".join(f"{number:,} {word}" for word, number in counts.items() if number)
        rows.append(
            Item(
                gate_label(outcome, gate),
                f"{how_many} ({_demand(outcome, gate)})",
                series(names, most=4 if len(missed) > 3 else 9),
                "fail" if counts["out"] else "unverified",
            )
        )
    return rows


def trade_off(outcome: Outcome) -> Slide:
    x, y = (outcome.rules.metrics[name] for name in pareto.default_axes(outcome))
    everyone = len(outcome.candidates) <= _MOST_POINTS or not outcome.eligible
    view = pareto.usual_view(outcome, x.name, y.name, show_ineligible=everyone, height=_PLOT_HEIGHT)
    found = sentences.frontier_summary(outcome)
    if len(outcome.eligible) > 1 and (headline := _who_leads(outcome, y, x)):
        found = Finding(headline, f"Among the eligible. {found.headline}")
    shown = {metric.name for metric in outcome.rules.frontier_metrics} == {x.name, y.name} or not outcome.eligible
    notes = [
        ""
        if shown
        else f"The frontier rests on {count(len(outcome.rules.frontier_metrics), 'metric')}, not on this plot.",
        "" if everyone or not outcome.ineligible else f"The {len(outcome.ineligible):,} ineligible are not drawn.",
        cut(pareto.not_plotted(outcome, view), 150),
    ]
    tone: Tone = "answer" if outcome.eligible else "stop"
    return Slide(found, tone, figure=pareto.figure(outcome, view), footnote=" ".join(filter(None, notes)))


def _best(outcome: Outcome, metric: Metric) -> list[str]:
    """Nobody, where a figure is unknown."""
    figures = outcome.figures.loc[outcome.eligible, metric.name]
    merit = figures.map(lambda figure: merit_of(metric, figure))
    return [] if figures.isna().any() else list(merit.index[merit == merit.max()])


def _who_leads(outcome: Outcome, first: Metric, second: Metric) -> str:
    def has(names: list[str], metric: Metric) -> str:
        figure = figure_text(metric, outcome.figures[metric.name][names[0]])
        return f"{series(names, most=2)} {'has' if len(names) == 1 else 'share'} the best {metric.label} ({figure})"

    best, other = _best(outcome, first), _best(outcome, second)
    if not (best and other):
        return ""
    if first is second:
        return f"{has(best, first)}."
    if both := [name for name in best if name in other]:
        return f"Nobody beats {series(both, most=3, last='or')} on {first.label} or on {second.label}."
    return f"{has(best, first)}, but {has(other, second)}."


def scenarios(outcome: Outcome, scenario: Scenario) -> Slide:
    if not outcome.eligible:
        return Slide(
            Finding("Nobody has a score, so no weights can change the answer."), "stop", rows=_closest(outcome)
        )
    headline, margin = sentences.scenario_winner(scenario)
    overall = sentences.answer(outcome).headline if len(outcome.scenarios) > 1 and len(outcome.eligible) > 1 else ""
    advice = f"Advice: {switching.under(outcome, scenario).headline}" if outcome.rules.incumbent else ""
    figure = scenario_figures.score_breakdown(outcome, scenario, _MOST_BARS)
    notes = [
        f"The best {_MOST_BARS} of {len(outcome.eligible):,} are drawn." if len(outcome.eligible) > _MOST_BARS else "",
        *map(cut, dominated_winners(outcome, scenario)),
    ]
    return Slide(
        Finding(headline, " ".join(filter(None, [margin, advice, overall]))),
        figure=figure.update_layout(height=_PLOT_BELOW_A_TOGGLE),
        footnote=" ".join(filter(None, notes)),
    )


def _closest(outcome: Outcome) -> tuple[Item, ...]:
    return (Item(*sentences.answer(outcome), status="fail"),)


def how_sure(outcome: Outcome, found: Uncertainty | None, scenario: Scenario) -> Slide:
    points = tipping_points(outcome, scenario)
    flip = f"Under {scenario.name}: {weight_space.nearest_flip(outcome, points)}" if points else ""
    if found is None:
        return Slide(Finding(confidence.TOO_LARGE, flip), "caution")
    race = found.races[scenario.name]
    said, tone = confidence.finding(found, race), confidence.tone(race)
    if race.contest:
        figure = confidence_figures.leads(outcome, race.contest, _MOST_BARS - 1)
        nearest = f" The nearest {_MOST_BARS - 1} rivals are drawn." if len(race.contest.leads) >= _MOST_BARS else ""
        note = f"A lead is real where its dot lies beyond the grey bar.{nearest} {flip}"
        return Slide(said, tone, figure=figure.update_layout(height=_PLOT_BELOW_A_TOGGLE - 30), footnote=note)
    rows = [Item("The cases", said.detail)] if said.detail else []
    return Slide(Finding(said.headline), tone, rows=(*rows, *([Item("The weights", flip)] if flip else [])))


def recommendation(outcome: Outcome, found: Uncertainty | None) -> Slide:
    headline, why = switching.answer(outcome)
    cautions = caveats(outcome)[:-1]
    rows = [
        Item("Why", cut(why, 2 * _LONGEST_TEXT + 100)),
        Item("How sure", confidence.in_one_sentence(found) if found else confidence.TOO_LARGE),
    ]
    where = f"The Overview lists {count(len(cautions), 'caveat')}. " if cautions else ""
    return Slide(
        Finding(headline),
        switching.tone(outcome),
        rows=tuple(row for row in rows if row.text),
        to_judge=tuple(each[0].upper() + each[1:] for each in open_questions(outcome)),
        footnote=where + NO_SUBSTITUTE,
    )
