"""What is done with a mutated file. Each function returns if the file was accepted, or raises a ScorecardError.

Studies are opened as uploads, so no path in one leads to a disk. No check is run, so no command in a plan is.
"""

import hashlib
import io
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import typer
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fuzz import seeds
from fuzz.mutations import Files
from scorecard.base.errors import ScorecardError, refusal
from scorecard.cli.registry import app_for
from scorecard.document.terminal import as_plain_text
from scorecard.exports.contents import result_of
from scorecard.governance.checklist.checks import junit
from scorecard.governance.checklist.checks.commands import CheckRun
from scorecard.governance.checklist.checks.inventory import Inventory
from scorecard.governance.ledger import clock
from scorecard.governance.ledger.plan_folder import PlanFolder
from scorecard.governance.release.manifest.bundle import MANIFEST_FILE, Bundle, read_bundle
from scorecard.governance.release.manifest.verify import verify_bundle
from scorecard.governance.release.results import of_verification
from scorecard.importing.imported import import_sources
from scorecard.importing.proposal import propose
from scorecard.importing.sources import guessed_sources
from scorecard.importing.survey import survey
from scorecard.importing.unified_table import unified_table
from scorecard.loading import load_study, load_uploads
from scorecard.plan.checklist import CheckVerdict
from scorecard.plan.models.checks import Check
from scorecard.readers.files import File, FileTree
from scorecard.readers.formats import FORMATS
from scorecard.readers.tables.writing import as_csv, as_parquet
from scorecard.selection.outcome import select
from scorecard.selection.records.result import as_json
from scorecard.study import dsse, file_kinds
from scorecard.study.file_kinds import studies_among, unzipped
from scorecard.study.study import Study

_NOW = datetime(2026, 12, 11, 14, tzinfo=UTC)  # while the sample release is live
_COMMAND = typer.main.get_command(app_for([]))


def _evaluate(loaded: Study) -> None:
    outcome = select(loaded)
    as_json(outcome).encode()
    as_plain_text(result_of(outcome)).encode()


def _init(files: Files) -> None:
    """As `scorecard init`, `scorecard import` and the editor read bare results."""
    unpacked = {name: data for each in files.items() for name, data in (unzipped(*each) or {}).items()}
    files = unpacked or files
    found = survey(files, unpacked)
    sources, assumed = guessed_sources(found, [] if found.has_verdict else found.success_options[:1])
    imported = import_sources(sources, files, assumed)
    with suppress(ScorecardError):
        table = unified_table(imported, with_texts=True).table
        as_csv(table)
        as_parquet(table)
    text, todo = propose(imported, sources, _NOW.date())
    "".join([imported.headline, *imported.notes, *imported.comparisons, *todo]).encode()
    _evaluate(load_study(File("plan.yaml", text.encode()), FileTree(files)))


def upload(files: Files) -> None:
    try:
        if studies_among(files):
            _evaluate(load_uploads(list(files.items())))
        else:
            _init(files)
    except ScorecardError as error:
        if "holds no plan" not in str(error):
            raise
        _init(files)


def fixture(files: Files) -> None:
    """A large one has a reader of its own, which must say just what the strict one says."""

    def said(large: int) -> str:
        with mock.patch.object(file_kinds, "_LARGE", large):
            try:
                return as_json(select(load_uploads(list(files.items()))))
            except ScorecardError as error:
                return str(error)

    if said(0) != said(2**40):
        raise RuntimeError("the two readers of a fixture differ")
    upload(files)


@contextmanager
def _in_release(files: Files) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder), mock.patch.object(clock, "now", lambda: _NOW):
        shutil.copytree(seeds.RELEASE, folder, dirs_exist_ok=True)
        for name, data in files.items():
            Path(name).write_bytes(data)
        yield


def _run(line: str) -> int:
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")), redirect_stderr(io.StringIO()):
        return int(_COMMAND.main(line.split(), "scorecard", standalone_mode=False) or 0)


def _signed_again(bundle: Bundle) -> tuple[Bundle, str]:
    """Or the signature would keep every change from the readers behind it."""
    key = Ed25519PrivateKey.from_private_bytes(bytes(32))
    statement = dsse.read_envelope(bundle.files.get(MANIFEST_FILE, b"")).statement
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in bundle.files.items() if name != MANIFEST_FILE}
    manifest = dsse.sign(statement._replace(subjects=digests), key)
    return Bundle({**bundle.files, MANIFEST_FILE: manifest}), dsse.public_of(key)


def signed(files: Files) -> None:
    with _in_release(files):
        if "bundle.zip" not in files:
            _run("evaluate plan.json --format json")
            _run("evidence verify signatures/all.json --key ci.pub")
            return
        _run("release verify bundle.zip --key release.pub --deployed .")
        try:
            bundle, key = _signed_again(read_bundle(Path("bundle.zip")))
        except ValueError:
            raise refusal("bundle.zip", "it has no manifest to sign again.") from None
        json.dumps(of_verification(verify_bundle(bundle, key, _NOW.date(), Path())).as_json())


def production(files: Files) -> None:
    (name,) = files
    with _in_release(files):
        if name.startswith("new."):
            _run(f"release canary {name} --ledger ledger.db")
            _run(f"release triage {name} -o list.csv --ledger ledger.db")
        elif name == "list.csv":
            _run("release keep list.csv --by ada --new-version v2 -o next.json --ledger ledger.db")
        else:
            _run("ledger verify --ledger ledger.db")
            _run("release status --ledger ledger.db")
            with suppress(ScorecardError):  # from the routing file alone
                Path("broken.db").write_bytes(b"no ledger" * 100)
                shutil.copy("routing.json", "copy.json")
                _run("release rollback --routing copy.json --ledger broken.db")
            _run("release rollback --routing routing.json --ledger ledger.db")


def report_of_tests(files: Files) -> None:
    check = Check.model_validate(
        {"id": "tests", "kind": "tests", "owner": "ada", "run": ["pytest"], "junit": "report.xml"}
    )
    with tempfile.TemporaryDirectory() as folder:

        def write(*_: object) -> CheckRun:
            Path(folder, "report.xml").write_bytes(files["report.xml"])
            return CheckRun(CheckVerdict("pass", "passed", ""), b"")

        moments = iter([datetime(2000, 1, 1, tzinfo=UTC)])
        with mock.patch.object(junit, "run_command", write):
            workspace = PlanFolder(Path(folder), Path(folder))
            verdict = junit.run_tests(check, None, workspace, Inventory({}, {}), lambda: next(moments, _NOW)).verdict
    json.dumps([verdict.reason, verdict.evidence.as_json()], ensure_ascii=False).encode()
    if verdict.code == "unreadable_report":
        raise refusal("report.xml", verdict.reason)


class Target(NamedTuple):
    """One thing to fuzz."""

    seeds: Callable[[], list[Files]]
    read: Callable[[Files], None]
    mutated: str  # a pattern for the names of the files to change


_NO_PLAN = r".*(?<!\.yaml)"
TARGETS = {
    "plan": Target(seeds.plans, upload, r".*\.yaml|plan\.json"),
    **{word: Target(partial(seeds.of_format, word), upload, _NO_PLAN) for word in FORMATS},
    "archives": Target(seeds.archives, upload, _NO_PLAN),
    "signed": Target(seeds.signed, signed, ".*"),
    "production": Target(seeds.production, production, ".*"),
    "junit": Target(seeds.junit, report_of_tests, ".*"),
    "fixture": Target(seeds.fixtures, fixture, ".*"),
}
