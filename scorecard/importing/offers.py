"""What imported results offer a plan: metrics, with whom each is unknown for, and columns that group the cases."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.base import limits, units
from scorecard.base.columns import COST, ERRORED, KEYS, LATENCY, MEASURES, ROLES, STANDARD, SUCCESS, TEXTS, TOKENS
from scorecard.base.quantity import QuantityKind, kind_called, kind_of_unit
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.cases import describes_the_case
from scorecard.importing.guessing.layouts.summary import is_of_passes
from scorecard.importing.guessing.layouts.transposed import has_weights
from scorecard.importing.guessing.profile import ColumnProfile, numbers_in, other_unit
from scorecard.importing.guessing.scores import has_no_most, is_in_hundreds, scale_in
from scorecard.importing.guessing.text_columns import below_each_other, distinct, stripped
from scorecard.importing.imported import ImportedResults, priced
from scorecard.importing.tallies import tally_in
from scorecard.metrics.aggregates.registry import aggregate_named
from scorecard.plan.models.fields import NOT_IN_A_NAME, folded
from scorecard.plan.models.plan import Prices
from scorecard.plan.models.source import UNKNOWN
from scorecard.plan.models.summary_titles import is_called_a_pass_rate
from scorecard.plan.models.validation import Written
from scorecard.plan.rules import COUNT_KEYS
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.texts import NO_VALUE, as_text, comparable, converted
from scorecard.readers.table import title_key
from scorecard.study.trials.source_part import SourcePart
from scorecard.study.trials.summary_rows import case_counts

USUAL: dict[str, Written] = {
    "task_success": {"better": "higher"},
    "error_rate": {"column": ERRORED, "better": "lower"},
    "p95_latency_ms": {"column": LATENCY, "aggregate": "p95", "better": "lower", "unit": "ms"},
    "avg_cost_usd": {"column": COST, "better": "lower", "unit": "USD"},
}
WIN_RATE: Written = {"aggregate": "win_rate", "better": "higher"}
TITLES = {
    "win_rate": "Win rate",
    "task_success": "Task success",
    "error_rate": "Error rate",
    "p95_latency_ms": "p95 latency",
    "avg_cost_usd": "Average cost",
}
_BURDEN = re.compile(
    r"^(?!.*(per|/) (s|sec|second|dollar|usd|\$)\b).*(cost|price|laten|time\b|token|duration|elapsed|ttft|kosten|dauer)"
)
# More is better, and yet it is no score. A latency at 10 rps is none.
_A_GAIN = re.compile(
    r"\bsav(ed|ings?)\b|^(?!.*(laten|ttft|cost|price|error|\bat\b))"
    r".*(throughput|durchsatz|吞吐|\b(tps|rps|qps)\b|\b(tok|tokens|req|requests) (per|/) (s|sec|second)\b)"
)
_RESERVED = (
    *USUAL,
    "win_rate",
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
_MOST_SHOWN = 30
_FIRST_ROWS = 2_000
_FEW_GAPS = 0.05  # of a candidate's trials


class MetricOffer(NamedTuple):
    """A metric that the results can give."""

    metric: Written
    gaps: list[str]  # the candidates that lack a value in some trial
    top: int | None = None  # of its own scale, as a share or a percentage has one
    is_score: bool = False  # whether it is known which way is better
    largest: Callable[[], float] = lambda: math.nan  # of the candidates' figures, roughly, to propose a scale by
    bottom: int = 0  # of its own scale
    kind: QuantityKind | None = None
    is_a_measure: bool = True  # of the candidates, and in cells that can all be read
    counts_cases: bool = False  # in a summary, so that its figure is a share of them
    is_of_groups: bool = False  # a tally whose rows each stand for many requests

    def own_scale(self, better: str) -> Written:
        """What the metric needs, beside the default, to be weighted."""
        if better == "lower":
            return {"scale": {"worst": self.top, "best": self.bottom}}
        return {} if self.top == 1 else {"scale": {"worst": self.bottom, "best": self.top}}


def is_a_win_rate(metric: Written) -> bool:
    aggregate = aggregate_named(str(metric.get("aggregate", "")))
    return bool(aggregate and aggregate.reads_pairs)


def usual_offers(imported: ImportedResults, prices: Mapping[str, Prices]) -> dict[str, MetricOffer]:
    if imported.pairs:
        win_rate = MetricOffer(dict(WIN_RATE), [], top=1, is_score=True)
        return {"win_rate": win_rate} | (usual_offers(imported.singles, prices) if imported.singles else {})
    values = imported.values.assign(**{COST: priced(imported, prices)})
    offers, answered = {}, values.loc[~imported.trials[ERRORED], SUCCESS]
    only_errors_have_success = len(answered) > 0 and answered.isna().all()
    for name, metric in USUAL.items():
        column = metric.get("column", SUCCESS)
        if column in _own_in_a_summary(imported) and imported.values[column].notna().any():
            continue
        if column == ERRORED:
            if imported.knows_errors.any():
                offers[name] = MetricOffer(dict(metric), _gaps(imported, ~imported.knows_errors, errors_are_0=True), 1)
        elif values[column].notna().any() and not (column == SUCCESS and only_errors_have_success):
            is_success = column == SUCCESS
            top = 1 if is_success and values[column].dropna().between(0, 1).all() else None
            offers[name] = MetricOffer(
                dict(metric),
                _gaps(imported, values[column].isna(), errors_are_0=is_success),
                top,
                is_success,
                _largest(imported, values[column], is_p95="aggregate" in metric),
                kind=kind_of_unit(metric.get("unit")),
            )
    return offers


def _own_in_a_summary(imported: ImportedResults) -> set[str]:
    """Our titles say what one trial took. In a summary they may be sums, so such a column keeps the user's title."""
    sources = [part.source for part in imported.parts if part.source.summary]
    return {LATENCY, COST, *TOKENS}.difference(*(source.values for source in sources)) if sources else set()


