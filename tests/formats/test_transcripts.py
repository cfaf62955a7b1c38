import json
import random

import pytest

from _agy_memory.errors import AgyMemoryError
from _agy_memory.hosts import host_named
from _agy_memory.hosts.host import Call
from tests import transcripts
from tests.transcripts import START, install, iso, stored, write

TURNS = [("Was kostet Müsli?", "About 3 €."), ("And tea?", ""), ("Hello?", "Two lines\nof tea.")]
SAID = [text for turn in TURNS for text in turn if text]
TIMES = [f"2026-03-01T10:{time}Z" for time in ("00:00", "00:05", "10:00", "20:00", "20:05")]
SHAPES = {
    "agy transcript": transcripts.agy(TURNS),
    "Claude Code transcript": transcripts.claude(TURNS),
    "Gemini CLI transcript": transcripts.gemini(TURNS),
    "Codex transcript": transcripts.codex(TURNS),
    "ChatGPT export": [[transcripts.chatgpt(TURNS)]],
    "Claude.ai export": [[transcripts.claude_ai(TURNS)]],
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_format_is_known_by_content_and_only_what_was_said_is_kept(memory, home, name):
    report = memory.import_path(write(home / "file.txt", SHAPES[name]))
    assert (report["formats"], report["kinds"], report["skipped"]) == ({name: 1}, {"turn": {"added": 3}}, [])
    assert stored(memory) == SAID
    assert stored(memory, field="at") == TIMES
    assert stored(memory, field="speaker") == ["user", "assistant", "user", "user", "assistant"]
    assert len(set(stored(memory, field="session")) - {None}) == 1


@pytest.mark.parametrize("host", ["agy", "claude", "gemini", "codex"])
def test_a_hosts_files_are_found_with_their_conversation_and_project(memory, home, host):
    install(home, host, TURNS)
    assert memory.import_path(host=host)["outcomes"] == {"added": 3}
    assert stored(memory) == SAID
    origins = {(each["agent"], each["session"], each["project"]) for each in memory.export_records()}
    assert origins == {(host, "s1", "/work/app")}


def test_a_moved_home_is_followed(memory, home, monkeypatch):
    write(home / "else [where]/projects/p/s1.jsonl", transcripts.claude(TURNS))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "else [where]"))
    memory.import_path(host="claude")
    assert stored(memory) == SAID


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_encodings_line_ends_and_blank_lines(memory, home, encoding):
    path = write(home / "t.jsonl", transcripts.claude(TURNS))
    path.write_bytes(("\r\n" + path.read_text("utf-8").replace("\n", "\r\n \r\n")).encode(encoding))
    memory.import_path(path, encoding=encoding)
    assert stored(memory) == SAID


def test_a_cut_off_last_line_is_read_once_it_is_whole(memory, home):
    path = write(home / "t.jsonl", transcripts.codex([("Hello", "Grüße")]))
    whole = path.read_bytes()
    path.write_bytes(whole[: whole.index("ü".encode()) + 1])
    assert memory.import_path(path)["skipped"] == []
    assert stored(memory) == ["Hello"]
    path.write_bytes(whole)
    assert memory.import_path(path)["outcomes"] == {"updated": 1}
    assert stored(memory) == ["Hello", "Grüße"]


@pytest.mark.parametrize("line", [1, 4])
def test_a_damaged_line_costs_only_itself_and_is_named(memory, home, line):
    path = write(home / "t.jsonl", transcripts.claude(TURNS))
    lines = path.read_bytes().splitlines(keepends=True)
    lines.insert(line - 1, b'{"type": "user", "mess\0\0\n')
    path.write_bytes(b"".join(lines))
    [skipped] = memory.import_path(path)["skipped"]
    assert f"line {line}: it is not JSON" in skipped
    assert stored(memory) == SAID


def test_a_cut_off_export_gives_its_whole_conversations_and_fails(memory, home):
    chats = [transcripts.chatgpt([(f"Chat {n}", "Yes")], session=f"s{n}") for n in range(3)]
    (path := home / "conversations.json").write_text(json.dumps(chats)[:-50])
    with pytest.raises(AgyMemoryError, match=r"not JSON.*before it were imported"):
        memory.import_path(path)
    assert stored(memory) == ["Chat 0", "Yes", "Chat 1", "Yes"]


