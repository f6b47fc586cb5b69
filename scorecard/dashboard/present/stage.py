"""Drawing one slide, and the controls below it."""

from pathlib import Path

import streamlit as st

from scorecard.base import bundled
from scorecard.base.wording import count
from scorecard.dashboard import address, analysis, blind, choices, session, show
from scorecard.dashboard.kept import opening
from scorecard.document import html
from scorecard.exports import slides, snippets
from scorecard.exports.slides import TITLES, Slide
from scorecard.selection.charts import long_names
from scorecard.selection.charts.labels import text_width
from scorecard.selection.charts.style import NAME_LENGTH
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import what_if

_HERE = Path(__file__).parent
_SCENARIOS = TITLES.index("The scenarios")
_ROOM_FOR_MARKS = 96  # characters
# In multiples of the font's size.
_ROOM_FOR_BUTTONS = 38
_WORDY = 140


def page() -> None:
    st.html(_HERE / "stage.css")
    st.html(f"<script>{(_HERE / 'stage.js').read_text(encoding='utf-8')}</script>", unsafe_allow_javascript=True)
    outcome, at = session.outcome(), _position()
    with st.container(key="stage"):
        # First, so that a key pressed while a slide is being worked out finds its button.
        with st.container(key="stage-controls", horizontal=True, vertical_alignment="center", wrap=False):
            _controls(outcome, at)
        with st.container(key="stage-toggle"):
            slide, has_toggle = _slide(outcome, at)
        _draw(outcome, at, slide, has_toggle=has_toggle)


def _position() -> int:
    """From 0. The address counts from 1, as the slides do."""
    return (address.number(address.SLIDE, 1, len(TITLES)) or 1) - 1


def _controls(outcome: Outcome, at: int) -> None:
    def move(step: int) -> None:
        address.choose(address.SLIDE, min(max(_position() + step, 0), len(TITLES) - 1) + 1)

    st.page_link(bundled.PAGES / "overview.py", label="Leave", icon=":material/close:")
    blind.button()
    show.python(st.container(width="content"), snippets.overview(outcome))
    st.space("stretch")
    st.button("Back", key="stage-back", icon=":material/arrow_back:", on_click=move, args=(-1,), disabled=at == 0)
    st.html(show.PARTS.position(at + 1, len(TITLES)), width="content")
    st.button(
        "Next",
        key="stage-next",
        icon=":material/arrow_forward:",
        icon_position="right",
        type="primary",
        on_click=move,
        args=(1,),
        disabled=at == len(TITLES) - 1,
    )


def _slide(outcome: Outcome, at: int) -> tuple[Slide, bool]:
    if at < _SCENARIOS:
        return session.cached((slides.question, slides.who_is_out, slides.trade_off)[at], outcome), False
    if at == len(TITLES) - 1:
        return session.cached(slides.recommendation, outcome, analysis.uncertainty(quietly=True)), False
    has_toggle = len(outcome.scenarios) > 1 and len(outcome.eligible) > (0 if at == _SCENARIOS else 1)
    scenario = outcome.scenarios[choices.scenario(outcome, _ROOM_FOR_BUTTONS)] if has_toggle else outcome.baseline
    if at == _SCENARIOS:
        return session.cached(slides.scenarios, outcome, scenario), has_toggle
    return session.cached(slides.how_sure, outcome, analysis.uncertainty(quietly=True), scenario), has_toggle


def _draw(outcome: Outcome, at: int, slide: Slide, *, has_toggle: bool) -> None:
    shorten = session.cached(long_names.shortener, outcome, NAME_LENGTH)
    notices = [
        *opening.marks(),
        *([count(len(outcome.questions), "open question")] if outcome.questions else []),
        *(["Names hidden"] if outcome.study.is_blind else []),
    ]
    if outcome.is_what_if:
        room = _ROOM_FOR_MARKS - sum(len(each) + 4 for each in notices)
        notices.insert(0, slides.cut(outcome, f"What-if: {what_if.in_brief(outcome)}", max(room, 20)))
    markup = html.ENVIRONMENT.get_template("dashboard/present/slide.html").render(
        slide=slide,
        title=TITLES[at],
        task=slides.cut(outcome, outcome.study.task, 60) if at else "",
        notices=notices,
        has_plot=bool(slide.figure or has_toggle),
        is_wordy=at >= _SCENARIOS and text_width(shorten(str(slide.finding))) > _WORDY,
        short=shorten,
    )
    st.html(markup)
    if slide.figure:
        with st.container(key="stage-low-plot" if has_toggle else "stage-plot"):
            st.plotly_chart(
                slide.figure, height="stretch", key=f"slide-{at}", alt=TITLES[at], config={"displayModeBar": False}
            )
