"""The package's exceptions."""

from collections.abc import Mapping, Sequence
from typing import Any

from ._records import Note, Problem, note


class Error(Exception):
    """The base of toolform's exceptions."""


class CompileError(Error):
    """Tools cannot be used, or were asked for and do not exist."""

    def __init__(self, message: str, errors: Sequence[Note] = ()) -> None:
        super().__init__(message)
        self.errors = list(errors)
        """One for each such tool."""


class InvalidCall(Error):
    """A call must not run, or a result or an answer is refused. The message is feedback for the model."""

    def __init__(self, message: str, kind: str = "invalid", problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        """Such as `invalid`, `syntax`, `cut-off`, `refused` or `unknown-tool`.

        With `binding`, the fault is the application's: the message says no more than that, and `problems` say why.
        """
        self.problems = list(problems)
        if kind == "binding":
            # A traceback shows notes, and `str` does not.
            self.__notes__ = [f"with the bound values, {problem.message}" for problem in problems]


class ResponseError(Error):
    """A response holds no turn of the model's."""

    def __init__(self, message: str, kind: str = "unreadable", code: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        """`provider` if the provider reported an error, `pending` if it is not done yet, or else `unreadable`."""
        self.code = code
        """The provider's name or number for its error."""


class ToolError(Error):
    """Raise it in a handler to fail the call with a message that the model may read."""


def from_native(error: Mapping[str, Any]) -> Exception:
    match error["error"]:
        case "compile":
            return CompileError(error["message"], [note(each["name"], each) for each in error["errors"]])
        case "invalid":
            return invalid(error)
        case "response":
            return ResponseError(error["message"], error["kind"], error["code"])
        case _:
            return ValueError(error["message"])


def invalid(error: Mapping[str, Any]) -> InvalidCall:
    return InvalidCall(error["message"], error["kind"], [Problem(**each) for each in error["problems"]])


def unusable(tool: str, reason: str) -> CompileError:
    """The error for a tool that has no JSON Schema."""
    subject = f'"{tool}"' if tool else "a tool"
    return CompileError(
        f"{subject} cannot be used: {reason}", [Note(tool, "invalid-tool", "error", "tool", "", reason)]
    )


def unbound(problems: Sequence[Problem] = ()) -> InvalidCall:
    """The error for a call that fails through no fault of the model's."""
    return InvalidCall("The call could not run, for a reason that lies with the application.", "binding", problems)
