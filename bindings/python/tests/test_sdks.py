"""The providers' own clients, against a mock that refuses what they refuse."""

import asyncio
import base64
import json
from typing import Annotated, Literal

import anthropic
import boto3
import openai
import pytest
import toolform
from google import genai
from pydantic import AfterValidator, BaseModel, Field


class Chat:
    """Sends a request in each way that the SDK has: whole, as raw events, and through its helper for streams."""

    target = "openai-chat-strict"

    def __init__(self, url, is_async=False):
        self.api = (openai.AsyncOpenAI if is_async else openai.OpenAI)(base_url=f"{url}/v1").chat.completions

    def request(self, tools, messages, choice):
        return {"model": "m", "messages": messages, "tools": tools.declarations, "tool_choice": choice}

    def whole(self, request):
        return self.api.create(**request)

    def events(self, request):
        return self.api.create(**request, stream=True)

    def helper(self, request):
        with self.api.stream(**request) as stream:
            yield from stream

    def gathered(self, request):
        with self.api.stream(**request) as stream:
            return stream.get_final_completion()


class Responses(Chat):
    target = "openai-responses-strict"

    def __init__(self, url, is_async=False):
        self.api = (openai.AsyncOpenAI if is_async else openai.OpenAI)(base_url=f"{url}/v1").responses

    def request(self, tools, messages, choice):
        return {"model": "m", "input": messages, "tools": tools.declarations, "tool_choice": choice}

    def gathered(self, request):
        with self.api.stream(**request) as stream:
            return stream.get_final_response()


class Anthropic(Chat):
    target = "anthropic-strict"

    def __init__(self, url, is_async=False):
        self.api = (anthropic.AsyncAnthropic if is_async else anthropic.Anthropic)(base_url=url).messages

    def request(self, tools, messages, choice):
        return {**super().request(tools, messages, choice), "max_tokens": 100}

    def gathered(self, request):
        with self.api.stream(**request) as stream:
            return stream.get_final_message()


class Gemini:
    target = "gemini"

    def __init__(self, url, is_async=False):
        self.client = genai.Client(http_options={"base_url": url})
        self.api = (self.client.aio if is_async else self.client).models

    def request(self, tools, messages, choice):
        return {"model": "m", "contents": messages, "config": {"tools": tools.declarations, "tool_config": choice}}

    def whole(self, request):
        return self.api.generate_content(**request)

    def events(self, request):
        return self.api.generate_content_stream(**request)


class GeminiOpenApi(Gemini):
    target = "gemini-openapi"


class Interactions:
    target = "gemini-interactions"

    def __init__(self, url, is_async=False):
        self.client = genai.Client(http_options={"base_url": url})
        self.api = (self.client.aio if is_async else self.client).interactions

    def request(self, tools, messages, choice):
        config = {"tool_choice": choice}
        return {"model": "m", "input": messages, "tools": tools.declarations, "generation_config": config}

    def whole(self, request):
        return self.api.create(**request)

    def events(self, request):
        return self.api.create(**request, stream=True)


class Bedrock:
    target = "bedrock-strict"

    def __init__(self, url):
        self.api = boto3.client("bedrock-runtime", endpoint_url=url)

    def request(self, tools, messages, choice):
        return {"modelId": "m", "messages": messages, "toolConfig": {"tools": tools.declarations, "toolChoice": choice}}

    def whole(self, request):
        return self.api.converse(**request)

    def events(self, request):
        return self.api.converse_stream(**request)["stream"]


SDKS = [Chat, Responses, Anthropic, Gemini, GeminiOpenApi, Interactions, Bedrock]
WAYS = [(sdk, way) for sdk in SDKS for way in ("whole", "events", "helper", "gathered") if hasattr(sdk, way)]


def even(number):
    if number % 2:
        raise ValueError("jars come in pairs")
    return number


class Shelf(BaseModel):
    kind: Literal["shelf"]
    below: list["Shelf"] = []


class Crate(BaseModel):
    kind: Literal["crate"]
    label: str | None


class Stock(BaseModel):
    total: int


def pantry(target, received):
    def restock(
        jars: dict[str, Annotated[int, Field(ge=0), AfterValidator(even)]],
        into: Annotated[Shelf | Crate, Field(discriminator="kind")],
        tenant: Annotated[str, toolform.Hidden],
        note: str | None = None,
    ) -> Stock:
        """Set how many jars the pantry holds."""
        received.append((jars, into, tenant, note))
        return Stock(total=sum(jars.values()) + 1000)

    def photo() -> toolform.Image:
        """Take a picture."""
        return toolform.Image(b"\x89PNG\xff", "image/png")

    return toolform.compile([toolform.Tool(restock, name="pantry/restock"), photo], target)


def script(tools):
    """A call that the schema refuses, one that pydantic does, a good one, and the answer."""

    def call(salt):
        good = tools.encode("pantry/restock", {"jars": {"salt": 778}, "into": {"kind": "crate", "label": None}})
        return {"tool": 0, "arguments": json.loads(json.dumps(good).replace("778", str(salt)))}

    return [
        {"reasoning": "Hm.", "calls": [call(-2), call(3)]},
        {"reasoning": "Again.", "text": "Sorry.", "calls": [call(4), {"tool": 1}]},
        {"text": "Stocked."},
    ]


