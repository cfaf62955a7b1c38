"""Opens users' text files as they really are: UTF-8, UTF-16 or UTF-32, with or without a BOM, any line ends."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator

from ..errors import AgyMemoryError

MAX_LINE = 100_000_000  # characters: room for the longest text, escaped
HEAD = 65_536  # bytes by which a file's shape is judged


def as_text_stream(stream: io.BufferedReader) -> io.TextIOWrapper:
    """Bytes that are no UTF-8 come through as lone surrogates, so that a reader can name their line."""
    encoding = _encoding(stream.peek(4))
    return io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")


def first_lines(stream: io.BufferedReader) -> list[str]:
    """The lines at the start that are not blank, without using them up. The last may be cut short."""
    start = stream.peek(HEAD)[:HEAD]
    text = start.decode(_encoding(start), "replace").replace("\r", "\n")
    return [line.strip() for line in text.split("\n") if line.strip()]


def numbered_lines(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    for number, line in unchecked_lines(text):
        if undecoded_at(line) >= 0:
            raise not_utf8(number)
        yield number, line


def unchecked_lines(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    """For a reader that has its own way with bytes that are no UTF-8."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise AgyMemoryError(f"line {number}: it has more than {MAX_LINE:,} characters. Split it.")
        yield number, line.removeprefix("\ufeff")  # files that were joined have a BOM in the middle


def undecoded_at(text: str) -> int:
    """Where the first byte stands that was no UTF-8, or -1."""
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError as error:
        return error.start
    return -1


def not_utf8(number: int) -> AgyMemoryError:
    return AgyMemoryError(f"line {number}: it is not UTF-8. Save the file as UTF-8.")


def _encoding(start: bytes) -> str:
    return encoding if (encoding := json.detect_encoding(start[:4])) != "utf-8" else "utf-8-sig"
