"""Read users' text files by lines: in UTF-8, with or without a BOM, or in the encoding that the user names."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator

from ..errors import AgyMemoryError, UsageError

MAX_LINE = 100_000_000  # characters: room for the longest text, escaped
HEAD = 65_536  # bytes by which a file's shape is judged
UTF8 = "utf-8-sig"

# Bytes that do not decode come through as a lone surrogate, so that a reader can name their line.
UNDECODED, _MARKING = "\udcff", "agy-memory"
codecs.register_error(_MARKING, lambda error: (UNDECODED, getattr(error, "end", 0)))


def encoding_named(name: str | None) -> str:
    """Return the encoding that a user has named, or else UTF-8."""
    try:
        "a".encode(name or UTF8, "replace")
    except (LookupError, ValueError) as error:
        raise UsageError(f"{name!r:.60} is no known encoding. Use one such as cp1252 or utf-16.") from error
    return name or UTF8


def as_text_stream(stream: io.BufferedReader, encoding: str) -> io.TextIOWrapper:
    check_start(stream, encoding)
    return io.TextIOWrapper(stream, encoding, _MARKING)


def check_start(stream: io.BufferedReader, encoding: str) -> None:
    """Refuse a file whose first characters are no text. Read as UTF-8, UTF-16 may give NULs and no error."""
    try:
        start = codecs.getincrementaldecoder(encoding)().decode(stream.peek(4)[:4])
    except UnicodeError as error:
        raise wrong_encoding(1) from error
    if "\0" in start:
        raise wrong_encoding(1)


def first_lines(stream: io.BufferedReader, encoding: str) -> list[str]:
    """Return the lines at the start that are not blank, without using them up. The last may be cut short."""
    text = stream.peek(HEAD)[:HEAD].decode(encoding, "replace").removeprefix("\ufeff").replace("\r", "\n")
    return [line.strip() for line in text.split("\n") if line.strip()]


def whole_text(stream: io.BufferedReader, encoding: str) -> str:
    return "".join(line for _, line in numbered_lines(as_text_stream(stream, encoding)))


def numbered_lines(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    for number, line in unchecked_lines(text):
        if UNDECODED in line:
            raise wrong_encoding(number)
        yield number, line


def unchecked_lines(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines, for a reader that has its own way with bytes that do not decode."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise AgyMemoryError(f"line {number}: it has more than {MAX_LINE:,} characters. Split it.")
        yield number, line.removeprefix("\ufeff")  # files that were joined have a BOM in the middle


def wrong_encoding(number: int) -> AgyMemoryError:
    return AgyMemoryError(
        f"line {number}: it is not UTF-8 text, or not what --encoding names. Save the file as UTF-8, or name its "
        "encoding, such as `--encoding cp1252` for Excel's Western CSV or `--encoding utf-16`."
    )
