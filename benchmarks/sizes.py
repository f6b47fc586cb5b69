"""How often a study of the size that `scorecard size` gives reaches its aim, by the product's own verdict."""

import sys
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.tallies import PLAN, Keys, means, print_header, print_row
from benchmarks.truths import Design, World
from scorecard.confidence.required.standing import required
from scorecard.confidence.resampling.uncertainty import Uncertainty, uncertainty_of
from scorecard.loading import load_dict
from scorecard.planning.pilot import Pilot
from scorecard.planning.sizing import Aim, from_a_rate
from scorecard.selection.outcome import select

STUDIES = 1000
LEAST, MOST = 0.75, 0.90
_FIRST, _SECOND = "m00000", "m00001"
_THREE_METRICS: Keys = {
    "metrics": {
        "ok": {"better": "higher"},
        "p95": {"column": "ms", "aggregate": "p95", "better": "lower", "max": 8000, "unit": "ms"},
        "usd": {"better": "lower", "max": 0.2, "unit": "USD"},
    },
    "weights": {"ok": 0.6, "p95": 0.2, "usd": 0.2},
}


class Question(NamedTuple):
    title: str
    aim: Aim
    amount: float
    rate: float
    candidates: int = 2
    repeats: int = 1
    is_paired: bool = True
    pilot: Design | None = None
    has_three_metrics: bool = False


QUESTIONS = (
    Question("10 points over 50%", "lead", 0.1, 0.5),
    Question("the same, failing on unrelated cases", "lead", 0.1, 0.5, is_paired=False),
    Question("5 points over 90%", "lead", 0.05, 0.9),
    Question("25 points over 60%", "lead", 0.25, 0.6),
    Question("10 points over 70%, 10 candidates", "lead", 0.1, 0.7, 10),
    Question("10 points over 70%, 3 repeats", "lead", 0.1, 0.7, repeats=3),
    Question("equal within 10 points at 70%", "equal", 0.1, 0.7),
    Question("90% past a gate of 80%", "gate", 0.8, 0.9, 1),
    Question("the same with 3 repeats", "gate", 0.8, 0.9, 1, 3),
    Question("from a pilot: 10 points over 60%, 4 candidates", "lead", 0.1, 0.6, 4, pilot=Design(50, 1)),
    Question("from a pilot with 3 repeats: the same with 5", "lead", 0.1, 0.6, 4, 5, pilot=Design(50, 3)),
    Question("from a pilot in clusters: the same with 2", "lead", 0.1, 0.6, 2, 2, pilot=Design(60, 2, 0.5, (2, 4))),
    Question("from a pilot: 10 points, with p95 and cost weighted", "lead", 0.1, 0.6, 3, 3, True, Design(50, 3), True),
    Question("from a pilot: equal within 10 points", "equal", 0.1, 0.7, 2, 3, pilot=Design(50, 3)),
)


def _run(question: Question, design: Design, seed: int) -> Uncertainty:
    size, rate = question.candidates, question.rate
    rates = [rate + question.amount * (question.aim == "lead"), *[rate] * (size - 1)]
    world = World(design, *((1, size) if question.is_paired else (size, 1)), seed)
    passes = world.passes(*rates) if question.is_paired else np.array([world.passes(each)[0] for each in rates])
    limit = {"min": question.amount} if question.aim == "gate" else {}
    keys: Keys = {"metrics": {"ok": {"better": "higher"} | limit}, "weights": {"ok": 1}}
    keys |= _THREE_METRICS if question.has_three_metrics else {}
    keys |= {"cluster": "document"} if design.cluster_sizes else {}
    trials = world.table(ok=passes, ms=world.latencies(), usd=world.costs())
    return uncertainty_of(select(load_dict(PLAN | keys, trials)))


def one_study(question: Question, seed: int) -> tuple[bool, int]:
    """With a pilot of its own, where there is one."""
    _, aim, amount, rate, candidates, repeats, _, pilot, _ = question
    if pilot:
        found = _run(question, pilot, seed + 1_000_000)
        sizing = Pilot(found, found.outcome.rules.success).sizing(aim, amount, None, repeats, None)
    else:
        sizing = from_a_rate(aim, amount, rate, candidates, repeats, None)
    cases = sizing.option(repeats).cases or 0
    design = (pilot or Design(0))._replace(cases=round(cases / sizing.cases_in_a_unit), repeats=repeats)
    found = _run(question, design, seed)
    if aim == "gate":
        return required(found.outcome, _FIRST, found).gates[0].state == "holds", cases
    if aim == "equal":
        gap = found.metric_difference(_FIRST, _SECOND, "ok")
        return bool(gap and max(map(abs, gap.interval)) <= amount), cases
    return found.races["baseline"].verdict == "clear_lead" and found.outcome.baseline.winners == [_FIRST], cases


def main(studies: int = STUDIES) -> int:
    print_header("aim", "cases", "reached")
    is_missed = False
    for question in QUESTIONS:
        reached, cases = means(partial(one_study, question), studies)
        print_row(question.title, f"{cases:,.0f}", reached)
        is_missed |= not LEAST <= reached <= MOST
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
