"""What the adapters share."""

import pytest
from toolform import InvalidCall
from toolform._adapter import Definition, declare, require_finished, target_at


@pytest.mark.parametrize(
    ("api", "base_url", "model", "target"),
    [
        ("openai-chat", "https://api.openai.com/v1/", "new", "openai-chat-strict"),
        ("openai-responses", "http://gateway.test/v1", "gpt-5.4", "openai-responses-strict"),
        ("anthropic", "http://gateway.test", "claude-sonnet-4-6", "anthropic-strict"),
        ("anthropic", "https://api.openai.com", "gpt-5.4", "anthropic"),
        ("openai-chat", "https://api.openai.com.example/v1", "new", "openai-chat"),
        ("openai-chat", "http://localhost:11434/v1", "gpt-oss:20b", "openai-chat"),
        ("openai-chat", "https://api.deepseek.com/v1", "deepseek-flash", "deepseek"),
        ("openai-chat", "https://api.groq.com/openai/v1", "openai/gpt-oss-20b", "groq"),
        ("openai-chat", "https://api.mistral.ai/v1", "mistral-large", "mistral"),
        ("anthropic", "https://api.deepseek.com/anthropic", "deepseek-flash", "anthropic"),
        ("openai-chat", None, None, "openai-chat"),
    ],
)
def test_a_target_is_inferred_only_from_a_providers_address_or_models(api, base_url, model, target):
    assert target_at(api, base_url, model) == target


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
