import json
import random
import sqlite3
import subprocess
import sys

import pytest

from _agy_memory.hosts import failures
from tests.interfaces.hosts.chat import NAS, PROMPT, on, on_four_hosts, said
from tests.support import ROOT, fact
from tests.test_layout import SLOW

RULE = "Always answer in short sentences"


@on_four_hosts
def test_a_conversation_opens_with_rules_and_a_brief_and_is_told_nothing_twice(chat, memory):
    memory.import_records([fact("style", RULE, category="preference"), fact("nas.ip", NAS)])
    memory.add_episode("move", "home", "Moving house", "The boxes are packed")
    given = chat.start() + chat.ask("Where is the NAS?")
    assert [given.count(text) for text in (RULE, NAS, "The boxes are packed")] == [1, 1, 1]
    assert chat.ask("Where is the NAS?") == ""
    memory.add("nas.ip", "The NAS is at 10.0.0.6")
    assert "10.0.0.6" in chat.ask("Where is the NAS?")
    chat.session = "s2"
    assert "10.0.0.6" in chat.ask("Where is the NAS?")
    assert failures.last() is None


@on_four_hosts
def test_a_file_that_cannot_be_written_still_gives_context(chat, memory, monkeypatch):
    memory.import_records([fact("style", RULE, category="preference"), fact("nas.ip", NAS)])

    def connect_read_only(path, **options):
        return sqlite3.connect(f"file:{path}?mode=ro", uri=True, isolation_level=None)

    monkeypatch.setattr("_agy_memory.store.database.connect", connect_read_only)
    given = chat.start() + chat.ask("Where is the NAS?")
    assert RULE in given and NAS in given
    chat.send("Stop", prompt=chat.prompt, lastUserInput=chat.prompt)
    assert "read-only" in failures.last()["error"]


@on("gemini")
def test_what_gemini_adds_to_a_prompt_is_neither_searched_nor_stored(chat, memory):
    memory.add("nas.ip", NAS)
    files = "\n--- Content from referenced files ---\nWhere is the NAS?"
    assert NAS not in chat.ask(f"<hook_context>Where is the NAS?</hook_context>\n\nExplain @a.txt{files}")
    chat.answer("A list.")
    assert said(memory) == ["Explain @a.txt", "A list."]


@on("agy")
def test_agy_needs_only_its_transcript_and_a_timer_repeats_nothing(chat, memory):
    memory.add("nas.ip", NAS)
    chat.step("USER_INPUT", "Where is the NAS?")
    assert chat.send("PreInvocation", invocationNum=1) == ""
    assert NAS in chat.send("PreInvocation", invocationNum=0)
    for reply in ("Here.", "Still here."):
        chat.step("GENERIC", "The output of a tool")
        chat.step("PLANNER_RESPONSE", reply)
        chat.send("Stop")
        assert chat.send("PreInvocation", invocationNum=0) == ""
    chat.step("USER_INPUT", "Left without an answer")
    chat.send("Stop")
    assert said(memory) == ["Where is the NAS?", "Here.\n\nStill here.", "Left without an answer"]


@on_four_hosts
def test_the_working_buffer_is_handed_back_once_after_a_compaction(chat, memory):
    memory.import_records([fact("style", RULE, category="preference"), fact("nas.ip", NAS)])
    chat.start()
    chat.ask("Remember that the staging server IP is 192.168.1.150")
    chat.answer("Noted.")
    assert NAS in chat.ask("Where is the NAS?")
    chat.edit("src/app.py")
    given = chat.compact() + chat.ask("Where is the NAS now?")
    for text in (RULE, NAS, "user: Where is the NAS?", "assistant: Noted.", "Edited src/app.py", "192.168.1.150"):
        assert text in given
    assert given.count(RULE) == 1
    chat.answer("There.")
    assert chat.ask("Where is the NAS?") == ""
    assert said(memory).count("Where is the NAS?") == 1


def test_a_buffer_that_no_start_hook_fetched_comes_with_the_next_prompt(chat):
    chat.ask("Rename the module")
    chat.send("PreCompact")
    assert "user: Rename the module" in chat.ask("Go on with it")
    assert chat.ask("Go on with it") == ""


@on("agy", "gemini")
def test_all_at_once_stays_within_what_a_host_passes_on(chat, memory):
    words = random.Random(1)
    memory.import_records(fact(f"rule.{n}", f"Rule {n} " + "ü" * 90, category="rule") for n in range(40))
    memory.import_records(fact(f"nas.{n}", f"NAS backup {words.randbytes(900).hex(' ')}") for n in range(3))
    for n in range(8):
        chat.ask(f"Step {n} " + "very long " * 99)
        chat.answer("Done " * 99)
    chat.prompt = "NAS backup"
    assert 6_000 < len((chat.compact() or chat.ask("NAS backup")).encode()) < 8_000


@on_four_hosts
@pytest.mark.parametrize("prompt", ["Where is the NAS?", "Where is the NAS?\n• <b>a private one</b>"])
def test_the_prompt_hook_imports_nothing_slow(chat, memory, prompt):
    memory.import_records([fact("nas.ip", NAS, details={"racks": [1, 2]})])
    chat.ask("An earlier prompt")
    chat.answer("An earlier answer")
    chat.step("USER_INPUT", prompt)
    command = [sys.executable, "-S", "-X", "importtime", ROOT / "agy_memory.py", "hook", chat.host, PROMPT[chat.host]]
    sent = json.dumps(chat.payload(prompt=prompt))
    done = subprocess.run(command, input=sent, capture_output=True, text=True, check=True)
    assert NAS in done.stdout
    assert SLOW.isdisjoint(line.rpartition("|")[2].strip() for line in done.stderr.splitlines())
