"""Making the signed manifest of an approved decision."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from scorecard.base.columns import ERRORED
from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.version import scorecard_version
from scorecard.base.wording import printable, quoted
from scorecard.governance.ledger.chain import sha256
from scorecard.governance.ledger.clock import stamp
from scorecard.governance.ledger.context import StudyContext
from scorecard.governance.ledger.events import Event, ManifestEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.lookup import kept_files
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.obstacles import Obstacle, refuse_if_any
from scorecard.governance.release.canary.verdict import watched
from scorecard.governance.release.decision.state import (
    DecisionState,
    ReleaseState,
    acting,
    against_a_successor,
    against_releasing,
    the_decision,
)
from scorecard.governance.release.manifest import bundle as bundles
from scorecard.governance.release.manifest.bundle import Bundle, kept_bundle, read_bundle, write_bundle
from scorecard.governance.release.manifest.targets import Routes, Target, digest_in, routes_for
from scorecard.governance.release.manifest.verify import verify_bundle
from scorecard.governance.release.records import AS_DECIDED, OFF, Manifest
from scorecard.governance.release.rollouts import Rollout, rollouts_in
from scorecard.governance.release.routing_file import against_the_file
from scorecard.governance.steps import Decide, ShowStatus
from scorecard.plan.models.release import SETUP, sees_errors
from scorecard.readers.files import matches_glob
from scorecard.selection.outcome import Outcome
from scorecard.study import dsse
from scorecard.study.study_zip import laid_out
from scorecard.study.value_ranges import ranges_of

_ITS_MAKING = {"at", "entered_by", "ledger_head", "scorecard_version", "rollback_result_differs", "disclosure"}


class SignedManifest(NamedTuple):
    event: ManifestEvent | None  # None if the ledger had this manifest already
    rollout: Rollout


def make_manifest(
    governed: GovernedStudy,
    key: Ed25519PrivateKey,
    target: Target,
    output: Path,
) -> SignedManifest:
    """Nothing is recorded unless the bundle is written, and no new bundle stays unless it is recorded."""
    with ExitStack() as undo, acting(governed) as (context, state):
        made = _made(context, state, key, target)
        bundle = kept_bundle(context.tx, made.rollout)
        _check_is_apart(governed, output, bundle)
        if made.event:
            undo.enter_context(_removed_unless_recorded(output, bundle, governed.ledger, made.event))
        write_bundle(output, bundle)
        return made


@contextmanager
def _removed_unless_recorded(output: Path, bundle: Bundle, ledger: Ledger, event: Event) -> Iterator[None]:
    """It is signed, so it would verify, though the ledger knows nothing of it."""
    was_a_folder = os.path.isdir(output)  # noqa: PTH112 (Path's raises on a name that is too long)
    try:
        yield
    except BaseException:
        with suppress(OSError, ScorecardError), ledger.has_recorded(event) as is_recorded:
            if not is_recorded and read_bundle(output) == bundle:
                (shutil.rmtree if output.is_dir() else os.remove)(output)
                if was_a_folder:
                    output.mkdir()
        raise


def _check_is_apart(governed: GovernedStudy, output: Path, bundle: Bundle) -> None:
    """Under one of the plan's globs, its copies would count as more trials, or void the decision."""
    if not (governed.path and governed.plan and governed.release):
        return
    plan, written = governed.plan, [""] if output.suffix.lower() == ".zip" else bundle.files
    own = (getattr(governed.release, kind) for kind in SETUP)
    named = chain(plan.envelopes, plan.labels, plan.subject, *own, *(source.path or () for source in plan.trials))
    places = [Path(os.path.realpath(output / name)).as_posix() for name in written]
    for pattern in named:
        whole = Path(os.path.normpath(Path(glob.escape(os.path.realpath(governed.path.parent)), pattern))).as_posix()
        whole += "/**" if pattern == glob.escape(pattern) else ""  # it may name a folder
        if any(matches_glob(place, whole) for place in places):
            cause = f"the plan's {quoted(pattern)} would match what is written there."
            raise refusal(printable(str(output)), f"{cause} Write the bundle outside of that.")


