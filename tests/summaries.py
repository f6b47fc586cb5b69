"""Studies of summary tables, for tests to alter."""

import re

from tests.studies import plan

# A case costs $0.20 with maple, $0.05 with larch and $0.02 with alder.
TABLE = """\
model,n,passes,total_cost,mean_ms
maple,200,180,40,900
larch,100,70,5,400
alder,50,20,1,300
"""
SOURCE = {
    "path": "trials.csv",
    "columns": {"candidate": "model"},
    "summary": {"cases": "n", "totals": ["passes", "total_cost"]},
}
METRICS = {
    "success": {"column": "passes", "better": "higher", "min": 0.5},
    "avg_cost": {"column": "total_cost", "better": "lower", "max": 1, "unit": "USD"},
    "mean_ms": {"better": "lower"},
}
# What a row would be called if it were taken for a trial, or for a resampled study.
AS_A_TRIAL = re.compile(r"\b[01] (case|trial)s?\b|\b3 trials|over trials|too few cases|resample|\bnan\b|<NA>", re.I)


def summary_plan(source=None, **changes):
    keys = {"metrics": METRICS, "weights": {"success": 0.8, "avg_cost": 0.2}, "trials": [SOURCE | (source or {})]}
    return plan(**keys | changes)


def with_everything():
    more = {"incumbent": "larch", "monthly_requests": 1000, "scenarios": {"quality": {"success": 1}}}
    return summary_plan(**more), TABLE


def without_counts():
    metrics = {"accuracy": {"better": "higher", "min": 0.5}, "p95_ms": {"better": "lower", "max": 2000}}
    document = summary_plan({"summary": {}}, metrics=metrics, weights={"accuracy": 1}, incumbent="larch")
    return document, "model,accuracy,p95_ms\nmaple,0.9,1500\nlarch,0.7,800\nalder,0.4,\n"


def one_column(title, cells, cases=225, name=None, totals=(), **metric):
    """Candidates a, b and so on. `cases` is one count for all, or a list."""
    counts = cases if isinstance(cases, list) else [cases] * len(cells)
    rows = (f"{who},{n},{cell}\n" for who, n, cell in zip("abcdefgh", counts, cells, strict=False))
    source = {"summary": {"cases": "n", **({"totals": list(totals)} if totals else {})}}
    metrics = {name or title: {"column": title, "better": "higher"} | metric}
    return summary_plan(source, metrics=metrics, weights={name or title: 1}), f"model,n,{title}\n{''.join(rows)}"
