"""A source whose rows are verdicts on two candidates' answers."""

from typing import Annotated, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from scorecard.plan.models.fields import Name, as_word, keys_in_lower_case, one_of
from scorecard.plan.models.validation import Strict

Verdict = Literal["a", "b", "tie", "unknown"]


class Pairs(Strict):
    """Says that each row compares two candidates."""

    expected: ClassVar[str] = "its columns, such as {a: model_a, b: model_b, verdict: winner}"

    a: Name = Field(description="the column with the candidate that was shown first")
    b: Name = Field(description="the column with the candidate that was shown second")
    names: list[Name] | None = Field(default=None, description="the two candidates, where a and b hold their answers")
    verdict: Name = Field(description="the column that says who won")
    human: Name | None = Field(default=None, description="a column of people's verdicts, which may be sparse")
    map: Annotated[dict[str, Annotated[Verdict, one_of(*get_args(Verdict))]], AfterValidator(keys_in_lower_case)] = (
        Field(default_factory=dict, description="a cell: a, b, tie or unknown")
    )

    @model_validator(mode="after")
    def _columns_differ(self) -> Self:
        if len(set(map(as_word, self.columns))) < len(self.columns):
            raise ValueError("it names one column twice. Give a, b, verdict and human each a column of its own.")
        if self.names is not None and not len(self.names) == len(set(map(as_word, self.names))) == 2:
            raise ValueError("names must be two different candidates: that of a, and that of b.")
        return self

    @property
    def columns(self) -> list[str]:
        return [self.a, self.b, self.verdict, *filter(None, [self.human])]
