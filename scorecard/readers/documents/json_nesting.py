"""A guess at where the trials stand in a nested document, for a file that has no plan yet."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.base.units import spaced
from scorecard.base.wording import quoted
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.titles import TRIAL_COUNT, names_a_measure
from scorecard.readers.documents.json_records import EVERY
from scorecard.readers.table import title_key

Steps = tuple[str, ...]

_SAMPLE = 30  # entries of each collection
_MOST_LOOKED_AT = 100_000
_OF_A_CASE = re.compile(r"\b(id|case|question|input|prompt|query|task|test|name|sample|example|item)\b")
_OF_ONE_CASE = re.compile(r"\b(id|case|question|input|prompt|query)$")  # a task or a name may be a group's
_OF_A_FATE = re.compile(r"(?i)fail|error|timeout|timed|wrong|incorrect|crash|exception")
_OF_FIGURES = re.compile(r"(?i)metrics|results?|scores|summary|overall")
_A_BREAKDOWN = re.compile(
    r"(\w+ )?(per|by) (class|label|category|subject|language|domain|topic|intent|tag|difficulty|entity|field|"
    r"type|slice)( \w+)?|(\w+ )?breakdown|classification report"
)
_GROUPS = re.compile("categories|classes|subjects|languages|domains|topics|intents|slices|subsets")
_TASKS = re.compile(r"(\w+ )?(per|by) (sub)?task( \w+)?|(sub)?tasks|benchmarks|datasets")
_A_CANDIDATE = re.compile(r"((per|by) )?(model|candidate|provider|llm|system|agent)(s| name| id)?")
_OF_A_CANDIDATE = re.compile(r"\b(model|candidate|provider|llm|system|agent)\b")


@dataclass
class _Collection:
    """The records at one path."""

    fields: dict[str, set[type]] = field(default_factory=lambda: defaultdict(set))
    is_keyed: bool = False
    size: int = 0

    def _has(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(spaced(key)) for key in self.fields)

    @property
    def has_a_verdict(self) -> bool:
        return any(bool in kinds and names_a_measure(key) for key, kinds in self.fields.items())

    @property
    def is_graded(self) -> bool:
        return any(names_a_measure(key) and not kinds & {dict, list} for key, kinds in self.fields.items())

    @property
    def names_cases(self) -> bool:
        return self._has(_OF_A_CASE)

    @property
    def merit(self) -> tuple[bool, bool, bool, int]:
        has_numbers = any(kinds & {bool, int, float} for kinds in self.fields.values())
        has_ids = self.is_keyed or self.names_cases or self._has(_OF_A_CANDIDATE)
        return self.is_graded and has_ids, self.is_graded, has_numbers, self.size

    def is_like(self, other: "_Collection") -> bool:
        return self.is_keyed == other.is_keyed and _are_alike(self.fields, other.fields)


def guessed_path(name: str, document: Any) -> str | None:
    """None where the document's own entries are the trials, or where nothing looks like trials."""
    walk = _Walk()
    walk.visit(document, ())
    found = walk.collections
    # Within a trial there may be steps or criteria, with verdicts of their own.
    trials = [path for path, each in found.items() if each.names_cases and _is_a_trial(path, found)]
    outermost = [path for path in found if not any(path[: len(top)] == top != path for top in trials)]
    best = max(outermost, key=lambda path: found[path].merit, default=(EVERY,))
    if best == (EVERY,) and isinstance(document, list):
        return None
    alike = [path for path in outermost if len(path) == len(best) and found[path].is_like(found[best])]
    steps = [own[0] if len(set(own)) == 1 and "." not in own[0] else EVERY for own in zip(*alike, strict=True)]
    path = ".".join(steps)
    for other in (other for other in outermost if other not in alike and _is_another_part(other, best, found)):
        cause = f"its trials seem to stand in several lists, {quoted(path)} and {quoted('.'.join(other))}."
        fix = "Reading one would not count the others, and give a wrong rate. Export them as one list."
        raise refusal(name, f"{cause} {fix}", "Or give the plan a source for each, with its path under records.")
    return path if 0 < len(path) <= limits.NAME_LENGTH and path.isprintable() else None


def sums_up_a_run(document: Any) -> bool:
    """Whether it is an object with a score, of its own or under a key such as `metrics`."""
    if not isinstance(document, dict) or len(document) > limits.COLUMNS:
        return False
    inner = (each for key, each in document.items() if isinstance(each, dict) and _OF_FIGURES.fullmatch(key))
    return any(
        type(value) in (int, float) and direction_of(key)
        for fields in (document, *inner)
        for key, value in islice(fields.items(), limits.COLUMNS)
    )


def without_breakdowns(run: dict[str, Any], depth: int = 2) -> dict[str, Any]:
    """The figures for each class or category are no trials, and their plain mean is not the run's figure."""
    return {
        key: without_breakdowns(value, depth - 1) if isinstance(value, dict) and depth > 1 else value
        for key, value in run.items()
        if not (isinstance(value, dict | list) and _sums_up_groups(run, key, value))
    }


