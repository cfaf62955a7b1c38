"""What can go wrong. Every message is one line that names the cause and the fix."""

import sys


class AgyMemoryError(Exception):
    """A failure that the user can act on."""


class UsageError(AgyMemoryError, ValueError):
    """An argument is missing, unknown or out of range."""


class BusyError(AgyMemoryError):
    """Another process held the write lock for longer than we could wait."""


def notice(message: str) -> None:
    """Tell the user of something that is no failure, on stderr so that results stay clean."""
    print(f"agy-memory: {message}", file=sys.stderr)


def did_you_mean(wrong: str, known: list[str]) -> str:
    """A sentence that names the nearest of `known`, with a leading space; empty if none is near."""
    from difflib import get_close_matches

    return "".join(f" Did you mean {nearest!r}?" for nearest in get_close_matches(wrong[:200], known, n=1))
