"""toolform for pydantic-ai: `Agent(model, capabilities=[Toolform()])`."""

import copy
import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_ai import ModelRetry, RunContext, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import ModelMessage, ModelResponse, RetryPromptPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models import Model, ModelRequestContext
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.output import OutputContext
from pydantic_ai.settings import ModelSettings, ToolOrOutput

from ._adapter import Definition, Writer, declare, is_a, require_finished, target_at, unknown_model
from ._errors import InvalidCall, unusable
from ._sources import Target
from ._tools import Tools

__all__ = ["Toolform"]

_Arguments = str | dict[str, Any]
_Validate = Callable[[_Arguments], Awaitable[Any]]
_Message = TypeVar("_Message", bound=ModelMessage)


@dataclass
class Toolform(AbstractCapability[Any]):
    """Declares an agent's tools and structured output for its provider, and decodes what the model writes.

    Args:
        target: A name such as `"anthropic-strict"`, or the path of a target file. By default, the model's.
    """

    target: Target | None = None
    _tools: Tools | None = field(default=None, init=False, repr=False, compare=False)
    _has_answer: bool = field(default=False, init=False, repr=False, compare=False)

    def get_ordering(self) -> CapabilityOrdering:
        # It declares what the other capabilities have made of the tools.
        return CapabilityOrdering(position="innermost")

    async def for_run(self, ctx: RunContext[Any]) -> "Toolform":
        # Each run remembers the set that it last declared.
        return copy.copy(self)

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        request, parameters = request_context, request_context.model_request_parameters
        # A prompted output is only words in the instructions, which any provider takes.
        output = None if parameters.output_mode == "prompted" else parameters.output_object
        answer = Definition("answer", None, output.json_schema, "class") if output else None
        tools = self._declare(ctx, request.model, list(parameters.tool_defs.values()), answer)
        self._tools, self._has_answer = tools, answer is not None
        if output:
            output = replace(output, json_schema=tools.answer.schema, strict=tools.answer.strict or None)
        request.model_request_parameters = replace(
            parameters,
            function_tools=[_declared(tool, tools) for tool in parameters.function_tools],
            output_tools=[_declared(tool, tools) for tool in parameters.output_tools],
            output_object=output or parameters.output_object,
        )
        if names := {tool.name: tool.declared_name for tool in tools if tool.declared_name != tool.name}:
            request.messages = [_renamed(message, names) for message in request.messages]
            request.model_settings = _with_choice_renamed(request.model_settings, names)
        request.model = _without_schema_pass(request.model)
        return request

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        # Hooks and approvals choose tools by name, so only the wire has the declared ones.
        names = {tool.declared_name: tool.name for tool in self._tools or () if tool.declared_name != tool.name}
        return _renamed(response, names) if names else response

    async def wrap_tool_validate(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: _Arguments,
        handler: _Validate,
    ) -> Any:
        response, tools = _response_with(ctx, call), self._tools
        if response is None and (ctx.tool_call_approved or call.tool_name not in (tools or ())):
            # The application wrote these arguments, as with `override_args`, so they have the author's shape.
            return await handler(args)
        _require_finished(response)
        if tools is None or call.tool_name not in tools:
            # A run that resumes with approvals has made no request. The same tools give the same set again.
            assert ctx.tool_manager is not None
            tools = self._declare(ctx, ctx.model, ctx.tool_manager.tool_defs, None)
        return await _validate(tools, tools[call.tool_name].declared_name, args, handler)

    async def wrap_output_validate(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: _Arguments, handler: _Validate
    ) -> Any:
        call, tools = output_context.tool_call, self._tools
        if tools is None or not (call.tool_name in tools if call else self._has_answer):
            return await handler(output)
        declared = tools[call.tool_name] if call else tools.answer
        if ctx.partial_output and not declared.encoded:
            return await handler(output)
        if call and not ctx.partial_output:
            _require_finished(_response_with(ctx, call))
        return await _validate(tools, declared.declared_name if call else None, output, handler)

    def _declare(
        self, ctx: RunContext[Any], model: object, tools: list[ToolDefinition], answer: Definition | None
    ) -> Tools:
        return declare([_definition(ctx, tool) for tool in tools], self.target or _target(model), answer)


