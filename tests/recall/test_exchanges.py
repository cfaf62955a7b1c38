"""Earlier exchanges: what of them is shown, how far a thread is followed, and when `prefetch` keeps silent."""

import pytest

from tests.support import conversation, days_ago, fact, ids

QUESTION = "Why do the thumbnails come out rotated?"
CAUSE = "The cause is that the resizer drops the EXIF orientation, so thumbnails come out rotated."
REPLY = f"""Let me look at the resizer first.

Now I'll check the upload path:

## Summary

{CAUSE} I fixed it by applying the orientation before scaling.

Files changed:
- `src/images/resize.py`
- `src/images/upload.py`
"""


@pytest.fixture
def past(memory):
    memory.import_records(conversation("thumbs", 9, (QUESTION, REPLY)))
    memory.import_records(conversation("mail", 8, ("Set up the newsletter template", "The template is in place.")))
    return memory


def test_a_question_comes_with_the_sentences_of_its_reply_that_conclude(past):
    context = past.prefetch("The thumbnails are rotated again")
    assert ids(context) == ["thumbs.0", "thumbs.1"]
    asked, replied = context.text.splitlines()[1:]
    assert asked == f"• user said: {QUESTION}"
    assert replied.startswith(f"  Reply: {CAUSE} I fixed it by applying the orientation before scaling. [thumbs.0, ")


def test_a_lead_in_is_not_quoted_without_what_it_leads_to(memory):
    reply = f"The rotated thumbnails are at:\n- https://example.org/thumbs/a.png\n\n{CAUSE}"
    memory.import_records(conversation("thumbs", 9, (QUESTION, reply)))
    assert f"Reply: {CAUSE} [" in memory.prefetch("The thumbnails are rotated again").text


def test_an_exchange_is_found_by_the_words_of_its_reply(past):
    assert QUESTION in past.prefetch("what was that about the EXIF orientation?").text


def test_a_weak_fact_does_not_crowd_out_the_exchange(past):
    past.import_records([fact("size", "Thumbnails are 200 pixels wide")])
    assert CAUSE in past.prefetch("Why were the thumbnails rotated last time?").text


@pytest.mark.parametrize("between", [[], [("How long will that take?", "About an hour.")]])
def test_a_plan_never_comes_without_its_correction(memory, between):
    plan = ("Where should the invoice archive live?", "I recommend keeping the invoice archive in MongoDB.")
    correction = ("No, not MongoDB for the invoice archive. Use plain files instead", "Switched to plain files.")
    memory.import_records(conversation("plan", 5, plan, *between, correction))
    text = memory.prefetch("what did we decide about where the invoice archive should live?").text
    assert "plain files" in text and text.count("Switched to plain files.") == 1


@pytest.mark.parametrize(
    ("between", "correction"),
    [
        ([], "Scrap that, we will go with something plainer"),
        ([], "that's deprecated, go with a socket"),
        ([], "I'd rather have a socket for this kind of thing"),
        ([], "too crowded up there, make it a socket"),
        ([("Is the build green?", "Yes.")], "actually 8081 clashes with the metrics exporter, use a socket"),
    ],
)
def test_a_correction_is_known_in_other_words_and_by_the_value_that_it_names(memory, between, correction):
    plan = ("Where should the invoice service listen?", "The invoice service now listens on port 8081.")
    memory.import_records(conversation("plan", 5, plan, *between, (correction, "Switched to a Unix socket.")))
    assert "Unix socket" in memory.prefetch("what did we decide about where the invoice service listens?").text
    assert "Unix socket" in (told := memory.brief(since=days_ago(9)).text) and "8081" not in told


def test_a_move_answers_where_the_user_lives(memory):
    memory.sync_turn("Remember I live in Zurich", "Okay.", session="then")
    memory.sync_turn("I moved from Zurich to Bern last month", "Okay.", session="now")
    assert "Bern" in memory.prefetch("where do I live?").text


def test_a_newer_message_on_a_facts_subject_comes_first(memory):
    memory.import_records([fact("gym", "My climbing gym is Boulderwerk", updated_at=days_ago(90))])
    memory.import_records(conversation("later", 3, ("These days my climbing gym is Felsenhalle", "Sounds good.")))
    assert ids(memory.prefetch("which is my climbing gym?")) == ["later.0", "later.1", "gym"]


