"""A bounded cache that is a plain dict lookup on a hit, and needs no import."""

from __future__ import annotations

from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Key = TypeVar("Key")
    Result = TypeVar("Result")

CAPACITY = 60_000  # more than the words that one person uses


class Memo(dict["Key", "Result"]):
    """`Memo(function)[key]` is `function(key)`, computed once."""

    def __init__(self, function: Callable[[Key], Result]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Result:
        if len(self) >= CAPACITY:
            self.clear()
        result = self[key] = self._function(key)
        return result
