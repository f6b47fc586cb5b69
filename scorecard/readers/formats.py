"""Recognising a file of results by its content, and handing it to its reader."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from scorecard.base.errors import refusal
from scorecard.base.notices.notice import Notice
from scorecard.plan.models.source import Source
from scorecard.readers import archives
from scorecard.readers.documents.json_values import looks_like_json, read_values, rows_of
from scorecard.readers.files import File
from scorecard.readers.sizes import check_csv
from scorecard.readers.table import TableReader, Wanted, locate
from scorecard.readers.tables import parquet_table
from scorecard.readers.tables.csv_table import OUR_START, read_csv
from scorecard.readers.tables.excel_table import Workbook
from scorecard.readers.tables.record_table import read_records, records_of
from scorecard.readers.text import GZIP, PARQUET, ZIP, decode
from scorecard.readers.tools import inspect_log, lm_eval, promptfoo, promptfoo_csv
from scorecard.readers.tools.run import Run

Beside = Callable[[str], File | None]


@dataclass(frozen=True)
class Export:
    """The runs in a tool's file."""

    format: str
    runs: list[Run]
    notices: list[Notice] = field(default_factory=list)
    companions: list[File] = field(default_factory=list)  # other files that were read for it


@dataclass(frozen=True)
class PlainTable:
    format: str
    read: TableReader
    sheet: str | None = None


@dataclass(frozen=True)
class Summary:
    """A file that describes a run and holds none of its trials."""

    format: str
    why: str


def recognise(file: File, source: Source, beside: Beside) -> Export | PlainTable | Workbook | Summary:
    """`beside` opens another file of the study by its name."""
    found = _recognise(file, source, beside)
    if source.format and source.format != (kind := "excel" if isinstance(found, Workbook) else found.format):
        raise refusal(file.name, f"the plan says format: {source.format}, but the content is {kind}. Remove format.")
    return found


def _recognise(file: File, source: Source, beside: Beside) -> Export | PlainTable | Workbook | Summary:
    name, data = file.name, _unpacked(file)
    if source.format == "parquet" or (source.format != "csv" and data.startswith(PARQUET)):
        return PlainTable("parquet", partial(parquet_table.read_parquet, name, data))
    if data.startswith(ZIP):
        archive = archives.Zip(name, data)
        if archive.is_workbook:
            return Workbook(name, archive)
        if archive.is_inspect_log:
            return Export("inspect", inspect_log.read_archive(name, archive))
        raise refusal(
            name, "this zip archive is no Excel workbook (.xlsx) and no Inspect log. Unpack it, or save it as .xlsx."
        )
    text, notices = decode(name, data)
    if looks_like_json(text):
        return _json(name, read_values(name, text), notices, source, beside)
    check_csv(name, text)
    layout = None if source.format == "csv" else promptfoo_csv.wide_layout(text)
    if layout and not _maps_its_own_columns(name, layout.header, source):
        return Export("promptfoo", promptfoo_csv.read_wide(name, text, layout), notices)
    return PlainTable("csv", partial(read_csv, name, text, notices, data.startswith(OUR_START)))


def plain_table(found: PlainTable | Workbook, sheet: str | None) -> PlainTable:
    if isinstance(found, PlainTable):
        return found
    chosen = found.chosen(sheet)
    return PlainTable("excel", partial(found.read, chosen), chosen)


def _unpacked(file: File) -> bytes:
    return archives.gunzipped(file.name, file.data) if file.data.startswith(GZIP) else file.data


def _maps_its_own_columns(name: str, header: list[str], source: Source) -> bool:
    """Whether the plan reads promptfoo's CSV as a plain table, by the columns that it has as one."""
    ids = [*source.columns.of("case"), *([] if source.candidate else source.columns.of("candidate"))]
    return set(ids) <= locate(name, header, Wanted(ids)).keys()


def _json(
    name: str, values: dict[int, Any], notices: list[Notice], source: Source, beside: Beside
) -> Export | PlainTable | Summary:
    rows = rows_of(values)
    document = next(iter(values.values())) if len(values) == 1 else None
    first = next(iter(rows.values()), None)
    if any(isinstance(each, dict) and {"payloadType", "signatures"} <= each.keys() for each in (document, first)):
        return Summary("json", "this is a signature, and holds no trials. Name it under the plan's envelopes only.")
    if source.format != "json":
        if promptfoo.is_export(document):
            return Export("promptfoo", promptfoo.read_export(name, document), notices)
        if promptfoo.is_row(first):
            return Export("promptfoo", promptfoo.read_rows(name, rows), notices)
        if inspect_log.is_log(document):
            return Export("inspect", inspect_log.read_json_log(name, document), notices)
        if lm_eval.is_sample(first):
            companions = list(filter(None, map(beside, lm_eval.results_beside(name))))[:1]
            return Export("lm-eval", lm_eval.read_samples(name, rows, _results(companions)), notices, companions)
        if lm_eval.is_results(document):
            return Summary(
                "lm-eval", "this is only lm-eval's summary. Add its samples_*.jsonl, which --log_samples writes."
            )
    records, more = records_of(name, values)
    if not records:
        return Summary("json", "this JSON holds no list of trials. Export one record for each trial.")
    return PlainTable("json", partial(read_records, name, records, [*notices, *more]))


def _results(companions: list[File]) -> Any:
    for file in companions:
        document = next(iter(read_values(file.name, decode(file.name, _unpacked(file))[0]).values()))
        if not lm_eval.is_results(document):
            raise refusal(file.name, "this is not a results file of lm-eval's. Copy it again, or remove it.")
        return document
    return None
