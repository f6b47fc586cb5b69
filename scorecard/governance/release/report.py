"""A release in words: its manifest, its stages, who has the traffic, and what has happened."""

from collections.abc import Iterator, Mapping
from typing import Any

from scorecard.base.wording import count, printable, series
from scorecard.document.blocks import Finding, Tone
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.governance.ledger import history
from scorecard.governance.ledger.chain import Event
from scorecard.governance.release import records
from scorecard.governance.release.canary import refused_files
from scorecard.governance.release.records import OFF, Manifest
from scorecard.governance.release.rollouts import SHORT, Rollout
from scorecard.governance.release.status import SOON, Deadline, ReleaseStatus
from scorecard.metrics.formats import plain_number
from scorecard.plan.models.release import Stage, duration_text
from scorecard.selection.report.freezes import when

VERDICTS = {"promote": "promote", "hold": "hold", "rollback": "roll back"}
_RESULT_DIFFERS = "its result no longer works out as recorded; release verify on its bundle names the figures"
HOW_TO_TRIAGE = (
    "For each row, write yes or no under keep. For those that you keep, take all personal data out of the texts and "
    "write yes under deidentified."
)


def traffic(stage: Stage) -> str:
    return f"{plain_number(stage.traffic)}%"


def shares(by_model: Mapping[str, float]) -> str:
    parts = [
        f"{model} has {plain_number(share * 100)}%"
        for model, share in sorted(by_model.items(), key=lambda pair: pair[1])
    ]
    return f"{series(parts)} of the traffic." if parts else "No model has any traffic: it is off."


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
    how = series([traffic(each) for each in canary.stages], most=20) if canary else "The plan declares none."
    early = f"when its evidence ends; the decision runs to {manifest.valid_until}"
    early *= manifest.verifies_until < manifest.valid_until
    setup = [f"{kind}: {count(len(files), 'file')}" for kind, files in manifest.digests.setup.items()]
    rows = {
        "Model": Cell(manifest.model_version, note=manifest.candidate),
        "Deployed with": Cell("; ".join(setup)),
        "Canary": Cell("None is needed: it has the traffic already." if manifest.in_place else how),
        **(
            {} if manifest.in_place else {"The rest of the traffic": Cell(incumbent.model if incumbent else "no model")}
        ),
        **(
            {
                "Goes on from": Cell(
                    f"The canary of manifest {manifest.resumes.manifest[:SHORT]}, at stage {manifest.resumes.stage}"
                )
            }
            if manifest.resumes
            else {}
        ),
        "Rollback target": Cell(
            rollback_target(manifest), note=_RESULT_DIFFERS if manifest.rollback_result_differs else ""
        ),
        "Valid through": Cell(str(manifest.verifies_until), note=early),
        "Signed": Cell(when(manifest.at), note=f"entered by {manifest.entered_by}"),
        "Made by": Cell(_made_by(manifest)),
        "The ledger's head": Cell(manifest.ledger_head),
        "Digest": Cell(digest),
    }
    return of_words("The manifest", ("What", "As signed"), [[Cell(key), cell] for key, cell in rows.items()])


def stages(rollout: Rollout) -> Grid:
    began = {event.data["stage"]: event for event in rollout.of_kind(records.PROMOTE)}
    verdicts = {event.data["stage"]: event.data["verdict"] for event in rollout.of_kind(records.CANARY)}
    rows = []
    for number, stage in enumerate(rollout.stages, start=1):
        now = Cell("rolled back", tone="fail") if rollout.rolled_back else Cell("now", tone="winner")
        other = "passed" if number in began else "not needed" if number < rollout.stage else "not reached"
        rows.append(
            [
                Cell(str(number)),
                Cell(traffic(stage)),
                Cell(f"{stage.min_observations:,}" if stage.min_observations else "–"),
                Cell(duration_text(stage.min_seconds) if stage.min_seconds else "–"),
                now if number == rollout.stage else Cell(other),
                Cell(when(began[number].at) if number in began else "–"),
                Cell(VERDICTS.get(verdicts.get(number, ""), "–")),
            ]
        )
    header = ("Stage", "Traffic", "Observations, at least", "Time, at least", "State", "Began", "Latest verdict")
    return of_words(f"The stages of {rollout.manifest.model_version}", header, rows)


def after_a_rollback(status: ReleaseStatus) -> str:
    to = status.rollouts.live and status.rollouts.rollback_route(status.rollouts.live)
    return f"A rollback gives the traffic to {to.model}." if to else "A rollback leaves no model any traffic."


