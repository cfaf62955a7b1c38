"""A project's notes reach a teammate through the repository. It is real git's."""

import json
import subprocess

import pytest

from agy_memory import Memory

REFUNDS, ASKED = "Refunds go through the ledger queue", "how are refunds sent?"


def git(folder, *lines):
    for line in lines:
        words = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *line.split()]
        subprocess.run(words, cwd=folder, check=True, capture_output=True)


@pytest.fixture
def shop(home):
    (home / "shop").mkdir()
    git(home / "shop", "init -b main", "commit --allow-empty -m start")
    return home / "shop"


@pytest.fixture
def file(shop):
    return shop / ".agy-memory.md"


@pytest.fixture
def memory(db, shop):
    with Memory(db, project=str(shop)) as opened:
        opened.add("refunds", REFUNDS, project=str(shop))
        yield opened


@pytest.fixture
def mate(home, shop, cli):
    """Another person's memory, whose `ask` gives all that their hooks answer."""

    def ask(prompt=ASKED):
        payload = json.dumps({"session_id": f"s{len(asked)}", "cwd": str(shop), "prompt": prompt})
        asked.append(prompt)
        return cli("hook", "claude", "UserPromptSubmit", "--db", opened.path, stdin=payload).stdout

    with Memory(home / "mate.db", project=str(shop)) as opened:
        asked, opened.ask = [], ask
        yield opened


def test_only_the_projects_own_notes_are_shared_and_only_once_it_is_confirmed(memory, shop, file, cli, home):
    memory.add("dentist", "The dentist is Okafor")
    memory.sync_turn("I am cross with Brill. Remember that staging listens on port 6543", session="s")
    private = [
        "My desk is by the window",
        "This machine has no GPU",
        f"The SDK is in {home}/sdk",
        "DB_PASSWORD=Tr0ub4dor9x",
    ]
    for n, text in enumerate(private):
        memory.add(f"private{n}", text, project=str(shop))
    assert REFUNDS in cli("share", cwd=shop, code=1).stdout and not file.exists()
    assert cli("share", "--yes", cwd=shop).stdout.count("Left out") == 4
    written = file.read_text()
    assert [line for line in written.splitlines() if line.startswith("-")] == [
        f"- `refunds`: {REFUNDS}",
        "- `staging.port`: Staging listens on port 6543",
    ]
    assert "nothing new" in cli("share", "--yes", cwd=shop).stdout and file.read_text() == written
    assert "no git checkout" in cli("share", "--yes", code=2).stderr


def test_a_teammate_follows_the_file_but_not_over_their_own_word(memory, mate, shop, file):
    memory.add("port", "The shop listens on port 8001", project=str(shop))
    mate.add("port", "The shop listens on port 9002", project=str(shop))
    memory.share()
    assert REFUNDS in (given := mate.ask()) and "the team's note" in given and "9002" in mate.show("port")["text"]
    file.write_text(written := file.read_text().replace("ledger queue", "nightly batch"))
    assert "nightly batch" in (given := mate.ask()) and "ledger" not in given
    assert memory.share()["added"] == [] and mate.prefetch(ASKED, project="other").text == ""
    file.write_text("".join(line for line in written.splitlines(True) if "refunds" not in line))
    assert "nightly" not in mate.ask()
    file.write_text(written)
    assert "nightly" in mate.ask()
    mate.forget("refunds")
    file.write_text(written + "\n")
    assert "nightly" not in mate.ask()


def test_a_rule_that_is_taken_back_leaves_the_file(memory, file):
    memory.sync_turn("Never deploy on Fridays", session="a")
    memory.share()
    memory.sync_turn("You can deploy on Fridays now", session="b")
    assert len(memory.share()["removed"]) == 1 and "Fridays" not in file.read_text()


def test_two_peoples_additions_merge_in_git(memory, mate, shop, file):
    memory.share()
    git(shop, "add -A", "commit -m notes")
    for person, branch in ((memory, "one"), (mate, "two")):
        git(shop, f"checkout -b {branch} main")
        person.add(f"tax.{branch}", f"Tax rule {branch} rounds up", project=str(shop))
        person.share()
        git(shop, "commit -am more")
    git(shop, "merge one -m merged")
    assert all(f"Tax rule {name}" in file.read_text() for name in ("one", "two"))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: text.replace("\n", "  \n").replace("- `", "*   `"),
        lambda text: text.replace(" the ledger", "\n  the ledger").replace("## ", "### ").replace("  2.", "\t2."),
        lambda text: text.replace(" the ledger", "\nthe ledger").replace("\n\n", "\n"),
    ],
)
def test_the_file_is_read_alike_however_it_was_saved(memory, mate, shop, file, saved):
    memory.add_procedure("restore", None, "1. Stop it.\n2. Run `restic restore`.", project=str(shop))
    memory.add("größe", "Die Größe steht in 设置", project=str(shop), category="rule")
    memory.share()
    file.write_bytes(saved(file.read_text()).encode())
    mate.ask()
    ours, theirs = ({(it["id"], it["kind"], it["text"]) for it in each.list()} for each in (memory, mate))
    assert ours == theirs and memory.share()["added"] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<<<<<<< HEAD\n- one\n=======\n- two\n>>>>>>> b\n", "conflict markers"),
        (b"- a note\n" * 300_000, "more than"),
        ("- größe".encode("utf-16"), "not UTF-8"),
    ],
    ids=range(3),
)
def test_a_file_that_cannot_be_read_is_told_of_once_and_ends_no_note(memory, mate, file, content, cause):
    memory.share()
    mate.ask()
    file.write_bytes(content)
    assert [(cause in given, REFUNDS in given) for given in (mate.ask(), mate.ask())] == [(True, True), (False, True)]


def test_an_export_of_a_project_holds_its_knowledge_unless_more_is_asked_for(memory, shop):
    memory.add("dentist", "The dentist is Okafor")
    memory.sync_turn("Brill made a mess of the cart", session="s")
    for options, kinds in (
        ({}, ["fact"]),
        ({"conversations": True}, ["fact", "message"]),
        ({"since": "2999-01-01"}, []),
    ):
        assert [it["kind"] for it in memory.export_records(project=str(shop), **options)] == kinds


def test_a_note_on_the_first_line_is_replaced(memory, file):
    file.write_text("- `refunds`: Refunds are paid by hand\n- `tabs`: Tabs are used\n\n")
    memory.share()
    assert REFUNDS in file.read_text() and "by hand" not in file.read_text() and "Tabs are used" in file.read_text()


def test_a_comment_in_a_how_to_is_no_heading(memory, file, shop):
    how_to = "## How-tos\n\n- `release`: Run these\n  # rules\n  make rules\n"
    file.write_text(f"{how_to}\n## Rules\n")
    memory.add("tabs", "Indent with tabs", category="rule", project=str(shop))
    memory.share()
    assert how_to in file.read_text() and "Indent with tabs" in file.read_text().partition("## Rules")[2]