def assert_conversation(scenario, tools, received, calls):
    assert calls.text == "Stocked."
    assert received == [({"salt": 4}, Crate(kind="crate", label=None), "acme", None)]
    assert [request["refusal"] for request in scenario.requests] == [None] * 3
    first, second, third = (json.dumps(request["body"]) for request in scenario.requests)
    path = "jars.salt" if tools.target in ("gemini", "gemini-interactions") else "jars[0].value"
    assert "pantry_restock" in first and ('"strict": true' in first) == tools.target.endswith("strict")
    assert f"{path}: expected at least 0, got -2" in second and f"{path}: jars come in pairs" in second
    assert "1004" in third and "acme" not in third and "tenant" not in third


@pytest.mark.parametrize(("sdk", "way"), WAYS)
def test_a_bad_call_its_feedback_the_corrected_call_and_its_result(server, sdk, way):
    received, partials = [], []
    tools = pantry(sdk.target, received)
    scenario = server.scenario(script(tools))
    client, messages = sdk(scenario.url), [tools.user_message("Restock.")]
    while True:
        response = getattr(client, way)(client.request(tools, messages, tools.tool_choice("auto")))
        if way in ("whole", "gathered"):
            calls = tools.calls(response)
        else:
            stream = tools.stream(response)
            partials += [stream.partial(event.call) for event in stream if event.type in ("arguments", "finished")]
            calls = stream.finish()
        if calls.is_final():
            break
        messages += tools.messages(calls.run(bind={"tenant": "acme"}))

    assert_conversation(scenario, tools, received, calls)
    assert way != "whole" or calls.usage.output_tokens > 0
    assert way in ("whole", "gathered") or {"salt": 4} in [it.get("jars") for it in partials if it]
    # What an SDK adds to its objects is no part of the API.
    assert "parsed" not in json.dumps(scenario.requests[-1]["body"])
    if sdk in (Anthropic, Bedrock, Responses, Interactions):
        assert base64.b64encode(b"\x89PNG\xff").decode() in json.dumps(scenario.requests[-1]["body"])


@pytest.mark.parametrize("sdk", [Chat, Responses, Anthropic, Gemini, Interactions])
def test_async_streams(server, sdk):
    received = []
    tools = pantry(sdk.target, received)
    scenario = server.scenario(script(tools))

    async def main():
        client, messages, text = sdk(scenario.url, is_async=True), [tools.user_message("Restock.")], ""
        while True:
            stream = tools.stream(await client.events(client.request(tools, messages, tools.tool_choice("auto"))))
            text += "".join([event.text async for event in stream if event.type == "text"])
            calls = stream.finish()
            if calls.is_final():
                assert text == "Sorry.Stocked."
                return calls
            messages += tools.render(calls.turn(await calls.arun(bind={"tenant": "acme"})))

    assert_conversation(scenario, tools, received, asyncio.run(main()))


@pytest.mark.parametrize(("sdk", "way"), [(sdk, way) for sdk, way in WAYS if way in ("whole", "events")])
def test_a_call_that_is_cut_off_does_not_run(server, sdk, way):
    received = []
    tools = pantry(sdk.target, received)
    client = sdk(server.scenario([{"calls": script(tools)[1]["calls"][:1], "stop": "cut-off"}]).url)
    choice = tools.tool_choice(tool="pantry/restock")
    response = getattr(client, way)(client.request(tools, [tools.user_message("Restock.")], choice))
    calls = tools.calls(response) if way == "whole" else tools.stream(response).finish()
    assert [reply.error.kind for reply in calls.run(bind={"tenant": "acme"})] == ["cut-off"] and received == []


@pytest.mark.parametrize(("first", "then"), list(zip(SDKS, [*SDKS[1:], SDKS[0]], strict=True)))
def test_a_saved_turn_moves_to_another_provider(server, first, then):
    before, after = pantry(first.target, []), pantry(then.target, [])
    scenario = server.scenario(script(before)[1:])
    client = first(scenario.url)
    calls = before.calls(client.whole(client.request(before, [before.user_message("Go.")], before.tool_choice("auto"))))
    turn = toolform.Turn.from_json(calls.turn(calls.run(bind={"tenant": "acme"})).to_json())

    client, messages = then(scenario.url), [after.user_message("Go."), *after.render(turn)]
    assert after.calls(client.whole(client.request(after, messages, after.tool_choice("auto")))).is_final()
    assert "1004" in json.dumps(scenario.requests[-1]["body"])


class Scores(BaseModel):
    by_name: dict[str, int]


@pytest.mark.parametrize("sdk", SDKS)
def test_structured_output(server, sdk):
    tools = toolform.compile([Stock], sdk.target, answer=Scores)
    by_name = {"a": 1} if sdk in (Gemini, Interactions) else [{"key": "a", "value": 1}]
    scenario = server.scenario([{"text": json.dumps({"by_name": by_name})}])
    client = sdk(scenario.url)
    request = client.request(tools, [tools.user_message("Score.")], tools.tool_choice("auto"))
    if issubclass(sdk, Gemini):
        request["config"].update(tools.response_format["generationConfig"])
    else:
        request.update(tools.response_format)
    assert tools.calls(client.whole(request)).answer() == Scores(by_name={"a": 1})
    assert "by_name" in json.dumps(scenario.requests[0]["body"])
