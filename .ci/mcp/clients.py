"""Drives `toolform serve` and `toolform proxy` with the official MCP client.

Usage: clients.py TOOLFORM FILESYSTEM_SERVER
"""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

TOOLFORM, FILESYSTEM = sys.argv[1:]
TOOLS = str(Path(__file__).with_name("tools.json"))
HANDLER = ["sh", "-c", """if [ "$TOOLFORM_TOOL" = echo ]; then cat; else echo '["h1"]'; fi"""]
HANDSHAKE, STATELESS = "2025-11-25", "2026-07-28"
CALLS, AT_A_TIME = 1000, 50


def toolform(*args: str) -> StdioServerParameters:
    return StdioServerParameters(command=TOOLFORM, args=list(args))


def proxy(*server: str) -> StdioServerParameters:
    return toolform("proxy", "--target", "openai-chat-strict", "--", *server)


@contextmanager
def http_server() -> Iterator[str]:
    """Yields the URL of a server on a free port of loopback."""
    command = [TOOLFORM, "serve", TOOLS, "--http", "0", "--", *HANDLER]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:"), url
            yield url
        finally:
            server.terminate()


async def load(label: str, call: Callable[[int], Awaitable[None]]) -> None:
    numbers = iter(range(CALLS))

    async def worker() -> None:
        for n in numbers:
            await call(n)

    start = time.monotonic()
    await asyncio.gather(*(worker() for _ in range(AT_A_TIME)))
    print(f"ok  {label}: {CALLS} calls, {AT_A_TIME} at a time, {time.monotonic() - start:.1f} s")


async def check_served(label: str, server: StdioServerParameters | str, mode: str) -> None:
    async with Client(server, mode=mode, read_timeout_seconds=60) as client:
        version = client.protocol_version
        assert version == (HANDSHAKE if mode == "legacy" else STATELESS), version
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["echo", "hives"], tools

        # The client holds each result to the schema that was listed.
        root, hives = ("array", ["h1"]) if version == STATELESS else ("object", {"result": ["h1"]})
        assert tools["hives"].output_schema["type"] == root
        assert (await client.call_tool("hives", {})).structured_content == hives
        assert (await client.call_tool("echo", {"n": "7"})).structured_content == {"n": 7}
        refused = await client.call_tool("echo", {"n": -1})
        assert refused.is_error and "n: expected" in refused.content[0].text, refused

        async def echo(n: int) -> None:
            assert (await client.call_tool("echo", {"n": n})).structured_content == {"n": n}

        await load(f"{label}, {version}", echo)


async def check_filesystem(folder: Path, mode: str, version: str) -> None:
    server = proxy(FILESYSTEM, str(folder))
    async with Client(server, mode=mode, read_timeout_seconds=60) as client:
        assert client.protocol_version == version, client.protocol_version
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        for tool in tools.values():
            schema = tool.input_schema
            assert schema["additionalProperties"] is False, tool
            assert set(schema.get("required", [])) == set(schema["properties"]), tool
        assert tools["read_text_file"].annotations.read_only_hint is True

        # The server itself would refuse both the null and the quoted number.
        note = str(folder / f"note-{mode}.txt")
        assert not (
            await client.call_tool("write_file", {"path": note, "content": "a\nb"})
        ).is_error
        head = await client.call_tool("read_text_file", {"path": note, "head": "1", "tail": None})
        assert head.structured_content == {"content": "a"}, head
        refused = await client.call_tool("write_file", {"path": note})
        assert refused.is_error and "content: missing" in refused.content[0].text, refused

        async def read(n: int) -> None:
            arguments = {"path": str(folder / str(n)), "head": None, "tail": None}
            result = await client.call_tool("read_text_file", arguments)
            assert result.structured_content == {"content": f"file {n}"}, result

        await load(f"proxy to server-filesystem, mode {mode}, {version}", read)


async def main() -> None:
    serve = ["serve", TOOLS, "--", *HANDLER]
    for mode in ("legacy", "auto"):
        await check_served("serve on stdio", toolform(*serve), mode)
        with http_server() as url:
            await check_served("serve on HTTP", url, mode)
        await check_served("proxy to serve", proxy(TOOLFORM, *serve), mode)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        for n in range(CALLS):
            (folder / str(n)).write_text(f"file {n}")
        # This server knows only the handshake, so a client that probes falls back to that. One
        # that is pinned to the newer revision gets that revision's fields from the proxy.
        for mode, version in [("legacy", HANDSHAKE), ("auto", HANDSHAKE), (STATELESS, STATELESS)]:
            await check_filesystem(folder, mode, version)


if __name__ == "__main__":
    asyncio.run(main())
