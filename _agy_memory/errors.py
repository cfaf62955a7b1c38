"""Name what can go wrong. Every message is one line that gives the cause and the fix."""

import sys
from collections.abc import Callable

PROVIDER_PAUSE = 300.0  # seconds for which a provider that is down or hangs is left alone, unless it names its own
OUT_OF_MEMORY = "There is not enough memory for this. Free some, or give it less at a time."
LISTENERS: list[Callable[[str], None]] = []  # these get each notice too


class AgyMemoryError(Exception):
    """Report a failure that the user can act on."""


class UsageError(AgyMemoryError, ValueError):
    """Report an argument that is missing, unknown or out of range."""


class SettingError(UsageError):
    """Report a setting that cannot be understood, so that nothing is done on a guess."""


class BusyError(AgyMemoryError):
    """Report that another process held the write lock for longer than we could wait."""


def notice(message: str) -> None:
    """Tell the user of something that is no failure, on stderr so that results stay clean."""
    print(f"agy-memory: {message}", file=sys.stderr)
    for listener in LISTENERS:
        listener(message)


def did_you_mean(wrong: str, known: list[str]) -> str:
    """Return a sentence that names the nearest of `known`, with a leading space; empty if none is near."""
    from difflib import get_close_matches

    bare = {name.lstrip("-"): name for name in known}  # their dashes would make all flags look alike
    nearest = get_close_matches(wrong[:200].lstrip("-"), list(bare), n=1)
    return f" Did you mean {bare[nearest[0]]!r}?" if nearest else ""


class ModelError(AgyMemoryError):
    """Report that this request to a model failed, and another might not. `status` is HTTP's, if there was one."""

    def __init__(self, message: str, *, status: int = 0, pause: float = 0.0) -> None:
        super().__init__(message)
        self.status = status
        self.pause = pause


class Unavailable(ModelError):
    """Report that any request would have failed: the provider is down, busy, missing or not paid for."""

    def __init__(self, message: str, *, status: int = 0, pause: float = PROVIDER_PAUSE) -> None:
        super().__init__(message, status=status, pause=pause)


class BadReply(ModelError):
    """Report that the model answered, but not in the form that it was asked for."""
