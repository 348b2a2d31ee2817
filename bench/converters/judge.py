"""What became of one tool in one converter. docs/comparison.md says what counts, and why."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from jsonschema import Draft202012Validator
from provider_mock.checks import Refusal
from provider_mock.schemas import check_openai
from referencing import Registry
from samples import Json, Sample, resolve


class Verdict(Enum):
    """A tool gets the first loss that applies."""

    INTACT = "Nothing lost"
    NOT_STRICT = "Error, or not strict"
    REFUSED = "Refused"
    MAP = "Map emptied"
    OPTIONAL = "Optional forced"
    VALUE = "Other value"
    DESCRIPTION = "Description dropped"


@dataclass(frozen=True)
class Tool:
    name: str
    schema: Json
    samples: list[Sample]


@dataclass(frozen=True)
class Converted:
    """A strict declaration, and for each of the tool's samples the ways in which a model could write it."""

    schema: Json
    spellings: list[list[Json]]


def judge(tool: Tool, converted: Converted | None) -> tuple[Verdict, str]:
    """The verdict, and the evidence for it."""
    if converted is None:
        return Verdict.NOT_STRICT, ""
    try:
        check_openai(converted.schema, "#", strict=True)
    except Refusal as refusal:
        return Verdict.REFUSED, str(refusal)

    declared = Draft202012Validator(converted.schema, registry=Registry())
    pairs = zip(tool.samples, converted.spellings, strict=True)
    lost = {_cause(sample): sample for sample, spellings in pairs if not any(map(declared.is_valid, spellings))}
    for verdict in Verdict:
        if verdict in lost:
            return verdict, json.dumps(lost[verdict].value())

    said = "\n".join(_strings(converted.schema))
    for description in _descriptions(tool.schema, tool.schema, set()):
        # A description may be quoted, inside a schema that is given as text.
        if description not in said and json.dumps(description, ensure_ascii=False)[1:-1] not in said:
            return Verdict.DESCRIPTION, description
    return Verdict.INTACT, ""


def _cause(sample: Sample) -> Verdict:
    return Verdict.MAP if sample.has_unlisted else Verdict.OPTIONAL if sample.has_absent else Verdict.VALUE


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _strings(child)


def _descriptions(node: Any, root: Json, followed: set[str]) -> Iterator[str]:
    """Those of the properties that a call can reach."""
    if not isinstance(node, dict):
        return
    properties = [child for child in node.get("properties", {}).values() if isinstance(child, dict)]
    yield from (child["description"].strip() for child in properties if "description" in child)
    children = [*properties, node.get("items"), *node.get("anyOf", []), *node.get("oneOf", []), *node.get("allOf", [])]
    if "$ref" in node and node["$ref"] not in followed:
        followed.add(node["$ref"])
        children.append(resolve(root, node["$ref"]))
    for child in children:
        yield from _descriptions(child, root, followed)
