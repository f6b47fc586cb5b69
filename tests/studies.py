"""Valid input for tests to alter, and short ways to run it."""

import json
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import scorecard
from scorecard.brief.brief import Brief
from scorecard.brief.choice import choice_of
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.loading import load_uploads
from scorecard.selection.outcome import select
from scorecard.selection.records.result import as_record

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
EXAMPLE = ROOT / "fixtures" / "five-candidates.json"
TRIAGE = ROOT / "fixtures" / "ticket-triage" / "study.yaml"
REAL_STUDIES = [
    "humaneval-agents",
    "inspect-r-eval",
    "llmperf-70b",
    "lm-eval-gemma",
    "promptfoo-multiplication",
    "tau-bench-airline",
]
HOSTILE_NAMES = ["=cmd|' /C calc'!A0", "</script><b>x", "![](x)", "$a$ :red[b]", "[bold]a -> b[/]", "候选乙", "007"]
HOSTILE_NAMES += ['"""); import os #', "<r>x</r>"]
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside data in ../shared is absent")

# a: 75% success, mean 250 ms, score 0.75. b: 100%, 600 ms, score 0.7.
TRIALS = """\
candidate,case,ok,ms
a,x,1,100
a,x,1,200
a,y,1,300
a,y,0,400
b,x,1,500
b,x,1,500
b,y,1,700
b,y,1,700
"""


