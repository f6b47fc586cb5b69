"""The subject, the scripts and the anchors of the plan at hand, as they are now."""

import glob
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from scorecard.governance.ledger.chain import as_bytes, digest_of
from scorecard.governance.ledger.check_scripts import anchors_of, named_in_command
from scorecard.governance.ledger.governed_study import Project
from scorecard.governance.ledger.history import History
from scorecard.governance.ledger.plan_folder import PlanFolder
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.plan.models.checks import CANDIDATE, Check


@dataclass(frozen=True, kw_only=True)
class WatchedFiles:
    project: Project
    workspace: PlanFolder | None = None
    subject: str | None = None  # one digest over its files
    subject_files: Mapping[str, str] | None = None
    idle_globs: tuple[str, ...] = ()  # those of the subject that match nothing
    scripts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # each check's, with its anchors

    @property
    def fingerprint(self) -> str:
        return digest_of([self.subject, self.scripts])

    def keep(self, tx: Transaction) -> str | None:
        seen = {"globs": sorted(self.project.protocol.subject), "subject": self.subject, "scripts": self.scripts}
        return tx.keep(as_bytes(seen)) if self.workspace else None

    def or_last_seen(self, tx: Transaction, history: History) -> "WatchedFiles":
        """An upload or a zip has only what the ledger saw. Its subject stays None if that was another one."""
        if self.workspace:
            return self
        digest = next((event.data["seen"] for event in reversed(history.events) if event.data.get("seen")), None)
        seen = tx.document(digest) if digest else {"globs": None, "scripts": {}}
        globs = sorted(self.project.protocol.subject)
        subject = digest_of({}) if not globs else seen["subject"] if seen["globs"] == globs else None
        return replace(self, subject=subject, scripts=seen["scripts"])

    def watched(self) -> dict[str, str]:
        """What a run must leave as it is."""
        files = {**(self.subject_files or {})}
        for own in self.scripts.values():
            files |= own
        if workspace := self.workspace:
            checks, names = self.project.protocol.checks, self.project.facts
            searched = workspace.matching(path for check in checks for path in _paths(check, check.files, names))
            files |= workspace.digests(set(searched) - _reports(workspace, self.project))
        return files


def watch_files(project: Project, ledger: Ledger, workspace: PlanFolder | None = None) -> WatchedFiles:
    """It can take a while, so it is done before the ledger is locked."""
    if project.path is None:
        return WatchedFiles(project=project)
    protocol, workspace = project.protocol, workspace or PlanFolder(project.path.parent, ledger.path)
    reports, matches = _reports(workspace, project), {each: workspace.matching([each]) for each in protocol.subject}
    subject = set[str]().union(*matches.values()) - reports
    scripts = {}
    for check in protocol.checks:
        own = {*workspace.matching(check.scripts), *(set(named_in_command(workspace, check)) - subject)}
        scripts[check.id] = workspace.digests((own - reports) | anchors_of(workspace, protocol, check))
    files = workspace.digests(subject)
    return WatchedFiles(
        project=project,
        workspace=workspace,
        subject=digest_of(files),
        subject_files=files,
        idle_globs=tuple(each for each, names in matches.items() if subject.isdisjoint(names)),
        scripts={name: own for name, own in scripts.items() if own},
    )


def searched_by(workspace: PlanFolder, check: Check, candidate: str | None) -> dict[str, list[str]]:
    """The files of each of its globs."""
    return {
        each: workspace.matching([each], with_ignored=True) for each in _paths(check, check.files, [candidate or ""])
    }


def _paths(check: Check, written: list[str], candidates: Iterable[str]) -> list[str]:
    if not check.each_candidate:
        return written
    return list(dict.fromkeys(path.replace(CANDIDATE, glob.escape(name)) for name in candidates for path in written))


def _reports(workspace: PlanFolder, project: Project) -> set[str]:
    declared = []
    for check in project.protocol.checks:
        declared += _paths(check, [*check.reports, *filter(None, [check.junit])], project.facts or [CANDIDATE])
    return set(workspace.matching(declared, with_ignored=True))
