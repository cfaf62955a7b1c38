"""`json.loads` and `json.dumps` for what runs before every prompt.

The json package imports re, which takes longer than a recall. Its C module does the work and imports nothing, but is
private. So whenever that is missing or fails, for whatever reason, the package gives the result or the proper error.
"""

from __future__ import annotations

from .item import Value


class _Decoder:
    """What the scanner reads of a `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int, parse_float, parse_constant = int, float, float


def loads(text: str) -> Value:
    try:
        from _json import make_scanner

        bare = text.strip(" \t\n\r")
        value, end = make_scanner(_Decoder)(bare, 0)  # type: ignore[arg-type]
    except Exception:
        return _package().loads(text)
    return value if end == len(bare) else _package().loads(text)


def dumps(value: Value) -> str:
    try:
        from _json import encode_basestring_ascii, make_encoder

        encode = make_encoder({}, _refuse, encode_basestring_ascii, None, ": ", ", ", False, False, True)
        return "".join(encode(value, 0))
    except Exception:
        return str(_package().dumps(value))


def _package() -> Value:
    import json

    return json


def _refuse(value: object) -> None:
    raise TypeError
