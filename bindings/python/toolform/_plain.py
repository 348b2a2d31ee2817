"""Other libraries' objects as JSON's own types."""

import base64
import dataclasses
import enum
import sys
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from pathlib import PurePath
from uuid import UUID


def plain(value: object) -> object:
    """`value`, one step nearer to JSON. The native module calls this for each type that it does not know."""
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, bytes | bytearray):
        # AWS's SDK has bytes where the wire has base64.
        return base64.b64encode(value).decode()
    if hasattr(value, "model_dump") and not isinstance(value, type):
        # An SDK's model has a `None` for each field that the wire lacked, and some APIs refuse those as nulls.
        return value.model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal | UUID | PurePath):
        return str(value)
    raise TypeError(f"an object of type {type(value).__name__} has no JSON form")


def plain_result(value: object) -> object:
    """The same for a part of a tool's result, in which a `None` is data and bytes are text."""
    if isinstance(value, set | frozenset):
        return list(value)
    if isinstance(value, bytes | bytearray):
        return value.decode()
    if isinstance(value, Mapping) or "pydantic" not in sys.modules:
        return plain(value)
    from ._returns import dump_any

    return dump_any(value)
