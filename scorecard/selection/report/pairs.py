"""A against B in words and tables: who beats whom, and how far the judge can be trusted."""

import math
from collections.abc import Iterator

import numpy as np

from scorecard.base.wording import count, series
from scorecard.document.blocks import Block, Paragraph
from scorecard.document.grid import Cell, Grid, named
from scorecard.measuring.win_rates import linked_groups, opponent_of, win_rate_metrics
from scorecard.metrics.agreement import Agreement
from scorecard.metrics.formats import fixed
from scorecard.metrics.pairs.comparisons import TIE, Comparisons
from scorecard.metrics.pairs.position import PositionEffect
from scorecard.metrics.ranges.intervals import Interval
from scorecard.selection.outcome import Outcome
from scorecard.study.study import Study

TITLE = "A against B"
_MOST_ROWS, _MOST_OPPONENTS = 60, 8
_FEW_VERDICTS = 10
_IN_QUESTION = "Who beats whom is not shown while a question is open."
_ONE_ORDER = "No pair was judged in both orders, so a preference for the first position cannot be told from strength."
_MEANING = (
    "A win rate is fitted to all the verdicts, so that meeting weak opponents earns nothing. It can therefore differ "
    "from the shares below. A tie counts as half a win."
)
_NOT_CORRECTED = "The win rates are the judge's alone: the people's verdicts do not correct them."


def settled_comparisons(study: Study) -> Comparisons | None:
    """None also while a question about them is open."""
    return None if any(map(study.questioned_on, win_rate_metrics(study))) else study.comparisons


def section(outcome: Outcome) -> Iterator[Block]:
    study = outcome.study
    if not (comparisons := settled_comparisons(study)):
        yield from [Paragraph(_IN_QUESTION)] if study.pairs else []
        return
    position, agreement = outcome.judge_of_pairs
    yield Paragraph(f"{_basis(comparisons)} {_MEANING}")
    yield who_beats_whom(outcome, comparisons)
    yield Paragraph(_on_position(position) if position else _ONE_ORDER, "Position:")
    if agreement:
        yield Paragraph(f"{_on_agreement(agreement)} {_NOT_CORRECTED}", "People:")


def who_beats_whom(outcome: Outcome, comparisons: Comparisons) -> Grid:
    figures = outcome.figures[win_rate_metrics(outcome.study)[0].name]
    names = [str(name) for name in figures.sort_values(ascending=False, kind="stable").index]
    wins, ties = comparisons.outright_wins, comparisons.ties
    at = {name: position for position, name in enumerate(comparisons.names)}

    def cell(own: int, other: int) -> Cell:
        record = [int(each) for each in (wins[own, other], ties[own, other], wins[other, own])]
        if not sum(record):
            return Cell("–" if own == other else "no verdict")
        share = (record[0] + record[1] / 2) / sum(record)
        return Cell(_percent(share), note="–".join(f"{each:,}" for each in record))

    opponents = names[:_MOST_OPPONENTS]
    rows = [[named(name), *(cell(at[name], at[other]) for other in opponents)] for name in names[:_MOST_ROWS]]
    cut = f", for {len(rows)} of {len(names):,} against the top {len(opponents)}" if len(names) > len(opponents) else ""
    title = f"Who beats whom: each row's share, with its wins–ties–losses{cut}"
    return Grid(title, [Cell("Candidate"), *map(named, opponents)], rows, prose={0})


def to_check(outcome: Outcome) -> Iterator[str]:
    """For the brief, the weightiest first."""
    if not (comparisons := settled_comparisons(outcome.study)):
        return
    position, agreement = outcome.judge_of_pairs
    if position and position.is_real:
        yield f"The judge favours the {_favoured(position)} answer: the first wins {_percent(position.first_wins)}."
    if any(opponent_of(each) is None for each in win_rate_metrics(outcome.study)) and (rare := _rare(comparisons)):
        yield f"The field counts {series(rare, most=3)} like any other, on fewer than {_FEW_VERDICTS} verdicts."
    if agreement:
        yield (
            f"The judge agrees with people in {_percent(agreement.share)} of {count(agreement.answers, 'comparison')}. "
            "Their verdicts do not correct the win rate."
        )
    yield from _without_a_verdict(comparisons)


def caveats(outcome: Outcome) -> Iterator[str]:
    if not (comparisons := settled_comparisons(outcome.study)):
        return
    yield from to_check(outcome)
    if len(groups := linked_groups(comparisons)) > 1:
        yield f"The candidates fall into {len(groups):,} groups that never met, and no win rate compares those."
    wins = comparisons.wins
    for verb, own, theirs in (("won", wins, wins.T), ("lost", wins.T, wins)):
        if names := np.array(comparisons.names)[~own.any(axis=1) & theirs.any(axis=1)].tolist():
            yield f"{series(names)} never {verb} or tied. Up to one tie is added, so that the gap stays finite."
    yield "A win rate takes each candidate to have one strength. Who beats whom shows any pair that departs from that."


def _rare(comparisons: Comparisons) -> list[str]:
    """Those with a few verdicts, where most have several times as many."""
    wins = comparisons.wins
    verdicts = (wins + wins.T).sum(axis=1)
    is_rare = (verdicts > 0) & (verdicts < min(_FEW_VERDICTS, np.median(verdicts) / 3))
    return [name for name, flag in zip(comparisons.names, is_rare, strict=True) if flag]


def _basis(comparisons: Comparisons) -> str:
    judged = comparisons.judged
    ties, cases = int((judged.won == TIE).sum()), len(np.unique(judged.case))
    said = f"The judge gave {count(len(judged.won), 'verdict')} on {count(cases, 'case')}, with {count(ties, 'tie')}."
    return " ".join([said, *_without_a_verdict(comparisons)])


def _without_a_verdict(comparisons: Comparisons) -> Iterator[str]:
    if lacking := int(np.isnan(comparisons.won).sum()):
        everything = count(len(comparisons.won), "comparison")
        yield f"The win rate leaves out {lacking:,} of {everything}, for lack of a verdict."


def _on_position(effect: PositionEffect) -> str:
    said = (
        f"Where a pair was judged in both orders ({count(effect.comparisons, 'comparison')}), the first answer wins "
        f"{_percent(effect.first_wins)}{_likely(effect.interval)}. A judge without a preference gives 50%."
    )
    if effect.is_real:
        said += f" This one favours the {_favoured(effect)}, which helps whoever stood there more often."
    if not effect.on_the_same_cases:
        said += " The two orders were shown on different cases, so this holds only if the order was drawn at random."
    return said


def _favoured(effect: PositionEffect) -> str:
    return "first" if effect.first_wins > TIE else "second"


def _on_agreement(found: Agreement) -> str:
    said = (
        f"Of {count(found.answers, 'comparison')} with both verdicts, the judge and the people agree in "
        f"{_percent(found.share)}{_likely(found.share_range)}."
    )
    if math.isnan(found.kappa):
        return said
    likely = f" (likely {' to '.join(fixed(end, 2) for end in found.kappa_range)})" if found.kappa_range else ""
    return f"{said} Kappa, which is 0 for chance and 1 for full agreement, is {fixed(found.kappa, 2)}{likely}."


def _likely(interval: Interval | None) -> str:
    return f" (likely {' to '.join(map(_percent, interval))})" if interval else " (too few cases for a range)"


def _percent(share: float) -> str:
    """Never 0% or 100% for a share that is neither."""
    return f"{fixed(100 * (min(max(share, 0.001), 0.999) if 0 < share < 1 else share), 1)}%"
