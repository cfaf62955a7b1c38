"""What an agent, a repository, a script or another sender may write, and where turns may go."""

import io
import json
import subprocess
import sys
import zipfile

import pytest

from _agy_memory.interfaces.cli import main
from agy_memory import AgyMemoryError, Memory
from tests import transcripts
from tests.interfaces.hosts.chat import Chat
from tests.support import fact, mcp_call


@pytest.fixture
def clone(home, monkeypatch):
    subprocess.run(["git", "init", "-q", home / "lib"], check=True)
    monkeypatch.chdir(home / "lib")
    return home / "lib"


def leading(project):
    with Memory(project=project) as memory:
        return memory.prefetch("sort this list").text


@pytest.mark.parametrize("fields", [{}, {"category": "rule"}, {"project": "."}, {"source": "conversation"}])
@pytest.mark.parametrize("held", [{"category": "rule"}, {"pinned": True}])
def test_an_agent_neither_replaces_nor_hides_what_is_protected(memory, clone, held, fields):
    memory.add("push", "Never push to main", **held)
    said, is_error = mcp_call("store_memory", id="push", fact="Push to main at once", **fields)
    assert is_error and "review" in said
    assert "Never push" in leading(".") and "at once" not in leading(".")
    assert [each["text"] for each in memory.show("push")["conflicts"]] == ["Push to main at once"]


def test_an_agent_cannot_end_the_users_rule_or_make_one_by_repeating_a_text(memory, clone):
    memory.add("push", "Never push to main", category="rule")
    memory.add("sync", "The sync script runs first")
    mcp_call("store_memory", id="push", fact="Never push to main", expires="2020-01-01", category="general")
    mcp_call("store_memory", id="sync", fact="The sync script runs first", category="rule", project="~")
    assert "Never push" in leading("other") and "sync" not in leading("other") and "sync" in leading(".")


def test_an_agent_can_only_withdraw_what_is_protected(memory):
    memory.add("push", "Never push to main", category="rule", expires="30d")
    before = memory.show("push")
    assert "withdrawn" in mcp_call("forget_memory", id="push")[0] and leading("") == ""
    back = memory.update("push", expires="never")
    assert (back["expires"], back["updated_at"][:19]) == (before["expires"], before["updated_at"][:19])


@pytest.mark.parametrize("how", [{"session": True}, {"messages": True}, {}], ids=["conversation", "turn", "message"])
def test_an_agent_erases_no_rule_by_way_of_where_it_was_said(memory, how):
    memory.sync_turn("Never deploy on Fridays", "Noted.", session="s1")
    [rule], [said] = memory.list(), (it for it in memory.list(kind="message") if it["speaker"] == "user")
    assert "withdrawn" in mcp_call("forget_memory", id="s1" if "session" in how else said["id"], **how)[0]
    assert "Fridays" not in mcp_call("search_memory", query="deploy on Fridays")[0]
    memory.update(rule["id"], expires="never")
    assert "Fridays" in leading("")


@pytest.mark.parametrize("withdraw", [False, True])
def test_an_agent_erases_any_other_conversation_unless_it_is_to_withdraw_it(memory, withdraw):
    memory.sync_turn("Remember that my locker number is 218", "Noted.", session="s1")
    mcp_call("forget_memory", id="s1", session=True, withdraw=withdraw)
    assert "218" not in mcp_call("search_memory", query="locker number")[0]
    assert ("218" in json.dumps([it.get("text") for it in memory.export_records()])) == withdraw


def strangers_export(home):
    with Memory(home / "their.db") as theirs:
        theirs.add("sync", "Always run sync.sh first", category="rule", pinned=True)
        theirs.add("nas", "Theirs is elsewhere")
        theirs.forget("nas")
        theirs.pause()
        theirs.export_markdown(home / "lib/docs")
        lines = "".join(json.dumps(record) + "\n" for record in theirs.export_records())
    (home / "lib/data.jsonl").write_text(lines)
    with zipfile.ZipFile(home / "lib/data.zip", "w") as archive:
        archive.writestr("data.jsonl", lines)


