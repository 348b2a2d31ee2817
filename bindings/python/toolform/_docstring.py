"""Parts a docstring into the tool's description and those of its parameters."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import griffe

_QUIET: Any = {"warnings": False}
_OPTIONS: Any = {
    "google": {**_QUIET, "returns_multiple_items": False, "returns_named_value": False},
    "numpy": _QUIET,
    "sphinx": _QUIET,
}
_OF_PARAMETERS = (griffe.DocstringSectionParameters, griffe.DocstringSectionAttributes)


class Docstring(NamedTuple):
    description: str
    parameters: dict[str, str]


def parse(text: str, names: Collection[str]) -> Docstring:
    """Reads cleaned text in Google's, NumPy's or Sphinx's style.

    All that is not about one of the parameters `names` stays in the description.
    """
    # A first line keeps a docstring that begins with `Args:` from losing its indentation.
    sections = griffe.parse_auto(griffe.Docstring(f"-\n\n{text}"), per_style_options=_OPTIONS)
    items = (item for section in sections if isinstance(section, _OF_PARAMETERS) for item in section.value)
    parameters = {item.name: item.description for item in items if item.name in names}
    if not parameters:
        return Docstring(text, {})
    others = "\n\n".join(_text(section) for section in sections if not isinstance(section, _OF_PARAMETERS))
    description = others.removeprefix("-").strip()
    skipped = "\n".join(_skipped(text, "\n".join([description, *parameters.values()]), parameters))
    return Docstring(f"{description}\n\n{skipped}".strip(), parameters)


def _skipped(text: str, kept: str, names: Collection[str]) -> Iterator[str]:
    """The lines that the parser has passed over, such as a sentence among the parameters."""
    lines = [line.strip() for line in text.splitlines()]
    entry = re.compile(rf"(:\w+ (\S+ )?)?({'|'.join(map(re.escape, names))})( ?:| \(|$)")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_heading = re.fullmatch(r"-*|\w+( \w+)?:", line) or following.startswith("---")
        if not is_heading and not entry.match(line) and line.rpartition(": ")[2] not in kept:
            yield line


def _text(section: griffe.DocstringSection) -> str:
    if isinstance(section.value, str):
        return section.value
    items = section.value if isinstance(section.value, list) else [section.value]
    body = "\n".join(item[1] if isinstance(item, tuple) else _item_text(section, item) for item in items)
    return f"{section.title or section.kind.value.capitalize()}:\n{body}"


def _item_text(section: griffe.DocstringSection, item: griffe.DocstringElement) -> str:
    # An admonition's annotation only repeats its title.
    annotation = None if isinstance(section, griffe.DocstringSectionAdmonition) else item.annotation
    return ": ".join(str(part) for part in (getattr(item, "name", None), annotation, item.description) if part)
