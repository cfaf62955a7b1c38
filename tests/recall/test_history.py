"""Messages: their neighbours, speakers and times, and when `prefetch` brings one in."""

from datetime import datetime, timezone

from tests.support import fact, ids, message


def apart(*texts, **fields):
    return [message(f"m{n}", text, session=f"s{n}", **fields) for n, text in enumerate(texts)]


def test_an_answer_is_found_by_its_question(memory):
    chat = ["Which kayak did you choose?", "The green one from Oslo", "Lovely", "See you", "Bye", "Take care"]
    memory.import_records(message(f"m{n}", text) for n, text in enumerate(chat))
    assert set(ids(memory.search("kayak"))[:2]) == {"m0", "m1"}
    assert "m5" not in ids(memory.search("kayak"))


def test_a_name_picks_the_speaker(memory):
    memory.import_records(
        [
            message("ann", "I adopted a greyhound", speaker="Ann"),
            message("bob", "Ann, my greyhound is ill", speaker="Bob", session="s2"),
        ]
    )
    assert ids(memory.search("What about Ann's greyhound?"))[0] == "ann"
    assert ids(memory.search("What about Bob's greyhound?"))[0] == "bob"


def test_the_users_words_lead_unless_the_assistants_are_asked_for(memory):
    memory.import_records(
        [
            message("user", "The Lisbon hotel was noisy"),
            message("assistant", "A Lisbon hotel near Alfama", speaker="assistant", session="s2"),
        ]
    )
    assert ids(memory.search("can you tell me the Lisbon hotel"))[0] == "user"
    assert ids(memory.search("which Lisbon hotel did you recommend?"))[0] == "assistant"


def test_a_date_picks_the_time(memory):
    times = {"may": "2023-05-08T10:00:00Z", "lately": "2026-03-04T10:00:00Z", "other": "2024-01-01T10:00:00Z"}
    memory.import_records(message(key, f"We went hiking, {at[:4]}x", session=key, at=at) for key, at in times.items())
    now = datetime(2026, 3, 11, tzinfo=timezone.utc)
    assert ids(memory.search("hiking in May 2023", now=now))[0] == "may"
    assert ids(memory.search("Wandern letzte Woche", now=now))[0] == "lately"
    assert ids(memory.search("what happened last week?", now=now)) == ["lately"]


def test_prefetch_takes_a_message_only_on_a_strong_match_and_dates_it(memory):
    memory.import_records(apart("The boiler pressure valve was swapped by Kowalski", "I like the garden"))
    text = memory.prefetch("who swapped the boiler pressure valve?").text
    assert text.splitlines() == [
        "[💬 Earlier History - may be out of date]",
        "• user said: The boiler pressure valve was swapped by Kowalski [m0, 2026-03-01]",
    ]
    assert ids(memory.prefetch("how big is the garden?")) == []


def test_knowledge_outranks_history(memory):
    denial = "I have no record of the staging server IP"
    memory.import_records([fact("ip", "Staging server IP is 10.0.0.5"), *apart(denial, speaker="assistant")])
    assert ids(memory.search("staging server IP")) == ["ip", "m0"]
    assert ids(memory.prefetch("staging server IP")) == ["ip"]


def test_an_earlier_prompt_is_no_answer_to_itself(memory):
    memory.import_records([fact("tool", "Pandoc converts the handbook"), *apart("Pandoc hangs on tables")])
    assert ids(memory.prefetch("Pandoc hangs on tables")) == ["tool"]


def test_an_error_that_recurs_brings_the_reply_that_it_got(memory):
    error = "OperationalError: could not translate host name pgbouncer to address"
    fix = "Start it with compose, so that both share a network."
    memory.import_records([message("asked", f"I get {error}"), message("fix", fix, speaker="assistant")])
    assert "fix" in ids(memory.prefetch(f"again: {error}"))
    assert ids(memory.prefetch("translate this letter")) == []


def test_a_replaced_value_does_not_come_back_through_a_message(memory):
    memory.import_records(apart("My dentist appointment is with Okafor at the Linden clinic", "Okafor won the race"))
    memory.add("dentist", "My dentist is Okafor")
    assert "m0" in ids(memory.prefetch("dentist appointment at the Linden clinic"))
    memory.add("dentist", "My dentist is Weber")
    assert "Okafor" not in memory.prefetch("dentist appointment at the Linden clinic").text
    assert {hit.id for hit in memory.search("Okafor") if "outdated" in hit.signals} == {"m0"}
    memory.revert("dentist")
    assert "m0" in ids(memory.prefetch("dentist appointment at the Linden clinic"))


def test_a_message_that_nearly_repeats_a_better_one_comes_later_and_a_denial_does_not(memory):
    said = "The garden shed keeps the ladder, the mower, the hose and the spade dry"
    texts = {"said": said, "echo": f"{said} enough", "denial": said.replace("keeps", "never keeps")}
    memory.import_records(message(key, text, session=key) for key, text in texts.items())
    hits = {hit.id: "echo" in hit.signals for hit in memory.search("ladder in the shed")}
    assert hits == {"said": False, "echo": True, "denial": False} and list(hits)[-1] == "echo"
