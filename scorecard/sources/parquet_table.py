"""Parquet, reading only the columns that the plan uses."""

import pandas as pd

from scorecard.sources.table import Table, Wanted, locate, too_many_rows
from scorecard.study import limits
from scorecard.study.errors import Problems, refusal

SIGNATURE = b"PAR1"


def read_parquet(name: str, data: bytes, wanted: Wanted, _: Problems) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        parquet = pq.ParquetFile(pa.BufferReader(data))
        if parquet.metadata.num_rows > limits.TRIALS:
            raise too_many_rows(name)
        header: list[str] = parquet.schema_arrow.names
        titles = {column: header[position] for column, position in locate(name, header, wanted).items()}
        # As dictionaries, so that a text repeated a million times is held once.
        flat = [title for title in titles.values() if not parquet.schema_arrow.field(title).type.num_fields]
        stored = pq.ParquetFile(pa.BufferReader(data), read_dictionary=flat).read(columns=sorted(set(titles.values())))
        stored.validate(full=True)
        cells = pd.DataFrame(
            # Whole numbers beside nulls stay whole: long ids would merge as floats.
            {column: stored.column(title).to_pandas(integer_object_nulls=True) for column, title in titles.items()},
            index=pd.RangeIndex(parquet.metadata.num_rows),
        )
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError):
        message = "this is not a whole Parquet file. It may be cut short or in another format: export it again."
        raise refusal(name, message) from None
    cells.index += 1
    return Table(name, header, cells, "parquet")
