"""The guess that a table has one row for each candidate, and at what its figures are."""

import re
from collections.abc import Sequence

import pandas as pd

from scorecard.base import units
from scorecard.base.columns import COST, FILE_NAME, SUCCESS
from scorecard.base.wording import quoted, series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import ColumnChoices, columns_called
from scorecard.importing.guessing.layouts.transposed import has_weights
from scorecard.importing.guessing.profile import numbers_in
from scorecard.importing.guessing.scores import is_in_hundreds, names_a_rate
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells import titles
from scorecard.readers.cells.directions import direction_of

_COUNTS = (
    *titles.words("testcases cases n tests questions examples items tasks problems trials anzahl fälle casos 样本数"),
    *(word for word in titles.TRIAL_COUNT if word != "successful"),
)
_HOW_MANY = re.compile(
    r"(?i)s[ _](tested|evaluated|graded|scored|run)$|^(#|n|no\.?|num(ber)?|total)[ _]?(of )?(test|eval)([ _]|$)|"
    r"^(test|eval)([ _]?set)?[ _](size|samples)$"
)
_A_TARGET = re.compile(r"(?i)targets?|thresholds?|goal")
_OF_ANOTHER_MODEL = re.compile(r"\b(base|parent|teacher|embed\w*|reference)\b")
_OF_PASSES = re.compile(r"\bpass|succe|solved|\bcorrect|accura|\bacc\b|richtig|bestanden|réussi|aciert|通过|正确|准确")
_OF_FAILURES = re.compile(
    r"((n|no|num|number|total) (of )?)?((test|case|answer)s? )?"
    r"(fail(s|ed|ures)?|wrong|incorrect|errors|errored|timeouts|timed out|refus(ed|als)|hallucinations|violations)"
    r"( (count|tests|cases|answers))?"
)
_COST_OF_A_CASE = re.compile(
    r"(avg|mean|average)cost|cost(avg|mean)|(avg|mean|average)?cost(per|/)(case|request|call|task|question|query|sample|test)"
)
_COST_OF_THE_RUN = re.compile(r"total(run)?cost|costtotal|runcost")
_SAME_RATE = 0.01
_SAME_COUNT = 1.05  # as the cases that were planned and those that were run are


def count_columns(group: TableGroup) -> list[str]:
    def counts(title: str) -> bool:
        numbers = numbers_in(group.cells[title]).dropna()
        return group.profiles[title].is_numeric and bool((numbers % 1 == 0).all() and numbers.median() > 1)

    worded = (title for title in group.header if _HOW_MANY.search(title) and not direction_of(title) and counts(title))
    return columns_called(group, _COUNTS, fits=counts) or list(worded)


def names_of_runs(group: TableGroup) -> list[str]:
    """A column of candidates under any title. One candidate's cases look alike, but have no count and no such names."""
    if len(group.tables) > 1 or columns_called(group, vocabulary.CASE):
        return []
    cells = group.cells
    worded = (title for title, profile in group.profiles.items() if not (profile.is_numeric or profile.is_empty))
    # The experiment's name may stand in every row.
    texts = [title for title in worded if len(cells) == 1 or cells[title].nunique() > 1]
    own = [title for title in texts if cells[title].is_unique and not vocabulary.is_an_answer(title)]
    models = [title for title in own if vocabulary.are_models(cells[title])]
    for title in models:
        if title == texts[0] or not (vocabulary.names_a_grader(title) or _OF_ANOTHER_MODEL.search(units.spaced(title))):
            return [title]
    if texts[:1] != own[:1] or any(each.is_verdict for each in group.profiles.values()):
        return []
    return own[:1] if models or count_columns(group) else []


def is_a_summary(group: TableGroup, choices: ColumnChoices) -> bool:
    """A few candidates may have been run twice."""
    if choices.case or (choices.candidate == [FILE_NAME] and not 1 < len(group.tables) == len(group.cells)):
        return False
    rows_of_each = len(group.cells) / len(group.cells.drop_duplicates(choices.candidate))
    if count_columns(group):
        return rows_of_each <= 2
    has_verdicts = columns_called(group, vocabulary.SUCCESS, fits=lambda title: group.profiles[title].is_verdict)
    return rows_of_each <= 1.25 and not has_verdicts


