"""Decide which notes of a model's reply are stored, under which key, and with what trust."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .. import clock
from ..errors import UsageError
from ..hosts import NAMES, host_named
from ..item import (
    HISTORY,
    KNOWLEDGE,
    KNOWLEDGE_KINDS,
    ON_DEMAND,
    SETTLED,
    Detail,
    End,
    Item,
    Origin,
    Record,
    Source,
    texts_in,
)
from ..project import GLOBAL
from ..records import to_record
from ..store import conversations, gate, links, markers, read, state, usage, withdrawal, write
from ..store.database import Store
from ..store.gate import Writer
from ..store.read import Filter
from ..text import compare, identifiers, sentences, statements
from ..text.compare import has_quotation
from ..text.words import content_terms, words_of, words_with_parts
from . import rules
from .digest import LONGEST_NOTE, Note, Reply, Request, key_of

# What each kind of note is stored as.
STORED_AS: dict[str, Record] = {
    "rule": {"kind": "fact", "category": "rule", "status": ""},
    "fact": {"kind": "fact", "category": "general", "status": ""},
    "decision": {"kind": "decision", "category": "general", "status": SETTLED},
    "fix": {"kind": "learning", "category": "fix", "status": ""},
    "howto": {"kind": "procedure", "category": "howto", "status": ""},
    "episode": {"kind": "episode", "category": "general", "status": "active"},
}
CONFIDENCE = {Origin.QUOTED: 0.9, Origin.AGENT: 0.8, Origin.OUTSIDE: 0.7}
MOST_KEYWORDS = 30

Change = tuple[Item, str]


class Evidence(NamedTuple):
    """Say where a quotation stands: its `message`, the `origin` that this gives it, and any typed `sentence`."""

    message: Item
    origin: str
    sentence: str = ""


def apply(store: Store, request: Request, reply: Reply) -> list[Record]:
    """Store what holds of a reply, inside the caller's transaction. Return the changes, each with its `outcome`."""
    private = [entry.user for number, entry in enumerate(request.entries, 1) if number in reply.private]
    shown, changes, stored = _Shown(request), list[Change](), dict[str, Item]()
    for note in reply.notes:
        source = shown.source_of(note.quote)
        is_private = source and any(source.message.id.startswith(prompt.id) for prompt in private)
        if source and not is_private and (change := _keep(store, request, shown, note, source, list(stored.values()))):
            changes.append(change)
            stored[note.id] = change[0]
    changes += _retire(store, request, [key for key in reply.retire if key not in stored])
    changes += _close(store, request, reply.closed)
    if reply.digest.summary and not markers.blocks_text(store, str(reply.digest), request.entries[0].user.at, HISTORY):
        conversations.keep_digest(store, request.conversation.session, reply.digest)
    for prompt in private:
        turn = conversations.turn_with_actions(store, prompt, conversations.end_of_turn(store, prompt))
        withdrawal.end(store, turn + conversations.learned_from(store, prompt), End.WITHDRAWN, clock.now())
    records = [to_record(item) | {"outcome": outcome} for item, outcome in changes if outcome != write.UNCHANGED]
    return records + [each for link in reply.links for each in _link(store, request, shown, link, stored)]


class _Shown:
    """Hold what the model was shown, to check its words against."""

    def __init__(self, request: Request) -> None:
        self._request, self._text = request, "\n".join(texts_in(request.data)).lower()
        self.terms = {word.term for word in words_with_parts(self._text)}

    def source_of(self, quote: str) -> Evidence | None:
        """Return the most trusted place where a quotation stands, and of those the last; None if there is none."""
        found = []
        for entry, turn in zip(self._request.entries, self._request.turns, strict=True):
            if entry.reply and has_quotation(entry.reply.text, quote):
                found.append(Evidence(entry.reply, Origin.AGENT))
            if has_quotation(typed := statements.typed_in(entry.user.text), quote):
                around = [it for it in sentences.split(typed) if has_quotation(it, quote) or has_quotation(quote, it)]
                found.append(Evidence(entry.user, Origin.QUOTED, " ".join(around) or quote))
            elif has_quotation(" ".join([entry.user.text, *turn.get("failed", ())]), quote):
                found.append(Evidence(entry.user, Origin.OUTSIDE))
        return max(reversed(found), key=lambda source: CONFIDENCE[source.origin], default=None)

    def lacks_a_value_of(self, text: str, former: str = "") -> bool:
        """Tell whether a text has an address, a path or a number that is nowhere here. A date may be worked out."""
        known = f"{self._text}\n{former.lower()}"

        def is_shown(term: str) -> bool:
            return term in self.terms or bool(re.search(rf"(?<![^\W_]){re.escape(term)}(?![^\W_]|\.\d)", known))

        words = words_of(re.sub(r"\b\d{4}-\d\d-\d\d\b", " ", text))
        exact = [word for word in words if word.shape in identifiers.VALUE_SHAPES]
        # A name in code, such as `module.function`, may be put together.
        exact = [word for word in exact if word.shape != identifiers.CODE or any(map(str.isdecimal, word.term))]
        return not all(is_shown(word.term) or is_shown(word.spelling) for word in exact)


