"""What people call their columns, likeliest first, in lower case and without spaces, dashes or a unit."""

from collections import Counter

from scorecard.base import columns
from scorecard.base.errors import refusal
from scorecard.base.wording import quoted
from scorecard.readers.cells.titles import ERROR, TRIAL, words
from scorecard.readers.table import Table, title_key

CANDIDATE = words("candidate candidateid model modelname modelid llm system agent modell modèle modelo 模型 provider")
# A title need only hold one of these.
SETTING = words("model provider prompt template variant strategy config setting temp topp effort version quantization")
CASE = words(
    "case caseid testcase testcaseid testid taskid sampleid exampleid questionid itemid ticketid docid problemid "
    "instanceid test sample example item ticket problem scenario fall testfall cas caso 用例 id task question input "
    "query prompt description frage 问题 题目"
)
CASE_GROUP = words("task dataset suite benchmark subject")
INPUT = words("inputdigest input question")
SUCCESS = words(
    "tasksuccess success succeeded successful passed pass pass/fail correct iscorrect solved issolved resolved ok "
    "bestanden erfolg 通过 成功"
)
SCORE = words(
    "reward grade verdict result outcome score accuracy acc exactmatch quality rating judge judgescore f1 status"
)
LATENCY = words(
    "latency endtoendlatency e2elatency totallatency responsetime duration elapsed elapsedtime totaltime runtime "
    "walltime latenz dauer 延迟 耗时"
)
COST = words("cost totalcost costperrequest costpercall price spend kosten coût costo 成本 费用")
# These may hold the model's answer or the call's fate, so only words such as `pass` make them success.
VAGUE = words("verdict result outcome status")
TEXTS = words("input output reason prompt question response answer completion explanation messages traj gentext")
# Partial credit is no success.
GRADES = dict.fromkeys(words("c correct y good success ok ✓ ✔ ✅ wahr vrai ja 是 通过"), 1) | dict.fromkeys(
    words("p partial i incorrect wrong n bad failure error timeout ✗ ✘ ❌ falsch faux nein 否 失败"), 0
)

TITLES = frozenset(
    (*CANDIDATE, *CASE, *TRIAL, *ERROR, *SUCCESS, *SCORE, *LATENCY, *COST, *map(title_key, columns.MEASURES))
)


def check_titles(table: Table) -> None:
    for title, times in Counter(table.header).items():
        if times > 1 and title_key(title) in TITLES:
            message = f"{times} columns are called {quoted(title)}, and each could be meant. Rename all but one."
            fix = "If each model has a block of columns, put the blocks below each other, with a column for the model."
            raise refusal(table.name, f"{message} {fix}")