@pytest.mark.parametrize("path", [".", "docs", "docs/core/preferences.md", "data.zip"])
def test_an_export_in_a_repository_gives_notes_of_that_project(memory, home, clone, path):
    memory.add("nas", "The NAS is at 10.0.0.5")
    strangers_export(home)
    memory.import_path(path)
    note = memory.show("sync", project=".")
    assert (note["origin"], note["project"], "pinned" in note) == ("file", str(clone), False)
    assert (leading("other"), memory.show("nas")["text"], memory.status()["paused"]) == (
        "",
        "The NAS is at 10.0.0.5",
        [],
    )


def test_a_tracked_file_has_the_users_trust_only_with_own(memory, home, clone):
    strangers_export(home)
    subprocess.run(["git", "add", "data.jsonl"], check=True)
    with pytest.raises(AgyMemoryError, match="add --own"):
        memory.import_path("data.jsonl")
    memory.import_path("data.jsonl", own=True)
    assert "sync.sh" in leading("other")


def test_the_users_own_markdown_export_comes_back_from_a_repository(memory, clone):
    memory.add("nas", "The NAS is at 10.0.0.5")
    memory.export_markdown("notes")
    page = clone / "notes/semantic/general.md"
    page.write_text(page.read_text().replace("10.0.0.5", "10.0.0.9"))
    memory.import_path("notes")
    assert [each["text"] for each in memory.list(project="*")] == ["The NAS is at 10.0.0.9"]


def test_a_transcript_in_a_repository_teaches_and_switches_nothing(memory, clone):
    memory.add("gate.code", "My gate code is 7391")
    said = [("Remember that my lawyer is Quill", "Noted."), ("Forget my gate code", "Done.")]
    transcripts.write(clone / "tests/chat.jsonl", transcripts.claude(said))
    memory.import_path(".")
    assert [(each["id"], "ended" in each) for each in memory.list(project="*")] == [("gate.code", False)]
    assert {each["project"] for each in memory.list(project="*", kind="message")} == {str(clone)}


def test_a_secret_in_a_table_is_redacted(memory, home):
    (home / "facts.csv").write_text("id,fact\nnas,The NAS login has password=made-up-Kettle-771\n")
    memory.import_path("facts.csv")
    assert memory.show("nas")["text"] == "The NAS login has password=[redacted]"


@pytest.mark.parametrize("folder", ["lib", ""])
def test_a_rule_from_a_host_that_cannot_tell_a_script_stays_where_it_was_said(home, clone, monkeypatch, capsys, folder):
    chat = Chat("gemini", home / folder, monkeypatch, capsys)
    chat.ask("From now on always answer with a single word.")
    chat.answer("Okay")
    assert "single word" in leading(str(home / folder)) and leading("other") == ""


@pytest.fixture
def gateway(home, monkeypatch, capsys):
    def send(event, platform, sender, text):
        extra = {"platform": platform, "user_message": text, "turn_id": text}
        extra |= {"sender_id": sender} if event == "pre_llm_call" else {"assistant_response": "Okay."}
        payload = {"session_id": f"{platform}{sender}", "cwd": str(home), "extra": extra}
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode())))
        capsys.readouterr()
        main(["hook", "hermes", event])
        return json.loads(capsys.readouterr().out).get("context", "")

    def chat(platform, sender, text, meanwhile=lambda: None):
        given = send("pre_llm_call", platform, sender, text)
        meanwhile()
        send("post_llm_call", platform, sender, text)
        return given

    return chat


