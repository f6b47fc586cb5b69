"""Scorecard's own folders: the user's data folder, and a project's `.scorecard`."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

_OWN = ".scorecard"
_IGNORE_ALL = b"# Made by Scorecard. Nothing here belongs in git.\n*\n"


def data_folder(name: str) -> Path:
    """One that only this user can open, under SCORECARD_HOME. It is made if it is not there."""
    named = os.path.expanduser(os.environ.get("SCORECARD_HOME", ""))  # noqa: PTH111 (Path's can raise)
    home = Path(named) if named else user_data_path("scorecard", appauthor=False)
    make_folder(home, mode=0o700)
    make_folder(home / name, mode=0o700)
    return home / name


def make_folder(folder: Path, mode: int = 0o777) -> None:
    """With its parents. One that is there already is left as its owner has set it."""
    if folder.is_dir():
        return
    if folder.parent != folder:
        make_folder(folder.parent)
    folder.mkdir(mode=0o700 if folder.name == _OWN else mode, exist_ok=True)
    if folder.name == _OWN:
        (folder / ".gitignore").write_bytes(_IGNORE_ALL)


def _private_around(path: Path) -> Path | None:
    """The `.scorecard` that holds it, if Scorecard made that and its user has not opened it to others since."""
    for folder in (each for each in Path(os.path.realpath(path)).parents if each.name == _OWN):
        with suppress(OSError):
            if not folder.stat().st_mode & 0o044 and (folder / ".gitignore").read_bytes() == _IGNORE_ALL:
                return folder
    return None


def mode_of_new(path: Path) -> int:
    """In a `.scorecard` each file is private by itself, since others may be let through to the routing file."""
    return 0o600 if _private_around(path) else 0o666


def let_others_reach(path: Path) -> None:
    """Others may then pass through its `.scorecard` to this file. They cannot list the folder, or read the rest."""
    with suppress(OSError):  # the folder is another user's, or the disk has no modes
        if (folder := _private_around(path)) is None or folder.stat().st_mode & stat.S_IXOTH:
            return
        real = Path(os.path.realpath(path))
        for other in folder.iterdir():
            if not real.is_relative_to(other) and not other.is_symlink():
                other.chmod(other.stat().st_mode & 0o700)
        folder.chmod(stat.S_IMODE(folder.stat().st_mode) | 0o011)
