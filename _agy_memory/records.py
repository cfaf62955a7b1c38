"""Convert items to plain dicts and JSON, and check every field and argument on its way in."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection

from . import clock
from .errors import UsageError, did_you_mean
from .item import (
    ASSISTANT,
    ENDS,
    FIELDS,
    KNOWLEDGE_KINDS,
    POLICIES,
    STANDING_CATEGORIES,
    TIMES,
    USER,
    Detail,
    Item,
    Key,
    Origin,
    Record,
    Source,
    Value,
    storable,
)

MAX_TEXT = 16_000_000  # characters; a long book has 3 million
MAX_NAME = 4_096  # characters in a key, category, project or other name
MAX_NESTING = 32
IMPORTANCE_WORDS = {"low": 0.2, "medium": 0.5, "high": 0.9}

_EARLIER_MARKS = {"_expires", "_ended", "_branch", "_doubted", "_rules"}

_ORIGIN_BY_SOURCE = {
    Source.TRANSCRIPT: Origin.INFERRED,
    Source.MODEL: Origin.INFERRED,
    Source.LOG: Origin.FILE,
    Source.NOTE: Origin.FILE,
}


def to_record(item: Item) -> Record:
    """Return the item without the fields that are at their default."""
    blank = Item(origin="" if item.source else Origin.USER)  # a source without an origin is an earlier format's
    changed = (name for name in FIELDS if getattr(item, name) != getattr(blank, name))
    record = {name: getattr(item, name) for name in ("kind", "id", "text", *changed, *TIMES)}
    return record | {name: clock.iso(record[name]) for name in (*TIMES, *ENDS) if name in record}


def ends_of(link: Record) -> list[Key]:
    """Return the key and project of a link's source, and those of its target."""
    return [(link[end], link.get(f"{end}_project", "")) for end in ("source", "target")]


def upgraded(record: Record) -> Record:
    """Return checked fields of format 1000 or 1001 as this format has them. Others stay as they are.

    Those formats implied the origin by the source, and kept the end and the branch among the details.
    """
    if "origin" in record or not (record.get("source") or _EARLIER_MARKS.intersection(record.get("details", ()))):
        return record
    details, source = dict(record.get("details", {})), record.get("source", "")
    origin = _ORIGIN_BY_SOURCE.get(source, Origin.USER)
    if source == Source.MODEL and record.get("category") in STANDING_CATEGORIES:
        origin = Origin.QUOTED  # such a rule was the user's own sentence
    elif details.pop("_doubted", None) or (source == Source.LINK and record.get("session")) or _was_guessed(record):
        origin = Origin.INFERRED
    elif source == Source.LOG and record.get("category") == "action":
        origin = Origin.OUTSIDE
    elif record.get("kind") == "message" and source in (Source.LIVE, Source.TRANSCRIPT):
        origin = origin_of_speaker(record.get("speaker", USER))
    details.pop("_rules", None)
    fields = {"origin": origin, "branch": details.pop("_branch", None), "ended": details.pop("_ended", None)}
    end = details.pop("_expires", None) or record.get("expires")
    fields["ended_at" if fields["ended"] else "expires"] = end if isinstance(end, (int, float)) else None
    return record | ({"expires": None} if fields["ended"] else {}) | checked(fields) | {"details": details}


def _was_guessed(record: Record) -> bool:
    """Tell whether the phrase rules of those formats took an item that the user had not asked to be kept."""
    is_asked_for = record.get("category") in STANDING_CATEGORIES or record.get("details", {}).get(Detail.ASKED)
    return record.get("source") == Source.LIVE and record.get("kind") in KNOWLEDGE_KINDS and not is_asked_for


def origin_of_speaker(speaker: str) -> str:
    """Return the origin of a message in a conversation of the user's own."""
    return {USER: Origin.USER, ASSISTANT: Origin.AGENT}.get(speaker, Origin.OUTSIDE)


def checked(fields: Record) -> Record:
    """Return the fields in their stored types, without those that are None. Raise UsageError on the first bad one."""
    result = {}
    for name, value in fields.items():
        if name not in _CHECKS:
            raise UsageError(f"{name!r:.60} is no field.{did_you_mean(str(name), list(_CHECKS))} Use details for more.")
        if value is not None:
            result[name] = check(name, value, _CHECKS[name])
    return result


def check(name: str, value: object, convert: Callable[[Value], Value]) -> Value:
    try:
        return convert(value)
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from error


def hex_hash(*parts: object) -> str:
    """Return a stable hash, for keys that come from an origin and for markers."""
    import json
    from hashlib import sha256

    return sha256(json.dumps(parts).encode()).hexdigest()


def to_json(value: Value) -> str:
    import json  # it takes longer than a recall, and `prefetch` seldom needs it

    return json.dumps(value, ensure_ascii=False)


def from_json(text: str) -> Value:
    import json

    return json.loads(text)


def decoded(data: bytes, name: str, *, is_strict: bool = True) -> str:
    """Return bytes as text. They are UTF-8, with or without a byte order mark, and anything else is refused."""
    try:
        return data.decode("utf-8-sig", "strict" if is_strict else "replace")
    except UnicodeError as error:
        raise UsageError(f"{name} is not UTF-8. Save it in that encoding, or convert it with iconv.") from error


