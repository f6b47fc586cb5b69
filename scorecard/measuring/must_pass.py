"""How each candidate did in the cases that may never fail."""

import pandas as pd

from scorecard.base.columns import ERRORED
from scorecard.measuring.measurer import single_values
from scorecard.study.study import Study


def must_pass_trials(study: Study) -> pd.DataFrame:
    """The trials of those cases: `candidate`, `case`, whether each `failed`, and whether it is `unscored`."""
    trials = study.single_trials
    trials = trials[trials["case"].isin(study.must_pass)]
    success = study.rules.success
    values = single_values(study, success).loc[trials.index]
    if success.missing == 0:  # a plan may say that no value is a failure, but never that it is a pass
        values = values.fillna(0)
    errored = trials[ERRORED]
    return trials[["candidate", "case"]].assign(failed=errored | (values < 1), unscored=values.isna() & ~errored)


def must_pass_cases(study: Study) -> dict[str, pd.DataFrame]:
    """For each candidate, a row for each such case that it ran: `case`, `failed`, `unscored` and `trials`."""
    if not study.must_pass:
        return {}
    cases = must_pass_trials(study).assign(trials=1).groupby(["candidate", "case"], observed=True).sum().reset_index()
    cases["unscored"] = cases["unscored"] > 0
    own = {str(candidate): rows for candidate, rows in cases.groupby("candidate", observed=True)}
    return {candidate: own.get(candidate, cases[:0]) for candidate in study.facts}
