"""Units in cells and in column titles: `85%`, `$0.012`, `1.2 s`, `Latency (ms)`."""

import re
from collections.abc import Collection
from decimal import Decimal

from scorecard.study.wording import series

PERCENT = "%"
MILLISECONDS = {"µs": Decimal("0.001"), "ms": Decimal(1), "s": Decimal(1000), "min": Decimal(60_000)}
_SPELLINGS = {
    "µs": "µs μs us",
    "ms": "ms msec millis millisecond milliseconds 毫秒",
    "s": "s sec secs second seconds 秒",
    "min": "min mins minute minutes",
    PERCENT: "% ％ pct percent",  # noqa: RUF001
    "USD": "usd $ us$",
    "EUR": "eur €",
    "GBP": "gbp £",
    "¥": "¥",
    "cents": "¢ cent cents",
    "tokens": "tokens token",
}
CURRENCIES = ("USD", "EUR", "GBP", "¥", "cents")
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_WITH_UNIT = re.compile(
    r"([-+]?)([^-+0-9.,\s]{0,3})\s?([-+]?[0-9.,](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?)\s?(\D{0,12})"
)


def named(spelling: str | None) -> str | None:
    """Our name for a unit as a plan spells it. One that we do not know stays as it is."""
    return _UNITS.get(spelling.lower(), spelling) if spelling else None


def split(text: str) -> tuple[str, str | None]:
    """The number and its unit, or the text as it is and None."""
    if match := _WITH_UNIT.fullmatch(text):
        sign, before, number, after = match.groups()
        unit = _UNITS.get((before + after).lower())
        if unit and not (before and (after or unit not in CURRENCIES)):
            return sign + number, unit
    return text, None


def split_title(title: str) -> tuple[str, str | None]:
    """`Latency (ms)` is `latency` in ms. `tokens_per_s` and `latency_min` have no unit."""
    words = re.findall(r"[^\W_]+|[%$€£¥¢/]", re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower())
    unit = _UNITS.get(words[-1]) if words and words[-2:-1] not in (["per"], ["/"]) else None
    if unit is None or unit == "tokens" or words[-1] in ("min", "us") or words == ["s"]:
        return "".join(words), None
    return "".join(words[:-2] if words[-2:-1] == ["in"] else words[:-1]), unit


def factor(unit: str, target: str | None) -> Decimal:
    """What a number in that unit is multiplied by, in a column that is read in `target`."""
    if unit == target or (target is None and unit in ("USD", "tokens")):
        return Decimal(1)
    if unit == PERCENT and target is None:
        return Decimal("0.01")
    if unit in MILLISECONDS and target in MILLISECONDS:
        return MILLISECONDS[unit] / MILLISECONDS[target]
    if target is None:
        wanted = "ms" if unit in MILLISECONDS else unit
        raise ValueError(
            f"but nothing says in which unit this column is read. End its title in ({wanted}), or give its metric "
            f"unit: {wanted}."
        )
    raise ValueError(f"but this column is read in {target}. Convert the cell.")


def doubt_about_bare_numbers(units: Collection[str], target: str | None, in_title: str | None) -> str | None:
    """Why a number without a unit cannot be read beside cells with these units, if it cannot."""
    unchanged = {target} if target else {"USD", "tokens"}
    if (target and in_title == target) or unchanged.issuperset(units):
        return None
    return f"without a unit, but other cells of this column are in {series(sorted(units))}. Add its unit."
