"""One case as a reviewer reads it: the input, and each trial's answer with its grade."""

import math
from typing import NamedTuple

import pandas as pd

from scorecard.base.columns import ERRORED, WON
from scorecard.base.quantity import is_pass_or_fail
from scorecard.measuring.measurer import single_values
from scorecard.metrics.formats import plain_number
from scorecard.study.pairs.pair_rows import PairRows
from scorecard.study.study import Study


class TrialAnswer(NamedTuple):
    trial: str
    status: str  # as a gate's; empty for a score that is neither pass nor fail
    grade: str
    texts: dict[str, str]  # by title; only those that there are


class CaseView(NamedTuple):
    inputs: dict[str, list[str]]  # each wording, with the candidates that got it
    answers: dict[str, list[TrialAnswer]]  # for each candidate, the failures first


def case_view(study: Study, texts: pd.DataFrame, case: str, candidates: tuple[str, ...]) -> CaseView:
    of_case = study.trials[study.trials["case"] == case]
    # Behind a short id is the input, or at least its start.
    name = study.as_read.case_called(case)
    asked = texts.loc[of_case.index, "input"] if "input" in texts else pd.Series("", index=of_case.index)
    asked = asked if name == case else asked.replace("", name)
    inputs: dict[str, list[str]] = {}
    answers = {}
    values = single_values(study, study.rules.success)
    is_verdict = study.rules.success.better == "higher" and is_pass_or_fail(study.values[study.rules.success.column])
    for candidate in candidates:
        own = of_case[of_case["candidate"] == candidate].sort_values("trial", kind="stable")
        for wording in filter(None, asked[own.index].unique()):
            inputs.setdefault(wording, []).append(candidate)
        found = [
            _answer(study, texts, row, number, values[row], is_verdict) for number, row in enumerate(own.index, start=1)
        ]
        answers[candidate] = sorted(found, key=lambda answer: answer.status != "fail")
    return CaseView(inputs, answers)


def _as_compared(study: Study, pairs: PairRows, row: int) -> str:
    is_first = row < pairs.second.start
    opponent = study.trials["candidate"][row + len(pairs.human) * (1 if is_first else -1)]
    result = {1.0: "won against", 0.5: "tied with", 0.0: "lost to"}.get(study.values[WON][row], "no verdict against")
    return f"{result} {opponent}, shown {'first' if is_first else 'second'}"


def _answer(study: Study, texts: pd.DataFrame, row: int, number: int, value: float, is_verdict: bool) -> TrialAnswer:
    column, labels = study.rules.success.column, study.rules.success.checked_by
    if study.pairs and row >= study.pairs.singles:
        status, grade = "", _as_compared(study, study.pairs, row)
    elif study.trials[ERRORED][row]:
        status, grade = "fail", "errored"
    elif column == WON:  # a single trial, beside the comparisons
        status, grade = "", "no comparison"
    elif math.isnan(value):
        status, grade = "unverified", "no value"
    elif is_verdict:
        status, grade = ("pass", "passed") if value == 1 else ("fail", "failed")
    else:
        status, grade = "", f"{column} {plain_number(value)}"
    if labels and not (study.trials[ERRORED][row] or math.isnan(study.values[labels][row])):
        grade += ", by people's label"
    titles = {"output": "Answer", "reason": "Grader's reason"}
    shown = {"Error": study.trials["error"][row]} | {
        title: texts[role][row] for role, title in titles.items() if role in texts
    }
    return TrialAnswer(
        study.trials["trial"][row] or str(number), status, grade, {title: text for title, text in shown.items() if text}
    )
