import math

import numpy as np

from scorecard.metrics.ranges.intervals import USUAL
from scorecard.metrics.ranges.spans import Levels, Span


def test_without_a_figure_in_any_resample_the_range_is_open():
    levels = Levels(Span(0, 5), counts_successes=False)
    assert levels.interval(3, np.full(10, np.nan), 40, 40, USUAL) == (-math.inf, math.inf)
