"""The notes on the tools' files that are tallied by trial."""

from typing import NamedTuple

from scorecard.base.columns import COST, INPUT_TOKENS, LATENCY, OUTPUT_TOKENS, SUCCESS, TOKENS
from scorecard.base.notices import notes
from scorecard.base.notices.notice import NoticeKind

BY_CODE: dict[str, NoticeKind] = {}


class Remark(NamedTuple):
    """`{trials}` becomes how many it concerns, and `{whose}` whose they are."""

    kind: NoticeKind
    about: tuple[str, ...] = ()  # left unsaid where none of these columns is read


def _remark(code: str, wording: str, about: tuple[str, ...] = ()) -> Remark:
    BY_CODE[code] = NoticeKind(code, wording)
    return Remark(BY_CODE[code], about)


CANCELLED = _remark("cancelled", "Left out: {trials} that the operator cancelled or stopped before the end ({whose}).")
COPIED = _remark("exported_twice", "Left out: {trials} that another file also holds ({whose}).")
CACHED_COPY = _remark("cached_copy", "Left out: the cached copy of {trials} whose original is here too ({whose}).")
RERUN = Remark(notes.RERUN_LEFT_OUT)
GUARDED = _remark(
    "guarded", "A guard ended {trials}, which count as failures whatever their score ({whose}).", (SUCCESS,)
)
PASSED_BY_THRESHOLD = _remark(
    "passed_by_threshold",
    "promptfoo passes {trials} in spite of a failed assertion, as a threshold allows ({whose}).",
    (SUCCESS,),
)
GRADER_FAILED = _remark(
    "grader_failed",
    "A grader failed on {trials} ({whose}). That score is missing there, and no error of the candidate.",
)
GRADER_CALLED_OTHERWISE = _remark(
    "grader_called_otherwise",
    "The grader differs in how its call is written, and in nothing else on record, in {trials} ({whose}).",
)
PARTIAL = _remark(
    "partial_credit",
    "Partial credit is no success, in {trials} ({whose}). It stays in the score's own column.",
    (SUCCESS,),
)
CACHED = _remark("cached", "The tool's cache answered {trials} ({whose}), so those show an earlier run.")
REPLAYED = _remark(
    "replayed", "The latency of {trials} from the cache is that of the original call ({whose}).", (LATENCY,)
)
ONLY_TIMED_THE_CACHE = _remark(
    "only_timed_the_cache", "The latency of {trials} only timed the cache, and is dropped ({whose}).", (LATENCY,)
)
NO_COST = _remark(
    "no_cost", "The files give a cost of 0 or none for {trials}, which means unknown, not free ({whose}).", (COST,)
)
NO_TOKENS = _remark(
    "no_tokens", "Input and output tokens are unknown for {trials} ({whose}).", (INPUT_TOKENS, OUTPUT_TOKENS)
)

# lm-evaluation-harness

RIVAL_FILTERS = _remark(
    "rival_filters", "lm-eval scored {trials} once for each filter. Those are rival scorings, not repeats."
)
SEVERAL_ANSWERS = _remark(
    "several_answers", "lm-eval drew several answers for {trials}, but scored each document once."
)
METRIC_NO_NUMBER = _remark(
    "metric_no_number", "A metric of {trials} is no single number, so it is missing there ({whose})."
)
NO_RESULTS_FILE = _remark(
    "no_results_file",
    "There is no results file for {trials} of lm-eval, so the model is named after its folder or file ({whose}). "
    "Add results_<the same time>.json.",
)

# Inspect

INSPECT_LATENCY = _remark(
    "inspect_latency",
    "Latency is the time that Inspect gives for an answer, summed over the candidate's calls, without tools, "
    "queueing or grading. For an errored trial it is the sample's total time.",
    (LATENCY,),
)
SIMULATED_USER = _remark(
    "simulated_user",
    "A model played the user in {trials} ({whose}). Its time, tokens and cost are left out.",
    (LATENCY, COST, *TOKENS),
)
TIME_LIMIT = _remark(
    "time_limit", "A time limit ended {trials}, and Inspect reports no error there. They count as errored ({whose})."
)
OTHER_LIMIT = _remark(
    "other_limit", "A limit on messages, tokens or cost ended {trials} early. They count as scored ({whose})."
)
SAMPLE_RETRIED = _remark(
    "sample_retried", "Inspect retried {trials} after a failure. Only the last attempt counts ({whose})."
)
SCORE_NO_NUMBER = _remark(
    "score_no_number", "A score of {trials} is no number and no grade, so it is missing ({whose})."
)
INVALIDATED = _remark("invalidated", "Left out: {trials} that someone marked as invalid in Inspect ({whose}).")

# MLflow

MLFLOW_LATENCY = _remark(
    "mlflow_latency", "Latency is the duration of MLflow's whole trace, which includes the time to trace.", (LATENCY,)
)

# Every Eval Ever

WORKING_TIME = _remark(
    "working_time",
    "Latency is Every Eval Ever's generation time. From Inspect, that includes tools and grading.",
    (LATENCY,),
)
REDUCED_EPOCHS = _remark(
    "reduced_epochs",
    "Every Eval Ever gives each epoch the score of all its sample's epochs together, in {trials} ({whose}). "
    "Inspect's own logs have each epoch's score.",
)

# promptfoo

PROMPTFOO_LATENCY = _remark(
    "promptfoo_latency", "Latency is as promptfoo measured it, which includes any retries.", (LATENCY,)
)
SEVERAL_NAMES = _remark(
    "several_names",
    "In {trials}, one of promptfoo's columns has several providers or prompts, as in joined or edited files. "
    "Each is a candidate ({whose}).",
)
SPARSE_CSV = _remark(
    "sparse_csv",
    "promptfoo's CSV has no latency, cost or tokens, rounds scores, and does not say which answers were cached or "
    "whose fault an error was. Its JSON export does.",
)
NO_STATUS = _remark(
    "no_status", "There is no status for {trials} in promptfoo's CSV, so they were not run and are left out ({whose})."
)
