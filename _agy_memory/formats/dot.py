"""The links and their ends in Graphviz's DOT language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..item import Key, Record
from ..text import inert

LONGEST_LABEL = 120  # bytes


def to_lines(records: Iterable[Record]) -> Iterator[str]:
    """A graph of exported records, in which items come before links. An item without links is left out."""
    entities: set[Key] = set()
    names: dict[Key, str] = {}
    yield "digraph memory {\n"
    yield "  graph [rankdir=LR, overlap=false];\n"
    yield '  node [shape=box, style=rounded, fontname="Helvetica"];\n'
    yield '  edge [fontname="Helvetica", fontsize=10];\n'
    for record in records:
        if record["kind"] == "entity":
            entities.add((record["id"], record.get("project", "")))
        elif record["kind"] == "link":
            source, target = ((record[end], record.get(f"{end}_project", "")) for end in ("source", "target"))
            for key in (source, target):
                if key not in names:
                    names[key] = f"n{len(names) + 1}"
                    shape = ", shape=ellipse" if key in entities else ""
                    yield f"  {names[key]} [label={_label(*key)}{shape}];\n"
            yield f"  {names[source]} -> {names[target]} [label={_label(record['relation'])}];\n"
    yield "}\n"


def _label(*lines: str) -> str:
    """Graphviz reads backslash escapes and HTML entities even in a quoted string."""
    shown = (inert.cut(inert.one_line(line), LONGEST_LABEL) for line in lines if line)
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in shown)
    return '"' + "\\n".join(escaped) + '"'
