"""Runs toolform and its peers side by side, and prints times and ratios as Markdown."""

import argparse
import json
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import workloads
from peers.models import MODELS
from workloads import NAMES

BENCH = Path(__file__).parent
BUILT = BENCH.parent / "target" / "release"
DATA = BENCH.parent / "target" / "bench" / "calls"
TOOLFORM = BUILT / "toolform"
ROUNDS = 5
INPUT_BYTES = 40 << 20

Times = dict[str, dict[str, float]]
Command = Sequence[str | Path]

ROUTES = {
    "floor": "serde_json into a Rust type, unvalidated (the floor)",
    "view": "**toolform**, to a view",
    "strict": "**toolform**, to a view through `openai-chat-strict`",
    "typed": "**toolform**, to a Rust type",
    "owned": "**toolform**, to a `serde_json::Value`",
    "ajv": "`JSON.parse` and Ajv",
    "ajv sparse": "`JSON.parse` and Ajv, on the strict row's call in the author's shape",
    "zod": "`JSON.parse` and zod",
    "pydantic": "pydantic",
    "compile": "**toolform**: read, lower and compile the tool",
    "system compile": "**toolform**: the same with the system's allocator",
    "ajv compile": "Ajv: compile the schema",
    "process": "**toolform** `decode` as a process, for each line",
    "ajv process": "The same job in Node with Ajv",
}
RATIOS = [
    ("Text to a validated value: speed against Ajv", "ajv", "view"),
    ("The same through `openai-chat-strict`: speed against Ajv", "ajv sparse", "strict"),
    ("Text to a validated Rust type: time over the floor", "typed", "floor"),
    ("Read, lower and compile: speed against Ajv", "ajv compile", "compile"),
    ("The same with the system's allocator", "ajv compile", "system compile"),
    ("`toolform decode` as a process: speed against Node", "ajv process", "process"),
    ("Text to a validated Rust type: speed against zod", "zod", "typed"),
    ("Text to a validated Rust type: speed against pydantic", "pydantic", "typed"),
    ("Text to a `serde_json::Value`: speed against Ajv", "ajv", "owned"),
]


def reported(command: Command) -> Times:
    times: Times = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return times


def seconds(command: Command, stdin: Path = Path("/dev/null"), statuses: tuple[int, ...] = (0,)) -> float:
    with stdin.open() as source:
        start = time.perf_counter()
        done = subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if done.returncode not in statuses:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start


def pydantic() -> Times:
    def microseconds(name: str) -> float:
        call = (DATA / f"{name}.call.json").read_text()
        runs = max(2, 1_000_000 // len(call) // 2)
        return min(timeit.repeat(partial(MODELS[name].model_validate_json, call), number=runs, repeat=12)) * 1e6 / runs

    return {name: {"pydantic": microseconds(name)} for name in NAMES}


def processes() -> Times:
    times: Times = {}
    for name in NAMES:
        tool, lines = DATA / f"{name}.tool.json", DATA / "lines.jsonl"
        line = f'{{"name":"tool","arguments":{(DATA / f"{name}.call.json").read_text()}}}\n'
        count = INPUT_BYTES // len(line)
        lines.write_text(line * count)
        times[name] = {
            "process": seconds([TOOLFORM, "decode", tool, "--target", "openai-chat"], lines) * 1e6 / count,
            "ajv process": seconds(["node", BENCH / "peers" / "decode.mjs", tool], lines) * 1e6 / count,
        }
    return times


def system_allocator() -> Times:
    """Decoding to a view allocates next to nothing, so only compiling is compared."""
    times = reported([BUILT / "calls-system", DATA])
    return {name: {"system compile": times[name]["compile"]} for name in NAMES}


def growth() -> None:
    rounds = [reported([BUILT / "time-growth"]) for _ in range(ROUNDS)]
    steps = ("first", "second")
    print("| Tenfold, twice | From | Time | Peak memory |\n|---|--:|--:|--:|")
    for name, memory in reported([BUILT / "memory-growth"]).items():
        slower = ", ".join(f"{statistics.median(times[name][step] for times in rounds):.1f}x" for step in steps)
        larger = ", ".join(f"{memory[step]:.1f}x" for step in steps)
        print(f"| {name} | {memory['from']:,} | {slower} | {larger} |")


def best_of_rounds(contenders: Sequence[Callable[[], Times]]) -> Times:
    """The contenders take turns, so that a busy moment does not fall on one alone."""
    best: Times = {name: {} for name in NAMES}
    for contender in list(contenders) * ROUNDS:
        for name, times in contender().items():
            best[name] |= {route: min(taken, best[name].get(route, taken)) for route, taken in times.items()}
    return best


def round_trip(command: Command, calls: int = 3000) -> float:
    """The median time of one `tools/call` to a server, in milliseconds."""
    call = json.loads((DATA / "nested.call.json").read_text())
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    requests = [("initialize", hello)] + [("tools/call", {"name": "tool", "arguments": call})] * calls
    taken = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as server:
        assert server.stdin and server.stdout
        for number, (method, params) in enumerate(requests):
            line = json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"
            start = time.perf_counter()
            server.stdin.write(line)
            reply = server.stdout.readline()
            taken.append(time.perf_counter() - start)
            if '"result"' not in reply or "isError" in reply:
                sys.exit(f"the call failed: {reply}")
    return sorted(taken)[len(taken) // 2] * 1000


def table(heading: str, rows: Sequence[tuple[str, Sequence[str]]]) -> None:
    sizes = (f"{name} ({(DATA / f'{name}.call.json').stat().st_size:,} B)" for name in NAMES)
    print(f"| {heading} | {' | '.join(sizes)} |\n|---|{'--:|' * len(NAMES)}")
    for label, cells in rows:
        print(f"| {label} | {' | '.join(cells)} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="?", type=Path, help="a folder of tools files, to time `check` on")
    folder = parser.parse_args().tools

    workloads.write(DATA)
    ours = partial(reported, [BUILT / "calls", DATA])
    node = partial(reported, ["node", BENCH / "peers" / "calls.mjs", DATA, *NAMES])
    best = best_of_rounds([ours, system_allocator, node, pydantic, processes])
    table("Ratio", [(label, [f"{best[n][a] / best[n][b]:.2f}x" for n in NAMES]) for label, a, b in RATIOS])
    table("Microseconds", [(label, [f"{best[n][route]:,.2f}" for n in NAMES]) for route, label in ROUTES.items()])
    growth()

    server: Command = [sys.executable, BENCH / "peers" / "server.py", DATA / "nested.tool.json"]
    direct, proxied = round_trip(server), round_trip([TOOLFORM, "proxy", "--target", "openai-chat", "--", *server])
    print(f"\n`proxy` adds {proxied - direct:.3f} ms to a call that takes {direct:.3f} ms without it.")
    if folder:
        files = sorted(folder.glob("*.json"))
        taken = min(seconds([TOOLFORM, "check", *files], statuses=(0, 1)) for _ in range(ROUNDS))
        print(f"`check` takes {taken:.2f} s on {len(files)} files for the main targets.")


if __name__ == "__main__":
    main()
