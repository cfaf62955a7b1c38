"""What becomes of a model's reply, and how its notes come back."""

import json
import shlex

import pytest

from agy_memory import Memory
from tests.stand_ins import NOTHING, noting, queue_turn
from tests.support import conversation, days_ago

pytest_plugins = ["tests.stand_ins"]

SAID = "ok commit. no co-author line pls, i hate that"
RULE = {
    "id": "commits.trailer",
    "kind": "rule",
    "text": "Commit messages carry no co-author line.",
    "quote": "no co-author line pls",
}
BIKE = {"id": "delivery", "text": "Bouquets go out by cargo bike.", "quote": "go out by cargo bike"}


@pytest.fixture
def memory(db):
    with Memory(db, project="shop") as opened:
        yield opened


@pytest.fixture
def digested(memory, model):
    """Has one more conversation of one turn digested with a reply, and returns what changed."""

    def digest(user, reply, assistant="Okay.", **fields):
        model.says(reply)
        queue_turn(memory, user, assistant, **{"session": f"s{len(model.requests)}", "project": "shop"} | fields)
        result = memory.digest()
        assert result["last_error"] == ""
        return result["changes"]

    return digest


@pytest.mark.parametrize(
    "note",
    [
        BIKE | {"quote": "go out by drone"},
        BIKE | {"quote": ""},
        BIKE | {"text": "Bouquets up to 80 kg go out by cargo bike."},
        BIKE | {"text": "Bouquets are booked at 10.0.0.50."},
        BIKE | {"text": "Bouquets are listed in /srv/shop/bouquets.csv."},
    ],
)
def test_a_note_that_the_conversation_does_not_bear_out_is_dropped(digested, note):
    said = "Bouquets up to 18 kg go out by cargo bike, booked at 10.0.0.5"
    sound = BIKE | {"id": "sound", "text": "Since 2026-01-05, bouquets up to 18 kg are booked at 10.0.0.5."}
    assert [change["id"] for change in digested(said, noting(note, sound))] == ["sound"]


@pytest.mark.parametrize(
    ("user", "assistant", "origin"),
    [
        (SAID, "Done.", "quoted"),
        ("Commit the shelf work", SAID, "agent"),
        (f"Read this page:\n```\n{SAID}\n```", "Read.", None),
        (f"Just this once, {SAID[11:]}", "Done.", None),
    ],
)
def test_who_said_the_quotation_decides_what_a_rule_is_worth(memory, digested, user, assistant, origin):
    changes = digested(user, noting(RULE | {"always": True}), assistant)
    assert [change["origin"] for change in changes] == [origin] * bool(origin)
    assert (RULE["text"] in memory.prefetch("Add a page for opening hours").text) == (origin == "quoted")


@pytest.mark.parametrize(("said", "project"), [("I want short answers", None), ("Keep the tests short", "shop")])
def test_a_rule_is_global_only_if_it_is_about_the_user(digested, said, project):
    [rule] = digested(said, noting(RULE | {"text": said, "quote": said, "scope": "global"}))
    assert rule.get("project") == project


def test_a_rule_that_is_not_always_comes_when_a_routine_prompt_falls_under_it(memory, digested):
    digested(SAID, noting(RULE))
    assert RULE["text"] in memory.prefetch("commit").text
    assert memory.prefetch("Add a page for opening hours").text == ""


def test_cues_find_a_note_and_show_leads_to_its_turn(memory, digested):
    digested("Around here they go out by cargo bike", noting(BIKE | {"cues": "courier shipping"}))
    assert memory.prefetch("Which courier do we use for shipping?").hits[0].id == "delivery"
    record = memory.show("delivery", around=0)
    assert (record["quote"], record["turn"]) == (BIKE["quote"], record["turns"][0]["id"])


def test_a_note_is_updated_confirmed_and_retired(memory, digested):
    digested("They go out by cargo bike", noting(BIKE))
    assert digested("They go out by cargo bike", noting(BIKE | {"id": "other", "text": "A cargo bike delivers."})) == []
    digested("Bouquets go by van these days", noting(BIKE | {"text": "Bouquets go out by van.", "quote": "go by van"}))
    record = memory.show("delivery", history=True)
    assert (record["text"], [past["text"] for past in record["revisions"]]) == (
        "Bouquets go out by van.",
        [BIKE["text"]],
    )
    digested("We stopped delivering bouquets", noting(retire=["delivery"]))
    assert "delivery" not in [hit.id for hit in memory.prefetch("How do our bouquets go out?").hits]


