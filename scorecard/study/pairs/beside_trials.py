"""Comparisons beside single trials. What is checked or worked out for single trials never sees them."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.base import limits
from scorecard.base.categories import categories_of
from scorecard.base.columns import WON
from scorecard.base.errors import Problems, past_limit
from scorecard.base.wording import quoted, series
from scorecard.plan.checking import CheckedPlan
from scorecard.study.coverage import Coverage, trials_per_case
from scorecard.study.pairs.pair_rows import PairRows
from scorecard.study.trials.gathering import GatheredTrials
from scorecard.study.trials.metric_values import MetricValues, metric_values
from scorecard.study.trials.source_part import SourcePart


def pair_rows_of(parts: Sequence[SourcePart]) -> PairRows | None:
    humans = [part.side.human.loc[part.trials.index] for part in parts if part.side and part.side.is_first]
    if not humans:
        return None
    named = (categories_of(part.trials["case"]) for part in parts if not part.source.case)
    stand_ins = frozenset(part.source.case for part in parts if part.source.case).difference(*named)
    return PairRows(sum(len(part.trials) for part in parts if not part.side), np.concatenate(humans), stand_ins)


def check_size(pairs: PairRows, trials: pd.DataFrame, place: str) -> None:
    found = {
        "candidates": (len(categories_of(trials["candidate"])), limits.PAIRED_CANDIDATES),
        "comparisons": (len(pairs.human), limits.COMPARISONS),
    }
    for what, (number, most) in found.items():
        if number > most:
            message = f"found {number:,} {what}, and the limit for a win rate is {most:,}."
            raise past_limit(place, f"{message} Check the columns of the two candidates, or leave some rows out.")


def _check_spellings(names: Iterable[str], place: str, problems: Problems) -> None:
    """Among single trials, coverage would show a slip in a name. Here it would be one more opponent."""
    spellings = defaultdict(list)
    for name in names:
        spellings[unicodedata.normalize("NFKC", name).strip(".,;:*`'\" ")].append(quoted(name))
    for alike in (each for each in spellings.values() if len(each) > 1):
        message = f"the candidates {series(alike)} differ only in the marks around them, or in the width of letters."
        problems.add(place, f"{message} Spell them the same if they are one, or rename one.")


def values_with_pairs(
    checked: CheckedPlan, gathered: GatheredTrials, trials: pd.DataFrame, values: pd.DataFrame, problems: Problems
) -> MetricValues:
    """`metric_values`, for any study."""
    if not (pairs := pair_rows_of(gathered.parts)):
        return metric_values(checked, gathered, trials, values, problems)
    check_size(pairs, trials, place := checked.document.place("trials"))
    _check_spellings(categories_of(trials["candidate"]), place, problems)
    if not pairs.singles:
        return metric_values(checked, gathered, trials, values, problems)
    singles = replace(gathered, parts=[part for part in gathered.parts if not part.side])
    own = values[: pairs.singles].assign(**{WON: np.nan})
    found = metric_values(checked, singles, trials[: pairs.singles], own, problems)
    sides = np.zeros(len(trials) - pairs.singles, dtype=bool)
    return found._replace(
        values=found.values.reindex(values.index).assign(
            **{WON: np.where(pairs.is_side, values.get(WON, np.nan), np.nan)}
        ),
        timeouts={column: np.append(flags, sides) for column, flags in found.timeouts.items()},
    )


def coverage_with_pairs(
    pairs: PairRows | None, trials: pd.DataFrame, of_singles: Callable[[pd.DataFrame], Coverage]
) -> Coverage:
    """Every comparison counts, since the model allows for who met whom."""
    if not pairs:
        return of_singles(trials)
    counted = pd.Series(True, index=trials.index)
    if not pairs.singles:
        return Coverage(counted=counted, runs=trials_per_case(trials), compared_cases=trials["case"].nunique())
    keys = ["candidate", "case"]
    found = of_singles(trials[: pairs.singles][keys].apply(lambda names: names.cat.remove_unused_categories()))
    counted[: pairs.singles] = found.counted
    # Whoever has only comparisons ran each case 0 times.
    absent = sorted(set(categories_of(trials["candidate"])) - set(categories_of(found.runs["candidate"])))
    nothing = pd.MultiIndex.from_product([absent, found.runs["case"].unique()], names=keys).to_frame(index=False)
    runs = pd.concat([found.runs, nothing.assign(trials=0)])
    runs = runs.assign(**{key: pd.Categorical(runs[key].astype("str"), categories_of(trials[key])) for key in keys})
    return replace(
        found,
        counted=counted,
        runs=runs.sort_values(keys, ignore_index=True),
        compared_cases=pairs.count_cases(trials["case"][counted & ~trials["candidate"].isin(found.too_few)]),
        usual_cases_run=found.usual_cases_run | dict.fromkeys(absent if found.usual_cases_run else (), 0),
    )
