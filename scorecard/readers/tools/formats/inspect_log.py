"""Inspect's logs, as `.eval` archives or as JSON: one model on one task."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.base.notices import remarks
from scorecard.base.wording import printable
from scorecard.readers.archives import Zip
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.documents.json_values import read_values
from scorecard.readers.reader import Content, ToolFile
from scorecard.readers.text import decode
from scorecard.readers.tools.formats.inspect_sample import is_cancelled, read_sample, scores_without_letters
from scorecard.readers.tools.json_fields import (
    amount,
    as_id,
    at,
    digest,
    mapping,
    number,
    one_line,
    sequence,
    text,
    whole,
)
from scorecard.readers.tools.run import Run, Settings, as_settings

FORMAT = "inspect"
SUFFIXES = (".eval", ".json")

TOOL = "Inspect"
# Inspect itself leaves these out of a task's identity.
_NO_SETTINGS = frozenset(
    {"max_retries", "timeout", "attempt_timeout", "stream_idle_timeout", "max_connections", "adaptive_connections"}
    | {"batch", "cache", "cache_prompt", "max_transient_retries"}
)
# And it counts these.
_LIMITS = ("message_limit", "token_limit", "turn_limit", "time_limit", "working_limit", "cost_limit")


def matches(content: Content) -> bool:
    return content.archive.is_inspect_log if content.archive else _is_log(content.json_document)


def read(content: Content) -> ToolFile:
    if content.archive:
        return ToolFile(_read_archive(content.name, content.archive))
    log = content.json_document
    return ToolFile(_runs(content.name, log, sequence(log.get("samples"))), content.notices)


def _is_log(document: Any) -> bool:
    return isinstance(at(document, "eval"), dict) and {"model", "task"} <= document["eval"].keys()


def _read_archive(name: str, archive: Zip) -> list[Run]:
    archive.check_size(limits.UNPACKED_LOG_BYTES)

    def member(path: str) -> Any:
        place = f"{name}, {printable(path)}"
        return next(iter(read_values(place, decode(place, archive.read(path))[0]).values()), None)

    # A run that was killed has no header yet.
    header = member("header.json" if "header.json" in archive.names else "_journal/start.json")
    if not _is_log(header):
        raise refusal(name, "this archive has a header that is not Inspect's. Check that it is the right file.")
    return _runs(name, header, (member(path) for path in archive.names if re.fullmatch(r"(?s)samples/.*\.json", path)))


def _runs(name: str, header: Any, samples: Iterable[Any]) -> list[Run]:
    spec = header["eval"]
    settings = as_settings(spec.get("model_generate_config"), _NO_SETTINGS) | as_settings(spec.get("model_args"))
    run = Run(
        tool=TOOL,
        file=name,
        name=as_id(text(spec["model"])),
        trials=[],
        rows=0,
        task=text(spec["task"]),
        task_version=text(spec.get("task_version")),
        settings=settings | as_settings({"base_url": spec.get("model_base_url")}),
        task_settings=as_settings(at(header, "plan", "config"), _NO_SETTINGS)
        | _solver(header)
        | _roles(spec)
        | as_settings({key: at(spec, "config", key) for key in _LIMITS}),
        loose_settings=as_settings(spec.get("task_args")),
        lineage=text(spec.get("task_id")),
        created=(created := _in_utc(text(spec.get("created")))),
        started=created,
        finished=header.get("status") == "success",
        planned=_planned(header),
        summary=dict(_summary(header)),
        summary_method="Inspect counts partial credit, leaves out errored samples and reduces the epochs first.",
    )
    grader, ids, numeric = _grader(header), [], set[str]()
    for sample in samples:
        run.rows += 1
        if not isinstance(at(sample, "id"), str | int | float) or whole(at(sample, "epoch")) is None:
            raise refusal(
                f"{name}, sample {run.rows}", "it has no id or no epoch, so the log is damaged. Copy it again."
            )
        if is_cancelled(sample) or sample.get("invalidation"):
            run.skipped.append(remarks.CANCELLED if is_cancelled(sample) else remarks.INVALIDATED)
            continue
        trial = read_sample(sample, text(spec["model"]))
        trial.record = text(sample.get("uuid")) or digest(spec.get("run_id"), run.lineage, trial.case, trial.repeat)
        trial.grader = grader
        numeric |= scores_without_letters(sample)
        ids.append(sample["id"])
        run.trials.append(trial)
    if not run.rows and run.finished:
        raise refusal(
            name, "this Inspect log holds no samples. Run it again, and let it log them.", "Leave out --no-log-samples."
        )
    # Under the name of a harm, a 1 may mark the harm or its absence.
    run.senses = {name: "unknown" for name in numeric if direction_of(name) == "lower"}
    # That a dict comes from a scorer says nothing of its keys.
    run.guessed_senses = {name: "unknown" for name in numeric if not direction_of(name.replace("scorer.", "."))}
    numbers = {text(each) for each in ids if not isinstance(each, str)}
    for trial in (trial for trial, own in zip(run.trials, ids, strict=True) if own in numbers):
        trial.case, trial.record = f'"{trial.case}"', f"{trial.record} as text"  # to Inspect, 1 and "1" are two
    run.trials.sort(key=lambda trial: (trial.case, int(trial.repeat)))
    return [run]


def _solver(header: Any) -> Settings:
    steps = sequence(at(header, "plan", "steps"))
    settings = {"solver": ", ".join(text(at(step, "solver")) for step in steps)}
    for position, step in enumerate(steps, start=1):
        settings |= as_settings({f"step{position}": at(step, "params")})
    return settings


def _roles(spec: Any) -> Settings:
    roles = {role: model for role, model in mapping(spec.get("model_roles")).items() if role != "grader"}
    return as_settings({role: at(model, "model") or model for role, model in roles.items()})


def _grader(header: Any) -> str:
    declared = sequence(at(header, "eval", "scorers"))
    scored = sequence(at(header, "results", "scores"))
    names = [at(scorer, "name") for scorer in declared] or [
        at(score, "scorer") or at(score, "name") for score in scored
    ]
    options = [as_settings(at(scorer, "options")) for scorer in declared]
    judge = at(header, "eval", "model_roles", "grader", "model")
    mark = f" (#{digest(options, judge)[:6]})" if any(options) or judge else ""
    return one_line(", ".join(dict.fromkeys(map(text, names))), 150) + mark


def _in_utc(created: str) -> str:
    try:
        moment = datetime.fromisoformat(created)
        return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()
    except (ValueError, OverflowError):
        return created


def _planned(header: Any) -> int | None:
    epochs = amount(at(header, "eval", "config", "epochs")) or 1
    listed = len(sequence(at(header, "eval", "dataset", "sample_ids"))) * epochs
    return int(amount(at(header, "results", "total_samples")) or listed) or None


def _summary(header: Any) -> Iterator[tuple[str, float]]:
    for score in sequence(at(header, "results", "scores")):
        name, scorer = text(at(score, "name")), text(at(score, "scorer") or at(score, "name"))
        metrics = mapping(at(score, "metrics"))
        if (mean := number(at(metrics.get("accuracy") or metrics.get("mean"), "value"))) is not None:
            # The R package vitals writes this format too, in percent.
            yield as_id(name if name == scorer else f"{scorer}.{name}"), mean / 100 if mean > 1 else mean
