"""Questions to a column of millions of different texts, answered from Arrow's bytes with no Python object for each."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scorecard.base import limits
from scorecard.base.categories import Integers

_Texts: TypeAlias = "pd.Series[str] | pd.Index[str]"
_AT_ONCE = 65_536  # so that the working arrays stay in the processor's cache
_WORD = 8
_FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(_WORD + 1)], dtype=np.uint64)
ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# Takes in all that `str.strip` removes, all that a name may not hold, and accents that stand apart from their letter.
_UNUSUAL = r"^\p{Z}|\p{Z}$|[\p{Cc}\p{Zl}\p{Zp}\p{M}\x{1100}-\x{11FF}]"


def _pieces(texts: _Texts) -> Iterator[tuple[Any, NDArray[np.int64], NDArray[np.uint8]]]:
    """Runs of texts: the Arrow array, where each text starts and the last ends, and their bytes. None is missing."""
    for chunk in pa.chunked_array(pa.array(texts, pa.large_string())).chunks:
        for first in range(0, len(chunk), _AT_ONCE):
            piece = chunk.slice(first, _AT_ONCE)
            _, offsets, data = piece.buffers()
            edges = np.frombuffer(offsets, np.int64, len(piece) + 1, piece.offset * _WORD)
            yield piece, edges - edges[0], np.frombuffer(data or b"", np.uint8)[edges[0] : edges[-1]]


def may_be_no_name(texts: _Texts) -> NDArray[np.bool_]:
    """False only for a text that is a name as it stands."""
    found = [np.zeros(0, dtype=bool)]
    for piece, edges, data in _pieces(texts):
        lengths = np.diff(edges)
        doubtful = (lengths == 0) | (lengths > limits.NAME_LENGTH)
        if len(data) and not ord(" ") < data.min() <= data.max() <= ord("~"):
            doubtful |= pc.match_substring_regex(piece, _UNUSUAL).to_numpy(zero_copy_only=False)
        found.append(doubtful)
    return np.concatenate(found)


def ends_in_a_digit(texts: "pd.Series[str]") -> NDArray[np.bool_]:
    found = [np.zeros(0, dtype=bool)]
    for _, edges, data in _pieces(texts):
        last = np.insert(data, 0, 0)[edges[1:]]
        found.append((last >= ord("0")) & (last <= ord("9")) & (np.diff(edges) > 0))
    return np.concatenate(found)


def may_repeat(texts: "pd.Series[str]", groups: Integers) -> NDArray[np.bool_]:
    """False only for a row whose text no other row of its group has. A table of the texts would take gigabytes."""
    hashes, done = groups.astype(np.uint64), 0
    for _, edges, data in _pieces(texts):
        own, lengths = hashes[done : done + len(edges) - 1], np.diff(edges)
        done += len(own)
        padded = np.concatenate([data, np.zeros(_WORD, np.uint8)])
        words = np.ndarray(len(data) + 1, "<u8", padded.data, strides=(1,))
        for start in range(0, min(int(lengths.max()), 4 * limits.NAME_LENGTH), _WORD):
            word = words[np.minimum(edges[:-1] + start, len(data))] & _FIRST_BYTES[np.clip(lengths - start, 0, _WORD)]
            mixed = own * ODD_MULTIPLIER
            np.copyto(own, (mixed ^ (mixed >> np.uint64(29))) + word, where=lengths > start)
    return is_repeated(hashes)


def is_repeated(numbers: Integers) -> NDArray[np.bool_]:
    ordered = np.sort(numbers)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return np.isin(numbers, repeated, kind="sort") if len(repeated) else np.zeros(len(numbers), dtype=bool)
