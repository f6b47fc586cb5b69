"""A manifest in words, and what verifying its bundle found."""

from scorecard.base.wording import count, printable, series
from scorecard.document.blocks import Finding, Heading, Report
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.governance.ledger.chain import SHORT
from scorecard.governance.release.decision import disclosure_report, report
from scorecard.governance.release.manifest.verify import MOST_IN_A_REASON, Verification
from scorecard.governance.release.records import OFF, Manifest
from scorecard.governance.release.rollouts import traffic_text
from scorecard.selection.report.caveats import NO_SUBSTITUTE
from scorecard.selection.report.freezes import when

_MOST_FAULTS = 50
_RESULT_DIFFERS = "its result no longer works out as recorded; release verify on its bundle names the figures"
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
    deployed = " The deployed prompts, tools and settings are the approved ones." if has_deployed else ""
    detail = f"{checked}{deployed}\n{report.choice(decided)} {report.against_the_result(decided)}"
    grids = [
        manifest_table(manifest, str(found.digest)),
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
        rows.append([Cell(f"And {len(more):,} more, which the JSON result lists.")])
    return of_words("What works out differently", ("Difference",), rows)


def rollback_target(manifest: Manifest) -> str:
    if manifest.rollback != OFF:
        return f"{manifest.rollback.model}, as released by the manifest {str(manifest.rollback.manifest)[:SHORT]}"
    if fallback := manifest.fallback:
        return f"off: the plan's incumbent, {fallback.model}, gets all its traffic back"
    return "off: no model gets any traffic"


def _made_by(manifest: Manifest) -> str:
    version = manifest.scorecard_version
    return f"Scorecard {printable(version)}" if version else "Scorecard, whose version was not recorded"


def manifest_table(manifest: Manifest, digest: str) -> Grid:
    canary, incumbent = manifest.canary_plan, manifest.incumbent
    stages = series([traffic_text(each) for each in canary.stages], most=20) if canary else "The plan declares none."
    setup = [f"{kind}: {count(len(files), 'file')}" for kind, files in manifest.digests.setup.items()]
    rows = {"Model": Cell(manifest.model_version, note=manifest.candidate), "Deployed with": Cell("; ".join(setup))}
    if manifest.in_place:
        rows["Canary"] = Cell("None is needed: it has the traffic already.")
    else:
        rows |= {"Canary": Cell(stages), "The rest of the traffic": Cell(incumbent.model if incumbent else "no model")}
    if resumed := manifest.resumes:
        rows["Goes on from"] = Cell(f"The canary of manifest {resumed.manifest[:SHORT]}, at stage {resumed.stage}")
    differs, early = _RESULT_DIFFERS if manifest.rollback_result_differs else "", ""
    if manifest.verifies_until < manifest.valid_until:
        early = f"when its evidence ends; the decision runs to {manifest.valid_until}"
    rows |= {
        "Rollback target": Cell(rollback_target(manifest), note=differs),
        "Valid through": Cell(str(manifest.verifies_until), note=early),
        "Signed": Cell(when(manifest.at), note=f"entered by {manifest.entered_by}"),
        "Made by": Cell(_made_by(manifest)),
        "The ledger's head": Cell(manifest.ledger_head),
        "Digest": Cell(digest),
    }
    return of_words("The manifest", ("What", "As signed"), [[Cell(key), cell] for key, cell in rows.items()])
