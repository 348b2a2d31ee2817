"""Define an LLM tool once, declare it to any provider, and get its calls back intact and validated.

    tools = toolform.compile([restock, CreateOrder], "anthropic-strict")
    response = client.messages.create(model=model, messages=messages, tools=tools.declarations, max_tokens=1024)
    messages += tools.messages(tools.calls(response).run())

The adapters for frameworks are modules of their own: `toolform.pydantic_ai`, `toolform.langchain`,
`toolform.openai_agents`, `toolform.adk` and `toolform.fastmcp`.
"""

from ._call import Call, Foreign
from ._calls import Calls
from ._check import Finding, Report, ToolReport, check
from ._definition import Hidden, Tool, prefixed
from ._diff import Change, Diff, diff
from ._errors import CompileError, Error, InvalidCall, ResponseError, ToolError
from ._native import VERSION, Decoded
from ._output import Image, Output, Reply
from ._records import CompiledTool, Misspelling, Note, Problem, Repair, Usage
from ._sources import Target, targets
from ._stream import CallEvent, Stream, TextEvent
from ._tools import Tools, compile
from ._turn import Turn

__version__ = VERSION

__all__ = [
    "Call",
    "CallEvent",
    "Calls",
    "Change",
    "CompileError",
    "CompiledTool",
    "Decoded",
    "Diff",
    "Error",
    "Finding",
    "Foreign",
    "Hidden",
    "Image",
    "InvalidCall",
    "Misspelling",
    "Note",
    "Output",
    "Problem",
    "Repair",
    "Reply",
    "Report",
    "ResponseError",
    "Stream",
    "Target",
    "TextEvent",
    "Tool",
    "ToolError",
    "ToolReport",
    "Tools",
    "Turn",
    "Usage",
    "check",
    "compile",
    "diff",
    "prefixed",
    "targets",
]
