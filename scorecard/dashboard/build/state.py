"""What one browser session has entered on the Build page."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, cast

import streamlit as st

from scorecard.building.draft import Draft
from scorecard.building.imports import Imported
from scorecard.building.metrics import Offer
from scorecard.sources.load import Opened
from scorecard.sources.study_files import unzipped
from scorecard.study.errors import ScorecardError
from scorecard.study.plan import Prices
from scorecard.study.wording import printable

Value = TypeVar("Value")
STEPS = ("Requirements and gates", "Files and columns", "Candidates", "Weights")
_KEY = "build"


class Read(NamedTuple):
    imported: Imported
    more_metrics: dict[str, Offer]


@dataclass
class State:
    serial: int = 0  # counts this session's fresh starts, so that no widget keeps an old answer
    step: int = 0  # past the last one once the study is loaded
    files: dict[str, bytes] = field(default_factory=dict)
    unpacked: set[str] = field(default_factory=set)  # the files that came out of a zip
    revision: int = 0  # counts changes to the files
    refused: ScorecardError | None = None
    answers: dict[str, Any] = field(default_factory=dict)
    about_the_work: set[str] = field(default_factory=set)  # the answers of the first step
    results: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)
    drafts: dict[int, Draft] = field(default_factory=dict)  # as each step left it
    read: Read | None = None
    prices: dict[str, Prices] = field(default_factory=dict)
    built: tuple[Opened, bytes] | None = None  # with its zip

    @property
    def is_finished(self) -> bool:
        return self.step == len(STEPS)

    def add(self, files: list[tuple[str, bytes]]) -> None:
        """A browser sends no folders, so a zip stands for one."""
        self.revision, self.refused = self.revision + 1, None
        for name, data in files:
            try:
                members = unzipped(printable(name), data)
            except ScorecardError as error:
                self.refused = ScorecardError(error.problems)
                continue
            if members is None:
                self._keep(name, data)
            for member, content in (members or {}).items():
                self.unpacked.add(self._keep(member, content))

    def _keep(self, name: str, data: bytes) -> str:
        # Each model's results.csv is another file, not a newer one.
        stem, dot, suffix = name.partition(".") if name.endswith(".gz") else name.rpartition(".")
        number = 1
        while self.files.setdefault(name, data) != data:
            name = f"{stem} ({(number := number + 1)}){dot}{suffix}"
        return name

    def remove(self, names: Collection[str]) -> None:
        self.files = {name: data for name, data in self.files.items() if name not in names}
        self.unpacked -= set(names)
        if not self.files:  # a price or a reason given for these files must not apply to the next ones
            self.answers = {name: given for name, given in self.answers.items() if name in self.about_the_work}
        self.revision, self.refused, self.results, self.read = self.revision + 1, None, {}, None


def current() -> State:
    return cast(State, st.session_state.setdefault(_KEY, State()))


def start_afresh() -> None:
    st.session_state[_KEY] = State(current().serial + 1)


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


def ask(widget: Callable[..., Any], title: str, name: str, default: Any = None, **options: Any) -> Any:
    """A widget whose answer outlives it, since only one step is drawn at a time."""
    build = current()
    key = f"build:{build.serial}:{name}"
    build.about_the_work.update([] if build.step else [name])
    st.session_state[key] = answer(name, default, options.get("options"))
    return widget(title, key=key, on_change=lambda: build.answers.update({name: st.session_state[key]}), **options)


def answer(name: str, default: Any = None, options: Collection[Any] | None = None) -> Any:
    """Without what is no longer among the options."""
    given = current().answers.get(name, default)
    if options is None:
        return given
    if isinstance(given, list):
        return [each for each in given if each in options]
    return given if given in options or given is None else default


def remembered(name: str, inputs: Hashable, compute: Callable[[], Value]) -> Value:
    """A costly result or its refusal, kept until the files or the inputs change."""
    build = current()
    if name not in build.results or build.results[name][0] != (build.revision, inputs):
        try:
            with st.spinner("Reading the files"):
                build.results[name] = (build.revision, inputs), compute()
        except ScorecardError as error:
            build.results[name] = (build.revision, inputs), error
    if isinstance(result := build.results[name][1], ScorecardError):
        raise result.with_traceback(None)
    return cast(Value, result)
