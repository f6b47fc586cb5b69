"""`scorecard ledger show`, `verify` and `export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.errors import refusal
from scorecard.base.files.writing import OutputKind, check_not_an_input, write_output
from scorecard.base.wording import count, printable
from scorecard.cli.governance.calls import print_blocks, print_json
from scorecard.cli.governance.options import LedgerOption, ledger_at
from scorecard.cli.printing import ForceOption, Format, FormatOption
from scorecard.cli.running import GATE_SAID_NO, emit

if TYPE_CHECKING:
    from scorecard.base.records import Record
    from scorecard.governance.ledger.events import Event
    from scorecard.governance.ledger.store import Transaction

app = typer.Typer(help="Show, verify or export the ledger.")
EventNumber = Annotated[
    int | None, typer.Argument(metavar="[EVENT]", help="The number of one event.", show_default=False)
]


@app.command()
def show(number: EventNumber = None, output: FormatOption = Format.TABLE, ledger: LedgerOption = None) -> None:
    """List the events. Of one run: its checks, its result worked out again, and what its commands printed."""
    from scorecard.document.blocks import Listing
    from scorecard.governance.checklist import snapshots
    from scorecard.governance.checklist.event_report import EventDetails, event_report, printed_in, readable, title_of
    from scorecard.governance.ledger.events import SnapshotEvent
    from scorecard.governance.ledger.report import EventRecord, LedgerRecord, report_of

    printed = []
    with ledger_at(ledger, must_exist=True).reading() as tx:
        if number is None:
            report = report_of(printable(str(tx.ledger.path)), tx.events)
            events = [EventRecord(**each._asdict()) for each in tx.stored]
            result: Record = LedgerRecord(events=events, head=events[-1].digest if events else None)
        else:
            event = tx.event(number)
            snapshot = snapshots.reopen(tx, event) if isinstance(event, SnapshotEvent) else None
            report, printed = event_report(tx, event, snapshot), printed_in(tx, event)
            as_recorded = snapshot.is_as_recorded if snapshot else None
            result = EventDetails(**tx.stored[number - 1]._asdict(), outputs=printed, as_recorded=as_recorded)
    if output is Format.JSON:
        print_json(result)
    else:
        print_blocks([Listing(title_of(each), readable(each.text)) for each in printed], output, after=report)


@app.command()
def verify(
    head: Annotated[
        str | None, typer.Option(metavar="DIGEST", help="A head that was kept elsewhere, to detect a cut tail.")
    ] = None,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Check every event and kept file. Exit 1 with the first that was altered, removed or reordered."""
    from scorecard.governance.ledger.chain import ChainBreak
    from scorecard.governance.ledger.report import LedgerVerification
    from scorecard.governance.ledger.store import DamagedError

    try:
        with ledger_at(ledger, must_exist=True).reading() as tx:
            broken, rows = tx.first_break(head if head is None else head.strip().lower()), tx.rows
    except DamagedError as error:
        broken, rows = ChainBreak(None, "damaged", f"No event can be read, because {error.problems[0].message}"), []
    last = rows[-1].digest if rows and not broken else None
    if output is Format.JSON:
        print_json(LedgerVerification(valid=not broken, events=len(rows), head=last, problem=broken))
    elif broken:
        emit(f"The ledger does not hold. {broken.reason}\n")
    else:
        tail = "The head that you kept is among them." if head else "Only with --head can a cut tail be detected."
        emit(f"The ledger holds: {count(len(rows), 'event')}, each as it was written. {tail}\n")
        emit(f"Head: {last}\n" if last else "")
    if broken:
        raise typer.Exit(GATE_SAID_NO)


@app.command()
def export(
    number: EventNumber = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")] = None,
    ledger: LedgerOption = None,
    force: ForceOption = False,
) -> None:
    """Write all events as JSON Lines, or what one event keeps: a study, a frozen plan or evidence."""
    with ledger_at(ledger, must_exist=True).reading() as tx:
        if number is None:
            data = b"".join(row.record + b"\n" for row, _ in zip(tx.rows, tx.stored, strict=True))
        elif output is None:
            raise refusal("--output", "what an event keeps is a file. Name one to write, with -o.")
        else:
            data = _kept_by(tx, tx.event(number), output)
    if output is None:
        emit(data.decode())
        return
    check_not_an_input(output, [tx.ledger.path])
    write_output(output, data, OutputKind.EVENTS if number is None else OutputKind.KEPT_FILE, force=force)
    holds = "It is as the ledger has it, with any prompts, answers and error messages in the plan or the files."
    print(f"Wrote {printable(str(output))}. {holds}", file=sys.stderr)


def _kept_by(tx: "Transaction", event: "Event", output: Path) -> bytes:
    from scorecard.governance.ledger.events import EntryEvent, FreezeEvent, SnapshotEvent
    from scorecard.governance.ledger.lookup import kept_files
    from scorecard.plan.checklist import KeptFile
    from scorecard.study.study_zip import zip_of_files

    match event:
        case SnapshotEvent() if output.suffix.lower() == ".zip":
            return zip_of_files(*kept_files(tx, event))
        case SnapshotEvent():
            raise refusal(printable(str(output)), f"event {event.number} keeps a study. End the name in .zip.")
        case FreezeEvent(plan=file) | EntryEvent(evidence=KeptFile() as file):
            return tx.file(file.sha256)
    raise refusal("EVENT", f"event {event.number} keeps no file. scorecard ledger show {event.number} prints it.")
