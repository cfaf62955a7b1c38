import pytest

from _agy_memory.capture.rules.events import events_in


def found(user, assistant=""):
    return [(event.type, event.text, event.resolution) for event in events_in(user, assistant)]


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("error", "The backup failed with exit code 23."),
        ("error", "I'm getting a certificate error on the proxy."),
        ("error", "Der Export ist gestern fehlgeschlagen."),
        ("fix", "I’ve fixed the race in the scheduler."),
        ("fix", "The solution was to raise the limit."),
        ("fix", "Ich habe den Fehler im Parser behoben."),
        ("decision", "We decided to keep Postgres, not MySQL."),
        ("decision", "Let's go with Caddy."),
        ("decision", "Wir haben uns für Caddy entschieden."),
        ("milestone", "Released v2.1.0 to the customers."),
        ("milestone", "The mail migration is complete."),
        ("milestone", "Die App wurde heute veröffentlicht."),
    ],
)
def test_a_sentence_becomes_an_event_of_its_type(kind, sentence):
    assert found(f"Hello.\n- **{sentence}** Thanks.") == [(kind, sentence, "")]


@pytest.mark.parametrize(
    "text",
    [
        "Have we decided on a database?",
        "I haven't fixed it yet.",
        "If the job fails with a timeout, retry.",
        "Once the migration is complete, delete the old disk.",
        "Use a fixed width for the column.",
        "Fixed costs are lower in winter.",
        "Fix the failing test.",
        "Python 3 was released in 2008.",
        "Wir haben uns noch nicht entschieden.",
        "> We decided to sell.",
        "```\n# we decided to cache this\n```",
    ],
)
def test_questions_plans_denials_quotations_and_code_are_none(text):
    assert found(text) == found("Hello", text) == []


def test_a_pasted_error_gets_the_fix_of_its_turn():
    pasted = "Help:\n```\nTraceback (most recent call last):\nKeyError: 'port'\n```"
    assert found(pasted, "I see. I fixed it by adding a default.") == [
        ("error", "KeyError: 'port'", "I fixed it by adding a default.")
    ]
    assert found("What can go wrong?", pasted) == []


def test_a_fix_does_not_resolve_an_error_that_follows_it():
    assert [kind for kind, _, _ in found("I fixed the path.", "The build failed with a new message.")] == [
        "fix",
        "error",
    ]
