"""The command in the package."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import toolform

COMMAND = [sys.executable, "-m", "toolform"]
ROOT = Path(__file__).parents[3]
PANTRY = ROOT / "examples/pantry.json"


def command(*arguments, stdin=""):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8", check=False
    )


def test_exit_statuses():
    assert command("--version").stdout == f"toolform {toolform.__version__}\n"
    assert command("check", PANTRY).returncode == 0
    assert command("decode", PANTRY, "-t", "anthropic", stdin='{"name": "restock", "arguments": {}}').returncode == 1
    wrong = command("declare")
    assert wrong.returncode == 2 and "Usage: toolform declare" in wrong.stderr


@pytest.mark.skipif(os.name != "posix", reason="signals are POSIX's")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it(number, request):
    # A shell may have started the tests with SIGINT ignored, which a child would inherit.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    for arguments, line, status in (
        (["decode", PANTRY, "-t", "anthropic"], {"name": "restock", "arguments": {"jars": {}}}, -number),
        (["serve", PANTRY, "--", "cat"], {"jsonrpc": "2.0", "id": 1, "method": "ping"}, 128 + number),
    ):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen([*COMMAND, *arguments], **pipes) as running:
            print(json.dumps(line), file=running.stdin)
            assert running.stdout.readline()
            running.send_signal(number)
            assert running.wait(30) == status
