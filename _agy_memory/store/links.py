"""Keep named relations between items: those that were stated, and the mentions of entities that the engine finds."""

from __future__ import annotations

from ..item import KNOWLEDGE, Item, Origin, Record
from ..project import EVERY
from ..records import to_json
from ..text import lexicon
from ..text.identifiers import IP, MAC, MAIL, URL, VERSION
from ..text.words import content_terms, words_of
from . import changes, index, read
from .database import Store
from .read import Filter

MENTIONS = "mentions"  # made by the engine, from an item to an entity that it names
LEARNED_FROM = "learned_from"  # from a lesson to its decision
MOST_MENTIONS = 100  # listed with one entity; `search` finds the rest

_IS_AUTOMATIC = f"(relation = '{MENTIONS}')"  # as the index links_by_target spells it
_RECORDS = f"""
    SELECT source.id, relation, target.id, source.project, target.project FROM links
    JOIN items AS source ON source.n = links.source JOIN items AS target ON target.n = links.target
    WHERE (? = '{EVERY}' OR source.project IN ('', ?) AND target.project IN ('', ?))
"""

LONGEST_NAME = 4  # words
SHORTEST_NICKNAME = 4  # letters; `ip`, `url` and `com` end many keys and name none
MOST_READ = 20_000  # characters of a text
MOST_EARLIER = 50  # items that a new entity is looked for in

_KEY_SIGNS = str.maketrans("._-/:", "     ")
PROMOTED_FROM = "promoted_from"  # the relation from knowledge to the entry of history that it repeats

Neighbour = tuple[int, str, bool]  # the other end's row, the relation, and whether the link leads there


def add(store: Store, source: Item, relation: str, target: Item) -> bool:
    """Link two items, and tell whether the link is new."""
    is_new = bool(store.run("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", source.n, target.n, relation).rowcount)
    if is_new and relation != MENTIONS:  # each machine finds those by itself
        changes.note_link(store, source, relation, target)
    return is_new


def note_all(store: Store, item: Item) -> None:
    """Note for `sync` that an item's links have changed."""
    for n, relation, leads_out in neighbours(store, item.n, -1):
        for other in read.by_rows(store, [n]) if relation != MENTIONS else ():
            changes.note_link(store, item if leads_out else other, relation, other if leads_out else item)


def are_linked(store: Store, one: Item, other: Item) -> bool:
    sql = "SELECT 1 FROM links WHERE source = ? AND target = ?"
    return bool(store.value(sql, one.n, other.n) or store.value(sql, other.n, one.n))


def has_incoming(store: Store, target: Item, relation: str) -> bool:
    return bool(store.value("SELECT 1 FROM links WHERE target = ? AND relation = ?", target.n, relation))


def remove(store: Store, source: Item, target: Item, relation: str | None) -> int:
    """Remove a link, or without a relation all between the two, in both directions. Return how many went."""
    removed = 0
    for one, other in [(source, target)] if relation else [(source, target), (target, source)]:
        theirs = "FROM links WHERE source = ? AND target = ? AND relation = coalesce(?, relation)"
        for each in store.column(f"SELECT relation {theirs} AND NOT {_IS_AUTOMATIC}", one.n, other.n, relation or None):
            changes.note_link(store, one, each, other, is_gone=True)
        removed += store.run(f"DELETE {theirs}", one.n, other.n, relation or None).rowcount
    return removed


def neighbours(store: Store, n: int, limit: int) -> list[Neighbour]:
    """Return up to `limit` links of a row each way, the stated ones first."""
    return store.all(
        f"SELECT * FROM (SELECT target, relation, 1 FROM links WHERE source = ? ORDER BY {_IS_AUTOMATIC} LIMIT ?) "
        "UNION ALL "
        f"SELECT * FROM (SELECT source, relation, 0 FROM links WHERE target = ? ORDER BY {_IS_AUTOMATIC} LIMIT ?)",
        *(n, limit, n, limit),
    )


def drop_made_from(store: Store, item: Item) -> None:
    """Remove the inferred links whose two ends only this item names, such as that Immich runs on the NAS."""
    named = f"SELECT target FROM links WHERE source = ? AND relation = '{MENTIONS}'"
    is_inferred = f"EXISTS (SELECT 1 FROM items WHERE n IN (links.source, links.target) AND origin != '{Origin.USER}')"
    others = f"""
        SELECT 1 FROM links AS one JOIN links AS other USING (source, relation) JOIN items ON n = one.source
        WHERE relation = '{MENTIONS}' AND n != ? AND kind != 'event' AND one.target = links.source
        AND other.target = links.target
    """
    between = f"source IN ({named}) AND target IN ({named})"
    store.run(f"DELETE FROM links WHERE {between} AND {is_inferred} AND NOT EXISTS ({others})", *[item.n] * 3)


