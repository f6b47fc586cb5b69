"""A download in one click, of a file that is made only then.

Streamlit asks for the file in a thread that has no session. The click also runs the page again, so that thread only
waits, and the run makes the file: from the ledger and the what-if as they are now, and with a page for any refusal.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue

import streamlit as st

from scorecard.base.errors import ScorecardError
from scorecard.dashboard import session, show

SECONDS_FOR_A_REQUEST = 2.0  # to arrive after its click
_SECONDS_FOR_A_RUN = 20.0  # to take it up. After that, the visitor has left the page
_MOST_SECONDS = 180.0  # for which a browser waits


class NotMadeError(Exception):
    """The page says why, or has been left."""


class Requests:
    """The downloads that one session's browser is waiting for, by the file's name."""

    def __init__(self) -> None:
        self._waiting: dict[str, SimpleQueue[Future[bytes | None]]] = defaultdict(SimpleQueue)
        self._being_made: list[str] = []  # meanwhile the others wait their turn

    def ask(self, name: str) -> bytes:
        """In Streamlit's thread."""
        request: Future[bytes | None] = Future()
        start = last_work = time.monotonic()
        self._waiting[name].put(request)
        while not wait([request], timeout=0.5).done:
            now = time.monotonic()
            last_work = now if self._being_made else last_work
            if now > min(last_work + _SECONDS_FOR_A_RUN, start + _MOST_SECONDS) and request.cancel():
                raise NotMadeError
        if (data := request.result()) is None:
            raise NotMadeError
        return data

    def has(self, name: str) -> bool:
        return not self._waiting[name].empty()

    def serve(self, name: str, make: Callable[[], bytes]) -> bytes:
        """Another click interrupts a run, and not as an Exception. The next run then finds the request still there."""
        self._being_made.append(name)
        try:
            data = make()
        except Exception:
            self._answer(name, None)
            raise
        finally:
            self._being_made.remove(name)
        self._answer(name, data)
        return data

    def _answer(self, name: str, data: bytes | None) -> None:
        seconds = SECONDS_FOR_A_REQUEST
        with suppress(Empty):
            while True:
                if (request := self._waiting[name].get(timeout=seconds)).set_running_or_notify_cancel():
                    request.set_result(data)
                    seconds = 0


def button(name: str, make: Callable[[], bytes], state: Callable[[], str] = str, *, primary: bool = False) -> None:
    """The file is made again once `state` or the outcome has changed."""
    requests: Requests = st.session_state.setdefault("download-requests", Requests())
    is_clicked = st.download_button(
        f"Download {name}",
        partial(requests.ask, name),
        name,
        key=f"download:{name}",
        icon=":material/download:",
        type="primary" if primary else "secondary",
    )
    if not (is_clicked or requests.has(name)):
        return
    try:
        data = requests.serve(name, lambda: session.view(f"download:{name}", state(), make, "Making the file"))
    except ScorecardError as error:
        show.refusal(f"{name} cannot be made.", error)
        return
    # For a browser that gave up waiting. It also keeps Streamlit from dropping the file before it is fetched.
    show.download("Not saved? Try again", data, name)


def _is_news(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    return not (error and isinstance(error.__cause__, NotMadeError))


# Streamlit would print a traceback for each refusal.
logging.getLogger("streamlit.runtime.backend_operation_handler").addFilter(_is_news)
