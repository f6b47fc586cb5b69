"""What to do next, for each command to print."""

from scorecard.governance.ledger.store import Ledger
from scorecard.governance.obstacles import MOVE_ON, OBSERVE, ROLL_BACK
from scorecard.governance.release.canary import refused_files
from scorecard.governance.release.decision.state import ReleaseState
from scorecard.governance.release.moves import against_promoting
from scorecard.governance.release.rollouts import SHORT, Rollout, Rollouts
from scorecard.governance.review.gate import Obstacle


def next_steps(standing: ReleaseState, ledger: Ledger) -> list[Obstacle]:
    left, live, decided = against_promoting(standing, ledger), standing.rollouts.live, standing.decided
    if live and decided and decided.has_traffic and not live.rollback_verdict and decided.state != "approved":
        command = ROLL_BACK if live is standing.rollouts.last_moved else (*ROLL_BACK, "--manifest", live.digest[:SHORT])
        keeps = Obstacle("still_live", f"{live.route.model} keeps its traffic until you roll it back.", command)
        return [*left, keeps] if decided.state == "void" else [keeps, *left]
    return left or first_step(rollout := standing.rollouts.all[-1]) or after_a_verdict(rollout)


def first_step(rollout: Rollout) -> list[Obstacle]:
    return [Obstacle("ready", "It is ready for traffic.", MOVE_ON)] if rollout.stages and not rollout.stage else []


def after_a_move(rollouts: Rollouts) -> list[Obstacle]:
    is_running = rollouts.live and not rollouts.live.is_at_last_stage
    return [Obstacle("no_verdict", "Collect the observations of both models.", OBSERVE)] if is_running else []


def after_a_verdict(rollout: Rollout) -> list[Obstacle]:
    if rollout.rollback_verdict and not rollout.rolled_back:
        return [Obstacle("rollback_verdict", "It keeps its traffic until you roll it back.", ROLL_BACK)]
    if rollout.is_over or rollout.is_at_last_stage or not rollout.judged:
        return []
    if rollout.judged.data["verdict"] == "promote":
        return [*refused_files.against_promoting(rollout)] or [
            Obstacle("ready", "It is ready for the next stage.", MOVE_ON)
        ]
    return [Obstacle("verdict_hold", "Add what is lacking, or more observations, and look again.", OBSERVE)]
