"""A canary's findings in sentences and tables."""

from collections.abc import Iterator

from scorecard.base.wording import count, series
from scorecard.document.blocks import Finding, Heading, Report, Tone
from scorecard.document.grid import SYMBOLS, Cell, Grid, of_words
from scorecard.governance.release.canary.findings import ArmFinding, CanaryFindings, MetricFinding
from scorecard.governance.release.canary.verdict import ERROR_BUDGET, Condition
from scorecard.governance.release.rollouts import Rollout, traffic_text

_WORDS = {"pass": "met", "fail": "broken", "unverified": "open"}
_TONES: dict[str, Tone] = {"promote": "answer", "hold": "caution", "rollback": "stop"}
_REASONS_GIVEN = 3


def reasons(found: CanaryFindings) -> list[str]:
    """What the verdict rests on."""
    rows: list[Condition | MetricFinding] = [*found.conditions, *found.metrics]
    deciding = {"rollback": "fail", "hold": "unverified", "promote": "pass"}[found.verdict]
    stands = f"A verdict to roll back, or the rollback, stands since event {found.stands_since}, whatever came later."
    return [*([stands] if found.stands_since else []), *(row.reason for row in rows if row.status == deciding)]


def finding(found: CanaryFindings, *, is_last_stage: bool) -> Finding:
    why = reasons(found)
    more = f" And {len(why) - _REASONS_GIVEN:,} more below." if len(why) > _REASONS_GIVEN else ""
    detail = " ".join(why[:_REASONS_GIVEN]) + more
    if found.verdict == "rollback":
        return Finding("Roll back.", detail)
    if found.verdict == "promote":
        headline = "Promote: it has all traffic, and may keep it." if is_last_stage else "Promote."
        return Finding(headline, "There is enough data, and every rule below is met beyond chance.")
    arms = (arm for row in found.metrics for arm in (row.canary, row.incumbent) if arm)
    lacking = {each.kind for each in found.conditions if each.status == "unverified"}
    if "question" in lacking:
        return Finding("Hold: a question is open.", detail)
    if lacking - {"never", "errors"}:
        return Finding("Hold: there is too little data.", detail)
    has_gaps = "never" in lacking or any(arm.missing for arm in arms)
    return Finding(f"Hold: {'values are missing' if has_gaps else 'it is inconclusive so far'}.", detail)


def tone(found: CanaryFindings) -> Tone:
    return _TONES[found.verdict]


def _mark(row: Condition | MetricFinding) -> Cell:
    return Cell(f"{SYMBOLS[row.status]} {_WORDS[row.status]}", tone=row.status, tip=row.reason)


def _arm(arm: ArmFinding | None) -> Cell:
    if arm is None:
        return Cell("–")
    return Cell(arm.text, note=arm.range_text + (f"; {arm.missing:,} without a value" if arm.missing else ""))


def tables(found: CanaryFindings) -> list[Grid]:
    rows = [
        [Cell(row.label), Cell(row.rule), _arm(row.canary), _arm(row.incumbent), _mark(row)] for row in found.metrics
    ]
    conditions = [[_mark(row), Cell(row.reason)] for row in found.conditions]
    grids = (
        of_words("Canary against incumbent", ("Metric", "Must be", "Canary", "Incumbent", "Rule"), rows),
        of_words("The data", ("Rule", "What was found"), conditions),
    )
    return [grid for grid in grids if grid.rows]


def caveats(found: CanaryFindings) -> Iterator[str]:
    rows = found.rows
    filled = f", {rows.completed:,} with a label that was missing" if rows.completed else ""
    left_out = {
        "counted before": rows.repeated,
        "of another manifest": rows.other_manifest,
        "of another stage": rows.other_stage,
    }
    left = [f"{number:,} {words}" for words, number in left_out.items() if number]
    yield f"The last look read {count(rows.read, 'row')}: {rows.new:,} new{filled}." + (
        f" Left out: {series(left)}." if left else ""
    )
    yield from (*found.notes, *found.unjudged)
    yield (
        f"The ranges hold together, however often anyone looks, but for a chance of {ERROR_BUDGET:.0%} in the whole "
        "release. That assumes independent requests, split at random, and none left out for how it went."
    )
    if rough := list(dict.fromkeys(row.label.lower() for row in found.metrics if not row.is_exact)):
        yield f"The range of {series(rough)} is approximate: it cannot allow for extremes that have not been seen yet."


def report_of(found: CanaryFindings, rollout: Rollout) -> Report:
    about = f"{rollout.route.model}, stage {rollout.stage} ({traffic_text(rollout.stages[rollout.stage - 1])})"
    answer = finding(found, is_last_stage=rollout.is_at_last_stage)
    return Report(Heading("Canary", about, about), answer, tables(found), [*caveats(found)])
