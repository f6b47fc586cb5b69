"""A first look at results that have no plan: which are tools' files, and which tables look alike."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

import pandas as pd

from scorecard.base import limits
from scorecard.base.columns import FILE_NAME, KEYS, SUCCESS
from scorecard.base.errors import LimitError, Problems, ScorecardError, refusal
from scorecard.base.wording import count, printable, quoted, series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.layouts.sheet import main_sheets
from scorecard.importing.guessing.profile import ColumnProfile, Profiles
from scorecard.importing.guessing.text_columns import below_each_other, distinct, stripped
from scorecard.readers.cells.ids import constant
from scorecard.readers.cells.titles import may_hold_errors, names_a_measure
from scorecard.readers.cells.totals import labels_among
from scorecard.readers.files import File, FileTree
from scorecard.readers.formats import SUFFIXES, file_stem, read_results
from scorecard.readers.reader import NoTrials, ResultFile, TableFile, ToolFile
from scorecard.readers.sizes import check_unpacked_cells
from scorecard.readers.table import ONLY_A_HEADER, Table, WantedColumns, title_key, too_many_rows
from scorecard.readers.tables.csv_table import OUR_CSV
from scorecard.readers.tools.run import Run
from scorecard.readers.tools.success import options_of
from scorecard.study import file_kinds

_BYTES_OF_A_CELL = 8
_EVERY_COLUMN = WantedColumns([], and_the_rest=True, hints=vocabulary.TITLES)


@dataclass(eq=False)
class TableGroup:
    """Files with the same columns, which one source can describe."""

    tables: dict[str, Table] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # for each file, where no column says who the candidate is
    sheet: str | None = None  # only where there was a choice
    records: str | None = None  # the path to the trials in a nested document
    is_of_one_model: bool = False  # as the names of sheets with the same columns say

    @cached_property
    def header(self) -> list[str]:
        first = next(iter(self.tables.values()))
        titles = dict.fromkeys(title for table in self.tables.values() for title in table.header)
        return [title for title in titles if title in first.cells or len(self.tables) > 1]

    @cached_property
    def cells(self) -> pd.DataFrame:
        """All rows as text, with the file's name."""
        parts = []
        for path, table in self.tables.items():
            own = {title: stripped(table.cells[title]) for title in self.header if title in table.cells}
            parts.append((len(table.cells), own | {FILE_NAME: constant(self.names[path], table.cells.index)}))
        return below_each_other(parts, [*self.header, FILE_NAME])

    @cached_property
    def profiles(self) -> Mapping[str, ColumnProfile]:
        """Without rows called Total or the like, whose 0.7 would hide that a column holds pass or fail."""
        cells = self.cells
        for title in self.header[:3]:
            texts = cells[title] if cells[title].dtype == "str" else distinct(self.cells[title])
            if labels := labels_among(texts):
                cells = cells[~cells[title].isin(labels)]
        return Profiles(cells[self.header])

    def profiles_but(self, taken: Collection[str | None]) -> dict[str, ColumnProfile]:
        return {title: self.profiles[title] for title in self.header if title not in taken}

    def is_a_figure_of_the_run(self, title: str) -> bool:
        """Which nested trials inherit, though it is not their own: a total cost, or an accuracy."""
        is_inherited = any(title in table.inherited for table in self.tables.values())
        return is_inherited and (names_a_measure(title) or may_hold_errors(title))


@dataclass
class Survey:
    """What a set of files without a plan holds."""

    exports: list[str] = field(default_factory=list)  # the tools' files
    success_options: list[str] = field(default_factory=list)  # the scores in those
    has_verdict: bool = False  # whether each of those runs can do without a choice
    groups: list[TableGroup] = field(default_factory=list)
    sheet_options: list[str] = field(default_factory=list)  # among which one was guessed
    notes: list[str] = field(default_factory=list)


class SheetNeededError(ScorecardError):
    sheets: list[str]


def may_hold_results(name: str) -> bool:
    """Of a file that was found in a folder."""
    return name.lower().endswith((*SUFFIXES, ".gz"))


def survey(files: Mapping[str, bytes], in_folders: Collection[str] = (), sheets: Sequence[str] = ()) -> Survey:
    """A file that was only found in a folder is passed over if it holds no trials."""
    found, problems, tree = Survey(), Problems(), FileTree(files)
    runs: list[Run] = []
    tables: dict[tuple[str, str | None], Table] = {}  # by file and sheet
    paths: dict[str, str | None] = {}  # to the records of each file
    idle: dict[str, NoTrials] = {}
    companions, size, rows = set(), 0, 0
    for name in sorted(files):
        try:
            content = _content(name, files[name], tree, is_named=name not in in_folders)
            if isinstance(content, NoTrials):
                idle[name] = content
            elif isinstance(content, ToolFile):
                found.exports.append(name)
                runs += content.runs
                companions |= {file.name for file in content.companions}
            else:
                paths[name] = content.records
                chosen = sheets or _guessed_sheets(content, found)
                for sheet in _sheets(printable(name), content, chosen, found.notes):
                    table = tables[name, sheet if chosen else None] = content.sheets[sheet](_EVERY_COLUMN, problems)
                    if (rows := rows + len(table.cells)) > limits.TRIALS:
                        raise too_many_rows(name)
                    check_unpacked_cells(name, size := size + _spelled_out_size(table.cells))
        except (SheetNeededError, LimitError):
            raise
        except ScorecardError as error:
            problems.include(error)
    # Beside a tool's files a table is their data set or bookkeeping, and beside other results ours is their copy.
    has_originals = any(not was_imported(table) for table in tables.values())
    has_others = not all(_is_yaml(name) for name, _ in tables)  # beside which YAML holds the tests or the settings
    has_trials = any(len(table.cells) > 1 for table in tables.values())  # which a single record only sums up

    def is_idle(name: str, table: Table) -> bool:
        is_a_copy = (has_originals and was_imported(table)) or (has_trials and table.is_one_object)
        return bool(runs) or is_a_copy or (has_others and _is_yaml(name))

    idle |= {name: NoTrials("") for (name, _), table in tables.items() if name in in_folders and is_idle(name, table)}
    for name, content in idle.items():
        if name not in in_folders and name not in companions:
            problems.add(printable(name), content.why, content.fix_to_type)
    problems.raise_if_any()

    found.exports = sorted({*found.exports, *companions})
    options = options_of(runs)
    found.success_options = list(dict.fromkeys(name for names in options.values() for name in names))
    found.has_verdict = all(len(names) <= 1 or run.verdict in names for run, names in options.items())
    found.groups = _groups({key: table for key, table in tables.items() if key[0] not in idle}, paths)
    if not (found.exports or found.groups):
        why = next((each.why for each in idle.values() if each.why), "")
        raise refusal("Results", f"none of the files holds trials{f': {why}' if why else '. Check the folder.'}")
    if sheets and not any(group.sheet for group in found.groups):
        raise refusal("--sheet", "none of the files is an Excel workbook. Leave it out.")
    if passed := [printable(name) for name in sorted(idle.keys() - companions)]:
        found.notes.append(f"Passed over {count(len(passed), 'file')}, as not results: {series(passed)}.")
    return found


