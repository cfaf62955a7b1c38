import socket
import threading
import time
from email.utils import formatdate

import pytest

from _agy_memory import config
from _agy_memory.errors import ModelError, Unavailable
from _agy_memory.llm import chat, http, providers
from _agy_memory.llm.providers import ModelPrompt, object_in, strict_object

pytest_plugins = ["tests.stand_ins"]

PROMPT = ModelPrompt("Name the city.", '"Ann lives in Zürich"', strict_object(city={"type": "string"}))
CITY = {"city": "Zürich"}
SERVERS = ["ollama:m", "openai:m", "anthropic:m"]


def complete(setting):
    return chat.complete(providers.parse(setting)[0], PROMPT)


@pytest.mark.parametrize(
    ("setting", "path", "keys", "schema"),
    [
        ("ollama:m", "/api/chat", [None, None], lambda body: body["format"]),
        (
            "openai:m",
            "/v1/chat/completions",
            ["Bearer o-key", None],
            lambda body: body["response_format"]["json_schema"]["schema"],
        ),
        ("anthropic:m", "/v1/messages", [None, "a-key"], lambda body: body["output_config"]["format"]["schema"]),
    ],
)
def test_each_api_gets_its_own_request_and_key(model, monkeypatch, setting, path, keys, schema):
    monkeypatch.setenv("OPENAI_API_KEY", "o-key")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-key")
    model.says(CITY)
    assert complete(setting) == CITY
    (request,) = model.requests
    assert (request.path, request.body["model"], schema(request.body)) == (path, "m", PROMPT.schema)
    assert [request.headers[name] for name in ("Authorization", "x-api-key")] == keys
    assert model.shown() == "Ann lives in Zürich"
    assert config.is_own_prompt(request.body.get("system") or request.body["messages"][0]["content"])


@pytest.mark.parametrize("setting", SERVERS[1:])
def test_a_refused_option_is_dropped(model, setting):
    model.says((400, {"error": {"message": "Unsupported parameter"}}), CITY)
    assert complete(setting) == CITY
    assert not model.requests[1].body.keys() & {"temperature", "output_config"}


def test_an_account_without_credit_is_no_fault_of_the_turn(model):
    model.says((400, {"error": {"message": "Your credit balance is too low to access the API"}}))
    with pytest.raises(Unavailable, match="balance"):
        complete("anthropic:m")
    assert len(model.requests) == 1


def test_gpt_oss_gets_a_thinking_level_and_no_schema(model):
    model.says(CITY)
    assert complete("ollama:gpt-oss:20b") == CITY
    assert (model.requests[0].body["think"], "format" in model.requests[0].body) == ("low", False)


