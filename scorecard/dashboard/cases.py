"""The lower half of the Compare page: the lists of cases, and the answers to one of them."""

import streamlit as st

from scorecard import bundled
from scorecard.dashboard import choices, session, show
from scorecard.reports.answers import Answer, case_view
from scorecard.reports.comparison import RESULTS, Comparison, case_table
from scorecard.selection.cases import LOST, UNKNOWN
from scorecard.selection.gate import Gate
from scorecard.selection.gates import WORSE_CASES
from scorecard.selection.must_pass import MUST_PASS
from scorecard.selection.outcome import Outcome
from scorecard.sources.trial_texts import read_texts
from scorecard.study.errors import ScorecardError
from scorecard.study.wording import count, series

FIRST, SECOND = "compare_first", "compare_second"
_LIST, _CASE, _SENT = "compare_list", "compare_case", "compare_sent"
_MOST_ROWS = 200
_MOST_TO_OFFER = 2000
_MOST_ANSWERS = 20
_NO_TEXTS = (
    "These files hold no answers to show. An anonymized copy never does. In a table, call the columns input, output "
    "and reason, or name them under the source's columns."
)


def button_to_answers(outcome: Outcome, candidate: str, gate: Gate) -> None:
    """Under a gate that failed on certain cases."""
    if gate.status != "fail" or gate.gate not in (MUST_PASS, WORSE_CASES) or len(outcome.candidates) < 2:
        return
    if not st.button("Read the answers", key=f"read:{candidate!r}:{gate.gate}", icon=":material/arrow_forward:"):
        return
    st.session_state.update({FIRST: candidate, _SENT: (session.serial(), candidate)})
    if gate.gate == MUST_PASS:
        st.session_state.update({_LIST: MUST_PASS, _CASE: gate.codes[0].partition(":")[2]})
    else:
        st.session_state.update({SECOND: outcome.rules.incumbent, _LIST: LOST, _CASE: None})
    st.switch_page(bundled.PAGES / "compare.py")


def was_sent_here(candidate: str) -> bool:
    return st.session_state.get(_SENT) == (session.serial(), candidate)


def browse(comparison: Comparison) -> None:
    lists = {name: comparison.cases(name) for name in (*RESULTS, MUST_PASS)}
    offered = [name for name, cases in lists.items() if cases or name not in (UNKNOWN, MUST_PASS)]
    titles = {name: f"{name.replace('_', ' ').capitalize()} ({len(cases):,})" for name, cases in lists.items()}
    chosen = choices.buttons("Cases", offered, _LIST, LOST, titles.__getitem__)
    cases = lists[chosen]
    if len(cases) > _MOST_ROWS and (part := st.text_input("Case contains", key="compare_filter").strip().casefold()):
        cases = [case for case in cases if part in case.casefold()]
    if not cases:
        show.note("There is no such case.")
        return
    table = case_table(comparison, chosen, cases, _MOST_ROWS)
    listing, reading = st.columns([1, 2], gap="medium")
    with listing:
        show.note(table.title)
        show.grid(table)
    with reading:
        if case := choices.one_or_none("Read a case", cases[:_MOST_TO_OFFER], _CASE, "Choose one to see the answers"):
            _read(comparison, case)


def _read(comparison: Comparison, case: str) -> None:
    try:
        with st.spinner("Reading the answers"):
            texts = session.view("texts", None, lambda: read_texts(session.opened()))
    except ScorecardError as error:
        show.refusal("The answers cannot be shown.", error)
        return
    view = case_view(comparison.outcome.study, texts, case, comparison.pair)
    for at, (wording, who) in enumerate(list(view.inputs.items())[:_MOST_ANSWERS]):
        title = "Input" if len(view.inputs) == 1 else f"Input for {series(who)}"
        show.long_text(title, wording, key=repr((case, comparison.pair, at)))
    if "output" not in texts:
        show.note(_NO_TEXTS)
    for column, (candidate, answers) in zip(st.columns(2), view.answers.items(), strict=True):
        with column:
            show.candidate(candidate)
            for at, answer in enumerate(answers[:_MOST_ANSWERS]):
                _answer(answer, key=repr((case, candidate, at)))
            if not answers:
                show.note("It has no trial of this case.")
            elif len(answers) > _MOST_ANSWERS:
                show.note(f"The first {_MOST_ANSWERS} of {count(len(answers), 'trial')}, failures first.")


def _answer(answer: Answer, key: str) -> None:
    with st.container(border=True, gap="xsmall"):
        if answer.status:
            show.status(answer.status, f"trial {answer.trial}", word=answer.grade)
        else:
            show.text(f"Trial {answer.trial}: {answer.grade}")
        for title, text in answer.texts.items():
            show.long_text(title, text, key=f"{key}:{title}")
