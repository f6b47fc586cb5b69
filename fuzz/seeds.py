"""The files that are mutated: the repository's own, and real exports in ../shared where that folder is there."""
# mypy: allow-untyped-calls

import gzip
import io
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from fuzz.mutations import Files, members_of, zipped
from tests import results, tool_files

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests/samples"
RELEASE = SAMPLES / "release-1"
_SHARED = ROOT.parent / "shared"
_ROWS = 60
_ENTRIES = 8
_JUNIT = b"""<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests">
<testsuite name="pytest" errors="0" failures="1" skipped="1" tests="3" timestamp="2026-12-10T14:00:00.5+00:00">
<testcase classname="tests.test_router" name="test_refund" time="0.001" status="run" />
<testcase classname="tests.test_router" name="test_slow"><skipped message="slow">skipped</skipped></testcase>
<testcase classname="tests.test_router" name="test_tone"><failure message="assert 0">assert 0</failure></testcase>
</testsuite></testsuites>"""


def _read(folder: Path, *patterns: str) -> Files:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _each(folder: Path, *patterns: str) -> list[Files]:
    return [{name.rpartition("/")[2]: data} for name, data in _read(folder, *patterns).items()]


def _together(*patterns: str) -> list[Files]:
    return [_read(folder, "*") for pattern in patterns for folder in sorted(_SHARED.glob(pattern))]


def _cut(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cut(inner) for key, inner in value.items()}
    return [_cut(inner) for inner in value[:_ENTRIES]] if isinstance(value, list) else value


def _short(files: Files) -> Files:
    """A tool's file with its first few trials, which is read several times as often in a minute."""
    short = dict(files)
    for name, data in files.items():
        if name.endswith(".json"):
            short[name] = json.dumps(_cut(json.loads(data))).encode()
        elif name.endswith(".eval"):
            members = members_of(data)
            later = [member for member in members if member.startswith("samples/")][3:]
            short[name] = zipped({member: members[member] for member in members if member not in later})
        else:
            short[name] = b"".join(data.splitlines(True)[: _ENTRIES if name.endswith(".jsonl") else None])
    return short


def _studies() -> list[Files]:
    folders = [*sorted(SAMPLES.iterdir()), ROOT / "fixtures/template", ROOT / "fixtures/support-bot"]
    found = [_read(folder, "*.yaml", "*.csv") for folder in [*folders, *sorted(_SHARED.glob("cases/plan-*"))]]
    return [files for files in found if len(files) == 2 and sum(map(len, files.values())) < 10_000]


def _tables(ending: str, write: Callable[[pd.DataFrame], bytes]) -> list[Files]:
    """Each study with its trials in another format, and those trials alone."""
    found = []
    for files in _studies():
        plan, trials = (next(name for name in files if name.endswith(end)) for end in (".yaml", ".csv"))
        table = {
            trials.replace(".csv", ending): write(
                pd.read_csv(io.BytesIO(files[trials]), keep_default_na=False, na_values=[""])
            )
        }
        text = files[plan].replace(b".csv", ending.encode()).replace(b"    format: csv\n", b"")
        found += [table, table | {plan: text}]
    return found


def fixtures() -> list[Files]:
    return [*_each(SAMPLES, "format-1.json") * 8, *_each(ROOT / "fixtures", "five-candidates.json") * 2] + [
        files for files in _each(_SHARED, "cases/[!r]*/study.json") if sum(map(len, files.values())) < 10_000
    ]


def plans() -> list[Files]:
    release = {
        name.rpartition("/")[2]: data for name, data in _read(RELEASE, "plan.json", "runs/*", "signatures/*").items()
    }
    rollout = _read(ROOT / "fixtures/rollout", "plan.yaml") | _read(ROOT / "fixtures/rollout/runs", "*")
    mapped = members_of((SAMPLES / "mapped-study.zip").read_bytes())
    as_json = [
        {name: data for name, data in files.items() if name != "plan.yaml"}
        | {"plan.json": json.dumps(yaml.safe_load(files["plan.yaml"]), default=str).encode()}
        for files in [*_studies(), rollout]
        if "plan.yaml" in files
    ]
    return [*_studies(), *as_json, *[release, rollout, mapped] * 3]


def csv_tables() -> list[Files]:
    alone = [{name: data} for files in _studies() for name, data in files.items() if name.endswith(".csv")]
    real = [*_each(ROOT / "fixtures", "ticket-triage/trials.csv"), *_each(_SHARED, "data/*/trials.csv")]
    short = [{name: b"".join(data.splitlines(True)[:_ROWS]) for name, data in files.items()} for files in real]
    return [*_studies(), *alone, *short]


