"""Makes two items one, and loses nothing of either."""

from __future__ import annotations

from ..item import HISTORY, STANDING_CATEGORIES, Item, Record, trust
from . import forgetting, items, revisions, usage
from .database import Store


def merge(store: Store, keeper: Item, twin: Item, now: float, text: str | None = None) -> Item:
    """The keeper takes the twin's links, past and uses, and the twin itself as a revision."""
    for end, other in (("source", "target"), ("target", "source")):
        store.run(f"UPDATE OR IGNORE links SET {end} = ? WHERE {end} = ? AND {other} != ?", keeper.n, twin.n, keeper.n)
    for table in ("revisions", "conflicts", "replaced"):
        store.run(f"UPDATE OR IGNORE {table} SET item = ? WHERE item = ?", keeper.n, twin.n)
    for at, weight in usage.of(store, [twin.n]).get(twin.n, ([], 0.0))[0]:
        usage.use(store, [keeper], at, weight)
    items.remove(store, twin)
    forgetting.retire(store, twin.id, twin.project, max(now, twin.updated_at))
    merged = items.adjust(store, keeper, **_joined(keeper, twin), text=text or keeper.text)
    revisions.keep(store, merged, [twin] if merged.text == keeper.text else [twin, keeper])
    return merged


def _joined(keeper: Item, twin: Item) -> Record:
    keys = list(dict.fromkeys([*forgetting.absorbed_keys(keeper), twin.id, *forgetting.absorbed_keys(twin)]))
    tags = (tag.strip() for item in (keeper, twin) for tag in item.keywords.split(","))
    keywords = keeper.keywords if twin.keywords == keeper.keywords else ", ".join(dict.fromkeys(filter(None, tags)))
    fields: Record = {
        "keywords": keywords,
        "source": max(keeper, twin, key=trust).source,
        "details": twin.details | keeper.details | {forgetting.MERGED: keys},
        **{name: max(getattr(keeper, name), getattr(twin, name)) for name in ("importance", "confidence", "pinned")},
        # A moment later than both, so that an export from before the merge does not undo it.
        "updated_at": round(max(keeper.updated_at, twin.updated_at) + 1e-6, 6),
    }
    if keeper.layer == HISTORY:
        return fields | {"details": fields["details"] | {"repeats": len(keys) + 1}}
    leads = twin.category in STANDING_CATEGORIES and trust(twin) >= trust(keeper)
    category = twin.category if leads or keeper.category == "general" else keeper.category
    return fields | {"at": min(keeper.at, twin.at), "category": category}
