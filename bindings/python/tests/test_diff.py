"""Comparing two versions of some tools."""

from pathlib import Path
from typing import Annotated

import pytest
import toolform
from pydantic import Field

EXAMPLES = Path(__file__).parents[3] / "examples"


def test_files():
    found = toolform.diff(EXAMPLES / "notes-1.json", EXAMPLES / "notes-2.json")
    assert not found
    assert [(change.kind, change.steers_model) for change in found.changes] == [
        ("compatible", True),
        ("compatible", False),
        ("breaking", False),
    ]
    assert found.breaking[0].example == {"query": "text", "limit": 51}
    assert str(found).endswith('from 100 to 50; example: {"query": "text", "limit": 51}')


def test_a_function_is_held_to_a_file():
    def search(query: str, limit: Annotated[int, Field(le=200)] = 10, folder: str | None = None, user: str = ""):
        """Finds notes."""

    found = toolform.diff(EXAMPLES / "notes-1.json", [search], hide="user")
    assert found, str(found)
    assert "from 100 to 200" in str(found) and "user" not in str(found)
    assert str(toolform.diff([search], [search])) == "No changes."


def test_no_tools_left():
    assert [change.message for change in toolform.diff(EXAMPLES / "notes-1.json", []).breaking] == [
        "the tool was removed"
    ]


def test_targets():
    def tool(count):
        properties = {f"p{at}": {"type": "string"} for at in range(count)}
        return [{"name": "t", "inputSchema": {"type": "object", "properties": properties}}]

    assert "without strict mode" in str(toolform.diff(tool(23), tool(24), "anthropic-strict"))
    assert "without strict mode" not in str(toolform.diff(tool(23), tool(24)))


def test_what_gives_no_schema_is_an_error():
    with pytest.raises(toolform.CompileError):
        toolform.diff([], ["notes.json"])
