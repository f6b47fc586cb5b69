"""A study as one file: a zip of its plan and its trial files, each byte for byte."""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.base.wording import printable
from scorecard.readers.files import place_in_tree
from scorecard.study.file_kinds import is_clutter
from scorecard.study.study import Study


def zip_of_study(study: Study) -> bytes:
    return zip_of_files(study.file.name, study.file.data, trial_files(study))


def trial_files(study: Study) -> dict[str, bytes]:
    files, again = {}, study.beside.afresh()
    for name, origin in study.beside.opened.items():
        file = again.read(name)
        if file.input != origin:
            raise refusal(file.name, "it has changed since the study was read. Open the study again.")
        files[name] = file.data
    return files


def laid_out(plan_name: str, plan: bytes, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """In folders, the plan first. `files` are named by their paths from the plan."""
    # The plan goes as deep as its paths climb, so that it needs no rewriting.
    folder = "/".join(["plan"] * max((posixpath.normpath(name).split("/").count("..") for name in files), default=0))
    members = {posixpath.join(folder, plan_name): plan}
    for name, data in sorted(files.items()):
        if members.setdefault(place_in_tree(folder, name), data) != data:
            raise refusal(name, "another file of the study would have the same place in the archive. Rename one.")
    return members


def zip_of_files(plan_name: str, plan: bytes, files: Mapping[str, bytes]) -> bytes:
    members = laid_out(plan_name, plan, files)
    if hidden := next(filter(is_clutter, members), None):
        cause = "hidden files and folders are skipped when a zipped study is opened, so this one would be lost."
        raise refusal(printable(hidden), f"{cause} Give it a path in which no name starts with a dot.")
    if sum(map(len, members.values())) > limits.UNPACKED_BYTES:
        limit = limits.UNPACKED_BYTES // limits.MEGABYTE
        raise refusal(
            plan_name,
            f"a zipped study may hold up to {limit:,} MB. Keep only the columns that the plan reads.",
            "scorecard import does that.",
        )
    return zip_of(members)


def zip_of(members: Mapping[str, bytes]) -> bytes:
    if strange := next((name for name in members if re.search("[\\ud800-\\udfff]", name)), None):
        raise refusal(printable(strange), "a zip cannot hold this name, which is not valid UTF-8. Rename the file.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, so that the same study gives the same bytes
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
