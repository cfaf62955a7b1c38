"""Says where a memory may not hold as it stands: it is from another branch, or names a file that has gone."""

from __future__ import annotations

import os

from .. import action
from ..item import KNOWLEDGE, MACHINE, Item
from ..project import has_file
from ..store import conversations, revisions, state
from ..store.branches import Branches
from ..store.database import Store
from ..text import inert, shell

MOST_PATHS, MOST_MOVES = 6, 5  # that are looked for in one entry, and commands that may have moved one
LONGEST_VALUE = 200  # bytes


class Checkout:
    def __init__(self, store: Store, place: str) -> None:
        self._store, self._project, self._top = store, place, getattr(place, "top", "")
        self.branches = Branches(store, place)

    def remarks(self, item: Item, told: str) -> list[str]:
        """Return what an agent must know beside the words that it is `told` of an item."""
        if MACHINE in item.details and item.details[MACHINE] != state.machine(self._store):
            return ["said on another machine, and of that one"]
        if not self._top or item.project != self._project:
            return []
        if not self.branches.holds_here(item.branch):
            return [f"only on branch {item.branch}", *self._value_here(item)]
        return [remark for path in _paths_in(told)[:MOST_PATHS] if (remark := self._fate_of(path))]

    def _value_here(self, item: Item) -> list[str]:
        pasts = revisions.states(self._store, item) if item.layer == KNOWLEDGE else []
        return [f"here: {inert.cut(it.text, LONGEST_VALUE)}" for it in pasts if self.branches.holds_here(it.branch)][
            -1:
        ]

    def _fate_of(self, path: str) -> str:
        """Return where a file has gone; empty if it is there, or nothing shows that it ever was."""
        if os.path.lexists(os.path.join(self._top, path)):
            return ""
        for event in conversations.commands_with(
            self._store, [f"mv {path.partition('/')[0]}"], self._project, MOST_MOVES
        ):
            if (moved := shell.moved_to(action.from_event(event).command, path)) and has_file(self._top, moved):
                return f"{path} has moved to {moved}"
        is_ours = os.path.isdir(os.path.join(self._top, path.partition("/")[0]))
        return f"{path} is gone" if is_ours and not has_file(self._top, path) else ""


def _paths_in(text: str) -> list[str]:
    """Return the words that name a file by a relative path."""
    words = (
        chunk.strip("`*'\"()[],;!@").rstrip(".`*").partition(":")[0].removeprefix("./")
        for chunk in text.split()
        if "/" in chunk
    )
    plain = (word for word in words if word.translate(_PATH_SIGNS).isalnum() and not word.startswith(("/", "..")))
    return list(dict.fromkeys(word for word in plain if "/" in word and os.path.splitext(word)[1][1:].isalpha()))


_PATH_SIGNS = str.maketrans("", "", "/._-")
