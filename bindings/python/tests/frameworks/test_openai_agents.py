import asyncio
import copy
import json

import pytest
import toolform
from agents import (
    Agent,
    FunctionTool,
    ModelBehaviorError,
    Runner,
    RunState,
    ToolGuardrailFunctionOutput,
    UserError,
    WebSearchTool,
    function_tool,
    tool_input_guardrail,
)
from agents.mcp import MCPServer
from agents.testing import ScriptedModel
from agents.tool_context import ToolContext
from drivers import GPT, agents_model
from fastmcp import Client, FastMCP
from pantry import DONE, ENTRIES, ILLEGAL_NAME, JARS, Stock, call, declared, told, wait
from toolform.openai_agents import ToolformAgent

RESTOCK = call({"jars": ENTRIES, "shelf": None})


def loose(function, **options):
    return function_tool(function, strict_mode=False, **options)


def agent(*tools, **options):
    return ToolformAgent("pantry", tools=list(tools), **{"model": GPT, **options})


def run(agent, **options):
    return wait(Runner.run(agent, "Go.", **options))


def test_without_the_adapter_a_map_is_an_error(pantry):
    with pytest.raises(UserError, match="additionalProperties"):
        function_tool(pantry.restock)
    with pytest.raises(UserError, match="output type is not valid"):
        run(Agent("pantry", model=GPT, output_type=Stock))


def test_without_the_adapter_the_model_is_not_told_what_is_wrong(script, pantry):
    mock = script(call({"jars": {"fig": "many"}}), DONE)

    run(Agent("pantry", model=GPT, tools=[loose(pantry.restock)]))

    assert told(mock.requests[1]) == '"An error occurred while running the tool."'


def test_another_provider_by_its_target(script, pantry):
    mock = script(call({"jars": ENTRIES, "shelf": "top"}), DONE)

    run(agent(loose(pantry.restock), model=agents_model("openai-chat"), target="deepseek-strict"))

    schema, strict = declared(mock.requests[0])["restock"]
    assert strict and '"type": "null"' not in json.dumps(schema)
    assert pantry.received == [{"jars": JARS, "shelf": "top"}]


def test_a_tool_that_is_strict_already_works_and_is_left_as_it_is(script, pantry):
    tool = function_tool(pantry.clear, name_override=ILLEGAL_NAME)
    before = (tool.name, copy.deepcopy(tool.params_json_schema), tool.on_invoke_tool)
    script(call({"shelves": None}), DONE)

    run(agent(tool))

    assert pantry.received == [{"shelves": None}]
    assert (tool.name, tool.params_json_schema, tool.on_invoke_tool) == before


def test_the_context_is_injected_and_not_the_models_to_give(script):
    received = []

    async def restock(ctx: ToolContext[str], jars: dict[str, int]) -> None:
        received.append((ctx.context, ctx.tool_name, jars))

    mock = script(call({"jars": ENTRIES, "ctx": "mallory"}), call({"jars": ENTRIES}), DONE)

    run(agent(loose(restock)), context="ann")

    assert list(declared(mock.requests[0])["restock"][0]["properties"]) == ["jars"]
    assert "ctx" in told(mock.requests[1])
    assert received == [("ann", "restock", JARS)]


def test_an_approval_rule_has_the_authors_shape_and_the_run_resumes_in_another_agent(script):
    asked, received = [], []

    def restock(jars: dict[str, int]) -> None:
        received.append(jars)

    async def when_many(context, arguments, call_id):
        asked.append(arguments)
        return sum(arguments["jars"].values()) > 1

    def approving():
        return agent(loose(restock, name_override=ILLEGAL_NAME, needs_approval=when_many))

    script(call({"jars": []}), call({"jars": ENTRIES}), DONE)
    paused = run(approving())
    assert (asked, received) == ([{"jars": {}}, {"jars": JARS}], [{}])

    resumed = approving()
    state = wait(RunState.from_string(resumed, paused.to_state().to_string()))
    state.approve(*state.get_interruptions())
    wait(Runner.run(resumed, state))

    assert received == [{}, JARS]