def _is_yaml(name: str) -> bool:
    return name.lower().endswith(file_kinds.YAML_SUFFIXES)


def _spelled_out_size(cells: pd.DataFrame) -> int:
    """In bytes. Guessing spells out a text that Parquet keeps once for a million rows."""
    size = cells.size * _BYTES_OF_A_CELL
    for _, column in cells.items():
        if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype == "str":
            size += int(column.value_counts(sort=False).to_numpy() @ column.cat.categories.str.len().to_numpy())
    return size


def _content(name: str, data: bytes, tree: FileTree, *, is_named: bool) -> ResultFile:
    file = File(printable(name), data)  # not from the tree, which would take its digest
    if not is_named and not may_hold_results(name):
        return NoTrials("")
    if file_kinds.is_study(name, file.data):
        return NoTrials("this is a study, not results. Name it alone, or leave it out.")
    return read_results(file, None, tree.beside)


def was_imported(table: Table) -> bool:
    """Whether `scorecard import` wrote it."""
    return table.format == OUR_CSV or (table.format == "parquet" and table.header[:4] == [*KEYS, SUCCESS])


def _guessed_sheets(book: TableFile, found: Survey) -> list[str]:
    if len(book.choices) < 2:
        return []
    try:
        sheets = main_sheets({each: book.sheets[each](_EVERY_COLUMN, Problems()) for each in book.choices})
    except LimitError:
        raise
    except ScorecardError:  # so a person chooses, and hears of the fault only if it is in that sheet
        return []
    found.sheet_options += book.choices if sheets else []
    return sheets


def _sheets(name: str, book: TableFile, wanted: Sequence[str], notes: list[str]) -> Sequence[str | None]:
    try:
        chosen = list(dict.fromkeys(book.chosen_sheet(name, each) for each in wanted)) or [
            book.chosen_sheet(name, None)
        ]
    except ScorecardError as error:
        needed = SheetNeededError(error.problems)
        needed.sheets = list(book.choices)
        raise needed from None
    if unread := [quoted(sheet) for sheet in book.choices if sheet not in chosen]:
        notes.append(f"Not read of {name}: {series(unread)}.")
    return chosen


def _groups(tables: dict[tuple[str, str | None], Table], paths: dict[str, str | None]) -> list[TableGroup]:
    names = _file_names(list(dict.fromkeys(path for path, _ in tables)))
    sheets_of = Counter(path for path, _ in tables)
    groups: list[tuple[set[str], TableGroup]] = []
    for (path, sheet), table in tables.items():
        vocabulary.check_titles(table)
        if table.cells.empty:
            raise refusal(table.name, ONLY_A_HEADER)
        titles = set(table.header)
        # Records leave out fields that they have no value for, so one file may lack a few.
        fitting = (
            group
            for known, group in groups
            if (group.sheet, group.records) == (sheet, paths[path])
            and (titles == known or (table.format == "json" and _nearly(titles, known)))
        )
        if not (group := next(fitting, None)):
            groups.append((titles, group := TableGroup(sheet=sheet, records=paths[path])))
        group.tables[path] = table
        group.names[path] = sheet.strip() if sheet and sheets_of[path] > 1 else names[path]
    every_name = [name for _, group in groups for name in group.names.values()]
    are_alike = len(groups) > 1 and all(titles == groups[0][0] for titles, _ in groups)
    are_models = are_alike and any(map(vocabulary.is_a_model, every_name))
    return [replace(group, is_of_one_model=are_models) for _, group in groups]


def _nearly(one: set[str], other: set[str]) -> bool:
    odd = one ^ other
    return len(one & other) > len(odd) and not any(title_key(title) in vocabulary.TITLES for title in odd)


def _file_names(paths: list[str]) -> dict[str, str]:
    """Each file's name or, for `a/runs.csv` and `b/runs.csv`, its folder's."""
    stems = [file_stem(path) for path in paths]
    folders = [PurePosixPath(path).parent.name or stem for path, stem in zip(paths, stems, strict=True)]
    both = [stem if folder == stem else f"{folder}/{stem}" for folder, stem in zip(folders, stems, strict=True)]
    likeliest = sorted((stems, folders), key=lambda names: not vocabulary.are_models(names))
    telling = next((names for names in likeliest if len(set(names)) == len(paths)), both)
    return dict(zip(paths, telling, strict=True))
