"""What the gathered values mean to the plan's metrics, and every question that this leaves open."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from scorecard.base.errors import Problems
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Notice
from scorecard.base.precision import Flags
from scorecard.base.quantity import Spelling
from scorecard.metrics.conversion import with_converted
from scorecard.metrics.metric import Metric
from scorecard.plan.checking import CheckedPlan
from scorecard.plan.models.plan import Plan
from scorecard.plan.summary_meanings import meaning_in
from scorecard.readers.tools.run import Direction
from scorecard.study.cost_factors import cost_columns, with_cost_factors
from scorecard.study.row_checks.errors import error_questions
from scorecard.study.row_checks.run_totals import total_questions
from scorecard.study.row_checks.unmeasured import amounts_of, only_measured
from scorecard.study.trials.gathering import GatheredTrials
from scorecard.study.trials.prices import apply_prices
from scorecard.study.trials.source_part import SourcePart, has_ids
from scorecard.study.trials.tokens import billed_tokens

_AT_ODDS = {("log_likelihood", "lower"): questions.LOG_LIKELIHOOD, ("lower", "higher"): questions.DIRECTION}


class MetricValues(NamedTuple):
    """A plan's metrics, with the values that they read."""

    metrics: list[Metric]
    values: pd.DataFrame
    spelling: Spelling
    timeouts: dict[str, Flags]
    notices: list[Notice]


def metric_values(
    checked: CheckedPlan, gathered: GatheredTrials, trials: pd.DataFrame, values: pd.DataFrame, problems: Problems
) -> MetricValues:
    plan, parts, answers, named = checked.plan, gathered.parts, checked.plan.answered, has_ids(trials)
    notices = [*gathered.notices, *_carried(plan)]
    if plan.prices:
        billed, place = billed_tokens(parts, answers), checked.document.place("candidates")
        notices += apply_prices(plan.prices, trials["candidate"], values, billed, place, problems)
    values, spelling = values.reindex(columns=plan.metric_columns), _spelling(parts)
    trusted = values if named.all() else values[named]
    meanings = [meaning_in(plan, name)(plan, name, trusted, spelling) for name in plan.metrics]
    metrics, everyone = [each.metric for each in meanings], tuple(filter(None, trials["candidate"].cat.categories))
    measured = only_measured(amounts_of(metrics), parts, trials, values, answers, plan.prices)
    of_metrics = (
        *(asked for each in meanings for asked in each.questions()),
        *_of_senses(plan, parts, gathered.scores),
    )
    notices += [
        *measured.notices,
        *error_questions(parts, metrics, answers),
        *total_questions(plan, parts),
        *(replace(each, candidates=everyone) for each in of_metrics),
    ]
    # A question about what no metric reads changes no figure.
    notices = [each for each in notices if not each.is_question or any(one.is_touched_by(each) for one in metrics)]
    if plan.is_of_summaries:
        notices = [replace(each, of_summaries=True) if each.count else each for each in notices]
    if plan.cost_factors and not cost_columns(metrics):
        problems.add(checked.document.place("candidates"), "no metric is a cost. Add one, or remove the cost factors.")
    notices += [Notice(notes.COST_FACTOR, (name,), number=factor) for name, factor in plan.cost_factors.items()]
    values = with_cost_factors(measured.values, trials["candidate"], cost_columns(metrics), plan.cost_factors)
    return MetricValues(metrics, with_converted(values, metrics), spelling, measured.timeouts, notices)


def _carried(plan: Plan) -> Iterator[Notice]:
    return (each.as_notice() for source in plan.trials if source.copy_of for each in source.copy_of.notices)


def _spelling(parts: Sequence[SourcePart]) -> Spelling:
    spellings = [part.source.copy_of or part.spelling for part in parts]
    return Spelling(*(frozenset(name for each in spellings for name in getattr(each, how)) for how in Spelling._fields))


def _of_senses(plan: Plan, parts: Sequence[SourcePart], senses: Mapping[str, Direction]) -> Iterator[Notice]:
    """Where a metric ranks by a tool's score the other way round than the tool does."""
    sources = [part.source for part in parts if part.table.from_tool]
    for name, metric in plan.metrics.items():
        column = plan.column_of(name)
        # A map may well have turned it round.
        titles = {each.column_of(column) for each in sources if not (column in each.values and each.values[column].map)}
        for title in sorted(titles & senses.keys()):
            kind = _AT_ODDS.get((senses[title], metric.better))
            if kind and not plan.answered.to(kind, name if kind.subject == "metric" else title):
                yield Notice(kind, metric=name, title=title)
