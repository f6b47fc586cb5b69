"""What a title says of a score: which way is better, and on what scale."""

import re

from scorecard.base.units import words_of
from scorecard.metrics.metric import Better

_HIGHER = re.compile(
    r"score|qualit|calidad|faithful|relevan|accura|\bacc\b|\bcorrect|precision|recall|\bf1\b|similar|helpful|coheren|"
    r"fluen|grounded|complete(ness)|\brating|\bgrade\b|reward|bleu|rouge|meteor|\bpass|success|succeed|solved|\bmatch|"
    r"\bem\b|\bwin|\bstars\b|\bpoints\b|\bmarks\b|\bjudge\b|ndcg|\bmrr\b|bewertung|punkte|richtig|korrekt|bestanden|"
    r"resolved|\bnota\b|calificaci|\bvoto\b|cijfer|betyg|ocena|оценка|品質|质量|점수|정확|\b(out of|sur|von) [0-9]|"
    r"\bok\b|accepta|accepted|approved|usable|正誤|合否|"
    r"genauigkeit|r[ée]ussi|exactitud|puntuaci|pontua|aciert|acert|punteggio|得分|评分|分数|准确|正确|通过|正解|スコア|点数"
)
_LOWER = re.compile(
    r"toxi|hallucin|halluzin|\bbias(ed)?\b|\bharm(s|ful|fulness)?\b|unsafe|violation|"
    r"\berror rate|\bfail(ure)? rate|\b[wc]er\b|"
    r"\bloss\b|perplexity|noise sensitivity|\brisk|distance|\b(mae|r?mse)\b|incorrect|irrelevan|unfaithful|inaccura|"
    r"\bwrong|\bfailed\b|penalt|幻觉|毒性"
)
# These turn a word round, or make a score of something that is neither good nor bad.
_UNSURE = re.compile(
    r"\b(no|non|not|un|free|without|anti)\b|nontox|confiden|difficult|complexity|length|sentiment|priority|spam|fraud|"
    r"refus|threshold|\b(std\w*|sd|se|ci|var|variance|max|min|weight|expected|gold|reference|target)\b"
)
_SCALE = re.compile(
    r"(?<![0-9.])(?:(?P<low>[01])[ _]?(?:-|–|~|〜|\.\.|to|bis|à|a)[ _]?|(?:/|out[ _]of|von|sur|sobre)[ _]?)"
    r"(?P<high>[3-7]|10|20|100)(?![0-9a-z])"
)
_OF_A_RATE = re.compile(r"\brate\b|accura|\bacc\b|percent|\bpct\b|pass 1|genauigkeit|exactitud|准确率|通过率")


def direction_of(title: str) -> Better | None:
    words = " ".join(words_of(title))
    if _UNSURE.search(words):
        return None
    return "lower" if _LOWER.search(words) else "higher" if _HIGHER.search(words) else None


def scale_in(title: str) -> tuple[int, int] | None:
    """`Rating (1-5)`, `score_0_to_100` or `Mark /20`."""
    found = _SCALE.search(title.lower())
    return (int(found["low"] or 0), int(found["high"])) if found else None


def names_a_rate(title: str) -> bool:
    """Whose figures up to 100 are percentages."""
    return bool(_OF_A_RATE.search(" ".join(words_of(title))))
