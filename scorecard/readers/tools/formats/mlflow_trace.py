"""One of MLflow's traces as a trial."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from scorecard.base.notices import questions, remarks
from scorecard.readers.tools.json_fields import as_id, at, digest, number, short_values, text
from scorecard.readers.tools.records import Record, as_score, is_verdict, unpacked
from scorecard.readers.tools.run import Trial, TrialQuestion, token_classes

_STATES = ("OK", "ERROR", "IN_PROGRESS")
_CASE_TAGS = ("case_id", "case", "test_case_id", "example_id")
_TOKENS = ("input_tokens", "cache_read_input_tokens", "output_tokens", "reasoning_tokens", "total_tokens")
_JUDGES = ("LLM_JUDGE", "AI_JUDGE")  # the second is the older name
_MADE_FOR_GIVEN_ANSWERS = ["root_span"]


@dataclass
class Trace:
    """A trial, with what says whose it is."""

    trial: Trial
    run: str
    model: str
    is_finished: bool
    is_of_a_scorer: bool
    ratings: set[str] = field(default_factory=set)  # the scores that are yes or no
    numbers: set[str] = field(default_factory=set)  # those that are neither that, nor true or false


def read_trace(record: Record, cells: Mapping[str, Any]) -> Trace:
    """`cells` are those of its row, if it stands in a table."""
    info, spans = record.inner("info"), record.inner("data").entries("spans")
    info.require("trace_id")
    if (state := info.text("state").strip().upper().rpartition(".")[2]) not in _STATES:
        raise info.wrong("state", "OK, ERROR or IN_PROGRESS")
    metadata, tags = info.inner("trace_metadata"), info.inner("tags")
    root = next((span for span in spans if not span.get("parent_span_id")), Record(record.place, {}))
    # The metadata's copy is cut short where it is long.
    asked = unpacked(root.inner("attributes").get("mlflow.spanInputs") or metadata.get("mlflow.traceInputs"))
    answer = unpacked(root.inner("attributes").get("mlflow.spanOutputs") or metadata.get("mlflow.traceOutputs"))
    case = next(filter(None, map(tags.text, _CASE_TAGS)), "")
    if asked is None and not case:
        raise metadata.wrong("mlflow.traceInputs", "the request, by which its case is known")
    is_timed = [span.text("name") for span in spans] != _MADE_FOR_GIVEN_ANSWERS
    trial = Trial(
        case=case,
        repeat="",
        question=digest(asked),
        scores={},
        metadata=short_values(
            {key: tag for key, tag in tags.fields.items() if not key.startswith("mlflow.") and key not in _CASE_TAGS}
        ),
        error=(root.inner("status").text("message") or "ERROR") if state == "ERROR" else "",
        latency_ms=(info.amount("execution_duration_ms") or None) if is_timed else None,
        latency_source="execution_duration",
        cost_usd=_json_in(metadata, "mlflow.trace.cost").amount("total_cost") or None,
        tokens=token_classes(*map(_json_in(metadata, "mlflow.trace.tokenUsage").amount, _TOKENS)),
        record=info.text("trace_id"),
        input=text(asked),
        output=text(answer),
        remarks=[remarks.MLFLOW_LATENCY] if is_timed else [],
    )
    models = {text(unpacked(span.inner("attributes").get("mlflow.llm.model"))) for span in spans} - {""}
    trace = Trace(
        trial,
        run=metadata.text("mlflow.sourceRun"),
        model=" + ".join(sorted(models)),
        is_finished=state != "IN_PROGRESS",
        is_of_a_scorer="mlflow.trace.sourceScorer" in tags.fields,
    )
    if not trial.error:
        _add_scores(trace, info.entries("assessments"), cells)
    return trace


def _json_in(record: Record, key: str) -> Record:
    return Record(record.place, {key: unpacked(record.get(key) or None)}).inner(key)


def _add_scores(trace: Trace, assessments: list[Record], cells: Mapping[str, Any]) -> None:
    by_name = defaultdict(list)
    # An expectation looks like a score in the table, and is the expected answer.
    for assessment in sorted(assessments, key=lambda each: each.text("create_time")):
        if assessment.get("feedback") is not None:
            assessment.require("assessment_name")
            by_name[as_id(assessment.text("assessment_name"))].append(assessment)
    trial, original = trace.trial, {}
    for name, own in by_name.items():
        standing = _of_the_last_run([each for each in own if each.get("valid") is not False])
        values = [each.inner("feedback").get("value") for each in standing]
        if any(value is not None and as_score(value) is None for value in values):
            continue  # a label
        trace.ratings.update(name for value in values if isinstance(value, str) and is_verdict(value))
        trace.numbers.update(name for value in values if value is not None and not is_verdict(value))
        trial.scores[name] = _mean(standing)
        overridden = [each for each in own if each.get("valid") is False]
        typed = as_score(cells.get(f"{'_'.join(name.lower().split())}/value"))
        if overridden and _mean(overridden[:1]) != trial.scores[name]:
            original[name] = _mean(overridden[:1])
        elif len(own) == 1 and typed is not None and not _is_close(typed, trial.scores[name]):
            original[name], trial.scores[name] = trial.scores[name], typed
        # Whether an overridden score counts is for the answer to that question to say.
        givers = standing + overridden[:1] if name in original else standing
        if any(at(each.fields, "source", "source_type") in _JUDGES for each in givers):
            trial.judged |= {name}
    if original:
        trial.questions[questions.EDITED_SCORES] = TrialQuestion(tuple(original), original=original)
    if None in trial.scores.values():
        trial.remarks.append(remarks.GRADER_FAILED)
    scorers = {text(at(each.fields, "metadata", "mlflow.assessment.scorerDigest")) for each in assessments}
    trial.grader = "; ".join(sorted(scorers - {""}))
    trial.reason = "\n".join(filter(None, (each.text("rationale") for each in assessments)))


def _of_the_last_run(assessments: list[Record]) -> list[Record]:
    """A trace that is evaluated again keeps its earlier scores."""
    runs = [at(each.fields, "metadata", "mlflow.assessment.sourceRunId") for each in assessments]
    return [each for each, run in zip(assessments, runs, strict=True) if run == runs[-1]]


def _mean(assessments: list[Record]) -> float | None:
    """A scorer of retrieval gives a value for each document."""
    feedback = [each.inner("feedback") for each in assessments]
    values = [as_score(each.get("value")) for each in feedback if not each.get("error")]
    scores = [value for value in values if value is not None]
    return number(math.fsum(scores) / len(scores)) if scores and len(scores) == len(feedback) else None


def _is_close(typed: float, score: float | None) -> bool:
    """A spreadsheet saves fewer digits."""
    return score is not None and math.isclose(typed, score, rel_tol=1e-6, abs_tol=1e-6)
