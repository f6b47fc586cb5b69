"""Digests of each candidate's trials, by which a verdict on them lapses. Ledgers hold them, so they never change.

There is one for each column, so that a new metric, another candidate or another order of rows lapses nothing.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from scorecard.base.columns import COST, ERRORED
from scorecard.base.errors import ScorecardError
from scorecard.governance.ledger.chain import digest_of, sha256
from scorecard.metrics.pairs.comparisons import Comparisons
from scorecard.study.study import Study
from scorecard.study.study_zip import trial_files
from scorecard.study.trial_texts import read_texts

TrialDigests = dict[str, dict[str, str]]  # for each candidate, of each part
TRIALS = "trials"
ANSWERS = "answers"
COMPARISONS = "comparisons"


def of_trials(study: Study, priced: Collection[str]) -> TrialDigests:
    """A cost that comes from the plan's prices is no part of the trials."""
    names, codes = study.trials["case"].cat.categories, study.trials["case"].cat.codes.to_numpy()
    columns = {f"column {name}": study.values[name].to_numpy() for name in study.values.columns}
    columns["errors"] = study.trials[ERRORED].to_numpy(dtype=float)
    digests: TrialDigests = {}
    for candidate, rows in study.trials.groupby("candidate", observed=True).indices.items():
        cases, times = np.unique(codes[rows], return_counts=True)
        runs = [study.summaries.cases[str(candidate)], "summed up"] if study.summaries else times.tolist()
        own = digests[str(candidate)] = {TRIALS: digest_of([names[cases].tolist(), runs])}
        for name, column in columns.items():
            if name != f"column {COST}" or candidate not in priced:
                values = np.nan_to_num(column[rows], nan=np.inf) + 0.0  # NaN and 0 each have several spellings
                own[name] = sha256(values[np.lexsort((values, codes[rows]))].astype("<f8").tobytes())
    if study.comparisons:  # any one of them moves everyone's win rate
        everyone = _of_comparisons(study.comparisons, names)
        digests = {candidate: own | {COMPARISONS: everyone} for candidate, own in digests.items()}
    return digests


def _of_comparisons(found: Comparisons, cases: "pd.Index[str]") -> str:
    first, second = (np.array(found.names)[side].tolist() for side in (found.first, found.second))
    rows = zip(cases[found.case].tolist(), first, second, map(str, found.won.tolist()), strict=True)
    return digest_of(sorted(rows))


def _texts_in(study: Study) -> pd.DataFrame:
    """Empty where the files hold none, or the trials came as a DataFrame."""
    try:
        return read_texts(study)
    except ScorecardError:
        trial_files(study)  # refuses if the cause is that they have changed
        return pd.DataFrame()


def of_answers(study: Study) -> TrialDigests:
    if "output" not in (texts := _texts_in(study)):
        return {}
    rows = study.trials[["candidate", "case"]].astype("str").assign(output=texts["output"].to_numpy())
    return {
        str(candidate): {ANSWERS: digest_of(sorted(zip(own["case"], own["output"], strict=True)))}
        for candidate, own in rows.groupby("candidate")
    }


def of_texts(study: Study) -> TrialDigests:
    """Of each case's inputs, answers and grader's reasons."""
    if (texts := _texts_in(study)).empty:
        return {}
    rows = list(zip(*(texts[role].tolist() for role in texts), strict=True))
    digests: TrialDigests = {}
    groups: Any = study.trials.groupby(["candidate", "case"], observed=True).indices
    for (candidate, case), own in groups.items():
        digests.setdefault(candidate, {})[case] = digest_of(sorted(rows[at] for at in own))
    return digests


def of_everyone(digests: TrialDigests) -> dict[str, str]:
    parts = {part for own in digests.values() for part in own}
    return {part: digest_of({name: own.get(part) for name, own in digests.items()}) for part in parts}


def differ(before: dict[str, str], now: dict[str, str]) -> bool:
    return any(before[part] != now[part] for part in before.keys() & now.keys())
