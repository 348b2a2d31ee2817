"""Runs a turn's calls."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from ._call import Call
from ._errors import ToolError
from ._output import Reply

log = logging.getLogger("toolform")

Hook = Callable[[Call], object] | None


def run(calls: Iterable[Call], approve: Hook, fallback: Hook) -> list[Reply]:
    steps = [_screen(call, approve is None or bool(call.error) or approve(call)) for call in calls]
    jobs = {step: _job(step, fallback) for step in steps if isinstance(step, Call)}
    if any(map(_is_async, jobs.values())) and _is_loop_running():
        raise RuntimeError("a handler is async, and an event loop is running; use `await calls.arun()`")

    def answer(call: Call) -> Reply:
        try:
            result = jobs[call]()
            return _succeeded(call, asyncio.run(_awaited(result)) if inspect.isawaitable(result) else result)
        except Exception as error:
            return _failed(call, error)

    return [answer(step) if isinstance(step, Call) else step for step in steps if step is not None]


async def arun(calls: Iterable[Call], approve: Hook, fallback: Hook, in_order: bool) -> list[Reply]:
    screened = [_screen(call, approve is None or bool(call.error) or await _awaited(approve(call))) for call in calls]
    steps = [step for step in screened if step is not None]

    async def answer(step: Call | Reply) -> Reply:
        if isinstance(step, Reply):
            return step
        job = _job(step, fallback)
        try:
            return _succeeded(
                step, await _awaited(job() if _is_async(job) else await asyncio.to_thread(_in_thread, job))
            )
        except Exception as error:
            return _failed(step, error)

    if in_order or len(steps) == 1:
        return [await answer(step) for step in steps]
    return await _gather([partial(answer, step) for step in steps])


async def _gather(jobs: list[Callable[[], Awaitable[Reply]]]) -> list[Reply]:
    interruptions: list[BaseException] = []

    async def carry(job: Callable[[], Awaitable[Reply]]) -> Reply:
        try:
            return await job()
        except (KeyboardInterrupt, SystemExit) as interruption:
            # Out of a task of its own, it would leave the event loop and pass by the caller.
            interruptions.append(interruption)
            raise asyncio.CancelledError from None

    tasks = [asyncio.ensure_future(carry(job)) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    except BaseException:
        # `gather` leaves the others running when one of them is cancelled.
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if interruptions:
            raise interruptions[0] from None
        raise


def _in_thread(job: Callable[[], object]) -> object:
    try:
        return job()
    except StopIteration as error:
        # A future cannot carry it, and would never be done.
        raise RuntimeError("the handler raised StopIteration") from error


def _screen(call: Call, decision: object) -> Call | Reply | None:
    """The call if it is to run, its reply if it is not, or `None` if it waits."""
    if error := call.error:
        if error.kind == "binding":
            reasons = "; ".join(problem.message for problem in error.problems)
            log.error("%s could not run: %s", call.name, reasons or "a validator failed", exc_info=error.__cause__)
        return call.reject()
    if decision is True:
        return call
    if decision is False or isinstance(decision, str):
        return call.reject(decision or None)
    if decision is None:
        return None
    if inspect.iscoroutine(decision):
        decision.close()
        raise TypeError("`approve` is async; use `await calls.arun()`")
    raise TypeError(f"`approve` must return True, False, a reason or None, and not {type(decision).__name__}")


def _job(call: Call, fallback: Hook) -> Callable[[], object]:
    return call._handler() or partial(fallback or _no_handler, call)


def _no_handler(call: Call) -> None:
    raise LookupError(f"{call.name} has no handler; give it one with `Tool(..., handler=...)`, or pass a `fallback`")


def _succeeded(call: Call, result: object) -> Reply:
    reply = call.reply(result)
    if reply.error is not None:
        log.error("%s: %s", call.name, reply.error, exc_info=reply.error.__cause__)
    return reply


def _failed(call: Call, error: Exception) -> Reply:
    if isinstance(error, ToolError):
        return call.reject(error)
    log.error("%s failed", call.name, exc_info=error)
    # An exception's own words can hold a password or a bound value.
    reply = call.reject(f"The tool failed with {type(error).__name__}.")
    reply.error = error
    return reply


def _is_async(job: Callable[[], object]) -> bool:
    while isinstance(job, partial):
        job = job.func
    return inspect.iscoroutinefunction(job) or inspect.iscoroutinefunction(type(job).__call__)


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


async def _awaited(result: Awaitable[object] | object) -> object:
    return await result if inspect.isawaitable(result) else result
