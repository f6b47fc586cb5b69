"""Tables and findings as HTML. Every piece of text is escaped here, and nowhere else."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path

from scorecard.document.blocks import Asked, Finding, Report, Tone
from scorecard.document.grid import Cell, Grid

STYLESHEET = Path(__file__).with_name("style.css")
_LONG = 70  # characters, which is more than a digest has
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{_LONG}}}")


def element(tag: str, text: str, css_class: str = "") -> str:
    attribute = f' class="{css_class}"' if css_class else ""
    return f"<{tag}{attribute}>{escape(text)}</{tag}>"


def bullets(items: Iterable[str]) -> str:
    return f"<ul>{''.join(element('li', item) for item in items)}</ul>"


def finding(found: Finding, tone: Tone = "answer", *, small: bool = False, items: Iterable[str] = ()) -> str:
    parts = [element("p", found.headline, "sc-headline")]
    if found.detail:
        parts.append(element("p", found.detail))
    if listed := list(items):
        parts.append(bullets(listed))
    return f'<div class="sc-finding sc-{tone}{" sc-small" if small else ""}" role="status">{"".join(parts)}</div>'


def questions(asked: Asked | None) -> str:
    return finding(asked.finding, "caution", small=True, items=asked.questions) if asked else ""


def funnel(stages: list[tuple[int, str, str]]) -> str:
    cards = (
        f"<li>{element('b', f'{number:,}')} {element('span', name)}{element('small', meaning)}"
        f'<i style="width:{number / stages[0][0]:.0%}"></i></li>'
        for number, name, meaning in stages
    )
    return f'<ol class="sc-funnel">{"".join(cards)}</ol>'


def swatch(colour: str) -> str:
    return f'<span class="sc-dot" style="background:{colour}"></span>'


def table(grid: Grid, colours: Mapping[str, str]) -> str:
    def row(tag: str, cells: list[Cell]) -> str:
        return f"<tr>{''.join(_cell(tag, cell, at in grid.prose, colours) for at, cell in enumerate(cells))}</tr>"

    body = "".join(row("td", cells) for cells in grid.rows)
    return (
        f'<table aria-label="{escape(grid.title)}"><thead>{row("th", grid.header)}</thead><tbody>{body}</tbody></table>'
    )


def _cell(tag: str, cell: Cell, is_prose: bool, colours: Mapping[str, str]) -> str:
    # Few elements and attributes, since a browser checks each of them before it shows a page's table.
    tone = f"sc-{cell.tone}" if cell.tone else ""
    content = element("span", cell.text, tone) if tone or cell.candidate else escape(cell.text)
    if cell.candidate and cell.text in colours:
        content = swatch(colours[cell.text]) + content
    if cell.in_full:
        content = f"<details><summary>{content}</summary>{element('span', cell.in_full)}</details>"
    if cell.note:
        content += f"<br>{element('small', cell.note)}"
    tip = f' title="{escape(cell.tip)}"' if cell.tip else ""
    kind = (
        ("sc-name" if is_prose else "sc-name sc-right") if cell.candidate else "sc-prose" if is_prose else "sc-figure"
    )
    if _LONG_WORD.search(cell.in_lines) or (cell.candidate and len(cell.text) > _LONG):
        content = f'<div class="sc-wraps">{content}</div>'  # or it would push every other column out of sight
    return f'<{tag} class="{kind}"{tip}>{content}</{tag}>'


def notebook_view(report: Report) -> str:
    finding = report.finding
    parts = [questions(report.heading.asked), element("h3", finding.headline), element("p", finding.detail)]
    for grid in report.grids:
        parts += [element("h4", grid.title), table(grid, {})]
    parts += [element("h4", "Caveats"), bullets(report.caveats)]
    # Jupyter typesets what stands between two dollar signs unless they are in separate elements.
    body = "".join(parts).replace("$", "<span>$</span>")
    body = re.sub(
        r'(?<=<t[dh]) class="(sc-prose|sc-name)"', r'\g<0> style="text-align:left"', body
    )  # it has no stylesheet
    body = re.sub(r'(?<=<t[dh]) class="(sc-figure|sc-name sc-right)"', r'\g<0> style="text-align:right"', body)
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
