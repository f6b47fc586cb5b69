"""Giving memory back. Left alone, Streamlit ends a session that has expired only when another visitor comes."""

import asyncio
import ctypes
import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import pyarrow as pa
from streamlit import runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MEBIBYTE = 2**20
_EVERY = 5  # seconds
_SWEEPS = 4  # after a session has ended, since a run of its page may still hold it


def drop_upload(file_id: str) -> None:
    """Streamlit would keep its copy, refused or not, for as long as the session lasts."""
    if (context := get_script_run_ctx()) and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


@asynccontextmanager
async def sweeping(_: object) -> AsyncIterator[None]:
    """For as long as the server runs."""
    pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own keeps what a thread has used, and each run is a thread
    # Unless they are set, both grow with the blocks that are freed, and each thread's heap then keeps up to 64 MB.
    _ask_glibc("mallopt", _M_TRIM_THRESHOLD, _MEBIBYTE)
    _ask_glibc("mallopt", _M_MMAP_THRESHOLD, 4 * _MEBIBYTE)
    task = asyncio.create_task(_sweep())
    yield
    task.cancel()


async def _sweep() -> None:
    earlier, due = dict[str, AppSession](), 0
    while True:
        await asyncio.sleep(_EVERY)
        # Those that are open, or may still come back. Streamlit has no public list of them.
        now = {each.session.id: each.session for each in runtime.get_instance()._session_mgr.list_sessions()}
        for name in earlier.keys() - now.keys():
            earlier[name].shutdown()
            earlier[name].session_state.clear()
            due = _SWEEPS
        earlier = now
        if due:
            due -= 1
            _give_back()


def _give_back() -> None:
    runtime.get_instance().media_file_mgr.remove_orphaned_files()  # a download goes on the second call
    gc.collect()
    _ask_glibc("malloc_trim", 0)


def _ask_glibc(name: str, *arguments: int) -> None:
    """Other C libraries lack the function, or ignore the call."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
