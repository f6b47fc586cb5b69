"""The published JSON Schemas, made from the models. Those of the inputs check shape; only `load` checks everything."""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from scorecard.confidence.records.analysis import AnalysisRecord
from scorecard.confidence.records.comparison import ComparisonRecord
from scorecard.governance.checklist.event_report import EventDetails
from scorecard.governance.checklist.report import RunResult
from scorecard.governance.diff.results import DiffRecord
from scorecard.governance.ledger.chain import StoredEvent
from scorecard.governance.ledger.events import KnownEvent
from scorecard.governance.ledger.report import LedgerRecord, LedgerVerification
from scorecard.governance.release.results import ReleaseResults
from scorecard.governance.review.results import ReviewResults
from scorecard.governance.signing.envelopes import EnvelopeVerification
from scorecard.plan.checklist import CheckRecord
from scorecard.plan.fixture import Fixture
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.validation import Strict
from scorecard.planning.next_trials import NextRecord
from scorecard.planning.size_records import SizeRecord
from scorecard.readers.formats import FORMATS
from scorecard.selection.records.checklist import FreezeRecord
from scorecard.selection.records.result import ResultRecord
from scorecard.study.format1.fixture_trials import trial_schema


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> dict[str, Any]:
        made = super().model_schema(schema)
        model: type[Strict] = schema["cls"]
        for key, field in made["properties"].items():
            # None stands for an absent key in the models, and most keys refuse a written null.
            if key not in model.nullable:
                options = [option for option in field.pop("anyOf", []) if option != {"type": "null"}]
                field |= options[0] if len(options) == 1 else {"anyOf": options} if options else {}
                if field.get("default", True) is None:
                    del field["default"]
        return made


class _ResultGenerator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])  # a key with a default is absent, and has no value


RESULTS: dict[str, Any] = {
    "result": ResultRecord,
    "analysis": AnalysisRecord,
    "comparison": ComparisonRecord,
    "size": SizeRecord,
    "next": NextRecord,
    # Those of governance are named after their commands.
    "freeze": FreezeRecord,
    "check": RunResult,
    "attest": CheckRecord,
    "diff": DiffRecord,
    "review": ReviewResults,
    "evidence": EnvelopeVerification,
    "release": ReleaseResults,
    "ledger": LedgerRecord | EventDetails | LedgerVerification,
}


def json_schema(kind: str) -> str:
    if kind in RESULTS:
        schema = _result_schema(RESULTS[kind])
        if kind == "ledger":
            _add_event_data(schema["$defs"])
        return _published(schema, kind)
    schema = (Plan if kind == "plan" else Fixture).model_json_schema(schema_generator=_Generator)
    if kind == "fixture":
        schema["$defs"]["FixtureCandidate"]["properties"]["trials"]["items"] = trial_schema()
    else:
        schema["$defs"]["Source"]["properties"]["format"]["enum"] = FORMATS
    return _published(schema, f"{kind} (format {2 if kind == 'plan' else 1})")


def _result_schema(result: Any) -> dict[str, Any]:
    return TypeAdapter(result).json_schema(schema_generator=_ResultGenerator, mode="serialization")


def _add_event_data(definitions: dict[str, Any]) -> None:
    """Say what an event's `data` holds for each kind: its model's fields, less those that stand beside `data`."""
    events = _result_schema(KnownEvent)
    definitions |= events["$defs"]
    by_kind = []
    for kind, reference in events["discriminator"]["mapping"].items():
        data = definitions[reference.removeprefix("#/$defs/")]
        data["properties"] = {key: field for key, field in data["properties"].items() if key not in StoredEvent._fields}
        data["required"] = [key for key in data["required"] if key in data["properties"]]
        by_kind.append(
            {"if": {"properties": {"kind": {"const": kind}}}, "then": {"properties": {"data": {"$ref": reference}}}}
        )
    definitions["EventRecord"]["allOf"] = by_kind


def _published(schema: dict[str, Any], title: str) -> str:
    return json.dumps({"$schema": _Generator.schema_dialect, **schema, "title": f"Scorecard {title}"}, indent=2) + "\n"
