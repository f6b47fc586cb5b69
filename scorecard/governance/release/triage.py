"""The canary's failed cases: a list for a person, and what they chose to keep. No production text enters the ledger."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from scorecard.governance.chain import Event, sha256
from scorecard.governance.ledger import Book
from scorecard.governance.project import Project
from scorecard.governance.release.counting import OWN, counted_so_far, kept_as
from scorecard.governance.release.records import TRIAGE
from scorecard.governance.release.rollouts import Rollout
from scorecard.governance.release.watch import Watch
from scorecard.governance.review.gate import Obstacle
from scorecard.sources.cells import as_text, converted
from scorecard.sources.files import File
from scorecard.sources.formats import Export, Summary, plain_table, recognise
from scorecard.sources.table import Wanted
from scorecard.study.errors import Problems, refusal
from scorecard.study.fields import parse_name
from scorecard.study.rules import ERRORED
from scorecard.study.source import Source
from scorecard.study.wording import quoted, series

_TEXTS = ("input", "output")
_ANSWERS = ("observation", "keep", "deidentified", "case")
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")


class Sorted(NamedTuple):
    kept: dict[str, str]  # each observation, with the id of the case that it becomes
    dropped: list[str]


def failures(book: Book, watch: Watch) -> pd.DataFrame:
    """`observation`, `stage`, `time` and `why`. What is never tolerated comes first."""
    rows = counted_so_far(book, watch.rollout, watch.columns)
    rows = rows[rows["arm"] == OWN].sort_values(["time", "id"])
    marks = {column: rows[kept_as(column)] > 0 for column in watch.canary.never} | {ERRORED: rows[ERRORED] == 1}
    if column := watch.success_column:
        marks[f"failed {column}"] = rows[kept_as(column)] == 0
    why = pd.Series("", index=rows.index, dtype="str")
    for name, is_marked in reversed(marks.items()):
        why = why.mask(is_marked, name)
    time = pd.to_datetime(rows["time"], unit="s", utc=True).dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    found = pd.DataFrame({"observation": rows["id"], "stage": rows["stage"].astype(int), "time": time, "why": why})
    return found[why != ""].sort_values("why", key=lambda own: own.map(list(marks).index), kind="stable")


def awaiting(book: Book, watch: Watch) -> pd.DataFrame:
    done = {name for event in watch.rollout.of_kind(TRIAGE) for key in ("keep", "drop") for name in event.data[key]}
    found = failures(book, watch)
    return found[~found["observation"].isin(done)].reset_index(drop=True)


def worksheet(waiting: pd.DataFrame, watch: Watch, files: Mapping[str, bytes]) -> pd.DataFrame:
    """With the texts that those files of observations have, and the columns to fill in."""
    columns = watch.canary.observations.columns
    titles = {role: columns.of(role)[0] if columns.named(role) else role for role in _TEXTS}
    sheet = waiting.assign(**dict.fromkeys(_TEXTS, ""))
    if files:
        read, route = watch.read(files, list(titles.values())), watch.rollout.route
        # The incumbent may have been asked the same, so the canary's own row comes last.
        order = read.about["model"].isin([route.model, route.candidate]).argsort(kind="stable")
        for role, title in titles.items():
            texts = dict(zip(read.about["id"].iloc[order], as_text(read.texts[title]).iloc[order], strict=True))
            sheet[role] = [texts.get(name, "") for name in sheet["observation"]]
    cases = [f"canary-{sha256(f'{watch.rollout.digest}{name}'.encode())[:10]}" for name in sheet["observation"]]
    return sheet.assign(keep="", deidentified="", case=cases)


def to_keep(sheet: str) -> Obstacle:
    command = ("release", "keep", sheet, "--by", "<name>", "--new-version", "<version>", "-o", "<plan>")
    return Obstacle("to_triage", "Once it is filled in, make the plan's next version.", command)


def read_worksheet(file: File, failed: pd.DataFrame) -> Sorted:
    """A row whose `keep` is empty waits for another day."""
    found, problems = recognise(file, Source(), lambda _: None), Problems()
    if isinstance(found, Export | Summary):
        raise refusal(file.name, "this is not the list that scorecard release triage writes. Fill in that one.")
    table = plain_table(found, None).read(Wanted(_ANSWERS), problems)
    for column in (column for column in _ANSWERS if column not in table.cells):
        problems.add(file.name, f"there is no column {quoted(column)}. Keep those that release triage wrote.")
    problems.raise_if_any()
    known, chosen = set(failed["observation"]), Sorted({}, [])
    cells = (converted(table.cells[column], str.strip) for column in _ANSWERS)
    seen: set[str] = set()
    for row, name, keep, is_clean, case in zip(table.cells.index, *cells, strict=True):
        if not keep:
            continue
        if name not in known or name in seen:
            cause = "stands twice" if name in seen else "is no failed observation of this release"
            problems.add(table.place(row, "observation"), f"{quoted(name)} {cause}. Leave this column as it was.")
        elif keep.lower() in _NO:
            chosen.dropped.append(name)
        elif keep.lower() not in _YES:
            problems.add(table.place(row, "keep"), f"found {quoted(keep)}, expected yes, no, or nothing yet.")
        elif is_clean.lower() not in _YES:
            fix = "Take all personal data out of its texts, then write yes."
            problems.add(table.place(row, "deidentified"), f"a case is kept only once it is de-identified. {fix}")
        elif fault := _fault_of(case, known):
            problems.add(table.place(row, "case"), fault)
        else:
            chosen.kept[name] = case
        seen.add(name)
    problems.raise_if_any()
    if not (chosen.kept or chosen.dropped):
        raise refusal(file.name, "no row has been triaged. Write yes or no under keep.")
    return chosen


def _fault_of(case: str, production_ids: set[str]) -> str | None:
    try:
        parse_name(case)
    except ValueError as error:
        return str(error)
    return (
        "this is the id of a real request, which leads back to its user. Give it another."
        if case in production_ids
        else None
    )


def check_are_new(chosen: Sorted, rollout: Rollout, project: Project) -> None:
    """Under an id that is taken, an old case would stand in for the failure."""
    ids = set(chosen.kept.values()) - set(kept_cases(rollout, Sorted({}, [])))
    if project.opened and (taken := sorted(ids.difference(project.opened.study.lacking(ids)))):
        raise refusal("case", f"the study has trials of {series([*map(quoted, taken)])} already. Choose another id.")


def kept_cases(rollout: Rollout, now: Sorted) -> list[str]:
    """Of every round so far. The latest word on an observation counts."""
    kept: dict[str, str] = {}
    for each in (*(Sorted(event.data["keep"], event.data["drop"]) for event in rollout.of_kind(TRIAGE)), now):
        dropped = set(each.dropped)
        kept = {name: case for name, case in kept.items() if name not in dropped} | each.kept
    return sorted(set(kept.values()))


def record(book: Book, study: str, rollout: Rollout, chosen: Sorted, by: str, version: str | None) -> Event:
    data = {"manifest": rollout.digest, "by": by, "keep": chosen.kept, "drop": chosen.dropped, "next_version": version}
    return book.append(TRIAGE, study, data)
