"""The kinds of value that both formats are made of. Nothing is coerced: `"0.9"` is not a number."""

import math
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, NoReturn, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from scorecard.base import limits
from scorecard.base.dates import parse_date
from scorecard.base.places import Unquoted, described
from scorecard.base.wording import did_you_mean, quoted, series

DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NOT = "not"  # under `where`, for the cells whose rows are left out
NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_NOT_IN_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_INVISIBLE_MARK = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]")
_BETWEEN_WORDS = re.compile(r"[-_\s\u2010-\u2015\u2212]+")
_BLANK = re.compile(r"<[a-z |]+>")
_YAML_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_WEIGHT_TOLERANCE = 1e-9
_CELL = {"type": ["string", "number", "boolean"]}
_Meaning = TypeVar("_Meaning")


def refuse(value: object, expected: str) -> NoReturn:
    raise ValueError(f"found {described(value)}, expected {expected}.")


def keys_in_lower_case(cells: dict[str, _Meaning]) -> dict[str, _Meaning]:
    lowered: dict[str, _Meaning] = {}
    for cell, meaning in cells.items():
        if lowered.setdefault(cell.strip().casefold(), meaning) != meaning:
            raise ValueError(f"{quoted(cell)} stands twice, since letter case is ignored. Keep one.")
    return lowered


@dataclass(frozen=True)
class NumberRule:
    """A check for one kind of number, which returns the number that it accepts."""

    expected: str = "a number"
    low: float = -sys.float_info.max
    high: float = sys.float_info.max
    above_low: bool = False
    whole: bool = False

    def admits(self, number: Any) -> Any:
        """Whether a number, or each of an array, is in range. NaN never is."""
        return ((number > self.low) if self.above_low else (number >= self.low)) & (number <= self.high)

    def json_schema(self) -> dict[str, Any]:
        bounds = {"exclusiveMinimum" if self.above_low else "minimum": self.low, "maximum": self.high}
        real = {key: bound for key, bound in bounds.items() if abs(bound) < 1e15}
        return {"type": "integer" if self.whole else "number", **real}

    def __call__(self, value: object) -> float:
        number = float(value) if isinstance(value, Unquoted) and re.fullmatch(DECIMAL, value) else value
        if type(number) is str and re.fullmatch(DECIMAL, number):
            refuse(value, f"{self.expected}. Remove the quotation marks")
        if isinstance(number, bool) or not isinstance(number, int | float) or not self.admits(number):
            refuse(value, self.expected)
        if self.whole and number != int(number):
            refuse(value, self.expected)
        return int(number) if self.whole else float(number) + 0.0  # adding 0 turns -0 into 0


ANY_NUMBER = NumberRule()
POSITIVE = NumberRule("a number above 0", low=0, above_low=True)
NOT_NEGATIVE = NumberRule("a number of 0 or more", low=0)
RATE = NumberRule("a number from 0 to 1", low=0, high=1)
POSITIVE_RATE = NumberRule("a number above 0 and at most 1", low=0, high=1, above_low=True)


def parse_boolean(value: object) -> bool:
    if isinstance(value, Unquoted) and value.lower() in _YAML_BOOLEANS:
        return _YAML_BOOLEANS[value.lower()]
    if not isinstance(value, bool):
        refuse(value, "true or false, without quotation marks")
    return value


def parse_name(value: object) -> str:
    if not isinstance(value, str):
        refuse(value, "a name, in quotation marks" if isinstance(value, int | float) else "a name")
    name = composed(value.strip())
    if not name or len(name) > limits.NAME_LENGTH or NOT_IN_A_NAME.search(name):
        refuse(value, f"a name: one line of 1 to {limits.NAME_LENGTH} characters")
    return name


def parse_text(value: object) -> str:
    text = value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""
    if not text or len(text) > limits.TEXT_LENGTH or _NOT_IN_TEXT.search(text):
        refuse(value, f"text of 1 to {limits.TEXT_LENGTH:,} characters, without control characters")
    return text


def parse_words(value: str) -> str:
    """What someone has to say. The blank of a printed command, such as <why>, says nothing."""
    text = parse_text(value)
    if _BLANK.fullmatch(text) or not any(map(str.isalnum, text)):
        refuse(value, "your own words in its place")
    return text


def composed(name: str) -> str:
    """One spelling for an accent, which macOS stores apart from its letter."""
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """Equal for two names that differ only in letter case, or in how an accent is stored."""
    return composed(name).casefold()


def folded_address(address: str) -> str:
    """Only ASCII letters are folded: the Kelvin sign would otherwise become a k."""
    return address.encode(errors="replace").lower().decode()


def as_word(text: str) -> str:
    # Word processors swap in dashes, wide letters and invisible marks; none may switch a gate off.
    plain = _INVISIBLE_MARK.sub("", unicodedata.normalize("NFKC", text))
    return _BETWEEN_WORDS.sub("-", plain.strip().casefold())


