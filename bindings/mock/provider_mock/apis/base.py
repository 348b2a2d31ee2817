"""What a scenario needs from an API."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from ..checks import Json
from ..framing import Reply, json_reply
from ..turn import Turn

INPUT_TOKENS = 10
OUTPUT_TOKENS = 5
TOTAL_TOKENS = INPUT_TOKENS + OUTPUT_TOKENS


@dataclass
class Api(ABC):
    """One request. `stored` lasts for the scenario, for an API that keeps history on the server."""

    name: ClassVar[str]
    endings: ClassVar[tuple[str, ...]]

    path: str
    body: Json
    stored: Json

    @property
    def stream(self) -> bool:
        return bool(self.body.get("stream"))

    @abstractmethod
    def check(self) -> list[str]:
        """Returns the declared tools' names, or raises `Refusal`."""

    @abstractmethod
    def reply(self, turn: Turn) -> Reply:
        """Writes a turn in this API's format."""

    @abstractmethod
    def refusal(self, message: str) -> Json:
        """The body of a 400."""

    def error(self, status: int, body: Any) -> Reply:
        return json_reply(body, status)
