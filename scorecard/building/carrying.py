"""What a copy of a study takes along, so that it settles and asks the same as the original."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from scorecard.study import cell_units, limits, notes, questions
from scorecard.study.column_units import kind_of_name, unit_of_column
from scorecard.study.fields import folded
from scorecard.study.notice import Notice, answer_key
from scorecard.study.plan import Plan
from scorecard.study.quantity import kind_called
from scorecard.study.study import Study

Rename = Callable[[str, str], str]  # from a kind of name and a name, to the new name

# A copy has all that these are about, so it asks them itself, and they can be answered there.
_OF_THE_PLAN = (
    questions.FRACTIONS,
    questions.LIMIT_ABOVE_1,
    questions.LIMIT_BELOW_1,
    questions.WIDE_MARGIN,
    questions.UNKNOWN_UNIT,
)
_OF_CONVERTING = (questions.COLUMN_UNIT, questions.EXCHANGE_RATE)
_STILL_APPLY = (*_OF_THE_PLAN, questions.METRIC_UNIT, questions.TIMEOUT, questions.SKIPPED_CASES)


def notes_of(study: Study) -> list[Notice]:
    """They may name anything, so no copy that hides names has them."""
    return [each for each in study.notices if not (each.is_question or each.is_warning)]


def carried_answers(answers: Mapping[str, str], study: Study, rename: Rename) -> dict[str, str]:
    """The others have done their work on the trials."""
    subjects = {
        "metric": {folded(name): ("metric", name) for name in study.rules.metrics},
        "title": {folded(title): ("column", title) for title in study.rules.written_columns},
    }
    kept = {}
    for key, answer in answers.items():
        code, _, subject = key.partition(".")
        kind = questions.BY_CODE[code]
        known = subjects.get(str(kind.subject), {}).get(folded(subject))
        if kind in _STILL_APPLY and (known or not subject):
            kept[answer_key(kind, rename(*known) if known else "")] = answer
    return kept


def what_was_settled(
    plan: Plan, study: Study, more: Sequence[Notice], rename: Rename, column: Callable[[str], str]
) -> dict[str, Any]:
    """A source's `copy_of`, but for the digest of its table."""
    metrics, titles = study.rules.metrics, study.rules.written_columns
    names = {name: rename("metric", name) for name in metrics} | {title: column(title) for title in titles}
    kinds = {new: kind_of_name(plan, name) for name, new in names.items()}
    units = {title: unit_of_column(plan, title) for title in titles}
    settled = {
        "units": {column(title): carried_unit(unit, rename) for title, unit in units.items() if unit},
        "kinds": {new: kind for new, kind in kinds.items() if kind and not kind_called(new)},
        **{how: sorted(map(column, own.intersection(titles))) for how, own in study.spelling._asdict().items()},
        "notices": [_fields(each, rename, column) for each in (*_not_asked_again(study, rename), *more)],
    }
    return {key: value for key, value in settled.items() if value}


def carried_unit(unit: str, rename: Rename) -> str:
    """One that figures are converted by has no alias."""
    new, ours, per = rename("unit", unit), str(cell_units.named(unit)), cell_units.per_time(unit)
    if new == unit:
        return unit
    return (ours if cell_units.is_known(ours) else new) + (f"/{per}" if per else "")


def _not_asked_again(study: Study, rename: Rename) -> Iterator[Notice]:
    for each in study.questions:
        if each.kind is questions.METRIC_UNIT:
            is_asked_again = bool(cell_units.of_title(rename("metric", each.metric)))
        else:
            is_asked_again = each.kind in _OF_THE_PLAN or (each.kind in _OF_CONVERTING and bool(each.metric))
        if not is_asked_again:
            yield each


def _fields(notice: Notice, rename: Rename, column: Callable[[str], str]) -> dict[str, Any]:
    texts = {"file": ("file", notice.file), "title": ("column", notice.title), "text": ("text", notice.text)}
    fields = {
        "code": notice.kind.code,
        "candidates": sorted(rename("candidate", name) for name in notice.candidates),
        "metric": notice.metric and rename("metric", notice.metric),
        "columns": sorted(map(column, notice.columns)),
        **{key: text and rename(kind, text)[: limits.TEXT_LENGTH] for key, (kind, text) in texts.items()},
        "count": notice.count,
        "number": notice.number,
        "unit": notice.unit and carried_unit(notice.unit, rename),
        "target": notice.target and carried_unit(notice.target, rename),
    }
    return {key: value for key, value in fields.items() if value}


def is_about_a_copy(notice: Notice) -> bool:
    return notice.kind.code in notes.OF_COPIES
