"""The guess at which columns say what trial a row is."""

from collections.abc import Collection, Sequence
from functools import cache

import pandas as pd

from scorecard.base.columns import FILE_NAME
from scorecard.base.errors import refusal
from scorecard.base.wording import quoted
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.cases import case_by_role, case_of_one_candidate, holds_moments
from scorecard.importing.guessing.choices import ColumnChoices, columns_called
from scorecard.importing.guessing.layouts.summary import names_of_runs
from scorecard.importing.guessing.text_columns import share_of_repeats
from scorecard.importing.guessing.vocabulary import are_models, is_a_model
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells import titles
from scorecard.readers.table import title_key
from scorecard.readers.tables.tidy_table import are_metrics

_MOST_CANDIDATES_TO_GUESS = 200
_MOST_SETTINGS = 50
_SOME_ROWS = 20_000
_MOST_TO_TRY = 8  # each against every other column


def _determines(cells: pd.DataFrame, keys: list[str], column: str) -> bool:
    # Two rows that differ settle it, and in most tables a few rows hold two such.
    if len(cells) > _SOME_ROWS and not _determines(cells.iloc[:: len(cells) // _SOME_ROWS + 1], keys, column):
        return False
    return bool(cells.groupby(keys)[column].nunique().max() <= 1)


def _is_filled(group: TableGroup, title: str) -> bool:
    return bool((group.cells[title] != "").mean() >= 0.5)


def named_candidate(group: TableGroup) -> list[str]:
    """One that is filled only where its value changes is taken too, and reading it then names the empty cells."""
    filled = columns_called(group, vocabulary.CANDIDATE, fits=lambda title: _is_filled(group, title))
    return (filled or columns_called(group, vocabulary.CANDIDATE, fits=lambda t: not group.profiles[t].is_empty))[:1]


def guess_ids(group: TableGroup, all_groups: Sequence[TableGroup], choices: ColumnChoices) -> None:
    cells = group.cells
    who, choices.case = _candidate_and_case(group, all_groups, choices)
    is_a_list = who == [FILE_NAME] and cells[group.header[0]].is_unique
    for title in (*who, *choices.case, *(group.header[:1] if is_a_list else ())):
        _check_no_metrics(group, title)
    if choices.case and title_key(choices.case[0]) != "case":
        groups = columns_called(group, vocabulary.CASE_GROUP, [*who, *choices.case], lambda t: _is_filled(group, t))[:1]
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
    if len(all_groups) == len(group.tables) == 1 and who[0] == FILE_NAME and len(who) > 1:
        who = who[1:]  # the only file's name tells nobody apart
    choices.candidate = who
    ids = [*who, *choices.case]

    @cache
    def repeats(title: str) -> float:
        return share_of_repeats(cells, [*ids, title])

    def tells_repeats_apart(title: str) -> bool:
        is_telling = title_key(title) == "trial" or repeats(title) < 0.25
        return _is_filled(group, title) and is_telling

    choices.trial = columns_called(group, titles.TRIAL, ids, tells_repeats_apart)[:1]
    if len(group.tables) > 1 and (not choices.trial or repeats(choices.trial[0])):
        choices.trial = _with_the_file(group, ids) or choices.trial
    if choices.case:
        inputs = columns_called(group, vocabulary.INPUT, choices.taken, lambda t: not group.profiles[t].is_numeric)
        choices.input = next(iter(inputs), None)


def _candidate_and_case(
    group: TableGroup, all_groups: Sequence[TableGroup], choices: ColumnChoices
) -> tuple[list[str], list[str]]:
    model = named_candidate(group) or names_of_runs(group)
    who = model or [FILE_NAME]
    case = _case(group, who[0])
    pair = None
    if not model and (rival := _crosses_cases(group, case, case)):
        pair = [rival], case
    elif not model and not case and len(group.tables) == 1 and (both := candidate_and_case_by_role(group)):
        pair = [both[0]], [both[1]]
    if pair:
        is_named = group.is_of_one_model or (len(group.tables) > 1 and any(map(is_a_model, group.names.values())))
        is_in_doubt = not is_named and _is_repeated_on_sheets(group, all_groups, [*pair[0], *pair[1]])
        if (is_named or is_in_doubt) and not are_models(group.cells[pair[0][0]].unique()):
            if is_in_doubt:
                choices.rival = pair[0][0]
                choices.doubts.append(f"The candidates could also be the names in the column {quoted(choices.rival)}.")
            # Each file or sheet is a model's, so both say what the case is, as a contract and a clause do.
            return who, [title for title in group.header if title in (*pair[0], *pair[1])]
        return pair
    if not model and (found := _only_column_of_models(group)):
        return [found], _case(group, found)
    if not case and group.cells[who[0]].nunique() == 1:
        if found := case_of_one_candidate(group, who[0]):
            return who, [found]
        if model and (both := candidate_and_case_by_role(group)):
            return who, [title for title in group.header if title in both]
    return who, case


def _is_repeated_on_sheets(group: TableGroup, all_groups: Sequence[TableGroup], ids: list[str]) -> bool:
    sheets = [each for each in all_groups if each.sheet and each.header == group.header]
    rows = {frozenset(each.cells[ids].itertuples(index=False, name=None)) for each in sheets}
    return len(sheets) > 1 and len(rows) == 1


def _only_column_of_models(group: TableGroup) -> str | None:
    """In a lone table whose candidates share no cases, such as the answers to a form."""
    if group.is_of_one_model or group.cells[FILE_NAME].nunique() > 1:
        return None
    names = (
        title
        for title in group.header
        if not vocabulary.OF_A_CHOICE.search(title) and _may_name_candidates(group, title)
    )
    found = [title for title in names if are_models(group.cells[title].unique())]
    return found[0] if len(found) == 1 else None


def candidate_and_case_by_role(group: TableGroup) -> tuple[str, str] | None:
    names = {title: group.cells[title].unique() for title in group.header if _may_name_candidates(group, title)}
    likeliest = sorted(names, key=lambda title: (not are_models(names[title]), len(names[title])))
    pairs = [(title, case) for title in likeliest[:_MOST_TO_TRY] if (case := case_by_role(group, title))]
    return max(pairs, key=lambda pair: _fit(group, *pair), default=None)


def _fit(group: TableGroup, candidate: str, case: str) -> tuple[bool, int, int]:
    """Of two columns that cross each other, those that tell the most rows apart. The candidates are the fewer."""
    names = group.cells[candidate].drop_duplicates()
    return are_models(names), len(group.cells.drop_duplicates([candidate, case])), -len(names)


def _case(group: TableGroup, who: str) -> list[str]:
    cells = group.cells

    def is_shared(title: str) -> bool:
        # A row's own number or id is no case: no other candidate would have run it.
        is_plain = title_key(title) == "case" or cells[who].nunique() == 1
        return _is_filled(group, title) and (is_plain or not _determines(cells, [title], who))

    titled = columns_called(group, vocabulary.CASE, [who], is_shared)[:1]
    if titled and (
        columns_called(group, vocabulary.CASE_ID, fits=titled.__contains__) or _is_enough(group, who, titled)
    ):
        return titled
    # `task` may as well be a group of cases, and `prompt` a setting.
    by_role = case_by_role(group, who)
    if by_role and not (titled and cells[titled[0]].nunique() >= cells[by_role].nunique()):
        return [by_role]
    return (
        titled or columns_called(group, vocabulary.CASE[:4], fits=lambda title: not group.profiles[title].is_empty)[:1]
    )


def _is_enough(group: TableGroup, who: str, case: list[str]) -> bool:
    """Whether it tells a candidate's rows apart, with the trial's number if there is one."""
    return not group.cells.duplicated([who, *case, *columns_called(group, titles.TRIAL, [who, *case])[:1]]).any()


def _may_name_candidates(group: TableGroup, title: str) -> bool:
    if title_key(title) in (*titles.TRIAL, *vocabulary.TEXTS) or vocabulary.names_a_grader(title):
        return False
    profile, cells = group.profiles[title], group.cells[title]
    if profile.is_numeric or profile.is_verdict or holds_moments(cells):
        return False
    return 2 <= cells.nunique() <= _MOST_CANDIDATES_TO_GUESS and (cells == "").mean() <= 0.1


def _with_the_file(group: TableGroup, ids: list[str]) -> list[str]:
    """Each day's file starts at trial 1. A corrected copy does too, but most of its rows are the same."""
    cells = group.cells
    for title in columns_called(group, titles.TRIAL, ids)[:1] if FILE_NAME not in ids else ():
        again, same = cells.duplicated([*ids, title]), cells.duplicated(group.header)
        if not cells.duplicated([*ids, title, FILE_NAME]).any() and 2 * same.sum() < again.sum():
            return [FILE_NAME, title]
    return []


def _is_setting(group: TableGroup, title: str) -> bool:
    word = title_key(title)
    is_result = any(part in word for part in ("token", "attempt", "output", "response", "answer", "cost", "judge"))
    if is_result or not any(part in word for part in vocabulary.SETTING):
        return False
    # `prompt_length` and `model_reply` differ in nearly every row.
    is_few = word == "prompt" or group.cells[title].nunique() <= max(2, min(_MOST_SETTINGS, len(group.cells) / 2))
    return is_few and not group.profiles[title].units


def _differs_elsewhere(group: TableGroup, all_groups: Sequence[TableGroup], model: str, title: str) -> bool:
    """Whether a setting that is fixed for each model has another value in a file with other columns."""
    having = [each.cells[[model, title]] for each in all_groups if {model, title} <= set(each.cells.columns)]
    return _determines(group.cells, [model], title) and not _determines(pd.concat(having), [model], title)


def _crosses_cases(group: TableGroup, keys: list[str], taken: Collection[str | None]) -> str | None:
    """A column of names under each of which the cases come again. Merging those would hide the comparison."""
    names = (title for title in group.header if keys and title not in taken and _may_name_candidates(group, title))
    return next((title for title in names if _crosses(group, keys, title)), None)


def _crosses(group: TableGroup, keys: list[str], title: str) -> bool:
    in_each = group.cells.groupby(list(dict.fromkeys([FILE_NAME, *keys])))[title].nunique().mean()
    return bool(in_each > 1 and in_each >= 0.9 * group.cells[title].nunique())


def doubt_repeats(group: TableGroup, choices: ColumnChoices) -> None:
    if not choices.case:
        return
    ids = [*choices.candidate, *choices.case]
    if crossing := _crosses_cases(group, ids, choices.taken):
        _check_no_metrics(group, crossing)
        choices.doubts.append(
            f"Each candidate ran the cases under every value of {quoted(crossing)}, and those count as repeats. If it "
            "is a prompt or a setting, add it to the candidate's columns."
        )
    for title in (title for title in group.header if title not in choices.taken and vocabulary.names_a_grader(title)):
        if not (group.profiles[title].is_numeric or group.profiles[title].is_verdict) and _crosses(group, ids, title):
            if not all(map(vocabulary.names_a_grader, group.cells[title].unique())):
                _check_no_metrics(group, title)
            choices.doubts.append(
                f"Each answer has a row for every value of {quoted(title)}, and those count as repeats. If each "
                'measures something else, call that column "metric".'
            )


def _check_no_metrics(group: TableGroup, title: str) -> None:
    """Or an accuracy and a latency would be averaged, or compared as two candidates."""
    is_known = title_key(title) in (FILE_NAME, *vocabulary.CANDIDATE, *vocabulary.CASE) or _is_setting(group, title)
    if not is_known and are_metrics(title, cells := group.cells[title]) and not are_models(cells.unique()):
        cause = f"the column {quoted(title)} seems to say which metric each row holds."
        fix = (
            'Give each metric a column, or call this one "metric", beside one column "value". If it holds something '
            'else, call it "model", "case" or "setting".'
        )
        raise refusal(next(iter(group.tables.values())).name, f"{cause} {fix}")
