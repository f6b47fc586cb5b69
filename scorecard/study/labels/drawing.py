"""The random draw of answers. It follows from the trials alone, so that loading can tell which labels belong to it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from scorecard.base.columns import ERRORED
from scorecard.base.precision import Flags
from scorecard.study.study import Study
from scorecard.study.trial_texts import EXPECTED

SHOWN = ("input", EXPECTED, "output")  # what a person reads, and what their label is therefore tied to
_DIGITS = 16


def lot(*words: str) -> bytes:
    return hashlib.sha256("\0".join(words).encode(errors="replace")).digest()


def answer_digest(asked: str, expected: str, output: str) -> str:
    """It starts with a letter, so that a spreadsheet takes none for a number."""
    return "a" + lot(asked, expected, output).hex()[:_DIGITS]


def digests_of(texts: pd.DataFrame) -> list[str]:
    shown = texts.reindex(columns=SHOWN, fill_value="")
    return [answer_digest(*row) for row in zip(*(shown[role].tolist() for role in SHOWN), strict=True)]


def can_be_drawn(study: Study) -> Flags:
    """The compared trials that have an answer. A comparison of two has none of its own."""
    has_answer = np.asarray(study.coverage.counted & ~study.trials[ERRORED])
    return has_answer & ~study.pairs.is_side if study.pairs else has_answer


def drawn_among(case: str, digests: Iterable[str]) -> str:
    """Of one candidate's repeats. Each trial has a lot of its own, also where two gave the same answer."""

    def lots() -> Iterator[tuple[bytes, str]]:
        for digest, times in Counter(digests).items():
            yield from ((lot(case, digest, str(at)), digest) for at in range(times))

    return min(lots())[1]
