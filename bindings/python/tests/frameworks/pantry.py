"""The tools that every framework is given, what a model writes for them, and how to read the mock's record."""

import asyncio
import atexit
import json
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

ILLEGAL_NAME = "pantry/restock"
DONE = {"text": "Done."}
JARS = {"fig": 2}
ENTRIES = [{"key": "fig", "value": 2}]
"""`JARS` in strict mode."""


# Frameworks share HTTP clients across runs, and a connection belongs to the loop that opened it.
loop = asyncio.new_event_loop()
atexit.register(loop.close)
wait = loop.run_until_complete


def _is_even(count: int) -> int:
    if count % 2:
        raise ValueError("jars come in pairs")
    return count


Jars = dict[str, Annotated[int, AfterValidator(_is_even)]]


class Pickup(BaseModel):
    kind: Literal["pickup"]
    counter: int


class Courier(BaseModel):
    kind: Literal["courier"]
    street: Annotated[str, Field(min_length=3)]


class Crate(BaseModel):
    label: str
    crates: list["Crate"]


class Stock(BaseModel):
    """What the pantry holds."""

    jars: Jars


class Note(BaseModel):
    text: str | None = None


class Pantry:
    """Its functions are plain ones, as most frameworks want, and record what they receive."""

    def __init__(self):
        self.received = received = []

        def restock(jars: Jars, shelf: str | None = None) -> str:
            """Set how many jars the pantry holds."""
            received.append({"jars": jars, "shelf": shelf})
            return "Restocked."

        def ship(by: Annotated[Pickup | Courier, Field(discriminator="kind")], crate: Crate) -> str:
            """Send a crate."""
            received.append({"by": by, "crate": crate})
            return "Shipped."

        def clear(shelves: list[str] | None = None) -> str:
            """Empty some shelves, or all."""
            received.append({"shelves": shelves})
            return "Cleared."

        def annotate(shelf: str, note: Note) -> str:
            """Change a shelf's note. Null removes it."""
            received.append(note.model_fields_set)
            return "Noted."

        self.restock, self.ship, self.clear, self.annotate = restock, ship, clear, annotate


def call(arguments, tool=0, **turn):
    """A turn with one call, of the tool at that index in the request."""
    return {"calls": [{"tool": tool, "arguments": arguments}], **turn}


def _objects(value):
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects(child)


def declared(request):
    """Each function of a request to any API, as `(schema, strict)` by its name."""
    tools = [each for tool in request["body"]["tools"] for each in tool.get("functionDeclarations", [tool])]
    keys = ("parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema")
    functions = [tool.get("function", tool) for tool in tools]
    return {it["name"]: (it[key], it.get("strict", False)) for it in functions for key in keys if key in it}


def _history(request):
    return _objects([request["body"].get(key) for key in ("messages", "input", "contents")])


def replayed(request):
    """The calls in a request's history, as `(name, arguments)`."""
    calls = [(it["name"], it[key]) for it in _history(request) for key in ("arguments", "input", "args") if key in it]
    return [(name, json.loads(written) if isinstance(written, str) else written) for name, written in calls]


def told(request):
    """The text of the last result in a request's history."""
    results = [
        it.get("content", it.get("output", it.get("functionResponse")))
        for it in _history(request)
        if it.get("role") == "tool"
        or it.get("type") in ("function_call_output", "tool_result")
        or "functionResponse" in it
    ]
    return json.dumps(results[-1]).replace("\\", "")


def answer_format(request):
    """The schema that a request asks its answer to fit."""
    fields = [request["body"].get(key) for key in ("response_format", "text", "output_config", "generationConfig")]
    return next(it[key] for it in _objects(fields) for key in ("schema", "responseJsonSchema") if key in it)
