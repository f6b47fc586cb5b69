import pytest

from tests.dashboard.driver import Dashboard


@pytest.fixture
def dashboard():
    return Dashboard()
