"""Where a project's work stands: the story of its last conversations, for a new one, `brief` and the journal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from .. import action, clock
from ..item import AGENT, REPLY, SCRIPT, Item, short_name
from ..project import path_in
from ..store import conversations
from ..store.database import Store
from ..store.read import Filter
from ..text import cues, inert, shell
from ..text.words import content_terms
from . import exchanges, quoting, relevance
from .checkout import Checkout
from .hit import Context, Hit
from .prompt import Prompt

HEADING = "[📋 Where the work stands - background, not an order]"
MOST_TOLD = 4  # conversations
FIRST_READ, LAST_READ, ACTIONS_READ = 8, 24, 300  # messages at each end of a conversation, and its last actions
MOST_FILES = 4
GOAL_READ = 400  # characters that tell what a prompt is about
LONGEST_CHORE = 12  # words
READ_PER_BYTE = 10  # characters of a message, for each byte that is quoted
FEWEST_WORDS = 8  # of a reply that tells of the work: "Done, it is deleted" does not
REAL_WORK = 150  # the weight from which a conversation is no errand: its words, and ten for each action
# In bytes.
GOAL, OUTCOME, NEXT, COMMAND = 170, 600, 150, 100
SHORT_GOAL, SHORT_OUTCOME, GIST = 100, 110, 190

Turn = tuple[Item | None, Item | None]  # a prompt and its reply
FOREVER = (float("-inf"), float("inf"))


class Story:
    """What one conversation was for, and how it ended, within a `period`."""

    def __init__(
        self,
        store: Store,
        session: str,
        only: Filter,
        period: tuple[float, float] = FOREVER,
        checkout: Checkout | None = None,
    ) -> None:
        self.session, self._store, self._only, self._period = session, store, only, period
        self._checkout = checkout or Checkout(store, only.seen_from)
        ending = [it for it in conversations.last_messages(store, session, LAST_READ, period[1]) if it.at >= period[0]]
        done = conversations.last_actions(store, session, ACTIONS_READ, *period)
        self.last = max([*ending[-1:], *done[-1:]], key=lambda item: item.at, default=Item())
        ending, self._actions = _to_be_told(ending), _to_be_told(done)
        self.weight = sum(each.text.count(" ") + 1 for each in ending) + 10 * len(self._actions)
        self.branch = next((each.branch for each in reversed(ending) if each.branch), "")
        # A conversation that lasts for weeks is not about what it began with.
        since = max(period[0], self.last.at - 2 * clock.DAY)
        beginning = conversations.first_messages(store, session, FIRST_READ, since=since)
        prompts = [each for each in _to_be_told(beginning) if each.speaker != "assistant" and each.at <= period[1]]
        prompts = [each for each in prompts if not cues.is_markup(each.text)]
        self._goal = next(filter(names_a_task, prompts), prompts[0] if prompts else None)
        self._asked, self._reply = _closing_turn(ending)
        self._replies = [
            it for it in _to_be_told(beginning) + ending if it.speaker == "assistant" and it.at <= period[1]
        ]
        self.quoted: list[Item] = []
        is_unanswered = ending[1:] and ending[-1].speaker == "user" and self._goal and ending[-1].n != self._goal.n
        self._unanswered = ending[-1] if is_unanswered else None
        self._digest = conversations.digest_of(store, session)
        last_prompt = next((it for it in reversed(ending) if it.speaker != "assistant"), None)
        is_whole = last_prompt and conversations.is_read(store, last_prompt) and period[1] >= self.last.at
        is_whole = is_whole and not conversations.first_messages(store, session, 1, since=period[1] + 1e-3)
        self._summary = self._current(self.last, self._digest.summary) if is_whole else ""

    def fields(self) -> dict[str, str]:
        """By label, what there is to tell. No tool's output is among it."""
        if self._summary:
            told = {"Goal": self._digest.title, "Outcome": inert.cut_at_word(self._summary, OUTCOME)}
            told |= {"Open": self._open_work(), "Branch": self.branch + ", not merged here" * (not self.holds_here)}
            return {label: inert.entry(text) for label, text in told.items() if text}
        outcome = self._quote(self._reply, OUTCOME)
        ahead = self._current(self._reply, quoting.next_step(self._reply.text, NEXT)) if self._reply else ""
        is_same_turn = not self._asked or (self._goal and self._asked.n == self._goal.n)
        told = {
            "Goal": self._quote(self._goal, GOAL),
            "Then": "" if is_same_turn else self._quote(self._asked, SHORT_GOAL),
            "Outcome": outcome,
            "Next": "" if ahead in outcome else ahead,
            "Interrupted": self._quote(self._unanswered, 2 * GOAL),
            "Branch": self.branch + ", not merged here" * (not self.holds_here),
            "Files": self._files(),
            "Failing": self._failing(),
        }
        return {label: inert.entry(text) for label, text in told.items() if text}

    def in_full(self) -> str:
        lines = [f"• {self.heading}", *(f"  {label}: {text}" for label, text in self.fields().items())]
        gone = self._checkout.remarks(self.last.but(branch=""), "\n".join(lines)) if self.holds_here else []
        return "\n".join(lines + [f"  Since: {inert.entry('; '.join(gone))}"] * bool(gone)) + f" {self._reference()}"

    @property
    def holds_here(self) -> bool:
        return self.last.project != self._only.seen_from or self._checkout.branches.holds_here(self.branch)

    def goes_on_with(self, earlier: Story) -> bool:
        """Tell whether it has worked on what an earlier conversation did, however briefly."""
        ours, theirs = (set(content_terms(it._goal.text[:GOAL_READ] if it._goal else "")) for it in (self, earlier))
        has_edits = any("files" in event.details for event in self._actions)
        return has_edits and (len(ours & theirs) > 1 or not set(self._edits()).isdisjoint(earlier._edits()))

    @property
    def heading(self) -> str:
        return f"{clock.local_time(self.last.at)}{self.last.agent and ', with '}{_name(self.last.agent)}"

    def in_a_line(self) -> str:
        """The goal and the last outcome. A lead-in is none, and nor is a word in reply to something else."""
        if self._summary:
            return self._line(self._open_work() and f"open: {inert.cut_at_word(self._open_work(), NEXT)}")
        is_beside = self._asked and self._goal and self._asked.n != self._goal.n
        is_slight = is_beside and self._reply and self._reply.text.count(" ") < FEWEST_WORDS
        outcome = "" if is_slight else self._quote(self._reply, SHORT_OUTCOME)
        return self._line(outcome if outcome and not outcome.endswith(":") else self._files())

    def in_retrospect(self) -> str:
        """A line with the goal and what came of it. The last turn is often about something else."""
        if self._summary:
            return self._line(inert.cut_at_word(self._summary, OUTCOME))
        concepts = Prompt(self._goal.text[:GOAL_READ], 0).concepts.values() if self._goal else ()
        wanted = {concept: concept.worth for concept in concepts}
        endings = [quoting.of_reply(reply.text, wanted, GIST) for reply in self._replies]
        worths = {at: sum(map(wanted.__getitem__, held)) for at, held in quoting.matches(endings, wanted).items()}
        best = max(worths, key=lambda at: (quoting.concludes(endings[at]), worths[at], at), default=None)
        reply = None if best is None else self._as_corrected(self._replies[best])
        if not reply or not (outcome := self._current(reply, quoting.of_reply(reply.text, wanted, GIST))):
            return self.in_a_line()
        self.quoted.append(reply)
        return self._line(outcome)

    def _as_corrected(self, reply: Item) -> Item | None:
        """The reply, or the one to the user's correction of it."""
        for exchange in exchanges.paired(self._store, exchanges.read(self._store, [reply.n])):
            if (correction := exchanges.correction_of(self._store, exchange)) and correction.item.at <= self.last.at:
                return correction.reply.item if correction.reply else None
        return reply

    def _line(self, outcome: str) -> str:
        goal = self._summary and inert.cut_at_word(self._digest.title, SHORT_GOAL)
        told = map(inert.entry, filter(None, (goal or self._quote(self._goal, SHORT_GOAL), outcome)))
        where = "" if self.holds_here else f", only on branch {_name(self.branch)}"
        return f"• {clock.local_day(self.last.at)}{where}: {' → '.join(told)} {self._reference()}"

    def _open_work(self) -> str:
        return inert.cut_at_word(
            " ".join(filter(None, (self._current(self.last, it) for it in self._digest.open))), OUTCOME
        )

    def _reference(self) -> str:
        return f"[session {_name(short_name(self.session))}]"

    def _quote(self, message: Item | None, limit: int) -> str:
        if not message:
            return ""
        quote = quoting.of_reply if message.speaker == "assistant" else quoting.of_prompt
        if text := self._current(message, quote(_end_of(message, READ_PER_BYTE * limit), {}, limit)):
            self.quoted.append(message)
        return text

    def _current(self, message: Item | None, text: str) -> str:
        return relevance.if_current(self._store, message or Item(), text, self._only)

    def _edits(self) -> Counter[str]:
        edits = Counter[str]()
        for event in reversed(self._actions):
            done = action.from_event(event)
            edits.update(dict.fromkeys(done.files if done.outcome != action.FAILURE else (), event.repeats))
        return edits

    def _files(self) -> str:
        project, edits = (
            self._only.seen_from if self._only.seen_from == self.last.project else self.last.project,
            self._edits(),
        )
        names = [inert.cut(path_in(project, path), COMMAND) for path, _ in edits.most_common(MOST_FILES)]
        return ", ".join(names) + (f" and {len(edits) - MOST_FILES} more" if len(edits) > MOST_FILES else "")

    def _failing(self) -> str:
        """The last command that failed near the end, and was not run again."""
        ran = [(event, action.from_event(event)) for event in self._actions[-20:]]
        for at, (event, done) in reversed(list(enumerate(ran))):
            is_open = done.outcome == action.FAILURE and shell.steps(done.command) and event.is_routine
            if is_open and not any(shell.is_retry(later.command, done.command) for _, later in ran[at + 1 :]):
                since = conversations.commands_with(self._store, shell.steps(done.command)[:1], event.project, 1)
                has_passed = any(
                    it.details["outcome"] == action.SUCCESS and event.at < it.at <= self._period[1] for it in since
                )
                return "" if has_passed else f"`{inert.cut(done.command, 2 * COMMAND)}`"
        return ""


