"""What programs and bookmarks rely on, against public_surface.txt. That file gains entries, and never loses one."""

import inspect
import re
import shutil
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import typer

import scorecard
from scorecard.cli import module
from scorecard.cli.registry import app_for
from tests.governance.conftest import manual, pattern, project  # noqa: F401
from tests.governance.release.conftest import team, time  # noqa: F401
from tests.studies import EXAMPLE, ROOT, write
from tests.summaries import with_everything

RECORD = Path(__file__).with_name("public_surface.txt")
SAMPLES = ROOT / "tests" / "samples"


def check(kind, found, folder):
    """`found` has pairs of a place and one thing that it offers."""
    lines = (
        line.split(": ") for line in RECORD.read_text(encoding="utf-8").splitlines() if line.startswith(f"{kind} ")
    )
    recorded = {(place.removeprefix(f"{kind} "), each) for place, offers in lines for each in offers.split()}
    by_place = defaultdict(list)
    for place, each in sorted(found := set(found)):
        by_place[place].append(each)
    now = folder / f"{kind}.surface"
    now.write_text("".join(f"{kind} {place}: {' '.join(offers)}\n" for place, offers in by_place.items()))
    assert not sorted(recorded - found), "Programs rely on these. Bring them back."
    assert not sorted(found - recorded), f"These would be public for good. If that is meant, record them from {now}."


def test_python(tmp_path):
    def offers():
        functions = {name: getattr(scorecard, name) for name in scorecard.__all__}
        functions |= {f"plots.{name}": getattr(scorecard.plots, name) for name in scorecard.plots.__all__}
        yield from (("scorecard", name) for name in functions)
        for name in (name for name, each in functions.items() if inspect.isfunction(each)):
            for position, each in enumerate(inspect.signature(functions[name]).parameters.values()):
                where = "*" if each.kind is each.KEYWORD_ONLY else position
                yield f"{name}()", f"{where}:{each.name}" + ("" if each.default is each.empty else f"={each.default!r}")
        result = scorecard.evaluate(scorecard.load(EXAMPLE))
        with pytest.raises(scorecard.ScorecardError) as caught:
            scorecard.load("absent.json")
        for kind in (scorecard.Result, scorecard.Analysis):
            yield from ((kind.__name__, name) for name in dir(kind) if not name.startswith("_"))
        yield from (("ScorecardError", name) for name in vars(caught.value))
        yield from (("ScorecardError.problems[]", name) for name in vars(caught.value.problems[0]))
        for name in (name for name in dir(result) if isinstance(getattr(result, name), pd.DataFrame)):
            yield from ((f"Result.{name}", column) for column in getattr(result, name).columns)

    check("python", offers(), tmp_path)


def test_commands_and_flags(tmp_path):
    def offers(name, command):
        for word, inner in getattr(command, "commands", {}).items():
            yield name, word
            yield from offers(f"{name} {word}", inner)
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            is_many = each.multiple or each.nargs == -1
            how = ("!" if each.required else "") + ("..." if is_many else "")
            spellings = [f"#{arguments.index(each) + 1}"] if each in arguments else [*each.opts, *each.secondary_opts]
            for spelling in spellings:
                yield name, spelling + how
                yield from ((name, f"{spelling}={choice}") for choice in each.type_descriptor.choices or ())

    commands = {"scorecard": app_for([]), "python -m scorecard": module.app}
    check(
        "command",
        (each for name, app in commands.items() for each in offers(name, typer.main.get_command(app))),
        tmp_path,
    )


def test_routes(tmp_path, monkeypatch):
    import streamlit as st

    import app

    routes = []

    def page(script, *, url_path=None, default=False, **_):
        routes.append("/" if default else f"/{url_path or script.stem}")
        return SimpleNamespace(visibility="visible")

    def navigation(*_, **__):
        raise StopIteration

    monkeypatch.setattr(st, "Page", page)
    monkeypatch.setattr(st, "navigation", navigation)
    with pytest.raises(StopIteration):
        app.main()
    check("route", (("dashboard", route) for route in routes), tmp_path)


def keys_in(place, value):
    for key, inner in value.items() if isinstance(value, dict) else ():
        key = re.sub(r"\s", "_", key)
        yield place, key
        yield from keys_in(f"{place}.{key}", inner)
    for inner in value if isinstance(value, list) else ():
        yield from keys_in(f"{place}[]", inner)


def test_the_keys_of_results(team):  # noqa: F811
    found = []

    def call(name, *arguments):
        found.extend(keys_in(name, team.project.json(*name.split(), *arguments)))

    for name in ("switching", "confidence"):
        call("evaluate", SAMPLES / name / "plan.yaml")
        call("analyze", SAMPLES / name / "plan.yaml")
    call("evaluate", SAMPLES / "pairs" / "plan.yaml")
    summaries = write(team.folder / "summaries", *with_everything())
    call("evaluate", summaries)
    call("analyze", summaries)
    call("evaluate", EXAMPLE)
    call("evaluate", SAMPLES / "labels" / "plan.yaml")
    call("evaluate", SAMPLES / "rounds" / "plan.yaml")
    call("next", SAMPLES / "rounds" / "plan.yaml")
    call("size", "--rate", "0.5", "--lead", "0.1")
    call("analyze", SAMPLES / "rounds" / "plan.yaml", "--require", "a")
    call("compare", "plan.json", "old", "new")

    stored = ("--ledger", shutil.copytree(SAMPLES / "review-1", team.folder / "stored") / "ledger.db")
    for name, *arguments in (("review list",), ("review show", "R1"), ("review gate",)):
        call(name, *arguments, *stored)

    team.plan(pattern(), manual())
    call("freeze", "plan.json")
    call("attest", "plan.json", "c1", "pass", "--by", "Checker", "--evidence", "tools.json")
    call("check", "plan.json")
    call("evaluate", "plan.json")
    call("diff", 3, 3)
    call("evidence verify", "signatures/all.json", "--key", "ci.pub")
    call("release decide", *team.choice()[1:])
    team.does("approve", "--role", "product", "--by", "Product Lead")
    call("release approve", "--role", "risk", "--key", "risk.pem")
    call("release manifest", "--key", "release.pem", "-o", "bundle")
    call("release verify", "bundle", "--key", "release.pub")
    call("release promote", "--routing", "routing.json")
    call("release canary", team.log(team.traffic()))
    call("release triage", "-o", "failures.csv")
    for name in (
        "release status",
        "release route",
        "release rollback",
        "release promote",
        "ledger verify",
    ):
        call(name)
    call("ledger show", 3)
    check("keys", found, team.folder)
