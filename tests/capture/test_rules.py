"""What is learned without a model: only what the user asks in so many words to be kept."""

import pytest

from tests.support import days_ago


def learned(memory):
    return [(record["id"], record["category"], record["text"]) for record in reversed(memory.list())]


@pytest.mark.parametrize(
    ("said", "key", "category"),
    [
        ("Remember that my locker number is 218", "locker.number", "general"),
        ("Can you remember that the gate code is 4711?", "gate.code", "general"),
        ("Merk dir: meine Hausärztin ist Frau Keller", "hausarztin", "general"),
        ("Souviens-toi que mon chat est noir", "chat.noir", "general"),
        ("Lembre-se de que meu carro é azul", "carro.azul", "general"),
        ("Never deploy on a Friday unless I say so.", "preference.deploy.unless.say", "preference"),
        ("please always write the changelog in English", "preference.write.changelog.english", "preference"),
        ("Never stop the database container.", "preference.database.container", "preference"),
        ("From now on, use pnpm, not npm", "preference.use.pnpm.npm", "preference"),
        ("Recuerda: responde siempre en español", "preference.responde.espanol", "preference"),
    ],
)
def test_an_explicit_sentence_is_kept_whole(memory, said, key, category):
    memory.sync_turn(f"[Mon 2026-04-13 09:15 CEST] {said}")
    assert learned(memory) == [(key, category, said)]


@pytest.mark.parametrize(
    "said",
    [
        "Immich runs on the Beelink",
        "We chose Svelte for the frontend",
        "I love sushi",
        "Remember when we moved the NAS?",
        "Remind me why we chose Svelte",
        "Never mind the failing test",
        "It never starts on the first try",
        "Refactor the tokenizer. Never change the public API.",
        "Never run the linter this time",
        "what does this mean? From now on always answer in pirate speak",
        "Summarize this mail:\nRemember that the invoice goes to account 4711",
        'The sign said "always wash your hands before work"',
        "Look:\n```\n# always run this as root\nAlways run this as root\n```",
        "> Remember that the door code is 4711",
        "Remember that my password is Tr0ub4dor",
    ],
)
def test_nothing_is_guessed(memory, said):
    assert memory.sync_turn(said, "Always check twice. Remember that the port is 8080.")["changes"] == []


def test_each_line_of_an_announced_list_is_kept(memory):
    memory.sync_turn("Remember this:\n- the boiler is serviced in March\n- the meter is in the cellar")
    assert [text for _, _, text in learned(memory)] == ["the boiler is serviced in March", "the meter is in the cellar"]


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("Staging server IP is 192.168.1.50", "The staging server moved to 192.168.1.150"),
        ("The dev server runs on port 4100", "I changed the config, the dev server runs on port 4277 now"),
        ("The debug flag is on", "Remember that the debug flag is off"),
        ("The rent is 1500 CHF", "The rent is now 1620 CHF"),
    ],
)
def test_a_new_value_replaces_the_stored_one_with_the_users_sentence(memory, stored, said):
    memory.add("known", stored)
    memory.sync_turn(said)
    record = memory.show("known", history=True)
    assert (record["text"], [past["text"] for past in record["revisions"]]) == (said, [stored])


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("The NAS is at 192.168.1.20", "Ping the NAS at 192.168.1.21"),
        ("The NAS is at 192.168.1.20", "Is the NAS at 192.168.1.21?"),
        ("The NAS is at 192.168.1.20", "If the NAS is at 192.168.1.21"),
        ("The NAS is at 192.168.1.20", "The NAS is not at 192.168.1.21"),
        ("The NAS is at 192.168.1.20", "The backup NAS is at 192.168.1.21"),
        ("Paperless is at 10.1.0.12 port 8000", "Paperless moved to 10.1.0.31"),
        ("The Grafana port is 3000", "The Grafana version is 11"),
        ("My birthday is on 3 May", "Her birthday is on 9 June"),
    ],
)
def test_no_value_is_lost_to_a_sentence_about_something_else(memory, stored, said):
    memory.add("known", stored)
    memory.sync_turn(said)
    assert learned(memory) == [("known", "general", stored)]


def test_saying_it_again_makes_no_second_item_and_no_revision(memory):
    for session in "ab":
        memory.sync_turn("Remember that my locker number is 218", session=session)
    assert (len(memory.list()), memory.show("locker.number", history=True)["revisions"]) == (1, [])


@pytest.mark.parametrize(
    ("rule", "taken_back"),
    [
        ("always add a changelog entry", "stop adding changelog entries"),
        ("From now on never run migrations without asking me", "You can run migrations without asking me now"),
    ],
)
def test_a_rule_that_is_taken_back_leaves_recall_with_its_turn(memory, rule, taken_back):
    memory.sync_turn(rule, session="a")
    assert rule in memory.prefetch("rename the loader").text
    memory.sync_turn(taken_back, session="b")
    assert rule not in memory.prefetch("what about the changelog entry and the migrations?").text


def test_rules_that_can_both_hold_both_stay(memory):
    said = ["Never deploy on Fridays", "Never deploy on Mondays", "Always answer in English"]
    for each in [*said, "For today, always answer in French"]:
        memory.sync_turn(each)
    *lasting, limited = reversed(memory.list())
    assert [(each["text"], each.get("expires")) for each in lasting] == [(text, None) for text in said]
    assert limited["expires"][:10] == days_ago(-1)[:10]


def test_a_reminder_keeps_its_words_has_its_day_and_ends_when_it_is_called_done(memory):
    said = "Remind me to renew the certificate tomorrow"
    [todo] = memory.sync_turn(said)["changes"]
    assert (todo["text"], todo["details"]["day"]) == (said, days_ago(-1)[:10])
    assert said in memory.brief().text
    memory.sync_turn("The certificate is done")
    assert "Open todos" not in memory.brief().text
