"""Commands that connect an agent program."""

from __future__ import annotations

from ...item import Record, Value
from ..arguments import Argument, Command
from . import CONNECT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...memory.whole import Memory


def _setup(memory: Memory, **values: Value) -> Record:
    from ..hosts import setup

    return setup.run(memory, **values)


def _show_setup(result: Record, values: Record) -> str:
    from ..hosts import setup

    return setup.show(result, values)


def _hook(words: list[str]) -> int:
    from ..hosts import hook

    return hook.main(words)


LLM = Argument("llm", "let these models, named as in AGY_MEMORY_LLM, extract memories from this host's turns")
SETUP = Command(
    "setup",
    "Register the MCP server and the hooks with an agent program",
    Argument(
        "host", "agy, claude, gemini or codex (default: those found); any other name prints a snippet", positional=True
    ),
    Argument("dry_run", "print the changes, and make none", bool),
    Argument("remove", "take our entries out again", bool),
    LLM,
    examples=["setup", "setup claude --llm claude", "setup codex --remove", "setup cursor"],
    run=_setup,
    show=_show_setup,
    failed=lambda result: any("error" in report for report in result["hosts"]),
)
HOOK = Command(
    "hook",
    "Answer an agent program's hook from its JSON on standard input; never fails",
    Argument("host", "agy, claude, gemini or codex", required=True, positional=True),
    Argument("event", "the host's name for it, such as UserPromptSubmit", required=True, positional=True),
    LLM,
    examples=["hook claude UserPromptSubmit < payload.json"],
    main=_hook,
)
COMMANDS = {CONNECT: [SETUP, HOOK]}
