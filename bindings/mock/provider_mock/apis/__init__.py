"""One module for each provider's API."""

from .anthropic import Anthropic
from .base import Api
from .bedrock import Bedrock
from .chat import Chat
from .gemini import Gemini
from .interactions import Interactions
from .responses import Responses


def route(path: str) -> type[Api] | None:
    """Goes by a path's end, because SDKs disagree on whether the version belongs to the base URL."""
    apis: list[type[Api]] = [Chat, Responses, Anthropic, Gemini, Interactions, Bedrock]
    return next((api for api in apis if path.endswith(api.endings)), None)
