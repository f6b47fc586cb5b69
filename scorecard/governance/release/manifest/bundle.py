"""A manifest with the files that it names, as a folder or a zip."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scorecard.base import limits
from scorecard.base.errors import LimitError, ScorecardError, refusal
from scorecard.base.files.folders import make_folder
from scorecard.base.files.partials import partial_in
from scorecard.base.files.writing import write_whole
from scorecard.base.wording import printable
from scorecard.governance.ledger.store import Transaction
from scorecard.governance.release.rollouts import Rollout
from scorecard.readers import archives
from scorecard.readers.files import read_file
from scorecard.readers.text import ZIP
from scorecard.study.study_zip import zip_of

MANIFEST_FILE = "manifest.json"
DECISION_FILE = "decision.json"
RESULT_FILE = "result.json"
CHECKLIST_FILE = "checklist.json"
STUDY_FOLDER = "study"


class Bundle(NamedTuple):
    """A bundle's files, by their paths within it."""

    files: Mapping[str, bytes]
    damaged: frozenset[str] = frozenset()  # there, but they cannot be unpacked


def kept_bundle(tx: Transaction, rollout: Rollout) -> Bundle:
    return Bundle({name: tx.file(digest) for name, digest in rollout.made.files.items()})


def read_bundle(path: Path) -> Bundle:
    """A folder, the manifest in one, or a zip."""
    if os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name that is too long)
        return _in_folder(path)
    data = read_file(path, path.name).data
    if path.name == MANIFEST_FILE:
        return _in_folder(path.parent)
    if not data.startswith(ZIP) and path.suffix.lower() != ".zip":
        raise _no_bundle(path)
    try:
        archive = archives.Zip(printable(path.name), data)
    except LimitError:
        raise
    except ScorecardError:
        return Bundle({}, frozenset([path.name]))
    archive.check_size(limits.BUNDLE_BYTES)
    # Zipping a folder puts its name in front.
    manifests = [name for name in archive.names if name.rpartition("/")[2] == MANIFEST_FILE]
    top = min(manifests, key=len, default="").removesuffix(MANIFEST_FILE)
    files, damaged = {}, set()
    for name in archive.names:
        within = name.removeprefix(top) if name.startswith(top) else f"../{name}"
        try:
            files[within] = archive.read(name)
        except ScorecardError:
            damaged.add(within)
    return Bundle(files, frozenset(damaged))


def _no_bundle(path: Path) -> ScorecardError:
    return refusal(printable(str(path)), "this is no bundle. Name the folder or the zip that release manifest wrote.")


def _in_folder(folder: Path) -> Bundle:
    if not any(os.path.lexists(folder / name) for name in (MANIFEST_FILE, DECISION_FILE)):
        raise _no_bundle(folder)
    files, size = {}, 0
    for path in (Path(place, name) for place, _, names in os.walk(folder) for name in names):
        name = path.relative_to(folder).as_posix()
        files[name] = read_file(path, name).data if path.is_file() else b""
        if (size := size + len(files[name])) > limits.BUNDLE_BYTES:
            most = limits.BUNDLE_BYTES // limits.MEGABYTE
            raise refusal(printable(str(folder)), f"a bundle may hold up to {most:,} MB. Name the bundle's own folder.")
    return Bundle(files)


def write_bundle(path: Path, bundle: Bundle) -> None:
    """Whole or not at all, and never over another bundle: that may be the one to roll back to."""
    place, data = printable(str(path)), zip_of(bundle.files) if path.suffix.lower() == ".zip" else None
    if os.path.lexists(path) and (data or not path.is_dir() or any(path.iterdir())):
        with suppress(ScorecardError):
            if read_bundle(path) == bundle:
                return
        raise refusal(place, "something else is there, and a bundle overwrites nothing. Choose a new name.")
    if data:
        write_whole(path, data)
        return
    try:
        make_folder(folder := path.absolute().parent)
        with partial_in(folder, Path.mkdir) as partial:
            for name, content in bundle.files.items():
                if not Path(os.path.normpath(partial / name)).is_relative_to(os.path.normpath(partial)):
                    raise refusal(place, f"{printable(name)} would lie outside it. Rename that file, and decide again.")
                (partial / name).parent.mkdir(parents=True, exist_ok=True)  # plainly: it must gain no .gitignore
                write_whole(partial / name, content)
            if path.is_dir():
                path.rmdir()
            partial.rename(path)
    except OSError as error:
        raise refusal(place, f"the folder cannot be written: {error.strerror}. Choose another place.") from None
