"""Say where things stand, within a budget: the handover from the last conversations, and what is open."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from .. import action, clock
from ..clock import DAY
from ..item import AGENT, HISTORY, KNOWLEDGE_KINDS, OUTCOMES, REPLY, SCRIPT, SETTLED, Item, short_name
from ..project import parents_of, path_in
from ..store import conversations, read
from ..store.database import Store
from ..store.read import Filter
from ..text import advice, cues, display, shell
from ..text.off_record import WITHHELD
from ..text.words import content_terms
from . import context, history, quoting, relevance, revisit
from .candidates import read_hits
from .context import Checkout
from .hit import Context, Hit, section
from .prompt import Prompt

HEADING = "[📋 Where the work stands - background, not an order]"
MOST_STORIES = 4  # conversations
FIRST_READ, LAST_READ, ACTIONS_READ = 8, 24, 300  # messages at each end of a conversation, and its last actions
MOST_FILES = 4
GOAL_READ = 400  # characters that show what a prompt is about
LONGEST_CHORE = 12  # words
READ_PER_BYTE = 10  # characters of a message, for each byte that is quoted
FEWEST_WORDS = 8  # of a reply that reports on the work: "Done, it is deleted" does not
REAL_WORK = 150  # the weight from which a conversation is no errand: its words, and ten for each action
# In bytes.
GOAL, OUTCOME, NEXT, COMMAND = 170, 600, 150, 100
SHORT_GOAL, SHORT_OUTCOME, GIST = 100, 110, 190

FOREVER = (float("-inf"), float("inf"))

Span = tuple[float, float]  # of time


class Story:
    """Summarise what one conversation was for, and how it ended, within a `period`."""

    def __init__(self, store: Store, session: str, only: Filter, period: Span, checkout: Checkout | None = None):
        self.session, self._store, self._only, self._period = session, store, only, period
        self._checkout = checkout or Checkout(store, only.seen_from)
        ending = [it for it in conversations.last_messages(store, session, LAST_READ, period[1]) if it.at >= period[0]]
        done = conversations.last_actions(store, session, ACTIONS_READ, *period)
        self.last = max([*ending[-1:], *done[-1:]], key=lambda item: item.at, default=Item())
        ending, self._actions = _with_a_person(ending), _with_a_person(done)
        self.weight = sum(each.text.count(" ") + 1 for each in ending if each.text != WITHHELD) + 10 * len(
            self._actions
        )
        self.branch = next((each.branch for each in reversed(ending) if each.branch), "")
        # A conversation that lasts for weeks is not about what it began with.
        since = max(period[0], self.last.at - 2 * clock.DAY)
        beginning = _with_a_person(conversations.first_messages(store, session, FIRST_READ, since=since))
        prompts = [each for each in beginning if each.speaker != "assistant" and each.at <= period[1]]
        prompts = [each for each in prompts if not cues.is_host_notice(each.text) and each.text != WITHHELD]
        self._goal = next(filter(names_a_task, prompts), prompts[0] if prompts else None)
        self._asked, self._reply = _closing_turn(ending)
        self._replies = [it for it in beginning + ending if it.speaker == "assistant" and it.at <= period[1]]
        self.quoted: list[Item] = []
        is_unanswered = ending[1:] and ending[-1].speaker == "user" and self._goal and ending[-1].n != self._goal.n
        self._unanswered = ending[-1] if is_unanswered else None
        self._digest = conversations.digest_of(store, session)
        last_prompt = next((it for it in reversed(ending) if it.speaker != "assistant"), None)
        is_whole = last_prompt and conversations.is_read(store, last_prompt) and period[1] >= self.last.at
        is_whole = is_whole and not conversations.first_messages(store, session, 1, since=period[1] + 1e-3)
        self._summary = self._current(self.last, self._digest.summary) if is_whole else ""

    def fields(self) -> dict[str, str]:
        """Return the summary's parts by label. No tool's output is among them."""
        branch = self.branch + ", not merged here" * (not self.holds_here)
        if self._summary:
            parts = {"Goal": self._digest.title, "Outcome": display.cut_at_word(self._summary, OUTCOME)}
            parts |= {"Open": self._open_work(), "Branch": branch}
            return {label: display.escaped(text) for label, text in parts.items() if text}
        outcome = self._quote(self._reply, OUTCOME)
        ahead = self._current(self._reply, quoting.next_step(self._reply.text, NEXT)) if self._reply else ""
        is_same_turn = not self._asked or (self._goal and self._asked.n == self._goal.n)
        parts = {
            "Goal": self._quote(self._goal, GOAL),
            "Then": "" if is_same_turn else self._quote(self._asked, SHORT_GOAL),
            "Outcome": outcome,
            "Next": "" if ahead in outcome else ahead,
            "Interrupted": self._quote(self._unanswered, 2 * GOAL),
            "Branch": branch,
            "Files": self._files(),
            "Failing": self._failing(),
        }
        return {label: display.escaped(text) for label, text in parts.items() if text}

    def in_full(self) -> str:
        lines = [f"• {self.heading}", *(f"  {label}: {text}" for label, text in self.fields().items())]
        gone = self._checkout.remarks(self.last.but(branch=""), "\n".join(lines)) if self.holds_here else []
        lines += [f"  Since: {display.escaped('; '.join(gone))}"] * bool(gone)
        return "\n".join(lines) + f" {self._reference()}"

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
        agent = display.escaped(self.last.agent, COMMAND)
        return clock.local_time(self.last.at) + (agent and f", with {agent}")

    def in_a_line(self) -> str:
        """Return the goal and the last outcome. A lead-in is no outcome, nor is a word in reply to something else."""
        if self._summary:
            return self._line(self._open_work() and f"open: {display.cut_at_word(self._open_work(), NEXT)}")
        is_beside = self._asked and self._goal and self._asked.n != self._goal.n
        is_slight = is_beside and self._reply and self._reply.text.count(" ") < FEWEST_WORDS
        outcome = "" if is_slight else self._quote(self._reply, SHORT_OUTCOME)
        return self._line(outcome if outcome and not outcome.endswith(":") else self._files())

    def in_retrospect(self) -> str:
        """Return a line with the goal and what came of it. The last turn is often about something else."""
        if self._summary:
            return self._line(display.cut_at_word(self._summary, OUTCOME))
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
        """Return the reply, or the one to the user's correction of it."""
        for exchange in history.paired(self._store, read_hits(self._store, [reply.n])):
            if (correction := history.correction_of(self._store, exchange)) and correction.item.at <= self.last.at:
                return correction.reply.item if correction.reply else None
        return reply

    def _line(self, outcome: str) -> str:
        goal = self._summary and display.cut_at_word(self._digest.title, SHORT_GOAL)
        parts = map(display.escaped, filter(None, (goal or self._quote(self._goal, SHORT_GOAL), outcome)))
        where = "" if self.holds_here else f", only on branch {display.escaped(self.branch, COMMAND)}"
        return f"• {clock.local_day(self.last.at)}{where}: {' → '.join(parts)} {self._reference()}"

    def _open_work(self) -> str:
        current = (self._current(self.last, work) for work in self._digest.open)
        return display.cut_at_word(" ".join(filter(None, current)), OUTCOME)

    def _reference(self) -> str:
        return f"[session {display.escaped(short_name(self.session), COMMAND)}]"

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
            edits.update(dict.fromkeys(action.from_event(event).edited, event.repeats))
        return edits

    def _files(self) -> str:
        project = self._only.seen_from if self._only.seen_from == self.last.project else self.last.project
        names = [display.cut(path_in(project, path), COMMAND) for path, _ in self._edits().most_common()]
        return display.some_of(names, MOST_FILES)

    def _failing(self) -> str:
        """Return the last command that failed near the end, and was not run again."""
        ran = [(event, action.from_event(event)) for event in self._actions[-20:]]
        for at, (event, done) in reversed(list(enumerate(ran))):
            is_open = done.outcome == action.FAILURE and shell.steps(done.command) and event.is_routine
            if is_open and not any(shell.is_retry(later.command, done.command) for _, later in ran[at + 1 :]):
                since = conversations.commands_with(self._store, shell.steps(done.command)[:1], event.project, 1)
                outcomes = [it.details["outcome"] for it in since if event.at < it.at <= self._period[1]]
                return "" if action.SUCCESS in outcomes else f"`{display.cut(done.command, 2 * COMMAND)}`"
        return ""


