"""Runs a program as a model: the prompt on its stdin, a deadline, and no process left behind."""

from __future__ import annotations

import os
import select
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple, cast

from . import own
from .errors import PAUSE, ModelError, Unavailable
from .prompt import MAX_REPLY

_TICK = 0.05  # seconds between looks at a silent program
_SESSION_MARKS = ("CLAUDECODE",)  # inherited from a hook, they make an agent refuse to start inside itself
# It waits for a line that never comes. Its pipe closes when we die, even by SIGKILL, and it then ends the group.
_GUARD = 'read _; kill -s KILL -- "-$0"'


class Output(NamedTuple):
    code: int
    out: str
    err: str


def run(
    command: list[str], stdin: str, folder: str, timeout: float, is_last: Callable[[bytes], bool] | None = None
) -> Output:
    """Until the program ends, or prints a line for which `is_last` holds: some never end by themselves."""
    name, deadline = os.path.basename(command[0]), time.monotonic() + timeout
    out, err, seen = bytearray(), bytearray(), 0
    with _started(command, folder) as child:
        for _ in _pump(child, stdin.encode(errors="replace"), out, err):
            if is_last and (end := out.rfind(b"\n", seen) + 1):
                lines, seen = bytes(out[seen:end]).splitlines(), end
                if any(map(is_last, lines)):
                    break
            if len(out) + len(err) > MAX_REPLY:
                raise ModelError(f"{name} printed more than {MAX_REPLY:,} bytes. Make it print only its reply.")
            if time.monotonic() > deadline:
                raise ModelError(f"{name} did not answer within {timeout:g} s. Try a faster model.", pause=PAUSE)
        return Output(child.returncode or 0, out.decode(errors="replace"), err.decode(errors="replace"))


@contextmanager
def _started(command: list[str], folder: str) -> Iterator[subprocess.Popen[bytes]]:
    environment = {name: value for name, value in os.environ.items() if name not in _SESSION_MARKS}
    environment |= {own.VARIABLE: "1", "PWD": folder}
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    try:
        child = subprocess.Popen(
            command,
            bufsize=0,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise Unavailable(f"Cannot run {command[0]}: {reason}. Install it or correct its path.") from error
    with child:
        guard = None
        try:
            watch = ["/bin/sh", "-c", _GUARD, str(child.pid)]
            guard = subprocess.Popen(watch, stdin=pipe, stdout=nowhere, stderr=nowhere, start_new_session=True)
            yield child
        finally:
            with suppress(ProcessLookupError, PermissionError):  # all have ended; macOS says so by the second
                os.killpg(child.pid, signal.SIGKILL)
            if guard:
                guard.kill()
                guard.communicate()


def _pump(child: subprocess.Popen[bytes], unsent: bytes, out: bytearray, err: bytearray) -> Iterator[None]:
    """Moves bytes both ways, yielding after each step. Its end is the program's, whoever still holds its pipes."""
    with selectors.DefaultSelector() as selector:
        selector.register(cast(IO[bytes], child.stdin), selectors.EVENT_WRITE)
        selector.register(cast(IO[bytes], child.stdout), selectors.EVENT_READ, out)
        selector.register(cast(IO[bytes], child.stderr), selectors.EVENT_READ, err)
        while True:
            has_ended = child.poll() is not None
            ready = selector.select(0 if has_ended or not selector.get_map() else _TICK)
            if has_ended and not ready:
                return
            for key, _ in ready:
                if key.data is None:
                    goes_on = unsent = _sent(key.fd, unsent)
                else:
                    goes_on = os.read(key.fd, 65_536)
                    key.data.extend(goes_on)
                if not goes_on:
                    cast(IO[bytes], selector.unregister(key.fileobj).fileobj).close()
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_TICK)
            yield


def _sent(descriptor: int, data: bytes) -> bytes:
    """What is left after a write that cannot block; nothing if the program has stopped reading."""
    try:
        return data[os.write(descriptor, data[: select.PIPE_BUF]) :]
    except BrokenPipeError:
        return b""
