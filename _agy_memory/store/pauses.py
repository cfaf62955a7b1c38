"""Keep the times in which nothing is recorded: everywhere, in one project, or in one conversation.

A pause is kept after its end, so that no later import brings in the transcripts of its time. One that the file cannot
take is an empty file beside it, until it can.
"""

from __future__ import annotations

import os

from .. import clock
from ..config import is_off
from ..item import Record
from ..project import EVERY, aliases, mark_of
from .database import Store, spool_folder

# What a pause holds for. PROCESS is a conversation whose host runs with AGY_MEMORY_OFF. REMARK is one turn of a
# conversation that the user asked not to save, and only keeps its agent from writing.
PROJECT, CONVERSATION, PROCESS, REMARK = SCOPES = "project", "conversation", "process", "remark"
NEVER = 1e12  # the end of one that lasts until it is ended
RECENT = 3_600.0  # seconds after its last sign of life in which a conversation may be the one whose agent writes
_WAITING = ".pause"
_LOGGED_EARLY = 2.0  # seconds by which a host may log a prompt before its hook runs


class Pause:
    """Hold a pause of the project or conversation `name`.

    That of a project also knows the folder (`place`) and the `mark` of its checkout, and so follows it under any name.
    That of a conversation knows its `host`, its project (`place`), and when it was last `seen` alive.
    """

    def __init__(
        self,
        scope: str,
        name: str,
        began: float,
        ended: float = NEVER,
        host: str = "",
        place: str = "",
        mark: str = "",
        seen: float = 0.0,
    ) -> None:
        self.scope, self.name, self.began, self.ended = scope, str(name), began, ended
        self.host, self.place, self.mark, self.seen = host, str(place), mark, seen or began

    def is_running(self, now: float) -> bool:
        """Tell whether it has yet to end. Its start does not count, since the clock may have gone back."""
        return self.ended > now

    def is_for(self, places: set[str], session: str) -> bool:
        """Tell whether it is that of a project with one of these aliases, or of this conversation in it."""
        if self.scope == PROJECT:
            return self.name == EVERY or not places.isdisjoint(filter(None, (self.name, self.place, self.mark)))
        # A host's id is one conversation wherever its agent goes. A gateway's is one only within its project.
        return self.name == session and (bool(self.host) or self.place in places)

    def record(self) -> Record:
        times = {"at": clock.iso(self.began), "until": None if self.ended == NEVER else clock.iso(self.ended)}
        fields = {"scope": self.scope, "name": self.name, "host": self.host, "place": self.place} | times
        return {"kind": "pause"} | {name: value for name, value in fields.items() if value}


def of_project(project: str, began: float, ended: float = NEVER) -> Pause:
    return Pause(PROJECT, project, began, ended, place=getattr(project, "folder", ""), mark=mark_of(project))


def from_record(record: Record) -> Pause:
    """Return the pause of a checked record. A checkout's mark is of one machine, and does not travel."""
    return Pause(record["scope"], record["name"], record["at"], record["until"], record["host"], record["place"])


def every(store: Store) -> list[Pause]:
    """Return all that there have been, the newest first."""
    stored = [Pause(*row) for row in store.all("SELECT * FROM pauses ORDER BY began DESC")]
    return list({_key(pause): pause for pause in _waiting(store) + stored}.values())


def running(store: Store) -> list[Pause]:
    """Return those of projects and of conversations that hold now."""
    return [it for it in every(store) if it.scope in (PROJECT, CONVERSATION) and it.is_running(clock.now())]


def exported(store: Store) -> list[Record]:
    """Return the records of all pauses that travel to another file."""
    return [pause.record() for pause in every(store) if pause.scope != REMARK]


def covering(store: Store, project: str, session: str, start: float, end: float = 0.0) -> list[Pause]:
    """Return the pauses that hold at a time, or at any moment up to `end`."""
    sql = f"SELECT * FROM pauses WHERE (scope = '{PROJECT}' OR name = ? AND scope != '{REMARK}') AND ended > ?"
    if not (found := _waiting(store) + [Pause(*row) for row in store.all(sql, session, start)]):
        return []  # which spares most stores the look at the folders
    places, now = set(aliases(project)), clock.now()
    is_live = max(start, end) > now - clock.SKEW
    held = (it for it in found if it.began <= max(start, end) or (is_live and it.is_running(now) and it.began > now))
    return [pause for pause in held if pause.is_for(places, session)]


def holds_now(store: Store, project: str = EVERY, session: str = "") -> bool:
    """Tell whether memory is off: for this process, everywhere, or in the project or conversation that is named."""
    with store.reading():
        return is_off() or bool(covering(store, project, session, clock.now()))


