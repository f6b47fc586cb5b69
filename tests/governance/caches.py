"""Work that many tests would repeat on the very same bytes is done once in a run, and copied.

Every key holds the content of the files, so a test that changes one gets a fresh result. While a test has patched
anything in Scorecard, nothing is cached and nothing is taken from a cache, unless the patch is `described`.
"""

import glob
import os
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import typer

from scorecard.governance.ledger import governed_study, trial_digests
from scorecard.selection import outcome
from scorecard.study import from_plan

_STUDIES, _OF_TRIALS, _FOLDERS, _COMMANDS = {}, {}, {}, {}


def described(function, *description):
    """For a patch whose whole effect the description settles."""
    function.description = description
    return function


def patches(monkeypatch):
    """The descriptions of this test's patches to Scorecard, or None if one has none."""
    found = [
        getattr(getattr(target, name), "description", None)
        for target, name, _ in monkeypatch._setattr
        if getattr(target, "__module__", getattr(target, "__name__", "")).startswith("scorecard")
    ]
    return None if None in found else frozenset(found)


@contextmanager
def reading_once(monkeypatch):
    """Building the parser, and reading and measuring trials, have their own tests and are most of a command's cost."""
    study_of_plan, get_command = from_plan.study_of_plan, typer.main.get_command

    def read(checked, file, beside, problems, frame=None):
        if frame is not None or problems or (patched := patches(monkeypatch)) is None:
            return study_of_plan(checked, file, beside, problems, frame)
        patterns = [*checked.plan.envelopes, *(path for source in checked.plan.trials for path in source.path or ())]
        inputs = {name: beside.afresh().read(name).input for each in patterns for name in beside.find_if_there(each)}
        key = file.input, repr(checked.document.data), type(beside), tuple(inputs.items()), patched
        if key not in _STUDIES:
            study = study_of_plan(checked, file, beside, problems)
            if study.as_read is not study or problems or not beside.opened.keys() <= inputs.keys():
                return study
            _STUDIES[key] = study, dict(beside.opened)
        study, opened = _STUDIES[key]
        beside.opened.update(opened)
        return replace(study, file=file, beside=beside)

    def once(function):
        def of_the_same_trials(study, *more):
            if patches(monkeypatch) is None:
                return function(study, *more)
            key = function, id(study.trials), id(study.values), id(study.rules)
            if key not in _OF_TRIALS:
                _OF_TRIALS[key] = function(study, *more), study  # which keeps those ids in use
            return _OF_TRIALS[key][0]

        return of_the_same_trials

    def command_of(app):
        names = tuple(each.name for each in (*app.registered_commands, *app.registered_groups))
        key = names, *(each.callback for each in app.registered_commands)
        if key not in _COMMANDS:
            _COMMANDS[key] = get_command(app)
        return _COMMANDS[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", command_of)
        patch.setattr(from_plan, "study_of_plan", read)
        for module, name in (
            (outcome, "measure_study"),
            (governed_study, "measure_study"),
            (governed_study, "of_trials"),
            (trial_digests, "read_texts"),
        ):
            patch.setattr(module, name, once(getattr(module, name)))
        yield


def _contents(folder):
    """Each file's bytes and rights. A folder has no bytes."""
    return {
        name: (None if (path := folder / name).is_dir() else path.read_bytes(), path.stat().st_mode)
        for name in sorted(glob.glob("**", root_dir=folder, recursive=True, include_hidden=True))  # noqa: PTH207
    }


def run_once(run, arguments, folder, moment, monkeypatch):
    """What a command prints, and the folder as it leaves it. It may touch nothing outside of that."""
    if (patched := patches(monkeypatch)) is None or Path.cwd() != folder:
        return run(*arguments)
    before = _contents(folder)
    settings = [os.environ.get(f"SCORECARD_{name}") for name in ("LEDGER", "ACTOR", "AGENT")]
    key = tuple(map(str, arguments)), moment, patched, *settings, *before.items()
    if key not in _FOLDERS:
        _FOLDERS[key] = run(*arguments), _contents(folder)
        return _FOLDERS[key][0]
    printed, after = _FOLDERS[key]
    for name in before.keys() - after.keys():
        (folder / name).unlink()
    for name, (data, mode) in after.items():
        if before.get(name) != (data, mode):
            (folder / name).mkdir(exist_ok=True) if data is None else (folder / name).write_bytes(data)
            (folder / name).chmod(mode)
    return printed
