"""Answer `hook HOST EVENT`, which a host runs. Whatever goes wrong, print a valid answer and exit with 0."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator

from .. import clock
from ..action import UNKNOWN, from_arguments
from ..capture import background
from ..config import counted_as, database_path, inside_own_call, is_off, is_own_prompt
from ..errors import OUT_OF_MEMORY, AgyMemoryError, BusyError, SettingError, UsageError, notice
from ..hosts import every_host, host_named
from ..hosts.host import BEFORE_TOOL, COMPACTION, END, PROMPT, START, SUBAGENT, TOOL, TURN_END, Call, Host
from ..item import USER, Record, Value
from ..project import GLOBAL, project_of
from ..records import dig, listed, string
from ..store import pauses, state
from ..store.database import Store
from ..store.opening import File
from ..text import display, off_record
from ..text.secrets import without_injected
from . import terminal
from .conversation import Conversation

# What is kept for a later hook: text that a host did not take, and commands whose end it had not logged yet.
_WAITING, _NO_OUTCOME_YET = state.HINTS, "unsettled"
UPGRADE_WAIT = 5.0  # seconds


def main(names: list[str], flags: dict[str, str]) -> int:
    answer: Record = {}
    try:
        sent = "" if sys.stdin.isatty() else terminal.read_input(is_strict=False)
        host, event, action = _named(names)
        if not inside_own_call() and not (call := Call(host, sent, event)).host.is_not_for_us(call):
            for so_far in _answers(call, action, flags):  # a later failure does not cost what is ready
                answer = so_far
    except (Exception, KeyboardInterrupt) as error:
        message = _report(" ".join(names), error)
        if isinstance(error, SettingError) and host.notice_field:  # nothing works until the user mends it
            answer |= {host.notice_field: f"agy-memory: {message}"}
    print(json.dumps(answer), flush=True)
    return 0


def _answers(call: Call, action: str, flags: dict[str, str]) -> Iterator[Record]:
    """Do the hook's work. Each answer holds the one before it."""
    if llm := flags.get("--llm"):
        os.environ["AGY_MEMORY_LLM"] = llm  # the worker inherits it
    host, place = call.host, project_of(call.project_folder) if call.project_folder else GLOBAL
    if host.name == "copilot":
        os.environ.setdefault("COPILOT_CLI", "1")  # `llm.providers` then takes no address for granted
    with File(_database_for(call, action, database_path(flags.get("--db")))) as store:
        _await_upgrade(store, call, action)
        goes_on = action in (BEFORE_TOOL, TOOL, TURN_END, COMPACTION, END)
        conversation = Conversation(store, place, host, call.text("session"), call.text("folder"), goes_on=goes_on)
        if is_off():
            return conversation.stay_off()
        parts, answer = list[str](), dict[str, Value]()
        for part in filter(None, _parts(call, action, conversation)):
            parts.append(part)
            yield (answer := host.answer(call.event, "\n\n".join(parts)))
        if action in (START, PROMPT):
            conversation.wake_digests()
        elif action == TURN_END:
            conversation.offer_digests()
        if host.notice_field and action != END and (line := conversation.notice()):
            yield answer | {host.notice_field: line}
        elif action == PROMPT and call.takes_context and (for_agent := conversation.notice_for_agent()):
            yield host.answer(call.event, "\n\n".join([*parts, for_agent]))


def _database_for(call: Call, action: str, owners: str) -> str:
    """Return the user's database, or in a gateway that of whoever else is speaking."""
    if "sender" not in call.host.fields:
        return owners
    from ..hosts import senders

    session, sender = call.text("session"), call.host.sender(call)
    if action == PROMPT and sender:
        senders.begin_turn(owners, session, sender)
    sender = sender if action == PROMPT else senders.sender_of(owners, session) or sender
    if action == TURN_END or not sender:
        senders.end_turn(owners, session)
    return senders.database_of(owners, sender) if sender else owners


def _await_upgrade(store: Store, call: Call, action: str) -> None:
    """Leave a long upgrade to the worker: a host that kills this hook would make it start over each time."""
    if store.takes_long_to_upgrade():
        background.start(store)
        deadline = time.monotonic() + UPGRADE_WAIT
        while store.takes_long_to_upgrade():
            if time.monotonic() > deadline:
                if action == PROMPT and off_record.request_in(call.text("prompt")).kind == off_record.STOP:
                    pauses.begin_in_spool(store, call.text("session"))
                raise BusyError(f"{store.path} is being upgraded. `agy-memory import` brings in what is said by then.")
            time.sleep(0.05)


