"""Work that outlasts the tab: uploads, the files that wait, the list of recent studies, and who may see what."""

import gc
import re

import pytest
import streamlit as st

import scorecard
from scorecard.base import bundled, limits
from scorecard.workspace.state import Access
from tests import studies
from tests.dashboard.driver import Dashboard
from tests.dashboard.test_meeting import everything
from tests.dashboard.test_pages import PAGES
from tests.studies import TELLING, TRIALS, plan

A_WINS, B_WINS = "Choose a.", "Choose b."
SWAPPED = TRIALS.replace("\na,", "\n_,").replace("\nb,", "\na,").replace("\n_,", "\nb,")


def secret(dashboard):
    return dashboard.upload(studies.files(plan(task="Secret")))


def test_the_first_screen_offers_three_ways_and_an_example_is_marked_everywhere(dashboard):
    assert [each.value for each in dashboard.app.header] == [
        "Drop your files",
        "Reopen a study",
        "Look at a fictional example",
    ]
    assert "candidate-" not in dashboard.open("gates").text
    dashboard.click("Five candidates")
    assert all("Fictional example" in dashboard.open(page).text for page in ("gates", "edit", "present"))


def test_an_upload_is_kept_as_a_private_zip_that_loads(dashboard, home):
    (file,) = home.glob(f"studies/{secret(dashboard).kept.id}/*.zip")
    assert scorecard.evaluate(scorecard.load(file)).rankings["candidate"].tolist() == ["a", "b"]
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert A_WINS in dashboard.elsewhere().text


def test_only_its_own_browser_lists_a_study(dashboard):
    secret(dashboard)
    assert "Secret" not in everything(Dashboard("stranger"))
    assert A_WINS in Dashboard().click("Secret").text


@pytest.mark.parametrize(
    "change", [lambda token: token[:-1] + "x", lambda token: token[:12], lambda token: token[:12] + "0" * 32]
)
def test_a_wrong_link_shows_no_study_and_no_example(dashboard, change):
    text = everything(secret(dashboard).elsewhere("stranger", study=change(dashboard.address["study"])))
    assert ("leads to no study" in text, "Secret" in text, "candidate-a" in text) == (True, False, False)


def test_deleting_removes_the_files_and_ends_every_tab(dashboard, home):
    other = secret(dashboard).elsewhere()
    assert "The study is deleted." in dashboard.click("Delete it for good").text
    assert list(home.glob("studies/*")) == []
    assert "leads to no study" in other.run().text


def test_the_address_holds_the_view_and_allows_others_only_to_read(example):
    example.open("scenarios").set("segmented_control", "Declared scenario", "quality-priority")
    example.open("trade_offs").set("selectbox", "Horizontal axis", "tool_success").set(
        "selectbox", "Candidate", "candidate-c"
    )
    case = example.open("compare").app.selectbox[2].options[-1]
    example.set("selectbox", "Read a case", case).open("present").click("Next")

    other = example.elsewhere("colleague")
    assert "2 / 5" in other.open("present").text
    assert "candidate-a wins under quality-priority." in other.open("scenarios").text
    assert [other.open("trade_offs").value("selectbox", each) for each in ("Horizontal axis", "Candidate")] == [
        "tool_success",
        "candidate-c",
    ]
    assert other.open("compare").value("selectbox", "Read a case") == case
    assert "only shows the study" in other.open("edit").text
    assert "only shows the study" in other.open("what_if").set("text_input", "At most (USD)", "0.001").text
    assert "Delete it for good" not in other.open("study").buttons
    sent = "".join(everything(other.open(page)) for page in PAGES) + everything(other.click("Share this view"))
    assert not any(example.token(access) in sent for access in (Access.EDIT, Access.FORM))


def test_a_link_that_allows_editing_is_remembered_and_leaves_the_address(example):
    other = example.elsewhere("colleague", study=example.token(Access.EDIT))
    assert other.address == {"study": example.token(Access.READ)}
    assert "Save as a new version" in other.elsewhere().open("edit").buttons


