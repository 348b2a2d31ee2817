"""Responses for tests that need no server."""

import json

STRICT = "openai-chat-strict"


def chat(*calls, text=None, stop=None):
    """A Chat Completions response with a call for each pair of a name and its arguments."""
    made = [
        {"id": f"c{at}", "type": "function", "function": {"name": name, "arguments": written(arguments)}}
        for at, (name, arguments) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": text, **({"tool_calls": made} if made else {})}
    return {"choices": [{"finish_reason": stop or ("tool_calls" if made else "stop"), "message": message}]}


def written(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def entries(**values):
    """A map as strict mode has a model write it."""
    return [{"key": key, "value": value} for key, value in values.items()]


def schema_tool(name, **properties):
    return {"name": name, "inputSchema": {"type": "object", "properties": properties, "required": list(properties)}}
