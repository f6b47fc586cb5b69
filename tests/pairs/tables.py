"""Tables of comparisons, and plans over them."""

from itertools import combinations

import numpy as np
import pandas as pd

from tests import studies

PAIRS = {"a": "model_a", "b": "model_b", "verdict": "winner"}
HEADER = "question,model_a,model_b,winner\n"
NAMES = ["alder", "birch", "cedar", "dogwood"]


def source(pairs=None, **more):
    return {"path": "trials.csv", "pairs": PAIRS | (pairs or {})} | more


def plan(metric=None, **changes):
    win_rate = {"aggregate": "win_rate", "better": "higher"} | (metric or {})
    keys = {"metrics": {"win_rate": win_rate}, "weights": {"win_rate": 1}, "trials": [source()]}
    return studies.plan(**keys | changes)


def records(**results):
    """Such as x_y=(3, 1, 2): x beat y three times, tied once and lost twice, each time on a new question."""
    rows = [
        (*pair.split("_"), verdict)
        for pair, times in results.items()
        for verdict, number in zip(("model_a", "tie", "model_b"), times, strict=True)
        for _ in range(number)
    ]
    return HEADER + "".join(f"q{at:03},{','.join(row)}\n" for at, row in enumerate(rows))


def rates(document, table, metric="win_rate"):
    return {name: own["metrics"][metric] for name, own in studies.candidates(studies.result(document, table)).items()}


def arena(questions=60, names=NAMES, seed=1):
    """Most pairs on each question, in a random order, with a few ties, gaps and human verdicts."""
    random, rows = np.random.RandomState(seed), []
    for question in range(questions):
        quality = dict(zip(names, np.linspace(1, -1, len(names)) + random.gumbel(size=len(names)), strict=True))
        for pair in combinations(names, 2):
            first, second = pair[:: random.choice([1, -1])]
            better = "model_a" if quality[first] > quality[second] else "model_b"
            winner = random.choice([better, "tie", ""], p=[0.85, 0.1, 0.05])
            if random.uniform() < 0.8:
                human = better if random.uniform() < 0.3 else ""
                rows.append((f"q{question:03}", ("de", "en")[question % 2], first, second, winner, human))
    return pd.DataFrame(rows, columns=["question", "language", "model_a", "model_b", "winner", "human"])


def single_trials(questions=range(20, 90), names=NAMES):
    """Two for each case, on cases that only partly overlap with those of `arena`. Some errored or lack a value."""
    random = np.random.RandomState(2)
    rows = [
        (name, f"q{case:03}", ("de", "en")[case % 2], trial, int(random.uniform() < 0.8), random.randint(100, 900))
        for name in names
        for case in questions
        for trial in (1, 2)
    ]
    table = pd.DataFrame(rows, columns=["candidate", "case", "language", "trial", "ok", "latency_ms"])
    return table.assign(
        cost_usd=(table["latency_ms"] / 1e5).round(5),
        tone=np.where(table.index % 9 == 0, np.nan, table["ok"]),
        error=np.where(table.index % 37 == 5, "HTTP 500", ""),
    )


SINGLES = {"path": "singles.csv", "columns": {"error": "error"}}
OTHER_METRICS = {
    "ok": {"better": "higher", "min": 0.5},
    "error_rate": {"column": "errored", "better": "lower"},
    "twice": {"column": "ok", "aggregate": "pass^2", "better": "higher"},
    "tone": {"better": "higher", "missing": 0},
    "p95_latency_ms": {"column": "latency_ms", "aggregate": "p95", "better": "lower", "max": 2000},
    "cost_usd": {"better": "lower", "max": 0.02},
    "per_success": {"column": "cost_usd", "per": "ok", "better": "lower"},
}


def whole(names=NAMES, *, beside_trials=True, **changes):
    """A plan that asks all that it can of a win rate, and its files."""
    win_rate = {"min": 0.1, "margin": {"absolute": 0.3}, "worst_slice": 0.05}
    keys = {"incumbent": names[1], "slices": ["language"], "trials": [source({"human": "human"})]}
    document, files = plan(win_rate, **keys), {"trials.csv": arena(names=names).to_csv(index=False)}
    document["metrics"]["beats"] = {"aggregate": "win_rate", "against": names[-1], "better": "higher"}
    if beside_trials:
        document["metrics"] |= OTHER_METRICS
        document |= {"trials": [*document["trials"], SINGLES], "weights": {"win_rate": 0.7, "cost_usd": 0.3}}
        files["singles.csv"] = single_trials(names=names).to_csv(index=False)
    return document | changes, files
