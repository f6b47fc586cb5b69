"""Who has the traffic beside a new release, and who gets it on a rollback."""

from pathlib import Path
from typing import Literal, NamedTuple

from scorecard.base.version import scorecard_version
from scorecard.governance.ledger.chain import SHORT, digest_of, sha256
from scorecard.governance.ledger.records import Route
from scorecard.governance.ledger.store import Transaction
from scorecard.governance.obstacles import Obstacle, RefusedError
from scorecard.governance.release.decision.state import ReleaseState, resumed_by, the_decision
from scorecard.governance.release.manifest.bundle import MANIFEST_FILE, Bundle, kept_bundle, read_bundle
from scorecard.governance.release.manifest.verify import Verification, verify_bundle
from scorecard.governance.release.records import OFF, Decision, Resumption
from scorecard.governance.release.rollouts import Rollout, Rollouts
from scorecard.governance.steps import Decide, MakeManifest

Target = Path | Literal["off"] | None  # None is whoever had the traffic before this model


class Routes(NamedTuple):
    """The fields of a manifest that say who else has, or would get, the traffic."""

    incumbent: Route | None
    in_place: bool
    rollback: Route | Literal["off"]
    fallback: Route | None
    rollback_result_differs: bool
    resumes: Resumption | None


def routes_for(tx: Transaction, state: ReleaseState, target: Target, key: str) -> Routes:
    decision, rollouts = the_decision(state).decision, state.rollouts
    declared = state.governed.rules.incumbent
    named, differs = None, False
    if isinstance(target, Path):
        named, differs = _verified(tx, rollouts, read_bundle(target), key)
    if resumed := resumed_by(decision, rollouts):
        incumbent = resumed.manifest.incumbent
    elif rollouts.last_move:
        incumbent = rollouts.serving
    elif named and declared in (None, named.candidate):
        incumbent = named
    else:
        incumbent = Route(model=declared, candidate=declared) if declared else None
    in_place = _is_in_place(decision, incumbent)
    before = (
        incumbent if not (in_place or resumed) else rollouts.rollback_route(rollouts.live) if rollouts.live else None
    )
    if target is None and before and before.manifest:
        if (earlier := rollouts.anywhere(before.manifest)) is None:
            raise _no_target(f"The release of {before.model} is not in this ledger. Name its bundle.")
        named, differs = _verified(tx, rollouts, kept_bundle(tx, earlier), key)
    if named and named.model == decision.model_version:
        raise _no_target(f"{named.model} cannot be rolled back to itself.")
    # Off switches off only what a manifest released.
    fallback = named or (before if before and not before.manifest else None)
    return Routes(
        None if in_place else incumbent, in_place, named or OFF, fallback, differs, _resumption(resumed, state)
    )


def _resumption(resumed: Rollout | None, state: ReleaseState) -> Resumption | None:
    """At the last of the plan's stages that gives it no more traffic than it has, or else at the first."""
    if resumed is None:
        return None
    canary, traffic = state.release and state.release.canary, resumed.stages[resumed.stage - 1].traffic
    reached = sum(stage.traffic <= traffic for stage in canary.stages) if canary else 0
    return Resumption(manifest=resumed.digest, stage=max(reached, 1))


def digest_in(bundle: Bundle) -> str:
    return sha256(bundle.files.get(MANIFEST_FILE, b""))


def _no_target(reason: str) -> RefusedError:
    return RefusedError(Obstacle("rollback_target_unverified", reason, MakeManifest(needs_rollback_target=True)))


def _verified(tx: Transaction, rollouts: Rollouts, bundle: Bundle, key: str) -> tuple[Route, bool]:
    """Its route, and whether its result differs now. The ledger's key for it counts, which may have been replaced."""
    known = rollouts.anywhere(digest := digest_in(bundle))
    found = verify_bundle(bundle, known.made.key if known else key, tx.ledger.today)
    faults = found.faults
    if _is_corrected(found, is_known=known is not None):
        faults = [each for each in faults if each not in found.from_the_result]
    reasons = [each.reason for each in faults]
    if known and rollouts.is_withdrawn(known.route):
        reasons.append("Its model was rolled back, or must be.")
    elif known and known.rejection:
        reasons.append(f"{known.rejection.by} rejected its decision.")
    elif known and not known.is_at_last_stage:
        reasons.append("It never reached all traffic.")
    if reasons or found.manifest is None:
        raise _no_target(f"The manifest {digest[:SHORT]} cannot be rolled back to. {' '.join(reasons)}")
    return found.manifest.route(digest), bool(found.from_the_result)


def _is_corrected(found: Verification, *, is_known: bool) -> bool:
    """Whether a change to Scorecard can explain another result. That must not cost a team its way back.

    A manifest in the ledger verified when it was made. Any other must at least be from another version.
    """
    return found.manifest is not None and (is_known or found.manifest.scorecard_version != scorecard_version())


def _is_in_place(decision: Decision, incumbent: Route | None) -> bool:
    """Keeping what runs today, under the same name, moves no traffic. So there is nothing for a canary to compare."""
    if incumbent is None or incumbent.model != decision.model_version:
        return False
    if incumbent.candidate == decision.candidate and incumbent.setup in (None, digest_of(decision.digests.setup)):
        return True
    reason = (
        f"{incumbent.model} has the traffic already, as another candidate or with other prompts, tools or settings, "
        f"and a gateway could not tell the two apart. Give it a version of its own, such as {incumbent.model}+2."
    )
    raise RefusedError(Obstacle("same_model_version", reason, Decide()))
