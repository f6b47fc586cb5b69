"""Guessing which column of a table holds what. Every guess is reported, and between rivals none is made."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from scorecard.base import units
from scorecard.base.columns import CACHED_INPUT_TOKENS, COST, FILE_NAME, LATENCY, PRICED_TOKENS, SUCCESS, TOTAL_TOKENS
from scorecard.base.errors import refusal
from scorecard.base.notices import questions
from scorecard.base.wording import quoted, series, suggestion
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.cases import describes_the_case
from scorecard.importing.guessing.choices import ColumnChoices, columns_called
from scorecard.importing.guessing.fractions import doubt_fractions
from scorecard.importing.guessing.ids import doubt_repeats, guess_ids
from scorecard.importing.guessing.labels import expected_for, may_be_a_prediction
from scorecard.importing.guessing.layouts.summary import guess_summary, is_a_summary
from scorecard.importing.guessing.layouts.transposed import no_candidates
from scorecard.importing.guessing.odd_cells import rows_of_totals
from scorecard.importing.survey import TableGroup, was_imported
from scorecard.plan.models.answers import NO_ANSWERS, Answers
from scorecard.readers.cells import titles
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.errors import as_errors, is_a_failed_test, is_error, is_of_a_provider
from scorecard.readers.cells.number_spelling import VERDICTS
from scorecard.readers.table import title_key, title_stem

_MOST_GRADES = 7
_OF_THE_CALL = titles.words("status apistatus callstatus requeststatus responsestatus")
_ANOTHER_GRADER = re.compile(r"match|accura|judge")


def guess(
    group: TableGroup, all_groups: Sequence[TableGroup], success: Sequence[str] = (), answers: Answers = NO_ANSWERS
) -> ColumnChoices:
    choices = ColumnChoices()
    guess_ids(group, all_groups, choices)
    choices.left_out = rows_of_totals(group, choices) | no_candidates(group)
    is_answered = answers.speak_of(questions.ZERO_COST) or answers.speak_of(questions.ZERO)
    choices.zero_is_unknown = not (is_answered or any(map(was_imported, group.tables.values())))
    if is_a_summary(group, choices):
        guess_summary(group, choices, _chosen(group, success, group.header))
        doubt_fractions(group, choices)
        return choices
    _guess_success(group, choices, success)
    if not (choices.measures or choices.success_options):
        _guess_labels(group, choices)
        choices.doubts += [] if choices.measures else _about_unread_grades(group, choices)
    _guess_error(group, choices)
    _guess_latency(group, choices, answers)
    _guess_cost(group, choices)
    for name, words in titles.TOKENS.items():
        if found := columns_called(group, words, choices.taken, lambda title: group.profiles[title].is_numeric):
            choices.measures[name] = found[0]
    choices.input_includes_cached = is_within_input(group, choices.measures)
    choices.written_to_cache = next(iter(columns_called(group, titles.WRITTEN_TO_CACHE)), None)
    doubt_repeats(group, choices)
    doubt_fractions(group, choices)
    return choices


def is_within_input(group: TableGroup, measures: Mapping[str, str]) -> bool:
    """Whether the input tokens include the cached ones: as the total shows, or else as their title suggests."""
    names = [*PRICED_TOKENS, TOTAL_TOKENS]
    if measures.keys() >= set(names):
        columns = (group.cells[measures[name]].astype("str") for name in names)
        fresh, cached, output, total = (pd.to_numeric(each, errors="coerce") for each in columns)
        within, beside = (((fresh + more + output == total) & (cached > 0)).sum() for more in (0, cached))
        if within != beside:
            return bool(within > beside)
    return title_stem(measures.get(CACHED_INPUT_TOKENS, "")) in titles.CACHED_WITHIN_INPUT


def _chosen(group: TableGroup, wanted: Sequence[str], options: list[str]) -> list[str]:
    chosen = [title for name in wanted for title in group.header if title_key(title) == title_key(name)]
    if wanted and not chosen:
        hint = suggestion(wanted[0], options, "options")
        raise refusal("--success", f"there is no column {quoted(wanted[0])}. {hint}")
    return chosen[:1]


def _guess_success(group: TableGroup, choices: ColumnChoices, wanted: Sequence[str]) -> None:
    usable = [title for title, profile in group.profiles_but(choices.taken).items() if profile.is_verdict]
    usable = [title for title in usable if title_key(title) not in ("cached", *titles.ERROR)]
    usable = [
        title for title in usable if not group.is_a_figure_of_the_run(title) and not vocabulary.is_an_index(title)
    ]
    if chosen := _chosen(group, wanted, usable or group.header):
        choices.measures[SUCCESS] = chosen[0]
        return
    named = columns_called(group, vocabulary.SUCCESS, fits=usable.__contains__)
    scores = columns_called(
        group, vocabulary.SCORE, fits=lambda title: title in usable and _is_plainly_a_grade(group, title)
    )
    if named and scores and _passed(group.cells[named[0]]).all() and not _passed(group.cells[scores[0]]).all():
        named += scores  # what is always true may only say that the call returned
    if not named:
        named = scores + _other_graders(group, usable, scores) if scores else _spoken(group, usable)
    if len(named) == 1 or (named and title_key(named[0]) == title_key(SUCCESS)):
        choices.measures[SUCCESS] = named[0]
    elif named:
        choices.success_options = named
    elif usable := [title for title in usable if not direction_of(title) and group.cells[title].nunique() > 1]:
        options = series([quoted(title) for title in usable], last="or")
        doubt = f"No column is plainly success. If {options} says that a trial succeeded, choose it as success."
        if len(usable) > 1 and choices.candidate == [FILE_NAME]:
            doubt += ' If each is a candidate, choose them under "a column for each candidate" in the dashboard.'
        choices.doubts.append(doubt)


def _about_unread_grades(group: TableGroup, choices: ColumnChoices) -> list[str]:
    free = group.profiles_but(choices.taken)
    worded = (title for title, each in free.items() if not (each.is_numeric or each.is_verdict or each.is_empty))
    return [
        f"Column {quoted(title)} is not read, since its words are no grades that Scorecard knows. To judge by it, say "
        "what they mean in the dashboard's editor, or with a map under values."
        for title in worded
        if titles.names_a_measure(title) and group.cells[title].nunique() <= _MOST_GRADES
    ]


def _guess_labels(group: TableGroup, choices: ColumnChoices) -> None:
    free = [title for title in group.header if title not in choices.taken]
    grades = (title for title in free if not (may_be_a_prediction(title) or vocabulary.is_an_answer(title)))
    if any(group.profiles[title].is_numeric and direction_of(title) for title in grades):
        return  # someone has graded them already
    pairs = [(title, found) for title in free if may_be_a_prediction(title) and (found := expected_for(group, title))]
    if len(pairs) == 1 and not direction_of(pairs[0][0]):
        choices.measures[SUCCESS], choices.expected = pairs[0]
        choices.doubts.clear()


def _is_plainly_a_grade(group: TableGroup, title: str) -> bool:
    if units.split_title(title.rpartition(".")[2])[0] not in vocabulary.VAGUE:
        return True
    return any(map(vocabulary.PRAISE.fullmatch, group.cells[title].unique()))


def _speaks_of_success(group: TableGroup, title: str) -> bool:
    """As `tests_passed` does, or cells that say pass. A tick under `Hallucinated` does not."""
    if vocabulary.is_an_answer(title):
        return False
    direction = direction_of(title)
    if not set(units.words_of(title)).isdisjoint(vocabulary.SUCCESS):
        return direction == "higher"
    return direction != "lower" and _is_worded(group, title)


def _spoken(group: TableGroup, usable: list[str]) -> list[str]:
    return [title for title in usable if _speaks_of_success(group, title)]


def _other_graders(group: TableGroup, usable: list[str], scores: list[str]) -> list[str]:
    """A match is only one way to grade, and often not the one that counts."""
    if "match" not in units.words_of(scores[0]):
        return []
    others = (title for title in usable if title not in scores)
    return [title for title in others if _speaks_of_success(group, title) or _is_a_match(title)]


def _is_a_match(title: str) -> bool:
    return direction_of(title) == "higher" and bool(_ANOTHER_GRADER.search(units.spaced(title)))


def _is_worded(group: TableGroup, title: str) -> bool:
    """A single letter may be the answer to a question with choices, and a tick may mark anything."""
    return any(len(cell) > 1 and vocabulary.PRAISE.fullmatch(cell) for cell in group.cells[title].unique())


def _passed(verdicts: "pd.Series[str]") -> "pd.Series[bool]":
    worth = VERDICTS | vocabulary.GRADES
    return verdicts.map(lambda text: worth.get(text.casefold(), text.startswith("1"))).astype(bool)


def _may_hold_errors(group: TableGroup, choices: ColumnChoices) -> list[str]:
    return [title for title in group.header if title not in choices.taken and titles.may_hold_errors(title)]


def _of_http_statuses(group: TableGroup, choices: ColumnChoices) -> list[str]:
    free = _may_hold_errors(group, choices)
    cells = {title: group.cells[title].drop_duplicates() for title in free}
    return [
        title
        for title, own in cells.items()
        if own.str.fullmatch(r"([245][0-9]{2}(\.0)?)?").all() and own.str.startswith("200").any()
    ]


def _of_a_provider(group: TableGroup, choices: ColumnChoices) -> list[str]:
    """Such as a status that is empty or says ok, but for a few timeouts."""

    def fits(title: str) -> bool:
        errors = list(filter(is_error, cells := group.cells[title].unique()))
        # A single word under another title may be the fate of the generated code, or of the judge.
        is_plain = title_key(title) in _OF_THE_CALL or all(" " in each for each in errors)
        return is_plain and 0 < len(errors) < len(cells) and all(map(is_of_a_provider, errors))

    return list(filter(fits, _may_hold_errors(group, choices)))


def _guess_error(group: TableGroup, choices: ColumnChoices) -> None:
    found = columns_called(group, titles.ERROR, choices.taken) or _of_http_statuses(group, choices)
    filled = {title: as_errors(title, group.cells[title]) != "" for title in found or _of_a_provider(group, choices)}
    if not filled:
        return
    title = max(filled, key=lambda title: filled[title].sum())
    errors, doubt = filled[title], ""
    messages = group.cells.loc[errors, title]
    if SUCCESS in choices.measures:
        passed = _passed(group.cells[choices.measures[SUCCESS]])
        if (errors & passed).any():
            doubt = "is filled for trials that passed"
        elif errors.sum() > 1 and errors.equals(~passed) and not all(map(is_of_a_provider, messages.unique())):
            doubt = "is filled for every failure, and may only explain wrong answers"
    of_a_provider = messages.isin(list(filter(is_of_a_provider, messages.unique())))
    if any(map(is_a_failed_test, messages.unique())) and of_a_provider.mean() < 0.9:  # a stray one aside
        doubt = "holds failed assertions"
    if messages.str.fullmatch(r"-?[0-9]*[.,][0-9]+").any():
        doubt = "holds decimal numbers"
    if doubt and not any(map(was_imported, group.tables.values())):
        choices.doubts.append(
            f"Column {quoted(title)} {doubt}, so it is not read as the provider's errors. If it is, map it."
        )
    else:
        choices.error = title


def _guess_latency(group: TableGroup, choices: ColumnChoices, answers: Answers) -> None:
    def is_time(title: str) -> bool:
        profile = group.profiles[title]
        return profile.is_numeric and not profile.is_verdict and not _is_of_the_case(group, choices, title)

    found = columns_called(group, vocabulary.LATENCY, choices.taken, is_time)
    found = found or columns_called(
        group,
        (*vocabulary.TIME, ""),
        choices.taken,
        lambda title: is_time(title) and time_unit(group, title) is not None,
    )
    if title := _only(found, LATENCY, "the latency", choices):
        said = answers.stated_unit(title)
        if unit := said if said in units.MILLISECONDS else time_unit(group, title):
            choices.measures[LATENCY], choices.latency_unit = title, unit
        else:
            choices.doubts.append(
                f"Column {quoted(title)} may be the latency, but has no unit. Give it one, as in latency (ms)."
            )


def time_unit(group: TableGroup, title: str) -> str | None:
    in_title = units.split_title(title)[1]
    if in_title in units.MILLISECONDS:
        return in_title
    return "ms" if group.profiles[title].units & units.MILLISECONDS.keys() else None


def _guess_cost(group: TableGroup, choices: ColumnChoices) -> None:
    numeric = [title for title, profile in group.profiles_but(choices.taken).items() if profile.is_numeric]
    own = (title for title in numeric if not group.is_a_figure_of_the_run(title))
    stems = {title: units.split_title(title.removeprefix("usage.")) for title in own}
    found = [
        title
        for title, (title_stem, unit) in stems.items()
        if any(word in title_stem for word in vocabulary.COST) or (not title_stem and unit == "USD")
    ]
    found = [title for title in found if not _is_of_the_case(group, choices, title)]
    if title := _only(found, COST, "the cost", choices):
        currencies = ({stems[title][1]} | group.profiles[title].units) - {None, "USD"}
        if currencies:
            choices.doubts.append(
                f"Column {quoted(title)} is in {min(map(str, currencies))}, so it is not read as the cost in USD."
            )
        elif stems[title][0] not in (*vocabulary.COST, ""):
            choices.doubts.append(
                f"Column {quoted(title)} may not be the cost of one trial in USD, so it is not read as the cost."
            )
        else:
            choices.measures[COST] = title


def _is_of_the_case(group: TableGroup, choices: ColumnChoices, title: str) -> bool:
    cases = [group.cells[each] for each in choices.case]
    if not describes_the_case(title, group.cells[title], cases, group.cells[choices.candidate[0]]):
        return False
    said = f"Column {quoted(title)} is the same for all the candidates in each case, so it measures none of them."
    choices.doubts += [] if said in choices.doubts else [said]
    return True


def _only(found: list[str], ours: str, what: str, choices: ColumnChoices) -> str | None:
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
