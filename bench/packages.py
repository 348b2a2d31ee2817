"""Runs the Python and npm packages beside their peers, and prints times and ratios as Markdown."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jsonschema_rs
import orjson
import tasks
import toolform
import workloads
from compare import BENCH, DATA, ROUNDS, SYSTEM, Times, best_of_rounds, reported, table
from peers.models import MODELS
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer
from workloads import NAMES

STRICT = "openai-chat-strict"
Tool = dict[str, Any]

ROUTES = {
    "python": "**toolform** in Python: `decode` to a dict",
    "orjson": "`orjson.loads` and jsonschema-rs",
    "json": "`json.loads` and jsonschema-rs",
    "python response": "**toolform** in Python: a response's bytes to a call's dict",
    "orjson response": "The same with orjson and jsonschema-rs",
    "python model": "**toolform** in Python: `decode` to a pydantic model",
    "pydantic": "pydantic alone",
    "node": "**toolform** in Node: `decode` to an object",
    "ajv": "`JSON.parse` and Ajv",
    "node response": "**toolform** in Node: a response's bytes to a call's object",
    "ajv response": "The same with `JSON.parse` and Ajv",
    "node zod": "**toolform** in Node: `decode` through zod",
    "zod": "`JSON.parse` and zod alone",
}
RATIOS = [
    ("Python, text to a validated dict: against orjson and jsonschema-rs", "orjson", "python"),
    ("The same against `json` and jsonschema-rs", "json", "python"),
    ("Python, a whole response: against orjson and jsonschema-rs", "orjson response", "python response"),
    ("Python, text to a model: against pydantic alone", "pydantic", "python model"),
    ("Node, text to a validated object: against `JSON.parse` and Ajv", "ajv", "node"),
    ("Node, a whole response: against `JSON.parse` and Ajv", "ajv response", "node response"),
    ("Node, through zod: against zod alone", "zod", "node zod"),
]


def microseconds(work: Callable[[], object]) -> float:
    timer = timeit.Timer(work)
    runs = 1
    while timer.timeit(runs) < 0.005:
        runs *= 2
    # Slow work gets fewer batches.
    start, batches = time.perf_counter(), timer.repeat(2, runs)
    while len(batches) < 8 and time.perf_counter() - start < 0.2:
        batches.append(timer.timeit(runs))
    return min(batches) * 1e6 / runs


def python_call(name: str) -> dict[str, float]:
    tool, text, spoiled = ((DATA / f"{name}.{kind}.json").read_text() for kind in ("tool", "call", "spoiled"))
    body = json.loads((DATA / f"{name}.envelopes.json").read_text())["openai-chat"]["body"].encode()
    tools = toolform.compile([json.loads(tool)], "openai-chat")
    typed = toolform.compile([toolform.Tool(MODELS[name], name="tool")], "openai-chat")
    is_valid = jsonschema_rs.validator_for(json.loads(tool)["inputSchema"], validate_formats=True).is_valid
    if is_valid(json.loads(spoiled)) or not tools.call("c", "tool", spoiled).error:
        sys.exit("the spoiled call passed")
    if not is_valid(json.loads(text)) or tools.decode("tool", text).value != json.loads(text):
        sys.exit("a good call was refused")

    def by_hand() -> bool:
        return is_valid(
            orjson.loads(orjson.loads(body)["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"])
        )

    work: dict[str, Callable[[], object]] = {
        "python": lambda: tools.decode("tool", text).value,
        "orjson": lambda: is_valid(orjson.loads(text)),
        "json": lambda: is_valid(json.loads(text)),
        "python response": lambda: tools.calls(body)[0].arguments,
        "orjson response": by_hand,
        "python model": lambda: typed.decode("tool", text).value,
        "pydantic": lambda: MODELS[name].model_validate_json(text),
    }
    return {route: microseconds(each) for route, each in work.items()}


def python_tasks(size: str) -> dict[str, float]:
    inputs = json.loads((DATA / f"{size}.tasks.json").read_text())
    tools, other = (toolform.compile([inputs["tool"]], target) for target in ("anthropic", STRICT))
    call = tools.calls(inputs["body"])[0]
    responses = [tools.calls(inputs["body"]) for _ in range(inputs["turns"])]
    turns = [calls.turn(each.reply(inputs["reply"]) for each in calls) for calls in responses]

    def follow(events: list[bytes]) -> None:
        stream = tools.stream()
        for event in events:
            stream.push(event)
            stream.partial(0)

    work: dict[str, Callable[[], object]] = {
        "result": lambda: tools.messages([call.reply(inputs["rows"])]),
        "history": lambda: [message for turn in turns for message in tools.render(turn)],
        "moved history": lambda: [message for turn in turns for message in other.render(turn)],
        "feedback": lambda: str(tools.call("c", "tool", inputs["spoiled"]).error),
        "diff": lambda: toolform.diff([inputs["old"]], [inputs["new"]]),
        "check": lambda: toolform.check([inputs["old"]]),
    }
    for kind, events in inputs["streams"].items():
        work[f"partial {kind}"] = partial(follow, [event.encode() for event in events])
    return {task: microseconds(each) for task, each in work.items()}


def milliseconds(microseconds: float) -> str:
    return f"{float(f'{microseconds / 1000:.3g}'):,g}"


def other_work() -> None:
    tasks.write(DATA)
    languages: list[Callable[[], Times]] = [
        partial(reported, [SYSTEM, "tasks", DATA]),
        lambda: {size: python_tasks(size) for size in tasks.SIZES},
        partial(reported, ["node", BENCH / "peers" / "tasks.mjs", DATA]),
    ]
    best = [best_of_rounds([language], rounds=2) for language in languages]
    print("\n| Milliseconds | Rust | Python | TypeScript |\n|---|--:|--:|--:|")
    for task, label in tasks.ROWS.items():
        cells = (", ".join(milliseconds(times[size][task]) for size in tasks.SIZES) for times in best)
        print(f"| {label} | {' | '.join(cells)} |")
    print(flush=True)


def peer_compile(tools: list[Tool]) -> object:
    schemas = [tool["inputSchema"] for tool in tools]
    declared = [OpenAIJsonSchemaTransformer(schema, strict=True).walk() for schema in schemas]
    return declared, [jsonschema_rs.validator_for(schema, validate_formats=True) for schema in schemas]


def real_tools(folder: Path) -> list[list[Tool]]:
    """Each server's tools that both sides can compile, with only the parts that both read."""

    def is_usable(tool: Tool) -> bool:
        try:
            return bool(peer_compile([tool]) and toolform.compile([tool], STRICT))
        except Exception:
            return False

    servers = (json.loads(path.read_text())["tools"] for path in sorted(folder.glob("*.json")))
    parts = ("name", "description", "inputSchema")
    cut = ({tool["name"]: {key: tool[key] for key in parts if key in tool} for tool in tools} for tools in servers)
    return [usable for tools in cut if (usable := list(filter(is_usable, tools.values())))]


