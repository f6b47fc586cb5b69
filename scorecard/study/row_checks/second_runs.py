"""Rows of plain tables that are no fair repeats: copies of other rows, and second chances for failures alone."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.base.categories import rows_by_name
from scorecard.base.columns import ERRORED, FILE_NAME
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Notice, NoticeKind, details_of
from scorecard.base.precision import Flags
from scorecard.base.quantity import is_pass_or_fail, kind_called
from scorecard.readers.cells import titles
from scorecard.readers.cells.arrow_texts import ODD_MULTIPLIER
from scorecard.readers.cells.texts import as_text
from scorecard.readers.table import titled_like
from scorecard.study.coverage import trials_per_case
from scorecard.study.trials.reading_rules import ReadingRules
from scorecard.study.trials.source_part import SourcePart

_ODDS = math.log(100)  # against chance: of a block, and of a measurement that no other trial has
_MISSES = 3  # distances that show no block, after which the rarer ones are not tried
_SHORTEST_BLOCK = 3
_FEWEST_DURATIONS = 3
_FEWEST_RERUN = 2


def without_second_runs(parts: list[SourcePart], reading_rules: ReadingRules) -> list[SourcePart]:
    answers, success = reading_rules.answers, reading_rules.success
    if (answer := answers.to(questions.COPIED_ROWS)) != "repeats":
        for find in (_copied_files, _copied_blocks):
            parts = _settled(parts, find, questions.COPIED_ROWS if answer is None else notes.COPIES_LEFT_OUT)
    if success and (answer := answers.to(questions.RERUN)) != "repeats":
        kind = questions.RERUN if answer is None else notes.RERUN_LEFT_OUT
        parts = _settled(parts, lambda own: _second_chances(own, success), kind)
    return parts


def _settled(
    parts: list[SourcePart], find: Callable[[list[SourcePart]], Iterator[tuple[SourcePart, Flags]]], kind: NoticeKind
) -> list[SourcePart]:
    """With a question about the rows that are found, or a note that they are left out."""
    plain = [part for part in parts if not (part.table.from_tool or part.is_checked or part.side)]
    found = dict(find([part for part in plain if len(part.trials)]))

    def settled(part: SourcePart) -> SourcePart:
        if part not in found or not len(rows := part.trials.index[found[part]]):
            return part
        notice = Notice(kind, part.candidates_in(rows), file=part.table.name, count=len(rows))
        if notice.is_question:
            return part.noting([notice])
        whose = Counter(part.trials["candidate"].loc[rows])
        return part.without(rows).noting([replace(notice, details=details_of(whose))])

    return list(map(settled, parts))


def _hashes(columns: list["pd.Series[Any]"]) -> NDArray[np.uint64]:
    hashes = np.ones(len(columns[0]), dtype=np.uint64)
    for column in columns:
        hashes ^= pd.util.hash_array(column.values)
        hashes *= ODD_MULTIPLIER
    return hashes


def _in_parts(parts: list[SourcePart], flags: Flags) -> Iterator[tuple[SourcePart, Flags]]:
    return zip(parts, np.split(flags, np.cumsum([len(part.trials) for part in parts])[:-1]), strict=True)


def _measured(part: SourcePart) -> list[str]:
    return [name for name in sorted(part.values.columns) if not is_pass_or_fail(part.values[name])]


def _copied_files(parts: list[SourcePart]) -> Iterator[tuple[SourcePart, Flags]]:
    """Two files that differ, but not in one candidate's measurements: one may be a corrected copy of the other."""
    first_in: dict[tuple[object, object], str] = {}
    for part in parts if len({part.table.name for part in parts}) > 1 else ():
        if measured := _measured(part):
            hashes = _hashes([part.trials["case"], *(part.values[name] for name in measured)])
            is_again = np.zeros(len(hashes), dtype=bool)
            for name, rows in rows_by_name(part.trials["candidate"]).items():
                is_again[rows] = first_in.setdefault((name, hashes[rows].sum()), part.table.name) != part.table.name
            yield part, is_again


def _copied_blocks(parts: list[SourcePart]) -> Iterator[tuple[SourcePart, Flags]]:
    """Rows with trial ids of their own are repeats by those."""
    parts = [part for part in parts if FILE_NAME in part.source.columns.of("trial") or not _has_trial_ids(part)]
    if not parts:
        return
    ids = np.concatenate([_hashes([part.trials["candidate"], part.trials["case"]]) for part in parts])
    if pd.Index(ids).is_unique:
        return
    contents = np.concatenate([_hashes(_content(part)) for part in parts])
    rows = pd.factorize(ids * np.uint64(31) + contents)[0]
    times = np.bincount(rows)[rows]
    if times.max() < 2:
        return

    def each_row(holds: Callable[[SourcePart], bool]) -> Flags:
        return np.repeat([holds(part) for part in parts], [len(part.trials) for part in parts])

    kinds = pd.factorize(contents)[0]
    alike = np.bincount(kinds)[kinds]
    is_rare = (alike == times) & each_row(lambda part: bool(_measured(part)))
    errored = np.concatenate([part.trials[ERRORED] for part in parts])  # one error is much like the next
    surprise = np.maximum(np.log(len(rows) / alike), _ODDS * is_rare) * ~errored
    is_timed = each_row(lambda part: any(kind_called(name) == "duration" for name in _measured(part)))
    owners = np.concatenate([_hashes([part.trials["candidate"]]) for part in parts])
    yield from _in_parts(parts, _in_blocks(rows, surprise) | _doubled(rows, owners, (times > 1) & is_timed, kinds))


