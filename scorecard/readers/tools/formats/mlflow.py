"""MLflow's traces with their assessments: one as JSON on each line, or a table of `evaluate` or `search_traces`."""

from collections import defaultdict
from typing import Any

from scorecard.base.errors import refusal
from scorecard.base.notices import remarks
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.tools.additions import is_a_note, refuse_totals
from scorecard.readers.tools.cases import name_cases
from scorecard.readers.tools.directions import scores_given, senses_by_name
from scorecard.readers.tools.formats.mlflow_trace import Trace, read_trace
from scorecard.readers.tools.json_fields import as_id, at, mapping, short_values
from scorecard.readers.tools.python_repr import read_repr
from scorecard.readers.tools.records import (
    Record,
    first_json_row,
    is_left_to_tables,
    json_records,
    table_records,
    unpacked,
)
from scorecard.readers.tools.run import Run, file_setting

FORMAT = "mlflow"
SUFFIXES = (".csv", ".json", ".jsonl")

TOOL = "MLflow"
_TITLES = ("trace_id", "state", "execution_duration")
_NESTED = ("trace_metadata", "tags", "spans", "assessments")
_FIELDS = frozenset({*_TITLES, *_NESTED, "trace", "client_request_id", "request_time", "request", "response"})
_AS_JSON = "Save each trace with Trace.to_json(), one on each line."


def matches(content: Content) -> bool:
    """Not a table to which someone added a model or the like, since that would be lost here."""
    if is_left_to_tables(content, FORMAT):
        return False
    if _is_a_trace(first_json_row(content)):
        return True
    titles = rows[0].fields.keys() if (rows := table_records(content, _TITLES)) else set[str]()
    is_whole = "trace" in titles or {*_NESTED, "request"} <= titles
    return is_whole and all(is_a_note(title, rows) for title in _added(rows[0]))


def _added(row: Record) -> dict[str, Any]:
    return {title: cell for title, cell in row.fields.items() if title not in _FIELDS and "/" not in title}


def _is_a_trace(value: Any) -> bool:
    return {"trace_id", "state"} <= mapping(at(value, "info")).keys()


def read(content: Content) -> ToolFile:
    if _is_a_trace(first_json_row(content)):
        traces = [read_trace(row, {}) for row in json_records(content)]
    else:
        refuse_totals(rows := table_records(content, _TITLES))
        traces = [read_trace(_trace_in(row), row.fields) for row in rows]
        for trace, row in zip(traces, rows, strict=True):
            trace.trial.metadata |= short_values(_added(row))
    by_run: dict[str, list[Trace]] = defaultdict(list)
    for trace in (trace for trace in traces if not trace.is_of_a_scorer):
        by_run[trace.run].append(trace)
    groups = [group for _, own in sorted(by_run.items()) for group in _by_model(content.name, own)]
    if not groups:
        raise refusal(content.name, "it holds only the traces of scorers. Export those of the evaluated model.")
    return ToolFile([_run(content, group) for group in groups], content.notices)


def _trace_in(row: Record) -> Record:
    """The column `trace` holds all of it as JSON. Without that, the other columns do, as Python prints them."""
    if _is_a_trace(trace := unpacked(row.get("trace"))):
        return Record(f"{row.place}, trace", trace)
    if not set(_NESTED) <= row.fields.keys():
        raise row.wrong("trace", "a whole trace as JSON")
    cells = {key: unpacked(row.get(key)) for key in _NESTED}
    for key, cell in cells.items():
        cells[key] = read_repr(f"{row.place}, {key}", cell, _AS_JSON) if isinstance(cell, str) else cell
    info = row.fields | cells | {"execution_duration_ms": row.amount("execution_duration")}
    return Record(row.place, {"info": info, "data": {"spans": cells["spans"]}})


def _by_model(file: str, traces: list[Trace]) -> list[list[Trace]]:
    """A run that calls several models is one candidate, unless they answered the same requests."""
    answered = defaultdict(set)
    for trace in (trace for trace in traces if trace.model and not trace.trial.error):
        answered[trace.trial.question].add(trace.model)
    if all(len(models) == 1 for models in answered.values()):
        return [traces]
    groups = defaultdict(list)
    for trace in traces:
        groups[trace.model].append(trace)
    if not groups.keys() <= set[str]().union(*answered.values()):
        message = "several models answered the same requests in one run, and some traces name none of them."
        raise refusal(file, f"{message} Evaluate each model in a run of its own.")
    return [group for _, group in sorted(groups.items())]


def _run(content: Content, traces: list[Trace]) -> Run:
    finished = sorted((trace for trace in traces if trace.is_finished), key=lambda trace: trace.trial.record)
    trials = [trace.trial for trace in finished]
    name_cases(trials)
    # A failed call may name the model as it was asked for, and an answer with its version.
    models = {trace.model for trace in traces if not trace.trial.error} - {""} or {trace.model for trace in traces}
    model = " + ".join(sorted({name for each in models for name in each.split(" + ")} - {""}))
    scores = scores_given(trials)
    ratings = {name for trace in traces for name in trace.ratings}
    numbers = {name for trace in traces for name in trace.numbers}
    return Run(
        tool=TOOL,
        file=content.name,
        name=as_id(model or content.stem),
        is_named_by_file=not model,
        trials=trials,
        rows=len(traces),
        skipped=[remarks.CANCELLED] * (len(traces) - len(finished)),
        # No prompt or setting is on record, so two runs of one model may be rivals.
        loose_settings={"run": run[:8]} if (run := traces[0].run) else file_setting(content.name),
        senses=senses_by_name(scores - ratings),  # `yes` is a pass, whatever the scorer is called
        graded=numbers if scores - numbers else set(),
    )
