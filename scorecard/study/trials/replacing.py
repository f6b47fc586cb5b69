"""A build's results in place of the plan's trials of the same candidates."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import printable
from scorecard.plan.models.source import Source
from scorecard.readers.files import Files, Folder, matches_glob, read_file
from scorecard.study.build import Build
from scorecard.study.trials.gathering import GatheredTrials, TrialRequest, gather_files
from scorecard.study.trials.short_ids import under_one_name
from scorecard.study.trials.summary_rows import check_summaries

FLAG = "--trials"
Layout = dict[int, Source]  # the sources that read the same files, by their position in the plan


def gather_with_build(
    request: TrialRequest, files: Files, build: Build, problems: Problems
) -> tuple[GatheredTrials, Build]:
    """The build is read on its own, or a tool's new run would pass for a repeat of its old one."""
    if request.reading_rules.label_paths or any(source.pairs for source in request.sources.values()):
        what = "labels or verdicts on pairs, which are about the old answers"
        raise refusal(FLAG, f"this plan has files of {what}. Name the new results in a plan of their own.")
    # A source may be there only to say how a build's file is read.
    supplied = {index for path in build.paths for layout in _named_so(path, _layouts(request)) for index in layout}
    stored = {
        index: source
        for index, source in request.sources.items()
        if index not in supplied or any(map(files.find_if_there, source.path or ()))
    }
    old = gather_files(replace(request, sources=stored), files, problems) if stored else GatheredTrials()
    new = _read(replace(request, earlier_runs=old.runs), build.paths)
    held = sorted({name for part in new.parts for name in part.candidates_in()})
    kept = [part.without(part.trials.index[part.trials["candidate"].isin(held)]) for part in old.parts]
    kept = [part for part in kept if len(part.trials)]
    gone = {part.origin for part in old.parts} - {part.origin for part in kept}
    unused = {own for origin in gone for own in (origin, *old.companions.get(origin, ()))}
    unused -= {own for part in kept for own in old.companions.get(part.origin, ())}

    def still_true(notices: Sequence[Notice]) -> list[Notice]:
        return list(_without(notices, held, {origin.name for origin in gone}))

    check_summaries(parts := under_one_name([*kept, *new.parts]), problems)
    merged = GatheredTrials(
        parts=parts,
        inputs=(old.inputs - unused) | new.inputs,
        tables=[*old.tables, *new.tables],
        complete=old.complete,
        companions={origin: own for origin, own in old.companions.items() if origin not in gone} | new.companions,
        notices=[*still_true(old.notices), *new.notices, Notice(notes.OF_A_BUILD, tuple(held))],
        comparisons=[*still_true(old.comparisons), *new.comparisons],
    )
    return merged, build._replace(candidates=tuple(held))


def _without(notices: Sequence[Notice], replaced: Collection[str], files: Collection[str]) -> Iterator[Notice]:
    for each in notices:
        candidates = tuple(name for name in each.candidates if name not in replaced)
        details = tuple(own for own in each.details if own.candidate not in replaced)
        is_moot = (each.candidates and not candidates) or (each.details and not details)
        if not is_moot and (candidates or each.file not in files):
            yield replace(each, candidates=candidates, details=details)


def _read(request: TrialRequest, paths: Sequence[Path]) -> GatheredTrials:
    """Each file as the plan reads one of that name, or else in whichever of the plan's ways fits it."""
    chosen: dict[int, tuple[Source, list[str]]] = {}
    for path in {os.path.realpath(each): each for each in paths}.values():
        read_file(path, path.name)
        # Reports name their inputs, and should not show this machine's folders.
        name = (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
        for index, source in _layout_for(request, path).items():
            key = index if source == request.sources.get(index) else index + len(request.sources)
            chosen.setdefault(key, (source, []))[1].append(name)
    return _gathered(request, {key: _over(source, names) for key, (source, names) in chosen.items()})


def _over(source: Source, names: list[str]) -> Source:
    return source.model_copy(update={"path": names})


def _gathered(request: TrialRequest, sources: Layout) -> GatheredTrials:
    rules = replace(request.reading_rules, scheduled=frozenset())
    with Problems().reported() as problems:
        partial = replace(request, sources=sources, reading_rules=rules, is_partial=True)
        gathered = gather_files(partial, Folder(Path(FLAG)), problems)
        problems.raise_if_any()
        return gathered


def _layouts(request: TrialRequest) -> dict[tuple[str, ...], Layout]:
    by_files: dict[tuple[str, ...], Layout] = defaultdict(dict)
    for index, source in request.sources.items():
        by_files[tuple(source.path or ())][index] = source
    return by_files


def _layout_for(request: TrialRequest, path: Path) -> Layout:
    by_files = _layouts(request)
    named = _named_so(path, by_files)
    layouts = named if len(named) == 1 else list(map(_for_anyone, by_files.values())) or [{0: Source()}]
    distinct = list(
        {tuple(_over(each, []).model_dump_json() for each in own.values()): own for own in layouts}.values()
    )
    if len(distinct) == 1:
        return distinct[0]
    fitting, errors = [], []
    for layout in distinct:
        try:
            _gathered(request, {index: _over(source, [path.as_posix()]) for index, source in layout.items()})
            fitting.append(layout)
        except ScorecardError as error:
            errors.append(error)
    if len(fitting) > 1:
        cause = "the plan's sources read their files in different ways, and more than one fits this file."
        raise refusal(printable(str(path)), f"{cause} Give it the name of the file that it replaces.")
    if not fitting:
        raise errors[0]
    return fitting[0]


def _named_so(path: Path, by_files: Mapping[tuple[str, ...], Layout]) -> list[Layout]:
    """Those whose whole path ends this one. A bare glob fits too many names to say whose a file is."""
    patterns = [(each.replace("\\", "/"), own) for paths, own in by_files.items() for each in paths]
    whole = [own for each, own in patterns if "/" in each and matches_glob(path.as_posix(), f"**/{each}")]
    return whole or [own for each, own in patterns if each.removeprefix("./") == path.name]


def _for_anyone(layout: Layout) -> Layout:
    """A source that names its one file's candidate says nothing of whose another file is."""
    if len(layout) > 1:
        return layout
    return {index: source.model_copy(update={"candidate": None}) for index, source in layout.items()}
