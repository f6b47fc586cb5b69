"""Short ways into small tables, where pandas takes longer to understand a request than to answer it."""

from collections.abc import Iterable

import pandas as pd


def rows_named(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """As `table.loc[names]`, where no two rows have the same name."""
    position = {name: at for at, name in enumerate(table.index.tolist())}
    return table.take([position[name] for name in names])


def with_columns(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """As `table.reindex(columns=names)`. Mostly it has just those already."""
    return table.copy(deep=False) if names and table.columns.tolist() == names else table.reindex(columns=names)
