"""What differs between the servers of one wire format."""

import pickle

import pytest
import toolform
from pydantic import BaseModel
from support import chat


def count(shelf: str): ...


class Stock(BaseModel):
    jars: int


def test_what_a_target_cannot_do_is_an_error_before_the_request():
    with pytest.raises(ValueError, match="requires a call"):
        toolform.compile([count], "ollama").tool_choice("required")
    with pytest.raises(toolform.CompileError, match="json_object"):
        toolform.compile([], "deepseek", answer=Stock)
    with pytest.raises(toolform.CompileError, match="beside tools"):
        toolform.compile([count], "groq", answer=Stock)


def test_a_turn_moves_between_two_chat_servers():
    deepseek, mistral = (toolform.compile([count], target) for target in ("deepseek", "mistral"))
    response = chat(("count", {"shelf": "top"}))
    response["choices"][0]["message"]["reasoning_content"] = "Hm."
    turn = pickle.loads(pickle.dumps(deepseek.calls(response).turn()))

    assert deepseek.render(turn)[0]["reasoning_content"] == "Hm."
    said, result = mistral.render(turn)
    assert "reasoning_content" not in said
    assert len(result["tool_call_id"]) == 9
