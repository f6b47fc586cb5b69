"""The plan at hand, with as much as there is so far: its trials may not exist yet, nor its weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from scorecard.governance.ledger.trial_digests import Digests, of_answers, of_everyone, of_texts, of_trials
from scorecard.measuring.measurements import Measurements, measure_study
from scorecard.plan.models.checks import Protocol
from scorecard.plan.models.facts import Facts
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.release import Release
from scorecard.plan.rules import Rules
from scorecard.plan.to_rules import rules_without_trials
from scorecard.readers.files import File, Files, Folder
from scorecard.study.load import has_trial_files, load_study_or_plan, locate
from scorecard.study.study import Study
from scorecard.study.study_zip import trial_files


@dataclass(frozen=True, eq=False, kw_only=True)
class Project:
    file: File
    beside: Files
    task: str
    version: str
    rules: Rules
    plan: Plan | None  # None for a fixture
    study: Study | None  # None until there are trials and weights
    trials_present: bool
    found_at: Path | None = None  # on disk, as a command named it
    is_a_kept_copy: bool = False  # the ledger's, for want of the study itself
    known_aggregates: Measurements | None = None  # where whoever opened it has worked them out already

    @property
    def protocol(self) -> Protocol:
        return self.rules.protocol

    @property
    def release(self) -> Release | None:
        return self.plan.release if self.plan else None

    @property
    def path(self) -> Path | None:
        """None for an upload or a zip, whose paths must never lead to this machine's files."""
        return self.beside.plan if isinstance(self.beside, Folder) else None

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
        return self.known_aggregates or (measure_study(self.study) if self.study else None)

    @cached_property
    def trials(self) -> Digests:
        return of_trials(self.study, self.plan.prices if self.plan else ()) if self.study else {}

    @cached_property
    def answers(self) -> Digests:
        return of_answers(self.study) if self.study else {}

    @cached_property
    def texts(self) -> Digests:
        return of_texts(self.study) if self.study else {}

    @cached_property
    def all_trials(self) -> dict[str, str]:
        return of_everyone(self.trials) | of_everyone(self.answers)


def project_of(study: Study, measurements: Measurements | None = None) -> Project:
    known = measurements if study.as_read is study else None
    return replace(_with_trials(study), known_aggregates=known)


def _with_trials(study: Study) -> Project:
    study = study.as_read  # stored digests and results are over the cases' names in the files
    return Project(
        file=study.file,
        beside=study.beside,
        task=study.task,
        version=study.version,
        rules=study.rules,
        plan=study.plan,
        study=study,
        trials_present=True,
    )


def project_at(path: Path, *, read_trials: bool = True) -> Project:
    return replace(open_project(*locate(path), read_trials=read_trials), found_at=path)


def open_project(file: File, beside: Files, *, read_trials: bool = True) -> Project:
    plan = load_study_or_plan(file, beside, read_trials=read_trials)
    if isinstance(plan, Study):
        return _with_trials(plan)
    return Project(
        file=file,
        beside=beside,
        task=plan.task,
        version=plan.version,
        rules=rules_without_trials(plan),
        plan=plan,
        study=None,
        trials_present=has_trial_files(plan, beside),
    )
