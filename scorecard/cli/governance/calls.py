"""What the release commands share: finding the study, and printing a step or its refusal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scorecard.base.wording import printable
from scorecard.cli.governance.options import ledger_at, plan_named, say_recorded
from scorecard.cli.printing import Format, print_report
from scorecard.cli.running import GATE_SAID_NO, emit

if TYPE_CHECKING:
    from scorecard.document.blocks import Report
    from scorecard.governance.ledger.chain import Event
    from scorecard.governance.ledger.governed_study import Project
    from scorecard.governance.review.gate import Obstacle

ManifestOption = Annotated[
    str | None,
    typer.Option(
        "--manifest", metavar="DIGEST", help="An earlier release that has its traffic back.", show_default=False
    ),
]


class Call:
    def __init__(self, study: str | None, ledger: Path | None, output: Format) -> None:
        from scorecard.governance.review.gate_report import Caller

        self.named, self.output = study, output
        self.ledger = ledger_at(ledger, plan=plan_named(study))
        self.caller = Caller(Path(study) if study else None, ledger, study is not None, found=self.ledger.path)

    def project(self) -> "Project":
        from scorecard.governance.ledger.lookup import find_project

        project = find_project(self.ledger, self.named)
        self.caller = self.caller._replace(plan=project.found_at)
        return project

    def study(self) -> str:
        """For what must work whatever has become of the plan and the trials."""
        from scorecard.governance.ledger.lookup import find_study

        self.ledger.check_exists()
        return find_study(self.ledger, self.named)

    def finish(
        self, record: dict[str, Any], report: "Report", left: "Sequence[Obstacle]" = (), event: "Event | None" = None
    ) -> None:
        from scorecard.selection.report.record import json_text

        if self.output is Format.JSON:
            emit(json_text({"ok": True, "event": event and event.number, "next": self._listed(left)} | record))
        else:
            print_report(report, self.output)
            self._steps(left)
        if event:
            say_recorded(event, self.ledger)

    def _listed(self, obstacles: "Sequence[Obstacle]") -> list[dict[str, str]]:
        return [{"code": each.code, "reason": each.reason, "next": self.caller.next_for(each)} for each in obstacles]

    def _steps(self, obstacles: "Sequence[Obstacle]") -> None:
        from scorecard.governance.review.gate_report import steps

        emit(steps(obstacles, self.caller, is_markdown=self.output is Format.MARKDOWN))

    def refuse(self, obstacles: "Sequence[Obstacle]") -> None:
        from scorecard.selection.report.record import json_text

        if self.output is Format.JSON:
            emit(json_text({"ok": False, "event": None, "refusals": self._listed(obstacles)}))
        else:
            emit("That is refused, and nothing was recorded.\n")
            self._steps(obstacles)
        raise typer.Exit(GATE_SAID_NO)


@contextmanager
def calling(study: str | None, ledger: Path | None, output: Format) -> Iterator[Call]:
    from scorecard.governance.obstacles import RefusedError

    call = Call(study, ledger, output)
    try:
        yield call
    except RefusedError as error:
        call.refuse(error.obstacles)


def files_at(paths: Sequence[Path]) -> dict[str, bytes]:
    from scorecard.readers.files import read_file

    return {printable(path.as_posix()).replace("\\", "/"): read_file(path, path.name).data for path in paths}
