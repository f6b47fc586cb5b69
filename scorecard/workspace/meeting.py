"""The weights that stakeholders hand in."""

import math
from collections.abc import Collection, Mapping

from scorecard.base.errors import refusal
from scorecard.plan.rules import Weights
from scorecard.selection.scenarios import normalised, summing_to_one
from scorecard.workspace.revising.revision import unused_name
from scorecard.workspace.state import Meeting, WeightSet

MOST_SETS = 30
LONGEST_NAME = 60


def hand_in(meeting: Meeting, typed: str, points: Mapping[str, float], visitor: str, *, may_replace: bool) -> str:
    """Gives the name. With `may_replace`, whoever handed in a set can correct it."""
    own = [name for name, each in meeting.sets.items() if may_replace and each.visitor == visitor]
    others = [name for name in meeting.sets if name not in own or name != typed.strip()]
    name = unused_name("Who is weighing", typed[:LONGEST_NAME], others, "on a set that was handed in")
    if not any(points.values()):
        raise refusal("Points", "all are 0. Give points to at least one metric.")
    if len(others) >= MOST_SETS:
        raise refusal("This set", f"up to {MOST_SETS} are compared. Ask the presenter to withdraw one.")
    meeting.sets[name] = WeightSet(points=dict(points), visitor=visitor, is_late=meeting.was_shown)
    return name


def shares_in(meeting: Meeting, weighable: Collection[str]) -> dict[str, dict[str, float]]:
    """Without a set that weighs a metric which can no longer have a weight."""
    shares = {name: summing_to_one(each.points) for name, each in meeting.sets.items()}
    return {name: own for name, own in shares.items() if all(metric in weighable for metric in own)}


def average(sets: Collection[Weights]) -> dict[str, float]:
    """Each person counts the same, however many points they gave."""
    shares = [normalised(each) for each in sets]
    metrics = dict.fromkeys(metric for each in shares for metric in each)
    return summing_to_one({metric: math.fsum(each.get(metric, 0) for each in shares) for metric in metrics})
