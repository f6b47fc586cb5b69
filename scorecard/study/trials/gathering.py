"""Gathering the trials that a plan's sources name, from files or from a DataFrame."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from scorecard.base import limits
from scorecard.base.columns import ANSWERS, ROLES
from scorecard.base.errors import LimitError, Problems, ScorecardError, refusal
from scorecard.base.notices.notice import Notice
from scorecard.base.places import ParsedFile
from scorecard.base.wording import count
from scorecard.plan.models.source import Columns, Source
from scorecard.readers.files import File, Files, Input
from scorecard.readers.formats import read_results
from scorecard.readers.reader import NoTrials, TableFile, ToolFile
from scorecard.readers.table import ONLY_A_HEADER, Table, WantedColumns, too_many_rows
from scorecard.readers.tables.frame_table import read_frame
from scorecard.readers.tools.run import Direction, Run
from scorecard.readers.tools.success import choose_success, drop_guessed_success
from scorecard.readers.tools.unify import ToolTables
from scorecard.study.pairs.settling import with_pairs_last
from scorecard.study.pairs.sides import map_pairs
from scorecard.study.row_checks import sources as source_checks
from scorecard.study.row_checks.non_trials import settled_by_other_columns
from scorecard.study.row_checks.second_runs import without_second_runs
from scorecard.study.trials.joining import check_cases_early
from scorecard.study.trials.mapping import map_table, wanted_columns
from scorecard.study.trials.reading_rules import ReadingRules
from scorecard.study.trials.short_ids import under_one_name
from scorecard.study.trials.source_part import SourcePart
from scorecard.study.trials.summary_rows import check_summaries
from scorecard.study.trials.tidy_rows import doubt_mixed_metrics, one_row_each


@dataclass(frozen=True)
class TrialRequest:
    """The sources to read, and how."""

    sources: dict[int, Source]  # by their position in the plan
    document: ParsedFile  # to name places in it
    reading_rules: ReadingRules
    and_the_rest: bool = False  # whether the tables keep the columns that nothing reads
    texts: Sequence[str] = ()  # more columns to keep, as they are written
    are_observations: bool = False  # each has an id, by which a copy is told, and they may be any number
    is_partial: bool = False  # of only some candidates, so that a name in a source need not occur
    has_plan: bool = True  # or the sources are for a first one
    earlier_runs: Sequence[Run] = ()  # of the study, whose names a build's runs take

    def wanted(self, source: Source) -> WantedColumns:
        wanted = wanted_columns(source, self.reading_rules, and_the_rest=self.and_the_rest)
        return wanted._replace(names=list(dict.fromkeys([*wanted.names, *self.texts])))

    def table(self, read: Callable[[WantedColumns, Problems], Table], source: Source, problems: Problems) -> Table:
        measured = self.reading_rules.units if self.has_plan else None
        return one_row_each(lambda wanted: read(wanted, problems), self.wanted(source), source, measured)


@dataclass
class GatheredTrials:
    """The trials of all sources, before they are joined."""

    parts: list[SourcePart] = field(default_factory=list)
    inputs: set[Input] = field(default_factory=set)
    tables: list[Table] = field(default_factory=list)  # those that gave no part too
    complete: bool = True  # whether every row that the plan names is here
    companions: dict[Input, list[Input]] = field(default_factory=dict)  # the other files that a file was read with
    runs: list[Run] = field(default_factory=list)  # of the tools
    rows: int = 0  # as the files hold them
    scores: dict[str, Direction] = field(default_factory=dict)  # the columns of the tools' named scores
    first_senses: dict[str, Direction] = field(default_factory=dict)  # the same, as a new metric gets them
    notices: list[Notice] = field(default_factory=list)
    comparisons: list[Notice] = field(default_factory=list)  # with the tools' own figures


@dataclass(frozen=True)
class _SourceFile:
    """One of a source's files, once it has been read."""

    index: int  # of its source
    origin: Input
    identity: str
    content: Table | ToolFile


