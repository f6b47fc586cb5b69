"""The second half of the notebook: `audit.py` fitted to one study, and the result that it checks."""

import hashlib
import io
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import getsource
from pprint import pformat
from typing import Any, NamedTuple

import pandas as pd

from scorecard.base.columns import ERRORED
from scorecard.base.precision import significant
from scorecard.exports.notebook import audit, pair_cells
from scorecard.exports.notebook.cells import NotebookCell, code, prose
from scorecard.gates.kinds.limit import LimitGate
from scorecard.measuring.win_rates import opponent_of
from scorecard.metrics.metric import Metric
from scorecard.readers.cells.errors import TIMEOUT
from scorecard.selection.outcome import Outcome
from scorecard.selection.trial_tables import value_titles, whole_table
from scorecard.study.study import Study

_FROM_THE_FILES = "pandas reads the trials from the study's own files, so nothing here passes through Scorecard."
_FROM_THE_TABLE = (
    "pandas reads the trials from the table that this notebook carries. Scorecard wrote it from the original files, "
    "which is one step that you take on trust: ask their owner to compare some rows."
)
_FROM_SCORECARD = (
    "These files need more than `read_csv`: a tool's format, or a mapping in the plan. So the table is Scorecard's "
    "reading of them, which is one step that you take on trust: compare some rows with the files."
)
_OF_SUMMARIES = (
    " Here each row is a summary of one candidate's run, so its figures are taken as they stand. Scorecard has already "
    "divided any totals by the count of cases."
)
_IN_QUESTION = "\n\nWhich figures an open question leaves unverified is taken as recorded, under `in_question`."
_CHECK = """\
now = digests(FOLDER)
faults = [f"files: {name} has changed" for name, digest in RECORDED["files"].items() if now.get(name) != digest]
faults += [f"files: {name} was added" for name in now if name not in RECORDED["files"]]
faults += differences("figures", figures, RECORDED["figures"], rel_tol=1e-9)
faults += differences("scores", scores, RECORDED["scores"], abs_tol=5.1e-7)  # recorded at 6 decimals
if sorted(frontier) != RECORDED["frontier"]:
    faults.append(f"frontier: found {frontier}, recorded as {RECORDED['frontier']}")
if faults:
    raise ValueError("The audit failed.\\n" + "\\n".join(faults))
print(f"The audit holds. Checked: files {len(now)}, figures {figures.size}, scores {scores.size}, and the frontier.")"""


class _Reading(NamedTuple):
    about: str
    definition: str
    table: str  # an expression
    columns: audit.Settings


def audit_cells(outcome: Outcome, carried: Study, files: dict[str, bytes]) -> Iterator[NotebookCell]:
    """`files` are those in the notebook's folder, the plan first, and `carried` is the study that they give."""
    rules = outcome.rules
    yield prose(
        "## Check it without us\n\nThe rest of this notebook works the result out again in plain pandas, and stops "
        "with an error if it differs from the recorded one. To see that, change a trial in the study's folder and run "
        "all cells again.\n\n### The rules\n\nCompare them with the plan in that folder."
    )
    yield code(
        "import hashlib\nimport json\nimport math\nimport re\nfrom collections.abc import Callable",
        "from fractions import Fraction\nfrom typing import Any\n",
        "Settings = dict[str, Any]",
        _constant("METRICS", {name: _settings(outcome.study, metric) for name, metric in rules.metrics.items()}),
        _constant("SCENARIOS", {name: {k: w for k, w in own.items() if w} for name, own in rules.scenarios.items()}),
    )
    if outcome.study.pairs:
        yield from pair_cells.win_rate_cells(carried, files)
    if not outcome.study.pairs or outcome.study.pairs.singles:
        yield from _figure_cells(outcome, carried, files)
    if outcome.study.pairs:
        yield pair_cells.all_figures(outcome.study.pairs)
    yield from _closing_cells(outcome, files)


