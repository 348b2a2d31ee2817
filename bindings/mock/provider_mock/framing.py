"""HTTP replies: JSON, server-sent events and AWS's binary event stream."""

import json
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .checks import Json

STRING_HEADER = 7


@dataclass(frozen=True)
class Reply:
    content_type: str
    chunks: list[bytes]
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def json_reply(body: Any, status: int = 200, headers: dict[str, str] | None = None) -> Reply:
    return Reply("application/json", [json.dumps(body).encode()], status, headers or {})


def sse_reply(events: Iterable[Json], *, done_marker: bool = False) -> Reply:
    """An event with a `type` is also named by it, which is how Anthropic's SDKs dispatch."""
    frames = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
    if done_marker:
        frames.append("data: [DONE]\n\n")
    return Reply("text/event-stream", [frame.encode() for frame in frames])


def event_stream_reply(events: Iterable[tuple[str, Json]]) -> Reply:
    return Reply("application/vnd.amazon.eventstream", [_aws_frame(name, event) for name, event in events])


def _aws_frame(name: str, event: Json) -> bytes:
    headers = b"".join(
        bytes([len(key)]) + key.encode() + struct.pack(">BH", STRING_HEADER, len(value)) + value.encode()
        for key, value in {":event-type": name, ":content-type": "application/json", ":message-type": "event"}.items()
    )
    payload = json.dumps(event).encode()
    # The total also counts the two lengths and the two checksums.
    prelude = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    return _with_crc(_with_crc(prelude) + headers + payload)


def _with_crc(data: bytes) -> bytes:
    return data + struct.pack(">I", zlib.crc32(data))
