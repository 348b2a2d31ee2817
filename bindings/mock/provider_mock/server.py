"""The HTTP server, which hands each request to its scenario."""

import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from .checks import Json, Refusal
from .framing import Reply, json_reply
from .scenario import Scenario
from .turn import new_id


class MockServer(ThreadingHTTPServer):
    """Serves on a free loopback port, in a thread, for the length of a `with` block."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._scenarios: dict[str, Scenario] = {}

    def __enter__(self) -> "MockServer":
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def scenario(self, turns: list[Json]) -> Scenario:
        key = new_id("")
        self._scenarios[key] = Scenario(f"{self.url}/s/{key}", turns)
        return self._scenarios[key]

    def dispatch(self, method: str, path: str, data: bytes) -> Reply:
        if (method, path) == ("POST", "/scenarios"):
            try:
                return json_reply({"url": self.scenario(json.loads(data)["turns"]).url})
            except (Refusal, KeyError, TypeError, ValueError) as error:
                return json_reply({"error": {"message": f"bad scenario: {error}"}}, 400)
        match = re.fullmatch(r"/s/(\w+)(/.*)", path)
        if match and (scenario := self._scenarios.get(match[1])):
            if method == "POST":
                return scenario.answer(match[2], data)
            if match[2] == "/requests":
                return json_reply(scenario.requests)
        return json_reply({"error": {"message": f"nothing at {method} {path}"}}, 404)

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Clients hang up on streams that they have read enough of.
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: MockServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        reply = self.server.dispatch(self.command, urlsplit(self.path).path, data)
        self.send_response(reply.status)
        for name, value in {"content-type": reply.content_type, **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for chunk in [*reply.chunks, b""]:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))

    do_GET = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        """Silent, since each scenario keeps its own record."""
