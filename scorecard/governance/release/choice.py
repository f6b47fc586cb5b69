"""What the owner says, and the checks on it that need no ledger."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from scorecard.governance.clock import day_to_come
from scorecard.study.errors import Problems, ScorecardError
from scorecard.study.fields import as_word, parse_name, parse_words
from scorecard.study.wording import quoted

_FLOATING = "latest newest current stable default auto nightly rolling main master head prod production live"


@dataclass(frozen=True, kw_only=True)
class Choice:
    candidate: str
    owner: str
    model_version: str
    rationale: str
    valid_until: str
    triggers: Sequence[str]
    risks: Sequence[str] = ()


def parse_person(typed: str) -> str:
    return parse_words(parse_name(typed))


def parse_version(typed: str) -> str:
    """No list of vendors' aliases could be complete, so this refuses only what is surely no version."""
    version = parse_person(typed)
    words = re.findall(r"[^\W_]+", as_word(version))
    if "latest" in words or words[-1] in _FLOATING.split() or "*" in version or not re.search("[0-9]", version):
        fix = "Give the exact version that the trials ran on, with its date or revision."
        raise ValueError(f"{quoted(version)} is a floating alias, which can come to mean another model. {fix}")
    return version


def looks_pinned(version: str) -> bool:
    """Whether it has a date, a build number or a revision."""
    return bool(re.search(r"(?i)[0-9]{3}(?![0-9]*b\b)|[0-9a-f]{7}|[@:]v?[0-9]+$|[0-9]+\.[0-9]+\.[0-9]", version))


def said(place: str, typed: str, parse: Callable[[str], str], what: str, problems: Problems) -> str:
    if not typed.strip():
        problems.add(place, f"it is empty. Give {what}.")
        return ""
    try:
        return parse(typed)
    except ValueError as error:
        problems.add(place, str(error))
        return ""


def checked(choice: Choice, today: date) -> tuple[Choice, date]:
    """Trimmed, and with its last valid day."""
    problems, last_day = Problems(), today
    event = "at least one event that calls for a new evaluation, such as a new model version"
    clean = Choice(
        candidate=choice.candidate,
        owner=said("owner", choice.owner, parse_person, "the name of the person who decides", problems),
        model_version=said("model version", choice.model_version, parse_version, "the exact version", problems),
        rationale=said("rationale", choice.rationale, parse_words, "the reasons for this choice", problems),
        valid_until=choice.valid_until,
        triggers=[said("trigger", each, parse_words, event, problems) for each in choice.triggers or [""]],
        risks=[said("risk", each, parse_words, "the risk, or leave it out", problems) for each in choice.risks],
    )
    try:
        last_day = day_to_come("valid until", choice.valid_until, today)
    except ScorecardError as error:
        problems.include(error)
    problems.raise_if_any()
    return clean, last_day
