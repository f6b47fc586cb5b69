"""Whom the brief is about: the recommended candidate, and the one that it is set against."""

import math
from typing import Literal, NamedTuple

from scorecard.brief.gaps import Gaps, deciding_gaps
from scorecard.confidence.report.verdicts import too_close
from scorecard.confidence.resampling.uncertainty import Race, Uncertainty
from scorecard.plan.rules import BASELINE
from scorecard.selection.outcome import Outcome
from scorecard.selection.switching import SwitchDecision, advice


class Choice(NamedTuple):
    """What the baseline recommends, and what the resamples make of that."""

    outcome: Outcome
    found: Uncertainty | None  # None for a study that is too large to resample
    decision: SwitchDecision | Literal["choose"]
    chosen: list[str]  # several in a tie
    subject: str | None  # the most successful of those. While a switch is undecided, the best challenger.
    reference: str | None  # the incumbent, or else the runner-up
    too_close: list[str]  # best first. Empty unless the recommendation hangs on it.
    gaps: Gaps

    @property
    def race(self) -> Race | None:
        return self.found.races[BASELINE] if self.found else None

    @property
    def is_provisional(self) -> bool:
        """Whether an open question or a missing value could change the choice, or a figure of the pair."""
        outcome = self.outcome
        is_asked_about = self.subject and outcome.questions_about(self.subject, self.reference)
        return (
            bool(outcome.is_provisional or is_asked_about or (self.gaps and self.chosen))
            and not outcome.short_of_labels
        )

    @property
    def replaces(self) -> bool:
        """Whether the subject would take the reference's place."""
        return self.reference is not None and self.reference == self.outcome.rules.incumbent


def choice_of(outcome: Outcome, found: Uncertainty | None) -> Choice:
    incumbent, winners = outcome.rules.incumbent, outcome.baseline.winners
    decision: SwitchDecision | Literal["choose"] = "choose" if winners else "none_eligible"
    chosen = winners
    if incumbent:
        decision, chosen = advice(outcome, outcome.baseline)
    if outcome.short_of_labels:  # whoever happens to have enough is no choice
        return Choice(outcome, found, "none_eligible", [], None, None, [], {})
    success = outcome.rules.success
    merits = (success.sign * outcome.figures[success.name]).fillna(-math.inf)
    subject = max(chosen or winners, key=lambda name: merits[name], default=None)
    others = [name for name in outcome.baseline.ranking.index if name != subject]
    reference = incumbent if incumbent and subject and incumbent != subject else next(iter(others), None)
    close = (too_close(found.races[BASELINE]) if found else []) or (winners if len(winners) > 1 else [])
    close = close if set(chosen) & set(close) else []
    return Choice(outcome, found, decision, chosen, subject, reference, close, deciding_gaps(outcome))
