"""The four calls, from 100 B to 200 kB, with their tools."""

import copy
import random
from pathlib import Path
from typing import Any

from envelopes import compact, envelopes

Json = Any
NAMES = ("flat", "nested", "code", "records")
WORDS = ["amber", "barley", "clover", "dill", "endive", "fennel", "garlic", "hazel"]
TEXT = {"type": "string"}
BOOLEAN = {"type": "boolean"}


def closed(optional: tuple[str, ...] = (), **properties: Json) -> Json:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def text(**constraints: Json) -> Json:
    return {**TEXT, **constraints}


def integer(least: int, most: int) -> Json:
    return {"type": "integer", "minimum": least, "maximum": most}


def array(items: Json, **constraints: Json) -> Json:
    return {"type": "array", "items": items, **constraints}


def flat() -> tuple[Json, Json]:
    """A timetable query."""
    schema = closed(
        ("step_free", "line"),
        station=text(minLength=1, maxLength=200),
        direction=text(enum=["arrivals", "departures"]),
        limit=integer(1, 20),
        step_free=BOOLEAN,
        line=text(maxLength=8),
    )
    station = "Harbour Street, upper level"
    return schema, {"station": station, "direction": "departures", "limit": 5, "step_free": True, "line": "S-14"}


def nested() -> tuple[Json, Json]:
    """A shipment, with a reference, both unions, patterns, two date-times and five emails."""
    minutes = integer(0, 40320)
    destinations = [
        closed(kind=text(const="depot"), site=TEXT, dock=text(pattern=r"^[A-Z]-\d{3}$")),
        closed(kind=text(const="locker"), url=text(pattern="^https://"), code={"type": ["string", "null"]}),
        closed(kind=text(const="door"), phone=text(pattern=r"^\+\d{7,15}$")),
    ]
    alerts = [
        closed(kind=text(const="push"), minutes=minutes),
        closed(kind=text(const="email"), minutes=minutes, subject=text(maxLength=100)),
    ]
    schema = closed(
        title=text(minLength=1, maxLength=200),
        instructions=text(maxLength=2000),
        earliest=text(format="date-time"),
        latest=text(format="date-time"),
        zone=text(pattern="^[A-Za-z_]+/[A-Za-z_]+$"),
        service=text(enum=["economy", "standard", "express"]),
        contacts=array({"$ref": "#/$defs/Contact"}, minItems=1, maxItems=50),
        destination={"oneOf": destinations},
        alerts=array({"anyOf": alerts}, maxItems=5),
        marks=array(text(pattern="^[a-z0-9-]+$"), uniqueItems=True),
    )
    roles = ["sender", "receiver", "observer"]
    contact = closed(name=text(minLength=1), email=text(format="email"), role=text(enum=roles), notify=BOOLEAN)
    schema["$defs"] = {"Contact": contact}
    desks = ["dispatch", "receiving", "customs", "accounts", "greenhouse"]
    return schema, {
        "title": "Spring seed delivery",
        "instructions": "Keep the crates dry and upright, ring at the side gate, and leave the signed papers "
        "with the desk. Take last season's empty crates back.",
        "earliest": "2027-03-08T07:30:00Z",
        "latest": "2027-03-08T12:00:00Z",
        "zone": "Europe/Lisbon",
        "service": "express",
        "contacts": [
            {"name": f"{desk} desk", "email": f"{desk}.desk@example.com", "role": roles[n % 3], "notify": n % 2 == 0}
            for n, desk in enumerate(desks)
        ],
        "destination": {"kind": "locker", "url": "https://lockers.example.com/b-17", "code": None},
        "alerts": [{"kind": "push", "minutes": 15}, {"kind": "email", "minutes": 1440, "subject": "Due tomorrow"}],
        "marks": ["fragile", "spring-2027", "seeds"],
    }


def code() -> tuple[Json, Json]:
    """A file write: one long string, with an escape every thirty bytes or so."""
    schema = closed(
        path=text(pattern=r"^[\w./-]+$", maxLength=255),
        content=TEXT,
        mode=text(enum=["create", "replace", "append"]),
    )
    functions = (
        f"def sow_{word}_{n}(bed, depth={n % 7}):\n    # Puts {word} into one bed.\n"
        f"    for row in bed.rows_between(first_frost, last_frost):\n"
        f"        row.plant(seed=catalogue.{word}, depth=depth)\n    return bed\n\n"
        for n, word in enumerate(WORDS * 13)
    )
    return schema, {"path": "src/garden/sowing.py", "content": "".join(functions), "mode": "replace"}


def records() -> tuple[Json, Json]:
    """1,400 rows of eight fields."""
    states = ["stored", "sown", "expired"]
    row = closed(
        id=integer(1, 10**9),
        lot=text(pattern=r"^[A-Z]{3}-\d{5}$"),
        name=text(minLength=1, maxLength=100),
        price={"type": "number", "minimum": 0},
        count=integer(0, 100_000),
        state=text(enum=states),
        marks=array(TEXT, maxItems=8),
        note={"type": ["string", "null"]},
    )
    dice = random.Random(1)
    rows = [
        {
            "id": n + 1,
            "lot": f"LOT-{dice.randrange(10**5):05}",
            "name": " ".join(dice.sample(WORDS, 3)),
            "price": dice.randrange(100, 30000) / 100,
            "count": dice.randrange(1000),
            "state": dice.choice(states),
            "marks": dice.sample(WORDS, 2),
            "note": "keep cool" if n % 5 == 0 else None,
        }
        for n in range(1400)
    ]
    return closed(table=text(pattern="^[a-z_]+$"), rows=array(row, maxItems=10_000)), {"table": "seeds", "rows": rows}


def sparse(schema: Json, call: Json) -> tuple[Json, Json]:
    """The same with a map and absent properties, which strict mode sends as entries and nulls."""
    schema, call = copy.deepcopy((schema, call))
    schema["properties"] |= {"labels": {"type": "object", "additionalProperties": TEXT}, "comment": TEXT}
    call["labels"] = {"team": "north", "batch": "7"}
    if "rows" in call:
        row = schema["properties"]["rows"]["items"]
        row["properties"]["note"] = TEXT
        row["required"].remove("note")
        call["rows"] = [{key: value for key, value in row.items() if value is not None} for row in call["rows"]]
    return schema, call


def write(folder: Path) -> None:
    """Writes each call with its tool, a spoiled copy, and the sparse pair."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, (schema, call) in zip(NAMES, (flat(), nested(), code(), records()), strict=True):
        sparse_schema, sparse_call = sparse(schema, call)
        files = {
            "tool": {"name": "tool", "inputSchema": schema},
            "call": call,
            "spoiled": {**call, next(iter(call)): ""},
            "sparse-tool": {"name": "tool", "inputSchema": sparse_schema},
            "sparse-call": sparse_call,
            "envelopes": envelopes(compact(call)),
        }
        for kind, value in files.items():
            (folder / f"{name}.{kind}.json").write_text(compact(value))