def _workbook(table: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as writer:
        table.to_excel(writer, sheet_name="Trials", index=False, startrow=1)
        book, sheet = writer.book, writer.sheets["Trials"]
        sheet.merge_range("A1:C1", "Results")
        sheet.merge_range("A3:A4", table.iloc[0, 0])
        sheet.write_formula("F1", "=1/2", book.add_format({"num_format": "0%"}), 0.5)
        for at, style in enumerate(["0.00", "000", '0 "ms"', "[$€-407]0.00", "yyyy-mm-dd", "[h]:mm"]):
            sheet.write_number(0, 6 + at, 3, book.add_format({"num_format": style}))
        book.add_worksheet("Notes").write("A1", "Fictional")
    return buffer.getvalue()


def workbooks() -> list[Files]:
    return _tables(".xlsx", _workbook)


def parquet_tables() -> list[Files]:
    def with_ids(table: pd.DataFrame) -> bytes:
        ids = pd.Series([f"trial-{at}" for at in range(len(table))])
        return table.assign(trial=ids, tags=ids.str.split("-")).to_parquet()

    return [*_tables(".parquet", lambda table: table.to_parquet()), *_tables(".parquet", with_ids)]


def records() -> list[Files]:
    def nested(table: pd.DataFrame) -> bytes:
        rows = json.loads(table.to_json(orient="records"))
        return json.dumps({"runs": [row | {"usage": {"cost": 0.1, "tokens": [3, 4]}} for row in rows]}).encode()

    real = [
        {name: json.dumps(json.loads(data)[:20]).encode() for name, data in files.items()}
        for files in _each(_SHARED, "data/llmperf-70b/raw/individual/*.json")
    ]
    lines = _tables(".jsonl", lambda table: table.to_json(orient="records", lines=True).encode())
    by_column = _tables(".json", lambda table: table.to_json().encode())
    return [*lines, *_tables(".json", nested), *by_column, *real]


def yaml_lists() -> list[Files]:
    return _tables(".yml", lambda table: yaml.safe_dump(json.loads(table.to_json(orient="records"))).encode())


def promptfoo() -> list[Files]:
    rows = [results.promptfoo_row(case, index=at) for at, case in enumerate("xy")]
    own = [{"run.json": results.as_bytes(results.promptfoo_export(rows))}]
    older = _each(_SHARED, "traps/files/promptfoo-older-csv/output.*", "traps/files/promptfoo-version-2/output.*")
    return [*own, *older, *map(_short, _each(_SHARED, "data/tool-exports/promptfoo/*"))]


def inspect() -> list[Files]:
    own = [{"log.json": results.as_bytes(results.inspect_log([results.inspect_sample(case) for case in "xy"]))}]
    real = _each(_SHARED, "data/inspect-r-eval/raw/*/*", "data/tool-exports/inspect/[cjt]*/*")
    real += _together("data/tool-exports/inspect/same-model", "data/tool-exports/inspect/error-then-retry")
    return [*own, *map(_short, real)]


def lm_eval() -> list[Files]:
    own = results.lm_eval_run("m", [results.lm_eval_sample(at) for at in range(2)])
    real = _together("data/tool-exports/lm-eval/*", "data/lm-eval-gemma/raw/*")
    return [{name: results.as_bytes(content) for name, content in own.items()}, *real]


def of_tool(tool: str, *patterns: str) -> list[Files]:
    own = [{name: results.as_bytes(each) for name, each in files.items()} for files in tool_files.samples(tool)]
    return [*own, *map(_short, _each(_SHARED / "data/tool-exports-2" / tool, *patterns))]


def archives() -> list[Files]:
    nested = [{f"study/{name}": data for name, data in files.items()} | {"README": b"x"} for files in _studies()]
    packed = _tables(".csv.gz", lambda table: gzip.compress(table.to_csv(index=False).encode()))
    bare = [_read(RELEASE, "runs/*"), _read(RELEASE, "plan.json", "runs/*", "signatures/*")]
    return [*_each(SAMPLES, "*.zip") * 3, *({"study.zip": zipped(files)} for files in nested + bare * 3), *packed]


def signed() -> list[Files]:
    return [
        _read(RELEASE, name) for name in [*["bundle.zip"] * 4, "signatures/all.json", "signatures/all.json", "ci.pub"]
    ]


def production() -> list[Files]:
    header, *rows = (RELEASE / "log.csv").read_bytes().splitlines(True)
    log = header + b"".join(row.replace(b"q", b"r", 1) for row in rows[::20])
    lines = pd.read_csv(io.BytesIO(log)).to_json(orient="records", lines=True).encode()
    sheet = b"observation,keep,deidentified,case\nq801,yes,yes,canary-1\nq811,no,,canary-2\nq821,,,canary-3\n"
    return [{"new.csv": log}, {"new.jsonl": lines}, {"list.csv": sheet}, *_each(RELEASE, "routing.json", "ledger.db")]


def junit() -> list[Files]:
    return [{"report.xml": _JUNIT}, {"report.xml": _JUNIT.replace(b"failure", b"system-out").replace(b"+00:00", b"")}]


_BY_FORMAT: dict[str, Callable[[], list[Files]]] = {
    "csv": csv_tables,
    "deepeval": partial(of_tool, "deepeval", "*09.json"),
    "every-eval-ever": partial(of_tool, "every-eval-ever", "**/mock/*.jsonl"),
    "excel": workbooks,
    "inspect": inspect,
    "json": records,
    "lm-eval": lm_eval,
    "mlflow": partial(of_tool, "mlflow", "*.jsonl"),
    "parquet": parquet_tables,
    "phoenix": partial(of_tool, "phoenix", "cedar*"),
    "promptfoo": promptfoo,
    "pydantic-evals": partial(of_tool, "pydantic-evals", "cedar*"),
    "ragas": partial(of_tool, "ragas", "cedar*"),
    "yaml": yaml_lists,
}


def of_format(word: str) -> list[Files]:
    """A format that has none made here takes the files in fuzz/samples/<its word>."""
    return _BY_FORMAT[word]() if word in _BY_FORMAT else _each(ROOT / "fuzz/samples" / word, "*")
