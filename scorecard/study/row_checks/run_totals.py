"""A summary's columns that may be sums over the run, where the plan would read them as the figure of one case."""

from collections.abc import Iterator, Sequence

from scorecard.base.columns import COST, PRICED_TOKENS
from scorecard.base.notices import questions
from scorecard.base.notices.notice import Notice
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.summary_titles import is_called_a_total
from scorecard.study.trials.source_part import SourcePart


def total_questions(plan: Plan, parts: Sequence[SourcePart]) -> Iterator[Notice]:
    for part in (part for part in parts if part.source.summary and not part.is_checked):
        for name, values in part.values.items():
            column, title = str(name), part.source.column_of(str(name))
            is_settled = part.source.is_total(column, plan.answered) or plan.answered.to(questions.RUN_TOTAL, title)
            if is_called_a_total(title) and not is_settled and values.count():
                columns = (column, COST) if column in PRICED_TOKENS and plan.prices else (column,)
                whose = part.candidates_in(values.dropna().index)
                yield Notice(questions.RUN_TOTAL, whose, columns=columns, file=part.table.name, title=title)