def _figure_cells(outcome: Outcome, carried: Study, files: dict[str, bytes]) -> Iterator[NotebookCell]:
    rules, reading = outcome.rules, _reading(*pair_cells.without_pairs(carried, files))
    table, metrics = pair_cells.of_single_trials(reading.table, outcome.study)
    yield prose(f"### The trials\n\n{reading.about}{_OF_SUMMARIES if outcome.study.summaries else ''}")
    steps = dict(_choice_of_trials(outcome.study))
    yield code(
        reading.definition + _sources(audit.split, *steps),
        _constant("COLUMNS", reading.columns),
        f"trials, values = split({table}, COLUMNS)",
        *steps.values(),
        'values.set_axis(trials["candidate"])' if outcome.study.summaries else 'trials.groupby("candidate").size()',
    )
    formulas = dict.fromkeys(_formula(each) for each in rules.metrics.values() if not each.aggregate.reads_pairs)
    judges_own: list[Callable[..., float]] = [audit.of_one_column] if rules.checked_metrics else []
    named = ", ".join(f"{each.__name__!r}: {each.__name__}" for each in formulas)
    yield prose("### The figures" + _IN_QUESTION * bool(outcome.study.questions))
    yield code(
        _sources(*dict.fromkeys([audit.statistic, *judges_own, *formulas]), audit.in_its_unit, audit.figures_of),
        f"figures = figures_of(trials, values, {metrics}, {{{named}}})\nfigures",
    )


def _choice_of_trials(study: Study) -> Iterator[tuple[Callable[..., pd.DataFrame], str]]:
    """Each function that leaves some out, with the code that calls it."""
    if study.rules.coverage == "common-cases":
        yield audit.on_common_cases, f"trials = on_common_cases(trials, {study.rules.min_coverage!r})"
    if rounds := study.rounds:
        cases = _constant("CASES", list(map(study.case_called, rounds.schedule.cases)))
        run = {name: rounds.schedule.cases_through(rounds.last_of(name)) for name in study.facts}
        call = "trials = in_their_rounds(trials, CASES, CASES_RUN)  # who was stopped when is taken as recorded"
        yield audit.in_their_rounds, f"{cases}\n{_constant('CASES_RUN', run)}\n{call}"
        if rounds.turns.spare_repeats:
            yield (
                audit.first_repeats,
                f'trials = first_repeats(trials, result.trials["trial"], {rounds.schedule.repeats})',
            )


def _closing_cells(outcome: Outcome, files: dict[str, bytes]) -> Iterator[NotebookCell]:
    yield prose(
        "### Eligibility, scores and the frontier\n\nThe limits on metrics are applied again. The other gates, such as "
        "evidence, coverage, must-pass cases, slices and margins, are taken as recorded: see the gates above."
    )
    yield code(
        _sources(audit.within_limits, audit.scores_of, audit.frontier_of),
        _constant("OUT_ON_OTHER_GATES", _out_on_other_gates(outcome)),
        'eligible = within_limits(figures, METRICS).drop(OUT_ON_OTHER_GATES, errors="ignore")',
        "frontier = frontier_of(eligible, METRICS)\nscores = scores_of(eligible, METRICS, SCENARIOS)\nscores",
    )
    yield prose("### The check\n\nFirst the result as it was recorded when this notebook was written.")
    yield code(_constant("RECORDED", _recorded(outcome, files)))
    yield code(_sources(audit.digests, audit.differences), _CHECK)


def _sources(*functions: Callable[..., Any]) -> str:
    return "".join(f"{getsource(each)}\n\n" for each in functions)[:-1]


def _constant(name: str, value: object) -> str:
    return f"{name} = {pformat(value, width=100, sort_dicts=False)}".replace("\n", "\n" + " " * (len(name) + 3))


def _formula(metric: Metric) -> Callable[..., float]:
    if metric.aggregate.repeats:
        return audit.of_repeats
    if metric.checked_by:
        return audit.of_a_checked_judge
    return audit.of_two_totals if metric.per else audit.of_one_column


