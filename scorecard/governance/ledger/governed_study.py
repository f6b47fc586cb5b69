"""The plan at hand, with as much as there is so far: its trials may not exist yet, nor its weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from scorecard.base.errors import Problems, ScorecardError
from scorecard.governance.ledger.trial_digests import Digests, of_answers, of_everyone, of_texts, of_trials
from scorecard.measuring.measurements import Measurements, measure_study
from scorecard.plan.checking import check_plan
from scorecard.plan.models.checks import Protocol
from scorecard.plan.models.facts import Facts
from scorecard.plan.models.plan import Plan, UnweightedPlan
from scorecard.plan.models.release import Release
from scorecard.plan.rules import Rules
from scorecard.plan.to_rules import rules_without_trials
from scorecard.readers.files import File, Files, Folder
from scorecard.study import study_files
from scorecard.study.load import Opened, locate, open_study
from scorecard.study.study_zip import trial_files


@dataclass(frozen=True, eq=False, kw_only=True)
class Project:
    file: File
    beside: Files
    task: str
    version: str
    rules: Rules
    plan: Plan | None  # None for a fixture
    opened: Opened | None  # None until there are trials and weights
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
        return self.trials_present and not self.opened

    def read_trial_files(self) -> dict[str, bytes]:
        return trial_files(self.opened) if self.opened else {}

    @cached_property
    def facts(self) -> dict[str, Facts]:
        if self.opened:
            return dict(self.opened.study.facts)
        return dict(sorted(self.plan.candidates.items())) if self.plan else {}

    @cached_property
    def measurements(self) -> Measurements | None:
        return self.known_aggregates or (measure_study(self.opened.study) if self.opened else None)

    @cached_property
    def trials(self) -> Digests:
        return of_trials(self.opened.study, self.plan.prices if self.plan else ()) if self.opened else {}

    @cached_property
    def answers(self) -> Digests:
        return of_answers(self.opened) if self.opened else {}

    @cached_property
    def texts(self) -> Digests:
        return of_texts(self.opened) if self.opened else {}

    @cached_property
    def all_trials(self) -> dict[str, str]:
        return of_everyone(self.trials) | of_everyone(self.answers)


def project_of(opened: Opened, measurements: Measurements | None = None) -> Project:
    is_fixture = len(opened.study.inputs) == 1
    known = measurements if opened.study.as_read is opened.study else None
    return replace(_with_trials(opened, None if is_fixture else _plan_in(opened.file)), known_aggregates=known)


def _with_trials(opened: Opened, plan: Plan | None) -> Project:
    study = opened.study.as_read  # stored digests and results are over the cases' names in the files
    return Project(
        file=opened.file,
        beside=opened.beside,
        task=study.task,
        version=study.version,
        rules=study.rules,
        plan=plan,
        opened=replace(opened, study=study),
        trials_present=True,
    )


def project_at(path: Path, *, read_trials: bool = True) -> Project:
    return replace(open_project(*locate(path), read_trials=read_trials), found_at=path)


def open_project(file: File, beside: Files, *, read_trials: bool = True) -> Project:
    if (plan := _plan_in(file)) is None:
        return _with_trials(open_study(file, beside), None)
    is_present = any(beside.find_if_there(path) for source in plan.trials for path in source.path or ())
    if read_trials and is_present and plan.weights:
        return _with_trials(open_study(file, beside), plan)
    return Project(
        file=file,
        beside=beside,
        task=plan.task,
        version=plan.version,
        rules=rules_without_trials(plan),
        plan=plan,
        opened=None,
        trials_present=is_present,
    )


def _plan_in(file: File) -> Plan | None:
    """None for anything else, which `open_study` then reads or refuses."""
    problems = Problems()
    if study_files.is_surely_results(file.name, file.data):
        return None
    try:
        document = study_files.as_large_fixture(file) or study_files.document_of(file, problems)
    except ScorecardError:
        return None
    if not isinstance(document.data, dict) or "format" not in document.data or "decision" in document.data:
        return None
    plan = check_plan(document, problems, UnweightedPlan).plan
    if not plan.metrics and not problems:
        problems.add(document.place("metrics"), "found no metric. Add at least one.")
    problems.raise_if_any()
    return plan
