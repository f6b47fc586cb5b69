"""Which Scorecard this is, for the files that say what made them."""

from importlib.metadata import version


def scorecard_version() -> str:
    return version("model-scorecard")
