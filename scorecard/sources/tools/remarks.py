"""The lines of the import report that are not one tool's own."""

from scorecard.sources.tools.run import Remark
from scorecard.study.columns import COST, INPUT_TOKENS, LATENCY, OUTPUT_TOKENS, SUCCESS

CANCELLED = Remark("Left out: {trials} that the operator cancelled or stopped before the end ({who}).")
COPIED = Remark("Left out: {trials} that another file also holds ({who}).")
CACHED_COPY = Remark("Left out: the cached copy of {trials} whose original is here too ({who}).")
GRADED_TWICE = Remark("A copy of {trials} has the same success but other scores ({who}). The first ones count.")
GRADER_FAILED = Remark(
    "A grader failed on {trials} ({who}). That score is missing there, and no error of the candidate."
)
PARTIAL = Remark("Partial credit is no success, in {trials} ({who}). It stays in the score's own column.", (SUCCESS,))
CACHED = Remark("The tool's cache answered {trials} ({who}), so those show an earlier run.")
REPLAYED = Remark("The latency of {trials} from the cache is that of the original call ({who}).", (LATENCY,))
ONLY_TIMED_THE_CACHE = Remark("The latency of {trials} only timed the cache, and is dropped ({who}).", (LATENCY,))
NO_COST = Remark("The files give a cost of 0 or none for {trials}, which means unknown, not free ({who}).", (COST,))
NO_TOKENS = Remark("Input and output tokens are unknown for {trials} ({who}).", (INPUT_TOKENS, OUTPUT_TOKENS))
