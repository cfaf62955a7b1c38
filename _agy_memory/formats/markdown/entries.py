"""Write one item as Markdown that a person can read and edit, and read it back without loss.

What is visible is the truth. A comment after it holds whatever reading that would not give back exactly, and a checksum
by which an edit is known.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ... import clock
from ...errors import AgyMemoryError
from ...item import Origin, Record, Source
from ...records import hex_hash
from ...store.links import MENTIONS
from ...text import display
from ..jsonl import to_line
from . import syntax

DETAIL = "details."  # here a record is flat, and its details have this prefix
_LABELS = {"Title": "title", "Status": "status", "Project": "project", "Tags": "keywords"} | {
    name.capitalize(): DETAIL + name
    for name in "period entities stance context alternatives reasoning lesson resolution files".split()
}
_LISTS = (f"{DETAIL}alternatives", f"{DETAIL}files")
LINKS, EARLIER = "Links", "Earlier"  # these are only shown: the comment has them
ONLY_SHOWN = "<!-- agy-memory: told from a conversation; an import passes over this section -->"

_COMMENT = re.compile(r"<!-- agy-memory (\w{8}) (.*) --> *")
_FIELD = re.compile(rf"[-*] \*\*({'|'.join([*_LABELS, LINKS, EARLIER])}):\*\*(.*)")
_STRUCTURE = r"(?= {0,3}(?:#{1,6}(?:\s|$)|[-*] \*\*\w+:\*\*|[-=]+$))"  # lines that would pass for ours
_TAG = re.compile(r"<(?=[A-Za-z/!?])")

_LINK = re.compile(r"\](?=[(:])(?!.\s*(?:https?://|mailto:|[\w./#-]+(?:\)|$)))", re.MULTILINE)
_CODE_BLOCK = re.compile(r"(?m)(^```[\w+-]*\n(?:(?!.*```).*\n)*```$)")


@dataclass(frozen=True)
class Form:
    """Pair the way in which a flat record is shown with the way in which that is read."""

    show: Callable[[Record], str]
    read: Callable[[str], Record]


def written(record: Record, form: Form, remarks: Iterable[tuple[str, str]] = ()) -> str:
    """Return a record, which may have `links`, as Markdown. `remarks` are labelled lines that are not read back."""
    flat = {name: value for name, value in record.items() if name != "details"}
    flat |= {DETAIL + name: value for name, value in record.get("details", {}).items()}
    shown = form.show(flat).replace("\ufeff", "")  # reading drops it as a byte order mark
    seen = form.read(shown)
    unseen = {name: flat.get(name, "") for name in flat | seen if repr(flat.get(name, "")) != repr(seen.get(name, ""))}
    if lines := [f"- **{label}:** {text}" for label, text in remarks if text]:
        shown += "\n" * (1 if _FIELD.fullmatch(shown.rpartition("\n")[2]) else 2) + "\n".join(lines)
    packed = to_line(unseen).rstrip().replace("<", "\\u003c").replace(">", "\\u003e")
    return f"{shown}\n\n<!-- agy-memory {_checksum(seen)} {packed} -->\n"


def sections(text: str, edited_at: float) -> tuple[list[tuple[int, Record]], str]:
    """Return the items of a page with their line numbers, and the page with their lines left blank."""
    lines, found, start = text.split("\n"), [], 0
    for at, line in enumerate(lines):
        if line.startswith("## ") or (line.startswith("# ") and not start):
            start = at + 1
        elif (comment := _COMMENT.fullmatch(line)) or line.rstrip() == ONLY_SHOWN:
            if comment:
                found.append((at + 1, _record("\n".join(lines[start:at]), comment, SECTION, edited_at, at + 1)))
            first = max(start - 1, 0)
            lines[first : at + 1], start = [""] * (at + 1 - first), at + 1
    return [(line, record) for line, record in found if "text" in record], "\n".join(lines)


def document(text: str, edited_at: float) -> Record | None:
    """Return the procedure that a file holds, if we wrote it."""
    lines = text.split("\n")
    for at in reversed(range(len(lines))):
        if comment := _COMMENT.fullmatch(lines[at]):
            return _record("\n".join(lines[:at] + lines[at + 1 :]), comment, DOCUMENT, edited_at, at + 1)
    return None


def with_links(record: Record) -> Iterator[Record]:
    """Yield the item, then the links that start at it."""
    links = record.pop("links", [])
    yield record
    start = {"kind": "link", "source": record.get("id"), "source_project": record.get("project", "")}
    yield from (start | link for link in links)


def as_words(text: str) -> str:
    """Return one line in which no tag or image is live."""
    return _defused(display.one_line(text))


def _record(shown: str, comment: re.Match[str], form: Form, edited_at: float, line: int) -> Record:
    seen = form.read(shown)
    try:
        flat = seen | json.loads(comment[2])
        flat["links"] = [dict(link) for link in flat.get("links", ())]
        if _checksum(seen) != comment[1]:
            unedited = form.read(form.show({"text": ""} | flat))
            flat |= {name: seen.get(name, "") for name in seen | unedited if seen.get(name) != unedited.get(name)}
            flat["updated_at"] = max(edited_at, clock.parse(flat["updated_at"]) + 1)
            flat["links"] = [link for link in flat["links"] if link.get("relation") != MENTIONS]
            flat["source"] = "" if flat.get("source") == Source.LINK else flat.get("source", "")
            flat["origin"] = Origin.USER  # who has edited it
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise AgyMemoryError(f"line {line}: the comment is damaged. Remove that line, or export again.") from error
    flat = {name: value for name, value in flat.items() if value != ""}
    details = {name.removeprefix(DETAIL): flat.pop(name) for name in list(flat) if name.startswith(DETAIL)}
    return flat | {"details": details} if details else flat


def _checksum(seen: Record) -> str:
    return hex_hash(sorted(seen.items()))[:8]


def _show_section(flat: Record) -> str:
    text = re.sub(f"(?m)^{_STRUCTURE}", r"\\", _defused(display.printable(flat["text"]).strip()))
    for fence in ("```", "~~~"):
        if text.count(fence) % 2:  # left open, it would swallow the rest of the page
            text = text.replace(fence, "\\" + fence)
    values = ((label, flat[name]) for label, name in _LABELS.items() if flat.get(name))
    fields = [
        f"- **{label}:** {as_words('; '.join(map(str, value)) if isinstance(value, list) else str(value))}"
        for label, value in values
    ]
    return "\n".join([text, "", *fields]) if fields else text


def _read_section(shown: str) -> Record:
    flat: Record = {}
    text = []
    for line in shown.split("\n"):
        if not (field := _FIELD.fullmatch(line)):
            text.append(line)
        elif (name := _LABELS.get(field[1])) and (value := _restored(field[2].strip())):
            flat[name] = value.split("; ") if name in _LISTS else value
    return flat | {"text": _restored(re.sub(rf"(?m)^\\{_STRUCTURE}", "", "\n".join(text).strip()))}


def _defused(text: str) -> str:
    """Return a text in which no tag or image is live, and no link but one to a page or a file."""
    return _LINK.sub(r"]\\", _TAG.sub("&lt;", text).replace("![", "!\\["))


def _defused_outside_code(text: str) -> str:
    """Defuse all but plain blocks of code. If a renderer might see the blocks otherwise, none is spared."""
    parts = _CODE_BLOCK.split(text)
    if any("```" in prose or "~~~" in prose for prose in parts[::2]):
        return _defused(text)
    return "".join(part if at % 2 else _defused(part) for at, part in enumerate(parts))


def _restored(text: str) -> str:
    return text.replace("&lt;", "<").replace("!\\[", "![").replace("]\\(", "](").replace("]\\:", "]:")


def _show_document(flat: Record) -> str:
    tags = [tag.strip() for tag in flat.get("keywords", "").split(",") if tag.strip()]
    matter = {"title": flat.get("title") or None, "tags": tags or None, "confidence": flat.get("confidence")}
    details = {name.removeprefix(DETAIL): value for name, value in flat.items() if name.startswith(DETAIL)}
    matter |= {name: value for name, value in details.items() if name.lower().strip() not in matter}
    shown = {name: value for name, value in matter.items() if value is not None}
    return _defused_outside_code(syntax.with_front_matter(shown, display.printable(flat["text"])))


def _read_document(shown: str) -> Record:
    fields = syntax.fields_of(_restored(shown))
    details = fields.pop("details", {})
    return fields | {DETAIL + name: value for name, value in details.items()}


SECTION = Form(_show_section, _read_section)  # below a heading, on a page with others
DOCUMENT = Form(_show_document, _read_document)  # a file of its own, with front matter
