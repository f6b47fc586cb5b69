"""DeepEval's test run: one JSON file for each `evaluate()`, with answers that the user's own code fetched."""

import re
from typing import Any

from scorecard.base.errors import refusal
from scorecard.base.notices import questions, remarks
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.tools.cases import name_cases
from scorecard.readers.tools.json_fields import as_id, digest, mapping, short_values
from scorecard.readers.tools.records import Record, is_left_to_tables
from scorecard.readers.tools.run import (
    Direction,
    Run,
    Trial,
    TrialQuestion,
    as_settings,
    doubt_empty_answer,
    file_setting,
    token_classes,
    without_model,
)

FORMAT = "deepeval"
SUFFIXES = (".json",)

TOOL = "DeepEval"
_VERDICT = "success"
_NUMBERED = re.compile(r"test_case_\d+")  # by position, where the user gave no name
# DeepEval's own scores are shares, even where a few cases happen to give only 0 and 1.
_GRADED = re.compile(
    r"Answer Relevancy|Faithfulness|Contextual (Precision|Recall|Relevancy)|Hallucination|Toxicity|Bias|Misuse"
    r"|Summarization|.* [\[(]GEval[\])]"
)


def matches(content: Content) -> bool:
    document = _test_run(content)
    is_a_run = "testCases" in document and not document.keys().isdisjoint({"metricsScores", "conversationalTestCases"})
    return is_a_run and not is_left_to_tables(content, FORMAT)


def _test_run(content: Content) -> dict[str, Any]:
    """DeepEval keeps its latest run under a key."""
    document = mapping(content.json_document)
    return mapping(document.get("testRunData", document))


def read(content: Content) -> ToolFile:
    document = Record(content.name, _test_run(content))
    if document.entries("conversationalTestCases"):
        message = "it holds conversational test cases, which Scorecard does not read."
        raise refusal(content.name, f"{message} Save their scores as a table, with a row for each.")
    if not (cases := document.entries("testCases")):
        raise refusal(content.name, "this DeepEval run holds no test cases. Export an evaluation that has run.")
    model, settings = without_model(as_settings(document.inner("hyperparameters").fields))
    settings |= as_settings({"identifier": document.get("identifier")})
    settings |= {"prompts": digest(prompts)[:8]} if (prompts := document.get("prompts")) else {}
    metrics = [metric for case in cases for metric in case.entries("metricsData")]
    senses: dict[str, Direction] = {_name(metric): "lower" for metric in metrics if _is_better_when_lower(metric)}
    trials = [_trial(case, model, senses) for case in cases]
    name_cases(trials)
    # Answers may be graded twice, and their times then show that the model was called only once.
    calls = sorted(digest(case.get("input"), case.get("actualOutput"), case.get("completionTime")) for case in cases)
    origin = digest(calls if any(trial.latency_ms for trial in trials) else document.fields)
    for trial in trials:
        trial.record = f"{origin}/{trial.case}/{trial.repeat}"
    run = Run(
        tool=TOOL,
        file=content.name,
        name=as_id(model or document.text("identifier") or content.stem),
        is_named_by_file=not (model or document.text("identifier")),
        trials=trials,
        rows=len(cases),
        task_settings=settings if model else None,
        loose_settings={} if model else settings | file_setting(content.name),
        started=content.stem if re.fullmatch("test_run_[0-9]{8}_[0-9]{6}", content.stem) else "",
        verdict=_VERDICT,
        senses=senses,
        graded={_VERDICT} | {_name(metric) for metric in metrics if _is_graded(metric)},
    )
    return ToolFile([run], content.notices)


def _name(metric: Record) -> str:
    metric.require("name")
    name = as_id(metric.text("name"))
    return f"metric.{name}" if name == _VERDICT else name


def _is_graded(metric: Record) -> bool:
    return bool(_GRADED.fullmatch(metric.text("name"))) and metric.get("strictMode") is not True


def _is_judged(metric: Record) -> bool:
    """Two metrics name a model that need not score: it words the reason, or rates the choice among available tools."""
    name, reason = metric.text("name"), metric.text("reason")
    if name == "Tool Correctness":
        return "Tool Selection Reason" in reason and "No available tools" not in reason
    return bool(metric.text("evaluationModel")) and name != "Json Correctness"


def _is_better_when_lower(metric: Record) -> bool:
    """Toxicity, Bias and Hallucination once counted faults and now count their absence, so no name can tell."""
    score, threshold, passed = metric.score("score"), metric.score("threshold"), metric.get("success")
    if score is None or threshold is None or not isinstance(passed, bool) or metric.get("error"):
        return False
    if score == threshold:
        return metric.get("strictMode") is True and threshold == 0
    return passed == (score < threshold)


def _trial(case: Record, model: str, senses: dict[str, Direction]) -> Trial:
    if case.get("input") is None:
        raise case.wrong("input", "the test case's input")
    metrics = case.entries("metricsData")
    trial = Trial(
        case="" if _NUMBERED.fullmatch(case.text("name")) else case.text("name"),
        repeat="",
        question=digest(case.text("input")),
        scores={},
        metadata=short_values(case.get("metadata") or case.get("additionalMetadata")),
        # runDuration and evaluationCost are the grader's.
        latency_ms=case.amount("completionTime") * 1000 or None,
        latency_source="completionTime",
        cost_usd=case.amount("tokenCost") or None,
        tokens=token_classes(case.amount("inputTokenCount"), 0, case.amount("outputTokenCount"), 0, 0),
        input=case.text("input"),
        output=case.text("actualOutput"),
        reason="\n".join(filter(None, (metric.text("error") or metric.text("reason") for metric in metrics))),
    )
    # Metrics of retrieval alone need no answer.
    needs_an_answer = not metrics or any("actual_output" in metric.text("error") for metric in metrics)
    if case.get("actualOutput") is None and needs_an_answer:
        trial.error = "The test case has no actual output."
        return trial
    _add_grading(trial, metrics, model, senses)
    if case.get("actualOutput") == "":
        doubt_empty_answer(trial, senses)
    return trial


def _add_grading(trial: Trial, metrics: list[Record], model: str, senses: dict[str, Direction]) -> None:
    graders, own = [], []
    for metric in metrics:
        name, judge = _name(metric), metric.text("evaluationModel")
        while name in trial.scores:  # one metric may be given twice, with other settings
            name += " again"
        trial.scores[name] = None if metric.get("error") else metric.score("score")
        graders.append(f"{name} by {judge}, {senses.get(name, 'higher')}")
        if _is_judged(metric):
            trial.judged |= {name, _VERDICT}
        own += [name] if model and judge == model else []
    trial.grader = "; ".join(sorted(graders))
    if crashed := None in trial.scores.values():
        trial.remarks.append(remarks.GRADER_FAILED)
    # DeepEval's own verdict takes a crash for a failure.
    verdicts = [metric.get("success") for metric in metrics if not metric.get("error")]
    trial.scores[_VERDICT] = 0.0 if False in verdicts else 1.0 if True in verdicts and not crashed else None
    if own:
        trial.questions[questions.SELF_GRADED] = TrialQuestion((*own, _VERDICT))
