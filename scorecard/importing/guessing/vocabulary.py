"""What people call their columns, likeliest first, in lower case and without spaces, dashes or a unit."""

import re
from collections import Counter
from collections.abc import Collection

from scorecard.base import columns, units
from scorecard.base.errors import refusal
from scorecard.base.units import spaced
from scorecard.base.wording import quoted
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.titles import ERROR, TRIAL, names_a_measure, words
from scorecard.readers.cells.totals import is_label
from scorecard.readers.table import Table, title_key

CANDIDATE = words(
    "candidate candidateid model modelname modelid llm system agent modell modèle modele modelo modello "
    "模型 モデル 모델 модель modellname 模型名 模型名称 モデル名 모델명 "
    "llmname modelused modelversion modellabel modelvariant modelundertest aimodel provider $column"
)
# A title need only hold one of these.
SETTING = words("model provider prompt template variant strategy config setting temp topp effort version quantization")
CASE_ID = words(
    "case caseid testcase testcaseid testid taskid sampleid exampleid questionid itemid ticketid docid problemid "
    "instanceid"
)
CASE = CASE_ID + words(
    "test sample example item ticket problem scenario fall testfall cas caso 用例 id task question input "
    "userinput query prompt description frage pregunta pergunta domanda 質問 问题 题目"
)
CASE_GROUP = words("task dataset suite benchmark subject")
INPUT = words("inputdigest input question")
SUCCESS = words(
    "tasksuccess success succeeded successful passed pass pass/fail correct iscorrect solved issolved resolved ok "
    "ismatch bestanden erfolg richtig korrekt réussi réussite succès correcto correcta acierto éxito aprobado correto "
    "acertou corretto superato geslaagd 通过 成功 正确 正解 正誤 合格 合否 정답여부"
)
SCORE = words(
    "reward grade verdict result outcome score accuracy acc exactmatch quality rating judge judgescore f1 status"
)
LATENCY = words(
    "latency endtoendlatency e2elatency totallatency responsetime duration elapsed elapsedtime totaltime runtime "
    "walltime latenz dauer antwortzeit latence durée latencia duración 延迟 耗时 "
    "响应时间 応答時間"
)
# Where no column is called any of those, and only with a unit.
TIME = words(
    "inferencetime inference generationtime gentime processingtime timetaken requesttime querytime executiontime "
    "time zeit temps tiempo tempo 時間 时间"
)
COST = words("cost totalcost costperrequest costpercall price spend kosten coût costo coste custo 成本 费用")
# These may hold the model's answer or the call's fate, so only words such as `pass` make them success.
VAGUE = words("verdict result outcome status")
TEXTS = words("input output reason prompt question response answer completion explanation messages traj gentext")
NOT_QUITE_WRONG = (
    *words("p partial partially partly teilweise △ error timeout"),
    "partially correct",
    "partly correct",
)  # and yet no success
NOT_RUN = re.compile(
    r"(?i)blocked|skip(ped)?|(not|no|un)[ _-]?(run|tested|executed|graded|rated|started)|pending|tbd|to ?do|deferred|"
    r"nicht getestet|blockiert|non testé|bloqué|bloqueado|no ejecutado|未执行|未测试|阻塞|未実施"
)
GRADES = dict.fromkeys(
    words("c correct y t good success ok ✓ ✔ ✅ wahr vrai ja oui sí si sim richtig 是 通过 正确 ○ + да tak はい 예"),
    1,
) | dict.fromkeys(
    NOT_QUITE_WRONG
    + words("i incorrect wrong n f bad failure ✗ ✘ ❌ falsch faux nein non não nee 否 失败 错误 ×")
    + words("missed ng - нет nie いいえ 아니오"),
    0,
)

