"""Our own format: one JSON record a line."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator

from ..errors import AgyMemoryError
from ..item import Value
from .intake import Located
from .lines import numbered_lines

_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))}


def to_line(record: Value) -> str:
    # Escaped, U+2028 and its like can neither split the line in another program nor steer a terminal.
    return json.dumps(record, ensure_ascii=False, allow_nan=False).translate(_ESCAPES) + "\n"


def parse(text: io.TextIOWrapper) -> Iterator[Located]:
    for number, line in numbered_lines(text):
        if line := line.strip().lstrip("\ufeff"):
            try:
                yield f"line {number}", json.loads(line)
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", "too deep or too long")
                raise AgyMemoryError(f"line {number}: it is not JSON ({reason}). Correct or remove it.") from error
