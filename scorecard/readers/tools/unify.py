"""From the runs of all the tools' files in a study to tables with the unified columns."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard.base import columns, limits
from scorecard.base.columns import ERRORED
from scorecard.base.errors import refusal
from scorecard.base.notices import questions
from scorecard.base.notices.notice import Notice
from scorecard.plan.models.answers import Answers
from scorecard.readers.cells.errors import is_error
from scorecard.readers.table import Table, WantedColumns, locate_columns, title_key
from scorecard.readers.tools import open_questions, report
from scorecard.readers.tools.candidates import name_as_before, name_candidates, split_tasks_by_their_data
from scorecard.readers.tools.cases import part_equal_inputs
from scorecard.readers.tools.copies import drop_copies
from scorecard.readers.tools.json_fields import as_id, one_line
from scorecard.readers.tools.run import Direction, Run, Trial
from scorecard.readers.tools.success import success_of

_ERROR_LENGTH = 300


class ToolTables:
    """The tools' runs as tables. They are read together, because a copy or a namesake may lie in any other file."""

    def __init__(
        self, runs: Sequence[Run], columns_read: Collection[str], answers: Answers, earlier: Sequence[Run] = ()
    ) -> None:
        runs = sorted(runs, key=lambda run: run.file)
        part_equal_inputs(runs)
        open_questions.turn_log_likelihoods(runs, answers)
        open_questions.apply_answers(
            runs, answers, questions.UNNAMED_CASES
        )  # first, since it decides what the cases are
        split_tasks_by_their_data(runs)
        tasks = {(run.tool, run.task) for run in runs if run.task}
        for run in runs:
            run.names_task_in_cases |= bool(run.task) and sum(tool == run.tool for tool, _ in tasks) > 1
            for trial in run.trials if run.names_task_in_cases else ():
                trial.case = as_id(f"{run.task}/{trial.case}")
        _carry_suffixes_over(runs)
        self.notes = [*name_candidates(runs), *report.unlike_prompts(runs), *report.what_success_is(runs, columns_read)]
        name_as_before(runs, earlier)
        counts = {run: report.against_counts(run) for run in runs}
        figures = {run: report.against_figure(run) for run in runs}
        open_questions.doubt_reruns(runs)
        current, superseded = drop_copies(runs)
        open_questions.doubt_unlike_grading(current)
        open_questions.apply_answers(current, answers)
        self.notes += [*superseded, *report.tallies(current, columns_read)]
        self.notes += report.summaries([counts[run] for run in current])
        self.comparisons = list(report.summaries([figures[run] for run in current]))

        taken = {title_key(name) for name in (*columns.STANDARD, *columns.TEXTS, ERRORED)}
        scores = (name for run in current for trial in run.trials for name in trial.scores if name != run.verdict)
        self.scores = _titles(scores, "score", taken)
        # Or the errors, which are failures under any score, would be all that is known of success.
        self._has_success = any(run.success for run in current) or not self.scores
        self.senses = {title: _sense(name, current) for name, title in self.scores.items()}
        guessed = {name: sense for run in current for name, sense in run.guessed_senses.items()}
        chosen = {run.success for run in current}
        self.first_senses = self.senses | {
            title: guessed[name]
            for name, title in self.scores.items()
            if name in guessed and name not in chosen and self.senses[title] == "higher"
        }
        self._metadata = _titles(
            (key for run in current for trial in run.trials for key in trial.metadata), "metadata", taken
        )
        if runs and len(taken) > limits.RECORD_FIELDS:
            raise refusal(
                runs[0].file, f"there are more than {limits.RECORD_FIELDS:,} scores and metadata keys. Keep fewer."
            )

    def table(self, name: str, runs: Sequence[Run], wanted: WantedColumns) -> Table:
        rows = [self._row(trial, run) for run in runs for trial in run.trials]
        header = [*columns.STANDARD, *self.scores.values(), *self._metadata.values(), *columns.TEXTS]
        titles = {column: header[position] for column, position in locate_columns(name, header, wanted).items()}
        judged = self._judged(runs)
        cells = pd.DataFrame(
            {column: [row.get(title) for row in rows] for column, title in titles.items()},
            index=pd.RangeIndex(1, len(rows) + 1),
            dtype=object,
        )
        return Table(
            name,
            header,
            cells,
            runs[0].tool,
            from_tool=True,
            input_cases=frozenset(trial.case for run in runs for trial in run.trials if trial.is_known_by_input),
            records_errors=runs[0].records_errors,
            questions=self._asked(name, runs),
            judged=frozenset(column for column, title in titles.items() if title in judged),
        )

    def _judged(self, runs: Sequence[Run]) -> set[str]:
        """The titles under which a model gave any value."""
        titles = set()
        for run in runs:
            names = {name for trial in run.trials for name in trial.judged if trial.scores.get(name) is not None}
            titles |= {self.scores[name] for name in names if name != run.verdict}
            titles |= {columns.SUCCESS} if run.success in names else set()
        return titles

    def _asked(self, file: str, runs: Sequence[Run]) -> list[tuple[Notice, "pd.Index[int]"]]:
        """Each open question, about the titles of the table, with its rows."""
        rows: dict[Notice, list[int]] = defaultdict(list)
        titles: dict[Notice, set[str]] = defaultdict(set)
        trials = [(each, one) for each in runs for one in each.trials]
        for row, (run, trial) in enumerate(trials, start=1):
            for kind, doubt in trial.questions.items():
                about = Notice(kind, file=file, text=one_line(doubt.text, _ERROR_LENGTH))
                rows[about].append(row)
                titles[about] |= {self.scores[name] for name in doubt.scores if name in self.scores}
                titles[about] |= {columns.SUCCESS} if run.success in doubt.scores else set()
                titles[about] |= {columns.LATENCY, columns.COST, *columns.TOKENS} if doubt.usage else set()
                titles[about] |= {""} if doubt.scores else set()  # so that it is never taken to be about all
        return [(replace(about, columns=tuple(sorted(titles[about]))), pd.Index(own)) for about, own in rows.items()]

    def _row(self, trial: Trial, run: Run) -> dict[str, Any]:
        error = one_line(trial.error, _ERROR_LENGTH)
        return {
            "candidate": run.candidate,
            "case": trial.case,
            "trial": trial.repeat,
            columns.SUCCESS: success_of(trial, run) if self._has_success else None,
            columns.LATENCY: trial.latency_ms,
            columns.COST: trial.cost_usd,
            **dict(zip(columns.TOKENS, trial.tokens, strict=True)),
            "error": f"error: {error}" if trial.error and not is_error(error) else error,
            "cached": trial.cached,
            "latency_source": trial.latency_source if trial.latency_ms else "",
            # With the tool's name, since each tool holds a question in its own way.
            columns.INPUT_DIGEST: f"{run.tool.lower()}:{trial.question}",
            **{self.scores[name]: score for name, score in trial.scores.items() if name != run.verdict},
            **{self._metadata[key]: value for key, value in trial.metadata.items()},
            "input": trial.input,
            "output": trial.output,
            "reason": trial.reason,
        }


def _sense(name: str, runs: Sequence[Run]) -> Direction:
    """To choose a score as success is to say that more is better."""
    if any(run.success == name for run in runs):
        return "higher"
    said = [run.senses[name] for run in runs if name in run.senses]
    return next((sense for sense in reversed(said) if sense != "unknown"), "unknown" if said else "higher")


def _carry_suffixes_over(runs: Sequence[Run]) -> None:
    """A case that needed a suffix in one file has it in those that lack its namesake too."""
    cases = {trial.case for run in runs for trial in run.trials}
    for trial in (trial for run in runs for trial in run.trials):
        if (longer := f"{trial.case} #{trial.question[:8]}") in cases:
            trial.case = longer


def _titles(names: Iterable[str], prefix: str, taken: set[str]) -> dict[str, str]:
    """Each name as a column's title, with the prefix where another column has that name."""
    titles = {}
    for name in sorted(set(names)):
        title = name
        while title_key(title) in taken:
            title = f"{prefix}.{title}"
        taken.add(title_key(title))
        titles[name] = title
    return titles
