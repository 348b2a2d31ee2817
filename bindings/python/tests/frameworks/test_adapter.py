"""What the adapters share."""

import pytest
from toolform import InvalidCall, _adapter
from toolform._adapter import HOSTS, Definition, declare, require_finished, target_at


@pytest.mark.parametrize(
    ("api", "base_url", "target"),
    [
        ("openai-chat", "https://api.openai.com/v1/", "openai-chat-strict"),
        ("openai-responses", "https://api.openai.com/v1", "openai-responses-strict"),
        ("anthropic", "https://api.anthropic.com", "anthropic-strict"),
        ("anthropic", "https://api.openai.com", "anthropic"),
        ("openai-chat", "https://api.openai.com.example/v1", "openai-chat"),
        ("openai-chat", "http://localhost:11434/v1", "openai-chat"),
        ("openai-chat", None, "openai-chat"),
    ],
)
def test_strict_mode_is_inferred_only_at_the_providers_address(api, base_url, target, monkeypatch):
    monkeypatch.setattr(_adapter, "HOSTS", HOSTS)

    assert target_at(api, base_url) == target


def test_the_same_tools_are_compiled_once_and_few_sets_are_kept():
    def declared(name):
        return declare([Definition(name, None, {"type": "object"}, "schema")], "anthropic")

    first = declared("first")
    assert declared("first") is first

    for number in range(100):
        declared(f"tool_{number}")
    assert declared("first") is not first


def test_a_target_file_is_a_target(tmp_path):
    path = tmp_path / "next.toml"
    path.write_text('format = 1\nname = "anthropic-next"\nextends = "anthropic-strict"\n')

    assert declare([], path).target == "anthropic-next"


@pytest.mark.parametrize("reason", ["length", "MAX_TOKENS", "content_filter", "a_reason_of_next_year"])
def test_only_a_known_good_reason_lets_a_call_run(reason):
    with pytest.raises(InvalidCall, match=reason):
        require_finished(reason)
