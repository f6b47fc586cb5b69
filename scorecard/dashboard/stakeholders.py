"""Collecting several people's weights, one after the other, and saving them."""

from dataclasses import dataclass, field

import streamlit as st

from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.wording import series
from scorecard.confidence.report.stakeholders import scale_text
from scorecard.dashboard import session, show
from scorecard.document.blocks import Finding
from scorecard.selection.scenarios import summing_to_one
from scorecard.metrics.formats import heading
from scorecard.plan.rules import Rules
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario, rank
from scorecard.workspace.new_version import unused_name, with_scenarios

MOST = 12
_KEY = "stakeholders"


@dataclass
class Meeting:
    serial: int  # of the study
    # Each person's points, by the metric's position in the plan, since a blind review may rename a metric.
    points: dict[str, list[float]] = field(default_factory=dict)
    forms: int = 0  # counts those handed in, so that the next one is empty
    is_shown: bool = False
    was_shown: bool = False
    late: set[str] = field(default_factory=set)  # who weighed after the comparison had been seen
    is_saved: bool = False

    def weights(self, rules: Rules) -> dict[str, dict[str, float]]:
        return {name: summing_to_one(dict(zip(rules.metrics, own, strict=True))) for name, own in self.points.items()}

    def scenarios(self, outcome: Outcome) -> list[Scenario]:
        return [rank(name, own, outcome.values) for name, own in self.weights(outcome.rules).items()]

    def turn(self, *, is_shown: bool) -> None:
        self.is_shown, self.was_shown = is_shown, True

    def withdraw(self, name: str) -> None:
        self.points.pop(name, None)
        self.late.discard(name)


def current() -> Meeting:
    if _KEY not in st.session_state or st.session_state[_KEY].serial != session.serial():
        start_afresh()
    meeting: Meeting = st.session_state[_KEY]
    return meeting


def start_afresh() -> None:
    st.session_state[_KEY] = Meeting(session.serial())


def form(outcome: Outcome, meeting: Meeting) -> None:
    key, weighable = f"stakeholder:{meeting.serial}:{meeting.forms}", [metric.name for metric in outcome.weighable]
    points = dict.fromkeys(outcome.rules.metrics, 0.0)
    # Enter would hand in half a set.
    with st.form(key, enter_to_submit=False):
        name = st.text_input("Who is weighing?", placeholder="such as finance", max_chars=60, key=f"{key}:name")
        st.caption("Give points to what matters to you. Only their proportions count.")
        for at, metric in enumerate(outcome.rules.metrics.values()):
            if metric.name in weighable:
                entry, scale = st.columns([2, 3], vertical_alignment="bottom")
                title = show.label(show.short(heading(metric)))
                points[metric.name] = entry.number_input(title, 0, 1000, step=5, key=f"{key}:{at}") or 0
                with scale:
                    show.note(scale_text(metric))
        if others := [metric.label for name, metric in outcome.rules.metrics.items() if name not in weighable]:
            show.note(f"There can be no weight on {series(others, last='or')}, for lack of a scale or of a figure.")
        if not st.form_submit_button("Hand in", type="primary"):
            return
        try:
            _hand_in(meeting, name, list(points.values()))
        except ScorecardError as error:
            show.refusal("This set was not handed in.", error)
            return
    st.rerun()


def _hand_in(meeting: Meeting, typed: str, points: list[float]) -> None:
    name = unused_name("Who is weighing", typed, meeting.points, "on a set that was handed in")
    unused_name("Who is weighing", name, session.named().rules.scenarios, "a declared scenario")
    if not any(points):
        raise refusal("Points", "all are 0. Give points to at least one metric.")
    meeting.points[name], meeting.forms = points, meeting.forms + 1
    meeting.late |= {name} if meeting.was_shown else set()


def handed_in(meeting: Meeting) -> None:
    st.header("Handed in")
    for at, name in enumerate(meeting.points):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.text(name)
            st.button("Withdraw", key=f"withdraw:{at}", type="tertiary", on_click=meeting.withdraw, args=(name,))
    is_enough = len(meeting.points) > 1
    show.note("Nobody's points are shown until you compare." if is_enough else "It takes two sets to compare.")
    st.button("Compare the sets", disabled=not is_enough, on_click=meeting.turn, kwargs={"is_shown": True})


def saving(meeting: Meeting) -> None:
    named, shown = session.named(), session.outcome().study
    if meeting.is_saved:
        where = "The other pages now show these sets as scenarios. Reloading the page forgets them, so download it."
        show.finding(Finding(f"Version {shown.version} is loaded.", where), small=True)
        if shown.is_blind:
            show.note("The plan holds the names. Reveal them to download it.")
        else:
            show.download("Download the new plan", named.file.data, named.file.name, primary=True)
            show.link("export", "Export", "The Export page packs it with its trial files.")
        return
    show.note("The sets become declared scenarios, in a new version. No file on disk is changed.")
    suggested = f"{shown.version}-stakeholders" if shown.version == named.version else "with-stakeholders"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        version = st.text_input("New version", suggested, width=380)
        if not st.button("Save as scenarios", type="primary"):
            return
    try:
        with st.spinner("Making the new version", show_time=True):
            session.use(with_scenarios(named, version, meeting.weights(named.rules)))
            meeting.serial, meeting.is_saved = session.serial(), True
    except ScorecardError as error:
        show.refusal("The sets were not saved.", error, may_name=error.problems[0].place != "New version")
        return
    st.rerun()
