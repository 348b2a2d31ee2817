"""One request's tools."""

from __future__ import annotations

import binascii
import copy
from collections.abc import AsyncIterable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._call import Call
from ._calls import Calls
from ._definition import HIDDEN_MARK, listed
from ._errors import InvalidCall
from ._output import Reply
from ._records import CompiledTool, Note, compiled_tool, note
from ._sources import NO_ORIGIN, Origin, Sources, Target, names, target_request
from ._stream import Stream
from ._turn import Turn

if TYPE_CHECKING:
    from pydantic import ValidationError

Choice = Literal["auto", "validated", "none", "required"]


def compile(
    tools: Iterable[object] | object,
    target: Target,
    *,
    answer: object = None,
    hide: Iterable[str] = (),
    only: Iterable[str] | None = None,
    without: Iterable[str] = (),
    strict_first: Iterable[str] = (),
    isolate: bool = False,
    repair: bool = True,
    assert_formats: bool = True,
    unroll: int = 2,
    cache_point: bool = False,
) -> Tools:
    """Prepares tools for a target.

    Args:
        tools: Functions, pydantic models, dataclasses, `TypedDict`s, dicts or SDK objects in MCP's form or any
            provider's, the `pathlib.Path`s of tools files, and `Tool`s that wrap any of these.
        target: A name such as `"anthropic-strict"`, or the `pathlib.Path` of a target file.
        answer: A type or a JSON Schema that the model's final answer must fit.
        hide: Parameters to hide, besides those that are marked `Hidden`.
        only: The tools to keep, by name. `*` and `?` are wildcards.
        without: The tools to leave out.
        strict_first: The tools that first get a request's budgets for strict mode.
        isolate: Leave out the tools that cannot be used, and list them in `Tools.left_out`.
        repair: Mend a call that would otherwise fail, where only one reading is left.
        assert_formats: Assert `format` in JSON Schema tools. In functions and classes, pydantic does that.
        unroll: How often recursion is written out where the target has none, from 0 to 2.
        cache_point: End the tools with a cache point, on Anthropic and Bedrock.

    Raises:
        CompileError: If a tool cannot be used, or a name is of no tool.
        ValueError: If there is no such target.
    """
    options = {
        "hide": names(hide),
        "only": None if only is None else names(only),
        "without": names(without),
        "strict_first": names(strict_first),
        "isolate": isolate,
        "repair": repair,
        "assert_formats": assert_formats,
        "unroll": unroll,
        "cache_point": cache_point,
    }
    items = listed(tools)
    plain = _native.PlainTools.of(items, HIDDEN_MARK)
    sources = Sources(items if plain is None else [], answer, options)
    if not isolate:
        sources.require_usable()
    return Tools(_native.Tools(sources.request, plain, target_request(target)), sources)


