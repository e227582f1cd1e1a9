import pytest

from mac_agent.assistant import models
from mac_agent.assistant.models import chosen_model
from mac_agent.settings import Settings
from mac_protocol.errors import MacError

KEYS = {"ANTHROPIC_API_KEY": "a-key", "OPENAI_API_KEY": "o-key"}


def choose(model, url="", *, keys=KEYS, **settings):
    return chosen_model(Settings(env={"ORBIT_MAC_MODEL": model, "ORBIT_MAC_MODEL_URL": url} | keys, **settings))


@pytest.mark.parametrize(
    ("model", "url", "expected"),
    [
        ("anthropic:big", "", ("big", "https://api.anthropic.com", "a-key", "Claude")),
        ("OpenAI: big", "", ("big", "https://api.openai.com/v1", "o-key", "OpenAI")),
        ("ollama:small:8b", "", ("small:8b", "http://127.0.0.1:11434/v1", "", "the local model")),
        ("openai:small", "http://localhost:1234/", ("small", "http://localhost:1234/v1", "", "the local model")),
        (
            "anthropic:big",
            "https://llm.example/v1",
            ("big", "https://llm.example", "", "the language model at llm.example"),
        ),
    ],
)
def test_a_providers_key_goes_only_to_its_own_address(model, url, expected):
    chosen = choose(model, url)
    assert (chosen.name, chosen.url, chosen.key, chosen.recipient) == expected


@pytest.mark.parametrize(
    ("model", "url", "words"),
    [
        ("", "", "set ORBIT_MAC_MODEL to"),
        ("small:8b", "", "not a provider and a model"),
        ("ollama:", "", "not a provider and a model"),
        ("anthropic:big", "", "set ANTHROPIC_API_KEY"),
        ("openai:small", "localhost:1234", "must be an http or https address"),
        ("openai:small", "http://localhost:port", "must be an http or https address"),
    ],
)
def test_a_setting_that_cannot_work_says_what_would(model, url, words):
    with pytest.raises(MacError, match=words):
        choose(model, url, keys={})


def test_air_gap_mode_allows_only_a_model_on_this_mac():
    assert choose("ollama:small", "http://[::1]:11434", air_gap=True).on_this_mac
    for url in ("", "http://llm.example"):
        with pytest.raises(MacError, match="air-gap"):
            choose("openai:big", url, air_gap=True)


def test_only_openai_itself_is_spoken_to_in_the_responses_api_unless_the_owner_says_so():
    urls = ("", "https://eu.api.openai.com/v1", "http://localhost:1234", "https://notapi.openai.com")
    assert [choose("openai:big", url).api for url in urls] == ["responses", "responses", "chat", "chat"]
    assert choose("ollama:small", keys={"ORBIT_MAC_MODEL_API": "Responses"}).api == "responses"
    with pytest.raises(MacError, match="must be responses or chat"):
        choose("ollama:small", keys={"ORBIT_MAC_MODEL_API": "new"})


def test_claude_code_is_found_where_its_installer_puts_it_or_the_reason_is_given(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "CLAUDE_FOLDERS", [".local/bin"])
    for settings, words in [
        ({}, "not installed"),
        ({"keys": {"ORBIT_MAC_CLAUDE": str(tmp_path)}}, "is not a program"),
        ({"air_gap": True}, "air-gap"),
        ({"url": "http://localhost:1234"}, "talks only to Anthropic"),
    ]:
        with pytest.raises(MacError, match=words):
            choose("claude-code", home=tmp_path, **settings)
    (program := tmp_path / ".local/bin/claude").parent.mkdir(parents=True)
    program.touch(0o755)
    chosen = choose("claude-code:sonnet", home=tmp_path)
    assert (chosen.program, chosen.name, chosen.key) == (str(program), "sonnet", "")
