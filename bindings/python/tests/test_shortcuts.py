"""What is done for speed gives what the general route gives."""

import json
from collections import OrderedDict

import pytest
import toolform
from toolform import _native

JARS = {"type": "object", "properties": {"jars": {"type": "integer", "maximum": 2.5e3, "default": None}}}
PLAIN = [
    {"name": "a.b", "description": "Counts.", "inputSchema": JARS, "annotations": {"readOnlyHint": True}},
    {"type": "function", "function": {"name": "b", "parameters": JARS, "strict": True}},
    {"name": "c", "input_schema": {"$ref": "#/nowhere"}},
    {"name": "b", "parameters": JARS},
]
OTHERS = [
    {"type": "web_search"},
    {"type": "namespace", "name": "shop", "tools": [{"type": "function", "name": "b", "parameters": JARS}]},
    {"inputSchema": JARS},
    {"name": "d", "inputSchema": {"properties": {"n": {"maximum": 10**30}}}},
    {"name": "d", "description": "\ud83d", "inputSchema": JARS},
    {"name": "d", "inputSchema": {"properties": {"n": {"enum": (1, 2)}}}},
    {"name": "d", "inputSchema": {"properties": {"n": {"minimum": float("nan")}}}},
]


def outcome(items):
    tools = toolform.compile(items, "openai-responses-strict", isolate=True)
    return json.dumps(tools.declarations), tools.left_out, [tool.notes for tool in tools]


@pytest.mark.parametrize("other", [None, *OTHERS])
def test_plain_dicts_compile_as_any_other_mapping_does(other):
    items = PLAIN if other is None else [*PLAIN, other]
    assert (_native.PlainTools.of(items, "") is None) == (other is not None)
    assert outcome(items) == outcome([OrderedDict(item) for item in items])


@pytest.mark.parametrize(
    "odd",
    [
        {"id": 1, "state": "sown", "note": None},
        {"state": "sown", "id": 1, "note": 2},
        {"id": 1, "note": "x", "state": {"id": 2, "state": 3, "note": 4}},
        {"id": 1, "state": "sown", "a key of more than sixteen bytes": 2},
        {"id": 1, "": "", "é": "é"},
        {"id": 1},
        {},
        ["id", "state", "note"],
    ],
)
@pytest.mark.parametrize("place", [0, 1, 29])
def test_each_row_of_a_table_keeps_its_own_keys_in_its_own_order(odd, place):
    rows = [{"id": n, "state": f"state {n % 3}", "note": [n]} for n in range(30)]
    rows[place] = odd
    text = json.dumps({"rows": rows})
    tools = toolform.compile([{"name": "t", "inputSchema": {"properties": {"rows": {"type": "array"}}}}], "anthropic")
    assert json.dumps(tools.decode("t", text).value) == text
