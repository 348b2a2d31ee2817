"""A tool as its author defines it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final

HIDDEN_MARK: Final = "x-toolform-hidden"


class Hidden:
    """Marks a parameter that the application binds, and that the model never sees: `Annotated[str, Hidden]`."""

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        # The mark shows in any schema that pydantic writes, so one that cannot be honoured is never missed.
        return {**handler(schema), **({HIDDEN_MARK: True} if handler.mode == "validation" else {})}


class Generated:
    """A tool in MCP's form whose schema a framework had pydantic write, and which the framework validates again."""

    def __init__(self, tool: Mapping[str, object]) -> None:
        self.tool = tool


class Tool:
    """A tool with more said about it than its function, class or schema says.

    Args:
        source: A function, a class, a dict or an SDK's tool object.
        name: Replaces the source's name.
        description: Replaces the source's docstring or description.
        handler: For a class or a schema, what `Calls.run` calls with the decoded arguments.
        prefix: Makes its name in the set `{prefix}_{name}`.
        fields: Further keys of MCP's `Tool` or of a provider's, such as `annotations` or `defer_loading`.
    """

    def __init__(
        self,
        source: object,
        *,
        name: str | None = None,
        description: str | None = None,
        handler: Callable[[Any], object] | None = None,
        prefix: str | None = None,
        fields: Mapping[str, object] | None = None,
    ) -> None:
        named = {key: value for key, value in (("name", name), ("description", description)) if value is not None}
        self.fields: dict[str, object] = {**(fields or {}), **named}
        if isinstance(source, Tool):
            self.fields = {**source.fields, **self.fields}
            handler = handler or source.handler
            prefix = "_".join(part for part in (prefix, source.prefix) if part) or None
            source = source.source
        self.source: object = source
        self.handler: Callable[[Any], object] | None = handler
        self.prefix: str | None = prefix

    def __repr__(self) -> str:
        return f"Tool({self.source!r})"


def prefixed(prefix: str, tools: Iterable[object]) -> list[Tool]:
    """Names each of `tools` `{prefix}_{name}`, since servers often share names such as `search`."""
    return [Tool(tool, prefix=prefix) for tool in listed(tools)]


def listed(tools: object) -> list[object]:
    """The items of a list of tools. Anything else is one source, though it may be iterable."""
    if type(tools) is list:
        return tools.copy()
    is_single = isinstance(tools, str | bytes | Mapping | type) or hasattr(tools, "model_dump")
    return list(tools) if isinstance(tools, Iterable) and not is_single else [tools]
