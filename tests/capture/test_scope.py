"""What the rules learn holds for the right place and time, and only if it is explicit."""

import time

import pytest

from _agy_memory import clock
from tests.support import days_ago, fact, mcp_call


def learned(memory, text, **arguments):
    return memory.sync_turn(text, "OK", **arguments)["changes"]


def later(monkeypatch, days):
    moment = time.time() + days * clock.DAY
    monkeypatch.setattr(time, "time", lambda: moment)


@pytest.mark.parametrize(
    "said",
    [
        "Total files: 9\nLines changed: 120\nDuration: 4s",
        "Commit and push all changes",
        "Fix the login form, and don't touch the tests",
        'What does this mean: "always answer in French"?',
        "The build is red right now",
        "Here are the logs from the GitHub runner",
        "I have updated @notes.md to say who is talking",
    ],
)
def test_output_orders_and_passing_states_teach_nothing(memory, said):
    assert learned(memory, said) == []


@pytest.mark.parametrize(
    "rule",
    [
        "Never deploy on a Friday, unless it is a hotfix",
        "Always run the linter before you commit",
        "Nunca uses emojis",
        "Responde siempre en español",
        "N'utilise jamais d'emojis",
        "Non usare mai le emoji",
        "以后请用中文回答",
        "常に日本語で答えてください",
    ],
)
@pytest.mark.parametrize("stamp", ["", "[2026-05-08 14:02 UTC] "])
def test_a_rule_is_kept_whole_in_the_users_words(memory, rule, stamp):
    assert [change["text"] for change in learned(memory, stamp + rule)] == [rule]
    assert rule in memory.prefetch("sort this list").text


def test_a_rule_of_a_repository_stays_there_unless_it_is_about_answers(memory):
    learned(memory, "Always run the linter before you commit", project="shop")
    learned(memory, "Always answer in German", project="shop")
    learned(memory, "Never deploy on a Friday unless I say so", project="shop")
    elsewhere = memory.prefetch("sort this list", project="blog").text
    assert "German" in elsewhere and "linter" not in elsewhere and "Friday" not in elsewhere


def test_two_packages_of_a_monorepo_keep_their_own_values(memory, home):
    (home / "mono/.git").mkdir(parents=True)
    for package, port in (("api", 8080), ("web", 3000)):
        (home / "mono" / package).mkdir()
        learned(memory, f"The dev server runs on port {port}", project=str(home / "mono" / package))
    given = memory.prefetch("Which port does the dev server run on?", project=str(home / "mono/api")).text
    assert "8080" in given and "3000" not in given


def test_a_rule_for_today_ends_and_leaves_the_standing_one(memory, monkeypatch):
    learned(memory, "Always answer in German")
    learned(memory, "For today, always answer in French")
    assert "French" in memory.prefetch("sort this list").text
    later(monkeypatch, 2)
    given = memory.prefetch("sort this list").text
    assert "German" in given and "French" not in given
    assert len(memory.list()) == 2


def test_an_item_expires_and_can_be_made_current_again(memory, cli, monkeypatch):
    cli("add", "--id", "door", "--fact", "The door code is 4711", "--expires", "2d")
    mcp_call("store_memory", id="gate", fact="The gate code is 1234", expires="2020-01-01")
    assert "4711" in memory.prefetch("What is the door code?").text
    assert "1234" not in memory.prefetch("What is the gate code?").text
    later(monkeypatch, 3)
    assert (memory.prefetch("What is the door code?").text, memory.search("door code")) == ("", [])
    assert "expires" in memory.show("door")
    memory.update("door", expires="never")
    assert "4711" in memory.prefetch("What is the door code?").text


def test_tomorrow_is_stored_with_its_date(memory):
    [change] = learned(memory, "Remember that the plumber comes tomorrow")
    assert clock.local_day(time.time() + clock.DAY) == change["details"]["day"]


def test_a_rule_is_forgotten_by_its_subject(memory):
    learned(memory, "Always use tabs", session="a")
    learned(memory, "Forget the rule about tabs", session="b")
    assert "Always use tabs" not in memory.prefetch("indent this file with tabs?").text


