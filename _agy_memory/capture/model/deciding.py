"""A model proposes, the engine decides: which proposals are stored, under which key, and in whose words."""

from __future__ import annotations

from collections import Counter

from ...item import INFERRED, KNOWLEDGE, MODEL, QUOTED, SAID_IN, STANDING_CATEGORIES, TRANSCRIPT, Item, Record
from ...project import GLOBAL
from ...records import checked, to_record
from ...store import links, markers, read, usage, write
from ...store.database import Store
from ...store.gate import Writer
from ...text import compare, identifiers, words
from ..rules import comparison, own_words
from .proposals import Link, Proposal, Proposals, slug
from .reading import Reading

CONFIDENCE = {True: 0.8, False: 0.6}  # by whether the user's words back it
SHARED_WORDS = 0.5  # with what a rule stored from the same turn, from which a proposal is about the same thing
MOST_KEYWORDS = 24
REFUSED = "refused"

Decision = tuple[Item | None, str]


def apply(store: Store, reading: Reading, proposals: Proposals) -> list[Record]:
    """Inside the caller's transaction. Returns what changed, as records with an `outcome`."""
    changes, by_proposed_id = [], {}
    for proposal in proposals.memories:
        item, outcome = _decide(store, reading, proposal)
        by_proposed_id[proposal.id] = item
        if item and outcome == write.ADDED:
            usage.note_written(store, item)
        if item and outcome != write.UNCHANGED:
            changes.append(to_record(item) | {"outcome": outcome})
    for link in proposals.links:
        changes += _link(store, reading, link, by_proposed_id)
    return changes


def _decide(store: Store, reading: Reading, proposal: Proposal) -> Decision:
    message = reading.entries[proposal.turn - 1].user
    said = _said(message, proposal.quote)
    key, held = _place(store, reading, proposal, message)
    if _invents(reading, proposal.text) or (held and held.layer != KNOWLEDGE):
        return None, REFUSED
    if held and (_is_from_rules(held, message) or _adds_nothing(held, proposal)):
        return _refine(store, held, proposal)
    if held and held.kind != proposal.kind and not held.is_placeholder:
        return None, REFUSED
    project = held.project if held else GLOBAL if proposal.is_global else message.project
    if _was_forgotten(store, key, message) or markers.bars_text(store, proposal.text, message.at):
        return None, REFUSED
    fields = _fields(proposal, message, held)
    fields |= {"id": key, "project": project, "confidence": CONFIDENCE[bool(said)]}
    if proposal.category in STANDING_CATEGORIES or (held and (held.pinned or held.category in STANDING_CATEGORIES)):
        if not said:
            return None, REFUSED
        # It will lead every prompt, so nothing in it may be the model's. From an import it waits to be confirmed.
        fields |= {"text": said, "title": "", "source": TRANSCRIPT if message.source == TRANSCRIPT else MODEL}
    if held and not held.is_placeholder and not _may_rewrite(reading, held, fields["text"], is_said=bool(said)):
        return _dispute(store, held, fields["text"], message)
    is_rule = (
        fields.get("category", held.category if held else "") in STANDING_CATEGORIES and message.source != TRANSCRIPT
    )
    return write.put(store, checked(fields), Writer(QUOTED if is_rule else INFERRED, message.project))


def _fields(proposal: Proposal, message: Item, held: Item | None) -> Record:
    is_new = held is None or held.is_placeholder
    fields: Record = {"kind": proposal.kind, "text": proposal.text, "source": MODEL, "at": message.at}
    fields |= {"session": message.session, "agent": message.agent, "details": {SAID_IN: message.id}}
    fields |= {"keywords": _merged(held.keywords if held else "", proposal.keywords)}
    fields |= {"category": proposal.category} if is_new and proposal.category else {}
    if proposal.kind == "episode":
        fields |= {"title": proposal.title or None, "status": "resolved" if proposal.has_ended else "active"}
    return fields


def _place(store: Store, reading: Reading, proposal: Proposal, message: Item) -> tuple[str, Item | None]:
    """The proposal's key and what that holds: its own key, or the one that already has its subject."""
    key = slug(proposal.id)
    held = read.find(store, proposal.id, message.project) or read.find(store, key, message.project)
    if held and held.kind != proposal.kind and not held.is_placeholder and not _is_from_rules(held, message):
        key = f"{key}.{proposal.kind}"
        held = read.find(store, key, message.project)
    if not held and proposal.kind in ("fact", "learning"):
        twins = (item for item in reading.known if _is_from_rules(item, message) and _overlaps(item, proposal))
        held = next((read.exactly(store, twin.id, twin.project) for twin in twins), None)
    if not held and proposal.kind == "fact":
        holder = comparison.holder(store, proposal.text, message.project)
        held = holder if holder and holder.kind == "fact" else None
    return (held.id if held else key), held