def _has_trial_ids(part: SourcePart) -> bool:
    return bool(part.trials["trial"].iloc[0])


def _content(part: SourcePart) -> list["pd.Series[Any]"]:
    read = map(part.source.column_of, part.values.columns)
    more = titled_like(part.table, titles.is_of_one_run, but=read)
    return [
        part.trials["error"],
        *(own for _, own in sorted(part.values.items(), key=lambda pair: str(pair[0])) if own.count()),
        *(as_text(part.table.cells[title].loc[part.trials.index]) for title in more),
    ]


def _in_blocks(rows: NDArray[np.intp], surprise: NDArray[np.float64]) -> Flags:
    """Runs of rows that repeat those a fixed distance above them, too closely for chance."""
    at = pd.Series(np.arange(len(rows)))
    distances = (at - at.groupby(rows).shift()).value_counts()
    found, misses, needed = np.zeros(len(rows), dtype=bool), 0, 2 * math.log(len(rows)) + _ODDS
    for distance in distances.index[distances.index >= _SHORTEST_BLOCK].astype(int):
        is_equal = np.append(np.zeros(distance, dtype=bool), rows[distance:] == rows[:-distance])
        runs = np.cumsum(~is_equal)
        is_copy = is_equal & (np.bincount(runs, surprise * is_equal)[runs] > needed)
        misses += not (is_copy & ~found).any()
        found |= is_copy
        if misses == _MISSES:
            break
    return found


def _doubled(rows: NDArray[np.intp], owners: NDArray[np.uint64], is_twin: Flags, kinds: NDArray[np.intp]) -> Flags:
    """In any order: a candidate whose every row stands twice, with its duration. No clock gives that."""
    if len(np.unique(kinds[is_twin])) < _FEWEST_DURATIONS:
        return np.zeros_like(is_twin)
    by_owner = pd.DataFrame({"twin": is_twin, "kind": kinds}).groupby(owners)
    is_doubled = by_owner["twin"].transform("all") & (by_owner["kind"].transform("nunique") >= _FEWEST_DURATIONS)
    return np.asarray(is_doubled & pd.Series(rows).duplicated())


def _second_chances(parts: list[SourcePart], success: str) -> Iterator[tuple[SourcePart, Flags]]:
    """A candidate's trials beyond its usual number for a case, where only cases that had failed have any."""
    if not (parts := [part for part in parts if success in part.values and is_pass_or_fail(part.values[success])]):
        return
    if len(parts) == 1 and trials_per_case(parts[0].trials)["trials"].nunique() == 1:  # far quicker than what follows
        return
    names: dict[str, list[NDArray[np.uint64]]] = defaultdict(list)
    for part in parts:
        for key in ("candidate", "case"):
            names[key].append(_hashes([part.trials[key]]))
    rows = pd.DataFrame({key: np.concatenate(each) for key, each in names.items()})
    if (sizes := rows.groupby(["candidate", "case"]).size()).groupby("candidate").nunique().max() == 1:
        return
    rows["failed"] = np.concatenate([(part.values[success] < 1) | part.trials[ERRORED] for part in parts])
    rows["part"] = np.repeat(np.arange(len(parts)), [len(part.trials) for part in parts])
    # The first run has more cases, whatever the files are called. The second may well have more trials.
    breadth = rows.groupby(["candidate", "part"])["case"].transform("nunique")
    rows = rows.loc[breadth.sort_values(ascending=False, kind="stable").index]
    usual = rows["candidate"].map(sizes.groupby("candidate").min())
    rows["is_extra"] = rows.groupby(["candidate", "case"]).cumcount() >= usual
    cases = (
        rows.assign(failed=rows["failed"] & ~rows["is_extra"])
        .groupby(["candidate", "case"])[["failed", "is_extra"]]
        .any()
    )
    counts = pd.DataFrame(
        {"rerun": cases["is_extra"], "failed": cases["is_extra"] & cases["failed"], "passed": ~cases["failed"]}
    )
    own = counts.groupby("candidate").sum()
    favoured = own.index[(own["rerun"] == own["failed"]) & (own["rerun"] >= _FEWEST_RERUN) & (own["passed"] > 0)]
    yield from _in_parts(parts, (rows["is_extra"] & rows["candidate"].isin(favoured)).sort_index().to_numpy())
