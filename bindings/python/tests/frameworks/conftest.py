import pytest
from pantry import Pantry
from toolform import _adapter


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


@pytest.fixture
def another_server(monkeypatch):
    """Neither the address nor the model's name is a provider's."""
    monkeypatch.setattr(_adapter._native, "target_at", lambda api, *_: api)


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
