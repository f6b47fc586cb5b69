"""An experiment downloaded from Phoenix, as JSON or CSV: a row for each example and repetition. It names no model."""

import base64
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from scorecard.base.errors import refusal
from scorecard.base.notices import remarks
from scorecard.base.wording import quoted
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.tools.additions import is_a_note, refuse_totals
from scorecard.readers.tools.directions import senses_by_name
from scorecard.readers.tools.json_fields import as_id, digest, short_values, text
from scorecard.readers.tools.records import (
    Record,
    as_score,
    is_blank,
    is_left_to_tables,
    is_verdict,
    table_records,
    unpacked,
)
from scorecard.readers.tools.run import Direction, Run, Trial, file_setting, token_classes

FORMAT = "phoenix"
SUFFIXES = (".csv", ".json")

TOOL = "Phoenix"
_TITLES = ("example_id", "repetition_number", "reference_output")
_FIELDS = frozenset(
    {*_TITLES, "input", "output", "metadata", "error", "latency_ms", "start_time", "end_time", "trace_id"}
    | {"prompt_token_count", "completion_token_count", "annotations"}
)
_ANNOTATION = re.compile(
    r"annotation_(.+)_(label|score|explanation|metadata|annotator_kind|trace_id|error|start_time|end_time)"
)
_FAULTS = ("hallucinated", "toxic")
_NO_FAULTS = ("factual", "grounded", "non-toxic")
_MODELS = ("LLM", "DECISION", "AGENT")  # kinds of annotator, beside CODE and HUMAN
_NEITHER_GOOD_NOR_BAD = "refusal"


def matches(content: Content) -> bool:
    """Not a table to which someone added a model or a cost, since those would be lost here."""
    if is_left_to_tables(content, FORMAT) or not (rows := table_records(content, _TITLES)):
        return False
    return all(is_a_note(title, rows) for title in _added(rows[0]))


def _added(row: Record) -> dict[str, Any]:
    return {title: cell for title, cell in row.fields.items() if not (title in _FIELDS or _ANNOTATION.fullmatch(title))}


def read(content: Content) -> ToolFile:
    refuse_totals(rows := table_records(content, _TITLES))
    trials: dict[tuple[str, str], Trial] = {}
    for row in rows:
        trial = _trial(row)
        if trials.setdefault((trial.case, trial.repeat), trial) is not trial:
            message = f"repetition {trial.repeat} of {quoted(trial.case)} stands twice."
            raise refusal(row.place, f"{message} Keep one experiment in each file.")
    run = Run(
        tool=TOOL,
        file=content.name,
        name=as_id(content.stem),
        is_named_by_file=True,
        trials=list(trials.values()),
        rows=len(rows),
        loose_settings=file_setting(content.name),
        senses=_senses([each for row in rows for each in _annotations(row).items()]),
        graded={_NEITHER_GOOD_NOR_BAD},
    )
    return ToolFile([run], content.notices)


def _annotations(row: Record) -> dict[str, Record]:
    """By their names as a table's titles spell them, so that both exports have the same scores."""
    columns: dict[str, dict[str, Any]] = defaultdict(dict)
    for title, cell in row.fields.items():
        if (parts := _ANNOTATION.fullmatch(title)) and not is_blank(cell):
            columns[parts[1]][parts[2]] = cell
    found = {name: Record(f"{row.place}, annotation {quoted(name)}", cells) for name, cells in columns.items()}
    for annotation in row.entries("annotations"):
        annotation.require("name")
        found["_".join(annotation.text("name").lower().split())] = annotation
    return {as_id(name): annotation for name, annotation in found.items()}


def _trial(row: Record) -> Trial:
    row.require("example_id", "repetition_number")
    case, repeat = _case(row.text("example_id").strip()), text(row.amount("repetition_number"))
    error = "" if is_blank(row.get("error")) else row.text("error")
    # The evaluators also run on a failed call, and may give its missing answer full marks.
    annotations = {} if error else _annotations(row)
    has_crashed = any(annotation.text("error") for annotation in annotations.values())
    began = row.text("trace_id").strip() or row.text("start_time").strip()
    return Trial(
        case=case,
        repeat=repeat,
        question=digest(unpacked(row.get("input"))),
        scores={name: _score(each) for name, each in annotations.items() if not _is_only_a_word(each)},
        judged=frozenset(name for name, each in annotations.items() if each.text("annotator_kind") in _MODELS),
        metadata=short_values(_added(row)) | short_values(unpacked(row.get("metadata"))),
        error=error,
        latency_ms=row.amount("latency_ms") or None,
        latency_source="latency_ms",
        tokens=token_classes(row.amount("prompt_token_count"), 0, row.amount("completion_token_count"), 0, 0),
        record=digest(case, repeat, began) if began else "",
        input=text(unpacked(row.get("input"))),
        output=row.text("output"),
        reason="\n".join(filter(None, (annotation.text("explanation") for annotation in annotations.values()))),
        remarks=[remarks.GRADER_FAILED] if has_crashed else [],
    )


def _case(example: str) -> str:
    """In base64, two ids may differ only in letter case."""
    with suppress(ValueError):
        if re.fullmatch(r"DatasetExample:[0-9]{1,20}", plain := base64.b64decode(example, validate=True).decode()):
            return plain
    return as_id(example)


def _is_only_a_word(annotation: Record) -> bool:
    return bool(annotation.text("label")) and _score(annotation) is None


def _score(annotation: Record) -> float | None:
    if annotation.text("error"):
        return None
    score, label = annotation.score("score"), annotation.get("label")
    return as_score(label) if score is None and is_verdict(label) else score


def _senses(annotations: list[tuple[str, Record]]) -> dict[str, Direction]:
    """A label shows which way its score runs, which an evaluator's name only suggests."""
    senses = senses_by_name(name for name, each in annotations if _score(each) is not None)
    for name, annotation in annotations:
        label, score = annotation.text("label").lower(), annotation.score("score")
        if label in (*_FAULTS, *_NO_FAULTS) and score in (0, 1):
            senses[name] = "lower" if (label in _FAULTS) == (score == 1) else "higher"
    return {name: sense for name, sense in senses.items() if sense != "higher"}
