"""Edits to a schema whose effect is known from how they are made."""

import copy
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

Schema = dict[str, Any]
Effect = Literal["narrows", "widens", "both", "words", "none", "adds key", "drops key", "drops required key"]

WORDS = {"title", "description", "default", "examples", "example", "$schema", "$defs", "definitions", "optional"}
NUMBERS = {"type", "minimum", "maximum"}
OBJECTS = {"type", "properties", "required", "additionalProperties"}
NEW = "zz_trial"


@dataclass
class Site:
    """A subschema that alone judges some part of a value."""

    schema: Schema
    root: Schema
    depth: int
    in_union: bool
    tag: str | None

    def is_only(self, types: str, keywords: set[str]) -> bool:
        """Whether it has one of the types, and no rule but those keywords."""
        return self.schema.get("type") in types.split() and set(self.schema) - WORDS <= keywords

    def properties(self) -> list[str]:
        listed = self.schema.get("properties", {}) if self.is_only("object", OBJECTS) else {}
        required = self.schema.get("required", [])
        is_sound = isinstance(required, list) and set(required) <= set(listed)
        return [name for name in listed if name != self.tag] if is_sound else []

    def is_closed(self) -> bool:
        return bool(self.properties()) and self.schema.get("additionalProperties", False) is False


def resolve(schema: Any, root: Schema) -> Any:
    while isinstance(schema, dict) and set(schema) - WORDS == {"$ref"}:
        steps, schema = schema["$ref"].split("/")[1:], root
        for step in steps:
            schema = schema[int(step)] if isinstance(schema, list) else schema.get(step, {})
    return schema


def tag_of(branches: list[Any]) -> str | None:
    for name in branches[0].get("required", []):
        tags = [
            it.get("properties", {}).get(name, {}).get("const") for it in branches if name in it.get("required", [])
        ]
        if None not in tags and len(set(tags)) == len(branches):
            return str(name)
    return None


def sites(root: Schema) -> Iterator[Site]:
    """The subschemas whose values no other rule, and no other branch, has a say in."""
    pending, seen = [Site(root, root, 0, False, None)], set()
    while pending:
        site = pending.pop()
        site.schema = schema = resolve(site.schema, root)
        if not isinstance(schema, dict) or id(schema) in seen:
            continue
        seen.add(id(schema))
        yield site
        below = [schema["properties"][name] for name in site.properties()]
        if site.is_only("array", {"type", "items", "minItems", "maxItems"}):
            below.append(schema.get("items"))
        if site.is_only("object", OBJECTS):
            below.append(schema.get("additionalProperties"))
        pending += [Site(child, root, site.depth + 1, False, None) for child in below]
        for union in ("anyOf", "oneOf"):
            if set(schema) - WORDS == {union}:
                branches = [resolve(branch, root) for branch in schema[union]]
                types = [str(it.get("type")).replace("integer", "number") for it in branches]
                tag = tag_of(branches)
                if tag or ("None" not in types and len(set(types)) == len(types)):
                    pending += [Site(branch, root, site.depth, True, tag) for branch in branches]


Edit = Callable[[Site, random.Random], Effect | None]
EDITS: list[Edit] = []


def edit(function: Edit) -> Edit:
    """Registers an edit. It changes the site and gives its effect, or gives `None` where it does not apply."""
    EDITS.append(function)
    return function


def setting(name: str, types: str, allowed: set[str], effect: Effect, **keywords: Any) -> None:
    """Registers an edit that adds keywords to a nested schema which has only the `allowed` ones."""

    def apply(site: Site, _: random.Random) -> Effect | None:
        if site.depth == 0 or not site.is_only(types, allowed) or (site.in_union and "type" in keywords):
            return None
        site.schema.update(keywords)
        return effect

    apply.__name__ = name
    edit(apply)