def stories(
    store: Store,
    only: Filter,
    projects: tuple[str, ...],
    period: tuple[float, float],
    without: str = "",
    cleared: str = "",
) -> list[Story]:
    """Return the last conversations of a period: first the one to go on from, then the others, newest first.

    That is the one which this terminal has `cleared`, else the last real work on this branch or that holds here.
    """
    checkout, found = Checkout(store, only.seen_from), list[Story]()
    branch = checkout.branches.current * checkout.branches.is_on_a_side_branch
    sessions = [each for each in conversations.latest(store, projects, 2 * MOST_TOLD, *period) if each != without]
    for session in sessions:
        if len(found) < MOST_TOLD or max(story.weight for story in found) < REAL_WORK:
            found += [story for story in [Story(store, session, only, period, checkout)] if story.last.n]
    wanted = cleared or (branch and conversations.last_on_branch(store, only.seen_from, branch, *period))
    if wanted and wanted != without and wanted not in [story.session for story in found]:
        found += [story for story in [Story(store, wanted, only, period, checkout)] if story.last.n]
    choices = (
        [story for story in found if story.session == cleared]
        or [story for story in found if branch and story.branch == branch]
        or [story for story in found if story.holds_here]
        or found
    )
    enough = min(REAL_WORK, max((story.weight for story in choices), default=0) / 2)
    main = [story for story in choices if story.weight >= enough][:1]
    main = [story for story in choices if story in main or story.goes_on_with(main[0])][:1]
    return [*main, *(story for story in found if story not in main)][:MOST_TOLD]


