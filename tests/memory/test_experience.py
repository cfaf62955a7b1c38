import json

import pytest

from agy_memory import AgyMemoryError
from tests.support import ids, usage_of

GUIDE = """\
---
title: Compose
tags: [docker, ops]
confidence: 0.4
owner: Ada
---
# Deploying
Intro.
## Start
Run compose up.
## Rollback
Check out the previous tag.
"""


def test_an_event_with_all_its_fields(cli):
    words = ("--details", '{"code": 7}', "--importance", "high", "--tags", "ci", "--tags", "arm", "--file", "a.py")
    record = json.loads(
        cli("add-event", "--type", "milestone", "--summary", "-", *words, "--json", stdin="Shipped").stdout
    )
    expected = {"category": "milestone", "text": "Shipped", "importance": 0.9, "keywords": "ci, arm"}
    assert record.items() >= (expected | {"details": {"code": 7, "files": ["a.py"]}}).items()


def test_events_by_type_date_and_file(memory, cli):
    memory.add_event("error", "Old", id="old", at="2026-01-01T10:00:00Z", files="src/app.py")
    memory.add_event("error", "New", id="new", files=["/work/src/app.py", "README.md"])
    memory.add_event("action", "Other", id="other", files=["src/myapp.py"])

    def listed(**filters):
        return [record["id"] for record in memory.list(**filters)]

    assert listed(kind="event", category="error") == ["new", "old"]
    assert listed(kind="event", category="error", since="yesterday") == ["new"]
    assert (listed(file="app.py"), listed(file="src/*.py"), listed(file="*.md")) == (
        ["new", "old"],
        ["other", "new", "old"],
        ["new"],
    )
    assert [line.split()[0] for line in cli("list", "--file", "src/app.py").stdout.splitlines()[3:]] == ["old", "new"]


def test_the_same_thing_can_happen_twice(memory):
    assert memory.add_event("action", "Deployed")["id"] != memory.add_event("action", "Deployed")["id"]


def test_a_new_error_brings_up_an_old_one_with_its_resolution(memory, cli):
    memory.add_event("error", "Postgres refused the connection: too many clients", resolution="Added pgbouncer")
    memory.add_event("error", "Postgres refused a connection")
    assert "similar" not in memory.add_event("error", "The printer is out of toner")
    lines = cli("add-event", "--type", "error", "--summary", "Postgres connection refused again").stdout.splitlines()
    assert (len(lines), lines[1]) == (4, "[🧭 Seen before]")
    assert "[Resolution: Added pgbouncer]" in lines[2]


def test_a_decision_is_pending_until_its_outcome(memory):
    memory.add_decision("proxy", "Which proxy?", "Caddy", ["nginx"], "automatic TLS", project="web")
    assert [record["id"] for record in memory.list(kind="decision", status="pending", project="web")] == ["proxy"]
    closed = memory.outcome("proxy", "partial", "Wildcards need a plugin", project="web")
    assert (closed["status"], closed["details"]["lesson"]) == ("partial", "Wildcards need a plugin")
    lesson = memory.show(closed["learning"], project="web")
    assert (lesson["kind"], lesson["project"], lesson["details"]) == ("learning", "web", {"context": "Which proxy?"})
    assert [(link["relation"], link["target"]) for link in lesson["links"]] == [("learned_from", "proxy")]


def test_a_second_choice_keeps_the_first_and_its_lesson(memory, cli):
    memory.add_decision("proxy", "Which proxy?", "Traefik", ["nginx"], "labels")
    memory.outcome("proxy", "failure", "To complex")
    memory.outcome("proxy", "failure", "Too complex")
    assert memory.add_decision("proxy", "Which proxy?", "Caddy")["details"] == {"context": "Which proxy?"}
    memory.outcome("proxy", "success", "Simple wins")
    lessons = {record["id"]: record["text"] for record in memory.list(kind="learning") if "id" in record}
    assert lessons == {"proxy.lesson": "Too complex", "proxy.lesson-2": "Simple wins"}
    assert "Traefik [failure]" in cli("show", "proxy", "--history").stdout


