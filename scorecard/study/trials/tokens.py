"""The tokens that a trial is billed for. Providers differ in which counts hold which, and the total tells."""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.columns import (
    CACHED_INPUT_TOKENS,
    COST,
    ERRORED,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    PRICED_TOKENS,
    TOTAL_TOKENS,
)
from scorecard.base.notices import questions
from scorecard.base.notices.notice import Notice
from scorecard.plan.models.answers import Answers
from scorecard.readers.cells import titles
from scorecard.readers.cells.numbers import side_numbers
from scorecard.readers.table import title_stem, titled
from scorecard.study.trials.source_part import SourcePart


class BilledTokens(NamedTuple):
    """The tokens that each trial is billed for."""

    tokens: pd.DataFrame  # a row for each trial, in classes that never overlap
    questions: list[Notice]  # they matter only for a candidate whose cost comes from its tokens


def billed_tokens(parts: Sequence[SourcePart], answers: Answers) -> BilledTokens:
    each = [_billed(part, answers) for part in parts]
    tokens = pd.concat([one.tokens for one in each], ignore_index=True)
    return BilledTokens(tokens, [question for one in each for question in one.questions])


def largest_count(parts: Sequence[SourcePart], words: Sequence[str] = tuple(titles.ABOUT_TOKENS)) -> "pd.Series[float]":
    """Of each trial's counts of tokens under those titles, whether the plan reads them or not."""
    found = []
    for part in parts:
        counts = [own for name, own in part.values.items() if title_stem(str(name)) in words]
        counts += [side_numbers(part.table, title, part.trials.index) for title in titled(part.table, words)]
        found.append(reduce(np.fmax, map(np.asarray, counts), np.zeros(len(part.trials))))
    return pd.Series(np.concatenate(found))


def _side(part: SourcePart, words: Sequence[str], *, but: Sequence[str] = ()) -> tuple["pd.Series[float]", str]:
    title = next(iter(titled(part.table, words, but=but)), "")
    rows = part.trials.index
    return side_numbers(part.table, title, rows) if title else pd.Series(np.nan, index=rows), title


def _billed(part: SourcePart, answers: Answers) -> BilledTokens:
    values, source = part.values.reindex(columns=[*PRICED_TOKENS, TOTAL_TOKENS]).astype(float), part.source
    fresh, cached, output, total = (own for _, own in values.items())
    if fresh.isna().all():
        return BilledTokens(values[list(PRICED_TOKENS)], [])
    terms, is_within = source.terms_of(PRICED_TOKENS), False
    if CACHED_INPUT_TOKENS not in part.values:
        cached, title = _side(part, titles.TOKENS[CACHED_INPUT_TOKENS], but=terms)
        is_within = title_stem(title) in titles.CACHED_WITHIN_INPUT
    if TOTAL_TOKENS not in part.values and not any(
        source.values[name].multiply for name in source.values.keys() & PRICED_TOKENS
    ):
        total = _side(part, titles.TOKENS[TOTAL_TOKENS])[0]
    read = cached.fillna(0)
    written, reasoning = (
        _side(part, words, but=terms)[0].fillna(0) for words in (titles.WRITTEN_TO_CACHE, titles.REASONING)
    )

    # Which of the three stand beside the input and the output. Without a total, their titles and sizes say.
    reasons_beside = (reasoning > output).groupby(part.trials["candidate"], observed=True).transform("any")
    said = answers.to(questions.REASONING_TOKENS)
    beside = np.column_stack(
        [np.full(len(read), not is_within), np.ones(len(read)), reasons_beside | (said == "beside")]
    )
    extras, rest = np.column_stack([read, written, reasoning]), (total.where(total > 0) - fresh - output).to_numpy()
    adds_up = np.abs((extras * beside).sum(axis=1) - rest) < 0.5
    for option in product((0, 1), repeat=3):
        fits = ~adds_up & (np.abs(extras @ option - rest) < 0.5)
        beside[fits], adds_up = option, adds_up | fits
    beside[(read > fresh).to_numpy(), 0] = beside[(written > fresh).to_numpy(), 1] = beside[
        (reasoning > output).to_numpy(), 2
    ] = 1

    is_unexplained, by_total = ~np.isnan(rest) & ~adds_up, answers.to(questions.TOKEN_TOTAL)
    more = np.where(is_unexplained & (by_total == "total"), rest - (extras * beside).sum(axis=1), 0)
    tokens = {
        INPUT_TOKENS: fresh - read * (1 - beside[:, 0]) + written * beside[:, 1],
        CACHED_INPUT_TOKENS: cached,
        OUTPUT_TOKENS: (output + reasoning * beside[:, 2] + more).mask(lambda own: (own < 0) & (output >= 0), 0),
    }
    rows_in_question = {
        questions.TOKEN_TOTAL: is_unexplained & (not by_total),
        questions.REASONING_TOKENS: np.isnan(rest) & (reasoning > 0) & ~reasons_beside & (not said),
    }
    asked = [
        Notice(kind, part.candidates_in(rows), columns=(COST,), file=part.table.name, count=len(rows))
        for kind, flags in rows_in_question.items()
        if len(rows := part.trials.index[np.asarray(flags & ~part.trials[ERRORED])])
    ]
    return BilledTokens(pd.DataFrame(tokens), asked)
