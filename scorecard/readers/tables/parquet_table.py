"""Parquet, reading only the columns that the plan uses."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.base import limits
from scorecard.base.errors import Problems, refusal
from scorecard.readers.cells.ids import constant
from scorecard.readers.cells.titles import TRIAL
from scorecard.readers.reader import Content, TableFile
from scorecard.readers.table import Table, WantedColumns, locate_columns, title_key
from scorecard.readers.tables.parquet_sizes import check_chunks, check_sizes, delta_encoded
from scorecard.readers.text import PARQUET

FORMAT = "parquet"
SUFFIXES = (".parquet",)

_BYTES_OF_A_REFERENCE = 4
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def matches(content: Content) -> bool:
    return content.data.startswith(PARQUET)


def read(content: Content) -> TableFile:
    return TableFile({None: partial(_table, content)})


def _table(content: Content, wanted: WantedColumns, _: Problems) -> Table:
    import pyarrow.parquet as pq

    name, data = content.name, content.data
    converted: dict[tuple[str, ...], pd.Series[Any]] = content.memo.get("parquet columns", dict)
    try:
        plain = pq.ParquetFile(pa.BufferReader(data))
        paths = list(_paths(plain.schema_arrow))
        in_folders = {title: cell for title, cell in _partition(name).items() if (title,) not in paths}
        header = [*map(".".join, paths), *in_folders]
        positions = locate_columns(name, header, wanted)
        found = {column: paths[at] for column, at in positions.items() if at < len(paths)}
        check_chunks(data)
        check_sizes(name, data, plain, {path[0] for path in found.values()})
        new = {column: path for column, path in found.items() if path not in converted}
        titles = {column: path[0] for column, path in new.items()}
        # As dictionaries, so that a text repeated a million times is held once.
        flat = [title for title in titles.values() if not plain.schema_arrow.field(title).type.num_fields]
        shared = pq.ParquetFile(pa.BufferReader(data), read_dictionary=sorted(set(flat) - delta_encoded(plain)))
        # Without a plan, by its title. Only one, since each is spelled out.
        likely_ids = wanted.trial_ids if wanted.names else [each for each in titles if title_key(each) in TRIAL][:1]
        own_texts = [titles[ids] for ids in likely_ids if ids in titles and _all_differ(shared, titles[ids])]
        stored = _columns(plain, own_texts) | _columns(shared, sorted(set(titles.values()).difference(own_texts)))
        rows = pd.RangeIndex(1, plain.metadata.num_rows + 1)
        parts = {path: _field(stored[path[0]], path[1:]) for path in new.values()}
        stored.clear()  # so that each is let go once it is converted
        converted |= {path: _as_cells(parts.pop(path)).set_axis(rows) for path in list(parts)}
        cells = {column: converted[path] for column, path in found.items()}
        cells |= {
            column: constant(in_folders[header[at]], rows) for column, at in positions.items() if at >= len(paths)
        }
    except MemoryError:  # Arrow's own is an ArrowException too
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError):
        message = "this is not a whole Parquet file. It may be cut short or in another format: export it again."
        raise refusal(name, message) from None
    return Table(name, header, pd.DataFrame(cells, index=rows, copy=False), FORMAT)


def _paths(fields: Iterable[Any], depth: int = 0) -> Iterator[tuple[str, ...]]:
    """Each column, and the fields of those that are records."""
    for field in fields:
        yield (field.name,)
        if pa.types.is_struct(field.type) and depth < limits.NESTING:
            yield from ((field.name, *path) for path in _paths(field.type, depth + 1))


def _partition(name: str) -> dict[str, str]:
    """The columns that stand in the folders' names, as in `runs/model=maple/0.parquet`."""
    pairs = (folder.split("=", 1) for folder in name.split("/")[:-1] if "=" in folder.lstrip("="))
    return {unquote(title): "" if cell == _NO_PARTITION else unquote(cell) for title, cell in pairs}


def _field(stored: Any, path: tuple[str, ...]) -> Any:
    return pc.struct_field(stored, list(path)) if path else stored


def _all_differ(parquet: Any, title: str) -> bool:
    """Whether a column seems to hold different short texts, which a dictionary would only slow down."""
    kind = parquet.schema_arrow.field(title).type
    if not pa.types.is_dictionary(kind) or kind.value_type not in (pa.string(), pa.large_string()):
        return False
    position, unpacked = [column.path for column in parquet.schema].index(title), 0
    for at in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(at)
        if group.column(position).total_uncompressed_size <= _BYTES_OF_A_REFERENCE * group.num_rows:
            return False
        # The first row comes with its group's whole dictionary, whose longest text every row might repeat.
        for first in islice(parquet.iter_batches(1, [at], [title]), 1):
            unpacked += group.num_rows * (pc.max(pc.binary_length(first.column(0).dictionary)).as_py() or 0)
    return unpacked <= limits.UNPACKED_BYTES


def _columns(parquet: Any, titles: list[str]) -> dict[str, Any]:
    return dict(zip(titles, parquet.read(columns=titles).select(titles).columns, strict=True))


def _as_cells(stored: Any) -> "pd.Series[Any]":
    stored.validate(full=True)
    if pa.types.is_duration(stored.type):  # with its unit, so that it is converted like any cell that has one
        nanoseconds = pc.multiply(
            stored.cast(pa.int64()).cast(pa.float64(), safe=False), _NANOSECONDS[stored.type.unit]
        )
        stored = pc.binary_join_element_wise(pc.divide(nanoseconds, _NANOSECONDS["ms"]).cast(pa.string()), "ms", " ")
    # Whole numbers beside nulls stay whole: long ids would merge as floats.
    nullable = {pa.int32(): pd.Int32Dtype(), pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    cells: pd.Series[Any] = stored.to_pandas(
        integer_object_nulls=True, types_mapper=nullable.get if stored.null_count else None
    )
    return cells
