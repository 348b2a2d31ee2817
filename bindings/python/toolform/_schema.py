"""Has pydantic write a type's JSON Schema."""

import math
import re
import sys
import typing
from collections.abc import Mapping
from enum import Enum
from types import GenericAlias, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typing_extensions
from pydantic import PydanticInvalidForJsonSchema, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import PydanticSerializationError, core_schema

from ._definition import HIDDEN_MARK


class _Generator(GenerateJsonSchema):
    """pydantic drops an unlisted key without a word, so an object is closed unless its author has said otherwise."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return self._closed(super().model_schema(schema), schema)

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        return self._closed(super().dataclass_schema(schema), schema)

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> JsonSchemaValue:
        return self._closed(super().typed_dict_schema(schema), schema)

    def _closed(self, written: JsonSchemaValue, schema: Any) -> JsonSchemaValue:
        is_said = (schema.get("config") or {}).get("extra_fields_behavior") is not None
        if self.mode == "validation" and "properties" in written and not is_said:
            written.setdefault("additionalProperties", False)
        return written

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        written, pattern = super().str_schema(schema), schema.get("pattern")
        if isinstance(pattern, re.Pattern) and pattern.flags & ~(re.UNICODE | re.ASCII):
            # JSON Schema has no flags, and without them it would refuse what pydantic takes.
            del written["pattern"]
            written["description"] = f"Matches {pattern!r}."
        return written

    def literal_schema(self, schema: core_schema.LiteralSchema) -> JsonSchemaValue:
        for member in schema["expected"]:
            if self.mode == "validation" and isinstance(member, Enum) and member != member.value:
                reason = f"no JSON is equal to {member}; derive its enum from `str` or `int` too"
                raise PydanticInvalidForJsonSchema(reason)
        return super().literal_schema(schema)

    def encode_default(self, dft: Any) -> Any:
        if isinstance(dft, float) and not math.isfinite(dft):
            raise PydanticSerializationError("JSON has no NaN or infinity")
        return super().encode_default(dft)

    def emit_warning(self, kind: Any, detail: str) -> None:
        if kind != "non-serializable-default":
            super().emit_warning(kind, detail)


def json_schema(adapter: TypeAdapter[Any], mode: Literal["validation", "serialization"]) -> dict[str, Any]:
    return adapter.json_schema(mode=mode, schema_generator=_Generator)


def field_names(adapter: TypeAdapter[Any], schema: dict[str, Any]) -> dict[str, str]:
    """For each top-level property of the adapter's `schema`, its field's name, which an alias may have replaced."""
    named = adapter.json_schema(by_alias=False, schema_generator=_Generator).get("properties", {})
    return dict(zip(schema.get("properties", {}), named, strict=True))


def take_marks(schema: dict[str, Any]) -> list[str]:
    """Removes the marks of `Hidden` from the top-level properties, and gives their names."""
    properties = schema.get("properties", {})
    own = {name: [it, *it.get("anyOf", ())] for name, it in properties.items() if isinstance(it, dict)}
    return [name for name, places in own.items() if sum(place.pop(HIDDEN_MARK, False) for place in places)]


def is_union(annotation: object) -> bool:
    return get_origin(annotation) in (Union, UnionType)


def readable(annotation: Any, scope: Mapping[str, Any] | None = None, made: dict[type, type] | None = None) -> Any:
    """`annotation`, with a twin for each `typing.TypedDict`, which pydantic refuses before Python 3.12."""
    if sys.version_info >= (3, 12):
        return annotation
    made = {} if made is None else made
    if typing.is_typeddict(annotation):
        return made.get(annotation) or _twin(annotation, made)
    origin, arguments = get_origin(annotation), get_args(annotation)
    resolved = arguments
    if scope and type(annotation) is GenericAlias:
        # Python 3.10 leaves the name in `list["Tree"]` as it is.
        resolved = tuple(scope.get(it, it) if isinstance(it, str) else it for it in arguments)
    changed = tuple(readable(argument, scope, made) for argument in resolved)
    if all(new is old for new, old in zip(changed, arguments, strict=True)):
        return annotation
    subscripted: Any = Union if is_union(annotation) else origin
    return subscripted[changed if len(changed) > 1 or origin is Annotated else changed[0]]


def _twin(original: Any, made: dict[type, type]) -> type:
    twin = made[original] = typed_dict(original.__name__, {})
    twin.__doc__, twin.__module__ = original.__doc__, original.__module__
    scope = {**getattr(sys.modules.get(original.__module__), "__dict__", {}), original.__name__: original}
    hints = typing_extensions.get_type_hints(original, localns=scope, include_extras=True)
    # It exists before its fields do, so that they can refer to it.
    twin.__annotations__.update({name: readable(hint, scope, made) for name, hint in hints.items()})
    twin.__required_keys__, twin.__optional_keys__ = original.__required_keys__, original.__optional_keys__
    if hasattr(original, "__pydantic_config__"):
        twin.__pydantic_config__ = original.__pydantic_config__
    return typing.cast(type, twin)


def typed_dict(name: str, fields: dict[str, Any]) -> Any:
    make: Any = typing_extensions.TypedDict
    return make(name, fields)
