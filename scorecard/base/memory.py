"""A file within the limits may still be more than this machine can hold. It is refused before the system ends us."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scorecard.base import limits
from scorecard.base.errors import LimitError, past_limit

_NOT_WORTH_ASKING = 32 * limits.MEGABYTE
_RESERVE = 200 * limits.MEGABYTE  # for the other sessions of a dashboard
_FIX = "Use fewer or smaller files, keep the trials in Parquet, or use a machine with more memory."
# Each file with the line in it that caps this process, in bytes.
_CAPS = (
    ("/sys/fs/cgroup/memory.max", r"\A(\d+)"),
    ("/sys/fs/cgroup/memory/memory.limit_in_bytes", r"\A(\d+)"),
    ("/proc/self/limits", r"Max data size +(\d+)"),
    ("/proc/self/limits", r"Max address space +(\d+)"),
)


def _figure(file: str, pattern: str) -> int | None:
    with suppress(OSError):
        if found := re.search(pattern, Path(file).read_text(encoding="utf-8", errors="replace")):
            return int(found[1])
    return None


def free_bytes() -> int | None:
    """None but on Linux. Other systems swap rather than end a process."""
    held = _figure("/proc/self/status", r"RssAnon:\s+(\d+)")
    available, swap = (_figure("/proc/meminfo", rf"{key}:\s+(\d+)") for key in ("MemAvailable", "SwapFree"))
    if held is None or available is None:
        return None
    left = (cap - held * 1024 for each in _CAPS if (cap := _figure(*each)))
    return max(0, min([(available + (swap or 0)) * 1024, *left]) - _RESERVE)


def check_room(place: str, needed: int = _NOT_WORTH_ASKING) -> None:
    """`needed` is a low estimate, in bytes. Without one, this asks only whether reading can go on."""
    if needed >= _NOT_WORTH_ASKING and (free := free_bytes()) is not None and needed > free:
        raise _no_room(place)


def _no_room(place: str) -> LimitError:
    return past_limit(place, f"there is not enough free memory to read this. {_FIX}")


@contextmanager
def refusing_exhaustion(place: str) -> Iterator[None]:
    """For where an estimate was too low."""
    try:
        yield
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)  # they hold what was read, and even a message needs room
        raise _no_room(place) from None