def _sums_up_groups(run: dict[str, Any], key: str, value: dict[str, Any] | list[Any]) -> bool:
    """By its title, or by the counts and the scores in its entries."""
    entries, title = list(islice(value.values() if isinstance(value, dict) else value, _SAMPLE)), spaced(key)
    records = [each for each in entries if isinstance(each, dict)]
    fields = {name for each in records for name in islice(each, limits.COLUMNS)}
    if any(map(_holds_trials, entries)) or any(_A_CANDIDATE.fullmatch(spaced(name)) for name in (key, *fields)):
        return False
    if _A_BREAKDOWN.fullmatch(title):
        return True
    if any(_OF_ONE_CASE.search(spaced(name)) for name in fields):
        return False
    scores = [name for name in fields if type(run.get(name)) in (int, float) and direction_of(name)]
    counts = (name for name in fields if name == "support" or (scores and title_key(name) in TRIAL_COUNT))
    if _GROUPS.fullmatch(title) or any(count > 1 for name in counts for count in _numbers(records, name)):
        return True
    # A task may be one case. Then the run's score is their mean.
    return bool(_TASKS.fullmatch(title)) and any(not _is_their_mean(run[name], value, name) for name in scores)


def _numbers(entries: Iterable[Any], name: str) -> list[float]:
    return [each[name] for each in entries if isinstance(each, dict) and type(each.get(name)) in (int, float)]


def _is_their_mean(figure: float, entries: dict[str, Any] | list[Any], name: str) -> bool:
    """As it is, in percent or as their sum, rounded or not."""
    own = _numbers(entries.values() if isinstance(entries, dict) else entries, name)
    try:
        return any(abs(figure / times - sum(own) / len(own)) <= 0.005 for times in (1, 100, len(own)))
    except ArithmeticError:  # no numbers, or too large a one
        return False


def _holds_trials(entry: Any) -> bool:
    if isinstance(entry, dict):
        return any(isinstance(each, list | bool) for each in entry.values())
    return isinstance(entry, list)


def _is_another_part(path: Steps, best: Steps, found: dict[Steps, _Collection]) -> bool:
    """As the failures beside the results are. The tests themselves have ids too, but no outcome."""
    fields, is_above = found[path].fields, best[: len(path)] == path
    if is_above or path[: len(best)] == best:
        return False
    shares_ids = any(_OF_A_CASE.search(spaced(key)) for key in fields.keys() & found[best].fields.keys())
    is_called_so = any(map(_OF_A_FATE.search, path))
    return is_called_so or (shares_ids and (found[path].is_graded or any(map(_OF_A_FATE.search, fields))))


def _is_a_trial(path: Steps, found: dict[Steps, _Collection]) -> bool:
    """A run, too, has an id and a score, but then the records in it name their cases or their models."""
    inner = (each for below, each in found.items() if below[: len(path)] == path != below)
    holds_trials = any(each.is_graded and each.names_cases and "name" not in each.fields for each in inner)
    return found[path].has_a_verdict or (found[path].is_graded and not holds_trials)


def _are_alike(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return 2 * len(one.keys() & other.keys()) > min(len(one), len(other)) + 0.5 * len(one.keys() ^ other.keys())


class _Walk:
    def __init__(self) -> None:
        self.collections: dict[Steps, _Collection] = defaultdict(_Collection)
        self._seen = 0

    def visit(self, value: Any, path: Steps, times: float = 1) -> None:
        """`times` is how many such values this one stands for, since collections are only sampled."""
        self._seen += 1
        if not isinstance(value, dict | list) or len(path) > limits.NESTING or self._seen > _MOST_LOOKED_AT:
            return
        entries = list(islice(value.values() if isinstance(value, dict) else value, _SAMPLE))
        records = [each for each in entries if isinstance(each, dict)]
        if isinstance(value, dict) and not _is_keyed(value, records):
            for key, inner in islice(value.items(), limits.COLUMNS):
                self.visit(inner, (*path, key), times)
        elif records:
            own = self.collections[*path, EVERY]
            own.is_keyed, own.size = isinstance(value, dict), own.size + round(len(value) * times)
            for record in records:
                for key, inner in islice(record.items(), limits.COLUMNS):
                    own.fields[key].add(type(inner))
                self.visit(record, (*path, EVERY), times * len(value) / len(entries))


def _is_keyed(value: dict[str, Any], records: list[dict[str, Any]]) -> bool:
    """By case or by model. `{"faithfulness": {"score": 1}, "relevancy": {"score": 0}}` is one trial's scores."""
    keys = list(islice(value, _SAMPLE))
    if len(records) < max(len(keys), 2) or 2 * sum(map(names_a_measure, keys)) >= len(keys):
        return False
    return all(_are_alike(each, records[0]) for each in records) or all(map(_holds_only_records, records))


def _holds_only_records(value: dict[str, Any]) -> bool:
    return len(value) > 1 and all(isinstance(each, dict) for each in value.values())
