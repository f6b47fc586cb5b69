"""Everything that Scorecard asks where the files and the plan do not settle a figure.

docs/reference/questions.md lists them.
"""

from scorecard.base.notices.notice import Holds, NoticeKind, Subject

BY_CODE: dict[str, NoticeKind] = {}


def _question(
    code: str, wording: str, choices: dict[str, str], subject: Subject | None = None, text_is: Holds = "text"
) -> NoticeKind:
    BY_CODE[code] = NoticeKind(code, wording, "question", choices, subject, text_is)
    return BY_CODE[code]


WEIGHTS = _question(
    "weights",
    "Nothing says what decides between the candidates. Which of the figures counts, which way, and on what scale?",
    {"weights: {{<a metric>: 1}}": "one decides, and give it better and a scale where it lacks them"},
)

# Units and limits

COLUMN_UNIT = _question(
    "column_unit",
    "The column {title} may be in {unit} or in {target}. Which is it?",
    {"{unit}": "its unit is {unit}", "{target}": "its unit is {target}"},
    "title",
)
METRIC_UNIT = _question(
    "metric_unit",
    "The name of {metric} says {unit}, and its unit says {target}. In which are its limits?",
    {"{unit}": "the name is right", "{target}": "the unit is right"},
    "metric",
)
UNKNOWN_UNIT = _question(
    "unknown_unit",
    "The column {title} is in {unit}, and {metric} is in {quoted}, which is no unit that Scorecard knows. Which is it?",
    {"{unit}": "it is another word for that", "<a unit such as ms or USD>": "the column is to be converted"},
    "metric",
    text_is="unit",
)
EXCHANGE_RATE = _question(
    "exchange_rate",
    "The column {title} is in another currency than its metric, and there is no rate for {unit}. What is it worth?",
    {"exchange_rates: {{{unit}: <US dollars for one>}}": "it is to be converted", "{target}": "it is really {target}"},
    "title",
)
FRACTIONS = _question(
    "fractions",
    "The column {title} stays within 0 to 1, and its metric is in percent. Is 0.5 there 50%, or half a percent?",
    {"share": "it is 50%", "percent": "it is half a percent"},
    "title",
)
LIMIT_ABOVE_1 = _question(
    "limit_above_1",
    "{metric} runs from 0 to 1 in these trials, so its limit of {number} decides nothing. Does it mean {number}%?",
    {"percent": "its limits and scale are in percent", "as-written": "it can run higher"},
    "metric",
)
LIMIT_BELOW_1 = _question(
    "limit_below_1",
    "{metric} is in percent, and has a limit of {number}. Is that {number}%, or a share from 0 to 1?",
    {"percent": "it is {number}%", "share": "its limits and scale run from 0 to 1"},
    "metric",
)
WIDE_MARGIN = _question(
    "wide_margin",
    "{metric} has a relative margin of {number}, which is {number} times the incumbent's figure. "
    "Does it mean {number}%?",
    {"percent": "it does", "as-written": "that much is allowed"},
    "metric",
)

# People's labels

LABEL_SCALE = _question(
    "label_scale",
    "The labels that check {metric} seem to be on another scale than its judge's scores, or to run the other way. "
    "Does a number mean the same in both?",
    {"same": "it does", "values: {{<their column>: {{map: …}}}}": "they need converting"},
    "metric",
)
LABELS_NOT_RANDOM = _question(
    "labels_not_random",
    "The cases that people labelled for {metric} differ from the rest in {text}, by far more than chance. Only labels "
    "on a random draw can correct a judge. How were these cases chosen?",
    {"random": "they were drawn at random", "picked": "they were not, so that these labels are left out"},
    "metric",
    text_is="own",
)

# Values that may not have been measured

