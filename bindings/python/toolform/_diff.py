"""Says what a new version of some tools means for those who call the old one."""

import json
import os
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from . import _native
from ._sources import Sources, Target, names, target_request


class Change(NamedTuple):
    """One difference between the versions."""

    tool: str
    part: Literal["tool", "input", "output"]
    kind: Literal["breaking", "unknown", "compatible"]
    message: str
    example: Any
    """For a breaking change to a schema: arguments that are now refused, or a result that was."""
    steers_model: bool
    """Whether it may change what a model does, as a description, a default, a hint or strict mode may."""

    def __str__(self) -> str:
        has_example = self.kind == "breaking" and self.part != "tool"
        example = f"; example: {json.dumps(self.example, ensure_ascii=False)}" if has_example else ""
        return f"{self.kind}: {self.tool}: {self.message}{example}"


class Diff:
    """The answer to `diff`. It is true if every change is compatible, so a test can `assert found, str(found)`."""

    def __init__(self, changes: list[Change]) -> None:
        self.changes = changes
        self.breaking = [change for change in changes if change.kind == "breaking"]
        self.unknown = [change for change in changes if change.kind == "unknown"]

    def __bool__(self) -> bool:
        return not self.breaking and not self.unknown

    def __str__(self) -> str:
        return "\n".join(map(str, self.changes)) or "No changes."

    def __repr__(self) -> str:
        return f"<Diff: {len(self.changes)} changes, {len(self.breaking)} breaking, {len(self.unknown)} unknown>"


def diff(
    old: Iterable[object] | object,
    new: Iterable[object] | object,
    targets: Iterable[Target] | Target = (),
    *,
    hide: Iterable[str] = (),
) -> Diff:
    """Compares two versions of some tools by meaning: inputs may only widen, and outputs only narrow.

    Args:
        old: The tools that callers know, as `compile` takes them.
        new: The new version.
        targets: Also tell of a tool that loses strict mode on one of these.
        hide: Parameters of the new version to leave out, besides those that are marked `Hidden`.

    Raises:
        CompileError: If a function or a class gives no schema at all.
    """
    chosen = [targets] if isinstance(targets, str | os.PathLike) else targets
    before, after = Sources(old, None, {"hide": []}), Sources(new, None, {"hide": names(hide)})
    before.require_usable()
    after.require_usable()
    changes = _native.diff(before.request, after.request, [target_request(it) for it in chosen])
    return Diff([Change(**change) for change in changes])
