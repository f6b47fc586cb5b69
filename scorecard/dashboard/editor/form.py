"""The editor's fields. Each shows a value of the draft, and keeps a change at once."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from scorecard.base import units
from scorecard.dashboard import choices, session, show
from scorecard.dashboard.editor.material import Material
from scorecard.dashboard.kept import visit
from scorecard.dashboard.typed_numbers import as_typed, read_count, read_number
from scorecard.document.blocks import Finding
from scorecard.workspace.drafts import draft
from scorecard.workspace.drafts.draft import Aside, Path
from scorecard.workspace.drafts.drafted_plan import exchange
from scorecard.workspace.drafts.editable_metric import EditableMetric
from scorecard.workspace.state import Draft, State

Entry = tuple[Path, Any]
_SEEN = "draft-as-seen"


class Form:
    def __init__(self, material: Material) -> None:
        self.material, self.draft = material, material.draft
        self.plan = draft.with_entries(material.base, self.draft)
        self.unanswered: list[str] = []  # what holds this step back
        seen, st.session_state[_SEEN] = st.session_state.get(_SEEN), self.draft.model_copy(deep=True)
        self.has_unseen_entries = seen is not None and seen.entries != self.draft.entries  # of another tab

    def value(self, path: Path, default: Any = None) -> Any:
        if path[0] in list(Aside):
            return draft.entered(self.draft, path, default)
        return default if (value := draft.value_at(self.plan, path)) is None else value

    def enter(self, *entries: Entry) -> None:
        base, seen = self.material.base, st.session_state[_SEEN]
        overruled: list[Any] = []

        def add_to(own: Draft) -> None:
            for path, value in entries:
                draft.enter(own, path, value, None if path[0] in (*Aside, *draft.SOURCES) else base)

        def change(state: State) -> None:
            theirs = ((draft.entered(state.draft, path), draft.entered(seen, path), new) for path, new in entries)
            overruled.extend(value for value, known, new in theirs if value not in (known, new, None))
            add_to(state.draft)

        visit.change(change)
        add_to(seen)
        if overruled:
            said = f"It had entered {json.dumps(overruled[0], ensure_ascii=False)[:200]}. Yours stands now."
            visit.tell(Finding("Another tab had changed the same field.", said), "caution")

    def forget(self, *paths: Path) -> None:
        def change(state: State) -> None:
            for path in paths:
                draft.forget(state.draft, path)

        visit.change(change)

    def _widget(
        self,
        widget: Callable[..., Any],
        title: str,
        path: Path,
        shown: Any,
        entries: Callable[[Any], Iterable[Entry]],
        **options: Any,
    ) -> Any:
        st.session_state[key := f"{session.widget_prefix()}:{self.material.kept.id}:{json.dumps(path)}"] = shown
        return widget(
            show.label(title), key=key, on_change=lambda: self.enter(*entries(st.session_state[key])), **options
        )

    def text(self, title: str, path: Path, *, if_empty: str | None = None, **options: Any) -> str:
        shown = "" if (value := self.value(path, "")) == if_empty else value
        self._widget(st.text_input, title, path, shown, lambda new: [(path, new.strip() or if_empty)], **options)
        return str(shown or "")

    def words(self, title: str, path: Path, placeholder: str) -> None:
        def entries(typed: str) -> list[Entry]:
            return [(path, list(dict.fromkeys(filter(None, map(str.strip, typed.split(","))))) or None)]

        self._widget(st.text_input, title, path, ", ".join(self.value(path, [])), entries, placeholder=placeholder)

    def flag(self, title: str, path: Path, *, default: bool = False, on: Any = True) -> bool:
        """`on` is what a tick stands for. The plan has no key for the default."""

        def entries(is_on: bool) -> list[Entry]:
            return [(path, is_on if path[0] in list(Aside) else None if is_on == default else is_on and on)]

        return bool(self._widget(st.checkbox, title, path, self.value(path, default and on) == on, entries))

    def day(self, title: str, path: Path) -> None:
        shown = date.fromisoformat(value) if (value := self.value(path)) else None
        span = {
            "min_value": min(shown or date.max, choices.FIRST_DAY),
            "max_value": max(shown or date.min, choices.LAST_DAY),
        }
        options = {"value": None, "format": "YYYY-MM-DD", **span}
        self._widget(st.date_input, title, path, shown, lambda new: [(path, new and new.isoformat())], **options)

    def one(self, title: str, path: Path, offered: Sequence[Any], default: Any = None, **options: Any) -> Any:
        """What was chosen stays among the options, so that nothing is dropped unseen."""
        shown = self.value(path, default)
        options |= {"options": list(dict.fromkeys([*offered, *([] if shown is None else [shown])]))}
        options |= {"index": None} if "placeholder" in options else {}
        self._widget(st.selectbox, title, path, shown, lambda new: [(path, new)], **options)
        return shown

    def several(
        self,
        title: str,
        path: Path,
        offered: Sequence[str],
        default: Sequence[str] = (),
        entries: Callable[[list[str]], Iterable[Entry]] | None = None,
        **options: Any,
    ) -> list[str]:
        def plainly(new: list[str]) -> list[Entry]:
            return [(path, new if path[0] in list(Aside) else new or None)]

        shown = list(default if entries else self.value(path, default))
        options |= {"options": list(dict.fromkeys([*offered, *shown])), "select_all": False}
        self._widget(st.multiselect, title, path, shown, entries or plainly, **options)
        return shown

    def _typed(
        self, title: str, path: Path, shown: str, read: Callable[[str], Any], also: Sequence[Entry], **options: Any
    ) -> None:
        """What is no number stays as it was typed, and holds the draft back."""

        def entries(typed: str) -> list[Entry]:
            try:
                return [*(also if typed.strip() else ()), (path, read(typed))]
            except ValueError as error:
                return [((Aside.TYPED, *path), [typed, f"{title}: {error}"])]

        unread = self.value((Aside.TYPED, *path))
        self._widget(st.text_input, title, path, unread[0] if unread else shown, entries, **options)

    def number(
        self,
        title: str,
        path: Path,
        *,
        default: float | None = None,
        factor: float = 1,
        unit: str | None = None,
        within: tuple[float, float] = (-math.inf, math.inf),
        also: Sequence[Entry] = (),
        decimals: int | None = None,
        **options: Any,
    ) -> None:
        """It shows the plan's number times `factor`. `also` is entered with it."""
        read = partial(read_number, factor=factor, unit=unit, least=within[0], most=within[1])
        title += f" ({unit})" if unit else ""
        value = self.value(path, default)
        shown = value if value is None or decimals is None else round(value, decimals) or value
        self._typed(title, path, as_typed(shown, factor), read, also, **options)

    def count(self, title: str, path: Path, *, least: int, placeholder: str) -> None:
        self._typed(
            title, path, as_typed(self.value(path)), partial(read_count, least=least), (), placeholder=placeholder
        )

    def terms_of(self, metric: EditableMetric) -> dict[str, Any]:
        """The arguments of `number` for an amount of that metric, in the currency that was chosen."""
        currency = self.value((Aside.CURRENCY,))
        if metric.is_money and (rate := exchange(metric.unit, currency, self.plan)):
            return {"factor": metric.factor * rate, "unit": currency}
        is_a_share = metric.unit == units.PERCENT and metric.factor == 100
        return {"factor": metric.factor, "unit": metric.unit, **({"within": (0, 100)} if is_a_share else {})}

    @property
    def is_of_summaries(self) -> bool:
        return any("summary" in source for source in self.plan.get("trials", []))

    @property
    def unreadable(self) -> list[str]:
        return [why for _, (_, why) in draft.entries_of(self.draft, (Aside.TYPED,))]

    def hold(self, why: str) -> None:
        """It is said where it stands, and the step waits for it."""
        show.finding(Finding(why), "caution", small=True)
        self.unanswered.append(why)
