"""Each label beside its trial. Where several people labelled one, it has their mean."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.columns import ERRORED, KEYS
from scorecard.base.errors import Problems
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.precision import Flags
from scorecard.base.wording import quoted
from scorecard.plan.models.fields import folded
from scorecard.study.labels.label_files import ANSWER, LabelFile, answer_digest
from scorecard.study.study import Study

_CASE = ["candidate", "case"]


class Matched(NamedTuple):
    """The labels of one column, indexed by the row of their trial."""

    given: "pd.Series[float]"  # on cases that the user chose
    drawn: "pd.Series[float]"  # on cases that Scorecard drew
    notices: list[Notice]


class Matcher:
    """`outputs` has each trial's answer."""

    def __init__(self, study: Study, outputs: "pd.Series[str] | None") -> None:
        self._trials = study.trials[: study.pairs.singles] if study.pairs else study.trials
        self._outputs, self._cases = outputs, study.other_case_names
        self._names = {folded(old): new for old, new in former_names(study).items()}
        self._names |= {folded(name): name for name in study.facts}
        self._can_be_drawn = can_be_drawn(study)

    def of(self, column: str, files: Sequence[LabelFile], problems: Problems) -> Matched:
        nothing = pd.DataFrame({"candidate": [], "case": [], "at": [], "label": [], "is_drawn": []})
        notices, found = [], []
        for file in (each for each in files if column in each.labels):
            rows = self._rows(file, column, problems)
            if unmatched := int((rows["at"].isna() & ~rows["is_outdated"]).sum()):
                notices.append(Notice(notes.LABELS_UNMATCHED, file=file.origin.name, count=unmatched))
            found.append(rows)
        rows = pd.concat(found) if found else nothing.assign(is_outdated=False)
        is_drawn, is_matched = rows["is_drawn"].astype(bool), rows["at"].notna()
        lost = set(_cases_in(rows[rows["is_outdated"]])) - set(_cases_in(rows[is_drawn & is_matched]))
        if outdated := sorted({candidate for candidate, _ in lost}):
            notices.append(Notice(notes.LABELS_OUTDATED, names=tuple(outdated)))
        given, drawn = rows[is_matched & ~is_drawn], rows[is_matched & is_drawn & ~rows["candidate"].isin(outdated)]
        return Matched(_by_trial(given), _by_trial(drawn), notices)

    def _rows(self, file: LabelFile, column: str, problems: Problems) -> pd.DataFrame:
        """For each label and each trial that it fits, the trial's row `at`, or NaN if there is none."""
        labels = file.about.assign(label=file.labels[column]).dropna().rename_axis("row").reset_index()
        labels["candidate"] = [self._names.get(folded(name), name) for name in labels["candidate"]]
        labels["case"] = [self._cases.get(case, case) for case in labels["case"]]
        labels["is_drawn"] = labels[ANSWER] != ""
        trials = self._trials.loc[self._trials["case"].isin(labels["case"]), KEYS].astype("str")
        answers = [""] * len(trials) if self._outputs is None else self._outputs[trials.index]
        trials = trials.assign(at=trials.index, **{ANSWER: [*map(answer_digest, answers)]})
        pairs = labels.astype(dict.fromkeys(_CASE, "str")).merge(trials, on=_CASE, suffixes=("", "_there"))
        is_its_trial = (pairs["trial"] == pairs["trial_there"]) | (pairs["trial"] == "") | (pairs["trial_there"] == "")
        fits = pairs[(pairs[ANSWER] == pairs[f"{ANSWER}_there"]).where(pairs["is_drawn"], is_its_trial)]
        unclear = fits[fits.duplicated("row") & ~fits["is_drawn"]].drop_duplicates("row")
        fix = "Say which one this label is for, in a column trial here and in the trials."
        faults = (
            (f"{file.origin.name}, row {row}", f"{quoted(name)} has several trials of {quoted(case)}. {fix}")
            for row, name, case in zip(unclear["row"], unclear["candidate"], unclear["case"], strict=True)
        )
        problems.add_many(len(unclear), faults)
        rows = labels.merge(fits[["row", "at"]], on="row", how="left")
        has_another = rows["row"].isin(pairs["row"][self._can_be_drawn[pairs["at"]]])
        return rows.assign(is_outdated=rows["is_drawn"] & rows["at"].isna() & has_another)


def former_names(study: Study) -> dict[str, str]:
    """What the plan calls each name that it changes, where that name can mean nobody else."""
    pairs = sorted({pair for source in (study.plan.trials if study.plan else ()) for pair in source.rename.items()})
    uses = Counter(map(folded, [*study.facts, *(old for old, _ in pairs)]))
    return {old: new for old, new in pairs if uses[folded(old)] == 1}


def can_be_drawn(study: Study) -> Flags:
    """The compared trials that have an answer. A comparison of two has none of its own."""
    has_answer = np.asarray(study.coverage.counted & ~study.trials[ERRORED])
    return has_answer & ~study.pairs.is_side if study.pairs else has_answer


def _cases_in(rows: pd.DataFrame) -> "zip[tuple[str, str]]":
    return zip(rows["candidate"], rows["case"], strict=True)


def _by_trial(rows: pd.DataFrame) -> "pd.Series[float]":
    return pd.Series(rows["label"].to_numpy(float), index=rows["at"].to_numpy(int))


def mean_by_trial(labels: Sequence["pd.Series[float]"], trials: int) -> "pd.Series[float]":
    return pd.concat(labels).sort_values().groupby(level=0).mean().reindex(range(trials))
