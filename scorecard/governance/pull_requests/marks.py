"""A reply as a comment, and back. Pull requests keep these, so every release must read this form.

The first line is the mark, and each field has a line of its own. What counts is what people see.
"""

import re

from pydantic import ValidationError

from scorecard.document.markdown import literal
from scorecard.governance.ledger.records import ReplyText

# A backslash does not keep GitHub from a mention or a link to an issue, nor a bot from taking an order.
_BREAK = "\N{ZERO WIDTH SPACE}"
_ACTS = {"accept": "Accepted", "clarify": "Clarified", "defer": "Deferred"}
_TITLES = {
    "follow_up": "Follow-up",
    "trade_off": "Trade-off",
    "owner": "Owner",
    "due": "Due",
    "objected_at": "Objection made on",
    "changed_at": "Changed by",
    "checks": "Checks",
}
_FIELDS = {
    "accept": ("objected_at", "changed_at", "checks"),
    "clarify": (),
    "defer": ("follow_up", "trade_off", "owner", "due"),
}
_MARK = re.compile(r"<!-- scorecard reply 1: (accept|clarify|defer)(, by an agent)? -->")


class MarkedReply(ReplyText):
    """Only an acceptance has the two commits and the checks."""

    agent: bool = False
    objected_at: str = ""
    changed_at: str = ""
    checks: str = ""


def _as_text(words: object) -> str:
    return re.sub("(?i)[@#]|gh-", rf"\g<0>{_BREAK}", literal(" ".join(str(words).split())))


def _as_typed(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", re.sub(f"(?i)([@#]|gh-){_BREAK}", r"\1", text))


def _starts(mode: str, *, agent: bool) -> dict[str, str]:
    act = f"**{_ACTS[mode]}{' by an agent' if agent else ''}.** "
    return {"rationale": act} | {key: f"- **{_TITLES[key]}:** " for key in _FIELDS[mode]}


def as_comment(reply: MarkedReply) -> str:
    first, *rest = (
        start + _as_text(getattr(reply, key)) for key, start in _starts(reply.mode, agent=reply.agent).items()
    )
    mark = f"<!-- scorecard reply 1: {reply.mode}{', by an agent' if reply.agent else ''} -->"
    return "\n".join([mark, first, "", *rest]).rstrip()


def reply_in(body: str) -> MarkedReply | None:
    """None unless it opens with the mark and has every field. So a comment that quotes a reply is none."""
    mark, *lines = [line.rstrip() for line in body.split("\n") if line.strip()] or [""]
    if not (found := _MARK.fullmatch(mark)):
        return None
    starts = _starts(found[1], agent=bool(found[2]))
    if len(lines) < len(starts) or not all(map(str.startswith, lines, starts.values())):
        return None
    said = {key: _as_typed(line.removeprefix(start)) for (key, start), line in zip(starts.items(), lines, strict=False)}
    try:
        return MarkedReply.model_validate(said | {"mode": found[1], "agent": bool(found[2])})
    except ValidationError:
        return None
