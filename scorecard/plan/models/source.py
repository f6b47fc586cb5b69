"""A source of trials in a plan: which files, and how their columns become trials."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from scorecard.base.columns import ANSWERS, INPUT_DIGEST, NEEDS_SINGLE_TRIALS, ROLES, WHOLE_RUN
from scorecard.base.units import words_of
from scorecard.base.wording import quoted
from scorecard.plan.models.answers import NO_ANSWERS, Answers
from scorecard.plan.models.copy_of import CopyOf
from scorecard.plan.models.fields import (
    Key,
    Name,
    Names,
    NumberRule,
    Paths,
    Positive,
    RowFilter,
    Text,
    Word,
    as_word,
    keys_in_lower_case,
)
from scorecard.plan.models.pairs import Pairs
from scorecard.plan.models.summary_titles import said_of_total
from scorecard.plan.models.validation import Strict

UNKNOWN = "unknown"
_MAPPED = NumberRule(f"a number, or {UNKNOWN}")


def _parse_mapped(value: object) -> str | float:
    return UNKNOWN if isinstance(value, str) and value.strip().lower() == UNKNOWN else _MAPPED(value)


Mapped = Annotated[Literal["unknown"] | float, BeforeValidator(_parse_mapped)]


class Columns(Strict):
    """Which columns say what trial a row is. A list builds an id from several; $file is the file's name."""

    candidate: Names | None = None
    case: Names | None = None
    trial: Names | None = None
    error: Name | None = None
    input: Name | None = None
    output: Name | None = Field(default=None, description="the model's answer, for the Compare page")
    reason: Name | None = Field(default=None, description="the grader's reason, for the Compare page")

    def named(self, role: str) -> list[str]:
        """The columns that the plan names for a role."""
        columns = getattr(self, role) or []
        return [columns] if isinstance(columns, str) else columns

    def of(self, role: str) -> list[str]:
        """The columns that are looked for: those named, or else the default."""
        return self.named(role) or [INPUT_DIGEST if role == "input" else role]


class Value(Strict):
    """How a column of the file becomes a column that metrics read."""

    column: Name | None = None
    map: Annotated[dict[str, Mapped], AfterValidator(keys_in_lower_case)] = Field(default_factory=dict)
    otherwise: Mapped | None = None
    plus: Name | None = Field(default=None, description="a column to add, before multiplying")
    minus: Name | None = Field(default=None, description="a column to subtract, before multiplying")
    multiply: Positive | None = None
    equals: Name | None = Field(default=None, description="a column of right answers: 1 where the cell is that, else 0")

    @model_validator(mode="after")
    def _compares_or_converts(self) -> Self:
        if self.equals and (self.map or self.terms or self.multiply):
            raise ValueError("equals gives 1 or 0 by itself. Remove map, plus, minus and multiply.")
        return self

    @property
    def terms(self) -> list[tuple[str, int]]:
        """The other columns that enter it, each with its sign."""
        return [(column, sign) for column, sign in ((self.plus, 1), (self.minus, -1)) if column]

    @field_validator("otherwise")
    @classmethod
    def _follows_a_map(cls, otherwise: str | float, info: ValidationInfo) -> str | float:
        if info.data.get("map") == {}:
            raise ValueError("without a map, every cell would get this value. Add map, or remove otherwise.")
        return otherwise


class Summary(Strict):
    """Says that each row is one candidate's whole run."""

    expected: ClassVar[str] = "{cases: <the column with the count of cases>}, or {} if there is no such column"

    cases: Name | None = Field(default=None, description="the column with each row's count of cases")
    totals: Names = Field(default_factory=list, description="the file's columns that are sums over the run")

    @model_validator(mode="after")
    def _totals_have_a_divisor(self) -> Self:
        if self.totals and not self.cases:
            raise ValueError("totals are divided by the count of cases. Name its column with cases.")
        if self.cases and self.lists(self.cases):
            raise ValueError(f"{quoted(self.cases)} is the count that totals are divided by. Remove it there.")
        return self

    @property
    def columns(self) -> list[str]:
        return [*filter(None, [self.cases]), *self.totals]

    def lists(self, title: str) -> bool:
        """Among its totals, in any of the spellings by which a column is found."""
        return any("".join(words_of(as_word(title))) == "".join(words_of(as_word(each))) for each in self.totals)


