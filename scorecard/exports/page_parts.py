"""The pieces of the HTML report, and the one file that holds them."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs
from plotly.utils import PlotlyJSONEncoder

from scorecard.document import html
from scorecard.document.grid import Grid
from scorecard.selection.charts import style
from scorecard.selection.outcome import Outcome

_HERE = Path(__file__).parent
_MOST_COLUMNS = 11  # that fit across a printed page
_ROOMY_COLUMNS = 8
_ROWS_KEPT_TOGETHER = 8
_AXIS = {"gridcolor": "#E6E6EE", "automargin": True, "zerolinecolor": "#C9C9D6"}
# Plotly's default template depends on what else the process has imported.
_TEMPLATE = {
    "layout": {
        "font": {"color": "#1C1B33", "family": "Segoe UI, Helvetica Neue, Arial, sans-serif"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


class Parts:
    def __init__(self, outcome: Outcome) -> None:
        self._colours = style.colours(outcome)

    def table(self, grid: Grid, about: str = "") -> str:
        """Nothing for a table without rows."""
        if not grid.rows:
            return ""
        dense = " sc-dense" if len(grid.header) > _ROOMY_COLUMNS else ""
        first, *more = (
            f'<div class="sc-table{dense}" tabindex="0">{html.table(part, self._colours)}</div>'
            for part in _narrow_enough(grid)
        )
        whole = " sc-together" if len(grid.rows) <= _ROWS_KEPT_TOGETHER else ""
        return f'<div class="sc-part{whole}">{html.element("h3", grid.title)}{note(about)}{first}</div>' + "".join(
            f'<div class="sc-part{whole}">{part}</div>' for part in more
        )


def _narrow_enough(grid: Grid) -> Iterator[Grid]:
    """Paper does not scroll, so a wide table goes on below itself, with the column that names its rows."""
    key = next((at for at, cell in enumerate(grid.rows[0]) if cell.candidate), 0)
    others = [at for at in range(len(grid.header)) if at != key]
    tables = -(-len(others) // (_MOST_COLUMNS - 1))
    width = -(-len(others) // tables)
    for start in range(0, len(others), width):
        columns = sorted([key, *others[start : start + width]])
        header, *rows = ([cells[at] for at in columns] for cells in (grid.header, *grid.rows))
        yield Grid(grid.title, header, rows, {new for new, at in enumerate(columns) if at in grid.prose})


def note(text: str) -> str:
    return html.element("p", text.strip(), "sc-note") if text.strip() else ""


def chart(figure: go.Figure, title: str, caption: str) -> str:
    plot = figure.to_plotly_json()
    plot["layout"]["template"] = _TEMPLATE
    data = escape(json.dumps(plot | {"config": style.TOOLBAR}, cls=PlotlyJSONEncoder, sort_keys=True))
    place = f'<div class="sc-plot" role="group" aria-label="{escape(title)}" data-figure="{data}"></div>'
    return f'<figure>{html.element("h3", title)}<div class="sc-scrolls">{place}</div>{note(caption)}</figure>'


def _anchor(title: str) -> str:
    return title.lower().replace(" ", "-")


def section(title: str, body: str) -> str:
    return f'<section id="{_anchor(title)}">{html.element("h2", title)}\n{body}\n</section>'


def toggled(bodies: Mapping[str, str]) -> str:
    """On paper, and where scripts do not run, all of them show."""
    buttons = "".join(
        f'<label><input type="radio" name="scenario" value="{at}"{"" if at else " checked"}>{escape(name)}</label>'
        for at, name in enumerate(bodies)
    )
    panels = "\n".join(
        f'<div class="sc-scenario">{html.element("h3", f"Under {name}", "sc-under")}\n{body}</div>'
        for name, body in bodies.items()
    )
    return f'<fieldset class="sc-toggle"><legend>Scenario</legend>{buttons}</fieldset>\n{panels}'


def document(title: str, about: str, sections: list[str], body: str) -> str:
    scripts = [get_plotlyjs().replace("\r\n", "\n"), (_HERE / "page.js").read_text(encoding="utf-8")]
    digests = " ".join(f"'sha256-{b64encode(hashlib.sha256(each.encode()).digest()).decode()}'" for each in scripts)
    # The browser itself then refuses every request, and any script but these two.
    policy = f"default-src 'none'; script-src {digests}; style-src 'unsafe-inline'; img-src data: blob:"
    css = "".join(path.read_text(encoding="utf-8") for path in (html.STYLESHEET, _HERE / "page.css"))
    links = "".join(f'<a href="#{_anchor(name)}">{name}</a>' for name in sections)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
{html.element("title", title)}
<link rel="icon" href="data:,">
<style>{css}</style>
</head>
<body>
<header><p class="sc-kicker">Model selection report</p>{html.element("h1", title)}{note(about)}</header>
<nav aria-label="Sections">{links}</nav>
<main>
{body}
</main>
<noscript><p class="sc-note">The plots need scripts. The tables hold the same figures.</p></noscript>
{"".join(f"<script>{each}</script>" for each in scripts)}
</body>
</html>
"""
