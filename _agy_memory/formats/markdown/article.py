"""A Markdown document as the fields of a procedure, and its front matter: as much of YAML as notes use."""

from __future__ import annotations

import json
import re
from textwrap import dedent

from ...item import Record, Value
from ...records import IMPORTANCE_WORDS
from ..jsonl import to_line

_TITLE = re.compile(r"\s*# +(.+)")
_PERCENT = re.compile(r"(\d{1,3}) ?%")

_FENCED = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"(\w[^:]{0,200}):(?:\s(.*))?")
_LIST_MEMBER = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,]*)""")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{0,14}[1-9]|\.0)?")  # `007` and `3.10` are texts
_PLAIN = re.compile(r"[^\W\d][\w ./-]*(?<! )")
_WORDS = {"true": True, "false": False, "null": None, "~": None}


def fields_of(document: str) -> Record:
    """Title, tags and confidence become fields, and the rest of the front matter details."""
    matter, body = split_front_matter(document.replace("\r\n", "\n"))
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


def split_front_matter(text: str) -> tuple[Record, str]:
    """The fields and the rest. A text that merely opens with a rule has no fields."""
    fenced = _FENCED.match(text)
    if not fenced:
        return {}, text
    fields: dict[str, list[str]] = {}
    lines: list[str] | None = None
    for line in map(str.rstrip, fenced[1].split("\n")):
        if field := _FIELD.fullmatch(line):
            lines = fields[field[1].strip()] = [(field[2] or "").strip()]
        elif lines is not None and line[:1] in ("", " ", "\t", "-"):
            lines.append(line)
        elif line and not line.startswith("#"):
            return {}, text
    if not fields and fenced[1].strip():
        return {}, text
    values = {name: _value(first, rest) for name, (first, *rest) in fields.items()}
    return {name: value for name, value in values.items() if value not in (None, "")}, text[fenced.end() :]


def with_front_matter(fields: Record, body: str) -> str:
    lines = [f"{name}: {_spelled(value)}" for name, value in fields.items() if _PLAIN.fullmatch(name)]
    return "\n".join(["---", *lines, "---", "", body])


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


def _value(first: str, rest: list[str]) -> Value:
    block = dedent("\n".join(rest)).strip("\n")
    if first.rstrip("+-") == "|":
        return block
    if first.rstrip("+-") == ">":
        return " ".join(block.split())
    lines = list(filter(None, block.split("\n")))
    if not first and lines:
        return [_scalar(line[2:]) for line in lines] if all(line.startswith("- ") for line in lines) else block
    return _scalar(" ".join([first, *map(str.strip, lines)]))


def _scalar(text: str, *, nested: bool = False) -> Value:
    text = text.strip()
    if text.startswith(('"', "[", "{")):
        try:
            value, end = json.JSONDecoder(parse_constant=str).raw_decode(text)
            if not text[end:] or text[end:].lstrip().startswith("#"):
                return value
        except (ValueError, RecursionError):
            pass  # YAML allows more than JSON: the forms below
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1].replace("''", "'")
    if text.startswith("[") and text.endswith("]") and not text.startswith("[[") and not nested:
        return [_scalar(member, nested=True) for member in _LIST_MEMBER.findall(text[1:-1]) if member.strip()]
    text = text if text.startswith("#") else text.partition(" #")[0].rstrip()  # Obsidian's tags start with `#`
    return json.loads(text) if _NUMBER.fullmatch(text) else _WORDS.get(text.lower(), text)


def _spelled(value: Value) -> str:
    """JSON is YAML too; a plain word reads better without its quotes."""
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in (*_WORDS, "yes", "no")
    return str(value) if is_plain else to_line(value).rstrip()
