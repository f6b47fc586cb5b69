"""Studies in rounds whose stops can be told without the code: the gaps are far beyond any bar, or none."""

import hashlib

import pandas as pd

import scorecard
from tests import studies

CASES = [f"c{at:03}" for at in range(100)]
ORDER = sorted(CASES, key=lambda case: hashlib.sha256(f"scorecard rounds 1\n{case}".encode()).digest())  # as documented
ENDS = [30, 45, 68, 100]


def always(turn):
    return 1


def never(turn):
    return 0


def mostly(turn):
    return int(turn % 10 > 0)


def trials(repeats=1, **passes):
    """From whether each candidate passes the case that is run at that turn."""
    rows = [
        (name, case, trial + 1, ok(turn), 100.0 + turn, 0.25)
        for name, ok in passes.items()
        for turn, case in enumerate(ORDER)
        for trial in range(repeats)
    ]
    return pd.DataFrame(rows, columns=["candidate", "case", "trial", "ok", "ms", "cost_usd"])


def plan(names="ab", ok=None, **changes):
    keys = {
        "coverage": "rounds",
        "cases": CASES,
        "candidates": {name: {} for name in names},
        "metrics": {"ok": {"better": "higher"} | (ok or {}), "cost_usd": {"better": "lower", "unit": "USD"}},
        "weights": {"ok": 1},
    }
    return studies.plan(**keys | changes)


def result(document, table, **what_if):
    return scorecard.evaluate(scorecard.load(document, trials=table), **what_if).to_dict()


def stops(document, table):
    stopped = result(document, table)["rounds"]["stopped"]
    return {each["candidate"]: (each["round"], each["rival"] or each["gate"]) for each in stopped}


def through(table, cases):
    return table[table["case"].isin(ORDER[:cases])]


def followed(document, everything):
    """The trials that someone has who runs what is listed, and nothing else."""
    have = everything[:0]
    while len(due := scorecard.next_trials(document, have)):
        new = due.merge(everything)
        assert len(new) == len(due)
        have = pd.concat([have, new], ignore_index=True)
    return have
