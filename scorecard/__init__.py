"""Choose an AI model from your own evaluation trials, and defend the choice. See docs/reference/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from scorecard.base.errors import ScorecardError

if TYPE_CHECKING:
    from scorecard import plots
    from scorecard.api import Analysis, Result, analyze, compare, evaluate, export, load, next_trials, propose, ui
    from scorecard.study.study import Study

__all__ = [
    "Analysis",
    "Result",
    "ScorecardError",
    "Study",
    "analyze",
    "compare",
    "evaluate",
    "export",
    "load",
    "next_trials",
    "plots",
    "propose",
    "ui",
]


def __getattr__(name: str) -> Any:
    # On first use, so that `scorecard --help` does not wait for pandas.
    if name == "plots":
        return importlib.import_module("scorecard.plots")
    if name in __all__:
        return getattr(importlib.import_module("scorecard.api"), name)
    raise AttributeError(f"module 'scorecard' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
