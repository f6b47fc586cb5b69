"""The words that are known to name nobody. A copy without names keeps a user's text only if it is made of them.

No word here is a maker, a model, a product or a first name, which rules out such as meta, flash, mini, mark and bill.
"""

import re
import unicodedata

from scorecard.base import units
from scorecard.plan.models.fields import folded

_MEASURES = """
latency latencies duration time times runtime elapsed wait delay ttft tpot throughput speed cost costs price spend spent
budget token tokens length words characters size steps turns calls retries attempts requests memory error errors
ms msec s sec secs second seconds minute minutes hour hours day days month usd eur gbp cents dollars percent pct
"""
_VERDICTS = """
success successes successful succeeded pass passed passes passing fail failed fails failure failures errored ok okay
correct incorrect correctness wrong right valid invalid validity solved resolved exact match matches partial timeout
accuracy acc precision recall f1 em auc bleu rouge loss reward score scores rating grade grades graded grader judge
judged verdict result results outcome quality tone style relevance relevancy faithfulness groundedness grounded
coherence fluency helpfulness helpful completeness complete completion conciseness clarity politeness consistency
reliability robustness safety safe unsafe harm harmful toxicity toxic bias fairness hallucination hallucinations
refusal refusals refused leak leaks pii similarity overlap citation citations factuality win wins tie ties preference
adherence following compliance efficiency performance value values stability coverage confidence satisfaction
readability sentiment escalation resolution injection jailbreak rubric mrr ndcg wer cer rmse state status
"""
_FIGURES = """
rate ratio share fraction average avg mean median min minimum maximum total sum count num number overall worst best
norm normalized weighted weight weights headroom margin limit limits threshold tail first last end e2e per each
input inputs output outputs cached cache prompt prompts response responses answer answers request call reasoning
structured structure format formatted schema json xml sql tool tools calling function use usage streaming vision
instruction instructions context retrieval image images audio text message messages code
"""
_PRIORITIES = """
baseline default balanced balance equal even priority priorities focus focused heavy sensitive only mostly cheap cheaper
cheapest fast faster fastest slow slower quick strict lenient conservative cautious thrift economy prefer favour favor
product finance engineering legal security privacy risk operations ops support sales marketing research design
management team teams business customer customers user users stakeholders human people expert
procurement enterprise premium free saver lowest highest
"""
_STUDIES = """
task tasks case cases test tests trial trials run runs sample samples example examples item items question questions
problem problems study evaluation eval benchmark model models candidate candidates incumbent option metric metrics
scenario slice group category type kind class topic domain subject source origin channel region country language lang
locale difficulty complexity level tier segment severity intent split dataset data set version draft final fictional
check checks review audit licence license contract policy approval manual sign off lint unit regression smoke
choose choice select selection compare comparison switch keep replace ticket tickets triage routing classification
extraction summary summaries summarization summarisation translation search writing coding math maths assistant agent
bot chat email document documents billing refund refunds account payment shipping order orders technical general
managed api self hosted private public cloud prem premises local device edge internal external production
llm placeholder returns cancellation complaint complaints login adversarial multilingual flexible extract vpc saas
"""
_DEGREES = """
easy medium hard simple complex low normal high critical urgent short long small large big good bad fine new old other
more less most least higher lower better worse true false yes no none unknown all any some single multi multiple
a an the and or not of for to in on at by with without from as is are be do does we our which what should can enough
than over under above below up out vs
"""
_LANGUAGES = """
english german french spanish italian portuguese dutch polish russian turkish arabic hindi chinese japanese korean
erfolg bestanden qualität kosten latenz dauer fehler sprache leicht mittel schwer qualité coût succès calidad costo
"""
_WITHOUT_SPACES = "成功 通过 失败 错误 质量 成本 费用 延迟 耗时 准确 优先 得分 平均 语言 难度 简单 困难 率"
_LANGUAGE_CODES = "ar bg cs da de el en es fa fi fr he hi hu id it ja ko nb nl no pl pt ro ru sk sv th tr uk vi zh"
_COUNTRIES = "AT AU BE BR CA CH CN DE ES FR GB IN IT JP KR MX NL PT TW US"

_PLAIN = frozenset(f"{_MEASURES} {_VERDICTS} {_FIGURES} {_PRIORITIES} {_STUDIES} {_DEGREES} {_LANGUAGES}".split())
_OF_MEASURES = frozenset(_MEASURES.split())
_WORD = re.compile(r"f1\b|e2e|[pv]?[0-9]+(?:\.[0-9]+)?|[^\W\d_]+|[^\s\w()\[\]/:,.?!'%$@^+&=<>-]|[^\W_]")
# 70 may be a limit, but 4.1 and 405 are models.
_SMALL_NUMBER = re.compile(r"v?[0-9]{1,2}|100|p[0-9]{1,3}(\.[0-9]{1,2})?")
_RUN_TOGETHER = re.compile(f"({'|'.join(_WITHOUT_SPACES.split())})+")
_LOCALE = re.compile(f"(?i)({'|'.join(_LANGUAGE_CODES.split())})([-_]({'|'.join(_COUNTRIES.split())}))?")


def words_in(text: str) -> list[str]:
    """A sign that is no ordinary punctuation counts as a word."""
    return _WORD.findall(folded(re.sub("(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))))


def is_plain(text: str) -> bool:
    if _LOCALE.fullmatch(text) or units.is_known(text):
        return True
    words = set(words_in(text))
    if not words.isdisjoint(_OF_MEASURES):  # beside no measure, Max is a person
        words.discard("max")
    return all(_SMALL_NUMBER.fullmatch(word) or _RUN_TOGETHER.fullmatch(word) for word in words - _PLAIN)
