"""Write hits as the text that an agent is given, within a budget of bytes, with a remark where one may not hold.

The headings and bullets are the legacy engine's. An entry starts with a bullet, and any further line of it with
two spaces, which is how `text.secrets` recognises this text when it comes back.
"""

from __future__ import annotations

import os

from .. import action
from ..clock import local_day, local_time, now
from ..item import (
    HISTORY,
    KNOWLEDGE,
    LINKS,
    ON_DEMAND,
    POLICIES,
    SETTLED,
    TEAM_FILE,
    Detail,
    Item,
    Origin,
    Value,
    short_name,
)
from ..project import has_file
from ..store import conversations, revisions, state
from ..store.checkouts import Branches
from ..store.database import Store
from ..text import display, shell
from . import quoting, weights
from .hit import Exchange, Hit
from .quoting import passage

MOST_PATHS, MOST_MOVES = 6, 5  # that are looked for in one entry, and commands that may have moved one
LONGEST_VALUE = 200  # bytes


class Checkout:
    """Say where a memory may not hold in this checkout: another branch, another machine, or a file that is gone."""

    def __init__(self, store: Store, place: str) -> None:
        self._store, self._project, self._top = store, place, getattr(place, "top", "")
        self.branches = Branches(store, place)

    def remarks(self, item: Item, text: str) -> list[str]:
        """Return what an agent must know beside the text that it is given of an item."""
        if Detail.MACHINE in item.details and item.details[Detail.MACHINE] != state.machine(self._store):
            return ["about another machine, where it was said"]
        if not self._top or item.project != self._project:
            return []
        if not self.branches.holds_here(item.branch):
            return [f"only on branch {item.branch}", *self._value_here(item)]
        return [remark for path in _paths_in(text)[:MOST_PATHS] if (remark := self._whereabouts(path))]

    def _value_here(self, item: Item) -> list[str]:
        pasts = revisions.states(self._store, item) if item.layer == KNOWLEDGE else []
        here = [past for past in pasts if self.branches.holds_here(past.branch)]
        return [f"here: {display.cut(past.text, LONGEST_VALUE)}" for past in here[-1:]]

    def _whereabouts(self, path: str) -> str:
        """Return where a file has gone; empty if it is there, or nothing shows that it ever was."""
        if os.path.lexists(os.path.join(self._top, path)):
            return ""
        folder = path.partition("/")[0]
        for event in conversations.commands_with(self._store, [f"mv {folder}"], self._project, MOST_MOVES):
            if (moved := shell.moved_to(action.from_event(event).command, path)) and has_file(self._top, moved):
                return f"{path} has moved to {moved}"
        is_ours = os.path.isdir(os.path.join(self._top, folder))
        return f"{path} is gone" if is_ours and not has_file(self._top, path) else ""


def _paths_in(text: str) -> list[str]:
    """Return the words that name a file by a relative path."""
    words = (shell.as_path(chunk).partition(":")[0] for chunk in text.split() if "/" in chunk)
    plain = (word for word in words if word.translate(_PATH_SIGNS).isalnum() and not word.startswith(("/", "..")))
    return list(dict.fromkeys(word for word in plain if "/" in word and os.path.splitext(word)[1][1:].isalpha()))


_PATH_SIGNS = str.maketrans("", "", "/._-")


DEFAULT_BUDGET = 4_000
# The details that an entry shows, with their labels.
DETAILS = {
    "stance": "Stance",
    "entities": "Entities",
    "context": "Context",
    "alternatives": "Alternatives",
    "reasoning": "Reasoning",
    "lesson": "Lesson",
    "day": "Day",
    "resolution": "Resolution",
}
LOW_CONFIDENCE = 0.7
LONGEST_MESSAGE = 500  # bytes
CORRECTION = 210  # bytes more for an exchange that is shown with its correction
END_OF_THREAD, SHORTEST_LATER = 1_800, 200  # bytes for how its conversation went on, and for one prompt of that
# Bytes for all quotations of chat outside any project, or half of a larger budget, and for one. What answers there is
# mostly one statement, whereas a piece of work has to be followed to its end.
MOST_CHAT, SHORTEST_CHAT = 2_000, 250
FAIR_SHARE = 400  # bytes that an entry may take, however many others wait
SHORTEST_TEXT = 60  # bytes; with room for less, an entry is left out
_REPLY = "\n  Reply: "
_NOTE = "• ({} more left out for lack of room; search finds them)"
_NOTE_ROOM = display.size(_NOTE) + 10


