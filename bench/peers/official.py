"""A server on MCP's official Python SDK whose one tool takes the flat call."""

from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from pydantic import Field

server = MCPServer("bench", log_level="ERROR")


@server.tool(structured_output=False)
async def tool(
    station: Annotated[str, Field(min_length=1, max_length=200)],
    direction: Literal["arrivals", "departures"],
    limit: Annotated[int, Field(ge=1, le=20)],
    step_free: bool = False,
    line: Annotated[str, Field(max_length=8)] = "",
) -> str:
    return "done"


server.run()
