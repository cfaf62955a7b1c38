"""Regular expressions for what runs before every prompt: importing re takes longer than a recall, so it waits."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Pattern


def compiled(pattern: str) -> Pattern[str]:
    """Call it only once a plain search has shown that the pattern may match."""
    import re

    return re.compile(pattern)
