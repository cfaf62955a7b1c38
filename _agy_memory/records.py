"""Items as plain dicts and as JSON, and the checks that every field and argument passes on its way in."""

from __future__ import annotations

from collections.abc import Callable, Collection

from . import clock
from .errors import UsageError, did_you_mean
from .item import (
    ASKED,
    ASSISTANT,
    ENDS,
    FIELDS,
    FROM_AGENT,
    FROM_FILE,
    FROM_USER,
    INFERRED,
    KNOWLEDGE_KINDS,
    LINKED,
    LOGGED,
    MODEL,
    NOTED,
    ORIGINS,
    OUTSIDE,
    POLICIES,
    QUOTED,
    STANDING_CATEGORIES,
    STATED,
    TIMES,
    TRANSCRIPT,
    USER,
    Item,
    Record,
    Value,
    storable,
)

MAX_TEXT = 16_000_000  # characters; a long book has 3 million
MAX_NAME = 4_096  # characters in a key, category, project or other name
MAX_NESTING = 32
IMPORTANCE_WORDS = {"low": 0.2, "medium": 0.5, "high": 0.9}

_EARLIER_MARKS = {"_expires", "_ended", "_branch", "_doubted", "_rules"}

_ORIGIN_BY_SOURCE = {TRANSCRIPT: INFERRED, MODEL: INFERRED, LOGGED: FROM_FILE, NOTED: FROM_FILE}


def to_record(item: Item) -> Record:
    """Return the item without the fields that are at their default."""
    blank = Item(origin="" if item.source else FROM_USER)  # a source without an origin is an earlier format's
    changed = (name for name in FIELDS if getattr(item, name) != getattr(blank, name))
    record = {name: getattr(item, name) for name in ("kind", "id", "text", *changed, *TIMES)}
    return record | {name: clock.iso(record[name]) for name in (*TIMES, *ENDS) if name in record}


def upgraded(record: Record) -> Record:
    """Return checked fields of format 1000 or 1001 as this format has them. Others stay as they are.

    Those formats told the origin by the source, and kept the end and the branch among the details.
    """
    if "origin" in record or not (record.get("source") or _EARLIER_MARKS.intersection(record.get("details", ()))):
        return record
    details, source = dict(record.get("details", {})), record.get("source", "")
    origin = _ORIGIN_BY_SOURCE.get(source, FROM_USER)
    if source == MODEL and record.get("category") in STANDING_CATEGORIES:  # such a rule was the user's own sentence
        origin = QUOTED
    elif (
        details.pop("_doubted", None)
        or (source == LINKED and record.get("session"))
        or (source == STATED and record.get("kind") in KNOWLEDGE_KINDS and _was_guessed(record))
    ):
        origin = INFERRED
    elif source == LOGGED and record.get("category") == "action":
        origin = OUTSIDE
    elif record.get("kind") == "message" and source in (STATED, TRANSCRIPT):
        origin = origin_of_speaker(record.get("speaker", USER))
    details.pop("_rules", None)
    fields = {"origin": origin, "branch": details.pop("_branch", None), "ended": details.pop("_ended", None)}
    end = details.pop("_expires", None) or record.get("expires")
    fields["ended_at" if fields["ended"] else "expires"] = end if isinstance(end, (int, float)) else None
    return record | ({"expires": None} if fields["ended"] else {}) | checked(fields) | {"details": details}


def _was_guessed(record: Record) -> bool:
    """Tell whether the phrase rules of those formats took an item that the user had not asked to be kept."""
    return record.get("category") not in STANDING_CATEGORIES and not record.get("details", {}).get(ASKED)


def origin_of_speaker(speaker: str) -> str:
    """Return the origin of a message in a conversation of the user's own."""
    return {USER: FROM_USER, ASSISTANT: FROM_AGENT}.get(speaker, OUTSIDE)


def checked(fields: Record) -> Record:
    """The fields in their stored types, without those that are None. Raises UsageError on the first bad one."""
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
    """A stable hash, for keys that come from an origin and for markers."""
    import json
    from hashlib import sha256

    return sha256(json.dumps(parts).encode()).hexdigest()


def to_json(value: Value) -> str:
    import json  # it takes longer than a recall, and `prefetch` seldom needs it

    return json.dumps(value, ensure_ascii=False)


def from_json(text: str) -> Value:
    import json

    return json.loads(text)


def text_argument(value: object, name: str) -> str:
    """A caller's text as it would be stored, so that it finds itself. It may have any length."""
    if not isinstance(value, str):
        raise UsageError(f"{name}: expected text, not {value!r:.60}.")
    return storable(value)


def count_argument(number: object, name: str, most: int, least: int = 1) -> int:
    """A caller's whole number, lowered to `most`."""
    if isinstance(number, bool) or not isinstance(number, int) or number < least:
        raise UsageError(f"{name}: expected a whole number of {least} or more, not {number!r:.60}.")
    return min(number, most)


def amount_argument(number: object, name: str) -> float:
    if isinstance(number, bool) or not isinstance(number, (int, float)) or not number >= 0:
        raise UsageError(f"{name}: expected a number of 0 or more, not {number!r:.60}.")
    return min(number, 1e12)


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


def _as_share(value: object) -> float:
    if isinstance(value, str):
        value = IMPORTANCE_WORDS.get(value, float(value) if value.replace(".", "", 1).isdecimal() else value)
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
    "origin": one_of(ORIGINS),
    "expires": lambda value: None if value in ("", "never") else clock.parse_end(value),
    "kind": one_of(POLICIES),
    "id": as_key,
    "text": lambda value: _filled(as_text(value)),
    "title": as_text,
    "keywords": _as_keywords,
    "importance": _as_share,
    "confidence": _as_share,
    "pinned": _as_flag,
    "details": _as_details,
}
