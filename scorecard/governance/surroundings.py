"""The subject, the scripts and the anchors as they are now, and from those what a check judges."""

import glob
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from scorecard.governance import trial_digests
from scorecard.governance.chain import digest_of
from scorecard.governance.history import History
from scorecard.governance.ledger import Ledger
from scorecard.governance.project import Project
from scorecard.governance.workspace import CACHES, Workspace, normalised
from scorecard.study.checks import CANDIDATE, Check, Protocol
from scorecard.study.digest import rule_of

_SCRIPT = re.compile(r"(?i).+\.(py|sh|bash|ps1|bat|cmd|[mc]?js|ts|rb|pl|php|r|jl|lua|awk)")
_UNKNOWN = "unknown"
_LAPSES_BY = {
    "check": "the check",
    "scripts": "a script or an anchor of the check",
    "subject": "the subject",
    "searched": "a file that it searches",
    "facts": "what the candidate declares",
}


@dataclass(frozen=True, kw_only=True)
class Surroundings:
    project: Project
    workspace: Workspace | None = None  # without one, the rest is as the ledger last saw it
    subject: str | None  # one digest over its files; None if the ledger has never seen them
    subject_files: Mapping[str, str] | None = None
    scripts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # each check's, and its anchors

    def as_record(self) -> dict[str, Any] | None:
        globs = sorted(self.project.protocol.subject)
        return {"globs": globs, "subject": self.subject, "scripts": self.scripts} if self.workspace else None

    def judged_by(self, check: Check, candidate: str | None) -> dict[str, str]:
        """The digests of all that a result of this check is about."""
        project, rule = self.project, rule_of(check)
        parts = {
            "check": digest_of({key: value for key, value in rule.items() if key not in ("owner", "needs")}),
            "scripts": digest_of(self.scripts.get(check.id, {})),
            "subject": self.subject or _UNKNOWN,
        }
        if self.workspace and check.files:
            parts["searched"] = digest_of(self.workspace.digests(searched_by(self.workspace, check, candidate)))
        if candidate is None:
            is_on_trials = not (check.is_by_hand and project.protocol.subject)
            return parts | (self._all_trials if is_on_trials else {}) | self._all_answers(check, is_on_trials)
        if check.is_by_hand:
            declared = {"deployment", "capabilities", "data_policy"}
            facts = project.facts[candidate].model_dump(include=declared, exclude_defaults=True)
            parts["facts"] = digest_of(facts | {"capabilities": sorted(facts.get("capabilities", []))})
            parts |= project.answers.get(candidate, {})
        return parts | project.trials.get(candidate, {})

    @cached_property
    def _all_trials(self) -> dict[str, str]:
        return trial_digests.of_everyone(self.project.trials)

    def _all_answers(self, check: Check, is_on_trials: bool) -> dict[str, str]:
        return trial_digests.of_everyone(self.project.answers) if check.is_by_hand and is_on_trials else {}

    def changed_since(self, judged: dict[str, str], check: Check, candidate: str | None) -> str | None:
        """What has changed, in words."""
        now = self.judged_by(check, candidate)
        for part, words in _LAPSES_BY.items():
            if part in now and judged.get(part, now[part]) != now[part]:
                return f"{words} has changed"
        if trial_digests.TRIALS in judged and trial_digests.TRIALS not in now:
            return "the trials that it was about are not at hand"
        return "the trials have changed" if trial_digests.differ(judged, now) else None

    def watched(self) -> dict[str, str]:
        """What a run must leave as it is."""
        files = {**(self.subject_files or {})}
        for own in self.scripts.values():
            files |= own
        if workspace := self.workspace:
            protocol = self.project.protocol
            patterns = [pattern for check in protocol.checks for pattern in _for_anyone(check, check.files)]
            files |= workspace.digests(set(workspace.matching(patterns)) - _reports(workspace, protocol))
        return files


def surroundings_of(project: Project, ledger: Ledger, history: History) -> Surroundings:
    protocol = project.protocol
    if project.path is None:
        return _as_last_seen(project, history)
    workspace = Workspace(project.path.parent, ledger.path)
    reports = _reports(workspace, protocol)
    subject = set(workspace.matching(protocol.subject)) - reports
    files = workspace.digests(subject)
    scripts = {
        check.id: workspace.digests(names)
        for check in protocol.checks
        if (
            names := {*_declared(workspace, protocol, check), *(set(_named_scripts(workspace, check)) - subject)}
            - reports
        )
    }
    return Surroundings(
        project=project, workspace=workspace, subject=digest_of(files), subject_files=files, scripts=scripts
    )


def _as_last_seen(project: Project, history: History) -> Surroundings:
    seen = next((event.data["seen"] for event in reversed(history.events) if event.data.get("seen")), None)
    globs = sorted(project.protocol.subject)
    subject = digest_of({}) if not globs else seen["subject"] if seen and seen["globs"] == globs else None
    return Surroundings(project=project, subject=subject, scripts=seen["scripts"] if seen else {})


def searched_by(workspace: Workspace, check: Check, candidate: str | None) -> list[str]:
    patterns = [each.replace(CANDIDATE, glob.escape(candidate)) if candidate else each for each in check.files]
    return workspace.matching(patterns, with_ignored=True)


def _for_anyone(check: Check, paths: list[str]) -> list[str]:
    """A candidate's name may hold a slash, as `maker/model` does."""
    if not check.each_candidate:
        return paths
    return [path.replace(CANDIDATE, name) for path in paths for name in ("*", "*/*", "*/*/*")]


def _reports(workspace: Workspace, protocol: Protocol) -> set[str]:
    declared = (_for_anyone(check, [*check.reports, *filter(None, [check.junit])]) for check in protocol.checks)
    return set(workspace.matching((path for paths in declared for path in paths), with_ignored=True))


def _declared(workspace: Workspace, protocol: Protocol, check: Check) -> list[str]:
    anchors = (normalised(protocol.anchors.get(name, name)) for name in check.anchors)
    return [*workspace.matching(check.scripts), *filter(workspace.has, anchors)]


def _named_scripts(workspace: Workspace, check: Check) -> Iterator[str]:
    """Those in the command itself. An installed program is none."""
    for at, argument in enumerate(check.run):
        path = PurePosixPath(normalised(argument.partition("::")[0]))  # pytest's way to name one test
        is_own_program = at == 0 and "/" in argument and not path.is_absolute()
        is_script = is_own_program or _SCRIPT.fullmatch(path.name)
        if is_script and CACHES.isdisjoint(path.parts) and "venv" not in path.parts and workspace.has(str(path)):
            yield str(path)
