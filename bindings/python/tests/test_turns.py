"""Responses, streams, answers and choices, with no SDK."""

import asyncio
import json
import pickle
from pathlib import Path

import pytest
import toolform
from pydantic import BaseModel, field_validator
from support import STRICT, chat, entries


def restock(jars: dict[str, int], note: str = ""): ...


TOOLS = toolform.compile([toolform.Tool(restock, name="pantry.restock")], STRICT)
NAME = "pantry_restock"


@pytest.mark.parametrize(
    "spell", [dict, json.dumps, lambda it: json.dumps(it).encode(), lambda it: bytearray(json.dumps(it), "ascii")]
)
def test_a_response_is_a_dict_text_or_bytes(spell):
    usage = {"prompt_tokens": 3, "completion_tokens": 2}
    calls = TOOLS.calls(spell({**chat((NAME, {"jars": entries(a=1)}), text="On it."), "id": "r", "usage": usage}))
    assert [(call.id, call.name, call.arguments) for call in calls] == [("c0", "pantry.restock", {"jars": {"a": 1}})]
    assert (calls.text, calls.stop, calls.response_id, calls.usage.input_tokens) == ("On it.", "finished", "r", 3)
    assert not calls.is_final()


def test_how_a_turn_ends():
    assert TOOLS.calls(chat(text="Done.")).is_final()
    cut = TOOLS.calls(chat(text="Do", stop="length"))
    with pytest.raises(toolform.InvalidCall) as caught:
        cut.is_final()
    assert caught.value.kind == cut.stop == "cut-off"
    with pytest.raises(toolform.ResponseError) as caught:
        TOOLS.calls({"error": {"message": "Slow down.", "code": "rate_limit"}})
    again = pickle.loads(pickle.dumps(caught.value))
    assert (again.kind, again.code) == ("provider", "rate_limit")
    with pytest.raises(toolform.ResponseError, match="one from anthropic"):
        TOOLS.calls({"type": "message", "role": "assistant", "content": [], "stop_reason": "end_turn"})


def test_a_foreign_item_is_listed_and_answered():
    tools = toolform.compile([restock], "openai-responses")
    request = {"type": "mcp_approval_request", "id": "m", "name": "search", "arguments": "{}", "server_label": "s"}
    calls = tools.calls({"object": "response", "status": "completed", "output": [request]})
    (item,) = calls.foreign
    assert (len(calls), calls.is_final(), item.kind, item.item["name"]) == (0, False, request["type"], "search")
    assert tools.messages([item.reply({"approve": True})])[-1]["approve"] is True
    assert tools.render(calls.turn())[-1]["approve"] is False


def test_tool_choice():
    assert TOOLS.tool_choice("none") == "none"
    assert TOOLS.tool_choice(tool="pantry.restock")["function"]["name"] == NAME
    assert TOOLS.one_call_at_a_time() == {"tool_choice": "auto", "parallel_tool_calls": False}
    for wrong in ({"mode": "pantry.restock"}, {"tool": "other"}, {"mode": "none", "tool": "pantry.restock"}):
        with pytest.raises(ValueError, match="tool"):
            TOOLS.tool_choice(**wrong)


class Scores(BaseModel):
    by_name: dict[str, int]

    @field_validator("by_name")
    @classmethod
    def not_empty(cls, scores):
        if not scores:
            raise ValueError("give one score or more")
        return scores


def test_a_structured_answer():
    tools = toolform.compile([], STRICT, answer=Scores)
    assert tools.response_format["response_format"]["json_schema"]["strict"] is True
    assert tools.calls(chat(text=json.dumps({"by_name": entries(a=1)}))).answer() == Scores(by_name={"a": 1})
    with pytest.raises(toolform.InvalidCall, match="Invalid answer: by_name: give one score or more"):
        tools.decode_answer('{"by_name": []}')
    with pytest.raises(toolform.InvalidCall, match="cut off"):
        tools.calls(chat(text=json.dumps({"by_name": entries(a=1)}), stop="length")).answer()
    with pytest.raises(ValueError, match="without an `answer`"):
        _ = TOOLS.response_format


