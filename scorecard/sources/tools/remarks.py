"""The lines of the import report that are not one tool's own."""

from scorecard.sources.tools.run import remark
from scorecard.study.columns import COST, INPUT_TOKENS, LATENCY, OUTPUT_TOKENS, SUCCESS

CANCELLED = remark("cancelled", "Left out: {trials} that the operator cancelled or stopped before the end ({text}).")
COPIED = remark("exported_twice", "Left out: {trials} that another file also holds ({text}).")
CACHED_COPY = remark("cached_copy", "Left out: the cached copy of {trials} whose original is here too ({text}).")
RERUN = remark("rerun_left_out", "Left out: {trials} that ran failed cases again ({text}).")
GUARDED = remark(
    "guarded", "A guard ended {trials}, which count as failures whatever their score ({text}).", (SUCCESS,)
)
PASSED_BY_THRESHOLD = remark(
    "passed_by_threshold",
    "promptfoo passes {trials} in spite of a failed assertion, as a threshold allows ({text}).",
    (SUCCESS,),
)
GRADER_FAILED = remark(
    "grader_failed", "A grader failed on {trials} ({text}). That score is missing there, and no error of the candidate."
)
GRADER_CALLED_OTHERWISE = remark(
    "grader_called_otherwise",
    "The grader differs in how its call is written, and in nothing else on record, in {trials} ({text}).",
)
PARTIAL = remark(
    "partial_credit",
    "Partial credit is no success, in {trials} ({text}). It stays in the score's own column.",
    (SUCCESS,),
)
CACHED = remark("cached", "The tool's cache answered {trials} ({text}), so those show an earlier run.")
REPLAYED = remark(
    "replayed", "The latency of {trials} from the cache is that of the original call ({text}).", (LATENCY,)
)
ONLY_TIMED_THE_CACHE = remark(
    "only_timed_the_cache", "The latency of {trials} only timed the cache, and is dropped ({text}).", (LATENCY,)
)
NO_COST = remark(
    "no_cost", "The files give a cost of 0 or none for {trials}, which means unknown, not free ({text}).", (COST,)
)
NO_TOKENS = remark(
    "no_tokens", "Input and output tokens are unknown for {trials} ({text}).", (INPUT_TOKENS, OUTPUT_TOKENS)
)
