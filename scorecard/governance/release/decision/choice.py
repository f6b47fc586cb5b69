"""What the owner says, and the checks on it that need no ledger."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from scorecard.base.errors import Problems, ScorecardError
from scorecard.base.wording import quoted
from scorecard.governance.arguments import Argument
from scorecard.governance.ledger.clock import day_to_come
from scorecard.plan.models.fields import as_word, parse_name, parse_words

_FLOATING = "latest newest current stable default auto nightly rolling main master head prod production live"
_NO_PIN = re.compile(r"\b(4096|8192|16384|32768|131072)\b|:[0-9]{12}:")  # a context's length, an account's number
_PINS = (
    r"(?<![a-z0-9.])v?[0-9]{3,}(?![a-z0-9]|\.[0-9]+[a-z])|[0-9]{6}",  # a year, a date or a build, and not 405b or H100
    r"-(0[1-9]|1[0-2])-[0-3][0-9]\b",
    r"\b(?=[a-f]*[0-9])[0-9a-f]{7,}\b",
    r"[@:]v?[0-9]+(\+[0-9]+)?$|[0-9]+\.[0-9]+\.[0-9]|\b(rev|build)[-.]?[0-9]",
)


@dataclass(frozen=True, kw_only=True)
class DecisionInput:
    """The owner's decision, as it was typed."""

    candidate: str
    owner: str
    model_version: str
    rationale: str
    valid_until: str
    triggers: Sequence[str]
    risks: Sequence[str] = ()
    cannot_pin: str = ""  # why the version has no date or revision


def parse_person(typed: str) -> str:
    return parse_words(parse_name(typed))


def is_pinned(version: str) -> bool:
    """Whether it has a date, a build number or a revision. No list of vendors' aliases could be complete."""
    words = re.findall(r"[^\W_]+", as_word(version)) or [""]
    is_an_alias = "latest" in words or words[-1] in _FLOATING.split() or "*" in version
    return not is_an_alias and any(re.search(each, _NO_PIN.sub("", as_word(version))) for each in _PINS)


def parse_required(place: str, typed: str, parse: Callable[[str], str], what: str, problems: Problems) -> str:
    """Empty, with a problem added, if it cannot be read."""
    if not typed.strip():
        problems.add(place, f"it is empty. Give {what}.")
        return ""
    try:
        return parse(typed)
    except ValueError as error:
        problems.add(place, str(error))
        return ""


def checked_choice(choice: DecisionInput, today: date) -> tuple[DecisionInput, date]:
    """Trimmed, and with its last valid day."""
    problems, last_day = Problems(), today
    event = "at least one event that calls for a new evaluation, such as a new model version"
    clean = DecisionInput(
        candidate=choice.candidate,
        owner=parse_required("owner", choice.owner, parse_person, "the name of the person who decides", problems),
        model_version=parse_required(
            "model version", choice.model_version, parse_person, "the exact version", problems
        ),
        rationale=parse_required("rationale", choice.rationale, parse_words, "the reasons for this choice", problems),
        valid_until=choice.valid_until,
        triggers=[parse_required("trigger", each, parse_words, event, problems) for each in choice.triggers or [""]],
        risks=[
            parse_required("risk", each, parse_words, "the risk, or leave it out", problems) for each in choice.risks
        ],
    )
    version = clean.model_version
    if choice.cannot_pin.strip():
        why = parse_required("cannot pin", choice.cannot_pin, parse_words, "the reason", problems)
        risk = f"{version} cannot be pinned, so its maker can change it without notice. {why}"
        clean = replace(clean, risks=[*clean.risks, risk])
    elif version and not is_pinned(version):
        cause = (
            f"{quoted(version)} has no date or revision, so it is a floating alias that can come to mean another model."
        )
        fix = "Give the exact version, or say why it cannot be pinned."
        problems.add(Argument.CANNOT_PIN, f"{cause} {fix}")
    try:
        last_day = day_to_come("valid until", choice.valid_until, today)
    except ScorecardError as error:
        problems.include(error)
    problems.raise_if_any()
    return clean, last_day