def test_a_blind_link_cannot_be_made_to_show_names(dashboard):
    dashboard.upload(studies.files(*studies.telling())).open("trade_offs").set("selectbox", "Candidate", "Quokka-2")
    dashboard.set("toggle", "Hide the names", True)
    assert not re.search(TELLING, str(dashboard.address))

    guest = dashboard.elsewhere("guest", study=dashboard.address["study"], blind="false")
    sent = "".join(everything(guest.open(page)) for page in (*PAGES, "present"))
    sent += everything(guest.open("gates").click("Share this view")) + everything(Dashboard("guest"))
    assert "Model A" in sent
    assert not re.search(f'{TELLING}|Reveal the names"|Hide the names', sent)
    assert not any(dashboard.token(access) in sent for access in (Access.READ, Access.EDIT, Access.FORM))
    assert "Quokka-2" in dashboard.elsewhere().set("toggle", "Hide the names", False).open("gates").text


@pytest.mark.parametrize(
    "view", ['{"scenario":{"a":1},"slide":"x","version":true,"x":[],"what_if":{"weights":3}}', "[" * 9000]
)
def test_an_address_that_someone_has_mangled_shows_the_declared_study(example, view):
    other = example.elsewhere(study=example.address["study"], view=view)
    assert all("candidate-b" in other.open(page).text for page in ("scenarios", "trade_offs", "what_if"))
    assert "1 / 5" in other.open("present").text


def test_a_named_study_opens_at_the_bare_address_only_on_loopback(monkeypatch, tmp_path):
    monkeypatch.setenv(bundled.STUDY_VARIABLE, str(studies.write(tmp_path, plan(task="Secret"))))
    own = Dashboard()
    assert A_WINS in own.text
    with monkeypatch.context() as patch:
        patch.setattr(st, "get_option", {"server.address": "0.0.0.0"}.get)
        assert "Secret" not in everything(Dashboard("stranger"))
        assert A_WINS in own.elsewhere("invited").text
    (tmp_path / "trials.csv").unlink()
    text = Dashboard().text
    assert ("can no longer be read" in text, A_WINS in text) == (True, False)


def test_a_refused_upload_keeps_its_good_files_across_a_reload(dashboard):
    dashboard.upload(studies.files(plan(), TRIALS.replace("300", "slow")))
    again = dashboard.elsewhere()
    assert all(words in again.text for words in ("study.json", "trials.csv", 'found "slow"'))
    text = again.upload([("trials.csv", TRIALS.encode()), ("old.csv", b"")]).text
    assert all(words in text for words in ("Loaded study.json.", "does not name it: old.csv."))


def test_a_mended_plan_keeps_its_trials(dashboard):
    dashboard.upload(studies.files(plan(weights={"ok": 2})))
    assert "from trials.csv" in dashboard.upload(studies.files(plan(), {})).text


def test_old_results_never_join_a_later_plan_unasked(dashboard):
    dashboard.upload([("trials.csv", SWAPPED.encode())]).upload(studies.files(plan(), {}))
    assert "not used without your word: trials.csv" in dashboard.text
    assert dashboard.kept.state.versions == []
    assert B_WINS in dashboard.click("Use them").open("overview").text


def test_a_plan_that_brings_its_own_trials_leaves_a_draft_as_it_was(dashboard):
    draft = dashboard.upload([("trials.csv", SWAPPED.encode())]).kept
    assert A_WINS in dashboard.upload(studies.files(plan())).open("overview").text
    assert [(each.name, each.doubt) for each in draft.state.waiting] == [("trials.csv", None)]
    assert draft.read(draft.state.waiting[0].stored_as) == SWAPPED.encode()


def test_a_waiting_file_can_be_removed(dashboard):
    dashboard.upload(studies.files(plan(), {})).click("Remove")
    assert set(dashboard.kept.shelf.sizes()) == {"state.json"}


@pytest.mark.parametrize(
    ("name", "trials", "button", "size", "winner"),
    [
        ("trials.csv", SWAPPED, "Replace its trials", "2 candidates", B_WINS),
        ("later.csv", SWAPPED, "Replace its trials", "2 candidates", B_WINS),
        (
            "trials.csv",
            "candidate,case,ok,ms\nc,x,1,1\nc,x,1,2\nc,y,1,3\nc,y,1,4\n",
            "Join its trials",
            "3 candidates",
            "Choose c.",
        ),
    ],
)
def test_new_results_replace_or_join_the_trials(dashboard, name, trials, button, size, winner):
    secret(dashboard).upload([(name, trials.encode())])
    assert A_WINS in dashboard.open("overview").text
    text = dashboard.open("study").click(button).open("appendix").text
    assert (size in text, winner in text, "ranking had been seen" in text) == (True, True, False)
    assert (dashboard.saved().version, dashboard.kept.state.waiting) == ("v2", [])


