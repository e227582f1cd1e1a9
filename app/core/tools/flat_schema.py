"""A tool's input schema in the plain form that every MCP client and model provider accepts."""

from functools import cache
from typing import Any

from pydantic import BaseModel

# Bounds are left out: they cost every agent context, and a refusal states them.
_KEPT = ("type", "enum", "description", "default")


@cache
def flat_schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema()
    definitions = schema.get("$defs", {})
    properties = {name: _flat(part, definitions) for name, part in schema["properties"].items()}
    required = schema.get("required", [])
    # Required arguments first, as a model tends to write them in the order it reads them.
    ordered = dict(sorted(properties.items(), key=lambda item: item[0] not in required))
    return {"type": "object", "properties": ordered} | ({"required": required} if required else {})


def _flat(part: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "anyOf" in part:
        part = next(option for option in part["anyOf"] if option.get("type") != "null") | part
    if "$ref" in part:
        part = definitions[part["$ref"].rpartition("/")[2]] | part
    flat = {key: part[key] for key in _KEPT if part.get(key) not in (None, [], {})}
    if part["type"] == "array":
        flat["items"] = _flat(part["items"], definitions)
    return flat
