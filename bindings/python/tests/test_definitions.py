"""What becomes a tool, and what is declared for it."""

import dataclasses
import enum
import functools
import math
import re
import socket
import typing
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Annotated, Generic, Literal, TypeVar

import pytest
import toolform
from pydantic import BaseModel, ConfigDict, Field
from support import STRICT, chat, entries, schema_tool


def declared(source):
    return toolform.compile([source], "mcp").declarations[0]


def google(city: str, days: int = 3):
    """Get the weather.

    Args:
        city: Where.
        days: How far ahead.

    Returns:
        Degrees: in Celsius.

    Note:
        It is often wrong.
    """


def numpy(city: str, days: int = 3):
    """Get the weather.

    Parameters
    ----------
    city : str
        Where.
    days : int
        How far ahead.

    Returns
    -------
    float
        Degrees: in Celsius.

    Notes
    -----
    It is often wrong.
    """


def sphinx(city: str, days: int = 3):
    """Get the weather.

    It is often wrong.

    :param city: Where.
    :param days: How far ahead.
    :returns: Degrees: in Celsius.
    """


@pytest.mark.parametrize("function", [google, numpy, sphinx])
def test_a_docstring_describes_the_tool_and_its_parameters(function):
    tool = declared(function)
    assert tool["inputSchema"] == {
        "type": "object",
        "properties": {
            "city": {"type": "string", "description": "Where."},
            "days": {"type": "integer", "description": "How far ahead.", "default": 3},
        },
        "required": ["city"],
        "additionalProperties": False,
    }
    assert tool["description"].startswith("Get the weather.")
    assert "Degrees: in Celsius." in tool["description"] and "It is often wrong." in tool["description"]
    assert "Where." not in tool["description"]


def test_a_docstring_may_hold_only_parameters():
    def f(a: int):
        """
        Args:
            a: The one.
        """

    assert "description" not in declared(f)
    assert declared(f)["inputSchema"]["properties"]["a"]["description"] == "The one."


def stray_in_google(a: int, b: int):
    """Do.

    Args:
        a: The one.
        Never call twice.
        b - the other
    """


def stray_in_numpy(a: int, b: int):
    """Do.

    Parameters
    ----------
    a : int
        The one.

    Never call twice.
    b - the other
    """


@pytest.mark.parametrize("function", [stray_in_google, stray_in_numpy])
def test_no_line_of_a_docstring_is_lost(function):
    assert declared(function)["description"].split() == ["Do.", "Never", "call", "twice.", "b", "-", "the", "other"]


@pytest.mark.parametrize(
    ("written", "description"),
    [
        ("Args:\n    a: One.\n    b (int): One.\n\nReturns:\n    At 10:30.", "Returns:\n    At 10:30."),
        ("Parameters\n----------\na, b : int\n    One.\n\nNotes\n-----\na : b", "Notes\n-----\na : b"),
        (":param int a: One.\n:type b: int\n:param b: One.\n\nAsk first.", "Ask first."),
        ("Args:\n    a: One.\n    b: One.\n\nExample:\n    a: 1", "Example:\n    a: 1"),
    ],
)
def test_the_rest_of_a_docstring_stays_as_it_was_written(written, description):
    def f(a: int, b: int): ...

    f.__doc__ = f"Do.\n\n{written}"
    assert declared(f)["description"] == f"Do.\n\n{description}"
    assert [it["description"] for it in declared(f)["inputSchema"]["properties"].values()] == ["One.", "One."]


def test_a_pattern_keeps_its_flags():
    def f(code: Annotated[str, Field(pattern=re.compile("^abc$", re.IGNORECASE))]): ...

    tools = toolform.compile([f], STRICT)
    assert [tools.call("1", "f", {"code": code}).error is None for code in ("ABC", "x")] == [True, False]
    assert "^abc$" in str(tools.declarations)


def test_a_description_beside_the_type_comes_before_the_docstring():
    def f(a: Annotated[int, "Beside."], b: Annotated[int, Field(description="Field.")], c: int = Field(1, title="Sea")):
        """Do.

        Args:
            a: No.
            b: No.
            c: Docstring.
        """

    properties = declared(f)["inputSchema"]["properties"]
    assert [it["description"] for it in properties.values()] == ["Beside.", "Field.", "Docstring."]
    assert [it.get("title") for it in properties.values()] == [None, None, "Sea"]


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


class LineItem(BaseModel):
    title: str
    size: Size


class CreateOrder(BaseModel):
    """Place an order."""

    model_config = ConfigDict(strict=True)
    line_items: dict[str, LineItem]
    due: datetime
    wait: timedelta = timedelta()
    corner: tuple[int, int] = (0, 0)
    note: str | None = "none yet"


