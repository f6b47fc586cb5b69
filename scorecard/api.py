"""The public functions and the result that they give. Import them from `scorecard`."""

import copy
import os
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from scorecard.reports import html, record
from scorecard.reports.report import report_of
from scorecard.selection.gate import Gate
from scorecard.selection.outcome import Outcome, select
from scorecard.sources.load import load_path
from scorecard.study.dates import parse_date
from scorecard.study.errors import refusal
from scorecard.study.rules import BASELINE
from scorecard.study.study import Study

if TYPE_CHECKING:  # the analysis is imported on first use, so that only evaluating does not pay for it
    from scorecard.analysis.findings import Findings
    from scorecard.reports.report import Report


class Result:
    """What `evaluate` found. It shows itself as a table; each attribute gives a fresh copy."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each candidate, eligible or not, with the `metrics` of the JSON result. NaN is unverified."""
        rows = {name: record.reported_metrics(self._outcome, name) for name in self._outcome.candidates}
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("candidate")
        return table.astype(dict.fromkeys(self._outcome.rules.metrics, float))

    @property
    def gates(self) -> pd.DataFrame:
        """A row for each candidate and gate: candidate, gate, status, codes, observed, limit, reason."""
        rows = [(name, *copy.deepcopy(gate)) for name, gates in self._outcome.gates.items() for gate in gates]
        return pd.DataFrame(rows, columns=["candidate", *Gate._fields], dtype=object)

    @property
    def rankings(self) -> pd.DataFrame:
        """A row for each scenario and eligible candidate: scenario, rank, candidate, score, pareto."""
        rows = [
            (scenario.name, rank, candidate, score, not self._outcome.dominated_by[candidate])
            for scenario in self._outcome.scenarios.values()
            for candidate, rank, score in scenario.ranking.itertuples()
        ]
        return pd.DataFrame(rows, columns=["scenario", "rank", "candidate", "score", "pareto"])

    def to_dict(self) -> dict[str, Any]:
        """The JSON result, as `scorecard evaluate --format json` prints it."""
        return record.as_record(self._outcome)

    def _repr_html_(self) -> str:
        return html.notebook_view(report_of(self._outcome))

    def __repr__(self) -> str:
        from scorecard.reports.terminal import as_plain_text

        return as_plain_text(report_of(self._outcome))


class Analysis:
    """What `analyze` found. It shows itself as tables."""

    def __init__(self, findings: "Findings") -> None:
        self._findings = findings

    @property
    def verdict(self) -> str | None:
        """Under the baseline weights: clear_lead, too_close or too_few_cases. None with fewer than two eligible."""
        return self._findings.uncertainty.races[BASELINE].verdict

    def to_dict(self) -> dict[str, Any]:
        """The JSON analysis, as `scorecard analyze --format json` prints it."""
        from scorecard.reports import analysis_record

        return analysis_record.as_record(self._findings)

    def _report(self) -> "Report":
        from scorecard.reports import analysis_report

        return analysis_report.report_of(self._findings)

    def _repr_html_(self) -> str:
        return html.notebook_view(self._report())

    def __repr__(self) -> str:
        from scorecard.reports.terminal import as_plain_text

        return as_plain_text(self._report())


def load(path: str | os.PathLike[str], *, trials: pd.DataFrame | None = None) -> Study:
    """Read and check a fixture or a plan. `trials` takes the place of the plan's files.

    Raises `ScorecardError` with every fault found.
    """
    if not isinstance(path, str | os.PathLike):
        raise refusal("path", f"found a {type(path).__name__}, expected the path of a fixture or a plan.")
    if trials is not None and not isinstance(trials, pd.DataFrame):
        raise refusal("trials", f"found a {type(trials).__name__}, expected a pandas DataFrame.")
    return load_path(Path(os.path.expanduser(path)), trials)  # noqa: PTH111 (Path's raises on an unknown user)


def evaluate(study: Study, *, as_of: date | str | None = None) -> Result:
    """Apply the gates, score the eligible, and find the frontier and each scenario's winners.

    `as_of` is a what-if: it judges the evidence on another date than the study declares.
    """
    _check_is_a_study(study)
    try:
        day = None if as_of is None else parse_date(as_of.isoformat()[:10] if isinstance(as_of, date) else str(as_of))
    except ValueError as error:
        raise refusal("as_of", str(error)) from None
    return Result(select(study, day))


def analyze(study: Study) -> Analysis:
    """Say whether the lead is more than chance, and how far the weights must move to change the winner."""
    from scorecard.analysis.findings import findings_of
    from scorecard.reports import progress

    _check_is_a_study(study)
    with progress.on_stderr() as tell:
        return Analysis(findings_of(select(study), tell))


def _check_is_a_study(study: object) -> None:
    if not isinstance(study, Study):
        raise refusal("study", f"found a {type(study).__name__}, expected what scorecard.load returns.")
