"""Reading the answers on which a judge and people disagree."""

import streamlit as st

from scorecard.base.errors import ScorecardError
from scorecard.dashboard import cases, choices, show
from scorecard.measuring.judge_check import JudgeCheck
from scorecard.selection.judges.report import verdict_text
from scorecard.study.trial_texts import EXPECTED

_TITLES = {"input": "Input", EXPECTED: "Expected", "output": "Answer", "reason": "The judge's reason"}


def browse(check: JudgeCheck) -> None:
    trials, listed = check.study.trials, {}
    for at in check.disagreements[: choices.MOST_TO_OFFER]:
        row, (judge, people) = check.rows[at], (verdict_text(check, own[at]) for own in (check.scores, check.labels))
        name = ", ".join(filter(None, trials.iloc[row][["case", "candidate", "trial"]]))
        listed[f"{name}: judge {judge}, people {people}"] = row
    if not listed:
        return
    st.header("Disagreements to read")
    chosen = choices.one(
        f"The widest first, of {len(check.disagreements):,}", [*listed], "disagreement", next(iter(listed))
    )
    try:
        texts = cases.texts()
    except ScorecardError as error:
        show.refusal("The answers cannot be shown.", error)
        return
    if "output" not in texts:
        show.note(cases.why_no_answers(check.study))
    for role in (role for role in _TITLES if role in texts and texts[role].iloc[listed[chosen]]):
        show.long_text(_TITLES[role], texts[role].iloc[listed[chosen]], key=repr((chosen, role)))
