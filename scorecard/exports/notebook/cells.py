"""The cells of a notebook, before nbformat writes them."""

import re
from typing import NamedTuple


class Block(NamedTuple):
    kind: str
    source: str
    is_folded: bool = False


def prose(markdown: str) -> Block:
    """Only our own words."""
    return Block("markdown", markdown)


def markup(html: str) -> Block:
    """For users' text, which must be escaped already. One line of HTML is opaque to Markdown, but not to MathJax."""
    inert = re.sub(r"[$\\`]", lambda match: f"<span>&#{ord(match[0])};</span>", html)
    return Block("markdown", f'<div class="tex2jax_ignore mathjax_ignore">{"<br>".join(inert.splitlines())}</div>')


def code(*lines: str, is_folded: bool = False) -> Block:
    """Users' text enters only as the repr of a string."""
    return Block("code", "\n".join(lines), is_folded)