@pytest.mark.parametrize(
    ("first", "then", "prompt"),
    [
        ("I love coriander", "I hate coriander", "Do I like coriander?"),
        ("I work at Initech", "I no longer work at Initech", "Where do I work?"),
        ("Remember that my employer is Initech", "Friday was my last day at Initech", "Who is my employer?"),
        ("Remember that my car is a Corolla", "sold the Corolla", "Which car do I drive?"),
    ],
)
def test_what_has_ended_does_not_come_without_the_words_that_ended_it(memory, first, then, prompt):
    learned(memory, first, session="a")
    learned(memory, then, session="b")
    assert then in memory.prefetch(prompt).text


def test_a_reminder_is_a_todo(memory):
    [todo] = learned(memory, "Remind me to renew the certificate")
    assert todo["category"] == "todo" and "renew the certificate" in memory.brief().text


def test_the_rules_that_fit_the_prompt_and_the_newest_stay_when_not_all_do(memory):
    rules = [fact(f"a{n}", f"Always water plant number {n} first", category="rule", at=days_ago(50)) for n in range(99)]
    old = fact("z.old", "Never edit the invoices by hand", category="rule", at=days_ago(90))
    memory.import_records([*rules, old, fact("z.new", "Always sign commits", category="rule")])
    given = memory.prefetch("edit the invoices for March").text
    assert "invoices" in given and "sign commits" in given


def test_a_rule_that_the_last_release_doubted_leads_only_once_it_is_confirmed(memory):
    made = {"category": "preference", "source": "conversation"}
    memory.import_records([fact("friday", "Never friday", details={"_doubted": "-"}, **made)])
    assert (memory.prefetch("sort this list").text, memory.show("friday")["origin"]) == ("", "inferred")
    memory.update("friday", confirm=True)
    assert "Never friday" in memory.prefetch("sort this list").text


def test_a_remark_that_shares_two_words_with_a_convention_leaves_it_alone(memory):
    memory.add("user.merging.branch.checks", convention := "Before merging a branch we run the checks")
    learned(memory, "We dont need to cite HANDBOOK.md, we can delete the merging branch chapter of HANDBOOK.md now")
    assert memory.show("user.merging.branch.checks")["text"] == convention


def current(memory):
    items = (record for record in memory.export_records() if record["kind"] in ("fact", "decision"))
    return sorted(it["text"].removeprefix("Remember: ") for it in items if "ended" not in it)


