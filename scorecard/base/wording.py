"""Small pieces of English that messages, reasons and reports share."""

import difflib
from collections.abc import Iterable, Mapping, Sequence

_QUOTED_LENGTH = 80


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def series(items: Sequence[str], most: int = 6, last: str = "and") -> str:
    """`a, b and c`. A list longer than `most` ends in a count of the rest."""
    shown = list(items)
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"]
    if len(shown) <= 1:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def whose_trials(counts: Mapping[str, int]) -> str:
    """`3 of a and 1 of b`, or only the name where there is one."""
    most_first = sorted(counts, key=lambda name: (-counts[name], name))
    return most_first[0] if len(counts) == 1 else series([f"{counts[name]:,} of {name}" for name in most_first], most=4)


def clauses(items: Sequence[str], most: int) -> str:
    """`a; b; and others`, for items that hold commas themselves."""
    return "; ".join(items[:most]) + ("; and others" if len(items) > most else "")


def printable(text: str) -> str:
    """The text with escapes for what a terminal would obey or hide."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs().splitlines()))


def quoted(text: str) -> str:
    cut = text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "..."
    return f'"{printable(cut)}"'


def near_match(typed: str, known: Iterable[str]) -> str | None:
    folded = {name.casefold(): name for name in known}
    wanted = typed[:200].casefold().strip()
    # 0.55 is just low enough to take "maks" for "max".
    matches = difflib.get_close_matches(wanted, folded, n=1, cutoff=0.55)
    return folded[matches[0]] if matches else None


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence to append, or nothing."""
    return f" Did you mean {quoted(match)}?" if (match := near_match(typed, known)) else ""


def suggestion(typed: str, known: Sequence[str], what: str) -> str:
    """What to write in place of an unknown name: the near match, or else the choices."""
    if hint := did_you_mean(typed, known):
        return hint.lstrip()
    if not known:
        return f"There are no {what}."
    return f"The {what} are {series([quoted(name) for name in known], most=20)}."


def no_such(noun: str, typed: str, known: Sequence[str]) -> str:
    return f"there is no {noun} {quoted(typed)}. {suggestion(typed, known, f'{noun}s')}"
