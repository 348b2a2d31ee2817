"""Prints the server's URL, then serves until standard input closes, so that it never outlives its parent."""

import sys

from .server import MockServer

with MockServer() as server:
    print(server.url, flush=True)
    sys.stdin.buffer.read()
