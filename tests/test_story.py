"""One story, told in the shell and again over MCP: an error, a choice that fails, and a second that succeeds."""

import json

import pytest

from agy_memory import Memory
from tests.support import mcp_call

ERROR = "Nightly backup failed: no space left on the backup disk"
CONTEXT = "The backup disk keeps filling up"
FIRST, FIRST_LESSON = "Compress the archives with xz", "Photos do not compress"
SECOND, SECOND_LESSON = "Deduplicate with restic", "Deduplication saved 70%"
SITUATION = "the backup drive is running full again"


def in_the_shell(cli):
    event = cli("add-event", "--type", "error", "--summary", ERROR, "--file", "scripts/backup.sh", "--json").stdout
    for chosen, status, lesson in ((FIRST, "failure", FIRST_LESSON), (SECOND, "success", SECOND_LESSON)):
        words = ("--context", CONTEXT, "--chosen", chosen, "--alternative", "a new disk", "--alternative", "the cloud")
        assert cli("add-decision", "--id", "backup.space", *words).stdout == "Added decision backup.space\n"
        pending = cli("brief").stdout
        cli("outcome", "backup.space", "--status", status, "--lesson", lesson)
    cli("update", json.loads(event)["id"], "--resolution", "Moved to restic")
    text = cli("revisit", SITUATION).stdout
    assert text.index("Warnings") < text.index(FIRST_LESSON) < text.index("What worked") < text.index(SECOND)
    assert text.count(FIRST_LESSON) == 1
    found = json.loads(cli("revisit", SITUATION, "--json").stdout)
    return pending, {name: [hit["text"] for hit in hits] for name, hits in found.items()}, cli("brief").stdout


def over_mcp(cli):
    def call(tool, **arguments):
        text, failed = mcp_call(tool, **arguments)
        assert not failed, text
        return text

    key = call("record_event", type="error", summary=ERROR, files=["scripts/backup.sh"]).split()[-1]
    for chosen, status, lesson in ((FIRST, "failure", FIRST_LESSON), (SECOND, "success", SECOND_LESSON)):
        others = ["a new disk", "the cloud"]
        call("record_decision", id="backup.space", context=CONTEXT, chosen=chosen, alternatives=others)
        pending = call("get_context_summary")
        call("record_decision", id="backup.space", status=status, lesson=lesson)
    call("record_event", id=key, type="error", summary=ERROR, resolution="Moved to restic")
    found = json.loads(call("search_memory", query=SITUATION, revisit=True))
    texts = {
        name: [hit.get("chosen") or hit.get("insight") or hit["summary"] for hit in hits]
        for name, hits in found.items()
    }
    return pending, texts, call("get_context_summary")


@pytest.mark.parametrize("tell", [in_the_shell, over_mcp])
def test_the_story(tell, cli, memory, home):
    pending, found, brief = tell(cli)

    assert f"[📋 Pending decisions]\n• (decision, pending) {SECOND}" in pending
    assert f"[📋 Open errors]\n• (error) {ERROR}" in pending
    assert (found["warnings"], found["worked"], found["events"]) == ([FIRST], [SECOND], [ERROR])
    assert set(found["lessons"]) == {FIRST_LESSON, SECOND_LESSON}
    assert [line for line in brief.splitlines() if line.startswith("[")] == ["[📋 Done since yesterday]"]
    for told in (f"(decision, failure) {FIRST}", f"(decision, success) {SECOND}", "[Resolution: Moved to restic]"):
        assert told in brief

    cli("export", "--markdown", home / "vault")
    cli("import", home / "vault", "--db", home / "copy.db")
    with Memory(home / "copy.db") as copy:
        assert knowledge(copy) == knowledge(memory)
        assert copy.show("backup.space")["details"]["alternatives"] == ["a new disk", "the cloud"]
        assert [hit.text for hit in copy.revisit(SITUATION)["warnings"]] == [FIRST]


def knowledge(memory):
    records = memory.list() + memory.list(kind="event")
    return sorted(records, key=lambda record: (record.get("id", ""), record.get("source", "")))
