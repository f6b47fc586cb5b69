"""Drawing on a page. Streamlit renders Markdown nearly everywhere, so users' text goes only through here."""

import errno
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, cast

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError, free_memory_of
from scorecard.base.wording import count
from scorecard.dashboard import session, streamlit_internals
from scorecard.document import html
from scorecard.document.blocks import (
    TOOLBAR,
    Block,
    Bullets,
    Callout,
    Chart,
    Finding,
    Paragraph,
    Section,
    Tone,
)
from scorecard.document.grid import Grid
from scorecard.selection import long_names, trial_tables
from scorecard.selection.charts.style import colours
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import sentences

MOST_ROWS, FEW_ROWS = 2000, 200
_START_OF_A_TEXT = 1500
_ROWS_SENT_WHOLE, _FIRST_ROWS, _ROWS_WITHOUT_SCROLLING = 30, 10, 15
_NOT_TO_MISS = ("fail", "unverified", "behind")
_TITLES = "titles-of-tables"  # in this run
_SHORTEN = "shorten-names"
_STYLESHEET = Path(__file__).with_name("style.css")
_OF_THE_DISK = {
    errno.ENOSPC: "the disk is full",
    errno.EROFS: "the disk is read-only",
    errno.EACCES: "a file or a folder may not be used",
}
_BLOCKS = html.macros("document/templates/blocks.html")
PARTS = html.macros("dashboard/parts.html")
# Words with ordinary punctuation, which do not start like an item of a list. A screen reader would spell out escapes.
_HARMLESS = re.compile(r"(?! |[0-9]+[.)])([^\W_]|[ ,?%()']|(?<=\w)(-(?=\w)|[.:](?= |\)|$)))+")


def label(text: str) -> str:
    """For widget labels. Backslashes alone leave arrows, links and emoji; a word joiner stops those too."""
    return text if _HARMLESS.fullmatch(text) else re.sub(r"[!-/:-@\[-`{-~]", "\u2060\\\\\\g<0>", text)


def begin() -> None:
    """Once in each run, before anything is drawn."""
    st.session_state.update({_TITLES: Counter(), _SHORTEN: str})
    st.html(html.STYLESHEET)
    st.html(_STYLESHEET)


def shortener() -> long_names.Shorten:
    """It cuts down any very long name of the study. A widget may call it after the run has ended."""
    return cast(long_names.Shorten, st.session_state[_SHORTEN])


def short(words: str) -> str:
    return shortener()(words)


def title(text: str) -> DeltaGenerator:
    """Gives the corner beside it."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.title(text)
        return st.container(width="content")


def python(place: DeltaGenerator, code: str) -> None:
    with place.popover("Python", icon=":material/code:", type="tertiary"):
        how = " while the names are hidden" if session.is_blind() else ", or give the path of your plan"
        st.caption(f"This reproduces the page. Get study.zip from the Export page{how}.")
        st.code(code, language="python", wrap_lines=True)


def shorten_names_of(outcome: Outcome) -> None:
    st.session_state[_SHORTEN] = session.cached(long_names.shortener, outcome)


def finding(found: Finding, tone: Tone = "answer", *, small: bool = False, items: Iterable[str] = ()) -> None:
    callout = Callout(Finding(*map(short, found)), tone, [*map(short, items)], "aside" if small else "answer")
    st.html(_BLOCKS.callout(callout))


def refusal(headline: str, error: ScorecardError, tone: Tone = "stop", *, may_name: bool = False) -> None:
    """`may_name` is for faults in the files as they were given."""
    if may_name and session.is_blind():
        finding(Finding(headline, "The reasons may name candidates. Reveal the names to read them."), tone, small=True)
        return
    more = [f"... and {count(error.unlisted, 'more problem')}"] if error.unlisted else []
    finding(Finding(headline), tone, small=True, items=[*map(str, error.problems), *more])


def failure(error: Exception) -> bool:
    """In place of Streamlit's own notice, which sends people to its cloud."""
    if isinstance(error, MemoryError):
        free_memory_of(error)
        st.error(
            "There is not enough memory to finish this page. Close other tabs of the dashboard, or use fewer trials."
        )
    elif isinstance(error, ScorecardError):  # such as a study that another tab has deleted during this run
        refusal("This could not be finished. Reload the page.", error, may_name=True)
    elif isinstance(error, OSError) and error.errno in _OF_THE_DISK:
        cause = _OF_THE_DISK[error.errno]
        st.error(f"This could not be finished, because {cause} on the machine that runs the dashboard.")
    else:
        st.error(
            "Scorecard has a fault and could not finish this page. The details are in the terminal that started it."
        )
    return True


def text(words: str) -> None:
    st.html(PARTS.text(short(words)))


def subheader(words: str) -> None:
    st.html(PARTS.subheader(short(words)))


def long_text(title: str, words: str, key: str) -> None:
    """Exactly as it is written. The browser gets only its start, until someone asks for the rest."""
    place, is_long = st.empty(), len(words) > _START_OF_A_TEXT
    if is_long and not st.toggle(f"Show all {len(words):,} characters", key=f"all:{session.serial()}:{key}"):
        words = words[:_START_OF_A_TEXT] + " …"
    place.html(with_its_lines(PARTS.long_text(title, words)))


def with_its_lines(markup: str) -> str:
    """As entities, because Streamlit tidies the lines of its HTML."""
    return str(markup).replace("\n", "&#10;")


