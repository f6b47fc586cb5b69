"""A figure as plain data. Plotly checks it once at the end, which is many times quicker than at each change."""

from typing import Any

import plotly.graph_objects as go


class Sketch:
    """Its methods are those of a Plotly figure, but take nested keys only as dictionaries."""

    def __init__(self, layout: dict[str, Any]) -> None:
        self.layout = layout
        self._traces: list[dict[str, Any]] = []

    def add_scatter(self, **trace: Any) -> None:
        self._traces.append({"type": "scatter", **trace})

    def add_bar(self, **trace: Any) -> None:
        self._traces.append({"type": "bar", **trace})

    def add_heatmap(self, **trace: Any) -> None:
        self._traces.append({"type": "heatmap", **trace})

    def add_shape(self, **shape: Any) -> None:
        self.layout.setdefault("shapes", []).append(shape)

    def add_annotation(self, **annotation: Any) -> None:
        self.layout.setdefault("annotations", []).append(annotation)

    def update_layout(self, **changes: Any) -> None:
        self.layout = _merged(self.layout, changes)

    def figure(self) -> go.Figure:
        return go.Figure(self._traces, self.layout)


def _merged(old: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return old | {key: _merged(old.get(key, {}), new) if isinstance(new, dict) else new for key, new in changes.items()}
