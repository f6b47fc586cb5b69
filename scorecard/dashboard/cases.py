"""Lists of cases, and the answers to one of them."""

import pandas as pd
import streamlit as st

from scorecard.base.columns import TEXTS
from scorecard.base.errors import ScorecardError
from scorecard.base.wording import count, series
from scorecard.confidence.report.comparison import MUST_PASS, RESULTS, Comparison, case_table
from scorecard.dashboard import address, choices, session, show
from scorecard.dashboard.governance import comments
from scorecard.document.grid import Grid
from scorecard.gates.result import GateResult
from scorecard.governance.ledger.records import Topic
from scorecard.measuring.cases import LOST, UNKNOWN, WON
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.case_answers import TrialAnswer, case_view
from scorecard.study.study import Study
from scorecard.study.trial_texts import EXPECTED, read_texts

_MOST_ROWS = 200
_MOST_ANSWERS = 20
_CHOSEN = "compare_case"  # in the address
_MARKED = "background-color: rgba(121, 112, 214, 0.3); font-weight: 600"  # which suits both themes
_HIDDEN = "The answers are hidden with the names, since a model can be known by its style."
_NO_TEXTS = (
    "These files hold no answers to show. An anonymized copy never does. To read them here, give your table columns "
    'called "input", "output" and "reason".'
)


def answers_behind(outcome: Outcome, candidate: str, result: GateResult) -> None:
    """Under a gate that failed on certain cases: its answers there, beside the incumbent's or the winner's."""
    if not (cases := result.gate.failed_cases(result)):
        return
    key = f"answers:{session.serial()}:{candidate!r}:{result.gate.name}"
    with (opened := st.expander("Read the answers", key=key, on_change="rerun", type="compact")):
        if opened.open:
            others = [
                name for name in (outcome.rules.incumbent, *outcome.baseline.winners) if name and name != candidate
            ]
            case = st.selectbox("Case", cases[: choices.MOST_TO_OFFER], key=f"{key}:case")
            _read(outcome, case, (candidate, *others[:1]), key)


def browse(comparison: Comparison) -> None:
    lists = {name: session.cached(Comparison.cases, comparison, name) for name in (*RESULTS, MUST_PASS)}
    offered = [name for name, cases in lists.items() if cases or name not in (UNKNOWN, MUST_PASS)]
    titles = {name: f"{name.replace('_', ' ').capitalize()} ({len(cases):,})" for name, cases in lists.items()}
    chosen = choices.buttons(
        "Cases", offered, "compare_list", next(name for name in offered if lists[name]), titles.__getitem__
    )
    cases = lists[chosen]
    if len(cases) > _MOST_ROWS and (part := choices.text("Case contains", "compare_filter").casefold()):
        cases = [case for case in cases if part in case.casefold()]
    if not cases:
        show.note("This list is empty.")
        return
    table = session.cached(case_table, comparison, chosen, cases, _MOST_ROWS)
    listing, reading = st.columns([2, 3], gap="medium")
    with listing:
        show.note(f"{table.title}, widest difference first." if chosen in (LOST, WON) else f"{table.title}.")
        _clickable(table, cases[:_MOST_ROWS])
    with reading:
        if case := choices.one_or_none(
            "Read a case", cases[: choices.MOST_TO_OFFER], _CHOSEN, "Click a row, or choose one here"
        ):
            _read(comparison.outcome, case, comparison.pair, "compare")


def _clickable(table: Grid, cases: list[str]) -> None:
    """A click on any cell chooses its row's case, and so do the arrow keys. Cells and titles are drawn as text."""
    columns = [str(at) for at in range(len(table.header))]  # a candidate may be called Case
    frame = pd.DataFrame([[show.short(cell.in_one_line) for cell in row] for row in table.rows], columns=columns)
    row = cases.index(case) if (case := address.choice(_CHOSEN)) in cases else None
    # Drawn anew after a choice in the box, since a cell that stayed selected would ignore the next click on it.
    state = st.session_state.setdefault("case-table", {"round": 0, "clicked": None})
    if state["clicked"] not in (None, case):
        state.update(round=state["round"] + 1, clicked=None)
    key = f"cases:{session.serial()}:{hash(tuple(cases))}:{state['round']}"

    def choose() -> None:
        for at, _ in st.session_state[key]["selection"]["cells"]:
            address.choose(_CHOSEN, cases[at])
            state["clicked"] = cases[at]

    st.dataframe(
        frame.style.apply(lambda cells: [_MARKED if at == row else "" for at in cells.index]),
        hide_index=True,
        column_config={
            name: st.column_config.TextColumn(show.short(title.in_one_line), alignment="right" if at else "left")
            for at, (name, title) in enumerate(zip(columns, table.header, strict=True))
        },
        key=key,
        on_select=choose,
        selection_mode="single-cell",
        alt=table.title,
    )


def _texts() -> pd.DataFrame:
    study = session.study()
    return pd.DataFrame(index=study.trials.index) if study.is_blind else read_texts(study, (*TEXTS, EXPECTED))


def texts() -> pd.DataFrame:
    return session.of_trials("texts", None, _texts, "Reading the answers")


def why_no_answers(study: Study) -> str:
    return _HIDDEN if study.is_blind else _NO_TEXTS


def _read(outcome: Outcome, case: str, candidates: tuple[str, ...], key: str) -> None:
    try:
        found = texts()
    except ScorecardError as error:
        show.refusal("The answers cannot be shown.", error)
        return
    comments.button(Topic("case", case), key)
    view = session.of_trials(
        f"case:{key}", (case, candidates), lambda: case_view(outcome.study, found, case, candidates)
    )
    for at, (wording, who) in enumerate(list(view.inputs.items())[:_MOST_ANSWERS]):
        title = "Input" if len(view.inputs) == 1 else f"Input for {series(who)}"
        show.long_text(title, wording, key=repr((key, case, candidates, at)))
    if "output" not in found:
        show.note(why_no_answers(outcome.study))
    for column, (candidate, answers) in zip(st.columns(len(candidates)), view.answers.items(), strict=True):
        with column:
            show.candidate(candidate)
            for at, answer in enumerate(answers[:_MOST_ANSWERS]):
                _answer(answer, key=repr((key, case, candidate, at)))
            if not answers:
                show.note("It has no trial of this case.")
            elif len(answers) > _MOST_ANSWERS:
                show.note(f"The first {_MOST_ANSWERS} of {count(len(answers), 'trial')}, failures first.")


def _answer(answer: TrialAnswer, key: str) -> None:
    with st.container(border=True, gap="xsmall"):
        if answer.status:
            show.status(answer.status, f"trial {answer.trial}", word=answer.grade)
        else:
            show.text(f"Trial {answer.trial}: {answer.grade}")
        for title, text in answer.texts.items():
            show.long_text(title, text, key=f"{key}:{title}")
