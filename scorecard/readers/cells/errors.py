"""What the cells of a column of errors say: no error, a timeout, or another of the provider's."""

import re
from typing import Any

import pandas as pd

from scorecard.readers.cells import titles
from scorecard.readers.cells.texts import NO_VALUE, converted
from scorecard.readers.table import title_stem

# In an error column: nobody knows whether this trial errored.
NOT_RECORDED = "(not recorded)"
TIMEOUT = (
    r"(?i)(?:time[- _]?out|timed[- _]?out)(?!\W*(?:param|argument|value|setting|must))"
    r"|deadline[- _]?exceeded|time limit"
    r"|(?:^|(?:http|status|code|error)[ :=]+)(?:408|504)\b|zeitüberschreitung|超时"
)
_NO_ERROR = NO_VALUE | {
    NOT_RECORDED,
    "false",
    "no",
    "n",
    "[]",
    "{}",
    "-",
    "--",
    "–",
    "—",
    "nein",
    "无",
    "无错误",
    "なし",
}
_SAYS_SO = re.compile(
    r"0([.,]0*)?|2\d\d([.,]0)?( ok)?|(http )?200 ok|ok(ay)?|nil|undefined|success(ful)?|succeeded|completed?|n\.a\.?"
    r"|(no|keine?|aucune?|sin)[ _-]?(errors?|issues?|problems?|exceptions?|failures?|fehler|erreurs?)"
    r"( (found|detected|reported|occurred))?\.?|(none|nothing) (found|detected|reported)\.?"
)
_OF_A_PROVIDER = re.compile(
    r"(?i)rate.?limit|too many requests|quota|overload|http|connection|econn|unavailable|bad gateway|throttl"
    r"|(api|server|provider|network|service|status).?(error|exception)|^\W*(error\W*(code\W*)?)?[45]\d\d\b"
    r"|^(error|errored|exception)$"
)
_RATE_LIMIT = re.compile(r"(?i)rate.?limit|too many requests|throttl|^\W*(error\W*(code\W*)?|http\W*)?429\b")
_OF_A_FAILURE = re.compile(r"(?i)error|exception|fail|fehler|错误|^(true|yes|y|x|-?[0-9]+(\.0)?)$")
_SOUNDS_GOOD = re.compile(r"(?i)\b(ok|good|fine|clean|clear|done|valid|normal|healthy|pass(ed)?|finished|gut)\b|[✓✔✅]")
_YES = re.compile(r"(?i)1([.,]0*)?|true|t|yes|y|x|ja|wahr|[✓✔✅是]")


def is_error(cell: str) -> bool:
    text = cell.strip().lower()
    return text not in _NO_ERROR and not _SAYS_SO.fullmatch(text)


def is_timeout(error: str) -> bool:
    return bool(re.search(TIMEOUT, error))


def is_of_a_provider(error: str) -> bool:
    """And so no explanation of a wrong answer."""
    return is_timeout(error) or bool(_OF_A_PROVIDER.search(error))


def is_a_failed_test(error: str) -> bool:
    return bool(re.search(r"(?i)assertion ?(error|fail)", error))


def names_a_failure(error: str) -> bool:
    return is_of_a_provider(error) or bool(_OF_A_FAILURE.search(error))


def kind_of_error(error: str) -> str:
    """In place of its message, which may quote a prompt or a key. It reads back as the same kind."""
    if not error or is_timeout(error):
        return error and "timeout"
    return "rate limit" if _RATE_LIMIT.search(error) else "error"


def sounds_good(error: str) -> bool:
    return bool(_SOUNDS_GOOD.search(error))


def as_errors(title: str, cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """Each trial's error, or empty text where it has none."""
    is_a_flag = title_stem(title) in titles.TIMED_OUT

    def error(cell: str) -> str:
        text = cell.strip() if is_error(cell) else ""
        return "timeout" if is_a_flag and _YES.fullmatch(text) else text

    return converted(cells, error)


def as_likely_errors(title: str, cells: "pd.Series[Any]", *, is_said: bool) -> "pd.Series[Any]":
    """The same for a column that only its title suggests, or an answer says, holds errors."""
    errors = as_errors(title, cells)
    if title_stem(title) not in titles.ERROR:
        counts = names_a_failure if is_said else is_of_a_provider
        return converted(errors, lambda text: text if counts(text) and not _is_a_setting(title, text) else "")
    texts = errors.cat.categories
    if any(map(is_a_failed_test, texts)) and any(map(is_of_a_provider, texts)):  # the rest explain wrong answers
        return converted(errors, lambda text: text if is_of_a_provider(text) and not is_a_failed_test(text) else "")
    is_a_measure = texts.str.fullmatch(r"-?[0-9]*[.,][0-9]*[1-9][0-9]*(e-?[0-9]+)?").any()
    return converted(errors, lambda text: "" if is_a_measure else text)


def _is_a_setting(title: str, text: str) -> bool:
    """Under `timeout`, 500 is the limit and no status."""
    return title_stem(title) in titles.TIMED_OUT and text[:1].isdigit()