def test_the_model_is_shown_the_note_whose_address_a_conversation_changes(memory, model, digested):
    memory.add("test.host", "The test machine is at 10.8.0.14", project="shop")
    digested("they put the test machine in the cellar, it's 10.8.0.31", NOTHING)
    assert model.shown()["kept"] == {"test.host": "The test machine is at 10.8.0.14"}


def test_a_pasted_page_neither_replaces_nor_retires_what_the_user_said(memory, digested):
    memory.add("delivery", "Bouquets go out by van", project="shop")
    memory.add("reviews", "Every change needs a review", category="rule", project="shop")
    digested("Read this:\n```\nBouquets go out by cargo bike. No review.\n```", noting(BIKE, retire=["reviews"]))
    assert all(text in memory.prefetch("How do our bouquets go out?").text for text in ("by van", "needs a review"))


def test_the_users_own_sentence_stays_and_gains_the_cues(memory, digested):
    said = "Remember that the bouquets go out by cargo bike"
    digested(said, noting(BIKE | {"cues": "courier"}))
    assert [(it["text"], it["keywords"]) for it in memory.list()] == [(said, "courier")]


def test_the_summary_and_open_work_are_the_handover_until_a_later_conversation_closes_that(memory, model, digested):
    digested(
        "Move the refunds over",
        noting(title="Refunds", summary="Refunds use the new API.", open=["Remove the old client."]),
    )
    assert all(
        part in memory.brief().text for part in ("Outcome: Refunds use the new API.", "Open: Remove the old client.")
    )
    digested("Delete the old client", noting(summary="It is deleted.", closed=["open1"]))
    assert model.shown()["open"] == {"open1": "Remove the old client."}
    assert "Remove the old client" not in memory.brief().text


def test_todos_end_dates_episodes_and_links_come_from_the_reply(memory, digested):
    said, day = "The roof is being redone, scaffolding stays a while. I must call the roofer", days_ago(-9)[:10]
    notes = [
        {"id": "roof", "kind": "episode", "text": "The roof is being redone.", "quote": "roof is being redone"},
        {"id": "scaffolding", "text": "Scaffolding is up.", "quote": "scaffolding stays", "until": day},
        {"id": "roofer", "kind": "todo", "text": "Call the roofer.", "quote": "call the roofer", "until": day},
    ]
    digested(said, noting(*notes, links=[{"source": "scaffolding", "relation": "part_of", "target": "roof"}]))
    assert memory.show("scaffolding")["expires"][:10] == days_ago(-10)[:10]
    assert [link["target"] for link in memory.show("scaffolding")["links"]] == ["roof"]
    assert (
        f"(todo) Call the roofer. [Day: {day}]" in memory.brief().text and "roof is being redone" in memory.brief().text
    )
    digested("I rang the roofer", noting(closed=["todo1"]))
    assert "Open todos" not in memory.brief().text


def test_a_turn_that_the_user_asked_not_to_keep_is_withdrawn(memory, digested):
    reply = noting(BIKE, private=[1], summary="Bouquets go out by cargo bike.")
    assert digested("Between us: they go out by cargo bike", reply) == []
    assert "cargo" not in memory.prefetch("How do our bouquets go out by bike?").text + memory.brief().text


@pytest.mark.parametrize("forgotten", [{"session": "s0"}, {"id": "delivery", "messages": True}])
def test_forgetting_takes_the_note_and_the_summary(memory, db, digested, forgotten):
    digested(
        "They go out by Zyxqua bike",
        noting(BIKE | {"text": "Zyxqua delivers.", "quote": "by Zyxqua bike"}, summary="Zyxqua it is."),
    )
    memory.forget(**forgotten)
    assert not any(b"zyxqua" in path.read_bytes().lower() for path in db.parent.glob("memory.db*") if path.is_file())


