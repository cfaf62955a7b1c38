"""Memories in and out, in bulk."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator

from ..errors import UsageError
from ..item import Record, Value
from .base import Base


class Moving(Base):
    def import_records(self, records: Iterable[Record]) -> dict[str, int]:
        """Merge records into the store, after checking them all. Counts them by what happened, such as "added"."""
        from ..capture.importing import Import

        run = Import(self._store)
        run.records((f"record {number}", record) for number, record in enumerate(records, 1))
        return dict(run.report()["outcomes"])

    def import_path(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        host: str | None = None,
        after: Value = None,
        dry_run: bool = False,
        llm: bool = False,
        progress: Callable[[int, int, int], None] | None = None,
    ) -> Record:
        """Merge a file or folder of any known format, or all transcripts of a `host`. Only what is new is added.

        `after` is a day or a time. With `llm`, the turns are queued for the model that AGY_MEMORY_LLM names.
        `progress` is told the bytes read, the bytes in all, and how many things were merged.

        Returns the `outcomes` in all and by `kinds`, the files by `formats`, the number of `conversations` read and
        their `period`, and a line for each thing that was `skipped` and each file that had `problems`.
        """
        from contextlib import nullcontext

        from ..capture.importing import Import
        from ..formats.transcripts import places
        from ..llm import embedding, providers
        from ..store import transfer

        if (path is None) == (host is None):
            raise UsageError("Give either a path or --from HOST.")
        path = None if path is None else os.path.expanduser(path)
        if path and os.path.realpath(path) == os.path.realpath(self.path):
            raise UsageError(f"{path} is the database itself. Name the one to import into with --db.")
        models = providers.for_new_turn() if llm else ""
        if llm and not models:
            raise UsageError("--llm needs a model. Name one in AGY_MEMORY_LLM.")
        since = self._filter({"since": after}).conditions.get("since")
        with transfer.rehearsal(self._store) if dry_run else nullcontext(self._store) as store:
            run = Import(store, after=since, providers=models, progress=progress)
            if path is None:
                run.files(places.transcripts_of(str(host)))
            else:
                run.path(path)
        report = run.report()
        if report["outcomes"] and not dry_run and (models or embedding.is_set()):
            from ..capture import worker

            worker.start(self._store)
        return report

    def export_records(self) -> Iterator[Record]:
        """Everything, of all projects and of one moment, with revisions, links and forget markers."""
        from ..store import transfer
        from ..store.opening import File

        store = File(self.path)  # its own connection, so that the caller may write between two records
        try:
            yield from transfer.export(store)
        finally:
            store.close()

    def export_markdown(self, folder: str | os.PathLike[str]) -> Record:
        """Write a folder of Markdown files that `import_path` reads back.

        Counts the files that were `written`, `unchanged` and `removed`, and names those that were `kept` because they
        were edited or are not ours.
        """
        from ..formats.markdown import pages, writer
        from ..recall.handover import by_day

        with self._store.reading() as store:
            stories = [pages.Told(day, each.heading, each.last.project, each.fields()) for day, each in by_day(store)]
        return writer.write(self.export_records(), folder, stories)
