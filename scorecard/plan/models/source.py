"""A source of trials in a plan: which files, and how their columns become trials."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from scorecard.base.columns import INPUT_DIGEST
from scorecard.base.wording import quoted
from scorecard.plan.models.copy_of import CopyOf
from scorecard.plan.models.fields import Key, Name, Names, NumberRule, Paths, Positive, Text, WantedCells, Word
from scorecard.plan.models.validation import Strict

UNKNOWN = "unknown"
_MAPPED = NumberRule(f"a number, or {UNKNOWN}")


def _parse_mapped(value: object) -> str | float:
    return UNKNOWN if isinstance(value, str) and value.strip().lower() == UNKNOWN else _MAPPED(value)


def _keys_in_lower_case(cells: dict[str, str | float]) -> dict[str, str | float]:
    lowered: dict[str, str | float] = {}
    for cell, value in cells.items():
        if lowered.setdefault(cell.strip().casefold(), value) != value:
            raise ValueError(f"{quoted(cell)} stands twice, since letter case is ignored. Keep one.")
    return lowered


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
    map: Annotated[dict[str, Mapped], AfterValidator(_keys_in_lower_case)] = Field(default_factory=dict)
    otherwise: Mapped | None = None
    plus: Name | None = Field(default=None, description="a column to add, before multiplying")
    minus: Name | None = Field(default=None, description="a column to subtract, before multiplying")
    multiply: Positive | None = None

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
    where: dict[Key, WantedCells] = Field(default_factory=dict)
    rename: dict[Key, Name] = Field(default_factory=dict, description="a candidate's name in the file: its new name")
    exclude: dict[Key, Text] = Field(default_factory=dict, description="a case: the reason for leaving it out")
    copy_of: CopyOf | None = Field(default=None, description="written by Scorecard into a copy of a study")

    @field_validator("candidate", "case")
    @classmethod
    def _named_once(cls, name: str, info: ValidationInfo) -> str:
        role = str(info.field_name)
        if (columns := info.data.get("columns")) and columns.named(role):
            what = "who the candidate is" if role == "candidate" else "what the case is"
            raise ValueError(f"columns.{role} also says {what}. Keep one of the two.")
        return name

    def terms_of(self, values: Iterable[str]) -> list[str]:
        return [column for name in values if name in self.values for column, _ in self.values[name].terms]

    def column_of(self, value: str) -> str:
        return (self.values[value].column if value in self.values else None) or value