def _keep(
    store: Store, request: Request, shown: _Shown, note: Note, source: Evidence, beside: list[Item]
) -> Change | None:
    """Store one note, unless it is unsound. Those `beside` it are from the same reply."""
    message, origin, _ = source
    held = read.find(store, note.id, message.project) or read.find(store, key_of(note.id), message.project)
    if not held or held.details.get(Detail.MACHINE, state.machine(store)) != state.machine(store):
        note = note._replace(id=rules.on_this_machine(store, key_of(note.id), note.text))
        held = read.find(store, note.id, message.project)
    is_forbidden = note.kind == "rule" and (origin == Origin.OUTSIDE or statements.is_for_once(source.sentence))
    if is_forbidden or shown.lacks_a_value_of(note.text, held.text if held else "") or (held and held.layer == HISTORY):
        return None
    if note.kind == "todo":
        return _keep_todo(store, request, note, source)
    same = held if held and compare.says_the_same(note.text, held.text) else None
    if same := same or (None if held else _reworded(store, request, note, message, beside)):
        if same.origin != Origin.INFERRED and not same.has_ended(message.at):
            same = write.adjust(store, same, keywords=_keywords(same.keywords, note.cues))
            return write.confirm(store, same, message, same.origin if same.is_rule else origin), write.UNCHANGED
        held = same  # the note takes the place of a guess
    fields = _fields(note, source, held)
    if rules.is_forgotten(store, fields, message):
        return None
    if held and held.project == fields["project"] and not held.is_placeholder:
        if not held.is_recorded and (held.n not in [it.n for it in request.kept] or len(held.text) > LONGEST_NOTE):
            return held, write.propose(store, held, fields, message.at)  # the model did not see what it would replace
        if held.kind != fields["kind"] and held.is_recorded and gate.may_replace(origin, held):
            held = write.adjust(store, held, kind=fields["kind"])
    if held and held.kind != fields["kind"]:
        fields["id"] += f".{note.kind}"
    item, outcome = write.put(store, fields, Writer(origin, message.project))
    if outcome == write.ADDED:
        usage.note_written(store, item)
    return item, outcome


def _fields(note: Note, source: Evidence, held: Item | None) -> Record:
    message, origin, sentence = source
    fields = rules.stated_in(message, note.text) | STORED_AS[note.kind]
    fields["id"] = held.id if held else key_of(note.id)
    fields |= {"source": Source.MODEL, "confidence": CONFIDENCE[origin], "expires": _end_of(note.until)}
    fields["keywords"] = _keywords(held.keywords if held else "", note.cues)
    fields["details"] |= {Detail.QUOTE: note.quote, "files": note.files or ""}
    is_about_the_user = note.is_global and origin == Origin.QUOTED and statements.is_about_the_user(sentence)
    if note.kind == "rule":
        fields["status"] = "" if note.is_always and origin == Origin.QUOTED else ON_DEMAND
        is_vouched_for = message.agent not in NAMES or host_named(message.agent).knows_scripts
        return fields | {"project": GLOBAL if is_about_the_user and is_vouched_for else message.project}
    if held and held.kind == fields["kind"] and not held.is_rule:
        fields |= {"category": held.category, **({"project": held.project} if origin == Origin.QUOTED else {})}
    return {"project": GLOBAL if is_about_the_user else message.project} | fields


