import json
import random

import pytest

from _agy_memory.hosts import failures, host_named
from _agy_memory.interfaces import conversation
from tests.interfaces.hosts.chat import NAS, on_four_hosts


def test_our_own_call_of_a_model_fires_no_hook(chat, db, monkeypatch):
    monkeypatch.setenv("AGY_INTERNAL_INVOCATION", "1")
    chat.ask("Remember that the NAS is at 10.0.0.5")
    chat.answer("Noted.")
    assert not db.exists()


@pytest.mark.parametrize(
    ("words", "sent", "cause"),
    [
        ([], b"{}", "takes a host"),
        (["emacs", "Stop"], b"{}", "is no host"),
        (["claude", "stop"], b"{}", "is no event"),
        (["claude", "Stop", "--db"], b"{}", "only --db and --llm"),
        (["claude", "Stop"], b"", "no JSON object with session_id"),
        (["agy", "Stop"], b"\xff\x00[", "no JSON object with conversationId"),
        pytest.param(["codex", "Stop"], b"[" * 100_000, "no JSON object", id="deep"),
        (["--db=.", "claude", "SessionStart"], b'{"session_id": "s"}', "Cannot open"),
    ],
)
def test_whatever_is_wrong_the_answer_is_valid_and_the_cause_is_kept(chat, words, sent, cause):
    assert chat.raw(words, sent) == {}
    assert cause in failures.last()["error"]


def test_doctor_shows_the_last_failure_even_of_a_damaged_file(chat, cli, db):
    db.parent.mkdir()
    db.write_bytes(b"not a database" * 100)
    sent = json.dumps(chat.payload(prompt="Where is the NAS?"))
    assert cli("hook", "claude", "UserPromptSubmit", stdin=sent).stdout == "{}\n"
    assert "claude UserPromptSubmit" in cli("doctor", code=1).stdout


def test_a_bug_costs_no_context_and_quotes_no_prompt(chat, memory, monkeypatch):
    memory.add("nas.ip", NAS)
    monkeypatch.setattr(conversation.Conversation, "note_prompt", lambda self, prompt, *rest: {}[prompt])
    assert NAS in chat.ask("Where is the NAS?")
    assert failures.last()["error"].startswith("KeyError in ") and "NAS" not in failures.last()["error"]


@on_four_hosts
def test_fields_of_any_type_are_no_failure(chat):
    chance = random.Random(1)
    odd = [
        None,
        7,
        -1.5,
        True,
        "",
        "\ud800\0",
        "\x1b[2J",
        "/",
        [],
        [[]],
        ["\0"],
        {},
        {"command": 1},
        {"command": "\ud800\0"},
    ]
    names = sorted(
        {path.partition(".")[0] for path in host_named(chat.host).fields.values()} - {"session_id", "conversationId"}
    )
    for event in [*host_named(chat.host).events] * 6:
        chat.send(event, **{name: chance.choice(odd) for name in names} | {"tool_name": "Bash"})
        assert failures.last() is None