def test_a_guardrail_has_the_authors_shape(script, pantry):
    @tool_input_guardrail
    def no_figs(data):
        assert data.context.tool_name == ILLEGAL_NAME
        if "fig" in json.loads(data.context.tool_arguments)["jars"]:
            return ToolGuardrailFunctionOutput.reject_content("No figs.")
        return ToolGuardrailFunctionOutput.allow()

    mock = script(RESTOCK, call({"jars": 5, "shelf": None}), call({"jars": [], "shelf": None}), DONE)

    run(agent(loose(pantry.restock, name_override=ILLEGAL_NAME, tool_input_guardrails=[no_figs])))

    assert "No figs." in told(mock.requests[1])
    assert "Invalid arguments" in told(mock.requests[2])
    assert pantry.received == [{"jars": {}, "shelf": None}]


def test_a_run_stops_at_a_renamed_tool(script, pantry):
    script(RESTOCK)
    tool = loose(pantry.restock, name_override=ILLEGAL_NAME)

    assert run(agent(tool, tool_use_behavior={"stop_at_tool_names": [ILLEGAL_NAME]})).final_output == "Restocked."


def test_a_tool_with_only_a_schema_is_validated(script):
    received = []

    async def book(context, arguments):
        received.append(json.loads(arguments))

    schema = {"type": "object", "properties": {"day": {"type": "string", "format": "date"}}, "required": ["day"]}
    mock = script(call({"day": "soon"}), call({"day": "2027-01-02"}), DONE)

    run(agent(FunctionTool("book", "Book a day.", schema, book, strict_json_schema=False)))

    assert "date" in told(mock.requests[1])
    assert received == [{"day": "2027-01-02"}]


def test_an_mcp_servers_tools_are_declared_and_decoded(script, pantry):
    served = FastMCP("pantry")
    served.tool(pantry.restock, name=ILLEGAL_NAME)

    class InProcess(MCPServer):
        name = "pantry"
        connect = cleanup = list_prompts = get_prompt = None

        async def list_tools(self, *_):
            async with Client(served) as client:
                return await client.list_tools()

        async def call_tool(self, tool_name, arguments, meta=None):
            async with Client(served) as client:
                return await client.call_tool_mcp(tool_name, arguments)

    mock = script(RESTOCK, DONE)

    run(agent(mcp_servers=[InProcess()]))

    assert declared(mock.requests[0])["pantry_restock"][1] is True
    assert pantry.received == [{"jars": JARS, "shelf": None}]


def test_hosted_tools_and_handoffs_pass_through(script, pantry):
    mock = script(call({}, tool=1), RESTOCK, DONE)

    run(agent(loose(pantry.clear), WebSearchTool(), handoffs=[agent(loose(pantry.restock))]))

    names = [tool.get("name", tool["type"]) for tool in mock.requests[0]["body"]["tools"]]
    assert names == ["clear", "web_search", "transfer_to_pantry"]
    assert pantry.received == [{"jars": JARS, "shelf": None}]


def test_tools_may_change_between_steps_of_concurrent_runs(script, pantry):
    tools = loose(pantry.restock, is_enabled=lambda context, _: context.usage.requests > 0), loose(pantry.clear)
    original, agents = agent(*tools), []
    for target, jars in [("openai-chat-strict", ENTRIES), ("openai-chat", JARS)]:
        script(call({"shelves": ["top"]}), call({"jars": jars, "shelf": "top"}), DONE)
        agents.append(original.clone(model=agents_model("openai-chat"), target=target))

    async def together():
        await asyncio.gather(*(Runner.run(each, "Go.") for each in agents))

    wait(together())

    assert pantry.received.count({"jars": JARS, "shelf": "top"}) == 2


def test_a_clone_declares_its_output_for_its_own_target(script):
    script({"text": json.dumps({"jars": JARS})})

    assert run(agent(output_type=Stock).clone(target="openai-responses")).final_output == Stock(jars=JARS)


def test_an_output_that_does_not_fit_is_an_error(script):
    script({"text": json.dumps({"jars": ENTRIES * 2})})

    with pytest.raises(ModelBehaviorError, match="jars: expected each key once"):
        run(agent(output_type=Stock))


@pytest.mark.parametrize("model", [ScriptedModel([]), "elsewhere/some-model"])
def test_another_provider_needs_a_target(model, pantry):
    with pytest.raises(toolform.Error, match="pass `target`"):
        run(agent(loose(pantry.restock), model=model))