def examples(in_full):
    """Settings for a property with a number of examples of its own, which a profile scales like any other."""
    return settings(
        max_examples=max(4, in_full * settings().max_examples // settings.get_profile("seeded").max_examples)
    )


def plan(**changes):
    """A plan over TRIALS. A key set to None is removed."""
    keys = {
        "format": 2,
        "version": "v1",
        "task": "Triage",
        "as_of": "2026-12-01",
        "metrics": {"ok": {"better": "higher", "min": 0.5}, "ms": {"better": "lower", "max": 1000}},
        "weights": {"ok": 0.5, "ms": 0.5},
        "trials": [{"path": "trials.csv"}],
    }
    return {key: value for key, value in (keys | changes).items() if value is not None}


def fixture():
    return json.loads(EXAMPLE.read_text(encoding="utf-8"))


def evidence(**changes):
    keys = {"status": "verified", "uri": "urn:x:1", "owner": "risk", "checked_on": "2026-11-01"}
    return keys | {"expires_on": "2027-01-01"} | changes


def files(document, trials=TRIALS):
    """A dict becomes study.json and text study.yaml. `trials` is one CSV, or files by name."""
    named = {"study.json": json.dumps(document)} if isinstance(document, dict) else {"study.yaml": document}
    named |= trials if isinstance(trials, dict) else {"trials.csv": trials}
    return [(name, data.encode() if isinstance(data, str) else data) for name, data in named.items()]


def write(folder, document, trials=TRIALS):
    written = files(document, trials)
    for name, data in written:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / written[0][0]


def study(document, trials=TRIALS):
    return load_uploads(files(document, trials))


@cache
def loaded(path):
    """A bundled or shared study, read once for all the tests that only look at it."""
    return scorecard.load(path)


def outcome(document, trials=TRIALS):
    return select(study(document, trials))


def brief(outcome):
    return Brief(choice_of(outcome, uncertainty_of(outcome)))


def record_of(outcome):
    return as_record(outcome).as_json()


def result(document, trials=TRIALS, as_of=None):
    return scorecard.evaluate(study(document, trials), as_of=as_of).to_dict()


def analysis(document, trials=TRIALS):
    return scorecard.analyze(study(document, trials)).to_dict()


def table(**fields):
    """Trials from each candidate's columns, such as a={"ok": [1, 0]}. A list of lists holds each case's repeats."""
    rows = [
        {"case": f"c{at:04}", **trial, "candidate": name}
        for name, columns in fields.items()
        for at, case in enumerate(_rows_of(columns))
        for trial in _rows_of(case)
    ]
    return pd.DataFrame(rows, dtype=object).to_csv(index=False)


def _rows_of(columns):
    """A single value stands in every row."""
    lists = {name: cells for name, cells in columns.items() if pd.api.types.is_list_like(cells)}
    rows = zip(*lists.values(), strict=True) if lists else [()]
    return [columns | dict(zip(lists, row, strict=True)) for row in rows]


def candidates(record):
    return {entry["id"]: entry for entry in record["eligible"] + record["ineligible"]}


def without_inputs(record):
    return {key: value for key, value in record.items() if key != "inputs"}


def faults(document, trials=TRIALS):
    with pytest.raises(scorecard.ScorecardError) as caught:
        study(document, trials)
    return [problem.in_full for problem in caught.value.problems]


def one_fault(document, trials=TRIALS):
    (only,) = faults(document, trials)
    return only


def measured(metric, rows, **changes):
    """Candidate a's entry under one metric `v`. Each row is `case,value,error`."""
    trials = "candidate,case,one,v,error\n" + "".join(f"a,{row.replace(',', ',1,', 1)}\n" for row in rows)
    keys = {
        "metrics": {"one": {"better": "higher"}, "v": metric},
        "weights": {"one": 1},
        "trials": [{"path": "trials.csv", "columns": {"error": "error"}}],
    }
    return candidates(result(plan(**keys | changes), trials))["a"]


def hostile(more_cases=0):
    """A study in which every name would mean something to Markdown, HTML, Plotly, Rich or a spreadsheet."""
    cells = ['"' + name.replace('"', '""') + '"' for name in HOSTILE_NAMES]
    rows = "".join(
        f"{name},<i>c</i>,{int(at != 3)},{100 + 100 * at}\n{name},%{{y}},1,{100 + 100 * at}\n"
        for at, name in enumerate(cells)
    )
    rows += "".join(
        f"{name},c{case},{int(at != 3)},{100 + 100 * at + case}\n"
        for at, name in enumerate(cells)
        for case in range(more_cases)
    )
    metrics = {
        "*ok*": {"column": "ok", "better": "higher", "min": 0.6},
        "<u>ms</u>": {"column": "ms", "better": "lower", "max": 1000, "unit": "<s>"},
    }
    scenarios = {"![](y) a->b :smile:": {"*ok*": 1}}
    document = plan(task="# <h1>task</h1>", metrics=metrics, weights={"<u>ms</u>": 1}, scenarios=scenarios)
    return document, "candidate,case,ok,ms\n" + rows


def graded(**fields):
    """Trials from each candidate's grades, such as a="110 1e-" for c1 and c2: e is an error, and - no value."""
    cells = {"1": "1,", "0": "0,", "-": ",", "e": ",boom"}
    rows = (
        f"{name},c{number},{cells[grade]}\n"
        for name, cases in fields.items()
        for number, grades in enumerate(cases.split(), start=1)
        for grade in grades.strip(".")  # a dot is a case that was not run
    )
    return "candidate,case,ok,error\n" + "".join(rows)


def on_success(metric=None, **changes):
    """A plan over `graded` trials, with all the weight on `ok`."""
    keys = {
        "metrics": {"ok": {"better": "higher"} | (metric or {})},
        "weights": {"ok": 1},
        "trials": [{"path": "trials.csv", "columns": {"error": "error"}}],
    }
    return plan(**keys | changes)


def gate(record, candidate, name):
    return next(each for each in candidates(record)[candidate]["gates"] if each["gate"] == name)


def humaneval_with_incumbent():
    """The shared study's files with GPT-4 as the incumbent, and for each challenger what plain pandas finds."""
    folder = SHARED / "data" / "humaneval-agents"
    text = (folder / "study.yaml").read_text(encoding="utf-8") + "incumbent: GPT-4\nmonthly_requests: 250000\n"
    trials = pd.read_csv(folder / "trials.csv")
    by_task = trials.pivot_table(index="case", columns="candidate", values="task_success")
    groups = trials.groupby("candidate")
    success, cost = groups["task_success"].mean(), groups["cost_usd"].mean(skipna=False)
    p95 = groups["latency_ms"].quantile(0.95, interpolation="lower")  # of 820 values, the 779th
    score = 0.6 * (success - 0.7) / 0.3 + 0.2 * (1 - p95 / 90_000) + 0.2 * (1 - cost / 0.03)
    eligible = (success >= 0.8) & (p95 <= 90_000) & (cost <= 0.03)
    expected = {
        name: {
            "switch": bool(eligible[name] and score[name] > score["GPT-4"]),
            "lead": score[name] - score["GPT-4"] if eligible[name] else None,
            "month": cost[name] * 250_000,
            "more": (cost[name] - cost["GPT-4"]) * 250_000,
            "worse": sorted(by_task.index[by_task[name] < by_task["GPT-4"]]),
            "better": sorted(by_task.index[by_task[name] > by_task["GPT-4"]]),
        }
        for name in by_task.columns.drop("GPT-4")
    }
    return text, (folder / "trials.csv").read_bytes(), expected


def crowd(name=lambda at: f"vendor-{at % 7}/model-{at}-instruct", size=50):
    """Many candidates and scenarios on 40 cases. Those that are out miss one gate or both."""
    fields = {
        name(at): {
            "ok": [int((case * 7 + at) % 40 < 16 + at % 23) for case in range(40)],
            "ms": [150 + at * 137 % 1000 + case for case in range(40)],
        }
        for at in range(size)
    }
    scenarios = {f"priority of team {at}": {"ok": at / 4, "ms": 1 - at / 4} for at in range(5)}
    return plan(scenarios=scenarios, incumbent=name(22 % size)), table(**fields)


TELLING = "(?i)zephyr|quokka|千问|acme|verily"


def telling():
    """A study whose candidates, or their maker, are named in every place that can hold a name."""
    facts = {
        "deployment": "acme-cloud",
        "capabilities": ["json", "acme-search"],
        "evidence": {
            "status": "blocked",
            "owner": "Acme desk",
            "checked_on": "2026-11-01",
            "missing_items": ["acme-dpa"],
        },
    }
    fine = {"deployment": "self-hosted", "capabilities": ["json"], "evidence": evidence(uri="https://acme.example/1")}
    document = plan(
        task="Is Quokka-2 better than zephyr-pro for triage?",
        version="zephyr-vs-quokka",
        requirements={"evidence": True, "deployments": ["self-hosted"], "must_pass": {"cases": ["quokka-trap"]}},
        metrics={
            "ok": {"better": "higher"},
            "ms": {"better": "lower", "max": 1000},
            "zephyr_judge": {"column": "ok", "better": "higher"},
        },
        success_metric="ok",
        scenarios={"product": {"ok": 1}, "pro-zephyr": {"ms": 1}},
        candidates={"zephyr-pro": fine, "Quokka-2": fine, "通义千问": facts},
        incumbent="zephyr-pro",
        slices=["origin"],
        notes=["Acme lent us the hardware."],
        trials=[{"path": "acme-runs.csv", "columns": {"error": "error"}}],
    )
    rows = (
        f"{name},{case},{name}#{case},{origin},{int(at < 2)},{100 + 100 * at},{'Acme is down' * (at == 2)},Verily\n"
        for at, name in enumerate(document["candidates"])
        for case, origin in (("quokka-trap", "by zephyr"), ("plain", "by hand"))
    )
    return document, {"acme-runs.csv": "candidate,case,trial,origin,ok,ms,error,output\n" + "".join(rows)}
