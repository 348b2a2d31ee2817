"""Handlers, their results, and approval."""

import asyncio
import contextvars
import math
import pickle
import threading
from datetime import date
from typing import Any

import pytest
import toolform
from pydantic import BaseModel, Field
from support import STRICT, chat, schema_tool


def run(function, **options):
    (reply,) = toolform.compile([function], STRICT).calls(chat((function.__name__, {}))).run(**options)
    return reply


def returning(annotation, result):
    def tool():
        return result

    if annotation is not ...:
        tool.__annotations__["return"] = annotation
    return run(tool)


class Stock(BaseModel):
    jar_count: int = Field(ge=0, serialization_alias="jars")
    extra: Any = None


class SecretStock(Stock):
    cost: int


@pytest.mark.parametrize(
    ("annotation", "result", "shown"),
    [
        (str, "Done.", "Done."),
        (None, None, None),
        (
            ...,
            {"on": date(2030, 1, 2), "ids": {1}, 3: Stock(jar_count=1)},
            {"on": "2030-01-02", "ids": [1], "3": {"jars": 1, "extra": None}},
        ),
        (Stock, SecretStock(jar_count=1, cost=9), {"jars": 1, "extra": None}),
        (Stock | None, {"jar_count": 1, "cost": 9}, {"jars": 1, "extra": None}),
        (dict[str, list[int]], {"a": map(int, "12"), "b": range(2)}, {"a": [1, 2], "b": [0, 1]}),
        (list[Stock], iter([{"jar_count": 1}] * 2), [{"jars": 1, "extra": None}] * 2),
        (list[float], (1, 2.5), [1.0, 2.5]),
        (list[int], [2**63], [2**63]),
        (Stock | toolform.Image, toolform.Image(b"\xff", "image/png"), toolform.Image(b"\xff", "image/png")),
    ],
)
def test_results(annotation, result, shown):
    reply = returning(annotation, result)
    assert (reply.content, reply.is_error, reply.error) == ([shown], False, None)


def cyclic():
    itself = []
    itself.append(itself)
    return itself


