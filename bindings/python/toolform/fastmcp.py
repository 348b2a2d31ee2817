"""toolform for FastMCP: `FastMCP("pantry", middleware=[ToolformMiddleware("openai-chat-strict")])`."""

import logging
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

import pydantic
from fastmcp.exceptions import ToolError, ValidationError
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import FunctionTool, Tool, ToolResult
from fastmcp.utilities.versions import version_sort_key
from mcp.types import CallToolRequestParams, ListToolsRequest

from ._adapter import Definition, Writer, declare
from ._errors import InvalidCall
from ._sources import Target
from ._tools import Tools

__all__ = ["ToolformMiddleware"]

_log = logging.getLogger("toolform")


class _Entry(NamedTuple):
    """One of the server's tools, and the set that it was compiled in."""

    tool: Tool
    tools: Tools

    def alone(self) -> Tools:
        """The client owns a request's budgets, so a tool's form must not depend on the others."""
        return self.tools.select([self.tool.name])

    def answers_to(self, name: str) -> bool:
        # Its author's name counts, or a call by that name would reach the tool undecoded.
        own = self.tool.name
        return name == own or (own in self.tools and name == self.tools[own].declared_name)

    def why_unusable(self) -> str | None:
        reasons = [note.message for note in self.tools.left_out if note.tool == self.tool.name]
        return None if self.tool.name in self.tools else f'"{self.tool.name}" cannot be used: {"; ".join(reasons)}'


class ToolformMiddleware(Middleware):
    """Lists a server's tools in the form that one provider accepts, and decodes their calls.

    Put it first, so that the other middleware sees the author's names and shapes.

    Args:
        target: That of the provider which the server's clients talk to, or the path of a target file.
    """

    def __init__(self, target: Target) -> None:
        # A server should learn of a misspelt target when it starts.
        declare([], target)
        self.target = target
        # These are not the module's, since a server may be mounted in another that has middleware of its own.
        self._is_in_call = ContextVar("is_in_call", default=False)
        self._listings: ContextVar[list[Sequence[Tool]] | None] = ContextVar("listings", default=None)

    async def on_list_tools(
        self, context: MiddlewareContext[ListToolsRequest], call_next: CallNext[ListToolsRequest, Sequence[Tool]]
    ) -> Sequence[Tool]:
        tools = await call_next(context)
        if (listings := self._listings.get()) is not None:
            listings.append(tools)
        listed = []
        for entry in self._entries(tools):
            if reason := entry.why_unusable():
                _log.log(logging.ERROR if listings is None else logging.DEBUG, "%s", reason)
                continue
            tool = entry.alone()[entry.tool.name]
            schema = {**tool.schema, "type": "object"}
            update = {"name": tool.declared_name, "description": tool.description or None, "parameters": schema}
            listed.append(entry.tool.model_copy(update=update))
        return listed

    async def on_call_tool(
        self, context: MiddlewareContext[CallToolRequestParams], call_next: CallNext[CallToolRequestParams, ToolResult]
    ) -> ToolResult:
        # A tool that calls another writes the author's shape, and so does whoever calls one that was never listed.
        entry = None if self._is_in_call.get() else await self._find(context)
        if entry is None:
            return await call_next(context)
        if reason := entry.why_unusable():
            raise ToolError(reason)
        tools, name, arguments = entry.alone(), context.message.name, context.message.arguments or {}
        try:
            decoded = tools.decode(name, arguments)
        except InvalidCall as error:
            raise ToolError(str(error)) from error
        message = context.message.model_copy(update={"name": decoded.name, "arguments": decoded.value})
        token = self._is_in_call.set(True)
        try:
            return await call_next(context.copy(message=message))
        except ValidationError as error:
            if not isinstance(error.__cause__, pydantic.ValidationError):
                raise
            raise ToolError(str(tools.refuse(name, arguments, error.__cause__))) from error
        finally:
            self._is_in_call.reset(token)

    async def _find(self, context: MiddlewareContext[CallToolRequestParams]) -> _Entry | None:
        """Lists the tools as this caller would see them now, since they may differ by caller and over time."""
        assert context.fastmcp_context is not None
        server = context.fastmcp_context.fastmcp
        listings: list[Sequence[Tool]] = []
        token = self._listings.set(listings)
        try:
            await server.list_tools()
        finally:
            self._listings.reset(token)
        # There is no listing if a cache before this middleware has answered.
        tools = listings[-1] if listings else await server.list_tools(run_middleware=False)
        meta: Mapping[str, Any] = context.message.meta or {}
        version = meta.get("fastmcp", {}).get("version")
        named = [entry for entry in self._entries(tools) if entry.answers_to(context.message.name)]
        return max(named, key=lambda it: (it.tool.version == version, version_sort_key(it.tool)), default=None)

    def _entries(self, tools: Sequence[Tool]) -> list[_Entry]:
        # Versions of a tool share its name, so each version has a set of its own.
        sets = {
            version: declare([_definition(it) for it in tools if it.version == version], self.target, isolate=True)
            for version in {tool.version for tool in tools}
        }
        return [_Entry(tool, sets[tool.version]) for tool in tools]


def _definition(tool: Tool) -> Definition:
    writer: Writer = "function" if isinstance(tool, FunctionTool) else "schema"
    hints = tool.annotations
    read_only, destructive = (hints.read_only_hint, hints.destructive_hint) if hints else (None, None)
    return Definition(tool.name, tool.description, tool.parameters, writer, read_only, destructive)
