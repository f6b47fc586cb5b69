"""Unpacking gzip and zip in memory, within limits."""

import gzip
import io
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from scorecard.base import limits
from scorecard.base.errors import LimitError, ScorecardError, past_limit, refusal
from scorecard.base.wording import printable
from scorecard.readers.text import GZIP, ZIP

# Inspect compresses its logs with Zstandard, which zipfile reads only from Python 3.14.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
# Small, because zipfile unpacks all that it reads before it compares with the declared size.
_STEP = 8192
_MOST_THAT_GZIP_SAVES = 1032  # times. A file that was cut short ends in any size.
_MEMBER = b"PK\x01\x02"
_DAMAGE = (zipfile.BadZipFile, zlib.error, ZstdError, OSError, EOFError, ValueError, NotImplementedError, OverflowError)


def _too_large(name: str, limit: int) -> LimitError:
    return past_limit(name, f"this unpacks to more than {limit // limits.MEGABYTE:,} MB, which is the limit. Split it.")


@contextmanager
def _refusing_damage(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise refusal(name, f"this {kind} is damaged or cut short. Save or copy it again.") from None


def gunzipped(name: str, data: bytes) -> bytes:
    """Anything but gzip stays as it is."""
    if not data.startswith(GZIP):
        return data
    with _refusing_damage(name, "gzip file"), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        # Measured first, so that a refusal takes no memory.
        while stream.read(limits.MEGABYTE):
            if stream.tell() > limits.UNPACKED_BYTES:
                raise _too_large(name, limits.UNPACKED_BYTES)
        stream.seek(0)
        return _whole(stream, limits.MEGABYTE)


def _whole(stream: IO[bytes] | gzip.GzipFile, step: int) -> bytes:
    """Joining the pieces would hold it twice."""
    whole = io.BytesIO()
    shutil.copyfileobj(stream, whole, step)
    return whole.getvalue()


def check_together(place: str, files: Iterable[bytes]) -> None:
    """By the sizes that they declare. One that declares too little is stopped at its own limit."""
    total = 0
    for data in files:
        if data.startswith(GZIP):
            total += min(int.from_bytes(data[-4:], "little"), len(data) * _MOST_THAT_GZIP_SAVES)
        elif data.startswith(ZIP):
            with suppress(ScorecardError):  # its reader says what is wrong with it
                archive = Zip(place, data)
                total += 0 if archive.is_inspect_log else min(archive.size, limits.UNPACKED_BYTES)
        if total > limits.UNPACKED_TOGETHER_BYTES:
            most = limits.UNPACKED_TOGETHER_BYTES // limits.MEGABYTE
            raise past_limit(
                place, f"the files unpack to more than {most:,} MB together, which is the limit. Use fewer."
            )


class Zip:
    """Where a member's name stands twice, the last one counts."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        if data.count(_MEMBER) > limits.ARCHIVE_MEMBERS:
            raise past_limit(name, f"an archive may hold up to {limits.ARCHIVE_MEMBERS:,} files. Split it.")
        with _refusing_damage(name, "zip archive or Excel workbook"):
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            entries = (entry for entry in self._archive.infolist() if not entry.filename.endswith(("/", "\\")))
            self._members = {entry.filename.replace("\\", "/"): entry for entry in entries}
            if len({entry.header_offset for entry in self._members.values()}) < len(self._members):
                raise ValueError("two names lead to the same bytes, which zipfile would only warn of")

    @property
    def names(self) -> list[str]:
        return list(self._members)

    @property
    def is_workbook(self) -> bool:
        return "xl/workbook.xml" in self._members

    @property
    def is_inspect_log(self) -> bool:
        return "header.json" in self._members or "_journal/start.json" in self._members

    @property
    def size(self) -> int:
        return sum(entry.file_size for entry in self._members.values())

    def check_size(self, limit: int) -> None:
        if self.size > limit:
            raise _too_large(self._name, limit)

    def read(self, member: str) -> bytes:
        entry, place = self._members[member], f"{self._name}, {printable(member)}"
        if entry.flag_bits & 1 or entry.compress_type not in _METHODS:
            raise refusal(place, "it has a password or an unusual compression. Make a plain zip archive.")
        if entry.file_size > limits.UNPACKED_BYTES:
            raise _too_large(place, limits.UNPACKED_BYTES)
        with _refusing_damage(place, "part of the archive"), self._archive.open(entry) as stream:
            return _whole(stream, _STEP)
