"""What every adapter for an agent promises, on each API that its framework speaks."""

import json
import subprocess
import sys
from contextlib import suppress
from typing import Annotated, NamedTuple

import pytest
import toolform
from agents import ModelBehaviorError
from drivers import run_adk, run_langchain, run_openai_agents, run_pydantic_ai
from pantry import (
    DONE,
    ENTRIES,
    ILLEGAL_NAME,
    JARS,
    Courier,
    Crate,
    Stock,
    answer_format,
    call,
    declared,
    replayed,
    told,
)
from pydantic import WithJsonSchema
from pydantic_ai import UnexpectedModelBehavior


class Setup(NamedTuple):
    driver: object
    api: str
    target: str
    """What the adapter should infer."""

    def run(self, tools, **options):
        return self.driver(self.api, tools, **options)

    def restock(self, count=2):
        """What the model writes for `restock({"fig": count})`."""
        if not self.target.endswith("-strict"):
            return {"jars": {"fig": count}}
        absent = {"shelf": None} if self.api.startswith("openai") else {}
        return {"jars": [{"key": "fig", "value": count}], **absent}


SETUPS = [
    Setup(run_pydantic_ai, "openai-chat", "openai-chat-strict"),
    Setup(run_pydantic_ai, "openai-responses", "openai-responses-strict"),
    Setup(run_pydantic_ai, "anthropic", "anthropic-strict"),
    Setup(run_pydantic_ai, "gemini", "gemini"),
    Setup(run_langchain, "openai-chat", "openai-chat-strict"),
    Setup(run_langchain, "openai-responses", "openai-responses-strict"),
    Setup(run_langchain, "anthropic", "anthropic-strict"),
    Setup(run_openai_agents, "openai-chat", "openai-chat-strict"),
    Setup(run_openai_agents, "openai-responses", "openai-responses-strict"),
    Setup(run_adk, "openai-chat", "openai-chat"),
    Setup(run_adk, "openai-responses", "openai-responses"),
    Setup(run_adk, "anthropic", "anthropic"),
    Setup(run_adk, "gemini", "gemini"),
]


def on(setups):
    return pytest.mark.parametrize("setup", setups, ids=lambda it: f"{it.driver.__name__[4:]}-{it.api}")


everywhere = on(SETUPS)
on_chat = on([setup for setup in SETUPS if setup.api == "openai-chat"])
streamed_and_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@everywhere
@streamed_and_not
def test_hard_tools_arrive_intact(setup, stream, script, compiled, pantry):
    crate = {"label": "a", "crates": [{"label": "b", "crates": [{"label": "c", "crates": []}]}]}
    shipment = {"by": {"kind": "courier", "street": "Elm"}, "crate": crate}
    written = toolform.compile([pantry.ship], setup.target).encode("ship", shipment)
    mock = script(call(setup.restock()), call(written, tool=1), DONE)

    setup.run({ILLEGAL_NAME: pantry.restock, "ship": pantry.ship}, stream=stream)

    assert pantry.received == [
        {"jars": JARS, "shelf": None},
        {"by": Courier(kind="courier", street="Elm"), "crate": Crate(**crate)},
    ]
    [tools] = compiled
    assert tools.target == setup.target
    assert tools[ILLEGAL_NAME].strict == setup.target.endswith("-strict")
    for request in mock.requests:
        assert request["stream"] or not stream
        assert declared(request) == {tool.declared_name: (tool.schema, tool.strict) for tool in tools}
        assert '"title"' not in json.dumps(declared(request))
    assert replayed(mock.requests[-1]) == [(tools[ILLEGAL_NAME].declared_name, setup.restock()), ("ship", written)]


@everywhere
def test_a_bad_call_gets_feedback_and_does_not_run(setup, script, compiled, pantry):
    mock = script(call(setup.restock("many")), call(setup.restock()), DONE)

    setup.run({ILLEGAL_NAME: pantry.restock})

    name = compiled[0][ILLEGAL_NAME].declared_name
    with pytest.raises(toolform.InvalidCall) as refusal:
        compiled[0].decode(name, setup.restock("many"))
    assert refusal.value.problems[0].message in told(mock.requests[1])
    assert pantry.received == [{"jars": JARS, "shelf": None}]
    assert replayed(mock.requests[2]) == [(name, setup.restock("many")), (name, setup.restock())]


@everywhere
def test_a_validators_error_has_the_models_path(setup, script, pantry):
    mock = script(call(setup.restock(3)), DONE)

    setup.run({"restock": pantry.restock})

    path = "jars[0].value" if setup.target.endswith("-strict") else "jars.fig"
    assert f"{path}: jars come in pairs" in told(mock.requests[1])
    assert pantry.received == []