def within_budget(
    standing: list[Hit], unread: int, hits: list[Hit], budget: int, given: dict[int, float], checkout: Checkout
) -> tuple[str, list[Hit]]:
    """Return the text, and the hits that are in it.

    Standing items get at most half, and `unread` more of them exist. `given` has, by row, the dates of the values that
    the agent has already: those are not repeated.
    """
    room = budget - _NOTE_ROOM
    opening = _Layout(checkout)  # the same whatever the prompt matches, so that a model's prompt cache stays warm
    missing = {hit.item.n for hit in standing if not opening.add(hit, room // 2, room // 4)}
    page = _Layout(checkout)
    for hit in opening.hits:
        if not is_given([hit], given):
            page.add(hit, room // 2, room // 4)
    if len(page.hits) < len(opening.hits):  # it was told of the missing ones when it got the others
        missing, unread = set(), 0
    leading = {hit.item.n for hit in opening.hits}
    new = [hit for hit in hits if hit.item.n not in leading and not is_given(hit.parts, given)]
    for_chat = max(room // 2, MOST_CHAT)
    for place, hit in enumerate(new):
        share = max((room - page.size) // min(len(new) - place, 3), FAIR_SHARE)
        if isinstance(hit, Exchange):
            share = min(max(share, (room - page.size) // 2), hit.room + CORRECTION * bool(hit.correction))
        before, is_chat = page.size, hit.item.layer == HISTORY and not hit.item.project
        limit = min(room, before + for_chat) if is_chat else room
        if is_chat and for_chat < SHORTEST_CHAT:
            hit.left_out = "would quote more of the past than is useful"
        elif page.add(hit, limit, share):
            page.add_end(hit, min(limit, room - FAIR_SHARE * min(len(new) - place - 1, 3)))
            missing.discard(hit.item.n)
            for_chat -= (page.size - before) * is_chat
        else:
            hit.left_out = "has no room in the budget"
            missing.add(hit.item.n)
    note = _NOTE.format(len(missing) + unread) if missing or unread else ""
    return display.cut("\n".join(filter(None, (page.text(), note))), budget), page.hits


def all_fit(standing: list[Hit], budget: int) -> bool:
    """Tell whether the standing items fit into their half of a budget."""
    page, room = _Layout(), budget - _NOTE_ROOM
    return all(page.add(hit, room // 2, room // 4) for hit in standing)


def is_given(hits: list[Hit], given: dict[int, float]) -> bool:
    """Tell whether a conversation has all of these already, in their present form."""
    return all(given.get(hit.item.n) == hit.item.updated_at for hit in hits)


def entry(hit: Hit, limit: int, checkout: Checkout | None = None) -> str:
    """Return one memory in at most `limit` bytes, plus any remarks; nothing if so few are not enough."""
    text = _entry(hit, limit)
    if text and checkout and (remarks := checkout.remarks(hit.item, text)):
        body, _, closing = text.rpartition(tail := f" [{reference(hit)}]")
        return f"{body} [{''.join(f'{_field(remark, 300)}; ' for remark in remarks)}{tail[2:]}{closing}"
    return text


def _entry(hit: Hit, limit: int) -> str:
    item = hit.item
    if isinstance(hit, Exchange) and item.kind == "message":
        return _exchange(hit, limit)
    linked = f"Linked {hit.kind.capitalize()} via '{_field(hit.via[1])}': " if hit.via else ""
    head, tail = f"• {linked}{_opening(item)}", f" [{reference(hit)}]"
    room = limit - display.size(head + tail)
    if item.layer == HISTORY:
        room = min(room, LONGEST_MESSAGE)
    details = [(label, item.details[name]) for name, label in DETAILS.items() if item.details.get(name)]
    layout = "\n  {}: {}" if item.kind == "episode" else " [{}: {}]"
    extras = "".join(layout.format(label, _field(value, room // (2 * len(details)))) for label, value in details)
    room -= display.size(extras)
    if room < min(SHORTEST_TEXT, display.size(item.text[:SHORTEST_TEXT])):
        return ""
    return head + passage(hit, room) + extras + tail


def all_of(item: Item) -> str:
    """Return an item's text, and the details that an entry shows."""
    return "\n".join([item.text, *(str(item.details[name]) for name in DETAILS if name in item.details)])


def _exchange(hit: Exchange, limit: int) -> str:
    """Return a line of what was asked and the reply's conclusion, and then those of the turn that corrected it."""
    tail = f" [{reference(hit)}]"
    turns = [hit, hit.correction] if hit.correction else [hit]
    heads = [f"{lead}{_opening(turn.item)}" for lead, turn in zip(("• ", "\n  Later: "), turns, strict=False)]
    room = limit - display.size(tail + "".join(head + _REPLY for head in heads))
    if room < SHORTEST_TEXT * len(turns):
        return ""
    # Where the words that matched are the user's own, what the user said is the memory.
    asked_share = 0.55 if hit.shares.get("user's words", 0) > 0.8 * weights.TYPED else 0.3
    text = ""
    for place, (head, turn) in enumerate(zip(heads, turns, strict=True)):
        share, answer = room // (len(turns) - place), turn.reply.text if turn.reply else ""
        first = (turn.rule or turn.text, hit.own, max(int(share * asked_share), share - display.size(answer)))
        asked = (turn.item.speaker == "assistant" and quoting.of_reply(*first)) or quoting.of_prompt(*first)
        replied = quoting.of_reply(answer, hit.own, share - display.size(asked)) if answer else ""
        text += head + asked + (replied and _REPLY + replied)
        room -= display.size(asked + replied)
    return text + tail


class _Layout:
    """Gather entries in sections, which stand in the order of their best entry."""

    def __init__(self, checkout: Checkout | None = None) -> None:
        self._checkout = checkout
        self.sections: dict[str, list[str]] = {}
        self.hits: list[Hit] = []
        self.size = 0

    def add(self, hit: Hit, room: int, longest: int) -> bool:
        heading = _heading(hit)
        overhead = 1 if heading in self.sections else display.size(heading) + 3
        left = room - self.size - overhead
        if not (text := entry(hit, longest, self._checkout)) or display.size(text) > left:
            # A standing rule is not cut to fill a gap.
            text = entry(hit, left, self._checkout) if hit.signals and left < longest else ""
        if text:
            self.sections.setdefault(heading, []).append(text)
            self.hits += hit.parts
            self.size += overhead + display.size(text)
        return bool(text)

    def add_end(self, hit: Hit, room: int) -> None:
        """Add to a hit's entry how its conversation went on: the summary, or the user's later words, the last first."""
        room, lines = min(room - self.size, END_OF_THREAD), list[str]()
        if hit.summary and room > FAIR_SHARE:
            lines = [f"\n  Conversation: {display.cut_at_word(display.escaped(hit.summary), room - 20)}"]
        for later in reversed(hit.later):
            line = f"\n  Then: {quoting.in_brief(later.text, max(room // len(hit.later), SHORTEST_LATER))}"
            if display.size("".join([line, *lines])) <= room:
                lines.insert(0, line)
                self.hits.append(later)
        self.sections[_heading(hit)][-1] += "".join(lines)
        self.size += display.size("".join(lines))

    def text(self) -> str:
        return "\n\n".join("\n".join([heading, *entries]) for heading, entries in self.sections.items())


def _heading(hit: Hit) -> str:
    return (LINKS if hit.via else POLICIES[hit.kind]).heading


def _opening(item: Item) -> str:
    if item.kind == "episode":
        parts = (item.title or item.id, item.details.get("period"), item.status)
        return f"[{' | '.join(_field(part) for part in parts if part)}]\n  Context: "
    if item.kind == "message":
        return f"{_field(item.speaker or 'someone')} said: "
    if item.category == "todo" and "resolution" in item.details:
        return "(done) "
    status = "" if item.status in (ON_DEMAND, SETTLED) else item.status
    label = ", ".join(filter(None, (item.kind if item.kind == "decision" else item.category or item.kind, status)))
    return f"({_field(label)}) " + (f"{_field(item.title)}: " if item.title else "")


def reference(hit: Hit) -> str:
    """Return what stands in brackets after an entry: its key and its date, and any reason for doubt."""
    item = hit.item
    notes = [
        hit.via and f"linked {'from' if hit.via[2] else 'to'} {_field(hit.via[0].id)}",
        "outdated" in hit.signals and "gives a former value",
        hit.is_from_elsewhere and f"in the project {_field(item.project)}",
        item.details.get(Detail.FILE) == TEAM_FILE and item.origin == Origin.FILE and "the team's note",
        item.details.get(Detail.PACKAGE) and f"in {_field(item.details[Detail.PACKAGE])}/",
        item.expires is not None and f"until {local_time(item.expires)}",
        item.confidence < LOW_CONFIDENCE and f"confidence {item.confidence:.1f}",
    ]
    is_of_today = item.layer == HISTORY and local_day(item.at) == local_day(now())
    when = local_time(item.at) if is_of_today else local_day(item.at if item.layer == HISTORY else item.stated_at)
    name = f"session {short_name(item.session)}" if item.is_logged_action else item.short_id
    return "".join(f"{note}; " for note in notes if note) + f"{_field(name, 300)}, {when}"


def _field(value: Value, limit: int = 160) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return display.escaped(text[: 2 * max(limit, 0)], limit)