def last_stories(
    store: Store, only: Filter, projects: tuple[str, ...], period: Span, without: str = "", cleared: str = ""
) -> list[Story]:
    """Return the last conversations of a period: first the one to go on from, then the others, newest first.

    That is the one which this terminal has `cleared`, else the last real work on this branch or that holds here.
    """
    checkout, found = Checkout(store, only.seen_from), list[Story]()
    branch = checkout.branches.current * checkout.branches.is_on_a_side_branch
    sessions = [each for each in conversations.latest(store, projects, 2 * MOST_STORIES, *period) if each != without]
    for session in sessions:
        if len(found) < MOST_STORIES or max(story.weight for story in found) < REAL_WORK:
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
    return [*main, *(story for story in found if story not in main)][:MOST_STORIES]


def by_day(store: Store) -> Iterator[tuple[str, Story]]:
    """Yield the story of each conversation on each of its local days."""
    for session, day, project, *period in conversations.days(store):
        yield day, Story(store, session, Filter(project), (period[0], period[1]))


def handover_text(found: list[Story], budget: int) -> Context:
    """Return the first story in full and a line for each other, as far as the budget reaches."""
    lines, hits, room = list[str](), list[Hit](), budget - display.size(HEADING)
    for story in found:
        entry = story.in_full() if story is found[0] else story.in_a_line()
        if story is found[0] and display.size(entry) >= room:
            story.quoted, entry = [], story.in_a_line()
        if display.size(entry) < room:
            lines.append(entry)
            hits += map(Hit, story.quoted if story is found[0] else ())  # a line only points to its messages
            room -= display.size(entry) + 1
    return section(HEADING, lines, hits)


