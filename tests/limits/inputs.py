"""Input past each limit, and input within them that takes far more memory than its size. Each gives files by name."""

import gzip
import io
import json
import struct
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fuzz.mutations import members_of
from tests import results, studies

MB = 1024 * 1024
HEADER = b"candidate,case,ok,ms\n"
PLAN = json.dumps(studies.plan(trials=[{"path": "t*"}])).encode()
EVERY_COLUMN = json.dumps(studies.plan(trials=[{"path": "t*", "case": "x"}])).encode()  # without a column of cases
YAML = b"format: 2\nversion: v\ntask: t\nas_of: 2026-12-01\nmetrics: {ok: {better: higher}}\nweights: {ok: 1}\n"
SHEET, STRINGS, STYLES = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml"
_SPACE = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def repeated(piece, times, start=b"", end=b""):
    """In parts, so that a gigabyte is never held."""
    at_once = max(1, MB // len(piece))
    return [start, *[piece * at_once] * (times // at_once), piece * (times % at_once), end]


def gzipped(parts):
    buffer = io.BytesIO()
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=1) as stream:
        stream.writelines(parts)
    return buffer.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        for name, parts in members.items():
            with archive.open(name, "w") as stream:
                stream.writelines([parts] if isinstance(parts, bytes) else parts)
    return buffer.getvalue()


def declaring(archive, size):
    """The last member claims another size."""
    at = archive.rindex(b"PK\x01\x02") + 24
    return archive[:at] + struct.pack("<I", size) + archive[at + 4 :]


def with_members(number):
    archive = zipped({"a": b""})
    start, end = archive.index(b"PK\x01\x02"), archive.index(b"PK\x05\x06")
    listing = archive[start:end] * number
    return archive[:start] + listing + archive[end : end + 12] + struct.pack("<I", len(listing)) + archive[end + 16 :]


def workbook(parts):
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        book.add_worksheet().write_row(0, 0, ["candidate", "case", "ok", "ms"])
    others = {name: data for name, data in members_of(buffer.getvalue()).items() if name not in parts}
    return zipped(others | parts)


def sheet(piece, times, start=b"", end=b""):
    top = b"<worksheet " + _SPACE + b'><dimension ref="A1:XFD1048576"/><sheetData>'
    return {SHEET: repeated(piece, times, top + start, end + b"</sheetData></worksheet>")}


def strings(piece, times, start=b"", end=b""):
    return {STRINGS: repeated(piece, times, b"<sst " + _SPACE + b">" + start, end + b"</sst>")}


def one_text_in_many_cells(length, rows):
    return workbook(
        strings(b"x", length, b"<si><t>", b"</t></si>")
        | sheet(b"<row>" + b'<c t="s"><v>0</v></c>' * 4 + b"</row>", rows)
    )


def parquet(rows, times=1, **columns):
    usual = {"candidate": pa.repeat("a", rows), "case": pa.repeat("x", rows), "ok": np.ones(rows), "ms": np.ones(rows)}
    table, buffer = pa.table(usual | columns), io.BytesIO()
    with pq.ParquetWriter(buffer, table.schema, compression="zstd") as writer:
        for _ in range(times):
            writer.write_table(table)
    return buffer.getvalue()


def as_deltas(texts):
    """Each text is kept as its difference from the one before."""
    table = pa.table(
        {"candidate": ["a"] * len(texts), "case": texts, "ok": np.ones(len(texts)), "ms": np.ones(len(texts))}
    )
    pq.write_table(table, buffer := io.BytesIO(), use_dictionary=False, column_encoding={"case": "DELTA_BYTE_ARRAY"})
    return buffer.getvalue()


def one_list(values):
    return pa.ListArray.from_arrays([0, len(values)], values)


def one_text(length, rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, "int32"), ["x" * length])


def aliases(levels, width):
    lines = (f"a{at}: &a{at} [{', '.join([f'*a{at - 1}' if at else 'x'] * width)}]\n" for at in range(levels))
    return YAML + "".join(lines).encode()


def fixture(candidates=2, trials=None, **decision):
    whole = studies.fixture()
    first = whole["candidates"][0]
    copies = [
        first | {"id": f"m{at}", "trials": trials or [first["trials"][0] | {"trial_id": f"t{at}"}]}
        for at in range(candidates)
    ]
    return {"study.json": json.dumps(whole | {"decision": whole["decision"] | decision, "candidates": copies}).encode()}


def inspect_log(samples):
    header = json.dumps(results.inspect_log([])).encode()
    return zipped({"header.json": header} | {f"samples/{at}.json": parts for at, parts in enumerate(samples)})


def sparse(candidates, own, shared, coverage):
    """Each candidate ran a few cases that all ran, and many that nobody else did."""
    rows = (
        f"m{who},{who if case >= shared else 'all'}-{case},{(who * 7 + case) % 5 > 0:d},{100 + who % 97 + case % 9}\n"
        for who in range(candidates)
        for case in range(own + shared)
    )
    return plan(coverage=coverage) | {"trials.csv": HEADER + "".join(rows).encode()}


def plan(**changes):
    return {"plan.json": json.dumps(studies.plan(**changes)).encode(), "trials.csv": studies.TRIALS.encode()}


def trials(data, name="t"):
    return {"plan.json": PLAN, name: data}


def many(data, times, ending):
    return {"plan.json": PLAN} | {f"t{at}{ending}": data for at in range(times)}


def yaml(data):
    return {"plan.yaml": data}


def spaces(megabytes):
    return repeated(b" ", megabytes * MB)


METRIC = {"column": "ok", "better": "higher"}
# Each with words from its refusal.
PAST = {
    "file of 2,049 MB": ("up to 2,048 MB", lambda: trials(2049 * MB)),
    "gzip of 1,100 MB": ("unpacks to more", lambda: trials(gzipped(spaces(1100)))),
    "100 gzips of 1,100 MB": ("to more than", lambda: many(gzipped(spaces(1100)), 100, ".gz")),
    "100 gzips that declare little": ("unpacks to more", lambda: many(gzipped(spaces(100)) * 11, 60, ".gz")),
    "zip of 1,100 MB": ("unpacks to more", lambda: {"s.zip": zipped({"plan.json": PLAN, "t": spaces(1100)})}),
    "zip that declares little": ("damaged", lambda: {"s.zip": declaring(zipped({"t": spaces(1100)}), 100)}),
    "zip of 20 gzips of 500 MB": ("together", lambda: {"s.zip": zipped(many(gzipped(spaces(500)), 20, ".gz"))}),
    "zip of 20 zips of 500 MB": ("together", lambda: {"s.zip": zipped(many(zipped({"t": spaces(500)}), 20, ".zip"))}),
    "zip of 2 million files": ("1,000,000 files", lambda: {"s.zip": with_members(2_000_000)}),
    "Inspect sample that declares 2 GB": ("unpacks", lambda: trials(declaring(inspect_log([b"{}"]), 2000 * MB))),
    "Inspect sample of 21 million lists": (
        "objects and lists",
        lambda: trials(inspect_log([repeated(b"[],", 21_000_000, b"[", b"[]]")])),
    ),
    "workbook of 1,100 MB": ("unpacks to more", lambda: trials(workbook({SHEET: spaces(1100)}))),
    "workbook that declares little": ("damaged", lambda: trials(declaring(workbook({STYLES: spaces(1100)}), 100))),
    "workbook of 60 million cells": (
        "cells",
        lambda: trials(workbook(sheet(b"<c/>", 60_000_000, b"<row>", b"</row>"))),
    ),
    "workbook with cells far apart": ("cells", lambda: trials(workbook(sheet(b'<row><c r="XFD1"/></row>', 10**6)))),
    "workbook of 60 million texts": ("cells", lambda: trials(workbook(strings(b"<si/>", 60_000_000)))),
    "workbook with 1 MB in each cell": ("the cells hold more", lambda: trials(one_text_in_many_cells(MB, 10_000))),
    "workbook with 200 MB of styles": (
        "this part",
        lambda: trials(workbook({STYLES: repeated(b"<a/>", 50 * MB, b"<a>")})),
    ),
    "Parquet of 21 million rows": ("20,000,000 trials", lambda: trials(parquet(10**6, 21))),
    "30 Parquet files of 3 million rows": ("20,000,000 trials", lambda: many(parquet(10**6, 3), 30, ".parquet")),
    "Parquet of 2 billion cells": (
        "the cells hold more",
        lambda: {
            "plan.json": EVERY_COLUMN,
            "t": parquet(10**6, 2, **dict.fromkeys(map(str, range(1000)), pa.nulls(10**6, pa.int8()))),
        },
    ),
    "Parquet of 3 GB of text": ("the cells hold more", lambda: trials(parquet(1, 30, ok=["x" * 100 * MB]))),
    "Parquet with 1 MB in each cell": ("", lambda: trials(parquet(10**5, ok=one_text(MB, 10**5)))),
    "Parquet with lists of 20 million": (
        "the cells hold",
        lambda: trials(parquet(1, 20, ok=one_list(np.ones(2 * 10**7)))),
    ),
    "Parquet with lists of one long text": ("", lambda: trials(parquet(1, ok=one_list(one_text(MB, 10**4))))),
    "Parquet of 5,000,001 cases": ("5,000,000", lambda: trials(parquet(5_000_001, case=np.arange(5_000_001)))),
    "Parquet of 19 million cases": ("5,000,000", lambda: trials(parquet(19_000_000, case=np.arange(19_000_000)))),
    "CSV of 21 million rows": (
        "20,000,000 trials",
        lambda: trials(gzipped(repeated(b"a,x,1,1\n", 21_000_000, HEADER))),
    ),
    "CSV of 300 million empty rows": ("trials", lambda: trials(gzipped(repeated(b"\n", 300_000_000, HEADER)))),
    "CSV row of 200 million cells": ("a row is longer", lambda: trials(gzipped(repeated(b",", 200_000_000, HEADER)))),
    "CSV of 100,000 columns": ("columns", lambda: trials(b",".join(b"c%d" % at for at in range(10**5)) + b"\n1\n")),
    "JSON of 600 MB": ("up to 500 MB", lambda: trials(gzipped([b"[{}", *spaces(600), b"]"]))),
    "JSON of 100 million lists": ("objects and lists", lambda: trials(gzipped(repeated(b"[],", 10**8, b"[", b"[]]")))),
    "JSON of 100 million numbers": ("values", lambda: trials(gzipped(repeated(b"1.5,", 10**8, b"[[", b"1]]")))),
    "JSON Lines of 21 million records": ("objects", lambda: trials(gzipped(repeated(b"{}\n", 21_000_000)))),
    "JSON nested a million deep": ("nested", lambda: trials(b"[" * 10**6)),
    "JSON number of 10 million digits": ("digits", lambda: trials(b'[{"ok": ' + b"9" * 10**7 + b"}]")),
    "CSV number of 5 million digits": ("", lambda: trials(HEADER + b"a,x,1," + b"9" * 5_000_000)),
    "fixture of 21 million lists": ("objects", lambda: {"s.json": b'{"decision": [' + b"[]," * 21_000_000 + b"[]]}"}),
    "fixture nested a million deep": ("nested", lambda: {"s.json": b'{"decision":' * 10**6}),
    "fixture of 20,000 candidates": ("2,000", lambda: fixture(20_000)),
    "fixture of 5 million faults": ("1,000,000 values", lambda: fixture(required_capabilities=[0] * 5_000_000)),
    "fixture of 2 million empty trials": ("missing key", lambda: fixture(2, [{}] * 10**6)),
    "plan of 900,000 unknown keys": ("unknown key", lambda: plan(**{f"k{at}": 0 for at in range(900_000)})),
    "plan of 10,000 metrics": ("100", lambda: plan(metrics={f"m{at}": METRIC for at in range(10_000)})),
    "plan of 10,000 scenarios": ("100", lambda: plan(scenarios={f"s{at}": {"ok": 1} for at in range(10_000)})),
    "plan with a text of 100 MB": ("10,000 characters", lambda: plan(task="x" * 100 * MB)),
    "YAML of 6 MB": ("up to 5 MB", lambda: yaml(YAML + b"#" * 6 * MB)),
    "YAML of a billion aliases": ("aliases expanded", lambda: yaml(aliases(9, 10))),
    "YAML aliases 900 deep": ("", lambda: yaml(aliases(900, 1) + b"notes: *a899")),
    "YAML aliases of a long text": (
        "aliases expanded",
        lambda: yaml(YAML + b"notes: [&a " + b"x" * MB + b", *a" * 100_000 + b"]"),
    ),
    "YAML of 2 million values": ("aliases expanded", lambda: yaml(YAML + b"notes: [" + b"a," * 2_000_000 + b"]")),
    "YAML nested a million deep": ("nested", lambda: yaml(YAML + b"notes: " + b"[" * 10**6)),
    "YAML number of 4 million digits": ("", lambda: yaml(YAML + b"monthly_requests: " + b"9" * 4_000_000)),
    "CSV of 200,000 candidates": ("the limit is 2,000", lambda: sparse(200_000, 0, 1, "identical")),
    "2,000 candidates with 250 cases of their own": ("did not run the same", lambda: sparse(2000, 250, 0, "identical")),
}
# Without its plan, 2 GB run out before the column of cases is guessed, so no limit is reached.
PAST_ONLY_BY_THE_PLAN = ("Parquet of 19 million cases",)

# Within the limits, and too much for 2 GB.
TOO_MUCH = {
    "JSON of 8 million small objects": lambda: trials(
        gzipped(repeated(b'{"a":1.5,"b":2.5},', 8_000_000, b"[[", b"1]]"))
    ),
    "CSV of 1,000 MB": lambda: trials(gzipped(repeated(b"a,x,1," + b"1" * 994 + b"\n", MB, HEADER))),
    "CSV of 500 MB with an emoji": lambda: trials(gzipped([HEADER, "😀".encode(), *spaces(500)])),
    "JSON of 19 million lists": lambda: trials(gzipped(repeated(b"[],", 19_000_000, b"[", b"[]]"))),
    "JSON of 45 million texts": lambda: trials(gzipped(repeated(b'"ab",', 45_000_000, b"[[", b"1]]"))),
    "JSON Lines of 8 million records": lambda: trials(
        gzipped(repeated(b'{"candidate":"a","case":"x","ok":1,"ms":1}\n', 8_000_000))
    ),
    "workbook with a row of 40 million cells": lambda: trials(
        workbook(sheet(b"<c/>", 40_000_000, b"<row>", b"</row>"))
    ),
    "workbook with 90 MB of styles": lambda: trials(workbook({STYLES: repeated(b"<a/>", 23_000_000, b"<a>")})),
}
