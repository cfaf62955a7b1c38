"""Serve the hooks of one conversation. Each hook is a process, so what they share is kept in `state`.

A hook pays for every module that it loads, and each needs only a part, so the methods import theirs.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from zlib import crc32

from .. import clock
from ..action import FAILURE, Action
from ..capture import background
from ..config import is_off, is_switched_on, names_a_model, setting
from ..errors import AgyMemoryError, BusyError
from ..files import write_whole
from ..hosts.host import Host
from ..item import KNOWLEDGE, REPLY, SCRIPT, TEAM_FILE, USER, Item, Origin, Record, Value
from ..project import branch_of
from ..recall.hit import Context
from ..store import checkouts, conversations, pauses, queue, state, usage
from ..store.database import Store, spool_folder
from ..store.pauses import Pause
from ..store.read import Filter
from ..text import advice, display, off_record
from ..text.secrets import Redactor

# In bytes.
OPENING_BUDGET = 4_000  # standing items take half of it at most
BRIEF_BUDGET = 1_900
BUFFER_BUDGET = 3_000
PROMPT_BUDGET = 4_000
LONGEST_NOTICE = 240
ALL_BUDGETS = 7_900  # every host passes on 8,000 whole

SHORT_WAIT, WAIT = 0.05, 3.0  # seconds for the write lock: while the user waits, and otherwise
MOST_PROMPTS = 20  # that wait for the end of a turn; `import` finds any others in the transcript

MOST_REMINDERS = 3  # in one conversation
# Seconds by which a host may log a prompt before its hook runs: usually, and while it starts.
_LOGGED_EARLY, _LOGGED_BEFORE = 2.0, 120.0

_BUFFER, _READ, _SCHEDULED, _REMINDERS = "buffer", "read", "scheduled", "reminders"
_WOKEN, _OFFERED, _CLEARED = "woken", "digest_offered", "cleared"
_CLEARING = 30.0  # seconds from the end of a cleared conversation to the start of the next

_DONE = {"added": "learned", "updated": "updated"}  # by outcome
_KEEPING = "[💡 Keeping memory]\n• "  # opens what the agent is told about memory itself
_HOW_TO_STORE = (
    "Keep corrections, conventions and root causes with store_memory (category 'rule' for how to work, project '.')."
)
_OFF_THE_RECORD = f"{_KEEPING}This conversation is not recorded. Store no memory."
_REMINDER = f"{_KEEPING}If this correction is meant to last, call store_memory with category 'rule' and project '.'."


class Conversation:
    """Decide what one conversation of a host is given, and what is kept of it."""

    def __init__(
        self, store: Store, place: str, host: Host, session: str, folder: str = "", *, goes_on: bool = False
    ) -> None:
        """Open a conversation by its host's id. A hook that `goes_on` with a turn belongs where that turn began."""
        self._store, self._host, self._host_id, self._folder = store, host, session, folder
        with store.reading():
            self._place, self._project = place, checkouts.stored_name(store, place)
            self._session = conversations.name_of(store, host.name, self._project, session)
            self._pauses = pauses.covering(store, self._project, session, clock.now())
            others = [it for it in conversations.namesakes(store, host.name, session) if it[0] != self._session]
            for name, project in others if goes_on and others and not self._is_under_way(self._session) else ():
                if self._is_under_way(name):
                    self._session, self._place, self._project = name, project, project
                    break
        self._only = Filter(self._project, current=clock.now(), unloaded=json.dumps(host.loaded_files(folder)))
        self._recalled: list[Item] = []  # for the user to know: what this hook has given, beyond the standing items
        self._learned: list[Record] = []
        self._notices: list[str] = []  # what the user must be told, however quiet we are to be

        # A pause for a process is over once a hook runs without its setting.
        if (off := [pause for pause in self._pauses if pause.scope == pauses.PROCESS]) and not is_off():
            store.try_write(lambda: pauses.end(store, off, clock.now() - _LOGGED_EARLY), WAIT)
            self._pauses = [pause for pause in self._pauses if pause not in off]
        pauses.note_seen(store, self._pauses)

    def is_paused(self) -> bool:
        return bool(self._pauses)

    def stay_off(self) -> None:
        """Note that the conversation runs with AGY_MEMORY_OFF, for a later import of its transcript."""
        if all(pause.scope != pauses.PROCESS for pause in self._pauses):
            pause = Pause(pauses.PROCESS, self._host_id, clock.now() - _LOGGED_BEFORE, host=self._host.name)
            with self._store.writing(WAIT) as store:
                pauses.begin(store, pause)

    def carry_out_request(self, prompt: str, turn: str, speaker: str) -> str:
        """Do what a prompt asks of memory itself, and return what the agent must know of that."""
        if not self.is_paused():
            self._store_prompts(self._waiting_prompts())  # it may mean one of them
        at = clock.now()
        try:
            self._store_turn({"text": prompt, "at": at, "speaker": speaker}, "")
        except AgyMemoryError as error:
            self._notices.append(f"This request was NOT carried out. {error}")
        with self._store.reading() as store:
            self._pauses = pauses.covering(store, self._project, self._host_id, clock.now())
        self.note_prompt(off_record.request_in(prompt).rest, turn, speaker, at)
        words = " ".join(self._notices) + ("" if self._host.notice_field else " Tell the user.")
        answer = _KEEPING + words + " Store no memory." * self.is_paused() if self._notices else ""
        self._notices = self._notices if self._host.notice_field else []  # else the agent has just been given them
        return answer

    def opening_context(self, *, is_cleared: bool = False) -> list[str]:
        """Return what an empty context needs: the standing items, where the project's work stands, and how to store."""
        from ..recall import brief

        self.read_team_file()
        standing = self.standing_items()
        with self._store.showing() as store:
            name, at = state.get(store, _CLEARED, ("", 0))
            is_ours = is_cleared and clock.now() - at < _CLEARING
            name = name if is_ours and conversations.address(store, name)[1] == self._project else ""
            work = brief.of_project(store, self._only, clock.now(), BRIEF_BUDGET, self._session, name)
        self._note_given(work, clock.now())
        if self.is_paused() and self._host.notice_field:
            self._notices.append("Recording is paused here. `agy-memory status` says what ends that.")
        return [standing, work.text, self._how_to_store()]

    def context_for_each_turn(self) -> list[str]:
        """Return what each turn needs, for a host that drops our text after one."""
        return [self.standing_items(), self._how_to_store()]

    def _how_to_store(self) -> str:
        how = "" if names_a_model("AGY_MEMORY_LLM") else _KEEPING + _HOW_TO_STORE
        return _OFF_THE_RECORD if self.is_paused() else how

    def note_context_lost(self) -> None:
        """Let the conversation's own turns be recalled, since its context has lost them."""
        self._put(state.COMPACTED, clock.now(), SHORT_WAIT)

    def standing_items(self, subagent: str = "") -> str:
        """Return the standing items, for an empty context or a subagent, which sees nothing of what its parent got."""
        from ..recall import injection

        context = injection.standing(self._store, self._only, OPENING_BUDGET)
        session, now = self._subagent_session(subagent), clock.now()

        def note() -> None:
            usage.start_afresh(self._store, session, now)
            usage.note_handed(self._store, session, [hit.item for hit in context.hits], now)

        self._write_unless_paused(note, 0)
        return context.text

    def after_compaction(self) -> list[str]:
        """Return what a compacted context needs: the standing items, and the working buffer."""
        from ..recall import brief

        if not (self.has_buffer() or self.is_paused()):
            self._store_prompts(self._waiting_prompts())
        with self._store.showing() as store:
            buffer = brief.of_session(store, self._session, self._only, BUFFER_BUDGET).text

        def note() -> None:
            state.remove(self._store, _BUFFER, session=self._session)
            state.put(self._store, state.COMPACTED, clock.now(), session=self._session)

        self._write_unless_paused(note, SHORT_WAIT)
        return [self.standing_items(), buffer, _OFF_THE_RECORD * self.is_paused()]

    def before_compaction(self) -> None:
        """Store the prompt that is being worked on. The text is made when it is due: a value may change until then."""
        self.end()
        self._put(_BUFFER, True, WAIT)

    def rewind(self, since: float, until: float) -> None:
        """Take out of recall the turns that the user took back."""
        from ..store import withdrawal

        self._store_prompts([waiting for waiting in self._waiting_prompts()[:-1] if waiting["at"] < until])
        self._write_unless_paused(lambda: withdrawal.rewind(self._store, self._session, since, until), WAIT)

    def end(self, *, is_cleared: bool = False) -> None:
        """Store the prompts that got no answer, and have the conversation digested."""
        if is_cleared:  # the next one in this terminal begins at once, and goes on from it
            self._write_unless_paused(lambda: state.put(self._store, _CLEARED, (self._session, clock.now())), WAIT)
        if self._is_under_way(self._session):
            self._store_prompts(self._waiting_prompts())
            self._change_waiting(lambda now: [now[-1] | {"is_stored": True}])
        with self._store.reading() as store:
            is_waiting = any(each.session == self._session for each in queue.waiting(store))
            is_synced = state.get(store, state.SYNC)
        if is_waiting or is_synced:
            self._write_unless_paused(lambda: queue.make_due(self._store, self._session), WAIT)
            background.start(self._store)

    def wake_digests(self) -> None:
        """Start the digests that were missed, and report one that failed."""
        with self._store.reading() as store:
            is_due = any(each.due_at <= clock.now() and not each.is_for_the_agent for each in queue.waiting(store))
            errors = [failure["error"] for failure in queue.failures(store).values() if not failure["is_told"]]
        if errors and self._store.try_write(lambda: queue.note_told(self._store), SHORT_WAIT):
            self._notices.append(f"Digests wait, since the model failed. {errors[0]} `agy-memory digest` tries again.")
        if is_due and not self._get(_WOKEN) and not self.is_paused():
            self._put(_WOKEN, True, SHORT_WAIT)
            background.start(self._store)

    def offer_digests(self) -> None:
        """Tell the user once that there is a digest, if they have not chosen for or against it."""
        if not self._host.notice_field or setting("AGY_MEMORY_LLM") or is_switched_on("AGY_MEMORY_QUIET"):
            return
        is_due = not (state.fetch(self._store, _OFFERED) or self.is_paused())
        if is_due and self._store.try_write(lambda: state.put(self._store, _OFFERED, True), SHORT_WAIT):
            how = f"`agy-memory setup {self._host.name} --llm host` turns it on."
            self._notices.append(f"Your agent's own model can now write notes of each conversation. {how}")

    def has_buffer(self) -> bool:
        return self._get(_BUFFER) is not None

    def read_team_file(self) -> None:
        """Take in the notes that the repository shares, if their file has changed."""
        if (top := getattr(self._place, "top", "")) and not self.is_paused():
            status = os.lstat(path) if os.path.lexists(path := f"{top}/{TEAM_FILE}") else None
            version = status and [status.st_mtime_ns, status.st_size]
            name = f"team.{crc32(top.encode(errors='replace'))}"
            if state.fetch(self._store, name) == version:
                return
            from ..capture import team

            def take_in() -> None:
                self._notices += filter(None, [team.import_notes(self._store, self._place)])
                state.put(self._store, name, version)

            self._store.try_write(take_in, WAIT)

    def recall(self, prompt: str, spent: int = 0) -> str:
        """Return what matters for a prompt and is not yet in the context. `spent` bytes go with it."""
        from ..recall import injection

        self.read_team_file()
        budget = min(PROMPT_BUDGET, ALL_BUDGETS - spent)
        # During a pause, nothing notes that such a host's context is empty again.
        only_new = not (self._host.drops_context_each_turn and self.is_paused())
        context = injection.prefetch(self._store, prompt, self._only, budget, self._host_id, self._session, only_new)
        self._recalled += [hit.item for hit in context.hits if hit.signals]
        return context.text

    def recall_for_subagent(self, subagent: str, task: str) -> str:
        """Return what matters for a subagent's task, whatever its parent was given."""
        from ..recall import injection

        name = self._subagent_session(subagent)
        return injection.prefetch(self._store, task, self._only, PROMPT_BUDGET, self._host_id, name, only_new=True).text

    def reminder(self, prompt: str) -> str:
        """Return, a few times at most, a line that asks the agent to store a correction, where no digest will."""
        is_correction = bool(advice.corrections_in(prompt))
        if names_a_model("AGY_MEMORY_LLM") or not (is_correction or advice.may_change_something(prompt)):
            return ""
        from ..capture import rules
        from ..recall import pipeline
        from ..text.statements import statements_in

        with self._store.showing() as store:
            said = Item(text=prompt, project=self._project, at=clock.now())
            given = self._get(_REMINDERS, 0)
            if given >= MOST_REMINDERS or rules.preview(store, said, statements_in(prompt), Origin.USER):
                return ""
            stale = pipeline.spoken_of(store, prompt, self._only.also(kind=("fact", "decision")))
        if not (stale or is_correction):
            return ""
        self._put(_REMINDERS, given + 1, SHORT_WAIT)
        tool = "record_decision" if stale and stale.kind == "decision" else "store_memory"
        update = stale and f"If this changes the memory {display.escaped(stale.id)}, update that id with {tool}."
        return _KEEPING + update if update else _REMINDER

    def notice(self) -> str:
        """Return a line for the user on what this hook has recalled or learned; empty if there is nothing to say."""
        known = [item.id for item in self._recalled if item.layer == KNOWLEDGE]
        turns = len({item.id.removesuffix(REPLY) for item in self._recalled if item.layer != KNOWLEDGE})
        recalled = known + [display.counted(turns, "earlier turn")] * bool(turns)
        parts = [f"recalled {', '.join(recalled)}"] * bool(recalled)
        parts += [f"{_DONE[it['outcome']]} “{it['text']}”" for it in self._learned if it["outcome"] in _DONE]
        is_due = parts and not is_switched_on("AGY_MEMORY_QUIET")
        usual = display.cut(f"agy-memory {'; '.join(parts)}", LONGEST_NOTICE) if is_due else ""
        needed = [f"agy-memory: {notice}" for notice in self._notices + self.take_kept(state.NOTICES)]
        return display.one_line(" ".join([*needed, usual]))

    def notice_for_agent(self) -> str:
        """Return what the user must be told, for a host that shows them no line of ours."""
        needed = self._notices + self.take_kept(state.NOTICES)
        return _KEEPING + display.escaped(f"Tell the user: {' '.join(needed)}") if needed else ""

    def note_scheduled(self, prompts: list[str]) -> None:
        """Note the prompts that the agent has set a timer for. When they come, they look like the user's."""
        self._put(_SCHEDULED, [crc32(prompt.encode(errors="replace")) for prompt in prompts], WAIT)

    def transcript_read(self) -> int | None:
        """Return up to which byte the transcript was searched for a compaction; None for a new conversation."""
        position: int | None = self._get(_READ)
        return position

    def note_transcript_read(self, position: int) -> None:
        self._put(_READ, position, SHORT_WAIT)

    def last_prompt(self) -> Record | None:
        """Return the last prompt's `text`, `at` and `turn`."""
        return next(reversed(self._waiting_prompts()), None)

    def is_noted(self, prompt: str) -> bool:
        """Tell whether the last prompt had these words."""
        noted = (self.last_prompt() or {}).get("text")
        return noted is not None and noted in (prompt, self._redactor().redact(off_record.request_in(prompt).rest))

    def note_prompt(self, prompt: str, turn: str, speaker: str, stored_at: float = 0.0) -> str:
        """Keep a prompt for the end of its turn, when most hosts do not repeat it. Return who wrote it."""
        redactor, last = self._redactor(), self.last_prompt()
        text = redactor.redact(prompt)
        speaker = SCRIPT if crc32(prompt.encode()) in self._get(_SCHEDULED, []) else speaker
        is_again = turn and last and (last["turn"], last["text"]) == (turn, text)  # a timer started the turn again
        if not (is_again or self.is_paused()):
            waiting = {"text": text, "at": stored_at or clock.now(), "turn": turn, "speaker": speaker}
            waiting |= {"is_stored": bool(stored_at), "secrets": redactor.known}
            self._change_waiting(lambda prompts: [*(it for it in prompts if not it["is_stored"]), waiting])
        return speaker

    def end_turn(self, prompt: str, reply: str, at: float | None, speaker: str) -> None:
        """Store a turn, after the prompts that were interrupted or followed by another before an answer came."""
        prompts = self._waiting_prompts()
        is_noted = bool(prompts) and self.is_noted(prompt)
        self._store_prompts(prompts[:-1] if is_noted else prompts)
        own = prompts[-1] if is_noted else {"at": at}
        prompt = str(own.get("text", prompt))  # any request in it was obeyed when it was noted
        self._store_turn(own | {"text": prompt} | ({} if speaker == USER else {"speaker": speaker}), reply)
        if prompts:  # the last one stays, since a turn can end a second time
            last = prompts[-1] | {"is_stored": True}
            self._change_waiting(lambda now: [new for new in now if new not in prompts] or [last])

    def record_action(self, action: Action, at: float | None = None) -> str:
        """Store an edit or a command as an event. Return what the past says about it, once in a conversation."""
        from ..capture import actions

        origin = {"project": str(self._project), "session": self._host_id, "agent": self._host.name}
        if (self.last_prompt() or {}).get("text", "").endswith(off_record.WITHHELD):
            return ""  # it may act on the remark
        fields = actions.event_of(action, origin | {"at": at or clock.now()}, redactor := self._redactor())
        try:
            with self._store.writing(WAIT, durable=False) as store:  # an import brings back what a power cut takes
                actions.keep(store, fields)
                state.add_secrets(store, self._host_id, redactor.known)
        except BusyError:
            from ..capture import spool

            spool.put(self._store.path, fields)
            background.start(self._store)
        return self.hint(action, fields["at"]) if action.files or action.outcome == FAILURE else ""

    def keep_for_later(self, name: str, value: Value) -> None:
        """Add to a list that a later hook takes."""
        self._write_unless_paused(lambda: state.add(self._store, name, value, session=self._session), WAIT)

    def take_kept(self, name: str) -> list[Value]:
        kept: list[Value] = self._get(name, [])
        if kept:
            self._store.try_write(lambda: state.remove(self._store, name, session=self._session), SHORT_WAIT)
        return kept

    def _subagent_session(self, subagent: str) -> str:
        """Return the name under which it is noted what a subagent was given."""
        return f"{self._session}/{subagent}" if subagent else self._session

    def hint(self, action: Action, at: float) -> str:
        """Return what the past says about a file or a failure, once in a conversation."""
        from ..recall import hints

        with self._store.showing() as store:
            hint = hints.for_action(store, action, self._only, self._session)
        self._note_given(hint, at)
        return hint.text

    def _note_given(self, context: Context, at: float) -> None:
        if given := [hit.item for hit in context.hits]:
            self._write_unless_paused(lambda: usage.note_handed(self._store, self._session, given, at), 0)

    def _store_prompts(self, prompts: list[Record]) -> None:
        for waiting in prompts:
            if not waiting["is_stored"]:
                self._store_turn(waiting, "")

    def _store_turn(self, waiting: Record, reply: str) -> None:
        from ..capture import live
        from ..capture.turn import Turn

        at = clock.parse_or_now(waiting["at"])
        turn = Turn(waiting["text"], reply, self._host_id, self._place, agent=self._host.name, at=at)
        turn.speaker = waiting.get("speaker", USER)
        turn.origin = Origin.USER if self._host.knows_scripts else Origin.AGENT
        turn.branch, turn.secrets = branch_of(self._folder) if self._folder else "", self._redactor().known
        synced = live.sync(self._store, turn)
        self._learned += synced["changes"]
        self._notices += filter(None, [synced["notice"]])

    def _redactor(self) -> Redactor:
        """Return a redactor with the conversation's secrets. Those of a prompt that met a lock wait with it."""
        noted = (self.last_prompt() or {}).get("secrets", [])
        stored = state.fetch(self._store, state.SECRETS, [], session=self._host_id)
        return Redactor(self._host_id, dict.fromkeys([*stored, *noted]))

    def _waiting_prompts(self, session: str = "") -> list[Record]:
        """Return the prompts that wait for the end of their turn."""
        if os.path.exists(path := self._waiting_prompts_file(session)):
            with open(path, "rb") as file:
                return list(json.load(file))
        return list(state.fetch(self._store, state.PROMPTS, [], session=session or self._session))

    def _waiting_prompts_file(self, session: str = "") -> str:
        return f"{spool_folder(self._store.path)}/{(session or self._session).encode().hex()[-120:]}.prompts"

    def _is_under_way(self, session: str) -> bool:
        return any(not waiting["is_stored"] for waiting in self._waiting_prompts(session))

    def _change_waiting(self, changed: Callable[[list[Record]], list[Record]]) -> None:
        """Change the prompts that wait. While the database takes no write, a file beside it holds them."""
        store, now, file = self._store, clock.now(), self._waiting_prompts_file()

        def write() -> None:
            conversations.note_active(store, self._host.name, self._project, self._host_id, now)
            prompts = changed(self._waiting_prompts())[-MOST_PROMPTS:]
            state.put(store, state.PROMPTS, prompts, session=self._session)
            state.add_secrets(store, self._host_id, prompts[-1].get("secrets", []))
            state.drop_conversations(store, now - state.KEPT)
            is_withheld = prompts[-1]["text"].endswith(off_record.WITHHELD)
            pauses.pause_agent_for_turn(store, self._host.name, self._project, self._host_id, is_withheld)

        if not store.try_write(write, SHORT_WAIT):
            write_whole(file, json.dumps(changed(self._waiting_prompts())[-MOST_PROMPTS:]).encode(), durable=False)
        elif os.path.exists(file):
            os.unlink(file)

    def _get(self, name: str, default: Value = None) -> Value:
        return state.fetch(self._store, name, default, session=self._session)

    def _put(self, name: str, value: Value, patience: float) -> None:
        self._write_unless_paused(lambda: state.put(self._store, name, value, session=self._session), patience)

    def _write_unless_paused(self, write: Callable[[], object], patience: float) -> None:
        """Do some bookkeeping if the file is free, or becomes so within `patience` seconds. A pause allows none."""
        if patience and not self.is_paused():
            self._store.try_write(write, patience)
        elif not self.is_paused():
            self._store.try_write_now(write)
