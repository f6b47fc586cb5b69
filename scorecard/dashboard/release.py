"""The Release page's parts: moving the traffic, adding observations, and the canary's figures."""

import streamlit as st

from scorecard.building.table_files import as_csv
from scorecard.dashboard import decision, ledger, session, sharing, show
from scorecard.governance.history import history_of
from scorecard.governance.ledger import Ledger
from scorecard.governance.release import moving, triage
from scorecard.governance.release.observing import observe
from scorecard.governance.release.rollouts import Rollout
from scorecard.governance.release.status import Status, read_status
from scorecard.governance.release.watch import watch_of
from scorecard.reports import canary
from scorecard.reports import rollout as words
from scorecard.reports.figures import canary as figures
from scorecard.study.errors import ScorecardError, refusal
from scorecard.study.wording import printable

_MOST_CHARTS = 8


def status_of(book: Ledger) -> Status:
    with book.reading() as pages:
        study = history_of(pages, session.project()).study
    earlier: Status | None = st.session_state.get("release-status")
    st.session_state["release-status"] = status = read_status(book, study, earlier)
    return status


def controls(book: Ledger, status: Status) -> None:
    """Keyed by the last move, so that a click is never taken for one on a later stage or release."""
    rollouts = status.rollouts
    key, live = f"move:{rollouts.last_move and rollouts.last_move.number}", rollouts.live
    latest = rollouts.all[-1]
    can_go_on = bool(latest.stages) and not latest.is_at_last_stage and not latest.is_over
    why_not = _why_not_promote(book) if can_go_on else ""
    promotes = rolls_back = False
    with st.container(horizontal=True):
        if can_go_on:
            title = f"Promote to {words.traffic(latest.stages[latest.next_stage - 1])}"
            promotes = st.button(title, key=f"{key}:{latest.digest}", type="primary", disabled=bool(why_not))
        if live:
            with (
                st.popover("Roll back", key=f"{key}:back"),
                st.form(f"{key}:form", border=False, enter_to_submit=False),
            ):
                show.text(f"{words.after_a_rollback(status)} Another try of {live.route.model} takes a new decision.")
                reason = st.text_input("Why? (optional)", key=f"{key}:reason")
                rolls_back = st.form_submit_button("Roll back now", type="primary")
    show.note(why_not)
    show.note(f"The gateway reads the shares from {printable(str(status.routing_file))}, on the dashboard's machine.")
    if promotes or rolls_back:
        with ledger.or_refused("Nothing moved."):
            if promotes:
                done = moving.promote(book, session.project())
            else:
                done = moving.roll_back(book, rollouts.study, reason, named=live.digest if live else None)
            said = words.what(done.event) if done.event else "It was there already."
            ledger.done(f"{said} {done.warning}".strip())


def _why_not_promote(book: Ledger) -> str:
    if ledger.is_outdated():
        return "It cannot be promoted while the study on disk is not the one shown."
    try:
        left = moving.against_promoting(ledger.standing(book), book)
    except ScorecardError as error:  # which must not take the other button away
        return str(error)
    return " ".join(each.reason for each in left)


def observations_form(book: Ledger, status: Status) -> None:
    key = f"observe:{ledger.writes()}"
    with st.form(key, border=False):
        uploads = st.file_uploader(
            "Production observations of both models", accept_multiple_files=True, key=f"{key}:files"
        )
        st.caption(
            "Their ids, times and figures stay in the ledger for good, and none of their texts. Each counts once."
        )
        is_sent = st.form_submit_button("Add and judge", type="primary")
    if not is_sent:
        return
    with ledger.or_refused("Nothing was added."):
        files = {printable(each.name).replace("\\", "/"): each.getvalue() for each in uploads}
        if not files or len(files) < len(uploads):
            raise refusal("observations", "choose at least one file, and no two of the same name.")
        ledger.done(words.what(observe(book, status.rollouts.study, files, canary.explain).event))


def verdict(found: canary.Findings, moved: Rollout) -> None:
    show.finding(canary.finding(found, is_last_stage=moved.is_at_last_stage), canary.tone(found), small=True)
    *of_metrics, of_data = canary.tables(found)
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
    show.bullets(canary.caveats(found))


def failed_cases(book: Ledger, status: Status) -> None:
    def make() -> bytes:
        with book.reading() as pages:
            watch = watch_of(pages, status.rollouts)
            return as_csv(triage.worksheet(triage.awaiting(pages, watch), watch, {}))

    show.text(words.HOW_TO_TRIAGE)
    if data := sharing.on_request("Prepare the list", make, lambda: status.events[-1].digest):
        show.download("Download failed.csv", data, "failed.csv", primary=True)
        step = triage.to_keep("failed.csv")
        show.text(step.reason)
        decision.in_a_terminal(book, step.command)