def _parts(call: Call, action: str, conversation: Conversation) -> Iterator[str]:
    """Yield what the model is to get now. What an event cannot hand over waits for the next one that can."""
    is_paused = action not in (START, PROMPT, SUBAGENT) and conversation.is_paused()
    own = () if is_paused else _HOOKS[action](call, conversation) or ()
    if call.takes_context:
        yield from own
        if call.host.events_without_context and action in (PROMPT, TOOL):
            yield from conversation.take_kept(_WAITING)[-2:]
    elif text := "\n\n".join(filter(None, own)):
        conversation.keep_for_later(_WAITING, text)


def _at_start(call: Call, conversation: Conversation) -> Iterator[str]:
    source = call.text("source")
    if subagent := call.host.subagent(call):
        yield conversation.standing_items(subagent)
    elif source == "compact":
        yield from conversation.after_compaction()
    elif source != "resume":  # then it still has all that it was given
        yield from conversation.opening_context(is_cleared=source == "clear")
    if call.host.compaction_sign:
        conversation.note_transcript_read(call.transcript_size)


def _at_prompt(call: Call, conversation: Conversation) -> Iterator[str]:
    is_first_call, subagent = not call.value("invocation"), call.host.subagent(call)
    missing = [] if subagent else _missing_context(call, conversation, is_first_call)
    yield from missing if is_first_call else [*missing, *_record_late_outcomes(call, conversation)[:1]]
    prompt, turn = call.host.prompt(call) if is_first_call or missing else ("", "")
    if not (prompt := _typed(call.host, prompt)) or is_own_prompt(prompt):
        return
    if subagent:  # its task is no turn of the conversation
        yield conversation.recall_for_subagent(subagent, prompt)
        return
    request, speaker = off_record.request_in(prompt), counted_as(call.host.speaker(call))
    if is_first_call and request.kind:
        yield conversation.carry_out_request(prompt, turn, speaker)
    if request.kind in ("", off_record.GO_ON, off_record.REMARK):
        yield conversation.recall(prompt, spent=display.size("".join(missing)))
    if is_first_call and not (request.kind or conversation.is_paused()):
        yield conversation.reminder(prompt) if conversation.note_prompt(prompt, turn, speaker) == USER else ""


def _before_tool(call: Call, conversation: Conversation) -> Iterator[str]:
    """Hand over any warning about a file that is to be read or edited."""
    if call.text("tool") in call.host.file_tools and (action := from_arguments(call.value("arguments"))):
        yield conversation.hint(action, clock.now())


def _at_end(call: Call, conversation: Conversation) -> None:
    if not call.host.subagent(call):
        conversation.end(is_cleared=call.text("reason") == "clear")


def _after_tool(call: Call, conversation: Conversation) -> Iterator[str]:
    """Keep an edit or a command, and hand over what the past says about it. Other tools are passed over."""
    if action := call.host.action(call):
        action.call, action.folder, at = call.text("call"), call.text("folder"), clock.now()
        yield conversation.record_action(call.host.ended(call, action), at)
        if action.outcome == UNKNOWN and isinstance(step := call.value("step"), int):
            conversation.keep_for_later(_NO_OUTCOME_YET, {"step": step, "call": action.call, "at": at})


