import pytest

from _agy_memory.capture.turn import Turn, store_turn
from _agy_memory.item import Source

THEN = 1_700_000_000.0


@pytest.fixture
def keep(memory):
    def run(user, assistant="", after=0, **fields):
        turn = Turn(user, assistant, **{"session": "s1"} | fields, at=THEN + after).cleaned()
        with memory._store.writing() as store:
            return store_turn(store, turn).outcome

    return run


def said(memory):
    return [record["text"] for record in memory.export_records() if record["kind"] == "message"]


def test_the_same_words_in_a_later_turn_are_kept(memory, keep):
    outcomes = [
        keep("go on", "Done."),
        keep("and now?", "Tests.", 5),
        keep("go on", "Done.", 9),
        keep("go on", "No.", 12),
    ]
    assert outcomes == ["added"] * 4
    assert said(memory) == ["go on", "Done.", "and now?", "Tests.", "go on", "Done.", "go on", "No."]


def test_a_repeated_call_is_one_turn_and_a_longer_reply_completes_it(memory, keep):
    assert [keep("go", "One."), keep("go", "One.", 1), keep("go", "One. Two.", 300)] == [
        "added",
        "unchanged",
        "updated",
    ]
    assert keep("go", "Three.") == "updated"
    assert said(memory) == ["go", "One. Two.\n\nThree."]


def test_a_transcript_adds_only_what_the_hooks_missed(memory, keep):
    keep("yes", "Done.", 0.4)
    keep("build it", "Built.", 900)  # the hook only knew when it ended
    transcript = [("yes", "Working.\n\nDone.", 0), ("yes", "Done.", 20), ("build it", "Built.", 100)]
    assert [keep(*turn, source=Source.TRANSCRIPT) for turn in transcript] == ["updated", "added", "unchanged"]
    assert [keep(*turn, source=Source.TRANSCRIPT) for turn in transcript] == ["unchanged"] * 3
    assert said(memory) == ["yes", "Working.\n\nDone.", "build it", "Built.", "yes", "Done."]


def test_a_hook_after_the_import_adds_nothing(keep):
    assert [keep("hi", "Hello.", source=Source.TRANSCRIPT), keep("hi", "Hello.", 3)] == ["added", "unchanged"]


def test_an_old_statement_never_replaces_a_newer_one(memory, keep):
    keep("Remember: Grafana runs on port 3002", after=2_000, source=Source.TRANSCRIPT)
    keep("Remember: Grafana now runs on port 3001", after=1_000, source=Source.TRANSCRIPT, session="s2")
    record = memory.show("grafana.port", history=True)
    assert (record["text"], record["source"]) == ("Remember: Grafana runs on port 3002", Source.TRANSCRIPT)
    assert [past["text"] for past in record["revisions"]] == ["Remember: Grafana now runs on port 3001"]


def test_a_transcript_does_not_replace_what_was_written_by_hand(memory, keep):
    memory.add("grafana.port", "Remember: Grafana runs on port 3000")
    keep("Remember: Grafana now runs on port 3001", source=Source.TRANSCRIPT)
    assert memory.show("grafana.port")["text"] == "Remember: Grafana runs on port 3000"


def test_an_import_brings_back_nothing_that_was_forgotten(memory, keep):
    keep("Remember: My locker number is 218", "Noted.")
    for record in list(memory.export_records()):
        if record.get("speaker") == "user":
            memory.forget(record["id"])
    if memory.list():
        memory.forget("locker.number")
    assert keep("Remember: My locker number is 218", "Noted.", 1, source=Source.TRANSCRIPT) == "forgotten"
    keep("As I said, my locker number is 218", source=Source.TRANSCRIPT, session="s2")
    assert memory.list() == []
    memory.sync_turn("Remember: My locker number is 218", session="s1")
    assert memory.show("locker.number")["text"] == "Remember: My locker number is 218"


def test_a_value_that_is_said_again_in_the_future_counts_as_of_now(memory):
    memory.sync_turn("Remember that my locker number is 218", "OK")
    with memory._store.writing() as store:
        store_turn(store, Turn("Remember: My locker number is 218", session="later", at=4e9).cleaned())
    assert memory.show("locker.number")["updated_at"] < "2090"