setting("add_max_length", "string", {"type", "minLength"}, "narrows", maxLength=300)
setting("add_min_length", "string", {"type"}, "narrows", minLength=2)
setting("add_pattern", "string", {"type", "minLength", "maxLength"}, "narrows", pattern="^[a-z]+(-[a-z]+)*$")
setting("add_lookahead", "string", {"type"}, "narrows", pattern="^(?!tmp_).*$")
setting("add_format", "string", {"type", "minLength"}, "narrows", format="uuid")
setting("add_enum", "string", {"type"}, "narrows", enum=["left", "right"])
setting("add_not", "string", {"type"}, "narrows", **{"not": {"const": "root"}})
setting("add_multiple", "integer number", {"type"}, "narrows", multipleOf=5)
setting("add_minimum", "integer number", {"type"}, "narrows", exclusiveMinimum=-2.5)
setting("add_max_items", "array", {"type", "items"}, "narrows", maxItems=12)
setting("add_min_items", "array", {"type", "items"}, "narrows", minItems=1)
setting("add_unique", "array", {"type", "items"}, "narrows", uniqueItems=True)
setting("add_vacuous_bound", "string", {"type", "format", "pattern", "enum"}, "none", minLength=0)
setting("add_vacuous_multiple", "integer", NUMBERS, "none", multipleOf=0.5)
setting("integer_to_number", "integer", NUMBERS, "widens", type="number")
setting("number_to_integer", "number", {"type"}, "narrows", type="integer")
setting("string_to_integer", "string", {"type"}, "both", type="integer")
setting("boolean_to_string", "boolean", {"type"}, "both", type="string")
setting("string_to_either", "string", {"type", "minLength", "format"}, "widens", type=["string", "boolean"])
setting("boolean_as_enum", "boolean", {"type"}, "none", enum=[False, True])


@edit
def move_bound(site: Site, rng: random.Random) -> Effect | None:
    lower, upper = {"minimum", "minLength", "minItems"}, {"maximum", "maxLength", "maxItems"}
    bounds = sorted(set(site.schema) & (lower | upper))
    if not bounds or not site.is_only("integer number string array", {"type", "items"} | lower | upper):
        return None
    bound, step = rng.choice(bounds), rng.choice([-1, 1])
    moved = {**site.schema, bound: site.schema[bound] + step}
    if abs(moved[bound]) > 1e15 or (moved[bound] < 0 and bound not in NUMBERS):
        return None
    if any(moved[low] > moved[high] for low in lower & set(moved) for high in upper & set(moved)):
        return None
    site.schema.update(moved)
    return "narrows" if (step > 0) == (bound in lower) else "widens"


@edit
def drop_constraint(site: Site, _: random.Random) -> Effect | None:
    for keyword in ("pattern", "enum", "maxLength", "maximum", "minimum", "format"):
        is_asserted = keyword != "format" or site.schema.get(keyword) in ("uri", "email", "uuid", "date", "date-time")
        if keyword in site.schema and is_asserted and site.is_only("string integer number", {"type", keyword}):
            del site.schema[keyword]
            return "widens"
    return None


@edit
def widen_pattern(site: Site, _: random.Random) -> Effect | None:
    if not site.is_only("string", {"type", "pattern"}) or not site.schema.get("pattern", "").startswith("^"):
        return None
    site.schema["pattern"] = f"(?:{site.schema['pattern']})|^\\n~$"
    return "widens"


@edit
def exclusive_integer_bound(site: Site, _: random.Random) -> Effect | None:
    if not site.is_only("integer", NUMBERS) or not isinstance(site.schema.get("minimum"), int):
        return None
    site.schema["exclusiveMinimum"] = site.schema.pop("minimum") - 1
    return "none"


@edit
def change_members(site: Site, rng: random.Random) -> Effect | None:
    members = site.schema.get("enum", [])
    if not site.is_only("string", {"type", "enum"}) or len({*members}) != len(members) or len(members) < 2:
        return None
    effects: list[Effect] = ["narrows", "widens", "both", "none"]
    effect = rng.choice(effects)
    rng.shuffle(members)
    site.schema["enum"] = members[effect in ("narrows", "both") :] + [NEW] * (effect in ("widens", "both"))
    return effect


@edit
def enum_as_union(site: Site, _: random.Random) -> Effect | None:
    if not site.is_only("string", {"type", "enum"}) or not site.schema.get("enum"):
        return None
    site.schema["oneOf"] = [{"const": member} for member in dict.fromkeys(site.schema.pop("enum"))]
    return "none"


@edit
def toggle_required(site: Site, rng: random.Random) -> Effect | None:
    if not site.properties():
        return None
    name, required = rng.choice(site.properties()), site.schema.get("required", [])
    site.schema["required"] = [it for it in required if it != name] + [name] * (name not in required)
    return "widens" if name in required else "narrows"


@edit
def add_property(site: Site, _: random.Random) -> Effect | None:
    if not site.is_closed():
        return None
    site.schema["properties"][NEW] = {"type": "string"}
    return "widens" if "additionalProperties" in site.schema else "adds key"


@edit
def add_required_property(site: Site, _: random.Random) -> Effect | None:
    if not site.is_closed() or "additionalProperties" not in site.schema:
        return None
    site.schema["properties"][NEW] = {"type": "string"}
    site.schema["required"] = [*site.schema.get("required", []), NEW]
    return "both"