def other_offers(imported: ImportedResults) -> dict[str, MetricOffer]:
    """One for each other column of numbers. Only for a score is it known which way is better."""
    if imported.pairs:
        return other_offers(imported.singles) if imported.singles else {}
    offers = {
        f"avg_{column}": MetricOffer(
            {"column": column, "better": "lower", "unit": "tokens"},
            _gaps(imported, imported.values[column].isna()),
            largest=_largest(imported, imported.values[column]),
            is_a_measure=not any(part.table.from_tool for part in imported.parts),
        )
        for column in TOKENS
        if (imported.values[column] > 0).any() and column not in _own_in_a_summary(imported)
    }
    columns = _other_cells(imported)
    are_marks = _are_marks(imported, columns.values())
    for title, cells in columns.items():
        profile = ColumnProfile.of(cells)
        sense, is_usable = imported.scores.get(title), profile.is_numeric and not profile.grades
        if not is_usable or sense == "log_likelihood" or len(title) > 150 or not title.isprintable():
            continue
        name = f"avg_{title}" if title in (*_RESERVED, *offers) else title
        offer = _offer(imported, title, cells, profile, are_marks=are_marks)
        offers[name] = offer._replace(metric=({} if name == title else {"column": title}) | offer.metric)
    return _with_a_tally(imported, offers, columns)


def _with_a_tally(
    imported: ImportedResults, offers: dict[str, MetricOffer], columns: Mapping[str, "pd.Series[str]"]
) -> dict[str, MetricOffer]:
    """Passes out of a total become one ratio of sums, which takes the place of their rate."""
    titles = [title for title in offers if title in columns]
    if any(part.source.summary or part.table.from_tool for part in imported.parts):
        return offers
    if len(titles) < 2 or not any(map(is_of_passes, titles)):
        return offers
    if not (tally := tally_in({title: numbers_in(columns[title]) for title in titles}, imported.trials["case"])):
        return offers
    passes, total, rates = tally
    ratio = MetricOffer({"per": total, "better": "higher"}, [], top=1, is_score=True, is_of_groups=tally.is_of_groups)
    return {name: offer for name, offer in offers.items() if name not in (total, *rates)} | {passes: ratio}


