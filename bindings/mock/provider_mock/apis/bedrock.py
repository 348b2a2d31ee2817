"""Bedrock's Converse and ConverseStream, with Claude's schema rules."""

import base64
import json
from collections.abc import Iterator
from typing import Any

from ..checks import Json, check_names, check_pattern, check_steps, join_runs, require
from ..framing import Reply, event_stream_reply, json_reply
from ..schemas import check_anthropic
from ..signing import check_blob, check_signed_text, decode, sign
from ..turn import Turn, fragments, new_id
from .base import INPUT_TOKENS, OUTPUT_TOKENS, TOTAL_TOKENS, Api

NAME = r"[a-zA-Z0-9_-]{1,64}"
METADATA = {
    "usage": {"inputTokens": INPUT_TOKENS, "outputTokens": OUTPUT_TOKENS, "totalTokens": TOTAL_TOKENS},
    "metrics": {"latencyMs": 1},
}
ERROR_TYPES = {400: "ValidationException", 403: "AccessDeniedException", 429: "ThrottlingException"}


class Bedrock(Api):
    name = "bedrock"
    endings = ("/converse", "/converse-stream")

    @property
    def stream(self) -> bool:
        return self.path.endswith("-stream")

    def refusal(self, message: str) -> Json:
        return {"message": message}

    def error(self, status: int, body: Any) -> Reply:
        # AWS's SDKs choose the exception's class by this header.
        return json_reply(body, status, {"x-amzn-errortype": ERROR_TYPES.get(status, "InternalServerException")})

    def check(self) -> list[str]:
        tools = _members(self.body.get("toolConfig", {}).get("tools", []), "toolSpec")
        names = [tool["name"] for tool in tools]
        check_names(names, NAME)
        for tool in tools:
            require(tool.get("description") != "", f"{tool['name']}: a description cannot be empty")
            check_anthropic(tool["inputSchema"]["json"], tool["name"], strict=bool(tool.get("strict")))
        if output := self.body.get("outputConfig", {}).get("textFormat"):
            check_anthropic(json.loads(output["structure"]["jsonSchema"]["schema"]), "output format", strict=True)
        messages = [(message["role"], message["content"]) for message in self.body["messages"]]
        # Results cannot be spread over several messages.
        steps = [self._check_message(blocks) for blocks in join_runs(messages, {"assistant"})]
        check_steps(steps)
        require(tools or not any(calls for calls, _ in steps), "a history with calls needs toolConfig")
        return names

    def _check_message(self, blocks: list[Json]) -> tuple[list[str], list[str]]:
        calls, results = _members(blocks, "toolUse"), _members(blocks, "toolResult")
        for call in calls:
            check_pattern("replayed tool name", call["name"], NAME)
            check_pattern("call id", call["toolUseId"], r"[a-zA-Z0-9_.:-]{1,64}")
            require(isinstance(call["input"], dict), "replayed arguments must be an object")
        for result in results:
            objects = all(isinstance(value, dict) for value in _members(result["content"], "json"))
            require(objects, "a json result must be an object")
        for reasoning in _members(blocks, "reasoningContent"):
            if signed := reasoning.get("reasoningText"):
                check_signed_text(self.name, signed["text"], signed.get("signature", ""))
            else:
                check_blob(self.name, "redactedContent", decode(reasoning["redactedContent"]).decode("latin-1"))
        return [call["toolUseId"] for call in calls], [result["toolUseId"] for result in results]

    def reply(self, turn: Turn) -> Reply:
        stop = {"stopReason": turn.stop(finished="end_turn", calls="tool_use", cut_off="max_tokens")}
        content = list(self._content(turn))
        if not self.stream:
            message = {"role": "assistant", "content": [block for block, _ in content]}
            return json_reply({"output": {"message": message}, **stop, **METADATA})
        events: list[tuple[str, Json]] = [("messageStart", {"role": "assistant"})]
        for index, (block, deltas) in enumerate(content):
            at = {"contentBlockIndex": index}
            # Only a call has a start event.
            if call := block.get("toolUse"):
                start = {"toolUse": {"toolUseId": call["toolUseId"], "name": call["name"]}}
                events.append(("contentBlockStart", {**at, "start": start}))
            events += [("contentBlockDelta", {**at, "delta": delta}) for delta in deltas]
            events.append(("contentBlockStop", at))
        return event_stream_reply([*events, ("messageStop", stop), ("metadata", METADATA)])

    def _content(self, turn: Turn) -> Iterator[tuple[Json, list[Json]]]:
        """Each block, whole and as deltas."""
        if turn.reasoning:
            signature = sign(self.name, turn.reasoning)
            deltas = [{"reasoningContent": {"text": piece}} for piece in fragments(turn.reasoning)]
            deltas.append({"reasoningContent": {"signature": signature}})
            yield {"reasoningContent": {"reasoningText": {"text": turn.reasoning, "signature": signature}}}, deltas
            # The blob's bytes are text, since pydantic-ai decodes them as UTF-8.
            blob = base64.b64encode(sign(self.name, f"redacted {turn.reasoning}").encode()).decode()
            redacted = {"reasoningContent": {"redactedContent": blob}}
            yield redacted, [redacted]
        if turn.text:
            yield {"text": turn.text}, [{"text": piece} for piece in fragments(turn.text)]
        for call in turn.calls:
            use = {"toolUseId": new_id("tooluse_"), "name": call.name, "input": call.parsed() or {}}
            yield {"toolUse": use}, [{"toolUse": {"input": piece}} for piece in fragments(call.arguments)]


def _members(unions: list[Json], kind: str) -> list[Any]:
    return [union[kind] for union in unions if kind in union]