def _reworded(store: Store, request: Request, note: Note, message: Item, beside: list[Item]) -> Item | None:
    """Return the item that says what a note does, under another key. It has its quotation, or nearly its words."""
    gist, quote = compare.gist(note.text), note.quote
    quoting = read.newest(store, Filter(message.project, kind=KNOWLEDGE_KINDS, quoted=note.quote))
    for item in [*quoting, *conversations.learned_from(store, message), *request.kept]:
        is_from_it = item.source != Source.MODEL and item.details.get(Detail.SAID_IN) == message.id
        is_sentence = is_from_it and has_quotation(item.text, quote)
        its_quote = str(item.details.get(Detail.QUOTE, ""))
        has_the_quote = is_sentence or (has_quotation(its_quote, quote) and has_quotation(quote, its_quote))
        theirs = compare.gist(item.text)
        is_alike = has_the_quote and (is_sentence or set(gist.specifics) <= set(theirs.specifics))
        if (is_alike or compare.are_near(gist, theirs)) and item.n not in [each.n for each in beside]:
            return next(iter(read.by_rows(store, [item.n])), None)
    return None


def _keep_todo(store: Store, request: Request, note: Note, source: Evidence) -> Change | None:
    """Store a todo, unless somebody else asked for it, or the user's own sentence is one already."""
    if source.origin != Origin.QUOTED or any(has_quotation(todo.text, note.quote) for todo in request.todos.values()):
        return None
    fields = rules.todo_of(source.message, f"todo.{key_of(note.id)}", note.text, note.until * bool(_end_of(note.until)))
    fields |= {"keywords": _keywords("", note.cues), "source": Source.MODEL}
    is_forgotten = rules.is_forgotten(store, fields, source.message)
    return None if is_forgotten else write.put(store, fields, Writer(Origin.QUOTED))


def _retire(store: Store, request: Request, keys: list[str]) -> Iterator[Change]:
    """End the notes that no longer hold. What the user said ends only where their own words speak of it."""
    project, at = request.conversation.project, request.entries[-1].user.at
    typed = set(content_terms("\n".join(statements.typed_in(entry.user.text) for entry in request.entries)))
    for item in filter(None, (read.find(store, key, project) for key in keys)):
        is_spoken_of = not typed.isdisjoint(content_terms(f"{item.text} {item.keywords}"))
        is_the_models = item.source == Source.MODEL and not gate.is_protected(item, Origin.AGENT)
        may_end = gate.may_replace(Origin.QUOTED, item) if is_spoken_of else is_the_models
        if may_end and item.layer == KNOWLEDGE and item.stated_at <= at:
            yield from ((ended, write.UPDATED) for ended in withdrawal.end(store, [item], End.TAKEN_BACK, at))


def _close(store: Store, request: Request, names: list[str]) -> Iterator[Change]:
    """Close the todos, and the open work of earlier conversations, that this one has finished."""
    for name, text in (request.left_open[each] for each in names if each in request.left_open):
        written = conversations.digest_of(store, name)
        written.open = [each for each in written.open if each != text]
        conversations.keep_digest(store, name, written)
    for todo in read.by_rows(store, [request.todos[each].n for each in names if each in request.todos]):
        closing = {"resolution": f"Closed in a conversation on {clock.local_day(request.entries[-1].user.at)}"}
        yield write.put(store, todo.address | {"details": closing}, Writer(Origin.QUOTED))


def _link(store: Store, request: Request, shown: _Shown, link: list[str], stored: dict[str, Item]) -> list[Record]:
    """Relate two items. An unknown end becomes an entity, if the turns name it and the other end is known."""
    (source, relation, target), message = link, request.entries[0].user
    ends = {name: stored.get(name) or read.find(store, name, message.project) for name in (source, target)}
    for name in (name for name, item in ends.items() if not item):
        is_named = not shown.terms.isdisjoint(content_terms("".join(identifiers.pieces(key_of(name))[-1:])))
        if not is_named or markers.blocks_key(store, key_of(name), message.project, message.at):
            return []
    homes, relation = [item.project for item in ends.values() if item], key_of(relation).replace("-", "_")
    if not homes or not relation:
        return []
    by = Writer(Origin.INFERRED)
    start, end = (ends[it] or write.link_end(store, key_of(it), homes[0], by) for it in (source, target))
    if start.n == end.n or not links.add(store, start, relation, end):
        return []
    return [{"kind": "link", "source": start.id, "relation": relation, "target": end.id, "outcome": write.ADDED}]


def _end_of(day: str) -> float | None:
    """Return when a day ends; None if the model wrote no date."""
    with suppress(UsageError):
        return clock.parse_end(day) if re.fullmatch(r"\d{4}-\d\d-\d\d", day) else None
    return None


def _keywords(held: str, cues: str) -> str:
    words = list(dict.fromkeys(f"{held} {cues.replace(',', ' ')}".split()))
    return " ".join(words[: max(MOST_KEYWORDS, len(held.split()))])
