"""A loopback stand-in for LLM providers, which plays scripted turns and refuses what they refuse."""

from .scenario import Scenario
from .server import MockServer

__all__ = ["MockServer", "Scenario"]
