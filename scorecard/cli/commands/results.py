"""`scorecard init` and `scorecard import`: from bare results to a plan, or to one table."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base import bundled
from scorecard.base.columns import NEEDS_SINGLE_TRIALS
from scorecard.base.errors import Problems, refusal
from scorecard.base.files.writing import OutputKind, check_not_an_input, write_output, write_whole
from scorecard.base.wording import printable, quoted, series
from scorecard.cli.printing import ForceOption

if TYPE_CHECKING:
    from scorecard.importing.first_plan import Choices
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
    from scorecard.importing.first_plan import for_paths

    proposed = for_paths(results, output, _choices(success, sheet, answer))
    write_whole(output, proposed.text.encode())
    _tell(*proposed.report(f"Wrote {output}. Before you run scorecard evaluate on it:"))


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
    from scorecard.importing.collect import collect
    from scorecard.importing.first_plan import guessed, reading_report
    from scorecard.importing.unified_table import unified_table
    from scorecard.readers.tables.writing import as_csv, as_parquet

    imported = _read_plan(results, output, bool(success or sheet or answer))
    has_a_plan = imported is not None
    imported = imported or guessed(*collect(results, output), _choices(success, sheet, answer)).imported
    if summaries := [part.table.name for part in imported.parts if part.source.summary]:
        raise refusal(summaries[0], f"a table of trials {NEEDS_SINGLE_TRIALS}. Let a plan read the file as it is.")
    if compared := [part.table.name for part in imported.parts if part.side]:
        cause = "a table of trials has one candidate in each row, and these rows each compare two."
        raise refusal(compared[0], f"{cause} Let a plan read the file as it is.")
    problems = Problems()
    # The table could no longer show what raised them.
    for question in [*imported.questions, *([] if texts else imported.questions_on_messages)]:
        problems.add("Results", question.message if has_a_plan else question.with_options)
    problems.raise_if_any()
    table, withheld = unified_table(imported, with_texts=texts)
    data = as_csv(table) if output.suffix.lower() == ".csv" else as_parquet(table)
    write_output(output, data, OutputKind.TRIALS, force=force)
    _tell(*reading_report(imported))
    left_out = f" Left out as free text, which --texts writes too: {series([*map(quoted, withheld)], most=20)}."
    _tell(f"Wrote {output}.{left_out if withheld else ''}")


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


def _choices(success: list[str] | None, sheets: list[str] | None, typed: list[str] | None) -> "Choices":
    from scorecard.importing.first_plan import Choices, checked_answers

    answers, problems = dict[str, str](), Problems()
    for each in typed or []:
        key, _, answer = (part.strip() for part in each.rpartition("="))
        if not key or answers.setdefault(key, answer) != answer:
            problems.add("--answer", f"found {quoted(each)}, expected each key once, as in hidden_rows=leave-out.")
    with problems.reported():
        choices = Choices(success or [], sheets or [], checked_answers(answers, "--answer"))
        problems.raise_if_any()
    return choices


def _tell(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", file=sys.stderr)
