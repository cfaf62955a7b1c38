"""Forget takes all of a thing and no more, secrets stay out, and nothing is recorded while memory is off."""

import json
import random
import time

import pytest

from _agy_memory.llm import providers
from _agy_memory.store import write
from _agy_memory.store.gate import THE_USER
from agy_memory import AgyMemoryError
from tests import transcripts
from tests.interfaces.hosts.chat import Chat, said
from tests.support import days_ago, fact, mcp_call, message
from tests.upkeep.support import is_sound
from tests.upkeep.test_forget import traces

LOCKER = "Remember that my locker number is 4821"


@pytest.fixture
def chat(home, monkeypatch, capsys):
    return Chat("claude", home, monkeypatch, capsys)


def turn(chat, prompt, reply="Okay."):
    given = chat.ask(prompt)
    chat.answer(reply)
    return given


def imported(memory, home, turns, session="old", start=transcripts.START, **more):
    entries = transcripts.claude(turns, start, session, str(home))
    return memory.import_path(transcripts.write(home / f"{session}.jsonl", entries), **more)["outcomes"]


@pytest.mark.parametrize("seed", range(8))
def test_a_planted_value_goes_whole_and_no_other_turn_does(seed, chat, memory, home, db):
    chance = random.Random(seed)
    subject = chance.choice(["quokka vault", "wombat gateway", "numbat relay"])
    value = chance.choice([f"10.{seed}.7.{chance.randrange(99)}", f"7{chance.randrange(100, 999)}", f"QX-{seed}4471"])
    told = [
        f"The {subject} is at {value}",
        f"Try {value} for the {subject} once more",
        f"I reached the {subject}: {value} answers",
    ]
    kept = []

    def unrelated():
        kept.append(f"Plan the {chance.choice(['billing', 'garden', subject])} work, part {len(kept)}")
        return kept[-1]

    def by_hook(prompt, reply):
        turn(chat, prompt, reply)

    def by_call(prompt, reply):
        memory.sync_turn(prompt, reply, session="gateway")

    def by_transcript(prompt, reply):
        imported(memory, home, [(prompt, reply)], f"t{chance.random()}", transcripts.START + chance.randrange(10**6))

    def by_record(prompt, reply):
        name = str(chance.random())
        memory.import_records([message(f"{name}a", prompt, name), message(f"{name}b", reply, name, "assistant")])

    memory.add("planted", told[0])
    for way in chance.sample([by_hook, by_call, by_transcript, by_record], 4):
        way(unrelated(), "Done.")
        way(chance.choice(told[1:]), "Noted, dingox.")
        way(f"Where is the {subject}?", f"It is {value}.")
        way(unrelated(), "Done.")
    chat.ask(unrelated())
    chat.run(f"probe --name '{subject}' {value}")
    chat.run("make check", f"The {subject} at {value} does not answer")
    chat.run("make docs")
    chat.answer("Done.")

    plan = memory.forget("planted", messages=True, dry_run=True)
    assert traces(db, value.lower())
    assert memory.forget("planted", messages=True)["forgotten"] == plan["forgotten"]

    assert traces(db, value.lower(), "dingox") == []
    assert set(kept) <= set(said(memory)) and said(memory).count("Done.") == len(kept)
    assert [event["text"] for event in memory.list(kind="event")] == ["Ran make docs"]
    for path in home.glob("t0*.jsonl"):
        path.write_text(path.read_text() + "\n")
        memory.import_path(path)
    assert traces(db, value.lower()) == [] and is_sound(memory)


def test_a_turn_that_only_shares_the_number_stays_and_is_named(memory, cli):
    memory.add("grafana.port", "Grafana runs on port 3000")
    [other, _] = memory.sync_turn("Start React on port 3000, and design billing", "It runs on port 3000")["messages"]
    memory.sync_turn("Which port has Grafana?", "3000.")
    listed = cli("forget", "grafana.port", "--messages", "--dry-run").stdout
    going, staying = listed.split("Would stay")
    assert "Which port has Grafana?" in going and "billing" in staying
    assert other in memory.forget("grafana.port", messages=True)["mentions"]
    assert len(said(memory)) == 2


