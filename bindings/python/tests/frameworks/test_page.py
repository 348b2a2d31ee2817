"""Runs each example in docs/python-frameworks.md."""

import asyncio
import re
import runpy
from pathlib import Path

import pytest
from pantry import DONE, ENTRIES, JARS, call, declared, loop, told

PAGE = Path(__file__).parents[4] / "docs" / "python-frameworks.md"
EXAMPLES = {
    re.search(r"from toolform\.(\w+) import", code)[1]: code
    for code in re.findall(r"^```python\n(.*?)^```", PAGE.read_text(), re.DOTALL | re.MULTILINE)
}
WRITTEN = {
    "pydantic_ai": {"jars": ENTRIES, "shelf": None},
    "langchain": {"jars": ENTRIES},
    "openai_agents": {"jars": ENTRIES, "shelf": None},
    "adk": {"jars": JARS},
}


def run(code, folder):
    path = folder / "example.py"
    path.write_text(code)
    asyncio.set_event_loop(loop)
    runpy.run_path(str(path), run_name="__main__")


def test_each_example_is_run():
    assert list(EXAMPLES) == [*WRITTEN, "fastmcp"]
    assert PAGE.read_text().count("```python") == len(EXAMPLES)


@pytest.mark.parametrize("adapter", WRITTEN)
def test_an_agents_example(adapter, script, tmp_path, capsys):
    mock = script(call(WRITTEN[adapter]), DONE)

    run(EXAMPLES[adapter], tmp_path)

    assert declared(mock.requests[0])["restock"][1] == (adapter != "adk")
    assert "2 jars" in told(mock.requests[1])
    assert "Done." in capsys.readouterr().out


def test_the_servers_example(tmp_path, capsys):
    run(EXAMPLES["fastmcp"], tmp_path)

    assert capsys.readouterr().out == "The pantry holds 2 jars.\n"
