"""A handler's return annotation: the tool's output schema, and the way to write its results."""

import inspect
from collections.abc import Callable, Iterator, MappingView
from functools import cached_property, lru_cache
from typing import Any, Literal, get_args

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError

from . import _native
from ._output import Image, Misfit, Output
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
        if self.schema is None:
            return result
        result = _listed(result)
        try:
            return _dump(self._adapter, result)
        except PydanticSerializationError:
            # A value of another type, such as a dict for a model, would be written whole, with what the model leaves out.
            text = str(_native.Json.of_result([result]))
        try:
            return _dump(self._adapter, self._adapter.validate_json(text, strict=True, by_name=True)[0])
        except ValidationError as error:
            places = dict.fromkeys(".".join(map(str, each["loc"][1:])) or "its root" for each in error.errors()[:20])
            raise Misfit(f"it does not fit the output schema at {', '.join(places)}") from error


def _listed(value: Any, levels: int = 128) -> Any:
    """`value` with a list for each iterator and view in its plain containers, so that it can be read twice."""
    if levels == 0 or type(value) in (str, int, float, bool):
        return value
    if type(value) is dict:
        return {key: _listed(it, levels - 1) for key, it in value.items()}
    if type(value) is tuple:
        return tuple(_listed(it, levels - 1) for it in value)
    is_listed = type(value) is list or isinstance(value, Iterator | MappingView | range)
    return [_listed(it, levels - 1) for it in value] if is_listed else value


def dump_any(value: object) -> object:
    """JSON's types for a value whose type is not declared."""
    adapter = _adapter_of_class(type(value) if hasattr(value, "__pydantic_serializer__") else object)
    return _dump(adapter, value, warnings=False)


def _dump(adapter: TypeAdapter[Any], value: object, warnings: Literal["error", False] = "error") -> object:
    return adapter.dump_python([value], mode="json", by_alias=True, warnings=warnings)[0]


def _adapter_of_list(annotation: object) -> TypeAdapter[Any]:
    # By default a NaN would become null. A model takes no config from outside, and a list of them does.
    listed: Any = list
    return TypeAdapter(listed[annotation], config=ConfigDict(ser_json_inf_nan="constants"))


_adapter_of_class: Callable[[type], TypeAdapter[Any]] = lru_cache(256)(_adapter_of_list)


def _is_not_data(annotation: object) -> bool:
    is_mcp_result = getattr(annotation, "__name__", None) == "CallToolResult"
    return is_mcp_result or annotation in (Any, object, inspect.Signature.empty, Output, Image)
