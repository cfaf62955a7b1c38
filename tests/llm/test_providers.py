import pytest

from _agy_memory import config
from _agy_memory.errors import UsageError
from _agy_memory.llm import providers
from _agy_memory.llm.providers import Provider

pytest_plugins = ["tests.stand_ins"]


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        (' "box:1234" ', "http://box:1234"),
        ("http://box", "http://box:80"),
        ("https://box/prefix/", "https://box:443/prefix"),
        (":1234", "http://127.0.0.1:1234"),
        ("::1", "http://[::1]:11434"),
        ("[::1]:99", "http://[::1]:99"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::]", "http://[::1]:11434"),
        ("box:70000", "http://box:11434"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert providers.ollama_url() == url


def test_a_list_keeps_its_order_and_has_the_default_addresses(home):
    assert providers.parse("ollama:qwen3:4b, openai:gpt,anthropic:haiku,claude,agy,command:~/ask --fast") == [
        Provider("ollama", "qwen3:4b", "http://127.0.0.1:11434"),
        Provider("openai", "gpt", "https://api.openai.com/v1"),
        Provider("anthropic", "haiku", "https://api.anthropic.com"),
        Provider("claude"),
        Provider("agy"),
        Provider("command", address=f"{home}/ask --fast"),
    ]


@pytest.mark.parametrize("value", ["gpt", "ollama", "openai:", "command:", "claude:--bare", "command:ask 'a,b'"])
def test_a_wrong_setting_is_named(value):
    with pytest.raises(UsageError, match="AGY_MEMORY_LLM"):
        providers.parse(value)


@pytest.mark.parametrize("url", ["file:///etc/passwd", "box/v1", "https://me:hunter2@box/v1"])
def test_a_wrong_address_is_named_but_not_shown(monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    with pytest.raises(UsageError, match=r"^OPENAI_BASE_URL") as raised:
        providers.parse("openai:m")
    assert url not in str(raised.value)


def test_agy_on_the_path_is_no_choice(program, monkeypatch):
    program("agy", "")
    assert (providers.legacy_default(is_agy_chosen=False), providers.legacy_default(is_agy_chosen=True)) == (
        "none",
        "agy",
    )
    monkeypatch.setenv("AGY_BIN", "agy")
    assert providers.legacy_default(is_agy_chosen=False) == "agy"


def test_a_vendors_address_needs_its_key_and_a_host_that_strips_none(monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    with pytest.raises(UsageError, match="OPENAI_BASE_URL is not set"):
        providers.parse("openai:gpt")
    monkeypatch.delenv("COPILOT_CLI")
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(UsageError, match="OPENAI_BASE_URL is not set"):
        providers.parse("openai:gpt")


@pytest.fixture(autouse=True)
def keys(home, monkeypatch):
    for vendor in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{vendor}_API_KEY", "made-up")


def test_agy_bin_wins_and_has_no_fallback(program, monkeypatch):
    program("agy", "")
    monkeypatch.setenv("AGY_BIN", str(other := program("other", "")))
    assert providers.program_of("agy") == str(other)
    other.unlink()
    assert providers.program_of("agy") is None


@pytest.mark.parametrize(
    ("queued", "now", "allowed"),
    [
        ("claude", "agy", ["claude"]),
        ("ollama:a", "", ["ollama:a"]),
        ("ollama:a", "ollama:a,openai:b", ["ollama:a"]),
        ("ollama:mistyped,claude", "ollama:right", ["ollama:right", "claude"]),
        ("ollama:a,ollama:b", "ollama:a,ollama:b", ["ollama:a", "ollama:b"]),
        ("ollama:a", "none", []),
        ("command:ask", "command:ask", ["command:ask"]),
        ("command:ask", "command:other", []),
    ],
)
def test_a_turn_goes_only_where_it_was_queued_for(monkeypatch, queued, now, allowed):
    monkeypatch.setenv("AGY_MEMORY_LLM", queued)
    packed = providers.for_new_turn("", providers.chosen())
    monkeypatch.setenv("AGY_MEMORY_LLM", now)
    assert list(map(str, providers.for_queued_turn(packed))) == allowed


def test_a_turn_for_a_local_server_does_not_follow_the_default_address(monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_LLM", "openai:m")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://box/v1")
    packed = providers.for_new_turn("", providers.chosen())
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert providers.for_queued_turn(packed) == [Provider("openai", "m", "http://box/v1")]


def test_nothing_is_queued_from_inside_our_own_call(monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_LLM", "claude")
    monkeypatch.setenv(config.OWN_CALL, "1")
    assert providers.for_new_turn("", providers.chosen()) == ""