@pytest.mark.parametrize(
    ("prompt", "stays"),
    [
        ("Add an alert in Grafana for when we exceed 3000 requests", True),
        ("Grafana shows a timeout of 3000 ms", True),
        ("The rails app listens on port 3000. Add a Grafana dashboard for it", True),
        ("Open Grafana. Jenkins is on port 3000", True),
        ("Grafana on 3000 works again", False),
        ("Check that Grafana 3000 answers", False),
        ("Open Grafana. It listens on port 3000", False),
        ("Grafana is up. The dashboard is on port 3000", False),
        ("Grafana is on port 3000 and takes 3000 requests", False),
        ("The rails app listens on port 3000. Grafana also wants 3000", False),
    ],
)
def test_a_number_near_the_subject_may_mean_something_else(memory, prompt, stays):
    memory.add("grafana.port", "Grafana runs on port 3000")
    memory.import_records([message("m", prompt, "s")])
    memory.forget("grafana.port", messages=True)
    assert said(memory) == [prompt] * stays


def test_what_stays_is_not_handed_to_the_agent(chat, memory):
    turn(chat, LOCKER, "Noted: your locker is 4821, as you told me just now in this conversation.")
    assert len(memory.forget(memory.list()[0]["id"])["messages"]) == 2
    given = chat.anew() + chat.ask("What was my locker number?") + memory.prefetch("What is my locker number?").text
    assert " 4821" not in given + memory.brief().text + mcp_call("search_memory", query="locker")[0]
    assert len(memory.search("locker")) == 2


def test_it_comes_back_from_no_older_transcript_and_may_be_said_anew(memory, home):
    memory.add("my.locker", "My locker number is 4821")
    memory.forget("my.locker")
    turns = [(LOCKER, "Noted."), ("Which locker is mine?", "4821."), ("Is the locker room open at 1830?", "Yes.")]
    assert imported(memory, home, turns) == {"forgotten": 2, "added": 1}
    assert memory.sync_turn(LOCKER)["changes"]


@pytest.mark.parametrize("command", ["ssh root@10.4.7.21", "curl http://10.4.7.21:8080/x", "HOST=10.4.7.21 make"])
def test_an_address_stays_forgotten_where_nothing_names_its_subject(memory, home, db, command):
    memory.add("vault", "The quokka vault is at 10.4.7.21")
    memory.forget("vault", messages=True)
    turns = [(f"Run {command}", "Done."), ("Is 10.4.7.22 up?", "Yes.")]
    entries = transcripts.claude(turns, cwd=str(home))
    last = {"sessionId": "s1", "cwd": str(home), "timestamp": transcripts.iso(transcripts.START + 610)}
    for each in (command, "ping 10.4.7.22"):
        call = {"type": "tool_use", "id": each[:3], "name": "Bash", "input": {"command": each}}
        result = {"type": "tool_result", "tool_use_id": each[:3], "content": ""}
        for speaker, block in (("assistant", call), ("user", result)):
            entries.append(last | {"type": speaker, "message": {"role": speaker, "content": [block]}})
    memory.import_path(transcripts.write(home / "old.jsonl", entries))
    assert traces(db, "10.4.7.21") == [] and said(memory) == ["Is 10.4.7.22 up?", "Yes."]
    assert [event["text"] for event in memory.list(kind="event", project="*")] == ["Ran ping 10.4.7.22"]

    again = [message("old", command, "older"), fact("safe", "The quokka vault has 10.4.7.21")]
    memory.import_records([*again, fact("printer", "The printer has 10.4.7.21")])
    assert [hit.id for hit in memory.search("10.4.7.21")] == ["printer"]


def test_a_forks_copies_are_stored_once_and_stay_forgotten(chat, memory, home):
    shared = [("How do I rotate the logs?", "Use logrotate.")]
    imported(memory, home, shared, "parent")
    imported(memory, home, [*shared, ("And compress them?", "Add compress.")], "fork")
    assert len(said(memory)) == 4
    memory.forget(session="parent")
    assert imported(memory, home, shared, "second-fork") == {"forgotten": 1}

    turn(chat, "Which disk is full?", "The second.")
    assert imported(memory, home, [("Which disk is full?", "The second.")], "of-live", time.time()) == {"unchanged": 1}


def test_all_that_goes_is_named_and_backups_only_if_there_are_any(memory):
    memory.add_decision("queue", "Picking a queue", "Use Redis")
    memory.outcome("queue", "failure", "Redis loses jobs on a restart")
    answer, _ = mcp_call("forget_memory", id="queue")
    assert "queue.lesson" in answer and "ackup" not in answer


