"""One list says what every output holds."""

import json

import jsonschema
import pytest

import scorecard
from scorecard.document.blocks import Bullets, Callout, Finding, Paragraph
from scorecard.document.grid import Cell, of_words
from scorecard.document.markdown import as_markdown
from scorecard.exports import contents
from scorecard.exports.schemas import json_schema
from tests import studies
from tests.exports.test_every_export import text_of

SCHEMAS = sorted((studies.ROOT / "schemas").glob("*.schema.json"))
SAMPLES = studies.ROOT / "tests" / "samples"
WORDS = ("Headline", "Detail", "Item", "Sentence", "Bullet", "Title", "Cell")


@pytest.fixture
def with_a_new_section(monkeypatch):
    headline, detail, item, sentence, bullet, title, cell = (f"New{word}" for word in WORDS)
    blocks = [
        Callout(Finding(headline, detail), items=[item]),
        Paragraph(sentence),
        Bullets([bullet]),
        of_words(title, ["Column"], [[Cell(cell)]]),
    ]
    monkeypatch.setattr(contents, "CONTENTS", (*contents.CONTENTS, contents.Part("Added", lambda _: blocks)))


def lacking(text):
    return [word for word in WORDS if f"New{word}" not in text]


@pytest.mark.parametrize("suffix", ["html", "md", "xlsx", "ipynb"])
def test_one_part_reaches_every_export(with_a_new_section, exported, suffix):
    assert lacking(text_of(exported(suffix, studies.plan()))) == []


def test_one_part_reaches_the_terminal_markdown_and_notebooks(with_a_new_section):
    result = scorecard.evaluate(studies.study(studies.plan()))
    markdown = as_markdown(contents.result_of(studies.outcome(studies.plan())))
    assert [lacking(text) for text in (repr(result), result._repr_html_(), markdown)] == [[], [], []]


def test_a_dollar_sign_in_a_tooltip_stays_as_it_is_in_a_notebook():
    trials = studies.TRIALS.replace("\nb,", "\n$b$,")
    markup = scorecard.evaluate(studies.study(studies.plan(incumbent="a"), trials))._repr_html_()
    assert 'title="$b$ scores 0.700' in markup
    assert "<span>&#36;</span>b<span>&#36;</span>" in markup


@pytest.mark.parametrize("path", SCHEMAS, ids=lambda path: path.name)
def test_the_published_schema_is_the_current_one(path):
    assert path.read_text(encoding="utf-8") == json_schema(path.name.removesuffix(".schema.json")), "make schemas"
    jsonschema.Draft202012Validator.check_schema(json.loads(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("path", [studies.EXAMPLE, SAMPLES / "switching/plan.yaml", SAMPLES / "confidence/plan.yaml"])
def test_results_fit_their_schemas_which_notice_a_missing_key(path):
    study = scorecard.load(path)
    result = scorecard.evaluate(study)
    records = {
        "result": result.to_dict(),
        "analysis": scorecard.analyze(study).to_dict(),
        "comparison": scorecard.compare(study, *result.metrics.index[:2]),
    }
    for kind, record in records.items():
        validator = jsonschema.Draft202012Validator(json.loads(json_schema(kind)))
        validator.validate(record)
        assert validator.is_valid(record | {"a_key_of_a_later_release": 1})
        assert not validator.is_valid({key: value for key, value in record.items() if key != "caveats"})
