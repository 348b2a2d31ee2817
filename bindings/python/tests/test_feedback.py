"""pydantic has the last word, and its errors have paths in the shape that the model wrote."""

from typing import Annotated, Literal

import pytest
import toolform
from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator
from support import STRICT, chat, entries


def even(number):
    if number % 2:
        raise ValueError("must be even")
    return number


Even = Annotated[int, AfterValidator(even)]


class Box(BaseModel):
    kind: Literal["box"]
    # The branch's tag is a key too, and pydantic puts both in its locations.
    box: dict[str, Even] = {}
    size: Even = 0


class Bag(BaseModel):
    kind: Literal["bag"]


class Range(BaseModel):
    low: int
    high: int

    @model_validator(mode="after")
    def ordered(self):
        if self.low > self.high:
            raise ValueError("low is above high")
        return self


def pack(
    jars: dict[str, Even] | None = None,
    by_year: dict[int, Even] | None = None,
    pair: tuple[int, Even] | None = None,
    into: Annotated[Box | Bag, Field(discriminator="kind")] | None = None,
    either: Box | Bag | None = None,
    ranges: dict[str, Range] | None = None,
): ...


TOOLS = toolform.compile([pack, Range], STRICT)


@pytest.mark.parametrize(
    ("arguments", "feedback"),
    [
        ({"jars": {"a": 2, "b": 3}}, "jars[1].value: must be even"),
        ({"by_year": {"2020": 2, "2021": 3}}, "by_year[1].value: must be even"),
        ({"into": {"kind": "box", "box": {"size": 2}, "size": 3}}, "into.size: must be even"),
        ({"into": {"kind": "box", "box": {"size": 3}, "size": 2}}, "into.box[0].value: must be even"),
        ({"either": {"kind": "box", "size": 3}}, "either.size: must be even"),
        ({"ranges": {"a": {"low": 2, "high": 1}}}, "ranges[0].value: low is above high"),
    ],
)
def test_paths_are_in_the_models_shape(arguments, feedback):
    written = TOOLS.encode("pack", arguments)
    with pytest.raises(toolform.InvalidCall) as caught:
        TOOLS.decode("pack", written)
    assert caught.value.problems[0].message == feedback
    (call,) = TOOLS.calls(chat(("pack", written)))
    assert str(call.error) == str(caught.value)
    assert call.reject().content == [str(caught.value)]


def test_a_tuple_is_found_in_its_object():
    written = TOOLS.encode("pack", {"pair": [1, 3]})
    (problem,) = TOOLS.call("1", "pack", written).error.problems
    assert written["pair"][problem.path.removeprefix("/pair/")] == 3


def test_a_rule_on_the_whole_has_no_path():
    assert str(TOOLS.call("1", "Range", {"low": 2, "high": 1}).error) == "Invalid arguments: low is above high"


def test_a_resumed_call_is_told_in_the_new_targets_shape():
    turn = toolform.compile([pack], "openai-chat").calls(chat(("pack", {"jars": {"a": 3}}))).turn()
    assert TOOLS.resume(turn)[0].error.problems[0].path == "/jars/0/value"


def test_your_own_model_can_refuse_a_schema_tools_call():
    class Pack(BaseModel):
        jars: dict[str, Even]

    tools = toolform.compile([{"name": "pack", "inputSchema": Pack.model_json_schema()}], STRICT)
    written = {"jars": entries(a=3)}
    with pytest.raises(ValidationError) as caught:
        Pack.model_validate(tools.decode("pack", written).value)
    assert str(tools.refuse("pack", written, caught.value)) == "Invalid arguments: jars[0].value: must be even"


def test_a_validators_bug_fails_only_its_own_call():
    def f(a: Annotated[int, AfterValidator(lambda a: 1 // a)]) -> int:
        return a

    broken, fine = toolform.compile([f], STRICT).calls(chat(("f", {"a": 0}), ("f", {"a": 1}))).run()
    assert isinstance(broken.error.__cause__, ZeroDivisionError) and "zero" not in broken.content[0]
    assert fine.content == [1]


def test_repairs_are_listed_and_can_be_switched_off():
    text = '```json\n{"low": "1", "high": 2}\n```'
    decoded = TOOLS.decode("Range", text)
    assert (decoded.name, decoded.value) == ("Range", Range(low=1, high=2))
    assert decoded.repairs == [("code-fence", ""), ("quoted-number", "/low")] == TOOLS.call("1", "Range", text).repairs
    # pydantic would take "1", and has no say until the schema has taken it.
    assert toolform.compile([Range], STRICT, repair=False).call("1", "Range", '{"low": "1", "high": 2}').error


def test_a_bad_call_has_no_arguments():
    (call,) = TOOLS.calls(chat(("Range", '{"low": 1, "high": 2}'), stop="content_filter"))
    with pytest.raises(toolform.InvalidCall, match="refused"):
        _ = call.arguments
