"""Finding a plan's ledger where none is named: in the plan's folder or one above, as git finds its repository."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError, coded
from scorecard.base.files.folders import data_folder
from scorecard.base.files.writing import write_whole
from scorecard.base.wording import printable, series
from scorecard.governance.arguments import Argument

USUAL = Path(".scorecard/ledger.db")


def find_ledger(plan: Path | None) -> Path:
    """The nearest above the plan or else above the working directory. If there is none, the place for the first."""
    here = Path.cwd()
    folder = Path(os.path.realpath(plan)).parent if plan else here
    found = list(dict.fromkeys([*_ledgers_above(folder), *_ledgers_above(here)]))
    if plan and len(found) > 1:
        found = _that_recorded(plan, found) or [each for each in found if _is_own(each) and _knows(each, plan)] or found
    if not found:
        return from_here((folder if here.is_relative_to(folder) else here) / USUAL)
    if not _is_own(found[0]):
        cause = f"{printable(str(from_here(found[0])))} belongs to another user."
        raise coded("ledger_not_own", Argument.LEDGER, f"{cause} If you trust it, name it, or set SCORECARD_LEDGER.")
    return from_here(found[0])


def remember(ledger: Path, plan: Path) -> None:
    """A ledger that was named, or started in an unrelated folder, cannot be found from its plan."""
    plan, ledger = Path(os.path.realpath(plan)), Path(os.path.realpath(ledger))
    is_an_example = plan.is_relative_to(bundled.FIRST_EXAMPLE.parent)  # which anyone may try in any folder
    if not is_an_example and ledger not in _ledgers_above(plan.parent):
        with suppress(OSError, ScorecardError):
            known = dict.fromkeys([*_remembered(plan), ledger])
            write_whole(_note_of(plan), b"\0".join(map(os.fsencode, known)))


def check_is_the_only_one(ledger: Path, plan: Path) -> None:
    """Before a ledger that nobody named gets its first event of a study, or is trusted to have none."""
    for other in _remembered(plan):
        if not _knows(ledger, plan) and _knows(other, plan):
            cause = f"another ledger has the record of {plan}."
            fix = f"Name {from_here(other)} to go on there. To start afresh, name {ledger} and freeze it."
            raise coded("several_ledgers", Argument.LEDGER, printable(f"{cause} {fix}"))


def _note_of(plan: Path) -> Path:
    """One for the folder, since a plan's next version lies beside it."""
    return data_folder("ledgers") / hashlib.sha256(os.fsencode(Path(os.path.realpath(plan)).parent)).hexdigest()


def _remembered(plan: Path) -> list[Path]:
    with suppress(OSError):
        paths = map(os.fsdecode, _note_of(plan).read_bytes().split(b"\0"))
        return [Path(each) for each in paths if os.path.isfile(each)]  # noqa: PTH113
    return []


def _ledgers_above(folder: Path) -> Iterator[Path]:
    return (each / USUAL for each in (folder, *folder.parents) if os.path.lexists(each / USUAL))


def _is_own(ledger: Path) -> bool:
    """Anyone can put a ledger in a shared folder such as /tmp. Windows has no such owner to compare."""
    return not hasattr(os, "geteuid") or all(each.lstat().st_uid == os.geteuid() for each in (ledger, ledger.parent))


def _that_recorded(plan: Path, ledgers: list[Path]) -> list[Path]:
    """With two, one would hide the freeze and the objections of the other."""
    found = [each for each in ledgers if _is_own(each) and _has_recorded(each, plan)]
    if len(found) > 1:
        names = series([str(from_here(each)) for each in found])
        fix = "Name the right one, and move the other away."
        raise coded("several_ledgers", Argument.LEDGER, printable(f"{names} each have a record of {plan}. {fix}"))
    return found


def _has_recorded(path: Path, plan: Path) -> bool:
    from scorecard.governance.ledger.events import StudyEvent
    from scorecard.governance.ledger.history import place_of  # a plan without a ledger need not import these
    from scorecard.governance.ledger.store import Ledger

    with Ledger(path).reading() as tx:
        place = place_of(tx.ledger, plan)
        return place is not None and any(event.location == place for event in tx.events.of_kind(StudyEvent))


def _knows(path: Path, plan: Path) -> bool:
    """By its place, or by its task."""
    from scorecard.governance.ledger.governed_study import governed_at
    from scorecard.governance.ledger.history import history_of
    from scorecard.governance.ledger.store import Ledger

    with suppress(ScorecardError), Ledger(path).reading() as tx:
        return bool(history_of(tx, governed_at(plan, tx.ledger, read_trials=False)))
    return _has_recorded(path, plan)


def from_here(path: Path) -> Path:
    with suppress(ValueError):  # on another drive
        return Path(os.path.relpath(path))
    return path
