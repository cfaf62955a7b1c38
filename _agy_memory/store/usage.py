"""Record how items are used: when, with which others, with what success, and in which conversation."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from math import log

from ..clock import DAY
from ..item import KNOWLEDGE, KNOWLEDGE_KINDS, Item
from . import read
from .database import Store, placeholders

Uses = list[tuple[float, float]]  # when, and with what weight; oldest first

FULL = 1.0  # fetched, confirmed or restated
INJECTED = 0.05  # only shown: if that counted much, an item could keep itself on top
MOST_USES = 6  # kept apart for one item; further ones are merged
LEARNING_RATE = 0.35  # how far one verdict moves an item's utility
TOGETHER = 600.0  # seconds within which two uses belong together
MOST_TOGETHER = 5
MOST_ASSOCIATIONS = 12  # of one item
HALF_LIFE = 30 * DAY  # of an association
SESSIONS_KEPT = 30 * DAY
HANDED_KEPT = 180 * DAY
LATENCIES_KEPT = 50


def of(store: Store, numbers: Sequence[int]) -> dict[int, tuple[Uses, float]]:
    """Return, by row, each item's uses and its utility."""
    found = store.all(f"SELECT item, uses, utility FROM usage WHERE item IN ({placeholders(numbers)})", *numbers)
    return {n: (Uses(), 0.0) for n in numbers} | {n: (_unpacked(uses), utility) for n, uses, utility in found}


def use(store: Store, items: Sequence[Item], now: float, weight: float = FULL) -> None:
    """Count a use of each item. Full uses associate them with each other and with those used just before."""
    numbers = [item.n for item in items]
    known = of(store, numbers)
    if weight == FULL:
        _associate(store, numbers[:MOST_TOGETHER], last_used(store, MOST_TOGETHER, since=now - TOGETHER), now)
    for n in numbers:
        uses = summarised([*known[n][0], (now, weight)], now)
        store.run(
            "INSERT INTO usage VALUES (?, ?, ?, 0) "
            "ON CONFLICT (item) DO UPDATE SET uses = excluded.uses, last = max(last, excluded.last)",
            *(n, " ".join(f"{at:.0f}:{count:.6g}" for at, count in uses), now if weight == FULL else 0),
        )


def note_written(store: Store, item: Item) -> None:
    """Associate knowledge with what its writer, in the same conversation, has added just before."""
    if item.layer == KNOWLEDGE:
        latest = f"SELECT n, kind, session, agent, at FROM items ORDER BY n DESC LIMIT {4 * MOST_TOGETHER}"
        alike = f"kind IN {KNOWLEDGE_KINDS} AND session = ? AND agent = ? AND abs(at - ?) < {TOGETHER}"
        recent = store.column(f"SELECT n FROM ({latest}) WHERE {alike}", item.session, item.agent, item.updated_at)
        _associate(store, [item.n], recent[:MOST_TOGETHER], item.updated_at)


def last_used(store: Store, limit: int, since: float = 0) -> list[int]:
    return store.column("SELECT item FROM usage WHERE last > ? ORDER BY last DESC LIMIT ?", since, limit)


def summarised(uses: Uses, now: float) -> Uses:
    """Merge uses until MOST_USES are left: each time the neighbours whose ages differ least, in proportion."""
    uses = sorted(uses)
    while len(uses) > MOST_USES:
        ages = [log(max(now - at, 0) + DAY) for at, _ in uses]
        at = min(range(len(uses) - 1), key=lambda n: (ages[n] - ages[n + 1]) * min(uses[n][1], uses[n + 1][1]) ** 0.5)
        (older, one), (newer, other) = uses[at : at + 2]
        uses[at : at + 2] = [((older * one + newer * other) / (one + other), one + other)]
    return uses


def reward(store: Store, items: Sequence[Item], amount: float) -> None:
    """Move the items' utility towards `amount`: 1 for helpful, -1 for unhelpful."""
    store.run_many(
        "INSERT INTO usage VALUES (?, '', 0, ?) "
        "ON CONFLICT (item) DO UPDATE SET utility = utility * ? + excluded.utility",
        ((item.n, LEARNING_RATE * amount, 1 - LEARNING_RATE) for item in items),
    )


def take_back_reward(store: Store, items: Sequence[Item], amount: float) -> None:
    sql = "UPDATE usage SET utility = max(-1, min(1, (utility - ?) / ?)) WHERE item = ?"
    store.run_many(sql, ((LEARNING_RATE * amount, 1 - LEARNING_RATE, item.n) for item in items))


def associates(store: Store, n: int, now: float) -> dict[int, float]:
    """Return, by row, how strongly other items go with this one by now."""
    found = store.all("SELECT other, strength, at FROM associations WHERE item = ?", n)
    return {other: strength * 0.5 ** (max(now - at, 0) / HALF_LIFE) for other, strength, at in found}