def gather_files(request: TrialRequest, files: Files, problems: Problems) -> GatheredTrials:
    gathered, before = GatheredTrials(), len(problems)
    exports: dict[str, tuple[ToolFile, Source]] = {}
    opened = [each for index in request.sources for each in _open(index, request, files, exports, gathered, problems)]
    gathered.complete = len(problems) == before
    read = {column for source in request.sources.values() for column in request.wanted(source).names}
    gathered.runs = [run for export, _ in exports.values() for run in export.runs]
    unified = ToolTables(gathered.runs, read, request.reading_rules.answers, request.earlier_runs)
    gathered.scores, gathered.comparisons = unified.senses, _in_the_plans_names(unified.comparisons, request)
    gathered.first_senses = unified.first_senses

    by_table: dict[str, list[SourcePart]] = defaultdict(list)
    for index, source in request.sources.items():
        first_table, first_part = len(gathered.tables), len(gathered.parts)
        for each in (each for each in opened if each.index == index):
            table = each.content
            if isinstance(table, ToolFile):
                table = replace(
                    unified.table(each.origin.name, table.runs, request.wanted(source)), notices=table.notices
                )
            if request.are_observations and "error" in table.cells:  # passing it over would flatter the canary
                table = replace(table, records_errors=True)
            if not request.are_observations:
                check_cases_early(table, source)
            if part := _add(gathered, table, each.origin, source, request.reading_rules, problems):
                by_table[each.identity + ("\0pairs" if source.pairs else "")].append(part)
        _check_where(gathered, request, index, source, (first_table, first_part), problems)
    gathered.rows = sum(run.rows for run in gathered.runs)
    tables = (parts[0].table for parts in by_table.values())
    gathered.rows += sum(table.rows_in_file or len(table.cells) for table in tables if not table.from_tool)
    gathered.notices += _in_the_plans_names(unified.notes, request)
    return _finished(gathered, request, list(by_table.values()), problems)


def _in_the_plans_names(notices: list[Notice], request: TrialRequest) -> list[Notice]:
    """Or a copy without names could not show whom they are about. Names that `rename` joins stay apart."""
    names = {old: new for source in request.sources.values() for old, new in source.rename.items()}

    def renamed(notice: Notice) -> Notice:
        new = notice.renamed({"candidate": lambda name: names.get(name, name)})
        return new if len(set(new.names)) == len(set(notice.names)) else notice

    return list(map(renamed, notices))


def _open(
    index: int,
    request: TrialRequest,
    files: Files,
    exports: dict[str, tuple[ToolFile, Source]],
    gathered: GatheredTrials,
    problems: Problems,
) -> list[_SourceFile]:
    """The files of one source. Those of tools join `exports`, once each."""
    source, place = request.sources[index], request.document.place
    opened, summaries, fresh = [], {}, []
    before, rows = len(problems), 0
    labels = {files.identity(name) for path in request.reading_rules.label_paths for name in files.find_if_there(path)}
    names = _names(source, files, place("trials", index, "path"), problems)
    for name in [name for name in names if files.identity(name) not in labels] or names:
        try:
            file, identity = files.read(name), files.identity(name)
            gathered.inputs.add(file.input)
            found = exports[identity][0] if identity in exports else read_results(file, source, files.beside)
            if isinstance(found, NoTrials):
                summaries[file.input] = found
                continue
            _check_options_apply(file, found, source)
            if isinstance(found, ToolFile):
                if identity not in exports:
                    fresh += found.runs
                if exports.setdefault(identity, (found, source))[1].success != source.success:
                    raise refusal(file.name, "two sources read it with a different success. Give both the same.")
                gathered.companions[file.input] = [companion.input for companion in found.companions]
                gathered.inputs.update(gathered.companions[file.input])
                opened.append(_SourceFile(index, file.input, identity, found))
            else:
                sheet = found.chosen_sheet(file.name, source.sheet)
                table = request.table(found.sheets[sheet], source, problems)
                opened.append(_SourceFile(index, file.input, f"{identity}\0{sheet}\0{source.records}", table))
                rows += 0 if source.where or source.exclude else len(table.cells)
                if rows > limits.TRIALS:
                    raise too_many_rows(place("trials", index))
        except LimitError:
            raise
        except ScorecardError as error:
            problems.include(error)
    used = {file.input for each in opened if isinstance(each.content, ToolFile) for file in each.content.companions}
    for origin, summary in summaries.items():
        if origin not in used and len(problems) == before:
            problems.add(origin.name, summary.why, summary.fix_to_type)
    try:
        if fresh:
            choose_success(fresh, source.success or [], place("trials", index, "success"))
        if not request.has_plan:
            drop_guessed_success(fresh, source.success or [])
    except ScorecardError as error:
        problems.include(error)
    return opened


def _names(source: Source, files: Files, place: str, problems: Problems) -> list[str]:
    if not source.path:
        problems.add(place, 'missing key "path". Add it, with the name of the trials file.')
    names = []
    for pattern in source.path or []:
        try:
            names += files.find(pattern)
        except OSError as error:
            problems.add(place, str(error))
    return names


def _check_options_apply(file: File, found: TableFile | ToolFile, source: Source) -> None:
    if source.sheet and not (isinstance(found, TableFile) and found.has_sheets):
        raise refusal(file.name, "the plan names a sheet, but this is no Excel workbook. Remove sheet.")
    if source.records and not (isinstance(found, TableFile) and found.records):
        raise refusal(file.name, "the plan says where its records stand, but this is no plain JSON. Remove records.")
    if source.summary and isinstance(found, ToolFile):
        raise refusal(file.name, "the plan calls it a summary, but it holds a tool's single trials. Remove summary.")
    if source.pairs and isinstance(found, ToolFile):
        raise refusal(file.name, "the plan says that it compares pairs, but it holds a tool's trials. Remove pairs.")
    if source.success and not isinstance(found, ToolFile):
        message = "success chooses among a tool's scores, and this is a plain table."
        raise refusal(file.name, f"{message} Name its column instead.", "Write values: {task_success: {column: ...}}.")


