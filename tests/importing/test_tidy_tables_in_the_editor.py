from tests.dashboard.conftest import dashboard, home, on_this_machine  # noqa: F401
from tests.dashboard.test_guesses import saved_figures
from tests.dashboard.test_new_study import drop
from tests.importing.test_tidy_tables import TIDY, csv


def test_the_editor_shows_a_column_for_each_metric(dashboard):  # noqa: F811
    preview = drop(dashboard, {"t.csv": csv(TIDY)}).click("Next").app.dataframe[0].value
    assert list(preview) == ["Candidate ← model", "Case ← case", "Latency ← latency_s", "Success ← passed", "toxicity"]
    assert saved_figures(dashboard) == {"larch": 0.25, "maple": 0.75}