def test_new_results_may_start_a_study_of_their_own(dashboard):
    first = secret(dashboard).upload([("other.csv", SWAPPED.encode())]).kept
    assert "1 result file can wait" in dashboard.click("Start a new study").text
    assert (first.state.waiting, first.state.latest) == ([], 1)


def test_past_the_limit_an_upload_is_refused_and_nothing_is_dropped(dashboard, monkeypatch, home):
    secret(dashboard)
    monkeypatch.setattr(limits, "KEPT_BYTES", sum(dashboard.kept.shelf.sizes().values()) + 100)
    before = {each: each.read_bytes() for each in home.glob("studies/*/*")}
    assert "Delete a study that you no longer need" in dashboard.upload(studies.files(plan(task="Next"))).text
    assert {each: each.read_bytes() for each in home.glob("studies/*/*")} == before
    assert A_WINS in dashboard.elsewhere().text


def test_a_server_that_keeps_nothing_says_so_and_forgets_with_the_last_tab(monkeypatch, home):
    monkeypatch.setenv(bundled.KEEP_NOTHING_VARIABLE, "true")
    dashboard = secret(Dashboard())
    assert "This server keeps nothing" in dashboard.open("overview").text
    again = dashboard.elsewhere()
    assert A_WINS in again.text
    assert list(home.rglob("*")) == []
    address = dashboard.address
    for tab in (dashboard, again):
        for key in list(tab.app.session_state):
            del tab.app.session_state[key]
    gc.collect()
    assert "leads to no study" in Dashboard(**address).text


def test_joined_results_are_read_with_the_error_column_that_the_plan_names(dashboard):
    def table(error, ms):
        return f"case,ok,ms,why\nw,1,{ms},{error}\nx,1,101,{error}\ny,1,103,\nz,1,107,\n"

    sources = [{"path": f"{name}.csv", "candidate": name, "columns": {"error": "why"}} for name in "ab"]
    document = plan(metrics={"ok": {"better": "higher"}}, weights={"ok": 1}, trials=sources)
    dashboard.upload(studies.files(document, {"a.csv": table("", 1), "b.csv": table("cut off", 2)}))
    assert "Choose the columns first." in dashboard.upload([("c.csv", table("cut off", 3).encode())]).click("Join").text
    dashboard.app.button(key="columns:join").click()
    dashboard.run().open("edit").click("Save as")
    assert scorecard.evaluate(dashboard.saved()).metrics["ok"].to_dict() == {"a": 1, "b": 0.5, "c": 0.5}


@pytest.mark.parametrize(("names", "said"), [("b", "the old b.csv"), ("bc", "all the trials that it has now")])
def test_it_is_said_what_replacing_would_drop(dashboard, names, said):
    def tables(names, ms):
        return {f"{name}.csv": f"candidate,case,ok,ms\n{name},x,1,{ms}\n".encode() for name in names}

    dashboard.upload(studies.files(plan(trials=[{"path": "*.csv"}]), tables("ab", 100)))
    assert f"Replacing drops {said}" in dashboard.upload(tables(names, 200).items()).text


def test_a_dropped_plan_leaves_a_draft_alone(dashboard):
    draft = dashboard.click("Start with the req").open("edit").set("text_input", "What is the model for?", "Mine").kept
    assert secret(dashboard).kept.id != draft.id
    assert dashboard.click("Mine").open("edit").value("text_input", "What is the model for?") == "Mine"


@pytest.mark.parametrize(("old", "new"), [('"read"', '"edit"'), ('"entries": {}', '"entries": {"x": 1}')])
def test_a_damaged_state_is_refused_and_a_stray_file_is_passed_over(dashboard, home, old, new):
    state = home / "studies" / secret(dashboard).kept.id / "state.json"
    state.write_text(state.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    (home / "studies" / ("0" * 12)).touch()
    assert "it is damaged" in dashboard.elsewhere().text


def test_half_a_character_in_the_address_is_no_choice(dashboard):
    page = secret(dashboard).elsewhere(**dashboard.address, view='{"case": "\\ud800"}')
    assert "view" not in page.open("trials").address
