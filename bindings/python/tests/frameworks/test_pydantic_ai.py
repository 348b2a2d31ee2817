import asyncio
import copy
import json

import pytest
import toolform
from drivers import CLAUDE, GPT, PYDANTIC_AI_MODELS
from openai import AsyncOpenAI
from pantry import DONE, ENTRIES, ILLEGAL_NAME, JARS, Note, Stock, call, declared, replayed, told, wait
from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    DeferredToolResults,
    ExternalToolset,
    ModelHTTPError,
    NativeOutput,
    RunContext,
    Tool,
    ToolApproved,
    ToolDefinition,
    ToolOutput,
    WebSearchTool,
)
from pydantic_ai.capabilities import NativeTool
from pydantic_ai.messages import ModelMessagesTypeAdapter
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.test import TestModel as ScriptedModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.providers.bedrock import BedrockProvider
from pydantic_ai.providers.deepseek import DeepSeekProvider
from toolform.pydantic_ai import Toolform, _target

CHAT = PYDANTIC_AI_MODELS["openai-chat"]
RESTOCK = call({"jars": ENTRIES, "shelf": None})


def test_without_the_adapter_strict_mode_empties_a_map(script, pantry):
    mock = script(call({"jars": {}, "shelf": None}), DONE)

    Agent(CHAT, tools=[Tool(pantry.restock, strict=True)]).run_sync("Go.")

    schema, _ = declared(mock.requests[0])["restock"]
    jars = schema["properties"]["jars"]
    assert (jars["properties"], jars["additionalProperties"]) == ({}, False)
    assert pantry.received == [{"jars": {}, "shelf": None}]


def test_without_the_adapter_an_illegal_name_fails_the_request(script, pantry):
    script(DONE)

    with pytest.raises(ModelHTTPError, match=ILLEGAL_NAME):
        Agent(CHAT, tools=[Tool(pantry.restock, name=ILLEGAL_NAME)]).run_sync("Go.")


def test_the_run_context_is_injected_and_not_the_models_to_give(script):
    received = []

    async def restock(ctx: RunContext[str], jars: dict[str, int]) -> None:
        received.append((ctx.deps, jars))

    mock = script(call({"jars": ENTRIES, "ctx": "mallory"}), call({"jars": ENTRIES}), DONE)

    Agent(CHAT, tools=[restock], deps_type=str, capabilities=[Toolform()]).run_sync("Go.", deps="ann")

    assert list(declared(mock.requests[0])["restock"][0]["properties"]) == ["jars"]
    assert "ctx" in told(mock.requests[1])
    assert received == [("ann", JARS)]


@pytest.mark.parametrize(("approval", "jars"), [(True, JARS), (ToolApproved(override_args={"jars": {}}), {})])
def test_approval_has_the_authors_shape_and_resumes_in_another_agent(approval, jars, script, pantry):
    def agent():
        tool = Tool(pantry.restock, name=ILLEGAL_NAME, requires_approval=True)
        return Agent(CHAT, tools=[tool], output_type=[str, DeferredToolRequests], capabilities=[Toolform()])

    mock = script(RESTOCK, DONE)
    paused = agent().run_sync("Go.")
    [waiting] = paused.output.approvals
    assert waiting.tool_name == ILLEGAL_NAME
    assert paused.output.validated_args[waiting.tool_call_id]["jars"] == JARS

    agent().run_sync(
        message_history=ModelMessagesTypeAdapter.validate_json(paused.all_messages_json()),
        deferred_tool_results=DeferredToolResults(approvals={waiting.tool_call_id: approval}),
    )

    assert pantry.received == [{"jars": jars, "shelf": None}]
    assert replayed(mock.requests[1]) == [("pantry_restock", {"jars": ENTRIES, "shelf": None})]


