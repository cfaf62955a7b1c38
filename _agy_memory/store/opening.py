"""Opens a file of any age: a missing one, the legacy engine's, or one of an earlier format."""

from __future__ import annotations

from collections.abc import Callable

from .database import Store


class File(Store):
    """A store that can adopt and upgrade its file. What does that is imported when needed, which is once."""

    def _upgrade(self, version: int) -> None:
        from . import upgrade

        upgrade.from_format(self, version)

    def _legacy_reader(self) -> Callable[[], None]:
        from . import legacy

        records = legacy.records_in(self)
        return lambda: legacy.store_all(self, records)
