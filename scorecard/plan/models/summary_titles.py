"""What the title of a summary's column, or the name of its metric, says that the figure is."""

import re

from scorecard.base.notices.questions import RUN_TOTAL
from scorecard.base.quantity import kind_called
from scorecard.base.units import spaced
from scorecard.plan.models.answers import Answers

MEAN = "mean"
_PERCENTILE = re.compile(r"\bp ?([0-9]{2,3})\b|\b([0-9]{2}) ?(?:th )?(?:percentile|pctl)\b")
_OTHER_STATISTICS = {
    "p50": re.compile(r"\bmedian\b|中位"),
    "percentile": re.compile(r"\b(percentile|quantile)\b"),
    "maximum": re.compile(r"\b(max|maximum|worst|peak|slowest)\b"),
    "minimum": re.compile(r"^min\b|\b(minimum|fastest)\b"),  # at the end, min is a unit
    MEAN: re.compile(r"\b(mean|avg|average|mittelwert|durchschnitt\w*|moyenne|promedio|per(?! run))\b|平均"),
}
_TOTAL = re.compile(r"\b(totals?|sum|summed|cumulative|gesamt\w*|summe)\b|总|合计|合計")
_OVERALL = re.compile(r"\b(score|rate|accuracy)\b")  # a total score is seldom a sum over cases
_COUNTS_CASES = re.compile(
    r"\b(success\w*|pass(es|ed)?|accuracy|acc|correct|(re)?solved|exact match|em|ok|valid|rate|"
    r"errors?|errored|fail(s|ed|ures?)?|timeouts?|refusals?)\b"
)
# Shares of something other than the cases.
_COUNTS_NO_CASES = re.compile(
    r"\b(precision|recall|f ?1|auc|auroc|bleu|rouge\w*|macro|balanced|weighted|per|cache|tokens?|word|character)\b"
)


def statistic_called(text: str) -> str | None:
    """Such as p95, maximum or mean."""
    if found := _PERCENTILE.search(words := spaced(text)):
        return f"p{found[1] or found[2]}"
    return next((name for name, pattern in _OTHER_STATISTICS.items() if pattern.search(words)), None)


def is_called_a_total(text: str) -> bool:
    return bool(_TOTAL.search(words := spaced(text))) and not (statistic_called(text) or _OVERALL.search(words))


def said_of_total(title: str, answers: Answers) -> str | None:
    """An answer for all columns holds only for those that are called a total."""
    return answers.to(RUN_TOTAL, title) if is_called_a_total(title) else answers.about(RUN_TOTAL, title)


def is_called_a_pass_rate(*texts: str) -> bool:
    """One of a figure's names must say so, and none may say otherwise."""
    if any(kind_called(each) in ("money", "duration") or _COUNTS_NO_CASES.search(spaced(each)) for each in texts):
        return False
    return any(_COUNTS_CASES.search(spaced(each)) for each in texts)
