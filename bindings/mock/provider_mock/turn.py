"""A scripted turn of the model, in no provider's format."""

import json
import secrets
from dataclasses import dataclass
from typing import Any

from .checks import Json, require


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str

    def parsed(self) -> Json | None:
        """The arguments as an object, for the APIs that cannot carry text. None if they are not one."""
        try:
            value = json.loads(self.arguments)
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None


@dataclass(frozen=True)
class Turn:
    text: str
    reasoning: str
    calls: list[Call]
    cut_off: bool

    def stop(self, *, finished: str, calls: str, cut_off: str) -> str:
        """Picks this turn's stop reason from an API's three."""
        if self.cut_off:
            return cut_off
        return calls if self.calls else finished


def check_script(turns: Any) -> None:
    """Reports a mistake in a script at once, before an SDK can disguise it as a provider's error."""
    require(isinstance(turns, list), "`turns` must be a list")
    for index, turn in enumerate(turns):
        at = f"turns[{index}]"
        require(isinstance(turn, dict), f"{at} must be an object")
        known = {"status", "body"} if "status" in turn else {"text", "reasoning", "calls", "stop"}
        require(turn.keys() <= known, f"{at} has unknown keys: {sorted(turn.keys() - known)}")
        for key, kind in {"status": int, "text": str, "reasoning": str, "calls": list}.items():
            require(isinstance(turn.get(key, kind()), kind), f"{at}.{key} must be of type {kind.__name__}")
        require(turn.get("stop") in (None, "cut-off"), f'{at}.stop can only be "cut-off"')
        for call in turn.get("calls", []):
            named = isinstance(call, dict) and call.keys() - {"arguments"} in ({"name"}, {"tool"})
            require(named, f"{at}: a call has either `name` or `tool`, and optionally `arguments`")
            require(isinstance(call.get("tool", 0), int), f"{at}: `tool` must be an index")


def resolve(script: Json, declared: list[str]) -> Turn:
    """Fills a scripted turn in with the names that a request declared."""
    calls = []
    for call in script.get("calls", []):
        if "tool" in call:
            require(0 <= call["tool"] < len(declared), f"the script calls tool {call['tool']}, not among {declared}")
        name = declared[call["tool"]] if "tool" in call else call["name"]
        arguments = call.get("arguments", {})
        calls.append(Call(name, arguments if isinstance(arguments, str) else json.dumps(arguments)))
    return Turn(script.get("text", ""), script.get("reasoning", ""), calls, script.get("stop") == "cut-off")


def fragments(text: str) -> list[str]:
    """Cuts text without regard to its syntax, and long text into a bounded number of pieces."""
    size = max(5, len(text) // 32)
    return [text[start : start + size] for start in range(0, len(text), size)]


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(8)