# Cells that say by themselves which way is good, under any title.
PRAISE = re.compile(r"(?i)pass(ed)?|(in)?correct|good|richtig|通过|正确|[✓✔✅]|[CPI]")
MODEL_NAME = re.compile(
    r"(?i)gpt|claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|sonnet|opus|haiku|grok|\bphi\b|\bo[134]\b|"
    r"\bmodel+[ _-]?\w\b|baseline|\bours\b|fine-?tuned|"
    r"\b[0-9.]+b\b|[a-z][-_ ](large|medium|small|mini|nano|pro|flash)\b|[a-z0-9]-(base|tiny|turbo|instruct)\b|"
    r"\b(\w+-)?(distil|modern|de|ro|al|cam[ea]m)?berta?\b|whisper|wav2vec|resnet|yolo|xgboost|lightgbm|\bglm|kimi"
)
# Parts of one candidate's work or of its figures, which come in pairs too.
_NO_CANDIDATE = re.compile(
    r"(?i)(in|out)puts?|prompt|completion|total|cached?|reasoning|retriev\w+|generation|judge|grader|eval\w*|usage|"
    r"mean|avg|average|median|min|max|std|p[0-9]+|expected|true|actual|pred\w*|gold|reference|human|context|answer|first|last|is|num|n|"
    r"consensus|majority( vote)?|agreed|final|best|winner|difficulty|priority|category|points|words|"
    r"(run|trial|attempt|try|step|turn|round|rater)[ _]?[0-9]+|[0-9]+|tool|response|metrics?|scores?"
)
OF_A_CALL = re.compile(
    r"(?i)laten|duration|(?<!real)time|cost|token|second|kosten|dauer|zeit|temp[os]|tiempo|custo|coût"
)
OF_A_CHOICE = re.compile(r"(?i)prefer|winn|best|better|favou?r|vote|chos")
OF_THE_LOSER = re.compile(
    r"\b(worse|worst|losers?|losing|lost|rejected|weake(r|st)|poore(r|st)|inferior|second best|runner up)\b|"
    r"\b(not |non ?|un|dis)(prefer|chos|pick|select|favo|lik)"
)
OF_A_MAKER = re.compile(
    r"(?i)bot|tool|vendor|assistant|engine|service|approach|method|variant|version|option|pipeline|\b(ai|ki|ia)\b"
)
_A_GRADER = re.compile(
    r"(?i)rater|review|annotat|judge|grader|label+er|tester|evaluat[oe]u?r|évaluateur|bewerter|prüfer|[評评][価估审]|标注|"
    r"(?:graded|scored|rated|checked|evaluated|marked|assessed)[ _]?by"
)
_AN_INDEX = re.compile(r"(?i)unnamed: [0-9]+|index|level_[0-9]+|__index_level_[0-9]+__")
_AN_ANSWER = re.compile(
    r"(model|llm|ai|raw|actual|final|predicted|expected|reference|gold|correct)?(answer|output|response)|prediction|reply|"
    r"completion|reason|explanation|expected|target|label|groundtruth|antwort|réponse|respuesta|回答|答案"
)
_NO_MEASURE = re.compile(
    r"\b(id|uuid|idx|index|nr|no|nº|n°|number|seed|date|time ?stamp|created|version|year|rank|code|status|hash|key)$|"
    r"^(序号|编号|番号|連番|번호|s no|sr no|sl no|row)$|\bat$|\b(temp|temperature|top [pk]|max tokens|threshold)\b"
)

TITLES = frozenset(
    (*CANDIDATE, *CASE, *TRIAL, *ERROR, *SUCCESS, *SCORE, *LATENCY, *COST, *map(title_key, columns.MEASURES))
)


def is_an_index(title: str) -> bool:
    """Of a DataFrame, if it holds numbers."""
    return bool(_AN_INDEX.fullmatch(title))


def are_models(names: Collection[str]) -> bool:
    return 2 * sum(len(name.split()) <= 4 and bool(MODEL_NAME.search(name)) for name in names) > len(names)


def may_be_a_name(text: str) -> bool:
    is_a_measure = names_a_measure(text) or direction_of(text) or units.is_known(units.named(text))
    return not (is_a_measure or _NO_CANDIDATE.fullmatch(text) or OF_A_CALL.search(text) or is_label(text))


def is_a_model(name: str) -> bool:
    return bool(MODEL_NAME.search(name.replace("_", " "))) and may_be_a_name(name)


def names_a_grader(title: str) -> bool:
    return bool(_A_GRADER.search(title))


def is_an_answer(title: str) -> bool:
    return bool(_AN_ANSWER.fullmatch(title_key(title)))


def measures_nothing(title: str) -> bool:
    """Even where it holds numbers."""
    is_a_label = bool(_NO_MEASURE.search(spaced(title))) or not any(map(str.isalpha, title))
    return is_a_label or is_an_index(title) or is_an_answer(title) or title_key(title) in (*TRIAL, *TEXTS, *CASE)


def check_titles(table: Table) -> None:
    for title, times in Counter(table.header).items():
        if times > 1 and title_key(title) in TITLES:
            message = f"{times} columns are called {quoted(title)}, and each could be meant. Rename all but one."
            fix = "If each model has a block of columns, put its name in their titles, or in a row above them."
            raise refusal(table.name, f"{message} {fix}")