def text_if_readable(path: str) -> str:
    """Return the text of another program's file, whatever its bytes; empty if it is missing or not ours to read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        return decoded(file.read(), path, is_strict=False)


def text_argument(value: object, name: str) -> str:
    """Return a caller's text as it would be stored, so that it finds itself. It may have any length."""
    if not isinstance(value, str):
        raise UsageError(f"{name}: expected text, not {value!r:.60}.")
    return storable(value)


def count_argument(number: object, name: str, most: int, least: int = 1) -> int:
    """Return a caller's whole number, lowered to `most`."""
    if isinstance(number, bool) or not isinstance(number, int) or number < least:
        raise UsageError(f"{name}: expected a whole number of {least} or more, not {number!r:.60}.")
    return min(number, most)


def amount_argument(number: object, name: str) -> float:
    if isinstance(number, bool) or not isinstance(number, (int, float)) or not number >= 0:
        raise UsageError(f"{name}: expected a number of 0 or more, not {number!r:.60}.")
    return min(number, 1e12)


def function_argument(function: Value, name: str) -> Value:
    if function is not None and not callable(function):
        raise UsageError(f"{name}: expected a function, not {function!r:.60}. Or set AGY_MEMORY_{name.upper()}.")
    return function


def as_text(value: object, limit: int = MAX_TEXT) -> str:
    if not isinstance(value, str):
        raise UsageError(f"expected text, not {value!r:.60}.")
    if len(value) > limit:
        raise UsageError(f"{len(value):,} characters are more than the limit of {limit:,}. Shorten or split it.")
    return storable(value)


def as_texts(value: object) -> list[str]:
    if not isinstance(value, list):
        raise UsageError(f"expected a list of texts, not {value!r:.60}.")
    return list(map(as_text, value))


def as_name(value: object) -> str:
    return as_text(str(value) if type(value) is int else value, MAX_NAME)


def as_key(value: object) -> str:
    return _filled(as_name(value))


def _filled(text: str) -> str:
    if not text or text.isspace():
        raise UsageError("it is empty. Give it a value.")
    return text


def one_of(choices: Collection[str]) -> Callable[[object], str]:
    def chosen(value: object) -> str:
        if not isinstance(value, str) or value not in choices:
            raise UsageError(f"{value!r:.60} is unknown. Use one of {', '.join(choices)}.")
        return value

    return chosen


def _as_keywords(value: object) -> str:
    return as_text(", ".join(map(as_name, value)) if isinstance(value, (list, tuple)) else value)


def as_fraction(value: object) -> float:
    """Read a number from 0 to 1, also as people write it: `0,8`, `80%` or `High`."""
    if isinstance(value, str):
        try:
            value = float(value.replace(",", ".").removesuffix("%")) / (100 if value.endswith("%") else 1)
        except ValueError:
            value = IMPORTANCE_WORDS.get(str(value).lower(), value)
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value <= 1:
        raise UsageError(f"expected a number from 0 to 1, or low, medium or high, not {value!r:.60}.")
    return float(value)


def _as_flag(value: object) -> bool:
    if value not in (True, False):
        raise UsageError(f"expected true or false, not {value!r:.60}.")
    return bool(value)


def _as_details(value: object) -> Value:
    if not isinstance(value, dict):
        raise UsageError(f"expected a JSON object, not {value!r:.60}.")
    details = _as_json(value, MAX_NESTING)
    if details and len(to_json(details)) > MAX_TEXT:
        raise UsageError(f"as JSON it has more than the limit of {MAX_TEXT:,} characters. Shorten or split it.")
    return details


def _as_json(value: object, depth: int) -> Value:
    if depth < 0:
        raise UsageError(f"it is nested more than {MAX_NESTING} deep. Flatten it.")
    if isinstance(value, dict):
        return {as_name(name): _as_json(inner, depth - 1) for name, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_as_json(inner, depth - 1) for inner in value]
    if value is None or (isinstance(value, (int, float)) and abs(value) < 1e308):
        return value
    return as_text(value)


_CHECKS: dict[str, Callable[[Value], Value]] = {
    **dict.fromkeys(("project", "category", "status", "source", "agent", "session", "speaker"), as_name),
    **dict.fromkeys(("learned_in", "branch", "ended"), as_name),
    **dict.fromkeys((*TIMES, "ended_at"), clock.parse),
    "origin": one_of(Origin.TRUST),
    "expires": lambda value: None if value in ("", "never") else clock.parse_end(value),
    "kind": one_of(POLICIES),
    "id": as_key,
    "text": lambda value: _filled(as_text(value)),
    "title": as_text,
    "keywords": _as_keywords,
    "importance": as_fraction,
    "confidence": as_fraction,
    "pinned": _as_flag,
    "details": _as_details,
}


def dig(value: Value, *path: str | int) -> Value:
    """Return the value below nested objects and lists of another program's JSON; None where it has another shape."""
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def string(value: Value) -> str:
    return value if isinstance(value, str) else ""


def listed(value: Value) -> list[Value]:
    return value if isinstance(value, list) else []
