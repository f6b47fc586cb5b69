"""Sentences, caveats, and that users' text stays text in every report."""

from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

import scorecard
from scorecard.document import markdown, terminal
from scorecard.exports.contents import result_of
from scorecard.selection import long_names
from scorecard.selection.report import sentences, tables
from tests import studies
from tests.studies import HOSTILE_NAMES, TRIALS, outcome, plan

EQUAL = "candidate,case,ok,ms\na,x,1,100\nb,x,1,100\n"
STRICT = {"ok": {"better": "higher", "min": 0.9}, "ms": {"better": "lower", "max": 200}}


@pytest.mark.parametrize(
    ("document", "trials", "sentence"),
    [
        (plan(), TRIALS, "a wins under the declared weights. The top baseline score is 0.750; b follows with 0.700."),
        (plan(scenarios={"fast": {"ms": 1}}), TRIALS, "a wins under every declared scenario."),
        (
            plan(scenarios={"good": {"ok": 1}}),
            TRIALS,
            "The winner depends on preference. Under baseline, a wins. Under good, b wins.",
        ),
        (plan(), EQUAL, "a and b tie under the declared weights."),
        (plan(scenarios={"good": {"ok": 1}}), EQUAL + "a,y,1,1\nb,y,1,9\n", "a comes first in every declared scenario"),
        (
            plan(metrics=STRICT),
            TRIALS,
            "No candidate is eligible. Closest, with the fewest gates not passed (1): b is out on ms.",
        ),
        (plan(), "candidate,case,ok,ms\na,x,1,1\n", "a passes every gate."),
        (plan(), "candidate,case,ok,ms\na,x,1,1\nb,x,0,1\n", "a wins. It is the only one of 2 to pass every gate."),
    ],
)
def test_the_answer(document, trials, sentence):
    assert str(sentences.answer(outcome(document, trials))).startswith(sentence)


def test_scores_and_figures_that_differ_never_look_the_same():
    close = outcome(plan(), "candidate,case,ok,ms\na,x,1,122.2\nb,x,1,122.4\n")
    assert [row[2].text for row in tables.ranking(close).rows] == ["0.9389", "0.9388"]
    assert sentences.dominance(close, "b") == [
        "a is better on ms (122.2 ms against 122.4 ms), and worse on no frontier metric."
    ]


@pytest.mark.parametrize(
    ("changes", "trials", "words"),
    [
        (
            {"requirements": {"capabilities": ["vision"]}},
            TRIALS,
            "Claimed, not measured: no gated metric proves vision",
        ),
        ({"metrics": STRICT | {"ms": STRICT["ms"] | {"missing": "skip"}}}, TRIALS.replace("100", ""), "1 of 4 for a"),
        ({"metrics": STRICT | {"ms": STRICT["ms"] | {"aggregate": "p99"}}}, TRIALS, "takes at least 100 trials"),
        (
            {"metrics": STRICT | {"ms": {"better": "lower", "scale": {"worst": 9, "best": 0}}}},
            TRIALS,
            "beyond its scale",
        ),
        ({"candidates": {"a": {"evidence": studies.evidence(expires_on="2026-11-02")}}}, TRIALS, "is expired for a"),
        ({}, "Title\n" + TRIALS, "1 row above the header"),
    ],
)
def test_a_caveat_appears_only_where_it_applies(changes, trials, words):
    assert words in " ".join(studies.result(plan(**changes), trials)["caveats"])
    assert words not in " ".join(studies.result(plan())["caveats"])


def test_a_capability_is_proven_only_by_a_gated_metric():
    for limit, claimed in (({"min": 0.5}, False), ({}, True)):
        metrics = {"ok": {"better": "higher", "proves": "Vision"} | limit}
        record = studies.result(plan(metrics=metrics, weights={"ok": 1}, requirements={"capabilities": ["vision"]}))
        assert any("Claimed" in caveat for caveat in record["caveats"]) is claimed
        assert "replaces no quality, security, privacy or legal review" in record["caveats"][-1]


def test_the_trials_behind_a_gate():
    found = outcome(plan(metrics=STRICT), TRIALS.replace("b,x,1,500", "b,x,,500", 1))

    def behind(candidate):
        return [list(gate.trials()[0]) for gate in found.failures(candidate)]

    assert behind("a") == [[3], [3, 2]]
    assert behind("b") == [[4], [6, 7, 4, 5]]


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_in_markdown_notebooks_and_plain_text():
    study = studies.study(*studies.hostile())
    result = scorecard.evaluate(study)
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    pages = [
        Page(rendered.render(markdown.as_markdown(result_of(outcome(*studies.hostile()))))),
        Page(result._repr_html_()),
    ]
    for text in [page.text for page in pages] + [repr(result)]:
        assert [name for name in [*HOSTILE_NAMES, "*ok*", "<u>ms</u>"] if name not in text] == []
    for page in pages:
        assert "table" in page.tags
        assert page.tags.isdisjoint({"img", "b", "u", "s", "em", "a", "script"})


@pytest.mark.parametrize("width", [60, 80, 120])
def test_a_narrow_terminal_breaks_no_figure_and_no_name(width):
    metrics = {f"metric_{n}": {"column": "ms", "better": "lower", "max": 99999, "unit": "ms"} for n in range(30)}
    wide = outcome(plan(metrics=metrics, weights={"metric_0": 1}), "candidate,case,ms\nvendor/model-large-v2,x,12345\n")
    text = terminal.as_plain_text(result_of(wide), width)
    brief, appendix = text.split("\nAppendix\n")
    assert (brief.count("12,345 ms"), appendix.count("12,345 ms")) == (8, 30)
    assert all("vendor/model-large-v2" in line for line in appendix.splitlines() if "12,345" in line)
    assert max(map(len, text.splitlines())) <= width


def test_the_parts_of_a_score_as_printed():
    example = outcome(studies.fixture())
    first = [cell.text for cell in tables.score_parts(example, example.baseline).rows[0]]
    assert first == ["1", "candidate-b", "0.828", "0.3333", "0.1500", "0.1375", "0.0950", "0.1125"]


@pytest.mark.parametrize("start", ["Model", "a-folder/Model"])
def test_long_names_of_any_kind_keep_the_part_in_which_they_differ(start):
    names = {word: f"{start}{'x' * 80}{word}{'y' * 80}" for word in ("ONE", "TWO", "THREE", "FOUR")}
    first, second, scenario, metric = names.values()
    document = plan(
        metrics={metric: {"column": "ok", "better": "higher"}}, weights={metric: 1}, scenarios={scenario: {metric: 1}}
    )
    shorten = long_names.shortener(outcome(document, f"candidate,case,ok\n{first},x,1\n{second},x,0\n"))
    for word, name in names.items():
        assert word in shorten(name)
        assert len(shorten(name)) <= 40
