"""How often rounds stop the best candidate or end in a false lead, and how many of the trials they run."""

import math
import sys
from collections.abc import Collection
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml

from benchmarks.tallies import PLAN, Keys, means, print_header, print_row
from benchmarks.truths import Design, World
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.loading import load_dict
from scorecard.selection.outcome import select
from scorecard.study.study import Study

STUDIES = 500
MOST_ERRORS, MOST_RUN = 0.05, 0.40
HUMANEVAL = Path(__file__).parents[2] / "shared" / "data" / "humaneval-agents"
_THREE_METRICS: Keys = {
    "metrics": {
        "ok": {"better": "higher", "min": 0.5},
        "p95": {"column": "ms", "aggregate": "p95", "better": "lower", "max": 8000, "unit": "ms"},
        "usd": {"better": "lower", "max": 0.1, "unit": "USD"},
    },
    "weights": {"ok": 0.6, "p95": 0.2, "usd": 0.2},
    "scenarios": {"quality": {"ok": 1}},
}


class Field(NamedTuple):
    """The candidates differ only in their rate of success."""

    title: str
    rates: tuple[float, ...]
    design: Design
    keys: Keys = {}  # noqa: RUF012 (never changed)
    is_paired: bool = True
    slow: int = 0  # the first so many are just past a limit on latency, and so ineligible
    peeks: bool = False  # whether a clear lead after any round counts


_SPREAD = tuple(np.linspace(0.75, 0.1, 25))
_ONCE = Design(500, 1)
SPREAD = Field("25 from 10% to 75%, 500 cases", _SPREAD, _ONCE)
FIELDS = (
    SPREAD,
    Field("the same, failing on unrelated cases", _SPREAD, _ONCE, is_paired=False),
    Field("2 equals, 500 cases", (0.5, 0.5), _ONCE),
    Field(
        "2 equals, one the incumbent, read after every round", (0.5, 0.5), _ONCE, {"incumbent": "m00001"}, peeks=True
    ),
    Field("10 equals, 200 cases, 3 repeats", (0.8,) * 10, Design(200, 3)),
    Field(
        "2 equals ahead of 8, on success, p95 and cost",
        (0.8, 0.8, *np.linspace(0.7, 0.3, 8)),
        Design(300, 3),
        _THREE_METRICS,
    ),
    Field(
        "the best right on its gate, 500 cases",
        (0.7, 0.5),
        _ONCE,
        {"metrics": {"ok": {"better": "higher", "min": 0.7}}},
    ),
    Field("5 far better rivals just past a gate, 500 cases", (0.9,) * 5 + (0.5,), _ONCE, slow=5),
)


def in_rounds(keys: Keys, trials: pd.DataFrame) -> Keys:
    """With all the trials at hand, those of a stopped candidate are simply not counted."""
    candidates, cases = (sorted(trials[key].unique()) for key in ("candidate", "case"))
    return keys | {"coverage": "rounds", "cases": cases, "candidates": {name: {} for name in candidates}}


def _is_false_lead(study: Study, truly_best: Collection[str], scenario: str = "baseline") -> bool:
    """To be left alone, with a true best stopped as beaten, is a clear lead too."""
    outcome = select(study)
    if not (winners := outcome.scenarios[scenario].winners) or winners == list(truly_best):
        return False
    if len(outcome.eligible) == 1:
        stops = study.rounds.stops if study.rounds else {}
        return any(stop.rival and name in truly_best for name, stop in stops.items())
    is_clear = uncertainty_of(outcome).races[scenario].verdict == "clear_lead"
    return is_clear and any(name in outcome.eligible or name in study.stopped for name in truly_best)


def one_study(field: Field, seed: int) -> tuple[bool, float, float]:
    size = len(field.rates)
    world = World(field.design, *((1, size) if field.is_paired else (size, 1)), seed)
    passes = (
        world.passes(*field.rates) if field.is_paired else np.array([world.passes(each)[0] for each in field.rates])
    )
    latencies, keys = world.latencies(), {"metrics": {"ok": {"better": "higher"}}, "weights": {"ok": 1}} | field.keys
    if field.slow:
        latencies = np.random.default_rng([seed, 1]).normal(1001, 200, world.shape).clip(1)
        latencies[field.slow :] /= 2
        keys["metrics"] = {"ok": {"better": "higher"}, "ms": {"better": "lower", "max": 1000, "unit": "ms"}}
    trials = world.table(ok=passes, ms=latencies, usd=world.costs())
    plan = in_rounds(PLAN | keys | {"requirements": {"min_trials_per_case": field.design.repeats}}, trials)
    study, eligible = load_dict(plan, trials), field.rates[field.slow :]
    best = [name for name, rate in zip(list(study.facts)[field.slow :], eligible, strict=True) if rate == max(eligible)]
    states = [study]
    if field.peeks and (rounds := study.rounds):
        states += [load_dict(plan, trials[rounds.turns.round <= at]) for at in range(1, rounds.total)]
    # A rival that passes the gate on all the cases by luck wins without rounds too, and is no lead over the best.
    is_false = math.nan if field.slow else any(_is_false_lead(each, best) for each in states)
    return best[0] in study.stopped, is_false, float(study.coverage.counted.mean())


@cache
def _humaneval() -> tuple[Keys, pd.DataFrame, dict[str, list[str]]]:
    plan = yaml.safe_load((HUMANEVAL / "study.yaml").read_text(encoding="utf-8"))
    trials = pd.read_csv(HUMANEVAL / "trials.csv")
    return plan, trials, {name: each.winners for name, each in select(load_dict(plan, trials)).scenarios.items()}


def one_replay(seed: int) -> tuple[bool, float, float]:
    """The study's cases are the whole population, so its winners are the truth. As many are drawn from it anew."""
    plan, trials, winners = _humaneval()
    drawn = np.random.default_rng(seed).choice(cases := trials["case"].unique(), len(cases))
    sample = pd.DataFrame({"case": drawn, "new": [f"c{at}" for at in range(len(drawn))]}).merge(trials)
    sample = sample.drop(columns="case").rename(columns={"new": "case"})
    study = load_dict(in_rounds(plan, sample), sample)
    is_stopped = any(name in study.stopped for own in winners.values() for name in own)
    return is_stopped, _is_false_lead(study, winners["baseline"]), float(study.coverage.counted.mean())


def main(studies: int = STUDIES) -> int:
    print_header("field", "the best is stopped", "false clear leads", "trials run")
    rows = {field.title: partial(one_study, field) for field in FIELDS}
    rows |= {"HumanEval agents, cases drawn anew": partial(one_replay)} if HUMANEVAL.is_dir() else {}
    is_missed = False
    for title, one in rows.items():
        stopped, false_leads, run = means(one, studies)
        print_row(title, stopped, "–" if math.isnan(false_leads) else false_leads, run)
        is_missed |= stopped > MOST_ERRORS or false_leads > MOST_ERRORS or (title == SPREAD.title and run > MOST_RUN)
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
