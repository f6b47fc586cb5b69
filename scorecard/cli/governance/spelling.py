"""Governance's steps as commands, and its arguments as flags."""

import shlex
from pathlib import Path
from typing import NamedTuple, assert_never

from scorecard.base.errors import Problem, ScorecardError
from scorecard.governance import steps
from scorecard.governance.arguments import Argument
from scorecard.governance.ledger.chain import SHORT
from scorecard.governance.obstacles import Obstacle


class Caller(NamedTuple):
    """What a printed command must repeat to work as it stands, from where the last one was run."""

    plan: Path | None
    ledger: Path | None = None
    names_the_study: bool = False
    is_agent: bool = False
    found: Path | None = None  # the ledger, however it was chosen
    pull_request: str | None = None

    def next_for(self, obstacle: Obstacle) -> str:
        """An agent is never sent to a command that will refuse it."""
        is_barred = self.is_agent and obstacle.code in ("needs_human", "would_void")
        return self.command(steps.OnThread("show", str(obstacle.thread)) if is_barred else obstacle.step)

    def command(self, step: steps.Step) -> str:
        plan, (group, *words) = str(self.plan or "<plan>"), _words(step)
        plan = f"./{plan}" if plan.startswith("-") else plan
        if group not in ("review", "release"):
            words.insert(0, plan)
        elif self.names_the_study and self.plan and not isinstance(step, steps.NameThePlan):
            words += ["--study", plan]
        words += _option("--pr", self.pull_request) if group == "review" else []
        words += ["--agent"] if self.is_agent and group == "review" else []
        ledger = self.ledger or (self.found if group == "ui" else None)  # the dashboard looks for none
        return shlex.join(["scorecard", group, *words, *_option("--ledger", ledger)])


def _option(flag: str, value: object) -> list[str]:
    return [flag, str(value)] if value else []


def _words(step: steps.Step) -> list[str]:
    """After `scorecard`, less those that name the plan and the ledger. A blank to fill stands in angle brackets."""
    why = ["--reason", "<why>"]
    match step:
        case steps.Evaluate(as_of):
            return ["evaluate", *_option("--as-of", as_of)]
        case steps.NameThePlan(then):
            return [*(("review", "gate") if then == "final_gate" else ("release", "status")), "--study", "<plan>"]
        case steps.FreezePlan(needs_reason, version):
            return ["freeze", *_option("--new-version", version), *(why if needs_reason else [])]
        case steps.RunChecks(with_commands):
            return ["check", "--run-commands"] if with_commands else ["check"]
        case steps.Attest(check, by, anchors):
            grounds = ["--anchor", anchors[0] if len(anchors) == 1 else "<anchor>", "--evidence", "<file>"]
            return ["attest", check, "<pass|fail>", "--by", by or "<name>", *(grounds if anchors else [])]
        case steps.Overrule(check):
            return ["overrule", check, "--by", "<name>", *why]
        case steps.Reply(thread, modes, voids):
            mode = modes[0] if len(modes) == 1 else f"<{'|'.join(modes)}>"
            words = ["review", "reply", thread, "--mode", mode, "--rationale", "<why>"]
            if mode == "defer":
                words += ["--follow-up", "<plan>", "--trade-off", "<cost>", "--owner", "<name>", "--due", "<date>"]
            return [*words, "--void-decision"] if voids else words
        case steps.OnThread(action, thread):
            return ["review", action, thread]
        case steps.AskTheGate():
            return ["review", "gate"]
        case steps.Decide():
            words = ["release", "decide", "<candidate>", "--owner", "<name>", "--model-version", "<version>"]
            return [*words, "--rationale", "<why>", "--valid-until", "<date>", "--trigger", "<event>"]
        case steps.Approve(role, with_key, verdict, decision):
            who = ["--key", "<key>"] if with_key else ["--by", "<name>"]
            return ["release", verdict, "--role", role, *who, *_option("--decision", decision and decision[:SHORT])]
        case steps.ServeWithSignIn():
            return ["ui", "--sign-in", "<file>"]
        case steps.MakeManifest(needs_target):
            target = _option("--rollback-to", needs_target and "<bundle|off>")
            return ["release", "manifest", "--key", "<key>", "-o", "<bundle>", *target]
        case steps.Observe():
            return ["release", "canary", "<observations>"]
        case steps.Promote():
            return ["release", "promote"]
        case steps.RollBack(manifest, needs_reason):
            named = _option("--manifest", manifest and manifest[:SHORT])
            return ["release", "rollback", *(why if needs_reason else []), *named]
        case steps.Withdraw(event):
            return ["release", "withdraw", str(event), "--by", "<name>", *why]
        case steps.KeepCases(sheet, manifest):
            words = ["release", "keep", sheet, "--by", "<name>", "--new-version", "<version>", "-o", "<plan>"]
            return [*words, "--manifest", manifest[:SHORT]]
        case steps.ShowStatus():
            return ["release", "status"]
    assert_never(step)


def with_flags(error: ScorecardError) -> ScorecardError:
    problems = [
        Problem(f"--{each.place.replace(' ', '-')}", each.message) if isinstance(each.place, Argument) else each
        for each in error.problems
    ]
    return ScorecardError(problems, error.unlisted)
