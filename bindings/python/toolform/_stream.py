"""A response while it streams."""

from __future__ import annotations

from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._calls import Calls

if TYPE_CHECKING:
    from ._tools import Tools


class TextEvent(NamedTuple):
    """More of the model's text, or of its reasoning."""

    type: Literal["text", "reasoning"]
    text: str


class CallEvent(NamedTuple):
    """A call has started, has more arguments, is finished, or is withdrawn and not yours to run."""

    type: Literal["started", "arguments", "finished", "withdrawn"]
    call: int
    """The call's number, from 0. `Stream.partial` takes it."""
    name: str


class Stream:
    """Reads a streamed response. Show its events, with `for` or `async for`, and run the calls that `finish` gives."""

    def __init__(self, tools: Tools, native: _native.Stream, source: Iterable[object] | AsyncIterable[object]) -> None:
        if isinstance(source, str | bytes | Mapping):
            raise TypeError(
                "this is not a stream; pass a whole response to `calls`, and boto3's `response['stream']` here"
            )
        self._tools = tools
        self._native = native
        self._source = source
        self._pieces: Iterator[object] | AsyncIterator[object] | None = None
        self._events: deque[TextEvent | CallEvent] = deque()
        self._shown: dict[int, Any] = {}
        self._calls: Calls | None = None

    def push(self, piece: object) -> list[TextEvent | CallEvent]:
        """Takes an SDK's event, or text or bytes that are split anywhere, where there is no source to iterate.

        Raises:
            ResponseError: If the provider sent an error, or the stream is not of the target's API.
        """
        if isinstance(piece, str):
            piece = piece.encode()
        elif isinstance(piece, bytearray | memoryview):
            piece = bytes(piece)
        elif type(piece).__module__.startswith("openai.lib.streaming.chat"):
            # Its helper wraps each chunk, and adds events that repeat them.
            if (piece := getattr(piece, "chunk", None)) is None:
                return []
        elif hasattr(piece, "snapshot") and hasattr(piece, "model_copy"):
            # Other helpers add all the text so far to each event, and reading that would take quadratic time.
            piece = piece.model_copy(update={"snapshot": None})
        return [TextEvent(*event) if len(event) == 2 else CallEvent(*event) for event in self._native.push(piece)]

    def partial(self, call: int) -> Any:
        """What has come of a call's arguments, in the author's shape, or `None` if nothing has or the stream is finished.

        It is for display: nothing is validated, and a string may be half written. It is cheap enough to ask after
        every event: past 4 KiB it lags by under a hundredth, and you get the same object until there is news.
        """
        self._shown[call] = self._native.partial(call, self._shown.get(call))
        return self._shown[call]

    def __iter__(self) -> Iterator[TextEvent | CallEvent]:
        if self._pieces is None and isinstance(self._source, Iterable):
            self._pieces = iter(self._source)
        if not isinstance(self._pieces, Iterator):
            raise TypeError("the source is async; use `async for`, or `await stream.afinish()`")
        yield from self._take_events()
        for piece in self._pieces:
            self._events += self.push(piece)
            yield from self._take_events()

    async def __aiter__(self) -> AsyncIterator[TextEvent | CallEvent]:
        if self._pieces is None and isinstance(self._source, AsyncIterable):
            self._pieces = aiter(self._source)
        if not isinstance(self._pieces, AsyncIterator):
            for event in self:
                yield event
            return
        for event in self._take_events():
            yield event
        async for piece in self._pieces:
            self._events += self.push(piece)
            for event in self._take_events():
                yield event
        self._pieces = iter(())

    def _take_events(self) -> Iterator[TextEvent | CallEvent]:
        # They wait in a queue, so that a loop which breaks loses none.
        while self._events:
            yield self._events.popleft()

    def finish(self) -> Calls:
        """Reads the rest of the source, and gives all the calls. One that was left unfinished has an `error`."""
        deque(self, maxlen=0)
        return self._finish()

    async def afinish(self) -> Calls:
        """The same for an async source."""
        async for _ in self:
            pass
        return self._finish()

    def _finish(self) -> Calls:
        if self._calls is None:
            self._calls = Calls(self._tools, self._native.finish())
        return self._calls
