import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from _agy_memory.capture import spool
from _agy_memory.errors import UsageError


def test_a_changed_value_replaces_the_old_one_everywhere(cli):
    cli("add", "--id", "staging.ip", "--fact", "Staging server IP is 192.168.1.50")
    cli("sync-turn", "--user", "Can you ping the staging IP 192.168.1.50?", "--assistant", "192.168.1.50 answers.")
    user = "Remember that our staging server IP changed to 192.168.1.150"
    done = cli("sync-turn", "--user", user, "--assistant", "Understood, updated the staging IP.")
    assert done.stdout == "Fact synced: staging.ip\n"
    context, history = cli("prefetch", "staging IP").stdout, cli("show", "staging.ip", "--history").stdout
    assert user in context and "192.168.1.50" not in context
    assert "192.168.1.150" in history and "192.168.1.50" in history


def test_sixteen_calls_at_once_lose_nothing_and_double_nothing(cli, memory):
    def call(n):
        cli(
            "sync-turn",
            "--user",
            f"Remember: The host node{n} is at 10.0.0.{n}",
            "--assistant",
            f"Noted {n}",
            "--session",
            "s",
        )

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(call, range(16)))
    spool.replay(memory._store)
    assert len(memory.list(kind="message")) == 32
    assert sorted(record["text"] for record in memory.list()) == sorted(
        f"Remember: The host node{n} is at 10.0.0.{n}" for n in range(16)
    )


def test_json_on_standard_input_is_stored_verbatim(cli, memory):
    turn = {"user": " Größe?\n\t中文 ", "assistant": "Forty-two", "session": "chat", "project": "shop"}
    assert cli("sync-turn", stdin=json.dumps(turn), env={"LANG": "C"}).stdout == ""
    stored = [
        (each["text"], each["speaker"], each.get("importance", 0.5), each["project"])
        for each in memory.list(session="chat")
    ]
    assert stored == [("Forty-two", "assistant", 0.5, "shop"), (turn["user"], "user", 0.6, "shop")]


@pytest.mark.parametrize("stdin", ["", "hello", "[]", "{}", '{"usr": "x"}', '{"user": {"a": 1}}', "[" * 100_000])
def test_bad_input_is_refused_in_one_line(cli, db, stdin):
    assert cli("sync-turn", stdin=stdin, code=2).stderr.count("\n") == 1
    assert not db.exists()


def test_a_dry_run_writes_nothing(cli, db):
    done = cli("sync-turn", "--user", "Remember: My gym is Kraftwerk", "--assistant", "OK", "--dry-run")
    assert (done.stdout, db.exists()) == ("[DRY-RUN] Fact gym: Remember: My gym is Kraftwerk\n", False)


def test_a_dry_run_promises_nothing_during_a_pause(memory):
    memory.pause()
    assert memory.sync_turn("Remember: My gym is Kraftwerk", dry_run=True)["changes"] == []


def test_a_models_own_run_stores_nothing(cli, db):
    cli("sync-turn", "--user", "Remember: My gym is Kraftwerk", env={"AGY_INTERNAL_INVOCATION": "1"})
    assert not db.exists()


def test_a_wrong_model_setting_does_not_cost_the_turn(cli):
    done = cli("sync-turn", "--user", "Remember: My gym is Kraftwerk", env={"AGY_MEMORY_LLM": "nonsense"})
    assert done.stdout == "Fact synced: gym\n" and "nonsense" in done.stderr


def test_no_secret_reaches_the_disk(memory, db):
    memory.sync_turn("Remember that my password is Tr0ub4dor. <private>Zbigniew</private>", "Tr0ub4dor, Zbigniew")
    assert memory.list() == []
    content = b"".join(path.read_bytes() for path in db.parent.iterdir()).lower()
    assert b"remember that my password" in content and b"tr0ub4dor" not in content and b"zbigniew" not in content


def test_the_assistant_neither_replaces_nor_outranks_a_fact(memory):
    memory.add("nas.ip", "The NAS IP is 10.0.0.5")
    assert (
        memory.sync_turn("What is the NAS IP?", "I have no record of the NAS IP. The NAS IP is 10.0.0.6.")["changes"]
        == []
    )
    assert memory.search("What is the NAS IP?")[0].id == memory.prefetch("What is the NAS IP?").hits[0].id == "nas.ip"


def test_bad_characters_are_replaced_and_bad_types_refused(memory):
    memory.sync_turn("a\0b\ud800", "")
    assert [record["text"] for record in memory.list(kind="message")] == ["a\ufffdb\ufffd"]
    with pytest.raises(UsageError, match="assistant: expected text"):
        memory.sync_turn("hi", 5)
