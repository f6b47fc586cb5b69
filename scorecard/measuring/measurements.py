"""From trials to one row of figures for each candidate."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scorecard.base.categories import Integers, categories_of, codes_of, rows_by_name
from scorecard.base.columns import ERRORED
from scorecard.base.notices.notice import Notice
from scorecard.base.notices.questions import TIMEOUT, WEIGHTS
from scorecard.base.wording import count, series
from scorecard.measuring.cases import Pairing, case_figures
from scorecard.measuring.judge_check import JudgeCheck
from scorecard.measuring.measurer import Measurer, counted_rows, gaps_in
from scorecard.measuring.must_pass import must_pass_cases
from scorecard.measuring.slices import Slice, slices_of
from scorecard.measuring.win_rates import why_no_win_rate, win_rates
from scorecard.metrics.aggregate import Measure
from scorecard.metrics.aggregates.reported import reported
from scorecard.metrics.metric import Metric
from scorecard.study.study import Study
from scorecard.study.summaries import Summaries


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurements:
    """A study's figures. Frames have a row for each candidate, and all but `counts` a column for each metric."""

    figures: pd.DataFrame  # unrounded; NaN where unverified
    why_unknown: dict[tuple[str, str], str]  # by candidate and metric
    questions: list[Notice]  # the study's, and those about timeouts on which a figure turns out to rest
    missing: pd.DataFrame  # trials that did not error and have no value
    used: pd.DataFrame  # trials that the figure is taken over
    is_maximum: pd.DataFrame  # a percentile of so few trials that it is just their maximum
    labels_needed: pd.DataFrame  # on that many more cases, before a judge's figure can be corrected
    counts: pd.DataFrame  # trial_count, case_count, min_trials_per_case, errored_trials, left_out_trials
    short_cases: dict[str, dict[str, int]]  # cases with fewer trials than required, and how many they have
    must_pass: dict[str, pd.DataFrame]  # for each candidate, where the plan has such cases
    against_incumbent: dict[str, Pairing]  # for each challenger, unless the study is of summaries
    slices: list[Slice]
    judges: dict[str, JudgeCheck]  # for each metric that people check

    def count_of(self, key: str, candidate: str) -> int | None:
        """One of `counts`. None where a summary does not say."""
        return None if pd.isna(found := self.counts[key][candidate]) else int(found)


def measure_study(study: Study) -> Measurements:
    rows_of = counted_rows(study)
    records, why_unknown, asked = {}, {}, list(study.questions)
    for metric in study.rules.metrics.values():
        gaps, measurer = gaps_in(study, metric), Measurer(study, metric)
        waiting: dict[str, int] = {}
        fitted = win_rates(study, metric)
        for candidate, rows in rows_of.items():
            measured = measurer.over(rows)
            measured = measured._replace(figure=fitted.get(candidate, measured.figure))
            used = measured.used
            is_maximum = metric.is_too_few(used) and bool(measured.figure == np.nanmax(measured.counted))
            figure, lacking = float(measured.figure), int(gaps[rows].sum())
            records[candidate, metric.name] = figure, lacking, used, is_maximum, measured.labels_needed
            if math.isnan(measured.figure):
                why_unknown[candidate, metric.name] = _why_unknown(study, metric, rows, measured)
            if measured.rests_on_a_timeout:
                waiting[candidate] = int(study.timeouts[metric.written.column][rows].sum())
        asked += [_about_timeouts(metric, waiting)] if waiting else []
    asked += [] if study.rules.has_weights else [Notice(WEIGHTS, tuple(study.facts), metric=WEIGHTS.code)]
    candidates, metrics = pd.Index(list(study.facts), name="candidate"), pd.Index(list(study.rules.metrics))
    table = [[records[name, metric] for metric in study.rules.metrics] for name in study.facts]
    figures, missing, used_trials, maxima, labels_needed = (
        pd.DataFrame(np.array([[record[at] for record in row] for row in table]), candidates, metrics)
        for at in range(5)
    )
    runs = study.coverage.runs
    return Measurements(
        figures=figures,
        why_unknown=why_unknown,
        questions=asked,
        missing=missing,
        used=used_trials,
        is_maximum=maxima,
        labels_needed=labels_needed,
        counts=_summed_counts(study.summaries) if study.summaries else _counts(study, runs),
        short_cases=_short_cases(runs, study.rules.requirements.min_trials_per_case or 0),
        must_pass=must_pass_cases(study),
        against_incumbent=_against_incumbent(study),
        slices=slices_of(study),
        judges={each.name: JudgeCheck(study, each) for each in study.rules.checked_metrics},
    )