def test_an_external_tools_validated_arguments_have_the_authors_shape(script):
    schema = {"type": "object", "properties": {"jars": {"additionalProperties": {"type": "integer"}, "type": "object"}}}
    toolset = ExternalToolset([ToolDefinition(name=ILLEGAL_NAME, parameters_json_schema=schema)])
    script(call({"jars": ENTRIES}))

    agent = Agent(CHAT, toolsets=[toolset], output_type=[str, DeferredToolRequests], capabilities=[Toolform()])
    requests = agent.run_sync("Go.").output

    assert [each.tool_name for each in requests.calls] == [ILLEGAL_NAME]
    assert list(requests.validated_args.values()) == [{"jars": JARS}]


def test_a_class_that_is_a_functions_one_parameter_keeps_null_and_absent_apart(script):
    received = []

    def annotate(note: Note) -> None:
        received.append(note.model_fields_set)

    script(call({"text": None, "set_to_null": None}), call({"text": None, "set_to_null": ["text"]}), DONE)

    Agent(CHAT, tools=[annotate], capabilities=[Toolform()]).run_sync("Go.")

    assert received == [set(), {"text"}]


@pytest.mark.parametrize("api", ["openai-chat", "anthropic"])
def test_an_output_tool_keeps_its_map(api, script):
    mock = script(call({"jars": [{"key": "fig", "value": 3}]}), call({"jars": ENTRIES}))

    result = Agent(PYDANTIC_AI_MODELS[api], output_type=ToolOutput(Stock), capabilities=[Toolform()]).run_sync("Go.")

    assert declared(mock.requests[0])["final_result"][1] is True
    assert "jars[0].value: jars come in pairs" in told(mock.requests[1])
    assert result.output == Stock(jars=JARS)


def test_a_native_output_is_retried_with_the_models_path(script):
    mock = script(*({"text": json.dumps({"jars": [{"key": "fig", "value": count}]})} for count in (3, 2)))

    result = Agent(CHAT, output_type=NativeOutput(Stock), capabilities=[Toolform()]).run_sync("Go.")

    assert "jars[0].value: jars come in pairs" in json.dumps(mock.requests[1]["body"]["messages"][-1])
    assert result.output == Stock(jars=JARS)


def test_a_streamed_output_is_never_seen_in_the_wires_shape(script):
    script(call({"jars": ENTRIES}))

    async def outputs():
        async with Agent(CHAT, output_type=Stock, capabilities=[Toolform()]).run_stream("Go.") as result:
            return [output async for output in result.stream_output(debounce_by=None)]

    assert {output.model_dump_json() for output in wait(outputs())} == {'{"jars":{"fig":2}}'}


def test_an_output_with_no_encoding_is_streamed_in_part(script):
    class Label(BaseModel):
        text: str

    script(call({"text": "Fig jam, from last summer"}))

    async def outputs():
        async with Agent(CHAT, output_type=Label, capabilities=[Toolform()]).run_stream("Go.") as result:
            return [output.text async for output in result.stream_output(debounce_by=None)]

    first, *_, last = wait(outputs())
    assert len(first) < len(last) and last == "Fig jam, from last summer"


def test_a_tool_with_only_a_schema_is_validated_and_left_as_it_is(script):
    received = []
    schema = {"type": "object", "properties": {"day": {"type": "string", "format": "date"}}, "required": ["day"]}
    original = copy.deepcopy(schema)
    tool = Tool.from_schema(lambda **arguments: received.append(arguments), "book", "Book a day.", schema)
    mock = script(call({"day": "soon"}), call({"day": "2027-01-02"}), DONE)

    Agent(CHAT, tools=[tool], capabilities=[Toolform()]).run_sync("Go.")

    assert "date" in told(mock.requests[1])
    assert received == [{"day": "2027-01-02"}]
    assert schema == original


def test_a_native_tool_passes_through(script, pantry):
    mock = script(RESTOCK, DONE)
    capabilities = [Toolform(), NativeTool(WebSearchTool())]

    Agent(PYDANTIC_AI_MODELS["openai-responses"], tools=[pantry.restock], capabilities=capabilities).run_sync("Go.")

    assert {tool["type"] for tool in mock.requests[0]["body"]["tools"]} == {"function", "web_search"}
    assert pantry.received == [{"jars": JARS, "shelf": None}]


