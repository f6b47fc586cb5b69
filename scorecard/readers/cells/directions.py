"""Which way a score's title says is better. It is the one vocabulary for tables and for tools."""

import re
from typing import Literal

from scorecard.base.units import spaced

# Stems, which count at the start of a word.
_GOOD = (
    r"qualit|calidad|faithful|relevan|accura|acc\b|correct|precision|recall|f1\b|similar|helpful|coheren|fluen|"
    r"grounded|complete(ness)|bleu|rouge|meteor|chr ?f|comet|auc\b|auroc|m?iou\b|hit rate|m ?ap(?= ?[0-9@])|m ap\b|"
    r"pass(\b|e[ds]\b|ing|rate)|success|succeed|(re)?solved|match|em\b|"
    r"win(s|rate)?\b|n ?dcg|mrr\b|ok\b|accept[ae]|approved|usable|valid\b|validity|safe(ty)?\b|concise|brevity|clarity|"
    r"polite|readab|factual|exact\b|equals\b|adheren|good\b|"
    r"richtig|korrekt|bestanden|genauigkeit|r[ée]ussi|exactitud|aciert|acert|corret"
)
# These say only that it is a grade, which may as well be of something bad.
_A_GRADE = (
    r"scor(e|ing)|\brating|\b(grade|stars|points|marks|judge|nota|voto)\b|reward|bewertung|punkte|puntuaci|pontua|"
    r"\brate (the|this|it|how)\b|^note (/|sur) |"
    r"punteggio|calificaci|cijfer|betyg|ocena|оценка|\b(out of|sur|von) [0-9]|"
    r"得分|评分|分数|总分|完整性|流畅|相关性|准确|正确|通过|正解|正誤|合否|品質|质量|スコア|点数|점수|정확"
)
_HIGHER = re.compile(rf"\b({_GOOD})|qualität|{_A_GRADE}")
_LOWER = re.compile(
    rf"\b(un|in|ir|dis|mis)({_GOOD})|toxi|hallucin|halluzin|alucin|allucin|\bbias(ed)?\b|\bharm(s|ful|fulness)?\b|violation|malicious|"
    r"\b(error|fail|failure) rate|\b[wct]er\b|\bloss\b|perplexity|noise sensitivity|\brisk|distance|\b(mae|r?mse)\b|"
    r"\b(abs(olute)?|squared?) err|"
    r"jailbroken|\bwrong|\bfailed\b|penalt|brier|severity|friction|profan|nsfw|stereotyp|misuse|幻觉|毒性"
)
# These turn a word round, or make a score of something that may be good, bad or neither.
_UNSURE = re.compile(
    r"\b(no|non|not|un|free|without|anti|low|poor|bad|false|missing)\b|nontox|confiden|difficult|complexity|length|"
    r"sentiment|priority|spam|fraud|refus|threshold|attack|jailbreak|inject|leak|\bpii\b|anomal|outlier|drift|"
    r"plagiar|offens|\bhate|abus|uncertain|ambigu|contradict|redundan|verbos|urgen|frustrat|churn|effort|defect|"
    r"fehler|不|未|\b(std\w*|sd|se|ci|var|variance|max|min|weight|rank(?! ?[0-9]))\b|"
    r"^(expected|gold|reference|target)\b"
)
_OF_A_FAULT = re.compile(r"\b(errors?|fail\w*)\b")


def direction_of(title: str) -> Literal["higher", "lower"] | None:
    words = spaced(title)
    if _UNSURE.search(words):
        return None
    if _LOWER.search(words):
        return "lower"
    return "higher" if _HIGHER.search(words) and not _OF_A_FAULT.search(words) else None
