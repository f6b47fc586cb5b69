"""What every export is made from, and what every export says."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from scorecard.base.errors import ScorecardError
from scorecard.base.version import scorecard_version
from scorecard.confidence.findings import Findings
from scorecard.confidence.report import confidence, confidence_caveats, weight_space
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.governance.release.decision.state import DecisionState
from scorecard.plan.digest import rules_sha256
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import tables
from scorecard.selection.report.caveats import caveats
from scorecard.study.study import Study

VERSION = scorecard_version()


@dataclass(frozen=True, eq=False)
class Dossier:
    """The analysis and the files are costly, so each is fetched only by an export that holds it."""

    outcome: Outcome
    analyze: Callable[[], Findings]
    open_files: Callable[[], Study]
    open_table: Callable[[], Study | None]  # a copy with only what the plan reads, unless that is too large
    read_decided: Callable[[], DecisionState | None]  # from a ledger

    @cached_property
    def decided(self) -> DecisionState | None:
        """Never in a blind review, since it names the choice."""
        return None if self.outcome.study.is_blind else self.read_decided()

    @cached_property
    def findings(self) -> Findings | None:
        """None for a study that is too large to resample."""
        try:
            return self.analyze()
        except ScorecardError:
            return None

    @property
    def how_sure(self) -> str:
        return confidence.in_one_sentence(self.findings.uncertainty) if self.findings else confidence.TOO_LARGE

    @cached_property
    def _caveats(self) -> list[str]:
        return caveats(self.outcome)

    @property
    def cautions(self) -> list[str]:
        """On the result, its ranges and its tipping points."""
        said = self._caveats[:-1]
        if found := self.findings:
            said += [*confidence_caveats.caveats(found.uncertainty), *weight_space.caveats_on_tipping(found.space)]
        return list(dict.fromkeys(said))

    @property
    def owner_judges(self) -> str:
        return self._caveats[-1]

    @property
    def provenance(self) -> Grid:
        rules = [Cell("The rules alone"), Cell(rules_sha256(self.outcome.rules))]
        rows = [*tables.inputs(self.outcome).rows, rules]
        return of_words(f"Made by Scorecard {VERSION} from", ("Input", "SHA-256"), rows)
