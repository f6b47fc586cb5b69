"""Who is a candidate: a model with its prompt and settings. Two that share a name get telling ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from scorecard.base import limits
from scorecard.base.notices.notes import SETUPS_DIFFER, SETUPS_UNKNOWN
from scorecard.base.notices.notice import Notice
from scorecard.readers.tools.json_fields import one_line
from scorecard.readers.tools.run import Run, Settings

_VALUE_LENGTH = 30


class _Identity(NamedTuple):
    tool: str
    name: str
    settings: tuple[tuple[str, str], ...]


def split_tasks_by_their_data(runs: Sequence[Run]) -> None:
    """Arguments that choose other questions, with other answers, make another task and not another candidate."""
    variants: dict[tuple[str, str], dict[tuple[tuple[str, str], ...], list[Run]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for run in (run for run in runs if run.task):
        variants[run.tool, run.task][tuple(sorted(run.loose_settings.items()))].append(run)
    for alike in variants.values():
        groups = list(alike.values())
        questions = [{trial.question for run in group for trial in run.trials} for group in groups]
        answers = [{trial.case: trial.expected for run in group for trial in run.trials} for group in groups]
        pairs = combinations(zip(questions, answers, strict=True), 2)
        if len(groups) > 1 and all(own.isdisjoint(other) and not _same_answers(a, b) for (own, a), (other, b) in pairs):
            for group, own in zip(groups, _differences([dict(key) for key in alike]), strict=True):
                for run in group:
                    run.task += f"({', '.join(f'{key}={value}' for key, value in own.items())})"


def _same_answers(one: dict[str, str], other: dict[str, str]) -> bool:
    shared = one.keys() & other.keys()
    return bool(shared) and all(one[case] == other[case] for case in shared)


def name_candidates(runs: Sequence[Run]) -> list[Notice]:
    """Sets each run's `candidate`, and says which names had to be told apart."""
    _name_copies_alike([run for run in runs if run.is_named_by_file])
    on_one_task: dict[tuple[_Identity, str], list[Run]] = defaultdict(list)
    for run in runs:
        on_one_task[_Identity(run.tool, run.name, tuple(sorted(run.settings.items()))), run.task].append(run)
    runs_of: dict[_Identity, list[Run]] = defaultdict(list)
    for (identity, _), alike in on_one_task.items():
        setups = _setups(alike)
        # What a task sets for all its runs parts nobody, so that one model on several tasks is one candidate.
        for setup, own in zip(setups, _differences([_settings_of(setup) for setup in setups]), strict=True):
            runs_of[identity._replace(settings=(*identity.settings, *own.items()))] += setup

    namesakes: dict[str, list[_Identity]] = defaultdict(list)
    for identity in runs_of:
        namesakes[identity.name].append(identity)
    notes = []
    for name, identities in namesakes.items():
        names = _telling_names(name, [dict(each.settings) | {"tool": each.tool} for each in identities])
        for identity, candidate in zip(identities, names, strict=True):
            for run in runs_of[identity]:
                run.candidate = candidate
        if len(names) > 1:
            unknown = any(run.task_settings is None for each in identities for run in runs_of[each])
            kind = SETUPS_UNKNOWN if unknown else SETUPS_DIFFER
            notes.append(Notice(kind, text=name, count=len(names), names=tuple(names)))
    return notes


def name_as_before(runs: Sequence[Run], earlier: Sequence[Run]) -> None:
    """A build's runs are named on their own, and may lack the namesakes that gave the study's their telling names."""

    def setup(run: Run) -> tuple[object, ...]:
        return run.tool, run.task, run.settings, run.task_settings, run.loose_settings

    for run in runs:
        namesakes = [each for each in earlier if each.name == run.name]
        if len(same := {each.candidate for each in namesakes if setup(each) == setup(run)}) == 1:
            run.candidate = same.pop()
        elif len({each.candidate for each in namesakes}) > 1:  # nothing says which of them it has changed from
            run.candidate = f"{run.candidate} [build]"


def _name_copies_alike(runs: list[Run]) -> None:
    """`a.json` and `a (1).csv` may hold the same trials. A file of one run says more about it than one of several."""
    in_file = Counter(run.file for run in runs)
    names: dict[str, str] = {}
    for run in sorted(runs, key=lambda run: (in_file[run.file], len(run.name), run.name)):
        run.name = min((names[record] for record in run.records & names.keys()), default=run.name)
        names |= dict.fromkeys(run.records, run.name)


def _setups(runs: list[Run]) -> list[list[Run]]:
    setups: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.task_settings is None):
        fitting = (
            setup
            for setup in setups
            if not any(_surely_differ(run, other) for other in setup) and any(_are_one(run, other) for other in setup)
        )
        if setup := next(fitting, None):
            setup.append(run)
        else:
            setups.append([run])
    return setups


def _surely_differ(one: Run, other: Run) -> bool:
    both_known = one.task_settings is not None and other.task_settings is not None
    return one.file == other.file or (both_known and one.task_settings != other.task_settings)


def _are_one(one: Run, other: Run) -> bool:
    if one.task_settings is not None and (one.task_settings, one.loose_settings) == (
        other.task_settings,
        other.loose_settings,
    ):
        return True
    replays = not (one.cached_answers.isdisjoint(other.answers) and other.cached_answers.isdisjoint(one.answers))
    return replays or is_copy_without_ids(one, other) or not one.records.isdisjoint(other.records)


def is_copy_without_ids(one: Run, other: Run) -> bool:
    """Where nothing marks a copy, the very same answers are taken for one."""
    return bool(one.likeness) and one.likeness == other.likeness and not (one.marks_cached and other.marks_cached)


def _settings_of(setup: list[Run]) -> Settings:
    return (setup[0].task_settings or {}) | setup[0].loose_settings


def _differences(setups: list[Settings]) -> Iterator[Settings]:
    """Of each, what not all of them have. Where that is the same for two, they are numbered."""
    seen: Counter[frozenset[tuple[str, str]]] = Counter()
    for settings in setups:
        own = {key: value for key, value in settings.items() if any(other.get(key) != value for other in setups)}
        seen[frozenset(own.items())] += 1
        yield own | ({"copy": str(times)} if (times := seen[frozenset(own.items())]) > 1 else {})


def _telling_names(name: str, setups: list[Settings]) -> list[str]:
    if len(setups) == 1:
        return [name]
    keys = dict.fromkeys(key for settings in setups for key in settings)
    marks: list[tuple[str, ...]] = [() for _ in setups]

    def preference(key: str) -> tuple[bool, bool, bool]:
        values = [settings.get(key, "") for settings in setups]
        # One setting that tells all apart; then short values, which are the ones that people set and recognise.
        return key != "file", len(set(values)) < len(values), max(map(len, values)) > _VALUE_LENGTH

    for key in sorted(keys, key=preference):
        longer = [
            (*mark, one_line(f"{key}={one_line(settings[key], _VALUE_LENGTH)}", 70)) if key in settings else mark
            for mark, settings in zip(marks, setups, strict=True)
        ]
        if len(set(longer)) > len(set(marks)):
            marks = longer
    room = limits.NAME_LENGTH - len(name) - 12
    labels = [one_line(", ".join(mark), room) or "default" for mark in marks]
    uses = Counter(label.casefold() for label in labels)
    return [
        f"{name} [{label}{f' #{at}' if uses[label.casefold()] > 1 else ''}]" for at, label in enumerate(labels, start=1)
    ]
