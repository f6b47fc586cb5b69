"""What the trials say that each column can hold. Production observations are held to the same."""

from scorecard.study.study import Study


def ranges_of(study: Study) -> dict[str, list[float | None]]:
    """The least and the most, or None where there is no most. A column that may be negative is left out."""
    ranges: dict[str, list[float | None]] = {}
    for metric in study.rules.metrics.values():
        if metric.reaches_below_zero or (metric.better == "higher" and not metric.scoring_scale):
            continue
        for column in (column for column in metric.written.columns if not (study.values[column] < 0).any()):
            ranges.setdefault(column, [0, None])
        if (
            metric.quantity.is_fraction and metric.better == "higher" and not metric.per
        ):  # a count of mishaps may reach 2
            ranges[metric.written.column] = [0, 1]
    return ranges
