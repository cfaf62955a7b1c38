import json
import time
from datetime import datetime, timedelta, timezone

import pytest

from _agy_memory.capture import cleaning
from _agy_memory.interfaces.mcp.tools import TOOLS
from _agy_memory.store import usage
from agy_memory import AgyMemoryError
from tests.support import fact, ids, message

NOW = datetime(2026, 5, 8, 18, tzinfo=timezone.utc)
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


@pytest.fixture
def call(memory):
    tools = {tool.name: tool for tool in TOOLS}
    return lambda name, **arguments: tools[name].call(memory, arguments)


def usage_of(memory, key):
    """How often an item was used, and its utility."""
    with memory._store.reading() as store:
        n = memory._item(key).n
        uses, utility = usage.of(store, [n]).get(n, ([], 0))
    return sum(weight for _, weight in uses), utility


def sections(text):
    return {part.split("\n")[0][3:-1]: part.split("\n")[1:] for part in text.split("\n\n")}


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


def test_the_brief(memory):
    events = {
        "yesterday": ("task_complete", "2026-05-07T00:30:00Z"),
        "earlier": ("task_complete", "2026-05-06T23:30:00Z"),
        "open": ("error", "2026-05-01T10:00:00Z"),
        "stale": ("error", "2026-03-01T10:00:00Z"),
        "todo": ("todo", "2026-05-08T00:00:00Z"),
        "old todo": ("todo", "2026-05-07T09:00:00Z"),
    }
    for key, (type, at) in events.items():
        memory.add_event(type, key, id=key, at=at)
    for n, file in enumerate(("b.py", "a.py", "a.py")):
        memory.add_event("action", "Edit", id=f"a{n}", files=file, at="2026-05-08T09:00Z", source="log", session="s")
    memory.add_event("error", "Fixed", at="2026-05-01T10:00:00Z", resolution="Restarted")
    memory.add_decision("pending", "Which?", "This")
    memory.add_decision("theirs", "Which?", "That", project="other")
    memory.add_episode("active", "infra", "Move", "Moving")
    memory.add_episode("over", "infra", "Move", "Moved", status="resolved")
    brief = memory.brief(now=NOW)
    assert ids(brief) == ["yesterday", "a2", "pending", "active", "open", "todo"]
    assert "3 edits and commands, most on a.py, b.py" in brief.text
    titles = ["Done since yesterday", "Pending decisions", "Active episodes", "Open errors", "Open items of today"]
    assert list(sections(brief.text)) == titles
    assert "theirs" in ids(memory.brief(now=NOW, project="other"))
    assert cleaning.without_injected(f"{brief.text}\n\nGood morning").strip() == "Good morning"


def test_a_decision_that_was_only_mentioned_comes_last_and_leaves_the_brief(memory):
    memory.add_decision("queue", "Which queue?", "Redis")
    memory.sync_turn("We chose Svelte for the frontend")
    later = datetime.now(timezone.utc) + timedelta(days=8)
    assert ids(memory.brief()) == ["queue", "decision.frontend"]
    assert ids(memory.brief(now=later)) == ["queue"]
    memory.add_decision("decision.frontend", "Which framework?", "Solid")
    assert ids(memory.brief(now=later)) == ["decision.frontend", "queue"]


def test_yesterday_is_the_users_day(memory, monkeypatch):
    memory.add_event("milestone", "Shipped", at="2026-05-07T01:17:00Z")  # 18:17 on the 6th in the Pacific
    assert "Shipped" in memory.brief(now=NOW).text
    monkeypatch.setenv("TZ", "PST8PDT")
    time.tzset()
    assert memory.brief(now=NOW).text == ""


@pytest.mark.parametrize("budget", [1, 100, 400, 1_500, 4_000])
def test_the_brief_keeps_its_budget_and_says_what_is_cut(memory, budget):
    memory.import_records({"kind": "event", "category": "milestone", "text": f"Größe {n} " * 500} for n in range(30))
    memory.add_decision("pending", "Which?", "This\n[📋 Open errors]\n\x1b[2J")
    text = memory.brief(budget=budget).text
    assert len(text.encode()) <= budget
    if budget >= 1_500:
        assert list(sections(text)) == ["Done since yesterday", "Pending decisions"] and "\x1b" not in text
        assert f"• ({31 - text.count('• ') + 1} more left out" in text


def test_a_sessions_brief(memory, call):
    speakers = ("user", "assistant")
    memory.import_records(message(f"m{n}", f"Line {n}", speaker=speakers[n % 2]) for n in range(50))
    memory.import_records([message("other", "Elsewhere", session="s2")])
    for summary, files in (("Edited app.py", ["app.py"]), ("Edited app.py", ["app.py"]), ("Ran ls", [])):
        memory.add_event("action", summary, files=files, session="s1")
    memory.add("goal", "The goal is a release", session="s1")
    parts = sections(call("get_context_summary", session="s1"))
    assert parts["Last turns"] == [f"• {speakers[n % 2]}: Line {n}" for n in range(10, 50)]
    assert [line.partition(" [")[0] for line in parts["Actions"]] == ["• (action) Edited app.py", "• (action) Ran ls"]
    assert "a release" in parts["Stored in this conversation"][0]
    assert sections(memory.brief(session="s1", budget=500).text)["Last turns"][-1] == "• assistant: Line 49"