def test_made_up_titles_go_and_a_property_called_title_stays():
    tool = declared(CreateOrder)
    assert (tool["name"], tool["description"]) == ("CreateOrder", "Place an order.")
    assert str(tool).count("'title'") == 2
    assert tool["inputSchema"]["$defs"]["LineItem"]["required"] == ["title", "size"]


@pytest.mark.parametrize("target", toolform.targets())
def test_a_model_comes_back_typed_on_every_target(target):
    tools = toolform.compile([CreateOrder], target)
    # pydantic takes a time with no offset, and a fraction of a second. JSON Schema's formats do not.
    arguments = {"line_items": {"a": {"title": "T", "size": "large"}}, "due": "2030-01-02T03:04:05", "wait": "PT1.5S"}
    order = tools.decode("CreateOrder", tools.encode("CreateOrder", {**arguments, "corner": [1, 2]})).value
    assert order == CreateOrder(
        line_items={"a": LineItem(title="T", size=Size.LARGE)},
        due=datetime(2030, 1, 2, 3, 4, 5),
        wait=timedelta(seconds=1.5),
        corner=(1, 2),
    )


def test_a_field_keeps_its_three_states():
    tools = toolform.compile([CreateOrder], STRICT)

    def note(**written):
        order = tools.decode("CreateOrder", {"line_items": [], "due": "2030-01-01T00:00:00Z", **written}).value
        return order.note, "note" in order.model_fields_set

    assert note(note="a") == ("a", True)
    assert note(note=None) == ("none yet", False)
    assert note(note=None, set_to_null=["note"]) == (None, True)


def test_a_parameter_needs_three_states_only_if_its_default_is_not_none():
    def two(shelf: str | None = None, row: int | None = Field(None)):
        return [shelf, row]

    def three(shelf: str | None = "top"):
        return [shelf]

    tools = toolform.compile([two, three], STRICT)
    assert list(tools["two"].schema["properties"]) == ["shelf", "row"]
    calls = chat(
        ("two", {"shelf": None, "row": None}),
        ("three", {"shelf": None, "set_to_null": None}),
        ("three", {"shelf": None, "set_to_null": ["shelf"]}),
    )
    assert [reply.content[0] for reply in tools.calls(calls).run()] == [[None, None], ["top"], [None]]


@dataclasses.dataclass
class Point:
    x: int
    y: int = 0


class Tree(typing.TypedDict, total=False):
    """A tree."""

    at: Point
    children: list["Tree"]


T = TypeVar("T")


class Page(BaseModel, Generic[T]):
    items: list[T]


def test_dataclasses_typed_dicts_and_generic_models():
    def plant(trees: dict[str, "Tree"] | None = None): ...

    tools = toolform.compile([Point, Tree, Page[int], plant], "anthropic")
    assert [(tool.declared_name, tool.description) for tool in tools][:2] == [("Point", ""), ("Tree", "A tree.")]
    assert tools.decode("Point", '{"x": 1}').value == Point(1)
    assert tools.decode("Tree", '{"children": [{"at": {"x": 1}}]}').value == {"children": [{"at": Point(1)}]}
    assert tools.decode(tools["Page[int]"].declared_name, '{"items": [1]}').value.items == [1]
    assert tools.decode("plant", '{"trees": {"a": {"at": {"x": 2}}}}').value == {"trees": {"a": {"at": Point(2)}}}


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


def test_a_union_is_a_tool_once_it_has_a_name():
    tools = toolform.compile([toolform.Tool(Cat | Dog, name="adopt")], STRICT)
    assert tools.decode("adopt", tools.encode("adopt", {"kind": "dog"})).value == Dog(kind="dog")
    with pytest.raises(toolform.CompileError, match="no name"):
        toolform.compile([Cat | Dog], STRICT)


@pytest.mark.parametrize(("extra", "is_taken"), [(None, False), ("forbid", False), ("allow", True), ("ignore", True)])
def test_an_unlisted_key_is_not_dropped_unless_the_author_says_so(extra, is_taken):
    class Wipe(BaseModel):
        model_config = ConfigDict(extra=extra) if extra else ConfigDict()
        path: str

    call = toolform.compile([Wipe], "anthropic").call("1", "Wipe", {"path": "/", "dry_run": True})
    assert (call.error is None) == is_taken


