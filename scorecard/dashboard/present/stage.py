"""Drawing one slide, and the controls below it."""

import re
from pathlib import Path

import streamlit as st

from scorecard.base import bundled
from scorecard.dashboard import address, analysis, blind, choices, session, show
from scorecard.dashboard.kept import opening, visit
from scorecard.document import html
from scorecard.document.grid import Grid
from scorecard.exports.slides import deck
from scorecard.exports.slides.deck import Slide
from scorecard.selection.charts import bars, pareto
from scorecard.selection.charts.bars import Bars
from scorecard.selection.long_names import clipped
from scorecard.selection.outcome import Outcome
from scorecard.workspace.state import Access

_HERE = Path(__file__).parent
_ROOM_FOR_BUTTONS = 38  # in multiples of the font's size
_MOST_SLIDES = 99
_BETWEEN_WORDS = re.compile(r" (?![A-Z]{1,2}\b)")  # an alias, such as Model A, stays in one piece


def page() -> None:
    st.html(_HERE / "stage.css")
    st.html(f"<script>{(_HERE / 'stage.js').read_text(encoding='utf-8')}</script>", unsafe_allow_javascript=True)
    outcome = session.outcome()
    with st.container(key="stage"):
        with st.container(key="stage-waiting"):
            brief = analysis.brief()
            slides = session.cached(deck.deck, brief, outcome.baseline)
        # Whoever has only a blind link cannot reveal anything.
        if (names := session.revealed_names()) or (session.is_blind() and visit.allows(Access.READ)):
            slides = [*slides, deck.reveal(names, outcome, brief.choice.chosen)]
        at = min(_position(), len(slides) - 1)
        with st.container(key="stage-controls", horizontal=True, vertical_alignment="center", wrap=False):
            _controls(at, len(slides))
        slide = slides[at]
        with st.container(key="stage-toggle"):
            if has_toggle := slide.follows_the_scenario and len(outcome.scenarios) > 1:
                scenario = outcome.scenarios[choices.scenario(outcome, _ROOM_FOR_BUTTONS)]
                slide = session.cached(deck.deck, brief, scenario)[at]
        _draw(outcome, at, slide, has_toggle=has_toggle)


def _position() -> int:
    """From 0. The address counts from 1, as the slides do."""
    return (address.number(address.SLIDE, 1, _MOST_SLIDES) or 1) - 1


def _controls(at: int, slides: int) -> None:
    def move(step: int) -> None:
        address.choose(address.SLIDE, min(max(min(_position(), slides - 1) + step, 0), slides - 1) + 1)

    st.page_link(bundled.PAGES / "overview.py", label="Leave", icon=":material/close:")
    blind.button()
    st.space("stretch")
    st.button("Back", key="stage-back", icon=":material/arrow_back:", on_click=move, args=(-1,), disabled=at == 0)
    st.html(show.PARTS.position(at + 1, slides), width="content")
    st.button(
        "Next",
        key="stage-next",
        icon=":material/arrow_forward:",
        icon_position="right",
        type="primary",
        on_click=move,
        args=(1,),
        disabled=at == slides - 1,
    )


def _draw(outcome: Outcome, at: int, slide: Slide, *, has_toggle: bool) -> None:
    picture = slide.picture
    markup = html.ENVIRONMENT.get_template("dashboard/present/slide.html").render(
        slide=slide,
        words=_BETWEEN_WORDS.split(slide.finding.headline),
        task=clipped(outcome.study.task, 60),
        notices=[*opening.marks(), *deck.marks(outcome)],
        table=picture if isinstance(picture, Grid) else None,
    )
    st.html(markup)
    if not isinstance(picture, Grid):
        figure = bars.figure(picture) if isinstance(picture, Bars) else session.cached(pareto.figure, outcome, picture)
        with st.container(key="stage-low-plot" if has_toggle else "stage-plot"):
            st.plotly_chart(
                figure, height="stretch", key=f"slide-{at}", alt=slide.title, config={"displayModeBar": False}
            )
