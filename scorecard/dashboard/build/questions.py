"""Asking with a choice what the files leave open."""

from collections.abc import Sequence

import streamlit as st

from scorecard.base.notices.notice import Notice
from scorecard.base.notices.questions import DIRECTION, EXCHANGE_RATE, TIMEOUT
from scorecard.dashboard import show
from scorecard.dashboard.build.widgets import ask, ask_number
from scorecard.importing.draft import Draft

_LEAVE_OPEN = "I do not know. Leave the figures that depend on it unverified."


def settle(questions: Sequence[Notice], draft: Draft) -> bool:
    """Whether each has an answer in the draft, or is left open on purpose."""
    settled = []
    for question in {each.key: each for each in questions}.values():
        with st.container(border=True):
            settled.append(_settle(question, draft))
    return all(settled)


def _settle(question: Notice, draft: Draft) -> bool:
    choices, name = question.choices, f"question {question.key}"
    labels = {answer: show.label(f"{when[0].upper()}{when[1:]}.") for answer, when in choices.items()}
    labels[_LEAVE_OPEN] = _LEAVE_OPEN
    title = show.label(question.statement)
    chosen = ask(st.radio, title, name, options=list(labels), format_func=labels.get, index=None)
    if chosen in (None, _LEAVE_OPEN):
        return chosen is not None
    is_first = chosen == next(iter(choices))
    if is_first and question.kind is DIRECTION:
        draft.declared.setdefault(question.metric, {})["better"] = "lower"
    elif is_first and question.kind is EXCHANGE_RATE:
        if not (rate := ask_number(f"US dollars for one {question.unit}", f"rate {question.unit}")):
            return False
        draft.exchange_rates[question.unit] = rate
    elif is_first and question.kind is TIMEOUT:
        if not (limit := ask_number(f"The time limit ({question.unit})", f"{name} limit")):
            return False
        draft.answers[question.key] = f"{limit:.12g}"
    else:
        draft.answers[question.key] = chosen
    return True
