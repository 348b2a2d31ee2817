"""Anthropic Messages."""

from collections.abc import Iterator

from ..checks import Json, check_names, check_pattern, check_steps, join_runs, require
from ..framing import Reply, json_reply, sse_reply
from ..schemas import check_anthropic
from ..signing import check_blob, check_signed_text, sign
from ..turn import Turn, fragments, new_id
from .base import INPUT_TOKENS, OUTPUT_TOKENS, Api

USAGE = {
    "input_tokens": INPUT_TOKENS,
    "output_tokens": OUTPUT_TOKENS,
    "cache_creation_input_tokens": 0,
    "cache_read_input_tokens": 0,
}


class Anthropic(Api):
    name = "anthropic"
    endings = ("/messages",)

    def refusal(self, message: str) -> Json:
        error = {"type": "invalid_request_error", "message": message}
        return {"type": "error", "error": error, "request_id": new_id("req_")}

    def check(self) -> list[str]:
        tools = [tool for tool in self.body.get("tools") or [] if tool.get("type") in (None, "custom")]
        names = [tool["name"] for tool in tools]
        check_names(names, r"[a-zA-Z0-9_-]{1,128}")
        for tool in tools:
            check_anthropic(tool["input_schema"], tool["name"], strict=bool(tool.get("strict")))
            for key in tool["input_schema"].get("properties", {}):
                check_pattern("property name", key, r"[a-zA-Z0-9_.-]{1,64}")
        if output := (self.body.get("output_config") or {}).get("format") or self.body.get("output_format"):
            check_anthropic(output["schema"], "output format", strict=True)
        messages = [(message["role"], _blocks(message["content"])) for message in self.body["messages"]]
        check_steps([self._check_message(blocks) for blocks in join_runs(messages, {"user", "assistant"})])
        return names

    def _check_message(self, blocks: list[Json]) -> tuple[list[str], list[str]]:
        calls: list[str] = []
        results: list[str] = []
        for index, block in enumerate(blocks):
            if block["type"] == "tool_use":
                check_pattern("call id", block["id"], r"[a-zA-Z0-9_-]+")
                require(isinstance(block["input"], dict), "replayed arguments must be an object")
                calls.append(block["id"])
            elif block["type"] == "tool_result":
                require(index == len(results), "results must come first in their message")
                require(isinstance(block.get("content", ""), str | list), "a result must be text or a list of blocks")
                results.append(block["tool_use_id"])
            elif block["type"] == "thinking":
                check_signed_text(self.name, block["thinking"], block["signature"])
            elif block["type"] == "redacted_thinking":
                check_blob(self.name, "redacted_thinking", block["data"])
        return calls, results

    def reply(self, turn: Turn) -> Reply:
        head = {"id": new_id("msg_"), "type": "message", "role": "assistant", "model": self.body.get("model")}
        reason = turn.stop(finished="end_turn", calls="tool_use", cut_off="max_tokens")
        stop = {"stop_reason": reason, "stop_sequence": None}
        content = list(self._content(turn))
        if not self.stream:
            return json_reply({**head, "content": [block for block, _ in content], **stop, "usage": USAGE})
        started: Json = {**head, "content": [], **stop, "stop_reason": None, "usage": {**USAGE, "output_tokens": 1}}
        events: list[Json] = [{"type": "message_start", "message": started}, {"type": "ping"}]
        blanks: Json = {"thinking": "", "signature": "", "text": "", "input": {}}
        for index, (block, deltas) in enumerate(content):
            opened = {key: blanks.get(key, value) for key, value in block.items()}
            events.append({"type": "content_block_start", "index": index, "content_block": opened})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        return sse_reply([*events, {"type": "message_delta", "delta": stop, "usage": USAGE}, {"type": "message_stop"}])

    def _content(self, turn: Turn) -> Iterator[tuple[Json, list[Json]]]:
        """Each block, whole and as deltas."""
        if turn.reasoning:
            signature = sign(self.name, turn.reasoning)
            deltas = [{"type": "thinking_delta", "thinking": piece} for piece in fragments(turn.reasoning)]
            deltas.append({"type": "signature_delta", "signature": signature})
            yield {"type": "thinking", "thinking": turn.reasoning, "signature": signature}, deltas
        if turn.text:
            deltas = [{"type": "text_delta", "text": piece} for piece in fragments(turn.text)]
            yield {"type": "text", "text": turn.text}, deltas
        for call in turn.calls:
            # The real API opens with an empty fragment.
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in ["", *fragments(call.arguments)]]
            yield {"type": "tool_use", "id": new_id("toolu_"), "name": call.name, "input": call.parsed() or {}}, deltas


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