def test_an_outcome_rewards_what_the_decision_rested_on_once(memory):
    for key, status in (("good", "success"), ("bad", "failure")):
        memory.add(f"{key}.ground", f"Why {key}")
        memory.add_decision(key, "A question", key)
        memory.link(key, f"{key}.ground", "based_on")
        memory.outcome(key, status, "A lesson")
        once = usage_of(memory, f"{key}.ground")
        memory.outcome(key, status)
        assert usage_of(memory, f"{key}.ground") == once
    assert usage_of(memory, "bad.ground")[1] < 0 < usage_of(memory, "good.ground")[1] == usage_of(memory, "good")[1]
    assert usage_of(memory, "bad")[1] == usage_of(memory, "bad.lesson")[1] == 0


@pytest.mark.parametrize(
    ("write", "complaint"),
    [
        (lambda memory: memory.outcome("proxy", "pending"), "is no outcome"),
        (lambda memory: memory.outcome("prxy", "success"), "Did you mean 'proxy'"),
        (lambda memory: memory.outcome("proxy.lesson", "success"), "only a decision has an outcome"),
        (lambda memory: memory.outcome("proxy", "success", "A lesson"), "holds a fact"),
        (lambda memory: memory.add_event("", "Something"), "type: it is empty"),
        (lambda memory: memory.add_event("error", " "), "it is empty"),
        (lambda memory: memory.add_event("error", "x", importance="huge"), "importance"),
        (lambda memory: memory.add_event("error", "x", details=[1], files="a"), "details"),
        (lambda memory: memory.add_decision("a", "b", "c", [1]), "alternatives"),
        (lambda memory: memory.add_procedure("a", None, "---\ntitle: x\n---\n"), "it is empty"),
        (lambda memory: memory.update("proxy", helpful=True, unhelpful=True), "one of the two"),
    ],
)
def test_bad_input_changes_nothing(memory, write, complaint):
    memory.add_decision("proxy", "Which proxy?", "Caddy")
    memory.add("proxy.lesson", "In the way")
    before = list(memory.export_records())
    with pytest.raises(AgyMemoryError, match=complaint):
        write(memory)
    assert list(memory.export_records()) == before


def test_revisit_tells_two_choices_in_one_context_apart(memory):
    context = "Uploads of large videos from the phone time out behind the reverse proxy at home after about a minute, "
    context += (
        "although the server stays idle, the disk has room and small pictures arrive quickly every single evening"
    )
    for key, status in (("retry", "failure"), ("chunk", "success")):
        memory.add_decision(key, context, key)
        memory.outcome(key, status)
    memory.add_episode("story", "infra", "Video uploads", "Uploads time out since the new proxy")
    found = memory.revisit("video upload times out")
    assert [ids(found[name]) for name in ("warnings", "worked", "episodes")] == [["retry"], ["chunk"], ["story"]]


def test_revisit_warns_of_a_choice_that_is_being_tried_again(memory):
    memory.add_decision("proxy", "Which reverse proxy?", "Traefik")
    memory.outcome("proxy", "failure", "Labels drift between stacks")
    memory.add_decision("proxy", "Which reverse proxy?", "Traefik")
    for situation in ("choosing a reverse proxy", "labels drift"):
        found = memory.revisit(situation)
        assert (ids(found["warnings"]), ids(found["decisions"])) == (["proxy"], ["proxy"])


def test_revisit_is_silent_on_the_unrelated_and_on_other_projects(memory, cli):
    memory.add_event("error", "The backup disk is full")
    memory.add_decision("theirs", "Poems about golf", "Haiku", project="other")
    assert not any(memory.revisit("write a poem about disk golf for my uncle").values())
    assert cli("revisit", 'NEAR( "').stdout == "Nothing like this is on record.\n"


def test_a_procedure_is_recalled_by_its_section(memory, cli, call):
    cli("add-procedure", "--id", "deployment/docker-compose", "--text", "-", stdin=GUIDE)
    record = memory.show("deployment/docker-compose")
    expected = {"category": "deployment", "title": "Compose", "keywords": "docker, ops", "confidence": 0.4}
    assert record.items() >= (expected | {"details": {"owner": "Ada"}}).items()
    assert record["text"].startswith("# Deploying")
    for text in (memory.prefetch("compose rollback").text, call("search_memory", query="compose rollback")):
        assert "previous tag" in text and "deployment/docker-compose" in text and "0.4" in text
        assert "compose up" not in text
    call("store_memory", id="ops/compose", kind="procedure", title="Given", fact=GUIDE)
    assert (memory.show("ops/compose")["title"], memory.show("ops/compose")["kind"]) == ("Given", "procedure")


