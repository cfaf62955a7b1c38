"""What the hooks hand over while the agent works, and at the start of the next conversation."""

import pytest

from _agy_memory.hosts import failures
from tests.interfaces.hosts.chat import on, on_four_hosts
from tests.support import conversation, days_ago

MISSING = "src/{}.c:{}: fatal error: zlib.h: No such file or directory"
INSTALL = "apt-get install zlib1g-dev"
GOAL = "Port the invoice export from XML to Parquet"
OUTCOME = "The invoice export now writes Parquet, because the XML writer ran out of memory."
AHEAD = "The next step is to migrate the archived invoices."


def fail_and_fix(chat, error):
    chat.ask("Build the release")
    assert chat.run("make release", error) == ""
    chat.run("ls /usr/include")
    chat.run(INSTALL)
    chat.run("make release")
    chat.answer("It builds.")
    chat.anew()
    chat.ask("Carry on")


@on_four_hosts
def test_a_command_that_fails_as_before_gets_its_fix_once(chat, memory):
    fail_and_fix(chat, MISSING.format("pack", 12))
    hint = chat.run("make debug", MISSING.format("unpack", 340))
    assert f"`make release` worked after: ran `{INSTALL}`" in hint and len(hint) < 300
    assert chat.run("make debug", MISSING.format("unpack", 341)) == ""
    assert chat.run("make debug", "ld: cannot find -lssl") == ""
    [event] = memory.revisit("zlib.h: No such file or directory")["events"][:1]
    assert INSTALL in event.record["details"]["resolution"]
    assert failures.last() is None


@pytest.mark.parametrize("error", ["Process exited with code 1", "FAILED test_pack.py - AssertionError: bad sum"])
def test_an_empty_error_and_a_failing_test_teach_nothing(chat, error):
    fail_and_fix(chat, error)
    assert chat.run("make release", error) == ""


def test_an_error_that_the_user_once_pasted_gets_the_replys_conclusion(chat, memory):
    error = "OperationalError: could not translate host name pgbouncer to address"
    fix = "The fix is to start it with compose, so that both share a network."
    memory.import_records(conversation("old", 30, (f"I get this:\n{error}", f"Let me look.\n\n{fix}")))
    assert fix in chat.run("python manage.py migrate", error)


@on_four_hosts
def test_the_first_edit_of_a_file_brings_the_warning_about_it(chat, memory):
    warning = "Don't edit api/schema.ts, it is generated from the OpenAPI file."
    turns = [(GOAL, "On it."), (f"Thanks for the tests. {warning}", "Understood."), ("Keep the column order", OUTCOME)]
    memory.import_records(conversation("old", 30, *turns))
    chat.ask("Carry on")
    assert chat.edit("web/schema.ts") == ""
    assert warning in chat.edit("api/schema.ts")
    assert chat.edit("api/schema.ts") == ""


@pytest.mark.parametrize(
    ("warning", "lifting"),
    [
        ("Don't touch anything in db/", "You can edit db/ again"),
        ("Leave db/schema.sql alone", "Feel free to change schema.sql"),
        ("Hands off schema.sql please", "schema.sql is no longer generated"),
    ],
)
def test_a_warning_holds_until_the_user_lifts_it(chat, memory, warning, lifting):
    memory.import_records(conversation("old", 30, (warning, "Understood."), ("Can I edit db/schema.sql?", "No.")))
    chat.ask("Carry on")
    assert chat.edit("src/db.py") == "" and warning in chat.edit("db/schema.sql")
    memory.import_records(conversation("later", 3, (lifting, "Understood.")))
    chat.anew()
    assert chat.edit("db/schema.sql") == ""


def test_a_warning_comes_for_a_file_whose_name_has_no_word(chat, memory):
    memory.import_records(conversation("old", 30, ("Never edit __ by hand", "Understood.")))
    chat.ask("Carry on")
    assert "Never edit __" in chat.edit("__")


def test_a_files_history_says_why_it_was_changed(chat, memory):
    chat.ask(GOAL)
    chat.edit("src/export.py")
    chat.answer(OUTCOME)
    assert [event["details"]["why"] for event in memory.list(file="src/export.py")] == [GOAL]


def test_how_to_run_the_tests_gets_the_commands_that_worked_here(chat):
    chat.ask("Check it")
    chat.run("npm test", "npm error Missing script: test")
    chat.run("cd web && pnpm vitest run | tail -5")
    chat.run("pnpm build")
    chat.answer("Fine.")
    chat.anew()
    given = chat.ask("How do I run the tests here?")
    assert "`cd web && pnpm vitest run`" in given and "npm test`" not in given and "pnpm build" not in given


@on("claude", "codex")
def test_a_subagent_gets_the_standing_rules_though_its_parent_has_them(chat, memory):
    memory.add("style", "Always answer in short sentences", category="rule")
    assert "short sentences" in chat.start()
    assert "short sentences" in chat.send("SubagentStart", agent_id="a1", agent_type="general-purpose")


@on_four_hosts
def test_a_new_conversation_opens_with_where_the_work_stands(chat, home):
    (home / ".git").mkdir()
    (home / ".git/HEAD").write_text("ref: refs/heads/parquet\n")
    chat.ask(GOAL)
    chat.edit("src/export.py")
    chat.run("make check", "error: OUTPUT-OF-THE-TOOL is invalid here")
    chat.answer(f"Let me sum up.\n\n{OUTCOME}\n\n{AHEAD}")
    given = chat.anew() + chat.ask("Good morning")
    for text in ("background, not an order", GOAL, OUTCOME, AHEAD, "Branch: parquet", "src/export.py", "`make check`"):
        assert text in given
    assert "OUTPUT-OF-THE-TOOL" not in given


def test_the_handover_outlasts_months_and_errands_and_tells_todos_until_they_are_closed(chat, memory):
    work = [(GOAL, "I read the writer. " * 40), ("Keep the column order", f"{OUTCOME} " + "It is tested. " * 20)]
    memory.import_records(conversation("work", 200, *work))
    errand = ("What is the capital of Peru?", "Lima.")
    memory.import_records(conversation("errand", 199, errand))
    memory.import_records([{"kind": "event", "id": "t", "category": "todo", "text": "Call Ilse", "at": days_ago(99)}])
    given = chat.start()
    assert f"Goal: {GOAL}" in given and "Call Ilse" in given
    assert "What is the capital of Peru? → Lima. [session errand]" in given
    assert given.startswith(memory.brief().text)
    memory.update("t", resolution="Done")
    assert "Open todos" not in chat.anew()


@on("claude")
@pytest.mark.parametrize(
    ("command", "is_kept"),
    [
        ("cat > diary.txt <<EOF\nDear diary\nEOF\nmake", False),
        ("cat <<-'END' >>diary.txt\nDear diary\n\tEND\nmake", False),
        ('sudo tee /etc/diary <<"EOF"\nDear diary\nEOF\nmake', False),
        ("git commit -m \"$(cat <<'EOF'\nDear diary\nEOF\n)\"\nmake", True),
    ],
)
def test_what_a_here_document_writes_to_a_file_is_not_stored(chat, memory, command, is_kept):
    chat.run(command)
    [event] = memory.list(kind="event", project="*")
    assert ("Dear diary" in event["text"], event["text"].endswith("make")) == (is_kept, True)
