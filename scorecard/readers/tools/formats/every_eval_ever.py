"""Every Eval Ever: a row for each sample and score, and beside those the aggregate file that describes the model."""

import re
from collections import defaultdict

from scorecard.base.errors import refusal
from scorecard.base.notices import questions, remarks
from scorecard.base.wording import quoted
from scorecard.readers.reader import Content, NoTrials, ToolFile
from scorecard.readers.tools.companions import document_of, first_beside
from scorecard.readers.tools.directions import scores_given, senses_by_name
from scorecard.readers.tools.formats.inspect_sample import MODEL_GRADED
from scorecard.readers.tools.json_fields import as_id, at, digest, mapping, sequence, text
from scorecard.readers.tools.records import Record, is_left_to_tables, json_records
from scorecard.readers.tools.run import Direction, Run, Trial, TrialQuestion, as_settings, file_setting, token_classes

FORMAT = "every-eval-ever"
SUFFIXES = (".json", ".jsonl")

TOOL = "Every Eval Ever"
_SAMPLE = frozenset({"evaluation_id", "model_id", "sample_id", "evaluation"})
_AGGREGATE = frozenset({"evaluation_id", "model_info", "evaluation_results"})
_NO_SETTINGS = frozenset({"max_attempts"})
_UNNAMED = "score"


def matches(content: Content) -> bool:
    first = mapping(content.first_json_row)
    return (first.keys() >= _SAMPLE or first.keys() >= _AGGREGATE) and not is_left_to_tables(content, FORMAT, first)


def aggregate_beside(samples: str) -> list[str]:
    """The names that the aggregate file of these samples may have."""
    match = re.fullmatch(r"(?s)(.+)_samples\.jsonl?(\.gz)?", samples)
    return [f"{match[1]}.json{end}" for end in ("", ".gz")] if match else []


def read(content: Content) -> ToolFile | NoTrials:
    if not content.first_json_row.keys() >= _SAMPLE:
        return NoTrials("this is only Every Eval Ever's aggregate. Add the file of its samples, *_samples.jsonl.")
    tasks: dict[tuple[str, str, str], list[Record]] = defaultdict(list)
    for row in json_records(content):
        row.require("evaluation_id", "model_id", "sample_id")
        tasks[row.text("evaluation_id"), row.text("model_id"), _task(row)].append(row)
    aggregate = Record(content.name, {})
    if companion := first_beside(content, aggregate_beside(content.name)):
        aggregate = Record.of(companion.name, document_of(companion))
        if aggregate.text("evaluation_id") not in {evaluation for evaluation, _, _ in tasks}:
            message = f"its evaluation_id is not that of the samples in {content.name}. Copy it again, or remove it."
            raise refusal(companion.name, message)
    runs = [_run(content.name, rows, aggregate) for _, rows in sorted(tasks.items())]
    return ToolFile(runs, content.notices, [companion] if companion else [])


def _is_from_inspect(row: Record) -> bool:
    return "epoch" in row.inner("metadata").fields


def _task(row: Record) -> str:
    """lm-eval's filters are rival scorings of one task, and its converter adds them to the task's name."""
    kind = "" if _is_from_inspect(row) else row.text("evaluation_result_id").partition(":")[2]
    return row.text("evaluation_name").removesuffix(f"/{kind}")


def _score_name(result: Record, row: Record) -> str:
    """Inspect's converter repeats a scorer's value for each of its metrics, as `correct:accuracy`."""
    name = result.text("evaluation_result_id")
    name = name.partition(":")[0] if _is_from_inspect(row) else name.replace(":", ",")
    return as_id(name) if name else _UNNAMED


def _model(row: Record) -> str:
    """After a failed first sample, Inspect's converter cuts `model_id` short. The evaluation's id has it whole."""
    model, parts = row.text("model_id"), row.text("evaluation_id").split("/")
    is_cut = _is_from_inspect(row) and len(parts) >= 3 and parts[-2] != model.replace("/", "_")
    return parts[-2] if is_cut else model


