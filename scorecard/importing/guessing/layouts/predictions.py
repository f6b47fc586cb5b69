"""Forecasts, marks or probabilities beside the true figure. Their mean says nothing of who comes closest."""

import re

from scorecard.base.columns import SUCCESS
from scorecard.base.errors import refusal
from scorecard.base.units import spaced
from scorecard.base.wording import quoted, series
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.guessing.ids import named_candidate
from scorecard.importing.guessing.profile import numbers_in
from scorecard.importing.guessing.vocabulary import OF_A_CALL
from scorecard.importing.survey import TableGroup

_THE_TRUTH = re.compile(r"^y$|^(my|teachers?( s)?) (mark|grade|rating)|\b(actuals?|true|truth|gold|observed)\b")
_A_PROBABILITY = re.compile(r"\bprob(a|s|ability)?\b")
_AN_ERROR = re.compile(r"\b(err(or)?|mae|r?mse|loss)\b")
_LOOKED_AT = 5_000
_SELDOM = 0.2
_IN_STEP = 0.5  # a correlation


def about_predictions(table: TableGroup, choices: ColumnChoices) -> str:
    """What to say of them, if each candidate has such a column. `table` is as the file has it."""
    if named_candidate(table) or choices.is_summary or (SUCCESS in choices.measures and not choices.expected):
        return ""
    figures = [title for title, each in table.profiles.items() if each.is_numeric and not each.is_verdict]
    figures = [title for title in figures if not (_AN_ERROR.search(spaced(title)) or OF_A_CALL.search(title))]
    chances = [title for title in figures if _A_PROBABILITY.search(spaced(title))]
    if len(chances) > 1 and not choices.expected and any(each.is_verdict for each in table.profiles.values()):
        return _advice(chances, "hold probabilities", "its squared errors")
    for truth in (title for title in figures if _THE_TRUTH.search(spaced(title))):
        others = (title for title in figures if title != truth)
        close = [title for title in others if _follows(table, title, truth, is_compared=bool(choices.expected))]
        if len(close) > 1:
            return _advice(close, f"predict {quoted(truth)}", "its absolute errors")
    return ""


def _follows(table: TableGroup, title: str, truth: str, *, is_compared: bool) -> bool:
    """Whole numbers are compared as answers, unless they seldom hit the truth and yet stay near it."""
    own, true = (numbers_in(table.cells[each].head(_LOOKED_AT)) for each in (title, truth))
    own, true = own[own.notna() & true.notna()], true[own.notna() & true.notna()]
    if min(own.nunique(), true.nunique()) < 3 or (is_compared and (own == true).mean() > _SELDOM):
        return False
    return bool(true.min() <= own.median() <= true.max() and own.rank().corr(true.rank()) > _IN_STEP)


def _advice(titles: list[str], hold: str, wanted: str) -> str:
    return (
        f"{series([quoted(title) for title in titles], most=4)} seem to {hold}, and their means do not say who is "
        f"best. Give each candidate a column of {wanted} instead, and name that in its title."
    )


def check_no_predictions(table: TableGroup, choices: ColumnChoices) -> None:
    if said := about_predictions(table, choices):
        raise refusal(next(iter(table.tables.values())).name, said)
