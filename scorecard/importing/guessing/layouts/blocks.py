"""A table with a block of columns for each candidate, which is guessed at as if the blocks stood below each other."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from scorecard.base import units
from scorecard.base.columns import FILE_NAME, SUCCESS
from scorecard.base.wording import quoted, series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.guessing.ids import candidate_and_case_by_role, named_candidate
from scorecard.importing.guessing.labels import expected_for, may_be_a_prediction
from scorecard.importing.guessing.layouts.summary import names_of_runs
from scorecard.importing.guessing.profile import numbers_in
from scorecard.importing.guessing.scores import scale_in
from scorecard.importing.guessing.text_columns import below_each_other
from scorecard.importing.guessing.vocabulary import OF_A_CALL, is_a_model, may_be_a_name
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells.ids import constant
from scorecard.readers.cells.totals import is_label

Blocks = Mapping[str, Mapping[str, str]]  # for each candidate: what a column holds, and its title

_GAP = re.compile(r"[\s_:/|()\[\]]+|(?<![0-9])\.|\.(?![0-9])|\s*-\s+")
_A_UNIT_AT_THE_END = re.compile(r" ?[(\[]([^()\[\]]{1,12})[)\]]$")
_A_QUALIFIER = re.compile(
    r"(?i)[ _](abs|absolute|squared|mean|avg|average|total|macro)$"
)  # of what follows, and no name
_AROUND = " _:/|.-"
_UNTOLD = "share of yes"
_MOST_PARTS = 12
# What an answer is judged on, where a table of one candidate has a column or a block for each.
_A_CRITERION = re.compile(
    r"(?i)(ness|ity|[ts]ion|[ae]nc[ey]|ment|keit|heit|ung|tät|dad|ción|té|ing|ed|able|ful)$|^(is|has|needs?|should) |"
    r"\b(tone|style|grammar|format|safety|logic|depth|detail|empathy|structure|content|language|facts?|overall|speed|"
    r"length|words|steps|polite|concise|clear|valid|json|schema|syntax|build|lint|tests?|retries|level|size|age|weight|"
    r"review|flag|skip|include|done|hard|critical|important|urgent)\b"
)


@dataclass(eq=False)
class StackedGroup(TableGroup):
    """Each block's rows in turn, under titles without the candidate's name, which stands where a file's would."""

    wide: TableGroup = field(default_factory=TableGroup)
    blocks: Blocks = field(default_factory=dict)

    @cached_property
    def header(self) -> list[str]:
        own = {title for block in self.blocks.values() for title in block.values()}
        fields = dict.fromkeys(name for block in self.blocks.values() for name in block)
        return [*(title for title in self.wide.header if title not in own and title not in fields), *fields]

    @cached_property
    def cells(self) -> pd.DataFrame:
        wide = self.wide.cells
        fields = {name for block in self.blocks.values() for name in block}
        shared, parts = {title: wide[title] for title in self.header if title not in fields}, []
        for candidate, block in self.blocks.items():
            own = {name: wide[title] for name, title in block.items()}
            parts.append((len(wide), shared | own | {FILE_NAME: constant(candidate, wide.index)}))
        return below_each_other(parts, [*self.header, FILE_NAME])

    def title_for(self, candidate: str, name: str) -> str | None:
        """In the file. None where that candidate has no such column."""
        is_a_field = any(name in block for block in self.blocks.values())
        return self.blocks[candidate].get(name) if is_a_field else name


def stacked(group: TableGroup, blocks: Blocks) -> StackedGroup:
    return StackedGroup(group.tables, group.names, group.sheet, group.records, wide=group, blocks=blocks)


def one_column_each(group: TableGroup, candidates: list[str]) -> Blocks:
    """Nothing says what they hold but the cells."""
    if all(expected_for(group, title) for title in candidates):
        return {title: {"prediction": title} for title in candidates}
    is_graded = all(not group.profiles[title].is_numeric or group.profiles[title].is_verdict for title in candidates)
    held = "score"
    if is_graded:
        held = _UNTOLD if _may_be_answers(group, candidates) else "success"
    return {title: {held: title} for title in candidates}


