"""Which trials are compared: the two coverage modes."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.categories import categories_of, codes_of, combined_codes
from scorecard.base.errors import refusal
from scorecard.base.wording import count, quoted, series

_CASES_NAMED = 10


class Omission(NamedTuple):
    """Cases that are left out of the comparison, and who did not run them."""

    cases: list[str]
    not_run_by: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Coverage:
    """The trials on which the candidates are compared."""

    counted: "pd.Series[bool]"  # for each trial, whether it enters its candidate's figures
    runs: pd.DataFrame  # of the counted trials: `candidate`, `case` and how many `trials`, sorted by both
    compared_cases: int
    usual_cases: int = 0  # those that at least half the candidates ran
    usual_cases_run: dict[str, int] = field(default_factory=dict)
    too_few: frozenset[str] = frozenset()
    omissions: list[Omission] = field(default_factory=list)
    usual_omitted: frozenset[str] = frozenset()  # the usual cases among the omissions; the rest are strays


def trials_per_case(trials: pd.DataFrame) -> pd.DataFrame:
    """A row of `candidate`, `case` and `trials` for each pair that occurs, sorted by both."""
    pairs, sizes = np.unique(combined_codes(trials["candidate"], trials["case"]), return_counts=True)
    codes = np.divmod(pairs, len(trials["case"].cat.categories))
    columns = {
        key: pd.Categorical.from_codes(own, trials[key].cat.categories)
        for key, own in zip(("candidate", "case"), codes, strict=True)
    }
    return pd.DataFrame({**columns, "trials": sizes}, copy=False)


def identical_coverage(
    trials: pd.DataFrame, place: str, way_out: str, in_doubt: Collection[str] = (), fix_to_type: str = ""
) -> Coverage:
    """Every candidate ran the same cases, the same number of times each, or the study is refused.

    Those whose rows are in doubt have no figures, and are held to it once that is settled.
    """
    runs = all_runs = trials_per_case(trials)
    runs = runs[~runs["candidate"].isin(in_doubt)] if in_doubt else runs
    candidates = [name for name in categories_of(runs["candidate"]) if name not in in_doubt]
    names, codes, times = runs["case"].cat.categories, codes_of(runs["case"]), runs["trials"].to_numpy()
    most = np.zeros(len(names), dtype=times.dtype)
    np.maximum.at(most, codes, times)
    # Only where everyone ran a case as often as anyone did is its total that large.
    differing = names[np.bincount(codes, times, len(names)) < most * len(candidates)]
    if differing.empty:
        cases = int(np.count_nonzero(most)) or len(names)
        return Coverage(counted=pd.Series(True, index=trials.index), runs=all_runs, compared_cases=cases)
    details = [_who_ran(case, runs, candidates) for case in differing[:_CASES_NAMED]]
    if len(differing) > _CASES_NAMED:
        details.append(f"and {count(len(differing) - _CASES_NAMED, 'more case')}")
    raise refusal(
        place,
        f"the candidates did not run the same cases the same number of times: {'; '.join(details)}. {way_out}",
        fix_to_type,
    )


def _who_ran(case: str, runs: pd.DataFrame, candidates: list[str]) -> str:
    times = runs[runs["case"] == case].set_index("candidate")["trials"].to_dict()
    groups: dict[int, list[str]] = defaultdict(list)
    for candidate in candidates:
        groups[times.get(candidate, 0)].append(quoted(candidate))
    parts = [f"{count(trials, 'trial')} for {series(names, most=3)}" for trials, names in sorted(groups.items())]
    return f"case {quoted(case)} has {series(parts, most=4, last='but')}"


def common_coverage(trials: pd.DataFrame, min_coverage: float, place: str) -> Coverage:
    """Those that ran enough of the usual cases are compared on the cases that they all ran."""
    runs = trials_per_case(trials)
    candidates, cases = (categories_of(runs[key]) for key in ("candidate", "case"))
    candidate, case = codes_of(runs["candidate"]), codes_of(runs["case"])
    is_usual = 2 * np.bincount(case, minlength=len(cases)) >= len(candidates)
    usual = frozenset(cases[is_usual].tolist())
    usual_run = dict(
        zip(candidates, np.bincount(candidate[is_usual[case]], minlength=len(candidates)).tolist(), strict=True)
    )
    needed = Fraction(repr(min_coverage)) * len(usual)
    too_few = frozenset(name for name, ran in usual_run.items() if ran < needed)
    compared = [name for name in usual_run if name not in too_few]

    ran_too_few = np.array([name in too_few for name in candidates])
    runners = np.bincount(case[~ran_too_few[candidate]], minlength=len(cases))
    is_common = (runners == len(compared)) & (runners > 0)
    if compared and not is_common.any():
        raise refusal(
            place,
            f"no case was run by all of {series([quoted(name) for name in compared])}, so there is nothing to "
            "compare them on. Check that the files use the same case ids, or run the missing cases.",
        )
    is_kept = ran_too_few[candidate] | is_common[case]
    counted = ran_too_few[codes_of(trials["candidate"])] | is_common[codes_of(trials["case"])]
    return Coverage(
        counted=pd.Series(counted, index=trials.index),
        runs=runs[is_kept],
        compared_cases=int(is_common.sum()),
        usual_cases=len(usual),
        usual_cases_run=usual_run,
        too_few=too_few,
        omissions=_omissions(runs[~is_kept], compared),
        usual_omitted=frozenset(cases[is_usual & ~is_common & (runners > 0)].tolist()),
    )


def _omissions(left_out: pd.DataFrame, compared: list[str]) -> list[Omission]:
    runners: dict[str, set[str]] = defaultdict(set)
    for candidate, case in zip(left_out["candidate"], left_out["case"], strict=True):
        runners[case].add(candidate)
    cases_by_runners: dict[frozenset[str], list[str]] = defaultdict(list)
    for case in sorted(runners):
        cases_by_runners[frozenset(runners[case])].append(case)
    return [Omission(cases, [name for name in compared if name not in ran]) for ran, cases in cases_by_runners.items()]