def first_metrics(offers: Mapping[str, MetricOffer]) -> dict[str, MetricOffer]:
    """Those that a new study shows: the usual ones, the scores, and whatever else measures something."""
    shown = [name for name, offer in offers.items() if offer.is_a_measure or offer.is_score]
    if any(offer.is_of_groups for offer in offers.values()):  # a row's cost is then no request's
        shown = [name for name in shown if offers[name].kind not in ("money", "duration")]
    shown.sort(
        key=lambda name: (
            not is_a_win_rate(offers[name].metric),
            name not in USUAL,
            name not in USUAL and not offers[name].is_score,
        )
    )
    return {name: offers[name] for name in shown[:_MOST_SHOWN]}


def is_off_the_frontier(
    name: str, kinds: Mapping[str, QuantityKind | None], *, has_gaps: bool, is_ranked: bool
) -> bool:
    """For a new metric without a weight. `kinds` are those of all the plan's metrics, in its order."""
    # Errors count against success already, and an unknown figure on the frontier would put its candidate out.
    if has_gaps or name == "error_rate":
        return True
    firsts = [next((each for each in kinds if kinds[each] == kind), None) for kind in ("money", "duration")]
    return is_ranked and name not in (*USUAL, *firsts)


def _are_marks(imported: ImportedResults, columns: Iterable["pd.Series[str]"]) -> bool:
    """Whether a summary only rates its candidates, so that a 5 under Cost may mean cheap."""
    if not any(part.source.summary for part in imported.parts):
        return False
    if has_weights(imported.parts[0].table.cells):
        return True
    numbers = [found for cells in columns if len(found := numbers_in(cells).dropna())]
    return len(numbers) > 1 and all(each.isin(range(11)).all() for each in numbers)


def _offer(
    imported: ImportedResults, title: str, cells: "pd.Series[str]", profile: ColumnProfile, *, are_marks: bool
) -> MetricOffer:
    unit, numbers = other_unit(title, profile), numbers_in(cells)
    is_a_gain = bool(_A_GAIN.search(units.spaced(title)))
    is_a_burden = unit not in (None, units.PERCENT) or bool(_BURDEN.search(units.spaced(title)))
    is_a_burden = is_a_burden and not is_a_gain and not (are_marks and not unit)
    of_a_tool = imported.scores.get(title)
    direction = of_a_tool if of_a_tool in ("higher", "lower", UNKNOWN) else direction_of(title)
    direction = direction or ("higher" if is_a_gain else None)
    if is_a_total := any(part.source.is_total(title, imported.answers) for part in imported.parts):
        numbers = numbers / imported.trials["candidate"].map(case_counts(imported.parts)).astype(float)
    if not unit and not is_a_total and is_in_hundreds(title, numbers):
        unit = None if profile.units else units.PERCENT
    scale = None if is_a_burden or is_a_gain else _own_scale(title, unit, numbers)
    is_known = is_a_burden or direction is not None
    # Or a lead in toxicity would have to survive a runaway, as one in cost must.
    is_bounded = direction == "lower" and not (profile.is_verdict or unit or has_no_most(title))
    is_bounded = is_bounded and not any(part.source.summary for part in imported.parts)
    is_missing = cells.isin([text for text in distinct(cells) if text.lower() in NO_VALUE]) & ~imported.trials[ERRORED]
    # A grader that now and then gives no score. A missing pass may well be a failure.
    most_missing = is_missing.any() and is_missing.groupby(imported.trials["candidate"], observed=True).mean().max()
    is_skipped = direction and not (is_a_burden or profile.is_verdict) and 0 < most_missing <= _FEW_GAPS
    trials = imported.trials
    is_of_the_case = is_a_burden and describes_the_case(title, cells, [trials["case"]], trials["candidate"])
    return MetricOffer(
        {"better": "lower" if is_a_burden else direction or UNKNOWN}
        | ({"unit": unit} if unit else {})
        | ({"missing": "skip"} if is_skipped else {})
        | ({"cap": scale[1]} if scale and is_bounded else {}),
        _gaps(imported, is_missing & (not is_skipped)),
        kind=kind_of_unit(unit) or kind_called(title),
        top=scale[1] if scale else None,
        is_score=is_known and not (is_a_burden or is_a_gain),
        largest=_largest(imported, numbers) if is_a_burden else lambda: math.nan,
        bottom=scale[0] if scale else 0,
        counts_cases=is_a_total and scale == (0, 1) and is_called_a_pass_rate(title),
        is_a_measure=not (profile.strays or vocabulary.measures_nothing(title) or is_of_the_case)
        and (is_known or _varies(imported, cells)),
    )


