import asyncio
import copy
from typing import Annotated

import pytest
import toolform
from drivers import langchain_model
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call
from langchain.agents.structured_output import ProviderStrategy, StructuredOutputValidationError, ToolStrategy
from langchain.tools import InjectedState, ToolRuntime
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool, Tool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from openai import BadRequestError
from pantry import DONE, ENTRIES, ILLEGAL_NAME, JARS, Stock, call, declared, replayed, told, wait
from pydantic import BaseModel, Field, model_validator
from toolform.langchain import ToolformMiddleware

GO = {"messages": "Go."}
RESTOCK = call({"jars": ENTRIES, "shelf": None})


def agent(tools, *middleware, api="openai-chat", **options):
    return create_agent(langchain_model(api), tools, middleware=[*middleware, ToolformMiddleware()], **options)


def test_without_the_adapter_a_native_output_closes_a_tools_map(script, pantry):
    mock = script(DONE)
    plain = create_agent(langchain_model("openai-chat"), [pantry.restock], response_format=ProviderStrategy(Stock))

    with pytest.raises(BadRequestError):
        plain.invoke(GO)

    schema, strict = declared(mock.requests[0])["restock"]
    assert strict
    assert schema["properties"]["jars"] == {"type": "object", "additionalProperties": False}


def test_without_the_adapter_recursion_is_cut(script, pantry):
    mock = script(DONE)

    create_agent(langchain_model("openai-chat"), [pantry.ship]).invoke(GO)

    schema, _ = declared(mock.requests[0])["ship"]
    assert schema["properties"]["crate"]["properties"]["crates"]["items"] == {}


def test_without_the_adapter_a_streamed_call_that_was_cut_off_runs(script, pantry):
    script(call('{"shelves": ["top", "bott', stop="cut-off"), DONE)

    list(create_agent(langchain_model("openai-chat"), [pantry.clear]).stream(GO, stream_mode="messages"))

    assert pantry.received == [{"shelves": ["top", "bott"]}]


@pytest.mark.parametrize("api", ["openai-chat", "openai-responses", "anthropic"])
def test_streamed_text_that_langchain_completes_does_not_run_though_its_turn_finished(api, script, pantry):
    mock = script(call('{"shelves": ["top", "bott'), DONE)

    list(agent([pantry.clear], api=api).stream(GO, stream_mode="messages"))

    assert "cut off" in told(mock.requests[1])
    assert pantry.received == []


def test_text_that_langchain_cannot_parse_is_repaired(script, pantry):
    text = '{"shelves": ["top"],}'
    mock = script(call(text), DONE)

    agent([pantry.clear]).invoke(GO)

    assert pantry.received == [{"shelves": ["top"]}]
    assert mock.requests[1]["body"]["messages"][1]["tool_calls"][0]["function"]["arguments"] == text


@pytest.mark.parametrize("forged", ["state", "runtime"])
def test_state_and_runtime_are_injected_and_not_the_models_to_give(forged, script):
    received = []

    @tool
    def restock(jars: dict[str, int], state: Annotated[dict, InjectedState], runtime: ToolRuntime[str]) -> None:
        """Set how many jars the pantry holds."""
        received.append((jars, state["messages"][0].text, runtime.context))

    mock = script(call({"jars": ENTRIES, forged: {}}), call({"jars": ENTRIES}), DONE)

    agent([restock]).invoke(GO, context="ann")

    assert list(declared(mock.requests[0])["restock"][0]["properties"]) == ["jars"]
    assert forged in told(mock.requests[1])
    assert received == [(JARS, "Go.", "ann")]


EDIT = {"type": "edit", "edited_action": {"name": ILLEGAL_NAME, "args": {"jars": {}}}}


@pytest.mark.parametrize(("decision", "jars"), [({"type": "approve"}, JARS), (EDIT, {})])
def test_approval_has_the_authors_shape_and_resumes_in_another_agent(decision, jars, script, pantry):
    saver, config = InMemorySaver(), {"configurable": {"thread_id": "one"}}

    def approving():
        approval = HumanInTheLoopMiddleware({ILLEGAL_NAME: True})
        return agent([tool(ILLEGAL_NAME)(pantry.restock)], approval, checkpointer=saver)

    mock = script(RESTOCK, DONE)
    [waiting] = approving().invoke(GO, config)["__interrupt__"][0].value["action_requests"]
    assert (waiting["name"], waiting["args"]) == (ILLEGAL_NAME, {"jars": JARS})

    approving().invoke(Command(resume={"decisions": [decision]}), config)

    assert pantry.received == [{"jars": jars, "shelf": None}]
    assert replayed(mock.requests[1]) == [("pantry_restock", {"jars": ENTRIES, "shelf": None})]


def test_a_bad_call_does_not_run_though_it_is_approved(script, pantry):
    config = {"configurable": {"thread_id": "one"}}
    mock = script(call({"jars": JARS | {"plum": "many"}, "shelf": None}), DONE)
    approving = agent([pantry.restock], HumanInTheLoopMiddleware({"restock": True}), checkpointer=InMemorySaver())

    approving.invoke(GO, config)
    approving.invoke(Command(resume={"decisions": [{"type": "approve"}]}), config)

    assert "Invalid arguments" in told(mock.requests[1])
    assert pantry.received == []


def test_arguments_that_other_middleware_clears_are_not_replayed(script, pantry):
    @wrap_model_call
    def forget(request, handler):
        messages = copy.deepcopy(request.messages)
        for each in (each for it in messages if isinstance(it, AIMessage) for each in it.tool_calls):
            each["args"] = {}
        return handler(request.override(messages=messages))

    mock = script(RESTOCK, DONE)

    agent([pantry.restock], forget).invoke(GO)

    assert replayed(mock.requests[1]) == [("restock", {})]


