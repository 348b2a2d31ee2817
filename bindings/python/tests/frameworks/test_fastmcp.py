import copy
import json
from typing import Annotated

import anthropic
import openai
import pytest
import toolform
from drivers import CLAUDE, GPT
from fastmcp import Client, Context, FastMCP
from fastmcp.server.middleware import Middleware
from fastmcp.tools import Tool, ToolResult
from pantry import DONE, ENTRIES, ILLEGAL_NAME, JARS, Courier, Crate, wait
from pydantic import WithJsonSchema
from toolform.fastmcp import ToolformMiddleware

STRICT = "openai-chat-strict"
GO = [{"role": "user", "content": "Go."}]


def server(*functions, target=STRICT, **named):
    served = FastMCP("pantry", middleware=[ToolformMiddleware(target)] if target else [])
    for name, function in {**{each.__name__: each for each in functions}, **named}.items():
        served.tool(function, name=name)
    return served


def ask(served, method, *args, **options):
    async def through_a_client():
        async with Client(served) as client:
            return await getattr(client, method)(*args, **options)

    return wait(through_a_client())


def listed(served):
    return {tool.name: tool.input_schema for tool in ask(served, "list_tools")}


def called(served, name, arguments, **options):
    result = ask(served, "call_tool", name, arguments, raise_on_error=False, **options)
    return result.is_error, result.content[0].text


def openai_calls(schemas):
    """What a client does that turns strict mode on for a server's tools."""
    functions = [{"name": name, "parameters": schema, "strict": True} for name, schema in schemas.items()]
    tools = [{"type": "function", "function": function} for function in functions]
    message = openai.OpenAI().chat.completions.create(model=GPT, messages=GO, tools=tools).choices[0].message
    return [(each.function.name, json.loads(each.function.arguments)) for each in message.tool_calls]


def anthropic_calls(schemas):
    tools = [{"name": name, "input_schema": schema, "strict": True} for name, schema in schemas.items()]
    message = anthropic.Anthropic().messages.create(model=CLAUDE, messages=GO, tools=tools, max_tokens=100)
    return [(block.name, block.input) for block in message.content]


def test_without_the_adapter_a_strict_client_is_refused(script, pantry):
    script(DONE)

    with pytest.raises(openai.BadRequestError, match="restock"):
        openai_calls(listed(server(pantry.restock, target=None)))


@pytest.mark.parametrize(("target", "model_calls"), [(STRICT, openai_calls), ("anthropic-strict", anthropic_calls)])
def test_hard_tools_arrive_intact(target, model_calls, script, pantry):
    served = server(pantry.ship, target=target, **{ILLEGAL_NAME: pantry.restock})
    crate = {"label": "a", "crates": [{"label": "b", "crates": [{"label": "c", "crates": []}]}]}
    by = {"kind": "courier", "street": "Elm"}
    shipment = toolform.compile([pantry.ship], target).encode("ship", {"by": by, "crate": crate})
    calls = [{"name": "pantry_restock", "arguments": {"jars": ENTRIES, "shelf": None}}]
    script({"calls": [*calls, {"name": "ship", "arguments": shipment}]})

    results = [called(served, name, arguments) for name, arguments in model_calls(listed(served))]

    assert results == [(False, "Restocked."), (False, "Shipped.")]
    assert pantry.received == [{"jars": JARS, "shelf": None}, {"by": Courier(**by), "crate": Crate(**crate)}]


@pytest.mark.parametrize(
    ("name", "count", "feedback"),
    [
        ("pantry_restock", "many", 'jars[0].value: expected an integer, got "many"'),
        ("pantry_restock", 3, "jars[0].value: jars come in pairs"),
        (ILLEGAL_NAME, 2, "pantry_restock"),
    ],
)
def test_a_bad_call_gets_feedback_and_does_not_run(name, count, feedback, pantry):
    served = server(**{ILLEGAL_NAME: pantry.restock})

    is_error, text = called(served, name, {"jars": [{"key": "fig", "value": count}], "shelf": None})

    assert is_error and feedback in text
    assert pantry.received == []