def _about_timeouts(metric: Metric, waiting: dict[str, int]) -> Notice:
    unit = metric.column_unit or "the column's unit"
    about = Notice(TIMEOUT, tuple(waiting), metric.name, title=metric.written.column, unit=unit)
    return replace(about, count=sum(waiting.values()))


def _why_unknown(study: Study, metric: Metric, rows: Integers, measured: Measure) -> str:
    if metric.aggregate.reads_pairs:
        return why_no_win_rate(study, metric, study.trials["candidate"].iloc[rows[0]])
    if study.pairs and not len(rows := rows[~study.pairs.is_side[rows]]):
        return "it has comparisons, but no trials of its own"
    if measured.rests_on_a_timeout or study.trials["candidate"].iloc[rows[0]] in study.questioned_on(metric):
        return "a question about it is open"
    if measured.labels_needed:
        return f"people must label {count(measured.labels_needed, 'more case')} to check the judge"
    if study.summaries and any(study.values[column].iloc[rows].isna().any() for column in metric.columns):
        is_undivided = metric.aggregate in (reported("total"), reported("passes"))
        has_count = study.summaries.cases[study.trials["candidate"].iloc[rows[0]]]
        return f"its summary has no {'count of cases' if is_undivided and not has_count else 'figure for it'}"
    errored = study.trials[ERRORED].to_numpy()[rows]
    gaps = {
        column: int((np.isnan(study.values[column].to_numpy()[rows]) & ~errored).sum()) for column in metric.columns
    }
    lacking = series(
        [
            f"{column if metric.per else 'it'} has no value in {some:,} of {count(len(rows), 'trial')}"
            for column, some in gaps.items()
            if some
        ]
    )
    if lacking and metric.missing is None:
        return lacking
    if (short := measured.short_cases) is not None:
        names = series(study.trials["case"].cat.categories[short].tolist(), most=4)
        have = f"{count(len(short), 'case')} {'has' if len(short) == 1 else 'have'}"
        return f"{have} fewer than {count(metric.aggregate.repeats or 0, 'scored trial')} ({names})"
    if errored.all():
        return "every trial errored"
    if measured.per is None or np.isnan(measured.per[~errored]).all():
        return lacking
    return f"{metric.per} adds up to 0, and nothing can be divided by that"


def _against_incumbent(study: Study) -> dict[str, Pairing]:
    if study.summaries or not (incumbent := study.rules.incumbent):
        return {}
    cases = case_figures(study, study.rules.success)
    return {candidate: cases.pairing(candidate, incumbent) for candidate in study.facts if candidate != incumbent}


def _counts(study: Study, runs: pd.DataFrame) -> pd.DataFrame:
    times, candidate = runs["trials"].to_numpy(), codes_of(study.trials["candidate"])
    counted, errored = study.coverage.counted.to_numpy(), study.trials[ERRORED].to_numpy()
    per_case = [times[rows] for rows in rows_by_name(runs["candidate"]).values()]
    counts = {
        "trial_count": [each.sum() for each in per_case],
        "case_count": [np.count_nonzero(each) for each in per_case],
        "min_trials_per_case": [each.min() for each in per_case],
        "errored_trials": np.bincount(candidate[errored & counted], minlength=len(per_case)),
        "left_out_trials": np.bincount(candidate[~counted], minlength=len(per_case)),
    }
    return pd.DataFrame(counts, categories_of(runs["candidate"]).rename("candidate"))


def _summed_counts(summaries: Summaries) -> pd.DataFrame:
    """Each case counts as one trial."""
    cases = pd.Series(summaries.cases, dtype="Int64").rename_axis("candidate")
    counts = {"trial_count": cases, "case_count": cases, "min_trials_per_case": cases // cases}
    return pd.DataFrame(counts).assign(errored_trials=0, left_out_trials=0)


def _short_cases(runs: pd.DataFrame, needed: int) -> dict[str, dict[str, int]]:
    short: dict[str, dict[str, int]] = {}
    for candidate, case, trials in runs[runs["trials"] < needed].itertuples(index=False) if needed else ():
        short.setdefault(candidate, {})[case] = int(trials)
    return short
