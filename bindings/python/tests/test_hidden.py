"""Hidden parameters never reach the model, and the model cannot set them."""

import sqlite3
from typing import Annotated, Protocol
from uuid import UUID, uuid4

import pytest
import toolform
from pydantic import BaseModel, Field, field_validator, model_validator
from support import STRICT, chat, schema_tool
from toolform import Hidden
from typing_extensions import TypeAliasType

SECRET = "tenant-s3cret"


def orders(status: str, tenant: Annotated[str, Field(min_length=3), Hidden]) -> bool:
    """List the orders.

    Args:
        tenant: Whose.
    """
    return tenant == SECRET


class Refund(BaseModel):
    status: str
    tenant: Annotated[str, Hidden, Field(min_length=3)]

    @model_validator(mode="after")
    def allowed(self):
        if self.status == "closed":
            raise ValueError(f"{self.tenant} may not")
        return self


SOURCES = [
    orders,
    toolform.Tool(Refund, handler=lambda refund: refund.tenant == SECRET),
    toolform.Tool(
        schema_tool("listed", status={"type": "string"}, tenant={"type": "string", "minLength": 3}),
        handler=lambda arguments: arguments["tenant"] == SECRET,
    ),
]
TOOLS = toolform.compile(SOURCES, STRICT)
each_kind = pytest.mark.parametrize("name", ["orders", "Refund", "listed"])


@pytest.mark.parametrize("target", toolform.targets())
def test_it_is_in_no_declaration(target):
    declared = str(toolform.compile(SOURCES, target).declarations)
    assert "tenant" not in declared and "Whose" not in declared and "hidden" not in declared


@each_kind
def test_it_is_bound_early_or_late_and_is_in_no_history(name):
    response, bound = chat((name, {"status": "open"})), TOOLS.bind(tenant=SECRET)
    for calls, bind in (
        (bound.calls(response), None),
        (bound.select([name]).calls(response), None),
        (TOOLS.calls(response), {"tenant": SECRET}),
        (TOOLS.bind(tenant="another").calls(response), {"tenant": SECRET}),
        (TOOLS.resume(TOOLS.calls(response).turn()), {"tenant": SECRET}),
    ):
        replies = calls.run(bind=bind)
        assert replies[0].content == [True]
        assert SECRET not in f"{TOOLS.messages(replies)}{calls.turn(replies).to_json()}{calls!r}{replies!r}"
    call = TOOLS.calls(response)[0].bind(tenant=SECRET)
    assert SECRET in str(call.arguments) and call.json == {"status": "open"}
    assert SECRET in str(bound.decode(name, {"status": "open"}).value)


def test_replies_to_bound_and_unbound_calls_make_one_turn():
    first, second = TOOLS.calls(chat(("listed", {"status": 1}), ("listed", {"status": "b"})))
    bound = first.bind(tenant=SECRET)
    assert bound.repairs == [("integer-for-string", "/status")]
    messages = TOOLS.messages([bound.reply("Done."), second.reject("No.")])
    assert [message["role"] for message in messages] == ["assistant", "tool", "tool"]


@each_kind
@pytest.mark.parametrize("key", ["tenant", "Tenant"])
def test_a_model_that_sends_it_is_refused(name, key):
    (reply,) = TOOLS.calls(chat((name, {"status": "open", key: "globex"}))).run(bind={"tenant": SECRET})
    assert reply.error.kind == "invalid" and SECRET not in reply.content[0]


@each_kind
@pytest.mark.parametrize("bind", [{}, {"tenant": "xy"}, {"tenant": 5}])
def test_a_bad_binding_is_told_to_the_application_alone(name, bind, caplog):
    (reply,) = TOOLS.calls(chat((name, {"status": "open"}))).run(bind=bind)
    assert reply.content == ["The call could not run, for a reason that lies with the application."]
    assert (reply.error.kind, reply.error.problems[0].path) == ("binding", "/tenant")
    assert "tenant" in caplog.text


