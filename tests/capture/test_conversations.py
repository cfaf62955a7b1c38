import json
import os
import pty
import subprocess
import sys

import pytest

from _agy_memory.capture import background, importing, live
from _agy_memory.capture.turn import Turn
from _agy_memory.config import OWN_PROMPT
from _agy_memory.errors import UsageError
from _agy_memory.store import queue
from tests.support import ROOT
from tests.transcripts import START, claude, install, stored, write

TURNS = [(f"Question {number}?", f"Answer {number}.") for number in range(5)]
SAID = [text for turn in TURNS for text in turn]
TROUBLE = [("The backup failed with exit code 23.", "I fixed it by excluding /proc."), ("Let's go with restic.", "OK")]


def test_a_second_run_adds_only_what_is_new(memory, home):
    install(home, "claude", TURNS[:3])
    memory.import_path(host="claude")
    before = list(memory.export_records())
    assert memory.import_path(host="claude")["outcomes"] == {"unchanged": 3}
    assert memory.import_path(write(home / "copy", claude(TURNS[:3])))["outcomes"] == {"unchanged": 3}
    assert list(memory.export_records()) == before
    install(home, "claude", TURNS)
    assert memory.import_path(host="claude")["outcomes"] == {"unchanged": 3, "added": 2}
    assert stored(memory) == SAID


def test_the_same_words_said_again_are_another_turn(memory, home):
    for name in "ab":
        memory.import_path(write(home / name, claude([("Yes", "Done.")] * 3)))
    assert stored(memory) == ["Yes", "Done."] * 3


def test_turns_that_a_hook_stored_are_not_doubled(memory, home):
    live.sync(memory._store, Turn(*TURNS[0], session="s1", project="/work/app", agent="claude", at=START + 4))
    install(home, "claude", TURNS)
    assert memory.import_path(host="claude")["outcomes"] == {"unchanged": 1, "added": 4}
    assert stored(memory) == SAID


def test_an_interrupted_import_goes_on_where_it_stopped(memory, home, monkeypatch):
    def interrupt(read, total, merged):
        if merged:
            raise KeyboardInterrupt

    monkeypatch.setattr(importing, "TURNS_A_BATCH", 2)
    path = install(home, "claude", TURNS)
    with pytest.raises(KeyboardInterrupt):
        memory.import_path(path, progress=interrupt)
    assert stored(memory) == SAID[:4]
    report = memory.import_path(path)
    assert (report["outcomes"], report["period"][0]) == ({"unchanged": 2, "added": 3}, "2026-03-01T10:20:00Z")
    assert stored(memory) == SAID


def test_after_leaves_the_earlier_turns_for_a_later_run(memory, home):
    install(home, "codex", TURNS)
    memory.import_path(host="codex", after="2026-03-01T10:30:00Z")
    assert stored(memory) == SAID[6:]
    memory.import_path(host="codex", after="2026-03-01")
    assert sorted(stored(memory)) == sorted(SAID)


def test_a_dry_run_counts_like_the_real_one_and_writes_nothing(memory, home, db):
    install(home, "claude", TROUBLE)
    assert memory.import_path(host="claude", dry_run=True)["kinds"]["turn"] == {"added": 2}
    assert not db.parent.exists()
    memory.import_path(host="claude")
    install(home, "claude", TROUBLE + TURNS)
    before = list(memory.export_records())
    rehearsed = memory.import_path(host="claude", dry_run=True)
    assert list(memory.export_records()) == before
    assert memory.import_path(host="claude") == rehearsed


def test_secrets_injected_context_and_our_own_requests_are_not_stored(memory, home, db):
    memory.add("nas.ip", "The NAS is at 10.0.0.5")
    injected = memory.prefetch("NAS").text
    turns = [
        ("export API_TOKEN=hunter2hunter2", "Set."),
        (f"{injected}\n\nWhere is it?", ""),
        (f"{OWN_PROMPT} Read", "{}"),
    ]
    memory.import_path(write(home / "t", claude(turns)))
    assert stored(memory)[1:] == ["Set.", "Where is it?"]
    assert not any(b"hunter2" in file.read_bytes() for file in db.parent.glob("memory.db*"))