def _with_a_person(entries: list[Item]) -> list[Item]:
    """Return the entries without the turns that a script or another agent prompted."""
    unasked = {entry.id for entry in entries if entry.speaker in (SCRIPT, AGENT)}
    return [it for it in entries if it.id.removesuffix(REPLY) not in unasked]


def names_a_task(message: Item) -> bool:
    if message.text.count(" ") > LONGEST_CHORE:
        return not cues.is_host_notice(message.text)
    prompt = Prompt(message.text[:GOAL_READ], message.at)
    return not prompt.is_chore and sum(concept.worth for concept in prompt.concepts.values()) > 1


def in_turns(messages: list[Item]) -> list[tuple[Item | None, Item | None]]:
    """Return each prompt with its reply. Either may be missing."""
    turns: list[tuple[Item | None, Item | None]] = []
    for message in messages:
        if message.speaker != "assistant":
            turns.append((message, None))
        else:
            turns.append((turns.pop()[0] if turns and not turns[-1][1] else None, message))
    return turns


def _closing_turn(messages: list[Item]) -> tuple[Item | None, Item | None]:
    """Return the last turn with a reply that reports on the work, and not just on a commit or a thank-you."""
    turns = [(asked, reply) for asked, reply in in_turns(messages) if reply]
    for asked, reply in reversed(turns):
        if reply.text.count(" ") >= FEWEST_WORDS:
            if asked and names_a_task(asked):
                return asked, reply
            if len(reply.text) > OUTCOME or cues.GIT_CHORES.isdisjoint(cues.spellings_of(asked.text if asked else "")):
                return None, reply  # the work that a mere "go ahead" set off
    return turns[-1] if turns else (None, None)