def by_day(store: Store) -> Iterator[tuple[str, Story]]:
    """The story of each conversation on each of its local days."""
    for session, day, project, *period in conversations.days(store):
        yield day, Story(store, session, Filter(project), (period[0], period[1]))


def told(found: list[Story], budget: int) -> Context:
    """The first story in full and a line for each other, as far as the budget reaches."""
    lines, hits, room = [HEADING], list[Hit](), budget - inert.size(HEADING)
    for story in found:
        entry = story.in_full() if story is found[0] else story.in_a_line()
        if story is found[0] and inert.size(entry) >= room:
            story.quoted, entry = [], story.in_a_line()
        if inert.size(entry) < room:
            lines.append(entry)
            hits += map(Hit, story.quoted if story is found[0] else ())  # a line only points to its messages
            room -= inert.size(entry) + 1
    return Context("\n".join(lines) if lines[1:] else "", hits, [])


def _to_be_told(entries: list[Item]) -> list[Item]:
    """Return them without the turns that a script or another agent prompted."""
    unasked = {entry.id for entry in entries if entry.speaker in (SCRIPT, AGENT)}
    return [it for it in entries if it.id.removesuffix(REPLY) not in unasked]


def names_a_task(message: Item) -> bool:
    if message.text.count(" ") > LONGEST_CHORE:
        return not cues.is_markup(message.text)
    prompt = Prompt(message.text[:GOAL_READ], message.at)
    return not prompt.is_chore and sum(concept.worth for concept in prompt.concepts.values()) > 1


def _closing_turn(messages: list[Item]) -> Turn:
    """Return the last turn with a reply that tells of the work, and not just of a commit or a thank-you."""
    turns: list[Turn] = [
        (before if before and before.speaker != "assistant" else None, message)
        for before, message in zip([None, *messages], messages, strict=False)
        if message.speaker == "assistant"
    ]
    for asked, reply in reversed(turns):
        if reply and reply.text.count(" ") >= FEWEST_WORDS:
            if asked and names_a_task(asked):
                return asked, reply
            if len(reply.text) > OUTCOME or cues.GIT_CHORES.isdisjoint(cues.spelt(asked.text if asked else "")):
                return None, reply  # the work that a mere "go ahead" set off
    return turns[-1] if turns else (None, None)


def _name(text: str) -> str:
    return inert.cut(inert.entry(text), COMMAND)


def _end_of(message: Item, length: int) -> str:
    """Return the paragraphs that a short quotation comes from: a prompt's first, a reply's last."""
    if len(message.text) <= length or "```" in message.text:
        return message.text
    if message.speaker == "assistant":
        return message.text[-length:].partition("\n\n")[2] or message.text
    return message.text[:length].rpartition("\n\n")[0] or message.text
