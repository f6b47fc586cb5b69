"""Judged studies that are small enough to work out by hand."""

from tests import studies

RANDOM = {"labels_not_random": "random"}  # the tables below label their first cases


def plan(metric=None, **changes):
    quality = {"column": "judge", "better": "higher", "checked_by": "human"} | (metric or {})
    quality = {key: value for key, value in quality.items() if value is not None}
    return studies.plan(**{"metrics": {"quality": quality}, "weights": {"quality": 1}, "answers": RANDOM} | changes)


def judged(both=0, only_judge=0, only_people=0, neither=0, passed=0, failed=0):
    """So many labelled answers by who passes them, and then so many that only the judge has seen."""
    judge = [1] * (both + only_judge) + [0] * (only_people + neither) + [1] * passed + [0] * failed
    human = [1] * both + [0] * only_judge + [1] * only_people + [0] * neither + [None] * (passed + failed)
    return {"judge": judge, "human": human}


# On the 40 labelled, the judge passes 24 and people 20; it passes 70 of all 100. The covariance is 0.45 − 0.5 × 0.6,
# the variance 0.21 × 100/99, and so the figure is 0.5 + (0.15 × 0.99/0.21) × (0.7 − 0.6).
USUAL = judged(both=18, only_judge=6, only_people=2, neither=14, passed=46, failed=14)
USUAL_FIGURE = 0.5707142857142857

# The judge passes 90% of one and 60% of the other. People pass half of the first, and agree on the second.
FLATTERED = judged(both=30, only_judge=24, neither=6, passed=54, failed=6)
PLAIN = judged(both=36, neither=24, passed=36, failed=24)


def figure(document, trials, name="a"):
    return float(studies.outcome(document, trials).figures["quality"][name])