def gather_frame(request: TrialRequest, frame: pd.DataFrame, problems: Problems) -> GatheredTrials:
    """The DataFrame takes the place of the plan's files. What the sources all say of them applies to it."""
    sources = list(request.sources.values()) or [Source()]
    source = sources[0]
    mappings = [
        (each.columns.model_dump(exclude=set(ANSWERS)), each.where, each.values, each.case, each.rename, each.exclude)
        for each in sources
    ]
    is_one_kind = all((each.summary, each.pairs) == (source.summary, source.pairs) for each in sources)
    if any(mapping != mappings[0] for mapping in mappings) or not is_one_kind:
        message = "the sources differ in columns or where, so it is unclear which fit the DataFrame. Keep one source."
        problems.add(request.document.place("trials"), message)
        return GatheredTrials(complete=False)
    if any(other.candidate != source.candidate for other in sources):
        source = source.model_copy(update={"candidate": None})
    wanted = request.wanted(source)
    wanted = wanted._replace(names=[*wanted.names, *ROLES[:4], *request.reading_rules.units])
    first, file = read_frame(frame, wanted)
    table = one_row_each(
        lambda own: first if own is wanted else read_frame(frame, own)[0], wanted, source, request.reading_rules.units
    )
    # A table that is already in our own terms needs no mapping.
    columns = source.columns.model_dump(exclude_none=True, exclude=set(ANSWERS))
    for role in ROLES[:1] if source.summary else ROLES[:4]:
        if role in table.cells and not set(source.columns.named(role)) <= set(table.cells):
            columns[role] = role
    values = {
        name: value
        for name, value in source.values.items()
        if source.column_of(name) in table.cells or name not in table.cells
    }
    source = source.model_copy(update={"columns": Columns(**columns), "values": values})
    request = replace(request, sources={0: source})
    gathered = GatheredTrials(inputs={file.input}, rows=len(table.cells))
    _add(gathered, table, file.input, source, request.reading_rules, problems)
    _check_where(gathered, request, 0, source, (0, 0), problems)
    return _finished(gathered, request, [gathered.parts[:1]] if gathered.parts else [], problems)


def _add(
    gathered: GatheredTrials,
    table: Table,
    origin: Input,
    source: Source,
    reading_rules: ReadingRules,
    problems: Problems,
) -> SourcePart | None:
    gathered.tables.append(table)
    if source.pairs:
        part, opponents = map_pairs(table, origin, source, reading_rules.answers, problems) or (None, None)
    else:
        part, opponents = map_table(table, origin, source, reading_rules, problems), None
    if part and not len(table.cells) and not table.from_tool:  # a tool's file may hold only copies
        if reading_rules.scheduled:
            return None
        problems.add(table.name, ONLY_A_HEADER)
        part = None
    if part:
        gathered.parts += [part, opponents] if opponents else [part]
    else:
        gathered.complete = False
    return part


def _check_where(
    gathered: GatheredTrials,
    request: TrialRequest,
    index: int,
    source: Source,
    first: tuple[int, int],
    problems: Problems,
) -> None:
    if request.is_partial:
        return
    before, place = len(problems), request.document.place("trials", index, "where")
    source_checks.check_where(source, gathered.tables[first[0] :], gathered.parts[first[1] :], place, problems)
    gathered.complete &= len(problems) == before


def _finished(
    gathered: GatheredTrials, request: TrialRequest, by_table: list[list[SourcePart]], problems: Problems
) -> GatheredTrials:
    before = len(problems)
    for parts in by_table:
        gathered.notices += source_checks.account_for_rows(parts, problems)
    if gathered.complete:
        if not request.is_partial:
            source_checks.check_names_occur(
                request.sources, gathered.parts, request.document, request.reading_rules.scheduled, problems
            )
        if (
            not any(len(part.trials) for part in gathered.parts)
            and gathered.parts
            and not request.reading_rules.scheduled
        ):
            message = f"of {count(gathered.rows, 'row')}, none is left as a trial. Check what is cancelled or excluded."
            problems.add(gathered.parts[0].table.name, message)
    check_summaries(gathered.parts, problems)
    gathered.parts = settled_by_other_columns(gathered.parts)
    if gathered.complete and not request.are_observations:
        gathered.parts = without_second_runs(under_one_name(gathered.parts), request.reading_rules)
        gathered.parts = doubt_mixed_metrics(gathered.parts, request.reading_rules.answers)
    gathered.parts = with_pairs_last(gathered.parts, request.reading_rules.answers)
    gathered.notices += [notice for part in gathered.parts for notice in part.notices]
    gathered.notices += source_checks.exclusions_and_mergers(gathered.parts)
    gathered.complete &= len(problems) == before
    return gathered
