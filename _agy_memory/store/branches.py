"""Knows which git branches' work holds in a checkout. A branch's last commit is kept, as the branch may be deleted."""

from __future__ import annotations

from ..project import EVERY, Place, branch_of, is_trunk, own_tip_of, repository_at, tip_of
from .database import Store


def note_tip(store: Store, place: str, branch: str) -> None:
    if isinstance(place, Place) and place.top and branch and (tip := own_tip_of(place.top, branch)):
        known = "SELECT 1 FROM branches WHERE project = ?1 AND name = ?2 AND tip = ?3"
        store.run(
            f"INSERT OR REPLACE INTO branches (project, name, tip) SELECT ?1, ?2, ?3 WHERE NOT EXISTS ({known})",
            str(place),
            branch,
            tip,
        )


class Branches:
    """The branches as one checkout sees them. Outside a checkout, the work of all of them holds."""

    def __init__(self, store: Store, place: str) -> None:
        self._store, self._project, self._top = store, str(place), getattr(place, "top", "")
        self.current = branch_of(self._top) if self._top else ""
        self._found: dict[str, tuple[str, str, bool]] = {}  # by branch: its tip, HEAD, and whether it has arrived

    @property
    def is_on_a_side_branch(self) -> bool:
        return bool(self.current) and not is_trunk(self._top, self.current)

    def holds_here(self, branch: str) -> bool:
        """Tell whether what was said on a branch holds in the checkout: it is this one, the trunk, or merged."""
        if not (self._top and branch) or branch == self.current or is_trunk(self._top, branch):
            return True
        if branch in self._found:
            return self._found[branch][2]
        sql = "SELECT tip, seen_from, has_arrived FROM branches WHERE project = ? AND name = ?"
        noted, seen_from, has_arrived = next(iter(self._store.all(sql, self._project, branch)), ("", "", False))
        tip, head = own_tip_of(self._top, branch) or noted, tip_of(self._top, self.current) if self.current else ""
        if (tip == noted and seen_from in (head, EVERY)) or not (tip and head):
            return bool(has_arrived and tip == noted)
        self._found[branch] = (tip, head, self._has_arrived(tip, head))
        return self._found[branch][2]

    def save(self) -> None:
        """Keep what was found, inside a transaction that writes. What has reached the trunk is settled for good."""
        for branch, (tip, head, has_arrived) in self._found.items():
            seen_from = EVERY if has_arrived and not self.is_on_a_side_branch else head
            self._store.run(
                "INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?)",
                self._project,
                branch,
                tip,
                seen_from,
                has_arrived,
            )

    @property
    def has_news(self) -> bool:
        return bool(self._found)

    def _has_arrived(self, tip: str, head: str) -> bool:
        import zlib

        from ..git import Objects

        try:
            return Objects(repository_at(self._top)).has_arrived(tip, head)
        except (LookupError, OSError, ValueError, zlib.error):  # pruned, shallow or unreadable: the branch is named
            return False
