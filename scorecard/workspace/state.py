"""All that is kept of a study beside its files. It is stored as state.json, in format 1."""

import hashlib
import json
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

FILES = "trial files"  # the path of a change to those


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Access(StrEnum):
    """What a link allows, from the least to the most."""

    LABEL = "label"
    FORM = "form"
    BLIND = "blind"
    READ = "read"
    EDIT = "edit"

    @property
    def is_one_page(self) -> bool:
        """Such a link shows its page and nothing else, whatever more its visitor may do."""
        return self in (Access.LABEL, Access.FORM)

    @property
    def rank(self) -> int:
        return list(Access).index(self)


class Cause(StrEnum):
    """Where a version came from."""

    UPLOAD = "upload"
    FILE = "file"
    PYTHON = "python"
    EDITOR = "editor"
    WHAT_IF = "what_if"
    MEETING = "meeting"
    RESULTS = "results"
    LABELS = "labels"
    RESTORED = "restored"
    FREEZE = "freeze"


class Change(Stored):
    """One value of the plan, before and after. None is no value."""

    path: list[str | int]
    before: Any = None
    after: Any = None


class Version(Stored):
    """A zipped study in the same folder."""

    number: int
    name: str  # the plan's own `version`
    digest: str  # of its plan and its trial files
    saved_at: str
    saved_by: str = ""  # only with sign-in
    cause: Cause
    changes: list[Change] = Field(default_factory=list)
    is_late: bool = False  # it changed the rules after a ranking had been seen
    chosen: list[str]  # whom its baseline recommends

    @property
    def file_name(self) -> str:
        return f"version-{self.number}.zip"


class WaitingFile(Stored):
    """An upload that is no part of a version yet."""

    name: str
    stored_as: str
    size: int
    is_plan: bool = False
    # It is not read until someone has said whether it replaces its namesake, or belongs to a plan that came later.
    doubt: Literal["namesake", "earlier"] | None = None


class Draft(Stored):
    """What has been entered in the editor and not saved. Each entry stands alone, so that two tabs can add to it."""

    entries: dict[str, Any] = Field(default_factory=dict)  # by their paths, as JSON
    step: int = 0
    results: Literal["replace", "join"] | None = None  # where it reads a saved study's trials anew


class FormField(Stored):
    metric: str
    label: str
    scale: str


class WeightsForm(Stored):
    """All that a form link shows. It is written down, so that a phone never opens the study."""

    title: str
    fields: list[FormField]
    is_blind: bool


class WeightSet(Stored):
    points: dict[str, float]  # by metric
    visitor: str
    is_late: bool = False  # the comparison had been seen


class Meeting(Stored):
    form: WeightsForm | None = None
    sets: dict[str, WeightSet] = Field(default_factory=dict)
    is_shown: bool = False
    was_shown: bool = False


class Look(Stored):
    """What the labels said when a round was last complete. It holds for one version of the study."""

    study: str  # its digest
    need: Literal["too_few", "open", "settled", "no_use", "question"]
    next_look: int
    probably_enough: int | None = None


class Labelling(Stored):
    """What people are asked to label. The labels are in a file beside this one."""

    metric: str
    column: str
    grades: list[float]
    guidance: str = ""
    names: dict[str, str] = Field(default_factory=dict)  # by visitor
    look: Look | None = None


class Visitor(Stored):
    access: Access
    opened_at: str


class State(Stored):
    format: Literal[1] = 1
    secrets: dict[Access, str]
    title: str = ""
    created_at: str = Field(default_factory=now)
    # A study that stands on a file of the server is read from there, and is copied only with its first new version.
    path: str | None = None
    example: str | None = None
    origin_digest: str = ""  # of that file's study, as it was last copied or written
    versions: list[Version] = Field(default_factory=list)
    waiting: list[WaitingFile] = Field(default_factory=list)
    refusal: list[tuple[str, str]] = Field(default_factory=list)  # why the waiting plan did not load
    draft: Draft = Field(default_factory=Draft)
    meeting: Meeting = Field(default_factory=Meeting)
    labelling: Labelling | None = None
    visitors: dict[str, Visitor] = Field(default_factory=dict)  # by a digest of their cookie or their address
    has_shown_ranking: bool = False
    alias_seed: str = ""  # so that a new version keeps the aliases of a blind review

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if edit := self.secrets.get(Access.EDIT):  # a study may have been kept without this one
            self.secrets.setdefault(Access.LABEL, hashlib.sha256(f"label {edit}".encode()).hexdigest()[:32])
        paths = [json.loads(key) for key in self.draft.entries]
        if len(self.secrets) < len(Access) or not all(path and isinstance(path, list) for path in paths):
            raise ValueError("damaged")
        return self

    @property
    def latest(self) -> int:
        """0 until there is a version."""
        return len(self.versions)

    @property
    def is_new(self) -> bool:
        """Whether it has only waiting files and a draft."""
        return not (self.versions or self.path or self.example)

    @property
    def has_overtaken_a_save(self) -> bool:
        """Whether the file that it stands on has changed, and its plan is not the one that was last saved here."""
        if self.latest < 2 or self.versions[-1].cause is not Cause.FILE or self.versions[-2].cause is Cause.FILE:
            return False
        return any(each.path[0] != FILES for each in self.versions[-1].changes)

    @property
    def has_a_waiting_plan(self) -> bool:
        return any(each.is_plan for each in self.waiting)
