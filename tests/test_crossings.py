"""The rules that hold on every interface, where two features meet."""

import json
from pathlib import Path

import pytest

from _agy_memory.store import usage
from agy_memory import Memory
from tests.support import fact, ids, mcp_call
from tests.upkeep.support import ago, episode


@pytest.fixture
def here(home, db, monkeypatch):
    """A memory whose project is the working directory, which the command and the server then share."""
    (home / "app").mkdir()
    monkeypatch.chdir(home / "app")
    with Memory(db) as opened:
        yield opened


def test_revisit_marks_an_event_that_gives_a_replaced_value(memory, cli):
    memory.add("staging.ip", "Staging server IP is 192.168.1.50")
    memory.add_event("error", "Deploy to staging at 192.168.1.50 failed with a timeout")
    assert "former value" not in cli("revisit", "deploy to staging failed").stdout
    memory.add("staging.ip", "Staging server IP is 192.168.1.150")
    assert "gives a former value" in cli("revisit", "deploy to staging failed").stdout
    found = json.loads(mcp_call("search_memory", query="deploy to staging failed", revisit=True)[0])
    assert [event["outdated"] for event in found["events"]] == [True]
    again = cli("add-event", "--type", "error", "--summary", "Deploy to staging failed with a timeout").stdout
    assert "Seen before" in again and "gives a former value" in again


def outdated(memory, query):
    return {hit.text for hit in memory.search(query) if "outdated" in hit.signals}


def test_a_message_is_outdated_by_a_new_choice_but_what_came_of_the_old_one_is_not(memory):
    memory.add_decision("queue.broker", "Which broker", "Use RabbitMQ as the broker")
    memory.sync_turn("", "The broker is RabbitMQ.")
    memory.add_event("error", "The RabbitMQ broker lost jobs")
    memory.add_decision("queue.broker", "Which broker", "Use Kafka as the broker")
    assert outdated(memory, "broker") == {"The broker is RabbitMQ."}


def test_a_message_is_outdated_by_a_lessons_new_figure_and_not_by_its_new_wording(memory):
    memory.add_learning("grafana", "Grafana needs port 3000 open")
    memory.sync_turn("", "Grafana is on port 3000.")
    memory.sync_turn("", "Grafana needs a restart.")
    memory.add_learning("grafana", "Grafana listens on port 3100")
    assert outdated(memory, "grafana") == {"Grafana is on port 3000."}


def test_a_brief_without_room_does_not_claim_that_nothing_is_open(memory):
    memory.add_event("error", "The backup failed. " * 50)
    text = mcp_call("get_context_summary", budget=150)[0]
    assert text.startswith("• (1 more left out")
    assert all(len(memory.brief(budget=budget).text.encode()) <= budget for budget in (1, 20, 150, 400))


def test_links_into_another_project_are_not_shown(here):
    here.add("nas.ip", "The NAS is at 10.0.0.2")
    here.link("beelink", "nas.ip", "mounts")
    for key, project in (("ours.backup", "."), ("theirs.merger", "client")):
        here.add(key, "Something that runs on beelink", project=project)
        here.link(key, "nas.ip", "uses", project=project)
    answers = [here.list(), here.show("nas.ip"), here.show("beelink"), mcp_call("get_memory", id="nas.ip")]
    for answer in map(str, [*answers, mcp_call("search_memory", query="NAS"), mcp_call("list_memories")]):
        assert "ours.backup" in answer and "theirs" not in answer
    assert "theirs" in str(here.show("nas.ip", project="*")) and "theirs" in str(here.list(project="*"))


@pytest.mark.parametrize(
    ("kind", "tool", "arguments"),
    [
        ("fact", "store_memory", {"fact": "API on 9090"}),
        ("learning", "record_learning", {"insight": "API on 9090"}),
        ("episode", "record_episode", {"topic": "t", "title": "API", "narrative": "API on 9090"}),
        ("decision", "record_decision", {"context": "API", "chosen": "API on 9090"}),
        ("event", "record_event", {"type": "general", "summary": "API on 9090"}),
    ],
)
def test_an_agent_that_reuses_a_projects_key_replaces_the_value_that_it_saw(here, kind, tool, arguments):
    here.import_records([{"kind": kind, "id": "api.port", "text": "API on 8080", "project": here._project}])
    assert not mcp_call(tool, id="api.port", **arguments)[1]
    assert [record["text"] for record in here.export_records()] == ["API on 9090"]


