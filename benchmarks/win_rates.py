"""How often a win rate's range holds a known truth, and how often an equal rival is said to be behind.

Each answer's quality is its candidate's strength plus Gumbel noise, and the better answer wins. So the chances are
exactly Bradley-Terry's, and the comparisons of one question go together, since they share answers.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.categories import Integers
from scorecard.base.columns import WON
from scorecard.base.precision import Floats
from scorecard.confidence.resampling.estimator import Estimator
from scorecard.confidence.resampling.leads import LeadTest, score_estimate
from scorecard.confidence.resampling.resamples import count_blocks, panel_of
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.loading import load_dict
from scorecard.measuring.win_rates import win_rates
from scorecard.metrics.ranges.spans import Spans
from scorecard.selection.outcome import select
from scorecard.study.study import Study

DRAWS = 2000
LEAST_COVERAGE, MOST_FALSE_LEADS = 0.93, 0.05


class Design(NamedTuple):
    """The two strongest are equal in each, so any clear lead is a false one."""

    title: str
    strengths: tuple[float, ...]
    questions: int
    schedule: Literal["all", "both orders", "random", "star", "chain", "bridge"]
    against: int | None = None
    ties: float = 0.0  # the share of them between equals
    first_anyway: float = (
        0.0  # how often the judge picks the first unseen; only between equals is the truth still known
    )


_BRIDGE = 10
_FIVE = (0.6, 0.6, 0.0, -0.4, -0.8)
DESIGNS = (
    Design("2 equals, 30 questions", (0, 0), 30, "all", against=1),
    Design(
        "2 equals in both orders, a judge that favours the first, 60 questions", (0, 0), 60, "both orders", None, 0, 0.4
    ),
    Design("5 equals, every pair, 50 questions", (0,) * 5, 50, "all"),
    Design("5 candidates, every pair, 30 questions", _FIVE, 30, "all"),
    Design("the same with half of them ties, against the third, 100 questions", _FIVE, 100, "all", 2, 0.5),
    Design("5 candidates, one uneven random pair for each of 400 questions", _FIVE, 400, "random", None, 0.1),
    Design("3 that met only a baseline and win 95%, 95% and 2%, 40 questions", (3, 3, -4, 0), 40, "star", 3),
    Design("4 that met only their neighbours, against the last, 80 questions", (0.5, 0.5, 0, -0.5), 80, "chain", 3),
    Design("4 equals in two groups, 100 questions, of which 10 link the groups", (0,) * 4, 100, "bridge"),
)


def _schedule(design: Design, random: np.random.RandomState) -> tuple[Integers, Integers, Integers]:
    size = len(design.strengths)
    pairs = {
        "star": [(each, size - 1) for each in range(size - 1)],
        "chain": [(each, each + 1) for each in range(size - 1)],
        "both orders": [(0, 1), (1, 0)],
        "bridge": [(0, 1), (2, 3)],
    }.get(design.schedule, list(combinations(range(size), 2)))
    if design.schedule == "random":
        often = np.linspace(1, 3, size) / (2 * size)
        rows = [(at, *random.choice(size, 2, replace=False, p=often)) for at in range(design.questions)]
    else:
        rows = [(at, *pair) for at in range(design.questions) for pair in pairs]
    rows += [(at, 0, 2) for at in range(_BRIDGE)] if design.schedule == "bridge" else []
    question, first, second = np.array(rows).T
    return question, first, second


def _verdicts(design: Design, schedule: tuple[Integers, Integers, Integers], random: np.random.RandomState) -> Floats:
    (question, first, second), strengths = schedule, np.array(design.strengths)
    quality = strengths + random.gumbel(size=(design.questions, len(strengths)))
    won = (quality[question, first] > quality[question, second]).astype(float)
    chance = 1 / (1 + np.exp(strengths[second] - strengths[first]))
    # As many wins as losses become ties, which leaves the truth as it is.
    tied = design.ties * np.minimum(chance, 1 - chance) / np.where(won == 1, chance, 1 - chance)
    won[random.uniform(size=len(won)) < tied] = 0.5
    return np.where(random.uniform(size=len(won)) < design.first_anyway, 1.0, won)


def _study(design: Design, schedule: tuple[Integers, Integers, Integers], won: Floats) -> Study:
    question, first, second = schedule
    names = np.array([f"m{at:02d}" for at in range(len(design.strengths))])
    table = pd.DataFrame({"case": question, "a": names[first], "b": names[second]})
    table["winner"] = pd.Series(won).map({1: "a", 0.5: "tie", 0: "b"})
    against = {} if design.against is None else {"against": names[design.against]}
    plan = {"format": 2, "version": "1", "task": "Simulation", "as_of": "2027-01-01", "weights": {"win_rate": 1}}
    metrics = {"win_rate": {"aggregate": "win_rate", "better": "higher", **against}}
    source = {"pairs": {"a": "a", "b": "b", "verdict": "winner"}}
    return load_dict(plan | {"metrics": metrics, "trials": [source]}, table)


def _truths(design: Design) -> Floats:
    chances = 1 / (1 + np.exp(-np.subtract.outer(design.strengths, design.strengths)))
    return np.asarray(
        (chances.sum(axis=1) - 0.5) / (len(chances) - 1) if design.against is None else chances[:, design.against]
    )


class Tally(NamedTuple):
    coverage: float  # of the candidate whose ranges hold the truth least often
    width: float
    false_leads: float
    shown: float  # the share of the figures that had a range


@np.errstate(all="ignore")
def simulate(design: Design, draws: int = DRAWS) -> Tally:
    """The schedule stays, and the questions are drawn anew. It is `analyze`, without reading the table each time."""
    random = np.random.RandomState(28)
    schedule = _schedule(design, random)
    base, truths = _study(design, schedule, _verdicts(design, schedule, random)), _truths(design)
    metric, units = base.rules.metrics["win_rate"], base.units
    spans, blocks = Spans(metric, base.values[WON], has_errors=False), list(count_blocks(design.questions))
    ends, false_leads = np.full((draws, len(truths), 2), np.nan), 0
    for draw in range(draws):
        won = _verdicts(design, schedule, random)
        study = replace(base, values=pd.DataFrame({WON: np.append(won, 1 - won)}))
        panel = panel_of(study, np.arange(len(study.trials)), units)
        estimator = Estimator(study, metric, spans, panel, pd.Series(win_rates(study, metric)))
        for block, counts in blocks:
            estimator.add(block, counts)
        found = estimator.estimates()
        ends[draw] = [each.interval or (np.nan, np.nan) for each in found.values()]
        if all(each.interval for each in found.values()):
            scores = {
                name: score_estimate(study.rules, {"win_rate": 1}, round(each.figure, 6), {"win_rate": each})
                for name, each in found.items()
            }
            false_leads += LeadTest(scores).verdict == "clear_lead"
    measured = np.arange(len(truths)) != design.against
    low, high, truths = ends[:, measured, 0], ends[:, measured, 1], truths[measured]
    held = ((low <= truths) & (truths <= high)).sum(axis=0) / (low >= 0).sum(axis=0)
    return Tally(float(held.min()), float(np.nanmean(high - low)), false_leads / draws, float((low >= 0).mean()))


def seconds_to_resample(candidates: int, comparisons: int) -> float:
    """With a question of its own for each comparison, which is the slowest way."""
    design = Design("", tuple(np.linspace(1, -1, candidates)), comparisons, "random")
    random = np.random.RandomState(28)
    first = random.randint(candidates, size=comparisons)
    schedule = np.arange(comparisons), first, (first + random.randint(1, candidates, size=comparisons)) % candidates
    outcome = select(_study(design, schedule, _verdicts(design, schedule, random)))
    start = time.process_time()
    uncertainty_of(outcome)
    return time.process_time() - start


def main() -> int:
    print("| design | the range holds the truth | mean width | false leads | has a range |\n|---|--:|--:|--:|--:|")
    is_missed = False
    with ProcessPoolExecutor() as pool:
        for design, found in zip(DESIGNS, pool.map(simulate, DESIGNS), strict=True):
            is_missed |= not (found.coverage >= LEAST_COVERAGE and found.false_leads <= MOST_FALSE_LEADS)
            figures = f"{found.coverage:.1%} | {found.width:.3f} | {found.false_leads:.1%} | {found.shown:.0%}"
            print(f"| {design.title} | {figures} |", flush=True)
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