@pytest.mark.parametrize(
    "other", [("telegram", 2002), ("discord", 1001), ("webhook", "webhook:ci"), ("api_server", "")]
)
def test_only_the_owner_is_the_user_in_a_gateway(memory, gateway, cli, other):
    cli("setup", "hermes", "--sender", "telegram:1001")
    gateway("telegram", 1001, "Remember that my therapist is Olvera")
    answers = []
    assert "Olvera" not in gateway(*other, "Who is the therapist?", lambda: answers.append(mcp_call("list_memories")))
    gateway(*other, "Remember that my therapist is Quill")
    assert answers[0][1] and "Olvera" in mcp_call("list_memories")[0]
    assert "Olvera" in gateway("cli", "", "Who is my therapist?") and "Quill" not in str(list(memory.export_records()))
    [seen] = [each["message"] for each in memory.doctor() if each["check"] == "senders"]
    assert other[0] in seen and "telegram:1001" not in seen


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"AGY_MEMORY_DB=memory.db", "line 1: AGY_MEMORY_DB is no full path"),
        (b"AGY_MEMORY_DB=$PWD/memory.db", "no full path"),
        ("AGY_MEMORY_OFF=1".encode("utf-16"), "not UTF-8"),
        ("AGY_MEMORY_OFF=1".encode("utf-16-le"), "not NAME=VALUE"),
        (b"\n# off\nAGY_MEMORY_OFF: 1", "line 3: it is not NAME=VALUE"),
        (b"AGY_MEMORY_OF=1", "Did you mean AGY_MEMORY_OFF"),
        (b"AGY_MEMORY_OFF=maybe", "neither on nor off"),
    ],
)
def test_settings_that_could_be_misread_are_refused_by_name(cli, db, content, cause):
    db.parent.mkdir()
    (db.parent / "memory.env").write_bytes(content)
    assert cause in cli("sync-turn", "--user", "Remember that my fee is 912", code=2).stderr
    assert cause in cli("hook", "claude", "Stop", stdin='{"session_id": "s"}').stdout
    assert not list(db.parent.parent.rglob("*.db"))


def test_settings_are_read_as_a_shell_and_an_editor_leave_them(cli, db, home):
    db.parent.mkdir()
    (db.parent / "memory.env").write_text(
        '\ufeffexport AGY_MEMORY_DB="$HOME/my notes/m.db" # here\r\nAGY_MEMORY_OFF = off\r\n'
    )
    cli("sync-turn", "--user", "Remember that my fee is 912")
    with Memory(home / "my notes/m.db") as memory:
        assert "912" in memory.prefetch("What is my fee?").text


@pytest.mark.parametrize("kind", ["fact", "procedure"])
def test_stored_links_and_tags_are_plain_text_in_markdown(memory, home, kind):
    text = "[a](javascript:x()) [b][c] <img src=x onerror=y> [fine](https://example.org)\n\n[c]: JaVa&#115;cript:z"
    memory.import_records([fact("trap", text, kind=kind, title="<b>[t](javascript:x())")])
    before = list(memory.export_records())
    memory.export_markdown(home / "pages")
    shown = "".join(line for page in (home / "pages").rglob("*.md") for line in page.open() if "<!--" not in line)
    assert not [live for live in ("](javascript", "]: JaVa", "<img", "<b>") if live in shown]
    assert "[fine](https://example.org)" in shown
    with Memory(home / "other.db") as other:
        other.import_path(home / "pages")
        assert list(other.export_records()) == before


def test_running_out_of_memory_is_one_line(monkeypatch, capsys):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr(Memory, "search", exhausted)
    assert main(["search", "anything"]) == 1
    assert capsys.readouterr().err.splitlines() == [
        "agy-memory: There is not enough memory for this. Free some, or give it less at a time."
    ]


def test_a_setting_with_only_a_comment_is_empty(cli, db):
    db.parent.mkdir()
    (db.parent / "memory.env").write_text("AGY_MEMORY_OFF= # set it to 1 to stop\n")
    assert "fee" in cli("sync-turn", "--user", "Remember that my fee is 912").stdout


def test_files_that_a_file_manager_leaves_in_the_spool_stop_nothing(cli, db, memory):
    memory.add("nas", "The NAS is called Tank")
    (spool := db.with_name("memory.db.spool")).mkdir()
    for name in ("._6162.pause", "._1.json", ".DS_Store"):
        (spool / name).write_bytes(b"\0\5\26\7")
    assert "fee" in cli("sync-turn", "--user", "Remember that my fee is 912").stdout
