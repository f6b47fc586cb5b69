"""Units in cells and in titles, and converting between them: `85%`, `$0.012`, `1.2 s`, `Latency (ms)`."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal

from scorecard.base.wording import series

Rates = Mapping[str, float]  # US dollars for one unit of each currency

PERCENT = "%"
TOKENS = "tokens"
MILLISECONDS = {
    "ns": Decimal("0.000001"),
    "µs": Decimal("0.001"),
    "ms": Decimal(1),
    "s": Decimal(1000),
    "min": Decimal(60_000),
    "h": Decimal(3_600_000),
}
_MONEY = {
    "USD": "usd $ us$ dollar dollars 美元",
    "EUR": "eur € euro euros",
    "GBP": "gbp £",
    "CNY": "cny rmb yuan 元",
    "JPY": "jpy yen 円",
    "INR": "inr ₹",
    "KRW": "krw ₩",
    "¥": "¥ ￥",  # yen or yuan
    "cents": "¢ cent cents",
}
_DOLLARS = {"AUD": "a$ au$", "BRL": "r$", "CAD": "c$ ca$", "HKD": "hk$", "MXN": "mx$", "NZD": "nz$", "SGD": "s$"}
# Some of these are words too, so they count only in a title that is about money, or in brackets.
_CODES = """
AED ARS AUD BRL CAD CHF CLP COP CZK DKK EGP HKD HUF IDR ILS MXN MYR NGN NOK NZD PHP PLN RON RUB SAR SEK SGD THB TRY
TWD UAH VND ZAR
""".split()  # noqa: SIM905
_MONEY |= {code: f"{code.lower()} {_DOLLARS.get(code, '')}" for code in _CODES}
_SPELLINGS = {
    "ns": "ns nanos nanosecond nanoseconds",
    "µs": "µs μs us usec micros microsecond microseconds",
    "ms": "ms msec msecs millis millisec millisecs millisecond milliseconds millisekunden 毫秒",
    "s": "s sec secs second seconds sek sekunden secondes seg segundos 秒",
    "min": "min mins minute minutes minuten 分钟",
    "h": "h hr hrs hour hours stunden",
    PERCENT: "% ％ pct percent percentage prozent",  # noqa: RUF001
    TOKENS: "tokens token",
} | _MONEY
CURRENCIES = tuple(_MONEY)
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_WITH_UNIT = re.compile(
    r"([-+]?)([^-+0-9.,\s]{0,3})\s?([-+]?[0-9.,](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?)\s?(\D{0,12})"
)
_ALSO_WORDS = frozenset(("min", "us", "h", "hr", "hour", "minute", "ns"))  # a minimum, a country, a time of day
_ABOUT_TIME = re.compile(r"laten|duration|elapsed|time|ttft|dauer|zeit|durée|tiempo|延迟|耗时")
_ABOUT_MONEY = re.compile(r"cost|price|spend|kosten|coût|custo|成本|费用|^\$ ?(/|per )")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"\b(?:[acrs]|au|ca|hk|mx|nz)\$|[^\W_]+|[%％$€£¥¢₹₩/]")  # noqa: RUF001
_PER = re.compile(r" ?/ ?| per ")
_ASIDES = re.compile(r"(?<=\S) ?\(.*\)| of .*|^us (?=\w)")


def named(spelling: str | None) -> str | None:
    """Our name for a unit as a plan spells it: `ms` for `msec`, `ms (p95)` and `ms/token`. An unknown one stays."""
    if not spelling:
        return None
    return _UNITS.get(_ASIDES.sub("", _PER.split(spelling)[0].lower()).strip(" ."), spelling)


def per_time(spelling: str | None) -> str | None:
    """The `s` of `tokens/s`."""
    unit = named(_PER.split(spelling or "", 1)[-1]) if _PER.search(spelling or "") else None
    return unit if unit in MILLISECONDS else None


def split(text: str) -> tuple[str, str | None]:
    """The number and its unit, or the text as it is and None."""
    if match := _WITH_UNIT.fullmatch(text):
        sign, before, number, after = match.groups()
        unit = _UNITS.get((before + after).lower())
        if unit and not (before and (after or unit not in CURRENCIES)):
            return sign + number, unit
    return text, None


def words_of(title: str) -> list[str]:
    return _WORD.findall(_HUMP.sub(" ", title).lower())


def spaced(title: str) -> str:
    """`costPerCall` is `cost per call`, for a pattern to search."""
    return " ".join(words_of(title))


def split_title(title: str) -> tuple[str, str | None]:
    """`Latency (ms)` is `latency` in ms. `tokens_per_s`, `over_30_s` and `Attempt(s)` have no unit."""
    words = words_of(title)
    for at in reversed(range(len(words))):
        if unit := _unit_at(title, words, at):
            before = words[: at - 1] if words[:at][-1:] == ["in"] else words[:at]
            return "".join([*before, *words[at + 1 :]]), unit
    return "".join(words), None


def _unit_at(title: str, words: list[str], at: int) -> str | None:
    word, before = words[at], words[at - 1] if at else ""
    unit, is_about_time = _UNITS.get(word), bool(_ABOUT_TIME.search(title.lower()))
    if word == "sek" and "SEK" not in title and not _ABOUT_MONEY.search(title.lower()):
        unit = "s"  # Sekunden, and no kronor
    if before == "/" and unit in MILLISECONDS and _ABOUT_TIME.search("".join(words[:at][-2:])):
        return unit  # as physicists write it: Latency / s
    if unit in (None, TOKENS) or before in ("per", "/") or (before.isdigit() and not is_about_time) or words == ["s"]:
        return None
    if word == "s" and not is_about_time and re.search(r"(?i)[a-z](\(s\)|['’]s)", title):
        return None
    if before == "in" or re.search(rf"(?i)[(\[] ?{re.escape(word)}\.? ?[)\]]", title):
        return unit
    if word in _ALSO_WORDS:
        return None
    # Inside a title, it must fit what the title is about: ms_marco is a data set.
    fits = is_about_time and word != "second" if unit in MILLISECONDS else bool(_ABOUT_MONEY.search(title.lower()))
    is_last = at == len(words) - 1 and word.upper() not in _CODES
    return unit if is_last or word == "seconds" or (fits and unit != PERCENT) else None


def of_title(title: str) -> str | None:
    return split_title(title)[1]


def perhaps_of_title(title: str) -> str | None:
    """`latency_min` may be in minutes, or be a minimum."""
    last = "".join(words_of(title)[-1:])
    return _UNITS[last] if last in _ALSO_WORDS else None


def is_known(unit: str | None) -> bool:
    return unit in _SPELLINGS


def is_a_word(spelling: str) -> bool:
    """Other text under `unit` is only a label."""
    return bool(re.fullmatch(r"[\w$€£%.' -]+", spelling))


def factor(unit: str, target: str | None, rates: Rates | None = None) -> Decimal | None:
    """What a number in that unit is multiplied by, to be in `target`. None where nothing says."""
    if unit == target or (target is None and unit in ("USD", TOKENS)):
        return Decimal(1)
    if unit == PERCENT and target is None:
        return Decimal("0.01")
    if unit in MILLISECONDS and target in MILLISECONDS:
        return MILLISECONDS[unit] / MILLISECONDS[target]
    dollars = {"USD": 1.0, "cents": 0.01, **(rates or {})}
    if unit in dollars and target in dollars:
        return Decimal(repr(dollars[unit])) / Decimal(repr(dollars[target]))
    return None


def why_not_converted(unit: str, target: str | None) -> str:
    if target is not None:
        return f"but this column is read in {target}. Convert the cell."
    wanted = "ms" if unit in MILLISECONDS else unit
    fix = f"End its title in ({wanted}), or give its metric unit: {wanted}."
    return f"but nothing says in which unit this column is read. {fix}"


def doubt_about_bare_numbers(units: Collection[str], target: str | None) -> str | None:
    """Why a number cannot be read beside cells with these units, where its title gives it none."""
    if ({target} if target else {"USD", TOKENS}).issuperset(units):
        return None
    return f"without a unit, but other cells of this column are in {series(sorted(units))}. Add its unit."
