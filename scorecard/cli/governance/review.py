"""`scorecard review`: threads, and the final gate."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.errors import coded
from scorecard.base.wording import printable
from scorecard.cli.governance.calls import Call, commands, print_blocks, print_json
from scorecard.cli.governance.guards import VoidOption, check_is_a_person
from scorecard.cli.governance.options import LedgerOption, StudyOption, say_recorded
from scorecard.cli.printing import Format, FormatOption, print_report
from scorecard.cli.running import GATE_SAID_NO

if TYPE_CHECKING:
    from scorecard.cli.governance.pull_requests import PullCall
    from scorecard.governance.ledger.governed_study import GovernedStudy
    from scorecard.governance.review.actions import ThreadUpdate

app = typer.Typer(help="Raise objections, answer them, and pass the final gate.")
ThreadId = Annotated[str, typer.Argument(metavar="ID", help="The thread, such as R1, as review list gives it.")]
AgentOption = Annotated[
    bool, typer.Option("--agent", envvar="SCORECARD_AGENT", help="Declare that an AI agent is speaking.")
]
PullOption = Annotated[
    str | None,
    typer.Option(
        "--pr", metavar="OWNER/REPO#N", help="Work on this pull request of GitHub's, or on the one at this address."
    ),
]


def _on_github(pr: str, study: str | None, ledger: Path | None, output: Format, *, agent: bool) -> "PullCall":
    from scorecard.cli.governance.pull_requests import PullCall

    return PullCall(pr, study, ledger, output, agent=agent)


def _governed(call: Call, thread: str | None = None) -> "GovernedStudy":
    if (governed := call.governed(thread)).is_a_kept_copy:
        print("scorecard: the plan's file is not at hand, so this is the ledger's copy of it.", file=sys.stderr)
    return governed


def _finish(call: Call, update: "ThreadUpdate") -> None:
    from scorecard.document.blocks import Paragraph
    from scorecard.governance.review.report import outcome_of
    from scorecard.governance.review.results import of_update
    from scorecard.governance.review.thread_rules import next_for

    if call.output is Format.JSON:
        print_json(of_update(update, call.caller.next_for))
    else:
        said = [Paragraph(printable(line)) for line in outcome_of(update)]
        left = update.refusals or list(filter(None, [next_for(update.thread)]))
        print_blocks([*said, *commands(call.spelled(left))], call.output)
    if update.event:
        say_recorded(update.event, call.ledger)
    if update.refusals:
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

    from scorecard.governance.ledger.records import Topic, TopicKind
    from scorecard.governance.review.actions import open_thread

    options: dict[TopicKind, str | None] = {"gate": gate, "case": case, "weight": weight}
    named = [(kind, name) for kind, name in options.items() if name is not None]
    if len(named) > 1 or None not in (weight, candidate):
        fix = "Give one of --gate, --case and --weight. --candidate stands alone, or goes with the first two."
        raise coded("several_topics", "review open", f"a thread is about one thing. {fix}")
    topic = (
        Topic(*named[0], candidate) if named else Topic("study" if candidate is None else "candidate", None, candidate)
    )
    call = Call(study, ledger, output, agent=agent)
    _finish(call, open_thread(_governed(call), text, topic))


@app.command("list")
def list_(
    pr: PullOption = None,
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """List the threads, and the residual risks."""
    from scorecard.governance.review.report import report_of
    from scorecard.governance.review.results import of_list
    from scorecard.governance.review.state import read_review

    if pr is not None:
        _on_github(pr, study, ledger, output, agent=agent).list_threads()
        return
    call = Call(study, ledger, output, agent=agent)
    review = read_review(_governed(call))
    if output is Format.JSON:
        print_json(of_list(review, call.caller.next_for))
    else:
        print_report(report_of(review), output)


@app.command()
def show(
    thread_id: ThreadId,
    pr: PullOption = None,
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Show one thread, with its replies and what has changed since."""
    from scorecard.governance.review.report import report_on
    from scorecard.governance.review.results import of_thread
    from scorecard.governance.review.state import read_review
    from scorecard.governance.review.thread_rules import next_for

    if pr is not None:
        _on_github(pr, study, ledger, output, agent=agent).show(thread_id)
        return
    call = Call(study, ledger, output, agent=agent)
    thread = (review := read_review(_governed(call, thread_id))).thread(thread_id)
    if output is Format.JSON:
        print_json(of_thread(thread, review, call.caller.next_for))
    else:
        left = list(filter(None, [next_for(thread)]))
        print_blocks(commands(call.spelled(left)), output, after=report_on(thread, review))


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
    pr: PullOption = None,
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Answer a thread. Exit 1 if the reply is refused."""
    from scorecard.governance.release.decision.guard import DecisionGuard, WouldVoidError
    from scorecard.governance.review import actions
    from scorecard.governance.review.replies import ReplyInput, parse_mode
    from scorecard.governance.review.state import read_review
    from scorecard.governance.steps import Reply

    check_is_a_person(agent and void_decision, "voids a decision")
    said = ReplyInput(
        mode=parse_mode(mode), rationale=rationale, follow_up=follow_up, trade_off=trade_off, owner=owner, due=due
    )
    if pr is not None:
        _on_github(pr, study, ledger, output, agent=agent).reply(thread_id, said)
        return
    call = Call(study, ledger, output, agent=agent)
    governed = _governed(call, thread_id)
    try:
        update = actions.reply(governed, thread_id, said, DecisionGuard(void_decision))
    except WouldVoidError as error:
        thread = (review := read_review(governed)).thread(thread_id)
        again = error.obstacles[0]._replace(step=Reply(thread.id, ("defer",), voids_decision=True), thread=thread.id)
        update = actions.ThreadUpdate(review, thread, None, [again])
    _finish(call, update)


@app.command()
def resolve(
    thread_id: ThreadId,
    pr: PullOption = None,
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Close a thread that has been answered. Exit 1 if that is refused."""
    from scorecard.governance.review import actions

    if pr is not None:
        _on_github(pr, study, ledger, output, agent=agent).resolve(thread_id)
        return
    call = Call(study, ledger, output, agent=agent)
    _finish(call, actions.resolve(_governed(call, thread_id), thread_id))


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
    from scorecard.governance.review import actions

    call = Call(study, ledger, output, agent=agent)
    _finish(call, actions.reopen(_governed(call, thread_id), thread_id, reason))


@app.command()
def gate(
    pr: PullOption = None,
    study: StudyOption = None,
    agent: AgentOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """The final gate. Exit 1 with what is left, and the command for each."""
    from scorecard.governance.review.gate import what_is_left
    from scorecard.governance.review.gate_report import report_of
    from scorecard.governance.review.results import of_gate
    from scorecard.governance.review.state import read_review

    if pr is not None:
        _on_github(pr, study, ledger, output, agent=agent).gate()
        return
    call = Call(study, ledger, output, agent=agent)
    left = what_is_left(review := read_review(_governed(call)))
    if output is Format.JSON:
        print_json(of_gate(review, left, call.caller.next_for))
    else:
        print_blocks(commands(call.spelled(left)), output, after=report_of(review, left))
    if left:
        raise typer.Exit(GATE_SAID_NO)
