"""What a source says of its rows must match some. A slip in it would otherwise drop or keep trials without a word."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from scorecard.base.errors import Problems
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.places import ParsedFile
from scorecard.base.wording import count, no_such, quoted, suggestion
from scorecard.plan.models.source import Source
from scorecard.readers.cells.texts import comparable, converted
from scorecard.readers.table import Table
from scorecard.study.trials.source_part import SourcePart


def check_where(source: Source, tables: list[Table], parts: list[SourcePart], place: str, problems: Problems) -> None:
    before = len(problems)
    for column, wanted in source.only.items():
        columns = [converted(table.cells[column], comparable) for table in tables if column in table.cells]
        present = {text for cells in columns for text in cells.cat.categories}
        absent = [text for text in wanted if present and comparable(text) not in present]
        hints = (suggestion(text, sorted(present), "values") for text in absent)
        messages = (f"no row has the value {quoted(text)}. {hint}" for text, hint in zip(absent, hints, strict=True))
        problems.add_many(len(absent), ((f"{place}.{column}", message) for message in messages))
    if source.where and len(problems) == before and parts and not any(len(part.chosen_rows) for part in parts):
        problems.add(place, "this leaves no trials at all. Choose values that occur together in a row.")


def check_names_occur(
    sources: Mapping[int, Source],
    parts: Sequence[SourcePart],
    document: ParsedFile,
    scheduled: Set[str],
    problems: Problems,
) -> None:
    """Sources may share one `rename` or `exclude`, so a name need occur in only one of those that list it.

    In rounds, a scheduled case or a candidate may be still to come. A slip in a candidate's name is refused later.
    """
    renamed = {name for part in parts for name in part.names_in_file if name in part.source.rename}
    excluded = {case for part in parts for case in part.excluded} | scheduled
    for index, source in sources.items():
        own = [part for part in parts if part.source is source or (source.pairs and part.source.pairs is source.pairs)]
        for key, what, absent in (
            ("rename", "candidate", [name for name in source.rename if name not in renamed and not scheduled]),
            ("exclude", "case", [case for case in source.exclude if case not in excluded]),
        ):
            if not absent:
                continue
            known = {
                name
                for part in own
                if key == "rename" or not part.side or part.source.columns.case  # or its cases are only our numbers
                for name in (part.names_in_file if key == "rename" else part.trials["case"].cat.categories)
            }
            faults = (
                (document.place("trials", index, key, name), no_such(what, name, sorted(known))) for name in absent
            )
            problems.add_many(len(absent), faults)


def account_for_rows(parts: list[SourcePart], problems: Problems) -> list[Notice]:
    """Of one table: no row is taken twice, and those that are never taken are counted."""
    table = parts[0].table
    if _has_a_column_for_each(parts):
        parts = parts[:1]
    taken = parts[0].chosen_rows.append([part.chosen_rows for part in parts[1:]])
    twice = taken[taken.duplicated()] if len(parts) > 1 else taken[:0]
    if len(twice):
        problems.add(
            f"{table.name}, row {twice[0]}",
            f"the plan's sources read {count(twice.nunique(), 'row')} more than once, starting with this one. "
            "A copy of a trial is not a repeat: list the file once, or make each where choose different rows.",
        )
    elif left_out := len(table.cells) - len(taken):
        return [Notice(notes.ROWS_LEFT_OUT, file=table.name, count=left_out, number=len(table.cells))]
    return []


def _has_a_column_for_each(parts: list[SourcePart]) -> bool:
    """Whether each source takes all rows for a candidate of its own, from columns of its own."""
    names = {part.source.candidate for part in parts if not part.source.only} - {None}
    made = [set(map(part.source.column_of, part.source.values.keys() & set(part.values))) for part in parts]
    # Beside those, all may read a column that describes the case, such as its input tokens.
    read = made if all(made) else [set(map(part.source.column_of, map(str, part.values))) for part in parts]
    return len(names) == len(parts) and len(set().union(*read)) == sum(map(len, read))


def exclusions_and_mergers(parts: Sequence[SourcePart]) -> Iterator[Notice]:
    trials: Counter[tuple[str, str]] = Counter()
    originals = defaultdict(set)
    for part in parts:
        if not part.side or part.side.is_first:  # a comparison counts once
            trials.update({(part.source.exclude[case], case): number for case, number in part.excluded.items()})
        rename, given = part.source.rename, part.source.candidate
        names = set(part.table.cells.loc[part.trials.index, "candidate"]) if given and part.table.from_tool else set()
        for name in names if given else part.names_in_file:
            originals[rename.get(given or name, given or name)].add(name)
    cases = defaultdict(list)
    for reason, case in sorted(trials):
        cases[reason].append(case)
    for reason, alike in cases.items():
        total = sum(trials[reason, case] for case in alike)
        yield Notice(notes.CASES_EXCLUDED, names=tuple(alike), count=total, text=" ".join(reason.split()))
    for name, merged in originals.items():
        if len(merged) > 1:
            yield Notice(notes.CANDIDATES_JOINED, names=tuple(sorted(merged)), text=name)
