"""The metrics that imported results can give, and for whom each is unknown."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from scorecard.building import vocabulary
from scorecard.building.imports import Imported, priced
from scorecard.building.profile import Profile, other_unit, shares
from scorecard.building.sources import Written
from scorecard.sources import cell_units
from scorecard.sources.cells import NO_VALUE, as_text
from scorecard.sources.table import squashed
from scorecard.study.columns import COST, KEYS, LATENCY, ROLES, STANDARD, SUCCESS, TEXTS, TOKENS
from scorecard.study.plan import Prices
from scorecard.study.rules import COUNT_KEYS, ERRORED

USUAL: dict[str, Written] = {
    "task_success": {"better": "higher"},
    "error_rate": {"column": ERRORED, "better": "lower"},
    "p95_latency_ms": {"column": LATENCY, "aggregate": "p95", "better": "lower", "unit": "ms"},
    "avg_cost_usd": {"column": COST, "better": "lower", "unit": "USD"},
}
_RESERVED = (
    *USUAL,
    *COUNT_KEYS,
    "evidence",
    "capabilities",
    "deployment",
    "training_use",
    "retention",
    "coverage",
    "trials_per_case",
)


class Offer(NamedTuple):
    metric: Written
    gaps: list[str]  # the candidates that lack a value in some trial
    is_share: bool = False  # whether its values run from 0 to 1
    is_score: bool = False  # whether higher is surely better


def usual_offers(imported: Imported, prices: Mapping[str, Prices]) -> dict[str, Offer]:
    values = imported.values.assign(**{COST: priced(imported, prices)})
    offers = {}
    for name, metric in USUAL.items():
        column = metric.get("column", SUCCESS)
        if column == ERRORED:
            if imported.knows_errors and any(part.table.format != "lm-eval" for part in imported.parts):
                offers[name] = Offer(dict(metric), [], is_share=True)
        elif values[column].notna().any():
            is_share = column == SUCCESS and bool(values[column].dropna().between(0, 1).all())
            offers[name] = Offer(dict(metric), _gaps(imported, values[column].isna()), is_share, column == SUCCESS)
    return offers


def other_offers(imported: Imported) -> dict[str, Offer]:
    """One for each other column of numbers. Only for a score is it known which way is better."""
    offers = {
        f"avg_{column}": Offer(
            {"column": column, "better": "lower", "unit": "tokens"}, _gaps(imported, imported.values[column].isna())
        )
        for column in TOKENS
        if imported.values[column].sum() > 0
    }
    for title, cells in _other_cells(imported).items():
        profile = Profile.of(cells)
        if not profile.is_numeric or profile.grades or len(title) > 150 or not title.isprintable():
            continue
        unit = other_unit(title, profile)
        is_score = title in imported.scores or cell_units.split_title(title)[0] in (
            *vocabulary.SCORE,
            *vocabulary.SUCCESS,
        )
        better = "lower" if unit and unit != cell_units.PERCENT else "higher"
        name = f"avg_{title}" if title in (*_RESERVED, *offers) else title
        metric = ({} if name == title else {"column": title}) | {"better": better} | ({"unit": unit} if unit else {})
        is_share = not unit and shares(cells.unique()) is not None
        offers[name] = Offer(metric, _gaps(imported, cells.str.lower().isin(NO_VALUE)), is_share, is_score and not unit)
    return offers


def _other_cells(imported: Imported) -> dict[str, "pd.Series[str]"]:
    frames = []
    for part in imported.parts:
        source = part.source
        used = [*KEYS, ERRORED, *STANDARD, *(title for role in ROLES for title in source.columns.of(role))]
        used += [value.column for value in source.values.values() if value.column and value.otherwise is None]
        taken = set(map(squashed, [*used, *(TEXTS if part.table.from_tool else ())]))
        titles = [title for title in part.table.header if title in part.table.cells and squashed(title) not in taken]
        cells = {title: as_text(part.table.cells[title]).astype("str").str.strip() for title in titles}
        frames.append(pd.DataFrame(cells, index=part.table.cells.index).loc[part.trials.index])
    return {str(title): cells.fillna("").astype("str") for title, cells in pd.concat(frames, ignore_index=True).items()}


def _gaps(imported: Imported, is_missing: "pd.Series[bool]") -> list[str]:
    trials = imported.trials
    lacking = trials.loc[is_missing & ~trials[ERRORED], "candidate"]
    only_errors = trials.groupby("candidate", observed=True)[ERRORED].all()
    return sorted({*lacking.unique(), *only_errors.index[only_errors]})