def _may_be_answers(group: TableGroup, candidates: list[str]) -> bool:
    """Beside another column of yes or no, which may be the truth, a yes need not be a pass."""
    others = (each for title, each in group.profiles.items() if title not in candidates)
    is_praise = any(vocabulary.PRAISE.fullmatch(cell) for cell in group.cells[candidates[0]].unique())
    return any(each.is_verdict for each in others) and not is_praise


def as_guessed(group: TableGroup) -> TableGroup:
    """Stacked, if it has blocks."""
    return stacked(group, blocks) if (blocks := guessed_blocks(group)) else group


def guessed_blocks(group: TableGroup) -> Blocks:
    if named_candidate(group) or names_of_runs(group):
        return {}
    names = defaultdict[tuple[str, bool], dict[str, str]](dict)  # by the field, and whether it comes last
    for title in group.header:
        for name, held, is_last in _splits(title):
            names[held, is_last][name] = title
    options = (_blocks_of(group, set(own), is_last, names) for (_, is_last), own in names.items() if len(own) > 1)
    found = max(filter(None, options), key=_merit, default={})
    found = found or (one_column_each(group, bare) if len(bare := _bare_candidates(group)) > 1 else {})
    return {} if found and not any(map(is_a_model, found)) and _has_a_row_for_each_candidate(group) else found


def _has_a_row_for_each_candidate(group: TableGroup) -> bool:
    pair = candidate_and_case_by_role(group)
    return pair is not None and not group.cells.duplicated(list(pair)).any()


def passed_over(group: TableGroup, choices: ColumnChoices) -> list[str]:
    """A note on the columns that look like the candidates' and are none, since one of them may be the winner."""
    if not isinstance(group, StackedGroup):
        return []
    wide, first = group.wide, next(iter(group.blocks.values()))
    are_bare = list(first.values()) == list(group.blocks)[:1]

    def is_like(title: str, held: str, own: str) -> bool:
        if not (are_bare or held.casefold() in title.casefold()) or vocabulary.is_an_answer(held):
            return False
        if choices.expected and held == choices.measures.get(SUCCESS):
            return expected_for(wide, title) == choices.expected
        return all(_is_graded(wide, each) for each in (title, own)) and _are_alike(wide, [title, own])

    others = (title for title in group.header if title in wide.header and title not in choices.taken)
    measures = (title for title in others if not (vocabulary.measures_nothing(title) or is_label(title)))
    if not (alike := [quoted(title) for title in measures if any(is_like(title, *each) for each in first.items())]):
        return []
    fix = "If one is a candidate, give it a title like the others', or choose the columns in the dashboard."
    return [f"Not read, though the cells are like the candidates': {series(alike)}. {fix}"]


def _is_graded(group: TableGroup, title: str) -> bool:
    return group.profiles[title].is_numeric or group.profiles[title].is_verdict


def _bare_candidates(group: TableGroup) -> list[str]:
    """Columns that have only a name as their title, and the same kind of cells."""
    names = [title for title in group.header if may_be_a_name(title) and not vocabulary.measures_nothing(title)]
    labelled = [title for title in names if expected_for(group, title)]
    if sum(_may_be_a_model(group, title) for title in labelled) > 1 or (
        len(labelled) > 1 and any(map(is_a_model, labelled))
    ):
        return labelled
    graded = [title for title in names if _is_graded(group, title)]
    if not (models := [*filter(is_a_model, graded)]):
        are_names = graded and all(_may_be_a_model(group, title) for title in graded)
        return graded if are_names and _are_alike(group, graded) else []

    def is_a_rival(title: str) -> bool:
        """Beside known models, a name may be in lower case as theirs are."""
        is_a_name = _may_be_a_model(group, title.capitalize() if models[0].islower() else title)
        return is_a_name and any(_are_alike(group, [title, model]) for model in models)

    return [title for title in graded if title in models or is_a_rival(title)]


