"""What is handed over holds in this checkout. The repositories are real git's."""

import json
import subprocess
import time

import pytest

from agy_memory import Memory

ASKED = "Which port does the dev server run on?"


@pytest.fixture
def repo(home):
    (home / "kiosk/src").mkdir(parents=True)
    return home / "kiosk"


@pytest.fixture
def git(repo):
    def run(*lines):
        for line in lines:
            words = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *line.split()]
            subprocess.run(words, cwd=repo, check=True, capture_output=True)

    for n in range(40):  # a tree that is large enough to be packed as a delta
        (repo / f"src/part{n}.py").write_text(f"part = {n}\n")
    run("init -b main", "add -A", "commit -m start")
    return run


@pytest.fixture
def hook(cli, repo):
    def call(event, session, **fields):
        printed = cli(
            "hook", "claude", event, stdin=json.dumps({"session_id": session, "cwd": str(repo), **fields})
        ).stdout
        return json.loads(printed).get("hookSpecificOutput", {}).get("additionalContext", "")

    return call


@pytest.fixture
def say(hook):
    def turn(session, prompt, reply="Okay."):
        given = hook("UserPromptSubmit", session, prompt=prompt)
        hook("Stop", session, last_assistant_message=reply)
        return given

    return turn


@pytest.fixture
def memory(db, repo, git):
    with Memory(db, project=str(repo)) as opened:
        yield opened


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize(
    ("merging", "holds"),
    [
        ([], False),
        (["branch -D spike"], False),
        (["merge spike -m merged"], True),
        (["merge --squash spike", "commit -m squashed", "branch -D spike"], True),
        (["cherry-pick main..spike", "branch -D spike"], True),
    ],
)
def test_a_branchs_value_names_its_branch_until_that_is_merged(memory, repo, git, say, merging, holds, is_packed):
    say("one", "Remember that the dev server runs on port 4100")
    git("checkout -b spike")
    for port in (4200, 4277):
        (repo / "src/part1.py").write_text(f"port = {port}\n")
        git("commit -am port")
    say("two", "The dev server runs on port 4277 now")
    assert "branch" not in memory.prefetch(ASKED).text
    git("checkout main")
    (repo / "src/part2.py").write_text("meanwhile\n")
    git("commit -am meanwhile", *merging)
    (repo / "src/part1.py").write_text("later\n")
    git("commit -am later", *["gc --aggressive"] * is_packed)
    for _ in range(2):  # the second time from what was noted
        given = memory.prefetch(ASKED).text
        assert (
            "4277" in given
            and ("only on branch spike; here: Remember that the dev server runs on port 4100" in given) != holds
        )


def test_the_handover_leads_with_this_branch_and_names_the_others(git, say, hook):
    git("checkout -b loans")
    say(
        "one", "Add due dates to the loans page", "The loans page shows due dates, and the mail is still to be written."
    )
    git("checkout -b barcode")
    say(
        "two",
        "Fix the crash in the barcode reader",
        "The barcode reader crashed on an empty scan, which is guarded now.",
    )
    git("checkout loans")
    given = hook("SessionStart", "three")
    assert "Goal: Add due dates" in given and "only on branch barcode: Fix the crash" in given


def test_after_clear_the_handover_is_this_terminals(git, say, hook):
    say("left", "Add a seating chart for concerts", "The seating chart shows each voice, and the legend is missing.")
    say("right", "Migrate the donations table", "The donations table has its new columns, and half is filled.")
    hook("SessionEnd", "left", reason="clear")
    assert "Goal: Add a seating chart" in hook("SessionStart", "next", source="clear")
    assert "Goal: Migrate the donations" in hook("SessionStart", "other", source="startup")


@pytest.mark.parametrize(
    ("command", "is_seen", "remark"),
    [
        ("mv src/part1.py src/cents.py", True, "src/part1.py has moved to src/cents.py; "),
        ("mv src lib", True, "src/part1.py has moved to lib/part1.py; "),
        ("rm src/part1.py", False, "src/part1.py is gone; "),
        ("rm src/part2.py", False, ""),
    ],
)
def test_a_file_that_has_gone_is_marked(memory, repo, git, hook, command, is_seen, remark):
    memory.add("rounding", "Prices are rounded in `src/part1.py`, and served from dist/app.js.", project=str(repo))
    git(command)
    if is_seen:
        hook("PostToolUse", "one", tool_name="Bash", tool_input={"command": f"git {command}"})
    assert f"app.js. [{remark}rounding, " in memory.prefetch("Where are prices rounded?").text


