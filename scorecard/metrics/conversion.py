"""Values in a metric's own unit."""

from collections.abc import Iterable

import pandas as pd

from scorecard.metrics.metric import Metric


def with_converted(values: pd.DataFrame, metrics: Iterable[Metric]) -> pd.DataFrame:
    """With a column of its own for each metric that is in another unit than the column which it reads."""
    converted = {each.column: values[each.written.column] * each.factor for each in metrics if each.factor != 1}
    return values.assign(**converted) if converted else values
