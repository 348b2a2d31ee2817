"""Runs toolform and its peers side by side, and prints times and ratios as Markdown."""

import argparse
import json
import statistics
import subprocess
import sys
import time
import timeit
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import workloads
from envelopes import APIS
from peers.models import MODELS
from servers import calls_a_second
from workloads import NAMES

BENCH = Path(__file__).parent
BUILT = BENCH.parent / "target" / "release"
DATA = BENCH.parent / "target" / "bench" / "calls"
TOOLFORM, SYSTEM, MIMALLOC = BUILT / "toolform", BUILT / "with-system", BUILT / "with-mimalloc"
ROUNDS = 5
INPUT_BYTES = 40 << 20

Times = dict[str, dict[str, float]]
Command = Sequence[str | Path]

RESPONSES = {
    "typed body": "A body to a Rust type",
    "owned body": "A body to a `Value`",
    "typed stream": "A stream to a Rust type",
    "owned stream": "A stream to a `Value`",
}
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
    times = reported([SYSTEM, "calls", DATA])
    return {name: {"system compile": times[name]["compile"]} for name in NAMES}


def growth() -> None:
    rounds = [reported([MIMALLOC, "growth"]) for _ in range(ROUNDS)]
    steps = ("first", "second")
    print("| Tenfold, twice | From | Time | Peak memory |\n|---|--:|--:|--:|")
    for name, memory in reported([BUILT / "memory-growth"]).items():
        slower = ", ".join(f"{statistics.median(times[name][step] for times in rounds):.1f}x" for step in steps)
        larger = ", ".join(f"{memory[step]:.1f}x" for step in steps)
        print(f"| {name} | {memory['from']:,} | {slower} | {larger} |")


def best_of_rounds(contenders: Sequence[Callable[[], Times]], rounds: int = ROUNDS) -> Times:
    """The contenders take turns, so that a busy moment does not fall on one alone."""
    best: Times = defaultdict(dict)
    for contender in list(contenders) * rounds:
        for name, times in contender().items():
            best[name] |= {route: min(taken, best[name].get(route, taken)) for route, taken in times.items()}
    return best


def responses() -> None:
    node: Command = ["node", BENCH / "peers" / "responses.mjs", DATA, *NAMES]
    best = best_of_rounds([partial(reported, [SYSTEM, "responses", DATA]), partial(reported, node)], rounds=3)

    def cell(times: dict[str, float], route: str, api: str) -> str:
        own, peer = times[f"{route} {api}"], times[f"ajv {route.split()[1]} {api}"]
        return f"{peer / own:.2f}x, {own:,.1f} µs"

    for route, label in RESPONSES.items():
        table(label, [(f"`{api}`", [cell(best[name], route, api) for name in NAMES]) for api in APIS])


def serving() -> None:
    flat, nested = (json.loads((DATA / f"{name}.call.json").read_text()) for name in ("flat", "nested"))
    servers: dict[str, Command] = {
        "**toolform**'s `serve`": [MIMALLOC, "serve"],
        "The official TypeScript SDK": ["node", BENCH / "peers" / "official.mjs"],
        "The official Python SDK": [sys.executable, BENCH / "peers" / "official.py"],
    }
    print("\n| Calls a second | One at a time | 16 in flight |\n|---|--:|--:|")
    for label, command in servers.items():
        rates = (max(calls_a_second(command, flat, at_once) for _ in range(3)) for at_once in (1, 16))
        print(f"| {label} | {' | '.join(f'{round(rate, -2):,.0f}' for rate in rates)} |")

    server: Command = [sys.executable, BENCH / "peers" / "server.py", DATA / "nested.tool.json"]
    proxy: Command = [TOOLFORM, "proxy", "--target", "openai-chat", "--", *server]
    direct, proxied = (1000 / calls_a_second(command, nested) for command in (server, proxy))
    print(f"\n`proxy` adds {proxied - direct:.3f} ms to a call that takes {direct:.3f} ms without it.")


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
    responses()
    ours = partial(reported, [MIMALLOC, "calls", DATA])
    node = partial(reported, ["node", BENCH / "peers" / "calls.mjs", DATA, *NAMES])
    best = best_of_rounds([ours, system_allocator, node, pydantic, processes])
    table("Ratio", [(label, [f"{best[n][a] / best[n][b]:.2f}x" for n in NAMES]) for label, a, b in RATIOS])
    table("Microseconds", [(label, [f"{best[n][route]:,.2f}" for n in NAMES]) for route, label in ROUTES.items()])
    growth()
    serving()
    if folder:
        files = sorted(folder.glob("*.json"))
        taken = min(seconds([TOOLFORM, "check", *files], statuses=(0, 1)) for _ in range(ROUNDS))
        print(f"`check` takes {taken:.2f} s on {len(files)} files for the main targets.")


if __name__ == "__main__":
    main()