@pytest.mark.parametrize("answer", [list[int], {"type": "array", "items": {"type": "integer"}}])
def test_an_answer_need_not_be_an_object(answer):
    tools = toolform.compile([], STRICT, answer=answer)
    (wrapper,) = tools.response_format["response_format"]["json_schema"]["schema"]["properties"]
    assert tools.decode_answer(json.dumps({wrapper: [1]})).value == [1]


def chunks(*fragments, stop="tool_calls"):
    def chunk(delta, stop=None):
        return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": stop}]}

    yield chunk({"content": "Hm."})
    yield chunk({"tool_calls": [{"index": 0, "id": "c", "function": {"name": NAME, "arguments": ""}}]})
    for fragment in fragments:
        yield chunk({"tool_calls": [{"index": 0, "function": {"arguments": fragment}}]})
    if stop:
        yield chunk({}, stop)


FRAGMENTS = ['{"jars": [{"key": "a", "value": 1}', '], "note": "h\ud83d', '\ude00"}']
WHOLE = {"jars": {"a": 1}, "note": "h😀"}


def test_a_stream_shows_partial_arguments_in_the_authors_shape():
    stream = TOOLS.stream(chunks(*FRAGMENTS))
    seen = [(event.type, stream.partial(event.call) if event.type == "arguments" else event[-1]) for event in stream]
    assert seen[:3] == [("text", "Hm."), ("started", "pantry.restock"), ("arguments", {"jars": {"a": 1}})]
    assert seen[-2:] == [("arguments", WHOLE), ("finished", "pantry.restock")]
    assert stream.finish()[0].arguments == WHOLE and stream.finish() is stream.finish()


def test_a_partial_is_the_same_object_until_there_is_news():
    stream = TOOLS.stream(chunks('{"note": "a"', ", ", '"jars": []}'))
    first, same, last = (stream.partial(0) for event in stream if event.type == "arguments")
    assert first is same and (first, last) == ({"note": "a"}, {"note": "a", "jars": {}})


def test_a_stream_is_finished_whole_after_a_break():
    async def source():
        for chunk in chunks(*FRAGMENTS):
            yield chunk

    async def main():
        stream = TOOLS.stream(source())
        async for _ in stream:
            break
        with pytest.raises(TypeError, match="afinish"):
            stream.finish()
        return await stream.afinish()

    stream = TOOLS.stream(chunks(*FRAGMENTS))
    next(iter(stream))
    assert stream.finish()[0].arguments == asyncio.run(main())[0].arguments == WHOLE


def test_a_stream_takes_bytes_that_are_split_anywhere():
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks(*FRAGMENTS)).encode()
    stream = TOOLS.stream()
    events = [event for at in range(0, len(body), 7) for event in stream.push(body[at : at + 7])]
    assert events[0] == ("text", "Hm.") and stream.finish()[0].arguments == WHOLE
    with pytest.raises(ValueError, match="finished"):
        stream.push(b"")


def test_a_call_in_a_stream_that_breaks_off_does_not_run():
    assert TOOLS.stream(chunks(*FRAGMENTS, stop=None)).finish()[0].error.kind == "cut-off"


def test_a_stream_and_a_response_are_not_taken_for_each_other():
    with pytest.raises(TypeError, match="`stream`"):
        TOOLS.calls(chunks())
    with pytest.raises(TypeError, match="`calls`"):
        TOOLS.stream(chat())


def test_the_turns_of_the_first_release_open_whole():
    folder = Path(__file__).parents[3] / "crates/toolform/tests/turn/released"
    saved = [json.loads(path.read_text()) for path in folder.glob("*.json")]
    assert saved
    for turn in saved:
        assert json.loads(toolform.Turn.from_json(json.dumps(turn)).to_json()) == turn
    with pytest.raises(ValueError, match="format 2"):
        toolform.Turn.from_json('{"format": 2}')
