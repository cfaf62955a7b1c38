"""Read standard input and write output. Colour and fitting to the width are for a terminal, never for a pipe."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence

from ..errors import UsageError
from ..item import Value
from ..records import decoded
from ..text import display

MAX_INPUT = 64_000_000  # bytes

NARROWEST = 30  # columns that a text needs beside its labels
_LABELS = r"^(?:.{0,78}\S(?: +\| |  +)| *(?:[•▶] |\d+\. |\[[A-Z]+\] )?)"  # the columns before the last, or a bullet


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def read_input(*, is_strict: bool = True) -> str:
    """Return standard input. What a program sends is not read strictly: one stray byte must not cost its turn."""
    data = sys.stdin.buffer.read(MAX_INPUT + 1)
    if len(data) > MAX_INPUT:
        raise UsageError(f"Standard input has more than {MAX_INPUT:,} bytes. Send less at a time.")
    return decoded(data, "Standard input", is_strict=is_strict).rstrip("\r\n")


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
    """Give advice to a person. A program that reads our output gets none."""
    if sys.stdout.isatty():
        warn(message)


def warn(message: str) -> None:
    """Write one line to stderr, which is broken to the width only for a terminal."""
    line = f"agy-memory: {display.one_line(message)}"
    print(wrapped(line) if sys.stderr.isatty() else line, file=sys.stderr)


def draw(line: str) -> None:
    """Show progress on a terminal, in place of the last. The cursor goes back, so that a notice overwrites it."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{line}\r", end="", file=sys.stderr, flush=True)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> bool:
    print(f"{display.printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "j", "ja")


def width() -> int:
    """Return the terminal's columns; 0 if there is none."""
    return (os.get_terminal_size(sys.stdout.fileno()).columns or 80) if sys.stdout.isatty() else 0


def bold(text: str) -> str:
    return _styled(text, 1)


def dim(text: str) -> str:
    return _styled(text, 2)


def wrapped(text: str) -> str:
    """Return a text broken to the terminal's width. A block of code is never broken."""
    parts = text.split("```")
    if columns := width():
        parts[::2] = ["\n".join(wrapped_line(line, columns) for line in part.split("\n")) for part in parts[::2]]
    return "```".join(parts)


def wrapped_line(line: str, columns: int) -> str:
    """Break a line below its last column or its bullet, and never inside a path or a quotation."""
    import re
    import textwrap

    start = len(re.findall(_LABELS, line)[0])
    indent = " " * (start if columns - start >= NARROWEST else 4)
    whole = re.sub(r'"[^"]*"|`[^`]*`', lambda quoted: quoted[0].replace(" ", "\0"), line)
    wrapper = textwrap.TextWrapper(columns, " " * (len(line) - len(line.lstrip(" "))), indent)
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    return line if len(line) <= columns else wrapper.fill(whole.lstrip(" ")).replace("\0", " ")


def shortened(line: str) -> str:
    """Cut a row to what a terminal should show, which is about two lines."""
    room = max(2 * width(), 160)
    return line if not width() or len(line) <= room else line[:room] + display.ELLIPSIS


def table(rows: Sequence[Sequence[object]]) -> str:
    """Return aligned columns of printable text, one line a row."""
    from unicodedata import east_asian_width

    def columns(text: str) -> int:
        return sum(1 + (east_asian_width(char) in "WF") for char in text)

    cells = [[display.one_line(str(cell)) for cell in row] for row in rows]
    widths = [min(max(map(columns, column)), 40) for column in zip(*(row[:-1] for row in cells), strict=True)]
    padded = ([cell + " " * (room - columns(cell)) for cell, room in zip(row, widths, strict=False)] for row in cells)
    lines = ("  ".join([*start, row[-1]]).rstrip() for start, row in zip(padded, cells, strict=True))
    return "\n".join(map(shortened, lines))


def _styled(text: str, code: int) -> str:
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{code}m{text}\x1b[0m" if wanted else text