def note(words: str) -> None:
    if words:
        st.html(_BLOCKS.note(short(words)))


def mark(word: str, beside: str) -> None:
    st.html(PARTS.mark(word, beside))


def link(page: str, title: str, beside: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.page_link(bundled.PAGES / f"{page}.py", label=title, icon=":material/arrow_forward:")
        note(beside)


def dropped_files(title: str, key: str) -> list[tuple[str, bytes]]:
    """The files that were just uploaded. A new key then empties the box for the next ones."""
    rounds = f"{key}_round"
    files = st.file_uploader(title, accept_multiple_files=True, key=f"{key}:{st.session_state.setdefault(rounds, 0)}")
    st.session_state[rounds] += bool(files)
    for file in files:
        streamlit_internals.drop_upload(file.file_id)
    return [(file.name, file.getvalue()) for file in files]


def download(title: str, data: bytes, name: str, *, primary: bool = False) -> None:
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    st.download_button(title, data, name, on_click="ignore", icon=":material/download:", type=kind)


def rows(table: pd.DataFrame, shows: str) -> None:
    """`shows` is for a screen reader."""
    # The default format would round a cost of 0.00004 to 0.
    exact = {str(name): st.column_config.NumberColumn(format="%.12g") for name in table.select_dtypes("number")}
    st.dataframe(table, hide_index=True, column_config=exact, placeholder="no value", alt=shows)


def bullets(items: Iterable[str]) -> None:
    st.html(PARTS.bullets(map(short, items)))


def candidate(name: str) -> None:
    outcome = session.outcome()
    role = "incumbent, " if name == outcome.rules.incumbent else ""
    st.html(PARTS.candidate(name, colours(outcome)[name], role + sentences.frontier_status(outcome, name)))


def status(kind: str, words: str, word: str = "") -> None:
    st.html(PARTS.status(kind, word or kind, short(words)))


def steps(titles: Iterable[str], current: int) -> None:
    st.html(PARTS.steps(titles, current))


def grid(table: Grid, *, whole: bool = False, scrolls: bool = True, title: str = "", about: str = "") -> None:
    """Of a long table the browser gets the first rows, until someone asks for the rest."""
    (titles := st.session_state[_TITLES]).update([table.title])
    key, size = f"rows:{table.title!r}:{titles[table.title]}", len(table.rows)
    is_long = not whole and size > _ROWS_SENT_WHOLE
    marked = sum(any(cell.tone in _NOT_TO_MISS for cell in row) for row in table.rows[_FIRST_ROWS:]) if is_long else 0
    if is_long and not st.session_state.get(key):
        table = replace(table, rows=table.rows[:_FIRST_ROWS])
    table, is_tall = (
        long_names.in_table(table, shortener()),
        scrolls and not whole and len(table.rows) > _ROWS_WITHOUT_SCROLLING,
    )
    st.html(
        PARTS.table(
            table, colours(session.outcome()) if session.has_study() else {}, size, short(title), short(about), is_tall
        )
    )
    if is_long:
        warning = f". Among the rest: {count(marked, 'row')} with a failure, an unknown or a loss" if marked else ""
        st.toggle(f"Show all {size:,} rows, not just the first {_FIRST_ROWS}{warning}", key=key)


def titled(table: Grid, about: str = "", *, whole: bool = False) -> None:
    """Nothing for a table without rows."""
    if table.rows:
        grid(table, whole=whole, title=table.title, about=about or table.about)


def block(block: Block, *, whole: bool = False) -> None:
    match block:
        case Callout(found, tone, items, level):
            finding(found, tone, small=level != "answer", items=items)
        case Paragraph(words):
            st.html(_BLOCKS.paragraph(replace(block, text=short(words))))
        case Bullets(items):
            bullets(items)
        case Grid():
            titled(block, whole=whole)
        case Chart(shows, figure, caption):
            chart(figure, shows, shows)
            note(caption)


def sections(parts: Sequence[Section], *, whole: bool = False) -> None:
    """Two halves stand side by side."""
    places: list[DeltaGenerator] = []
    for at, section in enumerate(parts):
        if not places:
            is_a_pair = all(each.is_half for each in parts[at : at + 2]) and at + 1 < len(parts)
            places = list(st.columns(2, gap="medium")) if is_a_pair else [st.container()]
        with places.pop(0):
            if section.needs_title:
                subheader(section.title)
            for each in section.blocks:
                block(each, whole=whole)


def is_on_a_phone() -> bool:
    """Only for where a plot's labels go, which is settled before the browser knows the plot's width."""
    return "Mobi" in st.context.headers.get("User-Agent", "")


def chart(figure: Any, key: str, shows: str, on_select: Callable[[], None] | None = None) -> None:
    """`shows` is for a screen reader."""
    st.plotly_chart(
        figure, key=key, alt=shows, config=TOOLBAR, on_select=on_select or "ignore", selection_mode="points"
    )


def trials(chosen: "pd.Index[int]", which: str, most: int = MOST_ROWS) -> None:
    cut = f" The first {most:,} are listed." if len(chosen) > most else ""
    study = session.outcome().study
    if study.summaries:
        note(f"There are no single trials to list. This is what was read from the summary.{cut}")
        rows(trial_tables.listing(study, chosen[:most]), "The summary's rows")
        return
    note(f"{count(len(chosen), 'trial')} {which}.{cut}")
    if len(chosen):
        rows(trial_tables.listing(study, chosen[:most]), f"The trials {which}")
