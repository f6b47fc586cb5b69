"""The notebook: the study, each stage through the public API, and then an audit that does without it."""

import hashlib
import io
import zipfile
from base64 import b64encode
from collections.abc import Iterator
from pprint import pformat
from typing import Any

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.base.version import scorecard_version
from scorecard.document.html import for_a_notebook
from scorecard.exports import snippets
from scorecard.exports.contents import Output, document_of
from scorecard.exports.dossier import ExportDossier
from scorecard.exports.notebook.audit_cells import audit_cells
from scorecard.exports.notebook.cells import NotebookCell, code, prose
from scorecard.plan.checklist import Checklist
from scorecard.selection.outcome import Outcome
from scorecard.study.study_zip import zip_of_study

_A_FIXTURE = "The folded cell below carries the study's fixture."
_A_TABLE = (
    "The folded cell below carries the plan's rules and one table, with only the columns that the plan reads. It has "
    "no prompts, answers or error messages. The audit checks the digest of that table. The digests of the original "
    "files above, their signatures and the results of the checks are taken as recorded."
)
_TOO_LARGE = (
    "This notebook cannot carry the study's trials. Export the study as `study.zip`, and put that beside this "
    "notebook. The zip holds the original files, with any prompts, answers and error messages in them."
)
_UNPACKED = "The files are unpacked into a folder beside this notebook."
_UNPACK = """\
import base64
import io
import shutil
import zipfile
from pathlib import Path

import pandas as pd

import scorecard

pd.set_option("display.html.use_mathjax", False, "display.max_colwidth", None)  # names and reasons as they are

FOLDER = Path({folder!r})
if not FOLDER.exists():  # so that a change which you make there stays
    with zipfile.ZipFile({packed}) as archive:
        archive.extractall(FOLDER)
# Loaded as a zip, whose paths cannot lead to any other file on this machine.
study = scorecard.load(shutil.make_archive(FOLDER.name, "zip", FOLDER){checks})
study"""


def check_can_be_audited(outcome: Outcome) -> None:
    if outcome.what_if.changes_the_study:
        raise refusal("Notebook", "an audit checks what a plan declares. Discard the what-if, or save it as a version.")


def as_notebook(dossier: ExportDossier) -> str:
    import nbformat  # only here, so that a page can ask for the check above without waiting for it

    check_can_be_audited(dossier.outcome)
    packed_study = dossier.open_table()
    if packed_study and len(packed := zip_of_study(packed_study)) <= limits.NOTEBOOK_BYTES:
        study = _carried(packed, is_a_fixture=packed_study.plan is None)
    else:
        packed = zip_of_study(packed_study := dossier.open_files())
        study = _beside_it(packed, dossier.outcome.study.on_record)
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    blocks = [*_summary(dossier), *study, *_stages(dossier), *audit_cells(dossier.outcome, packed_study, files)]
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "cells": [_cell(at, block) for at, block in enumerate(blocks)],
    }
    return str(nbformat.writes(nbformat.from_dict(notebook))) + "\n"  # type: ignore[no-untyped-call]


def _cell(at: int, block: NotebookCell) -> dict[str, Any]:
    metadata = {"jupyter": {"source_hidden": True}} if block.is_folded else {}
    cell = {"id": f"cell-{at}", "cell_type": block.kind, "source": block.source, "metadata": metadata}
    return cell | ({"execution_count": None, "outputs": []} if block.kind == "code" else {})


def _summary(dossier: ExportDossier) -> Iterator[NotebookCell]:
    yield NotebookCell("markdown", for_a_notebook(document_of(dossier, Output.NOTEBOOK), with_heading=True))
    yield prose(
        f"Run all cells to follow each stage and check it. That takes Scorecard {scorecard_version()} or later, "
        "installed from the project's checkout or from its wheel, model-scorecard. "
        "The package called scorecard on PyPI is not ours."
    )


def _carried(packed: bytes, *, is_a_fixture: bool) -> Iterator[NotebookCell]:
    yield prose(f"## 1. The study\n\n{_A_FIXTURE if is_a_fixture else _A_TABLE} {_UNPACKED}")
    yield code(f'PACKED = "{b64encode(packed).decode()}"', is_folded=True)
    yield _unpacking(packed, "io.BytesIO(base64.b64decode(PACKED))")


def _beside_it(packed: bytes, on_record: Checklist | None) -> Iterator[NotebookCell]:
    yield prose(f"## 1. The study\n\n{_TOO_LARGE} {_UNPACKED}")
    if on_record and on_record.cases_lacking:
        lacking = "The trials lack a frozen case, so nobody is eligible. Only the ledger knows that, and it is not here"
        yield prose(f"{lacking}: the stages below show what the result would be without that gate.")
    if rows := [result.as_record().as_json() for result in on_record.results] if on_record else []:
        yield prose("The results of the checks are taken as the ledger had them. `scorecard check` runs them again.")
        yield code(f"CHECKS = {pformat(rows, width=100)}", is_folded=True)
    yield _unpacking(packed, '"study.zip"', ", checks=CHECKS" if rows else "")


def _unpacking(packed: bytes, source: str, checks: str = "") -> NotebookCell:
    return code(_UNPACK.format(folder=f"study-{hashlib.sha256(packed).hexdigest()[:8]}", packed=source, checks=checks))


def _stages(dossier: ExportDossier) -> Iterator[NotebookCell]:
    outcome = dossier.outcome
    if outcome.study.summaries:
        yield prose("## 2. From summaries to figures\n\nEach candidate's row as it was read, and then its figures.")
    else:
        yield prose(
            "## 2. From trials to figures\n\nThe trials as they were read, and then one row for each candidate."
        )
    yield code(snippets.evaluation(outcome), "result.trials")
    yield code("result.metrics")
    yield prose("## 3. Hard gates\n\nOne gate that is failed or unverified makes a candidate ineligible.")
    yield code(snippets.GATES)
    yield code(snippets.FAILURES)
    yield prose("## 4. The frontier\n\nThe eligible that no eligible rival dominates.")
    yield code("scorecard.plots.pareto(result)")
    yield prose("## 5. Scores\n\nOnly the eligible have one: the sum of weight × value, under each declared scenario.")
    yield code("result.rankings")
    if outcome.eligible:
        yield code("scorecard.plots.scores(result)")
    if dossier.analysis:
        yield prose("## 6. How sure is it?")
        yield code(snippets.analysis(outcome))
