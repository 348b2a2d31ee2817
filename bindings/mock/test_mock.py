"""The mock passes good requests and refuses bad ones. Other tests prove little unless it does."""

import base64
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from provider_mock import MockServer

Json = dict[str, Any]

PATHS = {
    "chat": "/chat/completions",
    "responses": "/v1/responses",
    "anthropic": "/v1/messages?beta=true",
    "gemini": "/v1beta/models/gemini-3-flash:generateContent",
    "interactions": "/v1beta/interactions",
    "bedrock": "/model/claude/converse",
}
OPENAI = ["chat", "responses"]
CLAUDE = ["anthropic", "bedrock"]
STRICT = OPENAI + CLAUDE
TEXT = {"type": "string"}
CALLING = {"reasoning": "Hm.", "calls": [{"tool": 0, "arguments": {"x": 1}}]}


def record(x: Json, **extra: object) -> Json:
    return {"type": "object", "properties": {"x": x}, "required": ["x"], "additionalProperties": False, **extra}


def fetch(url: str, body: object = None) -> tuple[int, Any]:
    try:
        response = build_opener(ProxyHandler({})).open(url, None if body is None else json.dumps(body).encode())
    except HTTPError as error:
        response = error
    with response:
        return response.status, json.load(response)


def request(api: str, schema: Json | None = None, names: tuple[str, ...] = ("f",), strict: bool = True) -> Json:
    plain = {"type": "object", "properties": {"x": TEXT}}
    schema = schema or (plain if api == "gemini" else record(TEXT))
    tools = [{"name": name, "strict": strict} for name in names]
    if api == "chat":
        return {"messages": [], "tools": [{"type": "function", "function": {**t, "parameters": schema}} for t in tools]}
    if api == "responses":
        return {"input": [], "tools": [{"type": "function", **t, "parameters": schema} for t in tools]}
    if api == "anthropic":
        return {"messages": [], "tools": [{**t, "input_schema": schema} for t in tools]}
    if api == "gemini":
        return {"contents": [], "tools": [{"functionDeclarations": [{"name": n, "parameters": schema} for n in names]}]}
    if api == "interactions":
        return {"input": [], "tools": [{"type": "function", "name": n, "parameters": schema} for n in names]}
    specs = [{"toolSpec": {**t, "inputSchema": {"json": schema}}} for t in tools]
    return {"messages": [], "toolConfig": {"tools": specs}}


def with_history(api: str, history: list[Json]) -> Json:
    key = {"responses": "input", "interactions": "input", "gemini": "contents"}.get(api, "messages")
    return {**request(api), key: history}


@pytest.fixture(scope="module")
def server() -> Iterator[MockServer]:
    with MockServer() as running:
        yield running


def refusal(server: MockServer, api: str, body: Json) -> str:
    """Why the request is refused, or nothing if it passes."""
    scenario = server.scenario([{"text": "Done."}])
    status, reply = fetch(scenario.url + PATHS[api], body)
    reason: str = scenario.requests[0]["refusal"] or ""
    assert status == (400 if reason else 200)
    assert not reason or reply.get("error", reply)["message"] == reason
    return reason


