"""Each label beside its trial. Where several people labelled one, it has their mean."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.columns import KEYS
from scorecard.base.errors import Problems
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.precision import Flags
from scorecard.base.wording import quoted
from scorecard.plan.models.fields import folded
from scorecard.study.labels.drawing import can_be_drawn, digests_of, drawn_among, lot
from scorecard.study.labels.label_files import ANSWER, LabelFile
from scorecard.study.study import LabelOrigins, Study

_CASE = ["candidate", "case"]


class Matched(NamedTuple):
    """The labels of one column, indexed by the row of their trial."""

    given: "pd.Series[float]"  # on cases that the user chose
    drawn: "pd.Series[float]"  # those that count, of the answers that Scorecard drew
    origins: LabelOrigins
    notices: list[Notice]


class Matcher:
    """`texts` has what people would read of each trial. Cases go by their short ids here."""

    def __init__(self, study: Study, texts: pd.DataFrame, files: Sequence[LabelFile]) -> None:
        self._files, self._texts, self._can_be_drawn = files, texts, can_be_drawn(study)
        self._short_ids = study.other_name_of_case
        trials = study.single_trials[KEYS]
        self._trials = trials.assign(case=trials["case"].cat.rename_categories(self._short_ids))
        self._names = {folded(old): new for old, new in former_names(study).items()}
        self._names |= {folded(name): name for name in study.facts}

    def of(self, column: str, in_the_trials: "pd.Series[float]", problems: Problems, *, keeps_given: bool) -> Matched:
        found = [self._rows(file, column, problems) for file in self._files if column in file.labels]
        rows = pd.concat(found) if found else pd.DataFrame(columns=[*_CASE, ANSWER, "file", "at", "label", "is_there"])
        absent = rows["file"][~rows["is_there"].astype(bool)].value_counts()
        notices = [Notice(notes.LABELS_UNMATCHED, file=str(name), count=times) for name, times in absent.items()]
        drawn = rows[(rows[ANSWER] != "") & rows["is_there"].astype(bool)]
        given = pd.concat([in_the_trials.dropna(), _by_trial(rows[(rows[ANSWER] == "") & rows["at"].notna()])])
        has_given = np.isin(np.arange(len(in_the_trials)), given.index) & keeps_given
        counted, waiting = self._in_the_draw(drawn, has_given)
        if waiting:
            notices.append(Notice(notes.LABELS_WAITING, names=tuple(waiting)))
        origins = LabelOrigins(has_given, drawn[["file", *_CASE, ANSWER]].drop_duplicates())
        return Matched(given, _by_trial(counted), origins, notices)

    def _rows(self, file: LabelFile, column: str, problems: Problems) -> pd.DataFrame:
        """For each label and each trial that it fits, the trial's row `at`, or NaN if there is none."""
        labels = file.about.assign(label=file.labels[column]).dropna().rename_axis("row").reset_index()
        labels["candidate"] = [self._names.get(folded(name), name) for name in labels["candidate"]]
        labels["case"] = [self._short_ids.get(case, case) for case in labels["case"]]
        trials = self._with_digests(self._trials[self._trials["case"].isin(labels["case"])])
        pairs = labels.astype(dict.fromkeys(_CASE, "str")).merge(trials, on=_CASE, suffixes=("", "_there"))
        is_drawn = pairs[ANSWER] != ""
        is_its_trial = (pairs["trial"] == pairs["trial_there"]) | (pairs["trial"] == "") | (pairs["trial_there"] == "")
        fits = (pairs[ANSWER] == pairs[f"{ANSWER}_there"]).where(is_drawn, is_its_trial)
        unclear = pairs[fits & ~is_drawn]
        unclear = unclear[unclear.duplicated("row")].drop_duplicates("row")
        fix = "Say which one this label is for, in a column trial here and in the trials."
        faults = (
            (f"{file.origin.name}, row {row}", f"{quoted(name)} has several trials of {quoted(case)}. {fix}")
            for row, name, case in zip(unclear["row"], unclear["candidate"], unclear["case"], strict=True)
        )
        problems.add_many(len(unclear), faults)
        rows = labels.merge(pairs.loc[fits, ["row", "at"]], on="row", how="left")
        return rows.assign(file=file.origin.name, is_there=rows["row"].isin(pairs["row"][fits | is_drawn]))

    def _with_digests(self, trials: pd.DataFrame) -> pd.DataFrame:
        digests = pd.Series(digests_of(self._texts.loc[trials.index]), index=trials.index, dtype="str")
        return trials.astype("str").assign(at=trials.index, **{ANSWER: digests})

    def _in_the_draw(self, labels: pd.DataFrame, has_given: Flags) -> tuple[pd.DataFrame, list[str]]:
        """Each candidate's labels up to its first gap in the draw, and the candidates that have some beyond it.

        Only such a run is a random sample, however the trials have changed since they were labelled.
        """
        if labels.empty:
            return labels, []
        trials, counted, waiting = self._trials[self._can_be_drawn[: len(self._trials)]], set(), []
        order = sorted(trials["case"].unique(), key=lot)
        for name, own in trials[trials["candidate"].isin(labels["candidate"])].groupby("candidate", observed=True):
            labelled = labels[labels["candidate"] == name].groupby("case")[ANSWER].agg(set).to_dict()
            repeats = self._with_digests(own[own["case"].isin(labelled)]).groupby("case")[ANSWER].agg(list).to_dict()
            to_draw = {*own["case"]} - {*own["case"][has_given[own.index]]}
            for case in (case for case in order if case in to_draw):
                if case not in labelled or (digest := drawn_among(case, repeats[case])) not in labelled[case]:
                    break
                counted.add((name, case, digest))
                to_draw.remove(case)
            waiting += [] if to_draw.isdisjoint(labelled) else [str(name)]
        keys = zip(labels["candidate"], labels["case"], labels[ANSWER], strict=True)
        return labels[[key in counted for key in keys]], waiting


def former_names(study: Study) -> dict[str, str]:
    """What the plan calls each name that it changes, where that name can mean nobody else."""
    pairs = sorted({pair for source in (study.plan.trials if study.plan else ()) for pair in source.rename.items()})
    uses = Counter(map(folded, [*study.facts, *(old for old, _ in pairs)]))
    return {old: new for old, new in pairs if uses[folded(old)] == 1}


def _by_trial(rows: pd.DataFrame) -> "pd.Series[float]":
    return pd.Series(rows["label"].to_numpy(float), index=rows["at"].to_numpy(int))


def mean_by_trial(labels: Sequence["pd.Series[float]"], trials: int) -> "pd.Series[float]":
    return pd.concat(labels).sort_values().groupby(level=0).mean().reindex(range(trials))
