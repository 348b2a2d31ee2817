"""A handler's return annotation: the tool's output schema, and the way to write its results."""

import inspect
from functools import cached_property
from typing import Any, get_args

from pydantic import ConfigDict, TypeAdapter

from ._output import Image, Output
from ._schema import is_union, json_schema, readable
from ._validation import dump_any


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
        # A model takes no config from outside, and a list of them does. By default a NaN would become null.
        listed: Any = list
        return TypeAdapter(listed[self._annotation], config=ConfigDict(ser_json_inf_nan="constants"))

    def dump(self, result: object) -> object:
        if self.schema is not None:
            # The output schema has the last word on a result of another type.
            return self._adapter.dump_python([result], mode="json", by_alias=True, warnings=False)[0]
        if self._annotation is str and not isinstance(result, str):
            raise TypeError(f"the return annotation is str, and the result is of type {type(result).__name__}")
        return dump_any(result)


def _is_not_data(annotation: object) -> bool:
    is_mcp_result = getattr(annotation, "__name__", None) == "CallToolResult"
    return is_mcp_result or annotation in (Any, object, inspect.Signature.empty, Output, Image)
