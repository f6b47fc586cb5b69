"""lm-evaluation-harness: a samples file for each task, and the results file that names the model."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from scorecard.base.errors import refusal
from scorecard.base.notices import remarks
from scorecard.base.wording import quoted
from scorecard.readers.reader import Content, NoTrials, ToolFile
from scorecard.readers.tools.companions import document_of, first_beside
from scorecard.readers.tools.directions import senses_by_name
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
_FIELDS = frozenset(
    {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
    | {"doc_hash", "prompt_hash", "target_hash"}
)
_WORDS_OF_PROSE = 5
# The harness has no judge of its own. A task brings one in its process_results, whose source the results file holds.
_JUDGING = re.compile(r"\s*def \w*llm_judge")


def matches(content: Content) -> bool:
    return _is_sample(content.first_json_row) or _is_results(content.json_document)


def read(content: Content) -> ToolFile | NoTrials:
    if not _is_sample(content.first_json_row):
        return NoTrials(
            "this is only lm-eval's summary. Add the files of its samples, samples_*.jsonl.",
            "lm-eval writes them with --log_samples.",
        )
    companion = first_beside(content, results_beside(content.name))
    results = document_of(companion) if companion else None
    if companion and not _is_results(results) and PurePosixPath(companion.name).name.startswith("results_"):
        raise refusal(companion.name, "this is not a results file of lm-eval's. Copy it again, or remove it.")
    if not (companion and _is_results(results) and _task_and_time(content, results)[0]):
        return ToolFile(_runs(content, None), content.notices)
    return ToolFile(_runs(content, results), content.notices, [companion])


def _is_sample(row: Any) -> bool:
    return isinstance(row, dict) and {"doc_id", "doc", "filtered_resps"} <= row.keys()


def _is_results(document: Any) -> bool:
    return isinstance(document, dict) and {"results", "configs", "versions"} <= document.keys()


def results_beside(samples: str) -> list[str]:
    """The names that the results file of these samples may have."""
    path = PurePosixPath(samples)
    if match := _SAMPLES_NAME.match(path.name):
        # With --output_path X.json, it is X_<time>.json.
        return [
            str(path.with_name(f"{start}_{match[2]}.json{end}")) for start in ("results", "*") for end in ("", ".gz")
        ]
    return [str(path.with_name("results.json"))] if "__" in path.name else []


def _task_and_time(content: Content, results: Any) -> tuple[str, str]:
    """Older versions call the samples <model_args>_<task>.jsonl, and only the results show where one of those ends."""
    if match := _SAMPLES_NAME.match(PurePosixPath(content.name).name):
        return match[1], match[2]
    start = re.sub("[/=]", "__", text(at(results, "config", "model_args")))
    return next((task for task in mapping(at(results, "configs")) if content.stem == f"{start}_{task}"), ""), ""


def _runs(content: Content, results: Any) -> list[Run]:
    name, rows = content.name, content.json_rows
    path = PurePosixPath(name)
    task, time = _task_and_time(content, results)
    config = mapping(at(results, "configs", task))
    documents: dict[str, dict[str, Any]] = defaultdict(dict)  # each one's rows, by filter
    for line, row in rows.items():
        if not _is_sample(row):
            raise refusal(
                f"{name}, line {line}", "this is no sample of lm-eval's, which has doc_id and doc. Remove it."
            )
        scorings = documents[as_id(text(row["doc_id"]))]
        kind = text(row.get("filter")) or ("none" if "metrics" in row else _unnamed_filter(config, len(scorings)))
        if kind in scorings:
            message = f"document {text(row['doc_id'])} stands twice for the filter {quoted(kind)}."
            raise refusal(f"{name}, line {line}", f"{message} A copy is no repeat: keep one run in each file.")
        scorings[kind] = row
    trials = [_trial(case, scorings, config) for case, scorings in sorted(documents.items())]
    arguments = _arguments(at(results, "config", "model_args")) if not time else None
    named = at(results, "model_name") or at(arguments, "pretrained") or at(arguments, "model")
    model = text(named or at(results, "config", "model"))
    # A document holds its question beside its metadata.
    prose = {key for trial in trials for key, value in trial.metadata.items() if value.count(" ") >= _WORDS_OF_PROSE}
    for trial in trials:
        trial.metadata = {key: value for key, value in trial.metadata.items() if key not in prose}
        # With --use_cache, a second run replays the first and nothing marks it.
        origin = [cache, trial.output] if (cache := at(results, "config", "use_cache")) else time or path.name
        trial.record = digest(task, origin, trial.case, model or path.parent.name)
        trial.remarks += [] if model else [remarks.NO_RESULTS_FILE]
    folder = path.parent.name.strip(".") if time else ""
    shots = at(results, "n-shot", task)
    senses, guessed = _senses(trials, config, mapping(at(results, "higher_is_better", task)))
    run = Run(
        tool=TOOL,
        file=name,
        name=as_id(model or folder or (f"run {time}" if time else content.stem)),
        trials=trials,
        rows=len(rows),
        task=task,
        task_version=text(at(results, "versions", task)),
        examples=int(amount(shots)),
        senses=senses,
        guessed_senses=guessed,
        names_task_in_cases=bool(task),  # doc_id counts from 0 in each task
        settings=_model_settings(results) if model else {"time": time},
        task_settings=as_settings({key: config.get(key) for key in _PROMPT_SETTINGS}),
        created=time,
        started=time,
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


def _unnamed_filter(config: dict[str, Any], position: int) -> str:
    """Older versions write a row for each filter, in the order of the task's list, and do not say which."""
    names = [text(at(each, "name")) for each in sequence(config.get("filter_list"))]
    if position < len(names):
        return names[position]
    return f"filter-{position + 1}" if position else "none"


