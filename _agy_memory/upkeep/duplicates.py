"""Find items that repeat or contradict each other, and merge those that are certainly one.

No search here compares all pairs. Equal items meet by a hash. Similar ones share one of their rarest words, and among
the holders of such a word each is compared with a few neighbours in alphabetical order.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .. import clock
from ..capture import models
from ..clock import DAY
from ..errors import ModelError, Unavailable
from ..item import KNOWLEDGE_KINDS, End, Item, Origin, Record, Source, trust
from ..llm import providers
from ..llm.providers import strict_object
from ..records import as_text
from ..store import gate, links, read, reports, state, write
from ..store.database import Store
from ..store.read import Filter
from ..text import compare, secrets, terms
from ..text.compare import Gist
from .run import Run

RAREST = 3
NEIGHBOURS = 3
MOST_CANDIDATES = 20_000  # pairs of each kind that are looked at more closely, newest first
CLAIMS = ("fact", "learning")  # the kinds that can contradict each other

MOST_CALLS = 20  # of each kind in one run
SUMMARY = 1_000  # characters; a longer episode is worth shortening, and its summary must fit
LONGEST = 10_000  # characters that the model is shown
KEPT_WORDS = 0.7  # the share of each item's words that a merged text must hold

_KEEP = "Keep every name, identifier, number, date and negation as it is written, add none, and keep the language. "
_REPLY = 'Reply with {"ids": the ids of all items given, "text": your text}, or an empty text to change nothing.'
_MERGE_TASK = f"The items are stored memories. If they say the same, write one text that says it all. {_KEEP}{_REPLY}"
_SHORTEN_TASK = f"The item is a story that is over. Summarise it in fewer than {SUMMARY} characters. {_KEEP}{_REPLY}"
SCHEMA = strict_object(ids={"type": "array", "items": {"type": "string"}}, text={"type": "string"})


def merge_exact(run: Run) -> list[Pair]:
    """Merge the items that are worded alike and are the same. Return the pairs of keeper and twin."""
    groups, troubled = defaultdict[int, list[int]](list), _sessions_with_failures(run.store)
    for item in read.walk(run.store, Filter(kind=(*KNOWLEDGE_KINDS, "event"))):
        if not item.is_placeholder:
            wording = compare.exact_wording(item.text)
            place = _merge_scope(item, is_settled=item.at < run.now - DAY and item.session not in troubled)
            sameness = wording, place, compare.other_fields(item), sorted(compare.subject_of(item))
            groups[hash(repr(sameness))].append(item.n)
    plans = []
    for group in (group for group in groups.values() if len(group) > 1):
        keeper, *twins = sorted(read.fetch(run.store, group), key=_precedence, reverse=True) or [Item()]
        with run.store.reading() as store:
            twins = [twin for twin in twins if not links.are_linked(store, keeper, twin)]
        plans += [(keeper, twin, keeper.text) for twin in twins if compare.have_one_subject(keeper, twin)]
    return merge(run, plans)


def merge(run: Run, plans: list[tuple[Item, Item, str]]) -> list[Pair]:
    """Carry out plans, each of which names the item that stays, its twin, and the text that is to stand."""
    keepers, merged = {keeper.n: keeper for keeper, _, _ in plans}, list[Pair]()

    def carry_out(plan: tuple[Item, Item, str]) -> bool:
        keeper, twin, text = keepers[plan[0].n], plan[1], plan[2]
        if is_merged := run.are_unchanged(keeper, twin):
            keepers[keeper.n] = write.merge(run.store, keeper, twin, run.now, text)
            merged.append(plan[:2])
        return is_merged

    run.each(plans, carry_out)
    return [(keeper, twin) for keeper, twin, _ in plans] if run.dry_run else merged


def similar(store: Store) -> dict[str, list[Pair]]:
    """Return near duplicates and possible conflicts, without the pairs whose link says that both are wanted."""
    gists, homes = dict[int, Gist](), dict[int, int]()
    for item in read.walk(store, Filter(kind=KNOWLEDGE_KINDS)):
        if not item.is_placeholder and len(item.text) <= compare.LONGEST:
            gists[item.n], homes[item.n] = compare.gist(item.text), hash((item.kind, item.project))
    candidates: dict[str, set[tuple[int, int]]] = {CONFLICT: set(), DUPLICATE: set()}
    for one, other in _neighbours(gists, homes):
        if compare.disagreement(gists[one], gists[other]):
            candidates[CONFLICT].add((max(one, other), min(one, other)))
        elif compare.are_near(gists[one], gists[other]):
            candidates[DUPLICATE].add((max(one, other), min(one, other)))
    return {kind: list(_confirmed(store, kind, pairs)) for kind, pairs in candidates.items()}


def keeper_first(pair: Pair) -> Pair | None:
    """Return the one that would stay, and its twin. None if their keys or other fields tell the two apart."""
    keeper, twin = sorted(pair, key=_precedence, reverse=True)
    return (keeper, twin) if compare.have_one_subject(keeper, twin) else None


def _merge_scope(item: Item, *, is_settled: bool) -> tuple[str, ...]:
    """Return within what an item may merge: an event within its conversation, but an old routine command anywhere."""
    if item.kind != "event":
        return (item.kind,)
    is_anywhere = is_settled and item.is_routine and "files" not in item.details
    return item.kind, item.category, item.agent, "" if is_anywhere else item.session


def _sessions_with_failures(store: Store) -> set[str]:
    """Return the conversations in which a command failed: there, a later success shows that it was fixed."""
    logged = read.walk(store, Filter(kind="event", category="action"))
    return {event.session for event in logged if event.details.get("outcome") == "failure"}


def merge_near(run: Run, pairs: list[Pair]) -> list[Pair]:
    """Merge where one text says the same as the other or goes on from it, and may replace it. That text stands."""
    plans, taken = [], set[int]()
    for keeper, twin in filter(None, map(keeper_first, pairs)):
        by_age = sorted((keeper, twin), key=lambda item: -item.updated_at)
        for fuller, other in (by_age, by_age[::-1]):
            is_trusted = gate.prevails(write.stated(fuller, run.now), other)
            if compare.extends(fuller.text, other.text) and is_trusted and taken.isdisjoint((keeper.n, twin.n)):
                plans.append((keeper, twin, fuller.text))
                taken |= {keeper.n, twin.n}
    return merge(run, plans)


def ask_model(run: Run, pairs: list[Pair]) -> Record:
    """Have a model merge and shorten items. Count the texts that were `reworded`, `proposed` and `refused`."""
    if run.dry_run or not providers.configured():
        return {}
    with run.store.reading() as store:
        waiting = {item.n for item in reports.disputed(store)}
    over = read.walk(run.store, Filter(kind="episode", status=("historic", "resolved")))
    stories = [(story,) for story in over if SUMMARY < len(story.text) <= LONGEST and story.n not in waiting]
    mergeable = [pair for pair in map(keeper_first, pairs) if pair and pair[0].n not in waiting]
    outcomes = Counter(_rewrite(run, group) for group in (*mergeable[:MOST_CALLS], *stories[:MOST_CALLS]))
    return {name: outcomes[name] for name in ("reworded", "proposed", "refused")}


def validated(group: tuple[Item, ...], reply: Record) -> str:
    """Return the proposed text, which is empty if the model wants no change."""
    text, named = reply.get("text"), reply.get("ids")
    if not isinstance(text, str) or not isinstance(named, list) or len(text) > LONGEST:
        raise ModelError("The reply has no list of ids, or no text of a sensible length.")
    if not (text := as_text(text).strip()):
        return ""
    if sorted(map(str, named)) != sorted(item.id for item in group):
        raise ModelError("The reply leaves out an item, or names another.")
    new, olds = compare.gist(text), [compare.gist(item.text) for item in group]
    if set(new.specifics) != {specific for old in olds for specific in old.specifics}:
        raise ModelError("The text drops or adds an identifier, a number, a date or a negation.")
    if len(group) == 1 and len(text) > SUMMARY:
        raise ModelError("The summary is too long.")
    if len(group) > 1 and any(len({*old.words} & {*new.words}) < KEPT_WORDS * len({*old.words}) for old in olds):
        raise ModelError("The text leaves out what one of the items says.")
    return text


def _precedence(item: Item) -> tuple[object, ...]:
    """Rank twins. The last event stays. Of knowledge, a key that the user chose does, then the one that says most."""
    if item.kind == "event":
        return item.at, item.n
    is_chosen = not item.is_recorded and not terms.has_generated_key(item)
    return is_chosen, len(terms.key_terms(item.id)), item.pinned, trust(item), item.updated_at, -item.n


def _neighbours(gists: dict[int, Gist], homes: dict[int, int]) -> Iterator[tuple[int, int]]:
    held = Counter(word for gist in gists.values() for word in set(gist.words))
    holders = defaultdict[tuple[int, str], list[int]](list)
    for n in sorted(gists, key=gists.__getitem__):
        shared = sorted((held[word], word) for word in set(gists[n].words) if held[word] > 1)
        buckets = [holders[homes[n], word] for _, word in shared[:RAREST]]
        yield from ((n, other) for other in {other for bucket in buckets for other in bucket[-NEIGHBOURS:]})
        for bucket in buckets:
            bucket.append(n)


def _confirmed(store: Store, kind: str, pairs: set[tuple[int, int]]) -> Iterator[Pair]:
    chosen = sorted(pairs, reverse=True)[:MOST_CANDIDATES]
    items = {item.n: item for item in read.fetch(store, sorted({n for pair in chosen for n in pair}))}
    present = [(items[one], items[other]) for one, other in chosen if one in items and other in items]
    with store.reading():
        unlinked = [pair for pair in present if not links.are_linked(store, *pair)]
    for one, other in unlinked:
        # A key's last part may name what is said, and not of whom.
        ours, theirs = (compare.subject_of(each.but(id=each.id.rpartition(".")[0])) for each in (one, other))
        if (ours <= theirs or theirs <= ours) and (kind == DUPLICATE or _contradict(one, other)):
            yield one, other


def _contradict(one: Item, other: Item) -> bool:
    """Tell whether two items conflict. If they differ in a word of their keys, they are about two things."""
    ours, theirs = compare.gist(one.text), compare.gist(other.text)
    point = compare.disagreement(ours, theirs)
    own = [
        terms.key_terms(item.id) & (set(said.words) - set(unsaid.words))
        for item, said, unsaid in ((one, ours, theirs), (other, theirs, ours))
        if not terms.has_generated_key(item)
    ]
    numbers = [{term for term in compare.subject_of(item) if not term.isalpha()} for item in (one, other)]
    is_one_thing = all(map(point.isdisjoint, own)) and sum(map(bool, own)) < 2 and numbers[0] == numbers[1]
    return one.kind in CLAIMS and is_one_thing


def _rewrite(run: Run, group: tuple[Item, ...]) -> str:
    """Have a model shorten one item, or merge two into the first, and return what came of it."""
    with run.store.reading():
        if not run.are_unchanged(*group):
            return "overtaken"
    shown = [{"id": item.id, "text": secrets.redact_named(item.id, item.text)} for item in group]
    prompt = models.prompt_of(_MERGE_TASK if len(group) > 1 else _SHORTEN_TASK, shown, SCHEMA)
    try:
        text = models.ask(run.store, providers.configured(), prompt, lambda reply: validated(group, reply))
    except Unavailable:
        raise
    except ModelError:
        return "refused"
    with run.store.writing():
        return _apply(run, group, text) if text and run.are_unchanged(*group) else "unchanged"


def _apply(run: Run, group: tuple[Item, ...], text: str) -> str:
    keeper = group[0]
    # Words that one of them has already are no more the model's than they were.
    author = next((item for item in group if item.text == text), keeper.but(origin=Origin.INFERRED))
    if not all(gate.prevails(write.stated(author, run.now), item) for item in group):
        write.add_conflict(run.store, keeper, text, Source.MODEL, run.now)
        return "proposed"
    if len(group) > 1:
        write.merge(run.store, keeper, group[1], run.now, text=text)
    else:  # it stays as old as it was
        write.replace(run.store, keeper, write.stated(keeper.but(text=text), round(keeper.updated_at + 1e-6, 6)))
    return "reworded"


Pair = tuple[Item, Item]

CONFLICT, DUPLICATE, PROPOSAL = "conflict", "duplicate", "proposal"
DISTINCT = "differs_from"  # any link between two items says that both are wanted; this one says no more
MOST_PAIRS = 200  # of each kind
_REVIEW_FILTERS = {
    End.WITHDRAWN: read.Filter(kind=KNOWLEDGE_KINDS, ended=End.WITHDRAWN),
    "doubted": read.Filter(kind="fact", is_rule=True, project="", origin=(Origin.AGENT, Origin.FILE, Origin.INFERRED)),
    "pending": read.Filter(kind="decision", status="pending"),
    "extracted": read.Filter(kind=KNOWLEDGE_KINDS, source=(Source.LIVE, Source.TRANSCRIPT, Source.MODEL)),
}


class Cases(NamedTuple):
    first: list[list[Item]]  # each is one item to judge, or two to compare
    total: int


def note_pairs(store: Store, found: dict[str, list[Pair]]) -> None:
    """Keep pairs for review by rows and times only, so that a pair leaves the list when either item changes."""
    entries = [[kind, *_state(pair)] for kind, pairs in found.items() for pair in pairs]
    state.put(store, "review", entries)


def cases_by_reason(store: Store, limit: int) -> dict[str, Cases]:
    """Return, for each reason, the first cases to review and their number. An item waits for one reason only."""
    disputed = reports.disputed(store)
    noticed = {PROPOSAL: [[item] for item in disputed], CONFLICT: [], DUPLICATE: []}
    for kind, *noted in state.get(store, "review", []):
        pair = [item for n, _ in noted for item in read.by_rows(store, [n])]
        if _state(pair) == noted and not links.are_linked(store, *pair):
            noticed[kind].append(pair)
    found = {reason: Cases(cases[:limit], len(cases)) for reason, cases in noticed.items()}
    listed, now = {item.n for item in disputed}, clock.now()
    for reason, only in _REVIEW_FILTERS.items():
        rows = reports.rows(store, only if reason == End.WITHDRAWN else only.also(current=now))
        rows = [n for n in rows if n not in listed]
        found[reason] = Cases([[item] for item in read.fetch(store, rows[:limit])], len(rows))
        listed.update(rows)
    return found


def cases_waiting(store: Store) -> int:
    """Return how many cases wait."""
    return sum(cases.total for cases in cases_by_reason(store, 0).values())


def dismiss(store: Store, item: Item, other: Item | None) -> None:
    """Keep an item as it is, against the values that were proposed for it or beside the `other` item."""
    with store.writing():
        if other is None:
            write.clear_conflicts(store, read.reload(store, item))
        else:
            links.add(store, read.reload(store, item), DISTINCT, read.reload(store, other))


def _state(pair: Pair | list[Item]) -> list[list[float]]:
    return [[item.n, item.updated_at] for item in pair]
