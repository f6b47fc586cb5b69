"""The gate on cases that may never fail. It counts every trial, even of a case that the comparison leaves out."""

import pandas as pd

from scorecard.base.wording import count, near_match, quoted, series
from scorecard.gates.gate import Gate, decided, unverified
from scorecard.metrics.metric import ERRORED
from scorecard.study.study import Study

MUST_PASS = "must_pass"
_NAMED = 5


def must_pass_trials(study: Study) -> pd.DataFrame:
    """The trials of those cases: `candidate`, `case`, whether each `failed`, and whether it is `unscored`."""
    trials = study.trials[study.trials["case"].isin(study.must_pass)]
    success = study.rules.success
    values = study.values.loc[trials.index, success.column]
    if success.missing == 0:  # a plan may say that no value is a failure, but never that it is a pass
        values = values.fillna(0)
    errored = trials[ERRORED]
    return trials[["candidate", "case"]].assign(failed=errored | (values == 0), unscored=values.isna() & ~errored)


def must_pass_gates(study: Study) -> dict[str, Gate]:
    if not study.must_pass:
        return {}
    by_case = must_pass_trials(study).groupby(["candidate", "case"], observed=True)
    cases = by_case.agg(failed=("failed", "sum"), unscored=("unscored", "any"), trials=("failed", "size")).reset_index()
    own = {str(candidate): rows for candidate, rows in cases.groupby("candidate", observed=True)}
    hint = _mistyped(study)
    return {candidate: _gate(study, own.get(candidate, cases[:0]), hint) for candidate in study.facts}


def _gate(study: Study, cases: pd.DataFrame, hint: str) -> Gate:
    ran, column = set(cases["case"]), study.rules.success.column
    doubts = {
        "no trial": [case for case in study.must_pass if case not in ran],
        f"a trial with no value for {column}": list(cases.loc[cases["unscored"], "case"]),
    }
    doubt = " ".join(f"There is {what} in {_named(names)}." for what, names in doubts.items() if names) + hint
    failed = cases[cases["failed"] > 0]
    if len(failed):
        shares = [
            f"{case} ({times:,} of {count(trials, 'trial')})"
            for case, times, trials in zip(failed["case"], failed["failed"], failed["trials"], strict=True)
        ]
        codes = [f"must_pass_failed:{case}" for case in failed["case"]]
        return decided(MUST_PASS, codes, len(failed), 0, f"It fails {_named(shares)}. {doubt}".strip())
    if doubt:
        return unverified(MUST_PASS, 0, doubt)
    return decided(MUST_PASS, [], 0, 0, f"On {column}, it passes every trial of {_named(list(study.must_pass))}.")


def _named(cases: list[str]) -> str:
    return (
        f"the must-pass case {cases[0]}"
        if len(cases) == 1
        else f"{len(cases):,} must-pass cases: {series(cases, most=_NAMED)}"
    )


def _mistyped(study: Study) -> str:
    known = study.trials["case"].cat.categories
    strange = next((case for case in study.must_pass if case not in known), None)
    if strange is None:
        return ""
    match = near_match(strange, known[:20_000])
    hint = f" The nearest id is {quoted(match)}." if match else ""
    return f" No candidate has a trial of {quoted(strange)}: check that it is not excluded or mistyped.{hint}"