def _refine(store: Store, held: Item, proposal: Proposal) -> Decision:
    """The wording stays, and becomes easier to find."""
    changes = {"keywords": _merged(held.keywords, proposal.keywords)}
    if held.category == "general" and proposal.category not in ("", *STANDING_CATEGORIES):
        changes["category"] = proposal.category
    if all(getattr(held, name) == value for name, value in changes.items()):
        return held, write.UNCHANGED
    return write.adjust(store, held, **changes), write.UPDATED


def _dispute(store: Store, held: Item, text: str, message: Item) -> Decision:
    if held.updated_at > message.at or held.text == text:
        return held, write.UNCHANGED
    write.add_conflict(store, held, text, MODEL, message.at)
    return held, write.CONFLICT


def _link(store: Store, reading: Reading, link: Link, proposed: dict[str, Item | None]) -> list[Record]:
    """An unknown end becomes an entity, if the turns speak of it and the other end is known."""
    (source, relation, target), message = link, reading.entries[0].user
    ends = {name: proposed.get(name) or read.find(store, name, message.project) for name in (source, target)}
    unknown = [name for name, item in ends.items() if not item]
    if len(unknown) == len(ends) or any(name in proposed or not _is_mentioned(reading, name) for name in unknown):
        return []
    if any(_was_forgotten(store, key, message) for name in unknown for key in (name, slug(name))):
        return []
    home = next(item.project for item in ends.values() if item)
    start, end = (ends[name] or write.link_end(store, slug(name), home, Writer(INFERRED)) for name in (source, target))
    if start.n == end.n or not links.add(store, start, relation, end):
        return []
    return [{"kind": "link", "source": start.id, "relation": relation, "target": end.id, "outcome": write.ADDED}]


def _said(message: Item, quote: str) -> str:
    """The user's own statements that hold the quote. Whole, since a part could lack its "never"."""
    quoted = _gist(quote)
    own = {statement: _gist(statement) for statement in own_words.as_clauses(message.text)} if quoted else {}
    return ". ".join(statement for statement, gist in own.items() if gist and (quoted in gist or gist in quoted))


def _may_rewrite(reading: Reading, held: Item, text: str, *, is_said: bool) -> bool:
    """Only the user changes a fact. An address or number may give way to another of its shape, but not vanish."""
    before, after = _details(held.text), _details(text)
    lost, gained = (Counter(shape for shape, _ in terms) for terms in (before - after, after - before))
    return reading.is_seen_whole(held) and (is_said or held.kind != "fact") and lost <= gained


def _invents(reading: Reading, text: str) -> bool:
    """Whether it has an identifier that the model was not shown. A date may have been worked out."""
    exact = {term for shape, term in _details(text) if shape in identifiers.EXACT_SHAPES}
    return any(not term.replace("-", "").isdecimal() for term in exact - reading.terms)


def _is_mentioned(reading: Reading, key: str) -> bool:
    """By the last part of the key: `service.immich` is, if Immich is."""
    last = "".join(identifiers.pieces(slug(key))[-1:])
    return not reading.terms.isdisjoint(words.content_terms(last)) and not _invents(reading, key.replace("_", " "))


def _is_from_rules(item: Item, message: Item) -> bool:
    return item.updated_at == message.at and item.source == message.source


def _overlaps(item: Item, proposal: Proposal) -> bool:
    held = set(words.content_terms(item.text))
    terms, quoted = (set(words.content_terms(text)) for text in (proposal.text, proposal.quote))
    is_alike = len(terms & held) > SHARED_WORDS * len(terms) or (bool(quoted) and quoted <= held)
    return is_alike and _details(proposal.text) <= _details(item.text)


def _adds_nothing(held: Item, proposal: Proposal) -> bool:
    return not (held.is_placeholder or proposal.has_ended) and compare.says_the_same(proposal.text, held.text)


def _was_forgotten(store: Store, key: str, message: Item) -> bool:
    return any(markers.bars(store, key, project, message.at) for project in {GLOBAL, message.project})


def _details(text: str) -> set[tuple[str, str]]:
    """The identifiers and numbers in a text, each with its shape."""
    shapes = identifiers.EXACT_SHAPES | {identifiers.NUMBER}
    return {(word.shape, word.term) for word in words.words_of(text) if word.shape in shapes}


def _gist(text: str) -> str:
    """Its terms in order, spaced so that one gist is `in` another only by whole terms."""
    return "".join(f" {term} " for term in words.content_terms(text))


def _merged(held: str, proposed: str) -> str:
    have = held.lower().replace(",", " ").split()
    new = [word for word in dict.fromkeys(proposed.lower().replace(",", " ").split()) if word not in have]
    return ", ".join(filter(None, [held, *new[: max(MOST_KEYWORDS - len(have), 0)]]))