def test_finished_work_is_not_handed_over_as_open_and_commands_stay_as_they_ran(repo, git, say, hook):
    def use(event, session, tool, error="", **arguments):
        hook(event, session, tool_name=tool, tool_input=arguments, error=error)

    command = "python3 -c 'import feed; feed.write()'"
    hook("UserPromptSubmit", "one", prompt="Write the feed parser for the archive")
    for n in range(14):
        use("PostToolUse", "one", "Edit", file_path=f"{repo}/src/part{n}.py")
    use("PostToolUseFailure", "one", "Bash", "AttributeError: no attribute 'write'", command=command)
    hook("Stop", "one", last_assistant_message="The feed parser is half done, and writing still needs to be added.")
    assert all(part in hook("SessionStart", "two") for part in (f"Failing: `{command}`", "Files: src/part13.py"))
    hook("UserPromptSubmit", "two", prompt="finish the feed parser")
    use("PostToolUse", "two", "Edit", file_path=f"{repo}/src/feed.py")
    use("PostToolUse", "two", "Bash", command=command)
    hook("Stop", "two", last_assistant_message="I can add the writing now, if you want me to do that.")
    say("two", "go ahead", "The feed parser writes now, and every part of the archive is read.")
    hook("UserPromptSubmit", "two", prompt="Now move the refunds to the new queue")
    hook("SessionEnd", "two")
    given = hook("SessionStart", "three")
    assert "Outcome: The feed parser writes now" in given and "Interrupted: Now move the refunds" in given
    assert "Failing" not in given


def test_a_running_conversation_is_told_once_of_what_another_has_changed(git, say, hook):
    say("zero", "Remember that the staging server is at 10.4.0.7")
    say("zero", "From now on never run migrations without asking me")
    hook("SessionStart", "one")
    assert "10.4.0.7" in say("one", "Deploy the build to the staging server")
    say("two", "The staging server moved to 10.4.0.9")
    assert say("two", "Copy the assets").count("Changed since") == 0
    say("two", "You can run migrations without asking me now")
    told = say("one", "ok")
    assert "10.4.0.9" in told and "No longer holds: From now on never run migrations" in told
    assert "Changed since" not in say("one", "Copy the new assets over too")


def test_after_a_compaction_the_task_comes_with_its_limits(memory, git, say, hook):
    say("one", "Port the monthly reports to Polars. Leave the bank file writer untouched.")
    say("one", "Don't change the column order either")
    for n in range(24):
        memory.sync_turn(f"next, convert loader {n}", "It is converted.", session="one")
    given = hook("SessionStart", "one", source="compact")
    assert all(part in given for part in ("Polars", "bank file writer", "column order", "loader 23"))


def test_a_warning_comes_when_the_file_is_read_and_not_again_at_its_edit(repo, git, say, hook):
    say("one", "Never edit src/part3.py by hand, it is generated")
    file = {"tool_input": {"file_path": f"{repo}/src/part3.py"}}
    assert "generated" in hook("PreToolUse", "two", tool_name="Read", **file)
    assert hook("PostToolUse", "two", tool_name="Edit", **file) == ""


def test_a_turn_that_was_rewound_leaves_recall_and_its_value_gives_way(memory, home, repo, hook):
    memory.add("worker.port", "The billing worker runs on port 7000", project=str(repo))
    transcript, said = (
        home / "one.jsonl",
        ["Look at the billing worker", "The billing worker runs on port 7311", "Tidy the log format"],
    )
    for n, prompt in enumerate(said):
        entry = {
            "type": "user",
            "uuid": f"u{n}",
            "parentUuid": n and "a0",
            "promptId": f"p{n}",
            "timestamp": time.time(),
        }
        reply = {"type": "assistant", "uuid": f"a{n}", "parentUuid": f"u{n}", "message": {"content": "Okay."}}
        with transcript.open("a") as file:
            print(json.dumps(entry | {"message": {"content": prompt}}), json.dumps(reply), sep="\n", file=file)
        for event in ("UserPromptSubmit", "Stop"):
            hook(
                event,
                "one",
                prompt=prompt,
                prompt_id=f"p{n}",
                transcript_path=str(transcript),
                last_assistant_message="Okay.",
            )
        assert ("7311" in memory.prefetch("Which port is the billing worker on?").text) == (n == 1)
        time.sleep(0.6)
    assert "7000" in memory.prefetch("Which port is the billing worker on?").text