@pytest.mark.parametrize(
    "pair",
    [
        ("The dose before meals is 5 mg", "The dose after meals is 10 mg"),
        ("My birthday is on 3 May", "His birthday is on 9 June"),
        ("The flight to Berlin is at 9:15", "The flight from Berlin is at 18:40"),
        ("The price with VAT is 120 EUR", "The price without VAT is 100 EUR"),
        ("The C compiler version is 13.2.0", "The C++ compiler version is 14.1.0"),
        ("My car is a Golf", "My other car is a Tesla"),
        ("The plan A budget is 500 EUR", "The plan B budget is 900 EUR"),
        ("Der Preis mit Steuer ist 120 Euro", "Der Preis ohne Steuer ist 100 Euro"),
        ("Never deploy on Fridays", "Never deploy on Mondays"),
        ("Never answer in French", "Never answer in Italian"),
        ("Never deploy before 9:00", "Never deploy after 17:00"),
        ("Always use pnpm", "Always use npm in the legacy folder"),
        ("Always use spaces", "Always use tabs for Makefiles"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_two_statements_that_can_both_hold_both_stay(memory, pair, order):
    for said in pair[::order]:
        learned(memory, f"Remember: {said}")
    assert current(memory) == sorted(pair)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("The dose after meals is 5 mg", "The dose after meals is 10 mg"),
        ("Never deploy after 17:00", "Never deploy after 18:00"),
    ],
)
def test_another_value_for_the_same_matter_replaces_the_first(memory, first, then):
    for said in (first, then):
        learned(memory, f"Remember: {said}")
    assert current(memory) == [then]


@pytest.mark.parametrize(
    "rule",
    [
        "Never use sudo",
        "Never use Docker",
        "From now on, never use Redux",
        "In this repo, always use tabs",
        "For this project, never commit to main",
        "On Fridays, always ask before you deploy",
    ],
)
def test_a_plain_rule_is_learned_whatever_it_names_or_opens_with(memory, rule):
    assert [(it["text"], it["category"]) for it in learned(memory, rule)] == [(rule, "preference")]


@pytest.mark.parametrize("exception", ["Except on my own branches", "Unless it is a draft"])
def test_a_rule_keeps_the_exception_that_follows_it(memory, exception):
    [change] = learned(memory, f"Never force-push. {exception}.", project="shop")
    assert (change["text"].lower(), change["project"]) == (f"never force-push. {exception.lower()}.", "shop")


@pytest.mark.parametrize("limit", ["For this conversation", "In this chat", "For now", "For the next two hours"])
def test_a_rule_for_a_while_leaves_the_standing_one(memory, monkeypatch, limit):
    learned(memory, "Always answer in English")
    learned(memory, f"{limit}, always answer in French")
    later(monkeypatch, 0.2)
    given = memory.prefetch("sort this list").text
    assert "English" in given and "French" not in given


def test_a_value_for_a_while_ends_and_leaves_the_standing_one(memory, monkeypatch):
    memory.add("staging", "The staging server is at 10.0.0.5")
    learned(memory, "Remember: The staging server is at 10.0.0.9 until Friday")
    assert "10.0.0.9" in memory.prefetch("Where is the staging server?").text
    later(monkeypatch, 8)
    assert [hit.text for hit in memory.prefetch("Where is the staging server?").hits if hit.kind == "fact"] == [
        "The staging server is at 10.0.0.5"
    ]


def test_a_date_that_is_the_value_sets_no_end(memory):
    [change] = learned(memory, "Remember that my passport is valid until 3 May")
    assert "expires" not in memory.show(change["id"])


@pytest.mark.parametrize(
    ("said", "project"),
    [
        ("Remember that the database is called alpha_db", "shop"),
        ("Never use emojis in commit messages", "shop"),
        ("Always write code comments in German", "shop"),
        ("Never force-push, in any project", ""),
        ("Always sign commits in all my repos", ""),
        ("Remember that my NAS is at 10.0.0.4", ""),
        ("Remember that my dog is called Rex", ""),
    ],
)
def test_what_is_part_of_the_work_stays_in_its_project_unless_it_is_said_for_all(memory, said, project):
    assert [change.get("project", "") for change in learned(memory, said, project="shop")] == [project]


@pytest.mark.parametrize(
    "said",
    [
        "Is this good advice?\nNever use global variables.",
        "My colleague wrote this in the review. Never use default exports. What do you think?",
        "The function should validate input. Never return null. Always throw on error.",
        "Let's role-play. I am a nurse and I work at Mercy Hospital.",
    ],
)
def test_a_sentence_under_discussion_a_specification_and_a_role_teach_nothing(memory, said):
    assert learned(memory, said) == []


@pytest.mark.parametrize(
    ("rule", "then", "stays"),
    [
        ("Always answer in German", "Stop answering in German", False),
        ("Never deploy on Fridays", "You can deploy on Fridays now", False),
        ("Never deploy on Fridays", "It's fine to deploy on Fridays again", False),
        ("Always add tests", "I take that back, don't always add tests", False),
        ("Never answer in German", "Stop answering in German", True),
        ("Never deploy on Fridays", "You can deploy now", True),
        ("Never commit without asking", "You can commit now", True),
        ("Never push", "You can push now", True),
        ("Always run the tests", "Stop running the tests", True),
    ],
)
def test_a_rule_ends_with_its_plain_opposite_and_not_with_leave_for_one_time(memory, rule, then, stays):
    learned(memory, rule, session="a")
    learned(memory, then, session="b")
    assert (rule in memory.prefetch("sort this list").text) == stays
