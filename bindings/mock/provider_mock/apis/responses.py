"""OpenAI Responses."""

from collections.abc import Iterator

from ..checks import Json, check_answered, check_pattern, require
from ..framing import Reply, json_reply, sse_reply
from ..signing import check_blob, sign
from ..turn import Turn, fragments, new_id
from .base import INPUT_TOKENS, OUTPUT_TOKENS, TOTAL_TOKENS
from .openai import CREATED, NAME, OpenAI, check_format, check_functions

USAGE = {
    "input_tokens": INPUT_TOKENS,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": OUTPUT_TOKENS,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": TOTAL_TOKENS,
}


class Responses(OpenAI):
    name = "openai-responses"
    endings = ("/responses",)

    def check(self) -> list[str]:
        names = check_functions([tool for tool in self.body.get("tools") or [] if tool["type"] == "function"], NAME)
        output = (self.body.get("text") or {}).get("format") or {}
        if output.get("type") == "json_schema":
            check_format(output)
        calls, results = [], []
        for item in self._history():
            if item.get("type") == "function_call":
                check_pattern("replayed tool name", item["name"], NAME)
                require(isinstance(item["arguments"], str), "replayed arguments must be text")
                calls.append(item["call_id"])
            elif item.get("type") == "function_call_output":
                require(isinstance(item["output"], str | list), "a result must be text or a list of parts")
                results.append(item["call_id"])
            elif item.get("encrypted_content") is not None:
                check_blob(self.name, "encrypted_content", item["encrypted_content"])
        check_answered(calls, results)
        return names

    def reply(self, turn: Turn) -> Reply:
        output = list(self._items(turn))
        if turn.cut_off and output:
            output[-1]["status"] = "incomplete"
        response: Json = {
            "id": new_id("resp_"),
            "object": "response",
            "created_at": CREATED,
            "model": self.body.get("model"),
            "status": "incomplete" if turn.cut_off else "completed",
            "error": None,
            "incomplete_details": {"reason": "max_output_tokens"} if turn.cut_off else None,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": self.body.get("tool_choice") or "auto",
            "tools": self.body.get("tools") or [],
            "usage": USAGE,
        }
        if self.body.get("store") is not False:
            self.stored[response["id"]] = self._history() + output
            self.stored.update({item["id"]: [item] for item in output})
        if not self.stream:
            return json_reply(response)
        return sse_reply({**event, "sequence_number": number} for number, event in enumerate(_events(response)))

    def _history(self) -> list[Json]:
        """The input, with the stored items that it only refers to."""
        previous, items = self.body.get("previous_response_id"), self.body["input"]
        history = [*self._recall(previous)] if previous else []
        for item in [] if isinstance(items, str) else items:
            history += self._recall(item["id"]) if item.get("type") == "item_reference" else [item]
        return history

    def _recall(self, key: str) -> list[Json]:
        require(key in self.stored, f"nothing is stored as {key!r}")
        return list(self.stored[key])

    def _items(self, turn: Turn) -> Iterator[Json]:
        if turn.reasoning:
            summary = [{"type": "summary_text", "text": turn.reasoning}]
            blob = sign(self.name, turn.reasoning)
            yield {"type": "reasoning", "id": new_id("rs_"), "summary": summary, "encrypted_content": blob}
        if turn.text:
            parts = [{"type": "output_text", "text": turn.text, "annotations": [], "logprobs": []}]
            yield {
                "type": "message",
                "id": new_id("msg_"),
                "role": "assistant",
                "status": "completed",
                "content": parts,
            }
        for call in turn.calls:
            ids = {"id": new_id("fc_"), "call_id": new_id("call_")}
            yield {
                "type": "function_call",
                **ids,
                "name": call.name,
                "arguments": call.arguments,
                "status": "completed",
            }


def _event(name: str, at: Json, /, **members: object) -> Json:
    return {"type": f"response.{name}", **at, **members}


def _events(response: Json) -> Iterator[Json]:
    started: Json = {**response, "status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
    yield _event("created", {}, response=started)
    yield _event("in_progress", {}, response=started)
    for index, item in enumerate(response["output"]):
        blanks: Json = {"arguments": "", "content": [], "summary": [], "status": "in_progress"}
        opened = {key: blanks.get(key, value) for key, value in item.items()}
        yield _event("output_item.added", {"output_index": index}, item=opened)
        yield from _item_events(item, {"item_id": item["id"], "output_index": index})
        yield _event("output_item.done", {"output_index": index}, item=item)
    yield _event(response["status"], {}, response=response)


def _item_events(item: Json, at: Json) -> Iterator[Json]:
    if item["type"] == "function_call":
        for piece in fragments(item["arguments"]):
            yield _event("function_call_arguments.delta", at, delta=piece)
        yield _event("function_call_arguments.done", at, name=item["name"], arguments=item["arguments"])
    elif item["type"] == "message":
        at = {**at, "content_index": 0}
        yield from _part_events(item["content"][0], at, "content_part", "output_text", logprobs=[])
    else:
        at = {**at, "summary_index": 0}
        yield from _part_events(item["summary"][0], at, "reasoning_summary_part", "reasoning_summary_text")


def _part_events(part: Json, at: Json, part_name: str, text_name: str, **extra: object) -> Iterator[Json]:
    yield _event(f"{part_name}.added", at, part={**part, "text": ""})
    for piece in fragments(part["text"]):
        yield _event(f"{text_name}.delta", at, delta=piece, **extra)
    yield _event(f"{text_name}.done", at, text=part["text"], **extra)
    yield _event(f"{part_name}.done", at, part=part)
