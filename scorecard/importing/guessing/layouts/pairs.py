"""Knowing a table of A against B by its titles and its cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from scorecard.base.columns import SUCCESS
from scorecard.base.errors import refusal
from scorecard.base.wording import quoted, series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.guessing.ids import named_candidate
from scorecard.importing.guessing.layouts.blocks import guessed_blocks
from scorecard.importing.guessing.text_columns import counted
from scorecard.importing.survey import TableGroup
from scorecard.plan.models.pairs import Verdict
from scorecard.plan.models.summary_titles import is_called_a_total
from scorecard.plan.models.validation import Written
from scorecard.readers.table import title_key
from scorecard.study.pairs.sides import question_column, with_names
from scorecard.study.pairs.verdicts import Verdicts, read_verdicts, verdict_in

_WHO = "model|candidate|system|llm|generator|agent|player|variant|modell"
_SIDES = (("a", "b"), ("1", "2"), ("left", "right"), ("first", "second"))
_VERDICT_TITLES = ("winner", "verdict", "preference", "preferred", "choice", "judge", "judgement", "judgment", "vote")
_FEW_ROWS = 20
_OF_PEOPLE = re.compile("human|people|annotator|expert|gold")


@dataclass
class PairChoices:
    """The columns of a table of comparisons, by what they hold."""

    a: str | None = None
    b: str | None = None
    verdict: str | None = None
    human: str | None = None
    case: list[str] = field(default_factory=list)
    meanings: dict[str, Verdict] = field(default_factory=dict)  # of the cells that have no known one
    others: list[str] = field(default_factory=list)  # more columns that could be the verdict
    names: list[str] = field(default_factory=list)  # of the two, where their columns hold their answers

    @property
    def named(self) -> dict[str, str]:
        titles = {"a": self.a, "b": self.b, "verdict": self.verdict, "human": self.human}
        return {key: title for key, title in titles.items() if title}


def guess_pairs(group: TableGroup) -> PairChoices | None:
    """None unless two columns name the sides and another may say who won. Between equals, no verdict is chosen."""
    if not (sides := next(_sides(group), None)):
        return _side_by_side(group)
    question = question_column(group.header, group.cells)
    choices = PairChoices(*sides, case=[question] if question else [])
    free = [title for title in group.header if title not in (*sides, question)]
    options = [title for title in free if _holds_verdicts(group, choices, title)]
    options = options or [title for title in free if title_key(title) in _VERDICT_TITLES]  # such as codes
    options.sort(key=lambda title: _rank(title_key(title)))
    people = [title for title in options if _OF_PEOPLE.search(title_key(title))]
    if not (judges := [title for title in options if title not in people] or people):
        return None
    if len(judges) == 1 or title_key(judges[0]) in (*_VERDICT_TITLES, "human"):
        choices.verdict = judges[0]
    people = [title for title in people if title not in judges]
    if len(people) == 1 or (people and title_key(people[0]) == "human"):
        choices.human = people[0]
    choices.others = [title for title in judges if title != choices.verdict]
    return choices


def _side_by_side(group: TableGroup) -> PairChoices | None:
    """Two columns of answers, and one that names the better. Any grade or third model makes it another table."""
    found = []
    for title in (title for title in group.header if vocabulary.OF_A_CHOICE.search(title)):
        if len(cells := group.cells[title].unique()) > _FEW_ROWS:
            continue
        names = {cell.casefold(): cell for cell in sorted(cells, reverse=True)}
        names = {key: name for key, name in names.items() if verdict_in(name) not in ("tie", "unknown")}
        sides = {
            other: name
            for other in group.header
            for name in names.values()
            if other != title and _heads_answers(group, other, name)
        }
        if len(sides) == len(set(sides.values())) == 2:
            a, b = sides
            found.append(PairChoices(a, b, title, names=list(sides.values())))
    if len(found) != 1 or named_candidate(group) or guessed_blocks(group):
        return None
    (choices,) = found
    others = (title for title in group.header if not any(name.casefold() in title.casefold() for name in choices.names))
    rest = title_key(str(choices.a)).replace(title_key(choices.names[0]), "")
    for title in (title for title in others if title != choices.verdict and not vocabulary.is_an_answer(title)):
        if vocabulary.MODEL_NAME.search(title) or (rest and rest in title_key(title)):
            return None
    question = question_column(group.header, group.cells)
    return replace(choices, case=[question] if question else [])


def _heads_answers(group: TableGroup, title: str, name: str) -> bool:
    """Left and right, or answers A and B, may well have been shuffled, and are no candidates."""
    is_its_own = title_key(name) in title_key(title) and (
        title_key(name) == title_key(title) or vocabulary.is_an_answer(title_key(title).replace(title_key(name), ""))
    )
    is_a_position = verdict_in(name) is not None and not re.match(f"(?i){_WHO}", name)
    return is_its_own and not is_a_position and not group.profiles[title].is_numeric


def _rank(key: str) -> int:
    return (*_VERDICT_TITLES, "human", key).index(key)


def _sides(group: TableGroup) -> Iterator[tuple[str, str]]:
    titles = {title_key(title).replace(".", ""): title for title in group.header}
    for one, other in _SIDES:
        for key, title in titles.items():
            if found := re.fullmatch(f"({_WHO}|){one}(name|id|)|{one}({_WHO})", key):
                twin = f"{other}{found[3]}" if found[3] else f"{found[1]}{other}{found[2]}"
                # Such titles may also head two candidates' own passes, scores or answers.
                if twin in titles and all(_holds_names(group, each, key != one) for each in (title, titles[twin])):
                    yield title, titles[twin]


def _holds_names(group: TableGroup, title: str, is_titled: bool) -> bool:
    profile, cells = group.profiles[title], group.cells[title]
    are_figures = profile.is_numeric or (profile.is_verdict and cells.str.len().max() > 1)
    if 2 * cells.nunique() > len(cells):  # as answers do, or the names in a very short table
        return is_titled and not are_figures and len(cells) < _FEW_ROWS and not cells.str.contains(r"\s.*\s").any()
    # Beside a column of models, A and B are the choices of a question.
    return not are_figures and (is_titled or set(map(title_key, group.header)).isdisjoint(vocabulary.CANDIDATE))


def _read(group: TableGroup, choices: PairChoices, title: str) -> Verdicts:
    sides = str(choices.a), str(choices.b)
    cells = with_names(group.cells, sides, choices.names) if choices.names else group.cells
    return read_verdicts(cells[title], cells[sides[0]], cells[sides[1]], {}, "names")


def _holds_verdicts(group: TableGroup, choices: PairChoices, title: str) -> bool:
    found = _read(group, choices, title)
    return bool((found.won >= 0).sum() > found.is_unread.sum())


def unread_cells(group: TableGroup, choices: PairChoices) -> list[str]:
    """Of the verdicts, the commonest first."""
    cells = group.cells[str(choices.verdict)]
    return list(map(str, counted(cells[_read(group, choices, str(choices.verdict)).is_unread])[0]))


def with_its_verdict(group: TableGroup, choices: PairChoices, wanted: list[str]) -> PairChoices:
    """For a command, where `--success` chooses among the judges."""
    if chosen := [title for name in wanted for title in group.header if title_key(title) == title_key(name)]:
        choices.others, choices.verdict = [], chosen[0]
        choices.human = None if choices.human == choices.verdict else choices.human
    if not choices.verdict:
        options = series([quoted(title) for title in choices.others])
        name = next(iter(group.tables.values())).name
        raise refusal(name, f"{options} could each say who won. Choose one.", "Pass --success with its title.")
    return choices


def beside_pairs(group: TableGroup, choices: ColumnChoices) -> ColumnChoices:
    """A row for each candidate becomes a trial of one case, unless it has a pass rate or a sum, as no trial has."""
    is_of_a_run = choices.count or SUCCESS in choices.measures or any(map(is_called_a_total, group.header))
    return choices if is_of_a_run else replace(choices, is_summary=False)


def pair_source(group: TableGroup, choices: PairChoices) -> Written:
    paths = list(group.tables)
    source: Written = {"path": paths[0] if len(paths) == 1 else paths, "sheet": group.sheet, "records": group.records}
    source["pairs"] = choices.named | {
        key: own for key, own in (("names", choices.names), ("map", choices.meanings)) if own
    }
    source["columns"] = choices.case and {"case": choices.case[0] if len(choices.case) == 1 else choices.case}
    return {key: own for key, own in source.items() if own}


def described_pairs(group: TableGroup, choices: PairChoices) -> str:
    titles = {key: quoted(title) for key, title in choices.named.items()}
    parts = [f"each row compares {titles['a']} with {titles['b']}", f"the verdict is {titles['verdict']}"]
    parts += [f"{series([quoted(title) for title in choices.others])} could be it too"] if choices.others else []
    parts += [f"the people's verdict is {titles['human']}"] if choices.human else []
    parts += [f"the case is {quoted(title)}" for title in choices.case]
    return f"Assumed for {series([table.name for table in group.tables.values()], most=3)}: {'; '.join(parts)}."
