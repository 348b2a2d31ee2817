"""What OpenAI and Anthropic demand of a JSON Schema. Rules on which the evidence conflicts are left out."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any
from urllib.parse import unquote

from .checks import Json, Refusal, require

UNIONS = {"anyOf", "oneOf", "allOf"}
FORMATS = {"date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "time", "uuid"}
NEVER_STRICT = {
    *("oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas"),
    *("uniqueItems", "contains", "prefixItems", "propertyNames", "minProperties", "maxProperties"),
}
BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "maxItems"}
LOOKAROUND = re.compile(r"(?<!\\)\(\?<?[=!]")


def walk(node: Any, at: str) -> Iterator[tuple[Any, str]]:
    """Yields each subschema with its place. References are not followed."""
    yield node, at
    if not isinstance(node, dict):
        return
    for keyword in ("properties", "$defs", "definitions"):
        for name, child in node.get(keyword, {}).items():
            yield from walk(child, f"{at}/{keyword}/{name}")
    for keyword in sorted(UNIONS):
        for index, child in enumerate(node.get(keyword, [])):
            yield from walk(child, f"{at}/{keyword}/{index}")
    if "items" in node:
        yield from walk(node["items"], f"{at}/items")


def check_root(schema: Json, at: str) -> None:
    require(schema.get("type") == "object", f"{at}: the root must have type 'object'")
    _forbid(schema, UNIONS, f"{at}, the root")


def check_openai(schema: Json, at: str, *, strict: bool) -> None:
    check_root(schema, at)
    for node, place in walk(schema, at):
        if isinstance(node, dict) and _has_type(node, "array"):
            require("items" in node, f"{place}: an array needs 'items'")
        if not strict:
            continue
        _check_strict_node(node, place, schema, FORMATS)
        _forbid(node, {"allOf"}, place)
        require(node.keys() & {"type", "anyOf", "$ref", "enum"}, f"{place}: a schema needs a 'type'")
        if "$ref" in node:
            _forbid(node, node.keys() - {"$ref"}, f"{place}, beside '$ref'")
        if _has_type(node, "object"):
            require("properties" in node, f"{place}: an object needs 'properties'")
            differing = node["properties"].keys() ^ set(node.get("required", []))
            require(not differing, f"{place}: 'required' must list exactly the properties; see {sorted(differing)}")


def check_anthropic(schema: Json, at: str, *, strict: bool) -> None:
    check_root(schema, at)
    if not strict:
        return
    for node, place in walk(schema, at):
        _check_strict_node(node, place, schema, FORMATS | {"uri"})
        _forbid(node, BOUNDS | {"patternProperties"}, place)
        require(node.get("minItems", 0) <= 1, f"{place}: 'minItems' can only be 0 or 1")
        if "anyOf" in node:
            _forbid(node, {"type", "properties", "required", "discriminator", "$ref"}, f"{place}, beside 'anyOf'")
        if isinstance(node.get("type"), list):
            _forbid(node, {"enum"}, f"{place}, beside a list of types")
    _check_not_recursive(schema, at)


def _check_strict_node(node: Any, at: str, root: Json, formats: set[str]) -> None:
    require(isinstance(node, dict), f"{at}: a schema must be an object")
    _forbid(node, NEVER_STRICT, at)
    require(node.keys() & {"type", "anyOf", "allOf", "$ref", "enum", "const"}, f"{at}: a schema needs a 'type'")
    if _has_type(node, "object"):
        require(node.get("additionalProperties") is False, f"{at}: 'additionalProperties' must be false")
    if _has_type(node, "string") and "format" in node:
        require(node["format"] in formats, f"{at}: format {node['format']!r} is not supported")
    require(not LOOKAROUND.search(node.get("pattern", "")), f"{at}: 'pattern' cannot have lookaround")
    literals = [*node.get("enum", []), node.get("const")]
    require(not any(isinstance(value, dict | list) for value in literals), f"{at}: literals must be scalars")
    if "$ref" in node:
        require(unquote(node["$ref"]) in _targets(root), f"{at}: '$ref' must name a top-level definition")


def _check_not_recursive(root: Json, at: str) -> None:
    uses = {
        pointer: {unquote(node["$ref"]) for node, _ in walk(target, at) if "$ref" in node}
        for pointer, target in _targets(root).items()
    }
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as cycle:
        raise Refusal(f"{at}: recursion is not supported: {' -> '.join(cycle.args[1])}") from None


def _targets(root: Json) -> Json:
    """The schemas that a strict `$ref` can name, by pointer."""
    targets = {"#": root}
    for keyword in ("$defs", "definitions"):
        for name, schema in root.get(keyword, {}).items():
            targets[f"#/{keyword}/{name.replace('~', '~0').replace('/', '~1')}"] = schema
    return targets


def _has_type(node: Json, name: str) -> bool:
    declared = node.get("type")
    return name in (declared if isinstance(declared, list) else [declared])


def _forbid(node: Json, keywords: set[str], at: str) -> None:
    found = sorted(node.keys() & keywords)
    require(not found, f"{at}: {', '.join(map(repr, found))} not permitted")
