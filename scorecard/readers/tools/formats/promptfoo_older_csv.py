"""promptfoo's older CSV: a column for each provider and prompt, whose cells start with the verdict."""

import re

from scorecard.base.errors import Problems, refusal
from scorecard.base.notices import remarks
from scorecard.base.wording import quoted
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.sizes import check_csv
from scorecard.readers.table import WantedColumns, title_key
from scorecard.readers.tables.csv_table import Layout, find_layout, read_rows
from scorecard.readers.tools.formats.promptfoo_cases import (
    VERDICT,
    PromptfooTest,
    case_names,
    score_name,
)
from scorecard.readers.tools.formats.promptfoo_csv import HEADING, run_of_a_column
from scorecard.readers.tools.formats.promptfoo_grading import judged_by_a_reason, questions_in_a_reason
from scorecard.readers.tools.json_fields import number
from scorecard.readers.tools.records import is_left_to_tables
from scorecard.readers.tools.run import Trial

FORMAT = "promptfoo"
SUFFIXES = (".csv",)

_TOP = 1_000_000
_MARK = re.compile(r"\[(PASS|FAIL|ERROR)\] \(")
_CELL = re.compile(r"(?s)\[(PASS|FAIL|ERROR)\] \(([^\n]{0,2000}?(?:\d|undefined|NaN))\)(?=\s|$)(.*)")
_REASON = re.compile(r"\n(?:Pass|Fail) Reason: ")
_ABOUT_AN_ANSWER = ("graderreason", "comment")


def matches(content: Content) -> bool:
    if not _MARK.search(content.text, 0, _TOP) or content.json_values:
        return False
    header = _layout(content.text).header
    return any(map(_is_of_answers, header)) and not is_left_to_tables(content, FORMAT, header)


def _layout(text: str) -> Layout:
    return find_layout(text, WantedColumns([]))


def _is_of_answers(title: str) -> bool:
    return bool(HEADING.fullmatch(title.strip())) and not title.endswith((" - Grader Reason", " - Comment"))


def read(content: Content) -> ToolFile:
    check_csv(content.name, content.text)
    layout, problems = _layout(content.text), Problems()
    header = [title.strip() for title in layout.header]
    rows = dict(read_rows(content.name, content.text, layout, set(range(len(header))), problems)[1])
    problems.raise_if_any()
    about = {
        at: title
        for at, title in enumerate(header)
        if title and not HEADING.fullmatch(title) and title_key(title) not in _ABOUT_AN_ANSWER
    }
    is_described = about.get(0, "").lower() == "description"
    variables = {at: title for at, title in about.items() if at or not is_described}
    tests = {
        row: PromptfooTest.of(cells[0] if is_described else "", {title: cells[at] for at, title in variables.items()})
        for row, cells in rows.items()
    }
    cases, runs = case_names(tests.values()), []
    for index, at in enumerate(at for at, title in enumerate(header) if _is_of_answers(title)):
        trials, repeats = [], dict.fromkeys(cases.values(), 0)
        for row, cells in rows.items():
            if cells[at].strip():
                trial = _trial(f"{content.name}, row {row}, column {quoted(header[at])}", cells[at], tests[row])
                repeats[case := cases[tests[row]]] += 1
                trial.case, trial.repeat = case, str(repeats[case])
                trials.append(trial)
        runs.append(run_of_a_column(content.name, header[at], index, trials, len(rows)))
    # The oldest exports write an error as a failure.
    marks_errors = any(trial.error for run in runs for trial in run.trials)
    for run in runs:
        run.records_errors = marks_errors
    return ToolFile(runs, content.notices)


def _trial(place: str, cell: str, test: PromptfooTest) -> Trial:
    if not (parts := _CELL.fullmatch(cell.strip())):
        raise refusal(place, f"found {quoted(cell)}, expected a start such as [PASS] (1.00). Export it again.")
    status, numbers, rest = parts.groups()
    score, *named = (each.rpartition(": ") for each in numbers.split(", "))
    output, *reasons = _REASON.split(rest)
    scores = {VERDICT: float(status == "PASS"), "score": number(score[2])}
    scores |= {score_name(name): number(value) for name, _, value in named if name}
    reason, has_errored = reasons[-1] if reasons else "", status == "ERROR"
    return Trial(
        case="",
        repeat="",
        question=test.question,
        is_known_by_input=not test.description,
        scores={} if has_errored else scores,
        error=(output.strip() or "ERROR") if has_errored else "",
        input=test.input,
        output="" if has_errored else output.strip(),
        reason=reason,
        judged=judged_by_a_reason(reason),
        questions={} if has_errored else questions_in_a_reason(reason, scores),
        remarks=[remarks.SPARSE_CSV],
    )
