"""The meeting's weights, from phones and from the presenter's screen."""

import re

import pytest
import streamlit as st

from scorecard.workspace.state import Access
from tests import studies
from tests.dashboard.test_meeting import everything, headlines
from tests.studies import TELLING, plan


@pytest.fixture
def presenter(dashboard):
    trials = studies.TRIALS.replace("\na,", "\nfirst,").replace("\nb,", "\nsecond,")
    return dashboard.upload(studies.files(plan(), trials)).open("stakeholders")


def hand_in(dashboard, name, **points):
    dashboard.fill("text_input", "Who is weighing?", name)
    for label in ("Ok", "Ms"):
        dashboard.fill("text_input", label, points.get(label, ""))
    return dashboard.click("Hand in")


def phone(presenter, name):
    return presenter.elsewhere(name, study=presenter.token(Access.FORM))


def test_stakeholders_weigh_unseen_and_their_sets_become_scenarios(presenter):
    assert "all are 0" in hand_in(presenter, "product").text
    assert 'found "lots"' in hand_in(presenter, "product", Ok="lots").text
    hand_in(presenter, "product", Ok="0,9", Ms="0.1")
    assert "already on a set" in hand_in(presenter, "Product", Ok="1").text
    hand_in(presenter, "finance", Ok="1", Ms="2")
    assert presenter.value("text_input", "Ok") == ""
    assert not re.search(r"second|0\.94|90%", presenter.text)

    text = presenter.elsewhere().open("stakeholders").click("Compare the sets").text
    assert "mostly over the weight of ms" in text
    assert "For product, second wins. For finance, first wins." in text
    hand_in(presenter.run().click("Change the sets"), "Baseline", Ok="1")
    assert "after the comparison had been seen: Baseline." in presenter.click("Compare the sets").text
    saved = studies.result(presenter.click("Save all as scenarios").saved().file.data.decode())["sensitivity"]
    scores = [(each["name"], each["ranking"][0]["score"]) for each in saved[1:]]
    assert scores == [("product", 0.94), ("finance", 0.75), ("Baseline (2)", 1)]


def test_the_average_becomes_the_baseline_and_the_last_slide_follows(presenter):
    assert headlines(presenter)[-1] == "Choose first."
    hand_in(phone(presenter, "one"), "product", Ok="90", Ms="10")
    hand_in(phone(presenter, "other"), "risk", Ok="1")
    presenter.open("stakeholders").click("Compare the sets").click("Adopt it")
    assert presenter.saved().rules.scenarios["baseline"] == {"ok": 0.95, "ms": 0.05}
    assert headlines(presenter.elsewhere(study=presenter.address["study"]))[-1] == "Choose second."


def test_a_phone_can_correct_its_own_set_and_nobody_elses(presenter):
    own = hand_in(phone(presenter, "one"), "product", Ok="1")
    assert "The weights of product are in." in own.elsewhere().text
    assert "already on a set" in hand_in(phone(presenter, "other"), "product", Ms="1").text
    hand_in(own, "product", Ok="2,5", Ms="1")
    assert presenter.kept.state.meeting.sets["product"].points == {"ok": 2.5, "ms": 1}
    assert "product" in presenter.run().text


def test_a_form_link_shows_only_the_form_on_any_page_and_follows_a_blind_review(dashboard):
    dashboard.upload(studies.files(*studies.telling())).open("stakeholders")
    dashboard.open("gates").set("toggle", "Hide the names", True)
    guest = phone(dashboard, "guest")
    sent = "".join(everything(guest.open(page)) for page in ("overview", "study", "export", "edit"))
    assert guest.buttons == ["Hand in"]
    assert not re.search(f"{TELLING}|Model A|wins|Keep |Choose ", sent)
    assert not any(dashboard.token(access) in sent for access in (Access.BLIND, Access.READ, Access.EDIT))


def test_there_is_a_qr_code_only_where_phones_can_reach_the_server(presenter, monkeypatch):
    assert 'class="sc-qr"' not in presenter.markup
    assert "Whoever started the dashboard can open it to your network." in presenter.text
    options = {"server.address": "192.0.2.7", "server.port": 8501, "server.baseUrlPath": ""}
    monkeypatch.setattr(st, "get_option", options.get)
    assert 'class="sc-qr"' in presenter.run().markup
    assert presenter.app.code[1].value == f"http://192.0.2.7:8501/stakeholders?study={presenter.token(Access.FORM)}"
