"""Writes a memory folder. It replaces and removes only files that it wrote and that nobody has edited since."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from ...errors import AgyMemoryError
from ...files import write_whole
from ...item import Record
from ...results import Exported
from . import pages


def write(records: Iterable[Record], folder: str | os.PathLike[str], stories: Iterable[pages.Told] = ()) -> Exported:
    """Counts the files that were `written`, `unchanged` and `removed`, and names those that were `kept` as they are."""
    root = Path(folder).expanduser().resolve()
    if root.exists() and not root.is_dir():
        raise AgyMemoryError(f"{root} is a file. Name a folder, or one that does not exist yet.")
    report: Exported = {"written": 0, "unchanged": 0, "removed": 0, "kept": []}
    current = set()
    for name, text in pages.Folder(records, stories).files():
        current.add(name)
        path, content = root / name, pages.sealed(name, text)
        present = _content(path)
        if present == content:
            report["unchanged"] += 1
        elif present is None or pages.has_intact_seal(name, present):
            write_whole(path, content.encode(), durable=False)  # it can be exported again
            report["written"] += 1
        else:
            report["kept"].append(name)
    for path in [path for name in pages.FOLDERS for path in (root / name).rglob("*.md")]:
        name = path.relative_to(root).as_posix()
        if name not in current and pages.has_intact_seal(
            name, _content(path) or ""
        ):  # its items were forgotten or moved
            path.unlink()
            report["removed"] += 1
    return report


def _content(path: Path) -> str | None:
    """None if the place is free. Empty if it is behind a symbolic link, or taken by something other than a file."""
    if os.path.realpath(path) != str(path) or any(folder.is_file() for folder in path.parents):
        return ""
    if not os.path.lexists(path):
        return None
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""
