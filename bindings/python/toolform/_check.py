"""Says how tools fare with each target."""

import os
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from . import _native
from ._records import Note, note
from ._sources import Sources, Target, names, target_request

Verdict = Literal["as-written", "rewritten", "loses-strict", "doubtful", "refused", "unusable"]


class Finding(NamedTuple):
    """A note, with the targets that it concerns and what to do about it."""

    note: Note
    help: str
    targets: list[str]
    """With none, it holds whatever the target."""

    def __str__(self) -> str:
        tool, rule, severity, part, pointer, message = self.note
        place = "" if part == "tool" else f" {part} #{pointer}"
        targets = f" ({', '.join(self.targets)})" if self.targets else ""
        return f"{severity}[{rule}] {tool}{place}: {message}{targets}"


class ToolReport(NamedTuple):
    """All that was found about one tool."""

    name: str
    verdicts: dict[str, Verdict]
    """By the target's name."""
    findings: list[Finding]


class Report:
    """The answer to `check`. It is true if nothing is an error, so a test can `assert report, str(report)`."""

    def __init__(self, tools: list[ToolReport]) -> None:
        self.tools = tools
        self.findings = [finding for tool in tools for finding in tool.findings]
        self.errors = [finding for finding in self.findings if finding.note.severity == "error"]
        self.warnings = [finding for finding in self.findings if finding.note.severity == "warning"]

    def __bool__(self) -> bool:
        return not self.errors

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors + self.warnings)) or "No errors and no warnings."

    def __repr__(self) -> str:
        return f"<Report: {len(self.tools)} tools, {len(self.errors)} errors, {len(self.warnings)} warnings>"


def check(
    tools: Iterable[object] | object,
    targets: Iterable[Target] | Target = "main",
    *,
    as_is: bool = False,
    hide: Iterable[str] = (),
) -> Report:
    """Checks tools that go into one request, against targets and for slips.

    Args:
        tools: Whatever `compile` takes. One that cannot be used is a finding.
        targets: Names, or the paths of target files. `"main"` is a list that new targets do not join, and
            `"all"` is every built-in one.
        as_is: Ask whether the provider takes the schemas unchanged, and not whether they work through toolform.
        hide: Parameters to hide, besides those that are marked `Hidden`.
    """
    given = [targets] if isinstance(targets, str | os.PathLike) else targets
    chosen = [target for it in given for target in (_native.targets(it) if isinstance(it, str) else [it])]
    sources = Sources(tools, None, {"hide": names(hide)})
    has_nothing_else = sources.unusable and not sources.origins
    found = [] if has_nothing_else else _native.check(sources.request, [target_request(it) for it in chosen], as_is)
    reports = [_tool_report(tool) for tool in found]
    unusable: dict[str, Verdict] = dict.fromkeys(reports[0].verdicts if reports else map(str, chosen), "unusable")
    for error in sources.unusable:
        reports += [ToolReport(each.tool, dict(unusable), [Finding(each, "", [])]) for each in error.errors]
    return Report(reports)


def _tool_report(tool: dict[str, Any]) -> ToolReport:
    verdicts = {outcome["target"]: outcome["verdict"] for outcome in tool["outcomes"]}
    findings = [Finding(note(tool["name"], each), each["help"], each["targets"]) for each in tool["findings"]]
    return ToolReport(tool["name"], verdicts, findings)
