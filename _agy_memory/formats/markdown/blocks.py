"""Cuts a note into its headings, list entries, table rows and paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...records import digest
from ...text.folding import caseless
from . import labels

LONGEST_HEADING = 300  # characters; every entry below it repeats it

_HEADING = re.compile(r"(#{1,6})\s(.*)")
_BULLET = re.compile(r"(\s*)(?:[-*+•–]|\d{1,4}[.)])\s+(?:\[(.)\](?:\s+|$))?(.*)")
_RULE = re.compile(r"[-=_*|: \t]+")  # also the line below a table's head
_FENCES = ("```", "~~~")
_LOWEST_LEVEL = 7


@dataclass
class Block:
    line: int
    lines: list[str]  # the first without its bullet, the others as they stand
    level: int = 0  # of a heading
    box: str = ""  # what stands in its checkbox
    indent: int | None = None  # of a list entry
    headings: list[Block] = field(default_factory=list)  # those above it, outermost first

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    @property
    def topic(self) -> str:
        """The innermost heading above it that is neither the note's title nor names a type."""
        topics = [heading.text for heading in self.headings if heading.level > 1 and not labels.type_of(heading.text)]
        return topics[-1] if topics else ""


def blocks(text: str) -> list[Block]:
    found = [block for block in _cut(text) if block.text]
    above: list[Block] = []
    for block in found:
        if len(block.text) > LONGEST_HEADING:
            block.level = 0
        block.headings = above = [heading for heading in above if not block.level or heading.level < block.level]
        above = [*above, block] if block.level else above
    return found


def fingerprint(text: str) -> str:
    """For the key of an entry that has no name. Case, spacing and the encoding of accents do not count."""
    return digest([caseless(word) for word in text.split()])[:8]


def without_bullet(line: str) -> str:
    return bullet[3] if (bullet := _BULLET.fullmatch(line)) else line.strip()


def _cut(text: str) -> list[Block]:
    found: list[Block] = []
    last: Block | None = None  # the block that further lines may belong to
    columns: list[str] = []
    after_gap = False
    for number, line, is_code in _lines(text):
        indent = len(line) - len(line.lstrip())
        bullet = _BULLET.fullmatch(line)
        is_inner = last is not None and last.indent is not None and indent > last.indent + 1
        columns = columns if line.lstrip().startswith("|") else []
        if last and (is_code or (is_inner and not (bullet and bullet[2]))):
            last.lines.append(line)
        elif is_code:
            found.append(last := Block(number, [line]))
        elif not line or _RULE.fullmatch(line):
            if last and last.indent is None and not after_gap and len(last.lines) == 1 and set(line) in ({"="}, {"-"}):
                last.level = 1 if "=" in line else 2
            last = last if not line else None
        elif heading := _HEADING.fullmatch(line.lstrip()):
            found.append(Block(number, [heading[2].strip().removesuffix(f" {heading[1]}")], level=len(heading[1])))
            last = None
        elif not bullet and line.endswith((":", "**")) and labels.type_of(line):  # "Decisions:" above a list
            found.append(Block(number, [line], level=_LOWEST_LEVEL))
            last = None
        elif line.lstrip().startswith("|"):
            cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
            row = "; ".join(
                f"{column[:LONGEST_HEADING]}: {cell}" for column, cell in zip(columns, cells, strict=False) if cell
            )
            found.append(Block(number, [row]))
            columns, last = columns or cells, None
        elif bullet:
            found.append(last := Block(number, [bullet[3]], box=bullet[2] or "", indent=indent))
        elif last and not after_gap:
            last.lines.append(line)
        else:
            found.append(last := Block(number, [line]))
        after_gap = not line
    return found


def _lines(text: str) -> Iterator[tuple[int, str, bool]]:
    """The numbered lines outside comments, and whether each is fenced code."""
    fence, in_comment = "", False
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip().expandtabs(4)
        start = line.lstrip()[:3]
        if not fence and (in_comment or line.lstrip().startswith("<!--")):
            _, end, line = line.partition("-->")
            in_comment = not end
        is_fence = start in _FENCES and line.count(start) == 1 and fence in ("", start)
        yield number, line, bool(fence) or is_fence
        fence = ("" if fence else start) if is_fence else fence
