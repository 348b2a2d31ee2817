"""pydantic's last word on a call."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from . import _native
from ._errors import InvalidCall

Refuse = Callable[[object], InvalidCall]
"""Makes feedback of `problems`."""

_MOST_PROBLEMS = 20


def validate(adapter: TypeAdapter[Any], text: bytes, refuse: Refuse, by_name: bool | None = None) -> Any:
    try:
        return adapter.validate_json(text, by_name=by_name)
    except ValidationError as error:
        # pydantic's message quotes the input, in which there may be bound values.
        raise refuse(problems(error, _native.loads(text.decode()))) from None


def problems(error: ValidationError, value: object) -> list[dict[str, object]]:
    """What pydantic has found in `value`, each with its path."""
    found = error.errors(include_url=False, include_context=False)[:_MOST_PROBLEMS]
    pairs = ((_path(each["loc"], value, each["input"], each["type"] == "missing"), each["msg"]) for each in found)
    return [
        {"path": path, "message": message.removeprefix("Value error, ").removeprefix("Assertion failed, ")}
        for path, message in dict.fromkeys(pairs)
    ]


def _path(location: Sequence[int | str], root: object, found: object, is_missing: bool) -> tuple[int | str, ...]:
    """The steps of `location` that lead into `root`. The others name a union's branch, or say `[key]`."""
    if is_missing and location:
        return (*_path(location[:-1], root, found, False), location[-1])
    reached: dict[tuple[int | str, ...], Any] = {(): root}
    for step in location:
        for path, value in list(reached.items()):
            if isinstance(value, dict) and str(step) in value:
                reached[(*path, str(step))] = value[str(step)]
            elif isinstance(value, list) and isinstance(step, int) and step < len(value):
                reached[(*path, step)] = value[step]
    # A branch's tag can be a key too, so the value that was refused decides.
    return max(reached, key=lambda path: (reached[path] == found, len(path)))
