"""A conversation that the hooks recorded can be told turn by turn, with what the agent was given."""

from _agy_memory.recall import lookup
from tests.interfaces.hosts.chat import NAS, on

ERROR = "ModuleNotFoundError: No module named 'yaml'"


def told(memory, session, limit=10, offset=0):
    with memory._store.reading() as store:
        return [
            (turn.prompt and turn.prompt.text, len(turn.actions), [item.id for item, _ in turn.given.values()])
            for turn in lookup.turns_of(store, session, limit, offset)
        ]


@on("claude", "codex")
def test_what_was_given_stands_at_its_prompt(chat, memory):
    memory.add("style", "Answer briefly", category="rule")
    memory.add("nas.ip", NAS)
    memory.add("printer.ip", "The printer is at 10.0.0.9")
    memory.add_learning("yaml", f"{ERROR} means that pyyaml is missing")
    chat.start()
    chat.ask("Hello")
    chat.answer("Hi")
    chat.ask("Where is the NAS?")
    chat.run("python sync.py", ERROR)
    chat.answer("There")
    chat.ask("Where is the printer?")
    hello, nas, printer = told(memory, chat.session)
    assert hello == ("Hello", 0, ["style"]) and nas == ("Where is the NAS?", 1, ["nas.ip", "yaml"])
    assert printer == (None, 0, ["printer.ip"])
    chat.answer("Here")
    assert told(memory, chat.session, 1, 2) == [("Where is the printer?", 0, ["printer.ip"])]


def test_a_gateway_asks_before_it_stores_the_turn(memory):
    memory.add("nas.ip", NAS)
    for prompt in ("Hello", "Where is the NAS?", "Thanks"):
        memory.prefetch(prompt, session="s")
        memory.sync_turn(prompt, "OK", session="s")
    assert [given for _, _, given in told(memory, "s")] == [[], ["nas.ip"], []]
    assert told(memory, "unknown") == []
