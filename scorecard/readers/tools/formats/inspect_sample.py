"""One sample of an Inspect log as a trial. Only the calls made before scoring are the candidate's."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

from scorecard.base.notices import questions, remarks
from scorecard.readers.tools.json_fields import (
    amount,
    as_id,
    at,
    digest,
    mapping,
    number,
    sequence,
    short_values,
    text,
    whole,
)
from scorecard.readers.tools.run import Tokens, Trial, TrialQuestion, token_classes

# As Inspect's own value_to_float reads them. N is a refusal to answer.
_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_TIME_LIMITS = ("time", "working")
_GUARDS = ("approval", "review", "sentinel")
_NOT_THE_CANDIDATES = ("scorer", "approval", "review", "sentinel", "environment", "setup")  # origins of a call
_ATTACHMENT = "attachment://"
MODEL_GRADED = re.compile(r"model_graded_(qa|fact)")  # the start of a name: a second such scorer gets a number


def is_cancelled(sample: Any) -> bool:
    stopped = text(at(sample, "error", "message")).startswith(("CancelledError(", "Cancelled("))
    is_interrupted = "by operator" in text(at(sample, "limit", "reason")) or not at(sample, "scores")
    return stopped or (at(sample, "limit", "type") == "operator" and is_interrupted and not _is_guarded(sample))


def _is_guarded(sample: Any) -> bool:
    """Inspect calls it the operator's limit too when an approver, a reviewer or a sentinel ends a sample."""
    guards = (event for event in sequence(at(sample, "events")) if at(event, "event") in _GUARDS)
    is_terminated = any("terminate" in (at(event, "decision"), at(event, "action")) for event in guards)
    return is_terminated or bool(re.search(r"(?i)approver|reviewer|sentinel", text(at(sample, "limit", "reason"))))


def read_sample(sample: dict[str, Any], model: str) -> Trial:
    events = sequence(sample.get("events"))
    solving = list(takewhile(lambda event: not _starts_scoring(event), events))
    # A solver may ask for a score too.
    made = [event for event in solving if at(event, "event") == "model"]
    made = [call for call in made if call.get("role") != "grader" and call.get("origin") not in _NOT_THE_CANDIDATES]
    calls = [call for call in made if call.get("model", model) == model and not call.get("role")] or made
    asked = _text_of(sample.get("input"), sample)
    # Sorted, because many tasks shuffle the choices for each run.
    choices = sorted(_text_of(choice, sample).strip() for choice in sequence(sample.get("choices")))
    scores = mapping(sample.get("scores"))
    answers = sequence(at(sample, "output", "choices"))
    trial = Trial(
        case=as_id(text(sample["id"])),
        repeat=str(whole(sample["epoch"])),
        question=digest(asked.strip(), choices),
        expected=digest(sample.get("target")),
        scores={as_id(text(name)): _as_number(value) for name, value in _score_values(scores)},
        judged=_judged(scores, events[len(solving) :]),
        metadata=short_values(sample.get("metadata")),
        cached=all(call.get("cache") == "read" for call in calls) if calls else None,
        input="\n".join([asked, *choices]),
        output=_text_of(at(answers[0], "message", "content") if answers else None, sample),
        reason="\n".join(
            f"{text(name)}: {_text_of(why, sample)}"
            for name, score in scores.items()
            if (why := at(score, "explanation"))
        ),
        remarks=[remarks.INSPECT_LATENCY, *([remarks.SIMULATED_USER] if any(map(_plays_the_user, made)) else [])],
    )
    _add_usage(trial, sample, calls)
    if len(helped := [call for call in made if not _plays_the_user(call)]) > len(calls):
        _add_usage(whole_solver := replace(trial, latency_ms=None, tokens=Tokens()), sample, helped)
        usage = {name: getattr(whole_solver, name) for name in ("latency_ms", "cost_usd", "tokens")}
        trial.questions[questions.OTHER_CALLS] = TrialQuestion(usage=usage)
    # With score_on_error, a sample whose solver failed reaches the scorers too.
    solver_failed = any(at(event, "event") == "error" for event in solving) or any(
        call.get("error") for call in calls[-1:]
    )
    _add_failure(trial, sample, was_solved=len(solving) < len(events) and not solver_failed)
    if sample.get("error_retries") or any(amount(call.get("retries")) for call in calls):
        trial.remarks.append(remarks.SAMPLE_RETRIED)
    if _has_fallen_back(sample, calls):
        trial.questions[questions.OTHER_MODEL] = TrialQuestion()
    if own := _graded_by(model, events[len(solving) :], trial.scores):
        trial.questions[questions.SELF_GRADED] = TrialQuestion(own)
    if original := _before_edits(scores, trial.scores):
        trial.questions[questions.EDITED_SCORES] = TrialQuestion(tuple(original), original=original)
    return trial