def compiling(servers: list[list[Tool]]) -> None:
    def ours(tools: list[Tool]) -> object:
        return toolform.compile(tools, STRICT).declarations

    def each_server(work: Callable[[list[Tool]], object]) -> float:
        start = time.perf_counter()
        for tools in servers:
            work(tools)
        return (time.perf_counter() - start) * 1e6 / sum(map(len, servers))

    rounds = [(each_server(ours), each_server(peer_compile)) for _ in range(3 * ROUNDS)]
    own, peer = (min(times) for times in zip(*rounds, strict=True))
    print(f"Python compiles {sum(map(len, servers)):,} real tools for strict mode in {own:.1f} µs each,", end=" ")
    print(f"and pydantic-ai with jsonschema-rs in {peer:.1f}: {peer / own:.2f}x.")


def cold_node(servers: list[list[Tool]]) -> None:
    script, tools = BENCH / "peers" / "cold.mjs", [tool for tools in servers for tool in tools]
    random.Random(0).shuffle(tools)
    (DATA / "real.json").write_text(json.dumps(tools[:300]))
    subprocess.run(["node", script, DATA, "choose"], check=True)

    def once(side: str) -> tuple[float, float]:
        start = time.perf_counter()
        inside = float(subprocess.run(["node", script, DATA, side], check=True, stdout=subprocess.PIPE).stdout)
        return inside, (time.perf_counter() - start) * 1000

    rounds = [(*once("toolform"), *once("ajv")) for _ in range(3 * ROUNDS)]
    own, own_whole, peer, peer_whole = (min(times) for times in zip(*rounds, strict=True))
    print(f"A cold Node loads toolform, compiles 100 real tools and decodes a call in {own:.1f} ms,", end=" ")
    print(f"and with Ajv in {peer:.1f}: {peer / own:.1f}x.", end=" ")
    print(f"With Node's own start, {own_whole:.1f} and {peer_whole:.1f} ms: {peer_whole / own_whole:.1f}x.")


def importing() -> None:
    program = "import time; start = time.perf_counter(); import toolform; print(time.perf_counter() - start)"
    runs = [subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.PIPE) for _ in range(15)]
    print(f"`import toolform` takes {statistics.median(float(run.stdout) for run in runs) * 1000:.1f} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="?", type=Path, help="a folder of MCP servers' lists, to time compiling on")
    folder = parser.parse_args().tools

    def python() -> Times:
        return {name: python_call(name) for name in NAMES}

    workloads.write(DATA)
    best = best_of_rounds([python, partial(reported, ["node", BENCH / "peers" / "package.mjs", DATA, *NAMES])])
    table("Speed", [(label, [f"{best[n][a] / best[n][b]:.2f}x" for n in NAMES]) for label, a, b in RATIOS])
    table("Microseconds", [(label, [f"{best[n][route]:,.2f}" for n in NAMES]) for route, label in ROUTES.items()])
    mean = statistics.geometric_mean(best[name]["orjson"] / best[name]["python"] for name in NAMES)
    print(f"The geometric mean against orjson and jsonschema-rs is {mean:.2f}x.")
    importing()
    other_work()
    if folder:
        servers = real_tools(folder)
        compiling(servers)
        cold_node(servers)


if __name__ == "__main__":
    main()
