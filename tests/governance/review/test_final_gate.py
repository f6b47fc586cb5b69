"""The final gate over random sequences of actions, against a model that shares no code with it.

The model knows only what was done: which files are on disk, and what they were at each freeze, run and reply.
"""

import io
import json
import os
import shlex
import tempfile
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from scorecard.cli import registry, running
from tests import studies

CHECKS = [
    {"id": "json", "owner": "ops", "kind": "pattern", "files": "prompt.txt", "must_match": "JSON"},
    {"id": "privacy", "owner": "legal", "kind": "manual", "ask": "May we?"},
    # Always fails for b, which must never keep the gate shut.
    {"id": "card", "owner": "ops", "kind": "pattern", "files": "{candidate}.card", "must_match": "ok"}
    | {"each_candidate": True},
]
DEFERRAL = ["--follow-up", "More.", "--trade-off", "Less.", "--owner", "ops", "--due", "2199-01-01"]
TOPICS = {"study": [], "case": ["--case", "y"], "gate": ["--gate", "ms", "--candidate", "a"]}
NEXT_VALUE = {0.5: 0.25, 0.25: 0.5, 1: 0, 0: 1, "JSON": "In JSON", "In JSON": "Prose", "Prose": "JSON"}
ACTS = [
    "accept",
    "clarify",
    "defer",
    "resolve",
    "reopen",
    "reopen accept clarify resolve",
    "clarify reopen " * 3 + "clarify resolve",
]
ANSWERS = {"<why>": "Because.", "<name>": "counsel", "<pass|fail>": "pass", "<accept|clarify|defer>": "clarify"}


def scorecard(*arguments):
    out = io.TextIOWrapper(io.BytesIO())
    with redirect_stdout(out), redirect_stderr(io.StringIO()) as err, pytest.raises(SystemExit) as stop:
        running.run(registry.app_for(arguments), "scorecard", [*arguments, "--format", "json"])
    assert stop.value.code in (0, 1, None), err.getvalue()
    return not stop.value.code, json.loads(out.buffer.getvalue())


class Disk(NamedTuple):
    weight: float = 0.5
    grade: int = 1  # of one of a's trials of case y
    prompt: str = "JSON"


@dataclass
class Thread:
    about: str
    opened_on: tuple
    status: str = "open"
    mode: str | None = None
    standing: tuple = ()  # the replies that would be mere repeats
    figures: object = None
    replied_on: tuple = ()
    setbacks: int = 0


