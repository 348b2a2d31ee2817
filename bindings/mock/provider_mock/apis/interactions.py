"""Gemini's Interactions, for a client that keeps the history itself."""

from collections.abc import Iterator

from ..checks import Json, check_answered, check_names, require
from ..framing import Reply, json_reply, sse_reply
from ..signing import check_blob, decode, sign
from ..turn import Turn, fragments, new_id
from .base import INPUT_TOKENS, OUTPUT_TOKENS, TOTAL_TOKENS, Api
from .gemini import SKIP

USAGE = {"total_input_tokens": INPUT_TOKENS, "total_output_tokens": OUTPUT_TOKENS, "total_tokens": TOTAL_TOKENS}
TOOL_KEYS = {"type", "name", "description", "parameters", "defer_loading", "short_description"}
STEPS = {"user_input", "model_output", "thought", "function_call", "function_result"}


class Interactions(Api):
    name = "gemini-interactions"
    endings = ("/interactions",)

    def refusal(self, message: str) -> Json:
        return {"error": {"code": "invalid_request", "message": message}}

    def check(self) -> list[str]:
        tools = [tool for tool in self.body.get("tools", []) if tool["type"] == "function"]
        names = [tool["name"] for tool in tools]
        check_names(names, r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}")
        for tool in tools:
            require(tool.keys() <= TOOL_KEYS, f"unknown keys in a tool: {sorted(tool.keys() - TOOL_KEYS)}")
        format_keys = self.body.get("response_format", {}).keys()
        require(format_keys <= {"type", "mime_type", "schema"}, f"unknown keys in the format: {sorted(format_keys)}")
        steps = self.body["input"]
        require(all(step["type"] in STEPS for step in steps), "a step has an unknown type")
        calls = [step["id"] for step in steps if step["type"] == "function_call"]
        check_answered(calls, [step["call_id"] for step in steps if step["type"] == "function_result"])
        self._check_signatures(steps)
        return names

    def _check_signatures(self, steps: list[Json]) -> None:
        is_signed = False
        for step in steps:
            if step["type"] in ("user_input", "function_result"):
                is_signed = False
            elif signature := step.get("signature"):
                if decode(signature, lenient=True) != SKIP.encode():
                    check_blob(self.name, "signature", signature, lenient=True)
                is_signed = True
            require(is_signed or step["type"] != "function_call", "the first call of a turn lacks its signature")

    def reply(self, turn: Turn) -> Reply:
        status = turn.stop(finished="completed", calls="requires_action", cut_off="incomplete")
        head = {"id": new_id("v1_"), "object": "interaction", "model": self.body.get("model")}
        end = {**head, "status": status, "usage": USAGE}
        steps = list(self._steps(turn))
        if not self.stream:
            return json_reply({**end, "steps": [whole for whole, _, _ in steps]})
        events: list[Json] = [{"event_type": "interaction.created", "interaction": {**head, "status": "in_progress"}}]
        for index, (_, start, deltas) in enumerate(steps):
            events.append({"event_type": "step.start", "index": index, "step": start})
            events += [{"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"event_type": "step.stop", "index": index})
        return sse_reply([*events, {"event_type": "interaction.completed", "interaction": end}], done_marker=True)

    def _steps(self, turn: Turn) -> Iterator[tuple[Json, Json, list[Json]]]:
        """Each step as a body has it, and as a stream's start and deltas."""
        signed = {"signature": sign(self.name, turn.reasoning)}
        summary = {"summary": [_text(turn.reasoning)]} if turn.reasoning else {}
        thoughts: list[Json] = [{"type": "thought_summary", "content": _text(it)} for it in fragments(turn.reasoning)]
        start: Json = {"type": "thought"}
        yield {**start, **summary, **signed}, start, [*thoughts, {"type": "thought_signature", **signed}]
        if turn.text:
            start = {"type": "model_output"}
            yield {**start, "content": [_text(turn.text)]}, start, [_text(piece) for piece in fragments(turn.text)]
        for call in turn.calls:
            start = {"type": "function_call", "id": new_id(""), "name": call.name, "arguments": {}}
            deltas = [{"type": "arguments_delta", "arguments": piece} for piece in fragments(call.arguments)]
            yield {**start, "arguments": call.parsed() or {}}, start, deltas


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