def holds_for_agent(store: Store, host: str, project: str, session: str) -> bool:
    """Tell whether an agent's write is paused. It may come from any recent conversation of its host and project."""
    now, places = clock.now(), {*aliases(project), ""}
    return holds_now(store, project, session) or any(
        pause.scope in (CONVERSATION, REMARK)
        and pause.is_running(now)
        and pause.seen > now - RECENT
        and pause.place in places
        and (pause.host in (host, EVERY, "") or not host)
        for pause in every(store)
    )


def begin(store: Store, pause: Pause) -> None:
    """Store a pause. It takes the place of one that is running for the same."""
    sql = "UPDATE pauses SET ended = max(began, ?) WHERE scope = ? AND name = ? AND place = ? AND ended > ?"
    store.run(sql, pause.began, pause.scope, pause.name, pause.place, pause.began)
    store.run("INSERT OR REPLACE INTO pauses VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *vars(pause).values())


def pause_agent_for_turn(store: Store, host: str, project: str, session: str, is_withheld: bool) -> None:
    """Keep a conversation's agent from writing while its last prompt is one that was not saved."""
    store.run("DELETE FROM pauses WHERE scope = ? AND name = ?", REMARK, session)
    if is_withheld:
        begin(store, Pause(REMARK, session, now := clock.now(), now + RECENT / 6, host, project))


def begin_in_spool(store: Store, session: str) -> None:
    """Pause a conversation while the file takes no write. An empty file needs neither a lock nor room."""
    from ..files import create_private

    create_private(_waiting_file(store, session))


def end(store: Store, ending: list[Pause], at: float) -> None:
    for pause in ending:
        if os.path.exists(file := _waiting_file(store, pause.name)):
            adopt(store, pause)
            os.unlink(file)
        same = "scope = ? AND name = ? AND began = ?"
        store.run(f"UPDATE pauses SET began = min(began, ?), ended = ? WHERE {same}", at, at, *_key(pause))


def note_seen(store: Store, held: list[Pause]) -> None:
    """Note that what is paused is still alive. If the clock went back, the pause has begun by now all the same."""
    now = clock.now()
    sql = "UPDATE pauses SET seen = ?, began = min(began, ?) WHERE scope = ? AND name = ? AND began = ?"
    if due := [it for it in held if it.began > now or (it.scope != PROJECT and it.seen < now - RECENT / 60)]:
        store.try_write_now(lambda: store.run_many(sql, ((now, now, *_key(pause)) for pause in due)))
    if any(pause.host == EVERY for pause in held):
        store.try_write_now(lambda: store_waiting(store))


def store_waiting(store: Store) -> None:
    """Store the pauses that wait beside the file. Their files go once a later call finds them committed."""
    for pause in _waiting(store):
        if not adopt(store, pause):
            os.unlink(_waiting_file(store, pause.name))


def adopt(store: Store, pause: Pause) -> bool:
    """Take over a pause, and tell whether that is news. The earlier end holds, so an old export undoes no resume."""
    sql = "INSERT INTO pauses VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (scope, name, began)"
    earlier = "DO UPDATE SET ended = excluded.ended WHERE excluded.ended < ended"
    return bool(store.run(f"{sql} {earlier}", *vars(pause).values()).rowcount)


def follow_project(store: Store, old: str, new: str, *, is_rename: bool) -> None:
    """Keep pauses in step with a merge. A project's own stays with its name and folder, unless it is only renamed."""
    store.run("UPDATE pauses SET place = ? WHERE scope != ? AND place = ?", new, PROJECT, old)
    if is_rename:
        store.run("UPDATE OR REPLACE pauses SET name = ? WHERE scope = ? AND name = ?", new, PROJECT, old)


def _key(pause: Pause) -> tuple[str, str, float]:
    return pause.scope, pause.name, pause.began


def _waiting_file(store: Store, session: str) -> str:
    return f"{spool_folder(store.path)}/{session.encode().hex()}{_WAITING}"


def _waiting(store: Store) -> list[Pause]:
    """Return the pauses that wait beside the file."""
    folder, found = spool_folder(store.path), []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.endswith(_WAITING):
            try:
                file, session = os.stat(f"{folder}/{name}"), bytes.fromhex(name.removesuffix(_WAITING)).decode()
            except (FileNotFoundError, ValueError):  # another process has just stored it, or the name is none of ours
                continue
            began = round(file.st_mtime - _LOGGED_EARLY, 6)
            found.append(Pause(CONVERSATION, session, began, host=EVERY, seen=clock.now()))
    return found
