"""Finds items that repeat or contradict each other, and merges those that are certainly one.

No search here compares all pairs. Equal items meet by a hash. Similar ones share one of their rarest words, and among
the holders of such a word each is compared with a few neighbours in alphabetical order.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..item import KNOWLEDGE_KINDS, TRUST, Item, trust
from ..store import census, links, merging
from ..store.database import Store
from ..store.rows import Filter
from . import likeness
from .likeness import Gist
from .review import CONFLICT, DUPLICATE, Pair
from .run import Run

RAREST = 3
NEIGHBOURS = 3
MOST_CANDIDATES = 20_000  # pairs of each kind that are looked at more closely, newest first
CLAIMS = ("fact", "learning")  # the kinds that can contradict each other


def merge_exact(run: Run) -> list[Pair]:
    """Returns each item that went, after the one that took it in."""
    groups = defaultdict[int, list[int]](list)
    for item in census.walk(run.store, Filter(kind=(*KNOWLEDGE_KINDS, "event"))):
        if not item.is_placeholder:
            groups[hash(_wording(item))].append(item.n)
    alike = (list(census.fetch(run.store, group)) for group in groups.values() if len(group) > 1)
    clusters = [cluster for items in alike for cluster in _clusters(run.store, items)]
    return merge(run, [(keeper, twin, keeper.text) for keeper, *twins in clusters for twin in twins])


def merge(run: Run, plans: list[tuple[Item, Item, str]]) -> list[Pair]:
    """Each plan names the item that stays, its twin, and the text that is to stand."""
    keepers, merged = {keeper.n: keeper for keeper, _, _ in plans}, list[Pair]()

    def carry_out(plan: tuple[Item, Item, str]) -> bool:
        keeper, twin, text = keepers[plan[0].n], plan[1], plan[2]
        if is_merged := run.are_unchanged(keeper, twin):
            keepers[keeper.n] = merging.merge(run.store, keeper, twin, run.now, text)
            merged.append(plan[:2])
        return is_merged

    run.each(plans, carry_out)
    return [(keeper, twin) for keeper, twin, _ in plans] if run.dry_run else merged


def similar(store: Store) -> dict[str, list[Pair]]:
    """Near duplicates and possible conflicts, without pairs whose link says that both are wanted."""
    gists, homes = dict[int, Gist](), dict[int, int]()
    for item in census.walk(store, Filter(kind=KNOWLEDGE_KINDS)):
        if not item.is_placeholder and len(item.text) <= likeness.LONGEST:
            gists[item.n], homes[item.n] = likeness.gist(item.text), hash((item.kind, item.project))
    candidates: dict[str, set[tuple[int, int]]] = {CONFLICT: set(), DUPLICATE: set()}
    for one, other in _neighbours(gists, homes):
        if likeness.disagreement(gists[one], gists[other]):
            candidates[CONFLICT].add((max(one, other), min(one, other)))
        elif likeness.are_near(gists[one], gists[other]):
            candidates[DUPLICATE].add((max(one, other), min(one, other)))
    return {kind: list(_confirmed(store, kind, pairs)) for kind, pairs in candidates.items()}


def keeper_first(pair: Pair) -> Pair | None:
    """None if their keys or other fields tell the two apart."""
    keeper, twin = sorted(pair, key=_precedence, reverse=True)
    is_covered = likeness.naming(twin).decisive <= likeness.naming(keeper).decisive
    return (keeper, twin) if is_covered and likeness.frame(keeper) == likeness.frame(twin) else None


def _wording(item: Item) -> str:
    """Case counts, as in a path or a password, and so does the layout of several lines."""
    text = item.text.strip()
    return repr((likeness.frame(item), text if "\n" in text else " ".join(text.split()).removesuffix(".")))


def _precedence(item: Item) -> tuple[object, ...]:
    """The key that says most stays, then one that the user chose."""
    if item.kind == "event":
        return item.at, item.n
    is_chosen = item.source not in TRUST and not likeness.is_generated(item)
    return len(likeness.naming(item).decisive), item.pinned, is_chosen, trust(item), item.updated_at, -item.n


def _clusters(store: Store, items: list[Item]) -> list[list[Item]]:
    """Equal items, each under the first whose key says all that its own does."""
    clusters: list[list[Item]] = []
    with store.reading():
        for item in sorted(items, key=_precedence, reverse=True):
            for cluster in clusters[-NEIGHBOURS:]:
                is_equal = _wording(cluster[0]) == _wording(item) and keeper_first((cluster[0], item))
                if is_equal and not links.are_linked(store, cluster[0], item):
                    cluster.append(item)
                    break
            else:
                clusters.append([item])
    return clusters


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
    items = {item.n: item for item in census.fetch(store, sorted({n for pair in chosen for n in pair}))}
    present = [(items[one], items[other]) for one, other in chosen if one in items and other in items]
    with store.reading():
        unlinked = [pair for pair in present if not links.are_linked(store, *pair)]
    for one, other in unlinked:
        ours, theirs = likeness.naming(one).subject, likeness.naming(other).subject
        if (ours <= theirs or theirs <= ours) and (kind == DUPLICATE or _contradict(one, other)):
            yield one, other


def _contradict(one: Item, other: Item) -> bool:
    """What stands in a key names the subject. Two items that differ in that are about two things."""
    ours, theirs = likeness.gist(one.text), likeness.gist(other.text)
    point = likeness.disagreement(ours, theirs)
    own = [
        likeness.key_terms(item.id) & (set(said.words) - set(unsaid.words))
        for item, said, unsaid in ((one, ours, theirs), (other, theirs, ours))
        if not likeness.is_generated(item)
    ]
    numbers = [{term for term in likeness.naming(item).decisive if not term.isalpha()} for item in (one, other)]
    is_one_thing = all(map(point.isdisjoint, own)) and sum(map(bool, own)) < 2 and numbers[0] == numbers[1]
    return one.kind in CLAIMS and is_one_thing
