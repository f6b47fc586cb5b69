import pytest

import scorecard
from tests import studies


@pytest.fixture
def exported(tmp_path):
    """Writes an export of a study's path, or of a plan and its trials."""

    def exported(suffix, *study, **options):
        path = (
            study[0] if len(study) == 1 and not isinstance(study[0], dict) else studies.write(tmp_path / "in", *study)
        )
        scorecard.export(scorecard.load(path), output := tmp_path / f"export.{suffix}", **options)
        return output

    return exported
