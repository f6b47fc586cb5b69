"""`scorecard anonymize`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.errors import refusal
from scorecard.base.files.writing import OutputKind, check_not_an_input, key_written_with, write_output
from scorecard.base.wording import printable, quoted, series
from scorecard.cli.governance.options import LedgerOption, ledger_at, ledger_to_read
from scorecard.cli.printing import ForceOption, StudyPath

if TYPE_CHECKING:
    from scorecard.sharing.anonymize import Anonymized
    from scorecard.sharing.renaming import Copy
    from scorecard.study.study import Study


def anonymize(
    study: StudyPath,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="The copy to write: .zip, or .json for a fixture.")
    ],
    key: Annotated[Path, typer.Option("--key", metavar="KEY", help="The file with the real names. Do not share it.")],
    restore: Annotated[bool, typer.Option("--restore", help="Read KEY, and put the names back into STUDY.")] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A name to leave as it is written, since it is safe to share. May be repeated."
        ),
    ] = None,
    ledger: LedgerOption = None,
    force: ForceOption = False,
) -> None:
    """Write a copy that is safe to share, with the same figures."""
    from scorecard.loading import load_path
    from scorecard.readers.files import read_file
    from scorecard.sharing import anonymize as copies
    from scorecard.sharing.aliases import read_key

    if restore and (keep or ledger):
        raise refusal("--restore", "it puts all the names back, and reads no ledger. Leave out --keep and --ledger.")
    check_not_an_input(output, [key])
    loaded = load_path(study)
    for written in [output] if restore else [output, key]:
        check_not_an_input(written, loaded.paths_read)
    if restore:
        names = read_key(printable(key.name), read_file(key, key.name).data)
        restored = _as_named(copies.restore(loaded, names, printable(key.name)), output)
        write_output(output, restored, OutputKind.RESTORED, force=force)
        print(f"Wrote {printable(str(output))}, with the real names.", file=sys.stderr)
        return
    made = copies.anonymize(_with_its_ledger(loaded, ledger_to_read(study, ledger), output), keep or ())
    copy, secret = _as_named(made.copy, output), made.key.as_bytes()
    if os.path.lexists(key) and read_file(key, key.name).data != secret:
        raise refusal(printable(str(key)), "it exists, and may be the only key to another copy. Choose another name.")
    with key_written_with(output, copy, key, secret):
        write_output(output, copy, OutputKind.ANONYMIZED, force=force)
    said = [f"Wrote {output}, to share, and {key}, to keep.", *_about_the_names(made), made.not_carried]
    print(*map(printable, filter(None, said)), sep="\n", file=sys.stderr)


def _about_the_names(made: "Anonymized") -> Iterator[str]:
    if made.kept:
        yield f"These stay as written: {series([*map(quoted, made.kept)], most=len(made.kept))}."
    if aliased := [quoted(name) for name in made.may_be_kept if name not in made.kept]:
        yield f"These have aliases, unless you name one with --keep: {series(aliased, most=30)}."


def _with_its_ledger(study: "Study", ledger: Path | None, output: Path) -> "Study":
    if ledger is None:
        return study
    from scorecard.governance.checklist.state import with_checklist

    check_not_an_input(output, [ledger])
    return with_checklist(study, ledger_at(ledger, must_exist=True))


def _as_named(copy: "Copy", output: Path) -> bytes:
    suffix = output.suffix.lower()
    if suffix == ".json" and not copy.files:
        return copy.document
    if suffix != ".zip":
        fix = "End its name in .zip" + ("." if copy.files else " or .json.")
        raise refusal(printable(str(output)), f"the copy is one file, which holds the trials too. {fix}")
    return copy.as_zip()
