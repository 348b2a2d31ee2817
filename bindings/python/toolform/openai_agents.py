"""toolform for the OpenAI Agents SDK: `ToolformAgent` in place of `Agent`."""

import copy
import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, wraps
from typing import Any, TypeVar

from agents import (
    Agent,
    AgentOutputSchema,
    AgentOutputSchemaBase,
    FunctionTool,
    Model,
    ModelBehaviorError,
    MultiProvider,
    RunContextWrapper,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    UserError,
)
from agents.function_schema import function_schema
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_function_tool_approval
from openai import OpenAIError
from pydantic import BaseModel, ValidationError

from ._adapter import Definition, declare, is_a, target_at, unknown_model
from ._errors import InvalidCall
from ._sources import Target
from ._tools import Tools

__all__ = ["ToolformAgent"]

_Context = TypeVar("_Context")


@dataclass
class ToolformAgent(Agent[_Context]):
    """An `Agent` that declares its tools and structured output for its provider, and decodes what the model writes.

    A tool whose parameters the SDK's own strict mode refuses, such as a `dict`, needs `strict_mode=False`.
    """

    target: Target | None = field(default=None, kw_only=True)
    """A name such as `"openai-chat-strict"`, or the path of a target file. By default, that of the agent's `model`."""

    def __post_init__(self) -> None:
        super().__post_init__()  # type: ignore[no-untyped-call]
        # A clone arrives with the answer of the agent that it was made from.
        output = self.output_type.author if isinstance(self.output_type, _Answer) else self.output_type
        if output is not None and not isinstance(output, AgentOutputSchemaBase):
            output = AgentOutputSchema(output, strict_json_schema=False)
        if output is not None and not output.is_plain_text():
            self.output_type = _Answer(output, self._target)

    async def get_all_tools(self, run_context: RunContextWrapper[_Context]) -> list[Tool]:
        # The runner asks at each step, and answers that step's calls with the tools that it got.
        given = await super().get_all_tools(run_context)
        answer = self.output_type.definition if isinstance(self.output_type, _Answer) else None
        tools = declare([_definition(it) for it in given if isinstance(it, FunctionTool)], self._target(), answer)
        declared = [_Decoder(it, tools).declared() if isinstance(it, FunctionTool) else it for it in given]
        self._rename({old.name: new.name for old, new in zip(given, declared, strict=True) if old.name != new.name})
        return declared

    def _rename(self, names: Mapping[str, str]) -> None:
        """Lets the agent's settings name a tool as its author does. The objects that held them stay as they are."""
        choice, behavior = self.model_settings.tool_choice, self.tool_use_behavior
        if isinstance(choice, str) and choice in names:
            self.model_settings = replace(self.model_settings, tool_choice=names[choice])
        if names and isinstance(behavior, dict):
            self.tool_use_behavior = {
                "stop_at_tool_names": [names.get(it, it) for it in behavior["stop_at_tool_names"]]
            }

    def _target(self) -> Target:
        if self.target is not None:
            return self.target
        try:
            model: Any = self.model if isinstance(self.model, Model) else MultiProvider().get_model(self.model)
        except (ImportError, OpenAIError, UserError) as error:
            # The name is meant for a provider in the run's configuration, which an agent cannot see.
            raise unknown_model(self.model or "the default model") from error
        if is_a(model, "OpenAIResponsesModel"):
            return target_at("openai-responses", model._get_client().base_url, model.model)
        if is_a(model, "OpenAIChatCompletionsModel"):
            return target_at("openai-chat", model._get_client().base_url, model.model)
        raise unknown_model(model)