class Source(Strict):
    path: Paths | None = None  # absent when the trials come as a DataFrame
    format: Word | None = None  # a reader's; the readers lie above the plan, so it is checked on loading
    sheet: Name | None = None
    records: Name | None = Field(default=None, description="where the trials stand in a JSON or YAML file")
    success: Names | None = None
    columns: Columns = Field(default_factory=Columns)
    candidate: Name | None = None
    case: Name | None = None
    values: dict[Key, Value] = Field(default_factory=dict)
    where: dict[Key, RowFilter] = Field(default_factory=dict)
    rename: dict[Key, Name] = Field(default_factory=dict, description="a candidate's name in the file: its new name")
    exclude: dict[Key, Text] = Field(default_factory=dict, description="a case: the reason for leaving it out")
    summary: Summary | None = Field(default=None, description="for a table with one row for each candidate")
    pairs: Pairs | None = Field(default=None, description="for a table with a verdict on two candidates in each row")
    copy_of: CopyOf | None = Field(default=None, description="written by Scorecard into a copy of a study")

    @field_validator("candidate", "case")
    @classmethod
    def _named_once(cls, name: str, info: ValidationInfo) -> str:
        role = str(info.field_name)
        if (columns := info.data.get("columns")) and columns.named(role):
            what = "who the candidate is" if role == "candidate" else "what the case is"
            raise ValueError(f"columns.{role} also says {what}. Keep one of the two.")
        return name

    @model_validator(mode="after")
    def _a_summary_has_no_trials(self) -> Self:
        if not self.summary:
            return self
        keys = [f"columns.{role}" for role in (*ROLES[1:], *ANSWERS) if self.columns.named(role)]
        keys += [key for key in ("case", "exclude", "success") if getattr(self, key)]
        if keys:
            raise ValueError(f"{keys[0]} {NEEDS_SINGLE_TRIALS}. Remove it, or remove summary.")
        for name, value in self.values.items():
            if any(self.summary.lists(term) != self.is_total(name, NO_ANSWERS) for term, _ in value.terms):
                raise ValueError(
                    f"values.{name} mixes a total with a mean. List all its columns under totals, or none."
                )
        return self

    @model_validator(mode="after")
    def _comparisons_are_no_single_trials(self) -> Self:
        keys = [f"columns.{role}" for role in ("candidate", "trial", "error", "output") if self.columns.named(role)]
        keys += [key for key in ("candidate", "case", "values", "success", "summary") if getattr(self, key)]
        if self.pairs and keys:
            raise ValueError(f"{keys[0]} is for one candidate's trials, and these rows each compare two. Remove it.")
        return self

    @property
    def only_case(self) -> str | None:
        """The case of all its rows, where no column holds one."""
        return WHOLE_RUN if self.summary else self.case

    def is_total(self, value: str, answers: Answers) -> bool:
        """Whether the file has that value as a sum over a summary's run."""
        if self.summary is None or self.copy_of:  # a copy's were divided in the original
            return False
        title = self.column_of(value)
        return self.summary.lists(title) or said_of_total(title, answers) == "total"

    def converts(self, value: str) -> bool:
        """Whether it is a multiple of its column, whose title then no longer says what it is."""
        return value in self.values and self.values[value].multiply not in (None, 1)

    @property
    def only(self) -> dict[str, list[str]]:
        """The part of `where` that chooses rows, as against leaving some out."""
        return {column: cells for column, cells in self.where.items() if isinstance(cells, list)}

    def terms_of(self, values: Iterable[str]) -> list[str]:
        """The other columns that those values read."""
        own = (self.values[name] for name in values if name in self.values)
        return [column for value in own for column in (value.plus, value.minus, value.equals) if column]

    def column_of(self, value: str) -> str:
        return (self.values[value].column if value in self.values else None) or value
