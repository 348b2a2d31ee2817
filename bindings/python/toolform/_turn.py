"""A turn as it is kept."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from . import _native
from ._output import Reply


class Turn:
    """One turn of the model's: its text, its calls in the author's shape, and their results.

    It can be saved, and `Tools.render` writes it for any target. It never holds a bound value.
    """

    def __init__(self, native: _native.Turn) -> None:
        self._native = native

    @classmethod
    def from_json(cls, text: str) -> Turn:
        """Opens a turn that any of toolform's languages has saved."""
        return cls(_native.Turn(text))

    def to_json(self) -> str:
        """The turn, to save."""
        return self._native.to_json()

    @property
    def text(self) -> str:
        """What the model said beside its calls, without its thoughts."""
        return self._native.text()

    def extend(self, replies: Iterable[Reply]) -> None:
        """Records results, in any order.

        Raises:
            ValueError: If a call has a result already, or is of another turn. None is then recorded.
        """
        self._native.record([reply._native for reply in replies])

    def __reduce__(self) -> tuple[Callable[[str], Turn], tuple[str]]:
        return Turn.from_json, (self.to_json(),)
