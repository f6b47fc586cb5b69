"""The method again, in plain pandas. The notebook holds the source of these functions, so they use none of ours."""

import hashlib
import json
import math
import re
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import pandas as pd

Settings = dict[str, Any]


def fixture_table(data: bytes) -> pd.DataFrame:
    return pd.json_normalize(json.loads(data)["candidates"], "trials", ["id"])


def csv_table(files: list[Any]) -> pd.DataFrame:
    return pd.concat([pd.read_csv(file, dtype=str, keep_default_na=False) for file in files], ignore_index=True)


def split(table: pd.DataFrame, columns: Settings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Whose trial each row is, and its values."""
    trials = pd.DataFrame({"candidate": table[columns["candidate"]], "case": table[columns["case"]]})
    errors = table[str(columns["error"])] if columns["error"] else pd.Series("", index=table.index)
    timeouts = [error for error in errors.unique() if columns["timeout"] and re.search(columns["timeout"], error)]
    trials["failed"], trials["timed_out"] = errors != "", errors.isin(timeouts)
    trials["unit"] = trials.index  # each unit has the same weight
    cells = pd.DataFrame(
        {name: table[title] if title else trials["failed"] for name, title in columns["values"].items()}
    )
    words = {"true": "1", "false": "0", "": "nan"}
    return trials, cells.astype(str).apply(lambda column: column.str.lower().replace(words)).astype(float)


def on_common_cases(trials: pd.DataFrame, min_coverage: float) -> pd.DataFrame:
    """Those who ran enough of the usual cases are compared on the cases that they all ran, each with one weight."""
    ran = trials.groupby(["case", "candidate"]).size().unstack().notna()
    usual = ran[2 * ran.sum(axis="columns") >= ran.shape[1]]
    compared = ran.columns[usual.sum() >= round(min_coverage * len(usual), 9)]
    common = ran.index[ran[compared].all(axis="columns")]
    return trials[trials["case"].isin(common) | ~trials["candidate"].isin(compared)].assign(unit=trials["case"])


def in_their_rounds(trials: pd.DataFrame, cases: list[str], cases_run: dict[str, int]) -> pd.DataFrame:
    """Each candidate counts on the first so many of the cases."""
    position = trials["case"].map({case: at for at, case in enumerate(cases)}).astype(float)
    return trials[position < trials["candidate"].map(cases_run).astype(float)]


def first_repeats(trials: pd.DataFrame, ids: pd.Series, repeats: int) -> pd.DataFrame:
    """Those with the lowest ids, where `run 2` comes before `run 10`."""
    padded = ids.astype(str).str.lower().str.replace("[0-9]+", lambda number: number[0].zfill(200), regex=True)
    return trials.loc[padded[trials.index].sort_values().index].groupby(["candidate", "case"]).head(repeats)


def statistic(values: pd.Series, trials: pd.DataFrame, aggregate: str = "mean") -> float:
    values = values.dropna().sort_values()
    if values.empty:
        return math.nan
    sizes = values.groupby(trials["unit"]).transform("size")
    if aggregate == "mean" and math.isinf(values.iloc[-1]):
        return math.inf
    if aggregate == "mean":  # in fractions, so that 0.1 + 0.2 - 0.3 is 0
        total = sum(Fraction(str(value)) / size for value, size in zip(values, sizes, strict=True))
        return float(total / trials["unit"][values.index].nunique())
    weights = 1 / sizes
    percent = float({"min": "p0", "max": "p100"}.get(aggregate, aggregate)[1:])
    return float(values[weights.cumsum() / weights.sum() >= percent / 100 - 1e-10].iloc[0])


def of_one_column(trials: pd.DataFrame, values: pd.DataFrame, metric: Settings) -> float:
    """A mean, an extreme or a percentile. An error never improves it."""
    own, failed = values[str(metric["column"])], trials["failed"] & (metric["column"] != "errored")
    if metric["missing"] != "skip":
        own = own.where(failed, own.fillna(metric["missing"]) if metric["missing"] is not None else own)
        if own[~failed].isna().any():
            return math.nan
    answered = statistic(own[~failed], trials, metric["aggregate"])
    if not failed.any():
        return answered
    if metric["better"] == "lower":
        no_better = own.mask(failed, own.fillna(answered).clip(lower=answered))
        return max(answered, statistic(no_better, trials, metric["aggregate"]))
    if math.isnan(answered) and (metric["may_be_negative"] or not failed.all()):
        return math.nan
    return min(statistic(own.mask(failed, min(0, own.min())), trials, metric["aggregate"]), answered)


def of_a_checked_judge(trials: pd.DataFrame, values: pd.DataFrame, metric: Settings) -> float:
    """PPI++: people's mean, moved by as much as the judge says that the labelled answers differ from all."""
    failed, alone = trials["failed"], of_one_column(trials, values, metric)
    if math.isnan(alone) or failed.all():
        return alone
    scores = values[str(metric["column"])][~failed]
    scores = scores.dropna() if metric["missing"] in (None, "skip") else scores.fillna(metric["missing"])
    labels = values[str(metric["checked_by"])][scores.index].dropna() * metric.get("factor", 1)
    cases, theirs = trials["case"], scores[labels.index]
    if cases[labels.index].nunique() < min(30, cases[scores.index].nunique()):
        return math.nan
    weights = 1 / scores.groupby(trials["unit"]).transform("size")
    # The labelled trials of a case carry the weight of all its trials.
    carried = weights.groupby(cases).transform("sum")[labels.index] / labels.groupby(cases).transform("size")

    def mean(own: pd.Series, by: pd.Series) -> float:
        return math.fsum(own * by) / math.fsum(by)

    figure, size, unlabelled = mean(labels, carried), len(scores), len(scores) - len(labels)
    if unlabelled and scores.nunique() > 1 and labels.nunique() > 1:
        variance = mean((scores - mean(scores, weights)) ** 2, weights) * size / (size - 1)
        slope = mean((labels - figure) * (theirs - mean(theirs, carried)), carried) / variance
        figure += min(max(slope, 0), size / unlabelled) * (mean(scores, weights) - mean(theirs, carried))
    known = pd.concat([scores, labels])
    answers = pd.Series(min(max(figure, known.min()), known.max()), index=scores.index)
    errors = pd.Series(min(0, known.min()), index=failed.index[failed & (metric["better"] == "higher")])
    return statistic(pd.concat([answers, errors]).astype(float), trials)


def of_two_totals(trials: pd.DataFrame, values: pd.DataFrame, metric: Settings) -> float:
    """A ratio. An error achieves nothing, and uses up what it recorded, or else what a trial usually does."""

    def quotient(top: pd.Series, bottom: pd.Series) -> float:
        return statistic(top[bottom.notna()], trials) / (statistic(bottom[top.notna()], trials) or math.nan)

    above, below, failed = values[str(metric["column"])], values[str(metric["per"])], trials["failed"]
    known = above.notna() & below.notna() & ~failed
    if metric["missing"] is None and not (known | failed).all():
        return math.nan
    top, bottom = above.where(known), below.where(known)
    answered, spent = quotient(top, bottom), bottom.mask(failed, below.fillna(statistic(bottom, trials)))
    if metric["column"] == "errored":
        return quotient(top.mask(failed, above), spent)
    if metric["better"] == "lower":
        usual = statistic(top, trials)
        with_errors = quotient(top.mask(failed, above.fillna(usual).clip(lower=usual)), bottom.mask(failed, 0))
        return with_errors if math.isnan(with_errors) else max(answered, with_errors)
    with_errors = quotient(top.mask(failed, min(0, above.min())), spent)
    if math.isnan(answered):
        return with_errors if failed.all() and not metric["may_be_negative"] else math.nan
    return min(answered, with_errors)


def of_repeats(trials: pd.DataFrame, values: pd.DataFrame, metric: Settings) -> float:
    """pass^k or pass@k: the share of all ways to pick k trials of a case in which all pass, or any does."""
    k, own = int(metric["aggregate"][len("pass^") :]), values[str(metric["column"])].mask(trials["failed"], 0)
    own = own if metric["missing"] in (None, "skip") else own.fillna(metric["missing"])
    cases = own.groupby(trials["case"]).agg(["count", "sum"]).astype(int).to_numpy().tolist()
    if min(n for n, _ in cases) < k or (metric["missing"] is None and own.isna().any()):
        return math.nan
    if "^" in metric["aggregate"]:
        return math.fsum(math.comb(passes, k) / math.comb(n, k) for n, passes in cases) / len(cases)
    return math.fsum(1 - math.comb(n - passes, k) / math.comb(n, k) for n, passes in cases) / len(cases)


def in_its_unit(trials: pd.DataFrame, values: pd.DataFrame, metric: Settings) -> pd.DataFrame:
    """A timeout without a duration ranks above every finished trial."""
    own = values[metric["column"]] * metric.get("factor", 1)
    return values.assign(**{metric["column"]: own.mask(trials["timed_out"] & metric["waits"] & ~(own > 0), math.inf)})


def figures_of(
    trials: pd.DataFrame, values: pd.DataFrame, metrics: Settings, formulas: dict[str, Callable[..., float]]
) -> pd.DataFrame:
    """At 12 significant digits, as limits and rivals are compared."""
    rows = {
        candidate: [
            math.nan
            if candidate in each.get("in_question", ())
            else formulas[each["formula"]](own, in_its_unit(own, values.loc[own.index], each), each)
            for each in metrics.values()
        ]
        for candidate, own in trials.groupby("candidate")
    }
    figures = pd.DataFrame.from_dict(rows, orient="index", columns=list(metrics)).replace(math.inf, math.nan)
    return figures.map(lambda figure: float(f"{float(f'{figure:.15g}'):.12g}"))


def within_limits(figures: pd.DataFrame, metrics: Settings) -> pd.DataFrame:
    """An unknown figure never passes, if anything needs it."""
    passes = pd.Series(True, index=figures.index)
    for name, metric in metrics.items():
        if metric["needed"]:
            passes &= figures[name].between(float(metric.get("min", "-inf")), float(metric.get("max", "inf")))
    return figures[passes]


def scores_of(eligible: pd.DataFrame, metrics: Settings, scenarios: Settings) -> pd.DataFrame:
    def value(name: str) -> pd.Series:
        worst, best = metrics[name]["scale"]
        return eligible[name].sub(worst).div(best - worst).clip(0, 1)

    return pd.DataFrame(
        {scenario: sum(weight * value(name) for name, weight in own.items()) for scenario, own in scenarios.items()},
        index=eligible.index,
    )


def frontier_of(eligible: pd.DataFrame, metrics: Settings) -> list[str]:
    """Those whom no rival beats on one metric while being no worse on any."""
    signs = {name: 1 if each["better"] == "higher" else -1 for name, each in metrics.items() if each["pareto"]}
    merit = eligible[list(signs)] * list(signs.values())
    return [
        str(name)
        for name, own in merit.iterrows()
        if not (merit.ge(own).all(axis="columns") & merit.gt(own).any(axis="columns")).any()
    ]


def digests(folder: Path) -> dict[str, str]:
    """Of every file but those that editors and systems leave behind, and no study reads."""
    litter = re.compile(r"(^|/)(\.[^/.]|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in names if not litter.search(name)}


def differences(what: str, found: pd.DataFrame, recorded: Settings, **tolerance: float) -> list[str]:
    if set(found.index) != set(recorded):
        return [f"{what}: found them for {sorted(found.index)}, recorded for {sorted(recorded)}"]
    return [
        f"{what}: {column} of {candidate} is {own}, recorded as {expected}"
        for candidate, row in recorded.items()
        for column, expected in row.items()
        for own in [float(found[column][candidate])]
        if not (math.isnan(own) if expected is None else math.isclose(own, expected, **tolerance))
    ]
