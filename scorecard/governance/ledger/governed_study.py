"""A study with its ledger. A plan is governed from before it has trials or weights, so it may have neither yet."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scorecard.governance.ledger.store import Ledger
from scorecard.governance.ledger.trial_digests import TrialDigests, of_answers, of_everyone, of_texts, of_trials
from scorecard.loading import has_trial_files, load_study_or_plan, locate
from scorecard.measuring.measurements import Measurements, measure_study
from scorecard.plan.models.checks import CheckProtocol
from scorecard.plan.models.facts import Facts
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.release import Release
from scorecard.plan.rules import Rules
from scorecard.plan.to_rules import rules_without_trials
from scorecard.readers.files import File, Files, Folder
from scorecard.study.study import Study
from scorecard.study.study_zip import trial_files


@dataclass(frozen=True, eq=False)
class GovernedStudy:
    """A study, or its plan alone, and the ledger that governs it."""

    loaded: Study | Plan  # the plan alone until there are trials and weights
    file: File
    beside: Files
    ledger: Ledger
    found_at: Path | None = None  # on disk, as a command named it
    is_a_kept_copy: bool = False  # the ledger's, for want of the study itself
    had_trials: bool = False  # of a kept plan, whose trials the ledger does not keep
    known_measurements: Measurements | None = None  # where whoever opened it has worked them out already

    @property
    def study(self) -> Study | None:
        """With the cases' names as the files have them, since stored digests and results are over those."""
        return self.loaded.as_read if isinstance(self.loaded, Study) else None

    @property
    def plan(self) -> Plan | None:
        """None for a fixture."""
        return self.loaded.plan if isinstance(self.loaded, Study) else self.loaded

    @property
    def task(self) -> str:
        return self.loaded.task

    @property
    def version(self) -> str:
        return self.loaded.version

    @cached_property
    def rules(self) -> Rules:
        return self.loaded.as_read.rules if isinstance(self.loaded, Study) else rules_without_trials(self.loaded)

    @cached_property
    def trials_present(self) -> bool:
        return isinstance(self.loaded, Study) or self.had_trials or has_trial_files(self.loaded, self.beside)

    @property
    def protocol(self) -> CheckProtocol:
        return self.rules.protocol

    @property
    def release(self) -> Release | None:
        return self.plan.release if self.plan else None

    @property
    def path(self) -> Path | None:
        """None for an upload or a zip, whose paths must never lead to this machine's files."""
        if isinstance(self.beside, Folder):
            return self.beside.plan
        return self.loaded.stands_for if isinstance(self.loaded, Study) else None

    @property
    def archive(self) -> Path | None:
        """The zip on disk that it came in."""
        return None if self.path else self.found_at

    @property
    def has_unread_trials(self) -> bool:
        return self.trials_present and not self.study

    def read_trial_files(self) -> dict[str, bytes]:
        return trial_files(self.study) if self.study else {}

    @cached_property
    def facts(self) -> dict[str, Facts]:
        if self.study:
            return dict(self.study.facts)
        return dict(sorted(self.plan.candidates.items())) if self.plan else {}

    @cached_property
    def measurements(self) -> Measurements | None:
        return self.known_measurements or (measure_study(self.study) if self.study else None)

    @cached_property
    def trials(self) -> TrialDigests:
        return of_trials(self.study, self.plan.prices if self.plan else ()) if self.study else {}

    @cached_property
    def answers(self) -> TrialDigests:
        return of_answers(self.study) if self.study else {}

    @cached_property
    def texts(self) -> TrialDigests:
        return of_texts(self.study) if self.study else {}

    @cached_property
    def all_trials(self) -> dict[str, str]:
        return of_everyone(self.trials) | of_everyone(self.answers)


def govern(study: Study, ledger: Ledger, measurements: Measurements | None = None) -> GovernedStudy:
    known = measurements if study.as_read is study else None
    return GovernedStudy(study, study.file, study.beside, ledger, known_measurements=known)


def governed_at(path: Path, ledger: Ledger, *, read_trials: bool = True) -> GovernedStudy:
    file, beside = locate(path)
    return GovernedStudy(load_study_or_plan(file, beside, read_trials=read_trials), file, beside, ledger, path)
