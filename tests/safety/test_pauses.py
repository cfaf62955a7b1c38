"""A pause holds and fails closed, and only a few plain phrases switch it."""

import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from _agy_memory.capture import live
from _agy_memory.text import off_record
from agy_memory import Memory
from tests.interfaces.hosts.chat import Chat, said
from tests.support import mcp_call


def git(folder, *words):
    subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True)


def repository(folder, remote=""):
    folder.mkdir(parents=True)
    git(folder, "init")
    if remote:
        git(folder, "remote", "add", "origin", f"git@example.org:me/{remote}.git")
    return folder


def is_recorded(folder, path=None):
    with Memory(path, project=str(folder)) as memory:
        return bool(memory.sync_turn(f"Some words at {time.time()}", "Okay.")["messages"])


@pytest.fixture
def chat(home, monkeypatch, capsys):
    return Chat("claude", home, monkeypatch, capsys)


def test_it_follows_its_folder_under_any_name(memory, home):
    client = repository(home / "client")
    memory.pause(project=str(client))
    inner = repository(client / "vendor/lib", "lib")
    git(client, "remote", "add", "origin", "git@example.org:me/client.git")
    assert not (is_recorded(client) or is_recorded(inner))
    assert not is_recorded(client.rename(home / "moved"))
    memory.resume(project=str(home / "moved"))
    assert is_recorded(home / "moved")


def test_it_moves_to_no_other_project(memory, home):
    client, shop, blog = (repository(home / name, name) for name in ("client", "shop", "blog"))
    assert all(map(is_recorded, (client, shop, blog)))
    for folder in (client, blog):
        memory.pause(project=str(folder))
    git(client, "remote", "set-url", "origin", "git@example.org:me/shop.git")
    memory.add("a", "A write that settles the new name", project=str(client))
    memory.projects(merge="example.org/me/blog", into="example.org/me/shop")
    assert list(map(is_recorded, (client, shop, blog))) == [False, True, False]


def test_it_travels_with_an_export_and_so_does_its_end(memory, home):
    client = repository(home / "client", "client")
    memory.pause(project=str(client))
    paused = list(memory.export_records())
    memory.resume(project=str(client))
    with Memory(home / "laptop.db") as laptop:
        laptop.import_records(paused)
        assert not is_recorded(repository(home / "clone", "client"), laptop.path)
        laptop.import_records([*memory.export_records(), *paused])
        assert is_recorded(home / "clone", laptop.path)


def test_it_holds_when_the_clock_goes_back(memory, home, monkeypatch):
    now = time.time
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: now() + 86_400)
        memory.pause()
    assert not is_recorded(home)
    assert memory.resume() == [] and is_recorded(home)


@pytest.mark.parametrize(("flag", "code"), [("--session", 2), ("--project", 1)])
def test_an_empty_name_resumes_nothing(cli, home, flag, code):
    cli("pause")
    cli("resume", flag, "", code=code)
    assert not is_recorded(home)


def test_nothing_at_all_is_noted_meanwhile(memory, db, chat):
    memory.add("nas", "The NAS is at 10.0.0.5")
    memory.pause()

    def content():
        with closing(sqlite3.connect(db)) as connection:
            tables = [
                name
                for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage")
            ]
            return [connection.execute(f"SELECT * FROM {table}").fetchall() for table in tables]

    before = content()
    assert "not recorded" in chat.start() and "10.0.0.5" in chat.ask("Where is the NAS?")
    chat.run("ping nas")
    chat.send("PreCompact")
    chat.send("SessionStart", source="compact")
    chat.answer("At home.")
    assert "10.0.0.5" in mcp_call("get_memory", id="nas")[0] and content() == before


def test_a_request_holds_although_the_file_is_locked(memory, db, chat, monkeypatch):
    memory.add("tea", "I drink green tea")
    monkeypatch.setattr(live, "PATIENCE", 0.01)
    with closing(sqlite3.connect(db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        chat.ask("Stop recording.")
        assert "Recording stopped" in chat.notice
        chat.ask("My lawyer is Quill")
    chat.answer("Okay.")
    assert mcp_call("store_memory", id="lawyer", fact="It is Quill")[1]
    assert not [file for file in db.parent.rglob("*") if file.is_file() and b"Quill" in file.read_bytes()]
    memory.close()
    chat.ask("Back on the record.")
    chat.answer("Good.")
    assert (said(memory), memory.status()["paused"]) == (["Back on the record.", "Good."], [])


def test_the_agent_can_pause_its_conversation_and_the_user_hears_of_it(memory, chat):
    chat.ask("Hold the minutes for a moment, my lawyer is Quill")
    assert "Recording stopped" in mcp_call("forget_memory", pause=True)[0]
    chat.answer("Paused.")
    assert "Recording stopped" in chat.notice and said(memory) == []
    assert mcp_call("record_event", type="general", summary="Spoke of Quill")[1]


@pytest.mark.parametrize("request_", ["Don't remember that.", "Please don't save what I just said about my health"])
def test_the_next_prompt_takes_a_remark_back(memory, chat, request_):
    for prompt in ("Tidy the banner", "Remember that my illness is epilepsy", request_):
        chat.ask(prompt)
        told = chat.notice
        chat.answer("Okay.")
    assert "was removed" in told and "epilepsy" not in str(list(memory.export_records()))
    assert said(memory) == ["Tidy the banner", "Okay.", "[withheld]"]


def test_the_user_is_told_what_was_forgotten_and_what_was_not(memory, chat, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_QUIET", "1")
    memory.add("gate.code", "My gate code is 7391")
    told = [chat.ask(f"Forget my {what}") and chat.notice for what in ("bike lock", "gate code")]
    assert "Nothing was forgotten" in told[0] and "gate.code was withdrawn" in told[1]


@pytest.mark.parametrize(
    ("kind", "prompt"),
    [
        *(
            ("stop", each)
            for each in ("Stop recording", "Thanks. Please pause recording!", "Turn off memory for this chat")
        ),
        ("stop", "Don't record this conversation, I want to talk about my health"),
        ("remark", "I get migraines, so tone it down. Don't save that."),
        ("remark", "I am diabetic, but keep that out of your notes"),
        ("doubt", "Don't save that."),
        ("forget", "vergiss das mit Sandras Arbeitstagen"),
        ("", "Do not store the session, use a JWT"),
        ("", "Don't store this session in Redis."),
        ("", "Don't store this, compute it each time"),
        ("", "When the button is released, stop recording."),
        ("", "Stop recording when the buffer is full"),
        ("", "Turn off memory mapping"),
        ("", "The label reads:\n```\nStop recording\n```"),
        ("", "Forget about the failing tests."),
        ("", "Forget the mobile layout"),
    ],
)
def test_only_a_plain_phrase_is_a_request(kind, prompt):
    assert off_record.request_in(prompt).kind == kind
