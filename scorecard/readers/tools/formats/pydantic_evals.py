"""pydantic-evals' report as JSON: the cases that gave an answer, and apart from them those that raised."""

import re

from scorecard.base.errors import refusal
from scorecard.base.notices import remarks
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.tools.cases import name_cases
from scorecard.readers.tools.directions import senses_by_name
from scorecard.readers.tools.json_fields import as_id, at, digest, mapping, sequence, short_values
from scorecard.readers.tools.records import Record, is_left_to_tables
from scorecard.readers.tools.run import Run, Trial, as_settings, file_setting, token_classes, without_model

FORMAT = "pydantic-evals"
SUFFIXES = (".json",)

TOOL = "pydantic-evals"
_NUMBERED = re.compile(r"Case \d+")  # by position, where the user gave no name
_JUDGES = ("LLMJudge", "GEval", "StructuredJudge")
_USAGE = ("cost", "input_tokens", "output_tokens", "cache_read_tokens", "cache_read.input_tokens")


def matches(content: Content) -> bool:
    document = mapping(content.json_document)
    rows = [*sequence(document.get("cases"))[:1], *sequence(document.get("failures"))[:1]]
    marks = ({"assertions", "task_duration"}, {"error_stacktrace", "inputs"})
    is_a_report = "cases" in document and any(mark <= mapping(row).keys() for row in rows for mark in marks)
    return is_a_report and not is_left_to_tables(content, FORMAT)


def read(content: Content) -> ToolFile:
    report = Record(content.name, content.json_document)
    cases = report.entries("cases")
    trials = [*map(_answered, cases), *map(_failed, report.entries("failures"))]
    name_cases(trials)
    _drop_names_of_evaluators(trials)
    counted = _add_metrics(trials[: len(cases)], cases)
    origin = digest(report.fields)
    for trial in trials:
        trial.record = f"{origin}/{trial.case}/{trial.repeat}"
    model, settings = without_model(as_settings(report.inner("experiment_metadata").fields))
    numbers = {as_id(name) for case in cases for name in case.inner("scores").fields}
    has_assertions = any(case.get("assertions") for case in cases)
    run = Run(
        tool=TOOL,
        file=content.name,
        name=as_id(model or report.text("name") or content.stem),
        trials=trials,
        rows=len(trials),
        task=report.text("dataset_name"),
        # By default a report has the name of the task's function, which is the same for every model.
        task_settings=settings | {"name": report.text("name")} if model else None,
        loose_settings={} if model else settings | file_setting(content.name),
        senses=senses_by_name(numbers | counted),
        graded=counted | (numbers if has_assertions else set()),
    )
    return ToolFile([run], content.notices)


def _trial(case: Record) -> Trial:
    if "inputs" not in case.fields:
        raise case.wrong("inputs", "the case's inputs")
    name = case.text("source_case_name") or case.text("name")  # with repeats, the name ends in [1/2]
    return Trial(
        case="" if _NUMBERED.fullmatch(name) else name,
        repeat="",
        question=digest(case.get("inputs")),
        scores={},
        metadata=short_values(case.get("metadata")),
        input=case.text("inputs"),
    )


def _failed(case: Record) -> Trial:
    trial = _trial(case)
    trial.error = case.text("error_message") or "ERROR"
    return trial


def _answered(case: Record) -> Trial:
    trial, usage = _trial(case), case.inner("metrics")
    for group in (case.inner("scores"), case.inner("assertions")):
        for name in group.fields:
            if as_id(name) in trial.scores:
                raise refusal(group.inner(name).place, "a score has this name too. Rename one of the evaluators.")
            trial.scores[as_id(name)] = group.inner(name).score("value")
            if at(group.fields, name, "source", "name") in _JUDGES:
                trial.judged |= {as_id(name)}
            trial.reason = "\n".join(filter(None, (trial.reason, group.inner(name).text("reason"))))
    if failures := case.entries("evaluator_failures"):
        trial.remarks.append(remarks.GRADER_FAILED)
        trial.scores = dict.fromkeys(as_id(failure.text("name")) for failure in failures) | trial.scores
    # total_duration includes the evaluators.
    trial.latency_ms, trial.latency_source = case.amount("task_duration") * 1000 or None, "task_duration"
    trial.cost_usd = usage.amount("cost") or None
    cached = usage.amount("cache_read_tokens") or usage.amount("cache_read.input_tokens")
    trial.tokens = token_classes(usage.amount("input_tokens"), cached, usage.amount("output_tokens"), 0, 0)
    trial.output = case.text("output")
    return trial


def _add_metrics(trials: list[Trial], cases: list[Record]) -> set[str]:
    """What the task itself counted, such as its tool calls. Gives their names."""
    taken, names = {name for trial in trials for name in trial.scores}, set()
    for trial, case in zip(trials, cases, strict=True):
        for key in (key for key in case.inner("metrics").fields if key not in _USAGE):
            name = f"metrics.{as_id(key)}" if as_id(key) in taken else as_id(key)
            trial.scores[name] = case.inner("metrics").score(key)
            names.add(name)
    return names


def _drop_names_of_evaluators(trials: list[Trial]) -> None:
    """A failure bears its evaluator's name, which need not be that of any score."""
    if known := {name for trial in trials for name, score in trial.scores.items() if score is not None}:
        always = set.intersection(*(set(trial.scores) for trial in trials if not trial.error))
        for trial in trials:
            trial.scores = {name: score for name, score in trial.scores.items() if name in known or name in always}
