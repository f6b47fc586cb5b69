"""The decision as slides. Each has one finding and one picture, and a slide with nothing to show is left out."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from scorecard.base.wording import count, series
from scorecard.brief import changes, shortlist
from scorecard.brief.brief import Brief
from scorecard.brief.recommendation import tone
from scorecard.confidence.report import verdicts, weight_space
from scorecard.confidence.report.confidence_tables import as_printed
from scorecard.confidence.resampling.uncertainty import Race, Uncertainty
from scorecard.confidence.weights.weight_space import tipping_points
from scorecard.document.blocks import Finding, Tone
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.metrics.formats import figure_text
from scorecard.metrics.metric import Metric
from scorecard.selection.charts import bars, pareto, style
from scorecard.selection.charts.bars import Bars, Series
from scorecard.selection.long_names import NAME_LENGTH, clipped, in_block, short_names, shortener
from scorecard.selection.outcome import Outcome
from scorecard.selection.pareto import best_on
from scorecard.selection.report import sentences, switching, what_if
from scorecard.selection.report.caveats import NO_SUBSTITUTE, dominated_winners, owner_judges
from scorecard.selection.scenarios import Scenario

Picture = Bars | Grid | pareto.View
_MOST_ROWS, _MOST_BARS, _MOST_NOTES = 7, 5, 20
_MOST_REASONS, _LONGEST_REASON = 4, 170
_PLOT_WIDTH, _PLOT_HEIGHT = 720, 320


class Slide(NamedTuple):
    title: str
    finding: Finding
    picture: Picture
    notes: Sequence[str]  # for the speaker
    footnote: str = ""
    tone: Tone = "answer"
    follows_the_scenario: bool = False


def deck(brief: Brief, scenario: Scenario) -> list[Slide]:
    outcome, found = brief.choice.outcome, brief.choice.found
    slides: list[Slide | None] = [_recommendation(brief)]
    if outcome.rules.has_weights:
        slides[:0] = [
            _question(outcome),
            _who_is_out(outcome) if outcome.ineligible else _requirements(outcome),
            _trade_off(outcome),
            _scores(outcome, scenario),
            _how_sure(found, scenario) if found else None,
        ]
    shorten = shortener(outcome, NAME_LENGTH)

    def shortened(slide: Slide) -> Slide:
        picture = in_block(slide.picture, shorten) if isinstance(slide.picture, Grid) else slide.picture
        return slide._replace(
            finding=Finding(*map(shorten, slide.finding)), picture=picture, footnote=shorten(slide.footnote)
        )

    return [shortened(slide) for slide in slides if slide]


def marks(outcome: Outcome) -> list[str]:
    """What every slide must say of its study."""
    return [
        *([clipped(f"What-if: {what_if.in_brief(outcome)}", 56)] if outcome.is_what_if else []),
        *([count(len(outcome.questions), "open question")] if outcome.questions else []),
        *(["Names hidden"] if outcome.study.is_blind else []),
    ]


def _question(outcome: Outcome) -> Slide:
    total, asked = len(outcome.candidates), f"Is {outcome.candidates[0]} good enough?"
    if total > 1:
        incumbent = outcome.rules.incumbent
        asked = (
            f"Should we switch from {incumbent}?" if incumbent else f"Which of {total:,} candidates should we choose?"
        )
    notes = [
        f"{outcome.study.task}. {sentences.which_study(outcome)}",
        "Whoever meets every requirement gets a score. The bars show what counts in it.",
        *(f"Open question: {each.statement}" for each in outcome.questions),
    ]
    detail = " ".join([f"{clipped(outcome.study.task, 100)} ({outcome.study.size}).", *_first_question(outcome)])
    weighted = [outcome.rules.metrics[name] for name, share in outcome.baseline.weights.items() if share]
    return Slide(
        "The question", Finding(asked, detail), bars.weights(outcome), notes, clipped(sentences.terms(weighted), 240)
    )


def _first_question(outcome: Outcome) -> list[str]:
    """The marks count the others, and the notes have them."""
    return [f"Open question: {clipped(each.statement, _LONGEST_REASON)}" for each in outcome.questions[:1]]


def _requirements(outcome: Outcome) -> Slide | None:
    if not (gates := outcome.all_gates):
        return None
    rows = [[Cell(gate.label), Cell(clipped(gate.demand, 90)), Cell("✓ met", tone="pass")] for gate in gates]
    who = outcome.candidates[0] if len(outcome.candidates) == 1 else "Every candidate"
    return Slide(
        "The requirements",
        Finding(f"{who} meets every requirement."),
        of_words("The requirements", ("Requirement", "It asks for", "Result"), rows[:_MOST_ROWS]),
        [f"{gate.label}: {gate.demand}" for gate in gates],
        f"And {len(rows) - _MOST_ROWS:,} more." if len(rows) > _MOST_ROWS else "",
    )


def _who_is_out(outcome: Outcome) -> Slide:
    out, total = outcome.ineligible, len(outcome.candidates)
    headline = f"{out[0]} is out." if len(out) == 1 else f"{len(out):,} of {total:,} candidates are out."
    reasons = [
        f"{name}: {' '.join(each.plain_reason for each in outcome.failures(name))}" for name in out[:_MOST_NOTES]
    ]
    return Slide(
        "Who is out",
        Finding(
            headline, clipped(sentences.best_but_out(outcome), 220) or "No score makes up for a missed requirement."
        ),
        _few_reasons(outcome) or bars.out_on(outcome, with_names=True),
        reasons,
        "A candidate may miss several requirements, and what was not measured counts as missed.",
        "answer" if outcome.eligible else "stop",
    )


def _few_reasons(outcome: Outcome) -> Grid | None:
    failures = [result for name in outcome.ineligible for result in outcome.failures(name)]
    if len(failures) > _MOST_REASONS:
        return None
    shorten = shortener(outcome, NAME_LENGTH)
    rows = [[Cell(each.candidate), Cell(clipped(shorten(each.plain_reason), _LONGEST_REASON))] for each in failures]
    return of_words("Who is out", ("Candidate", "Why"), rows)


def _trade_off(outcome: Outcome) -> Slide | None:
    view = pareto.small_view(outcome, width=_PLOT_WIDTH, height=_PLOT_HEIGHT)
    if len(pareto.points_of(outcome, view)) < 2:
        return None
    x, y = (outcome.rules.metrics[name] for name in (view.x, view.y))
    summary = sentences.frontier_summary(outcome)
    leaders = _who_leads(outcome, y, x) if len(outcome.eligible) > 1 else ""
    notes = [str(summary), sentences.frontier_scope(outcome, {view.x, view.y}), pareto.not_plotted(outcome, view)]
    headline = leaders or ("Nobody qualifies." if not outcome.eligible else summary.headline)
    if len(outcome.eligible) == 1:
        headline = f"Only {outcome.eligible[0]} qualifies."
    footnote = f"{pareto.caption(outcome, view)} {sentences.terms({x.name: x, y.name: y}.values())}".strip()
    return Slide("The trade-off", Finding(headline), view, [*filter(None, notes)], footnote)


def _best(outcome: Outcome, metric: Metric) -> list[str]:
    """Nobody, where a figure is unknown."""
    figures = outcome.eligible_figures[metric.name]
    return [] if figures.isna().any() else best_on(metric, figures)


def _who_leads(outcome: Outcome, first: Metric, second: Metric) -> str:
    def has(names: list[str], metric: Metric) -> str:
        figure = figure_text(metric, outcome.figures[metric.name][names[0]])
        if outcome.measurements.is_maximum[metric.name][names].any():
            figure += ", just the maximum"
        who = f"{series(names)} share" if len(names) == 2 else f"{len(names):,} candidates share"
        who = f"{names[0]} has" if len(names) == 1 else who
        return f"{who} the {'highest' if metric.better == 'higher' else 'lowest'} {metric.label} ({figure})"

    best, other = _best(outcome, first), _best(outcome, second)
    if not (best and other):
        return ""
    among = "Of those that qualify, " if outcome.ineligible else ""
    if first is second:
        return f"{among}{has(best, first)}."
    if both := [name for name in best if name in other]:
        nobody = "Nobody who qualifies" if among else "Nobody"
        return f"{nobody} beats {series(both, most=3, last='or')} on {first.label} or on {second.label}."
    return f"{among}{has(best, first)}, but {has(other, second)}."


def _scores(outcome: Outcome, scenario: Scenario) -> Slide | None:
    if len(outcome.eligible) < 2:
        return None
    headline, margin = sentences.scenario_winner(scenario)
    if len(scenario.winners) == 1:  # "wins" would say more than the next slide may allow
        first = f"{scenario.winners[0]} scores highest under {scenario.name}."
        headline = sentences.PROVISIONAL * scenario.is_provisional + first
    if but := switching.first_but(outcome, scenario):
        headline = f"{headline[:-1]}, but {but}."
    notes = [
        str(switching.under(outcome, scenario)) if outcome.rules.incumbent else margin,
        *(sentences.scenario_winner(each).headline for each in outcome.scenarios.values() if each is not scenario),
        weight_space.nearest_flip(outcome, tipping_points(outcome, scenario)),
    ]
    drawn = style.only_the_best(scenario.ranking["rank"].tolist(), _MOST_BARS)
    footnote = clipped(" ".join([drawn, *dominated_winners(outcome, scenario)]), 260)
    picture = bars.scores(outcome, scenario, _MOST_BARS)
    return Slide("The scores", Finding(headline), picture, notes, footnote, follows_the_scenario=True)


def _how_sure(found: Uncertainty, scenario: Scenario) -> Slide | None:
    """Without a lead to draw, the last slide says how sure it is."""
    races = (found.races[name] for name in (scenario.name, found.outcome.baseline.name))
    if not (
        found.races[found.outcome.baseline.name].lead_test and (race := next(each for each in races if each.lead_test))
    ):
        return None
    said = verdicts.finding(found, race)
    picture, rivals = _leads(found.outcome, race), len(found.outcome.eligible) - 1
    nearest = f" The nearest {len(picture.rows)} of {rivals:,} rivals are drawn." if rivals > len(picture.rows) else ""
    footnote = (
        f"A lead is real where it is longer than the grey bar, which luck in the choice of cases could give.{nearest}"
    )
    finding = Finding(said.headline, verdicts.equal_within(found, race))
    return Slide(
        "How sure we are", finding, picture, [said.detail], footnote, verdicts.tone(race), follows_the_scenario=True
    )


def _leads(outcome: Outcome, race: Race) -> Bars:
    short, leader = short_names(outcome.candidates), race.lead_test.leader if race.lead_test else ""
    leads = list(race.lead_test.leads.items())[: _MOST_BARS - 1] if race.lead_test else []
    ahead, needed = zip(*(as_printed(race, leader, name, lead) for name, lead in leads), strict=True)
    both = [
        Series("The lead", [lead.value for _, lead in leads], [*ahead], style.ACCENT),
        Series("The lead needed", [lead.needed if lead.needed < 1 else 1 for _, lead in leads], [*needed], style.GREY),
    ]
    return Bars(f"How far {short[leader]} is ahead in score", [short[name] for name, _ in leads], both)


def _recommendation(brief: Brief) -> Slide:
    choice, outcome = brief.choice, brief.choice.outcome
    picture = changes.own_figures(choice, _MOST_ROWS - 1) if choice.subject else shortlist.table(choice, _MOST_BARS)
    said = [*_first_question(outcome), *([f"But: {brief.warning}"] if brief.warning else [])]
    said += [brief.decided.finding.headline] if brief.decided else []
    footnotes = [brief.losses_of_the_tied]
    if brief.changes:
        losses = [each for each in brief.changes if each.must_be_shown]
        picture = changes.table(choice, [*losses[:_MOST_ROWS], *brief.changes[len(losses) :]], _MOST_BARS)
        if rest := [each.metric.label for each in losses[_MOST_ROWS:]]:
            footnotes.insert(0, f"Also worse: {series(rest, most=len(rest))}.")
    else:
        picture = replace(
            picture,
            rows=[
                [
                    replace(cell, text=clipped(shortener(outcome, NAME_LENGTH)(cell.text), _LONGEST_REASON))
                    for cell in row
                ]
                for row in picture.rows
            ],
        )
    out = shortlist.who_is_out(outcome, _MOST_ROWS)
    notes = [
        *(f"Open question: {each.statement}" for each in outcome.questions),
        *(f"What would change the answer: {each}" for each in brief.turning_points),
        *([f"Out: {out}"] if out else []),
        *(f"To check: {each}" for each in brief.to_check[:3]),
        owner_judges(outcome),
    ]
    finding = Finding(brief.finding.headline, " ".join([*said, brief.finding.detail, brief.how_sure]))
    return Slide(
        "The recommendation",
        finding,
        picture,
        notes,
        " ".join(filter(None, footnotes)) or " ".join([*brief.turning_points[:1], NO_SUBSTITUTE]),
        tone(choice),
    )


def reveal(names: dict[str, str], outcome: Outcome, chosen: list[str]) -> Slide:
    """`names` has who is behind each alias, once that has been revealed. Until then `outcome` has only aliases."""
    alias_of = {name: alias for alias, name in names.items()}
    success, scores = outcome.rules.success, outcome.baseline.ranking["score"]
    merits = (success.sign * outcome.figures[success.name]).fillna(-math.inf)
    # By figures, and last by alias, so that the rows keep their places when the names come.
    order = sorted(
        outcome.candidates,
        key=lambda name: (name not in chosen, -scores.get(name, -1), -merits[name], alias_of.get(name, name)),
    )
    shown = order[:_MOST_ROWS]

    def standing(name: str) -> Cell:
        if name in chosen:
            return Cell("first choice", tone="winner")
        return Cell(f"rank {outcome.baseline.ranking['rank'][name]}" if name in outcome.dominated_by else "out")

    short = short_names(outcome.candidates)
    rows = [[Cell(alias_of.get(name, name)), Cell(short[name] if names else "?"), standing(name)] for name in shown]
    first = shown[0]
    headline = f"{alias_of[first]} is {short[first]}." if names else f"Who is {first}?"
    rest = len(outcome.candidates) - len(shown)
    table = of_words("Who is who", ("Alias", "Name", "Result"), rows)
    return Slide(
        "The reveal", Finding(headline), table, [], f"{count(rest, 'more candidate')} not listed." if rest else ""
    )