def _are_alike(group: TableGroup, columns: list[str]) -> bool:
    if any(group.profiles[title].is_verdict for title in columns):
        return all(group.profiles[title].is_verdict for title in columns)
    highest = [numbers_in(group.cells[title]).max() for title in columns]
    return bool(max(highest) <= 2 * min(highest))


def _may_be_a_model(group: TableGroup, name: str) -> bool:
    """A lone table is there to compare something, so any proper name will do that is no criterion."""
    is_proper = name[0].isupper() or bool(re.search("[0-9-]", name))
    is_asked = name.endswith("?") or bool(_A_CRITERION.search(units.spaced(name)))
    is_lone = len(group.tables) == 1 and not group.is_of_one_model
    return is_a_model(name) or (is_lone and is_proper and not is_asked)


def _splits(title: str) -> Iterator[tuple[str, str, bool]]:
    """Each way to read it as a name and what the column holds, in either order."""
    unit = _A_UNIT_AT_THE_END.search(title)
    if unit and (units.is_known(units.named(unit[1])) or scale_in(unit[1])):
        rest = title[: unit.start()]
        yield from ((name, held + unit[0], is_last) for name, held, is_last in _splits(rest))
        if scale_in(unit[1]) and rest and may_be_a_name(rest):
            yield rest, f"score{unit[0]}", True
        return
    for gap in list(_GAP.finditer(title))[:_MOST_PARTS]:
        start, end = title[: gap.start()], title[gap.end() :]
        if start.count("(") == start.count(")"):
            end = end.replace(")", "", 1) if "(" in gap[0] else end.replace("]", "", 1) if "[" in gap[0] else end
        elif ")" in gap[0]:
            start += ")"
        else:
            continue
        start, end = start.strip(_AROUND), end.strip(_AROUND)
        if start and end and not _A_QUALIFIER.search(start):
            yield from ((name, held, held is end) for name, held in ((start, end), (end, start)) if may_be_a_name(name))


def _blocks_of(
    group: TableGroup, candidates: set[str], is_last: bool, names: Mapping[tuple[str, bool], Mapping[str, str]]
) -> Blocks:
    """Empty unless each has a grade, and either what a call takes or gives, or else a model's name."""
    owners: dict[str, tuple[str, str]] = {}
    for (held, side), own in names.items():
        for name in (name for name in own if side == is_last and name in candidates):
            owners[own[name]] = max(owners.get(own[name], ("", "")), (name, held), key=lambda pair: len(pair[0]))
    blocks = defaultdict[str, dict[str, str]](dict)
    for title in (title for title in group.header if title in owners):
        blocks[owners[title][0]][owners[title][1]] = title
    first = next(iter(blocks.values()))
    shared = [held for held in first if all(held in block for block in blocks.values())]
    profiles = {held: group.profiles[first[held]] for held in shared}
    has_a_grade = any(
        each.is_verdict or (each.is_numeric and not OF_A_CALL.search(held)) for held, each in profiles.items()
    )
    are_calls = any(
        OF_A_CALL.search(held) or vocabulary.is_an_answer(held) or may_be_a_prediction(held) for held in shared
    )
    has_a_grade = has_a_grade or any(may_be_a_prediction(held) and expected_for(group, first[held]) for held in shared)
    are_models = 2 * sum(map(is_a_model, blocks)) >= len(blocks) or all(_may_be_a_model(group, n) for n in blocks)
    return blocks if len(blocks) > 1 and has_a_grade and (are_calls or are_models) else {}


def _merit(blocks: Blocks) -> tuple[int, int]:
    """The most columns, and then the longest names: `gpt-4 mini` and `gpt-5 mini`, not `gpt-4` with `mini passed`."""
    return sum(map(len, blocks.values())), sum(map(len, blocks))
