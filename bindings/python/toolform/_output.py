"""What a tool returns, and the reply that is made of it."""

from __future__ import annotations

import binascii
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from . import _native
from ._errors import invalid


class Image(NamedTuple):
    """A picture in a result."""

    data: bytes
    media_type: str
    """Such as `image/png`."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> NoReturn:
        raise TypeError("an `Image` is no data; return it alone, or as a piece of an `Output`")


class Output:
    """A result in several pieces: each string is text, each `Image` a picture, and anything else is data."""

    def __init__(self, *pieces: object) -> None:
        self.pieces = pieces

    def __repr__(self) -> str:
        return f"Output({', '.join(map(repr, self.pieces))})"


class Reply:
    """The result of a `Call` or of a `Foreign` item, checked and ready for `Tools.messages` or `Turn.extend`."""

    def __init__(self, native: _native.Reply, error: BaseException | None = None) -> None:
        self._native = native
        described = native.describe(False)
        self.id: str = described["id"]
        """The id of the call that it answers."""
        self.is_error: bool = described["is_error"]
        """Whether it tells the model of a failure."""
        self.error: BaseException | None = error
        """The handler's exception, or the `InvalidCall` for a call or a result that was refused."""
        if described["error"] is not None:
            self.error = invalid(described["error"])
            self.error.__cause__ = error

    @property
    def content(self) -> list[Any]:
        """What the model is shown, piece by piece: text, data and `Image`s."""
        return [_from_wire(piece) for piece in self._native.describe(True)["content"]]

    def __repr__(self) -> str:
        return f"<Reply to {self.id}{', an error' if self.is_error else ''}: {self.content!r}>"


class Misfit(Exception):
    """A result is not of its declared type. The message has paths and no values."""


def reply(item: _native.Item, result: object, dump: Callable[[object], object] | None = None) -> Reply:
    """Answers `item`. `dump` makes JSON's types of data whose type is declared."""
    try:
        return Reply(item.reply(_to_wire(result, dump)))
    except Misfit as error:
        return Reply(item.reply({"withheld": str(error)}), error.__cause__)
    except Exception as error:
        # An exception's own words may quote the result.
        return Reply(item.reply({"withheld": "it cannot be written as the JSON that is expected"}), error)


def _to_wire(result: object, dump: Callable[[object], object] | None) -> dict[str, object]:
    # MCP's SDK and FastMCP each have a class of this name, and neither may be installed.
    if type(result).__name__ == "CallToolResult":
        return {"mcp": result}

    def piece(value: object) -> dict[str, object]:
        if isinstance(value, Image):
            data = binascii.b2a_base64(value.data, newline=False).decode()
            return {"image": {"media_type": value.media_type, "data": data}}
        if isinstance(value, str) and isinstance(result, Output):
            return {"text": value}
        return {"data": _native.Json.of_result(dump(value) if dump else value)}

    return {"content": [piece(each) for each in (result.pieces if isinstance(result, Output) else [result])]}


def _from_wire(piece: dict[str, Any]) -> Any:
    ((kind, value),) = piece.items()
    return Image(binascii.a2b_base64(value["data"]), value["media_type"]) if kind == "image" else value