def _end_of(message: Item, length: int) -> str:
    """Return the paragraphs that a short quotation comes from: a prompt's first, a reply's last."""
    if len(message.text) <= length or "```" in message.text:
        return message.text
    if message.speaker == "assistant":
        return message.text[-length:].partition("\n\n")[2] or message.text
    return message.text[:length].rpartition("\n\n")[0] or message.text


ERRORS_STAY_OPEN = 14 * DAY  # an error that nobody has closed by then is history
SAID_STAYS_PENDING = 7 * DAY  # nobody has promised an outcome for a decision that was merely mentioned
HANDOVER_SHARE = 0.7  # of the budget, if there is anything else
TURNS = 20
MOST_ENTRIES = 200  # of one section
SHORTEST_SHARE, LONGEST_SHARE = 220, 700  # bytes of one entry

_TURNS = "Last turns"

_HEADING = "[📋 {}]"
_NOTE = "• ({} left out for lack of room; list and search find them)"

# By title, the items or ready lines in the order in which they earn a place.
Sections = Mapping[str, Sequence[Item | Context]]


def of_project(store: Store, only: Filter, now: float, budget: int, without: str = "", cleared: str = "") -> Context:
    """Return the handover from the last conversations but `without`, then what was done lately and what is open."""
    only = only.also(current=now)
    yesterday = clock.end_of_day(now, -2)  # its start
    todos, *still_open = open_work(store, only, now).items()
    sections = dict([todos, ("Done since yesterday", concluded(store, only, yesterday, now)), *still_open])
    stories = last_stories(store, only, (only.seen_from,), (FOREVER[0], now), without, cleared)
    stories = stories or last_stories(store, only, parents_of(only.seen_from), (FOREVER[0], now), without)
    work = handover_text(stories, int(budget * HANDOVER_SHARE) if any(sections.values()) else budget)
    rest = within_budget(store, sections, only, budget - display.size(work.text) - 2 * bool(work.text))
    return Context("\n\n".join(filter(None, (work.text, rest.text))), work.hits + rest.hits)


def concluded(store: Store, only: Filter, since: float, now: float) -> list[Item]:
    """Return the choices that got their outcome since a time, then the events that happened or were resolved."""
    closed = [
        choice
        for decision in read.newest(store, only.also(kind="decision", since=since), MOST_ENTRIES)
        for choice in reversed(revisit.choices(store, decision))
        if choice.updated_at >= since
        and (choice.status in OUTCOMES or (choice.status, choice.text) == (SETTLED, decision.text))
    ]
    return closed + read.finished_events(store, only, since, min(since, now - ERRORS_STAY_OPEN), MOST_ENTRIES)


def open_work(store: Store, only: Filter, now: float) -> dict[str, list[Item]]:
    """Return, by title, what still waits for an end."""
    return {
        "Open todos": read.open_events(store, only.also(category="todo"), FOREVER[0], MOST_ENTRIES),
        "Pending decisions": read.pending_decisions(store, only, now - SAID_STAYS_PENDING, MOST_ENTRIES),
        "Active episodes": read.newest(store, only.also(kind="episode", status="active"), MOST_ENTRIES),
        "Open errors": read.open_events(store, only.also(category="error"), now - ERRORS_STAY_OPEN, MOST_ENTRIES),
    }


def of_session(store: Store, session: str, only: Filter, budget: int) -> Context:
    """Return a conversation's task with its limits, its last turns, its actions, and what it stored."""
    last = conversations.last_messages(store, session, 2 * TURNS)
    sections: Sections = {
        "Task": _task(store, session, only, last[-4:]),
        _TURNS: last[::-1],
        "Actions": _distinct_events(conversations.stored_in(store, session, ("event",), 5 * MOST_ENTRIES)),
        "Stored in this conversation": conversations.stored_in(store, session, KNOWLEDGE_KINDS, MOST_ENTRIES),
    }
    return within_budget(store, sections, only, budget, chronicle=_TURNS)


