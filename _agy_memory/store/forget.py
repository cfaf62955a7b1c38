"""Erase what is forgotten: from every table, from the bytes of the file, and from later imports."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from .. import clock
from ..errors import BusyError
from ..item import (
    ASSISTANT,
    COLUMNS,
    EXCERPT_INFIX,
    HISTORY,
    HISTORY_KINDS,
    KNOWLEDGE_KINDS,
    REPLY,
    USER,
    Detail,
    End,
    Item,
    Record,
    without,
)
from ..records import from_json
from ..text import off_record
from ..text.words import content_terms
from . import (
    changes,
    checkouts,
    conversations,
    index,
    links,
    markers,
    mentions,
    queue,
    read,
    repair,
    revisions,
    state,
    withdrawal,
    write,
)
from .database import Store
from .links import PROMOTED_FROM

REMOVED = "removed"

_SCRUB_DUE = "scrub_due"


def adopt_markers(
    store: Store, adopted: list[Record], count: Callable[[str, str], None] | None = None, *, with_turns: bool = False
) -> int:
    """Forget here what another file has forgotten. Return how many items lost a value; `scrub` is then due.

    The turns that state such an item leave recall, or go too. `count` is called with each kind and outcome. The markers
    are stored in the transaction that acts on them, so one that is known needs no second look.
    """
    with store.reading():
        news = unknown_markers(store, adopted)
        marked = marked_items(store, news)
    losers: list[Item] = []
    if news:
        with store.writing():
            for hashed, each in news.items():
                markers.mark(store, hashed, min(each["at"], clock.now() + clock.SKEW), each.get("reason", markers.ITEM))
            for n, at in marked.items():
                losers += [it for it in read.by_rows(store, [n]) if _forget_until(store, it, at, with_turns)]
    if count:
        for each in adopted:
            count("marker", write.ADDED if each["hash"] in news else write.UNCHANGED)
        for item in losers:
            count(item.kind, REMOVED)
    return len(losers)


def unknown_markers(store: Store, others: list[Record]) -> dict[str, Record]:
    """Return, by hash, those markers of another file that this one lacks, or has with an earlier time."""
    known = ((each, markers.marked_at(store, each["hash"])) for each in others)
    return {it["hash"]: it for it, at in known if at is None or (at < it["at"] and not clock.is_ahead(it["at"]))}


def marked_items(store: Store, marked: dict[str, Record]) -> dict[int, float]:
    """Return, by row, when each item was forgotten that markers name: by its key, its conversation or its project."""
    names = cache(lambda project: [project, *checkouts.former_names(store, project)])
    of_conversation, of_project = cache(markers.of_conversation), cache(markers.of_project)
    found = {}
    stored = store.run("SELECT n, id, project, kind, session FROM items") if marked else ()
    for n, key, project, kind, session in stored:
        hashes = [hashed for name in names(project) for hashed in (markers.of_item(key, name), of_project(name))]
        hashes += [of_conversation(session)] * (kind in HISTORY_KINDS)
        if times := [marked[hashed]["at"] for hashed in hashes if hashed in marked]:
            found[n] = max(times)
    return found


def erase(store: Store, item: Item, at: float) -> list[Item]:
    """Remove an item, and return it with all that the engine had made of it alone. Call `scrub` after the commit."""
    if not read.by_rows(store, [item.n]):  # it went with another
        return []
    queue.drop_messages(store, read.source_messages(store, item))  # a model would bring it back under another key
    conversations.drop_digests(store, [item])
    linked, copies = [n for n, _, _ in links.neighbours(store, item.n, 10_000)], _copies(store, item)
    _remove_copy_of_lesson(store, item, at)
    links.drop_made_from(store, item)
    write.remove(store, item)
    for key in (item.id, *item.merged_keys):
        if not read.by_key(store, key, item.project):
            markers.mark(store, markers.of_item(key, item.project), max(at, item.stated_at))
    if item.kind == "message":
        store.run("DELETE FROM conflicts WHERE at = ?", item.at)  # what was proposed on its word has its time
    if item.kind == "message" and item.speaker != ASSISTANT and item.is_recorded:
        markers.mark(store, markers.of_turn(item.text, item.at), max(at, item.at), markers.TURN)
    drop_traces(store)
    return [item, *drop_loose_ends(store, linked), *(each for copy in copies for each in erase(store, copy, at))]


def drop_loose_ends(store: Store, numbers: list[int]) -> list[Item]:
    """Remove those of the items that only stood for an end of forgotten links."""
    ends = [end for end in read.by_rows(store, numbers) if end.is_placeholder]
    loose = [end for end in ends if not links.neighbours(store, end.n, 1)]
    for end in loose:
        write.remove(store, end)
    return loose


def lessons_of(store: Store, decision: Item) -> list[Item]:
    """Return the learnings that `outcome` made of a decision's lessons, and nobody has rewritten since."""
    learned = "n IN (SELECT source FROM links WHERE target = ? AND relation = ?) AND instr(id, ?) = 1"
    lessons = read.where(store, learned, decision.n, links.LEARNED_FROM, f"{decision.id}.lesson")
    taught = [past.details.get("lesson") for past in revisions.with_present(store, decision)]
    return [lesson for lesson in lessons if lesson.text in taught and Detail.REWRITTEN not in lesson.details]


