"""`scorecard review … --pr`. It is imported only for that option, so that nothing else can connect."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer

from scorecard.base.wording import printable
from scorecard.cli.governance.calls import Call, commands, print_blocks, print_json
from scorecard.cli.governance.options import ledger_path
from scorecard.cli.governance.spelling import Caller
from scorecard.cli.printing import Format, print_report
from scorecard.cli.running import GATE_SAID_NO
from scorecard.document.blocks import Command, Paragraph
from scorecard.governance.ledger import clock
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.pull_requests import report, results
from scorecard.governance.pull_requests.actions import PullReview, PullUpdate
from scorecard.governance.pull_requests.address import endpoint_in, parse_address
from scorecard.governance.pull_requests.connection import connected
from scorecard.governance.pull_requests.queries import PullRequest
from scorecard.governance.pull_requests.threads import next_on
from scorecard.governance.review.replies import ReplyInput
from scorecard.governance.review.results import steps_of


class PullCall:
    """One run of a review command on a pull request."""

    def __init__(self, typed: str, study: str | None, ledger: Path | None, output: Format, *, agent: bool) -> None:
        self._endpoint, self._study, self._ledger, self._output = endpoint_in(os.environ), study, ledger, output
        self._address = parse_address(typed, self._endpoint)
        plan = Path(study) if study else None
        self._caller = Caller(plan, ledger, study is not None, agent, pull_request=str(self._address))

    @contextmanager
    def _review(self) -> Iterator[PullReview]:
        with connected(self._endpoint) as connection:
            yield PullReview(
                PullRequest(connection, self._address), os.environ, self._find_study, self._caller.is_agent
            )

    def _find_study(self) -> GovernedStudy | None:
        if not (self._study or self._ledger or os.path.lexists(ledger_path(None, None))):
            return None
        governed = Call(self._study, self._ledger, self._output).governed()
        self._caller = self._caller._replace(plan=governed.found_at)
        return governed

    def _spell(self, obstacle: Obstacle) -> str:
        return self._caller.next_for(obstacle)

    def _commands(self, left: Sequence[Obstacle | None]) -> list[Command]:
        return commands(steps_of([each for each in left if each], self._spell))

    def list_threads(self) -> None:
        with self._review() as review:
            found = review.threads()
        if self._output is Format.JSON:
            print_json(results.of_list(found, self._spell))
        else:
            print_report(report.report_of(found), self._output)

    def show(self, thread_id: str) -> None:
        with self._review() as review:
            thread = review.thread(thread_id)
        if self._output is Format.JSON:
            print_json(results.of_thread(thread, self._spell))
        else:
            print_blocks(self._commands([next_on(thread)]), self._output, after=report.report_on(thread))

    def reply(self, thread_id: str, said: ReplyInput) -> None:
        with self._review() as review:
            self._finish(review.reply(thread_id, said, clock.today()))

    def resolve(self, thread_id: str) -> None:
        with self._review() as review:
            self._finish(review.resolve(thread_id))

    def _finish(self, update: PullUpdate) -> None:
        if self._output is Format.JSON:
            print_json(results.of_update(update, self._spell))
        else:
            said = [Paragraph(printable(line)) for line in report.outcome_of(update)]
            print_blocks([*said, *self._commands(update.refusals or [next_on(update.thread)])], self._output)
        if update.refusals:
            raise typer.Exit(GATE_SAID_NO)

    def gate(self) -> None:
        with self._review() as review:
            found = review.gate()
        if self._output is Format.JSON:
            print_json(results.of_gate(found, self._spell))
        else:
            print_blocks(self._commands(found.left), self._output, after=report.report_of_gate(found))
        if found.left:
            raise typer.Exit(GATE_SAID_NO)