def _task(store: Store, session: str, only: Filter, last: list[Item]) -> list[Context]:
    """Return the prompt that set a conversation its task, and the later sentences that order or forbid something."""
    messages = conversations.first_messages(store, session, 10 * MOST_ENTRIES)
    prompts = [it for it in messages if it.speaker == "user" and it.n not in [each.n for each in last]]
    task = next(filter(names_a_task, prompts), None)
    said = [(task, quoting.in_brief(task.text, LONGEST_SHARE))] if task else []
    rules = [(prompt, rule) for prompt in prompts for rule in advice.rules_in(prompt.text)]
    said += [(prompt, display.escaped(rule)) for prompt, rule in rules if not said or rule not in said[0][1]]
    current = (pair for pair in said if relevance.if_current(store, *pair, only))
    return [Context(f"• {text}", [Hit(prompt)]) for prompt, text in current]


def _distinct_events(events: list[Item]) -> list[Item]:
    """Return each event once, and mere commands last."""
    newest: dict[str, Item] = {}
    for event in events:
        newest.setdefault(event.text, event)
    ordered = sorted(newest.values(), key=lambda event: event.category == "action" and "files" not in event.details)
    return ordered[:MOST_ENTRIES]


def within_budget(store: Store, sections: Sections, only: Filter, budget: int, chronicle: str = "") -> Context:
    """Fill the budget from the sections in turn, so that none crowds out another. A `chronicle` is sorted by time."""
    total = sum(map(len, sections.values()))
    share = min(max(budget // max(total, 1), SHORTEST_SHARE), LONGEST_SHARE)
    room, checkout = budget - display.size(_NOTE) - 20, Checkout(store, only.seen_from)
    kept: dict[str, list[Context]] = {title: [] for title in sections}
    for place in range(max(map(len, sections.values()))):
        for title, items in sections.items():
            if len(kept[title]) == place < len(items):  # a section ends at its first entry that does not fit
                line = items[place]
                entry = line if isinstance(line, Context) else _entry(store, Hit(line), only, share, checkout)
                cost = display.size(entry.text if place else f"\n\n{_HEADING.format(title)}{entry.text}") + 1
                if cost <= room:
                    kept[title].append(entry)
                    room -= cost
    kept.get(chronicle, []).sort(key=lambda entry: (entry.hits[0].item.at, entry.hits[0].item.position))
    hits = [hit for entries in kept.values() for entry in entries for hit in entry.hits]
    parts = [[_HEADING.format(title), *(entry.text for entry in entries)] for title, entries in kept.items() if entries]
    text = "\n\n".join("\n".join(lines) for lines in parts)
    if missing := total - sum(map(len, kept.values())):
        is_capped = any(len(items) >= MOST_ENTRIES for items in sections.values())
        text += "\n" + _NOTE.format(f"{missing}{' or' if is_capped else ''} more")
    return Context(display.cut(text.lstrip(), budget), hits)


def _entry(store: Store, hit: Hit, only: Filter, share: int, checkout: Checkout) -> Context:
    item = hit.item
    if item.kind == "message":  # the order says what a key and a time would
        text = display.cut(f"• {display.escaped(f'{item.speaker}: {item.text[:share]}')}", share)
    else:  # a long key or title leaves no room in a share
        text = context.entry(hit, share, checkout) or context.entry(hit, 2 * LONGEST_SHARE, checkout)
    if item.layer == HISTORY:
        for indexed in read_hits(store, [item.n]):
            if fact := relevance.replaced_by(store, indexed, only):
                text += f" [gives a former value of {display.escaped(fact, 300)}]"
    return Context(text, [hit])
