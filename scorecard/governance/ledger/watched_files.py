"""The subject, the scripts and the anchors of a plan, by whose digests the results of checks lapse."""

import glob
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from scorecard.base.records import Record
from scorecard.governance.ledger.chain import digest_of
from scorecard.governance.ledger.check_scripts import anchors_of, named_in_command
from scorecard.governance.ledger.events import StudyEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.history import History
from scorecard.governance.ledger.plan_folder import PlanFolder
from scorecard.governance.ledger.store import Transaction
from scorecard.plan.models.checks import CANDIDATE, Check


class _LastSeen(Record):
    """The watched files, as an event keeps them."""

    globs: list[str]
    subject: str | None
    scripts: dict[str, dict[str, str]]


@dataclass(frozen=True, kw_only=True)
class WatchedFiles:
    """Their digests at one moment."""

    globs: list[str]  # of the subject
    folder: PlanFolder | None = None  # None for an upload or a zip
    subject: str | None = None  # one digest over its files
    subject_files: dict[str, str] | None = None
    idle_globs: tuple[str, ...] = ()  # those of the subject that match nothing
    scripts: dict[str, dict[str, str]] = field(default_factory=dict)  # each check's, with its anchors

    @property
    def fingerprint(self) -> str:
        return digest_of([self.subject, self.scripts])

    def keep(self, tx: Transaction) -> str | None:
        seen = _LastSeen(globs=self.globs, subject=self.subject, scripts=self.scripts)
        return tx.keep_document(seen) if self.folder else None

    def or_last_seen(self, tx: Transaction, history: History) -> "WatchedFiles":
        """An upload or a zip has only what the ledger saw. Its subject stays None if that was another one."""
        if self.folder:
            return self
        digest = next((event.seen for event in reversed(history.of_kind(StudyEvent)) if event.seen), None)
        seen = tx.document(digest, _LastSeen) if digest else _LastSeen(globs=[], subject=None, scripts={})
        subject = seen.subject if seen.globs == self.globs else None
        return replace(self, subject=subject if self.globs else digest_of({}), scripts=seen.scripts)

    def untouchable(self, governed: GovernedStudy) -> dict[str, str]:
        """The files that a run must leave as they are."""
        files = {**(self.subject_files or {})}
        for own in self.scripts.values():
            files |= own
        if folder := self.folder:
            checks, names = governed.protocol.checks, governed.facts
            searched = folder.matching(path for check in checks for path in _paths(check, check.files, names))
            files |= folder.digests(set(searched) - _reports(folder, governed))
        return files


def watch_files(governed: GovernedStudy, folder: PlanFolder | None = None) -> WatchedFiles:
    """It can take a while, so it is done before the ledger is locked."""
    if governed.path is None:
        return WatchedFiles(globs=sorted(governed.protocol.subject))
    protocol, folder = governed.protocol, folder or PlanFolder(governed.path.parent, governed.ledger.path)
    reports, matches = _reports(folder, governed), {each: folder.matching([each]) for each in protocol.subject}
    subject = set[str]().union(*matches.values()) - reports
    scripts = {}
    for check in protocol.checks:
        own = {*folder.matching(check.scripts), *(set(named_in_command(folder, check)) - subject)}
        scripts[check.id] = folder.digests((own - reports) | anchors_of(folder, protocol, check))
    files = folder.digests(subject)
    return WatchedFiles(
        globs=sorted(protocol.subject),
        folder=folder,
        subject=digest_of(files),
        subject_files=files,
        idle_globs=tuple(each for each, names in matches.items() if subject.isdisjoint(names)),
        scripts={name: own for name, own in scripts.items() if own},
    )


def searched_by(folder: PlanFolder, check: Check, candidate: str | None) -> dict[str, list[str]]:
    """The files of each of its globs."""
    return {each: folder.matching([each], with_ignored=True) for each in _paths(check, check.files, [candidate or ""])}


def _paths(check: Check, written: list[str], candidates: Iterable[str]) -> list[str]:
    if not check.each_candidate:
        return written
    return list(dict.fromkeys(path.replace(CANDIDATE, glob.escape(name)) for name in candidates for path in written))


def _reports(folder: PlanFolder, governed: GovernedStudy) -> set[str]:
    declared = []
    for check in governed.protocol.checks:
        declared += _paths(check, [*check.reports, *filter(None, [check.junit])], governed.facts or [CANDIDATE])
    return set(folder.matching(declared, with_ignored=True))
