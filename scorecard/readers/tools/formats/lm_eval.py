"""lm-evaluation-harness: a samples file for each task, and the results file that names the model."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from scorecard.base.errors import refusal
from scorecard.base.notices import remarks
from scorecard.base.wording import quoted
from scorecard.readers.archives import gunzipped
from scorecard.readers.documents.json_values import read_values
from scorecard.readers.files import File
from scorecard.readers.reader import Content, NoTrials, ToolFile
from scorecard.readers.text import decode
from scorecard.readers.tools.json_fields import amount, as_id, at, digest, mapping, number, sequence, short_values, text
from scorecard.readers.tools.run import Direction, Run, Settings, Trial, as_settings

FORMAT = "lm-eval"
SUFFIXES = (".json", ".jsonl")

TOOL = "lm-eval"
_SAMPLES_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[-\d]+(?:\.\d+)?)")
_NO_SETTINGS = frozenset(
    {"num_concurrent", "max_retries", "timeout", "batch_size", "device", "gpu_memory_utilization", "trust_remote_code"}
    | {"tensor_parallel_size", "data_parallel_size", "parallelize"}
)
_PROMPT_SETTINGS = (
    "num_fewshot",
    "generation_kwargs",
    "description",
    "doc_to_text",
    "doc_to_choice",
    "doc_to_target",
    "gen_prefix",
    "target_delimiter",
    "fewshot_delimiter",
    "fewshot_split",
    "fewshot_config",
    "repeats",
)
# Of the harness's own metrics, for samples that come without their results file.
_BETTER_WHEN_LOWER = ("perplexity", "brier_score", "bits_per_byte", "ter", "pct_stereotype", "likelihood_diff")
_WORDS_OF_PROSE = 5


def matches(content: Content) -> bool:
    return _is_sample(content.first_json_row) or _is_results(content.json_document)


def read(content: Content) -> ToolFile | NoTrials:
    if not _is_sample(content.first_json_row):
        return NoTrials(
            "this is only lm-eval's summary. Add the files of its samples, samples_*.jsonl.",
            "lm-eval writes them with --log_samples.",
        )
    companions = list(filter(None, map(content.beside, results_beside(content.name))))[:1]
    return ToolFile(_runs(content, _results(companions[0]) if companions else None), content.notices, companions)


def _results(file: File) -> Any:
    text = decode(file.name, gunzipped(file.name, file.data))[0]
    if not _is_results(document := next(iter(read_values(file.name, text).values()))):
        raise refusal(file.name, "this is not a results file of lm-eval's. Copy it again, or remove it.")
    return document


def _is_sample(row: Any) -> bool:
    return isinstance(row, dict) and {"doc_id", "doc", "filtered_resps"} <= row.keys()


def _is_results(document: Any) -> bool:
    return isinstance(document, dict) and {"results", "configs", "versions"} <= document.keys()


def results_beside(samples: str) -> list[str]:
    """The names that the results file of these samples may have."""
    path = PurePosixPath(samples)
    match = _SAMPLES_NAME.match(path.name)
    return [str(path.with_name(f"results_{match[2]}.json{end}")) for end in ("", ".gz")] if match else []


def _runs(content: Content, results: Any) -> list[Run]:
    name, rows = content.name, content.json_rows
    path = PurePosixPath(name)
    match = _SAMPLES_NAME.match(path.name)
    task, time = match.groups() if match else ("", "")
    config = mapping(at(results, "configs", task))
    documents: dict[str, dict[str, Any]] = defaultdict(dict)  # each one's rows, by filter
    for line, row in rows.items():
        if not _is_sample(row):
            raise refusal(
                f"{name}, line {line}", "this is no sample of lm-eval's, which has doc_id and doc. Remove it."
            )
        scorings, kind = documents[as_id(text(row["doc_id"]))], text(row.get("filter")) or "none"
        if kind in scorings:
            message = f"document {text(row['doc_id'])} stands twice for the filter {quoted(kind)}."
            raise refusal(f"{name}, line {line}", f"{message} A copy is no repeat: keep one run in each file.")
        scorings[kind] = row
    trials = [_trial(case, scorings, config) for case, scorings in sorted(documents.items())]
    model = text(at(results, "model_name") or at(results, "config", "model"))
    # A document holds its question beside its metadata.
    prose = {key for trial in trials for key, value in trial.metadata.items() if value.count(" ") >= _WORDS_OF_PROSE}
    for trial in trials:
        trial.metadata = {key: value for key, value in trial.metadata.items() if key not in prose}
        # With --use_cache, a second run replays the first and nothing marks it.
        origin = [cache, trial.output] if (cache := at(results, "config", "use_cache")) else time or path.name
        trial.record = digest(task, origin, trial.case, model or path.parent.name)
        trial.remarks += [] if model else [remarks.NO_RESULTS_FILE]
    folder = path.parent.name.strip(".") if match else ""
    shots = at(results, "n-shot", task)
    run = Run(
        tool=TOOL,
        file=name,
        name=as_id(model or folder or (f"run {time}" if time else content.stem)),
        trials=trials,
        rows=len(rows),
        task=task,
        task_version=text(at(results, "versions", task)),
        examples=int(amount(shots)),
        senses=_senses(trials, config, mapping(at(results, "higher_is_better", task))),
        names_task_in_cases=bool(task),  # doc_id counts from 0 in each task
        settings=_model_settings(results) if model else {"time": time},
        task_settings=as_settings({key: config.get(key) for key in _PROMPT_SETTINGS}),
        created=time,
        records_errors=False,
        planned=int(amount(at(results, "n-samples", task, "effective"))) or None,
        summary={
            as_id(text(key).removesuffix(",none")): mean
            for key, value in mapping(at(results, "results", task)).items()
            if (mean := number(value)) is not None
        },
        summary_method="It covers the whole run and counts partial credit.",
    )
    return [run]


def _senses(trials: list[Trial], config: dict[str, Any], is_higher: dict[str, Any]) -> dict[str, Direction]:
    declared = {text(at(each, "metric")): mapping(each) for each in sequence(config.get("metric_list"))}
    senses: dict[str, Direction] = {}
    for name in {name for trial in trials for name in trial.scores}:
        metric = name.partition(",")[0]
        entry = declared.get(metric, {})
        said = is_higher.get(metric, entry.get("higher_is_better"))
        is_perplexity = "perplexity" in (metric, entry.get("aggregation"))
        if is_perplexity and all((trial.scores.get(name) or 0) <= 0 for trial in trials):
            senses[name] = "log_likelihood"
        elif said is False or (said is None and metric in _BETTER_WHEN_LOWER):
            senses[name] = "lower"
    return senses


def _model_settings(results: Any) -> Settings:
    config = mapping(at(results, "config"))
    return (
        as_settings(_arguments(config.get("gen_kwargs")))
        | as_settings(_arguments(config.get("model_args")), _NO_SETTINGS)
        | as_settings(
            {key: results.get(key) for key in ("system_instruction", "chat_template_sha", "fewshot_as_multiturn")}
        )
        | as_settings({"backend": config.get("model")})
    )


def _arguments(arguments: Any) -> Any:
    """Older versions keep them as they were typed: `pretrained=x,dtype=auto`."""
    if not isinstance(arguments, str):
        return arguments
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in arguments.split(",")) if value}


def _trial(case: str, scorings: dict[str, Any], config: dict[str, Any]) -> Trial:
    first = scorings[min(scorings)]
    declared = [at(metric, "metric") for metric in sequence(config.get("metric_list"))]
    scores = {
        as_id(text(metric) if kind == "none" else f"{text(metric)},{kind}"): number(row.get(text(metric)))
        for kind, row in sorted(scorings.items())
        for metric in sequence(row.get("metrics")) or [metric for metric in declared if text(metric) in row]
    }
    answers = [text(answer) for request in sequence(first.get("resps")) for answer in sequence(request)]
    prompt = at(first, "arguments", "gen_args_0", "arg_0")
    applies = {remarks.RIVAL_FILTERS: len(scorings) > 1, remarks.SEVERAL_ANSWERS: amount(config.get("repeats")) > 1}
    return Trial(
        case=case,
        repeat="1",
        question=text(first.get("doc_hash"))[:20] or digest(first["doc"]),
        scores=scores,
        metadata=short_values(first["doc"]),
        grader="; ".join(scores),
        input="\n".join(map(text, prompt)) if isinstance(prompt, list) else text(prompt),
        output="\n".join(answers),
        remarks=[
            remark for remark, holds in (applies | {remarks.METRIC_NO_NUMBER: None in scores.values()}).items() if holds
        ],
    )
