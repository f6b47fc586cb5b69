"""Production observations, through the readers of trials. Each row also says when, and under which release."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.columns import ERRORED
from scorecard.base.errors import Problems, ScorecardError
from scorecard.base.notices import questions
from scorecard.base.notices.notes import NO_TIME_ZONE
from scorecard.base.notices.notice import Notice, in_order
from scorecard.base.places import ParsedFile
from scorecard.base.wording import quoted, series, suggestion
from scorecard.metrics.metric import Metric
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.source import Source
from scorecard.readers.cells.texts import converted, report_cells
from scorecard.readers.files import FileTree
from scorecard.study.row_checks.errors import error_questions
from scorecard.study.row_checks.unmeasured import amounts_of, only_measured
from scorecard.study.trials.gathering import TrialRequest, gather_files
from scorecard.study.trials.joining import check_words
from scorecard.study.trials.reading_rules import ReadingRules
from scorecard.study.trials.source_part import SourcePart, has_ids
from scorecard.study.trials.tokens import BilledTokens, billed_tokens

Ranges = Mapping[str, Sequence[float | None]]  # of a column: the least and the most that it can hold, where known
TIMED_OUT = "timed_out"  # and has no duration

IN_DOUBT = "in_doubt"  # 1 if a column that nothing reads may mark an error, 0 if errors are known, else NaN
_CAUTIOUS = dict.fromkeys(
    (each.code for each in (questions.NEGATIVE, questions.ZERO, questions.ZERO_COST, questions.FORMULAS)), "unknown"
)
_HOW_TO_ANSWER = "The approved plan does not say. Correct the file so that it leaves no doubt, and send it again."
_STAMPS = {
    "manifest": "the manifest that the routing file named when the request was served",
    "stage": "the stage that the routing file named when the request was served",
    "time": "when the request was served",
}
_TIME = re.compile(r"([0-9]{4})[-/]([0-9]{2})[-/]([0-9]{2})[T ]([0-9]{1,2}:[0-9:.,]+) ?(Z|UTC|[-+][0-9:]{2,5})?")
_UNIX = re.compile(r"[0-9]{10}((?:[0-9]{3}){0,3})([.,][0-9]+)?")


class Observations(NamedTuple):
    # model, id, manifest, stage, time (in seconds), errored (NaN if unknown), timed_out, in_doubt, file and row
    about: pd.DataFrame
    values: pd.DataFrame
    texts: pd.DataFrame
    billed: BilledTokens
    notices: list[Notice]
    unread_errors: list[str]  # the titles of the columns that put rows in doubt


def read_observations(
    files: Mapping[str, bytes],
    source: Source,
    conventions: ReadingRules,
    metrics: Sequence[Metric],
    ranges: Ranges,
    texts: Sequence[str] = (),
) -> Observations:
    """Nobody is there to be asked, and a refused file hides its failures. So where the plan has no answer, a doubtful
    value counts as missing and a likely error is in doubt, neither of which can promote.
    Other questions refuse the file.
    """
    problems, parts, notes, units = Problems(), list[SourcePart](), list[Notice](), conventions.units
    answers = Answers(_CAUTIOUS | dict(conventions.answers.given))
    conventions = replace(conventions, answers=answers, success=None)
    for name in files:  # each alone: a later export may hold an earlier one, and what repeats is told by its id
        sources, kept = {0: source.model_copy(update={"path": [name]})}, [*_STAMPS, "timestamp", *texts]
        request = TrialRequest(sources, ParsedFile(name, {}), conventions, texts=kept, are_observations=True)
        gathered = gather_files(request, FileTree(files), problems)
        parts += gathered.parts
        notes += gathered.notices
    problems.raise_if_any()
    about = [_about(part, notes, problems) for part in parts]
    values = pd.concat([part.values.reindex(columns=list(units)) for part in parts], ignore_index=True).astype(float)
    check_words(parts, values, problems)
    for part in parts:
        _check_ranges(part, ranges, problems)
    of_errors = error_questions([replace(part, unread_errors={}) for part in parts], metrics, answers)
    for question in in_order(each for each in (*notes, *of_errors) if each.is_question):
        problems.add(series(list(files)), f"{question.statement} {_HOW_TO_ANSWER}")
    problems.raise_if_any()
    trials = pd.concat([part.trials for part in parts], ignore_index=True).astype(
        {"candidate": "category", "error": "category"}
    )
    measured = only_measured(amounts_of(metrics), parts, trials, values, answers)
    timed_out = np.logical_or.reduce([np.zeros(len(trials), dtype=bool), *measured.timeouts.values()])
    written = [part.table.cells.loc[part.trials.index].reindex(columns=[*texts]).astype(object) for part in parts]
    return Observations(
        about=pd.concat(about, ignore_index=True).assign(**{TIMED_OUT: timed_out.astype(float)}),
        values=measured.values,
        billed=billed_tokens(parts, answers),
        texts=pd.concat(written, ignore_index=True),
        notices=in_order([*notes, *measured.notices]),
        unread_errors=sorted({title for part in parts for title, rows in _in_doubt(part).items() if rows.any()}),
    )


def requests_in(name: str, data: bytes, source: Source, never: Sequence[str]) -> pd.DataFrame:
    """As far as a refused file can be read: `model`, `id`, and `is_marked`, by an error or in one of those columns."""
    values = {column: own for column, own in source.values.items() if column in never}
    sources = {0: source.model_copy(update={"path": [name], "success": None, "values": values})}
    request = TrialRequest(
        sources, ParsedFile(name, {}), ReadingRules(units=dict.fromkeys(never)), are_observations=True
    )
    found = [pd.DataFrame(columns=["model", "id"], dtype="str").assign(is_marked=False)]
    with suppress(ScorecardError):
        for part in gather_files(request, FileTree({name: data}), Problems()).parts:
            trials = part.trials[has_ids(part.trials)]
            is_marked = trials[ERRORED] | (part.values.loc[trials.index] > 0).any(axis="columns")
            about = {"model": trials["candidate"].astype("str"), "id": _ids(trials), "is_marked": is_marked}
            found.append(pd.DataFrame(about))
    return pd.concat(found, ignore_index=True)


def _ids(trials: pd.DataFrame) -> "pd.Series[str]":
    case, trial = trials["case"].astype("str"), trials["trial"].astype("str")
    return case.where(trial == "", case + " / " + trial)


def _in_doubt(part: SourcePart) -> dict[str, "pd.Series[bool]"]:
    return {title: (errors != "") & ~part.trials[ERRORED] for title, errors in part.unread_errors.items()}


def _about(part: SourcePart, notes: list[Notice], problems: Problems) -> pd.DataFrame:
    table, trials = part.table, part.trials
    cells = table.cells.loc[trials.index]
    cells = cells if "time" in cells else cells.rename(columns={"timestamp": "time"})
    if absent := [column for column in _STAMPS if column not in cells]:
        for column in absent:
            hint = suggestion(column, table.header, "columns")
            problems.add(table.name, f"there is no column {quoted(column)}. Add it, with {_STAMPS[column]}. {hint}")
        return pd.DataFrame()
    stages = converted(cells["stage"], lambda text: re.sub(r"[.,]0+$", "", text.strip()))
    faults = {
        text: f"found {quoted(text)}, expected the stage's number as the routing file has it."
        for text in stages.cat.categories
        if not re.fullmatch("[0-9]{0,9}", text)
    }
    report_cells(table, "stage", stages, faults, problems)
    stages = converted(stages, lambda text: "" if text in faults else text)  # reported, and may be no whole number
    is_in_doubt = reduce(operator.or_, _in_doubt(part).values(), pd.Series(False, index=trials.index))
    return pd.DataFrame(
        {
            "model": trials["candidate"].astype("str"),
            "id": _ids(trials),
            "manifest": converted(cells["manifest"], lambda text: text.strip().lower()).astype("str"),
            "stage": pd.to_numeric(stages.astype("str"), errors="coerce").fillna(0).astype("int64"),
            "time": _seconds(part, converted(cells["time"], lambda text: text.strip().upper()), notes, problems),
            ERRORED: trials[ERRORED].astype(float).where(part.knows_errors & ~is_in_doubt),
            IN_DOUBT: is_in_doubt.astype(float).where(part.knows_errors | is_in_doubt),
            "file": table.name,
            "row": trials.index,
        }
    )


def _seconds(part: SourcePart, texts: "pd.Series[Any]", notes: list[Notice], problems: Problems) -> "pd.Series[float]":
    distinct = texts.cat.categories
    found = [_TIME.fullmatch(text) for text in distinct]
    spelled = [
        each and f"{each[1]}-{each[2]}-{each[3]}T{each[4].replace(',', '.')}{(each[5] or 'Z').replace('UTC', 'Z')}"
        for each in found
    ]
    moments = pd.to_datetime(pd.Series(spelled, dtype="str"), format="ISO8601", utc=True, errors="coerce")
    seconds = (moments.dt.as_unit("us") - pd.Timestamp(0, tz="UTC").as_unit("us")).dt.total_seconds()
    seconds = seconds.fillna(pd.Series([_unix(text) for text in distinct], dtype=float))
    if any(each and not each[5] for each in found):
        notes.append(Notice(NO_TIME_ZONE, file=part.table.name))
    fix = "expected a date with its time, such as 2026-12-01T14:05:00Z, or Unix time."
    faults = {text: f"found {quoted(text)}, {fix}" for text in distinct[seconds.isna().to_numpy()]}
    report_cells(part.table, "time", texts, faults, problems)
    return pd.Series(seconds.round(3).to_numpy()[texts.cat.codes], index=texts.index)


def _unix(text: str) -> float | None:
    """In seconds, or down to nanoseconds."""
    found = _UNIX.fullmatch(text)
    return float(text.replace(",", ".")) / 10 ** len(found[1]) if found else None


def _check_ranges(part: SourcePart, ranges: Ranges, problems: Problems) -> None:
    """A success of 85, or -1 for no latency, would pass any limit."""
    for column in (column for column in ranges if column in part.values):
        (least, most), values = ranges[column], part.values[column]
        outside = values[~values.between(least or 0, math.inf if most is None else most)].dropna()
        expected = "0 or more" if most is None else f"{least:.12g} to {most:.12g}"
        fix = f"expected {expected}, as in the trials. Correct it, or leave it empty if it is unknown."
        title = part.source.column_of(column)
        faults = ((part.table.place(row, title), f"found {value:.12g}, {fix}") for row, value in outside.items())
        problems.add_many(len(outside), faults)
