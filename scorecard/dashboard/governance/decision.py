"""The Decision page's forms. No private key ever reaches the server, so whatever is signed takes a terminal."""

from dataclasses import replace
from datetime import date, timedelta
from typing import cast

import streamlit as st

from scorecard.base.errors import refusal
from scorecard.base.wording import series
from scorecard.dashboard import show
from scorecard.dashboard.governance import drafts, engineer, ledger
from scorecard.dashboard.kept import downloads
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.report import what
from scorecard.governance.release.decision import report
from scorecard.governance.release.decision.approvals import ApprovalInput, answer, may_answer_by_name, who_answers
from scorecard.governance.release.decision.choice import DecisionInput
from scorecard.governance.release.decision.decide import record_decision
from scorecard.governance.release.decision.state import DecisionState, ReleaseState
from scorecard.governance.release.manifest.bundle import kept_bundle
from scorecard.governance.release.manifest.report import manifest_table
from scorecard.governance.release.rollouts import Rollout
from scorecard.governance.steps import Approve
from scorecard.plan.models.release import Release
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import switching
from scorecard.study.study_zip import zip_of

_USUAL_VALIDITY = timedelta(days=180)
_LAST_DAY = date(2100, 1, 1)


def _draft(governed: GovernedStudy) -> str:
    return f"decide:{governed.task}"


def is_begun(governed: GovernedStudy) -> bool:
    return drafts.holds(_draft(governed), "candidate", "version", "rationale")


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def form(governed: GovernedStudy, state: ReleaseState) -> None:
    outcome = cast(Outcome, state.review.now.outcome)
    key, winners = drafts.key(draft := _draft(governed)), outcome.baseline.winners
    show.text(f"The result: {switching.answer(outcome).headline}")
    today = outcome.on(governed.ledger.today)
    eligible = [name for name in outcome.baseline.ranking.index if not today.failures(name)]
    if lapsed := [name for name in outcome.eligible if name not in eligible]:
        show.text(f"Eligible on {outcome.as_of}, but not today, because of the evidence's dates: {series(lapsed)}.")
    if not eligible or not ledger.is_an_owner():
        return
    (one, two), (three, four) = st.columns(2), st.columns(2)
    candidate = one.selectbox(
        "The chosen candidate",
        eligible,
        index=None,
        format_func=lambda name: f"{name} (first)" if name in winners else name,
        placeholder="Only the eligible are listed",
        key=f"{key}:candidate",
        persist_state="session",
    )
    version = two.text_input(
        "Its exact model version", placeholder="With its date or revision", **drafts.box(draft, "version")
    )
    with three:
        owner = ledger.name_field(governed.ledger, "Owner", f"{key}:owner")
    until = four.date_input(
        "Valid through",
        governed.ledger.today + _USUAL_VALIDITY,
        governed.ledger.today,
        _LAST_DAY,
        f"{key}:until",
        format="YYYY-MM-DD",
        persist_state="session",
    )
    cannot_pin = st.text_input(
        "If it cannot be pinned to a date or revision, why not? (optional, and a residual risk)",
        **drafts.box(draft, "pin"),
    )
    rationale = st.text_area("Rationale", **drafts.box(draft, "rationale"))
    left, right = st.columns(2)
    triggers = left.text_area("What calls for evaluating again? One on each line", **drafts.box(draft, "triggers"))
    risks = right.text_area("Residual risks, one on each line (optional)", **drafts.box(draft, "risks"))
    st.caption("Deferred threads are added to the risks. The decision stays in the ledger for good.")
    is_sent = st.button("Record the decision", key=f"{key}:record", type="primary")
    if not is_sent:
        return
    with ledger.or_refused("Nothing was recorded."):
        if candidate is None:
            raise refusal("candidate", "choose one.")
        choice = DecisionInput(
            candidate=candidate,
            owner=owner,
            model_version=version,
            rationale=rationale,
            valid_until=str(until or ""),
            triggers=_lines(triggers),
            risks=_lines(risks),
            cannot_pin=cannot_pin,
        )
        event = record_decision(governed, choice)[0]
        drafts.clear(draft)
        ledger.done(f"Recorded as event {event.number}." if event else "That decision stands already.")


def answer_form(governed: GovernedStudy, decided: DecisionState, release: Release) -> None:
    # With the digest in its key, a click is never taken for one on a later decision.
    key = drafts.key(draft := f"approve:{decided.digest}")
    own = (role for role in release.roles if may_answer_by_name(role, release, governed.ledger))
    roles = sorted(own, key=lambda each: each not in decided.awaited)
    others = [role for role in decided.awaited if role not in roles]
    for role in others:
        show.text(who_answers(role, release))
    signing = (role for role in others if any(each.kind == "key" for each in release.approvers_of(role)))
    engineer.fold(
        (engineer.command(governed, Approve(role, with_key=True, decision=decided.digest)) for role in signing),
        "A signature takes a terminal. To reject, write `reject` and add `--reason`.",
    )
    if not roles:
        return
    left, right = st.columns(2)
    role = left.selectbox("Role", roles, key=f"{key}:role", persist_state="session")
    with right:
        by = ledger.name_field(governed.ledger, "Your name", f"{key}:by")
    note = st.text_input("Note, or the reason for rejecting", **drafts.box(draft, "note"))
    with st.container(horizontal=True):
        approves = st.button("Approve", key=f"{key}:approve", type="primary")
        rejects = st.button("Reject", key=f"{key}:reject")
    if approves or rejects:
        with ledger.or_refused("Nothing was recorded."):
            given = ApprovalInput(
                verdict="approve" if approves else "reject", role=role, by=by, note=note, decision=decided.digest
            )
            event = answer(governed, given)[0]
            drafts.clear(draft)
            ledger.done(what(event) if event else "The ledger has that already.")


def manifest(governed: GovernedStudy, made: Rollout) -> None:
    def pack() -> bytes:
        with governed.ledger.reading() as tx:
            return zip_of(kept_bundle(tx, made).files)

    st.header("The signed release")
    st.caption(
        "The bundle holds the signed manifest, the plan and the trial files, with any prompts and answers in them."
    )
    downloads.button("release.zip", pack, lambda: made.digest, primary=True)
    with st.expander("The manifest and its digests"):
        show.grid(manifest_table(made.manifest, made.digest))
    engineer.fold(["scorecard release verify release.zip --key NAME.pub"], "This checks the bundle.")


def record(decided: DecisionState) -> None:
    """Less its digest, which is the last row."""
    grid = report.record(decided.decision, decided.digest)
    show.titled(replace(grid, rows=grid.rows[:-1]))
