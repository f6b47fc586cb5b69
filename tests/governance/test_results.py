"""What the front ends make of governance: JSON with a published schema, and steps as commands."""

import ast
import json
import re
import shlex
from datetime import date
from pathlib import Path
from typing import get_args

import jsonschema
import pytest
import typer

from scorecard.cli.governance.spelling import Caller
from scorecard.cli.registry import app_for
from scorecard.exports.schemas import json_schema
from scorecard.governance import steps
from tests.governance.conftest import manual
from tests.governance.release.conftest import team, time  # noqa: F401
from tests.studies import ROOT

DIGEST = "0123456789ab" + "c" * 52
COMMANDS = {
    steps.Evaluate(date(2027, 1, 5)): "evaluate p.yaml --as-of 2027-01-05",
    steps.NameThePlan("release_status"): "release status --study <plan>",
    steps.FreezePlan(True, "v2"): "freeze p.yaml --new-version v2 --reason <why>",
    steps.RunChecks(True): "check p.yaml --run-commands",
    steps.Attest("tone", None, ("A",)): "attest p.yaml tone <pass|fail> --by <name> --anchor A --evidence <file>",
    steps.Overrule("tone"): "overrule p.yaml tone --by <name> --reason <why>",
    steps.Reply("R1"): "review reply R1 --mode <accept|clarify|defer> --rationale <why>",
    steps.OnThread("reopen", "R1"): "review reopen R1",
    steps.AskTheGate(): "review gate",
    steps.Decide(): "release decide <candidate> --owner <name> --model-version <version> --rationale <why> "
    "--valid-until <date> --trigger <event>",
    steps.Approve("risk", True, "reject", DIGEST): "release reject --role risk --key <key> --decision 0123456789ab",
    steps.ServeWithSignIn(): "ui p.yaml --sign-in <file>",
    steps.MakeManifest(True): "release manifest --key <key> -o <bundle> --rollback-to <bundle|off>",
    steps.Observe(): "release canary <observations>",
    steps.Promote(): "release promote",
    steps.RollBack(DIGEST): "release rollback --reason <why> --manifest 0123456789ab",
    steps.Withdraw(9): "release withdraw 9 --by <name> --reason <why>",
    steps.KeepCases("f.csv", DIGEST): "release keep f.csv --by <name> --new-version <version> -o <plan> "
    "--manifest 0123456789ab",
    steps.ShowStatus(): "release status",
}


def test_each_step_is_spelled_with_flags_that_its_command_has():
    assert {type(step) for step in COMMANDS} == set(get_args(steps.Step))
    root = typer.main.get_command(app_for([]))
    for step, expected in COMMANDS.items():
        _, *words = shlex.split(Caller(Path("p.yaml")).command(step))
        command = root.commands[words[0]]
        command = command.commands[words[1]] if words[0] in ("review", "release") else command
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert (words, {word for word in words if word.startswith("-")} - flags) == (expected.split(), set())


def test_governance_names_no_flag_but_in_the_reasons_that_runs_store():
    found = {
        (path.name, flag)
        for path in (ROOT / "scorecard/governance").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for flag in re.findall(r"(?<!\S)--[a-z][a-z-]+", node.value)
    }
    assert found == {("state.py", "--run-commands"), ("run.py", "--run-commands"), ("junit.py", "--junitxml")}


@pytest.mark.parametrize("kind", ["freeze", "check", "attest", "diff", "review", "evidence", "release", "ledger"])
def test_the_published_schema_is_that_of_the_models(kind):
    assert (ROOT / "schemas" / f"{kind}.schema.json").read_text(encoding="utf-8") == json_schema(kind), "make schemas"


def test_each_command_prints_what_its_schema_says(team):  # noqa: F811
    def fits(*arguments):
        schema = json.loads((ROOT / "schemas" / f"{arguments[0]}.schema.json").read_bytes())
        validator = jsonschema.Draft202012Validator(schema)
        validator.validate(printed := team.json(*arguments))
        assert not validator.is_valid({})
        return printed

    team.plan(manual())
    fits("freeze", "plan.json")
    fits("attest", "plan.json", "c0", "pass", "--by", "counsel")
    fits("check", "plan.json")
    fits("diff", "last", "plan.json")
    fits("evidence", "verify", "signatures/all.json", "--key", "ci.pub")
    fits("review", "open", "Why?")
    for call in ("reply R1 --mode clarify --rationale So.", "show R1", "resolve R1", "list", "gate"):
        fits("review", *call.split())
    assert not fits("release", "promote")["ok"]
    team.released()
    for call in ("verify bundle --key release.pub", "promote --routing routing.json", "status"):
        fits("release", *call.split())
    fits("release", "canary", team.log(team.traffic(size=5)))
    for call in ("show", "show 3", "verify"):
        fits("ledger", *call.split())
