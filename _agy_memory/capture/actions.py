"""An agent's edit or command as an event: what it did, to which files, and how that went, but no file's content."""

from __future__ import annotations

import os
from dataclasses import dataclass

from ..item import LOGGED, Record
from ..text import inert
from .cleaning import clean, clean_exchange

SUCCESS, FAILURE, UNKNOWN = "success", "failure", "unknown"
IMPORTANCE = {SUCCESS: 0.2, UNKNOWN: 0.2, FAILURE: 0.3}
LONGEST_COMMAND, LONGEST_ERROR = 400, 300  # characters
MOST_FILES, MOST_NAMED = 200, 5


@dataclass
class Action:
    """It has a `command` or `files`, which may start from `folder`."""

    command: str
    files: list[str]
    folder: str
    outcome: str
    error: str

    def event(self, *, is_private: bool) -> Record:
        """The fields of its item. A private one has neither the command's words nor the error's."""
        # Secrets go before anything is cut, which might leave half of one unknown.
        command, error = ("a command", "") if is_private else clean_exchange(self.command, self.error)
        files = [clean(os.path.normpath(os.path.join(self.folder, file))) for file in self.files[:MOST_FILES]]
        text = f"Edited {self._named(files)}" if files else f"Ran {inert.cut(inert.one_line(command), LONGEST_COMMAND)}"
        if self.outcome == FAILURE:
            text = f"{text}, which failed: {inert.one_line(error)[-LONGEST_ERROR:]}".removesuffix(": ")
        details: Record = {"outcome": self.outcome, "files": files or ""}
        fields = {"kind": "event", "category": "action", "source": LOGGED, "importance": IMPORTANCE[self.outcome]}
        return fields | {"text": text, "details": details}

    def _named(self, files: list[str]) -> str:
        names = ", ".join(file.removeprefix(f"{self.folder}/") if self.folder else file for file in files[:MOST_NAMED])
        return f"{names} and {len(files) - MOST_NAMED} more" if len(files) > MOST_NAMED else names
