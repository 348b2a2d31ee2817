"""toolform for Google's Agent Development Kit: `App(name=..., root_agent=agent, plugins=[ToolformPlugin()])`.

The session holds each call in the author's shape, which is what confirmations, callbacks and the tools see. What the
model wrote is kept in the event's metadata, and is put back for each request.
"""

import copy
import json
import weakref
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from google.adk.agents import LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.events import Event
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.function_tool import FunctionTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types
from pydantic import TypeAdapter, ValidationError
from typing_extensions import NotRequired

from ._adapter import Definition, declare, is_a, require_finished, unknown_model
from ._errors import InvalidCall
from ._schema import typed_dict
from ._signature import Signature
from ._sources import Target
from ._tools import Tools

__all__ = ["ToolformPlugin"]

_RECORDS = "toolform"
"""The key in `custom_metadata` for what the model wrote."""

# ADK has no way to mark a tool as strict.
_TARGETS = {
    "Gemini": "gemini",
    "AnthropicLlm": "anthropic",
    "OpenAILlm": "openai-chat",
    "OpenAIResponsesLlm": "openai-responses",
}


class ToolformPlugin(BasePlugin):
    """Declares each agent's tools and structured output for its provider, and decodes what the model writes.

    Put it first, since a plugin that replaces a response keeps it from those that follow.

    Args:
        target: A name such as `"gemini"`, or the path of a target file. By default, that of each agent's model.
    """

    def __init__(self, target: Target | None = None) -> None:
        super().__init__("toolform")
        self.target = target
        self._steps: dict[int, _Step] = {}

    async def before_model_callback(self, *, callback_context: CallbackContext, llm_request: LlmRequest) -> None:
        agent = callback_context.get_invocation_context().agent
        model = await agent.canonical_model_async(callback_context) if isinstance(agent, LlmAgent) else agent
        step = _Step(llm_request, self.target or _target(model))
        step.declare(llm_request, callback_context.session.events, is_a(model, "Gemini"))
        # The actions are the one object that a request shares with its responses, and with no other request.
        key = id(callback_context.actions)
        self._steps[key] = step
        weakref.finalize(callback_context.actions, self._steps.pop, key, None)

    async def after_model_callback(self, *, callback_context: CallbackContext, llm_response: LlmResponse) -> None:
        if (step := self._steps.get(id(callback_context.actions))) and not llm_response.partial:
            step.decode(llm_response)

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], tool_context: ToolContext
    ) -> dict[str, Any] | None:
        for event in reversed(tool_context.session.events):
            for call in event.get_function_calls():
                if call.id == tool_context.function_call_id:
                    feedback = _record_of(call, _records([event])).get("feedback")
                    return {"error": feedback} if feedback else None
        return None


