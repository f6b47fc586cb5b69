"""The answers to label: the same cases for every candidate, in an order that has nothing to do with their scores."""

import hashlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

import pandas as pd

from scorecard.base.errors import refusal
from scorecard.study.labels.label_files import answer_digest
from scorecard.study.labels.matching import can_be_drawn, former_names
from scorecard.study.study import Study
from scorecard.study.trial_texts import EXPECTED, read_texts

BY = "labelled_by"
_SHOWN = ("input", "output", EXPECTED)
AnswerKey = tuple[str, str, str]  # a candidate, a case and an answer's digest


class Answer(NamedTuple):
    """One text to label. Candidates that gave the same one share its label."""

    case: str
    digest: str
    candidates: tuple[str, ...]
    input: str
    expected: str
    output: str


def _lot(*words: str) -> bytes:
    return hashlib.sha256("\0".join(words).encode(errors="replace")).digest()


class Draw:
    """`column` is where the study has the labels that were given before, if it has any."""

    def __init__(self, study: Study, column: str) -> None:
        texts = read_texts(study, _SHOWN).reindex(columns=_SHOWN, fill_value="")
        trials = study.trials[["candidate", "case"]].astype("str").join(texts)
        # As the files have them, so that a label outlasts any new name in the plan.
        trials["candidate"] = trials["candidate"].replace({new: old for old, new in former_names(study).items()})
        trials["is_labelled"] = study.values[column].notna() if column in study.values else False
        trials = trials[can_be_drawn(study)].reset_index(drop=True)
        if trials.empty or not (trials["output"] != "").groupby(trials["candidate"]).any().all():
            raise refusal(
                "The trial files",
                "they lack the answers of at least one candidate, so there is nothing to read. Give them a column "
                'called "output", and one called "input". An anonymized copy never has those.',
            )
        self._trials, self._rows_of = trials, trials.groupby("case").indices
        self._study = study.as_read
        self.cases: list[str] = sorted(map(str, self._rows_of), key=_lot)
        labelled = trials.groupby(["case", "candidate"])["is_labelled"].any().groupby("case").all()
        self._complete = {*labelled.index[labelled]}
        self._by_case: dict[str, list[tuple[Answer, set[str]]]] = {}

    def progress(self, given: Collection[AnswerKey]) -> tuple[int, list[str]]:
        """How many cases are labelled for every candidate, and the others in the order of the draw."""
        touched = {case for _, case, _ in given}.intersection(self.cases) - self._complete
        done = self._complete | {case for case in touched if not self.answers([case], given)}
        return len(done), [case for case in self.cases if case not in done]

    def answers(self, cases: Iterable[str], given: Collection[AnswerKey]) -> list[Answer]:
        """Those that still lack a label, in no order of the candidates."""
        found: dict[tuple[str, str], Answer] = {}
        for case in cases:
            for answer, digests in self._of_case(case):
                (name,), key = answer.candidates, (case, answer.digest)
                if not any((name, case, digest) in given for digest in digests):
                    found[key] = answer._replace(candidates=(*found[key].candidates, name)) if key in found else answer
        return list(found.values())

    def _of_case(self, case: str) -> list[tuple[Answer, set[str]]]:
        """One trial of each candidate that has no label there, with the digests of all its repeats."""
        if case not in self._by_case:
            found, name_in_the_files = [], self._study.case_called(case)
            for name, own in self._trials.iloc[self._rows_of[case]].groupby("candidate"):
                if not own["is_labelled"].any():
                    repeats = sorted(zip(own["output"], own["input"], own[EXPECTED], strict=True))
                    output, asked, expected = repeats[int.from_bytes(_lot("trial", case)) % len(repeats)]
                    asked = asked or (name_in_the_files if name_in_the_files != case else "")
                    answer = Answer(case, answer_digest(output), (str(name),), asked, expected, output)
                    found.append((answer, {*map(answer_digest, own["output"])}))
            self._by_case[case] = sorted(found, key=lambda each: _lot(case, each[0].digest))
        return self._by_case[case]


def next_case(cases: Collection[str], labels: pd.DataFrame, who: str) -> str:
    """Each person has an order of their own, finishes their case, and leaves those of others to the end."""
    own, begun = ({*each["case"]} for each in (labels[labels[BY] == who], labels))
    return min(cases, key=lambda case: (case not in own, case in begun, _lot(who, case)))
