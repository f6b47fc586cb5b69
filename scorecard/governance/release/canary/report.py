"""A canary's verdict in figures and words. The ledger keeps what `explain` gives, and all else is drawn from that."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from scorecard.base.precision import significant
from scorecard.base.wording import count, series
from scorecard.confidence.report.ranges import figure_range
from scorecard.document.blocks import Finding, Tone
from scorecard.document.grid import SYMBOLS, Cell, Grid, of_words
from scorecard.governance.release.canary.arms import ArmEstimate
from scorecard.governance.release.canary.verdict import ERROR_BUDGET, Comparison, Judgement
from scorecard.metrics.formats import exact_text, figure_text, heading, margin_text
from scorecard.metrics.ranges.intervals import Interval

Findings = Mapping[str, Any]
_WORDS = {"pass": "met", "fail": "broken", "unverified": "open"}
_TONES: dict[str, Tone] = {"promote": "answer", "hold": "caution", "rollback": "stop"}
_LEFT_OUT = {
    "repeated": "counted before",
    "other_manifest": "of another manifest",
    "other_stage": "of another stage",
}
_REASONS_GIVEN = 3


def explain(judgement: Judgement) -> dict[str, Any]:
    return {
        "conditions": [each._asdict() for each in judgement.conditions],
        "metrics": [_comparison(each) for each in judgement.comparisons],
        "alpha": judgement.alpha,
        "unjudged": list(judgement.unjudged),
    }


def _number(value: float) -> float | None:
    return significant(value) if math.isfinite(value) else None


def _comparison(each: Comparison) -> dict[str, Any]:
    metric = each.metric

    def arm(reading: ArmEstimate) -> dict[str, Any]:
        figures = {key: _number(getattr(reading, key)) for key in ("figure", "low", "high")}
        span = (
            "as observed" if reading.low == reading.high else figure_range(metric, Interval(reading.low, reading.high))
        )
        return figures | {"missing": reading.gaps, "text": figure_text(metric, reading.figure), "range_text": span}

    if each.margin:
        rule = f"at most {margin_text(metric, each.margin)} worse than the incumbent"
    else:
        rule = f"{'at least' if each.kind == 'min' else 'at most'} {exact_text(metric, each.bar.low)}"
    return {
        "metric": metric.name,
        "label": heading(metric),
        "better": metric.better,
        "unit": metric.unit,
        "is_rate": metric.is_rate,
        "kind": each.kind,
        "rule": rule,
        "status": each.status,
        "reason": _reason(each, rule),
        "canary": arm(each.own),
        "incumbent": each.theirs and arm(each.theirs),
        "bar": [*map(_number, each.bar)],
        "is_exact": each.own.is_exact,
    }


def _reason(each: Comparison, rule: str) -> str:
    metric, own = each.metric, each.own
    against = f" against {figure_text(metric, each.theirs.figure)}" if each.theirs else ""
    start = f"{heading(metric)} must be {rule}, and is {figure_text(metric, own.figure)}{against}"
    if each.status == "fail":
        return (
            f"{start}." if own.low == own.high and not each.theirs else f"{start}: it misses that by more than chance."
        )
    if each.gaps:
        lacking = f"{series(metric.columns, last='or')} has no value in {count(each.gaps, 'observation')}"
        return f"{start}, but {lacking}. Send those again once they have one."
    if not each.is_comparable:
        return f"{start}, but the two cannot be compared yet."
    return f"{start}: that holds." if each.status == "pass" else f"{start}: chance could still put it either side."


def reasons(found: Findings) -> list[str]:
    """What the verdict rests on."""
    rows = [*found["conditions"], *found["metrics"]]
    deciding = {"rollback": "fail", "hold": "unverified", "promote": "pass"}[found["verdict"]]
    stands = (
        f"A verdict to roll back, or the rollback, stands since event {found['stands_since']}, whatever came later."
    )
    return [*([stands] if found["stands_since"] else []), *(row["reason"] for row in rows if row["status"] == deciding)]


def finding(found: Findings, *, is_last_stage: bool) -> Finding:
    why = reasons(found)
    more = f" And {len(why) - _REASONS_GIVEN:,} more below." if len(why) > _REASONS_GIVEN else ""
    detail = " ".join(why[:_REASONS_GIVEN]) + more
    if found["verdict"] == "rollback":
        return Finding("Roll back.", detail)
    if found["verdict"] == "promote":
        headline = "Promote: it has all traffic, and may keep it." if is_last_stage else "Promote."
        return Finding(headline, "There is enough data, and every rule below is met beyond chance.")
    arms = (arm for row in found["metrics"] for arm in (row["canary"], row["incumbent"]) if arm)
    lacking = {each["kind"] for each in found["conditions"] if each["status"] == "unverified"}
    if "question" in lacking:
        return Finding("Hold: a question is open.", detail)
    if lacking - {"never", "errors"}:
        return Finding("Hold: there is too little data.", detail)
    has_gaps = "never" in lacking or any(arm["missing"] for arm in arms)
    return Finding(f"Hold: {'values are missing' if has_gaps else 'it is inconclusive so far'}.", detail)


def tone(found: Findings) -> Tone:
    return _TONES[found["verdict"]]


def _mark(row: Mapping[str, Any]) -> Cell:
    return Cell(f"{SYMBOLS[row['status']]} {_WORDS[row['status']]}", tone=row["status"], tip=row["reason"])


def _arm(arm: Mapping[str, Any] | None) -> Cell:
    if arm is None:
        return Cell("–")
    return Cell(
        arm["text"], note=arm["range_text"] + (f"; {arm['missing']:,} without a value" if arm["missing"] else "")
    )


def tables(found: Findings) -> list[Grid]:
    rows = [
        [Cell(row["label"]), Cell(row["rule"]), _arm(row["canary"]), _arm(row["incumbent"]), _mark(row)]
        for row in found["metrics"]
    ]
    conditions = [[_mark(row), Cell(row["reason"])] for row in found["conditions"]]
    grids = (
        of_words("Canary against incumbent", ("Metric", "Must be", "Canary", "Incumbent", "Rule"), rows),
        of_words("The data", ("Rule", "What was found"), conditions),
    )
    return [grid for grid in grids if grid.rows]


def caveats(found: Findings) -> Iterator[str]:
    rows = found["rows"]
    filled = f", {rows['completed']:,} with a label that was missing" if rows["completed"] else ""
    left = [f"{rows[key]:,} {words}" for key, words in _LEFT_OUT.items() if rows[key]]
    yield f"The last look read {count(rows['read'], 'row')}: {rows['new']:,} new{filled}." + (
        f" Left out: {series(left)}." if left else ""
    )
    yield from (*found["notes"], *found["unjudged"])
    yield (
        f"The ranges hold together, however often anyone looks, but for a chance of {ERROR_BUDGET:.0%} in the whole "
        "release. That assumes independent requests, split at random, and none left out for how it went."
    )
    if rough := list(dict.fromkeys(row["label"].lower() for row in found["metrics"] if not row["is_exact"])):
        yield f"The range of {series(rough)} is approximate: it cannot allow for extremes that have not been seen yet."
