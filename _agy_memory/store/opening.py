"""Open a file of any age: a missing one, the legacy engine's, or one of an earlier format."""

from __future__ import annotations

import sqlite3

from . import schema, state
from .database import Store


class File(Store):
    """Add adopting and upgrading to a store. The code for that is imported when it is needed, which is once."""

    is_scratch = False  # a copy of ours, which needs no backup before an upgrade

    def _upgrade(self, version: int) -> None:
        from . import upgrade

        upgrade.from_format(self, version, backs_up=not self.is_scratch)

    def _copy_in_memory(self, version: int) -> sqlite3.Connection:
        copy = Store(":memory:")
        copy._connect(":memory:")
        if version >= schema.FIRST_VERSION:
            self.connection.backup(copy.connection)
        copy.run("BEGIN")
        if version == schema.EMPTY:
            schema.migrate(copy.connection, version)
        else:
            from . import legacy, upgrade

            upgrade.migrate(copy, version)
            if version == schema.LEGACY:
                legacy.store_all(copy, legacy.records_in(self))
                state.put(copy, state.ADOPTED, True)
        copy.finish_deferred()
        copy.run("COMMIT")
        return copy.connection


def scratch(path: str) -> File:
    """Open a copy that we have just made."""
    store = File(path)
    store.is_scratch = True
    return store