class Erased:
    """List the items that are `gone`, and those that are `reverted`: they lost some values, and keep their others."""

    def __init__(self) -> None:
        self.gone: list[Item] = []
        self.reverted: list[Item] = []
        self.withheld: list[Item] = []  # they state what has gone, and stay out of recall
        self.mentions: list[Item] = []  # they hold its value, and are about something else


def erase_history(
    store: Store, entries: list[Item], at: float, sessions: Sequence[str] = (), project: str = ""
) -> Erased:
    """Remove turns and events, whole `sessions` and a `project`, with all that was learned from them alone."""
    places = {project, *checkouts.former_names(store, project)} - {""}
    entries = entries + read.newest(store, read.Filter(project=project))[::-1] if project else entries
    for session in sessions:
        entries = entries + read.newest(store, read.Filter(session=session, kind=HISTORY_KINDS))[::-1]
    keys, erased = {entry.id for entry in entries if entry.layer == HISTORY}, Erased()

    def is_doomed(past: Item) -> bool:
        is_from_a_turn = past.is_recorded and past.details.get(Detail.SAID_IN) in keys
        return is_from_a_turn or past.session in sessions or not places.isdisjoint((past.learned_in, past.project))

    for item in list(read.walk(store, read.Filter(kind=KNOWLEDGE_KINDS + ("event",) * bool(project)))):
        states = revisions.with_present(store, item)
        if not any(map(is_doomed, states)) or not read.by_rows(store, [item.n]):  # it may have gone with another
            continue
        kept = [past for past in states if not is_doomed(past)]
        if is_doomed(item) and item.project not in places:
            kept += _as_stated_elsewhere(store, item, keys, sessions)
        if kept:
            erased.reverted.append(_keep_only(store, item, kept, at))
        else:
            erased.withheld += mentions.turns_stating(store, item)
            mentions.mark_forgotten(store, item, at)
            erased.gone += erase(store, item, at)
    erased.gone += [went for entry in entries for went in erase(store, entry, at)]
    remaining = list(read.fetch(store, list({it.n for it in erased.withheld})))
    erased.withheld = withdrawal.end(store, remaining, End.WITHHELD, at)
    last = max([at, *(item.updated_at for item in erased.gone)])
    for session in sessions:
        markers.mark(store, markers.of_conversation(session), last, markers.CONVERSATION)
        for table in ("recalled", "handed", "state"):
            store.run(f"DELETE FROM {table} WHERE session = ?", session)
    if project:
        markers.mark(store, markers.of_project(project), last, markers.PROJECT)
        store.run("DELETE FROM branches WHERE project = ?", project)
    drop_traces(store)
    return erased


def _as_stated_elsewhere(store: Store, item: Item, keys: set[str], sessions: Sequence[str]) -> list[Item]:
    """Return the item as a turn that stays has stated it too; nothing if none did."""
    hashes = str(item.details.get(Detail.CONVERSATIONS, "")).split()
    for message in mentions.turns_stating(store, item)[::-1] if hashes else ():
        is_kept = message.id not in keys and message.session not in sessions and message.speaker == USER
        has_its_terms = set(content_terms(item.text)) <= set(content_terms(message.text))
        if is_kept and (message.session != item.session or has_its_terms) and conversations.hash_of(message) in hashes:
            details, learned_in = item.details | {Detail.SAID_IN: message.id}, "" if item.project else message.project
            return [item.but(session=message.session, learned_in=learned_in, details=details)]
    return []


def scrub(store: Store) -> bool:
    """Rewrite the file and empty its WAL, so that no deleted byte is left. Return False if a reader kept some."""
    try:
        with store.writing():
            index.merge_all(store)
        store.vacuum()  # secure_delete misses the stale copies that moving a row leaves
        return repair.empty_wal(store)
    except BusyError:
        return False


def scrub_due_since(store: Store) -> float:
    """Return when something was last erased that may still be in the file's bytes or its backups; 0 if nothing is."""
    return float(state.get(store, _SCRUB_DUE, 0))


def note_scrubbed(store: Store, due_since: float) -> None:
    with store.writing():
        if scrub_due_since(store) == due_since:  # else another process has forgotten more meanwhile
            state.put(store, _SCRUB_DUE, 0)