_UNKNOWN = {"unknown": "it was not recorded"}
NEGATIVE = _question(
    "negative",
    "The column {title} is below 0 in {trials} of {who}. Is that a measurement?",
    _UNKNOWN | {"real": "it can be below 0"},
    "title",
)
ZERO = _question(
    "zero",
    "The column {title} is 0 in {trials} of {who} that did not error. Is that a measurement?",
    _UNKNOWN | {"real": "it really was 0"},
    "title",
)
ZERO_COST = _question(
    "zero_cost",
    "The column {title} is 0 in {trials} of {who}, which used tokens or paid for other trials. Was that free?",
    _UNKNOWN | {"free": "it cost nothing"},
    "candidate",
)
FORMULAS = _question(
    "formulas",
    "No spreadsheet has worked out the formulas in {rows} of {file}, column {title}. Opening and saving it would. "
    "Until then, what do they count as?",
    {"unknown": "they have no value", "as-saved": "what the file holds is right"},
)
TIMEOUT = _question(
    "timeout",
    "The column {title} has no duration for {trials} of {who} that timed out, and the figure depends on it. "
    "How long did they wait?",
    {"<the time limit in {unit}>": "the time limit is known", "ordinary": "they are to count like any other error"},
    "title",
)

# Errors

ERROR_COLUMN = _question(
    "error_column",
    "The column {title} is filled in {trials} of {who}, as with {quoted}, and the plan does not read it. "
    "Are those the provider's errors?",
    {"errors": "they are", "ignore": "it only explains answers"},
    "title",
    text_is="message",
)
ERROR_WORD = _question(
    "error_word",
    "The error column says {quoted} in {trials} of {who} that have values. Is that an error?",
    {"no-error": "it means that there was none", "error": "it is one"},
    "text",
    text_is="message",
)

# Rows that may not be trials

TOTALS = _question(
    "totals",
    "The row {quoted} of {file} looks like totals or averages of other rows. Is it a trial?",
    {"leave-out": "it sums others up", "trial": "it is one"},
    "text",
)
COPIED_ROWS = _question(
    "copied_rows",
    "The same trials stand twice, down to the last figure, in {rows} of {who} in {file}. Are they copies, or repeats?",
    {"copies": "they were saved twice", "repeats": "they were run again"},
)
COPIED_COMPARISONS = _question(
    "copied_comparisons",
    "In {file}, an earlier comparison stands again, cell for cell, in {rows}. Are those copies, or repeats?",
    {"copies": "they were saved twice", "repeats": "they were judged again"},
)
UNREAD_VERDICTS = _question(
    "unread_verdicts",
    "The column {title} of {file} has no verdict that Scorecard knows in {rows}, such as {quoted}. Who won those?",
    {"pairs: {{map: {{<a cell>: <a, b or tie>}}}}": "they are verdicts", "skip": "they are no verdicts"},
    text_is="message",
)
VERDICT_NAMES = _question(
    "verdict_names",
    "In {rows} of {file}, a verdict such as {quoted} is one candidate's name and the other's position. Which is meant?",
    {"names": "it names the winner", "positions": "it says whether the first or the second won"},
    text_is="candidate",
)
HIDDEN_ROWS = _question(
    "hidden_rows",
    "In {file}, the hidden or filtered rows hold {trials} of {who}. Do they count?",
    {"count": "they are trials like the rest", "leave-out": "they were hidden to leave them out"},
)
SUMMARY_ROWS = _question(
    "summary_rows",
    "The column {title} of {file} seems to count trials, so each row may be a summary of many. Is each row one trial?",
    {
        "trials": "it is",
        "summary: {{cases: {title}}}": "each is a candidate's whole run (under that source, in place of its case)",
        "summaries": "each sums up a part of one (which rules the file out)",
    },
)
MIXED_METRICS = _question(
    "mixed_metrics",
    "The column {title} of {file} names several metrics, and the plan takes one figure over the rows of them all. "
    "Is that meant?",
    {"together": "it is", "column: <a metric's name>": "each is a figure of its own (under that metric)"},
)
RUN_TOTAL = _question(
    "run_total",
    "The column {title} of the summary {file} may be a sum over the whole run, and is not among the summary's totals. "
    "What is it?",
    {
        "total": "it is a sum, to be divided by the count of cases",
        "per-case": "it is the figure for one case",
        "whole-run": "it is a sum, to be compared as it is",
    },
    "title",
)
PASS_WORD = _question(
    "pass_word",
    "The column {title} says {quoted} in {trials} of {who}, which reads as a pass but is not among the values that "
    "mean success. Is it one?",
    {"pass": "it is a success", "fail": "it is not"},
    "text",
)
RERUN = _question(
    "rerun",
    "Only cases that had failed were run again, in {trials} of {who} in {file}. Does that second chance count?",
    {"leave-out": "only the first run counts", "repeats": "the cases were picked for another reason"},
)
SKIPPED_CASES = _question(
    "skipped_cases",
    "{who} did not run {cases}, and comes first only because those are left out. Should they be?",
    {"leave-out": "the cases that all ran are enough", "must-run": "it is out until it has run them"},
)

