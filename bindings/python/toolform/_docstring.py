"""Parts a docstring into the tool's description and those of its parameters."""

import re
from collections.abc import Collection
from itertools import takewhile
from typing import Any, NamedTuple

import griffe

_QUIET: Any = {style: {"warnings": False} for style in ("google", "numpy", "sphinx")}
_OF_PARAMETERS = (griffe.DocstringSectionParameters, griffe.DocstringSectionAttributes)
_HEADING = re.compile(r"^ *(\w+( \w+)?:|\w+( \w+)?\n *-{3,})\n*\Z", re.MULTILINE)


class Docstring(NamedTuple):
    description: str
    parameters: dict[str, str]


def parse(text: str, names: Collection[str]) -> Docstring:
    """Reads cleaned text in Google's, NumPy's or Sphinx's style.

    The description is the text as it was written, less the entries for the parameters `names`. Putting it
    together again from the parser's sections would lose what the parser passes over.
    """
    # A first line keeps a docstring that begins with `Args:` from losing its indentation.
    sections = griffe.parse_auto(griffe.Docstring(f"-\n\n{text}"), per_style_options=_QUIET)
    items = (item for section in sections if isinstance(section, _OF_PARAMETERS) for item in section.value)
    parameters = {item.name: item.description for item in items if item.name in names}

    lines, kept, at = text.splitlines(), "", 0
    while at < len(lines):
        entry = _entry(lines, at)
        if described := {name: own for name, it in parameters.items() if (own := _own(entry, name, it)) is not None}:
            parameters.update({name: own for name, own in described.items() if own})
            kept, at = _HEADING.sub("", kept) + "\n", at + len(entry)
        else:
            kept, at = f"{kept}{lines[at]}\n", at + 1
    return Docstring(re.sub(r"\n{3,}", "\n\n", kept).strip(), parameters)


def _entry(lines: list[str], at: int) -> list[str]:
    """A line, and those below it that are indented further."""

    def depth(line: str) -> int:
        return len(line) - len(line.lstrip())

    return [lines[at], *takewhile(lambda line: not line.strip() or depth(line) > depth(lines[at]), lines[at + 1 :])]


def _own(entry: list[str], name: str, description: str) -> str | None:
    """As much of a parameter's description as stands in `entry`, if that is the parameter's."""
    name = re.escape(name)
    if re.match(rf"\s*:type {name}:", entry[0]):
        return ""
    if not re.match(rf"\s*(:\w+ (.+ )?|(\w+, )*){name}(, \w+)*( ?:| \(|$)", entry[0]):
        return None
    # In Sphinx's style, the parser takes in the prose that follows the last parameter.
    written, words = " ".join(" ".join(entry).split()), description.split()
    count = next(count for count in range(len(words), -1, -1) if " ".join(words[:count]) in written)
    if count == len(words):
        return description
    return " ".join(words[:count]) if count and written.endswith(" ".join(words[:count])) else None
