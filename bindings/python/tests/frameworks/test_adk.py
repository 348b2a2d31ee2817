import asyncio
import json

import pytest
from drivers import AdkSession, adk_model, adk_tool
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm
from google.adk.tools import BaseTool, ToolContext, google_search
from google.genai import types
from openai import AsyncOpenAI
from pantry import DONE, ENTRIES, ILLEGAL_NAME, JARS, Stock, call, declared, replayed, told, wait
from toolform.adk import ToolformPlugin

STRICT = "openai-chat-strict"


def agent(*tools, api="gemini", **options):
    return LlmAgent(name="pantry", model=adk_model(api), tools=list(tools), **options)


def run(agent, target=None):
    return wait(AdkSession(agent, ToolformPlugin(target)).send())


def test_without_the_adapter_a_tool_runs_with_a_list_for_its_map(script, pantry):
    script(call({"jars": ["fig"]}), DONE)

    wait(AdkSession(agent(pantry.restock)).send())

    assert pantry.received == [{"jars": ["fig"], "shelf": None}]


def test_without_the_adapter_a_call_that_was_cut_off_runs_with_no_arguments(script, pantry):
    script(call('{"shelves": ["top", "bott', stop="cut-off"), DONE)

    wait(AdkSession(agent(pantry.clear, api="openai-chat")).send())

    assert pantry.received == [{"shelves": None}]


def test_the_context_is_injected_and_not_the_models_to_give(script):
    received = []

    async def restock(jars: dict[str, int], tool_context: ToolContext) -> str:
        received.append((tool_context.user_id, jars))
        return "Restocked."

    mock = script(call({"jars": JARS, "tool_context": {}}), call({"jars": JARS}), DONE)

    run(agent(restock))

    assert list(declared(mock.requests[0])["restock"][0]["properties"]) == ["jars"]
    assert "tool_context" in told(mock.requests[1])
    assert received == [("ann", JARS)]


def test_confirmation_and_callbacks_have_the_authors_shape(script, pantry):
    seen = []
    tool = adk_tool(ILLEGAL_NAME, pantry.restock, require_confirmation=lambda jars, **_: sum(jars.values()) > 1)
    mock = script(call({"jars": ENTRIES, "shelf": None}), DONE)
    watched = agent(tool, api="openai-chat", before_tool_callback=lambda tool, args, tool_context: seen.append(args))
    session = AdkSession(watched, ToolformPlugin(STRICT))

    *_, request = [each for event in wait(session.send()) for each in event.get_function_calls()]
    waiting = request.args["originalFunctionCall"]
    assert (waiting["name"], waiting["args"], pantry.received) == (ILLEGAL_NAME, {"jars": JARS}, [])

    confirmation = types.FunctionResponse(id=request.id, name=request.name, response={"confirmed": True})
    wait(session.send(types.Part(function_response=confirmation)))

    assert pantry.received == [{"jars": JARS, "shelf": None}]
    assert seen == [{"jars": JARS}] * 2
    assert replayed(mock.requests[1]) == [("pantry_restock", {"jars": ENTRIES, "shelf": None})]


def test_an_answer_is_replayed_as_written(script):
    text = json.dumps({"jars": ENTRIES})
    mock = script({"text": text}, {"text": text})
    session = AdkSession(agent(api="openai-chat", output_schema=Stock), ToolformPlugin())

    [answer], _ = wait(session.send()), wait(session.send())

    assert json.loads(answer.content.parts[0].text) == {"jars": JARS}
    assert mock.requests[1]["body"]["messages"][-2]["content"] == text


def test_an_answer_that_does_not_fit_is_an_error(script):
    script({"text": '{"jars": ["fig"]}'})

    with pytest.raises(RuntimeError, match="Invalid answer: jars"):
        run(agent(output_schema=Stock))


def test_claudes_answer_keeps_its_map(script):
    script(call({"jars": ENTRIES}))

    events = run(agent(api="anthropic", output_schema=Stock, output_key="stock"))

    assert events[-1].actions.state_delta["stock"] == {"jars": JARS}


def test_an_answer_through_adks_tool_keeps_its_map(script, pantry):
    script({"calls": [{"name": "set_model_response", "arguments": {"jars": JARS}}]})

    events = run(agent(pantry.clear, output_schema=Stock, output_key="stock"))

    assert events[-1].actions.state_delta["stock"] == {"jars": JARS}


def test_a_tool_in_geminis_dialect_is_validated(script):
    received = []

    class Count(BaseTool):
        def _get_declaration(self):
            parameters = types.Schema(type="OBJECT", properties={"jars": types.Schema(type="INTEGER", minimum=1)})
            return types.FunctionDeclaration(name=self.name, parameters=parameters)

        async def run_async(self, *, args, tool_context):
            received.append(args)
            return "Counted."

    mock = script(call({"jars": 0}), call({"jars": 2}), DONE)

    run(agent(Count(name="count", description="Count jars.")))

    assert "Invalid arguments: jars" in told(mock.requests[1])
    assert received == [{"jars": 2}]


def test_built_in_tools_and_transfers_pass_through(script, pantry):
    mock = script({"calls": [{"name": "transfer_to_agent", "arguments": {"agent_name": "clerk"}}]}, call({}), DONE)
    clerk = LlmAgent(name="clerk", tools=[pantry.clear, google_search], disallow_transfer_to_parent=True)

    run(agent(sub_agents=[clerk]))

    assert {"googleSearch": {}} in mock.requests[1]["body"]["tools"]
    assert pantry.received == [{"shelves": None}]


def test_concurrent_runs_each_decode_with_their_own_set_and_leave_nothing_behind(script, pantry):
    plugin, sessions = ToolformPlugin(STRICT), []
    for tool, arguments in [(pantry.restock, {"jars": ENTRIES, "shelf": None}), (pantry.clear, {"shelves": None})]:
        script(call(arguments), DONE)
        each = agent(adk_tool("tool", tool), api="openai-chat")
        each.model.client = AsyncOpenAI()
        sessions.append(AdkSession(each, plugin))

    async def together():
        await asyncio.gather(*(session.send() for session in sessions))

    wait(together())

    assert sorted(pantry.received, key=len) == [{"shelves": None}, {"jars": JARS, "shelf": None}]
    assert plugin._steps == {}


def test_another_provider_needs_a_target(pantry):
    class Elsewhere(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            yield pytest.fail("a request was made")

    with pytest.raises(RuntimeError, match="Elsewhere takes; pass `target`"):
        run(LlmAgent(name="pantry", model=Elsewhere(model="some-model"), tools=[pantry.restock]))