class _Step:
    """One request and its responses."""

    def __init__(self, request: LlmRequest, target: Target) -> None:
        groups = [tool for tool in request.config.tools or () if isinstance(tool, types.Tool)]
        self._own = dict(request.tools_dict)
        self._answer = _answer(request.config.response_schema, target)
        functions = [function for group in groups for function in group.function_declarations or ()]
        self._definitions = {it.name: _definition(it, self._own.get(it.name)) for it in functions if it.name}
        self._tools = declare(self._definitions.values(), target)
        self._names: dict[str | None, str] = {tool.name: tool.declared_name for tool in self._tools}

    def declare(self, request: LlmRequest, events: Iterable[Event], is_gemini: bool) -> None:
        config = request.config = request.config.model_copy()
        config.tools = config.tools and [self._declared_group(tool) for tool in config.tools]
        config.tool_config = copy.deepcopy(config.tool_config)
        choice = config.tool_config and config.tool_config.function_calling_config
        if choice and choice.allowed_function_names:
            choice.allowed_function_names = [self._names.get(name, name) for name in choice.allowed_function_names]
        if self._answer is not None:
            # To Gemini, `response_schema` is in OpenAPI's spelling. The other models read no other field.
            schema = self._answer.answer.schema
            config.response_schema, config.response_json_schema = (None, schema) if is_gemini else (schema, None)
        records = _records(events)
        request.contents = [
            content.model_copy(update={"parts": [self._as_written(part, records) for part in content.parts or ()]})
            for content in request.contents
        ]

    def _declared_group(self, tool: Any) -> Any:
        if not isinstance(tool, types.Tool) or not tool.function_declarations:
            return tool
        return tool.model_copy(update={"function_declarations": list(map(self._declared, tool.function_declarations))})

    def _declared(self, function: types.FunctionDeclaration) -> types.FunctionDeclaration:
        tool = self._tools[function.name or ""]
        update = {"name": tool.declared_name, "description": tool.description or None, "parameters": None}
        has_parameters = function.parameters or function.parameters_json_schema
        return function.model_copy(update={**update, "parameters_json_schema": tool.schema if has_parameters else None})

    def _as_written(self, part: types.Part, records: list[Any]) -> types.Part:
        if call := part.function_call:
            written = _record_of(call, records).get("written") or {"name": self._names.get(call.name, call.name)}
            return part.model_copy(update={"function_call": call.model_copy(update=written)})
        if (result := part.function_response) and result.name in self._names:
            renamed = result.model_copy(update={"name": self._names[result.name]})
            return part.model_copy(update={"function_response": renamed})
        if part.text and (written := next((it["written"] for it in records if it.get("text") == part.text), None)):
            return part.model_copy(update=written)
        return part

    def decode(self, response: LlmResponse) -> None:
        parts = (response.content and response.content.parts) or []
        reason = response.finish_reason and response.finish_reason.value
        calls = [part.function_call for part in parts if part.function_call]
        records = [record for call in calls if (record := self._decode_call(call, reason))]
        texts = [part for part in parts if part.text and not part.thought]
        if self._answer is not None and texts and not calls:
            records = _decode_answer(self._answer, texts)
        if records:
            response.custom_metadata = {**(response.custom_metadata or {}), _RECORDS: records}

    def _decode_call(self, call: types.FunctionCall, reason: str | None) -> dict[str, Any] | None:
        """Gives the call the author's shape, or else feedback that keeps it from running."""
        name, arguments, feedback = call.name or "", call.args or {}, None
        call.name = next((own for own, declared in self._names.items() if declared == name), name)
        try:
            require_finished(reason)
            # A name that is not ours may be of a tool that a later callback has added. ADK knows.
            if definition := self._definitions.get(call.name or ""):
                value = self._tools.decode(name, arguments).value
                try:
                    self._validate(definition, value)
                except ValidationError as error:
                    raise self._tools.refuse(name, arguments, error) from error
                call.args = value
        except InvalidCall as error:
            feedback = str(error)
        if not feedback and (call.name, call.args or {}) == (name, arguments):
            return None
        now = {"id": call.id, "name": call.name, "args": copy.deepcopy(call.args or {})}
        return {**now, "written": {"name": name, "args": arguments}, "feedback": feedback}

    def _validate(self, definition: Definition, arguments: object) -> None:
        """Where pydantic refuses a value, ADK logs that and runs the tool with the bare JSON."""
        tool = self._own.get(definition.name)
        if definition.writer == "function" and isinstance(tool, FunctionTool):
            names = tuple(definition.schema.get("properties", ()))
            _parameters(tool.func, names).validate_json(json.dumps(arguments))


def _decode_answer(tools: Tools, parts: list[types.Part]) -> list[dict[str, Any]]:
    written = "".join(part.text or "" for part in parts)
    decoded = tools.decode_answer(written)
    if not (tools.answer.encoded or decoded.repairs):
        return []
    for part in parts:
        part.text = ""
    parts[-1].text = json.dumps(decoded.value, ensure_ascii=False)
    return [{"text": parts[-1].text, "written": {"text": written}}]


def _target(model: object) -> str:
    for class_name, target in _TARGETS.items():
        if is_a(model, class_name):
            return target
    raise unknown_model(model)


def _definition(function: types.FunctionDeclaration, tool: BaseTool | None) -> Definition:
    schema = function.parameters_json_schema
    is_typed = isinstance(tool, FunctionTool) and schema is not None
    schema = schema or (_as_json(function.parameters) if function.parameters else {"type": "object"})
    return Definition(function.name or "", function.description, schema, "function" if is_typed else "schema")


def _answer(schema: Any, target: Target) -> Tools | None:
    if schema is None:
        return None
    if isinstance(schema, dict | types.Schema):
        answer = Definition("answer", None, schema if isinstance(schema, dict) else _as_json(schema), "schema")
    else:
        answer = Definition("answer", None, TypeAdapter(schema).json_schema(), "class")
    # ADK always asks OpenAI for a strict answer.
    return declare([], f"{target}-strict" if target in ("openai-chat", "openai-responses") else target, answer)


def _as_json(schema: types.Schema) -> dict[str, Any]:
    return schema.model_dump(mode="json", by_alias=True, exclude_none=True)


@lru_cache(maxsize=1024)
def _parameters(function: Callable[..., object], names: tuple[str, ...]) -> TypeAdapter[Any]:
    signature = Signature(function)
    declared = [parameter for parameter in signature.parameters() if parameter.name in names]
    fields = {parameter.name: NotRequired[signature.resolve(parameter.annotation)] for parameter in declared}
    return TypeAdapter(typed_dict("Parameters", fields))


def _records(events: Iterable[Event]) -> list[Any]:
    return [record for event in events for record in (event.custom_metadata or {}).get(_RECORDS, ())]


def _record_of(call: types.FunctionCall, records: list[Any]) -> Mapping[str, Any]:
    """Where a provider gives calls no id, ADK makes one up later and leaves it out of requests."""
    same = (it for it in records if (it.get("name"), it.get("args")) == (call.name, call.args or {}))
    return next((record for record in same if record["id"] in (None, call.id)), {})
