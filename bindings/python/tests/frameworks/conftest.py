import os
import socket

import pytest
from pantry import Pantry
from provider_mock import MockServer
from toolform import _adapter

# No SDK may find a real key, ask a metadata service for one, or report anything.
os.environ.update(
    dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"], "dummy"),
    AWS_EC2_METADATA_DISABLED="true",
    DO_NOT_TRACK="1",
    FASTMCP_CHECK_FOR_UPDATES="off",
    LANGSMITH_TRACING="false",
    NO_GCE_CHECK="true",
    NO_PROXY="127.0.0.1",
    OPENAI_AGENTS_DISABLE_TRACING="true",
    OTEL_SDK_DISABLED="true",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
)


@pytest.fixture(scope="session")
def server():
    with MockServer() as server:
        yield server


@pytest.fixture(autouse=True)
def script(server, monkeypatch):
    """Plays the model's turns to every SDK, which finds the mock through its environment."""

    def play(*turns):
        scenario = server.scenario(list(turns))
        for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
            monkeypatch.setenv(variable, scenario.url)
        return scenario

    play()
    return play


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """An SDK that has missed the mock's address fails before it sends anything."""
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        assert host in ("127.0.0.1", b"127.0.0.1"), f"{host} is not the mock"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture(autouse=True)
def mock_is_the_provider(monkeypatch):
    """Targets are inferred as if the mock were at each provider's own address."""
    monkeypatch.setattr(_adapter, "HOSTS", dict.fromkeys(_adapter.HOSTS, "127.0.0.1"))


@pytest.fixture
def pantry():
    return Pantry()


@pytest.fixture
def compiled(monkeypatch):
    """Each set that an adapter compiles."""
    sets, compile = [], _adapter.compile

    def spy(*args, **kwargs):
        sets.append(compile(*args, **kwargs))
        return sets[-1]

    _adapter._compiled.cache_clear()
    monkeypatch.setattr(_adapter, "compile", spy)
    return sets
