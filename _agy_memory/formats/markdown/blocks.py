"""Cuts a note into its headings, list entries, table rows and paragraphs, and reads what their labels say."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...records import hex_hash
from ...text.folding import caseless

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
        topics = [heading.text for heading in self.headings if heading.level > 1 and not type_of(heading.text)]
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
    return hex_hash([caseless(word) for word in text.split()])[:8]


def without_bullet(line: str) -> str:
    return bullet[3] if (bullet := _BULLET.fullmatch(line)) else line.strip()


def _by_word(words: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, spelled in words.items() for word in spelled.split()}


_TYPES = _by_word(
    {
        "todo": "todo todos open unresolved next pending tomorrow followup followups remaining offen offene",
        "task_complete": "task tasks done completed accomplished accomplishments finished aufgabe aufgaben erledigt",
        "decision": "decision decisions decided entscheidung entscheidungen entschieden",
        "error": "error errors issue issues problem problems bug bugs failures mistakes blockers fehler probleme",
        "learning": "lesson lessons learned learnt learning learnings insight insights takeaway takeaways til gelernt "
        "lektion lektionen erkenntnis erkenntnisse",
        "strategy": "strategy strategies strategie strategien",
        "milestone": "milestone milestones meilenstein meilensteine",
        "research": "research recherche",
        "action": "action actions aktionen",
        "preference": "preference preferences vorlieben präferenzen",
    }
)
_DETAILS = _by_word(
    {
        "resolution": "resolution resolved fix fixes fixed solution workaround lösung behoben",
        "context": "context situation background kontext",
        "reasoning": "reasoning reason rationale why begründung grund",
        "alternatives": "alternative alternatives options alternativen",
        "chosen": "chosen choice gewählt",
        "outcome": "outcome result status ergebnis",
        "files": "file files datei dateien",
    }
)
_FILLERS = frozenset(
    """
    and und the of for in i we what key my our user today s day heute session made taken encountered items steps log
    notes questions threads
    """.split()
)
_LABELLED = re.compile(r"[^\w\n]{0,8}(\w[\w &/-]{0,38}?)[*_]{0,2}(?: ?:[*_]{0,2}|\])(?:\s+|$)(.*)", re.DOTALL)


def type_of(label: str) -> str:
    """The type that a label such as "Lessons learned" names. One with other words, "Error handling", names none."""
    spelled = re.sub(r"(?<=to|ow)[ -](?=do|up)", "", label[:200].lower())
    words = [word for word in re.findall(r"[^\W\d_]+", spelled) if word not in _FILLERS]
    types = [_TYPES[word] for word in words if word in _TYPES]
    if not types or not all(word in _TYPES or word in _DETAILS for word in words):
        return ""
    return "todo" if "todo" in types else types[0]


def detail_of(label: str) -> str:
    """The detail that a label such as "Fix" or "Alternatives considered" names."""
    words = label.lower().split()
    return _DETAILS.get(words[0], "") if words and set(words[1:]) <= {"considered", "changed", "applied"} else ""


def split_label(text: str) -> tuple[str, str]:
    """`**Fix:** restart`, `Fix: restart` and `[fix] restart` as label and rest. Without a label, that is empty."""
    labelled = _LABELLED.fullmatch(text)
    return (labelled[1].strip("_ "), labelled[2]) if labelled else ("", text)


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
        elif not bullet and line.endswith((":", "**")) and type_of(line):  # "Decisions:" above a list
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
