import sys

import pytest

from scorecard.cli import main


@pytest.fixture
def run(capfd, monkeypatch):
    def run(*arguments, entry=main.main):
        monkeypatch.setattr(sys, "argv", ["scorecard", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            entry()
        return (stop.value.code or 0, *capfd.readouterr())

    return run