def _plays_the_user(call: Any) -> bool:
    return "user" in text(call.get("role")).lower()


def _has_fallen_back(sample: dict[str, Any], calls: list[Any]) -> bool:
    """The sample's own list counts a grader's fallbacks too, so it serves only where no call says whose it was."""
    if any(at(output, "fallback") for output in (sample.get("output"), *(call.get("output") for call in calls))):
        return True
    is_of_another = any(at(event, "output", "fallback") for event in sequence(sample.get("events")))
    return bool(sample.get("model_fallbacks")) and not is_of_another


def _graded_by(model: str, scoring: list[Any], scores: Collection[str]) -> tuple[str, ...]:
    """The scores for which a scorer called that model."""
    scorer, found = "", set[str]()
    for event in scoring:
        if _starts_scoring(event):
            scorer = text(event.get("name")).rpartition("/")[2]
        elif at(event, "event") == "model" and event.get("model") == model:
            found.update([name for name in scores if scorer in (name, name.partition(".")[0])] or scores)
    return tuple(sorted(found))


def _judged(scores: dict[str, Any], scoring: list[Any]) -> frozenset[str]:
    """Of the scorers that called a model. Without events, Inspect's own show by their name or by what they keep."""
    scorer, span, calling = "", None, set()
    for event in scoring:
        if _starts_scoring(event):
            scorer, span = text(event.get("name")).rpartition("/")[2], event.get("id")
        elif at(event, "event") == "span_end" and event.get("id") == span:
            scorer = ""
        elif at(event, "event") == "model":
            calling.add(scorer)
    by_a_model = {
        name: score
        for name, score in scores.items()
        if name in calling or MODEL_GRADED.match(name) or _keeps_a_grading(score)
    }
    return frozenset(as_id(text(name)) for name, _ in _score_values(by_a_model))


def _keeps_a_grading(score: Any) -> bool:
    return any(at(message, "role") == "assistant" for message in sequence(at(score, "metadata", "grading")))


def _before_edits(scores: dict[str, Any], now: dict[str, float | None]) -> dict[str, float | None]:
    """Of the scores that someone has changed. A history starts with the scorer's own."""
    first = {name: next(iter(sequence(at(score, "history"))), score) for name, score in scores.items()}
    original = {as_id(text(name)): _as_number(value) for name, value in _score_values(first)}
    return {name: original.get(name) for name in now if original.get(name) != now[name]}


def _starts_scoring(event: Any) -> bool:
    # Older logs mark it with a step, and newer ones with a span.
    return at(event, "event") in ("span_begin", "step") and at(event, "type") in ("scorers", "scorer")


def _text_of(content: Any, sample: dict[str, Any]) -> str:
    """Of text, messages or their parts, without the ids that differ in each run."""
    if isinstance(content, list):
        return "\n".join(filter(None, (_text_of(part, sample) for part in content)))
    if isinstance(content, dict):
        inner = next((content[key] for key in ("content", "text") if key in content), None)
        media = next((content[key] for key in ("image", "audio", "video", "document") if key in content), None)
        return f"[{text(content.get('type'))} {digest(_text_of(media, sample))}]" if media else _text_of(inner, sample)
    if isinstance(content, str) and content.startswith(_ATTACHMENT):
        return text(at(sample, "attachments", content.removeprefix(_ATTACHMENT)) or content)
    return text(content)


