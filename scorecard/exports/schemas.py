"""JSON Schemas of both formats, made from the models. They check shape; only `load` checks everything."""

import json
from typing import Any, Literal

from pydantic.json_schema import GenerateJsonSchema

from scorecard.plan.fixture import Fixture
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.validation import Strict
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


def json_schema(kind: Literal["plan", "fixture"]) -> str:
    schema = (Plan if kind == "plan" else Fixture).model_json_schema(schema_generator=_Generator)
    if kind == "fixture":
        schema["$defs"]["FixtureCandidate"]["properties"]["trials"]["items"] = trial_schema()
    title = f"Scorecard {kind} (format {2 if kind == 'plan' else 1})"
    return json.dumps({"$schema": _Generator.schema_dialect, **schema, "title": title}, indent=2) + "\n"