def test_any_name_serves_as_a_parameter():
    def f(schema: int, /, _private: int, model_config: int, *, sender: str = Field(alias="from")):
        return [schema, _private, model_config, sender]

    arguments = {"schema": 1, "_private": 2, "model_config": 3, "from": "me"}
    assert toolform.compile([f], "openai-chat").calls(chat(("f", arguments))).run()[0].content == [[1, 2, 3, "me"]]


def test_a_default_that_json_lacks_is_not_declared_and_still_holds():
    unset = object()

    def f(timeout: float = math.inf, marker: int = unset, price: Decimal = Decimal("1.50")):
        return [timeout == math.inf, marker is unset]

    class Wait(BaseModel):
        timeout: float = math.inf

    tools = toolform.compile([f, Wait], "openai-chat")
    assert [it.get("default") for it in tools["f"].schema["properties"].values()] == [None, None, "1.50"]
    assert tools["Wait"].schema["properties"] == {"timeout": {"type": "number"}}
    assert tools.calls(chat(("f", {}))).run()[0].content == [[True, True]]


def test_methods_callable_objects_decorated_functions_and_partials():
    class Counter:
        def add(self, n: "int") -> int:
            """Add."""
            return n + 1

        def __call__(self, at: "Point") -> int:
            """Call."""
            return at.x

    def logged(function):
        @functools.wraps(function)
        def search(*args, **kwargs):
            return function(*args, **kwargs)

        return search

    @logged
    def search(query: str, key: str) -> str:
        """Search."""
        return query + key

    tools = toolform.compile([Counter().add, Counter(), logged(functools.partial(search, key="s3cret"))], "openai-chat")
    assert [(tool.name, tool.description) for tool in tools] == [
        ("add", "Add."),
        ("Counter", "Call."),
        ("search", "Search."),
    ]
    assert "s3cret" not in str(tools.declarations)
    calls = chat(("add", {"n": 1}), ("Counter", {"at": {"x": 5}}), ("search", {"query": "q"}))
    assert [reply.content[0] for reply in tools.calls(calls).run()] == [2, 5, "qs3cret"]
    assert tools.call("1", "search", {"query": "q", "key": "mine"}).error


def connect(host: str, link: socket.socket): ...
def notify(then: Callable[[], None]): ...
def nested(links: dict[str, list[socket.socket]]): ...
def unknown(thing: "Nowhere"): ...  # noqa: F821
def sized(size: Literal[Size.SMALL]): ...
def album() -> list[toolform.Image]: ...
def many(*paths: str): ...
def keywords(**options: int): ...
def opens() -> socket.socket: ...
def lines() -> Iterator[str]:
    yield ""


@dataclasses.dataclass
class Holder:
    link: socket.socket


class Lenient(BaseModel, arbitrary_types_allowed=True):
    name: str
    link: socket.socket


@pytest.mark.parametrize(
    ("source", "place"),
    [
        (connect, "its parameter `link`"),
        (notify, "its parameter `then`"),
        (nested, "its parameter `links`"),
        (unknown, "its parameter `thing`"),
        (sized, "its parameter `size`"),
        (album, "an `Image` is no data"),
        (many, "`*paths: str`"),
        (keywords, "`**options: int`"),
        (opens, "its return annotation"),
        (lines, "generator"),
        (Holder, "its field `link`"),
        (Lenient, "its field `link`"),
    ],
)
def test_a_type_with_no_schema_is_named(source, place):
    with pytest.raises(toolform.CompileError) as caught:
        toolform.compile([google, source], STRICT)
    assert str(caught.value).startswith(f'"{source.__name__}" cannot be used: ') and place in str(caught.value)


def test_isolation_leaves_out_each_kind_of_unusable_tool():
    broken = [connect, schema_tool("dangling", a={"$ref": "#/no"}), schema_tool("nan", a={"maximum": math.nan})]
    tools = toolform.compile([*broken, google, schema_tool("fine")], STRICT, isolate=True)
    assert [tool.name for tool in tools] == ["google", "fine"]
    assert {note.tool for note in tools.left_out} == {"connect", "dangling", "nan"}


