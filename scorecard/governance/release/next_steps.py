"""What to do next in a release."""

from scorecard.governance.obstacles import Obstacle
from scorecard.governance.release.canary import refused_files
from scorecard.governance.release.decision.state import ReleaseState
from scorecard.governance.release.moves import against_promoting
from scorecard.governance.release.rollouts import Rollout, Rollouts
from scorecard.governance.steps import Observe, Promote, RollBack


def next_steps(state: ReleaseState) -> list[Obstacle]:
    left, live, decided = against_promoting(state), state.rollouts.live, state.decided
    if live and decided and decided.has_traffic and not live.rollback_verdict and decided.state != "approved":
        step = RollBack(None if live is state.rollouts.last_moved else live.digest)
        keeps = Obstacle("still_live", f"{live.route.model} keeps its traffic until you roll it back.", step)
        return [*left, keeps] if decided.state == "void" else [keeps, *left]
    return left or first_step(rollout := state.rollouts.all[-1]) or after_a_verdict(rollout)


def first_step(rollout: Rollout) -> list[Obstacle]:
    return [Obstacle("ready", "It is ready for traffic.", Promote())] if rollout.stages and not rollout.stage else []


def after_a_move(rollouts: Rollouts) -> list[Obstacle]:
    is_running = rollouts.live and not rollouts.live.is_at_last_stage
    return [Obstacle("no_verdict", "Collect the observations of both models.", Observe())] if is_running else []


def after_a_verdict(rollout: Rollout) -> list[Obstacle]:
    if rollout.rollback_verdict and not rollout.rolled_back:
        return [Obstacle("rollback_verdict", "It keeps its traffic until you roll it back.", RollBack())]
    if rollout.is_over or rollout.is_at_last_stage or not rollout.latest_verdict:
        return []
    if rollout.latest_verdict.verdict == "promote":
        return [*refused_files.against_promoting(rollout)] or [
            Obstacle("ready", "It is ready for the next stage.", Promote())
        ]
    return [Obstacle("verdict_hold", "Add what is lacking, or more observations, and look again.", Observe())]
