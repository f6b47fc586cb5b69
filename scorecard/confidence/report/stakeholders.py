"""Several people's weights: where they agree, and which weight a disagreement comes from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from scorecard.base.wording import series
from scorecard.confidence.report.ranges import places_apart
from scorecard.confidence.weights.disputes import Dispute, disputes, with_weight_of
from scorecard.document.blocks import Finding
from scorecard.document.grid import Cell, Grid, named, of_words
from scorecard.metrics.formats import exact_text, fixed, heading, pair_text, plain_number
from scorecard.metrics.metric import Metric
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import switching
from scorecard.selection.report.sentences import who_wins, winners_label
from scorecard.selection.report.tables import rank_text, score_cells
from scorecard.selection.scenarios import Scenario
from scorecard.selection.switching import advice as switching_advice

CLOSE = 0.1  # weights that lie within this of each other count as agreed


def scale_text(metric: Metric) -> str:
    worst, best = (exact_text(metric, end) for end in metric.scoring_scale or ())
    return f"Earns nothing at {worst}, and all its points at {best}."


def finding(outcome: Outcome, sets: Sequence[Scenario]) -> Finding:
    if len(outcome.eligible) == 1:
        return Finding(f"{outcome.eligible[0]} is the only eligible candidate, so no weights change the choice.")
    camps: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for each in sets:
        camps[tuple(each.winners)].append(each.name)
    who = " ".join(f"For {series(names)}, {who_wins(first)}." for first, names in camps.items())
    incumbent = outcome.rules.incumbent
    decisions = {each.name: switching_advice(outcome, each).decision for each in sets if incumbent}
    advised, but = set(decisions.values()), _on_switching(sets, decisions, incumbent)
    if shared := sorted(set(sets[0].winners).intersection(*camps)):
        first = f"{series(shared)} {'comes' if len(shared) == 1 else 'come'} first"
        headline, who = f"They agree: {first} for everyone.", who if len(camps) > 1 else ""
        if len(advised) > 1:
            headline = f"They agree that {first}, but not on whether to switch."
        elif advised == {"keep"} and shared != [incumbent]:
            headline, but = f"They agree: {first} for everyone, but not by enough to switch from {incumbent}.", ""
    else:
        found = disputes(outcome, sets)
        mostly = all(each.has_one_cause for each in found)
        labels = [outcome.rules.metrics[name].label for name in _causes(found)]
        cause = f"{', mostly' * mostly} over the weight{'s' * (len(labels) > 1)} of {series(labels)}" if labels else ""
        headline = f"They disagree{cause}."
        if advised == {"keep"}:
            headline, but = f"All would keep {incumbent}, but on first place they disagree{cause}.", ""
    return Finding(headline, f"{who} {but}".strip())


def _on_switching(sets: Sequence[Scenario], decisions: Mapping[str, str], incumbent: str | None) -> str:
    """Where first place is not the advice."""
    if "undecided" in decisions.values():
        return f"But it is too early to say whether to switch from {incumbent}, which is only unverified."
    kept = [each.name for each in sets if decisions.get(each.name) == "keep" and each.winners != [incumbent]]
    return f"For {series(kept)}, the lead is not enough to switch from {incumbent}." if kept else ""


def agreements(outcome: Outcome, sets: Sequence[Scenario]) -> list[str]:
    said = []
    if close := [outcome.rules.metrics[name].label for name in _agreed(outcome, sets)]:
        said.append(f"They give about the same weight to {series(close, most=12)}.")
    worst = {name: max(int(each.ranking["rank"][name]) for each in sets) for name in outcome.eligible}
    if 1 < (best := min(worst.values())) < len(worst):
        said.append(
            f"Nobody ranks {series([name for name in worst if worst[name] == best], last='or')} lower than {best}."
        )
    unchosen = [name for name in outcome.eligible if not any(name in each.winners for each in sets)]
    if unchosen and best > 1:
        said.append(f"Nobody puts {series(unchosen, last='or')} first.")
    return said


def _agreed(outcome: Outcome, sets: Sequence[Scenario]) -> list[str]:
    """A small difference is no agreement where it is named as a cause."""
    disputed = _causes(disputes(outcome, sets))
    return [name for name in _weighted(outcome, sets) if _is_close(name, sets) and name not in disputed]


def _causes(found: Sequence[Dispute]) -> list[str]:
    named = (name for each in found for name in (each.strongest if each.has_one_cause else each.drivers))
    return list(dict.fromkeys(named))


def _weighted(outcome: Outcome, sets: Sequence[Scenario]) -> list[str]:
    return [name for name in outcome.rules.metrics if any(each.weights.get(name) for each in sets)]


def _is_close(metric: str, sets: Sequence[Scenario]) -> bool:
    weights = [each.weights.get(metric, 0) for each in sets]
    return round(max(weights) - min(weights), 9) <= CLOSE


def _share(weight: float, beside: float = 0) -> str:
    places = max(places_apart(weight * 100, other * 100, 0) for other in (beside, 0, 1))
    return f"{plain_number(float(fixed(weight * 100, places)))}%"


def weights(outcome: Outcome, sets: Sequence[Scenario]) -> Grid:
    agreed = _agreed(outcome, sets)

    def row(name: str) -> list[Cell]:
        word = "close, but it matters" if _is_close(name, sets) else "apart"
        verdict = Cell("agreed", tone="ahead") if name in agreed else Cell(word, tone="behind")
        shares = (Cell(_share(each.weights.get(name, 0))) for each in sets)
        return [Cell(heading(outcome.rules.metrics[name])), *shares, verdict]

    header = [Cell("Weight of"), *(Cell(each.name) for each in sets), Cell(f"Within {CLOSE * 100:.0f} points?")]
    return Grid("Their weights", header, list(map(row, _weighted(outcome, sets))), prose={0})


def rankings(outcome: Outcome, sets: Sequence[Scenario]) -> Grid:
    """The most widely accepted first."""
    scores = [score_cells(each) for each in sets]
    order = sorted(
        outcome.eligible, key=lambda name: sorted((each.ranking["rank"][name] for each in sets), reverse=True)
    )
    rows = [
        [
            named(name, "incumbent" if name == outcome.rules.incumbent else ""),
            *(
                Cell(own[name].text, note=f"rank {rank_text(each, name)}", tone=own[name].tone)
                for each, own in zip(sets, scores, strict=True)
            ),
        ]
        for name in order
    ]
    return Grid("Their scores and ranks", [Cell("Candidate"), *(Cell(each.name) for each in sets)], rows, prose={0})


def causes(outcome: Outcome, sets: Sequence[Scenario]) -> Grid:
    def row(dispute: Dispute) -> list[Cell]:
        metric, (first, second) = outcome.rules.metrics[dispute.metric], dispute.sides
        own, other = (each.weights.get(metric.name, 0) for each in dispute.sides)
        figures = pair_text(metric, *outcome.figures.loc[list(dispute.choices), metric.name])
        equals = [outcome.rules.metrics[name].label for name in dispute.strongest[1:]]
        tie = f". It matters as much as {series(equals, most=4)}" if equals else ""
        return [
            Cell(f"{first.name} and {second.name}", note=" or ".join(dispute.choices)),
            Cell(heading(metric), note=f"{_share(own, other)} or {_share(other, own)} of the weight{tie}"),
            Cell(" ".join(f"{name} has {figure}." for name, figure in zip(dispute.choices, figures, strict=True))),
            Cell(_would_it_settle(outcome, dispute)),
        ]

    header = ("Between", "The weight that matters most", "Its figures", "Would that weight settle it?")
    return of_words("Where each disagreement comes from", header, list(map(row, disputes(outcome, sets))))


def _would_it_settle(outcome: Outcome, dispute: Dispute) -> str:
    for side, other in (dispute.sides, dispute.sides[::-1]):
        moved = with_weight_of(outcome, side, dispute.metric, other.weights.get(dispute.metric, 0))
        if moved and (shared := sorted(set(moved.winners) & set(other.winners))):
            choice = winners_label(shared)
            return f"Yes. If {side.name} gave it the weight that {other.name} does, both would put {choice} first."
    more = [outcome.rules.metrics[name].label for name in dispute.drivers[1:]]
    return "Not alone." + (f" They also differ on {series(more, most=4)}." if more else "")


def advice(outcome: Outcome, sets: Sequence[Scenario]) -> Grid:
    """Empty without an incumbent. First place alone is no reason to switch."""
    rows = [[Cell(each.name), Cell(str(switching.under(outcome, each)))] for each in sets if outcome.rules.incumbent]
    return of_words("Should we switch?", ("For", "Answer"), rows)
