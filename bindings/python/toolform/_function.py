"""A function as a tool."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import SchemaError, to_jsonable_python
from typing_extensions import NotRequired

from . import _docstring, _native
from ._definition import Tool
from ._errors import unbound, unusable
from ._records import Problem
from ._schema import json_schema, typed_dict
from ._signature import Signature, is_hidden, metadata
from ._typed import Typed
from ._validation import Refuse, validate

_EMPTY = inspect.Parameter.empty


class Function(Typed):
    """A function, whose arguments are a dict by the names of its parameters."""

    takes_objects = True

    def __init__(self, function: Callable[..., object], tool: Tool) -> None:
        signature = Signature(function)
        super().__init__(signature.name, tool)
        self._function = function
        self._parameters: list[inspect.Parameter] = []
        with self._blaming("it"):
            written = signature.parameters()
        for parameter in written:
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                raise unusable(self.name, f"a model cannot fill `{parameter}`; take a list or a dict instead")
            with self._blaming(f"its parameter `{parameter.name}`"):
                self._parameters.append(parameter.replace(annotation=signature.resolve(parameter.annotation)))
        self._docstring = _docstring.parse(signature.doc or "", {*signature.given, *(it.name for it in written)})
        if tool.handler is None:
            self._read_returns(signature)
        self.hidden = [parameter.name for parameter in self._parameters if is_hidden(parameter.annotation)]

    def _input_schema(self, hidden: set[str]) -> dict[str, Any]:
        self._bound = [_BoundParameter(it) for it in self._parameters if it.name in hidden]
        fields = {it.name: self._field(it) for it in self._parameters if it.name not in hidden}
        with self._blaming("it"):
            try:
                self._adapter: TypeAdapter[dict[str, Any]] = TypeAdapter(typed_dict(self.name, fields))
                schema = json_schema(self._adapter, "validation")
            except (PydanticUserError, SchemaError):
                self._blame_one("parameter", fields)
                raise
        del schema["title"]
        # The library keeps the model from these names. Their values may be any objects, so they are added here.
        schema["properties"].update({it.name: {} for it in self._bound})
        return schema

    def _field(self, parameter: inspect.Parameter) -> Any:
        annotation, default = parameter.annotation, parameter.default
        texts = [each for each in metadata(annotation) if isinstance(each, str)]
        keywords: dict[str, object] = {}
        if description := texts[-1] if texts else self._docstring.parameters.get(parameter.name):
            keywords["description"] = description
        if default is None or (isinstance(default, FieldInfo) and default.default is None):
            keywords["x-null-is-absent"] = True
        if isinstance(default, FieldInfo):
            return Annotated[annotation, _Keywords(keywords), default]
        if default is _EMPTY:
            return Annotated[annotation, _Keywords(keywords)]
        # The default is only declared. Python fills it in, so that it stays the same object.
        with suppress(Exception):
            if default is not None and _native.Json(written := to_jsonable_python(default, inf_nan_mode="constants")):
                keywords["default"] = written
        return NotRequired[Annotated[annotation, _Keywords(keywords)]]

    def load(self, text: bytes, bound: Mapping[str, object], refuse: Refuse) -> Any:
        arguments = validate(self._adapter, text, refuse)
        for parameter in self._bound:
            parameter.add(bound, arguments)
        return arguments

    def handler(self, arguments: Any) -> Callable[[], object]:
        named = dict(arguments)
        positional = [named.pop(it.name, it.default) for it in self._parameters if it.kind is it.POSITIONAL_ONLY]
        return partial(self._function, *positional, **named)


class _Keywords:
    """An annotation that adds keywords to a parameter's schema."""

    def __init__(self, keywords: dict[str, object]) -> None:
        self._keywords = keywords

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        return {**handler(schema), **self._keywords}


class _BoundParameter:
    """A function's hidden parameter, which may be of any type."""

    def __init__(self, parameter: inspect.Parameter) -> None:
        self.name = parameter.name
        annotation, self._has_default = parameter.annotation, parameter.default is not _EMPTY
        if isinstance(parameter.default, FieldInfo):
            annotation, self._has_default = Annotated[annotation, parameter.default], False
        holder = typed_dict("Bound", {self.name: annotation})
        holder.__pydantic_config__ = ConfigDict(arbitrary_types_allowed=True, validate_by_name=True)
        try:
            self._adapter: TypeAdapter[dict[str, Any]] = TypeAdapter(holder)
        except SchemaError:
            # A `Protocol` has no `isinstance`, so nothing can check it.
            self._adapter = TypeAdapter(typed_dict("Bound", {self.name: Any}))

    def add(self, bound: Mapping[str, object], arguments: dict[str, Any]) -> None:
        if self.name not in bound and self._has_default:
            return
        given = {self.name: bound[self.name]} if self.name in bound else {}
        try:
            value = self._adapter.validate_python(given)[self.name]
        except ValidationError as error:
            reason = error.errors()[0]["msg"] if given else "not bound; pass it to `bind`"
            raise unbound([Problem("deserialize", f"/{self.name}", f"{self.name}: {reason}")]) from None
        # pydantic copies a list or a dict, and the application may want to see what the handler did to its own.
        own = given.get(self.name, value)
        arguments[self.name] = own if own is value or (type(own) is type(value) and own == value) else value
