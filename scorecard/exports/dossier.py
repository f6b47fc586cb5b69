"""What an output is made from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from scorecard.base.errors import ScorecardError
from scorecard.base.version import scorecard_version
from scorecard.brief.brief import Brief
from scorecard.brief.choice import choice_of
from scorecard.document.blocks import Callout, Finding
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.plan.digest import rules_sha256
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.caveats import cautions
from scorecard.study.study import Study

if TYPE_CHECKING:
    from scorecard.confidence.study_analysis import StudyAnalysis
    from scorecard.governance.release.decision.state import DecisionState


@dataclass(frozen=True, eq=False)
class Dossier:
    """An outcome. The analysis and the decision are costly, so each is fetched only by an output that shows it."""

    outcome: Outcome
    analyze: Callable[[], "StudyAnalysis | None"] = lambda: None
    read_decided: Callable[[], "DecisionState | None"] = lambda: None  # from a ledger

    @cached_property
    def decided(self) -> "DecisionState | None":
        """Never in a blind review, since it names the choice."""
        return None if self.outcome.study.is_blind else self.read_decided()

    @cached_property
    def analysis(self) -> "StudyAnalysis | None":
        """None for a study that is too large to resample."""
        try:
            return self.analyze()
        except ScorecardError:
            return None

    @cached_property
    def brief(self) -> Brief:
        from_a_ledger = None
        if self.decided:
            from scorecard.governance.release.decision import report

            from_a_ledger = Callout(Finding(report.finding(self.decided).headline), report.tone(self.decided))
        return Brief(choice_of(self.outcome, self.analysis.uncertainty if self.analysis else None), from_a_ledger)

    @property
    def cautions(self) -> list[str]:
        """On the result, and on the ranges and tipping points where there is an analysis."""
        if not (found := self.analysis):
            return cautions(self.outcome)
        from scorecard.confidence.report import confidence_caveats, weight_space

        more = [*confidence_caveats.caveats(found.uncertainty), *weight_space.caveats_on_tipping(found.space)]
        return list(dict.fromkeys([*cautions(self.outcome), *more]))

    @property
    def provenance(self) -> Grid:
        digests = [*self.outcome.study.inputs, ("The rules alone", rules_sha256(self.outcome.rules))]
        rows = [[Cell(name), Cell(digest, tone="digest")] for name, digest in digests]
        return of_words(f"Made by Scorecard {scorecard_version()} from", ("Input", "SHA-256"), rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class ExportDossier(Dossier):
    """With the study's files, for the exports that carry them."""

    open_files: Callable[[], Study]
    open_table: Callable[[], Study | None]  # a copy with only what the plan reads, unless that is too large