def test_a_global_write_says_when_the_projects_value_hides_it(here, cli):
    assert cli("add", "--id", "api.port", "--fact", "The API port is 8080", "--project", ".").stderr == ""
    assert "--project ." in cli("add", "--id", "api.port", "--fact", "The API port is 9090").stderr
    assert [hit.text for hit in here.search("API port")] == ["The API port is 8080"]
    assert ids(here.search("9090", project="")) == ["api.port"]


def traces(memory, word):
    """The database's files that hold a word."""
    return [path.name for path in Path(memory.path).parent.glob("*.db*") if word.encode() in path.read_bytes()]


def decide(memory, choice, lesson):
    memory.add_decision("store", "Where the zebrafish data goes", choice)
    memory.outcome("store", "failure", lesson)


def test_a_forgotten_lesson_leaves_its_decision_on_every_machine(memory, home):
    decide(memory, "files", "wombat locks")
    decide(memory, "a server", "numbat costs")
    before = list(memory.export_records())
    memory.forget("store.lesson")
    memory.import_records(before)
    assert traces(memory, "wombat") == []
    assert [hit.text for hit in memory.revisit("zebrafish data")["warnings"]] == ["a server", "files"]
    with Memory(home / "other.db") as other:
        other.import_records(before)
        other.import_records(memory.export_records())
        assert traces(other, "wombat") == [] and other.show("store", history=True) == memory.show("store", history=True)
    decide(memory, "a bucket", "dingo delays")
    assert [memory.show(f"store.lesson-{n}")["text"] for n in (2, 3)] == ["numbat costs", "dingo delays"]
    memory.forget("store.lesson-3")
    assert traces(memory, "dingo") == []


def test_a_forgotten_decision_takes_its_lessons_unless_they_were_rewritten(memory):
    decide(memory, "files", "wombat locks")
    decide(memory, "a server", "numbat costs")
    memory.update("store.lesson-2", text="Servers cost money")
    memory.forget("store")
    assert (traces(memory, "wombat"), [record["id"] for record in memory.list()]) == ([], ["store.lesson-2"])


def test_an_old_export_does_not_bring_back_the_end_of_a_forgotten_link(memory):
    memory.add("illness", "Diagnosed in May")
    memory.link("illness", "quokkazepam", "treated_with")
    memory.link("illness", "clinic", "treated_at")
    memory.link("dentist", "clinic", "works_at")
    before = list(memory.export_records())
    memory.forget("illness")
    after = list(memory.export_records())
    memory.import_records(before)
    assert (list(memory.export_records()), traces(memory, "quokkazepam")) == (after, [])


def test_an_export_from_before_the_night_does_not_undo_aging(memory):
    memory.import_records([episode("move", 50), fact("guess", "A guess", source="model", at=ago(300))])
    memory.add("vital", "It matters", importance=0.9)
    before = list(memory.export_records())
    memory.optimize()
    after = list(memory.export_records())
    assert sum(old != new for old, new in zip(before, after, strict=True)) == 3
    assert (memory.import_records(before), list(memory.export_records())) == ({"unchanged": 3}, after)


@pytest.mark.parametrize("time", ["at", "updated_at"])
def test_an_imported_inference_does_not_replace_the_users_word(memory, time):
    memory.import_records([fact("allergy", "Allergic to penicillin", at=ago(2))])
    guess = fact("allergy", "Allergic to pollen", source="model", **{time: ago(1)})
    assert memory.import_records([guess]) == {"conflict": 1}
    held = memory.show("allergy")
    assert [held["text"], held["conflicts"][0]["text"]] == ["Allergic to penicillin", "Allergic to pollen"]


