"""What toolform reports, as plain records."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple


class Problem(NamedTuple):
    """One reason for refusing a value."""

    kind: str
    path: str
    """A JSON pointer, in the shape that the model wrote."""
    message: str


class Repair(NamedTuple):
    """One thing that was mended in a call, such as a `quoted-number`."""

    kind: str
    path: str
    """A JSON pointer, in the shape that the model wrote."""


class Misspelling(NamedTuple):
    """An unlisted key that was passed on, and the listed one that it resembles."""

    path: str
    nearest: str


class Usage(NamedTuple):
    """The tokens that a response cost, counted alike for every API."""

    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    reasoning_tokens: int


class Note(NamedTuple):
    """A slip that was mended in a tool, a change that the target needed, or a reason to leave the tool out."""

    tool: str
    rule: str
    """`toolform check --explain RULE` says more."""
    severity: Literal["info", "warning", "error"]
    part: Literal["tool", "input", "output"]
    pointer: str
    """A JSON pointer into that part's schema."""
    message: str


class CompiledTool(NamedTuple):
    """A tool as it is declared to one target."""

    name: str
    """Its name in the set: the author's, after any prefix."""
    declared_name: str
    """The name by which the model knows it."""
    description: str
    schema: dict[str, Any]
    """Its parameters in the target's subset of JSON Schema."""
    declaration: dict[str, Any]
    """What the provider is sent."""
    strict: bool
    encoded: bool
    """Whether the model writes its arguments in another shape than the author's."""
    hidden: list[str]
    annotations: dict[str, Any]
    """MCP's hints, such as `destructiveHint`."""
    notes: list[Note]


def note(tool: str, fields: Mapping[str, Any]) -> Note:
    return Note(tool, *(fields[key] for key in Note._fields[1:]))


def compiled_tool(fields: dict[str, Any]) -> CompiledTool:
    fields["notes"] = [note(fields["name"], each) for each in fields["notes"]]
    return CompiledTool(**fields)


def repairs(findings: Mapping[str, Any]) -> list[Repair]:
    return [Repair(**each) for each in findings.get("repairs", ())]


def misspellings(findings: Mapping[str, Any]) -> list[Misspelling]:
    return [Misspelling(**each) for each in findings.get("misspellings", ())]