def _at_turn_end(call: Call, conversation: Conversation) -> None:
    """Keep the turn. Its prompt comes from the host, else from the prompt hook, else from the transcript."""
    if call.host.subagent(call):
        return
    _record_late_outcomes(call, conversation)
    if call.host.may_have_rewound(call) and (logged := call.last_turn()) and logged.rewinds_to:
        conversation.rewind(logged.rewinds_to, logged.at)
    prompt, name = call.host.prompt(call)
    prompt, reply, at = _typed(call.host, prompt), call.text("reply").strip(), None
    waiting = conversation.last_prompt()
    waiting = waiting if waiting and waiting["turn"] == name else None
    if waiting:
        prompt = prompt or waiting["text"]
    if not (prompt and reply) and (logged := call.last_turn()):
        typed = _typed(call.host, logged.user)
        if typed == prompt or (conversation.is_noted(typed) if waiting else not prompt):
            prompt, reply, at = typed, reply or logged.assistant, logged.at or None
    if prompt and not is_own_prompt(prompt):
        asides = call.host.asides(call)
        for aside in asides:
            conversation.end_turn(aside.user, aside.assistant, aside.at or None, counted_as(aside.speaker))
        if not (asides and asides[-1].assistant == reply):
            conversation.end_turn(prompt, reply, at, counted_as(call.host.speaker(call)))
    if scheduled := listed(call.value("scheduled")):
        conversation.note_scheduled([string(dig(each, "prompt")).strip() for each in scheduled])


_HOOKS: dict[str, Callable[[Call, Conversation], Iterable[str] | None]] = {
    START: _at_start,
    PROMPT: _at_prompt,
    TOOL: _after_tool,
    TURN_END: _at_turn_end,
    COMPACTION: lambda call, conversation: conversation.before_compaction(),
    BEFORE_TOOL: _before_tool,
    END: _at_end,
    SUBAGENT: lambda call, conversation: [conversation.standing_items(call.text("subagent"))],
}


def _missing_context(call: Call, conversation: Conversation, is_first_call: bool) -> list[str]:
    """Return what the context lacks because no hook has run since it began or was compacted."""
    if COMPACTION in call.host.events.values() and conversation.has_buffer():
        return conversation.after_compaction()
    if START in call.host.events.values() and not call.host.compaction_sign:
        return []
    read = conversation.transcript_read()
    is_compacted, size = call.find_compaction(read or 0)
    is_new = (read is None and is_first_call) or (call.host.drops_context_each_turn and call.text("source") == "clear")
    if is_new and read is not None:  # it has begun again under the same id
        conversation.note_context_lost()
    missing = conversation.after_compaction() if is_compacted else conversation.opening_context() if is_new else []
    if is_compacted or is_first_call:
        conversation.note_transcript_read(size)
    return missing or (conversation.context_for_each_turn() if call.host.drops_context_each_turn else [])


def _record_late_outcomes(call: Call, conversation: Conversation) -> list[str]:
    """Give the commands whose end the transcript has logged by now their outcomes, and return any hints."""
    pending = conversation.take_kept(_NO_OUTCOME_YET) if call.host.ends_late else []
    logged = call.host.logged_commands(call) if pending else {}
    hints = []
    for note in pending:
        if (action := logged.get(note["step"])) and action.outcome != UNKNOWN:
            action.call = note["call"]
            hints.append(conversation.record_action(action, note["at"]))
    return list(filter(None, hints))


def _typed(host: Host, prompt: str) -> str:
    """Return a prompt without what the host or we added to it."""
    prompt = without_injected(prompt)
    for mark in host.not_typed_from:
        prompt = prompt.partition(mark)[0]
    return prompt.strip()


def _named(names: list[str]) -> tuple[Host, str, str]:
    """Return the host, the event, and what its hook does."""
    if len(names) != 2:
        raise UsageError("hook takes a host, an event, and only --db and --llm with a value. Run `agy-memory setup`.")
    host, event = host_named(names[0]), names[1]
    for its in [host] if event in host.events else every_host():  # a hook may use another host's name for it
        if event in its.events:
            return host, event, its.events[event]
    raise UsageError(f"{event!r:.60} is no event. Use one of {', '.join(host.events)}.")


def _report(hook: str, error: BaseException) -> str:
    from traceback import extract_tb

    from ..hosts import failures

    if isinstance(error, (AgyMemoryError, OSError)):
        message = display.one_line(str(error))
    elif isinstance(error, MemoryError):
        message = OUT_OF_MEMORY
    else:  # its place but not its words, which may quote the conversation
        place = extract_tb(error.__traceback__)[-1]
        file = os.path.basename(place.filename)
        message = f"{type(error).__name__} in {file}, line {place.lineno}. Please report it."
    notice(message)
    try:
        failures.record(display.one_line(hook[:100]), message)
    except (OSError, RuntimeError) as failure:  # the second if there is no home folder
        notice(f"`doctor` will not know of this: {failure}")
    return message
