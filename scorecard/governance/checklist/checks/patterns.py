"""A pattern check: a regular expression that every file must hold, or that none may."""

import re
from contextlib import suppress
from itertools import islice

from scorecard.base.errors import ScorecardError
from scorecard.base.wording import count, printable, series
from scorecard.governance.ledger.plan_folder import PlanFolder
from scorecard.governance.ledger.watched_files import searched_by
from scorecard.plan.checklist import CheckEvidence, CheckVerdict
from scorecard.plan.models.checks import Check, compiled
from scorecard.readers.text import decode

_MOST_PLACES = 20  # in one file


def search(check: Check, candidate: str | None, folder: PlanFolder) -> CheckVerdict:
    """The evidence is places and never the text, which may be the very secret that was searched for."""
    globs, pattern = searched_by(folder, check, candidate), compiled(check.must_match or check.must_not_match or "")
    names = sorted(set[str]().union(*globs.values()))
    most = 1 if check.must_match else _MOST_PLACES
    try:
        lines = {printable(name): _lines(pattern, name, folder.read(name), most) for name in names}
    except ScorecardError as error:
        return CheckVerdict("unverified", "cannot_run", f"It cannot search {error}")
    places = [f"{name}:{line}" for name, own in lines.items() for line in own]
    lacking = [name for name, own in lines.items() if not own]
    evidence, searched = CheckEvidence(searched=list(lines), matches=places), count(len(lines), "file")
    if check.must_match and lacking:
        evidence |= CheckEvidence(lacking=lacking)
        return CheckVerdict("fail", "no_match", f"There is no match in {series(lacking)}.", evidence)
    if check.must_not_match and places:
        return CheckVerdict(
            "fail", "forbidden_match", f"It matches in {len(lines) - len(lacking):,} of {searched}.", evidence
        )
    # A mistyped glob must not hide behind one that matches.
    if idle := [each for each, own in globs.items() if not own]:
        return CheckVerdict(
            "unverified", "no_files", f"No file matches {printable(series(idle, last='or'))}.", evidence
        )
    found = "Every file matches" if check.must_match else "No file matches the pattern"
    return CheckVerdict("pass", "passed", f"{found}, of {searched} searched.", evidence)


def _lines(pattern: re.Pattern[str], name: str, data: bytes, most: int) -> list[int]:
    """Also in its bytes as they stand, since a binary file can pass for text in some encoding."""
    readings = [data.decode("utf-8-sig", errors="replace")]
    with suppress(ScorecardError):
        readings.insert(0, decode(name, data)[0])
    for text in (re.sub(r"\r\n?", "\n", each) for each in dict.fromkeys(readings)):
        if found := {text.count("\n", 0, match.start()) + 1 for match in islice(pattern.finditer(text), most)}:
            return sorted(found)
    return []
