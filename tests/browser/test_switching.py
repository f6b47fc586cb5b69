import math
import re

import pytest
from playwright.sync_api import expect

from tests import live, studies
from tests.live import go, upload
from tests.studies import needs_shared


def dollars(text):
    return float(re.search(r"\$([\d,.]+)", text)[1].replace(",", ""))


@needs_shared
def test_for_each_challenger_of_gpt_4_whether_to_switch_its_cost_and_the_tasks_that_get_worse(page, tmp_path):
    text, trials, expected = studies.humaneval_with_incumbent()
    upload(page, studies.write(tmp_path, text, {"trials.csv": trials}), tmp_path / "trials.csv")
    go(page, "Overview")
    expect(page.locator(".sc-headline").first).to_contain_text("Keep GPT-4")
    live.open_appendix(page)
    expect(page.get_by_text("Under the baseline weights, keep what we have: GPT-4.")).to_be_visible()
    rows = page.get_by_role("table", name="Should we switch from GPT-4?").locator("tbody tr")
    expect(rows).to_have_count(len(expected))
    for row in rows.all():
        for fold in row.locator("summary").all():
            fold.click()
        name, switch, month, better, worse, which = row.locator("td").all_inner_texts()
        own = expected[name]
        assert switch.startswith("Yes" if own["switch"] else "No")
        assert (int(better), int(worse)) == (len(own["better"]), len(own["worse"]))
        assert sorted(set(re.findall(r"HumanEval/\d+", which))) == own["worse"]
        if math.isnan(own["month"]):
            assert month == "unknown"
            continue
        cost, difference = month.splitlines()
        assert dollars(cost) == pytest.approx(own["month"], abs=0.5)
        assert dollars(difference) * (1 if "more" in difference else -1) == pytest.approx(own["more"], abs=1)


def test_gates_shows_why_the_best_average_of_the_example_loses(page):
    go(page, "Study")
    live.open_example(page, "Ticket triage")
    go(page, "Overview")
    expect(page.get_by_text("language = ja (20 cases), task success is 80%, against 94% for birch-pro")).to_be_visible()
    go(page, "Gates")
    expect(page.get_by_text("elm-preview has the best task success")).to_be_visible()
    expect(page.get_by_role("cell", name="It fails the must-pass case T113 (2 of 5 trials).")).to_be_visible()
    page.set_viewport_size(live.TALL)
    live.choose(page, "Candidate", "elm-preview")
    page.get_by_text("Read the answers").click()
    expect(page.get_by_text("The charger started to smoke last night.")).to_be_visible()
    expect(page.get_by_text("Expected the queue safety.")).to_have_count(2)
    go(page, "Slices")
    expect(page.get_by_text("falls behind on task success where language = ja")).to_be_visible()


def test_an_answer_is_shown_as_it_was_written(page, tmp_path):
    answer = "<img src=x> ![](y) **b** $a$ :smile:\n\n    indented &amp; -> www.example.com"
    trials = f'candidate,case,ok,error,output\na,x,0,,"{answer}"\nb,x,1,,\n'
    upload(page, studies.write(tmp_path, studies.on_success(incumbent="b"), trials), tmp_path / "trials.csv")
    go(page, "Compare")
    page.set_viewport_size({"width": 1280, "height": 1600})  # a scroll would close the list again
    page.get_by_role("combobox", name="Read a case").click()
    page.get_by_role("option", name="x").click()
    expect(page.locator(".sc-long div")).to_be_visible()
    assert page.locator(".sc-long div").inner_text() == answer
    expect(page.locator(".sc-long").locator("img, a, strong")).to_have_count(0)
