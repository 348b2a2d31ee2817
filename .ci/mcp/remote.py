"""Drives `toolform proxy --url` with the official clients: Python's here, then TypeScript's.

Usage: remote.py TOOLFORM TYPESCRIPT_CLIENT
"""

import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import trustme
from mcp import Client, StdioServerParameters
from mcp.types import CreateMessageResult, ElicitResult, TextContent

TOOLFORM, TYPESCRIPT_CLIENT = sys.argv[1:]
TOKEN = "royal-jelly"
AUTHORIZED = ["--header-env", "Authorization=BEARER"]


@contextmanager
def remote_server(*certificate: Path) -> Iterator[str]:
    """Yields the URL of a server on a free port of loopback, which has TLS if it has a certificate."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script, descriptor = Path(__file__).with_name("remote_server.py"), listener.fileno()
        command = [sys.executable, script, str(descriptor), *certificate]
        with subprocess.Popen(command, pass_fds=[descriptor], env={"TOKEN": TOKEN}) as server:
            try:
                scheme = "https" if certificate else "http"
                yield f"{scheme}://127.0.0.1:{listener.getsockname()[1]}/mcp"
            finally:
                server.kill()


def check_listing(url: str, env: dict[str, str], other_roots: Path) -> None:
    def run(*options: str, **changes: str) -> subprocess.CompletedProcess[str]:
        command = [TOOLFORM, "list", "--url", url, *options]
        return subprocess.run(
            command, env=env | changes, capture_output=True, text=True, check=False
        )

    listed = run(*AUTHORIZED)
    assert listed.returncode == 0, listed
    names = [tool["name"] for tool in json.loads(listed.stdout)["tools"]]
    assert names == ["enough", "inspect", "restart", "smoke"], names
    for refused, reason in [
        (run(), "wants the header `Authorization: Bearer TOKEN`"),
        (run(*AUTHORIZED, BEARER=f"Bearer not-{TOKEN}"), "did not accept"),
        (run(*AUTHORIZED, SSL_CERT_FILE=str(other_roots)), "invalid peer certificate"),
    ]:
        assert refused.returncode == 2 and reason in refused.stderr, refused
        assert TOKEN not in refused.stderr, refused
    print("ok  list over https")


async def check_proxy(proxy: StdioServerParameters, mode: str, version: str) -> None:
    async def sample(*_: object) -> CreateMessageResult:
        return CreateMessageResult(role="assistant", content=TextContent(text="Maud"), model="m")

    async def elicit(*_: object) -> ElicitResult:
        return ElicitResult(action="accept", content={"frames": 8})

    async def inspect(client: Client) -> None:
        # The server itself would refuse the null, and a call without the yard in a header.
        arguments = {"yard": "Åker", "hive": None}
        result = await client.call_tool("inspect", arguments)
        assert result.structured_content == {"result": "Åker 1: Maud, 8 frames"}, result

    callbacks = {"sampling_callback": sample, "elicitation_callback": elicit}
    async with Client(proxy, mode=mode, read_timeout_seconds=60, **callbacks) as client:
        assert client.protocol_version == version, client.protocol_version
        await inspect(client)

        progress: asyncio.Queue[tuple[object, ...]] = asyncio.Queue()
        smoke = asyncio.create_task(
            client.call_tool("smoke", {}, progress_callback=lambda *step: progress.put(step[:2]))
        )
        assert await progress.get() == (1, 2)
        await client.call_tool("enough", {})
        assert (await smoke).structured_content == {"result": "calm"}

        dropped = await client.call_tool("restart", {})
        assert dropped.is_error and "may have run" in dropped.content[0].text, dropped
        await asyncio.gather(*(inspect(client) for _ in range(10)))
    print(f"ok  Python client, proxy --url, {version}")


def main(folder: Path) -> None:
    roots, other_roots, certificate = folder / "roots", folder / "other-roots", folder / "server"
    authority = trustme.CA()
    authority.cert_pem.write_to_path(roots)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    trustme.CA().cert_pem.write_to_path(other_roots)
    env = {"PATH": os.environ["PATH"], "BEARER": f"Bearer {TOKEN}", "SSL_CERT_FILE": str(roots)}
    proxy = ["proxy", "--target", "openai-chat-strict", *AUTHORIZED, "--url"]

    with remote_server() as plain, remote_server(certificate) as secure:
        check_listing(secure, env, other_roots)
        for mode, version in [("legacy", "2025-11-25"), ("auto", "2026-07-28")]:
            parameters = StdioServerParameters(command=TOOLFORM, args=[*proxy, plain], env=env)
            asyncio.run(check_proxy(parameters, mode, version))
            typescript = ["node", TYPESCRIPT_CLIENT, mode, version, TOOLFORM, *proxy, secure]
            subprocess.run(typescript, env=env, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