@pytest.mark.parametrize("api", ["openai-chat", "anthropic"])
def test_an_output_tool_keeps_its_map(api, script):
    mock = script(call({"jars": [{"key": "fig", "value": 3}]}), call({"jars": ENTRIES}))

    state = agent([], api=api, response_format=ToolStrategy(Stock)).invoke(GO)

    assert declared(mock.requests[0])["Stock"][1] is True
    assert "jars[0].value: jars come in pairs" in told(mock.requests[1])
    assert state["structured_response"] == Stock(jars=JARS)


def test_two_output_calls_are_both_refused(script, pantry):
    once = call({"jars": ENTRIES}, tool=1)
    mock = script({"calls": once["calls"] * 2}, once)

    state = agent([pantry.clear], response_format=ToolStrategy(Stock)).invoke(GO)

    assert "multiple structured responses" in told(mock.requests[1])
    assert state["structured_response"] == Stock(jars=JARS)


def test_a_bare_class_is_a_native_output_whose_error_has_the_models_path(script, pantry):
    script(RESTOCK, {"text": '{"jars": [{"key": "fig", "value": 3}]}'})

    with pytest.raises(StructuredOutputValidationError, match=r"jars\[0\]\.value: jars come in pairs"):
        agent([pantry.restock], response_format=Stock).invoke(GO)

    assert pantry.received == [{"jars": JARS, "shelf": None}]


def test_a_native_output_works_beside_tools_on_another_server(script, another_server, pantry):
    script(RESTOCK, {"text": '{"jars": []}'})

    state = agent([pantry.restock], response_format=ProviderStrategy(Stock)).invoke(GO)

    assert (pantry.received, state["structured_response"]) == ([{"jars": JARS, "shelf": None}], Stock(jars={}))


def test_a_field_is_declared_and_filled_by_its_alias(script):
    class Query(BaseModel):
        page_size: int = Field(10, alias="pageSize")

    sizes = []
    query = StructuredTool(name="query", args_schema=Query, func=lambda page_size: sizes.append(page_size))
    mock = script(call({"pageSize": 50}), DONE)

    agent([query]).invoke(GO)

    assert (list(declared(mock.requests[0])["query"][0]["properties"]), sizes) == (["pageSize"], [50])


def test_the_validators_of_an_args_schema_are_feedback(script):
    class Span(BaseModel):
        first: int
        last: int

        @model_validator(mode="after")
        def is_in_order(self):
            assert self.first <= self.last, "first comes first"
            return self

    span = StructuredTool(name="span", args_schema=Span, func=lambda first, last: pytest.fail("it ran"))
    mock = script(call({"first": 2, "last": 1}), DONE)

    agent([span]).invoke(GO)

    assert "Invalid arguments: first comes first" in told(mock.requests[1])


def test_a_tool_with_only_a_schema_is_validated_and_left_as_it_is(script):
    received = []
    schema = {"type": "object", "properties": {"day": {"type": "string", "format": "date"}}, "required": ["day"]}
    book = StructuredTool(name="book", args_schema=copy.deepcopy(schema), func=lambda day: received.append(day))
    echo = Tool("echo", received.append, "Say it again.")
    mock = script(call({"day": "soon"}), call({"day": "2027-01-02"}), call({"__arg1": "Hi."}, tool=1), DONE)

    agent([book, echo]).invoke(GO)

    assert "date" in told(mock.requests[1])
    assert received == ["2027-01-02", "Hi."]
    assert book.args_schema == schema


def test_built_in_tools_and_a_tools_extras_pass_through(script, pantry):
    search, cache = {"type": "web_search_20250305", "name": "web_search"}, {"cache_control": {"type": "ephemeral"}}
    mock = script(call({"jars": ENTRIES}), DONE)

    agent([tool(pantry.restock, extras=cache), search], api="anthropic").invoke(GO)

    own, built_in = mock.requests[0]["body"]["tools"]
    assert (own["cache_control"], built_in) == (cache["cache_control"], search)
    assert pantry.received == [{"jars": JARS, "shelf": None}]


def test_a_tool_that_this_step_did_not_declare_does_not_run(script, pantry):
    @wrap_model_call
    def one_at_a_time(request, handler):
        return handler(request.override(tools=[request.tools[len(request.messages) > 1]]))

    mock = script(RESTOCK, {"calls": [{"name": "restock", "arguments": {"jars": JARS}}]}, DONE)

    agent([pantry.restock, pantry.clear], one_at_a_time).invoke(GO)

    assert [list(declared(request)) for request in mock.requests[:2]] == [["restock"], ["clear"]]
    assert "restock" in told(mock.requests[2])
    assert pantry.received == [{"jars": JARS, "shelf": None}]


def test_concurrent_runs_each_decode_with_their_own_set(script, pantry):
    middleware, agents = ToolformMiddleware(), []
    for api, arguments in [("openai-chat", {"jars": ENTRIES, "shelf": None}), ("anthropic", {"jars": ENTRIES})] * 2:
        script(call(arguments), DONE)
        agents.append(create_agent(langchain_model(api), [pantry.restock], middleware=[middleware]))

    async def together():
        await asyncio.gather(*(each.ainvoke(GO) for each in agents))

    wait(together())

    assert pantry.received == [{"jars": JARS, "shelf": None}] * 4


def test_another_provider_needs_a_target(pantry):
    model = GenericFakeChatModel(messages=iter(["Done."]))

    with pytest.raises(toolform.Error, match="GenericFakeChatModel takes; pass `target`"):
        create_agent(model, [pantry.restock], middleware=[ToolformMiddleware()]).invoke(GO)
