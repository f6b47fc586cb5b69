"""A study's own file as a document, as a checked plan, and as it is written back."""

from dataclasses import replace
from typing import TYPE_CHECKING

from scorecard.base import limits
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.places import ParsedFile
from scorecard.base.wording import did_you_mean, quoted, series
from scorecard.plan.fixture import Fixture
from scorecard.plan.models.validation import Written
from scorecard.readers.documents.json_document import read_json
from scorecard.readers.documents.json_outline import JsonOutline
from scorecard.readers.files import File
from scorecard.readers.text import decode
from scorecard.study import file_kinds
from scorecard.study.format1.fixture_places import FixturePlaces
from scorecard.study.study import Study

if TYPE_CHECKING:  # a fixture is read without the plan's models
    from scorecard.plan.checking import CheckedPlan


MAKE_A_PLAN = "`scorecard init` or the dashboard makes a plan for results."
_A_STUDY = (
    "A study is a plan (YAML or JSON) that names its trial files, a zip of those, or one JSON file with the keys "
    '"decision" and "candidates".'
)
_KEYS_OF_PLANS = {"metrics", "trials"}


def parse_study(file: File, problems: Problems) -> ParsedFile:
    """The document of a plan or a fixture. Any other file is refused."""
    results = refusal(file.name, f"these are results, not a study. {_A_STUDY}", MAKE_A_PLAN)
    if file_kinds.is_surely_results(file.name, file.data):
        raise results
    if len(file.data) > limits.JSON_BYTES:
        limit = limits.JSON_BYTES // limits.MEGABYTE
        raise refusal(
            file.name, f"a study in one file may be up to {limit} MB. Use a plan, with the trials in Parquet."
        )
    if document := file_kinds.as_large_fixture(file):
        return document
    document, is_json = _parse(file, problems)
    if is_json and file_kinds.holds_results(document.data):
        raise results
    if not isinstance(document.data, dict):
        raise refusal(file.name, f"expected an object of keys and values at the top. {_A_STUDY}")
    keys = document.data.keys()
    if {"format", "decision"} <= keys and "metrics" not in keys:
        message = 'only a plan has the key "format", and this study holds its own trials. Remove it.'
        raise refusal(document.place("format"), message)
    if not is_plan(document) and not (is_json and {"decision", "candidates"} & keys):
        raise refusal(file.name, f'found no key "format", so this is no plan. {_A_STUDY}')
    return document


def document_of(file: File, problems: Problems) -> ParsedFile:
    """Any JSON or YAML file."""
    return _parse(file, problems)[0]


def _parse(file: File, problems: Problems) -> tuple[ParsedFile, bool]:
    """The document, and whether it is JSON."""
    name, (text, notices) = file.name, decode(file.name, file.data)
    if name.lower().endswith(".json") or text[:1000].lstrip().startswith(("{", "[")):
        # Decoded again after a fault, so that a large text is not kept for the sake of one.
        places = FixturePlaces(lambda: JsonOutline(decode(name, file.data)[0].encode()))
        try:
            document = replace(read_json(name, text, problems, places), notices=tuple(notices))
        except ScorecardError:
            if not name.lower().endswith(file_kinds.YAML_SUFFIXES):  # YAML's flow style starts with a brace too
                raise
        else:
            is_a_fixture = isinstance(document.data, dict) and not is_plan(document)
            return document if is_a_fixture else replace(document, places=None), True
    from scorecard.readers.documents.yaml_document import read_yaml

    return replace(read_yaml(name, text, problems), notices=tuple(notices)), False


def is_plan(document: ParsedFile) -> bool:
    """One that lacks its `format` is still a plan, and is told so."""
    keys = document.data.keys()
    return "format" in keys or ("decision" not in keys and bool(_KEYS_OF_PLANS & keys))


def checked_plan(document: ParsedFile, problems: Problems, *, needs_weights: bool = True) -> "CheckedPlan":
    """With the checks that need the list of readers."""
    from scorecard.plan.checking import check_plan
    from scorecard.plan.models.plan import Plan, UnweightedPlan
    from scorecard.readers.formats import FORMATS

    checked = check_plan(document, problems, Plan if needs_weights else UnweightedPlan)
    unknown = {
        at: each.format for at, each in enumerate(checked.plan.trials) if each.format and each.format not in FORMATS
    }
    for at, word in unknown.items():
        expected = series(FORMATS, most=len(FORMATS), last="or")
        message = f"found {quoted(word)}, expected {expected}.{did_you_mean(word, FORMATS)}"
        problems.add(document.place("trials", at, "format"), message)
    return replace(checked, faulty_sources=checked.faulty_sources.union(unknown))


def written_form(study: Study) -> Written:
    """Its plan or its fixture, to be changed and written back: in the models' spelling, and without comments."""
    # A study keeps no object for each of a fixture's trials, so those are read again.
    return study.plan.model_dump(mode="json", exclude_unset=True) if study.plan else read_written_form(study.file)


def read_written_form(file: File) -> Written:
    """The same of a file, such as one that has just been edited."""
    document = document_of(file, Problems())
    from scorecard.plan.models.plan import UnweightedPlan

    model = UnweightedPlan if is_plan(document) else Fixture
    return model.model_validate(document.data).model_dump(mode="json", exclude_unset=True)