# Tokens

REASONING_TOKENS = _question(
    "reasoning_tokens",
    "There are reasoning tokens for {who} in {file}, and no total to show whether the output tokens include them. "
    "Do they?",
    {"inside": "they do", "beside": "they are billed on top"},
)
TOKEN_TOTAL = _question(
    "token_total",
    "In {trials} of {who}, the classes of tokens in {file} do not add up to the total. Which is billed?",
    {"total": "the difference is output, such as reasoning", "classes": "only the classes are"},
)

# What the tools record

STOPPED = _question(
    "stopped",
    "Something ended {trials} of {who} early, saying {quoted}. Was that for what the model did?",
    {"stopped": "a guard stopped it, so they are failures", "leave-out": "someone cancelled them"},
    text_is="message",
)
DIRECTION = _question(
    "direction",
    "{metric} is better when higher in the plan, but the tool says that {title} is better when lower. Which is it?",
    {"better: lower": "the tool is right (under that metric)", "higher": "the plan is"},
    "metric",
)
LOG_LIKELIHOOD = _question(
    "log_likelihood",
    "The samples' {title} holds log-likelihoods, where higher is better, and no perplexities. What should count?",
    {"loss": "it is minus each, whose mean is the logarithm of the perplexity", "as-written": "they stay as they are"},
    "title",
)
UNGRADED = _question(
    "ungraded",
    "No assertion graded {trials} of {who}, and promptfoo passes whatever it does not grade. Did they succeed?",
    {"unknown": "nobody knows", "pass": "any answer is a success"},
)
CRASHED_CHECK = _question(
    "crashed_check",
    "An assertion threw an error in {trials} of {who}, and nothing shows that it can run at all. Whose fault is that?",
    {"unknown": "the grader is broken", "failures": "the answers made it throw"},
)
OTHER_MODEL = _question(
    "other_model",
    "Another model answered {trials} in place of {who}, as a fallback or by a test's own provider. Whose are they?",
    {"count": "it is part of the set-up", "errors": "they count as errors of the candidate"},
)
OTHER_CALLS = _question(
    "other_calls",
    "The solver also called another model or role in {trials} of {who}. Are that time and cost the candidate's?",
    {"count": "it is a helper that would run in production too", "leave-out": "it plays the user or the environment"},
)
EDITED_SCORES = _question(
    "edited_scores",
    "The scores of {trials} of {who} were edited by hand. Which count?",
    {"edited": "the edits are corrections", "original": "the grader's own count"},
)
SELF_GRADED = _question(
    "self_graded",
    "In {trials} of {who}, the grader is the candidate's own model, and models favour their own answers. "
    "Do those scores count?",
    {"count": "they do", "unknown": "they need another grader"},
)
GRADED_TWICE = _question(
    "graded_twice",
    "Two files give different scores to the same answer in {trials} of {who}. Which count?",
    {"first": "those of the earlier run do", "unknown": "neither do"},
)
UNLIKE_GRADING = _question(
    "unlike_grading",
    "The grader or the task's version differs between the candidates in {trials} of {who}, as on {quoted}. "
    "Can the scores be compared?",
    {"comparable": "the difference changes no score", "unknown": "they need grading again"},
    text_is="case",
)
EMPTY_ANSWER = _question(
    "empty_answer",
    "The answer is empty in {trials} of {who}, and the tool graded it all the same. Did those calls fail?",
    {"failed": "they are the provider's errors", "answers": "the model answered with nothing"},
)
LATE_ERROR = _question(
    "late_error",
    "The error {quoted} came after the model had answered at least once, in {trials} of {who}. Whose is it?",
    {"failed": "a later call of the model failed", "unknown": "the grader failed, so there is no score"},
    text_is="message",
)
UNNAMED_CASES = _question(
    "unnamed_cases",
    "No name or prompt tells {trials} of {who} in {file} apart. Are they different cases?",
    {"separate": "each test is its own case", "repeats": "they are repeats of one"},
)
