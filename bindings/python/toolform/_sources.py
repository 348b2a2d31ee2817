"""Sorts what the application passes to `compile` and `check` into the native module's sources."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, get_origin

from . import _native
from ._definition import HIDDEN_MARK, Generated, Tool, listed
from ._errors import CompileError, unusable

if TYPE_CHECKING:
    from ._typed import Typed

Target = str | os.PathLike[str]
"""A target's name, such as `"anthropic-strict"`, or the `pathlib.Path` of a target file."""


def targets() -> list[str]:
    """The names of the built-in targets."""
    return _native.targets("all")


class Origin(NamedTuple):
    """What Python keeps of a source: its types, and what runs its calls."""

    typed: Typed | None = None
    handler: Callable[[Any], object] | None = None


NO_ORIGIN = Origin()


class Sources:
    """A set's sources, as the native module takes them and as Python keeps them."""

    def __init__(self, tools: object, answer: object, options: dict[str, Any]) -> None:
        self.unusable: list[CompileError] = []
        self.origins: list[Origin] = []
        self.answer: Typed | None = None

        read = self._read_all(listed(tools))
        self.hidden: set[str] = {*options["hide"], *(name for _, typed in read if typed for name in typed.hidden)}
        sources = []
        for tool, typed in read:
            try:
                sources.append(_source(tool, typed, self.hidden))
            except CompileError as error:
                self.unusable.append(error)
            else:
                self.origins.append(Origin(typed, tool.handler))
        self.request = {"sources": sources, "options": {**options, "hide": sorted(self.hidden)}}
        if answer is not None:
            tool, self.answer = _read(answer, is_answer=True)
            self.request["answer"] = _source(tool, self.answer, set())

    def _read_all(self, items: list[object]) -> list[tuple[Tool, Typed | None]]:
        read: list[tuple[Tool, Typed | None]] = []
        # Neighbours in JSON are read as one file, since a cache point or a namespace concerns the others.
        neighbours: list[_native.Json] = []
        for item in items:
            try:
                if type(item) is dict or not (
                    isinstance(item, Tool | Generated | os.PathLike | str | bytes) or _is_typed(item)
                ):
                    neighbours.append(_json(item))
                    if len(neighbours) == 1:
                        read.append((Tool(neighbours), None))
                else:
                    neighbours = []
                    read.append(_read(item))
            except CompileError as error:
                self.unusable.append(error)
        return read

    def require_usable(self) -> None:
        if len(self.unusable) == 1:
            raise self.unusable[0]
        if self.unusable:
            message = "\n".join(map(str, self.unusable))
            raise CompileError(message, [each for error in self.unusable for each in error.errors])


def names(given: Iterable[str]) -> list[str]:
    """A list of names. A lone string is one name, and not its letters."""
    return [given] if isinstance(given, str) else list(given)


def target_request(target: Target) -> object:
    return {"toml": _read_file(target)} if isinstance(target, os.PathLike) else target


def _read_file(path: os.PathLike[str]) -> str:
    with open(path, "rb") as file:
        return _native.decode_file(os.fspath(path), file.read())


def _is_typed(source: object) -> bool:
    return callable(source) or get_origin(source) is not None


def _json(tool: object) -> _native.Json:
    try:
        json = _native.Json(tool)
    except (TypeError, ValueError) as error:
        raise unusable(_name(tool), str(error)) from error
    if json.has_key(HIDDEN_MARK):
        reason = (
            "`Hidden` would not hide anything here. It marks a parameter of a function or a field of a class "
            "that `compile` is given: not a field of a nested or recursive type, and not a framework's tool"
        )
        raise unusable(_name(tool), reason)
    return json


def _name(tool: object) -> str:
    name = tool.get("name") if isinstance(tool, Mapping) else getattr(tool, "name", None)
    return name if isinstance(name, str) else ""


def _read(item: object, is_answer: bool = False) -> tuple[Tool, Typed | None]:
    tool = Tool(item)
    source: Any = tool.source
    if isinstance(source, str | bytes):
        raise unusable("", "it is text; pass a file as a `pathlib.Path`, and JSON as a dict")
    if callable(source) and not isinstance(source, type) and hasattr(source, "to_dict") and hasattr(source, "call"):
        # Anthropic's `@beta_tool` has written its schema already.
        tool.source, tool.handler = source.to_dict(), tool.handler or source.call
    if not _is_typed(tool.source):
        return tool, None
    try:
        from ._function import Function
        from ._typed import Model
    except ModuleNotFoundError as error:
        if error.name != "pydantic":
            raise
        raise ImportError("tools from functions and classes need pydantic: pip install 'toolform[pydantic]'") from error
    is_type = is_answer or isinstance(source, type) or get_origin(source) is not None
    return tool, Model(source, tool, is_answer) if is_type else Function(source, tool)


def _source(tool: Tool, typed: Typed | None, hidden: set[str]) -> dict[str, object]:
    source: dict[str, object] = {"prefix": tool.prefix, "fields": tool.fields}
    if isinstance(tool.source, os.PathLike):
        return {**source, "tools": _read_file(tool.source), "file": os.fspath(tool.source)}
    written = Generated(typed.define(hidden)) if typed else tool.source
    if isinstance(written, Generated):
        return {**source, "tools": _json(written.tool), "generated": True}
    return {**source, "tools": _json(written)}