def _target(model: Any) -> str:
    while isinstance(model, WrapperModel):
        model = model.wrapped
    for class_name, api in (("OpenAIChatModel", "openai-chat"), ("OpenAIResponsesModel", "openai-responses")):
        if is_a(model, class_name) and model.system == "openai":
            return target_at(
                api, model.base_url, model.model_name, model.profile.get("openai_supports_strict_tool_definition", True)
            )
    if any(is_a(model, class_name) for class_name in ("OpenAIChatModel", "MistralModel", "GroqModel")):
        # pydantic-ai has rules of its own for other providers, so only a target made for this one will do.
        own = target_at("openai-chat", model.base_url, model.model_name, has_strict_mode=False)
        if own != "openai-chat":
            return own
    if is_a(model, "AnthropicModel"):
        return target_at(
            "anthropic", model.base_url, model.model_name, model.profile.get("supports_json_schema_output", False)
        )
    if is_a(model, "GoogleModel"):
        return "gemini"
    if is_a(model, "BedrockConverseModel"):
        return "bedrock-strict" if model.profile.get("bedrock_supports_strict_tool_definition") else "bedrock"
    raise unknown_model(model)


def _definition(ctx: RunContext[Any], tool: ToolDefinition) -> Definition:
    schema, hints = tool.parameters_json_schema, tool.annotations
    known = ctx.tool_manager and (ctx.tool_manager.tools or {}).get(tool.name)
    writer: Writer = "schema"
    # A tool that has only a schema, such as an MCP server's, has a validator that takes anything.
    if known and getattr(known.args_validator, "title", None) != "any":
        # A function with one parameter that is a class has that class's schema, title and all.
        writer = "class" if schema.keys() & {"title", "$ref"} else "function"
    read_only, destructive = (hints.read_only, hints.destructive) if hints else (None, None)
    return Definition(tool.name, tool.description, schema, writer, read_only, destructive)


def _declared(tool: ToolDefinition, tools: Tools) -> ToolDefinition:
    compiled = tools[tool.name]
    if compiled.declared_name != tool.name and (tool.defer_loading or tool.kind == "output"):
        # pydantic-ai looks for these by name in search results and in streams, where no hook can rename them.
        raise unusable(tool.name, f'a deferred or output tool needs a legal name, such as "{compiled.declared_name}"')
    return replace(
        tool,
        name=compiled.declared_name,
        description=compiled.description or None,
        parameters_json_schema=compiled.schema,
        # `False` would take a whole request to Gemini out of its validated mode.
        strict=compiled.strict or None,
    )


def _without_schema_pass(model: Model) -> Model:
    """A copy of the model that sends schemas as they are."""
    model = copy.copy(model)
    if isinstance(model, WrapperModel):
        model.wrapped = _without_schema_pass(model.wrapped)
    elif isinstance(model, FallbackModel):
        model.models = [_without_schema_pass(each) for each in model.models]
    else:
        model.profile = {**model.profile, "json_schema_transformer": None}
    return model


def _renamed(message: _Message, names: Mapping[str, str]) -> _Message:
    parts: list[Any] = [copy.copy(part) for part in message.parts]
    for part in parts:
        if isinstance(part, ToolCallPart | ToolReturnPart | RetryPromptPart) and part.tool_name:
            part.tool_name = names.get(part.tool_name, part.tool_name)
    renamed = copy.copy(message)
    renamed.parts = parts
    return renamed


def _with_choice_renamed(settings: ModelSettings | None, names: Mapping[str, str]) -> ModelSettings | None:
    settings = settings or {}
    match settings.get("tool_choice"):
        case list(chosen):
            return {**settings, "tool_choice": [names.get(name, name) for name in chosen]}
        case ToolOrOutput(chosen):
            return {**settings, "tool_choice": ToolOrOutput([names.get(name, name) for name in chosen])}
        case _:
            return settings


def _response_with(ctx: RunContext[Any], call: ToolCallPart) -> ModelResponse | None:
    """The response in which the model wrote this call."""
    for message in reversed(ctx.messages):
        if isinstance(message, ModelResponse) and any(
            (each.tool_call_id, each.args) == (call.tool_call_id, call.args) for each in message.tool_calls
        ):
            return message
    return None


def _require_finished(response: ModelResponse | None) -> None:
    try:
        if response:
            # A reason that pydantic-ai does not know is only among the details.
            require_finished(response.finish_reason or (response.provider_details or {}).get("finish_reason"))
    except InvalidCall as error:
        raise ModelRetry(str(error)) from error


async def _validate(tools: Tools, name: str | None, written: _Arguments, handler: _Validate) -> Any:
    """Decodes a call, or with no name the answer, and gives pydantic the last word."""
    text = written if isinstance(written, str) else json.dumps(written)
    try:
        decoded = tools.decode(name, text) if name else tools.decode_answer(text)
    except InvalidCall as error:
        raise ModelRetry(str(error)) from error
    try:
        # pydantic has other rules for text than for a dict, so the arguments keep the form that they came in.
        return await handler(json.dumps(decoded.value) if isinstance(written, str) else decoded.value)
    except ValidationError as error:
        raise ModelRetry(str(tools.refuse(name, text, error))) from error
