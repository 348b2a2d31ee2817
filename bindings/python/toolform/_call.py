"""What waits for a reply: a call of one of the set's tools, or a foreign item."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _native, _records
from ._errors import InvalidCall, invalid, unbound
from ._output import Reply, reply
from ._records import CompiledTool, Misspelling, Repair
from ._sources import NO_ORIGIN

if TYPE_CHECKING:
    from ._tools import Tools


class _Item:
    def __init__(self, native: _native.Item, described: dict[str, Any]) -> None:
        self._native = native
        self._described = described
        self._error = invalid(error) if (error := described.get("error")) else None
        self.id: str = described["id"]
        """The id that the result quotes."""
        self.name: str = described["name"]
        """The tool's name in the set, or what the model wrote if there is no such tool."""

    @property
    def error(self) -> InvalidCall | None:
        """Why it must not be acted on, if it must not. `reject()` sends that as feedback."""
        return self._error

    def reject(self, reason: str | BaseException | None = None) -> Reply:
        """Answers with an error, which the model reads: `reason`, or else its own `error`, or that it was declined."""
        reason = reason or self.error or "The call was declined, and did not run."
        # Half of a surrogate pair, as in a file's name, is no reason to lose the message.
        message = str(reason).encode(errors="replace").decode()
        return Reply(self._native.reply({"error": message}), None if isinstance(reason, str) else reason)


class Call(_Item):
    """One call of a model's, good or bad. Each needs a `reply`, or to be `reject`ed."""

    def __init__(self, tools: Tools, native: _native.Item, described: dict[str, Any]) -> None:
        super().__init__(native, described)
        self._tools = tools
        self._origin = NO_ORIGIN if "is_unknown" in described else tools._origins.get(self.name, NO_ORIGIN)
        self._is_loaded = self._error is not None
        self._arguments: Any = None

    @property
    def original_name(self) -> str:
        """The tool's name without its prefix, which is what its server knows it by."""
        return str(self._described.get("original_name", self.name))

    @property
    def prefix(self) -> str | None:
        """The prefix that the tool was given, if any."""
        prefix: str | None = self._described.get("prefix")
        return prefix

    @property
    def tool(self) -> CompiledTool | None:
        """The tool that was called, if there is such a one."""
        return None if "is_unknown" in self._described else self._tools[self.name]

    @property
    def repairs(self) -> list[Repair]:
        """What was mended in the call."""
        return _records.repairs(self._described)

    @property
    def misspellings(self) -> list[Misspelling]:
        """Keys that were passed on, but that look like slips."""
        return _records.misspellings(self._described)

    @property
    def error(self) -> InvalidCall | None:
        """Why it must not run, if it must not. `reject()` sends that as feedback."""
        if not self._is_loaded:
            try:
                self._arguments = self._load()
            except InvalidCall as error:
                self._error = error
            except Exception as error:
                # A validator of the author's has a bug, and that fails only this call.
                self._error = unbound()
                self._error.__cause__ = error
            self._is_loaded = True
        return self._error

    @property
    def arguments(self) -> Any:
        """The validated arguments with the bound ones: an instance of the tool's class, or else a dict.

        Raises:
            InvalidCall: The call's `error`, if it has one.
        """
        if error := self.error:
            raise error
        return self._arguments

    @property
    def json(self) -> Any:
        """The arguments as plain JSON in the author's shape, say to show for approval. Nothing hidden is among them.

        Raises:
            InvalidCall: If the schema refuses the call.
        """
        return self._native.json()

    def _load(self) -> Any:
        typed = self._origin.typed
        value = self._native.arguments(typed is not None)
        return value if typed is None else typed.load(value, self._tools._bound, self._native.refuse)

    def bind(self, /, **values: object) -> Call:
        """The same call, with these values for hidden parameters."""
        return self._rebound(self._tools.bind(**values), self._tools._json_bindings(values))

    def _rebound(self, tools: Tools, in_json: dict[str, object]) -> Call:
        native = self._native.bind(in_json) if in_json else self._native
        return Call(tools, native, native.describe())

    def _handler(self) -> Callable[[], object] | None:
        """What runs the call, if its tool has anything for that."""
        typed, handler = self._origin
        if handler is not None:
            return partial(handler, self.arguments)
        return typed.handler(self.arguments) if typed else None

    def reply(self, result: object = None) -> Reply:
        """Answers with the tool's result: text, data, an `Image`, an `Output`, or an MCP server's `CallToolResult`.

        One that fails the output schema becomes an error result, and never reaches the model.
        """
        typed = self._origin.typed
        return reply(self._native, result, typed.dump if typed else None)

    def __repr__(self) -> str:
        error = self._described.get("error")
        return f"<Call {self.id} of {self.name}: {error['message'] if error else self.json!r}>"


class Foreign(_Item):
    """An item that waits for the client and is no call of the set's tools, such as a shell call.

    Nothing in it is validated. One that gets no reply is declined when its turn is rendered.
    """

    @property
    def kind(self) -> str:
        """The item's `type` in its API, such as `custom_tool_call` or `mcp_approval_request`."""
        return str(self._described["kind"])

    @property
    def item(self) -> dict[str, Any]:
        """The item as its API sent it.

        Raises:
            InvalidCall: Its `error`, if it was cut off or its turn ended badly.
        """
        if self._error is not None:
            raise self._error
        return dict(self._described["item"])

    def reply(self, result: object) -> Reply:
        """Answers it. Where the answer is an item with fields of its own, a dict gives those: `{"approve": True}`."""
        return reply(self._native, result)

    def __repr__(self) -> str:
        return f"<Foreign {self.id}: {self.kind}>"
