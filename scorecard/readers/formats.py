"""The list of readers, and handing a file of results to the one that its content calls for."""

from collections.abc import Callable
from pathlib import Path

from scorecard.base.errors import refusal
from scorecard.plan.models.fields import composed
from scorecard.plan.models.source import Source
from scorecard.readers.archives import gunzipped
from scorecard.readers.files import File, Folder
from scorecard.readers.memo import keep, memo_of
from scorecard.readers.reader import Content, Reader, ResultFile, TableFile
from scorecard.readers.tables import csv_table, excel_table, parquet_table, record_table, yaml_table
from scorecard.readers.text import decode
from scorecard.readers.tools.formats import (
    deepeval,
    every_eval_ever,
    inspect_log,
    lm_eval,
    mlflow,
    phoenix,
    promptfoo,
    promptfoo_csv,
    promptfoo_older_csv,
    pydantic_evals,
    ragas,
)

# The first that matches reads the file. So a tool comes before a plain table, and CSV, which takes any text, is last.
READERS: tuple[Reader, ...] = (
    mlflow,
    phoenix,
    ragas,
    parquet_table,
    excel_table,
    inspect_log,
    promptfoo,
    lm_eval,
    deepeval,
    pydantic_evals,
    every_eval_ever,
    record_table,
    yaml_table,
    promptfoo_csv,
    promptfoo_older_csv,
    csv_table,
)
FORMATS = sorted({reader.FORMAT for reader in READERS})
SUFFIXES = tuple(sorted({suffix for reader in READERS for suffix in reader.SUFFIXES}))


def read_results(file: File, source: Source | None, beside: Callable[[str], File | None]) -> ResultFile:
    """The format that the plan names is tried first, so that a tool's file can be read as a plain table.

    Without a source, the file has no plan yet.
    """
    data, is_unplanned, source = gunzipped(file.name, file.data), source is None, source or Source()
    content = Content(file.name, file_stem(file.name), data, source, beside, is_unplanned, memo_of(file.name, data))
    for reader in sorted(READERS, key=lambda reader: source.format != reader.FORMAT):
        if not reader.matches(content):
            continue
        if source.format not in (None, reader.FORMAT):
            _ = content.has_many_lines and content.json_values  # a broken line is named first, as in a small file
            cause = f"the plan says format: {source.format}, but the content is {reader.FORMAT}."
            raise refusal(file.name, f"{cause} Remove format.")
        found = reader.read(content)
        if isinstance(found, TableFile):  # a tool's trials take far less room than its parsed file
            keep(file.name, data, content.memo)
        return found
    if not content.archive:
        decode(file.name, content.data)  # which says why it is no text
    cause = "this zip archive is no Excel workbook (.xlsx) and no Inspect log."
    raise refusal(file.name, f"{cause} Unpack it, or save it as .xlsx.")


def companions_on_disk(file: Path) -> list[Path]:
    """The files beside it that its reader may ask for."""
    names = [*lm_eval.results_beside(file.name), *every_eval_ever.aggregate_beside(file.name)]
    return [file.with_name(name) for name in map(Folder(file).name_beside, names) if name]


def file_stem(name: str) -> str:
    """`runs/gpt-3.5.jsonl.gz` is `gpt-3.5`."""
    stem = name.rpartition("/")[2]
    for endings in ((".gz",), (*SUFFIXES, ".txt")):
        start, _, ending = stem.rpartition(".")
        stem = start if start and f".{ending.lower()}" in endings else stem
    return composed(stem)
