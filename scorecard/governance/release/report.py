"""A study's release in words: its stages, who has the traffic, and what needs attention."""

from collections.abc import Iterator, Mapping

from scorecard.base.wording import count, printable, series
from scorecard.document.blocks import Finding, Heading, Report, Tone
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.governance.ledger.chain import SHORT
from scorecard.governance.ledger.events import CanaryEvent, PromoteEvent
from scorecard.governance.ledger.report import VERDICTS
from scorecard.governance.release.canary import refused_files
from scorecard.governance.release.decision import report as decision
from scorecard.governance.release.decision.state import ReleaseState
from scorecard.governance.release.rollouts import Rollout, traffic_text
from scorecard.governance.release.status import SOON, Deadline, ReleaseStatus
from scorecard.metrics.formats import plain_number
from scorecard.plan.models.release import duration_text
from scorecard.selection.report.freezes import when

HOW_TO_TRIAGE = (
    "For each row, write yes or no under keep. For those that you keep, take all personal data out of the texts and "
    "write yes under deidentified."
)


def shares(by_model: Mapping[str, float]) -> str:
    parts = [
        f"{model} has {plain_number(share * 100)}%"
        for model, share in sorted(by_model.items(), key=lambda pair: pair[1])
    ]
    return f"{series(parts)} of the traffic." if parts else "No model has any traffic: it is off."


def stages(rollout: Rollout) -> Grid:
    began = {event.stage: event for event in rollout.events.of_kind(PromoteEvent)}
    verdicts = {event.stage: event.verdict for event in rollout.events.of_kind(CanaryEvent)}
    rows = []
    for number, stage in enumerate(rollout.stages, start=1):
        now = Cell("rolled back", tone="fail") if rollout.rolled_back else Cell("now", tone="winner")
        other = "passed" if number in began else "not needed" if number < rollout.stage else "not reached"
        rows.append(
            [
                Cell(str(number)),
                Cell(traffic_text(stage)),
                Cell(f"{stage.min_observations:,}" if stage.min_observations else "–"),
                Cell(duration_text(stage.min_seconds) if stage.min_seconds else "–"),
                now if number == rollout.stage else Cell(other),
                Cell(when(began[number].at) if number in began else "–"),
                Cell(VERDICTS[verdicts[number]] if number in verdicts else "–"),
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
    who, model = shares(status.routing.shares), moved.manifest.model_version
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


def warnings(status: ReleaseStatus, *, for_a_page: bool = False) -> Iterator[str]:
    if not status.is_file_current:
        fix = (
            "An engineer can write it again."
            if for_a_page
            else "scorecard release route writes it again, or says why not."
        )
        yield (
            f"The routing file, {printable(str(status.routing_file))}, is absent or not as the ledger has it, so the "
            f"traffic may be elsewhere. {fix}"
        )
    if (live := status.rollouts.live) and (rejection := live.rejection):
        yield f"{rejection.by} has rejected the live release's decision. It keeps its traffic until it is rolled back."
    for each in status.expiring:
        concerns = " That concerns a release that has traffic." if each.is_live else ""
        yield f"{each.what} {_time_left(each)}, on {each.on}.{concerns}"
    yield from (each.reason for each in refused_files.against_promoting(live)) if live else ()
    for rules, cases in status.to_triage:
        of = rules.rollout.route.model + ("" if for_a_page else f" (manifest {rules.rollout.digest[:SHORT]})")
        yield f"Still to triage: {count(len(cases), 'failed case')} of {of}."


def dates(status: ReleaseStatus) -> Grid:
    rows = [
        [
            Cell(each.what),
            Cell(str(each.on)),
            Cell(_time_left(each), tone=_tone_of(each)),
        ]
        for each in status.dates
    ]
    return of_words("What expires when", ("What", "Good through", "As of today"), rows)


def _tone_of(deadline: Deadline) -> str:
    if deadline.days_left < 0:
        return "fail"
    return "unverified" if deadline.days_left <= SOON else ""


def report_of(status: ReleaseStatus, state: ReleaseState | None) -> Report:
    """`state` is None where the study cannot be read."""
    decided, shown = state.decided if state else None, status.rollouts.current or status.rollouts.latest
    headline, detail = finding(status)
    said, grids, caveats = [detail, *warnings(status)], [*([stages(shown)] if shown else []), dates(status)], []
    if decided:
        said.append(str(decision.finding(decided)))
        grids += decision.tables(decided)
        caveats = [*decision.caveats(decided.decision, decided.approvals)]
    if state is None:
        said.append("The study cannot be read, so the decision is not shown. scorecard evaluate says why.")
    heading = Heading(status.rollouts.study, "Release", status.rollouts.study)
    return Report(
        heading, Finding(headline, "\n".join(filter(None, said))), [grid for grid in grids if grid.rows], caveats
    )


def in_brief(study: str, about: str, headline: str, detail: str = "") -> Report:
    return Report(Heading(study, about, study), Finding(headline, detail), [], [])
