"""What Streamlit's settings cannot promise: uploads stay in memory, no download is another's, and nothing calls out."""

import sys

from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.memory_media_file_storage import _calculate_file_id

_HASHED_WHOLE = 1_000_000  # bytes


def keep_private() -> None:
    # Starlette would spill any upload over 1 MB into a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # Streamlit would ask a public service for this machine's address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    # Streamlit would know a large download by three samples of it, and serve any session's file that has the same.
    memory_media_file_storage._calculate_file_id = _id_of_download


def _id_of_download(data: bytes, mimetype: str, filename: str | None = None) -> str:
    """A stored file stays alive, so no other has its identity. A whole hash would be taken again on each click."""
    return _calculate_file_id(data, f"{mimetype} {id(data) if len(data) > _HASHED_WHOLE else ''}", filename)