def test_after_real_use_an_export_imports_as_it_is(memory, home):
    memory.add("staging.ip", "Staging server IP is 192.168.1.50")
    said = ["Our staging server IP changed to 192.168.1.150", "I prefer tabs over spaces", "My dog is called Rex"]
    for session, text in zip("aab", said, strict=True):
        memory.sync_turn(text, "Noted.", session=session, project="app")
    memory.sync_turn("My dog is called Bello now", "Noted.", session="c")
    decide(memory, "files", "wombat locks")
    decide(memory, "a server", "numbat costs")
    memory.link("staging.ip", "beelink", "hosted_on")
    for key in ("noise", "beelink.noise"):
        memory.add(key, "The beelink is loud")
    memory.add_event("milestone", "Shipped the release", importance=0.9)
    memory.revert("staging.ip")
    assert memory.optimize()["steps"]["merge"]["merged"]
    memory.forget(session="c")
    memory.forget("store.lesson")
    exported = list(memory.export_records())
    with Memory(home / "other.db") as other:
        other.import_records(exported)
        assert list(other.export_records()) == exported
    assert memory.import_records(exported) == {"unchanged": len(exported)}


def test_markdown_is_exported_from_python_and_export_takes_json(memory, cli, home):
    memory.add("nas.ip", "The NAS is at 10.0.0.2")
    written = memory.export_markdown(home / "notes")["written"]
    assert written == len(list((home / "notes").rglob("*.md")))
    again = json.loads(cli("export", "--markdown", "notes", "--json").stdout)
    assert again == {"written": 0, "unchanged": written, "removed": 0, "kept": []}
    assert cli("export", "--json").stdout == cli("export").stdout != ""
    cli("export", "--dot", "--json", code=2)


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("The guest wifi name is Quokka-77", "What is the guest wifi name?", "It is Quokka-77."),
        ("My dog is called Quokka", "What is my dog called?", "Quokka."),
    ],
)
def test_forget_takes_a_reply_that_gave_only_the_value(memory, text, question, answer):
    memory.add("it", text)
    memory.sync_turn(question, answer, session="s")
    memory.sync_turn(question, "I cannot say.", session="t")
    memory.forget("it", messages=True)
    assert traces(memory, "Quokka") == []
    assert "I cannot say." in [record["text"] for record in memory.list(session="t")]


def test_a_conversation_is_forgotten_before_its_first_turn_has_ended(memory, cli):
    memory.add("nas.ip", "The NAS is at 10.0.0.2")
    cli("hook", "claude", "UserPromptSubmit", stdin=json.dumps({"session_id": "s", "prompt": "Read the numbat report"}))
    assert traces(memory, "numbat")
    memory.forget(session="s")
    assert traces(memory, "numbat") == []


def test_what_is_written_together_is_associated(memory):
    def associated():
        with memory._store.reading() as store:
            keys = dict(store.all("SELECT n, id FROM items"))
            return {frozenset((keys[n], keys[other])) for n in keys for other in usage.associates(store, n, ago(0))}

    memory.import_records([fact("old", "From last year", at=ago(400))])
    memory.add("media", "Jellyfin listens on port 8096")
    memory.add("theirs", "Another agent's note", agent="other")
    memory.add("proxy", "Caddy listens on port 443")
    changes = memory.sync_turn("Remember that my dog is called Rex. Always use tabs.", "Noted.", session="s")["changes"]
    assert len(changes) == 2
    assert associated() == {frozenset(("media", "proxy")), frozenset(change["id"] for change in changes)}


def test_the_working_buffer_has_the_values_of_when_it_is_handed_back(memory, cli):
    def hook(event, **fields):
        return cli("hook", "claude", event, stdin=json.dumps({"session_id": "s", **fields})).stdout

    memory.add("staging.ip", "Staging IP is 10.0.0.5", session="s")
    hook("PreCompact")
    memory.add("staging.ip", "Staging IP is 10.0.0.6", session="s")
    given = hook("SessionStart", source="compact")
    assert "10.0.0.6" in given and "10.0.0.5" not in given
