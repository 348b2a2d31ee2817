"""Inputs for the rest of an agent's work, each in two sizes: results, history, partial calls, feedback, diff and check."""

import copy
import random
from pathlib import Path

from envelopes import Json, anthropic, compact
from workloads import TEXT, array, closed, integer, text

SIZES = {"small": 1, "large": 10}
ROWS = {
    "result": "Validate and render a result of 20 kB and of 200 kB",
    "history": "Render 20 and 200 turns of 2 kB for their own API",
    "moved history": "The same for another API, in strict mode",
    "partial rows": "`partial` after each fragment of a call of 20 kB and of 200 kB: rows",
    "partial text": "The same for one long string",
    "feedback": "Feedback for a call of 20 kB and of 200 kB whose last row is wrong",
    "diff": "`diff` on a schema of 150 kB and of 1.5 MB, with one edit",
    "check": "`check` on the same, for the main targets",
}
PLACES = ["Łódź", "Tromsø", "São Tomé", "Reykjavík", "Nairobi", "Hobart"]


def readings(count: int) -> Json:
    dice = random.Random(count)
    return [
        {
            "station": dice.choice(PLACES),
            "at": f"2027-01-{dice.randrange(1, 29):02}T{dice.randrange(24):02}:00:00Z",
            "wind": {"speed": dice.randrange(400) / 10, "bearing": dice.randrange(360)},
            "sensors": {f"t{n}": dice.randrange(-300, 400) / 10 for n in range(dice.randrange(1, 4))},
            **({"remark": "gusts\nfrom the west"} if dice.random() < 0.2 else {}),
        }
        for _ in range(count)
    ]


def log_tool() -> Json:
    wind = closed(speed={"type": "number", "minimum": 0}, bearing=integer(0, 359))
    sensors = {"type": "object", "additionalProperties": {"type": "number"}}
    reading = closed(("remark",), station=TEXT, at=text(format="date-time"), wind=wind, sensors=sensors, remark=TEXT)
    schema = closed(("report",), readings=array(reading), report=TEXT)
    return {"name": "tool", "description": "Log weather readings.", "inputSchema": schema, "outputSchema": schema}


def settings_tool(groups: int) -> Json:
    """Groups of settings, each of which refers to the next two in a tree."""

    def group(number: int) -> Json:
        about = f"A setting of group {number}. It holds from the next start on, and falls back to that of the parent."
        kinds = [integer(0, 100 + number), text(enum=["on", "off", "auto"]), array(TEXT), text(pattern="^[a-z]+$")]
        own = {f"setting_{n}": kinds[n % 4] | {"description": about} for n in range(8)}
        below = {f"group_{n}": {"$ref": f"#/$defs/g{n}"} for n in (2 * number + 1, 2 * number + 2) if n < groups}
        return {"type": "object", "properties": own | below, "required": ["setting_0"]}

    schema = closed(settings={"$ref": "#/$defs/g0"}) | {"$defs": {f"g{n}": group(n) for n in range(groups)}}
    return {"name": "configure", "description": "Change settings.", "inputSchema": schema}


def write(folder: Path) -> None:
    for size, scale in SIZES.items():
        rows, old = {"readings": readings(155 * scale)}, settings_tool(105 * scale)
        spoiled, new = copy.deepcopy((rows, old))
        spoiled["readings"][-1]["wind"]["bearing"] = 360
        new["inputSchema"]["$defs"][f"g{105 * scale - 1}"]["properties"]["setting_0"]["maximum"] = 50
        report = {"readings": [], "report": 'Rain "in bands" over Tromsø,\nclearing later. ' * 380 * scale}
        turn = {"readings": readings(7)}
        inputs = {
            "tool": log_tool(),
            "rows": rows,
            "spoiled": compact(spoiled),
            "turns": 20 * scale,
            "body": compact(anthropic(compact(turn))[0]),
            "reply": turn,
            "streams": {"rows": anthropic(compact(rows))[1], "text": anthropic(compact(report))[1]},
            "old": old,
            "new": new,
        }
        (folder / f"{size}.tasks.json").write_text(compact(inputs))