class Tools:
    """Tools that are ready for one target. Get them from `compile`. They never change, and threads can share them.

    Iterating gives each `CompiledTool`, and indexing gives one by its name.
    """

    def __init__(self, native: _native.Tools, sources: Sources) -> None:
        self._sources = sources
        self._bound: dict[str, object] = {}
        described = native.describe()
        self._origins: dict[str, Origin] = {}
        self._bound_in_json: set[str] = set()
        for name, source, hidden in described["tools"]:
            origin = self._origins[name] = NO_ORIGIN if source is None else sources.origins[source]
            if hidden and not (origin.typed and origin.typed.takes_objects):
                self._bound_in_json.update(hidden)
        self._typed = {name: origin.typed for name, origin in self._origins.items() if origin.typed} or None
        self._adopt(native)
        self.target: str = described["target"]
        """The target's name."""
        self.left_out: list[Note] = [
            *(each for error in sources.unusable for each in error.errors),
            *(note(each["name"], each) for each in described["left_out"]),
        ]
        """What is not declared, and why: unusable tools under `isolate`, and other providers' built-in tools."""

    def _adopt(self, native: _native.Tools) -> None:
        self._native = native
        if not self._typed:
            # Python then has nothing to add, and its frame would take a tenth of a small call's time.
            vars(self)["decode"] = native.decode

    @cached_property
    def _names(self) -> dict[str, None]:
        return dict.fromkeys(self._native.names())

    @property
    def declarations(self) -> list[Any]:
        """The request's `tools`. For Bedrock, that is `toolConfig["tools"]`."""
        return self._native.declarations()

    @property
    def answer(self) -> CompiledTool:
        """The structured `answer` as it is declared, for a framework that writes the request's fields itself."""
        return compiled_tool(self._native.describe_tool(None))

    @property
    def response_format(self) -> dict[str, Any]:
        """The request's fields that ask for the structured `answer`."""
        return self._native.response_format()

    def tool_choice(self, mode: Choice = "required", *, tool: str | None = None) -> Any:
        """The request's `tool_choice` (Gemini: `tool_config`; Bedrock: `toolConfig["toolChoice"]`).

        With `tool`, the model must call the tool that its author calls so. On Gemini's Interactions, the
        choice goes into `generation_config`.
        """
        return self._native.tool_choice(mode, tool, False)

    def one_call_at_a_time(self, mode: Choice | None = None, *, tool: str | None = None) -> dict[str, Any]:
        """The request's fields that make a `tool_choice`, by default `auto`, and ask for at most one call."""
        fields: dict[str, Any] = self._native.tool_choice(mode or ("required" if tool else "auto"), tool, True)
        return fields

    def select(self, tools: Iterable[str]) -> Tools:
        """Only these tools, for one request. It is quick, and changes no declared name.

        Decode a response with the selection that its request declared.

        Raises:
            CompileError: If a name is not among these tools.
        """
        selection = Tools(self._native.select(names(tools)), self._sources)
        return selection.bind(**self._bound) if self._bound else selection

    def bind(self, /, **values: object) -> Tools:
        """The same tools, whose calls get these values for their hidden parameters. It is quick."""
        bound = copy.copy(self)
        bound._adopt(self._native.bind(self._json_bindings(values)))
        bound._bound = {**self._bound, **values}
        return bound

    def _json_bindings(self, values: Mapping[str, object]) -> dict[str, object]:
        """Those of `values` that go into some tool's JSON. A function's hidden parameters may be any objects."""
        if strays := values.keys() - self._sources.hidden:
            raise ValueError(f"no parameter is hidden under the name {', '.join(sorted(strays))}")
        return {name: value for name, value in values.items() if name in self._bound_in_json}

    def decode(self, name: str, arguments: str | bytes | Mapping[str, Any]) -> _native.Decoded:
        """Decodes one call, from the name and the arguments that the model wrote.

        Raises:
            InvalidCall: If the call must not run. Its message is feedback for the model.
        """
        decoded = self._native.decode(name, arguments, self._typed)
        if self._typed and (typed := self._typed.get(decoded.name)):
            refuse = partial(self._native.refuse, name, arguments)
            return decoded._with_value(typed.load(decoded.value, self._bound, refuse))
        return decoded

    def decode_answer(self, text: str) -> _native.Decoded:
        """Decodes the text of a structured answer.

        Raises:
            InvalidCall: If it does not fit.
        """
        typed = self._sources.answer
        decoded = self._native.decode(None, text, [typed.name] if typed else None)
        if typed:
            return decoded._with_value(typed.load(decoded.value, {}, partial(self._native.refuse, None, text)))
        return decoded

    def refuse(
        self, name: str | None, arguments: str | bytes | Mapping[str, Any], error: ValidationError
    ) -> InvalidCall:
        """The feedback where your own pydantic model refuses what `decode` gave for this name and these arguments.

        Its paths are in the shape that the model wrote. With no name, it is about what `decode_answer` gave.
        """
        from ._validation import problems

        return self._native.refuse(name, arguments, problems(error, self._native.decode(name, arguments, None).value))

    def encode(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """What a model would write for these JSON arguments of the tool that its author calls `name`."""
        return self._native.encode(name, arguments)

    def calls(self, response: object) -> Calls:
        """The calls in a response: an SDK's object, a dict, or the text or bytes of a body or of a whole stream.

        A bad call raises nothing here. It is in its place, with its `error`.

        Raises:
            ResponseError: If the provider reported an error, or this is not a response of the target's API.
        """
        if hasattr(type(response), "__next__") or hasattr(type(response), "__aiter__"):
            raise TypeError("this is a stream; pass it to `stream`")
        return Calls(self, self._native.calls(response))

    def call(self, id: str, name: str, arguments: str | bytes | Mapping[str, Any]) -> Call:
        """One call, from its id and what the model wrote. This suits a server, or a framework."""
        item = self._native.call(id, name, arguments)
        return Call(self, item, item.describe())

    def stream(self, source: Iterable[object] | AsyncIterable[object] = ()) -> Stream:
        """Follows a streamed response: an SDK's events, or chunks of its text or bytes."""
        return Stream(self, self._native.stream(), source)

    def resume(self, turn: Turn) -> Calls:
        """The calls of a saved turn that have no result yet. They are validated again, with no repair."""
        return Calls(self, self._native.resume(turn._native))

    def user_message(self, text: str) -> Any:
        """A message of text from the user, in the target's spelling."""
        return self._native.user_message(text)

    def messages(self, replies: Iterable[Reply]) -> list[Any]:
        """The model's turn and then its results, to append to the request's `messages`, `input` or `contents`.

        The turn is found through its replies. It may have none, as when it is paused, so a loop should `render`.
        """
        return _with_blobs(self._native.messages([reply._native for reply in replies]))

    def render(self, turn: Turn) -> list[Any]:
        """The messages for a turn, which may have come from another target. A call with no reply gets an error."""
        return _with_blobs(self._native.render(turn._native))

    def __getitem__(self, name: str) -> CompiledTool:
        if name not in self._names:
            raise KeyError(name)
        return compiled_tool(self._native.describe_tool(name))

    def __iter__(self) -> Iterator[CompiledTool]:
        return (self[name] for name in self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<Tools for {self.target}: {', '.join(self._names)}>"


def _with_blobs(rendered: dict[str, Any]) -> list[Any]:
    messages: list[Any] = rendered["messages"]
    for *path, last in rendered["blobs"]:
        holder: Any = messages
        for step in path:
            holder = holder[step]
        holder[last] = binascii.a2b_base64(holder[last])
    return messages
