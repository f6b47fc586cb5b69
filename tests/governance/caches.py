"""Work that many tests would repeat on the very same bytes is done once in a run, and copied.

Every key holds the content of the files, so a test that changes one gets a fresh result. While a test has patched
anything, nothing is cached and nothing is taken from a cache, unless the patch is `described` or only concerns
the pages. Nor is it under `python -O`, so `make test-strict` runs the same tests on the product alone.
"""

import io
import os
import stat
import sys
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from types import ModuleType

import pytest
import typer

from scorecard.base.files.folders import data_folder
from scorecard.governance.ledger import governed_study, trial_digests
from scorecard.readers import text
from scorecard.selection import outcome
from scorecard.study import from_plan
from scorecard.study.trials import gathering

_STUDIES, _PARTS, _RESULTS, _FOLDERS, _COMMANDS = {}, {}, {}, {}, {}


def described(function, *description):
    """For a patch whose whole effect the description settles."""
    function.description = description
    return function


def patches(monkeypatch):
    """The descriptions of this test's patches, or None if one has none."""
    if sys.flags.optimize:
        return None
    found = [
        getattr(getattr(target, name), "description", None)
        for target, name, _ in monkeypatch._setattr
        if (target, name) != (sys, "argv") and not _is_of_the_pages(target)
    ]
    return None if None in found else frozenset(found)


def _is_of_the_pages(target):
    """Nothing that is cached here may import them."""
    module = target.__name__ if isinstance(target, ModuleType) else getattr(target, "__module__", "")
    return module.startswith(("streamlit", "scorecard.dashboard"))


def _key_of(study, *_):
    """Copies of one cached study share all else."""
    own = ("file", "beside", "path", "ledger", "on_record")
    return tuple(id(getattr(study, each.name)) for each in fields(study) if each.name not in own)


@contextmanager
def reading_once(monkeypatch):
    """Building the parser, and reading and measuring trials, have their own tests and are most of a command's cost."""
    study_of_plan, map_table, get_command = from_plan.study_of_plan, gathering.map_table, typer.main.get_command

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

    def once(function, key_of):
        def cached(*arguments, **more):
            if (patched := patches(monkeypatch)) is None:
                return function(*arguments, **more)
            if (key := (function, patched, key_of(*arguments, **more))) not in _RESULTS:
                _RESULTS[key] = function(*arguments, **more), arguments  # which keeps the ids in the key in use
            return _RESULTS[key][0]

        return cached

    def mapped(table, origin, source, rules, problems):
        key = origin, table.name, repr(source), repr(rules), *table.cells, len(table.cells), table.records_errors
        if patches(monkeypatch) is None or key not in _PARTS:
            before, part = len(problems), map_table(table, origin, source, rules, problems)
            if patches(monkeypatch) is None or len(problems) > before:
                return part
            _PARTS[key] = part
        return _PARTS[key]

    def judged(study, measurements, as_of):
        return replace(judge_once(study, measurements, as_of), study=study)

    judge_once = once(
        outcome._judge, lambda study, figures, as_of: (_key_of(study), id(figures), repr(study.on_record), as_of)
    )

    def command_of(app):
        names = tuple(each.name for each in (*app.registered_commands, *app.registered_groups))
        key = names, *(each.callback for each in app.registered_commands)
        if key not in _COMMANDS:
            _COMMANDS[key] = get_command(app)
        return _COMMANDS[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", command_of)
        patch.setattr(from_plan, "study_of_plan", read)
        patch.setattr(gathering, "map_table", mapped)
        patch.setattr(outcome, "_judge", judged)
        patch.setattr(text, "encoding_of", once(text.encoding_of, bytes))
        patch.setattr(outcome, "measure_study", measure := once(outcome.measure_study, _key_of))
        patch.setattr(governed_study, "measure_study", measure)
        patch.setattr(governed_study, "of_trials", once(governed_study.of_trials, _key_of))
        patch.setattr(trial_digests, "read_texts", once(trial_digests.read_texts, _key_of))
        yield


def _contents(folder, under=""):
    """Each entry's bytes and mode. Only a plain file has bytes."""
    found = {}
    for entry in sorted(os.scandir(folder), key=lambda each: each.name):
        mode, data = entry.stat(follow_symlinks=False).st_mode, None
        if stat.S_ISREG(mode):
            with io.FileIO(entry) as file:
                data = file.readall()
        found[under + entry.name] = data, mode
        found |= _contents(entry, f"{under}{entry.name}/") if stat.S_ISDIR(mode) else {}
    return found


def _names_in(folder):
    return frozenset(each.name for each in folder.iterdir())


def run_once(run, arguments, folder, moment, monkeypatch):
    """What a command prints, and the folder as it leaves it. Outside of that it may only leave receipts."""
    if (patched := patches(monkeypatch)) is None or Path.cwd() != folder:
        return run(*arguments)
    before = _contents(folder)
    if any(stat.S_ISLNK(mode) for _, mode in before.values()):
        return run(*arguments)
    settings = [os.environ.get(f"SCORECARD_{name}") for name in ("LEDGER", "ACTOR", "AGENT")]
    receipts = data_folder("written")  # by which a later command may replace an output
    key = tuple(map(str, arguments)), moment, patched, *settings, _names_in(receipts), *before.items()
    if key not in _FOLDERS:
        _FOLDERS[key] = run(*arguments), _contents(folder), _names_in(receipts)
        return _FOLDERS[key][0]
    printed, after, written = _FOLDERS[key]
    for name in written:
        (receipts / name).touch()
    for name in before.keys() - after.keys():
        (folder / name).unlink()
    for name, (data, mode) in after.items():
        if before.get(name) != (data, mode):
            (folder / name).mkdir(exist_ok=True) if data is None else (folder / name).write_bytes(data)
            (folder / name).chmod(mode)
    return printed