def _run(file: str, rows: list[Record], aggregate: Record) -> Run:
    first, task = rows[0], _task(rows[0])
    if aggregate.text("evaluation_id") != first.text("evaluation_id"):
        aggregate = Record(file, {})
    results = [each for each in aggregate.entries("evaluation_results") if _task(each) == task]
    samples: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for row in rows:
        samples[row.text("sample_id"), row.inner("metadata").text("epoch") or "1"].append(row)
    finished = {key: own for key, own in samples.items() if not own[0].text("error").startswith("CancelledError")}
    names_scores = any(row.text("evaluation_result_id") for row in rows)
    trials = [_trial(*key, own, names_scores) for key, own in finished.items()]
    judged = _judged(scores_given(trials), results, first)
    for trial in trials:
        trial.judged = judged
    if len({repeat for _, repeat in samples}) > 1:
        for trial in trials:
            trial.remarks.append(remarks.REDUCED_EPOCHS)
    arguments = at(results[0].fields, "generation_config", "generation_args") if results else None
    return Run(
        tool=TOOL,
        file=file,
        name=as_id(aggregate.inner("model_info").text("name") or _model(first)),
        trials=trials,
        rows=len(rows),
        skipped=[remarks.CANCELLED] * (len(samples) - len(finished)),
        task=task,
        task_settings=as_settings(arguments, _NO_SETTINGS) if results else None,
        loose_settings={} if results else file_setting(file),
        started=aggregate.text("evaluation_timestamp"),
        records_errors=_is_from_inspect(first) or any(trial.error for trial in trials),
        senses=_senses(trials, results, first),
        graded=set(),
        summary={
            _score_name(each, first): mean
            for each in reversed(results)
            if (mean := each.inner("score_details").score("score")) is not None
        },
        summary_method="It leaves out the samples that errored.",
    )


def _judged(scores: set[str], results: list[Record], row: Record) -> frozenset[str]:
    """The converter leaves out `llm_scoring` for Inspect's own graders, whose names tell."""
    said = [each for each in results if at(each.fields, "metric_config", "llm_scoring")]
    names = {_score_name(each, row) for each in said}
    names |= {_UNNAMED} if said and scores == {_UNNAMED} and len(said) == len(results) else set()
    return frozenset(names.union(filter(MODEL_GRADED.match, scores)))


def _senses(trials: list[Trial], results: list[Record], row: Record) -> dict[str, Direction]:
    said = [(_score_name(each, row), at(each.fields, "metric_config", "lower_is_better")) for each in results]
    # A scorer's standard error, say, is no mean and has its own direction.
    lower = {name for name, is_lower in said if is_lower} - {name for name, is_lower in said if not is_lower}
    higher = {name for name, is_lower in said if is_lower is False}
    return senses_by_name(scores_given(trials) - higher) | dict.fromkeys(lower, "lower")


def _trial(case: str, repeat: str, rows: list[Record], names_scores: bool) -> Trial:
    row = rows[0]
    asked, timing, is_from_inspect = row.inner("input"), row.inner("performance"), _is_from_inspect(row)
    # From Inspect, latency_ms is only the time that a sample waited.
    source = "latency_ms" if timing.amount("latency_ms") and not is_from_inspect else "generation_time_ms"
    trial = Trial(
        case=as_id(case),
        repeat=as_id(repeat),
        question=digest(asked.get("raw")),
        scores=_scores(rows, names_scores),
        latency_ms=timing.amount(source) or None,
        latency_source=f"performance.{source}",
        record=digest(row.text("evaluation_id"), _task(row), case, repeat),
        input=asked.text("raw"),
        output="\n".join(map(text, sequence(at(row.fields, "output", "raw")))),
        remarks=[remarks.WORKING_TIME] if is_from_inspect else [],
    )
    is_one_call = row.text("interaction_type") in ("", "single_turn")
    if is_one_call or not is_from_inspect:  # that converter keeps only the last call's tokens
        usage = row.inner("token_usage")
        trial.tokens = token_classes(
            usage.amount("input_tokens") + (usage.amount("input_tokens_cache_write") if is_from_inspect else 0),
            *map(usage.amount, ("input_tokens_cache_read", "output_tokens", "reasoning_tokens", "total_tokens")),
        )
    if error := row.text("error"):
        trial.scores = {}  # the converter makes one up, by comparing the answer with the reference
        if not (row.get("token_usage") or trial.output):
            trial.error = error
        elif not is_one_call:
            trial.questions[questions.LATE_ERROR] = TrialQuestion(text=error.partition("\n")[0])
    if not trial.error and (not trial.scores or None in trial.scores.values()):
        trial.remarks.append(remarks.GRADER_FAILED)
    return trial


def _scores(rows: list[Record], names_scores: bool) -> dict[str, float | None]:
    """Where the other rows name their scorer, one that names none was not graded."""
    scores: dict[str, float | None] = {}
    seen = set()
    for row in rows:
        if (result := row.text("evaluation_result_id")) in seen:
            message = f"sample {quoted(row.text('sample_id'))} stands twice for one score."
            raise refusal(row.place, f"{message} A copy is no repeat: keep one of the two.")
        seen.add(result)
        if "score" not in row.inner("evaluation").fields:
            raise row.inner("evaluation").wrong("score", "a number")
        if result or not names_scores:
            scores[_score_name(row, row)] = row.inner("evaluation").score("score")
    return scores
