"""What OpenAI's two APIs share."""

from ..checks import Json, check_names, check_pattern
from ..schemas import check_openai
from .base import Api

CREATED = 1_700_000_000
NAME = r"[a-zA-Z0-9_-]+"


class OpenAI(Api):
    def refusal(self, message: str) -> Json:
        return {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": None}}


def check_functions(functions: list[Json], name_pattern: str) -> list[str]:
    names = [function["name"] for function in functions]
    check_names(names, name_pattern)
    for function in functions:
        if function.get("parameters"):
            check_openai(function["parameters"], function["name"], strict=bool(function.get("strict")))
    return names


def check_format(output: Json) -> None:
    check_pattern("format name", output["name"], NAME)
    if output.get("strict"):
        check_openai(output["schema"], output["name"], strict=True)
