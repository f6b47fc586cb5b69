"""The files that wait: a plan that lacks some or was refused, and results that have no plan yet."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.wording import printable
from scorecard.loading import load_uploads
from scorecard.readers.archives import check_together
from scorecard.study.file_kinds import is_study, studies_among, unzipped
from scorecard.study.study import Study
from scorecard.workspace.drafts import draft
from scorecard.workspace.kept_study import KeptStudy
from scorecard.workspace.state import State, WaitingFile

Upload = tuple[str, bytes]


class Results(NamedTuple):
    """A browser sends no folders, so a zip stands for one."""

    files: dict[str, bytes]
    unpacked: set[str]  # those that came out of a zip


class Tray:
    """A study's waiting files, within `kept.changing()`. New ones are stored only if they go on waiting."""

    def __init__(self, kept: KeptStudy, state: State) -> None:
        self._kept, self._state = kept, state
        self._unstored: dict[str, bytes] = {}

    def add(self, arrived: Sequence[Upload], *, as_results: bool = False) -> None:
        state = self._state
        check_together("Upload", [*map(self._data, state.waiting), *(data for _, data in arrived)])
        if as_results and (name := next((name for name, data in arrived if is_study(name, data)), None)):
            raise refusal(
                printable(name), "this is a study already, with gates and weights. Open it on the Study page."
            )
        plans = set() if as_results else self._plans_among(arrived)
        if plans:
            self._make_way_for(plans)
        is_mending = bool(plans) or state.has_a_waiting_plan
        earlier = {each.name for each in state.waiting if each.doubt != "earlier"}
        for name, data in arrived:
            file = self._entry(name, data, is_plan=name in plans)
            if is_mending and name in earlier:
                earlier.remove(name)
                state.waiting = [each for each in state.waiting if each.name != name or each.doubt == "earlier"]
            if same := [each for each in state.waiting if (each.name, each.stored_as) == (name, file.stored_as)]:
                same[0].doubt = None if same[0].doubt == "earlier" else same[0].doubt
                continue
            if name in earlier:
                file.doubt = "namesake"
            else:
                file.name = free_name(name, [each.name for each in state.waiting if each.doubt != "earlier"])
            state.waiting.append(file)
        _files_have_changed(state)

    def _plans_among(self, arrived: Sequence[Upload]) -> set[str]:
        """Beside a plan that waits, a broken JSON file is one of its trial files."""
        files = dict(arrived)
        return {name for name in studies_among(files) if self._may_be_the_plan(name) or is_study(name, files[name])}

    def _may_be_the_plan(self, name: str) -> bool:
        return all(each.name == name for each in self._state.waiting if each.is_plan)

    def _make_way_for(self, plans: Collection[str]) -> None:
        """A mended plan keeps its files. Any other plan is asked about, or old results could name its winner."""
        state = self._state
        is_mended = any(each.is_plan and each.name in plans for each in state.waiting)
        state.waiting = [each for each in state.waiting if not each.is_plan]
        for each in () if is_mended else state.waiting:
            each.doubt = each.doubt or "earlier"

    def _entry(self, name: str, data: bytes, *, is_plan: bool) -> WaitingFile:
        suffix = found[0].lower() if (found := re.search(r"(\.[A-Za-z0-9]{1,8}){1,2}$", name)) else ""
        self._unstored[stored_as := f"waiting-{hashlib.sha256(data).hexdigest()[:32]}{suffix}"] = data
        return WaitingFile(name=name, stored_as=stored_as, size=len(data), is_plan=is_plan)

    def _data(self, file: WaitingFile) -> bytes:
        return self._unstored[file.stored_as] if file.stored_as in self._unstored else self._kept.read(file.stored_as)

    def take_study(self) -> tuple[Study, list[str]] | None:
        """With the names of the files that came with it. If it does not load, they go on waiting, with the reason."""
        state = self._state
        ready = [each for each in state.waiting if not each.doubt]
        try:
            study = load_uploads([(each.name, self._data(each)) for each in ready])
        except ScorecardError as error:
            state.refusal = [(each.place, each.message) for each in error.problems]
            state.refusal += [("And more", f"{error.unlisted:,} are not listed.")] if error.unlisted else []
            return None
        state.waiting = [each for each in state.waiting if each.doubt]
        settle(state, "earlier")
        return study, [each.name for each in ready]

    def store(self) -> None:
        for name in self._unstored.keys() & {each.stored_as for each in self._state.waiting}:
            self._kept.add_file(name, self._unstored[name])


def free_name(name: str, taken: Collection[str]) -> str:
    path, number = PurePosixPath(name), 1
    while name in taken:
        name = str(path.with_stem(f"{path.stem} ({(number := number + 1)})"))
    return name


def settle(state: State, doubt: str, *, replace: bool = False) -> None:
    """The files in that doubt are read from now on. A namesake replaces the earlier file, or stands beside it."""
    for file in [each for each in state.waiting if each.doubt == doubt]:
        others = [each for each in state.waiting if each is not file]
        if replace:
            state.waiting = [each for each in state.waiting if each is file or each.name != file.name]
        elif any(each.name == file.name and not each.doubt for each in others):
            file.name = free_name(file.name, [each.name for each in others])
        file.doubt = None
    _files_have_changed(state)


def remove(state: State, files: Iterable[WaitingFile]) -> None:
    gone = {(each.name, each.stored_as) for each in files}
    state.waiting = [each for each in state.waiting if (each.name, each.stored_as) not in gone]
    _files_have_changed(state)
    if not state.has_a_waiting_plan:
        settle(state, "earlier")
    if state.is_new and not state.waiting:
        draft.forget_the_files(state.draft)


def _files_have_changed(state: State) -> None:
    state.refusal = []
    if state.is_new or state.draft.results:
        draft.forget_the_sources(state.draft)


def results_in(kept: KeptStudy, files: Iterable[WaitingFile], beside: Mapping[str, bytes] | None = None) -> Results:
    """With the files `beside` them, which keep their names."""
    found = Results(dict(beside or {}), set())
    for file in (each for each in files if not (each.is_plan or each.doubt)):
        members = unzipped(printable(file.name), data := kept.read(file.stored_as))
        for name, content in ({file.name: data} if members is None else members).items():
            if found.files.get(name) != content:
                found.files[name := free_name(name, found.files)] = content
            found.unpacked.update([] if members is None else [name])
    return found
