"""Guessing which column of a table holds what. Every guess is reported, and between rivals none is made."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import pandas as pd

from scorecard.building import vocabulary
from scorecard.building.survey import Tables
from scorecard.sources import cell_units
from scorecard.sources.cells import as_errors
from scorecard.sources.number_spelling import VERDICTS
from scorecard.sources.table import squashed
from scorecard.study.columns import CACHED_INPUT_TOKENS, COST, FILE_NAME, INPUT_DIGEST, LATENCY, SUCCESS
from scorecard.study.errors import refusal
from scorecard.study.wording import quoted, series, suggestion

_MOST_CANDIDATES_TO_GUESS = 200
_MOST_SETTINGS = 50


@dataclass
class Choices:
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
    one_for_each_candidate: list[str] = field(default_factory=list)  # in a table that has no row for each trial
    success_options: list[str] = field(default_factory=list)  # where several could be
    doubts: list[str] = field(default_factory=list)

    @property
    def taken(self) -> set[str | None]:
        return {*self.candidate, *self.case, *self.trial, self.error, self.input, *self.measures.values()}


def guess(group: Tables, all_groups: Sequence[Tables], success: Sequence[str] = ()) -> Choices:
    choices = Choices()
    _guess_ids(group, all_groups, choices)
    _guess_success(group, choices, success)
    _guess_error(group, choices)
    _guess_latency(group, choices)
    _guess_cost(group, choices)
    for name, words in vocabulary.TOKENS.items():
        if found := _called(group, words, choices.taken, lambda title: group.profiles[title].is_numeric):
            choices.measures[name] = found[0]
    choices.input_includes_cached = is_within_input(choices.measures.get(CACHED_INPUT_TOKENS, ""))
    if choices.case and (crossing := _crosses_cases(group, [*choices.candidate, *choices.case], choices.taken)):
        choices.doubts.append(
            f"Each candidate ran the cases under every value of {quoted(crossing)}, and those count as repeats. If it "
            "is a prompt or a setting, add it to the candidate's columns."
        )
    return choices


def is_within_input(title: str) -> bool:
    return squashed(title.rpartition(".")[2]) == vocabulary.CACHED_WITHIN_INPUT


def _called(
    group: Tables, words: Sequence[str], taken: Collection[str | None] = (), fits: Callable[[str], bool] = bool
) -> list[str]:
    """The columns with one of these titles, likeliest first. A nested field counts where no plain one does."""
    free = [title for title in group.header if title not in taken]
    for part in (str, lambda title: title.rpartition(".")[2]):
        stems = {title: cell_units.split_title(part(title))[0] for title in free}
        if found := [title for word in words for title, stem in stems.items() if stem == word and fits(title)]:
            return found
    return []


def _determines(cells: pd.DataFrame, keys: list[str], column: str) -> bool:
    return bool(cells.groupby(keys)[column].nunique().max() <= 1)


def _guess_ids(group: Tables, all_groups: Sequence[Tables], choices: Choices) -> None:
    cells = group.cells

    def is_filled(title: str) -> bool:
        return bool((cells[title] != "").mean() >= 0.5)

    model = _called(group, vocabulary.CANDIDATE, fits=is_filled)[:1]
    who = model or [FILE_NAME]

    def is_shared(title: str) -> bool:
        # A row's own number or id is no case: no other candidate would have run it.
        alone = cells[who[0]].nunique() == 1
        return is_filled(title) and (squashed(title) == "case" or alone or not _determines(cells, [title], who[0]))

    choices.case = _called(group, vocabulary.CASE, model, is_shared)[:1]
    if not model and (rival := _crosses_cases(group, choices.case, choices.case)):
        who = [rival]
    if choices.case and squashed(choices.case[0]) != "case":
        groups = _called(group, vocabulary.CASE_GROUP, [*who, *choices.case], is_filled)[:1]
        if groups and not _determines(cells, choices.case, groups[0]):  # ids that start afresh in each task
            choices.case = [*groups, *choices.case]
    if squashed(who[0]) != "candidate":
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
        return is_filled(title) and (squashed(title) == "trial" or cells.duplicated([*ids, title]).mean() < 0.25)

    choices.trial = _called(group, vocabulary.TRIAL, ids, tells_repeats_apart)[:1]
    if choices.case:
        choices.input = next(
            iter(_called(group, vocabulary.INPUT, choices.taken, lambda title: not group.profiles[title].is_numeric)),
            None,
        )


def _is_setting(group: Tables, title: str) -> bool:
    word = squashed(title)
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


def _differs_elsewhere(group: Tables, all_groups: Sequence[Tables], model: str, title: str) -> bool:
    """Whether a setting that is fixed for each model has another value in a file with other columns."""
    having = [each.cells[[model, title]] for each in all_groups if {model, title} <= set(each.cells.columns)]
    return _determines(group.cells, [model], title) and not _determines(pd.concat(having), [model], title)


def _crosses_cases(group: Tables, keys: list[str], taken: Collection[str | None]) -> str | None:
    """A column of names under each of which the cases come again. Merging those would hide the comparison."""
    cells = group.cells
    for title, profile in group.profiles.items() if keys else ():
        names = cells[title].nunique()
        is_other = profile.is_numeric or profile.is_verdict or squashed(title) in (*vocabulary.TRIAL, *vocabulary.TEXTS)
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


def _guess_success(group: Tables, choices: Choices, wanted: Sequence[str]) -> None:
    usable = [title for title, profile in group.profiles.items() if profile.is_verdict and title not in choices.taken]
    usable = [title for title in usable if squashed(title) not in ("cached", *vocabulary.ERROR)]
    if wanted:
        chosen = [title for name in wanted for title in group.header if squashed(title) == squashed(name)]
        if not chosen:
            raise refusal(
                "--success",
                f"there is no column {quoted(wanted[0])}. {suggestion(wanted[0], usable or group.header, 'options')}",
            )
        choices.measures[SUCCESS] = chosen[0]
        return
    named = _called(group, vocabulary.SUCCESS, fits=usable.__contains__)
    scores = _called(group, vocabulary.SCORE, fits=lambda title: title in usable and _is_plainly_a_grade(group, title))
    if named and scores and _passed(group.cells[named[0]]).all() and not _passed(group.cells[scores[0]]).all():
        named += scores  # what is always true may only say that the call returned
    named = named or scores
    if len(named) == 1 or (named and squashed(named[0]) == squashed(SUCCESS)):
        choices.measures[SUCCESS] = named[0]
    elif named:
        choices.success_options = named
    elif usable:
        options = series([quoted(title) for title in usable], last="or")
        doubt = (
            f"No column is plainly success. If true in {options} means that a trial succeeded, choose it as success."
        )
        if len(usable) > 1 and choices.candidate == [FILE_NAME]:
            doubt += " If each is a candidate, the Build page reads one column for each."
        choices.doubts.append(doubt)


def _is_plainly_a_grade(group: Tables, title: str) -> bool:
    if cell_units.split_title(title.rpartition(".")[2])[0] not in vocabulary.VAGUE:
        return True
    return bool(group.cells[title].str.fullmatch(r"(?i)pass(ed)?|(in)?correct|[CPI]").any())


def _passed(verdicts: "pd.Series[str]") -> "pd.Series[bool]":
    worth = VERDICTS | vocabulary.GRADES
    return verdicts.map(lambda text: worth.get(text.casefold(), text.startswith("1"))).astype(bool)


def _guess_error(group: Tables, choices: Choices) -> None:
    filled = {title: as_errors(group.cells[title]) != "" for title in _called(group, vocabulary.ERROR, choices.taken)}
    if not filled:
        return
    title = max(filled, key=lambda title: filled[title].sum())
    errors, doubt = filled[title], ""
    messages = group.cells.loc[errors, title]
    if SUCCESS in choices.measures:
        passed = _passed(group.cells[choices.measures[SUCCESS]])
        if (errors & passed).any():
            doubt = "is filled for trials that passed"
        elif errors.sum() > 1 and errors.equals(~passed) and not _sound_like_errors(messages):
            doubt = "is filled for every failure, and may only explain wrong answers"
    if messages.str.fullmatch(r"-?[0-9]*[.,][0-9]+").any():
        doubt = "holds decimal numbers"
    if doubt and INPUT_DIGEST not in group.header:  # which is in the tables that we wrote
        choices.doubts.append(
            f"Column {quoted(title)} {doubt}, so it is not read as the provider's errors. If it is, map it."
        )
    else:
        choices.error = title


def _sound_like_errors(messages: "pd.Series[str]") -> bool:
    return bool(
        messages.str.contains(r"(?i)time.?out|timed out|rate.?limit|http|connection|unavailable|^[45]\d\d$").all()
    )


def _guess_latency(group: Tables, choices: Choices) -> None:
    def is_time(title: str) -> bool:
        return group.profiles[title].is_numeric and not group.profiles[title].is_verdict

    found = _called(group, vocabulary.LATENCY, choices.taken, is_time)
    found = found or _called(
        group, ("time", ""), choices.taken, lambda title: is_time(title) and time_unit(group, title) is not None
    )
    if title := _only(found, LATENCY, "the latency", choices):
        if unit := time_unit(group, title):
            choices.measures[LATENCY], choices.latency_unit = title, unit
        else:
            choices.doubts.append(
                f"Column {quoted(title)} may be the latency, but has no unit. Give it one, as in latency (ms)."
            )


def time_unit(group: Tables, title: str) -> str | None:
    in_title = cell_units.split_title(title)[1]
    if in_title in cell_units.MILLISECONDS:
        return in_title
    return "ms" if group.profiles[title].units & cell_units.MILLISECONDS.keys() else None


def _guess_cost(group: Tables, choices: Choices) -> None:
    numeric = [title for title, profile in group.profiles.items() if profile.is_numeric and title not in choices.taken]
    stems = {title: cell_units.split_title(title.removeprefix("usage.")) for title in numeric}
    found = [
        title
        for title, (stem, unit) in stems.items()
        if any(word in stem for word in vocabulary.COST) or (not stem and unit == "USD")
    ]
    if title := _only(found, COST, "the cost", choices):
        currencies = ({stems[title][1]} | group.profiles[title].units) - {None, "USD"}
        if currencies or stems[title][0] not in (*vocabulary.COST, ""):
            choices.doubts.append(
                f"Column {quoted(title)} may not be the cost of one trial in USD, so it is not read as {COST}."
            )
        else:
            choices.measures[COST] = title


def _only(found: list[str], ours: str, what: str, choices: Choices) -> str | None:
    exact = [title for title in found if title == ours]
    if len(found) > 1:
        rivals = series([quoted(title) for title in found])
        outcome = (
            f"{ours} is read, by its name"
            if exact
            else f"none is read as {ours}. Map the right one, or rename it {ours}"
        )
        choices.doubts.append(f"Columns {rivals} could each be {what}, and {outcome}.")
    return exact[0] if exact else found[0] if len(found) == 1 else None
