"""Peak memory of `serve` and `proxy` on one large call or result, within 2 GiB of address space.

Usage: memory.py TOOLFORM MEGABYTES [SHAPE...]    (Linux only)
"""

import http.client
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

ADDRESS_SPACE = 2 << 30
INTEGERS: Json = {"type": "array", "items": {"type": "integer"}}
ROW: Json = {"type": "object", "properties": {"id": {"type": "integer"}, "name": {"type": "string"}}}
ROWS: Json = {"type": "array", "items": ROW}

# It answers each call with the file `result`, without reading the call.
SERVER = """
import json, sys
for line in sys.stdin:
    is_call = '"tools/call"' in line[:100]
    result = '{"content":[],"structuredContent":%s}' if is_call else '{"tools":[%s]}'
    result %= open("result" if is_call else "tool.json").read()
    number = 1 if is_call else json.loads(line)["id"]
    print('{"jsonrpc":"2.0","id":%s,"result":%s}' % (json.dumps(number), result), flush=True)
"""


class Shape(NamedTuple):
    """A value that is `item` many times over, between `start` and `end`. `#` in it counts up."""

    schema: Json
    item: str
    start: str = "["
    end: str = "]"

    def text(self, size: int) -> str:
        count = (size - len(self.start) - 20) // (len(self.item.replace("#", "0" * 7)) + 1)
        items = (self.item.replace("#", str(1_000_000 + n)) for n in range(count))
        return '{"v":' + self.start + ",".join(items) + self.end + "}"


SHAPES = {
    "rows": Shape(ROWS, '{"id":#,"name":"Ada Example","tags":["a","b"],"score":0.25}'),
    "string": Shape({"type": "string"}, "Some words\\n", '"', '"'),
    "decimals": Shape({"type": "array", "items": {"type": "number"}}, "0.#"),
    "map": Shape({"additionalProperties": {"type": "integer"}}, '"k#":1', "{", "}"),
    "digits": Shape(INTEGERS, "0"),
    "tiny-objects": Shape(ROWS, '{"id":0}'),
    "deep-lists": Shape({"type": "array"}, "[" * 100 + "]" * 100),
    "invalid": Shape(ROWS, '{"id":"none","name":"Ada Example"}'),
    "one-repair": Shape(ROWS, '{"id":#,"name":"Ada Example"}', '[{"id":"1"},'),
    "all-repairs": Shape(ROWS, '{"id":"#","name":"Ada Example"}'),
    "quoted-digits": Shape(INTEGERS, '"1"'),
    "whole-floats": Shape(INTEGERS, "1.0"),
    "long-key": Shape({"additionalProperties": INTEGERS}, '"1"', '{"' + "k" * 100_000 + '":[', "]}"),
}


def request(arguments: str) -> bytes:
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = f'{{"name":"t","_meta":{json.dumps(meta)},"arguments":{arguments}}}'
    return f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}\n'.encode()


def post(port: int, body: bytes) -> bytes:
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": "tools/call",
        "Mcp-Name": "t",
    }
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST", "/mcp", body, headers)
    try:
        return connection.getresponse().read()
    except ConnectionError:
        return b""


def measure(command: list[str], folder: Path, arguments: str, result: str) -> tuple[int, bytes]:
    """The peak in bytes, and the answer."""
    (folder / "result").write_text(result)
    with subprocess.Popen(
        ["prlimit", f"--as={ADDRESS_SPACE}", *command],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE if "--http" in command else subprocess.DEVNULL,
    ) as process:
        assert process.stdin and process.stdout
        if process.stderr:
            port = re.findall(rb":(\d+)/mcp", process.stderr.readline())[0]
            answer = post(int(port), request(arguments))
        else:
            process.stdin.write(request(arguments))
            process.stdin.flush()
            answer = process.stdout.readline()
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.terminate()
    return sum(int(peak) for peak in re.findall(r"VmHWM:\s+(\d+)", status)) * 1024, answer


def cell(peak: int, answer: bytes, idle: int, size: int) -> str:
    """The peak in MB, and what it adds to that of an empty call, in sizes. A star marks a refusal."""
    if not answer:
        return "aborted"
    is_refused = b'"isError":true' in answer or b'"result"' not in answer
    return f"{peak / 1e6:.0f} ({(peak - idle) / size:.0f}x){'*' * is_refused}"


def row(toolform: str, shape: Shape, size: int, folder: Path) -> list[str]:
    schema = {"type": "object", "properties": {"v": shape.schema}}
    (folder / "tool.json").write_text(json.dumps({"name": "t", "inputSchema": schema, "outputSchema": schema}))
    handler = ["--", "sh", "-c", "cat >/dev/null; cat result"]
    commands = [
        [toolform, "serve", "tool.json", *handler],
        [toolform, "serve", "tool.json", "--http", "0", *handler],
        [toolform, "proxy", "--target", "anthropic", "--", sys.executable, "-c", SERVER],
    ]
    idle = [measure(command, folder, "{}", "{}")[0] for command in commands]
    large = shape.text(size)
    return [
        cell(*measure(command, folder, arguments, result), base, size)
        for arguments, result in [(large, "{}"), ("{}", large)]
        for command, base in zip(commands, idle, strict=True)
    ]


def main() -> None:
    toolform, size = str(Path(sys.argv[1]).resolve()), int(float(sys.argv[2]) * 1e6)
    print("| Shape | Call: serve | HTTP | proxy | Result: serve | HTTP | proxy |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[3:] or SHAPES:
            print("|", " | ".join([name, *row(toolform, SHAPES[name], size, Path(folder))]), "|", flush=True)


if __name__ == "__main__":
    main()
