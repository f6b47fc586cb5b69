"""A document as one HTML file that holds its own scripts, and prints well."""

import hashlib
import json
import math
from base64 import b64encode
from collections.abc import Iterator, Mapping

from markupsafe import Markup
from plotly.offline import get_plotlyjs
from plotly.utils import PlotlyJSONEncoder

from scorecard.document.blocks import TOOLBAR, Chart, Document
from scorecard.document.grid import Grid
from scorecard.document.html import ENVIRONMENT, STYLESHEET

_MOST_COLUMNS = 11  # that fit across a printed page
_AXIS = {"gridcolor": "#E6E6EE", "automargin": True, "zerolinecolor": "#C9C9D6"}
# Plotly's default template depends on what else the process has imported.
_LOOK = {
    "layout": {
        "font": {"color": "#1C1B33", "family": "Segoe UI, Helvetica Neue, Arial, sans-serif"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def as_page(document: Document, colours: Mapping[str, str]) -> str:
    """`colours` has one for each candidate."""
    scripts = [get_plotlyjs().replace("\r\n", "\n"), _beside_the_template("page.js")]
    digests = " ".join(f"'sha256-{b64encode(hashlib.sha256(each.encode()).digest()).decode()}'" for each in scripts)
    # The browser itself then refuses every request, and any script but these two.
    policy = f"default-src 'none'; script-src {digests}; style-src 'unsafe-inline'; img-src data: blob:"
    page = ENVIRONMENT.get_template("document/templates/page.html").render(
        document=document,
        colours=colours,
        policy=Markup(policy),
        css=Markup(_beside_the_template("blocks.css") + _beside_the_template("page.css")),
        scripts=[Markup(each) for each in scripts],
        anchor=lambda section: section.title.lower().replace(" ", "-"),
        narrow_enough=_narrow_enough,
        as_json=_as_json,
    )
    return page + "\n"


def _beside_the_template(name: str) -> str:
    return STYLESHEET.with_name(name).read_text(encoding="utf-8")


def _narrow_enough(grid: Grid) -> Iterator[Grid]:
    """Paper does not scroll, so a wide table goes on below itself, with the column that names its rows."""
    if len(grid.header) <= _MOST_COLUMNS:
        yield grid
        return
    key = next((at for at, cell in enumerate(grid.rows[0]) if cell.candidate), 0)
    others = [at for at in range(len(grid.header)) if at != key]
    width = math.ceil(len(others) / math.ceil(len(others) / (_MOST_COLUMNS - 1)))
    for start in range(0, len(others), width):
        yield grid.with_columns(sorted([key, *others[start : start + width]]))


def _as_json(chart: Chart) -> str:
    plot = chart.figure.to_plotly_json()
    plot["layout"]["template"] = _LOOK
    return json.dumps(plot | {"config": TOOLBAR}, cls=PlotlyJSONEncoder, sort_keys=True)