def test_openai_gets_its_present_limit_and_a_refusal_is_named(model):
    model.says((200, {"choices": [{"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}]}))
    with pytest.raises(ModelError, match="refusal"):
        complete("openai:m")
    assert model.requests[0].body.keys() & {"max_tokens", "max_completion_tokens"} == {"max_completion_tokens"}


def test_the_legacy_engines_server_gets_its_own_address_model_and_key(model, monkeypatch):
    settings = {"URL": f"{model.url}/own/chat/completions", "MODEL": "private", "KEY": "i-key"}
    for name, value in settings.items():
        monkeypatch.setenv(f"AGY_MEMORY_INFERENCE_{name}", value)
    monkeypatch.setenv("OPENAI_API_KEY", "o-key")
    model.says(CITY)
    assert complete("inference") == CITY
    [request] = model.requests
    assert (request.path, request.body["model"]) == ("/own/chat/completions", "private")
    assert request.headers["Authorization"] == "Bearer i-key"


def test_a_key_does_not_go_to_an_earlier_address(model, new_server, monkeypatch):
    (earlier,) = providers.parse("openai:m")
    monkeypatch.setenv("OPENAI_BASE_URL", new_server().url)
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-new-address")
    model.says(CITY)
    assert chat.complete(earlier, PROMPT) == CITY
    assert "Authorization" not in model.requests[0].headers


@pytest.mark.parametrize(
    ("setting", "body"),
    [
        ("ollama:m", {"message": {"content": '{"city": "Z"}'}, "done_reason": "length"}),
        ("openai:m", {"choices": [{"message": {"content": '{"city": "Z"}'}, "finish_reason": "content_filter"}]}),
        ("openai:m", {"choices": [{"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}]}),
        ("anthropic:m", {"content": [{"type": "text", "text": '{"city": "Z"}'}], "stop_reason": "max_tokens"}),
        *((setting, body) for setting in SERVERS for body in ([], {"content": 1, "choices": []}, b"<html>")),
    ],
)
def test_a_failure_that_arrives_as_200_is_one(model, setting, body):
    model.says((200, body))
    with pytest.raises(ModelError):
        complete(setting)


@pytest.mark.parametrize(
    ("status", "kind"), [(400, ModelError), *((n, Unavailable) for n in (401, 404, 408, 409, 429, 500, 503, 599))]
)
@pytest.mark.parametrize("error", ["bad key sk-1\x1b[2J", {"message": "bad key\nsk-1"}])
def test_an_error_has_the_servers_words_on_one_line_without_the_key(model, status, kind, error):
    model.says((status, {"error": error}))
    with pytest.raises(ModelError, match=rf"answered {status}: bad key \[key\]") as raised:
        http.exchange(model.url, {}, timeout=60, headers={"Authorization": "Bearer sk-1"})
    assert (type(raised.value), raised.value.status, str(raised.value).isprintable()) == (kind, status, True)


def test_retry_after_sets_the_pause(model):
    for header, pause in [("1.5", 1.5), ("soon", 300), ("9" * 30, 86_400), (formatdate(time.time() + 9_000), 9_000)]:
        model.says((429, {}, {"Retry-After": header}))
        with pytest.raises(Unavailable) as raised:
            http.exchange(model.url, timeout=60)
        assert raised.value.pause == pytest.approx(pause, rel=0.05)


def test_neither_a_redirect_nor_a_proxy_gets_a_local_request(model, new_server, monkeypatch):
    other = new_server()
    monkeypatch.setenv("http_proxy", other.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    model.says((302, {}, {"Location": other.url}))
    with pytest.raises(Unavailable, match="Redirects are not followed"):
        http.exchange(model.url, {}, timeout=60)
    assert (len(model.requests), other.requests) == (1, [])


def test_the_deadline_holds_for_a_reply_that_trickles(model):
    over = threading.Event()

    def trickle(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not over.wait(0.01):
            handler.wfile.write(b" ")

    model.says(trickle)
    with pytest.raises(ModelError, match="did not answer"):
        http.exchange(model.url, timeout=0.2)
    over.set()


def test_a_server_that_is_down_is_unavailable():
    with socket.socket() as closed, pytest.raises(Unavailable, match="Cannot reach"):
        closed.bind(("127.0.0.1", 0))
        http.exchange(f"http://127.0.0.1:{closed.getsockname()[1]}", timeout=60)


def test_a_malformed_key_is_not_shown(model):
    with pytest.raises(Unavailable, match="malformed") as raised:
        http.exchange(model.url, timeout=60, headers={"x-api-key": "sk-1\nsk-2"})
    assert "sk-1" not in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        'Loaded credentials {user}.\n{"level": "info"}\n{"city": "NONE"}\nDone in 2 s {',
        '<think>{"city": "Bern"}?</think>```json\n{"city": "NONE"}\n```',
    ],
)
def test_the_answer_is_found_among_other_output(text):
    assert object_in(text, "city") == {"city": "NONE"}


@pytest.mark.parametrize(
    "text",
    ["", "NONE", '{"city": "Zür', '{"all": [{"city": "Bern"}, {"ci', '{"town": 1}', "{" * 10**6, '{"city":' * 10**5],
    ids=range(7),
)
def test_anything_less_than_a_whole_answer_is_a_failure(text):
    with pytest.raises(ModelError):
        object_in(text, "city")