def test_prompt_history_has_pastes_and_no_commands(memory, home):
    typed = ["/clear", "!ls", "/srv/backup is full", "See [Pasted text #1 +2 lines]"]
    entry = {"pastedContents": {"1": {"content": "a\nb"}}, "project": "/work/app", "sessionId": "s1"}
    entries = [entry | {"display": text, "timestamp": (START + n) * 1000} for n, text in enumerate(typed)]
    assert memory.import_path(write(home / "h", entries))["formats"] == {"Claude Code history": 1}
    assert stored(memory) == ["/srv/backup is full", "See a\nb"]
    assert stored(memory, field="at") == ["2026-03-01T10:00:02Z", "2026-03-01T10:00:03Z"]


def test_prompt_history_adds_only_conversations_whose_transcript_is_gone(memory, home):
    install(home, "claude", [("Hello", "Hi")])
    queued = {"display": "Hello", "timestamp": (START - 90) * 1000, "project": "/work/app", "sessionId": "s1"}
    write(home / ".claude/history.jsonl", [queued | {"display": "Long ago", "sessionId": "s0"}, queued])
    memory.import_path(host="claude")
    assert stored(memory) == ["Hello", "Hi", "Long ago"]


def test_the_answer_to_a_slash_command_does_not_join_the_prompt_before_it(memory, home):
    turns = [("Hello?", ""), ("<command-name>/review</command-name>", "Looks good.")]
    assert memory.import_path(write(home / "t", transcripts.claude(turns)))["outcomes"] == {"added": 2}
    assert stored(memory) == ["Hello?", "Looks good."]


def said(key, text, kind="user", **more):
    return {"id": key, "timestamp": iso(START + int(key)), "type": kind, "content": text} | more


@pytest.mark.parametrize(
    ("changes", "left"),
    [
        ([{"$rewindTo": "30"}], ["one", "1"]),
        ([{"$patch": {"removeIds": ["30", "40"], "updates": [{"id": "20", "content": "uno"}]}}], ["one", "uno"]),
        ([said("30", "two and a whole file", displayContent="two @file")], ["one", "1", "two @file", "2"]),
        ([said("50", "System: Please continue."), said("60", "3", "gemini")], ["one", "1", "two", "2\n\n3"]),
        (  # resuming
            [said("30", "<hook_context>x</hook_context>\n\ntwo"), {"$patch": {"removeIds": ["30"]}}],
            ["one", "1", "two", "2"],
        ),
        (  # compression
            [
                said("50", "<state_snapshot>all</state_snapshot>"),
                said("60", "Got it.", "gemini"),
                said("70", "two"),
                {"$patch": {"removeIds": ["10", "20", "30", "40"]}},
                said("80", "three"),
            ],
            ["one", "1", "two", "2", "three"],
        ),
    ],
)
def test_geminis_changes(memory, home, changes, left):
    messages = [said("10", "one"), said("20", "1", "gemini"), said("30", "two"), said("40", "2", "gemini")]
    memory.import_path(write(home / "t", [transcripts.gemini([])[0], *messages, *changes]))
    assert stored(memory) == left


def test_older_files_of_gemini_and_codex(memory, home):
    whole = transcripts.gemini([])[0] | {"messages": [said("1", "one"), said("2", "1", "gemini")]}
    (home / "session.json").write_text(json.dumps(whole, indent=2))
    payloads = [
        {"type": "user_message", "message": "two"},
        {"type": "agent_message", "message": "2"},
        {"type": "task_complete", "last_agent_message": "2"},
    ]
    write(home / "t.jsonl", [*transcripts.codex([]), *({"type": "event_msg", "payload": each} for each in payloads)])
    memory.import_path(home)
    assert stored(memory) == ["one", "1", "two", "2"]