@edit
def drop_property(site: Site, rng: random.Random) -> Effect | None:
    if not site.is_closed() or len(site.properties()) < 2 or "/properties/" in str(site.root):
        return None
    name, required = rng.choice(site.properties()), site.schema.get("required", [])
    del site.schema["properties"][name]
    site.schema["required"] = [it for it in required if it != name]
    return "drops required key" if name in required else "drops key"


@edit
def add_dependency(site: Site, rng: random.Random) -> Effect | None:
    optional = [name for name in site.properties() if name not in site.schema.get("required", [])]
    if len(optional) < 2:
        return None
    first, second = rng.sample(optional, 2)
    conditional = {"if": {"required": [first]}, "then": {"required": [second]}}
    site.schema.update(rng.choice([{"dependentRequired": {first: [second]}}, conditional]))
    return "narrows"


@edit
def toggle_closed(site: Site, _: random.Random) -> Effect | None:
    if not site.is_closed() or "additionalProperties" not in site.schema:
        return None
    site.schema["additionalProperties"] = {"type": "number"}
    return "widens"


def nullable_of(site: Site) -> Schema | None:
    """What stands beside null in a union of two."""
    branches = site.schema.get("anyOf", []) if set(site.schema) - WORDS == {"anyOf"} else []
    is_typed = len(branches) == 2 and branches[1] == {"type": "null"} and isinstance(branches[0].get("type"), str)
    return branches[0] if is_typed and not set(branches[0]) & (WORDS | {"enum", "const"}) else None


@edit
def change_nullable(site: Site, rng: random.Random) -> Effect | None:
    inner = nullable_of(site)
    if inner is None or "/anyOf/" in str(site.root):
        return None
    del site.schema["anyOf"]
    spellings: list[Schema] = [{}, {"nullable": True}, {"type": [inner["type"], "null"]}]
    spelling = rng.choice(spellings)
    site.schema.update(inner | spelling)
    return "none" if spelling else "narrows"


def wrap(site: Site, outer: Callable[[Schema], Schema]) -> bool:
    """Moves a nested schema into another one, unless a reference may lead through it."""
    if site.depth == 0 or "/properties/" in str(site.root):
        return False
    inner = copy.copy(site.schema)
    site.schema.clear()
    site.schema.update(outer(inner))
    return True


@edit
def make_nullable(site: Site, _: random.Random) -> Effect | None:
    is_typed = site.schema.get("type") in ("string", "integer", "object", "array") and "nullable" not in site.schema
    return (
        "widens"
        if is_typed and not site.in_union and wrap(site, lambda it: {"anyOf": [it, {"type": "null"}]})
        else None
    )


@edit
def move_to_definitions(site: Site, _: random.Random) -> Effect | None:
    def refer(inner: Schema) -> Schema:
        site.root.setdefault("$defs", {})[NEW] = inner
        return {"$ref": f"#/$defs/{NEW}"}

    return "none" if wrap(site, refer) else None


@edit
def wrap_in_all_of(site: Site, _: random.Random) -> Effect | None:
    return "none" if wrap(site, lambda inner: {"allOf": [inner]}) else None


@edit
def drop_branch(site: Site, rng: random.Random) -> Effect | None:
    for union in ("anyOf", "oneOf"):
        branches = site.schema[union] if set(site.schema) - WORDS == {union} else []
        is_referred_to = f"/{union}/" in str(site.root)
        if len(branches) > 1 and not is_referred_to and tag_of([resolve(it, site.root) for it in branches]):
            del branches[rng.randrange(len(branches))]
            return "narrows"
    return None


@edit
def reverse_order(site: Site, _: random.Random) -> Effect | None:
    for holder in (site.schema, site.schema.get("properties")):
        if isinstance(holder, dict):
            holder.update({key: holder.pop(key) for key in reversed(list(holder))})
    return "none"


@edit
def change_draft(site: Site, _: random.Random) -> Effect | None:
    site.root["$schema"] = "https://json-schema.org/draft/2019-09/schema"
    return "none"


@edit
def reword(site: Site, _: random.Random) -> Effect | None:
    if site.schema.get("type") == "null":
        return None
    site.schema["description"] = f"{site.schema.get('description', '')} Mind the gap."
    return "words"


@edit
def change_default(site: Site, _: random.Random) -> Effect | None:
    if not isinstance(site.schema.get("default"), bool):
        return None
    site.schema["default"] = not site.schema["default"]
    return "words"