def guess_summary(group: TableGroup, choices: ColumnChoices, success: Sequence[str]) -> None:
    """Only success and the cost get our names. Any other figure keeps its title, which says what kind it is."""
    choices.is_summary, choices.trial = True, []
    choices.count = None if has_weights(group.cells) else _only_count(group, choices)  # whose Total is of marks
    choices.candidate = [*choices.candidate, *_what_tells_apart(group, choices.candidate)]
    rows = group.cells[choices.candidate[0]].unique() if FILE_NAME not in choices.candidate else ()
    for target in filter(_A_TARGET.fullmatch, rows):
        own = choices.left_out.setdefault(choices.candidate[0], [])
        own += [] if target in own else [target]
    if has_weights(group.cells) and not success:  # its rows are marks, whatever they are called
        return
    free = [title for title, each in group.profiles.items() if each.is_numeric and title not in choices.taken]
    passes = [title for title in free if direction_of(title) == "higher" and is_of_passes(title)]
    choices.totals = [
        title for title in dict.fromkeys([*passes, *success]) if _counts_cases(group, title, choices.count)
    ]
    # A count is exact, where the same rate beside it is rounded.
    passes = [title for title in passes if not any(_repeats(group, title, each, choices) for each in choices.totals)]
    is_plain = len(passes) == 1 and numbers_in(group.cells[passes[0]]).max() <= _top(group, passes[0], choices)
    is_plain = is_plain and not _may_be_shares(group, passes[0])
    if chosen := success or (passes if is_plain else []):
        choices.measures[SUCCESS] = chosen[0]
    choices.totals += [
        title for title in free if title not in choices.totals and _counts_failures(group, title, choices)
    ]
    costs = {title: units.split_title(title) for title in free if group.profiles[title].units <= {"USD"}}
    for pattern in (_COST_OF_A_CASE, *([_COST_OF_THE_RUN] if choices.count else [])):
        found = [title for title, (stem, unit) in costs.items() if pattern.fullmatch(stem) and unit in (None, "USD")]
        if len(found) == 1 and COST not in choices.measures:
            choices.measures[COST] = found[0]
            choices.totals += found if pattern is _COST_OF_THE_RUN else []


def _only_count(group: TableGroup, choices: ColumnChoices) -> str | None:
    titles = count_columns(group)
    sizes = [numbers_in(group.cells[title]).median() for title in titles]
    if titles and max(sizes) > _SAME_COUNT * min(sizes):
        rivals = series([quoted(title) for title in titles])
        choices.doubts.append(f"Columns {rivals} could each count the cases, so none is read as that. Choose one.")
        return None
    return next(iter(titles), None)


def _top(group: TableGroup, title: str, choices: ColumnChoices) -> float:
    """The most that a column can hold, and still be known to be a rate."""
    if title in choices.totals:
        return float("inf")
    return 100 if is_in_hundreds(title, numbers_in(group.cells[title])) or units.of_title(title) == units.PERCENT else 1


def _may_be_shares(group: TableGroup, title: str) -> bool:
    """Under a title in percent. As a metric of its own, it raises that question."""
    is_titled = units.of_title(title) == units.PERCENT and not group.profiles[title].units
    return is_titled and bool(numbers_in(group.cells[title]).max() <= 1)


def is_in_percent(group: TableGroup, title: str) -> bool:
    """Whether a rate is read as up to 100. A cell's own sign is converted anyway, unless the title has one too."""
    is_titled = units.of_title(title) == units.PERCENT
    if units.PERCENT in group.profiles[title].units:
        return is_titled
    return bool(numbers_in(group.cells[title]).max() > 1)


def is_of_passes(title: str) -> bool:
    return bool(_OF_PASSES.search(units.spaced(title)))


def _counts_failures(group: TableGroup, title: str, choices: ColumnChoices) -> bool:
    """Beside a rate they may be percentages too, unless they are just what that rate leaves over."""
    if not (_OF_FAILURES.fullmatch(units.spaced(title)) and _counts_cases(group, title, choices.count, 0)):
        return False
    if choices.totals or not (success := choices.measures.get(SUCCESS)):
        return bool(choices.totals)
    return is_the_rate(numbers_in(group.cells[success]), 1 - _share_of_cases(group, title, choices))


def _counts_cases(group: TableGroup, title: str, count: str | None, least: int = 2) -> bool:
    """Its highest cell must be `least`, since an accuracy of 1 is no count."""
    if not count or names_a_rate(title) or units.of_title(title) or group.profiles[title].units:
        return False
    counted, cases = (numbers_in(group.cells[each]) for each in (title, count))
    return bool((counted.dropna() % 1 == 0).all() and counted.max() >= least and not (counted > cases).any())


def _repeats(group: TableGroup, rate: str, total: str, choices: ColumnChoices) -> bool:
    if rate in choices.totals:
        return False
    return is_the_rate(numbers_in(group.cells[rate]), _share_of_cases(group, total, choices))


def _share_of_cases(group: TableGroup, total: str, choices: ColumnChoices) -> "pd.Series[float]":
    return numbers_in(group.cells[total]) / numbers_in(group.cells[str(choices.count)])


def is_the_rate(given: "pd.Series[float]", shares: "pd.Series[float]") -> bool:
    """But for rounding, and whether or not the column is in percent."""
    return not (((given / 100 if given.max() > 1 else given) - shares).abs() > _SAME_RATE).any()


def _what_tells_apart(group: TableGroup, candidate: list[str]) -> list[str]:
    """The shortest column of texts that makes every row's name its own."""
    cells: pd.DataFrame = group.cells
    if not cells.duplicated(candidate).any():
        return []
    texts = [title for title in group.header if title not in candidate and not group.profiles[title].is_numeric]
    telling = [title for title in texts if not cells.duplicated([*candidate, title]).any()]
    return sorted(telling, key=lambda title: cells[title].str.len().mean())[:1]
