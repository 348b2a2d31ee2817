"""Tools from Python's types. pydantic writes their schemas, and has the last word on their values."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import is_dataclass
from typing import Annotated, Any, get_origin, get_type_hints

from pydantic import PydanticUserError, TypeAdapter

from . import _docstring
from ._definition import Tool
from ._errors import CompileError, unusable
from ._returns import Returns
from ._schema import field_names, json_schema, readable, take_marks, typed_dict
from ._signature import Signature
from ._validation import Refuse, validate


class Typed(ABC):
    """What a function and a class have in common."""

    takes_objects = False
    """Whether its bound values are added in Python, and not to its JSON."""

    def __init__(self, name: str, tool: Tool) -> None:
        self.name = str(tool.fields.get("name", name))
        self.hidden: list[str] = []
        """The parameters that it marks `Hidden`."""
        self._docstring = _docstring.Docstring("", {})
        self._returns = Returns()
        if tool.handler is not None:
            self._read_returns(Signature(tool.handler))

    @abstractmethod
    def _input_schema(self, hidden: set[str]) -> dict[str, Any]: ...

    @abstractmethod
    def load(self, text: bytes, bound: Mapping[str, object], refuse: Refuse) -> Any:
        """The typed arguments, from JSON that the schema has taken."""

    def handler(self, arguments: Any) -> Callable[[], object] | None:
        return None

    def dump(self, result: object) -> object:
        return self._returns.dump(result)

    def define(self, hidden: set[str]) -> dict[str, object]:
        """The tool in MCP's form, in a set that hides these names."""
        schema = self._input_schema(hidden)
        optional = {"description": self._docstring.description, "outputSchema": self._returns.schema}
        return {"name": self.name, **{key: value for key, value in optional.items() if value}, "inputSchema": schema}

    def _read_returns(self, signature: Signature) -> None:
        if signature.is_generator:
            raise unusable(self.name, "it is a generator; return the whole result")
        with self._blaming("its return annotation"):
            self._returns = Returns(signature.returns())

    @contextmanager
    def _blaming(self, place: str) -> Iterator[None]:
        try:
            yield
        except CompileError:
            raise
        except Exception as error:
            reason = str(error).partition("\n")[0].partition(". Set `arbitrary_types")[0]
            if isinstance(error, NameError):
                reason += "; define it at the top level of the module"
            raise unusable(self.name, f"{place} has no JSON Schema: {reason}") from error

    def _blame_one(self, kind: str, annotations: Mapping[str, Any]) -> None:
        """pydantic's error does not say which part of a type it is about."""
        for name, annotation in annotations.items():
            with self._blaming(f"its {kind} `{name}`"):
                json_schema(TypeAdapter(typed_dict(self.name, {name: annotation})), "validation")


class Model(Typed):
    """A pydantic model, a dataclass, a `TypedDict`, or any other type that pydantic knows."""

    def __init__(self, source: Any, tool: Tool, is_answer: bool) -> None:
        is_class = isinstance(source, type) and get_origin(source) is None and source.__module__ != "builtins"
        doc = inspect.cleandoc(source.__dict__.get("__doc__") or "") if is_class else ""
        # A dataclass with no docstring gets its signature as one.
        is_made_up = is_dataclass(source) and doc.startswith(f"{getattr(source, '__name__', '')}(")
        name = source.__name__ if is_class else "answer" if is_answer else ""
        super().__init__(name, tool)
        with self._blaming("it"):
            try:
                self._adapter: TypeAdapter[Any] = TypeAdapter(readable(source))
                self._schema = json_schema(self._adapter, "validation")
            except PydanticUserError:
                self._blame_one("field", _fields(source))
                raise
        if is_class:
            # The tool has the class's name and docstring already.
            for key, repeated in (("title", source.__name__), ("description", doc)):
                if self._schema.get(key) == repeated:
                    del self._schema[key]
        self._fields = field_names(self._adapter, self._schema)
        self._docstring = _docstring.parse("" if is_made_up else doc, self._fields.values())
        for key, name in self._fields.items():
            if name in self._docstring.parameters:
                self._schema["properties"][key].setdefault("description", self._docstring.parameters[name])
        self.hidden = [] if is_answer else [self._fields[key] for key in take_marks(self._schema)]
        self._by_name: bool | None = None

    def _input_schema(self, hidden: set[str]) -> dict[str, Any]:
        # A field is hidden and bound by its own name, whatever its alias.
        names = {key: name if name in hidden else key for key, name in self._fields.items()}
        schema = self._schema
        if hidden.intersection(names.values()) and schema.get("additionalProperties") is not False:
            reason = "it takes unlisted keys, so a model could set a hidden field by another name; remove `extra`"
            raise unusable(self.name, reason)
        if all(key == name for key, name in names.items()):
            return schema
        self._by_name = True
        properties = {names[key]: it for key, it in schema["properties"].items()}
        return {**schema, "properties": properties, "required": [names[key] for key in schema.get("required", ())]}

    def load(self, text: bytes, bound: Mapping[str, object], refuse: Refuse) -> Any:
        return validate(self._adapter, text, refuse, self._by_name)


def _fields(source: Any) -> dict[str, Any]:
    if hasattr(source, "model_fields"):
        return {name: Annotated[field.annotation, field] for name, field in source.model_fields.items()}
    return {name: readable(it) for name, it in get_type_hints(source).items()} if isinstance(source, type) else {}
