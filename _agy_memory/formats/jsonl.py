"""Writes our own format: one JSON record a line."""

from __future__ import annotations

import json

from ..item import Value

_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))}
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def to_line(record: Value) -> str:
    # Escaped, U+2028 and its like can neither split the line in another program nor steer a terminal.
    line = _ENCODER.encode(record)
    return (line if line.isprintable() else line.translate(_ESCAPES)) + "\n"