def note_given(store: Store, session: str, items: Sequence[Item], now: float, *, matched: bool) -> None:
    """Note what a conversation has. Standing items are not `matched`: it has them, but is not about them."""
    store.run_many(
        "INSERT INTO recalled VALUES (?, ?, ?, ?, ?) ON CONFLICT (session, item) "
        "DO UPDATE SET at = excluded.at, matched = max(matched, excluded.matched), shown = excluded.shown",
        ((session, item.n, now, now if matched else 0, item.updated_at) for item in items),
    )


def note_handed(store: Store, session: str, items: Sequence[Item], now: float) -> None:
    """Note what the agent of a conversation was just given."""
    note_given(store, session, items, now, matched=False)
    rows = ((session, now, item.n, item.updated_at) for item in items)
    store.run_many("INSERT OR IGNORE INTO handed VALUES (?, ?, ?, ?)", rows)


def handed(store: Store, session: str) -> list[tuple[float, int, float]]:
    """Return when a conversation's agent was given which row, with the date of that value if known; oldest first."""
    return store.all("SELECT at, item, shown FROM handed WHERE session = ? ORDER BY at, item", session)


def times_handed(store: Store, item: Item) -> int:
    """Return how often an agent was given an item, as far back as that is kept."""
    return int(store.value("SELECT count(*) FROM handed WHERE item = ?", item.n))


def drop_handed(store: Store, now: float) -> None:
    store.run("DELETE FROM handed WHERE at < ?", now - HANDED_KEPT)


def given(store: Store, session: str, since: float) -> dict[int, float]:
    """Return, by row, the date of the value in a conversation's context. History from before `since` has left it."""
    is_knowledge = f"(SELECT kind IN {KNOWLEDGE_KINDS} FROM items WHERE n = item)"
    sql = f"SELECT item, shown FROM recalled WHERE session = ? AND shown AND (at > ? OR {is_knowledge})"
    return dict(store.all(sql, session, since))


def changed_since_given(store: Store, session: str) -> list[tuple[Item, float]]:
    """Return the knowledge that was written to since a conversation got it, with the date that it had then."""
    sql = "SELECT item, shown FROM recalled JOIN items ON n = item WHERE recalled.session = ?"
    dates = dict(store.all(f"{sql} AND shown NOT IN (0, updated_at) AND +kind IN {KNOWLEDGE_KINDS}", session))
    return [(item, dates[item.n]) for item in read.by_rows(store, list(dates))]


def last_matched(store: Store, session: str, limit: int) -> list[tuple[int, float]]:
    """Return the rows that a conversation's prompts found last, with when."""
    sql = "SELECT item, matched FROM recalled WHERE session = ? AND matched ORDER BY matched DESC LIMIT ?"
    return store.all(sql, session, limit)


def start_afresh(store: Store, session: str, now: float) -> None:
    """Note that a conversation's context is empty, and drop what is known of conversations that are long over."""
    store.run("UPDATE recalled SET shown = 0 WHERE session = ?", session)
    active = "SELECT session FROM recalled WHERE at > ?"
    store.run(f"DELETE FROM recalled WHERE session NOT IN ({active})", now - SESSIONS_KEPT)


def note_latency(store: Store, milliseconds: float) -> None:
    """Keep the state "recall_ms", a JSON list, without the import of json."""
    earlier = (store.value("SELECT value FROM state WHERE session = '' AND name = 'recall_ms'") or "").strip("[]")
    latest = [*filter(None, earlier.split(",")), f"{milliseconds:.2f}"][-LATENCIES_KEPT:]
    store.run("INSERT OR REPLACE INTO state VALUES ('', 'recall_ms', 0, ?)", f"[{','.join(latest)}]")


def _associate(store: Store, numbers: list[int], recent: list[int], now: float) -> None:
    pairs = [pair for pair in permutations({*numbers, *recent}, 2) if pair[0] in numbers or pair[1] in numbers]
    for n in {n for n, _ in pairs}:
        strengths = associates(store, n, now)
        strengths |= {other: strengths.get(other, 0) + 1 for one, other in pairs if one == n}
        strongest = sorted(strengths.items(), key=lambda pair: -pair[1])[:MOST_ASSOCIATIONS]
        store.run("DELETE FROM associations WHERE item = ?", n)
        store.run_many("INSERT INTO associations VALUES (?, ?, ?, ?)", ((n, *pair, now) for pair in strongest))


def _unpacked(packed: str) -> Uses:
    return [(float(at), float(weight)) for at, weight in (use.split(":") for use in packed.split())]
