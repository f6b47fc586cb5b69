"""The public functions and the result that they give. Import them from `scorecard`."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import ValidationError

from scorecard.base.errors import refusal
from scorecard.base.files.writing import OutputKind, check_not_an_input, write_output
from scorecard.document.blocks import Document
from scorecard.exports.contents import analysis_report, result_of
from scorecard.loading import AS_A_DICT, as_a_file, load_dict, load_path, locate
from scorecard.plan.checklist import DROPPED, Checklist, CheckRecord, from_verdicts
from scorecard.plan.rules import BASELINE
from scorecard.selection.outcome import Outcome, select
from scorecard.selection.records.candidates import GateRecord, gate_record, reported_metrics
from scorecard.selection.records.result import as_record
from scorecard.selection.trial_tables import whole_table
from scorecard.selection.what_if import read_what_if
from scorecard.study.study import Study

if TYPE_CHECKING:  # the analysis is imported on first use, so that only evaluating does not pay for it
    from scorecard.confidence.study_analysis import StudyAnalysis
    from scorecard.governance.release.decision.state import DecisionState
    from scorecard.workspace.background import Dashboard

_CHECKS = 'the list "checks" that scorecard check --format json prints'


class Result:
    """What `evaluate` found. It shows itself as the brief; each attribute gives a fresh copy."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each candidate, eligible or not, with the `metrics` of the JSON result. NaN is unverified."""
        rows = {name: reported_metrics(self._outcome, name) for name in self._outcome.candidates}
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("candidate")
        return table.astype(dict.fromkeys(self._outcome.rules.metrics, float))

    @property
    def gates(self) -> pd.DataFrame:
        """A row for each candidate and gate: candidate, gate, status, codes, observed, limit, reason."""
        results = (result for own in self._outcome.gates.values() for result in own)
        rows = [{"candidate": result.candidate, **gate_record(result).as_json()} for result in results]
        return pd.DataFrame(rows, columns=["candidate", *GateRecord.model_fields], dtype=object)

    @property
    def rankings(self) -> pd.DataFrame:
        """A row for each scenario and eligible candidate: scenario, rank, candidate, score, pareto."""
        rows = [
            (scenario.name, rank, candidate, score, not self._outcome.dominated_by[candidate])
            for scenario in self._outcome.scenarios.values()
            for candidate, rank, score in scenario.ranking.itertuples()
        ]
        return pd.DataFrame(rows, columns=["scenario", "rank", "candidate", "score", "pareto"])

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each trial as it was read: candidate, case, trial, error, the slices, and what the metrics read."""
        return whole_table(self._outcome.study)

    def to_dict(self) -> dict[str, Any]:
        """The JSON result, as `scorecard evaluate --format json` prints it."""
        return as_record(self._outcome).as_json()

    @cached_property
    def _report(self) -> Document:
        return result_of(self._outcome)

    def _repr_html_(self) -> str:
        return _as_html(self._report)

    def __repr__(self) -> str:
        from scorecard.document.terminal import as_plain_text

        return as_plain_text(self._report)


class Analysis:
    """What `analyze` found. It shows itself as tables."""

    def __init__(self, found: "StudyAnalysis") -> None:
        self._found = found

    @property
    def verdict(self) -> str | None:
        """Under the baseline: clear_lead, too_close, too_few_cases or untested. None with fewer than two eligible."""
        return self._found.uncertainty.races[BASELINE].verdict

    @property
    def intervals(self) -> pd.DataFrame:
        """A row for each candidate and metric: candidate, metric, value, low, high. NaN where there is no range."""
        record = self.to_dict()
        rows = [
            (each["id"], metric, figure["value"], *(figure["interval"] or (None, None)))
            for each in (*record["eligible"], *record["ineligible"])
            for metric, figure in each["metrics"].items()
        ]
        table = pd.DataFrame(rows, columns=["candidate", "metric", "value", "low", "high"])
        return table.astype(dict.fromkeys(("value", "low", "high"), float))

    @property
    def tipping_points(self) -> pd.DataFrame:
        """A row for each scenario and metric: scenario, metric, weight, low, high, and who wins below and above."""
        rows = [
            {"scenario": own["name"], **each} for own in self.to_dict()["scenarios"] for each in own["tipping_points"]
        ]
        return pd.DataFrame(rows, columns=["scenario", "metric", "weight", "low", "high", "below", "above"])

    def to_dict(self) -> dict[str, Any]:
        """The JSON analysis, as `scorecard analyze --format json` prints it."""
        from scorecard.confidence.records import analysis

        return analysis.as_record(self._found).as_json()

    def _report(self) -> Document:
        return analysis_report(self._found)

    def _repr_html_(self) -> str:
        return _as_html(self._report())

    def __repr__(self) -> str:
        from scorecard.document.terminal import as_plain_text

        return as_plain_text(self._report())


def _as_html(document: Document) -> str:
    from scorecard.document.html import for_a_notebook

    return for_a_notebook(document)


def load(
    path: str | os.PathLike[str] | Mapping[str, Any],
    *,
    trials: pd.DataFrame | None = None,
    ledger: str | os.PathLike[str] | None = None,
    checks: Sequence[Mapping[str, Any]] | None = None,
) -> Study:
    """Read and check a fixture or a plan, by its path or as a dict. `trials` takes the place of the plan's files.

    The results of the plan's checks come from `ledger`, or from `checks` as `scorecard check` prints them. With
    neither, they are unverified.

    Raises `ScorecardError` with every fault found.
    """
    source = path if isinstance(path, Mapping) else _as_path(path, "of a fixture or a plan, or a plan as a dict")
    _check_is_a_frame(trials)
    if ledger is not None and checks is not None:
        raise refusal("checks", "the ledger has the results of the checks too. Give one of the two.")
    study = load_dict(source, trials) if isinstance(source, Mapping) else load_path(source, trials)
    if checks is not None:
        return replace(study, on_record=_handed_in(study, checks))
    if ledger is not None:
        from scorecard.governance.checklist.state import with_checklist
        from scorecard.governance.ledger.store import Ledger

        chosen = Ledger(_as_path(ledger, "of a ledger"))
        chosen.check_exists()
        return replace(with_checklist(study, chosen), ledger=chosen.path.absolute())
    return study


def _check_is_a_frame(trials: object) -> None:
    if trials is not None and not isinstance(trials, pd.DataFrame):
        raise refusal("trials", f"found a {type(trials).__name__}, expected a pandas DataFrame.")


def next_trials(plan: str | os.PathLike[str] | Mapping[str, Any], trials: pd.DataFrame | None = None) -> pd.DataFrame:
    """The trials to run now under `coverage: rounds`: candidate, case and trial. Empty when nothing is left.

    `trials` takes the place of the plan's files, which need not exist yet.
    """
    from scorecard.planning.next_trials import next_of

    _check_is_a_frame(trials)
    if not isinstance(plan, Mapping):
        return next_of(*locate(_as_path(plan, "of a plan, or a plan as a dict")), trials).rounds.due
    with as_a_file(plan) as (file, beside):
        return next_of(file, beside, trials).rounds.due


def _handed_in(study: Study, checks: Sequence[Mapping[str, Any]]) -> Checklist:
    results = []
    try:
        for row in checks:
            results.append(CheckRecord.model_validate({**row, "evidence": {}}).as_result())
    except ValidationError as error:
        fault = error.errors()[0]
        where = f"entry {len(results) + 1}, {fault['loc'][0]}"
        raise refusal("checks", f"{where}: {fault['msg'].lower()}. Give {_CHECKS}.") from None
    except TypeError:
        raise refusal("checks", f"expected {_CHECKS}.") from None
    verdicts = {result.key: result.verdict for result in results}
    note = "The results of the checks were handed in by the program that loaded this study, not read from a ledger."
    found = from_verdicts(study.rules.protocol, list(study.facts), verdicts, [note])
    dropped = {each.check.id: each for each in results if each.verdict.code == DROPPED}.values()
    kept = [each._replace(candidate=name) for each in dropped for name in (study.facts if each.candidate else [None])]
    return replace(found, results=[*found.results, *kept])


def evaluate(
    study: Study,
    *,
    as_of: date | str | None = None,
    weights: Mapping[str, float] | None = None,
    limits: Mapping[str, Mapping[str, float | None]] | None = None,
    cost_factors: Mapping[str, float] | None = None,
) -> Result:
    """Apply the gates, score the eligible, and find the frontier and each scenario's winners.

    The keywords are what-ifs: another date for the evidence, other baseline weights in any proportion, other limits
    such as `{"avg_cost_usd": {"max": 0.8}}`, and a factor on a candidate's cost.
    """
    return Result(_select(study, as_of=as_of, weights=weights, limits=limits, cost_factors=cost_factors))


def analyze(
    study: Study,
    *,
    as_of: date | str | None = None,
    weights: Mapping[str, float] | None = None,
    limits: Mapping[str, Mapping[str, float | None]] | None = None,
    cost_factors: Mapping[str, float] | None = None,
) -> Analysis:
    """Say whether the lead is more than chance, and how far the weights must move to change the winner."""
    from scorecard.base import progress
    from scorecard.confidence.study_analysis import analysis_of

    outcome = _select(study, as_of=as_of, weights=weights, limits=limits, cost_factors=cost_factors)
    with progress.on_stderr() as tell:
        return Analysis(analysis_of(outcome, tell))


def compare(
    study: Study,
    a: str,
    b: str,
    *,
    as_of: date | str | None = None,
    weights: Mapping[str, float] | None = None,
    limits: Mapping[str, Mapping[str, float | None]] | None = None,
    cost_factors: Mapping[str, float] | None = None,
) -> dict[str, Any]:
    """Two candidates side by side and case by case, as `scorecard compare --format json` prints it."""
    from scorecard.confidence.records import comparison
    from scorecard.confidence.report.comparison import of_pair

    outcome = _select(study, as_of=as_of, weights=weights, limits=limits, cost_factors=cost_factors)
    return comparison.as_record(of_pair(outcome, ("a", str(a)), ("b", str(b)))).as_json()


def export(
    study: Study,
    path: str | os.PathLike[str],
    *,
    as_of: date | str | None = None,
    weights: Mapping[str, float] | None = None,
    limits: Mapping[str, Mapping[str, float | None]] | None = None,
    cost_factors: Mapping[str, float] | None = None,
    force: bool = False,
) -> None:
    """Write a report (.html), a notebook (.ipynb), a workbook (.xlsx), a memo (.md), slides (.pptx), the result (.json)
    or the study (.zip), by the end of the name.

    It replaces only an earlier export that is unchanged, unless `force` is true.
    """
    from scorecard.base import progress
    from scorecard.confidence.study_analysis import analysis_of
    from scorecard.exports.formats import format_of
    from scorecard.exports.without_texts import dossier_of
    from scorecard.sharing.renaming import with_files

    output = _as_path(path, "to write to")
    chosen = format_of(output)
    outcome = _select(study, as_of=as_of, weights=weights, limits=limits, cost_factors=cost_factors)
    if outcome.what_if.changes_the_study and output.suffix.lower() == ".zip":
        raise refusal(output.name, "a zipped study holds what its plan declares. Leave out the what-if.")
    check_not_an_input(output, [*study.paths_read, *filter(None, [study.ledger])])
    with progress.on_stderr() as tell:
        analysis = partial(analysis_of, outcome, tell)
        data = chosen.make(dossier_of(outcome, analysis, partial(with_files, study), partial(_decided, study)))
    write_output(output, data, OutputKind.EXPORT, force=force)


def propose(
    results: pd.DataFrame | str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *,
    success: str | Sequence[str] = (),
    sheet: str | Sequence[str] = (),
    answers: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The plan that `scorecard init` would write, for a DataFrame or for files and folders of results.

    What it assumed, and what is left for you to settle, goes to standard error.
    """
    from scorecard.importing import first_plan

    choices = first_plan.Choices(
        _as_list(success), _as_list(sheet), first_plan.checked_answers(answers or {}, "answers")
    )
    if isinstance(results, pd.DataFrame):
        proposed = first_plan.for_frame(results, choices)
    else:
        paths = [_as_path(each, "of results, or a DataFrame") for each in _as_list(results)]
        proposed = first_plan.for_paths(paths, Path(AS_A_DICT), choices)
    print(*proposed.report("Before you evaluate this plan:"), sep="\n", file=sys.stderr)
    return proposed.plan


def ui(study: Study) -> "Dashboard":
    """Open the dashboard on the study, in a browser. It runs beside this program, until that ends or calls again."""
    from scorecard.workspace.background import start_dashboard

    return start_dashboard(_checked(study))


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _decided(study: Study) -> "DecisionState | None":
    from scorecard.governance.ledger.governed_study import govern
    from scorecard.governance.ledger.store import Ledger
    from scorecard.governance.release.decision.state import read_decision_state

    if study.ledger is None:
        return None
    return read_decision_state(govern(study, Ledger(study.ledger)))


def _as_path(path: object, what: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise refusal("path", f"found a {type(path).__name__}, expected the path {what}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on an unknown user)


def _checked(study: object) -> Study:
    if not isinstance(study, Study):
        raise refusal("study", f"found a {type(study).__name__}, expected what scorecard.load returns.")
    return study


def _select(study: Study, **what_if: object) -> Outcome:
    tried = read_what_if(_checked(study), what_if)
    return select(study).trying(tried)
