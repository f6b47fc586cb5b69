"""What each column of a table holds, and the guess at which of them say what trial a row is."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import pandas as pd

from scorecard.base import units
from scorecard.base.columns import FILE_NAME
from scorecard.base.wording import quoted
from scorecard.importing import vocabulary
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells import titles
from scorecard.readers.table import title_key

_MOST_CANDIDATES_TO_GUESS = 200
_MOST_SETTINGS = 50


@dataclass
class ColumnChoices:
    """The columns of a table, by what they hold."""

    candidate: list[str] = field(default_factory=list)
    case: list[str] = field(default_factory=list)  # none for a load test
    trial: list[str] = field(default_factory=list)
    error: str | None = None
    input: str | None = None
    measures: dict[str, str] = field(default_factory=dict)  # our column: the table's
    latency_unit: str | None = None  # of its bare numbers
    successes: list[str] | None = None  # the cells that mean success, where a person has said so
    empty_fails: bool = False
    zero_is_unknown: bool = True  # of a cost or a count of tokens
    input_includes_cached: bool = False
    written_to_cache: str | None = None  # input tokens that stand in a column of their own
    one_for_each_candidate: list[str] = field(default_factory=list)  # in a table that has no row for each trial
    success_options: list[str] = field(default_factory=list)  # where several could be
    doubts: list[str] = field(default_factory=list)

    @property
    def taken(self) -> set[str | None]:
        return {*self.candidate, *self.case, *self.trial, self.error, self.input, *self.measures.values()}


def columns_called(
    group: TableGroup, words: Sequence[str], taken: Collection[str | None] = (), fits: Callable[[str], bool] = bool
) -> list[str]:
    """The columns with one of these titles, likeliest first. A nested field counts where no plain one does."""
    free = [title for title in group.header if title not in taken]
    for part in (str, lambda title: title.rpartition(".")[2]):
        stems = {title: units.split_title(part(title))[0] for title in free}
        if found := [title for word in words for title, stem in stems.items() if stem == word and fits(title)]:
            return found
    return []


def _determines(cells: pd.DataFrame, keys: list[str], column: str) -> bool:
    return bool(cells.groupby(keys)[column].nunique().max() <= 1)


def guess_ids(group: TableGroup, all_groups: Sequence[TableGroup], choices: ColumnChoices) -> None:
    cells = group.cells

    def is_filled(title: str) -> bool:
        return bool((cells[title] != "").mean() >= 0.5)

    def is_used(title: str) -> bool:
        return not group.profiles[title].is_empty

    # One that is filled only where its value changes is taken too, and reading it then names the empty cells.
    named = columns_called(group, vocabulary.CANDIDATE, fits=is_filled) or columns_called(
        group, vocabulary.CANDIDATE, fits=is_used
    )
    model = named[:1]
    who = model or [FILE_NAME]

    def is_shared(title: str) -> bool:
        # A row's own number or id is no case: no other candidate would have run it.
        alone = cells[who[0]].nunique() == 1
        return is_filled(title) and (title_key(title) == "case" or alone or not _determines(cells, [title], who[0]))

    choices.case = columns_called(group, vocabulary.CASE, model, is_shared)[:1]
    choices.case = (
        choices.case
        or _recurs_for_all(group, model, who[0])
        or columns_called(group, vocabulary.CASE[:4], fits=is_used)[:1]
    )
    if not model and (rival := _crosses_cases(group, choices.case, choices.case)):
        who = [rival]
    if choices.case and title_key(choices.case[0]) != "case":
        groups = columns_called(group, vocabulary.CASE_GROUP, [*who, *choices.case], is_filled)[:1]
        if groups and not _determines(cells, choices.case, groups[0]):  # ids that start afresh in each task
            choices.case = [*groups, *choices.case]
    if title_key(who[0]) != "candidate":
        for title in (
            title for title in group.header if title not in (*who, *choices.case) and _is_setting(group, title)
        ):
            if not _determines(cells, [*who, *choices.case], title) or _differs_elsewhere(
                group, all_groups, who[0], title
            ):
                who = [*who, title]
    choices.candidate = who
    ids = [*who, *choices.case]

    def tells_repeats_apart(title: str) -> bool:
        return is_filled(title) and (title_key(title) == "trial" or cells.duplicated([*ids, title]).mean() < 0.25)

    choices.trial = columns_called(group, titles.TRIAL, ids, tells_repeats_apart)[:1]
    if not choices.trial or cells.duplicated([*ids, *choices.trial]).any():
        choices.trial = _with_the_file(group, ids) or choices.trial
    if choices.case:
        choices.input = next(
            iter(
                columns_called(
                    group, vocabulary.INPUT, choices.taken, lambda title: not group.profiles[title].is_numeric
                )
            ),
            None,
        )


def _recurs_for_all(group: TableGroup, model: list[str], who: str) -> list[str]:
    """A column of several names under any title, nearly each of which every candidate has, and equally often."""
    cells, everyone = group.cells, group.cells[who].nunique()
    for title, profile in group.profiles.items() if everyone > 1 else ():
        is_other = profile.is_numeric or profile.is_verdict or title in model or _is_setting(group, title)
        if is_other or title_key(title) in (*titles.TRIAL, *titles.ERROR) or (cells[title] == "").any():
            continue
        runs = cells.groupby([title, who]).size()
        if cells[title].nunique() > 2 and len(runs) >= 0.9 * everyone * cells[title].nunique() and runs.nunique() <= 2:
            return [title]
    return []


def _with_the_file(group: TableGroup, ids: list[str]) -> list[str]:
    """Each day's file starts at trial 1. A corrected copy does too, but most of its rows are the same."""
    cells = group.cells
    for title in columns_called(group, titles.TRIAL, ids)[:1] if len(group.tables) > 1 and FILE_NAME not in ids else ():
        again, same = cells.duplicated([*ids, title]), cells.duplicated(group.header)
        if not cells.duplicated([*ids, title, FILE_NAME]).any() and 2 * same.sum() < again.sum():
            return [FILE_NAME, title]
    return []


