"""Drawing one slide, and the controls below it."""

from pathlib import Path

import streamlit as st

from scorecard.base import bundled
from scorecard.base.wording import count
from scorecard.dashboard import analysis, blind, choices, session, show
from scorecard.document import html
from scorecard.document.grid import SYMBOLS
from scorecard.exports import slides, snippets
from scorecard.exports.slides import TITLES, Item, Slide
from scorecard.selection.charts import long_names
from scorecard.selection.charts.labels import text_width
from scorecard.selection.charts.style import NAME_LENGTH
from scorecard.selection.outcome import Outcome

_HERE = Path(__file__).parent
_SCENARIOS = TITLES.index("The scenarios")
# In multiples of the font's size.
_ROOM_FOR_BUTTONS = 38
_WORDY = 140


def page() -> None:
    st.html(_HERE / "stage.css")
    st.html(f"<script>{(_HERE / 'stage.js').read_text(encoding='utf-8')}</script>", unsafe_allow_javascript=True)
    outcome, key = session.outcome(), f"slide:{session.serial()}"
    at = st.session_state.setdefault(key, 0)
    with st.container(key="stage"):
        # First, so that a key pressed while a slide is being worked out finds its button.
        with st.container(key="stage-controls", horizontal=True, vertical_alignment="center", wrap=False):
            _controls(outcome, key)
        with st.container(key="stage-toggle"):
            slide, has_toggle = _slide(outcome, at)
        _draw(outcome, at, slide, has_toggle=has_toggle)


def _controls(outcome: Outcome, key: str) -> None:
    def move(step: int) -> None:
        st.session_state[key] = min(max(st.session_state[key] + step, 0), len(TITLES) - 1)

    at = st.session_state[key]
    st.page_link(bundled.PAGES / "overview.py", label="Leave", icon=":material/close:")
    blind.button()
    show.python(st.container(width="content"), snippets.overview(outcome))
    st.space("stretch")
    st.button("Back", key="stage-back", icon=":material/arrow_back:", on_click=move, args=(-1,), disabled=at == 0)
    st.html(html.element("p", f"{at + 1} / {len(TITLES)}", "sc-position"), width="content")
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
        return session.kept((slides.question, slides.who_is_out, slides.trade_off)[at], outcome), False
    if at == len(TITLES) - 1:
        return session.kept(slides.recommendation, outcome, analysis.uncertainty(quietly=True)), False
    has_toggle = len(outcome.scenarios) > 1 and len(outcome.eligible) > (0 if at == _SCENARIOS else 1)
    scenario = outcome.scenarios[choices.scenario(outcome, _ROOM_FOR_BUTTONS)] if has_toggle else outcome.baseline
    if at == _SCENARIOS:
        return session.kept(slides.scenarios, outcome, scenario), has_toggle
    return session.kept(slides.how_sure, outcome, analysis.uncertainty(quietly=True), scenario), has_toggle


def _draw(outcome: Outcome, at: int, slide: Slide, *, has_toggle: bool) -> None:
    shorten = session.kept(long_names.shortener, outcome, NAME_LENGTH)

    def element(tag: str, text: str, css_class: str = "") -> str:
        return html.element(tag, shorten(text), css_class) if text else ""

    def items(each: tuple[Item, ...], css_class: str) -> str:
        def mark(item: Item) -> str:
            return html.element("i", SYMBOLS[item.status], f"sc-{item.status}") if item.status else ""

        listed = "".join(
            f"<li><div>{mark(item)}{element('b', item.title)}</div>"
            f"<div>{element('span', item.text)} {element('small', item.note)}</div></li>"
            for item in each
        )
        return f'<ul class="{css_class}">{listed}</ul>' if listed else ""

    notices = [
        *([f"What-if: as of {outcome.as_of}"] if outcome.is_what_if else []),
        *([count(len(outcome.questions), "open question")] if outcome.questions else []),
        *(["Names hidden"] if outcome.study.is_blind else []),
    ]
    kicker = element("b", TITLES[at]) + element("span", slides.cut(outcome, outcome.study.task, 60) if at else "")
    kicker += "".join(element("em", notice) for notice in notices)
    to_judge = f"<aside><h2>The owner must still judge</h2>{html.bullets(slide.to_judge)}</aside>" * bool(
        slide.to_judge
    )
    body = items(slide.cards, "sc-cards") + items(slide.rows, "sc-rows") + to_judge
    # Word by word, so that no name breaks at its hyphen.
    words = (html.element("span", word) for word in shorten(slide.finding.headline).split(" "))
    head = f"<h1>{' '.join(words)}</h1>{element('p', slide.finding.detail)}"
    layout = " sc-with-plot" if slide.figure or has_toggle else ""
    if at >= _SCENARIOS and text_width(shorten(str(slide.finding))) > _WORDY:
        layout += " sc-wordy"
    st.html(
        f'<div class="sc-slide sc-{slide.tone}{layout}"><div class="sc-kicker">{kicker}</div>'
        f'<div class="sc-words sc-fit"><header>{head}</header>{body and f"<div>{body}</div>"}</div>'
        f'<div class="sc-footnote sc-fit">{element("p", slide.footnote)}</div></div>'
    )
    if slide.figure:
        with st.container(key="stage-low-plot" if has_toggle else "stage-plot"):
            st.plotly_chart(
                slide.figure, height="stretch", key=f"slide-{at}", alt=TITLES[at], config={"displayModeBar": False}
            )