class Review(RuleBasedStateMachine):
    def __init__(self, first_change):
        super().__init__()
        self.first_change = first_change
        self.stack = ExitStack()
        self.stack.enter_context(chdir(self.stack.enter_context(tempfile.TemporaryDirectory())))
        self.stack.enter_context(patch.dict(os.environ, SCORECARD_ACTOR="tester", SCORECARD_AGENT=""))
        self.disk, self.version, self.threads, self.posts = Disk(), "v1", [], 0
        self.frozen = self.run = self.signed = None

    def teardown(self):
        try:
            if Path("plan.json").exists():
                self.follow_the_gate()
        finally:
            self.stack.close()

    # What the model knows.

    def checks(self):
        """Of json and privacy, and whether the cards were looked at. None is unverified."""
        is_measured = self.run is not None and self.run[0][1:] == self.disk[1:]
        signed = self.signed[1] if self.signed and self.signed[0] == self.disk.prompt else None
        return ("JSON" in self.disk.prompt) if is_measured else None, signed, is_measured

    def state(self):
        return self.disk, self.version, self.checks()

    def parts(self):
        """What an acceptance can rest on. Merely running a check is no change."""
        return *self.disk, self.checks()[1]

    def figures(self, about):
        # Only a is ever scored, once its card was looked at. With the grade 1 it has 0.75 on both metrics.
        study = self.disk.grade, self.checks()[2], self.checks()[2] and not self.disk.grade and self.disk.weight
        return {"study": study, "case": self.disk.grade, "gate": None}[about]

    def is_outdated(self, thread):
        parts = zip(thread.opened_on, thread.replied_on, self.parts(), strict=True)
        is_undone = thread.mode == "accept" and any(opened == now != replied for opened, replied, now in parts)
        return thread.figures != self.figures(thread.about) or is_undone

    def is_done(self, thread):
        return thread.status == "resolved" and not self.is_outdated(thread)

    def has_a_good_run(self):
        return self.run == self.state() and all(self.checks())

    # What people do.

    @initialize(topics=st.permutations(list(TOPICS)))
    def begin(self, topics):
        Path("a.card").write_text("ok")
        Path("b.card").write_text("no")
        self.write()
        self.check()
        for about in topics[:2]:
            self.open(about)
        if self.first_change:
            self.follow_the_gate()
            self.edit([self.first_change], is_checked=True)

    def write(self, **changes):
        self.disk = disk = self.disk._replace(**changes)
        weights = {"ok": disk.weight, "ms": 1 - disk.weight}
        plan = studies.plan(version=self.version, weights=weights, checks=CHECKS, subject="prompt.txt")
        Path("plan.json").write_text(json.dumps(plan))
        Path("trials.csv").write_text(studies.TRIALS.replace("a,y,1", f"a,y,{disk.grade}"))
        Path("prompt.txt").write_text(disk.prompt)

    @rule(parts=st.lists(st.sampled_from(Disk._fields), min_size=1, unique=True), is_checked=st.booleans())
    def edit(self, parts, is_checked):
        self.write(**{part: NEXT_VALUE[getattr(self.disk, part)] for part in parts})
        if is_checked:
            self.check()

    @rule()
    def freeze(self):
        self.posts += 1
        self.do("freeze", "plan.json", "--new-version", f"own-{self.posts}", "--reason", "So.")

    @rule()
    def check(self):
        self.do("check", "plan.json")

    @rule(verdict=st.sampled_from(["pass", "fail"]))
    def sign(self, verdict):
        self.do("attest", "plan.json", "privacy", verdict, "--by", "counsel")

    @precondition(lambda self: len(self.threads) < 3)
    @rule(about=st.sampled_from(list(TOPICS)))
    def open(self, about):
        scorecard("review", "open", f"Objection {len(self.threads)}", *TOPICS[about])
        self.threads.append(Thread(about, self.parts()))

    @rule(at=st.integers(0, 5), acts=st.lists(st.sampled_from(ACTS), min_size=1, max_size=3), is_human=st.booleans())
    def answer(self, at, acts, is_human):
        name, agent = f"R{at % len(self.threads) + 1}", [] if is_human else ["--agent"]
        for act in " ".join(acts).split():
            self.posts += 1
            reply = ["reply", name, "--mode", act, "--rationale", f"Reason {self.posts}", *DEFERRAL * (act == "defer")]
            self.do("review", *([act, name] if act.startswith("re") else reply), *agent)

    @rule()
    def follow_the_gate(self):
        """One round may make threads stale, a second answers them, and a third resolves them."""
        if "JSON" not in self.disk.prompt:
            self.write(prompt="JSON")
        for _ in range(3):
            if not (left := self.what_is_left()):
                return
            for line in dict.fromkeys(each["next"] for each in left):
                self.do(*(ANSWERS.get(word, word) for word in shlex.split(line)[1:]))
        assert self.what_is_left() == []

    def do(self, command, *words):
        went_through, _ = scorecard(command, *words)
        if command == "freeze":
            self.version = json.loads(Path("plan.json").read_text())["version"]
            self.frozen = self.disk.weight
        elif command == "attest":
            self.signed = self.disk.prompt, words[2] == "pass"
        elif command == "check":
            self.run = (self.disk,)
            self.run = self.state()
        else:
            assert went_through == self.expect(*words)

    def expect(self, act, name, *options):
        thread = self.threads[int(name[1:]) - 1]
        if act == "reopen":
            thread.setbacks += thread.status != "open"
            thread.status, thread.mode, thread.standing = "open", None, ()
            return True
        if options in thread.standing and not self.is_outdated(thread):
            return True
        if self.is_done(thread):
            return act == "resolve"
        if act == "resolve":
            is_barred = "--agent" in options and thread.setbacks >= 3
            if is_resolved := thread.status == "answered" and not self.is_outdated(thread) and not is_barred:
                thread.status = "resolved"
            return is_resolved
        mode = options[1]
        is_allowed = {
            "accept": self.has_a_good_run() and thread.opened_on != self.parts(),
            "clarify": True,
            "defer": thread.about != "study" or False not in self.checks()[:2],
        }[mode]
        if is_allowed:
            is_like_the_last = (thread.mode, thread.figures) == (mode, self.figures(thread.about))
            thread.standing = (*(thread.standing if is_like_the_last else ()), options)
            thread.status, thread.mode, thread.figures = "answered", mode, self.figures(thread.about)
            thread.replied_on = self.parts()
        thread.setbacks += not is_allowed
        return is_allowed

    @invariant()
    def passes_exactly_when_no_work_is_left(self):
        self.what_is_left()

    def what_is_left(self):
        passed, gate = scorecard("review", "gate")
        waiting = {f"R{at}": each for at, each in enumerate(self.threads, start=1) if not self.is_done(each)}
        assert passed == gate["passed"] == (self.frozen == self.disk.weight and self.has_a_good_run() and not waiting)
        wants_a_freeze = any(each["code"] in ("not_frozen", "plan_changed") for each in gate["left"])
        assert wants_a_freeze == (self.frozen != self.disk.weight)
        listed = {each["thread"]: each["code"] == "needs_human" for each in gate["left"] if each["thread"]}
        assert listed == {name: thread.setbacks >= 3 for name, thread in waiting.items()}
        return gate["left"]


@pytest.mark.parametrize("first_change", [None, *Disk._fields])
@pytest.mark.slow
def test_the_gate_never_passes_with_work_left_and_its_commands_clear_it(first_change):
    """Most faults lie past a finished review and a change, which a short sequence would seldom reach by chance."""
    # Shrinking would take many minutes, and a sequence this short can be read as it is.
    short = settings(studies.examples(3), stateful_step_count=8, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Review(first_change), settings=short)
