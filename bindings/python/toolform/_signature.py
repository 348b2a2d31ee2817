"""A function's parameters, with their annotations resolved."""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Annotated, Any, get_args, get_origin

from typing_extensions import get_type_hints

from ._definition import Hidden
from ._schema import is_union, readable


class Signature:
    """What a function, a method, a `partial` or a callable object says of itself."""

    def __init__(self, function: Callable[..., object]) -> None:
        inner: Any = function
        # What a `partial` has given is the application's, and may be a secret.
        given: set[str] = set()
        while isinstance(inner := inspect.unwrap(inner), partial):
            given.update(inner.keywords)
            inner = inner.func
        self.name: str = getattr(function, "__name__", None) or getattr(inner, "__name__", type(inner).__name__)
        # A `partial` has its class's docstring, and `wraps` copies that.
        own = function.__doc__ if inspect.isroutine(function) and function.__doc__ != partial.__doc__ else None
        self.doc = inspect.cleandoc(own) if own else inspect.getdoc(inner)
        if not self.doc and not inspect.isroutine(inner):
            self.doc = inspect.getdoc(inner.__call__)
        code = inner if inspect.isroutine(inner) or isinstance(inner, type) else inspect.unwrap(inner.__call__)
        self.is_generator = inspect.isgeneratorfunction(code) or inspect.isasyncgenfunction(code)
        module = sys.modules.get(getattr(code, "__module__", ""))
        self._globals: dict[str, Any] = getattr(code, "__globals__", None) or getattr(module, "__dict__", {})
        self._function, self.given = function, given

    def parameters(self) -> list[inspect.Parameter]:
        return [each for each in inspect.signature(self._function).parameters.values() if each.name not in self.given]

    def returns(self) -> Any:
        return self.resolve(inspect.signature(self._function).return_annotation)

    def resolve(self, annotation: object) -> Any:
        """One annotation at a time, so that an error can name its parameter."""
        if annotation is inspect.Parameter.empty:
            return Any
        holder = SimpleNamespace(__annotations__={"it": annotation})
        return readable(get_type_hints(holder, self._globals, include_extras=True)["it"], self._globals)


def metadata(annotation: object) -> list[object]:
    """What `Annotated` says of a parameter as a whole, as in `Annotated[int, ...] | None` too."""
    if type(annotation).__name__ == "TypeAliasType":
        # Only one step, since an alias may be recursive.
        value = annotation.__value__  # type: ignore[attr-defined]
        return list(get_args(value)[1:]) if get_origin(value) is Annotated else []
    if is_union(annotation):
        return [each for branch in get_args(annotation) for each in metadata(branch)]
    if get_origin(annotation) is Annotated:
        inner, *own = get_args(annotation)
        return metadata(inner) + own
    return []


def is_hidden(annotation: object) -> bool:
    return any(each is Hidden or isinstance(each, Hidden) for each in metadata(annotation))