def of(store: Store, item: Item, seen_from: str = EVERY) -> list[Record]:
    """Return an item's stated links, then its own mentions, then the newest mentions of it."""
    stated = f"(links.source = ? OR links.target = ? AND {_IS_AUTOMATIC} = 0) ORDER BY {_IS_AUTOMATIC}, 1, 3, 2"
    incoming = f"links.target = ? AND {_IS_AUTOMATIC} = 1 ORDER BY links.source DESC LIMIT {MOST_MENTIONS}"
    return _records(store, seen_from, stated, item.n, item.n) + _records(store, seen_from, incoming, item.n)


def every(store: Store, only: Filter, limit: int = -1, *, mentions: bool = True) -> list[Record]:
    """Return the links that have an end among the filter's items."""
    passes = f"EXISTS (SELECT 1 FROM items WHERE n IN (links.source, links.target) AND {only.sql})"
    passes += "" if mentions else f" AND NOT {_IS_AUTOMATIC}"
    return _records(store, only.seen_from, f"{passes} ORDER BY 1, 3, 2, 4, 5 LIMIT ?", *only.values, limit)


def register_names(store: Store, item: Item, old: Item | None) -> None:
    """Keep the names of entities in step with a write."""
    if old and old.kind == "entity":
        store.run("DELETE FROM names WHERE item = ?", old.n)
    if item.kind == "entity":
        store.run_many("INSERT INTO names VALUES (?, ?)", ((name, item.n) for name in names_of(item)))


def add_mentions(store: Store, item: Item) -> None:
    for entity in _named_in(store, item):
        if not are_linked(store, item, entity):
            add(store, item, MENTIONS, entity)


def drop_stale_mentions(store: Store, old: Item, new: Item) -> None:
    named = {entity.n for entity in _named_in(store, new)}
    for entity in _named_in(store, old):
        if entity.n not in named:
            remove(store, new, entity, MENTIONS)


def add_earlier_mentions(store: Store, entity: Item) -> None:
    """Link the newest knowledge that named an entity before it was known."""
    index.flush_knowledge(store)
    for name in names_of(entity):
        groups = [[term] for term in name.split()]
        for item in read.by_rows(store, index.newest_holders(store, KNOWLEDGE, groups, read.ALL, MOST_EARLIER)):
            is_named = _may_name(item, entity) and name in _phrases(_terms(item), set(groups[0]))
            if is_named and not are_linked(store, item, entity):
                add(store, item, MENTIONS, entity)


def names_of(entity: Item) -> set[str]:
    """Return an entity's names as terms: its title, its key, and the key's end (`immich` for `service.immich`)."""
    spellings = [entity.title, entity.id, entity.id.translate(_KEY_SIGNS)]
    nickname = entity.id.replace("/", ".").replace(":", ".").partition(".")[2]
    is_address = any(word.shape in (IP, MAC, VERSION, URL, MAIL) for word in words_of(entity.id))
    words = words_of(nickname.translate(_KEY_SIGNS))
    is_no_word = not any(lexicon.is_english(word.term) for word in words)  # `device.printer` is not every printer
    if not is_address and len(nickname) >= SHORTEST_NICKNAME and (len(words) > 1 or is_no_word):
        spellings += [nickname, nickname.translate(_KEY_SIGNS)]
    names = (content_terms(spelling) for spelling in spellings)
    return {" ".join(terms) for terms in names if len(terms) <= LONGEST_NAME and not all(map(str.isdecimal, terms))}


def _records(store: Store, seen_from: str, clause: str, *values: object) -> list[Record]:
    """Return the records of links. A project is not shown those that lead into another one."""
    records = []
    for source, relation, target, *projects in store.all(f"{_RECORDS} AND {clause}", *[seen_from] * 3, *values):
        if store.shown_at is None or all(map(read.by_key, [store] * 2, (source, target), projects)):
            homes = {f"{end}_project": it for end, it in zip(("source", "target"), projects, strict=True) if it}
            records.append({"kind": "link", "source": source, "relation": relation, "target": target} | homes)
    return records


def _named_in(store: Store, item: Item) -> list[Item]:
    if item.kind == "message" or not store.value("SELECT 1 FROM names"):
        return []
    # Few words open a name, and asking for those first spares a bulk import most of the phrases. `!` follows the space.
    opens = "EXISTS (SELECT 1 FROM names WHERE name >= value AND name < value || '!')"
    terms = _terms(item)
    openings = set(store.column(f"SELECT value FROM json_each(?) WHERE {opens}", to_json(terms)))
    if not openings:
        return []
    sql = "n IN (SELECT item FROM json_each(?) CROSS JOIN names ON name = value)"
    return [each for each in read.where(store, sql, to_json(_phrases(terms, openings))) if _may_name(item, each)]


def _may_name(item: Item, entity: Item) -> bool:
    return item.n != entity.n and not item.is_placeholder and entity.project in ("", item.project)


def _terms(item: Item) -> list[str]:
    texts = (item.title, item.text, item.details.get("entities"), item.details.get("context"))
    return [term for text in texts if text for term in content_terms(str(text)[:MOST_READ])]


def _phrases(terms: list[str], openings: set[str]) -> list[str]:
    """Return every run of terms that could be a name."""
    starts = [at for at, term in enumerate(terms) if term in openings]
    return [" ".join(terms[at : at + length + 1]) for at in starts for length in range(LONGEST_NAME)]
