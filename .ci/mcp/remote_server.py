"""A server on the official Python SDK that wants the bearer token in $TOKEN.

Usage: remote_server.py LISTENING_SOCKET [CERTIFICATE_WITH_KEY]
"""

import asyncio
import os
import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.resolve import Elicit, Resolve, Sample
from mcp.types import CreateMessageResult, SamplingMessage, TextContent
from pydantic import BaseModel, Field


class OneToken:
    async def verify_token(self, token: str) -> AccessToken | None:
        is_known = token == os.environ["TOKEN"]
        return AccessToken(token=token, client_id="keeper", scopes=[]) if is_known else None


class Frames(BaseModel):
    frames: int


auth = AuthSettings(issuer_url="http://127.0.0.1", resource_server_url=None)
server = MCPServer("apiary", token_verifier=OneToken(), auth=auth, log_level="ERROR")
signals: asyncio.Queue[str] = asyncio.Queue()


def ask_model() -> Sample:
    question = SamplingMessage(role="user", content=TextContent(text="Name the queen."))
    return Sample([question], max_tokens=9)


def ask_user() -> Elicit[Frames]:
    return Elicit("How many frames?", Frames)


@server.tool()
async def inspect(
    yard: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Yard"})],
    queen: Annotated[CreateMessageResult, Resolve(ask_model)],
    counted: Annotated[Frames, Resolve(ask_user)],
    hive: int = 1,
) -> str:
    """Inspect a hive, with help from the model and from the user."""
    return f"{yard} {hive}: {queen.content.text}, {counted.frames} frames"


@server.tool()
async def smoke(context: Context) -> str:
    """Report progress, and answer only when `enough` is called, so that none can come late."""
    await context.report_progress(1, 2)
    return await signals.get()


@server.tool()
async def enough() -> None:
    """Let `smoke` answer."""
    signals.put_nowait("calm")


@server.tool()
async def restart() -> str:
    """Drop every connection and forget every session, with this call open."""
    os.execv(sys.executable, [sys.executable, *sys.argv])


if __name__ == "__main__":
    listener = socket.socket(fileno=int(sys.argv[1]))
    certificate = sys.argv[2] if sys.argv[2:] else None
    config = uvicorn.Config(
        server.streamable_http_app(), ssl_certfile=certificate, log_level="error"
    )
    uvicorn.Server(config).run(sockets=[listener])