def _forget_until(store: Store, item: Item, at: float, with_turns: bool) -> bool:
    """Erase what an item held by a time, and tell whether anything went. A later value stays, without its past."""
    if item.stated_at <= at:
        stating = mentions.turns_stating(store, item)
        withdrawal.end(store, stating, End.WITHHELD, at)
        for each in [item, *stating * with_turns]:
            erase(store, each, at)
        return True
    if not store.run("DELETE FROM revisions WHERE item = ? AND updated_at <= ?", item.n, at).rowcount:
        return False
    revisions.renew_replaced(store, item)
    drop_traces(store)
    return True


def _copies(store: Store, entry: Item) -> list[Item]:
    """Return what the engine has made of an entry of history by quoting it, and nobody has changed since."""
    if entry.layer != HISTORY:
        return []
    # An error's event quotes the reply too.
    starts = (entry.id + EXCERPT_INFIX, entry.id.removesuffix(REPLY) + EXCERPT_INFIX + "error")
    keys = {key for start in starts for key in conversations.keys_from(store, start)}
    events = (read.by_key(store, key, entry.project) for key in sorted(keys))
    promoted = "n IN (SELECT source FROM links WHERE target = ? AND relation = ?)"
    unchanged = "NOT EXISTS (SELECT 1 FROM revisions WHERE item = n)"
    return [*filter(None, events), *read.where(store, f"{promoted} AND {unchanged}", entry.n, PROMOTED_FROM)]


def _remove_copy_of_lesson(store: Store, lesson: Item, at: float) -> None:
    """Remove the copy of a lesson that its decision keeps."""
    teaches = "kind = 'decision' AND n IN (SELECT target FROM links WHERE source = ? AND relation = ?)"
    for decision in read.where(store, teaches, lesson.n, links.LEARNED_FROM):
        texts = [past.text for past in revisions.with_present(store, lesson)]
        states = revisions.with_present(store, decision)
        quoting = [past for past in states if past.details.get("lesson") in texts]
        for past in quoting:
            past.details = without(past.details, "lesson")
        if quoting:
            _keep_only(store, decision, states, at)


def _keep_only(store: Store, item: Item, states: list[Item], at: float) -> Item:
    """Leave an item only these states. The last is dated after the marker, which blocks the others in imports."""
    at = max(at, item.updated_at)
    revisions.drop(store, item)
    for table in ("conflicts", "vectors"):
        store.run(f"DELETE FROM {table} WHERE item = ?", item.n)
    last = write.stated(states[-1], round(at + 1e-3, 6))
    current = write.adjust(store, item, **{name: getattr(last, name) for name in COLUMNS})
    revisions.keep(store, current, states[:-1])
    markers.mark(store, markers.of_item(item.id, item.project), at)
    return current


def drop_traces(store: Store) -> None:
    """Remove at the commit all that may quote an item, and note that a scrub is due."""

    def drop() -> None:
        for table in ("cache", "signs"):  # they may hold traces of any item, and all can be made again
            store.run(f"DELETE FROM {table}")
        store.run("DELETE FROM state WHERE name IN (?, ?)", state.HINTS, state.NOTICES)
        for session, notes in state.of_all(store, state.PROMPTS).items():
            state.put(store, state.PROMPTS, censored(store, notes), session=session)
        for name, text in conversations.digest_texts(store):
            if markers.blocks_text(store, text, None, HISTORY):
                conversations.keep_digest(store, name, conversations.Digest())
        changes.drop(store, [name for name in changes.every(store) if _names_forgotten(store, name)])
        queue.clear_errors(store)
        state.put(store, _SCRUB_DUE, clock.now())

    store.deferred["traces"] = drop


def _names_forgotten(store: Store, name: changes.Name) -> bool:
    """Tell whether a row of the journal has the key of an item that was forgotten, or lies in such a project."""
    kind, key, project, rest = name
    if kind not in (changes.ITEM, changes.REMOVAL, changes.LINK):
        return False
    others = [tuple(from_json(rest)[1:])] if kind == changes.LINK else [(rest, project)] * bool(rest)
    missing = (each for each in [(key, project), *others] if not read.by_key(store, *each))
    return any(
        markers.blocks_key(store, gone, where, None, restoring=True) or markers.blocks_session(store, "", None, where)
        for gone, where in missing
    )


def censored(store: Store, notes: list[Record]) -> list[Record]:
    """Return the prompts that a conversation's hooks have noted, without the words of those that are forgotten."""

    def is_forgotten(text: str, at: float) -> bool:
        return markers.blocks_turn(store, text, at) or markers.blocks_text(store, text, at, HISTORY)

    return [it | {"text": off_record.WITHHELD} if is_forgotten(it["text"], it["at"]) else it for it in notes]
