"""`forget` takes all of it, and no more."""

import gzip
import shutil
import time

import pytest

from agy_memory import AgyMemoryError, Memory
from tests import transcripts
from tests.interfaces.hosts.chat import Chat, said
from tests.support import mcp_call


def key_of(memory, word):
    return next(
        each["id"] for each in memory.list(project="*") if word in each.get("text", "") and each["kind"] == "fact"
    )


def everything(memory):
    return str(list(memory.export_records()))


@pytest.mark.parametrize(
    ("stated", "later"),
    [
        ("my salary is 84500 euros", "84,500 / 12 is about 7042."),
        ("our mail server is at mail.example.net", "I opened https://mail.example.net/admin for you."),
        ("my phone number is 0176 555 1234", "I will call +49 (176) 5551234."),
    ],
)
def test_the_value_leaves_the_later_turns_of_conversations_that_knew_it(memory, stated, later):
    memory.sync_turn(f"Remember that {stated}", "Noted.", session="stating")
    assert memory.prefetch(f"Tell me again: {stated.partition(' is')[0]}?", session="given").text
    for session in ("stating", "given"):
        memory.sync_turn("Go on", later, session=session)
        memory.sync_turn("And the weather?", "Sunny.", session=session)
    memory.forget(key_of(memory, stated[4:]), messages=True)
    assert said(memory) == ["And the weather?", "Sunny."] * 2


def test_it_leaves_backups_and_archives_and_no_restore_brings_it_back(memory, db, home, monkeypatch):
    memory.sync_turn("Remember that my therapist is Dr. Quenzel", "Noted.", session="one")
    for number in range(4):
        memory.sync_turn(f"Other work {number}", "Done.", session="one")
    elsewhere = shutil.copy(memory.backup(), home / "copy.db")
    with monkeypatch.context() as patch:
        patch.setenv("AGY_MEMORY_MAX_ITEMS", "1")
        memory.optimize()
    assert memory.forget(key_of(memory, "Quenzel"), messages=True)["backups"] == 0
    held = [
        (gzip.decompress if it.suffix == ".gz" else bytes)(it.read_bytes()) for it in (db.parent / "archive").iterdir()
    ]
    assert len(held) == 3 and all(b"Other work" in each and b"uenzel" not in each for each in held)
    memory.restore(elsewhere)
    assert "Quenzel" not in memory.prefetch("Who is my therapist?").text + str(memory.list())


def test_a_message_takes_what_was_learned_from_it_alone(memory):
    [first, _] = memory.sync_turn("Remember that my locker number is 218", "Noted.", session="one")["messages"]
    [twice, _] = memory.sync_turn("Remember that my gate code is 7391", "Noted.", session="one")["messages"]
    memory.sync_turn("Remember that my gate code is 7391", "Noted.", session="two")
    for message in (first, twice):
        memory.forget(message)
    assert [("7391" in each["text"], each["session"]) for each in memory.list()] == [(True, "two")]


def test_a_project_takes_all_that_was_learned_there_and_only_with_everything(memory, home, monkeypatch):
    (home / "acme").mkdir()
    monkeypatch.chdir(home / "acme")
    memory.add("tea", "I drink green tea")
    memory.sync_turn("Remember that my contact is Dana Wirth", project=".")
    mcp_call("store_memory", id="merger", fact="They are buying Borealis")
    mcp_call("store_memory", id="tea", fact="I drink tea with Borealis")
    with pytest.raises(AgyMemoryError, match="--everything"):
        memory.forget(project=".", yes=True)
    memory.forget(project=".", everything=True, yes=True)
    transcripts.write(home / "old.jsonl", transcripts.claude([("Call Wirth", "Done.")], cwd=str(home / "acme")))
    memory.import_path(home / "old.jsonl")
    assert [word for word in ("Wirth", "Borealis", "acme", "green tea") if word in everything(memory)] == ["green tea"]


def test_turns_under_way_elsewhere_go_on_without_the_value(memory, home, monkeypatch, capsys):
    memory.add("gate.code", "My gate code is 7391")
    chats = [Chat("claude", home, monkeypatch, capsys) for _ in range(2)]
    for chat, prompt in zip(chats, ("Tidy the banner", "Is my gate code still 7391?"), strict=True):
        chat.session = prompt[:2]
        chat.ask(prompt)
    memory.forget("gate.code")
    for chat in chats:
        chat.answer("Yes.")
    assert "Tidy the banner" in said(memory) and "7391" not in "".join(said(memory))


def test_a_forget_under_a_wrong_clock_bars_no_later_value(memory, monkeypatch):
    memory.sync_turn("Remember that my gate code is 7391")
    now = time.time
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: now() + 3e7)
        memory.forget(key_of(memory, "7391"), messages=True)
    memory.sync_turn("Remember that my gate code is 5555")
    with Memory(memory.path + "2") as other:
        other.import_records(memory.export_records())
        assert key_of(other, "5555")


def test_one_id_in_two_projects_is_two_conversations(memory, home):
    for project in ("shop", "blog"):
        memory.sync_turn("Run the linter", f"Done in {project}.", session="1", project=project)
    with Memory(home / "other.db") as other:
        other.import_records(memory.export_records())
        for each in (memory, other):
            assert "blog" in each.brief(session="1", project="blog").text
            each.forget(session="1", project="blog")
            assert said(each) == ["Run the linter", "Done in shop."]


def test_an_expired_value_leaves_its_turns_and_an_edit_does_not_bring_it_back(memory):
    memory.sync_turn("Remember that the promo code is WINTER27", "The promo code is WINTER27.", session="one")
    key = key_of(memory, "WINTER27")
    memory.update(key, expires="2020-01-01")
    memory.update(key, text="The promo code is WINTER27!", confirm=True)
    assert "WINTER27" not in memory.prefetch("What is the promo code?").text + memory.brief().text
    memory.update(key, expires="never")
    assert "WINTER27" in memory.brief().text