def test_the_sdks_own_tool_objects():
    import anthropic
    import mcp.types
    import openai
    from google.genai import types

    @anthropic.beta_tool
    def add(a: int, b: int) -> str:
        """Add."""
        return str(a + b)

    jars = {"type": "object", "properties": {"jars": {"type": "object", "additionalProperties": {"type": "integer"}}}}
    city = types.Schema(type="OBJECT", properties={"city": types.Schema(type="STRING", max_length=3)})
    sources = [
        mcp.types.ListToolsResult(tools=[mcp.types.Tool(name="restock", input_schema=jars)]),
        openai.pydantic_function_tool(Cat),
        openai.types.responses.FunctionTool(type="function", name="now", parameters={"type": "object"}, strict=False),
        types.Tool(function_declarations=[types.FunctionDeclaration(name=name, parameters=city) for name in "ab"]),
        add,
    ]
    tools = toolform.compile(sources, STRICT)
    assert [tool.name for tool in tools] == ["restock", "Cat", "now", "a", "b", "add"]
    assert tools.decode("restock", {"jars": entries(salt=1)}).value == {"jars": {"salt": 1}}
    assert tools.call("1", "b", {"city": "Oslo"}).error.problems[0].path == "/city"
    assert tools.calls(chat(("add", {"a": 1, "b": 2}))).run()[0].content == ["3"]


def test_files_of_tools_and_of_targets(tmp_path):
    (tmp_path / "tools.yaml").write_text("- name: now\r\n  inputSchema: {properties: {a: {pattern: x}}}\r\n", "utf-16")
    (tmp_path / "own.toml").write_text(
        'name = "own"\nextends = "openai-chat"\nkeywords.pattern = "refused"', "utf-8-sig"
    )
    tools = toolform.compile(tmp_path / "tools.yaml", tmp_path / "own.toml")
    assert tools.target == "own" and "pattern" not in tools["now"].schema["properties"]["a"]

    (tmp_path / "bad.json").write_text("[\n{,")
    with pytest.raises(toolform.CompileError, match=r"bad\.json.*line 2"):
        toolform.compile(tmp_path / "bad.json", STRICT)
    with pytest.raises(toolform.CompileError, match="pathlib.Path"):
        toolform.compile("tools.json", STRICT)


def test_names_prefixes_and_fields():
    search = schema_tool("search", q={"type": "string"})
    wipe = toolform.Tool(google, name="wipe", description="Wipe.", fields={"annotations": {"destructiveHint": True}})
    tools = toolform.compile([*toolform.prefixed("wiki", [search, wipe]), search], "anthropic", cache_point=True)
    assert [tool.name for tool in tools] == ["wiki_search", "wiki_wipe", "search"]
    assert (tools["wiki_wipe"].description, tools["wiki_wipe"].annotations) == ("Wipe.", {"destructiveHint": True})
    assert "cache_control" in tools.declarations[-1]
    call = tools.call("1", "wiki_search", {"q": "a"})
    assert (call.prefix, call.original_name, call.tool.name) == ("wiki", "search", "wiki_search")
    with pytest.raises(toolform.CompileError, match="same name"):
        toolform.compile([search, search], STRICT)


def test_subsets_only_narrow():
    everything = [schema_tool(name) for name in ("read", "read_all", "write", "wipe")]
    tools = toolform.compile(everything, STRICT, without="wipe")
    assert [tool.name for tool in toolform.compile(everything, STRICT, only=["read*"])] == ["read", "read_all"]
    reading = tools.select(["read"])
    assert len(reading.declarations) == 1 and reading.call("1", "write", "{}").error.kind == "unknown-tool"
    for source, name in ((tools, "wipe"), (reading, "write"), (tools, "reed")):
        with pytest.raises(toolform.CompileError, match=name):
            source.select([name])


def test_a_misspelt_target_is_named():
    with pytest.raises(ValueError, match='did you mean "anthropic-strict"'):
        toolform.compile([], "antropic-strict")


def test_check_takes_the_main_targets_unless_told_otherwise():
    def checked(tool, *targets):
        return list(toolform.check([tool], *targets).tools[0].verdicts)

    main = checked(CreateOrder)
    assert "anthropic" in main and "gemini-interactions" not in main
    assert checked(CreateOrder, "all") == checked(connect, "all") == toolform.targets()
    assert checked(CreateOrder, ["main", "gemini-interactions"]) == [*main, "gemini-interactions"]
    with pytest.raises(ValueError, match="did you mean"):
        checked(CreateOrder, "antropic")


def test_check():
    report = toolform.check([CreateOrder, connect], [STRICT, "anthropic"])
    assert [(tool.name, tool.verdicts) for tool in report.tools] == [
        ("CreateOrder", {STRICT: "rewritten", "anthropic": "as-written"}),
        ("connect", {STRICT: "unusable", "anthropic": "unusable"}),
    ]
    assert not report and "`link`" in str(report)
    assert toolform.check([CreateOrder])
    as_is = toolform.check([CreateOrder], STRICT, as_is=True)
    assert "/properties/line_items/additionalProperties" in [finding.note.pointer for finding in as_is.errors]
    with pytest.raises(ValueError, match="no tools"):
        toolform.check([])