def _settings(study: Study, metric: Metric) -> audit.Settings:
    rules, in_question = study.rules, sorted(study.questioned_on(metric))
    limits = {"min": metric.min, "max": metric.max}
    return {
        **(
            {"against": opponent_of(metric)} if metric.aggregate.reads_pairs else {"formula": _formula(metric).__name__}
        ),
        "column": metric.written.column,
        **({"factor": metric.factor} if metric.factor != 1 else {}),
        **({"per": metric.per} if metric.per else {"aggregate": metric.aggregate.name}),
        **({"checked_by": metric.checked_by} if metric.checked_by else {}),
        "better": metric.better,
        **{key: significant(limit) for key, limit in limits.items() if limit is not None},
        **({"scale": tuple(metric.scoring_scale)} if metric.scoring_scale else {}),
        "missing": metric.missing,
        "pareto": metric.pareto,
        "needed": bool(metric.limits or metric.pareto or rules.is_weighted(metric)),
        "may_be_negative": metric.reaches_below_zero,
        "waits": metric.waits and metric.written.column in study.timeouts,
        **({"in_question": in_question} if in_question else {}),
    }


def _out_on_other_gates(outcome: Outcome) -> list[str]:
    return [
        name
        for name in outcome.ineligible
        if any(not isinstance(result.gate, LimitGate) for result in outcome.failures(name))
    ]


def _recorded(outcome: Outcome, files: dict[str, bytes]) -> audit.Settings:
    return {
        "files": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
        "figures": {
            candidate: {name: None if math.isnan(figure) else significant(figure) for name, figure in own.items()}
            for candidate, own in outcome.figures.to_dict("index").items()
        },
        "scores": {
            candidate: {name: float(each.ranking["score"][candidate]) for name, each in outcome.scenarios.items()}
            for candidate in outcome.eligible
        },
        "frontier": sorted(outcome.frontier),
    }


def _reading(study: Study, files: dict[str, bytes]) -> _Reading:
    """pandas reads the files itself, wherever that gives the very table that Scorecard read."""
    values = {name: title for name, title in value_titles(study).items() if name in study.rules.written_columns}
    columns = {
        "candidate": "candidate",
        "case": "candidate" if study.summaries else "case",  # a summary's one row for each
        "error": "error",
        "timeout": _timeout(study),
        "values": values,
    }
    with suppress(LookupError, ValueError, TypeError):
        table, reading = _plain_reading(study, files)
        if _in_order(table, reading.columns).equals(_in_order(whole_table(study), columns)):
            return reading
    return _Reading(_FROM_SCORECARD, "", "result.trials", columns)


def _plain_reading(study: Study, files: dict[str, bytes]) -> tuple[pd.DataFrame, _Reading]:
    own, *names = files
    if study.rounds and study.rounds.turns.spare_repeats:
        raise ValueError("the trials' ids say which count")
    if study.plan is None:
        values: dict[str, str | None] = {name: name for name in study.values.columns}
        columns: audit.Settings = {
            "candidate": "id",
            "case": "case_id",
            "error": None,
            "timeout": None,
            "values": values,
        }
        table = f"fixture_table((FOLDER / {own!r}).read_bytes())"
        return audit.fixture_table(files[own]), _Reading(
            _FROM_THE_FILES, _sources(audit.fixture_table) + "\n", table, columns
        )
    if not all(name.lower().endswith(".csv") for name in names):
        raise ValueError("not all are CSV")
    source = study.plan.trials[0]
    error = source.columns.error
    columns = {
        "candidate": source.columns.of("candidate")[0],
        "case": source.columns.of("candidate" if source.summary else "case")[0],
        "error": error,
        "timeout": _timeout(study),
        "values": {
            name: None if error and name == ERRORED else source.column_of(name) for name in study.rules.written_columns
        },
    }
    table = f"csv_table([FOLDER / name for name in {names!r}])"
    read = audit.csv_table([io.BytesIO(files[name]) for name in names])
    about = _FROM_THE_TABLE if source.copy_of else _FROM_THE_FILES
    return read, _Reading(about, _sources(audit.csv_table) + "\n", table, columns)


def _timeout(study: Study) -> str | None:
    """The pattern of the errors that are timeouts, if one lacks a duration. Their messages may quote anything."""
    return TIMEOUT if study.timeouts else None


def _in_order(table: pd.DataFrame, columns: audit.Settings) -> pd.DataFrame:
    trials, values = audit.split(table, columns)
    rows = pd.concat([trials.drop(columns="unit").astype("str"), values.sort_index(axis="columns")], axis="columns")
    rows = rows.set_axis(range(rows.shape[1]), axis="columns")
    return rows.sort_values(list(rows.columns), ignore_index=True)
