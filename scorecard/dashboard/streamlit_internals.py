"""All that the dashboard needs of Streamlit's private names. pyproject.toml bounds its version for their sake."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

from starlette.formparsers import MultiPartParser
from streamlit import net_util, runtime
from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.memory_media_file_storage import _calculate_file_id
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

_HASHED_WHOLE = 1_000_000  # bytes
_SECONDS_BETWEEN_SWEEPS = 5


def keep_private() -> None:
    """What Streamlit's settings cannot promise: uploads stay in memory, no download is another's, nothing calls out."""
    # Starlette would spill any upload over 1 MB into a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # Streamlit would ask a public service for this machine's address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    # Streamlit would know a large download by three samples of it, and serve any session's file that has the same.
    memory_media_file_storage._calculate_file_id = _id_of_download


def _id_of_download(data: bytes, mimetype: str, filename: str | None = None) -> str:
    """A stored file stays alive, so no other has its identity. A whole hash would be taken again on each click."""
    return _calculate_file_id(data, f"{mimetype} {id(data) if len(data) > _HASHED_WHOLE else ''}", filename)


def drop_upload(file_id: str) -> None:
    """Streamlit would keep its copy, refused or not, for as long as the session lasts."""
    if (context := get_script_run_ctx()) and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def rerun_tabs(has_cookies: Callable[[Mapping[str, str]], bool]) -> None:
    """Each open tab whose cookies pass that test runs again, on the page that it shows."""
    for tab in runtime.get_instance()._session_mgr.list_active_sessions():
        if (context := tab.client.client_context) and has_cookies(context.cookies):
            tab.session.request_rerun(tab.session._client_state)


@asynccontextmanager
async def ending_expired_sessions(_: object) -> AsyncIterator[None]:
    """The server's lifespan. Left alone, Streamlit keeps a closed tab's study until another visitor comes."""
    task = asyncio.create_task(_keep_sweeping())
    yield
    task.cancel()


async def _keep_sweeping() -> None:
    sessions: dict[str, AppSession] = {}
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
        sessions = end_expired(sessions)


def end_expired(earlier: Mapping[str, AppSession]) -> dict[str, AppSession]:
    """Ends those of the earlier sessions that have expired. Gives those that are open, or may still come back."""
    server = runtime.get_instance()
    now = {each.session.id: each.session for each in server._session_mgr.list_sessions()}
    for name in earlier.keys() - now.keys():
        earlier[name].shutdown()
        earlier[name].session_state.clear()
    server.media_file_mgr.remove_orphaned_files()  # a download goes on the second call
    return now
