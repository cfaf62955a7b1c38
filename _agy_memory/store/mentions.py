"""Links items to the entities that they name. The cost follows the item's text, not the store."""

from __future__ import annotations

import json

from ..item import KNOWLEDGE, Item
from ..text.identifiers import IP, MAC, MAIL, URL, VERSION
from ..text.terms import is_english
from ..text.words import content_terms, read
from . import links, lookup, rows
from .database import Store

LONGEST_NAME = 4  # words
SHORTEST_NICKNAME = 4  # letters; `ip`, `url` and `com` end many keys and name none
MOST_READ = 20_000  # characters of a text
MOST_EARLIER = 50  # items that a new entity is looked for in

_KEY_SIGNS = str.maketrans("._-/:", "     ")


def register(store: Store, item: Item, old: Item | None) -> None:
    """Keep the names of entities in step with a write."""
    if old and old.kind == "entity":
        store.run("DELETE FROM names WHERE item = ?", old.n)
    if item.kind == "entity":
        store.run_many("INSERT INTO names VALUES (?, ?)", ((name, item.n) for name in names_of(item)))


def link(store: Store, item: Item) -> None:
    for entity in _named_in(store, item):
        if not links.are_linked(store, item, entity):
            links.add(store, item, links.MENTIONS, entity)


def unlink_stale(store: Store, old: Item, new: Item) -> None:
    named = {entity.n for entity in _named_in(store, new)}
    for entity in _named_in(store, old):
        if entity.n not in named:
            links.remove(store, new, entity, links.MENTIONS)


def link_earlier(store: Store, entity: Item) -> None:
    """Link the newest knowledge that named an entity before it was known."""
    store.settle()
    for name in names_of(entity):
        groups = [[term] for term in name.split()]
        for item in rows.numbered(store, lookup.newest_holders(store, KNOWLEDGE, groups, rows.ALL, MOST_EARLIER)):
            is_named = _may_name(item, entity) and name in _phrases(_terms(item), set(groups[0]))
            if is_named and not links.are_linked(store, item, entity):
                links.add(store, item, links.MENTIONS, entity)


def names_of(entity: Item) -> set[str]:
    """As terms: its title, its key, and its key without the first part (`immich` for `service.immich`)."""
    spellings = [entity.title, entity.id, entity.id.translate(_KEY_SIGNS)]
    nickname = entity.id.replace("/", ".").replace(":", ".").partition(".")[2]
    is_address = any(word.shape in (IP, MAC, VERSION, URL, MAIL) for word in read(entity.id))
    words = read(nickname.translate(_KEY_SIGNS))
    # `device.printer` is not every printer.
    if not is_address and len(nickname) >= SHORTEST_NICKNAME and (len(words) > 1 or not any(map(is_english, words))):
        spellings += [nickname, nickname.translate(_KEY_SIGNS)]
    names = (content_terms(spelling) for spelling in spellings)
    return {" ".join(terms) for terms in names if len(terms) <= LONGEST_NAME and not all(map(str.isdecimal, terms))}


def _named_in(store: Store, item: Item) -> list[Item]:
    if item.kind == "message" or not store.value("SELECT 1 FROM names"):
        return []
    # Few words open a name, and asking for those first spares a bulk import most of the phrases. `!` follows the space.
    opens = "EXISTS (SELECT 1 FROM names WHERE name >= value AND name < value || '!')"
    terms = _terms(item)
    openings = set(store.column(f"SELECT value FROM json_each(?) WHERE {opens}", json.dumps(terms)))
    if not openings:
        return []
    sql = "n IN (SELECT item FROM json_each(?) CROSS JOIN names ON name = value)"
    return [each for each in rows.where(store, sql, json.dumps(_phrases(terms, openings))) if _may_name(item, each)]


def _may_name(item: Item, entity: Item) -> bool:
    return item.n != entity.n and not item.is_placeholder and entity.project in ("", item.project)


def _terms(item: Item) -> list[str]:
    told = (item.title, item.text, item.details.get("entities"), item.details.get("context"))
    return [term for text in told if text for term in content_terms(str(text)[:MOST_READ])]


def _phrases(terms: list[str], openings: set[str]) -> list[str]:
    """Every run of terms that could be a name."""
    starts = [at for at, term in enumerate(terms) if term in openings]
    return [" ".join(terms[at : at + length + 1]) for at in starts for length in range(LONGEST_NAME)]
