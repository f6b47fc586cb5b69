from tests import studies
from tests.dashboard.test_editor import part
from tests.dashboard.test_pages import PAGES
from tests.planning.conftest import always, followed, mostly, never, plan, trials
from tests.studies import HOSTILE_NAMES

_METRICS = {"ok": {"better": "higher"}, "cost_usd": {"better": "lower", "max": 1, "unit": "USD"}}


def upload(dashboard, names, **changes):
    document = plan(names, metrics=_METRICS, weights={"ok": 0.9, "cost_usd": 0.1}, **changes)
    have = followed(document, trials(**dict(zip(names, (always, mostly, never), strict=True))))
    return dashboard.upload(studies.files(document, have.to_csv(index=False)))


def test_every_page_opens_and_other_weights_say_who_is_left_out(dashboard):
    upload(dashboard, ["a", "b", HOSTILE_NAMES[1]], incumbent="b")
    for page in PAGES:
        assert HOSTILE_NAMES[1] not in dashboard.open(page).markup
    assert all("stopped early and so left out" in dashboard.open(page).text for page in ("what_if", "scenarios"))
    assert "Who was stopped early" in dashboard.open("appendix").text
    assert len(list(dashboard.slides())) > 1


def test_the_editor_keeps_the_rounds_and_everyone_in_them(dashboard):
    upload(dashboard, "abc", candidates={"a": {"deployment": "cloud"}, "b": {}, "c": {}})
    part(dashboard, "Candidates").set("text_input", "Deployment", "").click("Save as")
    saved = dashboard.saved()
    assert (saved.version, saved.facts["a"].deployment, "c" in saved.stopped) == ("v2", None, True)
