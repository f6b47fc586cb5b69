"""What imported results offer a plan: metrics, with whom each is unknown for, and columns that group the cases."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from scorecard.base import limits, units
from scorecard.base.columns import COST, ERRORED, KEYS, LATENCY, ROLES, STANDARD, SUCCESS, TEXTS, TOKENS
from scorecard.importing import vocabulary
from scorecard.importing.imported import ImportedResults, priced
from scorecard.importing.profile import ColumnProfile, other_unit, shares
from scorecard.plan.models.fields import NOT_IN_A_NAME, folded
from scorecard.plan.models.plan import Prices
from scorecard.plan.models.validation import Written
from scorecard.plan.rules import COUNT_KEYS
from scorecard.readers.cells.texts import NO_VALUE, as_text, comparable
from scorecard.readers.table import title_key

USUAL: dict[str, Written] = {
    "task_success": {"better": "higher"},
    "error_rate": {"column": ERRORED, "better": "lower"},
    "p95_latency_ms": {"column": LATENCY, "aggregate": "p95", "better": "lower", "unit": "ms"},
    "avg_cost_usd": {"column": COST, "better": "lower", "unit": "USD"},
}
TITLES = {
    "task_success": "Task success",
    "error_rate": "Errored trials",
    "p95_latency_ms": "p95 latency",
    "avg_cost_usd": "Average cost",
}
_BURDENS = ("cost", "price", "latency", "time", "token")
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

_MOST_SLICES = 60


class MetricOffer(NamedTuple):
    """A metric that the results can give."""

    metric: Written
    gaps: list[str]  # the candidates that lack a value in some trial
    top: int | None = None  # of a share or a percentage, which needs no other scale
    is_score: bool = False  # whether it is known which way is better
    largest: float = math.nan  # of the candidates' figures, roughly, to propose a scale by

    def own_scale(self, better: str) -> Written:
        """What the metric needs, beside the default, to be weighted."""
        if better == "lower":
            return {"scale": {"worst": self.top, "best": 0}}
        return {} if self.top == 1 else {"scale": {"worst": 0, "best": self.top}}


def usual_offers(imported: ImportedResults, prices: Mapping[str, Prices]) -> dict[str, MetricOffer]:
    values = imported.values.assign(**{COST: priced(imported, prices)})
    offers = {}
    for name, metric in USUAL.items():
        column = metric.get("column", SUCCESS)
        if column == ERRORED:
            if imported.knows_errors.any():
                offers[name] = MetricOffer(dict(metric), _gaps(imported, ~imported.knows_errors, errors_are_0=True), 1)
        elif values[column].notna().any():
            is_success = column == SUCCESS
            top = 1 if is_success and values[column].dropna().between(0, 1).all() else None
            offers[name] = MetricOffer(
                dict(metric),
                _gaps(imported, values[column].isna(), errors_are_0=is_success),
                top,
                is_success,
                _largest(imported, values[column], is_p95="aggregate" in metric),
            )
    return offers


def other_offers(imported: ImportedResults) -> dict[str, MetricOffer]:
    """One for each other column of numbers. Only for a score is it known which way is better."""
    offers = {
        f"avg_{column}": MetricOffer(
            {"column": column, "better": "lower", "unit": "tokens"},
            _gaps(imported, imported.values[column].isna()),
            largest=_largest(imported, imported.values[column]),
        )
        for column in TOKENS
        if (imported.values[column] > 0).any()
    }
    for title, cells in _other_cells(imported).items():
        profile = ColumnProfile.of(cells)
        sense, is_usable = imported.scores.get(title), profile.is_numeric and not profile.grades
        if not is_usable or sense == "log_likelihood" or len(title) > 150 or not title.isprintable():
            continue
        unit = other_unit(title, profile)
        is_score = title in imported.scores or units.split_title(title)[0] in (
            *vocabulary.SCORE,
            *vocabulary.SUCCESS,
        )
        is_a_burden = unit not in (None, units.PERCENT) or any(word in title_key(title) for word in _BURDENS)
        name = f"avg_{title}" if title in (*_RESERVED, *offers) else title
        better = "lower" if is_a_burden or sense == "lower" else "higher"
        metric = ({} if name == title else {"column": title}) | {"better": better}
        top = 100 if unit == units.PERCENT else 1 if not unit and shares(cells.unique()) is not None else None
        gaps = _gaps(imported, cells.str.lower().isin(NO_VALUE))
        offers[name] = MetricOffer(
            metric | ({"unit": unit} if unit else {}),
            gaps,
            None if is_a_burden else top,
            is_score and not is_a_burden,
            _largest(imported, pd.to_numeric(cells, errors="coerce")) if is_a_burden else math.nan,
        )
    return offers


def _largest(imported: ImportedResults, values: "pd.Series[float]", *, is_p95: bool = False) -> float:
    own = values.groupby(imported.trials["candidate"], observed=True)
    return float((own.quantile(0.95, interpolation="higher") if is_p95 else own.mean()).astype(float).max())


def _other_cells(imported: ImportedResults) -> dict[str, "pd.Series[str]"]:
    frames = []
    for part in imported.parts:
        source = part.source
        used = [*KEYS, ERRORED, *STANDARD, *(title for role in ROLES for title in source.columns.of(role))]
        used += [value.column for value in source.values.values() if value.column and value.otherwise is None]
        taken = set(map(title_key, [*used, *(TEXTS if part.table.from_tool else ())]))
        titles = [title for title in part.table.header if title in part.table.cells and title_key(title) not in taken]
        cells = {title: as_text(part.table.cells[title]).astype("str").str.strip() for title in titles}
        frames.append(pd.DataFrame(cells, index=part.table.cells.index).loc[part.trials.index])
    return {str(title): cells.fillna("").astype("str") for title, cells in pd.concat(frames, ignore_index=True).items()}


def _gaps(imported: ImportedResults, is_missing: "pd.Series[bool]", *, errors_are_0: bool = False) -> list[str]:
    trials = imported.trials
    lacking = trials.loc[is_missing & ~trials[ERRORED], "candidate"]
    only_errors = trials.groupby("candidate", observed=True)[ERRORED].all()
    return sorted({*lacking.unique(), *([] if errors_are_0 else only_errors.index[only_errors])})


def slice_columns(groups: dict[str, int]) -> list[str]:
    """Of the grouping columns, those with only a few groups."""
    return [title for title, size in groups.items() if size <= _MOST_SLICES]


def grouping_columns(imported: ImportedResults) -> dict[str, int]:
    """Those that have one value for each case and sort the cases into groups, with the number of groups."""
    taken = {title_key(title) for title in (*STANDARD, *TEXTS)}
    for part in imported.parts:
        ids = (part.source.columns.of(role) for role in KEYS)
        taken |= {title_key(titles[0]) for titles in ids if len(titles) == 1}
        taken |= {title_key(part.source.column_of(name)) for name in part.values.columns}
    spellings: dict[str, list[str]] = defaultdict(list)
    for part in imported.parts:
        for title in (title for title in part.table.header if title in part.table.cells and _is_name(title)):
            spellings[title_key(title)].append(title)
    groups = {titles[0]: _groups(imported, set(titles)) for word, titles in spellings.items() if word not in taken}
    return {title: size for title, size in groups.items() if size > 1}


def _groups(imported: ImportedResults, titles: set[str]) -> int:
    """0 for a column that does not group cases."""
    cases = len(imported.trials["case"].cat.categories)
    pairs = pd.concat(
        pd.DataFrame({"case": part.trials["case"], "label": as_text(part.table.cells[title].loc[part.trials.index])})
        .drop_duplicates()
        .astype("str")
        for part in imported.parts
        for title in titles.intersection(part.table.cells.columns)
    )
    if pairs["label"].nunique() > max(cases, limits.SLICES):
        return 0
    pairs["label"] = pairs["label"].map(lambda label: folded(comparable(label)))
    pairs = pairs[pairs["label"] != ""].drop_duplicates()
    labels = pairs["label"].unique()
    groups = len(labels) + (len(pairs) < cases)
    return groups if pairs["case"].is_unique and groups < cases and all(map(_is_name, labels)) else 0


def _is_name(text: str) -> bool:
    return len(text) <= limits.NAME_LENGTH and not NOT_IN_A_NAME.search(text)
