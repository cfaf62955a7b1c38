"""Tell the user from the other senders of a chat gateway. Each of those has a database of their own.

A gateway names the sender only when a turn begins, so an empty file beside those databases stands for each turn that is
under way. It takes no lock, and the MCP server, which is told nothing of senders, can see it too.
"""

from __future__ import annotations

import os

from .. import clock
from ..config import setting

SETTING = "AGY_MEMORY_SENDERS"
UNKNOWN = "unknown"
LONGEST_TURN = 1_800.0  # seconds, after which one is taken to have been interrupted
_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:@+_-.")


def owners() -> list[str]:
    """Return the user's own senders, each as PLATFORM:ID."""
    return setting(SETTING).replace(",", " ").split()


def folder_of(database: str) -> str:
    return f"{os.path.realpath(database)}.senders"


def database_of(database: str, sender: str) -> str:
    return database if _is_owner(_as_name(sender)) else f"{folder_of(database)}/{_as_name(sender)}.db"


def seen(database: str) -> list[str]:
    """Return the other senders that have a memory."""
    return sorted(name.removesuffix(".db") for name in _files(folder_of(database)) if name.endswith(".db"))


def begin_turn(database: str, session: str, sender: str) -> None:
    from ..files import create_private

    end_turn(database, session)
    create_private(f"{folder_of(database)}/turns/{_as_name(session)} {_as_name(sender)}")


def sender_of(database: str, session: str) -> str:
    """Return who began the turn that is under way in a conversation; empty if none is."""
    names = [name for name in _files(f"{folder_of(database)}/turns") if name.startswith(f"{_as_name(session)} ")]
    return "".join(name.partition(" ")[2] for name in names[:1])


def end_turn(database: str, session: str) -> None:
    if sender := sender_of(database, session):
        os.unlink(f"{folder_of(database)}/turns/{_as_name(session)} {sender}")


def is_another_speaking(database: str) -> bool:
    """Tell whether a turn of anyone but the user is under way."""
    folder = f"{folder_of(database)}/turns"
    for name in (name for name in _files(folder) if not _is_owner(name.partition(" ")[2])):
        try:
            if os.stat(f"{folder}/{name}").st_mtime > clock.now() - LONGEST_TURN:
                return True
        except FileNotFoundError:  # it has just ended
            continue
    return False


def _is_owner(name: str) -> bool:
    return name in map(_as_name, owners())


def _as_name(text: str) -> str:
    """Return a file's name that stands for this text alone, and is the text if that is plain."""
    if _PLAIN.issuperset(text) and len(text) <= 100:
        return text
    from ..records import hex_hash

    return "".join(filter(_PLAIN.__contains__, text))[:60] + f"-{hex_hash(text)[:20]}"


def _files(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []
