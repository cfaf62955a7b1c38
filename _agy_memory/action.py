"""Describe an agent's edit or command, as a host reports it and as an event keeps it."""

from __future__ import annotations

from .item import Item, Value

SUCCESS, FAILURE, UNKNOWN = "success", "failure", "unknown"
RAN, EDITED, FAILED = "Ran ", "Edited ", ", which failed"  # the wording of an event's text

# The hosts' names for the arguments of their tools.
COMMAND_ARGUMENTS = ("command", "CommandLine")
FILE_ARGUMENTS = ("file_path", "notebook_path", "TargetFile", "Path", "path", "filePath")
_PATCH = "*** Begin Patch"
_PATCHED = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")


class Action:
    """Hold a `command` or `files`, which may be relative to `folder`. `call` is the host's id for it, if any."""

    def __init__(self, command: str = "", files: list[str] | None = None) -> None:
        self.command, self.files = command, files or []
        self.outcome, self.error = UNKNOWN, ""
        self.call = self.folder = ""

    @property
    def edited(self) -> list[str]:
        """Return the files that it has changed, which are none if it failed."""
        return [] if self.outcome == FAILURE else self.files

    def ended(self, outcome: str, error: str = "") -> Action:
        self.outcome, self.error = outcome, error if outcome == FAILURE else ""
        return self

    def with_error(self, error: str) -> Action:
        """Set the outcome by an error's text. An empty one means success."""
        return self.ended(FAILURE if error else SUCCESS, error)

    def exited(self, code: Value, output: str) -> Action:
        """Set the outcome by an exit code. What is no number leaves it unknown."""
        return self.ended(FAILURE if code else SUCCESS, output) if isinstance(code, int) else self


def from_arguments(arguments: Value) -> Action | None:
    """Return what a tool's arguments ask for; None if it neither edits a file nor runs a command."""
    if isinstance(arguments, str) and arguments.startswith(_PATCH):
        arguments = {"patch": arguments}
    if not isinstance(arguments, dict):
        return None
    given = {name: value for name, value in arguments.items() if isinstance(value, str)}
    patches = (value for value in given.values() if value.startswith(_PATCH))
    command = next((given[name] for name in COMMAND_ARGUMENTS if name in given), next(patches, "")).strip()
    files = [given[name] for name in FILE_ARGUMENTS if given.get(name)]
    if command.startswith(_PATCH):
        marked = (line.partition(": ") for line in command.splitlines())
        command, files = "", [path.strip() for mark, _, path in marked if mark in _PATCHED]
    return Action(command, files) if command or files else None


def from_event(event: Item) -> Action:
    done, _, error = event.text.partition(FAILED)
    files = event.details.get("files")
    action = Action("", list(map(str, files))) if isinstance(files, list) else Action(done.removeprefix(RAN))
    return action.ended(str(event.details.get("outcome", UNKNOWN)), error.removeprefix(": "))
