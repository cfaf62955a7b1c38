"""The notes that people already keep: in their project, in step with their files, and not told twice."""

import pytest

from tests import transcripts
from tests.interfaces.hosts.chat import Chat
from tests.store.test_projects import repository
from tests.support import fact

RUN = "How do I run the tests?"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def guide(folder, command, name="AGENTS.md"):
    return write(folder / name, f"# Guide\n\n## Tests\n\nRun the tests with `{command}`.\n")


def test_a_file_belongs_to_its_repository_unless_another_project_is_named(memory, home):
    bakery, garage = repository(home / "bakery"), repository(home / "garage")
    memory.import_path(guide(bakery, "make crumbs"))
    memory.import_path(guide(bakery / "oven", "make heat"))
    memory.import_path(guide(garage, "tox -e wheels"))
    memory.import_path(guide(garage, "just all", "ALL.md"), project="~")
    given = memory.prefetch(RUN, project=str(bakery)).text
    assert "crumbs" in given and "wheels" not in given
    assert [record["id"] for record in memory.list(project="")] == ["ALL"]
    assert {record["id"] for record in memory.list(project=str(bakery))} == {"AGENTS", "oven/AGENTS"}


@pytest.mark.parametrize("in_repository", [False, True])
def test_files_of_one_name_in_two_folders_do_not_replace_each_other(memory, home, in_repository):
    top = repository(home / "all") if in_repository else home
    for commands in (("make crumbs", "tox -e wheels"), ("make bread", "tox -e tyres")):
        for folder, command in zip(("bakery", "garage"), commands, strict=True):
            memory.import_path(guide(top / folder, command, "setup.md"))
        texts = {record["id"]: record["text"] for record in memory.list(project="*")}
        assert texts.keys() == {"setup", "garage/setup"}
        assert commands[0] in texts["setup"] and commands[1] in texts["garage/setup"]


def test_a_note_that_an_earlier_version_made_global_moves_to_its_project(memory, home):
    path = write(repository(home / "game") / "MEMORY.md", "## User Preferences\n\n- Drive Godot by script\n")
    memory.import_path(path, project="elsewhere")
    [note] = memory.list(project="elsewhere")
    memory.import_records([fact(note["id"], note["text"], source="note", category="preference")])
    memory.import_path(path)
    assert "Godot" not in memory.prefetch("sort this list").text


@pytest.mark.parametrize("label", ["", "Meeting: "])
def test_a_changed_line_stops_being_current_and_may_come_back(memory, home, label):
    for day, other in (("Mondays", "Thursdays"), ("Thursdays", "Mondays"), ("Mondays", "Thursdays")):
        memory.import_path(write(home / "MEMORY.md", f"# Notes\n\n- {label}The team meets on {day}\n"))
        given = memory.prefetch("When does the team meet?").text
        assert day in given and other not in given
    assert memory.import_path(home / "MEMORY.md")["outcomes"] == {"unchanged": 1}


def test_a_deleted_file_takes_only_its_own_notes_out_of_recall(memory, home):
    for name in ("notes/bees.md", "notes/wasps.md", "notes/.hidden/ants.md", "notes2/moths.md"):
        write(home / name, f"The {name} are kept in the orchard.")
    for name in ("notes", "notes/.hidden", "notes2"):
        memory.import_path(home / name)
    (home / "notes/wasps.md").unlink()
    assert memory.import_path(home / "notes")["outcomes"] == {"unchanged": 1, "no longer current": 1}
    assert {hit.id for hit in memory.search("orchard")} == {"bees", "ants", "moths"}


@pytest.mark.parametrize(
    "status",
    [
        "## Status\n\nAccepted\n\nSuperseded by [7](0007.md)",
        "* Status: superseded by 7",
        "**Status:** Superseded by 7",
        "| Date | 2025-01-01 |\n|---|---|\n| **Status** | Superseded by 7 |",
    ],
)
def test_decision_records_become_decisions_and_a_superseded_one_is_marked(memory, home, status):
    write(home / "adr/0003.md", f"# Use RabbitMQ\n\n{status}\n\n## Decision\n\nWe use RabbitMQ for the job queue.\n")
    accepted = (
        "---\nstatus: accepted\n---\n# Job queue\n\n## Context\n\nToo many parts.\n\n## Decision Outcome\n\nPostgres."
    )
    write(home / "adr/0007.md", accepted)
    memory.import_path(home / "adr")
    old, new = memory.show("0003"), memory.show("0007")
    assert (old["status"], old["text"].lower()) == ("superseded", "superseded by 7: we use rabbitmq for the job queue.")
    assert (new["kind"], new["status"], new["details"]["context"]) == ("decision", "accepted", "Too many parts.")


def test_claude_codes_auto_memory_goes_to_its_project(memory, home):
    app, projects = repository(home / "app"), home / ".claude/projects"
    transcripts.write(projects / "p/s1.jsonl", transcripts.claude([("Hello", "Hi")], cwd=str(app)))
    write(projects / "p/memory/small.md", "---\nname: small\nmetadata:\n  type: feedback\n---\n\nKeep commits small.\n")
    write(projects / "lost/memory/MEMORY.md", "- A note of no known project\n")
    memory.import_records(
        [{"kind": "procedure", "id": "small", "text": "As it was read", "source": "note", "project": str(app)}]
    )
    [skipped] = memory.import_path(host="claude")["skipped"]
    assert "lost/memory" in skipped and memory.show("small", project=str(app))["kind"] == "learning"


@pytest.mark.parametrize(("host", "is_given"), [("codex", False), ("claude", True)])
def test_what_a_host_loads_itself_is_not_injected_into_it(memory, home, monkeypatch, capsys, host, is_given):
    chat = Chat(host, home, monkeypatch, capsys)
    chat.folder = repository(home / "bakery")
    memory.import_path(guide(chat.folder, "make crumbs"))
    assert ("crumbs" in chat.start() + chat.ask(RUN)) == is_given