def _senses(
    trials: list[Trial], config: dict[str, Any], is_higher: dict[str, Any]
) -> tuple[dict[str, Direction], dict[str, Direction]]:
    """Those that are known, and those that only a name tells."""
    declared = {text(at(each, "metric")): mapping(each) for each in sequence(config.get("metric_list"))}
    senses: dict[str, Direction] = {}
    guessed: dict[str, Direction] = {}
    for name in {name for trial in trials for name in trial.scores}:
        metric = name.partition(",")[0]
        entry = declared.get(metric, {})
        said = is_higher.get(metric, entry.get("higher_is_better"))
        is_perplexity = "perplexity" in (metric, entry.get("aggregation"))
        if is_perplexity and all((trial.scores.get(name) or 0) <= 0 for trial in trials):
            senses[name] = "log_likelihood"
        elif said is False or (said is None and metric in _BETTER_WHEN_LOWER):
            senses[name] = "lower"
        elif said is None and (by_name := senses_by_name([metric])):
            guessed[name] = by_name[metric]
    return senses, guessed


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


def _unlisted_metrics(row: dict[str, Any], declared: list[Any]) -> list[Any]:
    """In older versions, whatever a row holds beside its usual fields is a metric."""
    return [metric for metric in declared if text(metric) in row] or [key for key in row if key not in _FIELDS]


def _trial(case: str, scorings: dict[str, Any], config: dict[str, Any]) -> Trial:
    first = scorings[min(scorings)]
    declared = [at(metric, "metric") for metric in sequence(config.get("metric_list"))]
    scores = {
        as_id(text(metric) if kind == "none" else f"{text(metric)},{kind}"): number(row.get(text(metric)))
        for kind, row in sorted(scorings.items())
        for metric in sequence(row.get("metrics")) or _unlisted_metrics(row, declared)
    }
    answers = [text(answer) for request in sequence(first.get("resps")) for answer in sequence(request)]
    prompt = at(first, "arguments", "gen_args_0", "arg_0")
    applies = {remarks.RIVAL_FILTERS: len(scorings) > 1, remarks.SEVERAL_ANSWERS: amount(config.get("repeats")) > 1}
    return Trial(
        case=case,
        repeat="1",
        question=text(first.get("doc_hash"))[:20] or digest(first["doc"]),
        scores=scores,
        judged=frozenset(scores if _JUDGING.match(text(config.get("process_results"))) else ()),
        metadata=short_values(first["doc"]),
        grader="; ".join(scores),
        input="\n".join(map(text, prompt)) if isinstance(prompt, list) else text(prompt),
        output="\n".join(answers),
        remarks=[
            remark for remark, holds in (applies | {remarks.METRIC_NO_NUMBER: None in scores.values()}).items() if holds
        ],
    )
