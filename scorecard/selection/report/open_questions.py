"""The open questions, which stand before the answer wherever that is shown."""

from scorecard.base.wording import count, series
from scorecard.document.blocks import Callout, Finding
from scorecard.selection.outcome import Outcome


def asked(outcome: Outcome) -> Callout | None:
    if not outcome.questions:
        return None
    is_one = len(outcome.questions) == 1
    detail = f"Until then, the figures that {'it touches' if is_one else 'they touch'} are unverified."
    if is_one and not outcome.rules.has_weights:
        detail = ""
    elif outcome.rules.has_weights and (names := outcome.held_back):
        effect = ", so the winner is provisional" if outcome.is_provisional else ""
        detail += f" That keeps {series(names)} out{effect}."
    headline = f"{count(len(outcome.questions), 'question')} must be answered."
    return Callout(Finding(headline, detail), "caution", [each.message for each in outcome.questions], level="alert")