def test_search_groups_by_kind(memory, cli):
    memory.add("backup.time", "The backup runs at four")
    memory.add_event("error", "The backup failed", id="failed")
    groups = json.loads(cli("search", "backup", "--group", "--json").stdout)
    assert {kind: [hit["id"] for hit in hits] for kind, hits in groups.items()} == {
        "fact": ["backup.time"],
        "event": ["failed"],
    }


def test_a_decision_over_mcp_needs_a_choice_or_an_outcome(memory, call):
    for arguments in ({}, {"chosen": "Caddy"}, {"context": "Which?", "chosen": "Caddy", "lesson": "Early"}):
        with pytest.raises(AgyMemoryError, match="Give"):
            call("record_decision", id="proxy", **arguments)
    call("record_decision", id="proxy", context="Which?", chosen="Caddy", status="success", project="web")
    assert memory.show("proxy", project="web")["status"] == "success"


def test_revisit_tells_how_an_alternative_fared_where_it_was_tried(memory, cli):
    memory.add_decision("backup.tool", "Backups fill the disk", "restic", ["borg", "rsync"])
    assert "alternatives" not in memory.revisit("backups fill the disk")
    memory.add_decision("photos", "Archiving the holiday pictures", "Borg over SSH")
    memory.outcome("photos", "failure", "Its lock outlives a dropped connection")
    memory.add_decision("photos", "Archiving the holiday pictures", "A bucket instead of rsync")
    memory.outcome("photos", "success")
    assert [hit.text for hit in memory.revisit("backups fill the disk")["alternatives"]] == ["Borg over SSH"]
    borg, tried, rsync = cli("revisit", "backups fill the disk").stdout.partition("Turned down]\n")[2].splitlines()
    assert borg.startswith("• borg, in favour of restic") and rsync.startswith("• rsync, in favour of restic")
    assert tried.startswith("  Tried: (decision, failure) Borg over SSH") and "dropped connection" in tried


def test_a_lesson_and_its_decision_change_together(memory):
    memory.add_decision("backup.tool", "Backups fill the disk", "restic")
    memory.outcome("backup.tool", "failure", "Pruning takes hours")
    memory.update("backup.tool.lesson", text="Pruning takes minutes")
    assert memory.show("backup.tool")["details"]["lesson"] == "Pruning takes minutes"
    memory.revert("backup.tool.lesson")
    assert memory.show("backup.tool")["details"]["lesson"] == "Pruning takes hours"
    memory.update("backup.tool", details={"lesson": "Pruning takes days"})
    assert memory.show("backup.tool.lesson")["text"] == "Pruning takes days"


def test_a_reverted_outcome_takes_its_lesson_out_of_recall_until_it_is_back(memory):
    memory.add_decision("backup.tool", "Backups fill the disk", "restic")
    memory.outcome("backup.tool", "failure", "Pruning takes hours")
    assert memory.revert("backup.tool")["status"] == "pending"
    assert "hours" not in memory.prefetch("How long does our pruning take?").text
    assert memory.revisit("backups fill the disk")["warnings"] == []
    memory.revert("backup.tool")
    assert len(memory.revisit("backups fill the disk")["warnings"]) == 1
    assert "backup.tool.lesson" in memory.prefetch("How long does our pruning take?").text
    memory.add_decision("backup.tool", "Backups fill the disk", "borg")
    assert "backup.tool.lesson" in memory.prefetch("How long does our pruning take?").text


def test_filters_take_brackets_in_a_file_and_any_case_of_a_tag(memory):
    memory.add_event("edit", "Moved the page", id="e", file="app/[id]/page.tsx", tags=["Übung"])
    for filters in ({"file": "app/[id]/page.tsx"}, {"file": "[id]/*.tsx"}, {"kind": "event", "tag": "übung"}):
        assert [record["id"] for record in memory.list(**filters)] == ["e"]
