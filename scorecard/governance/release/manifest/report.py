"""What `scorecard release verify` prints."""

from typing import Any

from scorecard.base.wording import count
from scorecard.document.blocks import Finding, Heading, Report
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.governance.release import report as rollout
from scorecard.governance.release.decision import disclosure_report, report
from scorecard.governance.release.manifest.verify import MOST_IN_A_REASON, Verification
from scorecard.selection.report.caveats import NO_SUBSTITUTE

_MOST_FAULTS = 50
_WHAT_NOW = (
    "Scorecard's changelog announces each correction. This moves no traffic, and the release can still be rolled back. "
    "For a bundle that verifies, check the study and decide again."
)
_SCOPE = "A bundle cannot know of a later rejection, rollback or decision. Only the ledger does: release status."


def report_of(name: str, found: Verification, *, has_deployed: bool) -> Report:
    heading, manifest, decided = Heading("Release", name, name), found.manifest, found.decision
    if found.faults or manifest is None or decided is None:
        first, *more = found.faults
        rows = [[Cell(each.code), Cell(each.reason)] for each in found.faults[:_MOST_FAULTS]]
        detail = first.reason + (f" And {count(len(more), 'more problem')}." if more else "")
        grids = [of_words("Problems", ("Code", "Why"), rows)]
        if len(found.differences) > MOST_IN_A_REASON:
            grids.append(_differences(found))
        return Report(
            heading,
            Finding("The release does not verify.", detail),
            grids,
            [_WHAT_NOW] if found.from_the_result else [],
        )
    checked = "The signature, every file and the approvals hold, and the result works out as recorded."
    deployed = " The deployed prompts, tools and settings are the approved ones." * has_deployed
    detail = f"{checked}{deployed}\n{report.choice(decided)} {report.against_the_result(decided)}"
    grids = [
        rollout.manifest_table(manifest, str(found.digest)),
        report.record(decided, manifest.decision),
        *disclosure_report.tables(decided.candidate, manifest.disclosure),
        report.risks(decided),
        report.approvals(decided, manifest.approvals),
    ]
    return Report(
        heading,
        Finding(f"The release of {manifest.model_version} verifies.", detail),
        [grid for grid in grids if grid.rows],
        [*report.caveats(decided, manifest.approvals), _SCOPE, NO_SUBSTITUTE],
    )


def _differences(found: Verification) -> Grid:
    rows = [[Cell(each.reason)] for each in found.differences[:_MOST_FAULTS]]
    if more := found.differences[_MOST_FAULTS:]:
        rows.append([Cell(f"And {len(more):,} more, which --format json lists.")])
    return of_words("What works out differently", ("Difference",), rows)


def as_record(found: Verification) -> dict[str, Any]:
    return {
        "valid": not found.faults,
        "problems": [each._asdict() for each in found.faults],
        "differences": [each._asdict() for each in found.differences],
        "digest": found.digest,
        "manifest": found.manifest and found.manifest.as_json(),
    }
