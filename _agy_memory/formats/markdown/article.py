"""A Markdown document as the fields of a procedure."""

from __future__ import annotations

import re

from ...item import Record, Value
from ...records import IMPORTANCE_WORDS
from . import front_matter

_TITLE = re.compile(r"\s*# +(.+)")
_PERCENT = re.compile(r"(\d{1,3}) ?%")


def fields_of(document: str) -> Record:
    """Title, tags and confidence become fields, and the rest of the front matter details."""
    matter, body = front_matter.split(document.replace("\r\n", "\n"))
    spelled = {name.lower(): name for name in matter}
    title, tags, confidence = (matter.get(spelled.get(name, "")) for name in ("title", "tags", "confidence"))
    heading = _TITLE.match(body)
    fields: Record = {
        "title": str(title) if isinstance(title, (str, int, float)) else None,
        "keywords": _keywords(tags),
        "confidence": _share(confidence),
    }
    for name, field in (("title", "title"), ("tags", "keywords"), ("confidence", "confidence")):
        if fields[field] is not None:  # what is not understood stays among the details
            del matter[spelled[name]]
    fields["title"] = fields["title"] or (heading[1].strip() if heading else None)
    fields |= {"text": body.strip("\n").rstrip(), "details": matter or None}
    return {name: value for name, value in fields.items() if value is not None}


def category_of(key: str) -> str:
    """`deployment` for `deployment/docker-compose`."""
    return key.rpartition("/")[0] or "general"


def _keywords(tags: Value) -> str | None:
    if isinstance(tags, str):
        tags = tags.replace(" #", ",").split(",")
    return ", ".join(filter(None, (str(tag).strip().lstrip("#") for tag in tags))) if isinstance(tags, list) else None


def _share(value: Value) -> float | None:
    if isinstance(value, str):
        if percent := _PERCENT.fullmatch(value):
            value = int(percent[1]) / 100
        elif re.fullmatch(r"[01]?[.,]\d{1,9}", value):
            value = float(value.replace(",", "."))
        else:
            value = IMPORTANCE_WORDS.get(value.lower())
    return float(value) if type(value) in (int, float) and 0 <= value <= 1 else None
