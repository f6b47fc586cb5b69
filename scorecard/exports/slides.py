"""The decision in six screens, each with a headline that states its finding. Long lists end in a count of the rest."""

from dataclasses import replace
from typing import NamedTuple

import plotly.graph_objects as go

from scorecard.base.wording import count, series
from scorecard.confidence.report import charts as confidence_figures
from scorecard.confidence.report import verdicts, weight_space
from scorecard.confidence.report.ranges import percent
from scorecard.confidence.resampling.uncertainty import Uncertainty
from scorecard.confidence.weights.weight_space import tipping_points
from scorecard.document.blocks import Finding, Tone
from scorecard.gates.gate import Gate
from scorecard.metrics.formats import figure_text
from scorecard.metrics.metric import Metric
from scorecard.selection.charts import long_names, pareto, style
from scorecard.selection.charts import scenarios as scenario_figures
from scorecard.selection.outcome import Outcome
from scorecard.selection.pareto import best_on
from scorecard.selection.report import checklist, sentences, switching
from scorecard.selection.report.caveats import NO_SUBSTITUTE, cautions, dominated_winners, left_to_judge
from scorecard.selection.report.sentences import gates_missed
from scorecard.selection.scenarios import Scenario

TITLES = ("The question", "Who is out", "The trade-off", "The scenarios", "How sure we are", "The recommendation")
_MOST_CARDS = 16
_MOST_ROWS = 7
_MOST_BARS = 5
_MOST_POINTS = 15  # past this, the ineligible would bury the eligible
_LONGEST_TEXT = 260
_PLOT_HEIGHT = 320
_MOST_STRIPS = 3
_MOST_QUESTIONS = 2


class Item(NamedTuple):
    """A card or a row on a slide."""

    title: str
    text: str = ""
    note: str = ""
    status: str = ""  # as a gate's


class Slide(NamedTuple):
    """One screen of a presentation."""

    finding: Finding
    tone: Tone = "answer"
    cards: tuple[Item, ...] = ()
    rows: tuple[Item, ...] = ()
    to_judge: tuple[str, ...] = ()
    figure: go.Figure | None = None
    footnote: str = ""