def test_concurrent_runs_each_decode_with_their_own_set(script, pantry):
    agent = Agent(tools=[pantry.restock], capabilities=[Toolform()])
    models = []
    for api, jars in [("openai-chat", ENTRIES), ("gemini", JARS)] * 2:
        script(call({"jars": jars, "shelf": "top"}), DONE)
        models.append(Agent(PYDANTIC_AI_MODELS[api]).model)

    async def together():
        await asyncio.gather(*(agent.run("Go.", model=model) for model in models))

    wait(together())

    assert pantry.received == [{"jars": JARS, "shelf": "top"}] * 4


def test_tools_may_change_between_steps(script, pantry):
    async def from_the_second_step(ctx, definition):
        return definition if ctx.run_step > 1 else None

    mock = script(call({"shelves": None}), RESTOCK, DONE)
    tools = [Tool(pantry.restock, prepare=from_the_second_step), pantry.clear]

    Agent(CHAT, tools=tools, capabilities=[Toolform()]).run_sync("Go.")

    assert [list(declared(request)) for request in mock.requests[:2]] == [["clear"], ["restock", "clear"]]
    assert pantry.received == [{"shelves": None}, {"jars": JARS, "shelf": None}]


@pytest.mark.parametrize(("wrap", "target"), [(WrapperModel, None), (FallbackModel, "openai-chat-strict")])
def test_a_model_inside_another_is_reached_and_not_changed(wrap, target, script, compiled, pantry):
    mock = script(DONE)
    model = OpenAIChatModel(GPT)

    Agent(wrap(model), tools=[pantry.ship], capabilities=[Toolform(target)]).run_sync("Go.")

    assert declared(mock.requests[0])["ship"] == (compiled[0]["ship"].schema, True)
    assert model.profile["json_schema_transformer"] is not None


def test_a_claude_without_strict_mode_gets_the_plain_target(script, compiled, pantry):
    script(call({"jars": JARS}), DONE)
    model = AnthropicModel(CLAUDE, profile={"supports_json_schema_output": False})

    Agent(model, tools=[pantry.restock], capabilities=[Toolform()]).run_sync("Go.")

    assert compiled[0].target == "anthropic"
    assert pantry.received == [{"jars": JARS, "shelf": None}]


def test_bedrock(script, compiled, pantry):
    mock = script(call({"jars": ENTRIES}), DONE)
    provider = BedrockProvider(
        base_url=mock.url, region_name="us-east-1", aws_access_key_id="dummy", aws_secret_access_key="dummy"
    )
    model = BedrockConverseModel(f"us.anthropic.{CLAUDE}", provider=provider)

    Agent(model, tools=[pantry.restock], capabilities=[Toolform()]).run_sync("Go.")

    assert mock.requests[0]["body"]["toolConfig"]["tools"] == compiled[0].declarations
    assert compiled[0].target == "bedrock-strict"
    assert pantry.received == [{"jars": JARS, "shelf": None}]


def test_a_provider_with_a_target_of_its_own_gets_that():
    # Only the inference runs, so nothing is sent to the provider's address.
    assert _target(OpenAIChatModel("deepseek-chat", provider=DeepSeekProvider(api_key="dummy"))) == "deepseek"


def test_another_provider_needs_a_target(pantry):
    deepseek = OpenAIChatModel("deepseek-chat", provider=DeepSeekProvider(openai_client=AsyncOpenAI()))

    for model in (ScriptedModel(), deepseek):
        with pytest.raises(toolform.Error, match="pass `target`"):
            Agent(model, tools=[pantry.restock], capabilities=[Toolform()]).run_sync("Go.")


def test_a_deferred_tool_needs_a_legal_name(pantry):
    agent = Agent(CHAT, tools=[Tool(pantry.restock, name=ILLEGAL_NAME, defer_loading=True)], capabilities=[Toolform()])

    with pytest.raises(toolform.CompileError, match=ILLEGAL_NAME):
        agent.run_sync("Go.")
