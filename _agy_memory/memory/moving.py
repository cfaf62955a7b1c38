"""Memories in and out, in bulk."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..item import Record
from ..store import rows
from .base import Base

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..formats.intake import Key, Located


class Moving(Base):
    def import_records(self, records: Iterable[Record]) -> dict[str, int]:
        """Merge records into the store, after checking them all. Counts them by what happened, such as "added"."""
        return self._import((f"record {number}", record) for number, record in enumerate(records, 1))

    def export_records(self) -> Iterator[Record]:
        """Everything, of all projects and of one moment, with revisions, links and forget markers."""
        from ..store import transfer
        from ..store.database import Store

        store = Store(self.path)  # its own connection, so that the caller may write between two records
        try:
            yield from transfer.export(store)
        finally:
            store.close()

    def _import(self, located: Iterable[Located]) -> dict[str, int]:
        from ..formats.intake import all_checked
        from ..store import transfer

        with self._store.reading() as store:
            is_empty = not rows.after(store, 0, limit=1)

        def kind_held(key: Key) -> str | None:
            if is_empty:
                return None
            with store.reading():
                item = rows.exactly(store, *key)
            return item.kind if item and not item.is_placeholder else None

        return dict(transfer.merge_all(store, all_checked(located, kind_held)))
