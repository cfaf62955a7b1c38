"""Write our files and folders: private to their owner, whole or absent, and on disk when we say so."""

from __future__ import annotations

import fcntl
import os
import stat
from io import FileIO

from .errors import AgyMemoryError


def create_private(path: str) -> None:
    """Create the file if it is missing, and its folders, for their owner alone."""
    try:
        make_folders(os.path.dirname(path))
        # Only a new file is opened: closing a descriptor would drop the locks that this process holds on it.
        os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except OSError as error:
        if not os.path.exists(path):
            raise AgyMemoryError(f"Cannot create {path}: {error.strerror}. Choose a writable folder.") from error


def make_folders(folder: str) -> None:
    """Create a folder. Unlike os.makedirs, give every new level the private mode."""
    if not os.path.exists(folder):
        make_folders(os.path.dirname(folder))
        os.makedirs(folder, 0o700, exist_ok=True)


def write_whole(path: str | os.PathLike[str], content: bytes, *, durable: bool = True) -> None:
    """Replace a file atomically. A link stays a link, and the permissions stay."""
    from tempfile import mkstemp  # too slow to import for every turn

    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    make_folders(folder)
    descriptor, draft = mkstemp(".part", f".{name}.", folder)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            if durable:
                _flush(descriptor)
        if os.path.exists(target):
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def sync(path: str) -> None:
    """Wait until a file, or the names in a folder, are on disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        _flush(descriptor)
    finally:
        os.close(descriptor)


def lock(path: str, *, wait: bool = False) -> FileIO | None:
    """Lock a file; return None if another process has. Closing it frees the lock, and so does the holder's death."""
    try:
        make_folders(os.path.dirname(path))
        file = FileIO(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600))
    except OSError as error:
        raise AgyMemoryError(f"Cannot open {path}: {error.strerror}. Make it and its folder writable.") from error
    try:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def _flush(descriptor: int) -> None:
    if full := getattr(fcntl, "F_FULLFSYNC", None):  # on macOS, a plain fsync leaves the data in the drive's cache
        try:
            fcntl.fcntl(descriptor, full)
            return
        except OSError:  # not every file system has it
            pass
    os.fsync(descriptor)
