"""A summary's columns that may be sums over the run, where the plan would read them as the figure of one case."""

from collections.abc import Iterator, Sequence

from scorecard.base.columns import COST, PRICED_TOKENS
from scorecard.base.notices import questions
from scorecard.base.notices.notice import Notice
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.summary_titles import is_called_a_total, said_of_total, statistic_called
from scorecard.study.trials.source_part import SourcePart
from scorecard.study.trials.summary_rows import case_counts


def total_questions(plan: Plan, parts: Sequence[SourcePart]) -> Iterator[Notice]:
    doubted_cost = _column_of_a_doubted_cost(plan, parts) if plan.is_of_summaries else None
    for part in (part for part in parts if part.source.summary and not part.is_checked):
        for name, values in part.values.items():
            column, title = str(name), part.source.column_of(str(name))
            if part.source.is_total(column, plan.answered) or said_of_total(title, plan.answered):
                continue
            is_a_count = (values.dropna() % 1 == 0).all() and values.max() > 1 and not statistic_called(title)
            is_in_doubt = is_called_a_total(title) or (is_a_count and _meets_a_total(plan, part, column))
            if values.count() and (is_in_doubt or column == doubted_cost):
                columns = (column, COST) if column in PRICED_TOKENS and plan.prices else (column,)
                whose = part.candidates_in(values.dropna().index)
                yield Notice(questions.RUN_TOTAL, whose, columns=columns, file=part.table.name, title=title)


def _column_of_a_doubted_cost(plan: Plan, parts: Sequence[SourcePart]) -> str | None:
    """A sum would give a wrong cost for a month, and make a longer run look dearer."""
    if not ((cost := plan.cost()) and plan.may_be_a_sum(cost)):
        return None
    sizes = set(case_counts(parts).values()) - {None}
    return plan.column_of(cost) if plan.monthly_requests or len(sizes) > 1 else None


def _meets_a_total(plan: Plan, part: SourcePart, column: str) -> bool:
    """In a ratio, such as cost per pass, which is wrong if only one of two sums is divided."""
    ratios = (plan.columns_of(name) for name in plan.metrics if column in plan.columns_of(name))
    return any(part.source.is_total(other, plan.answered) for columns in ratios for other in columns)
