"""Strict pydantic models, and their errors in words that a reviewer can act on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, ClassVar, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from scorecard.base import limits
from scorecard.base.dates import parse_date
from scorecard.base.errors import Problems, ScorecardError, past_limit
from scorecard.base.places import KeyPath, ParsedFile, described
from scorecard.base.wording import near_match, quoted, suggestion

Written = dict[str, Any]  # a plan or a part of one, as it is written
_MOST_EXPLAINED = 1_000


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)
    nullable: ClassVar[frozenset[str]] = frozenset()
    expected: ClassVar[str] = "an object of keys and values"  # said of a value that is no object

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_null(cls, value: object, info: ValidationInfo) -> object:
        # Otherwise `max:` with its number forgotten would quietly remove a gate.
        field = cls.model_fields[str(info.field_name)]
        if value is None and not field.is_required() and info.field_name not in cls.nullable:
            raise ValueError("found no value (null). Fill it in, or remove the key.")
        return value


Model = TypeVar("Model", bound=Strict)


def validate(
    model: type[Model], document: ParsedFile, as_of: object, problems: Problems
) -> tuple[Model | None, list[KeyPath]]:
    """The document as that model, or None and the paths of its faults, which go to `problems`.

    `as_of` is the document's own unchecked value. Evidence dates are compared with it.
    """
    _check_size(document)
    today: date | None = None
    with suppress(ValueError):
        today = parse_date(as_of)
    try:
        return model.model_validate(document.data, context={"as_of": today}), []
    except ValidationError as error:
        faults = error.errors(include_url=False)
    for place, message in _explained(model, document, faults[:_MOST_EXPLAINED]):
        problems.add(place, message)
    problems.include(ScorecardError([], max(0, len(faults) - _MOST_EXPLAINED)))
    return None, [fault["loc"] for fault in faults]


def _check_size(document: ParsedFile) -> None:
    """Each value could be a fault, which takes a kilobyte. A fixture's trials are checked elsewhere, by column."""
    size, waiting = 0, [(document.data, 0)]
    while waiting:
        value, depth = waiting.pop()
        if (size := size + (len(value) if isinstance(value, dict | list) else 0)) > limits.PLAN_VALUES:
            message = f"apart from trials, a study may hold up to {limits.PLAN_VALUES:,} values. Shorten it."
            raise past_limit(document.name, message)
        if isinstance(value, dict):
            waiting += [(inner, depth + 1) for key, inner in value.items() if (depth, key) != (2, "trials")]
        elif isinstance(value, list):
            waiting += [(inner, depth + 1) for inner in value]


def unknown_key(key: str, known: Sequence[str]) -> str:
    if key.isdigit():  # YAML reads {max: 3,000} as max: 3, and a key 000
        return f"unknown key {quoted(key)}. If it is the end of a number, write that number without a comma."
    return f"unknown key {quoted(key)}. {suggestion(key, known, 'keys here')}"


def missing_key(key: str, expected: str | None) -> str:
    return f"missing key {quoted(key)}. Add it" + (f", with {expected}." if expected else ".")


def too_many_entries(most: int) -> str:
    return f"found more than {most:,} entries, which is the limit. Split the study."


def _explained(model: type[Strict], document: ParsedFile, faults: list[ErrorDetails]) -> Iterator[tuple[str, str]]:
    mistyped = {
        (*fault["loc"][:-1], near_match(str(fault["loc"][-1]), _owner(model, fault["loc"]).model_fields))
        for fault in faults
        if fault["type"] == "extra_forbidden"
    }
    for fault in faults:
        path = fault["loc"]
        if fault["type"] == "value_error" and path[-1:] == ("[key]",):
            path = path[:-1]
        if fault["type"] == "extra_forbidden":
            known = list(_owner(model, path).model_fields)
            yield document.place(*path), _misplaced(model, path) or unknown_key(str(path[-1]), known)
        elif fault["type"] != "missing":
            yield document.place(*path), _wrong_value(model, fault)
        elif path not in mistyped:  # one slip of the hand is one fault
            key = str(path[-1])
            yield (document.place(*path[:-1]), missing_key(key, _owner(model, path).model_fields[key].description))


def _misplaced(model: type[Strict], path: KeyPath) -> str:
    """For a key that stands at the top and belongs in a section, or the other way round."""
    key = str(path[-1])
    for name, field in model.model_fields.items():
        if isinstance(section := field.annotation, type) and issubclass(section, Strict):
            if len(path) == 1 and key in section.model_fields:
                return f"unknown key {quoted(key)} here. Move it under {name}."
            if path[:-1] == (name,) and key in model.model_fields:
                return f"unknown key {quoted(key)} here. Move it out of {name}, to the top level."
    return ""


def _wrong_value(model: type[Strict], fault: ErrorDetails) -> str:
    context = fault.get("ctx", {})
    found = f"found {described(fault['input'])}"
    match fault["type"]:
        case "value_error":
            return str(context["error"])
        case "too_short":
            return f"found {context['actual_length']} entries, expected at least {context['min_length']}."
        case "too_long":
            return too_many_entries(context["max_length"])
        case "list_type":
            return f"{found}, expected a list, such as [a, b]."
        case "dict_type":
            return f"{found}, expected {Strict.expected}."
        case "model_type":
            return f"{found}, expected {_owner(model, (*fault['loc'], 'any key')).expected}."
    return f"{found}. {fault['msg']}."


def _owner(model: type[Strict], path: KeyPath) -> type[Strict]:
    """The model that holds the last key of the path."""
    steps = list(path[:-1])
    while steps:
        annotation: Any = model.model_fields[str(steps.pop(0))].annotation
        while not (isinstance(annotation, type) and issubclass(annotation, Strict)):
            if getattr(annotation, "__origin__", None) in (list, dict):
                steps.pop(0)
            annotation = [inner for inner in get_args(annotation) if inner is not type(None)][-1]
        model = annotation
    return model
