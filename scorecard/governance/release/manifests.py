"""Making the signed manifest of an approved decision."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple, cast

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from scorecard.analysis.canary import watched
from scorecard.governance import snapshots
from scorecard.governance.chain import Event, as_bytes, digest_of, sha256
from scorecard.governance.clock import stamp
from scorecard.governance.ledger import Book, Ledger
from scorecard.governance.project import Project
from scorecard.governance.release import bundle as bundles
from scorecard.governance.release.bundle import Bundle, kept_bundle, read_bundle
from scorecard.governance.release.deciding import Describe
from scorecard.governance.release.records import MANIFEST, OFF, Decision, Manifest, Route
from scorecard.governance.release.refusals import DECIDE, MAKE_MANIFEST, ROLL_BACK, STATUS, RefusedError, refuse_if_any
from scorecard.governance.release.rollouts import SHORT, Rollout, Rollouts, rollouts_in
from scorecard.governance.release.setup import against_the_setup
from scorecard.governance.release.standing import Decided, Standing, acting, against_releasing, the_decision
from scorecard.governance.release.verifying import verify
from scorecard.governance.review.gate import Obstacle
from scorecard.governance.turn import Turn
from scorecard.selection.outcome import Outcome
from scorecard.sources import dsse
from scorecard.sources.study_zip import laid_out
from scorecard.study.value_ranges import ranges_of

Target = Path | Literal["off"] | None  # None is the release that has the traffic, or else off
_ITS_MAKING = {"at", "entered_by", "ledger_head"}


class Made(NamedTuple):
    event: Event | None  # None if the ledger had this manifest already
    rollout: Rollout


def make_manifest(
    ledger: Ledger,
    project: Project,
    key: Ed25519PrivateKey,
    target: Target,
    describe: Describe,
    write: Callable[[Bundle], None],
) -> Made:
    """Nothing is recorded unless the bundle is written."""
    with acting(ledger, project) as (turn, standing):
        made = _made(turn, standing, key, target, describe)
        write(kept_bundle(turn.book, made.rollout))
        return made


def _made(turn: Turn, standing: Standing, key: Ed25519PrivateKey, target: Target, describe: Describe) -> Made:
    book, decided, rollouts = turn.book, the_decision(standing), standing.rollouts
    refuse_if_any(against_releasing(standing, book.ledger.today))
    refuse_if_any(against_the_setup(turn.around, decided.decision.candidate))
    public, last = dsse.public_of(key), rollouts.latest
    if last and last.stage and last.manifest.decision == decided.digest:
        refuse_if_any(_against_another(last, public, target))
        return Made(None, last)
    if (live := rollouts.live) and (live.condemned or not live.is_at_last_stage):
        reason = f"The canary of {live.manifest.model_version} still has traffic. Roll it back first."
        raise RefusedError(Obstacle("canary_running", reason, ROLL_BACK))
    files = _files(book, decided)
    manifest = _manifest(book, standing, next(iter(files)), _rollback(book, rollouts, target, public, describe))
    if (
        last
        and last.made.data["key"] == public
        and _are_alike(last.manifest, manifest)
        and not rollouts.has_moved_since(last)
    ):
        return Made(None, last)
    subjects = {name: sha256(data) for name, data in files.items()}
    signed = dsse.sign(dsse.Statement(subjects, dsse.MANIFEST, manifest.as_json()), key)
    bundle = Bundle(dict(sorted((files | {bundles.MANIFEST_FILE: signed}).items())))
    faults = verify(bundle, public, book.ledger.today, describe).faults
    refuse_if_any(Obstacle(each.code, f"The bundle would not verify: {each.reason}", STATUS) for each in faults)
    study = cast(Outcome, standing.review.now.outcome).study
    data = {
        "manifest": sha256(signed),
        "model_version": manifest.model_version,
        "key": public,
        "statement": book.keep(as_bytes(manifest.as_json())),
        "files": {name: book.keep(content) for name, content in bundle.files.items()},
        "ranges": ranges_of(study),
        "rates": [name for name, metric in study.rules.metrics.items() if metric.is_rate],
    }
    event = turn.record(MANIFEST, data)
    return Made(event, rollouts_in(book, rollouts.study).all[-1])


def _are_alike(one: Manifest, other: Manifest) -> bool:
    return one.model_dump(exclude=_ITS_MAKING) == other.model_dump(exclude=_ITS_MAKING)


def _against_another(started: Rollout, key: str, target: Target) -> Iterator[Obstacle]:
    """Once it has had traffic, a manifest can only be written out again."""
    back = started.manifest.rollback
    asked = sha256(read_bundle(target).files.get(bundles.MANIFEST_FILE, b"")) if isinstance(target, Path) else target
    if key != started.made.data["key"] or asked not in (None, back if back == OFF else back.manifest):
        reason = "This decision's manifest has had traffic, so its key and its rollback target cannot change."
        yield Obstacle("manifest_in_use", reason, DECIDE)


def _files(book: Book, decided: Decided) -> dict[str, bytes]:
    """The plan first."""
    study, digests = laid_out(*snapshots.files_of(book, decided.event)), decided.decision.digests
    own = {
        bundles.DECISION_FILE: decided.digest,
        bundles.RESULT_FILE: digests.result,
        bundles.CHECKLIST_FILE: digests.checklist,
    }
    files = {f"{bundles.STUDY_FOLDER}/{name}": data for name, data in study.items()}
    return files | {name: book.file(digest) for name, digest in own.items()}


def _rollback(book: Book, rollouts: Rollouts, target: Target, key: str, describe: Describe) -> Route | Literal["off"]:
    serving = rollouts.serving
    if target == OFF or (target is None and not (serving and serving.manifest)):
        return OFF
    way_out = (*MAKE_MANIFEST, "--rollback-to", "<bundle|off>")
    if isinstance(target, Path):
        bundle = read_bundle(target)
    elif rollouts.live:
        bundle = kept_bundle(book, rollouts.live)
    else:
        reason = "The release that has the traffic is not in this ledger. Name its bundle to roll back to."
        raise RefusedError(Obstacle("rollback_target_unverified", reason, way_out))
    digest = sha256(bundle.files.get(bundles.MANIFEST_FILE, b""))
    # Any study's, since a new task starts a new one. A key that signed then may have been replaced since.
    studies = {event.study for event in book.events if event.kind == MANIFEST and event.data["manifest"] == digest}
    known = next((rollouts_in(book, study).find(digest) for study in studies), None)
    found = verify(bundle, known.made.data["key"] if known else key, book.ledger.today, describe)
    reasons = [each.reason for each in found.faults]
    if known and (known.is_over or not known.is_at_last_stage):
        reasons.append("It was rolled back, or must be." if known.is_over else "It never reached all traffic.")
    if reasons or found.manifest is None:
        reason = f"The manifest {digest[:SHORT]} cannot be rolled back to. {' '.join(reasons)}"
        raise RefusedError(Obstacle("rollback_target_unverified", reason, way_out))
    return found.manifest.route(digest)


def _manifest(book: Book, standing: Standing, plan_file: str, rollback: Route | Literal["off"]) -> Manifest:
    decided, rules = the_decision(standing), standing.review.now.project.rules
    decision, canary = decided.decision, standing.release and standing.release.canary
    incumbent = standing.rollouts.serving
    if standing.rollouts.last_move is None:
        declared = Route(model=rules.incumbent, candidate=rules.incumbent) if rules.incumbent else None
        incumbent = declared if rollback == OFF else rollback
    in_place = _is_in_place(decision, incumbent)
    if canary and not in_place:
        if incumbent and not canary.margins:
            reason = f"{incumbent.model} has the traffic, and the plan's canary has no margins against it. Add some."
            raise RefusedError(Obstacle("no_margins", reason, STATUS))
        if not incumbent and not any(each.limits for each in watched(canary, rules.metrics)):
            reason = "No model has the traffic and no metric has a limit, so the canary could judge nothing. Add one."
            raise RefusedError(Obstacle("no_limits", reason, STATUS))
    return Manifest(
        **decision.model_dump(include={"task", "version", "candidate", "model_version", "valid_until", "digests"}),
        at=stamp(book.ledger.clock()),
        entered_by=book.ledger.actor(),
        decision=decided.digest,
        plan_file=plan_file,
        approvals=list(decided.approvals),
        ledger_head=book.events[-1].digest,
        canary=canary.model_dump(mode="json", exclude_defaults=True) if canary else None,
        incumbent=None if in_place else incumbent,
        in_place=in_place,
        rollback=rollback,
    )


def _is_in_place(decision: Decision, incumbent: Route | None) -> bool:
    """Keeping what runs today moves no traffic, so there is nothing for a canary to compare."""
    if incumbent is None:
        return False
    if incumbent.manifest is None and incumbent.candidate == decision.candidate:
        return True
    if incumbent.model != decision.model_version:
        return False
    if (incumbent.candidate, incumbent.setup) == (decision.candidate, digest_of(decision.digests.setup)):
        return True
    reason = (
        f"{incumbent.model} has the traffic already, as another candidate or with other prompts, tools or settings, "
        f"and a gateway could not tell the two apart. Give it a version of its own, such as {incumbent.model}+2."
    )
    raise RefusedError(Obstacle("same_model_version", reason, DECIDE))
