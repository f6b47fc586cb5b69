"""HTML from the package's Jinja templates, which escape every text, and a document as a notebook shows it."""

import re
from pathlib import Path
from typing import Any

import jinja2
from jinja2.ext import Extension

from scorecard.document.blocks import Document
from scorecard.document.grid import SYMBOLS, Cell

_PACKAGE = Path(__file__).parents[1]
STYLESHEET = _PACKAGE / "document" / "templates" / "blocks.css"
_LONG = 70  # characters, which is more than a digest has
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{_LONG}}}")
_TAG_OR_ACTIVE = re.compile(r"(<[^>]*>)|([$\\`])|\r\n?|\n")


class _JoinedLines(Extension):
    """A template's line breaks and indents are for its reader. Markdown and Streamlit would act on them."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return "".join(line.strip() for line in source.splitlines())


def _must_wrap(cell: Cell) -> bool:
    """Whether it would push every other column out of sight."""
    return bool(_LONG_WORD.search(cell.in_lines)) or (cell.candidate and len(cell.text) > _LONG)


ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_PACKAGE),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    extensions=[_JoinedLines],
    auto_reload=False,
)
ENVIRONMENT.globals["SYMBOLS"] = SYMBOLS
ENVIRONMENT.filters["kind"] = lambda block: type(block).__name__
ENVIRONMENT.tests["too_long"] = _must_wrap


def macros(template: str) -> Any:
    """Those of a template, named by its path in the package. Each gives HTML."""
    return ENVIRONMENT.get_template(template).module


def for_a_notebook(document: Document, *, with_heading: bool = False) -> str:
    """One line, which is opaque to Markdown. MathJax ignores a sign that stands in an element of its own."""

    def inert(match: re.Match[str]) -> str:
        tag, sign = match.groups()
        if tag:
            return " ".join(tag.splitlines())
        return f"<span>&#{ord(sign)};</span>" if sign else "<br>"

    template = ENVIRONMENT.get_template("document/templates/notebook.html")
    return _TAG_OR_ACTIVE.sub(inert, template.render(document=document, with_heading=with_heading))