def _is_setting(group: TableGroup, title: str) -> bool:
    word = title_key(title)
    is_result = any(part in word for part in ("token", "attempt", "output", "response", "answer", "cost", "judge"))
    distinct = group.cells[title].nunique()
    # `prompt_length` and `model_reply` differ in nearly every row.
    is_few = word == "prompt" or distinct <= max(2, min(_MOST_SETTINGS, len(group.cells) / 2))
    return (
        any(part in word for part in vocabulary.SETTING)
        and not is_result
        and is_few
        and not group.profiles[title].units
    )


def _differs_elsewhere(group: TableGroup, all_groups: Sequence[TableGroup], model: str, title: str) -> bool:
    """Whether a setting that is fixed for each model has another value in a file with other columns."""
    having = [each.cells[[model, title]] for each in all_groups if {model, title} <= set(each.cells.columns)]
    return _determines(group.cells, [model], title) and not _determines(pd.concat(having), [model], title)


def _crosses_cases(group: TableGroup, keys: list[str], taken: Collection[str | None]) -> str | None:
    """A column of names under each of which the cases come again. Merging those would hide the comparison."""
    cells = group.cells
    for title, profile in group.profiles.items() if keys else ():
        names = cells[title].nunique()
        is_other = profile.is_numeric or profile.is_verdict or title_key(title) in (*titles.TRIAL, *vocabulary.TEXTS)
        if (
            is_other
            or title in taken
            or not 2 <= names <= _MOST_CANDIDATES_TO_GUESS
            or (cells[title] == "").mean() > 0.1
        ):
            continue
        if cells.groupby(list(dict.fromkeys([FILE_NAME, *keys])))[title].nunique().mean() >= 0.9 * names:
            return title
    return None


def doubt_repeats(group: TableGroup, choices: ColumnChoices) -> None:
    if choices.case and (crossing := _crosses_cases(group, [*choices.candidate, *choices.case], choices.taken)):
        choices.doubts.append(
            f"Each candidate ran the cases under every value of {quoted(crossing)}, and those count as repeats. If it "
            "is a prompt or a setting, add it to the candidate's columns."
        )