def test_a_validator_that_sees_it_does_not_tell_the_model():
    (reply,) = TOOLS.calls(chat(("Refund", {"status": "closed"}))).run(bind={"tenant": SECRET})
    assert SECRET not in reply.content[0] and "may not" in reply.error.problems[0].message


def test_a_function_takes_any_object_as_it_is():
    class Sink(Protocol):
        def append(self, item: str) -> None: ...

    def note(
        text: str,
        database: Annotated[sqlite3.Connection, Hidden],
        seen: Annotated[list[str], Hidden],
        sink: Annotated[Sink, Hidden],
        user: Annotated[UUID, Hidden] | None = None,
    ) -> bool:
        seen.append(text)
        sink.append(database.execute("select 'row'").fetchone()[0])
        return isinstance(user, UUID)

    calls = toolform.compile([note], STRICT).calls(chat(("note", {"text": "a"})))
    database, seen = sqlite3.connect(":memory:"), []
    values = {"database": database, "seen": seen, "sink": seen}
    assert calls.run(bind=values)[0].content == [False] and seen == ["a", "row"]
    assert calls.run(bind={**values, "user": str(uuid4())})[0].content == [True]
    assert calls.run(bind={**values, "database": "a path"})[0].error.kind == "binding"
    database.close()


def test_a_name_that_one_tool_hides_is_hidden_in_all():
    def other(tenant: str) -> str:
        return tenant

    for tools in (toolform.compile([other, orders], STRICT), toolform.compile([other], STRICT, hide=["tenant"])):
        assert tools["other"].schema["properties"] == {}
        assert tools.bind(tenant="a").decode("other", "{}").value == {"tenant": "a"}


@pytest.mark.parametrize("annotation", [str, Annotated[str, Hidden]])
def test_a_field_is_hidden_and_bound_by_its_own_name_whatever_its_alias(annotation):
    class Aliased(BaseModel, populate_by_name=True):
        tenant: annotation = Field("public", alias="org")

    tools = toolform.compile([Aliased, orders], "anthropic").bind(tenant="acme")
    assert tools.decode("Aliased", "{}").value.tenant == "acme"
    assert all(tools.call("1", "Aliased", {key: "globex"}).error for key in ("org", "tenant"))

    class Open(Aliased, extra="ignore"): ...

    with pytest.raises(toolform.CompileError, match="by another name"):
        toolform.compile([Open, orders], "anthropic")


def test_a_value_that_a_fields_validator_quotes_is_blanked_out():
    class Search(BaseModel):
        tenant: Annotated[str, Hidden]
        query: str

        @field_validator("query")
        @classmethod
        def known(cls, query, info):
            raise ValueError(f"no {query} in {info.data['tenant']}")

    call = toolform.compile([Search], STRICT).bind(tenant=SECRET).call("1", "Search", {"query": "figs"})
    assert str(call.error) == "Invalid arguments: query: no figs in …"


def test_a_type_alias_hides():
    def f(tenant: TypeAliasType("Tenant", Annotated[str, Hidden])): ...

    assert toolform.compile([f], STRICT)["f"].hidden == ["tenant"]


def test_a_misspelt_name_is_an_error():
    with pytest.raises(ValueError, match="tennant"):
        TOOLS.bind(tennant="a")
    with pytest.raises(toolform.CompileError, match="tennant"):
        toolform.compile(SOURCES, STRICT, hide="tennant")


def nested(refund: Refund, why: str): ...
def in_a_list(tenants: list[Annotated[str, Hidden]]): ...


class Recursive(BaseModel):
    tenant: Annotated[str, Hidden]
    children: list["Recursive"]


@pytest.mark.parametrize(
    "source", [nested, in_a_list, Recursive, {"name": "dumped", "inputSchema": Refund.model_json_schema()}]
)
def test_a_mark_that_would_hide_nothing_is_an_error(source):
    with pytest.raises(toolform.CompileError, match="would not hide anything"):
        toolform.compile([source], STRICT)
