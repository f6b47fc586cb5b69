"""The result files that a command names, read from disk."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from scorecard.base.errors import refusal
from scorecard.base.wording import printable
from scorecard.importing.survey import may_hold_results
from scorecard.readers.files import read_file
from scorecard.readers.formats import companions_on_disk
from scorecard.study.file_kinds import is_clutter


def collect(paths: Sequence[Path], output: Path) -> tuple[dict[str, bytes], set[str]]:
    """Each file by its path from the output's folder, and those of them that were found and not named."""
    start, own = Path(os.path.realpath(output.parent)), os.path.realpath(output)
    files: dict[str, bytes] = {}
    named = set()
    for path in paths:
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path's raises on a name that is too long)
        for file in _within(path) if is_folder else [path, *companions_on_disk(path)]:
            real = Path(os.path.realpath(file.parent), file.name)
            if os.path.realpath(real) == own:
                message = "this is one of the files that the command reads. Remove it, or choose another name."
                raise refusal(printable(str(output)), message)
            name = _relative(real, start)
            files[name] = read_file(file, name).data if not is_folder or may_hold_results(name) else b""
            named.update([name] if file == path else [])
    return files, files.keys() - named


def _within(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(f"{name}/") and name != "node_modules"]
        yield from (Path(root, name) for name in names if not is_clutter(name))


def _relative(file: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(file, start)).as_posix()
    except ValueError:  # on another drive
        return file.as_posix()
