"""What Parquet columns will unpack to. A few bytes can stand for a billion equal values."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from scorecard.base import limits
from scorecard.readers.sizes import check_unpacked_cells
from scorecard.readers.table import too_many_rows

_DELTAS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}
_FEW_ROWS = 256
# The least that is taken, in bytes.
_OF_A_CELL = 4
_OF_A_NESTED_VALUE = 8


def check_chunks(data: bytes) -> None:
    """Arrow ends the process if asked about a damaged chunk. Planning to read no rows raises an error instead."""
    import pyarrow.parquet as pq

    parquet = pq.ParquetFile(pa.BufferReader(data), pre_buffer=True)
    if parquet.metadata.num_columns:
        next(parquet.reader.iter_batches(0, range(parquet.num_row_groups)), None)


def check_sizes(name: str, data: bytes, parquet: Any, titles: Collection[str]) -> None:
    import pyarrow.parquet as pq

    groups = [parquet.metadata.row_group(at) for at in range(parquet.num_row_groups)]
    if max(parquet.metadata.num_rows, sum(group.num_rows for group in groups)) > limits.TRIALS:
        raise too_many_rows(name)
    sizes, nested = Counter[int](), []
    for at, leaf in enumerate(parquet.schema):
        is_flat = leaf.path in titles and not leaf.max_repetition_level
        if is_flat or any(leaf.path.startswith(f"{title}.") or leaf.path == title for title in titles):
            nested += [] if is_flat else [leaf.path]
            each = max(leaf.length, _OF_A_CELL if is_flat else _OF_A_NESTED_VALUE)
            for chunk in (group.column(at) for group in groups):
                sizes[at] += max(chunk.total_uncompressed_size, chunk.num_values * each)
    check_unpacked_cells(name, sizes.total())
    # A text in a list becomes a copy each time that it is repeated, so it is first read as a reference.
    deltas = delta_encoded(parquet)
    shared = pq.ParquetFile(pa.BufferReader(data), read_dictionary=[path for path in nested if path not in deltas])
    for path in (parquet.schema.column(at).path for at in sizes):
        size = 0
        for at in range(len(groups)) if path in nested or path in deltas else ():
            for batch in shared.iter_batches(_FEW_ROWS if path in deltas else groups[at].num_rows or 1, [at], [path]):
                check_unpacked_cells(name, size := size + sum(map(_spelled_out, batch.columns)))


def delta_encoded(parquet: Any) -> set[str]:
    """The columns whose texts are kept as differences. Arrow cannot read those as references."""
    groups = (parquet.metadata.row_group(at) for at in range(parquet.num_row_groups))
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    return {chunk.path_in_schema for chunk in chunks if not _DELTAS.isdisjoint(chunk.encodings)}


def _spelled_out(values: Any) -> int:
    """The bytes of an Arrow array, with each reference to a text counted as that text."""
    if pa.types.is_dictionary(values.type) and values.dictionary.type in (pa.string(), pa.large_string(), pa.binary()):
        return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0)
    if pa.types.is_struct(values.type):
        return sum(map(_spelled_out, values.flatten()))
    return _spelled_out(values.values) if values.type.num_fields else int(values.nbytes)