@everywhere
def test_a_repaired_call_runs_and_is_replayed_as_written(setup, script, pantry):
    mock = script(call(setup.restock("2")), DONE)

    setup.run({"restock": pantry.restock})

    assert pantry.received == [{"jars": JARS, "shelf": None}]
    assert replayed(mock.requests[1]) == [("restock", setup.restock("2"))]


@everywhere
@streamed_and_not
def test_a_call_that_was_cut_off_does_not_run(setup, stream, script, pantry):
    mock = script(call('{"shelves": ["top", "bott', stop="cut-off"), DONE)

    # Some frameworks end the run, and the others let the model try again.
    with suppress(UnexpectedModelBehavior, ModelBehaviorError):
        setup.run({"clear": pantry.clear}, stream=stream)

    assert pantry.received == []
    assert mock.requests[0]["status"] == 200
    assert all("cut off" in told(request) for request in mock.requests[1:])


# On Chat Completions, the Agents SDK does not pass on why a turn ended.
@on([setup for setup in SETUPS if setup[:2] != (run_openai_agents, "openai-chat")])
def test_a_call_that_looks_whole_does_not_run_if_its_turn_was_cut_off(setup, script, pantry):
    mock = script(call({"shelves": ["top"]}, stop="cut-off"), DONE)

    with suppress(UnexpectedModelBehavior, ModelBehaviorError):
        setup.run({"clear": pantry.clear})

    assert pantry.received == []
    assert mock.requests[0]["status"] == 200


# To OpenAI, ADK says only that some tool is required.
@on([setup for setup in SETUPS if setup.driver is not run_adk or not setup.api.startswith("openai")])
def test_tool_choice_names_a_renamed_tool(setup, script, pantry):
    mock = script(call(setup.restock()), DONE)

    setup.run({ILLEGAL_NAME: pantry.restock, "clear": pantry.clear}, choice=ILLEGAL_NAME)

    body, [name, *_] = mock.requests[0]["body"], declared(mock.requests[0])
    assert f'"{name}"' in json.dumps(body.get("tool_choice") or body["toolConfig"])
    assert ILLEGAL_NAME not in json.dumps(body)


# ADK asks Claude for its answer through a tool.
@on([setup for setup in SETUPS if setup[:2] != (run_adk, "anthropic")])
@streamed_and_not
def test_native_output_keeps_its_map(setup, stream, script, compiled):
    mock = script({"text": json.dumps({"jars": JARS if setup.api == "gemini" else ENTRIES})})

    assert setup.run({}, output=Stock, stream=stream) == Stock(jars=JARS)

    assert answer_format(mock.requests[0])["properties"] == compiled[0].answer.schema["properties"]


@on_chat
@pytest.mark.parametrize(("set_to_null", "fields"), [(None, set()), (["text"], {"text"})])
def test_a_models_field_keeps_null_and_absent_apart(setup, set_to_null, fields, script, pantry):
    script(call({"shelf": "top", "note": {"text": None, "set_to_null": set_to_null}}), DONE)

    setup.run({"annotate": pantry.annotate}, target="openai-chat-strict")

    assert pantry.received == [fields]


@on_chat
def test_an_explicit_target_wins(setup, script, compiled, pantry):
    script(call({"jars": JARS}), DONE)

    setup.run({"restock": pantry.restock}, target="xai")

    assert [tools.target for tools in compiled] == ["xai"]
    assert pantry.received == [{"jars": JARS, "shelf": None}]


@on([setup for setup in SETUPS if setup.target.endswith("-strict")])
def test_another_server_is_not_taken_to_have_strict_mode(setup, script, another_server, pantry):
    mock = script(call({"jars": JARS}), DONE)

    setup.run({"restock": pantry.restock})

    assert declared(mock.requests[0])["restock"][1] is False
    assert pantry.received == [{"jars": JARS, "shelf": None}]


@on([setup for setup in SETUPS if setup.target == "anthropic-strict"])
def test_the_tools_of_a_request_share_its_budgets(setup, script, pantry):
    mock = script(DONE)

    setup.run({f"count_{number}": _count for number in range(25)})

    assert sum(strict for _, strict in declared(mock.requests[0]).values()) == 20


def _count(shelf: str) -> int:
    """Count the jars on a shelf."""
    return 0


@on_chat
def test_an_unusable_tool_is_an_error_that_names_it(setup, script, pantry):
    def weigh(grams: Annotated[int, WithJsonSchema({"type": "weight"})]) -> str:
        """Weigh a jar."""
        return "Weighed."

    mock = script(DONE)

    with pytest.raises(Exception, match='"weigh" cannot be used'):
        setup.run({"restock": pantry.restock, "weigh": weigh})

    assert mock.requests == []


def test_importing_toolform_imports_no_framework():
    code = "import sys, toolform; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()

    assert not {"pydantic_ai", "langchain", "agents", "google.adk", "fastmcp"} & set(modules)