@pytest.mark.parametrize(
    ("annotation", "result"),
    [
        (Stock, {"jar_count": "s3cret"}),
        (int, "5"),
        (Stock, None),
        (Stock, Stock.model_construct(jar_count="s3cret")),
        (Stock, Stock(jar_count=1, extra=[math.inf])),
        (..., Stock(jar_count=1, extra=math.nan)),
        (float | None, math.nan),
        (..., {"s3cret": math.nan}),
        (..., [2**70 + 1]),
        (..., {1: "s3cret", "1": "b"}),
        (..., "s3cret\ud800"),
        (..., threading.Lock()),
        (..., cyclic()),
        (str, ["s3cret"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_bad_result_is_withheld(annotation, result):
    reply = returning(annotation, result)
    assert reply.is_error and isinstance(reply.error, toolform.InvalidCall)
    assert reply.content[0].startswith("The tool did run") and "s3cret" not in reply.content[0]


def test_a_result_in_pieces():
    def draw() -> toolform.Output:
        return toolform.Output("A cat.", toolform.Image(b"png", "image/png"))

    tools = toolform.compile([draw], "anthropic")
    _, result = tools.messages([tools.call("c", "draw", {}).reply(draw())])
    assert [block["type"] for block in result["content"][0]["content"]] == ["text", "image"]


def test_an_mcp_servers_result_is_read():
    from mcp.types import CallToolResult, TextContent

    tools = toolform.compile(toolform.prefixed("wiki", [schema_tool("read")]), STRICT)

    def server(call):
        return CallToolResult(content=[TextContent(type="text", text=f"No {call.original_name}.")], is_error=True)

    (reply,) = tools.calls(chat(("wiki_read", {}))).run(fallback=server)
    assert (reply.content, reply.is_error) == (["No read."], True)
    assert isinstance(tools.calls(chat(("wiki_read", {}))).run()[0].error, LookupError)


@pytest.mark.parametrize("is_async", [False, True])
def test_an_exception_fails_its_own_call_and_only_a_tool_error_is_told(is_async, caplog):
    crash = ConnectionError("postgres://me:s3cret@db")

    def crashes():
        raise crash

    async def declines():
        raise toolform.ToolError("No such jar.")

    def stops():
        raise StopIteration

    def works() -> str:
        return "Fine."

    calls = toolform.compile([crashes, declines, stops, works], STRICT).calls(
        chat(("crashes", {}), ("declines", {}), ("stops", {}), ("works", {}), ("nothing", {}))
    )
    replies = asyncio.run(asyncio.wait_for(calls.arun(), 20)) if is_async else calls.run()
    assert [reply.is_error for reply in replies] == [True, True, True, False, True]
    assert [reply.content[0] for reply in replies[:2]] == ["The tool failed with ConnectionError.", "No such jar."]
    assert replies[0].error is crash and caplog.records[0].exc_info is not None
    assert replies[4].error.kind == "unknown-tool"


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, SystemExit, asyncio.CancelledError])
def test_an_interruption_passes_through(interruption):
    def plain():
        raise interruption

    async def coroutine():
        raise interruption

    async def main(calls):
        with pytest.raises(interruption):
            await calls.arun()

    for function in (plain, coroutine):
        calls = toolform.compile([function], STRICT).calls(chat(*[(function.__name__, {})] * 2))
        with pytest.raises(interruption):
            calls.run()
        asyncio.run(main(calls))


def test_cancelling_ends_every_handler():
    async def main():
        started, ended = asyncio.Semaphore(0), []

        async def wait():
            started.release()
            try:
                await asyncio.Event().wait()
            finally:
                ended.append(True)

        task = asyncio.create_task(toolform.compile([wait], STRICT).calls(chat(("wait", {}), ("wait", {}))).arun())
        await started.acquire()
        await started.acquire()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return ended

    assert asyncio.run(main()) == [True, True]


def test_calls_run_concurrently_with_their_context():
    user, both = contextvars.ContextVar("user"), threading.Barrier(2, timeout=20)

    def meet() -> str:
        both.wait()
        return user.get()

    user.set("me")
    replies = asyncio.run(toolform.compile([meet], STRICT).calls(chat(("meet", {}), ("meet", {}))).arun())
    assert [(reply.id, reply.content) for reply in replies] == [("c0", ["me"]), ("c1", ["me"])]


def test_calls_run_in_order_on_request():
    order = []

    async def step(pauses: int):
        for _ in range(pauses):
            await asyncio.sleep(0)
        order.append(pauses)

    calls = toolform.compile([step], STRICT).calls(chat(("step", {"pauses": 5}), ("step", {"pauses": 0})))
    asyncio.run(calls.arun())
    asyncio.run(calls.arun(in_order=True))
    assert order == [0, 5, 5, 0]


class Payments:
    def __init__(self):
        self.paid = []

    def pay(self, amount: int) -> str:
        self.paid.append(amount)
        return "Paid."

    async def ping(self): ...


def test_run_under_an_event_loop_runs_nothing_if_a_handler_is_async():
    payments = Payments()
    calls = toolform.compile([payments.pay, payments.ping], STRICT).calls(chat(("pay", {"amount": 1}), ("ping", {})))

    async def main():
        calls.run()

    with pytest.raises(RuntimeError, match="arun"):
        asyncio.run(main())
    assert payments.paid == []


def test_approval_can_wait_for_another_process_and_another_target():
    payments = Payments()
    calls = toolform.compile([payments.pay], STRICT).calls(chat(*[("pay", {"amount": it}) for it in (1, 2, 3, 4, "x")]))
    decisions = {1: True, 2: False, 3: "Too much.", 4: None}
    replies = calls.run(approve=lambda call: decisions[call.json["amount"]])
    assert [reply.content[0] for reply in replies[:3]] == [
        "Paid.",
        "The call was declined, and did not run.",
        "Too much.",
    ]
    assert payments.paid == [1]

    tools = toolform.compile([payments.pay], "anthropic")
    turn = toolform.Turn.from_json(pickle.loads(pickle.dumps(calls.turn(replies))).to_json())

    async def approve(call):
        return call.id == "c3"

    late = asyncio.run(tools.resume(turn).arun(approve=approve))
    turn.extend(late)
    assert payments.paid == [1, 4] and len(tools.resume(turn)) == 0
    assert [block.get("is_error", False) for block in tools.render(turn)[1]["content"]] == [
        False,
        True,
        True,
        False,
        True,
    ]
    with pytest.raises(ValueError, match="has a result already"):
        turn.extend(late)


async def async_no(call):
    return False


@pytest.mark.parametrize("approve", [async_no, lambda call: 1, lambda call: {1: True}[call.arguments["amount"]]])
def test_nothing_runs_if_approval_fails(approve):
    payments = Payments()
    calls = toolform.compile([payments.pay], STRICT).calls(chat(("pay", {"amount": 1}), ("pay", {"amount": 2})))
    with pytest.raises((TypeError, KeyError)):
        calls.run(approve=approve)
    assert payments.paid == []
