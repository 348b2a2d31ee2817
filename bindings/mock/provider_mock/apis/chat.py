"""OpenAI Chat Completions. It has no signed reasoning, so a turn's is dropped."""

from collections.abc import Iterator

from ..checks import Json, check_pattern, check_steps, join_runs, require
from ..framing import Reply, json_reply, sse_reply
from ..turn import Turn, fragments, new_id
from .base import INPUT_TOKENS, OUTPUT_TOKENS, TOTAL_TOKENS
from .openai import CREATED, NAME, OpenAI, check_format, check_functions

USAGE = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": TOTAL_TOKENS}


class Chat(OpenAI):
    name = "openai-chat"
    endings = ("/chat/completions",)

    def check(self) -> list[str]:
        functions = [tool["function"] for tool in self.body.get("tools") or [] if tool["type"] == "function"]
        names = check_functions(functions, r"[a-zA-Z0-9_-]{1,64}")
        if output := (self.body.get("response_format") or {}).get("json_schema"):
            check_format(output)
        steps = []
        for run in join_runs([(message["role"], [message]) for message in self.body["messages"]], {"tool"}):
            calls = run[0].get("tool_calls") or []
            for function in (call["function"] for call in calls if call["type"] == "function"):
                check_pattern("replayed tool name", function["name"], NAME)
                require(isinstance(function["arguments"], str), "replayed arguments must be text")
            steps.append(([call["id"] for call in calls], [m["tool_call_id"] for m in run if m["role"] == "tool"]))
        check_steps(steps)
        return names

    def reply(self, turn: Turn) -> Reply:
        calls = [
            {"id": new_id("call_"), "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in turn.calls
        ]
        head = {"id": new_id("chatcmpl-"), "created": CREATED, "model": self.body.get("model")}
        reason = turn.stop(finished="stop", calls="tool_calls", cut_off="length")
        message: Json = {"role": "assistant", "content": turn.text or (None if calls else ""), "refusal": None}
        if not self.stream:
            if calls:
                message["tool_calls"] = calls
            choices = _choices(reason, message=message)
            return json_reply({**head, "object": "chat.completion", "choices": choices, "usage": USAGE})
        chunks: list[Json] = [{"choices": _choices(None, delta=delta)} for delta in _deltas(message, calls)]
        chunks.append({"choices": _choices(reason, delta={})})
        if (self.body.get("stream_options") or {}).get("include_usage"):
            chunks.append({"choices": [], "usage": USAGE})
        return sse_reply(({**head, "object": "chat.completion.chunk", **chunk} for chunk in chunks), done_marker=True)


def _choices(reason: str | None, **content: Json) -> list[Json]:
    return [{"index": 0, **content, "logprobs": None, "finish_reason": reason}]


def _deltas(message: Json, calls: list[Json]) -> Iterator[Json]:
    yield {**message, "content": None if message["content"] is None else ""}
    for piece in fragments(message["content"] or ""):
        yield {"content": piece}
    for index, call in enumerate(calls):
        yield {"tool_calls": [{"index": index, **call, "function": {**call["function"], "arguments": ""}}]}
        for piece in fragments(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
