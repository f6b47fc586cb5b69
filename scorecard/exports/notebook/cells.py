"""The cells of a notebook, before nbformat writes them."""

from typing import NamedTuple


class NotebookCell(NamedTuple):
    kind: str
    source: str
    is_folded: bool = False


def prose(markdown: str) -> NotebookCell:
    """Only our own words."""
    return NotebookCell("markdown", markdown)


def code(*lines: str, is_folded: bool = False) -> NotebookCell:
    """Users' text enters only as the repr of a string."""
    return NotebookCell("code", "\n".join(lines), is_folded)