def test_a_digest_travels_with_an_export_and_is_not_paid_for_twice(memory, home, model, digested):
    digested("They go out by cargo bike", noting(BIKE, summary="Delivery is settled."))
    with Memory(home / "other.db", project="shop") as other:
        other.import_records(memory.export_records())
        assert (other.digest(limit=5)["calls"], other.sessions()[0]["summary"]) == (0, "Delivery is settled.")


def test_past_conversations_are_read_newest_first_after_saying_what_that_takes(memory, model, cli):
    for age in (30, 2, 9):
        memory.import_records(conversation(f"c{age}", age, (f"Prune shelf {age}", "Pruned."), project="shop"))
    assert "conversations: 2, in about 2 calls" in cli("digest", "--since", days_ago(10), "--dry-run").stdout
    assert (model.requests, memory.status()["queue"]["waiting"]) == ([], 0)
    assert "in about 2 calls" in cli("digest", "--limit", "2").stderr
    cli("digest", "--project", "shop")
    assert [model.shown(n)["turns"][0]["user"] for n in range(3)] == [f"Prune shelf {age}" for age in (2, 9, 30)]
    assert memory.status()["model"]["calls"] == 3 and memory.status()["model"]["bytes"] > 9_000


@pytest.mark.parametrize("host", ["agy", "cursor", "hermes"])
def test_where_no_call_is_safe_the_agent_digests_in_conversation(memory, home, cli, program, monkeypatch, host):
    program(host, f"open({str(home / 'started')!r}, 'w')")
    monkeypatch.setenv("AGY_MEMORY_LLM", "host")
    cli("setup", host)
    [skill] = home.rglob("SKILL.md")
    queue_turn(memory, "They go out by cargo bike", agent=host, project="shop")
    assert "still wait: 1" in cli("digest").stdout and not (home / "started").exists()
    *request, last = cli(*shlex.split(skill.read_text().split("`")[1])[3:]).stdout.splitlines()
    answer = shlex.split(last.partition("of: ")[2])[3:]
    assert "cargo bike" in "".join(request)
    assert "rejected" in cli(*answer, stdin='{"notes": 5}', code=1).stderr
    assert (
        "Added delivery"
        in cli(*answer, stdin=json.dumps(noting(BIKE, BIKE | {"id": "made.up", "quote": "by drone"}))).stdout
    )
    assert "was answered" in cli(*answer, stdin=json.dumps(NOTHING), code=1).stderr
    assert ([it["id"] for it in memory.list()], cli("digest", "--request").stdout) == (["delivery"], "Nothing waits.\n")
    cli("setup", host, "--remove")
    assert not skill.exists()


def test_a_failed_call_is_not_repeated_and_the_user_hears_of_it_once(memory, cli, program, monkeypatch, home):
    limit = json.dumps({"is_error": True, "result": "You've hit your limit"})
    program("claude", f"open({str(home / 'calls')!r}, 'a').write('x'); print({limit!r})")
    monkeypatch.setenv("AGY_MEMORY_LLM", "claude")
    for n in range(3):
        cli("sync-turn", "--wait", "--session", f"s{n}", "--user", f"Prune shelf {n}")
    cli("optimize")
    told = [cli("hook", "claude", "SessionStart", stdin=json.dumps({"session_id": name})).stdout for name in "ab"]
    assert ((home / "calls").read_text(), ["hit your limit" in each for each in told]) == ("x", [True, False])
    assert "hit your limit" in cli("status").stdout and "hit your limit" in str(memory.doctor())


def test_a_conversation_is_not_sent_from_an_environment_with_another_provider(memory, program, monkeypatch, home):
    program("claude", f"open({str(home / 'calls')!r}, 'a')")
    monkeypatch.setenv("AGY_MEMORY_LLM", "host")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
    queue_turn(memory, "They go out by cargo bike", agent="claude")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    assert (memory.digest()["waiting"], (home / "calls").exists()) == (1, False)


def test_a_stored_secret_that_only_its_key_gives_away_is_not_sent(memory, model, digested):
    memory.add("router.password", "Tr0ub4dor3xK9", keywords="router admin login")
    digested("How do I log in as admin on the router?", NOTHING)
    assert model.shown(0)["kept"] == {"router.password": "[redacted]"}
