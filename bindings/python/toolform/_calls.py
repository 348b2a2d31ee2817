"""All that one response holds."""

from __future__ import annotations

import copy
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

from . import _native
from ._call import Call, Foreign
from ._output import Reply
from ._records import Usage
from ._turn import Turn

if TYPE_CHECKING:
    from ._tools import Tools

Stop = Literal["finished", "paused", "cut-off", "refused", "malformed"]


class _Described(NamedTuple):
    text: str
    stop: Stop
    reason: str | None
    usage: dict[str, int] | None
    response_id: str | None


class Calls(Sequence[Call]):
    """The calls in one response, in the model's order. To end a loop, ask `is_final`, and not whether it is empty."""

    def __init__(self, tools: Tools, native: _native.Calls) -> None:
        self._tools = tools
        self._native = native
        self._calls: list[Call] = []
        self.foreign: list[Foreign] = []
        """The items that wait for the client and are not calls of the set's tools."""
        for item in native.take_items():
            described = item.describe()
            if "kind" in described:
                self.foreign.append(Foreign(item, described))
            else:
                self._calls.append(Call(tools, item, described))

    @cached_property
    def _described(self) -> _Described:
        return _Described(**self._native.describe())

    @property
    def text(self) -> str:
        """What the model said beside its calls, without its thoughts."""
        return self._described.text

    @property
    def stop(self) -> Stop:
        """Why the model stopped."""
        return self._described.stop

    @property
    def reason(self) -> str | None:
        """The model's or the provider's words, if the turn was refused or malformed."""
        return self._described.reason

    @property
    def usage(self) -> Usage | None:
        """The tokens that the response cost, if it says."""
        return Usage(**self._described.usage) if self._described.usage else None

    @property
    def response_id(self) -> str | None:
        """The response's own id, if it has one."""
        return self._described.response_id

    def is_final(self) -> bool:
        """Whether this is the model's final answer: the turn is finished, and nothing in it waits.

        Raises:
            InvalidCall: If the turn was cut off or refused without a call, and so leaves nothing to go on with.
        """
        return self._native.is_final()

    def answer(self) -> Any:
        """The model's text as the structured `answer` that the tools were compiled with.

        Raises:
            InvalidCall: If the model refused, was cut off, wrote something invalid, or is not done yet.
        """
        return self._tools.decode_answer(self._native.answer_text()).value

    def turn(self, replies: Iterable[Reply] = ()) -> Turn:
        """The turn with these replies, to render or to save."""
        turn = Turn(self._native.turn())
        turn.extend(replies)
        return turn

    def bind(self, /, **values: object) -> Calls:
        """The same calls, with these values for hidden parameters."""
        bound, in_json = copy.copy(self), self._tools._json_bindings(values)
        bound._tools = self._tools.bind(**values)
        bound._calls = [call._rebound(bound._tools, in_json) for call in self._calls]
        return bound

    def run(
        self,
        *,
        bind: Mapping[str, object] | None = None,
        approve: Callable[[Call], bool | str | None] | None = None,
        fallback: Callable[[Call], object] | None = None,
    ) -> list[Reply]:
        """Runs the valid calls one after the other, and rejects the others. The replies are in the calls' order.

        A handler's exception fails its own call, is logged, and is that reply's `error`. The model reads its message
        only if it is a `ToolError`.

        Args:
            bind: Values for hidden parameters.
            approve: Is asked about each valid call before any runs. Only `True` lets it run. `False` or a reason
                rejects it, and `None` leaves it without a reply, to be `Tools.resume`d later.
            fallback: Runs the calls of tools that have no handler, such as an MCP server's.
        """
        from ._run import run

        return run(self.bind(**bind) if bind else self, approve, fallback)

    async def arun(
        self,
        *,
        bind: Mapping[str, object] | None = None,
        approve: Callable[[Call], Awaitable[bool | str | None] | bool | str | None] | None = None,
        fallback: Callable[[Call], object] | None = None,
        in_order: bool = False,
    ) -> list[Reply]:
        """The same as `run` under asyncio. The calls run concurrently, unless `in_order`, and plain functions in threads."""
        from ._run import arun

        return await arun(self.bind(**bind) if bind else self, approve, fallback, in_order)

    @overload
    def __getitem__(self, index: int) -> Call: ...
    @overload
    def __getitem__(self, index: slice) -> list[Call]: ...
    def __getitem__(self, index: int | slice) -> Call | list[Call]:
        return self._calls[index]

    def __iter__(self) -> Iterator[Call]:
        return iter(self._calls)

    def __len__(self) -> int:
        return len(self._calls)

    def __repr__(self) -> str:
        return f"<Calls, {self.stop}: {self._calls!r}>"
