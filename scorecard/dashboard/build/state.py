"""What one browser session has entered on the Build page."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple, TypeVar, cast

import streamlit as st

from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import printable
from scorecard.dashboard import session
from scorecard.importing.draft import Draft
from scorecard.importing.imported import ImportedResults
from scorecard.importing.offers import MetricOffer
from scorecard.plan.models.plan import Prices
from scorecard.readers.archives import check_together
from scorecard.study.file_kinds import is_study, unzipped
from scorecard.study.study import Study

Value = TypeVar("Value")
STEPS = ("Requirements and gates", "Files and columns", "Candidates", "Weights")
_KEY = "build"


class ReadResults(NamedTuple):
    """What the step of the files gives the later steps."""

    imported: ImportedResults
    more_metrics: dict[str, MetricOffer]


@dataclass
class BuildState:
    serial: int = 0  # counts this session's fresh starts, so that no widget keeps an old answer
    step: int = 0  # past the last one once the study is loaded
    files: dict[str, bytes] = field(default_factory=dict)
    unpacked: set[str] = field(default_factory=set)  # the files that came out of a zip
    namesakes: dict[str, bytes] = field(default_factory=dict)  # may be corrected files, or other models'
    revision: int = 0  # counts changes to the files
    refused: ScorecardError | None = None
    answers: dict[str, Any] = field(default_factory=dict)
    about_the_work: set[str] = field(default_factory=set)  # the answers of the first step
    unreadable: dict[str, str] = field(default_factory=dict)  # the numbers of this run that are none
    results: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)
    drafts: dict[int, Draft] = field(default_factory=dict)  # as each step left it
    read: ReadResults | None = None
    prices: dict[str, Prices] = field(default_factory=dict)
    built: tuple[Study, bytes] | None = None  # with its zip
    asked: list[Notice] = field(default_factory=list)  # about that study, whether answered since or not

    @property
    def is_finished(self) -> bool:
        return self.step == len(STEPS)

    def add(self, files: list[tuple[str, bytes]]) -> None:
        """A browser sends no folders, so a zip stands for one."""
        self.revision, self.refused = self.revision + 1, None
        earlier = set(self.files)
        try:
            check_together("Upload", [*self.files.values(), *(data for _, data in files)])
        except ScorecardError as error:
            self.refused = ScorecardError(error.problems)
            return
        for name, data in files:
            try:
                members = _unpacked(name, data)
            except ScorecardError as error:
                self.refused = ScorecardError(error.problems)
                continue
            self.unpacked.update(members or {})
            for path, content in ({name: data} if members is None else members).items():
                if path in earlier and self.files[path] != content:
                    self.namesakes[path] = content
                else:
                    self._keep(path, content)

    def settle_namesakes(self, *, replace: bool) -> None:
        for name, data in self.namesakes.items():
            if replace:
                self.files[name] = data
            else:
                self._keep(name, data)
        self.revision, self.namesakes = self.revision + 1, {}

    def _keep(self, name: str, data: bytes) -> None:
        path, number = PurePosixPath(name), 1
        while self.files.setdefault(name, data) != data:
            number += 1
            name = str(path.with_stem(f"{path.stem} ({number})"))

    def remove(self, names: Collection[str]) -> None:
        self.files = {name: data for name, data in self.files.items() if name not in names}
        self.unpacked -= set(names)
        if not self.files:  # a price or a reason given for these files must not apply to the next ones
            self.answers = {name: given for name, given in self.answers.items() if name in self.about_the_work}
        self.revision, self.refused, self.results, self.read, self.namesakes = self.revision + 1, None, {}, None, {}


def _unpacked(name: str, data: bytes) -> dict[str, bytes] | None:
    if is_study(name, data):
        raise refusal(printable(name), "this is a study already, with gates and weights. Open it on the Study page.")
    return unzipped(printable(name), data)


def current() -> BuildState:
    return cast(BuildState, st.session_state.setdefault(_KEY, BuildState()))


def has_open_questions() -> bool:
    """Whether the study that is shown was built here, and leaves something open."""
    build = current()
    return bool(build.is_finished and build.built and build.built[0] is session.study() and session.outcome().questions)


def start_afresh() -> None:
    st.session_state[_KEY] = BuildState(current().serial + 1)


def start_with(files: list[tuple[str, bytes]]) -> None:
    if current().is_finished:
        start_afresh()
    current().add(files)
    current().step = min(current().step, 1)


def waiting_files() -> list[tuple[str, bytes]]:
    return [] if current().is_finished else list(current().files.items())


def hand_over(names: Collection[str]) -> None:
    """These files have found a plan elsewhere."""
    if not current().is_finished and not current().files.keys().isdisjoint(names):
        current().remove(names)
        current().step = min(current().step, 1)


def remembered(name: str, inputs: Hashable, compute: Callable[[], Value]) -> Value:
    """A costly result or its refusal, kept until the files or the inputs change."""
    build = current()
    if name not in build.results or build.results[name][0] != (build.revision, inputs):
        try:
            with st.spinner("Reading the files", show_time=True):
                build.results[name] = (build.revision, inputs), compute()
        except ScorecardError as error:
            build.results[name] = (build.revision, inputs), error
    if isinstance(result := build.results[name][1], ScorecardError):
        raise result.with_traceback(None)
    return cast(Value, result)
