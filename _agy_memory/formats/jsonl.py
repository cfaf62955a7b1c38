"""Read JSON one value at a time, from lines, arrays of any size or objects that span lines, and write it as lines."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterable, Iterator

from ..errors import AgyMemoryError
from ..item import Value
from . import lines
from .intake import Located

_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))}
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)

_CHUNK = 1_000_000  # characters
_LONGEST_TOKEN = 16  # a literal or an escape that a chunk's end cuts is reported from its start
_GAP = re.compile(r"[\s,\ufeff]*")
_OPENING = re.compile(r'\{\s*(?:["}]|$)|\[\s*(?:[\[\]{"]|$)')
_DECODER = json.JSONDecoder(strict=False)  # a tab inside a string is no reason to refuse a file


def to_line(record: Value) -> str:
    # Escaped, U+2028 and its like can neither split the line in another program nor steer a terminal.
    line = _ENCODER.encode(record)
    return (line if line.isprintable() else line.translate(_ESCAPES)) + "\n"


class CutOffError(AgyMemoryError):
    """Report that the last line has no end. In a transcript that is no damage: the host may still be writing it."""


def is_json(start: list[str]) -> bool:
    """Tell by a file's first lines whether it is JSON. The very first may be damaged."""
    return start[0].startswith("{") or any(map(_OPENING.match, start[:3]))


def read(stream: io.BufferedReader, encoding: str = lines.UTF8) -> Iterator[Located]:
    """Yield the values. A line that cannot be read comes as its error, for the caller to raise or pass over."""
    first = "".join(lines.first_lines(stream, encoding)[:1])
    text = lines.as_text_stream(stream, encoding)
    return iter(_Document(text)) if first.startswith("[") or first.endswith(("{", "[", ",")) else _by_line(text)


def strictly(located: Iterable[Located]) -> Iterator[Located]:
    for place, value in located:
        if isinstance(value, AgyMemoryError):
            raise value
        yield place, value


def _by_line(text: io.TextIOWrapper) -> Iterator[Located]:
    for number, line in lines.unchecked_lines(text):
        is_whole = line.endswith("\n")
        if line := line.strip():
            try:
                value = lines.wrong_encoding(number) if lines.UNDECODED in line else _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                value = _not_json(number, error)
            is_cut_off = isinstance(value, AgyMemoryError) and not is_whole
            yield f"line {number}", CutOffError(str(value)) if is_cut_off else value


def _not_json(number: int, error: Exception) -> AgyMemoryError:
    reason = getattr(error, "msg", "too deep or too long").removesuffix(" at").removesuffix(" starting")
    return AgyMemoryError(f"line {number}: it is not JSON ({reason}). Correct or remove it.")


class _Document:
    """Yield top-level values, with an array's elements in its place. It holds one element, never the whole array."""

    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text, self._held, self._at, self._line = text, "", 0, 1

    def __iter__(self) -> Iterator[Located]:
        is_in_array, count = False, 0
        while char := self._next_character():
            if char == ("]" if is_in_array else "["):
                is_in_array = not is_in_array
                self._move_to(self._at + 1)
            else:
                count += 1
                place = f"line {self._line}, entry {count}" if is_in_array else f"line {self._line}"
                yield place, self._value()
        if is_in_array:
            raise AgyMemoryError(f"line {self._line}: the file ends before its array does. Copy or download it again.")

    def _next_character(self) -> str:
        while True:
            gap = _GAP.match(self._held, self._at)
            self._move_to(gap.end() if gap else self._at)
            if self._at < len(self._held) or not self._read_on():
                return self._held[self._at : self._at + 1]

    def _value(self) -> Value:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._held, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._held) - _LONGEST_TOKEN
                if not (is_cut and self._read_on()):
                    raise _not_json(self._line_of(error.pos), error) from error
            except (ValueError, RecursionError) as error:
                raise _not_json(self._line, error) from error
            else:
                self._move_to(end)
                return value

    def _read_on(self) -> bool:
        """Double what is held, so that decoding a long value anew each time stays linear."""
        pending = len(self._held) - self._at
        if pending >= lines.MAX_LINE:
            raise AgyMemoryError(f"line {self._line}: a value has more than {lines.MAX_LINE:,} characters. Split it.")
        if more := self._text.read(min(max(_CHUNK, pending), lines.MAX_LINE - pending)):
            self._held, self._at = self._held[self._at :] + more, 0
            if (undecoded := more.find(lines.UNDECODED)) >= 0:
                raise lines.wrong_encoding(self._line_of(pending + undecoded))
        return bool(more)

    def _line_of(self, position: int) -> int:
        return self._line + self._held.count("\n", self._at, position)

    def _move_to(self, position: int) -> None:
        self._line, self._at = self._line_of(position), position
