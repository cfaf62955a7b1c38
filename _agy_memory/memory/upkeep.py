"""Keeping the file sound."""

from __future__ import annotations

import os
from collections.abc import Callable

from .. import clock
from ..errors import AgyMemoryError
from ..item import Record
from .base import amount, counted
from .moving import Moving

Records = list[Record]


class Upkeep(Moving):
    def optimize(
        self,
        *,
        dry_run: bool = False,
        age: bool = True,
        consolidate: bool = False,
        import_: bool = False,
        progress: Callable[[int, int], None] | None = None,
    ) -> Record:
        """Back up, then age, merge, promote, prune and tidy. Returns what the `steps` did, and why any `failed`.

        With `import_`, the transcripts of the hosts that are set up are imported first. While vectors are filled,
        `progress` is told how many items have one, of how many.
        """
        from ..upkeep import optimize
        from ..upkeep.run import Run

        run = Run(self._store, clock.now(), dry_run, age, consolidate, self._embed, progress)
        if import_:
            run.import_host = lambda host: self.import_path(host=host, dry_run=dry_run)
        return optimize.optimize(run)

    def age_episodes(self, days_to_cooling: int = 30, days_to_historic: int = 90) -> Record:
        """Move on the episodes that nobody has updated for so long. Returns how many `cooled` and became `historic`."""
        from ..upkeep import aging
        from ..upkeep.run import Run

        days = amount(days_to_cooling, "days_to_cooling"), amount(days_to_historic, "days_to_historic")
        return aging.age_episodes(Run(self._store, clock.now()), *days)

    def backup(self) -> str:
        """Make a verified copy in the `archive` folder, which is never rotated. Returns its path."""
        from ..store import backups

        with self._store.reading():  # refuses another program's file
            if not os.path.exists(self.path):
                raise AgyMemoryError(
                    f"There is no memory at {self.path} yet. Check the path, or store something first."
                )
        return backups.create(self.path, "manual")

    def restore(self, file: str | os.PathLike[str]) -> Record:
        """Go back to a backup, given by path or by its name in the `archive` folder. Running programs see the change.

        Returns the path that was `restored`, and where the content that it replaced is `kept`.
        """
        from ..store import backups
        from ..upkeep.run import exclusively

        places = [os.path.abspath(os.path.expanduser(file)), os.path.join(backups.folder_of(self.path), file)]
        if not (backup := next(filter(os.path.isfile, places), None)):
            raise AgyMemoryError(f"There is no file {places[0]}. Backups are in {backups.folder_of(self.path)}.")
        self._store.close()
        with exclusively(self.path):
            return {"restored": backup, "kept": backups.restore(self.path, backup)}

    def status(self) -> Record:
        """Counts, size and growth, and the state of the queue, cache, vectors, backups and the last `optimize`."""
        from ..llm import embedding
        from ..upkeep import status

        return status.figures(self._store, embedding.configured(self._embed), clock.now())

    def doctor(self, *, fix: bool = False) -> Records:
        """Check the file and its surroundings, and with `fix` repair what is safe to repair.

        Each record names its `check` and a `state`: ok, or with a `message` fixed, fixable or problem.
        """
        from ..upkeep import doctor
        from ..upkeep.run import Run

        return doctor.examine(Run(self._store, clock.now(), embed=self._embed), fix=fix)

    def _to_review(self, limit: int = 100) -> Records:
        """Proposed values, and the possible conflicts and duplicates that the last `optimize` found."""
        from ..upkeep import review

        with self._store.reading() as store:
            return review.waiting(store, counted(limit, "limit", 10_000))

    def _dismiss(self, id: str, other: str | None = None, project: str | None = None) -> None:
        """Keep an item as it is, against the values proposed for it or beside the `other` item."""
        from ..store import links, write
        from ..upkeep import review

        with self._store.writing() as store:
            if other is None:
                write.clear_conflicts(store, self._item(id, project))
            else:
                links.add(store, self._item(id, project), review.DISTINCT, self._item(other, project))
