"""What the adapters for frameworks share."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from . import _native
from ._definition import Generated
from ._errors import Error
from ._sources import Target
from ._tools import Tools, compile

Writer = Literal["function", "class", "schema"]
"""Where a schema comes from: pydantic wrote it for a function's parameters or for a class, or it was given."""


class Definition(NamedTuple):
    """A framework's tool or structured answer."""

    name: str
    description: str | None
    schema: Mapping[str, Any]
    writer: Writer
    read_only: bool | None = None
    destructive: bool | None = None


def declare(
    tools: Iterable[Definition], target: Target, answer: Definition | None = None, *, isolate: bool = False
) -> Tools:
    """Compiles one request's tools together, since they share its budgets."""
    hashable = target if isinstance(target, str) else Path(target)
    return _compiled(json.dumps([list(tools), answer]), hashable, isolate)


@lru_cache(maxsize=64)
def _compiled(request: str, target: Target, isolate: bool) -> Tools:
    # Frameworks make new objects for the same tools at each step, so the key is their text.
    tools, answer = json.loads(request)
    sources = [_source(Definition(*tool)) for tool in tools]
    return compile(sources, target, answer=answer and _source(Definition(*answer)), isolate=isolate)


def _source(definition: Definition) -> object:
    schema = dict(definition.schema)
    hints = {"readOnlyHint": definition.read_only, "destructiveHint": definition.destructive}
    hints = {hint: value for hint, value in hints.items() if value is not None}
    optional = {"description": definition.description, "annotations": hints}
    tool = {"name": definition.name, "inputSchema": schema, **{key: it for key, it in optional.items() if it}}
    if definition.writer == "schema":
        return tool
    schema.pop("title", None)
    if definition.writer == "function":
        # This also keeps the model from the parameters that the framework injects.
        schema.setdefault("additionalProperties", False)
        for parameter in schema.get("properties", {}).values():
            if isinstance(parameter, dict) and parameter.get("default", ...) is None:
                del parameter["default"]
                parameter["x-null-is-absent"] = True
    return Generated(tool)


def is_a(model: object, class_name: str) -> bool:
    """`isinstance` for a class whose provider's SDK may not be installed."""
    return any(cls.__name__ == class_name for cls in type(model).__mro__)


def target_at(api: str, base_url: object, model: object, has_strict_mode: bool = True) -> str:
    """The provider's own target at a known host. It is not strict if the framework knows that the model cannot be."""
    return _native.target_at(api, urlsplit(str(base_url)).hostname or "", str(model), bool(has_strict_mode))


def unknown_model(model: object) -> Error:
    name = repr(model) if isinstance(model, str) else type(model).__name__
    return Error(f"toolform does not know which schemas {name} takes; pass `target`, one of `toolform.targets()`")


def require_finished(reason: str | None) -> None:
    """Refuses the calls of a turn that ended badly, since frameworks complete JSON that was cut off."""
    if reason is not None:
        _native.require_finished(reason)
