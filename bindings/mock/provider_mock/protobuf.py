"""Protobuf's JSON as Gemini reads it, and the subset of OpenAPI in its `Schema` message."""

import re
from typing import Any

from .checks import Json, require

FIELDS = {
    *("type", "format", "title", "description", "nullable", "enum", "default", "example", "anyOf"),
    *("properties", "required", "propertyOrdering", "minProperties", "maxProperties"),
    *("items", "minItems", "maxItems", "minimum", "maximum", "minLength", "maxLength", "pattern"),
}
VERTEX_FIELDS = FIELDS | {"additionalProperties", "ref", "defs"}
TYPES = {"STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"}


def fields(message: Json) -> Json:
    """A message's fields in camel case, without nulls. SDKs send both spellings."""
    return {re.sub(r"_(.)", lambda m: m[1].upper(), key): value for key, value in message.items() if value is not None}


def check_schema(schema: Any, at: str, *, vertex: bool) -> None:
    require(isinstance(schema, dict), f"{at}: a schema must be an object")
    node = fields(schema)
    unknown = sorted(node.keys() - (VERTEX_FIELDS if vertex else FIELDS))
    require(not unknown, f"{at}: unknown fields {unknown}")
    kind = str(node.get("type", "")).upper()
    delegates = not kind and node.keys() & {"anyOf", "ref"}
    require(kind in TYPES or delegates, f"{at}: 'type' must be one type's name")
    require(kind != "ARRAY" or node.get("items"), f"{at}: an array needs 'items'")
    if "enum" in node:
        require(all(isinstance(value, str) and value for value in node["enum"]), f"{at}: 'enum' takes non-empty text")
        require(vertex or kind == "STRING", f"{at}: 'enum' needs type STRING")
    undefined = sorted(set(node.get("required", [])) - node.get("properties", {}).keys())
    require(not undefined, f"{at}: 'required' names undefined properties {undefined}")

    children = {f"{key}/{name}": child for key in ("properties", "defs") for name, child in node.get(key, {}).items()}
    children |= {f"anyOf/{index}": child for index, child in enumerate(node.get("anyOf", []))}
    if "items" in node:
        children["items"] = node["items"]
    for step, child in children.items():
        check_schema(child, f"{at}/{step}", vertex=vertex)
