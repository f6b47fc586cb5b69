"""The unit in which each column of values is held, and each metric is judged, as far as the plan's words say."""

from collections.abc import Mapping

from scorecard.base import units
from scorecard.base.columns import COST, PRICED_TOKENS
from scorecard.base.notices import questions
from scorecard.base.quantity import QuantityKind, kind_called
from scorecard.plan.models.plan import Plan

Units = Mapping[str, str | None]  # the columns of values to read, each with the unit to convert its cells to


def units_of(plan: Plan) -> Units:
    """Those of the metrics, and the tokens if prices turn them into a cost."""
    by_token = COST in plan.metric_columns and any(prices.request is None for prices in plan.prices.values())
    tokens = dict.fromkeys(PRICED_TOKENS if by_token else ())
    return tokens | {column: unit_of_column(plan, column) for column in plan.metric_columns}


def unit_of_column(plan: Plan, column: str) -> str | None:
    """Its title's, or else that of its metrics, or else that of a column which a source makes it from."""
    column = plan.label_columns.get(column, column)  # labels are on their judge's scale
    for source in plan.trials:
        if source.copy_of and column in source.copy_of.units:
            return units.named(source.copy_of.units[column])
    made = [source.values[column] for source in plan.trials if column in source.values]
    # Multiplying a column under its own title leaves that title's unit behind.
    is_rescaled = any(value.multiply and value.column in (None, column) for value in made)
    of_metrics = (stated_unit(plan, name) for name in plan.metrics if plan.column_of(name) == column)
    of_titles = (plan.answered.unit_of(value.column) for value in made if value.column and not value.multiply)
    own = None if is_rescaled else plan.answered.unit_of(column)
    return own or min(filter(None, of_metrics), default=None) or min(filter(None, of_titles), default=None)


def stated_unit(plan: Plan, metric: str) -> str | None:
    """By its `unit`, or else by its name."""
    declared = units.named(plan.metrics[metric].unit)
    said = plan.answered.to(questions.METRIC_UNIT, metric) or plan.answered.to(questions.UNKNOWN_UNIT, metric)
    return said or declared or unit_in_name(plan, metric)


def unit_in_name(plan: Plan, metric: str) -> str | None:
    """A name that is the column's title speaks for the column alone."""
    return None if plan.column_of(metric) == metric else units.of_title(metric)


def kind_of_name(plan: Plan, name: str) -> QuantityKind | None:
    """Of a metric or a column. An alias stands for what its name said."""
    said = (source.copy_of.kinds.get(name) for source in plan.trials if source.copy_of)
    return next(filter(None, said), None) or kind_called(name)
