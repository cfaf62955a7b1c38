"""OpenClaw, played: its setup, our plugin under Node, and its transcripts. tests/interop runs the real program."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.interfaces.hosts.chat import NAS

RULE, ASKED = "Always answer in short sentences", "Where is the NAS?"
PLUGIN = ".openclaw/extensions/agy-memory"
PLAYER = """
const [handlers, answers] = [{}, []];
const runtime = { config: { current: () => ({ commands: { ownerAllowFrom: ["telegram:1001"] } }) } };
(await import(process.argv[1])).default.register({ runtime, on: (name, handler) => (handlers[name] = handler) });
for (const [name, event, ctx] of JSON.parse(process.argv[2])) answers.push(await handlers[name](event, ctx));
console.log(JSON.stringify(answers));
"""


@pytest.fixture
def turn(home, cli, memory):
    """Plays a turn. Returns the injected text, and whether our tools were open."""
    if not shutil.which("node"):
        pytest.skip("needs Node")
    cli("setup", "openclaw")
    memory.add("style", RULE, category="preference")
    memory.add("nas.address", NAS)

    def played(prompt, *, is_first=False, is_owner=True, **changed):
        ctx = {"runId": prompt, "sessionId": "s1", "sessionKey": "agent:main:main", "workspaceDir": str(home)}
        ctx |= {"trigger": "user", "channel": "telegram", "senderId": "1001"} | changed
        earlier = [] if is_first else [{"role": "assistant", "content": [{"type": "text", "text": "Earlier."}]}]
        said = [
            {"role": "user", "content": prompt},
            {"role": "assistant", "content": [{"type": "text", "text": "So."}]},
        ]
        events = [
            ("before_prompt_build", {"prompt": prompt, "messages": earlier}, ctx),
            ("before_agent_run", {"senderIsOwner": is_owner}, ctx),
            ("before_tool_call", {"toolName": "agy-memory__search_memory"}, ctx),
            ("agent_end", {"messages": earlier + said}, ctx),
        ]
        command = ["node", "--input-type=module", "-e", PLAYER, home / PLUGIN / "index.js", json.dumps(events)]
        injected, _, refusal, _ = json.loads(subprocess.check_output(command))
        return (injected or {}).get("prependContext", ""), not refusal

    return played


def messages(memory):
    return [it["text"] for it in reversed(memory.list(kind="message", project="*"))]


def test_setup_writes_the_plugin_and_the_skill_and_takes_them_away(home, cli):
    def files():
        return {path.name for path in (home / ".openclaw").rglob("*") if path.is_file() and path.suffix != ".bak"}

    cli("setup", "openclaw", "--dry-run")
    assert not files()
    assert "allowConversationAccess" in cli("setup", "openclaw", "--llm", "host", "--db", home / "my.db").stdout
    assert files() == {"index.js", "package.json", "openclaw.plugin.json", "SKILL.md"}
    assert "set up already" in cli("setup", "openclaw").stdout
    manifest = json.loads((home / PLUGIN / "openclaw.plugin.json").read_text())
    assert manifest["mcpServers"]["agy-memory"]["args"][-3:] == ["mcp", "--db", str(home / "my.db")]
    assert "openclaw config unset" in cli("setup", "openclaw", "--remove").stdout
    assert not files()


@pytest.mark.parametrize("sender", ["1001", None])
def test_the_owner_gets_rules_and_hits_in_every_turn(turn, memory, sender):
    for prompt in (ASKED, f"Again: {ASKED}"):
        text, is_open = turn(prompt, senderId=sender)
        assert (text.count(RULE), text.count(NAS), is_open) == (1, 1, True)
    assert RULE in turn("ok", senderId=sender)[0]
    assert messages(memory)[:4] == [ASKED, "So.", f"Again: {ASKED}", "So."]


def test_hits_come_again_during_a_pause(turn, cli):
    turn(ASKED)
    cli("pause")
    text, _ = turn(f"Again: {ASKED}")
    assert NAS in text and "not recorded" in text


def test_after_new_the_earlier_turns_of_the_same_id_are_recalled(turn):
    turn("Could the zeppelin hangar in Lakehurst hold two airships?", is_first=True)
    asked = "What did we say about the zeppelin hangar?"
    assert "Lakehurst" in turn(asked, is_first=True)[0]


@pytest.mark.parametrize(
    "other",
    [
        {"senderId": "2002"},
        {"channel": "discord"},
        {"sessionKey": "agent:main:telegram:group:-5"},
        {"senderId": None, "sessionKey": "agent:main:voice:555"},
        {"senderId": None, "sessionKey": "agent:main:subagent:1"},
        {"senderId": None, "trigger": "heartbeat"},
        {"senderId": None, "trigger": "cron"},
        {"senderId": None, "inputProvenance": {"kind": "inter_session"}},
    ],
)
def test_nobody_else_gets_or_teaches_anything(turn, memory, other):
    assert turn(f"{ASKED} Remember that the door code is 9911", **other) == ("", False)
    turn(ASKED)
    assert messages(memory) == [ASKED, "So."]


def test_the_tools_close_when_openclaw_denies_that_it_is_the_owner(turn):
    assert not turn(ASKED, senderId=None, is_owner=False)[1]


def test_an_import_takes_only_the_owners_turns(home, cli, memory):
    def prompt(text, is_owner=True, **more):
        return {"role": "user", "content": text, "__openclaw": {"senderIsOwner": is_owner}} | more

    def reply(text, **more):
        return {"role": "assistant", "content": [{"type": "text", "text": text}]} | more

    def compressed(role, text):
        return {"role": role, "indexed": text}

    sessions = {
        "agent:main:main": [
            *(prompt("Plan my trip"), compressed("assistant", "A long plan"), reply("Sent", model="delivery-mirror")),
            *(compressed("user", "By whom?"), reply("To someone")),
            *(prompt("A guest's words", False), reply("To the guest")),
            *(prompt("Heartbeat", provenance={"kind": "internal_system"}), reply("All is well")),
            *(prompt("Book the hotel"), reply("NO_REPLY")),
        ],
        "agent:main:telegram:group:-5": [prompt("In a group"), reply("To the group")],
    }
    (path := home / ".openclaw/agents/main/agent/openclaw-agent.sqlite").parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.executescript("""
            CREATE TABLE session_windows (session_id, session_key, created_at);
            CREATE TABLE transcript_events (session_id, seq, event_json, navigation_json);
            CREATE TABLE session_transcript_fts_rows (id INTEGER PRIMARY KEY, session_id, message_id);
            CREATE VIRTUAL TABLE session_transcript_fts USING fts5(text);
        """)
        for key, said in sessions.items():
            file.execute("INSERT INTO session_windows VALUES (?, ?, 0)", (key, key))
            for seq, message in enumerate(said):
                event = {
                    "type": "message",
                    "id": f"m{seq}",
                    "timestamp": f"2026-01-05T10:{seq:02}:00Z",
                    "message": message,
                }
                columns = json.dumps(event), None
                if indexed := message.pop("indexed", ""):
                    columns = None, json.dumps({"navigation": event})
                    file.execute("INSERT INTO session_transcript_fts VALUES (?)", (indexed,))
                    file.execute("INSERT INTO session_transcript_fts_rows VALUES (NULL, ?, ?)", (key, event["id"]))
                file.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", (key, seq, *columns))
    cli("import", "--from", "openclaw")
    assert messages(memory) == ["Plan my trip", "A long plan", "Book the hotel"]

    with closing(sqlite3.connect(path, isolation_level=None)) as file:  # while it is open, only its WAL changes
        file.execute("PRAGMA journal_mode = WAL")
        for seq, text in enumerate(("Rent a car", "Pack the bags"), 20):
            event = {"type": "message", "id": f"m{seq}", "timestamp": f"2026-01-05T10:{seq}:00Z"}
            row = ("agent:main:main", seq, json.dumps(event | {"message": prompt(text)}))
            file.execute("INSERT INTO transcript_events VALUES (?, ?, ?, NULL)", row)
            cli("import", "--from", "openclaw")
            assert messages(memory)[-1] == text
