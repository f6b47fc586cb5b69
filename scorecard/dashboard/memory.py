"""Giving memory back. Left alone, Streamlit ends a session that has expired only when another visitor comes."""

import asyncio
import ctypes
import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import pyarrow as pa
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

_EVERY = 5  # seconds
_SWEEPS = 12  # after a session has ended, since a run of its page may still hold it


def drop_upload(file_id: str) -> None:
    """Streamlit would keep its copy, refused or not, for as long as the session lasts."""
    if (context := get_script_run_ctx()) and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


@asynccontextmanager
async def sweeping(_: object) -> AsyncIterator[None]:
    """For as long as the server runs."""
    task = asyncio.create_task(_sweep())
    yield
    task.cancel()


async def _sweep() -> None:
    earlier, due = set[str](), 0
    while True:
        await asyncio.sleep(_EVERY)
        now = _sessions()
        earlier, due = now, _SWEEPS if earlier - now else max(due - 1, 0)
        if due:
            _give_back()


def _sessions() -> set[str]:
    """Listing them drops those that have expired. Streamlit has no public way to."""
    return {each.session.id for each in runtime.get_instance()._session_mgr.list_sessions()}


def _give_back() -> None:
    gc.collect()  # a session refers to itself
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):  # glibc's alone
        trim(0)
