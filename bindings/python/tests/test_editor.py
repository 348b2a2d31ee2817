"""What the editor saves, against the types of Google's and MCP's own SDKs."""

import json
import subprocess
import sys
import urllib.request

import pytest
from google.genai import types as gemini
from jsonschema import Draft202012Validator
from mcp_types._v2025_11_25 import Tool as McpTool

COMMAND = [sys.executable, "-m", "toolform"]


@pytest.fixture
def edit(tmp_path):
    """Has `toolform edit` save a file, after a change to its tools as the page holds them."""

    def edit(content, change, form):
        path = tmp_path / "tools.json"
        path.write_text(json.dumps(content), encoding="utf-8")
        with subprocess.Popen([*COMMAND, "edit", path, "--no-open"], stdout=subprocess.PIPE, text=True) as editor:
            try:
                address = editor.stdout.readline().strip()
                opened = ask(address, "open", {})
                change(opened["tools"])
                work = {"base": opened["base"], "edits": opened["tools"]}
                saved = ask(address, "save", {"work": work, "expected": opened["base"], "form": form})
            finally:
                editor.terminate()
        assert saved["kind"] == "done", saved
        return json.loads(path.read_text(encoding="utf-8"))

    return edit


def ask(address, name, question):
    headers = {"content-type": "application/json"}
    request = urllib.request.Request(f"{address}api/{name}", json.dumps(question).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
        return json.load(response)


def lamps(spell):
    properties = {
        "tone": {"type": spell("string"), "enum": ["warm", "cool"]},
        "watts": {"type": spell("integer")},
        "rooms": {"type": spell("array"), "items": {"type": spell("string"), "nullable": True}},
    }
    schema = {"type": spell("object"), "properties": properties}
    return {"functionDeclarations": [{"name": name, "parameters": schema} for name in ("dim", "light")]}


def allow_null(tools):
    tone, watts, _ = tools[0]["input"]["root"]["properties"]
    tone.update(nullable=True, settings={"default": "warm", "title": "Tone"})
    watts.update(nullable=True, allowed=["40", "60"])


@pytest.mark.parametrize("spell", [str.lower, str.upper])
def test_googles_sdk_takes_an_edited_file(edit, spell):
    tool = gemini.Tool.model_validate(edit(lamps(spell), allow_null, "own"))
    tone, watts, _ = tool.function_declarations[0].parameters.properties.values()
    assert (tone.enum, tone.nullable, tone.default) == (["warm", "cool"], True, "warm")
    assert (watts.type, watts.enum, watts.nullable) == (gemini.Type.INTEGER, ["40", "60"], True)


@pytest.mark.parametrize("spell", [str.lower, str.upper, None])
def test_the_mcp_sdk_takes_every_tool_of_a_converted_file(edit, spell):
    # With no spelling of its own, it is as Google's SDK dumps it: in snake_case, with every field.
    file = lamps(spell) if spell else gemini.Tool.model_validate(lamps(str.upper)).model_dump(mode="json")
    edited, untouched = edit(file, allow_null, "mcp")["tools"]
    for tool in (edited, untouched):
        McpTool.model_validate(tool)
        Draft202012Validator.check_schema(tool["inputSchema"])
        assert Draft202012Validator(tool["inputSchema"]).is_valid({"tone": "warm", "rooms": [None]})
    takes = Draft202012Validator(edited["inputSchema"]).is_valid
    assert takes({"tone": None, "watts": 40}) and takes({"watts": None}) and not takes({"watts": "40"})