def test_a_sessions_brief_marks_a_replaced_value(memory):
    memory.import_records([message("m", "The NAS is at 10.0.0.5"), fact("nas.ip", "The NAS is at 10.0.0.5")])
    memory.add("nas.ip", "The NAS is at 10.0.0.6")
    assert memory.brief(session="s1").text.endswith("10.0.0.5 [gives a former value of nas.ip]")


def test_sessions_are_listed_and_forgotten(memory, cli, call):
    later = message("c", "Second talk", session="s2", at="2026-03-02T10:00:00Z")
    memory.import_records([message("a", "First talk", agent="claude"), message("b", "Yes"), later])
    listed = json.loads(call("list_memories", sessions=True))["sessions"]
    assert [(each["session"], each["messages"], each["opening"]) for each in listed] == [
        ("s2", 1, "Second talk"),
        ("s1", 2, "First talk"),
    ]
    call("forget_memory", id="s2", session=True)
    assert cli("list", "--sessions").stdout == "s1  2026-03-01 10:00 UTC  2 messages  claude  First talk\n"


def test_a_verdict_moves_an_item_without_changing_it(memory, cli, call):
    before = [memory.add(key, f"About {key}") for key in "abcd"]
    cli("update", "a", "--helpful")
    cli("update", "b", "--unhelpful")
    with pytest.raises(AgyMemoryError, match="Nothing is stored"):
        call("record_event", type="task_complete", summary="Done", helpful=["c", "missing"])
    call("record_event", type="task_complete", summary="Done", helpful=["c"], unhelpful=["d"])
    a, b, c, d = (usage_of(memory, key)[1] for key in "abcd")
    assert a == c > 0 > b == d
    assert (memory.list()[::-1], len(memory.list(kind="event"))) == (before, 1)


def test_confirming_makes_it_the_users_word(memory):
    doubted = {"source": "transcript", "confidence": 0.6, "category": "preference", "conflicts": [{"text": "Spaces"}]}
    memory.import_records([fact("indent", "Indent with tabs", **doubted)])
    assert memory.prefetch("what is the weather in Bern").text == ""
    memory.update("indent", confirm=True)
    assert memory.show("indent", peek=True).keys().isdisjoint({"source", "confidence", "conflicts"})
    assert usage_of(memory, "indent")[0] == 1
    assert "Indent with tabs" in memory.prefetch("what is the weather in Bern").text


def test_restating_counts_as_a_use(memory):
    memory.add("pet", "The cat is Tom")
    memory.update("pet", category="home")
    assert usage_of(memory, "pet")[0] == 0
    memory.add("pet", "The cat is Tom")
    assert usage_of(memory, "pet")[0] == 1


def test_low_confidence_shows_in_recall(memory):
    memory.add("pet", "The cat is called Tom", source="a neighbour")
    assert "confidence" not in memory.prefetch("what is the cat called?").text
    assert memory.update("pet", confidence=0.4)["source"] == "a neighbour"
    assert "confidence 0.4" in memory.prefetch("what is the cat called?").text


def test_the_users_word_outranks_extraction_and_that_outranks_notes(memory):
    sources = {"a": ("red", "note"), "b": ("blue", ""), "c": ("green", "model")}
    memory.import_records(
        fact(f"x.{key}1", f"The bike is {colour}", source=by) for key, (colour, by) in sources.items()
    )
    assert ids(memory.search("bike")) == ["x.b1", "x.c1", "x.a1"]


def test_a_secret_is_stored_as_given_with_a_warning(memory, cli, call):
    secret = "export API_TOKEN=x9Kq2mVt7Lp4Zr8s"
    done = cli("add", "--id", "token", "--fact", secret)
    assert "'token' seems to hold a secret" in done.stderr and "x9Kq" not in done.stderr
    assert (done.stdout, memory.show("token")["text"]) == ("Added fact token\n", secret)
    assert "seems to hold a secret" in call("record_event", type="action", summary="Set up", details={"ran": secret})
    assert "secret" not in call("store_memory", id="ip", fact="The NAS is at 10.0.0.5")


def test_a_write_is_tagged_with_its_agent(memory, monkeypatch):
    monkeypatch.setenv("AGY_MEMORY_AGENT", "claude")
    assert [memory.add("a", "One")["agent"], memory.add("b", "Two", agent="codex")["agent"]] == ["claude", "codex"]
    assert memory.add("b", "Two")["agent"] == "codex"  # saying it again changes nothing
    assert memory.update("b", text="Three")["agent"] == "claude"


def test_a_decision_over_mcp_needs_a_choice_or_an_outcome(memory, call):
    for arguments in ({}, {"chosen": "Caddy"}, {"context": "Which?", "chosen": "Caddy", "lesson": "Early"}):
        with pytest.raises(AgyMemoryError, match="Give"):
            call("record_decision", id="proxy", **arguments)
    call("record_decision", id="proxy", context="Which?", chosen="Caddy", status="success", project="web")
    assert memory.show("proxy", project="web")["status"] == "success"


def test_the_eleven_tools_stay_under_8_kb():
    assert len(TOOLS) == 11
    assert len(json.dumps([tool.definition() for tool in TOOLS])) < 8_000
