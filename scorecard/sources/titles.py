"""What people call the columns that bear on a figure even where no plan reads them. Likeliest first, and squashed."""

from scorecard.study.columns import CACHED_INPUT_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, TOTAL_TOKENS


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ERROR = words(
    "error errorcode errormessage errormsg errortype errortext errordetail errored iserror haserror err apierror "
    "providererror exception fehler fehlermeldung erreur 错误"
)
# These hold all kinds of things, so only a cell that is plainly a provider's error counts.
STATUS = words("status statuscode httpstatus httpcode state errors failure failurereason finishreason")
TIMED_OUT = words("timeout timedout istimeout")

TOKENS = {
    INPUT_TOKENS: words("inputtokens prompttokens numberinputtokens tokensin prompttokencount"),
    CACHED_INPUT_TOKENS: words(
        "cachedinputtokens cachedtokens cachereadinputtokens cachereadtokens cachedcontenttokencount"
    ),
    OUTPUT_TOKENS: words("outputtokens completiontokens numberoutputtokens tokensout candidatestokencount"),
    TOTAL_TOKENS: words("totaltokens numbertotaltokens totaltokencount tokenstotal tokens"),
}
# As OpenAI and Google count them: inside the input tokens, and not beside them.
CACHED_WITHIN_INPUT = words("cachedtokens cachedcontenttokencount")
WRITTEN_TO_CACHE = words("cachecreationinputtokens cachewriteinputtokens cachewritetokens")
REASONING = words("reasoningtokens thinkingtokens thoughtstokens thoughtstokencount")
ABOUT_TOKENS = frozenset((*(word for each in TOKENS.values() for word in each), *WRITTEN_TO_CACHE, *REASONING))

TRIAL = words("trial trialid repeat repetition epoch attempt run runid rep iteration seed")
# Rows that differ in one of these are no copies of each other.
OF_ONE_RUN = (*TRIAL, *words("timestamp time createdat startedat requestid traceid latency latencyms latencys"))
TRIAL_COUNT = words(
    "n count total successful samples nsamples numsamples samplesize samplecount ncases numcases casecount ntrials "
    "numtrials trialcount requests numrequests totalrequests requestcount numcompletedrequests"
)
ABOUT_ROWS = frozenset((*ERROR, *STATUS, *TIMED_OUT, *OF_ONE_RUN, *TRIAL_COUNT))
