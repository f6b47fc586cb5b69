import gc
import os
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from scorecard.cli import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=15)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=1000)
settings.load_profile("seeded")
gc.set_threshold(500_000)  # as a command does, so that no test's speed depends on whether one ran before it
os.environ.pop("SCORECARD_LEDGER", None)  # the developer's own must never be written to


def pytest_configure(config):
    """Before any test or server starts, so that none touches the developer's own data folder."""
    home = tempfile.TemporaryDirectory(prefix="scorecard-home-")
    config.add_cleanup(home.cleanup)
    os.environ["SCORECARD_HOME"] = home.name


def pytest_collection_finish():
    gc.freeze()  # or each search for garbage would go through all the libraries


@pytest.fixture
def run(capfd, monkeypatch):
    def run(*arguments, entry=main.main):
        monkeypatch.setattr(sys, "argv", ["scorecard", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            entry()
        return (stop.value.code or 0, *capfd.readouterr())

    return run
