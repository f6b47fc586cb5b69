"""What is known of a candidate apart from its trials, and what a study requires of it."""

import re
from datetime import date
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from scorecard.plan.models.fields import (
    Boolean,
    Date,
    Days,
    Key,
    Name,
    Names,
    SomeWords,
    Text,
    WantedCells,
    Word,
    Words,
    one_of,
    refuse,
    whole_number,
)
from scorecard.plan.models.validation import Strict

_ABSOLUTE_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:(?!/*$)\S+")


class Evidence(Strict):
    nullable: ClassVar[frozenset[str]] = frozenset({"uri", "expires_on"})

    status: Annotated[Literal["verified", "blocked"], one_of("verified", "blocked")] = Field(
        description="verified or blocked"
    )
    owner: Name
    checked_on: Date
    uri: Text | None = Field(default=None, validate_default=True)
    expires_on: Date | None = Field(default=None, validate_default=True)
    missing_items: Words = Field(default=[], validate_default=True)

    @field_validator("checked_on")
    @classmethod
    def _already_checked(cls, checked_on: date, info: ValidationInfo) -> date:
        as_of = (info.context or {}).get("as_of")
        if as_of and checked_on > as_of:
            raise ValueError(
                f"found {checked_on}, expected a date no later than the study's date (as_of), which is {as_of}."
            )
        return checked_on

    @field_validator("uri")
    @classmethod
    def _uri_fits_status(cls, uri: str | None, info: ValidationInfo) -> str | None:
        if info.data.get("status") == "blocked" and uri is not None:
            refuse(uri, "null, because the status is blocked")
        if info.data.get("status") == "verified" and not _ABSOLUTE_URI.fullmatch(uri or ""):
            refuse(uri, "an absolute URI without spaces (https://... or urn:...) for verified evidence")
        return uri

    @field_validator("expires_on")
    @classmethod
    def _expiry_fits_status(cls, expires_on: date | None, info: ValidationInfo) -> date | None:
        status, checked_on = info.data.get("status"), info.data.get("checked_on")
        if status == "blocked" and expires_on:
            raise ValueError(f"found {expires_on}, expected null, because the status is blocked.")
        if status == "verified" and not expires_on:
            refuse(None, "the date on which this verified evidence expires")
        if expires_on and checked_on and expires_on < checked_on:
            raise ValueError(
                f"found {expires_on}, expected a date no earlier than the day of the check (checked_on), {checked_on}."
            )
        return expires_on

    @field_validator("missing_items")
    @classmethod
    def _items_fit_status(cls, items: list[str], info: ValidationInfo) -> list[str]:
        if info.data.get("status") == "verified" and items:
            raise ValueError("verified evidence has no missing items. Empty the list, or set the status to blocked.")
        if info.data.get("status") == "blocked" and not items:
            raise ValueError("blocked evidence must say what is missing. List at least one item.")
        return items


class DataPolicy(Strict):
    training_use: Boolean | None = None
    retention_days: Days | None = None


class Facts(Strict):
    evidence: Evidence | None = None
    deployment: Word | None = None
    capabilities: SomeWords | None = None
    data_policy: DataPolicy = Field(default_factory=DataPolicy)


class MustPass(Strict):
    """The cases with these ids, and those that have these values in every column named."""

    expected: ClassVar[str] = 'an object with "cases", a list of their ids, or "where", a column with its value'

    cases: Names = Field(default_factory=list)
    where: dict[Key, WantedCells] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _names_some(self) -> Self:
        if not (self.cases or self.where):
            raise ValueError('it names no case. List their ids under "cases", or a column and its value under "where".')
        return self


class Requirements(Strict):
    """An absent key is no gate."""

    evidence: Boolean = False
    signatures: Boolean = False
    capabilities: SomeWords | None = None
    deployments: SomeWords | None = None
    no_training: Boolean = False
    max_retention_days: Days | None = None
    min_trials_per_case: Annotated[int, *whole_number(1)] | None = None
    must_pass: MustPass | None = None
    max_worse_cases: Annotated[int, *whole_number(0)] | None = None

    @property
    def needs_success(self) -> bool:
        return self.must_pass is not None or self.max_worse_cases is not None

    def gates(self) -> list[str]:
        """The names of the gates that these requirements switch on."""
        switched_on = {
            "evidence": self.evidence,
            "capabilities": self.capabilities is not None,
            "deployment": self.deployments is not None,
            "training_use": self.no_training,
            "retention": self.max_retention_days is not None,
            "signature": self.signatures,
            "trials_per_case": self.min_trials_per_case is not None,
            "must_pass": self.must_pass is not None,
            "worse_cases": self.max_worse_cases is not None,
        }
        return [gate for gate, applies in switched_on.items() if applies]
