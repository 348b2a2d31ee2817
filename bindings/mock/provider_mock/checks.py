"""Refusals, and the checks on names and histories that the APIs share."""

import re
from collections import Counter
from typing import Any

Json = dict[str, Any]


class Refusal(Exception):
    """The reason for an HTTP 400."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refusal(reason)


def check_pattern(what: str, value: str, pattern: str) -> None:
    require(re.fullmatch(pattern, value), f"{what} {value!r} does not match ^{pattern}$")


def check_names(names: list[str], pattern: str) -> None:
    for name, count in Counter(names).items():
        check_pattern("tool name", name, pattern)
        require(count == 1, f"tool name {name!r} is repeated")


def check_answered(calls: list[str], results: list[str]) -> None:
    """Every call needs exactly one result."""
    stray, waiting = Counter(results) - Counter(calls), Counter(calls) - Counter(results)
    require(not stray, f"results without a call: {list(stray)}")
    require(not waiting, f"calls without a result: {list(waiting)}")


def check_steps(steps: list[tuple[list[str], list[str]]]) -> None:
    """Takes each message's calls and results, for the APIs that want results in the very next message."""
    waiting: list[str] = []
    for calls, results in steps:
        check_answered(waiting, results)
        waiting = calls
    check_answered(waiting, [])


def join_runs(messages: list[tuple[str, list[Json]]], roles: set[str]) -> list[list[Json]]:
    """Joins the blocks of neighbouring messages that have the same one of `roles`."""
    joined: list[list[Json]] = []
    previous = None
    for role, blocks in messages:
        if role != previous or role not in roles:
            joined.append([])
        joined[-1] += blocks
        previous = role
    return joined
