"""Studies with a marker in their texts, and a search for it that looks inside whatever is packed."""

import base64
import binascii
import gzip
import io
import json
import re
import zipfile
from contextlib import suppress

import pandas as pd

from tests import studies
from tests.results import as_bytes, inspect_log, inspect_sample, model_call, promptfoo_export, promptfoo_row

MARK = "zqxmark"


def layers(data):
    """The bytes, and all that is zipped, gzipped, in Parquet or in base64 within them, at any depth."""
    yield data
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            inner = [*map(str.encode, archive.namelist()), *map(archive.read, archive.namelist())]
    elif data.startswith(b"\x1f\x8b"):
        inner = [gzip.decompress(data)]
    elif data.startswith(b"PAR1"):
        inner = [pd.read_parquet(io.BytesIO(data)).to_csv().encode()]
    else:
        inner = []
        for run in re.findall(rb"[A-Za-z0-9+/]{40,}={0,2}", data.replace(rb"\u002f", b"/")):
            with suppress(binascii.Error):
                inner.append(base64.b64decode(run))
    for each in inner:
        yield from layers(each)


def marks_in(data):
    """Each marker with the words around it."""
    pattern = rf"(?is).{{0,30}}{MARK}.{{0,30}}".encode()
    found = (layer for layer in layers(as_bytes(data)) if MARK.encode() in layer.lower())
    return [each.decode(errors="replace") for layer in found for each in re.findall(pattern, layer)]


def marked(text):
    """Each @ becomes the marker."""
    return text.replace("@", MARK)


def in_every_text():
    """A plan and its files: a table and a tool's log, with notes, a question, checks and a release."""
    facts = {"deployment": "@-cloud", "capabilities": ["@-mode", "@-extra"], "prices": {"request": 0.5}}
    blocked = {"status": "blocked", "owner": "@", "checked_on": "2026-11-01", "missing_items": ["@-contract"]}
    document = studies.plan(
        version="@-1",
        task="Should we switch to @?",
        notes=["@ lent us the hardware."],
        incumbent="@-a",
        requirements={
            "evidence": True,
            "deployments": ["@-cloud"],
            "capabilities": ["@-mode"],
            "must_pass": {"where": {"@_risk": "@-high"}},
        },
        metrics={
            "@_ok": {"column": "task_success", "better": "higher", "min": 0.1, "proves": "@-mode", "worst_slice": 0},
            "@_tone": {"column": "@_judge", "better": "higher", "unit": "@ points", "pareto": False, "missing": "skip"},
            "@_cost": {"column": "cost_usd", "better": "lower", "pareto": False},
            "@_wait": {"column": "@ wait (ms)", "better": "lower", "pareto": False, "missing": "skip"},
        },
        success_metric="@_ok",
        cost_metric="@_cost",
        monthly_requests=1000,
        weights={"@_ok": 1},
        weight_ranges={"@_ok": {"min": 0.2}},
        scenarios={"switch-to-@": {"@_ok": 1}},
        slices=["@_customer"],
        cluster="@_document",
        cases=["@-1", "@-2", "@-absent"],
        coverage="common-cases",
        candidates={
            "@-a": facts | {"evidence": studies.evidence(owner="@ desk", uri="https://@.example/1")},
            "@-b": facts | {"evidence": studies.evidence()},
            "@-c": {"evidence": blocked},
        },
        checks=[
            {"id": "@-licence", "owner": "@", "kind": "manual", "ask": "Is @ content?", "each_candidate": True},
            {"id": "@-style", "owner": "@", "kind": "judge", "ask": "Is it like @?", "anchors": ["@"]},
            {"id": "@-lint", "owner": "@", "kind": "pattern", "files": "@/*.txt", "must_not_match": "@"},
        ],
        subject="@/*.txt",
        author="@",
        anchors={"@": "@/@.txt"},
        dataset_version="@",
        grader_version="@",
        release={"roles": ["@"], "prompts": "@/*.txt"},
        answers={"error_word.@ is fine": "no-error"},
        trials=[
            {
                "path": "@.csv",
                "columns": {"candidate": "@_model", "trial": "@_run", "error": "@_error"},
                "where": {"@_split": "@-test"},
                "rename": {"@-b-old": "@-b"},
                "exclude": {"@-3": "@ asked us to."},
                "values": {"@_unread": {"column": "@_judge"}},
            },
            {"path": "@-*.json", "success": "@_judge", "exclude": {"@-3": "@ asked us to."}},
        ],
    )
    rows = [
        f"{name},@-{case},@-{run},{int(case == 1 or name != '@-a')},0.5,{wait},"
        f"@ {case},@ {case},{risk},{split},{error},@"
        for name, split, wait in (("@-a", "@-test", 90), ("@-b-old", "@-test", -5), ("@-gone", "@-train", 70))
        for case, risk, error in ((1, "@-high", "@ is fine"), (2, "@-low", ""), (3, "@-low", "@ is down"))
        for run in (1, 2)
    ]
    rows += ["@-a,@-2,@-3,0,,90,@ 2,@ 2,@-low,@-test,@ timed out,@"]
    titles = "@_model,case,@_run,task_success,@_judge,@ wait (ms),@_customer,@_document,@_risk,@_split,@_error,output"
    samples = [
        inspect_sample("@-1", input="@", scores={"@_judge": {"value": 0.5, "explanation": "@"}}),
        inspect_sample("@-2", input="@?", scores={}, events=[model_call(error="@")], error={"message": "@"}),
        inspect_sample("@-3", input="@!", scores={"@_judge": {"value": 1}}),
    ]
    log = inspect_log(samples, model="@-c", task="@")
    files = {"@.csv": "\n".join([titles, *rows]), "@-c.json": json.dumps(log), "@/@.txt": "@"}
    return marked(f"# @\n{json.dumps(document, indent=1)}"), {marked(name): marked(own) for name, own in files.items()}


