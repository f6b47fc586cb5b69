"""A table of comparisons as two parts of trials: one for those who were shown first, and one for their opponents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from scorecard.base.columns import ERRORED, FILE_NAME, WON
from scorecard.base.errors import Problems
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Notice, NoticeKind
from scorecard.base.precision import Flags
from scorecard.base.wording import quoted, suggestion
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.pairs import Pairs
from scorecard.plan.models.source import Source
from scorecard.readers.cells.ids import constant
from scorecard.readers.cells.texts import as_stripped_text
from scorecard.readers.files import Input
from scorecard.readers.table import Table, title_key
from scorecard.study.pairs.verdicts import read_verdicts
from scorecard.study.trials.mapping import map_table
from scorecard.study.trials.reading_rules import ReadingRules
from scorecard.study.trials.source_part import Side, SourcePart

# Left unread, such a column would make ranges too narrow.
_QUESTION_TITLES = (
    *("case", "caseid", "questionid", "promptid", "taskid", "exampleid", "sampleid", "itemid", "queryid", "qid"),
    *("question", "prompt", "instruction", "query", "input"),
)
# These may as well number the comparisons, so they count only where they repeat.
_ID_TITLES = ("id", "idx", "testid", "problemid", "conversationid", "item", "example", "sample", "task", "problem")
_UNNUMBERED = "comparison"


def question_column(header: Sequence[str], cells: pd.DataFrame) -> str | None:
    found = {title_key(title): title for title in reversed(header) if title in cells}
    repeating = (key for key in _ID_TITLES if key in found and not cells[found[key]].is_unique)
    return next((found[key] for key in chain(_QUESTION_TITLES, repeating) if key in found), None)


def map_pairs(
    table: Table, origin: Input, source: Source, answers: Answers, problems: Problems
) -> tuple[SourcePart, SourcePart] | None:
    """Both sides, with the same rows. None where a column cannot be found."""
    if (pairs := source.pairs) is None or not _has_its_columns(table, pairs, problems):
        return None
    if pairs.names:
        table = replace(table, cells=with_names(table.cells, (pairs.a, pairs.b), pairs.names))
    if not source.columns.case and (title := question_column(table.header, table.cells)):
        note = Notice(notes.QUESTION_COLUMN, file=table.name, title=title)
        table = replace(table, notices=[*table.notices, *([note] if title != "case" else [])])
        source = source.model_copy(update={"columns": source.columns.model_copy(update={"case": [title]})})
    first = _side(table, origin, source, pairs.a, answers, problems)
    second = first and _side(table, origin, source, pairs.b, answers, problems)
    if not (first and second):
        return None

    rows, said = first.trials.index.intersection(second.trials.index), {each.kind for each in first.notices}
    found = [*first.notices, *(each for each in second.notices if each.kind not in said)]
    own, other = (part.trials["candidate"].astype("str").loc[rows] for part in (first, second))
    if (is_alone := (own == other) & (own != "")).any():
        who = tuple(sorted(own[is_alone].unique()))
        found.append(Notice(notes.AGAINST_ITSELF, who, file=table.name, count=int(is_alone.sum())))
        rows = rows[~is_alone]

    won, human, on_verdicts = _verdicts(first.table.cells.loc[rows], pairs, table.name, answers)
    found += [] if first.is_checked else on_verdicts
    if not source.columns.case and not first.is_checked:
        found.append(Notice(notes.NO_QUESTIONS, file=table.name))
    return (
        _with_verdicts(first, Side(is_first=True, human=human), won, found),
        _with_verdicts(second, Side(is_first=False, human=1 - human), 1 - won, []),
    )


def with_names(cells: pd.DataFrame, sides: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
    """In place of their answers."""
    return cells.assign(**{title: constant(name, cells.index) for title, name in zip(sides, names, strict=True)})


def _has_its_columns(table: Table, pairs: Pairs, problems: Problems) -> bool:
    named = pairs.model_dump(exclude={"map", "names"}, exclude_none=True)
    absent = {key: title for key, title in named.items() if title not in table.cells and title != FILE_NAME}
    for key, title in absent.items():
        hint = suggestion(title, table.header, "columns")
        problems.add(table.name, f"there is no column {quoted(title)} (pairs.{key} names it). {hint}")
    return not absent


def _side(
    table: Table, origin: Input, source: Source, title: str, answers: Answers, problems: Problems
) -> SourcePart | None:
    """Read as if it were a table of that side's trials, so that filters, names and cases work as they do there."""
    columns = source.columns.model_copy(update={"candidate": [title]})
    as_trials = source.model_copy(update={"columns": columns, "case": None if columns.case else _UNNUMBERED})
    part = map_table(table, origin, as_trials, ReadingRules({}, answers), problems)
    return part and replace(part, source=source)


def _with_verdicts(part: SourcePart, side: Side, won: "pd.Series[float]", notices: list[Notice]) -> SourcePart:
    """An error in such a table is the judge's, and no candidate's."""
    part, nothing = part.without(part.trials.index.difference(won.index)), constant("", won.index)
    return replace(
        part,
        trials=part.trials.assign(trial=nothing, error=nothing, **{ERRORED: False}),
        values=pd.DataFrame({WON: won}),
        knows_errors=pd.Series(False, index=won.index),
        unread_errors={},
        notices=notices,
        side=side,
    )


def _verdicts(
    cells: pd.DataFrame, pairs: Pairs, file: str, answers: Answers
) -> tuple["pd.Series[float]", "pd.Series[float]", list[Notice]]:
    """The judge's and the people's, with what is to be asked or said about them."""
    names, twofold = (cells[pairs.a], cells[pairs.b]), answers.to(questions.VERDICT_NAMES) or ""
    judge = read_verdicts(cells[pairs.verdict], *names, pairs.map, twofold)

    def about(kind: NoticeKind, title: str, flags: Flags) -> Iterator[Notice]:
        if flags.any():
            times = as_stripped_text(cells[title][flags]).value_counts()
            example = min(times.index[times == times.max()])
            yield Notice(kind, columns=(WON,), file=file, title=title, text=example, count=int(flags.sum()))

    unread = notes.VERDICTS_SKIPPED if answers.to(questions.UNREAD_VERDICTS) else questions.UNREAD_VERDICTS
    found = [*about(unread, pairs.verdict, judge.is_unread)]
    found += about(questions.VERDICT_NAMES, pairs.verdict, judge.is_twofold)
    human = np.full(len(cells), np.nan)
    if pairs.human:  # an empty cell there says that nobody looked
        people = read_verdicts(cells[pairs.human], *names, pairs.map | {"": "unknown"}, twofold)
        found += about(notes.VERDICTS_SKIPPED, pairs.human, people.is_unread | people.is_twofold)
        human = people.won
    return pd.Series(judge.won, cells.index), pd.Series(human, cells.index), found