def test_asking_to_forget_withdraws_the_one_item_until_that_is_undone(chat, memory):
    turn(chat, "Remember that my gate code is 7391")
    memory.add("sister.gate", "My sister's gate code is 1188")
    chat.anew()
    assert " 7391" not in turn(chat, "Forget my gate code, please", "I have forgotten 7391.")
    given = memory.prefetch("What is my gate code?").text
    assert " 7391" not in given and "1188" in memory.prefetch("What is my sister's gate code?").text
    assert memory.status()["to_review"] and "I have forgotten 7391." not in said(memory)
    memory.update("gate.code", expires="never")
    assert len(memory.search("7391")) == 3


def test_a_request_that_fits_two_items_withdraws_neither(memory):
    memory.add("front", "The front gate code is 1111")
    memory.add("back", "The back gate code is 2222")
    assert memory.sync_turn("Forget my gate code")["changes"] == []


def test_a_whole_project_goes_only_when_that_is_confirmed(memory, home, cli):
    (folder := home / "acme").mkdir()
    entries = transcripts.claude([("Plan the quokkax launch", "Done.")], cwd=str(folder))
    memory.import_path(transcripts.write(home / "t.jsonl", entries))
    memory.add("port", "The port is 8080", project=str(folder))
    memory.add("other", "Bins go out on Monday")
    cli("forget", "--project", ".", cwd=folder, code=2)
    cli("forget", "--project", ".", "--everything", "--yes", cwd=folder)
    unseen = transcripts.claude([("An older quokkax turn", "Done.")], session="s0", cwd=str(folder))
    memory.import_path(transcripts.write(home / "u.jsonl", unseen))
    assert [record["id"] for record in memory.list(project="*")] == ["other"] and said(memory) == []


def test_a_secret_stays_out_of_the_rest_of_its_conversation(chat, memory, home, db):
    turn(chat, "the redis password is Zq7vK2mXp9Lw")
    memory.add("bins", "Bins go out on Monday")
    memory.forget("bins")
    chat.ask("go ahead")
    chat.run("unlock -kZq7vK2mXp9Lw", "Zq7vK2mXp9Lw was refused")
    chat.run("export API_TOKEN=abc123xyz")
    chat.answer("I tried Zq7vK2mXp9Lw and abc123xyz.")
    memory.sync_turn("my password is Hx4nR8cWt3", session="gateway")
    memory.sync_turn("use it", "I used Hx4nR8cWt3.", session="gateway")
    imported(memory, home, [("my password is Yb5tQ1vLs7", "OK"), ("use it", "I used Yb5tQ1vLs7.")])
    assert traces(db, "zq7vk2", "abc123xyz", "hx4nr8", "yb5tq1") == []
    assert "I tried [redacted] and [redacted]." in said(memory)


def test_notes_and_records_of_history_are_redacted_too(memory, home, db):
    (home / "MEMORY.md").write_text(
        "- NAS login: admin, password=Kettle-771\n\n| User | Password |\n|--|--|\n| bob | Otter992x |\n"
    )
    memory.import_path(home / "MEMORY.md")
    memory.import_records([message("m", "my password is Marmot551")])
    assert traces(db, "kettle-771", "otter992x", "marmot551") == [] and memory.search("NAS login")


def test_doctor_redacts_the_secrets_in_history_and_names_those_that_were_meant(memory, db):
    memory.add("wifi", "The wifi password is Otter992x")
    with memory._store.writing() as store:
        write.put(store, {"kind": "message", "id": "m", "text": "**Password:** Kettle-771"}, THE_USER)

    def findings(**given):
        return {check["state"]: check["message"] for check in memory.doctor(**given) if check["check"] == "secrets"}

    assert findings().keys() == {"fixable", "ok"} and "wifi" in findings()["ok"]
    assert "Kettle" not in json.dumps(findings(fix=True))
    assert traces(db, "kettle-771", "otter992x") == ["otter992x"] and findings().keys() == {"ok"}


