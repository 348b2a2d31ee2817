"""Parts a docstring into the tool's description and those of its parameters."""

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


def parse(text: str) -> Docstring:
    """Reads cleaned text in Google's, NumPy's or Sphinx's style. All that is not about a parameter stays in the description."""
    # A first line keeps a docstring that begins with `Args:` from losing its indentation.
    sections = griffe.parse_auto(griffe.Docstring(f"-\n\n{text}"), per_style_options=_OPTIONS)
    parameters = {
        item.name: item.description
        for section in sections
        if isinstance(section, _OF_PARAMETERS)
        for item in section.value
    }
    if not parameters:
        return Docstring(text, {})
    others = (_text(section) for section in sections if not isinstance(section, _OF_PARAMETERS))
    return Docstring("\n\n".join(others).removeprefix("-").strip(), parameters)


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
