"""One call as each API sends it: in a body, and in a stream whose events hold 20 bytes of it each."""

import json
from collections.abc import Callable
from typing import Any

Json = Any
FRAGMENT = 20
ID = "Xq3fT8vLm2RkPz7cYb1NwHd5"


def compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"))


def fragments(call: str) -> list[str]:
    return [call[at : at + FRAGMENT] for at in range(0, len(call), FRAGMENT)]


def sse(events: list[Json], named_by: str | None = None) -> list[str]:
    return [(f"event: {event[named_by]}\n" if named_by else "") + f"data: {compact(event)}\n\n" for event in events]


def chat(call: str) -> tuple[Json, list[str]]:
    def completion(kind: str, key: str, message: Json, reason: str | None) -> Json:
        choice = {"index": 0, key: message, "logprobs": None, "finish_reason": reason}
        return {"id": f"chatcmpl-{ID}", "object": kind, "created": 1798761600, "model": "gpt-5", "choices": [choice]}

    def chunk(delta: Json, reason: str | None = None) -> Json:
        return completion("chat.completion.chunk", "delta", delta, reason)

    def message(arguments: str, **index: int) -> Json:
        entry = {**index, "id": f"call_{ID}", "type": "function", "function": {"name": "tool", "arguments": arguments}}
        return {"role": "assistant", "content": None, "tool_calls": [entry], "refusal": None}

    usage = {
        "prompt_tokens": 412,
        "completion_tokens": 38,
        "total_tokens": 450,
        "prompt_tokens_details": {"cached_tokens": 0},
        "completion_tokens_details": {"reasoning_tokens": 0},
    }
    deltas = [chunk({"tool_calls": [{"index": 0, "function": {"arguments": text}}]}) for text in fragments(call)]
    events = [chunk(message("", index=0)), *deltas, chunk({}, "tool_calls")]
    body = completion("chat.completion", "message", message(call), "tool_calls") | {"usage": usage}
    return body, [*sse(events), "data: [DONE]\n\n"]


def responses(call: str) -> tuple[Json, list[str]]:
    def item(status: str, arguments: str) -> Json:
        named = {"id": f"fc_{ID}", "type": "function_call", "call_id": f"call_{ID}", "name": "tool"}
        return named | {"status": status, "arguments": arguments}

    def response(status: str, output: list[Json], usage: Json) -> Json:
        head = {"id": f"resp_{ID}", "object": "response", "created_at": 1798761600, "status": status, "model": "gpt-5"}
        settings = {"parallel_tool_calls": True, "store": True, "tool_choice": "auto", "truncation": "disabled"}
        return head | {"error": None, "incomplete_details": None, "output": output} | settings | {"usage": usage}

    usage = {
        "input_tokens": 412,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": 38,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": 450,
    }
    body, place = response("completed", [item("completed", call)], usage), {"item_id": f"fc_{ID}", "output_index": 0}
    events = [
        ("created", {"response": response("in_progress", [], None)}),
        ("output_item.added", {"output_index": 0, "item": item("in_progress", "")}),
        *(("function_call_arguments.delta", place | {"delta": text}) for text in fragments(call)),
        ("function_call_arguments.done", place | {"arguments": call}),
        ("output_item.done", {"output_index": 0, "item": item("completed", call)}),
        ("completed", {"response": body}),
    ]
    numbered = [{"type": f"response.{kind}", "sequence_number": n, **rest} for n, (kind, rest) in enumerate(events)]
    return body, sse(numbered, "type")


def anthropic(call: str) -> tuple[Json, list[str]]:
    def block(arguments: Json) -> Json:
        return {"type": "tool_use", "id": f"toolu_{ID}", "name": "tool", "input": arguments}

    def message(content: list[Json], reason: str | None) -> Json:
        head = {"id": f"msg_{ID}", "type": "message", "role": "assistant", "model": "claude-sonnet-4-6"}
        return head | {"content": content, "stop_reason": reason, "stop_sequence": None, "usage": usage}

    usage = {"input_tokens": 412, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0, "output_tokens": 38}
    deltas = ({"type": "input_json_delta", "partial_json": text} for text in fragments(call))
    events = [
        {"type": "message_start", "message": message([], None)},
        {"type": "content_block_start", "index": 0, "content_block": block({})},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use", "stop_sequence": None}, "usage": usage},
        {"type": "message_stop"},
    ]
    return message([block(json.loads(call))], "tool_use"), sse(events, "type")


def gemini(call: str) -> tuple[Json, list[str]]:
    """This API streams a call in one event."""
    part = {"functionCall": {"name": "tool", "args": json.loads(call), "id": ID[:8]}, "thoughtSignature": ID * 12}
    body = {
        "candidates": [{"content": {"parts": [part], "role": "model"}, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {"promptTokenCount": 412, "candidatesTokenCount": 38, "totalTokenCount": 450},
        "modelVersion": "gemini-3-flash",
        "responseId": ID,
    }
    return body, sse([body])


def interactions(call: str) -> tuple[Json, list[str]]:
    def step(arguments: Json) -> Json:
        return {"type": "function_call", "id": ID[:8], "name": "tool", "arguments": arguments}

    head = {"id": f"v1_{ID}", "object": "interaction", "model": "gemini-3-flash"}
    usage = {"total_input_tokens": 412, "total_output_tokens": 38, "total_thought_tokens": 0, "total_tokens": 450}
    ended = head | {"status": "requires_action", "usage": usage}
    deltas = ({"type": "arguments_delta", "arguments": text} for text in fragments(call))
    events = [
        {"event_type": "interaction.created", "interaction": head | {"status": "in_progress"}},
        {"event_type": "step.start", "index": 0, "step": step({})},
        *({"event_type": "step.delta", "index": 0, "delta": delta} for delta in deltas),
        {"event_type": "step.stop", "index": 0},
        {"event_type": "interaction.completed", "interaction": ended},
    ]
    return ended | {"steps": [step(json.loads(call))]}, sse(events, "event_type")


def bedrock(call: str) -> tuple[Json, list[str]]:
    """The events are one to a line, as an SDK hands them over."""
    named, first = {"toolUseId": f"tooluse_{ID}", "name": "tool"}, {"contentBlockIndex": 0}
    cost = {"usage": {"inputTokens": 412, "outputTokens": 38, "totalTokens": 450}, "metrics": {"latencyMs": 640}}
    events = [
        {"messageStart": {"role": "assistant"}},
        {"contentBlockStart": first | {"start": {"toolUse": named}}},
        *({"contentBlockDelta": first | {"delta": {"toolUse": {"input": text}}}} for text in fragments(call)),
        {"contentBlockStop": first},
        {"messageStop": {"stopReason": "tool_use"}},
        {"metadata": cost},
    ]
    message = {"role": "assistant", "content": [{"toolUse": named | {"input": json.loads(call)}}]}
    return {"output": {"message": message}, "stopReason": "tool_use"} | cost, [f"{compact(it)}\n" for it in events]


APIS: dict[str, Callable[[str], tuple[Json, list[str]]]] = {
    "openai-chat": chat,
    "openai-responses": responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "gemini-interactions": interactions,
    "bedrock": bedrock,
}


def envelopes(call: str) -> dict[str, Json]:
    """For each API's plain target, the text of the body and that of each event."""
    spelt = {target: spell(call) for target, spell in APIS.items()}
    return {target: {"body": compact(body), "events": events} for target, (body, events) in spelt.items()}
