"""Memory as the web page sees it. This is no part of the Python API, and looking never counts as a use."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

from .. import clock
from ..errors import AgyMemoryError
from ..item import INFERRED, KNOWLEDGE_KINDS, ORIGIN, STATED, TRANSCRIPT, Item, Key, Record, Value
from ..project import EVERY
from ..recall import activation
from ..store import read, reports, revisions, usage, write
from ..upkeep.review import CONFLICT, DUPLICATE, PROPOSAL
from .whole import Memory

MOST_CASES = 10_000
_GONE = "This is no longer stored. It was forgotten, merged or pruned."
_AWAITED = {
    "pending": read.Filter(kind="decision", status="pending"),
    "extracted": read.Filter(kind=KNOWLEDGE_KINDS, source=(STATED, TRANSCRIPT, INFERRED)),
}

Case = list[Item]  # one item to judge, or two to compare


@dataclass
class Dossier:
    """All that is known of one item, but for its links."""

    item: Item
    past: list[Item]  # oldest first
    proposals: list[Record]
    origin: Item | None  # the message that it was extracted from
    level: float
    uses: float


class Browsing(Memory):
    """The page names projects as they are stored, and must never reach a global item in place of a project's."""

    @classmethod
    def of(cls, memory: Memory) -> Browsing:
        browsing = cls(memory.path, project="")
        browsing._project = memory._project
        return browsing

    @property
    def here(self) -> str:
        return self._project

    def numbered(self, n: int) -> Item:
        with self._store.reading() as store:
            return _present(*read.numbered(store, [n]))

    def dossier(self, n: int) -> Dossier:
        with self._store.reading() as store:
            item = self.numbered(n)
            origin = item.details.get(ORIGIN)
            uses, _ = usage.of(store, [n]).get(n, ([], 0.0))
            return Dossier(
                item,
                past=revisions.states(store, item),
                proposals=write.conflicts(store, item),
                origin=_message(read.holders_of_key(store, origin), item) if isinstance(origin, str) else None,
                level=activation.levels(store, [item], clock.now())[n],
                uses=sum(weight for _, weight in uses),
            )

    def last_changed(self, limit: int, offset: int, **filters: Value) -> list[Item]:
        """Knowledge, unless a filter names a kind."""
        with self._store.reading() as store:
            return reports.last_changed(store, self._listed(filters), limit, offset)

    def events(self, limit: int, offset: int, until: str | None = None, **filters: Value) -> list[Item]:
        """By when they happened, which an edit does not change."""
        only, end = self._filter(filters | {"kind": "event"}), clock.parse(until) if until else float("inf")
        with self._store.reading() as store:
            return reports.last_happened(store, only, end, limit, offset)

    def choices(self, kind: str | None = None) -> dict[str, list[tuple[str, int]]]:
        """For each filter, the values that it can take, with their counts."""
        every, listed = self._filter({"kind": kind}), self._listed({"kind": kind})
        among = {"kind": every, "project": every, "category": listed, "status": listed}
        with self._store.reading() as store:
            return {column: reports.commonest(store, column, only) for column, only in among.items()}

    def projects(self) -> list[str]:
        with self._store.reading() as store:
            return [name for name, _ in reports.commonest(store, "project", read.ALL)]

    def to_review(self, limit: int) -> dict[str, tuple[list[Case], int]]:
        """For each reason to look, the first cases and how many there are in all."""
        with self._store.reading() as store:
            noticed: dict[str, dict[tuple[Key, ...], None]] = {PROPOSAL: {}, CONFLICT: {}, DUPLICATE: {}}
            for entry in self._to_review(MOST_CASES):
                records = [entry["item"]] if entry["kind"] == PROPOSAL else [entry["item"], entry["other"]]
                noticed[entry["kind"]][tuple((each["id"], each.get("project", "")) for each in records)] = None
            return {
                reason: ([[self._item(*key) for key in keys] for keys in islice(cases, limit)], len(cases))
                for reason, cases in noticed.items()
            } | {
                reason: (
                    [[item] for item in reports.last_changed(store, only, limit, 0)],
                    reports.count_quickly(store, only),
                )
                for reason, only in _AWAITED.items()
            }

    def hubs(self, limit: int) -> list[Item]:
        with self._store.reading() as store:
            return reports.hubs(store, limit)

    def degrees(self, of: list[Item]) -> dict[int, int]:
        with self._store.reading() as store:
            return reports.degrees(store, [item.n for item in of])

    def relations(self, item: Item) -> list[tuple[str, int]]:
        with self._store.reading() as store:
            return reports.relations(store, item)

    def linked(self, item: Item, **which: Value) -> tuple[list[tuple[str, Item]], int]:
        with self._store.reading() as store:
            return reports.linked(store, item, **which)

    def _scope(self, project: str | None) -> str:
        return self._project if project is None else project

    def _item(self, key: str, project: str | None = None) -> Item:
        return _present(read.exactly(self._store, key, self._scope(project)))

    def _filter(self, given: dict[str, Value]) -> read.Filter:
        return super()._filter(given | {"project": EVERY}).also(project=given.get("project"))


def _present(item: Item | None = None) -> Item:
    if item is None:
        raise AgyMemoryError(_GONE)
    return item


def _message(holders: list[Item], item: Item) -> Item | None:
    """A global item can come from any project's conversation."""
    messages = [holder for holder in holders if holder.kind == "message"]
    return max(messages, key=lambda message: message.project == item.project, default=None)
