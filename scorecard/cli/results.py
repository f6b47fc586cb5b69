"""`scorecard init` and `scorecard import`: from bare results to a plan, or to one table."""

import os
import sys
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scorecard.base import bundled
from scorecard.base.errors import Problems, refusal
from scorecard.base.wording import printable, quoted, series
from scorecard.base.writing import OutputKind, check_not_an_input, write_output, write_whole
from scorecard.cli.printing import ForceOption

if TYPE_CHECKING:
    from scorecard.importing.imported import ImportedResults

Success = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SCORE", help="The score or column that says what success is. Repeat it for tasks that differ."
    ),
]
Sheet = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="The sheet to read of an Excel workbook. May be repeated.")
]
Answer = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=ANSWER", help="Answers a question about the files, as it spells that. May be repeated."),
]


def init(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PLAN", help="The plan to write, such as plan.yaml.")
    ],
    results: Annotated[
        list[Path] | None, typer.Argument(metavar="[RESULTS]...", help="Result files, or folders of them.")
    ] = None,
    success: Success = None,
    sheet: Sheet = None,
    answer: Answer = None,
    force: ForceOption = False,
) -> None:
    """Write a commented plan, fitted to the results if any are given."""
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise refusal(printable(str(output)), "a plan with comments is YAML. End its name in .yaml.")
    if os.path.lexists(output) and not force:  # even unchanged, a plan may have been frozen or approved
        fix = "Choose another name, or replace it with --force."
        raise refusal(printable(str(output)), f"it exists, and may hold your edits. {fix}")
    if not results:
        write_whole(output, bundled.PLAN_TEMPLATE.read_bytes())
        _tell(f"Wrote {output}, a fictional plan to fill in. It expects trials.csv beside it.")
        return
    from scorecard.importing.proposal import propose
    from scorecard.readers.files import File, FileTree
    from scorecard.selection.outcome import select
    from scorecard.study.load import load_study

    imported, sources, files = _read(results, output, success or [], sheet or [], answer or [])
    text, todo = propose(imported, sources, date.today())
    # A plan that would not evaluate is not written.
    questions = select(load_study(File(output.name, text.encode()), FileTree(files))).questions
    write_whole(output, text.encode())
    _tell(imported.headline, [*imported.notes, *imported.comparisons])
    _tell(f"Wrote {output}. Before you run scorecard evaluate on it:", [*(each.message for each in questions), *todo])


def import_(
    results: Annotated[list[Path], typer.Argument(metavar="RESULTS...", help="Result files or folders, or one plan.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="TRIALS", help="The .csv or .parquet file to write.")
    ],
    success: Success = None,
    sheet: Sheet = None,
    answer: Answer = None,
    texts: Annotated[bool, typer.Option("--texts", help="Also write inputs, outputs, errors and other text.")] = False,
    force: ForceOption = False,
) -> None:
    """Write results as one table, with a row for each trial."""
    if output.suffix.lower() not in (".csv", ".parquet"):
        raise refusal(printable(str(output)), "the table is CSV or Parquet, by its name. End it in .csv or .parquet.")
    from scorecard.importing.unified_table import unified_table
    from scorecard.readers.tables.writing import as_csv, as_parquet

    imported = _read_plan(results, output, bool(success or sheet or answer))
    has_a_plan = imported is not None
    imported = imported or _read(results, output, success or [], sheet or [], answer or [])[0]
    problems = Problems()
    # The table could no longer show what raised them.
    for question in [*imported.questions, *([] if texts else imported.questions_on_messages)]:
        problems.add("Results", question.message if has_a_plan else question.with_options)
    problems.raise_if_any()
    table, withheld = unified_table(imported, with_texts=texts)
    data = as_csv(table) if output.suffix.lower() == ".csv" else as_parquet(table)
    write_output(output, data, OutputKind.TRIALS, force=force)
    _tell(imported.headline, [*imported.notes, *imported.comparisons])
    left_out = f" Left out as free text, which --texts writes too: {series([*map(quoted, withheld)], most=20)}."
    _tell(f"Wrote {output}.{left_out if withheld else ''}")


def _read(
    results: list[Path], output: Path, success: list[str], sheets: list[str], answers: list[str]
) -> tuple["ImportedResults", list[dict[str, Any]], dict[str, bytes]]:
    from scorecard.importing.collect import collect
    from scorecard.importing.imported import import_sources
    from scorecard.importing.prompt_names import short_names
    from scorecard.importing.sources import guessed_sources
    from scorecard.importing.survey import survey
    from scorecard.plan.models.answers import Answers

    given = _answers(answers)
    files, in_folders = collect(results, output)
    sources, assumed = guessed_sources(survey(files, in_folders, sheets), success, Answers(given))
    imported = import_sources(sources, files, assumed, given)
    if rename := short_names(imported):
        sources = [source | {"rename": rename} for source in sources]
        said = [
            f"{quoted(old)} is called {quoted(new)}, so that no report holds its prompt." for old, new in rename.items()
        ]
        imported = import_sources(sources, files, [*assumed, *said], given)
    return imported, sources, files


def _answers(typed: list[str]) -> dict[str, str]:
    from scorecard.plan.models.answers import faults_in

    answers, problems = dict[str, str](), Problems()
    for each in typed:
        key, _, answer = (part.strip() for part in each.rpartition("="))
        if not key or answers.setdefault(key, answer) != answer:
            problems.add("--answer", f"found {quoted(each)}, expected each key once, as in hidden_rows=leave-out.")
    for key, fault in faults_in(answers):
        problems.add(f"--answer {printable(key)}", fault)
    problems.raise_if_any()
    return answers


def _read_plan(results: list[Path], output: Path, has_options: bool) -> "ImportedResults | None":
    from scorecard.importing.imported import import_plan
    from scorecard.readers.files import Folder, read_file
    from scorecard.study.file_kinds import is_study

    path = results[0]
    file = None if len(results) > 1 or os.path.isdir(path) else read_file(path, path.name)  # noqa: PTH112
    if not file or not is_study(file.name, file.data):
        return None
    if has_options:
        raise refusal(
            file.name, "a plan makes its own choices. Put success, sheet or answers in it, not on the command line."
        )
    folder = Folder(path)
    imported = import_plan(file, folder)
    check_not_an_input(output, [path.parent / name for name in folder.opened])
    return imported


def _tell(headline: str, lines: Iterable[str] = ()) -> None:
    print(printable(headline), *(f"  - {printable(line)}" for line in lines), sep="\n", file=sys.stderr)
