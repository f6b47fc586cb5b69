"""`scorecard studies list` and `delete`: what the dashboard keeps on this machine."""

import sys
from typing import Annotated

import typer

from scorecard.base.errors import Problems, ScorecardError
from scorecard.base.wording import count, printable, quoted, suggestion
from scorecard.cli.running import emit

app = typer.Typer(help="List or delete the studies that the dashboard keeps.")


@app.command("list")
def list_(
    links: Annotated[bool, typer.Option("--links", help="Also print each one's link, which allows editing.")] = False,
) -> None:
    """List them, each with its size and the file that the other commands open."""
    from scorecard.base import limits
    from scorecard.workspace.state import Access
    from scorecard.workspace.storage import Disk
    from scorecard.workspace.workspace import Workspace

    workspace, total = Workspace(disk := Disk()), 0
    for kept in map(workspace.study, ids := disk.ids()):
        total += (size := sum(kept.shelf.sizes().values()))
        try:
            state = kept.state
        except ScorecardError:
            emit(f"{kept.id}  cannot be read: it is damaged, or of a later release\n    {disk.folder / kept.id}\n")
            continue
        changed = max([state.created_at, *(each.saved_at for each in state.versions)])[:10]
        title = " ".join(printable(state.title or "Not finished").split())
        lines = [
            f"{kept.id}  {title}",
            f"{count(state.latest, 'version')}, {size / limits.MEGABYTE:,.1f} MB, {changed}",
        ]
        lines += [printable(str(disk.folder / kept.id / each.file_name)) for each in state.versions[-1:]]
        lines += [f"stands on {printable(state.path)}"] if state.path else []
        lines += [f"{count(len(state.waiting), 'file')} waiting in {disk.folder / kept.id}"] if state.waiting else []
        lines += [f"add to the dashboard's address: /?study={kept.token(state, Access.EDIT)}"] if links else []
        emit("\n    ".join(lines) + "\n")
    used = f"{total / limits.MEGABYTE:,.1f} of {limits.KEPT_BYTES // limits.MEGABYTE:,} MB"
    print(f"Kept in {printable(str(disk.folder))}: {len(ids):,}, which take {used}.", file=sys.stderr)


@app.command()
def delete(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="As scorecard studies list prints them.")],
) -> None:
    """Remove those studies for good, with all their versions. A file that one stands on is left alone."""
    from scorecard.workspace.storage import Disk
    from scorecard.workspace.workspace import Workspace

    workspace, problems = Workspace(disk := Disk()), Problems()
    known = disk.ids()
    for unknown in (each for each in ids if each not in known):
        problems.add("ID", f"there is no kept study {quoted(unknown)}. {suggestion(unknown, known, 'kept studies')}")
    problems.raise_if_any()
    for each in dict.fromkeys(ids):
        workspace.study(each).delete()
        print(f"Deleted {each}.", file=sys.stderr)