def _parse_word(value: object) -> str:
    if not (word := as_word(parse_name(value))) or len(word) > limits.NAME_LENGTH:
        refuse(value, f"a word of 1 to {limits.NAME_LENGTH} visible characters")
    return word


def _parse_key(value: object) -> str:
    # Trimming a key could merge two entries of one object.
    if (name := parse_name(value)) != composed(str(value)):
        refuse(value, "a name without spaces at its ends")
    return name


def one_of(*choices: str) -> Any:
    expected = series(choices, most=len(choices), last="or")

    def parse(value: object) -> str:
        word = as_word(value) if isinstance(value, str) else ""
        if word not in choices:
            raise ValueError(f"found {described(value)}, expected {expected}.{did_you_mean(word, choices)}")
        return word

    return BeforeValidator(parse)


def _without_repeats(words: list[str]) -> list[str]:
    if repeated := [quoted(word) for word, times in Counter(words).items() if times > 1]:
        raise ValueError(f"found {series(repeated)} more than once. List each word once.")
    return words


def _as_list(value: object) -> list[object]:
    if value == []:
        refuse(value, "at least one entry")
    return value if isinstance(value, list) else [value]


def _parse_wanted_cells(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if not values or not all(isinstance(one, str | int | float) for one in values):
        refuse(value, "a value, or a list of values, to keep")
    return [composed(one.strip()) if isinstance(one, str) else str(one).lower() for one in values]


def _parse_row_filter(value: object) -> list[str] | dict[str, list[str]]:
    if isinstance(value, dict) and list(value) == [NOT]:
        return {NOT: _parse_wanted_cells(value[NOT])}
    return _parse_wanted_cells(value)


def check_sum_of_weights(weights: Iterable[float]) -> None:
    total = math.fsum(weights)
    if round(abs(total - 1), 15) > _WEIGHT_TOLERANCE:
        raise ValueError(f"the weights sum to {total:.12g}, expected 1. Change them so that they add up.")


def checked(rule: NumberRule) -> tuple[BeforeValidator, WithJsonSchema]:
    """A rule as pydantic applies it, and as an editor does."""
    return BeforeValidator(lambda value: rule(value)), WithJsonSchema(rule.json_schema())


def whole_number(least: int) -> tuple[BeforeValidator, WithJsonSchema]:
    return checked(NumberRule(f"a whole number of {least} or more", low=least, high=1e15, whole=True))


Number = Annotated[float, *checked(ANY_NUMBER), Field(description=ANY_NUMBER.expected)]
Positive = Annotated[float, *checked(POSITIVE), Field(description=POSITIVE.expected)]
NotNegative = Annotated[float, *checked(NOT_NEGATIVE), Field(description=NOT_NEGATIVE.expected)]
Rate = Annotated[float, *checked(RATE), Field(description=RATE.expected)]
PositiveRate = Annotated[float, *checked(POSITIVE_RATE), Field(description=POSITIVE_RATE.expected)]
Days = Annotated[int, *whole_number(0), Field(description="a whole number of days")]
Boolean = Annotated[bool, BeforeValidator(parse_boolean), Field(description="true or false")]
Date = Annotated[date, BeforeValidator(parse_date), Field(description="a date written YYYY-MM-DD")]
Text = Annotated[str, BeforeValidator(parse_text), Field(description="text")]
Name = Annotated[str, BeforeValidator(parse_name), Field(description="a name")]
Key = Annotated[str, BeforeValidator(_parse_key)]
Word = Annotated[str, BeforeValidator(_parse_word), Field(description="a word")]
Words = Annotated[list[Word], AfterValidator(_without_repeats), Field(description="a list of words")]
SomeWords = Annotated[Words, Field(min_length=1)]
Names = Annotated[list[Name], BeforeValidator(_as_list, json_schema_input_type=str | list[str])]
Paths = Annotated[list[Text], BeforeValidator(_as_list, json_schema_input_type=str | list[str])]
_CELLS = {"anyOf": [_CELL, {"type": "array", "items": _CELL, "minItems": 1}]}
_ALL_BUT = {"type": "object", "properties": {NOT: _CELLS}, "required": [NOT], "additionalProperties": False}
WantedCells = Annotated[list[str], BeforeValidator(_parse_wanted_cells), WithJsonSchema(_CELLS)]
RowFilter = Annotated[
    list[str] | dict[str, list[str]], BeforeValidator(_parse_row_filter), WithJsonSchema({"anyOf": [_CELLS, _ALL_BUT]})
]


def _parse_answer(value: object) -> str:
    return (
        f"{value:.15g}"
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15
        else parse_name(value)
    )


Answer = Annotated[str, BeforeValidator(_parse_answer), WithJsonSchema({"type": ["string", "number"]})]
