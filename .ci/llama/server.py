"""Runs llama-server on loopback, and asks it for calls."""

import json
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

TEMPLATE = Path(__file__).with_name("template.jinja")
END_OF_TURN = "<|im_end|>"
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    def __init__(self, port: int) -> None:
        self.url = f"http://127.0.0.1:{port}"

    def is_ready(self) -> bool:
        try:
            with HTTP.open(f"{self.url}/health", timeout=10):
                return True
        except OSError:
            return False

    def call(self, tools: list[Any], prompt: str, **fields: Any) -> Any:
        """The response to a request that requires a call, whatever its status."""
        body = {"messages": [{"role": "user", "content": prompt}], "tools": tools, "tool_choice": "required"}
        data = json.dumps(body | fields).encode()
        request = urllib.request.Request(f"{self.url}/v1/chat/completions", data, {"Content-Type": "application/json"})
        try:
            with HTTP.open(request, timeout=120) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            return json.load(error)

    def compiles(self, tools: list[Any]) -> bool:
        """Whether a grammar is in force for these tools.

        The status does not tell: where a grammar fails to parse, the server goes on without one. So the
        model is pushed to end its turn at once, which only a grammar that requires a call can prevent.
        """
        response = self.call(tools, "Go", max_tokens=1, logit_bias=[[END_OF_TURN, 100]])
        return "choices" in response and response["choices"][0]["finish_reason"] == "length"


@contextmanager
def serve(program: str, model: str, log: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 1024 --cache-ram 0 --temp 0"
    options += " --flash-attn off --no-webui --jinja"
    command: list[str | Path] = [program, "--model", model, *options.split(), "--chat-template-file", TEMPLATE]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            server, deadline = Server(port), time.monotonic() + 60
            while not server.is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"llama-server did not start; see {log}")
                time.sleep(0.2)
            yield server
        finally:
            process.terminate()