def finding(status: ReleaseStatus) -> Finding:
    rollouts, live = status.rollouts, status.rollouts.live
    if status.routing is None or (moved := rollouts.last_moved) is None:
        ready = f"The manifest of {rollouts.latest.manifest.model_version} is signed." if rollouts.latest else ""
        return Finding("Nothing is live.", ready)
    who, model = shares(status.routing["shares"]), moved.manifest.model_version
    if live and live.rollback_verdict:
        return Finding(
            f"{live.manifest.model_version} must be rolled back.",
            f"{who} The verdict is event {live.rollback_verdict.number}.",
        )
    if moved.rolled_back:
        return Finding(f"{model} was rolled back.", who)
    if moved.is_at_last_stage:
        return Finding(f"{model} is live, with all traffic.", after_a_rollback(status))
    return Finding(f"{model} is in its canary, at stage {moved.stage} of {len(moved.stages)}.", who)


def tone(status: ReleaseStatus) -> Tone:
    moved, live = status.rollouts.last_moved, status.rollouts.live
    if (moved and moved.is_over) or (live and live.rollback_verdict):
        return "stop"
    return "answer" if moved and moved.is_at_last_stage else "caution"


def _time_left(due: Deadline) -> str:
    if due.days_left < 0:
        return f"ended {count(-due.days_left, 'day')} ago"
    return f"ends in {count(due.days_left, 'day')}" if due.days_left else "ends today"


def warnings(status: ReleaseStatus) -> Iterator[str]:
    if not status.is_file_current:
        yield (
            f"The routing file, {printable(str(status.routing_file))}, is absent or not as the ledger has it, so the "
            "traffic may be elsewhere. scorecard release route writes it again, or says why not."
        )
    if (live := status.rollouts.live) and (rejection := live.rejection):
        yield f"{rejection.by} has rejected the live release's decision. It keeps its traffic until it is rolled back."
    for each in status.expiring:
        yield f"{each.what} {_time_left(each)}, on {each.on}." + (
            " That concerns a release that has traffic." * each.is_live
        )
    yield from (each.reason for each in refused_files.against_promoting(live)) if live else ()
    for watch, cases in status.to_triage:
        of = f"{watch.rollout.route.model} (manifest {watch.rollout.digest[:SHORT]})"
        yield f"Still to triage: {count(len(cases), 'failed case')} of {of}."


def dates(status: ReleaseStatus) -> Grid:
    rows = [
        [
            Cell(each.what),
            Cell(str(each.on)),
            Cell(_time_left(each), tone="fail" if each.days_left < 0 else "unverified" * (each.days_left <= SOON)),
        ]
        for each in status.dates
    ]
    return of_words("What expires when", ("What", "Good through", "As of today"), rows)


def what(event: Event) -> str:
    data = event.data
    match event.kind:
        case history.DECISION:
            return f"{data['by']} chose {data['candidate']}: decision {data['decision'][:SHORT]}."
        case records.APPROVAL:
            said = data["approval"]
            did = "approved" if said["verdict"] == "approve" else "rejected"
            return f"{said['by']} {did} decision {said['decision'][:SHORT]} for {said['role']} ({said['identity']})."
        case records.MANIFEST:
            return f"Signed manifest {data['manifest'][:SHORT]}, of {data['model_version']}."
        case records.CANARY:
            return f"The verdict on stage {data['stage']}: {VERDICTS[data['verdict']]}."
        case records.PROMOTE:
            return f"Promoted {data['model_version']} to stage {data['stage']}: {plain_number(data['traffic'])}%."
        case records.ROUTE:
            return "Wrote the routing file again."
        case records.REFUSED_FILE:
            return f"Refused the observations in {data['file']}."
        case records.WITHDRAWAL:
            return f"{data['by']} withdrew {data['file']}: {' '.join(data['reason'].split())}"
        case records.ROLLBACK:
            return f"Rolled {data['model_version']} back from stage {data['stage']}. {data['reason']}".strip()
    return f"{data['by']} triaged failed cases: {len(data['keep']):,} kept, {len(data['drop']):,} dropped."


def _of_rollout(rollout: Rollout) -> dict[str, Any]:
    return {
        "manifest": rollout.digest,
        "candidate": rollout.manifest.candidate,
        "model_version": rollout.manifest.model_version,
        "stage": rollout.stage,
        "stages": [each.traffic for each in rollout.stages],
        "verdict": "rollback" if rollout.rollback_verdict else rollout.judged and rollout.judged.data["verdict"],
    }


def as_record(status: ReleaseStatus) -> dict[str, Any]:
    live = status.rollouts.live
    return {
        "live": live and _of_rollout(live),
        "routing": status.routing,
        "routing_file": str(status.routing_file),
        "routing_file_is_current": status.is_file_current,
        "dates": [each._asdict() | {"on": str(each.on), "is_soon": each.days_left <= SOON} for each in status.dates],
        "to_triage": sum(len(each.cases) for each in status.to_triage),
        "refused_files": [
            {"event": each.number, "file": each.data["file"]} for each in (live.refused_files if live else [])
        ],
    }
