"""The sign-ins that have not ended: a file for each, named by its cookie's digest, that holds the person's address.

A cookie counts only while it is listed here. So one that was signed out stays dead, even if this folder is lost.
"""

import time
from contextlib import suppress
from pathlib import Path

from scorecard.base.errors import refusal
from scorecard.base.files.folders import data_folder
from scorecard.base.wording import printable

_LIFETIME = 31 * 24 * 3600  # seconds; by then the cookie itself has expired


def _folder() -> Path:
    return data_folder("sign-ins")


def check_can_be_kept() -> None:
    try:
        begin("probe")
        end("probe")
    except OSError as error:
        cause = f"sign-ins cannot be kept here: {error.strerror}."
        raise refusal(printable(str(error.filename)), f"{cause} Set SCORECARD_HOME to a folder of yours.") from None


def begin(digest: str) -> None:
    for earlier in _folder().iterdir():
        with suppress(FileNotFoundError):
            if time.time() - earlier.stat().st_mtime > _LIFETIME:
                earlier.unlink()
    (_folder() / digest).touch()


def address_of(digest: str) -> str | None:
    """None once it has ended, and empty until its person has been let in."""
    with suppress(OSError):
        return (_folder() / digest).read_text(encoding="utf-8", errors="replace")
    return None


def assign(digest: str, address: str) -> None:
    # Opened without creating it, which would bring back a sign-in that has just ended.
    with suppress(FileNotFoundError), (_folder() / digest).open("r+", encoding="utf-8") as file:
        file.write(address)


def end(digest: str) -> None:
    (_folder() / digest).unlink(missing_ok=True)


def of_the_same_person(digest: str) -> set[str]:
    """That sign-in, and those in the person's other browsers."""
    address = address_of(digest)
    return {digest, *(each.name for each in _folder().iterdir() if address and address_of(each.name) == address)}