def _own_scale(title: str, unit: str | None, numbers: "pd.Series[float]") -> tuple[int, int] | None:
    if unit == units.PERCENT:
        return 0, 100
    low, high = scale_in(title) or (0, 1)
    return (low, high) if low <= numbers.min() and numbers.max() <= high else None


def _varies(imported: ImportedResults, cells: "pd.Series[str]") -> bool:
    """What is the same for all the candidates in each case, such as its difficulty, describes the case."""
    if any(part.table.from_tool for part in imported.parts):  # a tool says which of its columns are scores
        return False
    filled = cells.where(cells != "").groupby(imported.trials["case"], observed=True)
    is_one_case = filled.ngroups == 1  # in which a figure that only one candidate has is still that candidate's
    return len(imported.candidates) == 1 or bool(cells.nunique() > 1 if is_one_case else filled.nunique().max() > 1)


def _largest(imported: ImportedResults, values: "pd.Series[float]", *, is_p95: bool = False) -> Callable[[], float]:
    """Worked out on first use, since only the editor needs it."""

    @np.errstate(over="ignore")  # no scale is proposed for such figures
    def largest() -> float:
        own = values.groupby(imported.trials["candidate"], observed=True)
        return float((own.quantile(0.95, interpolation="higher") if is_p95 else own.mean()).astype(float).max())

    return cache(largest)


def _other_cells(imported: ImportedResults) -> dict[str, "pd.Series[str]"]:
    frames, standard = [], set(STANDARD) - _own_in_a_summary(imported)
    for part in imported.parts:
        source = part.source
        used = [*KEYS, ERRORED, *standard, *(title for role in ROLES for title in source.columns.of(role))]
        used += [
            value.column
            for value in source.values.values()
            if value.column and (value.otherwise is None or source.candidate)
        ]
        used += part.table.inherited
        used += [source.summary.cases] if source.summary and source.summary.cases else []
        taken = set(map(title_key, [*used, *(TEXTS if part.table.from_tool else ())]))
        titles = [title for title in part.table.header if title in part.table.cells and title_key(title) not in taken]
        if imported.of_other_candidates(part):  # what is in no candidate's block is the same for all
            titles = []
        cells = {title: stripped(_in_trials(part, title)) for title in titles}
        made = [name for name in source.values if name in part.values and name not in MEASURES]
        frames.append((len(part.trials), cells | {name: as_text(part.values[name]) for name in made}))
    whole = below_each_other(frames, list(dict.fromkeys(title for _, own in frames for title in own)))
    return {title: whole[title] for title in whole.columns}


def _in_trials(part: SourcePart, title: str) -> "pd.Series[Any]":
    cells = part.table.cells[title]
    return cells if cells.index.equals(part.trials.index) else cells.loc[part.trials.index]


def _gaps(imported: ImportedResults, is_missing: "pd.Series[bool]", *, errors_are_0: bool = False) -> list[str]:
    trials = imported.trials
    if not (is_missing.any() or trials[ERRORED].any()):
        return []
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
        taken |= set(map(title_key, part.source.pairs.columns if part.source.pairs else ()))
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
    columns = [
        (part.trials["case"], _in_trials(part, title))
        for part in imported.parts
        for title in titles.intersection(part.table.cells.columns)
    ]
    # One case with two labels rules a column out, and a measure shows that within its first rows.
    for rows in (slice(_FIRST_ROWS), slice(None)):
        pairs = pd.concat(
            pd.DataFrame({"case": own.iloc[rows], "label": as_text(cells.iloc[rows])}).drop_duplicates().astype("str")
            for own, cells in columns
        )
        if pairs["label"].nunique() > max(cases, limits.SLICES):
            return 0
        pairs["label"] = converted(pairs["label"], lambda label: folded(comparable(label))).astype("str")
        pairs = pairs[pairs["label"] != ""].drop_duplicates()
        if not pairs["case"].is_unique:
            return 0
    labels = pairs["label"].unique()
    groups = len(labels) + (len(pairs) < cases)
    return groups if groups < cases and all(map(_is_name, labels)) else 0


def _is_name(text: str) -> bool:
    return len(text) <= limits.NAME_LENGTH and not NOT_IN_A_NAME.search(text)
