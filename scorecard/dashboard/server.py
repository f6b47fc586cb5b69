"""Two promises that Streamlit's settings alone cannot keep: uploads stay in memory, and nothing calls out."""

import sys

from starlette.formparsers import MultiPartParser
from streamlit import net_util


def keep_private() -> None:
    # Starlette would spill any upload over 1 MB into a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # Streamlit would ask a public service for this machine's address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
