"""The Release page's parts: moving the traffic, adding observations, and the canary's figures."""

import os
from contextlib import suppress

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.wording import count, printable
from scorecard.dashboard import choices, show
from scorecard.dashboard.governance import auth, engineer, ledger, strip
from scorecard.dashboard.kept import downloads
from scorecard.governance.ledger.chain import SHORT
from scorecard.governance.ledger.events import ManifestEvent, RefusedFileEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.history import History, history_of
from scorecard.governance.ledger.lookup import find_study
from scorecard.governance.ledger.report import what
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.progress import OUTDATED, Progress, without_the_study
from scorecard.governance.release import moves
from scorecard.governance.release.canary import chart as figures
from scorecard.governance.release.canary import failed_texts, refused_files, report, triage
from scorecard.governance.release.canary.findings import CanaryFindings
from scorecard.governance.release.canary.observe import observe
from scorecard.governance.release.decision.state import ReleaseState
from scorecard.governance.release.report import HOW_TO_TRIAGE
from scorecard.governance.release.rollouts import Rollout, Rollouts, traffic_text
from scorecard.governance.release.status import ReleaseStatus, read_status
from scorecard.readers.tables.writing import as_csv

_MOST_CHARTS = 8
_WITHOUT_ITS_PLAN = "It cannot be promoted without its plan and its trials."


def status_of(book: Ledger) -> ReleaseStatus:
    earlier: ReleaseStatus | None = st.session_state.get("release-status")
    st.session_state["release-status"] = status = read_status(book, _study_in(book), earlier)
    return status


def _study_in(book: Ledger) -> str:
    """What is live matters most when the plan cannot be read, or is not at hand. The ledger alone says it."""
    governed = ledger.chosen()
    with book.reading() as tx:
        history = history_of(tx, governed) if governed else History("", [])
        released = list(dict.fromkeys(event.study for event in reversed(tx.events.of_kind(ManifestEvent))))
    if not released or history:
        return history.study
    served = released[0]
    with suppress(ScorecardError):
        served = find_study(book, os.environ.get(bundled.STUDY_VARIABLE) or None)
    show.note("This is what the ledger says. It does not concern any study that the other pages show.")
    return choices.one("The ledger's study", released, "release-study", served if served in released else released[0])


def read_progress(status: ReleaseStatus) -> tuple[Progress, str]:
    """With why the release cannot be promoted. No fault of the study may take the rollback away."""
    governed, rollouts = ledger.chosen(), status.rollouts
    if governed is None:
        return without_the_study(rollouts), _WITHOUT_ITS_PLAN
    progress, state = strip.read(governed)
    if isinstance(state, ReleaseState):
        if state.rollouts.study != rollouts.study:
            return without_the_study(rollouts), _WITHOUT_ITS_PLAN
        return progress, " ".join(each.reason for each in moves.against_promoting(state))
    why_not = "It cannot be promoted while the study on disk is not the one shown."
    if progress is not OUTDATED:
        why_not = str(state or "It cannot be promoted while the checklist cannot be read.")
    return without_the_study(rollouts, progress), why_not


def controls(book: Ledger, status: ReleaseStatus, barred_by: str) -> None:
    """Keyed by the last move, so that a click is never taken for one on a later stage or release."""
    rollouts, live, latest = status.rollouts, status.rollouts.live, status.rollouts.all[-1]
    key = f"move:{rollouts.last_move and rollouts.last_move.number}"
    can_go_on = bool(latest.stages) and not latest.is_at_last_stage and not latest.is_over
    governed = ledger.chosen()
    why_not = str(auth.why_not_an_owner() or barred_by) if can_go_on else ""
    with st.container(horizontal=True):
        promotes = can_go_on and _promotion(latest, f"{key}:{latest.digest}", is_barred=bool(why_not))
        reason = _rollback(rollouts, live, key) if live and live is rollouts.current else None
    show.note(why_not)
    if live and live is not rollouts.current:
        with st.expander(show.label(f"If {live.route.model} must go too")):
            show.text(f"{live.route.model} has its traffic back, and no verdict stands against it.")
            reason = _rollback(rollouts, live, key, "Withdraw it, and give")
    if promotes or reason is not None:
        with ledger.or_refused("Nothing moved."):
            if promotes and governed:
                done = moves.promote(governed)
            else:
                done = moves.roll_back(book, rollouts.study, reason or "", named=live.digest if live else None)
            said = what(done.event) if done.event else "It was there already."
            ledger.done(f"{said} {done.warning}".strip())


def _promotion(rollout: Rollout, key: str, *, is_barred: bool) -> bool:
    """Whether it has been confirmed."""
    model, share = rollout.route.model, traffic_text(rollout.stages[rollout.next_stage - 1])
    with st.popover(show.label(f"Promote {model} to {share}"), key=f"{key}:on", type="primary", disabled=is_barred):
        show.text(f"This rewrites the routing file, and the gateway then gives {model} {share} of the traffic.")
        title = show.label(f"Give {model} {share} now")
        return st.button(title, key=f"{key}:now", type="primary", disabled=is_barred) and not is_barred


