"""toolform for LangChain: `create_agent(model, tools, middleware=[ToolformMiddleware()])`.

The agent's state holds each call in the author's shape, which is what approvals, other middleware and the tools see.
What the model wrote is kept in the message's metadata, and is put back for each request.
"""

import copy
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any, TypeVar

from langchain.agents.factory import _handle_structured_output_error, _supports_provider_strategy
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain.agents.structured_output import (
    AutoStrategy,
    MultipleStructuredOutputsError,
    ProviderStrategy,
    StructuredOutputError,
    StructuredOutputValidationError,
    ToolStrategy,
)
from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.messages import AIMessage, AIMessageChunk, AnyMessage, ToolCall, ToolMessage
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.tools import BaseTool, Tool
from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic import BaseModel, TypeAdapter, ValidationError

from ._adapter import Definition, declare, require_finished, target_at, unknown_model
from ._errors import InvalidCall, unusable
from ._records import CompiledTool
from ._sources import Target

__all__ = ["ToolformMiddleware"]

_T = TypeVar("_T")

_RECORDS = "toolform"
"""The key in `response_metadata` for what the model wrote, by each call's id."""

_STOP_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason")

# The keys of a tool's `extras` that each integration would have sent.
_ANTHROPIC_EXTRAS = ("allowed_callers", "cache_control", "defer_loading", "eager_input_streaming")
_OPENAI_EXTRAS = ("defer_loading", "async")


class ToolformMiddleware(AgentMiddleware[Any, Any, Any]):
    """Declares an agent's tools and structured output for its provider, and decodes what the model writes.

    Put it last, so that it declares what the other middleware has made of the request.

    Args:
        target: A name such as `"anthropic-strict"`, or the path of a target file. By default, the model's.
    """

    def __init__(self, target: Target | None = None) -> None:
        self.target = target

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        step = _Step(request, self.target)
        return step.decoded(handler(step.declared()))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        step = _Step(request, self.target)
        return step.decoded(await handler(step.declared()))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _T]) -> _T | ToolMessage:
        return _refusal(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_T]]
    ) -> _T | ToolMessage:
        return _refusal(request) or await handler(request)


