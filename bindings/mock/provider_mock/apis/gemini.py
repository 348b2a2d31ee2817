"""Gemini's generateContent and streamGenerateContent, on the Gemini API and on Vertex."""

import re

from ..checks import Json, check_names, check_steps, join_runs, require
from ..framing import Reply, json_reply, sse_reply
from ..protobuf import check_schema, fields
from ..signing import check_blob, decode, sign
from ..turn import Turn, fragments, new_id
from .base import INPUT_TOKENS, OUTPUT_TOKENS, TOTAL_TOKENS, Api

USAGE = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS, "totalTokenCount": TOTAL_TOKENS}
# Stands in for the signature of a call that another model made. Clients send it bare or in base64.
SKIP = "skip_thought_signature_validator"


class Gemini(Api):
    name = "gemini"
    endings = (":generateContent", ":streamGenerateContent")

    @property
    def stream(self) -> bool:
        return self.path.endswith(":streamGenerateContent")

    @property
    def _model(self) -> str:
        return self.path.rpartition("/")[2].rpartition(":")[0]

    @property
    def _signs_every_step(self) -> bool:
        return bool(re.match(r"gemini-[3-9]", self._model))

    def refusal(self, message: str) -> Json:
        return {"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}

    def check(self) -> list[str]:
        body = fields(self.body)
        tools = [fields(one) for tool in body.get("tools", []) for one in fields(tool).get("functionDeclarations", [])]
        names = [tool["name"] for tool in tools]
        check_names(names, r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}")
        for tool in tools:
            self._check_slot(tool, "parameters", "parametersJsonSchema", tool["name"])
            self._check_slot(tool, "response", "responseJsonSchema", tool["name"])
        self._check_slot(fields(body.get("generationConfig", {})), "responseSchema", "responseJsonSchema", "output")
        # Chat helpers keep each chunk of a stream as a message of its own.
        messages = [(content.get("role", "user"), list(map(fields, content["parts"]))) for content in body["contents"]]
        history = join_runs(messages, {"model"})
        check_steps([(_names(parts, "functionCall"), _names(parts, "functionResponse")) for parts in history])
        self._check_parts(history)
        return names

    def _check_slot(self, owner: Json, openapi: str, json_schema: str, at: str) -> None:
        if openapi in owner:
            require(json_schema not in owner, f"{at}: {openapi} and {json_schema} exclude each other")
            check_schema(owner[openapi], f"{at}/{openapi}", vertex="/publishers/" in self.path)

    def _check_parts(self, history: list[list[Json]]) -> None:
        for part in (part for parts in history for part in parts):
            signature = part.get("thoughtSignature", SKIP)
            if signature != SKIP and decode(signature, lenient=True) != SKIP.encode():
                check_blob(self.name, "thoughtSignature", signature, lenient=True)
            if result := part.get("functionResponse"):
                require(isinstance(result.get("response", {}), dict), "a result must be an object")
        # Only the steps since the user last spoke need a signature.
        for parts in reversed(history if self._signs_every_step else []):
            if calls := [part for part in parts if "functionCall" in part]:
                require("thoughtSignature" in calls[0], "the first call of a step lacks its thoughtSignature")
            elif not _names(parts, "functionResponse"):
                break

    def reply(self, turn: Turn) -> Reply:
        split = fragments if self.stream else lambda text: [text] if text else []
        prose: list[Json] = [{"text": piece, "thought": True} for piece in split(turn.reasoning)]
        prose += [{"text": piece} for piece in split(turn.text)]
        calls: list[Json] = [
            {"functionCall": {"id": new_id("call_"), "name": call.name, "args": arguments}}
            for call in turn.calls
            if (arguments := call.parsed()) is not None
        ]
        reason = "STOP" if len(calls) == len(turn.calls) else "MALFORMED_FUNCTION_CALL"
        end = {"finishReason": "MAX_TOKENS" if turn.cut_off else reason}
        last = calls or [prose.pop() if turn.text else {"text": ""}]
        if turn.reasoning or (calls and self._signs_every_step):
            last[0]["thoughtSignature"] = sign(self.name, turn.reasoning)
        head = {"responseId": new_id(""), "modelVersion": self._model, "usageMetadata": USAGE}

        def chunk(parts: list[Json], **rest: str) -> Json:
            return {"candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, **rest}], **head}

        if self.stream:
            return sse_reply([*(chunk([part]) for part in prose), chunk(last, **end)])
        return json_reply(chunk(prose + last, **end))


def _names(parts: list[Json], kind: str) -> list[str]:
    return [part[kind]["name"] for part in parts if kind in part]
