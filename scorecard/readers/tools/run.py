"""What every tool's reader gives: runs, each the trials of one setup on one task in one file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from scorecard.base.notices import questions
from scorecard.base.notices.notice import NoticeKind
from scorecard.base.notices.remarks import Remark
from scorecard.readers.tools.json_fields import digest, mapping, text

Settings = dict[str, str]
_CREDENTIAL = re.compile(
    r"(?i)secret|password|credential|authori[sz]ation|cookie|envar$|(api|access|private).?key|[-_]key$"
    r"|^(key|auth|token|sig|signature|code)$|(access|auth|api|hf|bearer|session|refresh).?token$"
)


# What a score's numbers are, where more is not simply better.
Direction = Literal["higher", "lower", "unknown", "log_likelihood"]


class TrialQuestion(NamedTuple):
    """What a question about one trial needs, to be asked and to be answered."""

    scores: tuple[str, ...] = ()  # those that it is about; none for the whole trial
    text: str = ""
    original: Mapping[str, float | None] = {}  # the scores before they were edited
    own_case: str = ""  # its case, if it is no repeat
    usage: Mapping[str, Any] = {}  # the trial's time, cost and tokens with all its calls, if it is about those


class Tokens(NamedTuple):
    """The first three never overlap."""

    input: float | None = None
    cached_input: float | None = None
    output: float | None = None
    total: float | None = None


@dataclass(slots=True, kw_only=True)
class Trial:
    """One answer to one case, as a tool recorded it."""

    case: str
    repeat: str
    question: str  # a digest of the case's input
    is_known_by_input: bool = False  # whether the name of its case is made from that
    expected: str = ""  # a digest of the answer that it asks for
    retrieved: str = ""  # a digest of what was retrieved for it, where only that may tell equal inputs apart
    scores: dict[str, float | None]
    metadata: dict[str, str] = field(default_factory=dict)
    error: str = ""
    latency_ms: float | None = None
    latency_source: str = ""
    cost_usd: float | None = None
    tokens: Tokens = field(default_factory=Tokens)
    cached: bool | None = None
    record: str = ""  # equal wherever this very trial was exported or copied
    answer: str = ""  # equal for a cached copy and its original
    grader: str = ""
    judged: frozenset[str] = frozenset()  # the scores that the file says a model gave, in whole or in part
    input: str = ""
    output: str = ""
    reason: str = ""
    is_stopped: bool = False  # by a guard, which makes it a failure whatever its score
    remarks: list[Remark] = field(default_factory=list)
    questions: dict[NoticeKind, TrialQuestion] = field(default_factory=dict)


@dataclass(eq=False, kw_only=True)
class Run:
    """The trials of one setup on one task in one file."""

    tool: str
    file: str
    name: str
    is_named_by_file: bool = False  # so that a copy in another file may have another name
    trials: list[Trial]
    rows: int  # as the file holds them
    skipped: list[Remark] = field(default_factory=list)  # one for each row that is no trial

    task: str = ""
    task_version: str = ""
    examples: int = 0  # how many the prompt holds
    names_task_in_cases: bool = False  # even where the study has only this task

    settings: Settings = field(default_factory=dict)  # those that hold on every task
    task_settings: Settings | None = None  # None where the file does not record them
    # Differences that may mean nothing: they part two runs, unless one replays the other's answers.
    loose_settings: Settings = field(default_factory=dict)

    lineage: str = ""  # shared with a retry of this run
    created: str = ""
    started: str = ""  # sorts as the runs were made, where the file says; an export may be created much later
    finished: bool = True
    likeness: str = ""  # a digest of the answers, which stands in for record ids where a format has none

    records_errors: bool = True
    shows_errors_as_empty: bool = False  # an empty answer is the only trace that one may leave
    verdict: str | None = None  # the score that the tool itself calls success
    # Where this is set, only a score of pass or fail is success unless one is chosen, and never one of these.
    graded: set[str] | None = None
    senses: dict[str, Direction] = field(default_factory=dict)
    # For a first plan only. Plans that exist took these scores to be better when higher, and keep their results.
    guessed_senses: dict[str, Direction] = field(default_factory=dict)
    planned: int | None = None
    summary: dict[str, float] = field(default_factory=dict)  # the tool's own mean of each score
    summary_errors: int | None = None
    summary_method: str = ""  # why that may differ from ours

    # Settled once all runs are known.
    candidate: str = ""
    success: str | None = None

    # As the file holds them, before any copy is dropped.
    @cached_property
    def records(self) -> set[str]:
        return {trial.record for trial in self.trials} - {""}

    @cached_property
    def cases(self) -> set[str]:
        return {trial.case for trial in self.trials}

    @cached_property
    def answers(self) -> set[str]:
        return {trial.answer for trial in self.trials}

    @cached_property
    def cached_answers(self) -> set[str]:
        return {trial.answer for trial in self.trials if trial.cached}

    @cached_property
    def marks_cached(self) -> bool:
        return all(trial.cached is not None for trial in self.trials)


def as_settings(values: Any, ignored: frozenset[str] = frozenset()) -> Settings:
    """Without credentials, because settings end up in candidates' names."""
    settings: Settings = {}
    for key, value in mapping(values).items():
        if key in ignored or value is None or _CREDENTIAL.search(key):
            continue
        if not isinstance(value, dict):
            settings[key] = without_credentials(text(value))
            continue
        for inner, setting in as_settings(value).items():
            # A header may choose the model, and one of any name may be a credential.
            settings[f"{key}.{inner}"] = f"#{digest(setting)[:6]}" if "header" in key.lower() else setting
    return settings


def without_model(settings: Settings) -> tuple[str, Settings]:
    """The model that a user's own settings name, if any, and the rest of them."""
    key = next((key for key in settings if re.fullmatch(r"(?i)model([-_ ]?(name|id))?", key)), "")
    return settings.get(key, ""), {name: value for name, value in settings.items() if name != key}


def file_setting(file: str) -> Settings:
    """Parts namesakes whose settings are not on record. Files of one name lie in different folders."""
    return {"file": "/".join(file.split("/")[-2:])}


def doubt_empty_answer(trial: Trial, senses: Mapping[str, Direction]) -> None:
    """A tool that does not call the model cannot say whether it failed. A score of 0 stands either way."""
    at_stake = tuple(name for name, score in trial.scores.items() if score != 0 or name in senses)
    trial.questions[questions.EMPTY_ANSWER] = TrialQuestion(at_stake)


def without_credentials(words: str) -> str:
    """Of the addresses in a text: no login, and no parameter that is a key."""
    if "://" not in words:
        return words
    words = re.sub(r"(?<=://)[^/@\s]*@", "", words)
    return re.sub(r"[?&]([^=&\s]{1,50})=[^&\s\"]*", lambda pair: "" if _CREDENTIAL.search(pair[1]) else pair[0], words)


def token_classes(prompt: float, cache_read: float, output: float, reasoning: float, total: float) -> Tokens:
    """From counts as a provider gives them. Whether they overlap differs between providers, and the total tells."""
    if not (prompt or output):
        return Tokens(total=total or None)
    if reasoning and total in (prompt + output + reasoning, prompt + cache_read + output + reasoning):
        output += reasoning
    if total <= prompt + output and cache_read <= prompt:
        prompt -= cache_read
    return Tokens(prompt, cache_read, output, max(total, prompt + cache_read + output))