def _score_values(scores: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for scorer, score in scores.items():
        value = at(score, "value")
        if isinstance(value, dict):
            yield from ((f"{scorer}.{key}", inner) for key, inner in value.items())
        else:
            yield scorer, value


def _as_number(value: Any) -> float | None:
    if isinstance(value, str) and (value in _LETTERS or value.lower() in _WORDS):
        return _LETTERS[value] if value in _LETTERS else _WORDS[value.lower()]
    return number(value)


def _add_usage(trial: Trial, sample: dict[str, Any], calls: list[Any]) -> None:
    """Not from `model_usage`, which includes a grader that is the same model and is empty for a cached call."""
    outputs = [call.get("output") for call in calls if not call.get("error")]
    turns = [message for message in sequence(sample.get("messages")) if at(message, "role") == "assistant"]
    if not calls and sum(message.get("source") != "input" for message in turns) <= 1:
        outputs = [sample.get("output")]  # a log without events has only the last call
    times = [amount(at(output, "time")) for output in outputs]
    trial.answer = digest(trial.case, trial.output, times, "" if any(times) else trial.repeat)
    if times and all(times):
        trial.latency_ms = round(1000 * sum(times), 6)
        trial.latency_source = "output.time (replayed)" if trial.cached else "output.time"
    usages = [at(output, "usage") for output in outputs]
    costs = [amount(at(usage, "total_cost")) for usage in usages]
    trial.cost_usd = sum(costs) if costs and all(costs) else None
    tokens = [_tokens(usage) for usage in usages]
    if tokens and all(each.input is not None for each in tokens):
        trial.tokens = Tokens(*(sum(counts) for counts in zip(*tokens, strict=True)))


def _tokens(usage: Any) -> Tokens:
    fresh, written, read, output, reasoning, total = (
        amount(at(usage, key))
        for key in (
            "input_tokens",
            "input_tokens_cache_write",
            "input_tokens_cache_read",
            "output_tokens",
            "reasoning_tokens",
            "total_tokens",
        )
    )
    return token_classes(fresh + written, read, output, reasoning, total)


def scores_without_letters(sample: dict[str, Any]) -> set[str]:
    """A letter grade says which way is good, and a number does not."""
    values = _score_values(mapping(sample.get("scores")))
    return {as_id(text(name)) for name, value in values if value not in (*_LETTERS, None)}


def _add_failure(trial: Trial, sample: dict[str, Any], *, was_solved: bool) -> None:
    limit, error = at(sample, "limit", "type"), sample.get("error")
    reasons = [at(score, "reason") for score in mapping(sample.get("scores")).values()]
    if limit in _TIME_LIMITS:
        trial.error = text(at(sample, "limit", "reason")) or "Time limit exceeded"
        trial.remarks.append(remarks.TIME_LIMIT)
    elif error and not was_solved:
        trial.error = text(at(error, "message")) or "ERROR"
    elif error or "grader_failed" in reasons or "scoring_failed" in reasons:
        trial.remarks.append(remarks.GRADER_FAILED)
    elif None in trial.scores.values():
        trial.remarks.append(remarks.SCORE_NO_NUMBER)
    if limit == "operator" and _is_guarded(sample):
        trial.is_stopped = True
    elif limit == "operator":
        trial.questions[questions.STOPPED] = TrialQuestion(text=text(at(sample, "limit", "reason")) or "nothing")
    elif limit and limit not in _TIME_LIMITS:
        trial.remarks.append(remarks.OTHER_LIMIT)
    if trial.error:
        trial.latency_ms, trial.latency_source = round(1000 * amount(sample.get("total_time")), 6) or None, "total_time"
