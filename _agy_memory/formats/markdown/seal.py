"""The last line of an exported file, by which it is known to be ours and unedited. No list of files can go stale."""

from __future__ import annotations

import re

from ...records import digest

_SEAL = re.compile(r"^<!-- Exported by agy-memory, seal \w{16} -->$\n?", re.MULTILINE)


def sealed(path: str, text: str) -> str:
    """The path counts, so a copy under another name is the user's."""
    return f"{text}\n<!-- Exported by agy-memory, seal {digest(path, text)[:16]} -->\n"


def is_intact(path: str, content: str) -> bool:
    return content == sealed(path, content.removesuffix("\n").rpartition("\n")[0])


def around(content: str) -> tuple[str, str] | None:
    """What stands before the seal and what was added after it; None if there is no seal."""
    seals = list(_SEAL.finditer(content))
    return (content[: seals[-1].start()], content[seals[-1].end() :]) if seals else None