class _Step:
    """One request and its response."""

    def __init__(self, request: ModelRequest[Any], target: Target | None) -> None:
        self._request = request
        self._stream = _StreamedText()
        self._own = {tool.name: tool for tool in request.tools if isinstance(tool, BaseTool) and _is_function(tool)}
        self._foreign = [tool for tool in request.tools if isinstance(tool, dict) or not _is_function(tool)]
        self._strategy = strategy = _strategy(request)
        specs = strategy.schema_specs if isinstance(strategy, ToolStrategy) else []
        self._outputs = {spec.name: spec for spec in specs}
        self._tools = declare(
            [*map(_definition, self._own.values()), *map(_output_definition, specs)],
            target or _target(request.model, strategy),
            _output_definition(strategy.schema_spec) if isinstance(strategy, ProviderStrategy) else None,
        )
        self._names = {tool.name: tool.declared_name for tool in self._tools}

    def declared(self) -> ModelRequest[Any]:
        request, response_format = self._request, None
        if isinstance(self._strategy, ProviderStrategy):
            answer = self._tools.answer
            described = {"description": answer.description} if answer.description else {}
            schema = {**answer.schema, **described, "title": answer.declared_name}
            response_format = ProviderStrategy[Any](schema, strict=answer.strict)
        callbacks = request.model.callbacks or []
        handlers = callbacks.handlers if isinstance(callbacks, BaseCallbackManager) else callbacks
        return request.override(
            model=request.model.model_copy(update={"callbacks": [*handlers, self._stream]}),
            messages=[self._as_written(message) for message in request.messages],
            tools=[*(_declaration(tool, self._own.get(tool.name)) for tool in self._tools), *self._foreign],
            tool_choice="any" if self._outputs else self._renamed(request.tool_choice),
            response_format=response_format,
        )

    def _renamed(self, choice: Any, key: str = "name") -> Any:
        """A tool's name, or a tool choice in any provider's form, with the declared names."""
        if isinstance(choice, dict):
            return {key: self._renamed(value, key) for key, value in choice.items()}
        if isinstance(choice, list):
            return [self._renamed(each) for each in choice]
        return self._names.get(choice, choice) if key == "name" else choice

    def _as_written(self, message: AnyMessage) -> AnyMessage:
        if isinstance(message, ToolMessage) and message.name in self._names:
            return message.model_copy(update={"name": self._names[message.name]})
        if not isinstance(message, AIMessage) or not message.tool_calls:
            return message
        calls, invalid = [], list(message.invalid_tool_calls)
        for call in message.tool_calls:
            record = message.response_metadata.get(_RECORDS, {}).get(call["id"])
            # Arguments that other middleware has since redacted or cleared must not come back.
            if record is None or record["args"] != call["args"]:
                calls.append({**call, "name": self._renamed(call["name"])})
            else:
                (calls if record["written"]["type"] == "tool_call" else invalid).append(record["written"])
        return message.model_copy(update={"tool_calls": calls, "invalid_tool_calls": invalid})

    def decoded(self, response: ModelResponse[Any]) -> ModelResponse[Any]:
        message, *others = response.result
        assert isinstance(message, AIMessage)
        written: list[Any] = [*message.tool_calls, *message.invalid_tool_calls]
        if not written and isinstance(self._strategy, ProviderStrategy):
            return ModelResponse(response.result, self._answer(message, self._strategy.schema_spec))
        texts, calls, records = self._stream.arguments(), [], {}
        for each in written:
            call, feedback = self._call(message, each, texts.get(each["id"], each["args"] or ""))
            calls.append(call)
            if feedback or call != each:
                records[call["id"]] = {"written": each, "args": copy.deepcopy(call["args"]), "feedback": feedback}
        if records:
            metadata = {**message.response_metadata, _RECORDS: records}
            update = {"tool_calls": calls, "invalid_tool_calls": [], "response_metadata": metadata}
            message = message.model_copy(update=update)
        replies, output = self._output(message, records)
        return ModelResponse([message, *others, *replies], output)

    def _call(self, message: AIMessage, written: Mapping[str, Any], text: Any) -> tuple[ToolCall, str | None]:
        """A call in the author's shape, or else with the feedback that keeps it from running."""
        name = written["name"] or ""
        is_parsed = isinstance(written["args"], dict)
        call = ToolCall(name=name, args=written["args"] if is_parsed else {}, id=written["id"], type="tool_call")
        try:
            _require_finished(message)
            if is_parsed and name in _foreign_names(self._foreign):
                return call, None
            decoded = self._tools.decode(name, text)
            try:
                self._validate(decoded.name, decoded.value)
            except ValidationError as error:
                raise self._tools.refuse(name, text, error) from error
        except InvalidCall as error:
            call["name"] = next((own for own, declared in self._names.items() if declared == name), name)
            return call, str(error)
        return {**call, "name": decoded.name, "args": decoded.value}, None

    def _validate(self, name: str, arguments: Any) -> Any:
        """LangChain validates later too, but makes text of the errors, with paths that the model never wrote."""
        schema = self._outputs[name].schema if name in self._outputs else _validator(self._own[name])
        return _load(schema, copy.deepcopy(arguments))

    def _answer(self, message: AIMessage, spec: Any) -> Any:
        try:
            try:
                return _load(spec.schema, self._tools.decode_answer(message.text).value)
            except ValidationError as error:
                raise self._tools.refuse(None, message.text, error) from error
        except InvalidCall as error:
            raise StructuredOutputValidationError(spec.name, error, message) from error

    def _output(self, message: AIMessage, records: Mapping[Any, Any]) -> tuple[list[ToolMessage], Any]:
        """Answers the calls of output tools as `ToolStrategy` does, and gives the structured response."""
        calls = [call for call in message.tool_calls if call["name"] in self._outputs]
        if not calls:
            return [], None
        assert isinstance(self._strategy, ToolStrategy)
        first = calls[0]
        error: StructuredOutputError
        if len(calls) > 1:
            error = MultipleStructuredOutputsError([call["name"] for call in calls], message)
        elif feedback := records.get(first["id"], {}).get("feedback"):
            error = StructuredOutputValidationError(first["name"], InvalidCall(feedback), message)
        else:
            output = self._validate(first["name"], first["args"])
            text = self._strategy.tool_message_content or f"Returning structured response: {output}"
            return [ToolMessage(text, tool_call_id=first["id"], name=first["name"])], output
        should_retry, text = _handle_structured_output_error(error, self._strategy)
        if not should_retry:
            raise error
        return [ToolMessage(text, tool_call_id=it["id"], name=it["name"], status="error") for it in calls], None


class _StreamedText(BaseCallbackHandler):
    """Keeps the text of streamed calls. LangChain completes whatever it lacks, and then drops it."""

    run_inline = True

    def __init__(self) -> None:
        self._chunks: list[AIMessageChunk] = []

    def on_chat_model_start(self, *args: Any, **kwargs: Any) -> None:
        self._chunks.clear()

    def on_llm_new_token(self, token: object, *, chunk: Any = None, **kwargs: Any) -> None:
        if pieces := getattr(getattr(chunk, "message", None), "tool_call_chunks", None):
            self._chunks.append(AIMessageChunk(content="", tool_call_chunks=pieces))

    def arguments(self) -> dict[str | None, str]:
        calls = add_ai_message_chunks(*self._chunks).tool_call_chunks if self._chunks else []
        return {call["id"]: call["args"] or "" for call in calls}


