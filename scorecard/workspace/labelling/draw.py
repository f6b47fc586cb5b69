"""The answers that are still to label, in the order of the draw."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile
from typing import NamedTuple

import pandas as pd

from scorecard.base.errors import refusal
from scorecard.study.labels.drawing import SHOWN, answer_digest, can_be_drawn, drawn_among, lot
from scorecard.study.labels.matching import former_names
from scorecard.study.study import Study
from scorecard.study.trial_texts import read_texts

BY = "labelled_by"
AnswerKey = tuple[str, str, str]  # a candidate, a case and an answer's digest


class Answer(NamedTuple):
    """One text to label. Candidates that gave the same one share its label."""

    case: str
    digest: str
    candidates: tuple[str, ...]
    input: str
    expected: str
    output: str


class Draw:
    """It leaves out what the study has labelled in `column`, except in files whose names start with `own_files`."""

    def __init__(self, study: Study, column: str, own_files: str) -> None:
        texts = read_texts(study, SHOWN).reindex(columns=SHOWN, fill_value="")
        # As the files have them, so that a label outlasts any new name in the plan.
        names, origins = {new: old for old, new in former_names(study).items()}, study.label_origins.get(column)
        trials = study.trials[["candidate", "case"]].astype("str").join(texts)
        trials = trials.assign(
            candidate=trials["candidate"].replace(names), is_given=origins.is_given if origins else False
        )
        trials = trials[can_be_drawn(study)].reset_index(drop=True)
        if trials.empty or not (trials["output"] != "").groupby(trials["candidate"]).any().all():
            raise refusal(
                "The trial files",
                "they lack the answers of at least one candidate, so there is nothing to read. Call their column "
                '"output" or "response", and drop the files again on the Study page. An anonymized copy has none.',
            )
        self.size = trials["case"].nunique()
        trials = trials[~trials.groupby(["case", "candidate"])["is_given"].transform("any")]
        self._columns = [trials[key].array for key in ("candidate", *SHOWN)]
        self._rows_of, self._study = trials.groupby("case").indices, study.as_read
        self.cases: list[str] = sorted(map(str, self._rows_of), key=lot)
        elsewhere = origins.drawn.itertuples(index=False) if origins else ()
        self._elsewhere = {
            (names.get(name, name), case, digest)
            for file, name, case, digest in elsewhere
            if not file.startswith(own_files)
        }
        self._by_case: dict[str, list[Answer]] = {}

    def progress(self, labelled: Collection[AnswerKey]) -> tuple[int, list[str]]:
        """How many cases count for every candidate, and those from the first gap on."""
        complete = len([*takewhile(lambda case: not self.answers([case], labelled), self.cases)])
        return self.size - len(self.cases) + complete, self.cases[complete:]

    def answers(self, cases: Iterable[str], labelled: Collection[AnswerKey]) -> list[Answer]:
        """Those that still lack a label, in no order of the candidates."""
        found: dict[tuple[str, str], Answer] = {}
        for answer in (answer for case in cases for answer in self._of_case(case)):
            (name,), key = answer.candidates, (answer.case, answer.digest)
            if (name, *key) not in labelled and (name, *key) not in self._elsewhere:
                found[key] = answer._replace(candidates=(*found[key].candidates, name)) if key in found else answer
        return list(found.values())

    def _of_case(self, case: str) -> list[Answer]:
        if case not in self._by_case:
            found, name_in_the_files = [], self._study.case_called(case)
            texts_of = defaultdict[str, list[list[str]]](list)
            columns = (each.take(self._rows_of[case]).tolist() for each in self._columns)
            for name, *texts in zip(*columns, strict=True):
                texts_of[name].append(texts)
            for name, own in sorted(texts_of.items()):
                digest = drawn_among(case, digests := [answer_digest(*texts) for texts in own])
                asked, expected, output = own[digests.index(digest)]
                asked = asked or (name_in_the_files if name_in_the_files != case else "")
                found.append(Answer(case, digest, (name,), asked, expected, output))
            self._by_case[case] = sorted(found, key=lambda each: lot("order", each.digest))
        return self._by_case[case]


def next_answer(answers: Collection[Answer], labels: pd.DataFrame, who: str) -> Answer:
    """Each person has an order of their own, finishes their case, and leaves those of others to the end."""
    own, begun = ({*each["case"]} for each in (labels[labels[BY] == who], labels))
    return min(answers, key=lambda each: (each.case not in own, each.case in begun, lot(who, each.case)))
