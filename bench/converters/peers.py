"""The other converters, each by the route that its own library takes to strict mode."""

import copy
import json
import subprocess
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mcp.types
from agents.mcp import MCPServerStdio, MCPUtil
from agno.tools.function import Function
from judge import Converted, Tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from openai.lib._pydantic import _ensure_strict_json_schema
from pydantic_ai.providers.openai import OpenAIProvider
from samples import Json


def _openai(schema: Json) -> Any:
    return _ensure_strict_json_schema(schema, path=(), root=schema)


def _openai_agents(schema: Json) -> Any:
    # The server is never started.
    listed, server = mcp.types.Tool(name="tool", input_schema=schema), MCPServerStdio({"command": "unused"})
    tool = MCPUtil.to_function_tool(listed, server, convert_schemas_to_strict=True)
    return tool.params_json_schema if tool.strict_json_schema else None


def _pydantic_ai(schema: Json) -> Any:
    profile: Any = OpenAIProvider.model_profile("gpt-5.4")
    return profile["json_schema_transformer"](schema, strict=True).walk()


def _langchain(schema: Json) -> Any:
    return convert_to_openai_tool({"name": "tool", "parameters": schema}, strict=True)["function"]["parameters"]


def _agno(schema: Json) -> Any:
    function = Function(name="tool", parameters=schema)
    function.process_schema_for_strict()
    return function.parameters


PYTHON: dict[str, Callable[[Json], Any]] = {
    "openai": _openai,
    "openai-agents": _openai_agents,
    "pydantic-ai-slim": _pydantic_ai,
    "langchain-core": _langchain,
    "agno": _agno,
}


def _attempt(convert: Callable[[Json], Any], schema: Json) -> Any:
    try:
        return convert(copy.deepcopy(schema))
    except Exception:
        return None


def _declarations(schemas: list[Json]) -> Iterator[tuple[str, list[Json | None]]]:
    yield "None: the schema as it is", list(schemas)
    for package, convert in PYTHON.items():
        yield f"{package} {version(package)} (Python)", [_attempt(convert, schema) for schema in schemas]
    script = Path(__file__).with_name("peers.mjs")
    printed = subprocess.check_output(["node", script], input=json.dumps(schemas), encoding="utf-8")
    for package, declared in json.loads(printed).items():
        yield f"{package} (Node)", declared


def convert(tools: list[Tool]) -> Iterator[tuple[str, list[Converted | None]]]:
    """Each converter's name, and what it makes of each tool."""
    spellings = [[sample.spellings() for sample in tool.samples] for tool in tools]
    for name, declared in _declarations([tool.schema for tool in tools]):
        pairs = zip(declared, spellings, strict=True)
        yield name, [None if schema is None else Converted(schema, ways) for schema, ways in pairs]
