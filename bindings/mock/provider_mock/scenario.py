"""One test's script, and the record of what it was asked."""

import json
import threading
from collections import deque

from .apis import route
from .apis.base import Api
from .checks import Json, Refusal, require
from .framing import Reply, json_reply
from .turn import check_script, resolve


class Scenario:
    """`url` is the base URL for an SDK, and `requests` has an entry for each request so far."""

    def __init__(self, url: str, turns: list[Json]) -> None:
        check_script(turns)
        self.url = url
        self.requests: list[Json] = []
        self._turns = deque(turns)
        self._stored: Json = {}
        self._lock = threading.Lock()

    def answer(self, path: str, data: bytes) -> Reply:
        kind = route(path)
        if kind is None:
            return json_reply({"error": {"message": f"no API at {path}"}}, 404)
        try:
            body = json.loads(data)
        except ValueError:
            body = None
        api = kind(path, body if isinstance(body, dict) else {}, self._stored)
        with self._lock:
            refusal = None
            try:
                require(isinstance(body, dict), "the body must be a JSON object")
                reply = self._play(api)
            except Refusal as error:
                refusal = str(error)
                reply = api.error(400, api.refusal(refusal))
            entry = {"api": api.name, "stream": api.stream, "body": body, "status": reply.status, "refusal": refusal}
            self.requests.append(entry)
        return reply

    def _play(self, api: Api) -> Reply:
        try:
            declared = api.check()
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # The checks index freely, so this is how a missing or mistyped field shows.
            raise Refusal(f"malformed request: {error!r}") from error
        require(self._turns, "the scenario has no turn left")
        script = self._turns[0]
        if "status" in script:
            reply = api.error(script["status"], script.get("body", {}))
        else:
            reply = api.reply(resolve(script, declared))
        self._turns.popleft()
        return reply
