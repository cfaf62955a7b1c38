import json

import pytest

from _agy_memory.formats.markdown import syntax
from agy_memory import AgyMemoryError

JOURNAL = """\
---
mood: fine
---
# Friday, 8 May

Quiet morning, mostly
reading.

## ✅ Tasks
- [x] Upgrade Immich
  - [ ] Check the thumbnails
- [ ] Renew the certificate
- 14:30 Rotated the logs

## Decisions made
1. Use restic for backups
   - **Why:** it deduplicates
   - Alternatives: borg, rsync
   - Outcome: success

## Errors & fixes
* Postgres refused connections
  * **Fix:** raised max_connections

### Build broke on ARM
The wheel was missing.

Fix: built it from source
Lesson: Test on ARM too

## Error handling
- Read about retries

**Lessons learned**
- Pin image versions

## 4:15 pm - Decision: Which proxy?
- **Chosen**: Caddy

<!-- - [ ] a commented task -->
"""


@pytest.fixture
def load(memory, home):
    """Writes files, imports their folder, and returns the items by key."""

    def run(files):
        for name, content in files.items():
            (path := home / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        memory.import_path(home / "notes")
        records = {record["id"]: record for record in memory.export_records() if "id" in record}
        for record in records.values():
            record.get("details", {}).pop("_file", None)
        return records

    return run


def typed(records):
    return [(each["category"] if each["kind"] == "event" else each["kind"], each["text"]) for each in records.values()]


@pytest.mark.parametrize(
    "content",
    [
        JOURNAL,
        JOURNAL.replace("\n", "\r\n").encode("utf-8-sig"),
        JOURNAL.replace("\n", "  \n"),
    ],
    ids=["plain", "windows", "trailing spaces"],
)
def test_a_journal_becomes_typed_items(load, content):
    records = load({"episodic/2026-05-08.md": content})
    assert typed(records) == [
        ("general", "Quiet morning, mostly\nreading."),
        ("task_complete", "Upgrade Immich"),
        ("todo", "Check the thumbnails"),
        ("todo", "Renew the certificate"),
        ("task_complete", "Rotated the logs"),
        ("decision", "Use restic for backups"),
        ("error", "Postgres refused connections"),
        ("error", "Build broke on ARM\nThe wheel was missing."),
        ("learning", "Test on ARM too"),
        ("general", "Read about retries"),
        ("learning", "Pin image versions"),
        ("decision", "Caddy"),
    ]
    _, _, _, _, logs, restic, postgres, build, _, _, _, proxy = records.values()
    assert (logs["at"], logs["source"], proxy["at"]) == ("2026-05-08T14:30:00Z", "log", "2026-05-08T16:15:00Z")
    assert (restic["status"], restic["details"]["alternatives"]) == ("success", ["borg", "rsync"])
    assert restic["details"]["reasoning"] == "it deduplicates"
    assert [each["details"]["resolution"] for each in (postgres, build)] == [
        "raised max_connections",
        "built it from source",
    ]
    assert (proxy["details"], "status" in proxy) == ({"context": "Which proxy?"}, False)


@pytest.mark.parametrize(
    "name", ["2026-05-08-friday.md", "daily/2026_05_08.md", "2026/05/08.md", "20260508.md", "8.5.2026.MD"]
)
def test_names_of_days(load, name):
    (record,) = load({name: "## Erledigt\n- Müll rausgebracht"}).values()
    assert (record["category"], record["at"]) == ("task_complete", "2026-05-08T00:00:00Z")


def test_a_journal_by_sessions(load):
    content = (
        "## Main session (02:04 PM)\n### Migration\n- Moved the logs\n### Errors\n- None.\n### Open questions\n- Why?"
    )
    records = load({"2026-05-08.md": content})
    assert typed(records) == [("general", "Moved the logs"), ("todo", "Why?")]
    assert next((each["title"], each["at"]) for each in records.values()) == ("Migration", "2026-05-08T14:04:00Z")


def test_ticking_a_task_closes_it(load):
    load({"2026-05-08.md": "- [ ] Renew the certificate"})
    assert typed(load({"2026-05-08.md": "- [x] Renew the certificate"})) == [("task_complete", "Renew the certificate")]


def test_procedures_and_articles(load):
    matter = "---\ntitle: 'Deploy: compose'\ntags:\n  - docker\n  - '#ops'\nconfidence: high\nowner: Ada\n---\n"
    records = load(
        {
            "procedural/deployment/docker-compose.md": f"{matter}## Up\nRun it\n",
            "procedural/_template.md": "# TITLE",
            "semantic/network/vlans.md": "# VLANs\nGuests are on 30.",
            ".obsidian/help.md": "Not a memory",
            "semantic/empty.md": "",
        }
    )
    assert list(records) == ["deployment/docker-compose", "semantic/network/vlans"]
    how, what = records.values()
    expected = {"category": "deployment", "title": "Deploy: compose", "keywords": "docker, ops", "confidence": 0.9}
    assert how.items() >= (expected | {"text": "## Up\nRun it", "details": {"owner": "Ada"}}).items()
    assert (what["kind"], what["title"], what["source"]) == ("procedure", "VLANs", "note")


def test_learnings(load):
    whole = "# Slow build\n## Context\nCI took an hour\n## Solution\nCache the layers"
    sections = "# Git\n## Rebase\nNever on main.\n## Tags\nSign them."
    records = load(
        {
            "learnings/a.md": "---\ntitle: Docker\ntags: [ops]\n---\n- Pin versions\n- Read logs",
            "learnings/b.md": sections,
            "learnings/2026-05-08-c.md": whole,
        }
    )
    assert typed(records) == [
        ("learning", text) for text in (whole, "Pin versions", "Read logs", "Never on main.", "Sign them.")
    ]


def test_a_memory_file_with_its_topics(load):
    index = (
        "# Memory\n- [Testing](feedback_testing.md) — how to test\n## Preferences\n- Answer briefly\n"
        "## NAS\n- **IP:** 10.0.0.5\n\n| Disk | Size |\n|---|---|\n| sda | 4 TB |\n"
    )
    topic = "---\nname: Testing\ndescription: how to test\ntype: feedback\n---\nUse a real database."
    records = load({"MEMORY.md": index, "feedback_testing.md": topic, "debugging.md": "# Debugging\nUse strace."})
    assert typed(records) == [
        ("fact", "Answer briefly"),
        ("fact", "**IP:** 10.0.0.5"),
        ("fact", "Disk: sda; Size: 4 TB"),
        ("procedure", "# Debugging\nUse strace."),
        ("learning", "Use a real database."),
    ]
    assert next(iter(records.values()))["category"] == "preference"
    changed = load({"MEMORY.md": index.replace("10.0.0.5", "10.0.0.6")})
    assert (changed.keys(), changed["memory.nas.ip"]["text"]) == (records.keys(), "**IP:** 10.0.0.6")


def test_core_json(load):
    core = {
        "identity": {"version": 2, "name": "Ada", "traits": ["curious", "brief"]},
        "preferences": {"code": {"use_tabs": True}, "none": None},
        "lessons": {"lessons": [{"lesson": "Back up first", "context": "a lost disk"}, "Read the logs"]},
        "strategies": ["Bisect"],
    }
    records = load({f"core/{name}.json": json.dumps(value) for name, value in core.items()})
    assert [(each["kind"], each["category"], each["text"]) for each in records.values()] == [
        ("fact", "identity", "name: Ada"),
        ("fact", "identity", "traits: curious, brief"),
        ("learning", "general", "Back up first"),
        ("learning", "general", "Read the logs"),
        ("fact", "preference", "code use tabs: yes"),
        ("learning", "strategy", "Bisect"),
    ]
    assert list(records.values())[2]["details"] == {"context": "a lost disk"}


def test_a_note_yields_to_the_users_word_and_to_forget(load, memory):
    files = {"core/profile.json": '{"city": "Bern", "pet": "cat"}', "2026-05-08.md": JOURNAL}
    first = load(files)
    assert load(files) == first
    memory.add("core.profile.city", "The user lives in Basel")
    memory.forget("core.profile.pet")
    assert load(files)["core.profile.city"]["text"] == "The user lives in Basel"
    records = load({"core/profile.json": '{"city": "Chur", "pet": "cat"}'})
    assert records["core.profile.city"]["text"] == "The user lives in Basel"
    assert [each["text"] for each in records["core.profile.city"]["conflicts"]] == ["city: Chur"]
    assert "core.profile.pet" not in records


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("core/a.json", '{\n"a": }', r"core/a.json: it is not JSON \(line 2"),
        ("core/a.json", "[" * 100 + "]" * 100, "core/a.json: it is nested"),
        ("b.md", "ok\nMüll".encode("latin-1"), "b.md: line 2: it is not UTF-8"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_imported(load, memory, name, content, complaint):
    with pytest.raises(AgyMemoryError, match=complaint):
        load({"a.md": "Fine", name: content})
    assert memory.list() == []


def test_a_symbolic_link_is_not_followed(load, home, capsys):
    (home / "notes").mkdir()
    (home / "diary.md").write_text("Private")
    (home / "notes/linked.md").symlink_to(home / "diary.md")
    assert list(load({"a.md": "Fine"})) == ["a"]
    assert "linked.md is a symbolic link" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("lines", "fields"),
    [
        ("a: 1\nb: 3.10\nc: 007\nd: 0.5 # sure\ne: true\nf:", {"a": 1, "b": "3.10", "c": "007", "d": 0.5, "e": True}),
        ("a: [x, 'y, z', 2]\nb:\n- p\n- q", {"a": ["x", "y, z", 2], "b": ["p", "q"]}),
        ("a: \"x: \\\"y\\\"\"\nb: 'it''s'\nc: http://h/#x", {"a": 'x: "y"', "b": "it's", "c": "http://h/#x"}),
        ("a: |\n  x\n  y\nb: >-\n  x\n  y\nc: x\n  y", {"a": "x\ny", "b": "x y", "c": "x y"}),
        ("# note\nmeta:\n  owner: Ada\nup: [[Home]]", {"meta": "owner: Ada", "up": "[[Home]]"}),
    ],
)
def test_front_matter(lines, fields):
    assert syntax.split_front_matter(f"---\n{lines}\n---\nBody") == (fields, "Body")


@pytest.mark.parametrize("text", ["---\nJust a rule.\n---\nBody", "---\ntitle: never closed\nBody"])
def test_a_rule_is_no_front_matter(text):
    assert syntax.split_front_matter(text) == ({}, text)
