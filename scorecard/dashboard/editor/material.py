"""What a draft is made on: the saved version or a bare plan, the files, and what those offer."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar, cast

import streamlit as st
from pydantic import ValidationError

from scorecard.base.columns import SUCCESS
from scorecard.base.errors import ScorecardError
from scorecard.dashboard import session
from scorecard.importing.imported import ImportedResults, import_plan, import_sources
from scorecard.importing.offers import USUAL, MetricOffer, first_metrics, grouping_columns, other_offers, usual_offers
from scorecard.plan.models.plan import Prices
from scorecard.plan.models.validation import Written
from scorecard.selection.outcome import Outcome
from scorecard.study.parsing import written_form
from scorecard.workspace import waiting
from scorecard.workspace.drafts import draft, editable_metric
from scorecard.workspace.drafts.drafted_plan import sources_of
from scorecard.workspace.drafts.editable_metric import EditableMetric
from scorecard.workspace.kept_study import KeptStudy
from scorecard.workspace.revising.new_results import kept_files, only_results, sources_over
from scorecard.workspace.state import State

Value = TypeVar("Value")
UNTITLED = "Choose a model"
_MOST_CASES_TO_OFFER = 20_000


class Material:
    """For one run. What is costly is remembered by the session, until the files change."""

    def __init__(self, kept: KeptStudy, state: State) -> None:
        self.kept, self.state, self.draft = kept, state, state.draft
        self.saved: Outcome | None = session.loaded().editable if session.has_study() else None
        self.reads_files = self.saved is None or bool(self.draft.results)
        self.waiting = list(state.waiting) if self.reads_files else []
        files = kept.id, session.serial(), self.draft.results, self.waiting
        if st.session_state.get("editor-files") != files:
            st.session_state.update({"editor-files": files, "editor-results": {}})
        self._results: dict[str, tuple[Any, Any]] = st.session_state["editor-results"]

    def remembered(self, name: str, inputs: object, compute: Callable[[], Value]) -> Value:
        """A result or its refusal."""
        if name not in self._results or self._results[name][0] != inputs:
            with st.spinner("Reading the files", show_time=True):
                try:
                    self._results[name] = inputs, compute()
                except ScorecardError as error:
                    self._results[name] = inputs, error
        if isinstance(result := self._results[name][1], ScorecardError):
            raise result.with_traceback(None)
        return cast(Value, result)

    @property
    def _files(self) -> tuple[waiting.Results, list[Written]]:
        def read() -> tuple[waiting.Results, list[Written]]:
            new = waiting.results_in(self.kept, self.waiting)
            if self.saved is None or self.draft.results is None:
                return new, []
            own = kept_files(self.saved.study, new, self.draft.results if new.files else "join")
            together = waiting.results_in(self.kept, self.waiting, beside=own)
            return together, sources_over(self.saved.study, own) if together.files.keys() - own.keys() else []

        return self.remembered("files", None, read)

    @property
    def results(self) -> waiting.Results:
        """All the files that the draft's version will have."""
        return self._files[0]

    @property
    def retained_sources(self) -> list[Written]:
        """Where new results come, the files that stay are read as they were."""
        return self._files[1]

    @property
    def earlier_sources(self) -> list[Written]:
        return list(self._bare.get("trials", []))

    @property
    def success_column(self) -> str:
        """The one that the study's metric of success reads."""
        if (
            self.saved is None
            or not (metric := self.saved.rules.success).is_rate
            or metric.per
            or metric.aggregate.reads_pairs
        ):
            return SUCCESS
        return metric.written.column if metric.better == "higher" else SUCCESS

    @property
    def to_ask_about(self) -> dict[str, bytes]:
        settled = {name for source in self.retained_sources for name in source["path"]}
        files = {name: data for name, data in self.results.files.items() if name not in settled}
        return only_results(self.saved.study, files) if self.saved else files

    @cached_property
    def _bare(self) -> Written:
        if study := self.saved and self.saved.study:
            return self.remembered("written", None, lambda: written_form(study))
        return {"format": 2, "version": "v1", "task": UNTITLED, "as_of": self.state.created_at[:10]}

    @cached_property
    def _entered(self) -> Written:
        return draft.with_entries(self._bare, self.draft)

    @cached_property
    def base(self) -> Written:
        """The plan before any entry. A new study starts with the metrics that `init` would show."""
        if self.saved:
            return self._bare
        return self._bare | {"metrics": {name: dict(each.metric) for name, each in first_metrics(self.offers).items()}}

    @property
    def has_sources(self) -> bool:
        return not self.reads_files or draft.entered(self.draft, draft.SOURCES) is not None

    def read(self, sources: Sequence[Written], name: str = "imported") -> ImportedResults:
        said = self._entered.get("answers", {}), self._entered.get("exchange_rates", {})
        inputs = json.dumps([sources, *said])
        name = next((key for key, (own, _) in self._results.items() if own == inputs), name)
        return self.remembered(name, inputs, lambda: import_sources(sources, self.results.files, (), *said))

    @cached_property
    def imported(self) -> ImportedResults | None:
        """With every column of the files. None until their columns are chosen, or if one of them is unreadable."""
        with suppress(ScorecardError):
            if not self.reads_files and (study := self.saved and self.saved.study):
                return self.remembered("imported", None, lambda: import_plan(study.file, study.beside.afresh()))
            if self.has_sources:
                return self.read(sources_of(self._entered, self.draft))
        return None

    @cached_property
    def offers(self) -> dict[str, MetricOffer]:
        if (imported := self.imported) is None:
            return {}
        prices = {}
        for name, facts in self._entered.get("candidates", {}).items():
            with suppress(ValidationError, KeyError):  # half entered, or not at all
                prices[name] = Prices.model_validate(facts["prices"])
        usual = self.remembered("usual", (imported, prices), lambda: usual_offers(imported, prices))
        return usual | self.remembered("others", imported, lambda: other_offers(imported))

    @cached_property
    def groups(self) -> dict[str, int]:
        """The columns that sort the cases into groups."""
        imported = self.imported
        return self.remembered("groups", imported, lambda: grouping_columns(imported)) if imported else {}

    @cached_property
    def metrics(self) -> dict[str, EditableMetric]:
        """At least those of the draft. A saved study's files are read again only if it gains one."""
        saved = self.saved
        own = self.remembered("metrics", None, lambda: editable_metric.of_outcome(saved)) if saved else {}
        if saved and own.keys() >= self._entered.get("metrics", {}).keys():
            return own
        unmeasured = {name: MetricOffer(metric, []) for name, metric in USUAL.items()}
        found = editable_metric.of_offers(unmeasured | self.offers) | own
        lost = [name for name in self._entered.get("metrics", {}) if name not in found]
        return found | {name: EditableMetric(title=name, unit=None) for name in lost}

    @property
    def candidates(self) -> list[str]:
        if self.saved and not self.reads_files:
            return self.saved.candidates
        return self.imported.candidates if self.imported else []

    @property
    def cases(self) -> list[str]:
        source = self.saved.study if self.saved and not self.reads_files else self.imported
        return list(source.trials["case"].cat.categories[:_MOST_CASES_TO_OFFER]) if source else []
