"""Chat through a program: agy or the user's own command, in an empty folder and under a deadline."""

from __future__ import annotations

import json
import os
import select
import selectors
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple, cast

from .. import config
from ..errors import PROVIDER_PAUSE, ModelError, Unavailable
from ..item import Record
from ..text import inert
from .prompt import MAX_REPLY, TIMEOUT, Prompt, compact
from .providers import Provider, program_of

# agy has no flag that turns tools off, but runs an agent that is defined without any.
_AGY_AGENT = """\
---
name: agy-memory
description: Answers one request with JSON.
mainAgent: true
tools: []
mcpServers: []
excludeDefaultComponents: true
inheritCustomizations: false
inheritMcp: false
---
Answer the request with one JSON object. You have no tools.
"""

_TICK = 0.05  # seconds between looks at a silent program
_SESSION_MARKS = (
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
)  # inherited from a hook, they make an agent refuse to start inside itself
# It waits for a line that never comes. Its pipe closes when we die, even by SIGKILL, and it then ends the group.
_GUARD = 'read _; kill -s KILL -- "-$0"'


def command(provider: Provider, prompt: Prompt) -> str:
    with empty_folder() as folder:
        return printed(run(shlex.split(provider.address), prompt.whole, folder, TIMEOUT))


def agy(provider: Provider, prompt: Prompt) -> str:
    request = compact({"event": "user", "message": {"role": "user", "content": prompt.whole}})
    with empty_folder() as folder:
        definition = Path(folder, ".agents", "agents", "agy-memory", "agent.md")
        definition.parent.mkdir(parents=True)
        definition.write_text(_AGY_AGENT)
        output = run(_agy_command(provider, folder), f"{request}\n", folder, TIMEOUT, _ends_agy)
    results = [event["result"] for event in map(_event, output.out.split("\n")) if event.get("event") == "result"]
    if not results:
        return printed(output)
    if results[0].get("status") != "SUCCESS":
        raise failure("It reported", str(results[0].get("error") or results[0].get("status")))
    return str(results[0].get("response") or "")


def installed(agent: str) -> str:
    if program := program_of(agent):
        return program
    raise Unavailable(f"{agent} was not found. Put it on the PATH{' or set AGY_BIN' if agent == 'agy' else ''}.")


class Output(NamedTuple):
    code: int
    out: str
    err: str


def run(
    command: list[str],
    stdin: str,
    folder: str,
    timeout: float,
    is_last: Callable[[bytes], bool] | None = None,
    variables: dict[str, str] | None = None,
) -> Output:
    """Run a program until it ends, or prints a line for which `is_last` holds: some never end by themselves.

    `variables` change its environment, from which an empty one is removed.
    """
    name, deadline = os.path.basename(command[0]), time.monotonic() + timeout
    out, err, seen = bytearray(), bytearray(), 0
    with _started(command, folder, variables or {}) as child:
        for _ in _pump(child, stdin.encode(errors="replace"), out, err):
            if is_last and (end := out.rfind(b"\n", seen) + 1):
                lines, seen = bytes(out[seen:end]).splitlines(), end
                if any(map(is_last, lines)):
                    break
            if len(out) + len(err) > MAX_REPLY:
                raise ModelError(f"{name} printed more than {MAX_REPLY:,} bytes. Make it print only its reply.")
            if time.monotonic() > deadline:
                raise ModelError(
                    f"{name} did not answer within {timeout:g} s. Try a faster model.", pause=PROVIDER_PAUSE
                )
        return Output(child.returncode or 0, out.decode(errors="replace"), err.decode(errors="replace"))


def _agy_command(provider: Provider, folder: str) -> list[str]:
    """An unknown flag is fatal, so each precaution is taken if this version's help lists it."""
    words = [installed("agy"), "--input-format", "stream-json", "--output-format", "stream-json"]
    usage = run([words[0], "--help"], "", folder, TIMEOUT)
    known = (usage.out + usage.err).translate(str.maketrans("=,[]", "    ")).split()
    for precaution in (["--agent", "agy-memory"], ["--add-dir", folder], ["--disable-slash-commands"], ["--sandbox"]):
        if precaution[0] in known or precaution[0][1:] in known:
            words += precaution
    return [*words, "--model", provider.model] if provider.model else words


def _ends_agy(line: bytes) -> bool:
    event = _event(line.decode(errors="replace"))
    if "tool" in (event.get("step_type"), event.get("step_update", {}).get("step_type")):
        raise ModelError("It began to use a tool, and was stopped. Update agy, or use another provider.")
    return event.get("event") == "result"


def _event(line: str) -> Record:
    """One line of agy's stream, whose body is under its name; empty for any other line."""
    try:
        event = json.loads(line)
        return {"result": {}} | event if isinstance(event.get(event["event"], {}), dict) else {}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def empty_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="agy-memory-", ignore_cleanup_errors=True)


def printed(output: Output) -> str:
    if output.code:
        raise failure(f"It ended with code {output.code}", output.err.strip().rpartition("\n")[2])
    return output.out


def failure(what: str, said: str) -> ModelError:
    reason = inert.cut(inert.one_line(said), 200).rstrip(".") or "no reason given"
    return ModelError(f"{what}: {reason}. Check that it works when run by hand.")


@contextmanager
def _started(command: list[str], folder: str, variables: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    variables = dict.fromkeys(_SESSION_MARKS, "") | variables | {config.OWN_CALL: "1", "PWD": folder, "TMPDIR": folder}
    environment = {name: value for name, value in (os.environ | variables).items() if value or name not in variables}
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