def _target(model: Any, strategy: object) -> str:
    match model._llm_type:
        case "openai-chat" if isinstance(strategy, ProviderStrategy) and not model.use_responses_api:
            # LangChain sends this through a helper of OpenAI's SDK that takes only strict tools, to any server.
            return "openai-chat-strict"
        case "openai-chat":
            api = "openai-responses" if model.use_responses_api else "openai-chat"
            return target_at(api, getattr(model.root_client, "base_url", None), model.model_name)
        case "anthropic-chat":
            has_strict_mode = (model.profile or {}).get("structured_output", False)
            return target_at("anthropic", model.anthropic_api_url, model.model, has_strict_mode)
        case _:
            raise unknown_model(model)


def _strategy(request: ModelRequest[Any]) -> ToolStrategy[Any] | ProviderStrategy[Any] | None:
    strategy = request.response_format
    if strategy is None or isinstance(strategy, ToolStrategy | ProviderStrategy):
        return strategy
    schema = strategy.schema if isinstance(strategy, AutoStrategy) else strategy
    is_native = _supports_provider_strategy(request.model, tools=request.tools)
    return ProviderStrategy(schema) if is_native else ToolStrategy(schema)


def _is_function(tool: BaseTool) -> bool:
    """Whether it has a schema, unlike OpenAI's custom tools and a provider's tool that the application runs."""
    is_custom = (tool.metadata or {}).get("type") == "custom_tool"
    return not is_custom and "provider_tool_definition" not in (tool.extras or {})


def _foreign_names(tools: list[BaseTool | dict[str, Any]]) -> Iterator[object]:
    for tool in tools:
        yield tool.name if isinstance(tool, BaseTool) else tool.get("function", tool).get("name", tool.get("type"))


def _model(schema: object) -> type[BaseModel] | None:
    return schema if isinstance(schema, type) and issubclass(schema, BaseModel) else None


def _parameters(tool: BaseTool) -> type[BaseModel] | None:
    """The model of the tool's parameters, without the injected ones, if pydantic has one."""
    takes_bare_text = isinstance(tool, Tool) and not tool.args_schema
    return None if takes_bare_text else _model(tool.tool_call_schema)


def _validator(tool: BaseTool) -> type[BaseModel] | None:
    # Only the author's whole model has the validators that are its methods.
    shown, whole = _parameters(tool), _model(tool.args_schema)
    return whole if shown and whole and shown.model_fields.keys() == whole.model_fields.keys() else shown


def _definition(tool: BaseTool) -> Definition:
    # LangChain's own conversion cuts recursion, so it is the last resort.
    if isinstance(tool.args_schema, dict):
        hints = tool.metadata or {}
        read_only, destructive = hints.get("readOnlyHint"), hints.get("destructiveHint")
        return Definition(tool.name, tool.description, tool.args_schema, "schema", read_only, destructive)
    if (shown := _parameters(tool)) is None:
        return Definition(tool.name, tool.description, convert_to_openai_function(tool)["parameters"], "schema")
    # Only the whole model has its aliases and its `extra`.
    whole, model = _model(tool.args_schema), _validator(tool) or shown
    if whole and model is not whole and any(whole.model_fields[it].validation_alias for it in shown.model_fields):
        raise unusable(tool.name, "LangChain loses a field's alias where other fields are injected")
    # LangChain passes a default for each absent field, so even a class's fields are a function's parameters.
    return Definition(tool.name, tool.description, _undescribed(model.model_json_schema()), "function")


def _output_definition(spec: Any) -> Definition:
    schema = _undescribed(spec.json_schema)
    return Definition(spec.name, spec.description, schema, "schema" if isinstance(spec.schema, dict) else "class")


def _undescribed(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The schema without the description that its tool has already."""
    return {key: value for key, value in schema.items() if key != "description"}


def _load(schema: Any, value: Any) -> Any:
    return value if schema is None or isinstance(schema, dict) else TypeAdapter(schema).validate_python(value)


def _declaration(tool: CompiledTool, source: BaseTool | None) -> dict[str, Any]:
    """One of the two forms that LangChain's integrations send as they are."""
    extras = (source and source.extras) or {}
    named = {"name": tool.declared_name, "description": tool.description}
    if "input_schema" in tool.declaration:
        return {**named, **tool.declaration, **{key: extras[key] for key in _ANTHROPIC_EXTRAS if key in extras}}
    function = {**named, "parameters": tool.schema, "strict": tool.strict}
    return {"type": "function", "function": function, **{key: extras[key] for key in _OPENAI_EXTRAS if key in extras}}


def _require_finished(message: AIMessage) -> None:
    metadata = message.response_metadata
    require_finished(next((metadata[key] for key in _STOP_KEYS if metadata.get(key)), None))


def _refusal(request: ToolCallRequest) -> ToolMessage | None:
    call = request.tool_call
    for message in reversed(request.state["messages"]):
        if isinstance(message, AIMessage) and any(each["id"] == call["id"] for each in message.tool_calls):
            feedback = message.response_metadata.get(_RECORDS, {}).get(call["id"], {}).get("feedback")
            return feedback and ToolMessage(feedback, tool_call_id=call["id"], name=call["name"], status="error")
    return None