def test_nothing_is_recorded_during_a_pause_nor_imported_from_its_time(chat, memory, home, cli):
    assert "paused everywhere until" in cli("pause", "--for", "2h").stdout and "paused" in cli("status").stdout
    during = time.time() + 1
    chat.ask(LOCKER)
    chat.run("make")
    chat.answer("Noted.")
    memory.sync_turn(LOCKER)
    assert mcp_call("store_memory", id="a", fact="The sky is blue")[1]
    time.sleep(1.1)
    assert cli("resume").stdout == "Recording is on\n"
    assert imported(memory, home, [(LOCKER, "Noted.")], start=int(during)) == {"paused": 1}
    assert [record["kind"] for record in memory.export_records()] == ["pause"]
    turn(chat, "Hello again")
    assert said(memory) == ["Hello again", "Okay."]


def test_a_pause_for_one_project_leaves_the_others_and_ends_by_itself(memory, monkeypatch):
    memory.pause(project="shop", for_="1h")
    assert [bool(memory.sync_turn("Hello", project=name)["messages"]) for name in ("shop", "blog")] == [False, True]
    later = time.time() + 3_700
    monkeypatch.setattr(time, "time", lambda: later)
    assert memory.status()["paused"] == [] and memory.sync_turn("Hello", project="shop")["messages"]
    with pytest.raises(AgyMemoryError, match="over already"):
        memory.pause(for_=days_ago(1))


def test_a_misspelt_pause_is_pointed_out(memory, cli):
    memory.add("deploy.day", "We deploy on Tuesdays", project="webshop")
    assert "Did you mean 'webshop'?" in cli("pause", "--project", "webshpo").stderr
    assert cli("pause", "--project", "webshop").stderr == ""
    with pytest.raises(AgyMemoryError, match="such as 30m"):
        memory.pause(for_="an hour")


def test_a_process_that_is_off_gets_and_leaves_nothing(chat, memory, home, monkeypatch):
    memory.add("style", "Answer briefly", category="rule")
    monkeypatch.setenv("AGY_MEMORY_OFF", "1")
    assert chat.start() + turn(chat, LOCKER) == "" and memory.status()["off"]
    monkeypatch.delenv("AGY_MEMORY_OFF")
    assert imported(memory, home, [(LOCKER, "Noted.")], chat.session, time.time() - 5) == {"paused": 1}
    turn(chat, "Resumed by hand")
    assert said(memory) == ["Resumed by hand", "Okay."]


@pytest.mark.parametrize(
    "words", ["Don't record this conversation", "Let's go off the record for the rest of this chat"]
)
def test_a_conversation_goes_off_the_record_and_back(chat, memory, home, words):
    turn(chat, "Hello")
    assert "Recording stopped" in turn(chat, words)
    turn(chat, LOCKER)
    turn(chat, "We are back on the record", "Fine.")
    assert said(memory) == ["Hello", "Okay.", "We are back on the record", "Fine."]
    assert imported(memory, home, [("Hi", "Hi."), (words, "OK."), (LOCKER, "Noted.")]) == {"added": 1, "paused": 2}


def test_the_legacy_engines_private_server_gets_the_turns_and_doctor_says_so(memory, monkeypatch):
    url = "http://127.0.0.1:9/v1/chat/completions"
    monkeypatch.delenv("AGY_MEMORY_LLM")
    monkeypatch.setenv("AGY_BIN", "/bin/true")
    monkeypatch.setenv("AGY_MEMORY_MODEL", "small")
    for_agy = providers.for_new_turn("", "agy")
    assert json.loads(for_agy) == [["agy", "small", "", ""]]
    monkeypatch.setenv("AGY_MEMORY_INFERENCE_URL", url)
    for packed in (for_agy, providers.for_new_turn("", providers.legacy_default(is_agy_chosen=False))):
        assert providers.for_queued_turn(packed) == [("inference", "small", url, "")]
    assert url in next(check["message"] for check in memory.doctor() if check["check"] == "where turns go")


def test_two_requests_to_forget_in_a_row_are_both_followed(memory):
    for trade, name in (("dentist", "Okafor"), ("plumber", "Lindqvist")):
        memory.sync_turn(f"Remember that my {trade} is {name}", "Noted.", session="a")
    for trade in ("dentist", "plumber"):
        memory.sync_turn(f"Forget what I said about my {trade}", "Done.", session="b")
    assert memory.prefetch("Who are my dentist and my plumber?").text == ""