def cut(outcome: Outcome, text: str, most: int = _LONGEST_TEXT) -> str:
    text = " ".join(long_names.shortener(outcome, style.NAME_LENGTH)(text).split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def _first(items: list[Item], most: int, noun: str, page: str = "Gates") -> tuple[Item, ...]:
    if len(items) > most:
        return (*items[: most - 1], Item(count(len(items) - most + 1, f"more {noun}"), f"See the {page} page."))
    return tuple(items)


def question(outcome: Outcome) -> Slide:
    gates, total, passing = outcome.all_gates, len(outcome.candidates), len(outcome.eligible)
    headline = sentences.gate_summary(outcome).headline
    if gates:
        which = {1: "the gate", 2: "both gates"}.get(len(gates), f"all {len(gates):,} gates")
        verb = "passes" if passing <= 1 else "pass"
        headline = f"{f'{passing:,}' if passing else 'None'} of {count(total, 'candidate')} {verb} {which}."
    if gates and total == 1:
        headline = f"{outcome.candidates[0]} {'passes' if passing else 'does not pass'} {which}."
    asked = "Is it good enough?" if total == 1 else "Which should we choose?"
    if outcome.rules.incumbent and total > 1:
        asked = f"Should we switch from {outcome.rules.incumbent}?"
    task, missed = cut(outcome, outcome.study.task, 160), outcome.out_on
    cards = [
        Item(gate.label, cut(outcome, gate.demand), f"{len(missed[gate]):,} out" if gate in missed else "")
        for gate in gates
    ]
    shares = [
        f"{share * 100:.4g}% {outcome.rules.metrics[name].label}"
        for name, share in sorted(outcome.baseline.weights.items(), key=lambda pair: -pair[1])
        if share
    ]
    weights, is_roomy = f"{series(shares)}.", len(gates) <= _MOST_CARDS // 2
    facts = (Item("The trials", f"{outcome.study.size}."), Item("The weights", weights)) if is_roomy else ()
    return Slide(
        Finding(headline, f"{task}{'.' * (task[-1] not in '.?!…。')} {asked}"),
        "answer" if passing else "stop",
        cards=_first(cards, _MOST_CARDS, "gate"),
        rows=(*_open(outcome, _MOST_QUESTIONS if is_roomy else 1), *facts),
        footnote=("" if is_roomy else f"{outcome.study.size}. ") + sentences.ONE_GATE_IS_ENOUGH * bool(gates),
    )


def _open(outcome: Outcome, most: int) -> list[Item]:
    """The room is not asked to edit a plan, so the lines that answer them are left to the Overview."""
    rows = [
        Item("Open question", cut(outcome, each.statement), status="unverified") for each in outcome.questions[:most]
    ]
    if more := len(outcome.questions) - len(rows):
        rows[-1] = rows[-1]._replace(note=f"The Overview has {more:,} more.")
    return rows


def who_is_out(outcome: Outcome) -> Slide:
    out, missed = outcome.ineligible, outcome.out_on
    if not out:
        return Slide(Finding("Nobody is out.", sentences.gate_summary(outcome).headline), rows=(_still_in(outcome),))
    most = max(map(len, missed.values()))
    failed = {result.gate for name in out for result in outcome.failures(name) if result.status == "fail"}
    commonest = [
        gate.noun if gate in failed else f"{gate.noun} (unverified)"
        for gate, names in missed.items()
        if len(names) == most
    ]
    headline = f"{len(out):,} of {len(outcome.candidates):,} are out"
    if len(out) == 1:
        headline = f"{out[0]} is out on {gates_missed(outcome, out[0])}"
    elif most == len(out):
        headline += f", {'both' if most == 2 else 'all'} on {series(commonest, most=3)}"
    elif len(commonest) == 1:
        headline += f", most often on {commonest[0]}"
    else:
        headline += f", on {len(missed):,} different gates"
    rows = _reasons(outcome) if len(out) <= _MOST_ROWS else _by_gate(outcome, missed)
    if outcome.eligible and len(out) <= _MOST_ROWS - 3:
        rows.append(_still_in(outcome))
    return Slide(
        Finding(f"{headline}.", sentences.best_but_out(outcome).strip() or "Whoever is out gets no score."),
        "answer" if outcome.eligible else "stop",
        rows=_first(rows, _MOST_ROWS, "gate"),
        footnote=""
        if len(out) <= _MOST_ROWS
        else "A candidate may be out on several gates. The Gates page has each reason.",
    )


def _still_in(outcome: Outcome) -> Item:
    return Item("Still in", series(outcome.eligible, most=10), status="pass")


def _reasons(outcome: Outcome) -> list[Item]:
    rows = []
    for name in outcome.ineligible:
        first, *others = sorted(outcome.failures(name), key=lambda result: result.status != "fail")
        also = series([result.missed for result in others], most=4)
        rows.append(Item(name, cut(outcome, first.reason), f"Also out on {also}." if also else "", first.status))
    return rows


def _by_gate(outcome: Outcome, missed: dict[Gate, list[str]]) -> list[Item]:
    rows = []
    for gate, names in missed.items():
        unverified = sum(
            each.gate == gate and each.status != "fail" for name in names for each in outcome.failures(name)
        )
        counts = {"failed": len(names) - unverified, "unverified": unverified}
        how_many = ", ".join(f"{number:,} {word}" for word, number in counts.items() if number)
        rows.append(
            Item(
                gate.label,
                f"{how_many}. The gate: {cut(outcome, gate.demand)}.",
                series(names, most=max(3, 24 // len(missed))),
                "fail" if counts["failed"] else "unverified",
            )
        )
    return rows


def trade_off(outcome: Outcome) -> Slide:
    x, y = (outcome.rules.metrics[name] for name in pareto.default_axes(outcome))
    everyone = len(outcome.candidates) <= _MOST_POINTS or not outcome.eligible
    view = pareto.usual_view(outcome, x.name, y.name, show_ineligible=everyone)
    view = replace(view, height=_PLOT_HEIGHT, most_labels=None if everyone else max(_MOST_BARS, len(outcome.frontier)))
    view, found = replace(view, most_rows=_MOST_ROWS), sentences.frontier_summary(outcome)
    if len(outcome.eligible) > 1 and (headline := _who_leads(outcome, y, x)):
        found = Finding(headline, found.headline)
    frontier = {metric.name for metric in outcome.rules.frontier_metrics}
    which = "these metrics" if frontier == {x.name, y.name} else f"the frontier's {count(len(frontier), 'metric')}"
    scope = f"Dominated: a rival is better on one of {which}, and worse on none."
    notes = [
        scope if len(outcome.eligible) > 1 else "",
        f"The incumbent is {outcome.rules.incumbent}." if outcome.rules.incumbent else "",
        "" if everyone or not outcome.ineligible else f"The {len(outcome.ineligible):,} ineligible are not drawn.",
        cut(outcome, pareto.not_plotted(outcome, view), 150),
    ]
    tone: Tone = "answer" if outcome.eligible else "stop"
    return Slide(found, tone, figure=pareto.figure(outcome, view), footnote=" ".join(filter(None, notes)))


def _best(outcome: Outcome, metric: Metric) -> list[str]:
    """Nobody, where a figure is unknown."""
    figures = outcome.figures.loc[outcome.eligible, metric.name]
    return [] if figures.isna().any() else best_on(metric, figures)


def _who_leads(outcome: Outcome, first: Metric, second: Metric) -> str:
    def has(names: list[str], metric: Metric) -> str:
        figure = figure_text(metric, outcome.figures[metric.name][names[0]])
        if outcome.measurements.is_maximum[metric.name][names].any():
            figure += ", just the maximum"
        who = (
            f"{names[0]} has"
            if len(names) == 1
            else f"{series(names)} share"
            if len(names) == 2
            else f"{len(names):,} candidates share"
        )
        return f"{who} the {'highest' if metric.better == 'higher' else 'lowest'} {metric.label} ({figure})"

    best, other = _best(outcome, first), _best(outcome, second)
    if not (best and other):
        return ""
    among = "Of the eligible, " if outcome.ineligible else ""
    if first is second:
        return f"{among}{has(best, first)}."
    if both := [name for name in best if name in other]:
        nobody = "Nobody eligible" if among else "Nobody"
        return f"{nobody} beats {series(both, most=3, last='or')} on {first.label} or on {second.label}."
    return f"{among}{has(best, first)}, but {has(other, second)}."


def scenarios(outcome: Outcome, scenario: Scenario) -> Slide:
    if not outcome.eligible:
        closest = sentences.answer(outcome).detail
        return Slide(Finding("Nobody is eligible, so no weights can change the answer.", closest), "stop")
    headline, margin = sentences.scenario_winner(scenario)
    if but := switching.first_but(outcome, scenario):
        found = Finding(f"{headline[:-1]}, but {but}.", cut(outcome, str(switching.under(outcome, scenario))))
    else:
        overall = sentences.answer(outcome).headline if len(outcome.scenarios) > 1 and len(outcome.eligible) > 1 else ""
        advice = f"Advice: {switching.under(outcome, scenario).headline}" if outcome.rules.incumbent else ""
        found = Finding(headline, " ".join(filter(None, [margin, advice, overall])))
    figure = scenario_figures.score_breakdown(outcome, scenario, _MOST_BARS)
    notes = [
        scenario_figures.who_is_drawn(scenario, _MOST_BARS),
        *(cut(outcome, doubt) for doubt in dominated_winners(outcome, scenario)),
    ]
    return Slide(
        found,
        figure=figure,
        footnote=" ".join(filter(None, notes)),
    )


def how_sure(outcome: Outcome, found: Uncertainty | None, scenario: Scenario) -> Slide:
    points = tipping_points(outcome, scenario)
    flip = weight_space.nearest_flip(outcome, points) if points else ""
    race = found.races[scenario.name] if found else None
    said = verdicts.finding(found, race) if found and race else Finding(verdicts.TOO_LARGE)
    if race and race.lead_test:
        figure = confidence_figures.leads(outcome, race.lead_test, _MOST_BARS)
        nearest = f" The nearest {_MOST_BARS} rivals are drawn." if len(race.lead_test.leads) > _MOST_BARS else ""
        note = f"A lead is real where its dot lies beyond the grey bar.{nearest} With other weights: {flip}"
        return Slide(said, verdicts.tone(race), figure=figure, footnote=note.removesuffix(" With other weights: "))
    if points:  # the cases can say nothing, but the weights can
        nearest_first = sorted(points, key=lambda each: min((abs(at - each.weight) for at in each.flips), default=1))
        order = ", the nearest flip first" if nearest_first[0].flips else ""
        which = f" {_MOST_STRIPS} of {len(points):,} weights are drawn{order}." if len(points) > _MOST_STRIPS else ""
        figure = confidence_figures.tipping_strips(outcome, nearest_first[:_MOST_STRIPS])
        return Slide(said, "caution", figure=figure, footnote=f"Who wins as one weight moves.{which} {flip}")
    return Slide(said, "caution", rows=_close_calls(found) if found and len(outcome.eligible) < 2 else ())


def _close_calls(found: Uncertainty) -> tuple[Item, ...]:
    rows = [
        Item(name, cut(found.outcome, result.reason), f"Passed in {percent(share)} of resamples.", result.status)
        for name in [*found.outcome.eligible, *found.near_misses]
        for result, share, _, is_unconfirmed in found.in_noise(name)
        if not is_unconfirmed
    ]
    return _first(rows, _MOST_ROWS - 2, "close call", "Confidence")


def recommendation(outcome: Outcome, found: Uncertainty | None) -> Slide:
    headline, why, others = switching.answer_in_parts(outcome)
    if not outcome.rules.incumbent and sentences.depends_on_preference(outcome):
        headline = f"{sentences.scenario_winner(outcome.baseline).headline[:-1]}, but the winner depends on preference."
    rows = [
        *_open(outcome, 1),
        Item("Why", cut(outcome, why, 2 * _LONGEST_TEXT + 100)),
        Item("Priorities", cut(outcome, others)),
        Item("How sure", verdicts.in_one_sentence(found) if found else verdicts.TOO_LARGE),
        *(Item("Warning", each.message) for each in outcome.study.warnings),
        Item("Checklist", cut(outcome, checklist.warning(outcome.study))),
    ]
    listed = len(cautions(outcome))
    where = f"The Overview lists {count(listed, 'caveat')}. " if listed else ""
    return Slide(
        Finding(headline),
        switching.tone(outcome),
        rows=tuple(row for row in rows if row.text),
        to_judge=tuple(each[0].upper() + each[1:] for each in left_to_judge(outcome)),
        footnote=where + NO_SUBSTITUTE,
    )
