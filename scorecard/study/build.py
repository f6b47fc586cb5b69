"""The results of one build, which take the place of some of a study's trials."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd


class Build(NamedTuple):
    paths: tuple[Path, ...]  # from the working folder
    candidates: tuple[str, ...] = ()  # whom they hold, once they are read


GivenTrials = pd.DataFrame | Build | None  # a DataFrame takes the place of all the plan's files