@pytest.mark.parametrize("prompt", ["commit and push", "yes", "run the tests", "ok, go ahead"])
def test_a_routine_order_gets_no_history(memory, prompt):
    memory.import_records(conversation("old", 2, (prompt, f"I did as you said: {prompt}. The branch is up to date.")))
    assert memory.prefetch(prompt).text == ""


def test_a_prompt_that_is_typed_every_day_gets_no_history(memory):
    daily = "Summarise the overnight warehouse alerts"
    memory.import_records(conversation("day0", 1, (daily, "The warehouse had two overnight alerts, both harmless.")))
    assert ids(memory.prefetch(daily))
    for day in (2, 3):
        memory.import_records(conversation(f"day{day}", day, (daily, f"The warehouse had {day + 5} overnight alerts.")))
    assert ids(memory.prefetch(daily)) == []


def test_general_knowledge_gets_no_fact_that_shares_one_word(memory):
    memory.add("lamp", "The moon lamp stands in the nursery")
    assert ids(memory.prefetch("Why does the moon have phases?")) == []
    assert ids(memory.prefetch("Where is the moon lamp?")) == ["lamp"]


def test_a_rule_comes_back_in_the_users_words_when_a_task_falls_under_it(memory):
    rule = "Never change a migration that was already merged."
    memory.import_records(conversation("old", 40, (f"The login page looks fine. {rule}", "Understood.")))
    text = memory.prefetch("Add a migration for the new coupon column").text
    assert f"user said: {rule}" in text and "login" not in text
    assert memory.prefetch("Translate the footer into Dutch").text == ""


def test_the_task_after_a_slash_command_is_a_prompt(past):
    assert CAUSE in past.prefetch("/debug thumbnails rotated by the resizer, EXIF orientation").text
    assert past.prefetch("/clear").text == ""


def test_a_long_conversations_own_older_turns_count_as_past(memory):
    turn = ("The cellar key hangs behind the fuse box", "Good to know.")
    memory.import_records([*conversation("weeks", 20, turn), *conversation("today", 0.01, turn)])
    assert ids(memory.prefetch("where is my cellar key?", session="today")) == ["weeks.0", "weeks.1"]
    memory.forget(session="today")
    assert ids(memory.prefetch("where is my cellar key?", session="weeks")) == ["weeks.0", "weeks.1"]


def test_a_question_about_a_day_gets_that_days_work(memory):
    memory.import_records(conversation("then", 1, ("Move the blog to the new theme", "The blog has the new theme.")))
    memory.import_records(conversation("before", 6, ("Renew the certificates", "The certificates are renewed.")))
    text = memory.prefetch("what did we do yesterday?").text
    assert "new theme" in text and "certificates" not in text


@pytest.mark.parametrize(
    ("stored", "prompt"),
    [
        ("La llave del garaje está en la cocina", "¿Cuál es la capital del Perú, y dónde está?"),
        ("A senha do roteador fica com uma vizinha", "Como se faz uma torta com limão?"),
        ("Le vélo est dans une cave pour les voisins", "Quelle est une bonne recette pour les crêpes dans un four?"),
        ("La chiave della cantina è nel cassetto", "Qual è il senso della vita nel mondo?"),
    ],
)
def test_function_words_of_romance_languages_match_nothing(memory, stored, prompt):
    memory.add("note", stored)
    assert ids(memory.prefetch(prompt)) == []


def test_a_word_with_accents_prefers_its_exact_spelling(memory):
    memory.import_records([fact("a", "Le pâté vient du marché"), fact("b", "La pâte vient du four")])
    assert (ids(memory.search("pâté")), ids(memory.search("pâte"))) == (["a", "b"], ["b", "a"])


def test_an_agent_can_read_around_a_hit_and_page_through_a_conversation(memory, cli):
    memory.import_records(conversation("long", 2, *((f"Question {n}", f"Answer {n}") for n in range(6))))
    turns = memory.show("long.4", around=1)["turns"]
    assert [turn["id"] for turn in turns] == [f"long.{n}" for n in range(2, 8)]
    assert [record["id"] for record in memory.list(session="long", limit=2, offset=2)] == ["long.9", "long.8"]
    printed = cli("show", "long.4", "--around", "1").stdout
    assert "Answer 3" in printed and "Answer 4" not in printed