class _Decoder:
    """Stands between the model and one tool, for the step that declared `tools`."""

    def __init__(self, tool: FunctionTool, tools: Tools) -> None:
        self._tool, self._tools = tool, tools
        self._compiled = tools[tool.qualified_name]

    def declared(self) -> FunctionTool:
        # Setting the fields of a copy keeps them from the SDK's strict pass, which runs on construction.
        author, tool = self._tool, copy.copy(self._tool)
        if author.name == author.qualified_name:
            tool.name = self._compiled.declared_name
        tool.description = self._compiled.description
        tool.params_json_schema = self._compiled.schema
        tool.strict_json_schema = self._compiled.strict

        # The SDK chooses which context to pass by the signature.
        @wraps(author.on_invoke_tool)
        async def invoke(context: ToolContext[Any], text: str) -> Any:
            try:
                arguments = self._decode(text)
            except InvalidCall as error:
                return str(error)
            return await author.on_invoke_tool(context, arguments)

        tool.on_invoke_tool = invoke
        if callable(author.needs_approval):
            tool.needs_approval = self._needs_approval
        if author.tool_input_guardrails:
            tool.tool_input_guardrails = [self._guardrail(each) for each in author.tool_input_guardrails]
        return tool

    def _decode(self, text: str) -> str:
        name = self._compiled.declared_name
        arguments = json.dumps(self._tools.decode(name, text).value)
        if function := _function(self._tool):
            # The SDK validates too, but tells the model only that an error occurred.
            try:
                _parameters(function).model_validate_json(arguments)
            except ValidationError as error:
                raise self._tools.refuse(name, text, error) from error
        return arguments

    async def _needs_approval(self, context: RunContextWrapper[Any], written: dict[str, Any], call_id: str) -> bool:
        try:
            arguments = self._decode(json.dumps(written))
        except InvalidCall:
            # As in the SDK, what the author's rule cannot be shown is left to a person.
            return True
        return (await evaluate_function_tool_approval(self._tool, context, arguments, call_id)).outcome != "invoke"

    def _guardrail(self, guardrail: ToolInputGuardrail[Any]) -> ToolInputGuardrail[Any]:
        async def check(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
            context = copy.copy(data.context)
            try:
                context.tool_name, context.tool_arguments = self._tool.name, self._decode(context.tool_arguments)
            except InvalidCall as error:
                return ToolGuardrailFunctionOutput.reject_content(str(error))
            return await guardrail.run(replace(data, context=context))

        return ToolInputGuardrail(check, guardrail.get_name())


class _Answer(AgentOutputSchemaBase):
    """An agent's structured output. It is first to a request's budgets, so its form does not depend on the tools."""

    def __init__(self, author: AgentOutputSchemaBase, target: Callable[[], Target]) -> None:
        self.author, self._target = author, target
        is_typed = isinstance(author, AgentOutputSchema)
        self.definition = Definition("final_output", None, author.json_schema(), "class" if is_typed else "schema")

    def _tools(self) -> Tools:
        return declare([], self._target(), self.definition)

    def is_plain_text(self) -> bool:
        return False

    def name(self) -> str:
        return self.author.name()

    def json_schema(self) -> dict[str, Any]:
        return self._tools().answer.schema

    def is_strict_json_schema(self) -> bool:
        return self._tools().answer.strict

    def validate_json(self, json_str: str) -> Any:
        try:
            value = self._tools().decode_answer(json_str).value
        except InvalidCall as error:
            raise ModelBehaviorError(str(error)) from error
        return self.author.validate_json(json.dumps(value))


def _function(tool: FunctionTool) -> Callable[..., Any] | None:
    """The function that `function_tool` was given."""
    function = getattr(tool, "__wrapped__", None)
    return function if inspect.isroutine(function) else None


@lru_cache(maxsize=1024)
def _parameters(function: Callable[..., Any]) -> type[BaseModel]:
    return function_schema(function, use_docstring_info=False, strict_json_schema=False).params_pydantic_model


def _definition(tool: FunctionTool) -> Definition:
    if _function(tool):
        return Definition(tool.qualified_name, tool.description, tool.params_json_schema, "function")
    hints = tool.mcp_annotations
    read_only, destructive = (hints.read_only_hint, hints.destructive_hint) if hints else (None, None)
    return Definition(tool.qualified_name, tool.description, tool.params_json_schema, "schema", read_only, destructive)
