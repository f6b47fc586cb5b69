"""Knowing a table of A against B by its titles and its cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from scorecard.base.columns import SUCCESS
from scorecard.base.errors import refusal
from scorecard.base.units import spaced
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
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.table import title_key
from scorecard.study.pairs.sides import question_column, with_names
from scorecard.study.pairs.verdicts import Verdicts, read_verdicts, verdict_in

_WHO = "model|candidate|system|llm|generator|agent|player|variant|modell"
_SIDES = (("a", "b"), ("1", "2"), ("left", "right"), ("first", "second"))
_VERDICT_TITLES = ("winner", "verdict", "preference", "preferred", "choice", "judge", "judgement", "judgment", "vote")
_A_POSITION = re.compile(r"(?i:^(left|right|first|second)[ _-]|[ _#(-]([abxy12]|one|two|left|right)\)?$)|[a-z][AB12]$")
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
    losers: list[str] = field(default_factory=list)  # columns that name the worse of the two
    names: list[str] = field(default_factory=list)  # of the two, where their columns hold their answers

    @property
    def named(self) -> dict[str, str]:
        titles = {"a": self.a, "b": self.b, "verdict": self.verdict, "human": self.human}
        return {key: title for key, title in titles.items() if title}


def guess_pairs(group: TableGroup) -> PairChoices | None:
    """None unless two columns name the sides and another may say who won. Between equals, no verdict is chosen."""
    sides = next(_sides(group), None)
    if not (choices := PairChoices(*sides) if sides else _side_by_side(group)):
        return None
    question = question_column(group.header, group.cells)
    choices.case = [question] if question else []
    free = [title for title in group.header if title not in (choices.a, choices.b, question)]
    options = [title for title in free if _holds_verdicts(group, choices, title)]
    choices.losers = [title for title in options if _names_the_loser(title)]
    if choices.losers:  # any other column of names, such as who was longer, would be taken for want of a rival
        options = [title for title in options if title not in choices.losers and _names_the_winner(title)]
    options = options or [title for title in free if title_key(title) in _VERDICT_TITLES]  # such as codes
    options.sort(key=lambda title: _rank(title_key(title)))
    people = [title for title in options if _OF_PEOPLE.search(title_key(title)) and not choices.names]
    if not (judges := [title for title in options if title not in people] or people):
        return choices if choices.losers else None
    # In a sheet that people fill in, a second column is another person's vote, and counts no less.
    if len(judges) == 1 or (not choices.names and title_key(judges[0]) in (*_VERDICT_TITLES, "human")):
        choices.verdict = judges[0]
    people = [title for title in people if title not in judges]
    if len(people) == 1 or (people and title_key(people[0]) == "human"):
        choices.human = people[0]
    choices.others = [title for title in judges if title != choices.verdict]
    return choices


def _names_the_loser(title: str) -> bool:
    words = spaced(title)
    is_less_good = re.search(r"\b(least|less)\b", words) and direction_of(title) != "lower"
    return bool(is_less_good or vocabulary.OF_THE_LOSER.search(words)) and not words.startswith("winner")


def _names_the_winner(title: str) -> bool:
    key = title_key(title)
    return key in _VERDICT_TITLES or bool(vocabulary.OF_A_CHOICE.search(key) or _OF_PEOPLE.search(key))


def _side_by_side(group: TableGroup) -> PairChoices | None:
    """Two columns of answers, and some that name one of them. Any grade or third model makes it another table."""
    votes = {
        title: cells
        for title in group.header
        if (vocabulary.OF_A_CHOICE.search(title) or _names_the_loser(title))
        and len(cells := group.cells[title].unique()) <= _FEW_ROWS
    }
    names = {cell.casefold(): cell for cell in sorted(set().union(*votes.values()), reverse=True)}
    sides = {
        title: name
        for title in group.header
        for name in names.values()
        if title not in votes and verdict_in(name) not in ("tie", "unknown") and _heads_answers(group, title, name)
    }
    if not len(sides) == len(set(sides.values())) == 2 or named_candidate(group):
        return None
    (a, first), (b, second) = sides.items()
    others = (
        title for title in group.header if not any(name.casefold() in title.casefold() for name in sides.values())
    )
    rest = title_key(a).replace(title_key(first), "")
    for title in (title for title in others if title not in votes and not vocabulary.is_an_answer(title)):
        if vocabulary.MODEL_NAME.search(title) or (rest and rest in title_key(title)):
            return None
    choices = PairChoices(a, b, names=[first, second])
    in_blocks = (title for block in guessed_blocks(group).values() for title in block.values())
    return choices if all(_holds_verdicts(group, choices, title) for title in in_blocks) else None  # of raters


def _heads_answers(group: TableGroup, title: str, name: str) -> bool:
    is_its_own = title_key(name) in title_key(title) and (
        title_key(name) == title_key(title) or vocabulary.is_an_answer(title_key(title).replace(title_key(name), ""))
    )
    return is_its_own and not _is_a_position(name) and not group.profiles[title].is_numeric


def _is_a_position(name: str) -> bool:
    """Left and right, or summaries A and B, may well have been shuffled, and are no candidates."""
    if re.match(f"(?i){_WHO}", name):
        return False
    is_of_a_maker = vocabulary.OF_A_MAKER.search(name) or vocabulary.MODEL_NAME.search(name)
    return verdict_in(name) is not None or bool(_A_POSITION.search(name) and not is_of_a_maker)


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
    name = next(iter(group.tables.values())).name
    if choices.losers and not (choices.verdict or choices.others):
        cause = f"the column {quoted(choices.losers[0])} seems to say who lost, and none says who won."
        raise refusal(name, f'{cause} Add a column that names the better of the two, and call it "winner".')
    if not choices.verdict:
        options = series([quoted(title) for title in choices.others])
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


def unread_figures(group: TableGroup, choices: PairChoices) -> list[str]:
    """A note on the columns of costs, times or scores, if there are any."""
    free = group.profiles_but({*choices.named.values(), *choices.case, *choices.others})
    numeric = (title for title, own in free.items() if own.is_numeric)
    titles = [title for title in numeric if direction_of(title) or vocabulary.OF_A_CALL.search(title)]
    if not titles:
        return []
    return [
        f"Only the verdicts are read, and not {series([quoted(title) for title in titles], 4, 'or')}. To compare such "
        "figures too, add a table with one row for each candidate or trial."
    ]


def described_pairs(group: TableGroup, choices: PairChoices) -> str:
    titles = {key: quoted(title) for key, title in choices.named.items()}
    parts = [f"each row compares {titles['a']} with {titles['b']}", f"the verdict is {titles['verdict']}"]
    parts += [f"{series([quoted(title) for title in choices.others])} could be it too"] if choices.others else []
    parts += [f"the people's verdict is {titles['human']}"] if choices.human else []
    parts += [f"the case is {quoted(title)}" for title in choices.case]
    return f"Assumed for {series([table.name for table in group.tables.values()], most=3)}: {'; '.join(parts)}."
