"""`scorecard review`: threads, and the final gate."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.errors import coded
from scorecard.base.wording import printable
from scorecard.cli.governance.guards import VOID_DECISION, VoidOption, check_is_a_person
from scorecard.cli.governance.options import LedgerOption, StudyOption, ledger_at, plan_named, say_recorded
from scorecard.cli.printing import Format, FormatOption, print_report
from scorecard.cli.running import GATE_SAID_NO, emit

if TYPE_CHECKING:
    from scorecard.governance.review.actions import Reviewer, ThreadUpdate
    from scorecard.governance.review.gate_report import Caller
    from scorecard.governance.review.topics import Kind

app = typer.Typer(help="Raise objections, answer them, and pass the final gate.")
ThreadId = Annotated[str, typer.Argument(metavar="ID", help="The thread, such as R1.")]
AgentOption = Annotated[
    bool, typer.Option("--agent", envvar="SCORECARD_AGENT", help="Declare that an AI agent is speaking.")
]


def _begin(study: str | None, typed: Path | None, agent: bool, thread: str | None = None) -> "tuple[Reviewer, Caller]":
    from scorecard.governance.ledger.lookup import find_project
    from scorecard.governance.review.actions import Reviewer
    from scorecard.governance.review.gate_report import Caller

    ledger = ledger_at(typed, plan=plan_named(study))
    project = find_project(ledger, study, thread)
    if project.is_a_kept_copy:
        print("scorecard: the plan's file is not at hand, so this is the ledger's copy of it.", file=sys.stderr)
    return Reviewer(ledger, project, agent), Caller(project.found_at, typed, study is not None, agent)


def _finish(done: "ThreadUpdate", reviewer: "Reviewer", caller: "Caller", output: Format) -> None:
    from scorecard.document.markdown import literal
    from scorecard.governance.review import gate_report, report, results
    from scorecard.governance.review.gate import next_for
    from scorecard.selection.report.record import json_text

    if output is Format.JSON:
        emit(json_text(results.of_action(done, caller)))
    else:
        is_markdown = output is Format.MARKDOWN
        lines = map(printable, report.outcome_of(done))
        emit("\n\n".join(map(literal, lines)) + "\n" if is_markdown else "\n".join(lines) + "\n")
        left = done.refusals or list(filter(None, [next_for(done.thread)]))
        emit(gate_report.steps(left, caller, is_markdown=is_markdown))
    if done.event:
        say_recorded(done.event, reviewer.ledger)
    if done.refusals:
        raise typer.Exit(GATE_SAID_NO)


@app.command("open")
def open_(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The objection or the question.")],
    candidate: Annotated[
        str | None, typer.Option(metavar="ID", help="It is about this candidate, or its gate or case.")
    ] = None,
    gate: Annotated[str | None, typer.Option(metavar="NAME", help="It is about this gate, or check_<id>.")] = None,
    case: Annotated[str | None, typer.Option(metavar="ID", help="It is about this case.")] = None,
    weight: Annotated[str | None, typer.Option(metavar="METRIC", help="It is about this metric's weight.")] = None,
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Start a thread. Without an option it is about the whole study."""
    from scorecard.governance.review.topics import Topic

    options: dict[Kind, str | None] = {"gate": gate, "case": case, "weight": weight}
    named = [(kind, name) for kind, name in options.items() if name is not None]
    if len(named) > 1 or None not in (weight, candidate):
        fix = "Give one of --gate, --case and --weight. --candidate stands alone, or goes with the first two."
        raise coded("several_topics", "review open", f"a thread is about one thing. {fix}")
    topic = (
        Topic(*named[0], candidate) if named else Topic("study" if candidate is None else "candidate", None, candidate)
    )
    reviewer, caller = _begin(study, ledger, agent)
    _finish(reviewer.open(text, topic), reviewer, caller, output)


