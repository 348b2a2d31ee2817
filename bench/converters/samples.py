"""Seeded arguments for a JSON Schema. Python's `jsonschema` says which of them are valid."""

import json
import math
import re
from dataclasses import dataclass
from random import Random
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft7Validator, Draft202012Validator, SchemaError
from referencing import Registry
from rstr import Rstr

Json = dict[str, Any]

ROUNDS = 8
# Below this depth only what is required is written, so that recursion ends.
DEPTH = 8
ANY_VALUES = ["text", 7, True, [1, "two"], {"key": "text"}]
FORMATS = {
    "date": "2030-01-02",
    "date-time": "2030-01-02T03:04:05Z",
    "duration": "P1D",
    "email": "name@example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "time": "03:04:05Z",
    "uri": "https://example.com/a",
    "url": "https://example.com/a",
    "uuid": "0b5f7d3e-6c1a-4e8b-9a2d-3f4c5b6a7d8e",
}


@dataclass(frozen=True)
class Absent:
    """Stands for an optional property that a sample leaves out."""

    default: Any


@dataclass(frozen=True)
class Sample:
    tree: Json
    has_absent: bool
    has_unlisted: bool

    def value(self) -> Json:
        return dict(_without_absent(self.tree))

    def spellings(self) -> list[Json]:
        """The value, and the same with null, or else the default, for each absent property."""
        return [self.value(), _filled(self.tree, defaults=False), _filled(self.tree, defaults=True)]


def _without_absent(tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _without_absent(child) for key, child in tree.items() if not isinstance(child, Absent)}
    return [_without_absent(child) for child in tree] if isinstance(tree, list) else tree


def _filled(tree: Any, *, defaults: bool) -> Any:
    if isinstance(tree, Absent):
        return tree.default if defaults else None
    if isinstance(tree, dict):
        return {key: _filled(child, defaults=defaults) for key, child in tree.items()}
    return [_filled(child, defaults=defaults) for child in tree] if isinstance(tree, list) else tree


def _validator(schema: Json) -> Any:
    """Under draft 2020-12 or else draft 7, or `None` if it is a schema of neither. No `$ref` is fetched."""
    for draft in (Draft202012Validator, Draft7Validator):
        try:
            draft.check_schema(schema)
        except SchemaError:
            continue
        return draft(schema, registry=Registry())
    return None


def resolve(root: Json, reference: str) -> Any:
    node: Any = root
    for step in unquote(reference).split("/")[1:]:
        node = node[int(step) if isinstance(node, list) else step.replace("~1", "/").replace("~0", "~")]
    return node


def samples(schema: Json) -> list[Sample]:
    """Distinct valid arguments. There are none if the schema is malformed."""
    validator, random = _validator(schema), Random(0)
    if validator is None:
        return []
    found: dict[str, Sample] = {}
    for presence, unlisted in [(1, False), (1, True), (0.5, False), (0, False)] * ROUNDS:
        try:
            sample = _Writer(schema, random, presence, unlisted).sample()
        except LookupError:
            return []  # A reference leads nowhere.
        if isinstance(sample.tree, dict) and validator.is_valid(sample.value()):
            found.setdefault(json.dumps(sample.value()), sample)
    return list(found.values())


class _Writer:
    """Writes one sample, with each optional property at the chance `presence`. It may be invalid."""

    def __init__(self, root: Json, random: Random, presence: float, unlisted: bool) -> None:
        self.root, self.random, self.presence, self.unlisted = root, random, presence, unlisted
        self.has_absent = self.has_unlisted = False

    def sample(self) -> Sample:
        tree = self.write(self.root, 0)
        return Sample(tree, self.has_absent, self.has_unlisted)

    def flatten(self, schema: Any) -> Json:
        """The schema merged with its reference, its `allOf`, and one branch of each union."""
        flat = dict(schema) if isinstance(schema, dict) else {}
        parts = list(flat.pop("allOf", []))
        parts += [resolve(self.root, flat.pop("$ref"))] if "$ref" in flat else []
        parts += [self.random.choice(flat.pop(union)) for union in ("anyOf", "oneOf") if union in flat]
        for part in map(self.flatten, parts):
            properties = flat.get("properties", {}) | part.get("properties", {})
            required = flat.get("required", []) + part.get("required", [])
            flat |= part | ({"properties": properties} if properties else {}) | {"required": required}
        return flat

    def write(self, schema: Any, depth: int) -> Any:
        node = self.flatten(schema)
        if "const" in node:
            return node["const"]
        if node.get("enum"):
            return self.random.choice(node["enum"])
        kind = node.get("type", "object" if "properties" in node else "array" if "items" in node else None)
        match self.random.choice(kind) if isinstance(kind, list) else kind:
            case "object":
                return self.object(node, depth)
            case "array":
                return self.array(node, depth)
            case "string":
                return self.string(node)
            case "integer" | "number":
                return self.number(node)
            case "boolean":
                return True
            case "null":
                return None
        return self.random.choice(ANY_VALUES)

    def object(self, node: Json, depth: int) -> Json:
        listed, required = node.get("properties", {}), node.get("required", [])
        others = node.get("additionalProperties")
        written = {name: self.write(others, depth + 1) for name in required if name not in listed}
        for name, child in listed.items():
            if name in required or (depth < DEPTH and self.random.random() < self.presence):
                written[name] = self.write(child, depth + 1)
            else:
                written[name] = Absent(child.get("default") if isinstance(child, dict) else None)
                self.has_absent = True
        # A root that says nothing is a tool without parameters.
        is_free_form = not listed and others is not False and (depth > 0 or others is not None)
        is_map = isinstance(others, dict) and bool(others)
        if self.unlisted and depth < DEPTH and (is_free_form or is_map):
            key = self.write({"type": "string", **node.get("propertyNames", {})}, depth + 1)
            written.setdefault(key, self.write(others, depth + 1))
            self.has_unlisted = True
        return written

    def array(self, node: Json, depth: int) -> list[Any]:
        items = node.get("prefixItems", node.get("items"))
        if not isinstance(items, list):
            items = [items] * max(node.get("minItems", 0), int(depth < DEPTH))
        return [self.write(item, depth + 1) for item in items]

    def string(self, node: Json) -> str:
        text = FORMATS.get(node.get("format", ""), "text").ljust(node.get("minLength", 0), "x")[: node.get("maxLength")]
        pattern = node.get("pattern", "")
        return text if re.search(pattern, text) else str(Rstr(self.random).xeger(pattern))

    def number(self, node: Json) -> float:
        low: float = max(node.get("minimum", -math.inf), node.get("exclusiveMinimum", -math.inf) + 1)
        high: float = min(node.get("maximum", math.inf), node.get("exclusiveMaximum", math.inf) - 1)
        return (low + high) / 2 if low > high else min(max(1, low), high)
