"""Notes that are neither journals nor documents: a MEMORY.md, a page of learnings, a topic file, a file of JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...errors import AgyMemoryError
from ...item import NOTED, Record, Value
from ...records import MAX_NESTING
from . import article
from .blocks import LONGEST_HEADING, blocks, detail_of, fingerprint, split_label, type_of
from .pages import file_name

_SHAPES: dict[str, Record] = {  # by the type that a heading or a file's name gives
    "learning": {"kind": "learning"},
    "strategy": {"kind": "learning", "category": "strategy"},
    "decision": {"kind": "decision", "status": ""},
    "preference": {"kind": "fact", "category": "preference"},
}
_TOPIC_TYPES: dict[str, Record] = {  # by the `type` in the front matter of Claude Code's topic files
    "user": {"kind": "fact", "category": "profile"},
    "feedback": {"kind": "learning"},
    "project": {"kind": "fact", "category": "project"},
    "reference": {"kind": "fact", "category": "reference"},
}
_NESTED_TYPE = re.compile(r"""(?m)(?:^|[{,] ?)type: *["']?(\w+)""")  # below `metadata:`
_POINTER = re.compile(r"\[\[|\[[^\]]*\]\([^):]*\.md[#)]")  # an entry of an index
_TEXT_NAMES = ("text", "lesson", "insight", "strategy", "preference", "fact", "content", "description", "value")
_BOOKKEEPING = ("version", "$schema", "created", "created_at", "updated", "updated_at", "last_updated", "lastupdated")


def statements(text: str, name: str) -> Iterator[tuple[int, Record]]:
    """Each list entry or paragraph as an item. Its headings, or else the file's `name`, say of what kind."""
    taken = set()
    for block in blocks(text):
        if block.level or _POINTER.match(block.text):
            continue
        titles = [name.rpartition("/")[2], *(heading.text for heading in block.headings)]
        label, value = split_label(block.text)
        stem = _key(name, block.topic)
        key = f"{stem}.{file_name(label)}"  # with a label, a changed value replaces the old one
        if not (label and value) or key in taken:
            key = f"{stem}.{fingerprint(block.text)}"
        taken.add(key)
        fields = {"id": key, "text": block.text, "title": block.topic}
        fields["keywords"] = ", ".join(
            it.text for it in block.headings if it.text != block.topic and not type_of(it.text)
        )
        yield block.line, _shape(titles, name) | fields


def learnings(text: str, name: str) -> Iterator[tuple[int, Record]]:
    """One learning a section, or one an entry of a plain list, or else the whole note as one."""
    fields = article.fields_of(text)
    found = blocks(fields["text"])
    sections = [block for block in found if block.level == 2]
    is_list = all(block.level or block.indent is not None for block in found) and not fields.get("details")
    are_parts = any(detail_of(section.text) for section in sections)  # "Context", "Fix": parts of one lesson
    is_labelled = any(detail_of(split_label(block.text)[0]) for block in found)
    if is_list and not are_parts and not is_labelled:
        yield from ((line, each | {"kind": "learning", "status": None}) for line, each in statements(text, name))
    elif len(sections) > 1 and not are_parts:
        lines = fields["text"].split("\n")
        starts = [0, *(section.line for section in sections)]
        ends = [*(section.line - 1 for section in sections), len(lines)]
        taken = set()
        for title, start, end in zip(["", *(section.text for section in sections)], starts, ends, strict=True):
            body = "\n".join(lines[start:end]).strip()
            key = _key(name, title)
            if key in taken:
                key += f".{fingerprint(body)}"
            taken.add(key)
            if any(not block.level for block in blocks(body)):
                yield start, fields | {"kind": "learning", "id": key, "title": title, "text": body, "source": NOTED}
    elif found:
        yield 1, fields | {"kind": "learning", "id": _key(name), "source": NOTED}


def topic(text: str, name: str) -> Iterator[tuple[int, Record]]:
    """A whole note as one item: an article under its path, unless its front matter gives it a type."""
    fields: Record = article.fields_of(text) | {"source": NOTED}
    details: Record = fields.get("details", {})
    nested = details.get("metadata")
    given = nested.get("type") if isinstance(nested, dict) else next(iter(_NESTED_TYPE.findall(str(nested))), None)
    shape = _TOPIC_TYPES.get(str(details.get("type") or given))
    if fields["text"] and shape:
        yield 1, {"title": details.get("name")} | fields | shape | {"id": _key(name)}
    elif fields["text"]:
        yield 1, fields | {"kind": "procedure", "id": name, "category": article.category_of(name)}


def from_json(value: Value, name: str, path: tuple[str, ...] = ()) -> Iterator[Record]:
    """Each value of a file such as `core/preferences.json` as an item, under the key of its place."""
    if len(path) > MAX_NESTING:
        raise AgyMemoryError(f"it is nested more than {MAX_NESTING} deep. Flatten it.")
    names = [part[:LONGEST_HEADING] for part in path if part]
    shape = _shape([name.rpartition("/")[2], *names], name) | {"id": _key(name, *names)}
    subject = " ".join(part.replace("_", " ") for part in names if not type_of(part))
    is_member = path[-1:] == ("",)
    if isinstance(value, dict) and is_member:
        told = next((each for each in _TEXT_NAMES if isinstance(value.get(each), str) and value[each].strip()), None)
        text = value[told] if told else "; ".join(f"{each}: {inner}" for each, inner in value.items())
        details = {each: inner for each, inner in value.items() if each != told} if told else None
        if text:
            key = f"{shape['id']}.{fingerprint(str(value.get('id', text)))}"
            yield shape | {"id": key, "text": text, "title": subject, "details": details}
    elif isinstance(value, dict):
        for each, inner in value.items():
            if path or each.lower() not in _BOOKKEEPING:
                yield from from_json(inner, name, (*path, each))
    elif isinstance(value, list) and (not subject or any(isinstance(member, (dict, list)) for member in value)):
        yield from (record for member in value for record in from_json(member, name, (*path, "")))
    elif text := ", ".join(_spelled(each) for each in (value if isinstance(value, list) else [value])).strip():
        key = f"{shape['id']}.{fingerprint(text)}" if is_member else shape["id"]
        yield shape | {"id": key, "text": f"{subject}: {text}" if subject else text}


def _spelled(value: Value) -> str:
    return "" if value is None else ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _shape(titles: list[str], name: str) -> Record:
    """The kind and category that the innermost telling title gives."""
    folder, _, stem = name.rpartition("/")
    told = (_SHAPES.get(type_of(title)) for title in reversed(titles))
    plain = {"kind": "fact", "category": file_name(stem) if folder else "general"}
    return next(filter(None, told), plain) | {"source": NOTED}


def _key(name: str, *parts: str) -> str:
    return ".".join(file_name(part) for part in (*name.split("/"), *parts) if part)
