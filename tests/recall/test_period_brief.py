"""`brief --since` tells what a period held, and is silent where there is too little."""

import shlex

import pytest

from tests.support import conversation, days_ago, mcp_call

DISK = "OSError: No space left on device"


def action(session, age, text, **details):
    fields = {"kind": "event", "category": "action", "source": "log", "id": f"action.{session}.{age}.{len(text)}"}
    return fields | {"session": session, "at": days_ago(age), "text": text, "details": details}


def failure(session, age, error=DISK, command="make backup", **details):
    return action(session, age, f"Ran {command}, which failed: {error}", outcome="failure", **details)


def edit(session, age, path):
    return action(session, age, f"Edited {path}", outcome="success", files=[path])


def section(memory, title, days=7, **options):
    parts = memory.brief(since=days_ago(days), **options).text.split("\n\n")
    return next((part.splitlines()[1:] for part in parts if part.startswith(f"[📋 {title}")), [])


def test_it_tells_what_came_of_each_goal_in_order_and_what_is_open(memory):
    cause = "The upload failed because the proxy cut bodies at one megabyte."
    aside = ("Now rename the changelog file", "I renamed the changelog, and every link to it points to its new name.")
    memory.import_records(conversation("old", 20, ("Write the parser", "The parser is implemented and reads it all.")))
    memory.import_records(conversation("a", 5, ("Why does the upload fail?", cause), aside))
    memory.import_records(conversation("b", 2, ("Add a sitemap", "I added the sitemap, which lists every page.")))
    memory.add_event("todo", "Renew the certificate")
    memory.add_decision("proxy", "Which proxy?", "Caddy")
    memory.outcome("proxy", "success")
    first, second = section(memory, "Worked on")
    assert f"Why does the upload fail? → {cause} [session a]" in first and "sitemap" in second
    assert "Caddy" in section(memory, "Concluded")[0] and "certificate" in section(memory, "Open todos")[0]
    assert "2 conversations" in mcp_call("get_context_summary", since=days_ago(7))[0]


def test_an_error_comes_back_only_over_several_conversations(memory):
    memory.import_records([failure("a", 3 + n / 10) for n in range(5)])
    memory.import_records([failure(name, 2, "AssertionError: wrong total", "pytest") for name in "xyz"])
    assert section(memory, "Errors") == []
    memory.import_records([failure("b", 1, resolution="ran `docker system prune`")])
    [line] = section(memory, "Errors that keep")
    assert f"{DISK} (6 times; last fix: ran `docker system prune`)" in line
    assert section(memory, "Errors", days=0.5) == []


def test_an_error_is_sudden_only_against_a_quieter_past(memory):
    refused = "Error: connection refused by the registry"
    memory.import_records([failure(f"s{age}", age) for age in range(1, 30, 2)])
    memory.import_records([failure(f"t{age}", age, refused) for age in (1, 2, 25)])
    memory.import_records(conversation("pasted", 3, (f"I get this:\n{refused}", "The registry is down.")))
    [sudden], [steady] = section(memory, "Errors that are suddenly"), section(memory, "Errors that keep")
    assert f"{refused} (3 times, and 1 before)" in sudden and DISK in steady


def test_the_command_beside_a_repeated_correction_makes_it_a_rule(memory, cli):
    said = "No, don't use npm's $HOME cache."
    memory.import_records(conversation("a", 30, (said, "OK")))
    memory.import_records(conversation("b", 9, (said, "OK")))
    assert section(memory, "Corrections") == []
    quoted, command = section(memory, "Corrections", days=10)
    assert "2 conversations" in quoted
    cli(*shlex.split(command)[1:])
    assert "(rule) Don't use npm's $HOME cache" in memory.prefetch("Install the packages").text
    assert section(memory, "Corrections", days=10) == []


def test_files_count_when_several_conversations_changed_them(memory):
    memory.import_records([edit(name, n + 1, "/shop/src/cart.py") for n, name in enumerate("aab")])
    memory.import_records([edit("c", n + 1, "/shop/src/draft.py") for n in range(5)])
    memory.import_records([edit(name, 9, "/shop/src/old.py") for name in "def"])
    assert section(memory, "Files") == ["• /shop/src/cart.py (3 edits in 2 conversations)"]


def test_it_keeps_to_its_project_and_its_budget(memory):
    for n in range(30):
        turn = (f"Fix the import of format {n}", f"The import of format {n} is fixed by a new parser.")
        memory.import_records(conversation(f"s{n}", 1 + n / 10, turn, project="shop"))
    assert memory.brief(since="last month", project="blog").text == ""
    text = memory.brief(since=days_ago(7), project="shop", budget=800).text
    assert len(text.encode()) <= 800 and "30 conversations" in text and "more left out" in text


@pytest.mark.parametrize("words", [["--since", "whenever"], ["--since", "yesterday", "--session", "s"]])
def test_wrong_usage_is_named(cli, words):
    assert cli("brief", *words, code=2).stderr.count("\n") == 1


def test_a_conversation_of_which_nothing_may_be_shown_has_no_line(memory):
    memory.sync_turn("Remember that my gate code is 7391", "Noted.", session="s1")
    memory.forget("gate.code")
    memory.sync_turn("Don't remember this: I am looking for a new job", "Okay.", session="s2")
    assert memory.brief(since="yesterday").text == ""
