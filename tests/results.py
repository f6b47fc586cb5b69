"""Small fictional files in each tool's layout, for tests to alter, and short ways to read them."""

import io
import json
import zipfile
from datetime import date
from functools import cached_property

import openpyxl
import pytest

import scorecard
from scorecard.importing.imported import import_sources
from scorecard.importing.proposal import propose
from scorecard.importing.sources import guessed_sources
from scorecard.importing.survey import survey
from scorecard.importing.unified_table import unified_table
from scorecard.loading import load_study
from scorecard.readers.files import File, FileTree
from tests.studies import SHARED

EXPORTS = SHARED / "data" / "tool-exports"


def as_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def on_disk(*paths):
    files = [file for path in paths for file in (sorted(path.rglob("*.*")) if path.is_dir() else [path])]
    return {f"{file.parent.name}/{file.name}": file.read_bytes() for file in files if file.is_file()}


class Read:
    """Bare results, as `scorecard import` and `scorecard init` take them."""

    def __init__(self, files, *success, sheets=(), texts=False):
        self.files = {name: as_bytes(content) for name, content in files.items()}
        self.sources, assumed = guessed_sources(survey(self.files, sheets=sheets), success)
        self.imported = import_sources(self.sources, self.files, assumed)
        self._texts, self.notices = texts, {each.kind.code: each for each in self.imported.notices}
        self.report = "\n".join([self.imported.headline, *self.imported.notes, *self.imported.comparisons])

    @cached_property
    def _unified(self):
        return unified_table(self.imported, with_texts=self._texts)

    @property
    def table(self):
        return self._unified.table

    @property
    def withheld(self):
        return self._unified.withheld

    def column(self, name):
        return [None if value != value else value for value in self.table[name].tolist()]

    @property
    def trials(self):
        return self.table["candidate"].value_counts().to_dict()

    @property
    def plan(self):
        return propose(self.imported, self.sources, date(2026, 12, 1))[0]

    def evaluated(self):
        return scorecard.evaluate(load_study(File("plan.yaml", self.plan.encode()), FileTree(self.files)))


def refused(files, *success, **options):
    with pytest.raises(scorecard.ScorecardError) as caught:
        len(Read(files, *success, **options).table)
    return str(caught.value)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def workbook(formats=None, **sheets):
    """`formats` gives cells of the first sheet a number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, style in (formats or {}).items():
        book.worksheets[0][cell].number_format = style
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def promptfoo_row(case="x", *, model="m", index=0, question=None, **changes):
    row = {
        "promptIdx": index,
        "testIdx": 0,
        "provider": {"id": model, "label": ""},
        "prompt": {"label": "p"},
        "testCase": {"description": case, "vars": {"q": question or case}, "assert": [{"type": "contains"}]},
        "success": True,
        "score": 1,
        "namedScores": {},
        "failureReason": 0,
        "latencyMs": 100,
        "cost": 0.01,
        "response": {"output": "yes", "latencyMs": 100, "tokenUsage": {"prompt": 10, "completion": 5, "total": 15}},
    }
    return row | changes


def promptfoo_export(rows, providers=("m",), **more):
    return {"results": {"version": 3, "results": rows, "prompts": []}, "config": {"providers": list(providers)}} | more


def model_call(seconds=0.1, tokens=(10, 5), **changes):
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1], "total_tokens": sum(tokens)}
    return {"event": "model", "output": {"time": seconds, "usage": usage}} | changes


SCORING = {"event": "span_begin", "type": "scorers"}


def inspect_sample(case="x", grade="C", *, epoch=1, **changes):
    sample = {
        "id": case,
        "epoch": epoch,
        "input": f"Question {case}",
        "output": {"choices": [{"message": {"content": "yes"}}]},
        "scores": {"grade": {"value": grade}},
        "events": [model_call(), SCORING],
        "total_time": 2.5,
    }
    return sample | changes


def inspect_log(samples, run="1", status="success", **spec):
    usual = {"model": "m", "task": "t", "task_id": run, "run_id": run, "task_version": 0}
    usual["created"] = f"2026-12-0{run}T10:00:00+00:00"
    return {"status": status, "eval": usual | spec, "plan": {"steps": [{"solver": "generate"}]}, "samples": samples}


def lm_eval_sample(document=0, score=1.0, kind="none", **changes):
    sample = {"doc_id": document, "doc": {"q": f"Q{document}"}, "resps": [["a"]], "filtered_resps": ["a"]}
    return sample | {"filter": kind, "metrics": ["acc"], "acc": score} | changes


def lm_eval_run(model, samples, day=1, task="t", **config):
    time = f"2026-12-0{day}T10-00-00.000001"
    results = {"results": {}, "configs": {task: config}, "versions": {task: 1}, "model_name": model}
    return {f"results_{time}.json": results, f"samples_{task}_{time}.jsonl": lines(samples)}