def test_an_old_statement_never_replaces_a_newer_one(memory, home):
    for name, start, address in (("new", START + 86_400, "10.0.0.9"), ("old", START, "10.0.0.5")):
        memory.import_path(write(home / name, claude([(f"Remember that my NAS IP is {address}", "OK")], start, name)))
    [record] = (each for each in memory.export_records() if each["kind"] == "fact")
    assert "10.0.0.9" in record["text"] and "10.0.0.5" in record["revisions"][0]["text"]
    assert record["updated_at"] == "2026-03-02T10:00:00Z"


def test_an_imported_preference_stands_only_once_the_user_confirms_it(memory, home):
    memory.import_path(write(home / "t", claude([("Always use tabs, not spaces.", "OK")], cwd="")))
    assert stored(memory, "fact", "category") == ["preference"]
    assert "tabs" in memory.prefetch("tabs or spaces?").text
    assert memory.prefetch("restart the router").text == ""
    memory.sync_turn("Always use tabs, not spaces.")
    assert "tabs" in memory.prefetch("restart the router").text


@pytest.mark.parametrize("what", ["prompt", "reply", "session"])
def test_what_was_forgotten_leaves_no_event_and_does_not_come_back(memory, home, what):
    memory.import_path(write(home / "a", claude(TROUBLE)))
    prompt, reply, *_ = stored(memory, field="id")
    forgotten = {"prompt": {"id": prompt}, "reply": {"id": reply}, "session": {"session": "s1"}}[what]
    memory.forget(**forgotten, project="/work/app")
    memory.import_path(write(home / "b", claude(TROUBLE, cwd="/moved/app")))
    assert ("excluding" if what == "reply" else "exit code") not in json.dumps(list(memory.export_records()))


def test_a_model_sees_turns_only_on_request_and_once(memory, home, monkeypatch):
    def waiting():
        with memory._store.reading() as store:
            return queue.figures(store)["waiting"]

    install(home, "claude", TURNS[:2])
    with pytest.raises(UsageError, match="AGY_MEMORY_LLM"):
        memory.import_path(host="claude", llm=True)
    monkeypatch.setenv("AGY_MEMORY_LLM", "command:false")
    monkeypatch.setattr(background, "start", (started := []).append)
    memory.import_path(host="claude")
    assert (waiting(), len(started)) == (0, 0)
    memory.import_path(host="claude", llm=True)
    assert (waiting(), len(started)) == (2, 1)
    with memory._store.writing() as store:
        [queue.finish(store, queue.entries(store, each)) for each in queue.waiting(store)]
    install(home, "claude", TURNS)
    memory.import_path(host="claude", llm=True)
    assert waiting() == 3


def test_the_command(cli, home):
    assert "No transcripts were found below" in cli("import", "--from", "codex").stdout
    assert "either a path or --from" in cli("import", code=2).stderr
    assert "nowhere: No such file" in cli("import", "nowhere", code=1).stderr
    install(home, "codex", TROUBLE[:1])
    done = cli("import", "--from", "codex", "--dry-run", "--stats")
    assert done.stderr == ""
    assert done.stdout.splitlines() == [
        "Would import: 1 added",
        "files          1 Codex transcript",
        "conversations  1 read, from 2026-03-01 to 2026-03-01",
        "turn           1 added",
        "/work/app: 1 conversation, from 2026-03-01 to 2026-03-01",
    ]


def test_progress_is_shown_on_a_terminal_and_cleared(home):
    screen, terminal = pty.openpty()
    command = [sys.executable, ROOT / "agy_memory.py", "import", install(home, "claude", TURNS)]
    subprocess.run(command, stderr=terminal, check=True)
    shown = os.read(screen, 10_000)
    os.close(screen), os.close(terminal)
    assert b"100% of 0.0 MB read" in shown and shown.endswith(b"\r\x1b[K\r")


def test_a_wrong_embedder_does_not_cost_an_import_its_report(memory, home, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_EMBED", "mistyped")
    monkeypatch.setattr(background, "start", lambda store: None)
    (home / "facts.csv").write_text("id,fact\nnas.ip,The NAS is at 10.0.0.5\n")
    assert memory.import_path(home / "facts.csv")["outcomes"] == {"added": 1}
