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
from scorecard.study.columns import COST, FILE_NAME, INPUT_DIGEST, LATENCY, SUCCESS
from scorecard.study.errors import refusal
from scorecard.study.wording import quoted, series, suggestion

_MOST_CANDIDATES_TO_GUESS = 200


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
    success_options: list[str] = field(default_factory=list)  # where several could be
    doubts: list[str] = field(default_factory=list)

    @property
    def taken(self) -> set[str | None]:
        return {*self.candidate, *self.case, *self.trial, self.error, self.input, *self.measures.values()}


def guess(group: Tables, success: Sequence[str] = ()) -> Choices:
    choices = Choices()
    _guess_ids(group, choices)
    _guess_success(group, choices, success)
    _guess_error(group, choices)
    _guess_latency(group, choices)
    _guess_cost(group, choices)
    for name, words in vocabulary.TOKENS.items():
        if found := _called(group, words, choices.taken, lambda title: group.profiles[title].is_numeric):
            choices.measures[name] = found[0]
    return choices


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


def _guess_ids(group: Tables, choices: Choices) -> None:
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
    if not model and (rival := _crosses_cases(group, choices.case)):
        who = [rival]
    if choices.case and squashed(choices.case[0]) != "case":
        groups = _called(group, vocabulary.CASE_GROUP, [*who, *choices.case], is_filled)[:1]
        if groups and not _determines(cells, choices.case, groups[0]):  # ids that start afresh in each task
            choices.case = [*groups, *choices.case]
    if squashed(who[0]) != "candidate":
        for title in _called(group, vocabulary.SETTING, [*who, *choices.case]):
            if not _determines(cells, [*who, *choices.case], title):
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


def _crosses_cases(group: Tables, case: list[str]) -> str | None:
    """A column of names under each of which the cases come again. Merging those would hide the comparison."""
    cells = group.cells
    for title, profile in group.profiles.items() if case else ():
        names = cells[title].nunique()
        is_other = (
            profile.is_numeric
            or profile.is_verdict
            or title in case
            or squashed(title) in (*vocabulary.TRIAL, *vocabulary.TEXTS)
        )
        if is_other or not 2 <= names <= _MOST_CANDIDATES_TO_GUESS or (cells[title] == "").mean() > 0.1:
            continue
        if cells.groupby([FILE_NAME, *case])[title].nunique().mean() >= 0.9 * names:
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
    named = _called(group, vocabulary.SUCCESS, fits=usable.__contains__) or _called(
        group, vocabulary.SCORE, fits=usable.__contains__
    )
    if len(named) == 1 or (named and squashed(named[0]) == squashed(SUCCESS)):
        choices.measures[SUCCESS] = named[0]
    elif named:
        choices.success_options = named
    elif usable:
        options = series([quoted(title) for title in usable], last="or")
        choices.doubts.append(f"No column is plainly success. If {options} is, choose it with --success.")


def _guess_error(group: Tables, choices: Choices) -> None:
    filled = {title: as_errors(group.cells[title]) != "" for title in _called(group, vocabulary.ERROR, choices.taken)}
    if not filled:
        return
    title = max(filled, key=lambda title: filled[title].sum())
    verdicts = group.cells.get(choices.measures.get(SUCCESS, ""))
    if verdicts is not None and INPUT_DIGEST not in group.header:
        worth = VERDICTS | vocabulary.GRADES
        passed = verdicts.map(lambda text: worth.get(text.casefold(), text.startswith("1"))).astype(bool)
        if (
            filled[title].sum() > 1
            and filled[title].equals(~passed)
            and not _sound_like_errors(group.cells.loc[filled[title], title])
        ):
            choices.doubts.append(
                f"Column {quoted(title)} is filled for every failure, so it may only explain wrong answers, and is not "
                "read as errors. If it holds the provider's errors, map it to error."
            )
            return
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
                f"Column {quoted(title)} may be the latency, but has no unit. End its title in (ms) or (s)."
            )


def time_unit(group: Tables, title: str) -> str | None:
    in_title = cell_units.split_title(title)[1]
    if in_title in cell_units.MILLISECONDS:
        return in_title
    return "ms" if group.profiles[title].units & cell_units.MILLISECONDS.keys() else None


def _guess_cost(group: Tables, choices: Choices) -> None:
    numeric = [title for title, profile in group.profiles.items() if profile.is_numeric and title not in choices.taken]
    stems = {title: cell_units.split_title(title) for title in numeric}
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
