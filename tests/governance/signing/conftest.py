from tests.governance.release.conftest import team, time  # noqa: F401