@app.command("list")
def list_(
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """List the threads, and the residual risks."""
    from scorecard.governance.review import report, results
    from scorecard.selection.report.record import json_text

    reviewer, caller = _begin(study, ledger, agent)
    if output is Format.JSON:
        emit(json_text(results.of_list(reviewer.read(), caller)))
    else:
        print_report(report.report_of(reviewer.read()), output)


@app.command()
def show(
    thread_id: ThreadId,
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Show one thread, with its replies and what has changed since."""
    from scorecard.governance.review import gate_report, report, results
    from scorecard.governance.review.gate import next_for
    from scorecard.selection.report.record import json_text

    reviewer, caller = _begin(study, ledger, agent, thread_id)
    thread = (review := reviewer.read()).thread(thread_id)
    if output is Format.JSON:
        emit(json_text(results.of_thread(thread, review, caller)))
        return
    print_report(report.report_on(thread, review), output)
    if left := next_for(thread):
        emit(gate_report.steps([left], caller, is_markdown=output is Format.MARKDOWN))


@app.command()
def reply(
    thread_id: ThreadId,
    mode: Annotated[
        str,
        typer.Option(
            metavar="accept|clarify|defer",
            help="accept (or fix): it is right, and now changed. clarify: it needs only an explanation. "
            "defer: it is right, but too costly now.",
        ),
    ],
    rationale: Annotated[str, typer.Option(metavar="TEXT", help="Why. Every reply needs it.")] = "",
    follow_up: Annotated[str, typer.Option(metavar="TEXT", help="To defer: what will be done.")] = "",
    trade_off: Annotated[str, typer.Option(metavar="TEXT", help="To defer: what is risked, and for what.")] = "",
    owner: Annotated[str, typer.Option(metavar="NAME", help="To defer: who will do it.")] = "",
    due: Annotated[str, typer.Option(metavar="DATE", help="To defer: by when.")] = "",
    void_decision: VoidOption = False,
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Answer a thread. Exit 1 if the reply is refused."""
    from scorecard.governance.diff.report import quote
    from scorecard.governance.release.decision.guard import WouldVoidError
    from scorecard.governance.review.actions import ThreadUpdate
    from scorecard.governance.review.gate import to_reply
    from scorecard.governance.review.replies import ReplyInput, parse_mode

    check_is_a_person(agent and void_decision, "voids a decision")
    said = ReplyInput(
        mode=parse_mode(mode), rationale=rationale, follow_up=follow_up, trade_off=trade_off, owner=owner, due=due
    )
    reviewer, caller = _begin(study, ledger, agent, thread_id)
    try:
        done = replace(reviewer, may_void=void_decision).reply(thread_id, said, quote)
    except WouldVoidError as error:
        thread = (review := reviewer.read()).thread(thread_id)
        again = error.obstacles[0]._replace(command=(*to_reply(thread, "defer"), VOID_DECISION), thread=thread.id)
        done = ThreadUpdate(review, thread, None, [again])
    _finish(done, reviewer, caller, output)


@app.command()
def resolve(
    thread_id: ThreadId,
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Close a thread that has been answered. Exit 1 if that is refused."""
    reviewer, caller = _begin(study, ledger, agent, thread_id)
    _finish(reviewer.resolve(thread_id), reviewer, caller, output)


@app.command()
def reopen(
    thread_id: ThreadId,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the reply will not do.")] = "",
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Turn down a thread's reply, so that it needs a new one."""
    reviewer, caller = _begin(study, ledger, agent, thread_id)
    _finish(reviewer.reopen(thread_id, reason), reviewer, caller, output)


@app.command()
def gate(
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """The final gate. Exit 1 with what is left, and the command for each."""
    from scorecard.governance.review import gate_report, results
    from scorecard.governance.review.gate import what_is_left
    from scorecard.selection.report.record import json_text

    reviewer, caller = _begin(study, ledger, agent)
    left = what_is_left(review := reviewer.read())
    if output is Format.JSON:
        emit(json_text(results.of_gate(review, left, caller)))
    else:
        print_report(gate_report.report_of(review, left), output)
        emit(gate_report.steps(left, caller, is_markdown=output is Format.MARKDOWN))
    if left:
        raise typer.Exit(GATE_SAID_NO)
