"""Opens users' text files as they really are: UTF-8, UTF-16 or UTF-32, with or without a BOM, any line ends."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator

from ..errors import AgyMemoryError

MAX_LINE = 100_000_000  # characters: room for the longest text, escaped

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def as_text_stream(stream: io.BufferedReader) -> io.TextIOWrapper:
    """Undecodable bytes come through as lone surrogates, so that `numbered_lines` can name their line."""
    start = stream.peek(4)[:4]
    encoding = next((name for mark, name in _MARKS if start.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in start[:2]:
        encoding = "utf-16-be" if start[0] == 0 else "utf-16-le"
    return io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")


def numbered_lines(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise AgyMemoryError(f"line {number}: it has more than {MAX_LINE:,} characters. Split it.")
        try:
            line.encode()
        except UnicodeEncodeError as error:
            raise AgyMemoryError(f"line {number}: it is not UTF-8. Save the file as UTF-8.") from error
        yield number, line