def _rollback(rollouts: Rollouts, live: Rollout, key: str, start: str = "Roll back, and give") -> str | None:
    """The reason, once it has been confirmed."""
    to = target.model if (target := rollouts.rollback_route(live)) else "no model"
    with (
        st.popover(show.label(f"{start} the traffic to {to}"), key=f"{key}:back"),
        st.form(f"{key}:form", border=False, enter_to_submit=False),
    ):
        show.text(f"{live.route.model} loses all its traffic. Another try of it takes a new decision.")
        reason = st.text_input("Why? (optional)", key=f"{key}:reason")
        return reason if st.form_submit_button(show.label(f"Give the traffic to {to} now"), type="primary") else None


def withdrawal_form(book: Ledger, study: str, refused: list[RefusedFileEvent]) -> None:
    if not ledger.is_an_owner():
        return
    by_name = {f"{printable(event.file)} (event {event.number})": event.number for event in refused}
    with st.form(key := f"withdraw:{ledger.writes()}:{[*by_name.values()]}", border=False, enter_to_submit=False):
        name = st.selectbox("The file", list(by_name), key=f"{key}:file")
        by = ledger.name_field(book, "Who withdraws it?", f"{key}:by")
        reason = st.text_input("Why need it not count?", key=f"{key}:reason")
        is_sent = st.form_submit_button("Withdraw the file")
    if is_sent:
        with ledger.or_refused("Nothing was recorded."):
            ledger.done(what(refused_files.withdraw(book, study, by_name[name], by, reason)))


def observations_form(book: Ledger, status: ReleaseStatus) -> None:
    key = f"observe:{ledger.writes()}"
    with st.form(key, border=False):
        uploads = st.file_uploader(
            "Production observations of both models", accept_multiple_files=True, key=f"{key}:files"
        )
        st.caption(
            "Each counts once. Their ids, times and figures stay in the ledger for good. The texts of the canary's "
            "failed cases are kept beside it, until those are triaged."
        )
        is_sent = st.form_submit_button("Add and judge", type="primary")
    if error := st.session_state.pop("observations-refused", None):
        show.refusal("Nothing was added.", error, may_name=True)
    if not is_sent:
        return
    with ledger.or_refused("Nothing was added."):
        files = {printable(each.name).replace("\\", "/"): each.getvalue() for each in uploads}
        if not files or len(files) < len(uploads):
            raise refusal("observations", "choose at least one file, and no two of the same name.")
        try:
            ledger.done(what(observe(book, status.rollouts.study, files).event))
        except ScorecardError as error:  # it bars promoting, which the page above does not show yet
            st.session_state["observations-refused"] = error
            st.rerun()


def verdict(found: CanaryFindings, moved: Rollout) -> None:
    show.finding(report.finding(found, is_last_stage=moved.is_at_last_stage), report.tone(found), small=True)
    *of_metrics, of_data = report.tables(found)
    for grid in of_metrics:
        show.titled(grid, "Under each figure is the range in which the true one lies.", whole=True)
    drawn = list(figures.by_metric(found).values())[:_MOST_CHARTS]
    for start in range(0, len(drawn), 2):
        for at, (place, rows) in enumerate(zip(st.columns(2), drawn[start : start + 2], strict=False)):
            with place:
                show.chart(
                    figures.ranges(rows), f"canary:{start + at}", "The likely range of a figure, against its rule"
                )
    show.note("A rule is met once the canary's whole range is on the good side of its band or line." if drawn else "")
    show.titled(of_data, whole=True)
    show.bullets(report.caveats(found))


def _title(rollout: Rollout) -> str:
    return f"{rollout.route.model}, signed on {rollout.made.at[:10]} (event {rollout.made.number})"


def failed_cases(governed: GovernedStudy, status: ReleaseStatus) -> None:
    releases = {_title(each.rules.rollout): each for each in status.to_triage}
    waiting = releases[choices.one("Of the release", list(releases), "failed-of", next(iter(releases)))]
    rollout = waiting.rules.rollout
    if lacking := len(set(waiting.cases["observation"]) - failed_texts.read(governed.ledger, rollout).keys()):
        fix = "An engineer can add them, if the log has an input and an output."
        show.note(f"No text is at hand for {lacking:,} of {count(len(waiting.cases), 'case')}. {fix}")
    show.text(f"The list holds your users' own words. {HOW_TO_TRIAGE}")
    downloads.button(
        "failed.csv",
        lambda: as_csv(triage.worksheet(governed.ledger, waiting, {})),
        lambda: repr((rollout.digest, len(waiting.cases), lacking, len(status.events))),
        primary=True,
    )
    show.text("Once it is filled in, an engineer makes the plan's next version from it.")
    keep = engineer.command(governed, triage.to_keep("failed.csv", rollout).step)
    words = "triage", "<log>", "-o", "failed.csv", "--manifest", rollout.digest[:SHORT]
    add_texts = engineer.release_command(governed.ledger, status.rollouts.study, *words)
    engineer.fold([add_texts, keep] if lacking else [keep])
