"""Answering with a click what the files leave open."""

from collections.abc import Iterator, Sequence

import streamlit as st

from scorecard.base.notices.notice import Notice
from scorecard.base.notices.questions import (
    DIRECTION,
    EXCHANGE_RATE,
    LABEL_SCALE,
    MIXED_METRICS,
    RUN_TOTAL,
    SKIPPED_CASES,
    SUMMARY_ROWS,
    TIMEOUT,
    UNKNOWN_UNIT,
    UNREAD_VERDICTS,
)
from scorecard.dashboard import show
from scorecard.dashboard.editor.form import Entry, Form
from scorecard.document.blocks import Finding
from scorecard.plan.models.answers import ASK
from scorecard.workspace.drafts.draft import Aside

JUST_ANSWERED = "just-answered"
_MOST_ASKED = 20
_DIVIDED = RUN_TOTAL, "total"


def ask(form: Form, questions: Sequence[Notice]) -> None:
    distinct = list({each.key: each for each in questions}.values())
    if distinct:
        detail = "Until then, a figure that depends on the answer is unverified, and that can keep a candidate out."
        show.finding(Finding("The files leave something open.", detail), "caution", small=True)
    for question in distinct[:_MOST_ASKED]:
        with st.container(border=True):
            show.text(question.plain_message)
            if not question.is_carried:
                _choices(form, question)


def _choices(form: Form, question: Notice) -> None:
    path, kind = ("answers", question.key), question.kind
    entries: dict[str, Entry] = {when: (path, answer) for answer, when in question.choices.items()}
    first, last = next(iter(entries)), next(reversed(entries))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if kind is DIRECTION:
            entries[first] = ("metrics", question.metric, "better"), "lower"
        elif kind is EXCHANGE_RATE:
            del entries[first]
            form.number(f"US dollars for one {question.unit}", ("exchange_rates", question.unit), within=(1e-9, 1e9))
        elif kind is TIMEOUT:
            del entries[first]
            if not isinstance(form.value(path), str):
                form.number("The time limit", path, unit=question.unit, within=(1e-9, 1e14))
        elif kind in (SUMMARY_ROWS, UNREAD_VERDICTS, LABEL_SCALE, MIXED_METRICS):  # that answer is another key
            entries = {when: entry for when, entry in entries.items() if ": " not in entry[1]}
        elif kind is UNKNOWN_UNIT:
            del entries[last]
            form.text("Convert the column to", path, placeholder="a unit, such as ms or USD")
        for when, entry in entries.items():
            is_chosen = form.value(entry[0]) == entry[1]
            st.button(
                show.label(f"{when[0].upper()}{when[1:]}"),
                key=f"answer:{question.key}:{when}",
                icon=":material/check:" if is_chosen else None,
                on_click=_answer,
                args=(form, question, entry),
            )


def _answer(form: Form, question: Notice, entry: Entry) -> None:
    form.enter(entry, *(_to_enter_again(form, question.title) if (question.kind, entry[1]) == _DIVIDED else ()))
    st.session_state[JUST_ANSWERED] = entry[0]


def _to_enter_again(form: Form, title: str) -> Iterator[Entry]:
    """A metric under a sum's own title has its limit and scale in sums, which any divided figure would meet."""
    for path, what in ((("max",), "limit"), (("scale", "worst"), "worst acceptable figure")):
        if (amount := form.value(("metrics", title, *path))) is not None:
            why = f"{title} is now divided by the cases, so enter its {what} for one case. It was {amount:g}."
            yield (Aside.TYPED, "metrics", title, *path), ["", why]


def answered(form: Form) -> None:
    if not (answers := {key: each for key, each in form.plan.get("answers", {}).items() if each != ASK}):
        return
    with st.expander("Questions that were answered"):
        for key, answer in answers.items():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                code, _, subject = key.partition(".")
                show.text(f"{code.replace('_', ' ').capitalize()}{f' ({subject})' if subject else ''}: {answer}")
                taken_back = ("answers", key), ASK if key == SKIPPED_CASES.code else None
                st.button(
                    "Take it back", key=f"unanswer:{key}", type="tertiary", on_click=form.enter, args=(taken_back,)
                )