def in_prompts_answers_and_errors():
    """A plan and its files, whose cases are known only by their input. Nothing else has the marker."""
    asked = [marked(f"My name is @ and my order is {number}") for number in range(5)]
    rows = [
        f"{name},{question},{int(at != fails)},{100 + at},{error},@ says {name},@,Be kind to @,{status}"
        for name, fails in (("old", 1), ("new", 9), ("weak", 0))
        for at, question in enumerate(asked)
        for error in ["@ timed out" if (name, at) == ("weak", 0) else "HTTP 500 for @" * ((name, at) == ("old", 1))]
        for status in ["HTTP 503 for @" * ((name, at) == ("weak", 2))]
        if (name, at) != ("weak", 3)
    ]
    table = "\n".join(["model,question,task_success,latency_ms,error,what_it_wrote,verdict_why,setup,status", *rows])
    tests = [
        promptfoo_row(
            "",
            model=name,
            index=index,
            question=f"@ wants refund {at}",
            testIdx=at,
            id=f"{name}{at}",
            prompt={"label": "p", "raw": "Answer @"},
            response={"output": "Dear @"},
            gradingResult={"reason": "It names @"},
        )
        for index, name in enumerate(("old", "new", "weak"))
        for at in range(2)
        if (name, at) != ("old", 1)
    ]
    tests.append(
        promptfoo_row("", model="old", question="@ wants refund 1", testIdx=1)
        | {"success": False, "failureReason": 2, "error": "Refused for @", "response": {}}
    )
    document = studies.plan(
        incumbent="old",
        requirements={"must_pass": {"cases": [asked[1]]}},
        metrics={
            "task_success": {"better": "higher"},
            "latency_ms": {"better": "lower", "pareto": False},
            "steady": {"column": "task_success", "aggregate": "pass^2", "better": "higher", "pareto": False},
        },
        success_metric="task_success",
        weights={"task_success": 1},
        coverage="common-cases",
        min_coverage=0.5,
        cases=[*asked[:4], marked("What became of @?")],
        release={"roles": ["product"]},
        trials=[
            {
                "path": "trials.csv",
                "columns": {"candidate": "model", "case": "question", "error": "error"},
                "exclude": {asked[4]: "It is a test."},
            },
            {"path": "promptfoo.json"},
        ],
    )
    export = json.dumps(promptfoo_export(tests, ("old", "new", "weak")))
    return document, {
        "trials.csv": marked(table.replace(",100,@ timed", ",,@ timed")),
        "promptfoo.json": marked(export),
    }
