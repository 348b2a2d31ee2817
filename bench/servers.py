"""Calls an MCP server's one tool over standard input and output."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def message(method: str, **rest: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "method": method, **rest}).encode() + b"\n"


def calls_a_second(command: Sequence[str | Path], call: object, at_once: int = 1, calls: int = 2000) -> float:
    """The rate with so many calls in flight, after as many calls again as a warm-up."""
    params = {"name": "tool", "arguments": call}
    requests = [message("tools/call", id=number + 1, params=params) for number in range(2 * calls + at_once)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        server.stdin.write(message("initialize", id=0, params=HELLO))
        server.stdin.flush()
        server.stdout.readline()
        server.stdin.write(message("notifications/initialized") + b"".join(requests[:at_once]))
        for number, request in enumerate([*requests[at_once:], *[b""] * at_once]):
            if number == calls:
                start = time.perf_counter()
            server.stdin.flush()
            if b'"done"' not in (reply := server.stdout.readline()):
                sys.exit(f"the call failed: {reply!r}")
            server.stdin.write(request)
        return (calls + at_once) / (time.perf_counter() - start)