def test_the_context_is_injected_and_not_the_models_to_give():
    async def restock(jars: dict[str, int], ctx: Context) -> str:
        return f"{ctx.fastmcp.name} has {jars}"

    served = server(restock)

    assert list(listed(served)["restock"]["properties"]) == ["jars"]
    assert called(served, "restock", {"jars": ENTRIES}) == (False, "pantry has {'fig': 2}")
    assert called(served, "restock", {"jars": ENTRIES, "ctx": {}})[0]


def test_later_middleware_and_a_tool_that_calls_another_have_the_authors_shape(pantry):
    seen = []

    class Audit(Middleware):
        async def on_call_tool(self, context, call_next):
            seen.append((context.message.name, context.message.arguments))
            return await call_next(context)

    async def refill(jars: dict[str, int], ctx: Context) -> str:
        return (await ctx.fastmcp.call_tool(ILLEGAL_NAME, {"jars": jars})).content[0].text

    served = server(refill, **{ILLEGAL_NAME: pantry.restock})
    served.add_middleware(Audit())

    assert called(served, "refill", {"jars": ENTRIES}) == (False, "Restocked.")
    assert seen == [("refill", {"jars": JARS}), (ILLEGAL_NAME, {"jars": JARS})]


def test_a_tool_is_listed_alike_however_many_there_are(pantry):
    served = server(target="anthropic-strict", **{f"restock_{number}": pantry.restock for number in range(30)})

    assert {schema["properties"]["jars"]["type"] for schema in listed(served).values()} == {"array"}
    assert called(served, "restock_29", {"jars": ENTRIES}) == (False, "Restocked.")


def test_a_tool_with_only_a_schema_is_validated_and_left_as_it_is():
    class Book(Tool):
        async def run(self, arguments):
            return ToolResult(arguments["day"])

    schema = {"type": "object", "properties": {"day": {"type": "string", "format": "date"}}, "required": ["day"]}
    served = server()
    book = served.add_tool(Book(name="book", parameters=copy.deepcopy(schema)))

    assert called(served, "book", {"day": "soon"})[0]
    assert called(served, "book", {"day": "2027-01-02"}) == (False, "2027-01-02")
    assert book.parameters == schema


def test_each_version_of_a_tool_is_decoded_as_itself(pantry):
    served = server()
    served.tool(pantry.clear, name="tool", version="1")
    served.tool(pantry.restock, name="tool", version="2")

    assert called(served, "tool", {"jars": ENTRIES, "shelf": None}) == (False, "Restocked.")
    assert called(served, "tool", {"shelves": None}, version="1") == (False, "Cleared.")


def test_a_mounted_server_and_a_tool_that_comes_later_are_decoded(pantry):
    served = server(pantry.clear)
    assert list(listed(served)) == ["clear"]

    served.mount(server(pantry.restock, target=None), namespace="cellar")

    assert called(served, "cellar_restock", {"jars": ENTRIES, "shelf": "top", "set_to_null": None})[0] is False
    assert pantry.received == [{"jars": JARS, "shelf": "top"}]


def test_a_mounted_server_may_have_the_middleware_too(pantry):
    served = server()
    served.mount(server(pantry.restock))

    assert called(served, "restock", {"jars": ENTRIES, "shelf": "top"}) == (False, "Restocked.")
    assert pantry.received == [{"jars": JARS, "shelf": "top"}]


@pytest.mark.parametrize("is_destructive", [False, True])
def test_a_destructive_tool_is_repaired_with_more_care(is_destructive):
    def clear(shelf: str = "all") -> str:
        return "Cleared."

    served = server(target="anthropic")
    served.tool(clear, annotations={"destructiveHint": is_destructive})

    assert called(served, "clear", {"shelf": None})[0] == is_destructive


def test_an_unusable_tool_is_named_and_the_others_work(caplog, pantry):
    def weigh(grams: Annotated[int, WithJsonSchema({"type": "weight"})]) -> str:
        return "Weighed."

    served = server(weigh, pantry.clear)

    assert list(listed(served)) == ["clear"]
    assert '"weigh" cannot be used' in caplog.text
    is_error, text = called(served, "weigh", {"grams": 1})
    assert is_error and '"weigh" cannot be used' in text


def test_a_misspelt_target_is_an_error_at_once():
    with pytest.raises(ValueError, match="openai-strict"):
        ToolformMiddleware("openai-strict")
