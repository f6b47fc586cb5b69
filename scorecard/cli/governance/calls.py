"""What the governance commands share: finding the study, and printing a result with its next steps."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from scorecard.base.wording import printable
from scorecard.cli.governance.options import ledger_at, plan_named, say_recorded
from scorecard.cli.printing import Format, print_report
from scorecard.cli.running import GATE_SAID_NO, emit

if TYPE_CHECKING:
    from scorecard.base.records import Record
    from scorecard.document.blocks import Block, Command, Document, Report
    from scorecard.governance.ledger.events import Event
    from scorecard.governance.ledger.governed_study import GovernedStudy
    from scorecard.governance.obstacles import Obstacle
    from scorecard.governance.release.results import ReleaseResult
    from scorecard.governance.review.results import NextStep


def print_json(result: "Record") -> None:
    from scorecard.base.records import json_text

    emit(json_text(result))


def print_blocks(blocks: "Sequence[Block]", output: Format, after: "Document | None" = None) -> None:
    from scorecard.document.blocks import Document, Heading, Section

    heading, sections = (after.heading, after.sections) if after else (Heading("", "", ""), [])
    print_report(Document(heading, [*sections, Section("", blocks)]), output)


def commands(steps: "Sequence[NextStep]") -> "list[Command]":
    from scorecard.document.blocks import Command

    return [
        Command([printable(f"{each.reason} ({each.code})") for each in alike], printable(line))
        for line, alike in groupby(steps, key=lambda each: each.next)
    ]


class Call:
    """One run of a review or release command, with the options that they all have."""

    def __init__(self, study: str | None, ledger: Path | None, output: Format, *, agent: bool = False) -> None:
        from scorecard.cli.governance.spelling import Caller

        self.named, self.output = study, output
        self.ledger = replace(ledger_at(ledger, plan=plan_named(study)), is_agent=agent)
        self.caller = Caller(Path(study) if study else None, ledger, study is not None, agent, self.ledger.path)

    def governed(self, thread: str | None = None) -> "GovernedStudy":
        from scorecard.governance.ledger.lookup import find_governed

        governed = find_governed(self.ledger, self.named, thread)
        self.caller = self.caller._replace(plan=governed.found_at)
        return governed

    def study(self) -> str:
        """Its name, for what must work whatever has become of the plan and the trials."""
        from scorecard.governance.ledger.lookup import find_study

        self.ledger.check_exists()
        return find_study(self.ledger, self.named)

    def spelled(self, obstacles: "Sequence[Obstacle]") -> "list[NextStep]":
        from scorecard.governance.review.results import NextStep

        return [NextStep(code=each.code, reason=each.reason, next=self.caller.next_for(each)) for each in obstacles]

    def done(self, event: "Event | None" = None, left: "Sequence[Obstacle]" = ()) -> dict[str, Any]:
        """The fields of `ReleaseResult`."""
        return {"ok": True, "event": event.number if event else None, "next": self.spelled(left)}

    def finish(self, result: "ReleaseResult", report: "Report", event: "Event | None" = None) -> None:
        if self.output is Format.JSON:
            print_json(result)
        else:
            print_blocks(commands(result.next), self.output, after=report)
        if event:
            say_recorded(event, self.ledger)


@contextmanager
def calling(study: str | None, ledger: Path | None, output: Format) -> Iterator[Call]:
    """For a release command, which a gate may refuse."""
    from scorecard.document.blocks import Paragraph
    from scorecard.governance.obstacles import RefusedError
    from scorecard.governance.release.results import Refused

    call = Call(study, ledger, output)
    try:
        yield call
    except RefusedError as error:
        if output is Format.JSON:
            print_json(Refused(ok=False, event=None, refusals=call.spelled(error.obstacles)))
        else:
            refused = Paragraph("That is refused, and nothing was recorded.")
            print_blocks([refused, *commands(call.spelled(error.obstacles))], output)
        raise typer.Exit(GATE_SAID_NO) from None


def files_at(paths: Sequence[Path]) -> dict[str, bytes]:
    from scorecard.readers.files import read_file

    return {printable(path.as_posix()).replace("\\", "/"): read_file(path, path.name).data for path in paths}