def exchange(server: MockServer, api: str) -> tuple[list[Json], Json]:
    """The model's signed call as history, and the message that answers it."""
    _, reply = fetch(server.scenario([CALLING]).url + PATHS[api], request(api))
    if api == "chat":
        message = reply["choices"][0]["message"]
        return [message], {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": "1"}
    if api == "responses":
        items = reply["output"]
        return items, {"type": "function_call_output", "call_id": items[-1]["call_id"], "output": "1"}
    if api == "anthropic":
        result = {"type": "tool_result", "tool_use_id": reply["content"][-1]["id"], "content": "1"}
        return [{"role": "assistant", "content": reply["content"]}], {"role": "user", "content": [result]}
    if api == "gemini":
        result = {"functionResponse": {"name": "f", "response": {"output": 1}}}
        return [reply["candidates"][0]["content"]], {"role": "user", "parts": [result]}
    if api == "interactions":
        steps = reply["steps"]
        return steps, {"type": "function_result", "call_id": steps[-1]["id"], "result": "1"}
    message = reply["output"]["message"]
    result = {"toolResult": {"toolUseId": message["content"][-1]["toolUse"]["toolUseId"], "content": [{"text": "1"}]}}
    return [message], {"role": "user", "content": [result]}


def edited(value: Any, key: str, edit: Any) -> Any:
    """A copy in which `edit` has been applied to every member called `key`."""
    return json.loads(json.dumps(value), object_hook=lambda o: {**o, key: edit(o[key])} if key in o else o)


@pytest.mark.parametrize("api", PATHS)
def test_names(server: MockServer, api: str) -> None:
    assert not refusal(server, api, request(api, names=("f", "g-2")))
    assert "does not match" in refusal(server, api, request(api, names=("a b",)))
    assert "repeated" in refusal(server, api, request(api, names=("f", "f")))


@pytest.mark.parametrize("api", [*OPENAI, "bedrock"])
def test_names_in_the_history(server: MockServer, api: str) -> None:
    turn, result = exchange(server, api)
    assert "replayed tool name" in refusal(
        server, api, with_history(api, [*edited(turn, "name", "{}.g".format), result])
    )


@pytest.mark.parametrize(
    ("schema", "refusers", "reason"),
    [
        (record({"type": "object", "properties": {}}), STRICT, "additionalProperties"),
        (record({"type": "object", "additionalProperties": TEXT}), STRICT, "additionalProperties"),
        (record(TEXT, required=[]), OPENAI, "required"),
        (record({"oneOf": [TEXT]}), STRICT, "oneOf"),
        (record({"type": "array", "items": TEXT, "uniqueItems": True}), STRICT, "uniqueItems"),
        (record({"type": "array", "items": TEXT, "minItems": 2}), CLAUDE, "minItems"),
        (record({"type": "integer", "minimum": 1}), CLAUDE, "minimum"),
        (record({**TEXT, "format": "uri"}), OPENAI, "format"),
        (record({**TEXT, "pattern": "(?!a)"}), STRICT, "lookaround"),
        (record({"type": ["string", "null"], "enum": ["a", None]}), CLAUDE, "enum"),
        (record({}), STRICT, "'type'"),
        (record({"$ref": "#/properties/x"}), STRICT, "top-level"),
        (record({"$ref": "#/$defs/A", "title": "X"}, **{"$defs": {"A": TEXT}}), OPENAI, "beside '$ref'"),
        (record({"$ref": "#"}), CLAUDE, "recursion"),
        (record({"$ref": "#/$defs/A"}, **{"$defs": {"A": record({"$ref": "#/$defs/A"})}}), CLAUDE, "recursion"),
        (record(TEXT, properties={"oneOf": TEXT}, required=["oneOf"]), [], ""),
    ],
)
@pytest.mark.parametrize("api", STRICT)
def test_strict_schemas(server: MockServer, api: str, schema: Json, refusers: list[str], reason: str) -> None:
    output = {"type": "json_schema", "name": "answer", "strict": True, "schema": schema}
    formats: dict[str, Json] = {
        "chat": {"response_format": {"type": "json_schema", "json_schema": output}},
        "responses": {"text": {"format": output}},
        "anthropic": {"output_config": {"format": output}},
        "bedrock": {"outputConfig": {"textFormat": {"structure": {"jsonSchema": {"schema": json.dumps(schema)}}}}},
    }
    for body in (request(api, schema), request(api) | formats[api]):
        found = refusal(server, api, body)
        assert reason in found if api in refusers else not found
    assert not refusal(server, api, request(api, schema, strict=False))


@pytest.mark.parametrize("api", STRICT)
def test_roots(server: MockServer, api: str) -> None:
    assert "root" in refusal(server, api, request(api, TEXT))
    assert "root" in refusal(server, api, request(api, record(TEXT, anyOf=[record(TEXT)]), strict=False))


@pytest.mark.parametrize(
    ("field", "reason"),
    [
        (record(TEXT), "additionalProperties"),
        ({"any_of": [{"$ref": "#"}]}, "$ref"),
        ({"type": ["string", "null"]}, "'type'"),
        ({"type": "INTEGER", "enum": [1]}, "'enum'"),
        ({"type": "ARRAY"}, "'items'"),
    ],
)
def test_gemini_parameters(server: MockServer, field: Json, reason: str) -> None:
    body = request("gemini", {"type": "OBJECT", "properties": {"x": field}})
    assert reason in refusal(server, "gemini", body)
    assert not refusal(server, "gemini", json.loads(json.dumps(body).replace("parameters", "parametersJsonSchema")))


@pytest.mark.parametrize("api", PATHS)
def test_calls_and_results_pair_up(server: MockServer, api: str) -> None:
    turn, result = exchange(server, api)
    assert not refusal(server, api, with_history(api, [*turn, result]))
    assert "calls without a result" in refusal(server, api, with_history(api, turn))
    assert "results without a call" in refusal(server, api, with_history(api, [result]))


@pytest.mark.parametrize(
    ("api", "key"),
    [
        ("responses", "encrypted_content"),
        ("anthropic", "signature"),
        ("anthropic", "thinking"),
        ("gemini", "thoughtSignature"),
        ("interactions", "signature"),
        ("bedrock", "signature"),
        ("bedrock", "redactedContent"),
    ],
)
def test_signed_data_encoded_twice(server: MockServer, api: str, key: str) -> None:
    turn, result = exchange(server, api)
    turn = edited(turn, key, lambda text: base64.b64encode(text.encode()).decode())
    assert "changed" in refusal(server, api, with_history(api, [*turn, result]))


def test_an_interaction_needs_its_thought(server: MockServer) -> None:
    (_, call), result = exchange(server, "interactions")
    assert "lacks its signature" in refusal(server, "interactions", with_history("interactions", [call, result]))


def test_gemini_signatures(server: MockServer) -> None:
    turn, result = exchange(server, "gemini")
    signature = turn[0]["parts"][-1]["thoughtSignature"]

    def replay(value: str | None) -> str:
        history = [*edited(turn, "thoughtSignature", lambda _: value), result]
        return refusal(server, "gemini", with_history("gemini", history))

    assert {"+", "/"} <= set(signature)
    assert not replay(signature.replace("+", "-").replace("/", "_").rstrip("="))
    assert not replay("skip_thought_signature_validator")
    assert "lacks" in replay(None)


@pytest.mark.parametrize("api", PATHS)
def test_streams(server: MockServer, api: str) -> None:
    scenario = server.scenario([{**CALLING, "text": "Wait."}])
    path = PATHS[api].replace(":generate", ":streamGenerate").replace("/converse", "/converse-stream")
    body = json.dumps({**request(api), "stream": True}).encode()
    with build_opener(ProxyHandler({})).open(scenario.url + path, body) as response:
        assert "stream" in response.headers["content-type"]
        assert b'"name": "f"' in response.read()
    assert scenario.requests[0]["stream"]


def test_stored_responses(server: MockServer) -> None:
    url = server.scenario([CALLING, {}, {}]).url + PATHS["responses"]
    _, reply = fetch(url, request("responses"))
    call = reply["output"][-1]
    result = {"type": "function_call_output", "call_id": call["call_id"], "output": "1"}
    assert fetch(url, {"previous_response_id": reply["id"], "input": "Hello"})[0] == 400
    assert fetch(url, {"previous_response_id": reply["id"], "input": [result]})[0] == 200
    assert fetch(url, {"input": [{"type": "item_reference", "id": call["id"]}, result]})[0] == 200


def test_a_script_from_start_to_end(server: MockServer) -> None:
    turns = [{"status": 429, "body": {"slow": True}}, {"calls": [{"tool": 1, "arguments": '{"x'}], "stop": "cut-off"}]
    url = fetch(f"{server.url}/scenarios", {"turns": turns})[1]["url"]
    chat, body = url + PATHS["chat"], request("chat", names=("f", "g"))
    assert "malformed" in fetch(chat, {})[1]["error"]["message"]
    assert fetch(chat, body) == (429, {"slow": True})
    choice = fetch(chat, body)[1]["choices"][0]
    assert choice["message"]["tool_calls"][0]["function"] == {"name": "g", "arguments": '{"x'}
    assert choice["finish_reason"] == "length"
    assert fetch(chat, body)[0] == 400
    last = {"api": "openai-chat", "stream": False, "body": body, "status": 400}
    assert fetch(f"{url}/requests")[1][3:] == [{**last, "refusal": "the scenario has no turn left"}]


@pytest.mark.parametrize("turn", [{"txt": "a"}, {"text": 1}, {"stop": "length"}, {"calls": [{}]}])
def test_bad_scripts(server: MockServer, turn: Json) -> None:
    assert fetch(f"{server.url}/scenarios", {"turns": [turn]})[0] == 400


def test_the_process_ends_with_its_input() -> None:
    command = [sys.executable, "-m", "provider_mock"]
    ended = subprocess.run(command, cwd=Path(__file__).parent, input=b"", capture_output=True, timeout=10, check=True)
    assert ended.stdout.startswith(b"http://127.0.0.1:")
