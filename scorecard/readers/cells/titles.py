"""What people call the columns that bear on a figure even where no plan reads them. Likeliest first, and squashed."""

import re

from scorecard.base.columns import CACHED_INPUT_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, TOTAL_TOKENS
from scorecard.base.quantity import kind_called
from scorecard.base.units import spaced
from scorecard.readers.table import title_stem


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ERROR = words(
    "error errorcode errormessage errormsg errortype errortext errordetail errordetails errorreason errordescription "
    "errorkind errorinfo lasterror errmsg errored iserror haserror err apierror providererror exception exceptiontype "
    "exceptionmessage fehler fehlermeldung erreur 错误"
)
# Columns with such a word hold all kinds of things, so only a cell that is plainly a provider's error counts.
_ABOUT_A_FATE = re.compile(
    r"\b(err|\w*errors?|errored|exceptions?|failures?|\w*status|state|http\w*|finish reason|fehler\w*|erreurs?)\b|错误"
)
TIMED_OUT = words("timeout timedout istimeout didtimeout hastimedout timeoutflag")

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
REASONING = words(
    "reasoningtokens reasoningoutputtokens outputreasoningtokens tokensreasoning reasoningtokencount thinkingtokens "
    "thinkingoutputtokens thoughttokens thoughtstokens thoughtstokencount"
)
ABOUT_TOKENS = frozenset((*(word for each in TOKENS.values() for word in each), *WRITTEN_TO_CACHE, *REASONING))

TRIAL = words("trial trialid repeat repetition epoch attempt run runid rep iteration seed")
_OF_ONE_RUN = (*TRIAL, *words("sample sampleindex rollout generation timestamp createdat startedat requestid traceid"))
_COUNTED = words("sample case trial request example question item task problem run doc test prompt")
TRIAL_COUNT = (
    *words("n count total successful samples requests samplesize numcompletedrequests"),
    *(f"{how}{what}s" for what in _COUNTED for how in ("n", "num", "numberof", "total")),
    *(f"{what}count" for what in _COUNTED),
)


_OF_A_MEASURE = re.compile(
    r"pass|succe|correct|solved|score|grade|rating|accura|\bacc\b|quality|reward|f1|match|verdict|result|\bok\b|"
    r"laten|duration|cost|token|faithful|relevan|recall|precision"
)


def names_a_measure(title: str) -> bool:
    return bool(_OF_A_MEASURE.search(spaced(title)))


def may_hold_errors(title: str) -> bool:
    return title_stem(title) in (*ERROR, *TIMED_OUT) or bool(_ABOUT_A_FATE.search(spaced(title)))


def is_of_one_run(title: str) -> bool:
    """Rows that differ there are no copies of each other."""
    return title_stem(title) in _OF_ONE_RUN or kind_called(title) == "duration"


def is_about_rows(title: str) -> bool:
    return may_hold_errors(title) or is_of_one_run(title) or title_stem(title) in TRIAL_COUNT
