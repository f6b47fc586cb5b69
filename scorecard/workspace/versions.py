"""A kept study's versions: adding one, opening one, and writing one back to the file that the study stands on."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from zipfile import is_zipfile

from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.files.writing import write_whole
from scorecard.base.wording import printable
from scorecard.loading import load_path, load_study, locate, locate_among
from scorecard.readers.files import Folder
from scorecard.selection.outcome import Outcome, select
from scorecard.selection.switching import chosen
from scorecard.sharing.blind import seed_of
from scorecard.study.file_kinds import unzipped
from scorecard.study.study import Study
from scorecard.study.study_zip import zip_of_study
from scorecard.workspace.kept_study import KeptStudy, origin_of
from scorecard.workspace.revising.revision import Revision, found_on_disk, trial_digests
from scorecard.workspace.state import Cause, State, Version, now


class Author(NamedTuple):
    """Who saves a version, and how they would see it: with the ledger's checklist, where there is one."""

    name: str = ""
    judge: Callable[[Study], Outcome] = select


class Opened(NamedTuple):
    study: Study
    number: int  # of its version. 0 for a file of which no version is kept.
    unreadable: ScorecardError | None = None  # the file that it stands on, where a kept version is opened in its place


def digest_of(study: Study) -> str:
    return hashlib.sha256(" ".join(sorted(each.sha256 for each in study.inputs)).encode()).hexdigest()


def open_version(kept: KeptStudy, number: int | None, author: Author) -> Opened:
    """The latest, unless a number is given. A file that has changed since it was copied becomes the latest."""
    state, on_disk, unreadable = kept.state, None, None
    if origin := origin_of(state):
        try:
            on_disk = load_path(origin)
        except ScorecardError as error:
            if not state.versions:
                raise
            unreadable = error
    if on_disk and not state.versions:
        return Opened(on_disk, 0)
    if on_disk and digest_of(on_disk) != state.origin_digest:
        try:
            with kept.changing() as changed:
                _copy_origin(kept, changed, on_disk, author)
        except ScorecardError as error:  # there is no room for it
            unreadable = error
        state = kept.state
    if not state.versions:
        raise refusal("The example", "this release no longer has it. Open another.")
    version = state.versions[(number or state.latest) - 1]
    if on_disk and digest_of(on_disk) == version.digest:  # with its folder, which the plan's checks look at
        return Opened(on_disk, version.number)
    return Opened(in_its_place(state, read_version(kept, version)), version.number, unreadable)


def in_its_place(state: State, study: Study) -> Study:
    """No upload can change the checks of such a study, so their paths are still the server's own."""
    if not state.path or state.path.lower().endswith(".zip") or is_zipfile(state.path):
        return study
    return replace(study, stands_for=Path(state.path))


def read_version(kept: KeptStudy, version: Version) -> Study:
    """From memory, as an upload is read, so that its paths lead to no file of the server."""
    if not (members := unzipped(version.file_name, kept.read(version.file_name))):
        raise refusal(f"{kept.id}/{version.file_name}", "it is damaged. Open another version.")
    return load_study(*locate_among(members, next(iter(members))))


def add_version(kept: KeptStudy, state: State, new: Revision, cause: Cause, author: Author) -> None:
    """Within `kept.changing()`."""
    study = in_its_place(state, new.study)
    version = Version(
        number=state.latest + 1,
        name=study.version,
        digest=digest_of(study),
        saved_at=now(),
        saved_by=author.name,
        cause=cause,
        changes=list(new.changes),
        is_late=new.is_late,
        chosen=chosen(author.judge(study)),
    )
    kept.add_file(version.file_name, zip_of_study(study))
    state.versions.append(version)
    state.title = study.task


def add_on_top(kept: KeptStudy, state: State, base: Opened, new: Revision, cause: Cause, author: Author) -> None:
    """Within `kept.changing()`, for a revision of `base`."""
    if state.latest != base.number:
        raise refusal("Not saved", "another tab has just saved a version. Look at it, and save again.")
    if not state.versions:
        _copy_origin(kept, state, base.study, author)
    seed = state.alias_seed or seed_of(base.study)
    add_version(kept, state, new, cause, author)
    state.alias_seed = "" if cause in (Cause.RESULTS, Cause.RESTORED) and new.has_other_trials else seed


def _copy_origin(kept: KeptStudy, state: State, study: Study, author: Author) -> None:
    if state.origin_digest != digest_of(study):  # another tab may have been first
        new = Revision(study)
        with suppress(ScorecardError):  # a damaged version must not keep the file from opening
            new = found_on_disk(read_version(kept, state.versions[-1]), study) if state.versions else new
        add_version(kept, state, new, Cause.FILE, author._replace(name=""))
        state.origin_digest, state.alias_seed = digest_of(study), ""


def writable_origin(state: State, study: Study) -> Path | None:
    """The plan that the server was started on, if it could hold this version: a zip or a fixture cannot."""
    if not state.path or not os.access(path := Path(state.path), os.W_OK) or study.plan is None:
        return None
    try:
        file, beside = locate(path)
        is_the_same = trial_digests(load_study(study.file, beside)) == trial_digests(study)
    except ScorecardError:
        return None
    return path if is_the_same and isinstance(beside, Folder) and file.name == study.file.name else None


@contextmanager
def written_to(path: Path, study: Study, known_digest: str) -> Iterator[Study]:
    """The plan of that study in place of the file, unless the block fails. It gives the study as it is then read."""
    before = load_path(path)
    if digest_of(before) != known_digest:
        raise refusal(printable(path.name), "it has changed on disk, and is not overwritten. Reload the page.")
    write_whole(path, study.file.data)
    try:
        yield load_path(path)
    except BaseException:
        write_whole(path, before.file.data)
        raise