def _made(context: StudyContext, state: ReleaseState, key: Ed25519PrivateKey, target: Target) -> SignedManifest:
    tx, decided, rollouts = context.tx, the_decision(state), state.rollouts
    refuse_if_any(against_releasing(state))
    public, last = dsse.public_of(key), rollouts.latest
    if last and last.stage and last.manifest.decision == decided.digest:
        refuse_if_any(_against_another(last, public, target))
        return SignedManifest(None, last)
    refuse_if_any([*against_a_successor(state, decided.decision), *against_the_file(tx.ledger, rollouts)])
    files, routes = _files(tx, decided), routes_for(tx, state, target, public)
    refuse_if_any(_against_the_canary(state, routes))
    manifest = _manifest(tx, state, next(iter(files)), routes)
    if last and last.made.key == public and _are_alike(last.manifest, manifest) and not rollouts.has_moved_since(last):
        return SignedManifest(None, last)
    subjects = {name: sha256(data) for name, data in files.items()}
    signed = dsse.sign(dsse.Statement(subjects, dsse.MANIFEST, manifest.as_json()), key)
    bundle = Bundle(dict(sorted((files | {bundles.MANIFEST_FILE: signed}).items())))
    faults = verify_bundle(bundle, public, tx.ledger.today).faults
    refuse_if_any(Obstacle(each.code, f"The bundle would not verify: {each.reason}", ShowStatus()) for each in faults)
    study = cast(Outcome, state.review.now.outcome).study
    event = context.record(
        ManifestEvent(
            **context.header(),
            manifest=sha256(signed),
            model_version=manifest.model_version,
            key=public,
            statement=tx.keep_document(manifest),
            files={name: tx.keep(content) for name, content in bundle.files.items()},
            ranges=ranges_of(study),
            scales={name: metric.scoring_scale for name, metric in study.rules.metrics.items()},
            rates=[name for name, metric in study.rules.metrics.items() if metric.is_rate],
        )
    )
    return SignedManifest(event, rollouts_in(tx, rollouts.study).all[-1])


def _are_alike(one: Manifest, other: Manifest) -> bool:
    return one.model_dump(exclude=_ITS_MAKING) == other.model_dump(exclude=_ITS_MAKING)


def _against_another(started: Rollout, key: str, target: Target) -> Iterator[Obstacle]:
    """Once it has had traffic, a manifest can only be written out again."""
    back = started.manifest.rollback
    asked = digest_in(read_bundle(target)) if isinstance(target, Path) else target
    if key != started.made.key or asked not in (None, back if back == OFF else back.manifest):
        reason = "This decision's manifest has had traffic, so its key and its rollback target cannot change."
        yield Obstacle("manifest_in_use", reason, Decide())


def _files(tx: Transaction, decided: DecisionState) -> dict[str, bytes]:
    """The plan first."""
    study, digests = laid_out(*kept_files(tx, decided.event)), decided.decision.digests
    own = {
        bundles.DECISION_FILE: decided.digest,
        bundles.RESULT_FILE: digests.result,
        bundles.CHECKLIST_FILE: digests.checklist,
    }
    files = {f"{bundles.STUDY_FOLDER}/{name}": data for name, data in study.items()}
    return files | {name: tx.file(digest) for name, digest in own.items()}


def _against_the_canary(state: ReleaseState, routes: Routes) -> Iterator[Obstacle]:
    if not (canary := state.release and state.release.canary) or routes.in_place:
        return
    if routes.incumbent and not canary.margins:
        reason = f"{routes.incumbent.model} has the traffic, and the plan's canary has no margins against it. Add some."
        yield Obstacle("no_margins", reason, ShowStatus())
    limited = (each for each in watched(canary, state.governed.rules.metrics) if each.limits)
    if not (routes.incumbent or ERRORED in canary.never or any(sees_errors(each, each.name) for each in limited)):
        reason = (
            "No model has the traffic, so margins do not apply, and no limit would notice errors. Give success one."
        )
        yield Obstacle("no_limits", reason, ShowStatus())


def _manifest(tx: Transaction, state: ReleaseState, plan_file: str, routes: Routes) -> Manifest:
    decided, canary = the_decision(state), state.release and state.release.canary
    decision = decided.decision
    return Manifest(
        **decision.model_dump(include={*AS_DECIDED}),
        at=stamp(tx.ledger.clock()),
        entered_by=tx.ledger.actor(),
        verifies_until=decision.last_good_day,
        decision=decided.digest,
        plan_file=plan_file,
        approvals=list(decided.approvals),
        ledger_head=tx.events[-1].digest,
        canary=canary.model_dump(mode="json", exclude_defaults=True) if canary else None,
        scorecard_version=scorecard_version(),
        disclosure=decided.disclosure,
        **routes._asdict(),
    )
