"""A handler's return annotation: the tool's output schema, and the way to write its results."""

import inspect
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, get_args

from pydantic import ConfigDict, TypeAdapter

from ._output import Image, Output
from ._schema import is_union, json_schema, readable


class Returns:
    def __init__(self, annotation: object = Any) -> None:
        self._annotation = readable(annotation)
        branches = get_args(annotation) if is_union(annotation) else [annotation]
        # Text needs no schema, and is sent without quotes if it has none.
        says_nothing = annotation in (str, None, type(None)) or any(map(_is_not_data, branches))
        self.schema = None if says_nothing else json_schema(TypeAdapter(self._annotation), "serialization")
        if self.schema and self.schema.get("title") == getattr(annotation, "__name__", None):
            self.schema.pop("title", None)

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return _adapter_of_list(self._annotation)

    def dump(self, result: object) -> object:
        if self._annotation is str and not isinstance(result, str):
            raise TypeError(f"the return annotation is str, and the result is of type {type(result).__name__}")
        return result if self.schema is None else _dump(self._adapter, result)


def dump_any(value: object) -> object:
    """JSON's types for a value whose type is not declared."""
    return _dump(_adapter_of_class(type(value) if hasattr(value, "__pydantic_serializer__") else object), value)


def _dump(adapter: TypeAdapter[Any], value: object) -> object:
    # The output schema has the last word on a value of another type.
    return adapter.dump_python([value], mode="json", by_alias=True, warnings=False)[0]


def _adapter_of_list(annotation: object) -> TypeAdapter[Any]:
    # By default a NaN would become null. A model takes no config from outside, and a list of them does.
    listed: Any = list
    return TypeAdapter(listed[annotation], config=ConfigDict(ser_json_inf_nan="constants"))


_adapter_of_class: Callable[[type], TypeAdapter[Any]] = lru_cache(256)(_adapter_of_list)


def _is_not_data(annotation: object) -> bool:
    is_mcp_result = getattr(annotation, "__name__", None) == "CallToolResult"
    return is_mcp_result or annotation in (Any, object, inspect.Signature.empty, Output, Image)
