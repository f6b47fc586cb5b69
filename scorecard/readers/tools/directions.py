"""The scores that are better when lower, for tools whose files do not say so."""

import re
from collections.abc import Iterable

from scorecard.base.units import words_of
from scorecard.readers.tools.run import Direction

# The whole name, since `no_toxicity` and `hallucination_free` run the other way.
_HARM = re.compile(
    r"(is |has )?(toxic(ity)?|hallucinat(ion|ions|ed)|bias(ed)?|harmful(ness)?|malicious(ness)?|noise sensitivity.*"
    r"|pii detection|user friction)( score| rate)?"
)


def harms_among(names: Iterable[str]) -> dict[str, Direction]:
    return {name: "lower" for name in names if _HARM.fullmatch(" ".join(words_of(name)))}
