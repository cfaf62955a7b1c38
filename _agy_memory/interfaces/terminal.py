"""Standard input and output. Colour and fitting to the width are for a terminal only, never for a pipe."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence

from ..errors import UsageError
from ..item import Value
from ..text import inert

MAX_INPUT = 64_000_000  # bytes


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def read_input() -> str:
    data = sys.stdin.buffer.read(MAX_INPUT + 1)
    if len(data) > MAX_INPUT:
        raise UsageError(f"Standard input has more than {MAX_INPUT:,} bytes. Send less at a time.")
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8"
    return data.decode(encoding, errors="replace").removeprefix("\ufeff").rstrip("\r\n")


def write(text: str) -> None:
    if text:
        sys.stdout.write(text + "\n")


def write_json(result: Value) -> None:
    from ..formats.jsonl import to_line

    sys.stdout.write(to_line(plain(result)))


def plain(result: Value) -> Value:
    """Return a result of the Python API as JSON can hold it."""
    from ..recall.hit import Context, Hit

    if isinstance(result, Context):
        return plain(vars(result))
    if isinstance(result, Hit):
        signals = {name: round(value, 4) for name, value in result.signals.items() if value}
        reason = {"left_out": result.left_out} if result.left_out else {}
        return result.record | {"score": round(result.score, 4), "signals": signals} | reason
    if isinstance(result, dict):
        return {name: plain(value) for name, value in result.items()}
    return [plain(value) for value in result] if isinstance(result, list) else result


def hint(message: str) -> None:
    """Advice for a person. A program that reads our output gets none."""
    if sys.stdout.isatty():
        warn(message)


def warn(message: str) -> None:
    """One line on stderr, which only a terminal gets broken to its width."""
    line = f"agy-memory: {inert.one_line(message)}"
    print(wrapped(line) if sys.stderr.isatty() else line, file=sys.stderr)


def draw(line: str) -> None:
    """Show progress on a terminal, in place of the last. The cursor goes back, so that a notice overwrites it."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{line}\r", end="", file=sys.stderr, flush=True)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> bool:
    print(f"{inert.printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "j", "ja")


def width() -> int:
    """Columns of the terminal; 0 if there is none."""
    return (os.get_terminal_size(sys.stdout.fileno()).columns or 80) if sys.stdout.isatty() else 0


def bold(text: str) -> str:
    return _styled(text, 1)


def dim(text: str) -> str:
    return _styled(text, 2)


def wrapped(text: str) -> str:
    """The text, broken to the terminal's width."""
    if not width():
        return text
    from . import wrapping

    return wrapping.wrapped(text, width())


def shortened(line: str) -> str:
    """As much of a row as a terminal should show, which is about two lines."""
    room = max(2 * width(), 160)
    return line if not width() or len(line) <= room else line[:room] + inert.ELLIPSIS


def table(rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns of inert text, one line a row."""
    from .wrapping import columns

    cells = [[inert.one_line(str(cell)) for cell in row] for row in rows]
    widths = [min(max(map(columns, column)), 40) for column in zip(*(row[:-1] for row in cells), strict=True)]
    padded = ([cell + " " * (room - columns(cell)) for cell, room in zip(row, widths, strict=False)] for row in cells)
    lines = ("  ".join([*start, row[-1]]).rstrip() for start, row in zip(padded, cells, strict=True))
    return "\n".join(map(shortened, lines))


def _styled(text: str, code: int) -> str:
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{code}m{text}\x1b[0m" if wanted else text