def test_a_chatgpt_conversation_with_a_cycle_and_no_current_node(memory, home):
    chat = transcripts.chatgpt([("Hello", "Hi\ue200cite\ue202turn0\ue201")])
    chat["mapping"]["root"]["parent"] = chat.pop("current_node")
    memory.import_path(write(home / "t", [chat]))
    assert stored(memory) == ["Hello", "Hi"]


def mutated(value, rng):
    if rng.random() < 0.06:
        return rng.choice([None, True, 7, -1e300, 10**400, "", "\ud800\0", "/\0", [], [[]], [None], {}, {"type": []}])
    if isinstance(value, dict):
        return {name: mutated(inner, rng) for name, inner in value.items()}
    return [mutated(inner, rng) for inner in value] if isinstance(value, list) else value


def test_values_of_any_type_in_any_place_raise_only_our_error(memory, home):
    others = [
        [{"display": "a [Pasted text #1]", "timestamp": 1, "project": "/p", "pastedContents": {"1": {"content": "b"}}}],
        [{"entities": [{"name": "A", "entityType": "t", "observations": ["x"]}], "relations": [{"relationType": "r"}]}],
        [{"results": [{"id": "a", "memory": "m", "categories": ["c"], "metadata": {"a": 1}}], "relations": [{}]}],
        [{"kind": "fact", "id": "k", "text": "t", "revisions": [{"text": "u"}], "conflicts": [{"text": "v"}]}],
        [transcripts.gemini([])[0], said("1", "a"), {"$patch": {"updates": [{"id": "1"}], "removeIds": ["1"]}}],
    ]
    rng, read = random.Random(0), 0
    for values in [*SHAPES.values(), *others] * 30:
        (home / "t").write_text("".join(json.dumps(mutated(value, rng)) + "\n" for value in values))
        try:
            read += bool(memory.import_path(home / "t")["outcomes"])
        except AgyMemoryError as error:
            assert "SQLite" not in str(error)
    assert read > 150


def test_the_tail_of_an_agy_transcript(home):
    steps = transcripts.agy([("one", "1"), ("two", "2"), ("three", "long " * 50_000 + "end")])
    steps[10] |= {"type": "CHECKPOINT"}
    with write(home / "t", steps).open("a") as file:
        file.write('{"step_index": 18, "type": "USER_IN')
    call = Call(host_named("agy"), json.dumps({"conversationId": "s1", "transcriptPath": str(home / "t")}))
    assert (call.host.prompt(call), call.last_turn().assistant[-8:]) == (("three", "12"), "long end")
    write(home / "t", [])
    assert (call.host.prompt(call), call.last_turn()) == (("", ""), None)


def test_only_the_branch_that_was_kept_comes_from_claude_ai(memory, home):
    said = [("1", "0", "human", "I am vegan"), ("2", "1", "assistant", "Noted"), ("3", "0", "human", "My son is vegan")]
    said += [("4", "3", "assistant", "First try"), ("5", "3", "assistant", "Second try")]
    names = ("uuid", "parent_message_uuid", "sender", "text")
    messages = [dict(zip(names, each, strict=True)) | {"created_at": f"2026-03-01T10:00:0{each[0]}Z"} for each in said]
    memory.import_path(write(home / "c.json", [{"uuid": "c", "chat_messages": messages}]))
    assert stored(memory) == ["My son is vegan", "Second try"]


def test_chatgpts_citation_marks_are_left_out(memory, home):
    reply = "\ue203It is fast.\ue204 \ue200cite\ue202turn0search3\ue201 It is cheap【4†source】."
    memory.import_path(write(home / "c.json", [transcripts.chatgpt([("How is it?", reply)])]))
    assert stored(memory) == ["How is it?", "It is fast. It is cheap."]


def test_a_step_of_agy_that_is_written_before_its_request_is_found(memory, home):
    asked = {"type": "PLANNER_RESPONSE", "tool_calls": [{"name": "write_file", "args": {"Path": "a.txt"}}]}
    steps = [
        *transcripts.agy([("Write it", "")])[:1],
        {"step_index": 2, "type": "CODE_ACTION"},
        asked | {"step_index": 1},
    ]
    memory.import_path(write(home / "t.jsonl", steps))
    assert [event["text"] for event in memory.list(kind="event")] == ["Edited a.txt"]
