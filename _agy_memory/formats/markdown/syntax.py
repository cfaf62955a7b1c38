"""Parse the Markdown that notes use: headings, list entries, table rows and paragraphs, labels, and front matter."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import dedent

from ...errors import UsageError
from ...item import Record, Value
from ...records import as_fraction, hex_hash
from ...text.words import caseless
from ..jsonl import to_line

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
        """Return the innermost heading above it that is neither the note's title nor names a type."""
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
    """Return a hash for the key of an unnamed entry. Case, spacing and the encoding of accents do not count."""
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
_DETAIL_WORDS = _by_word(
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
    """Return the type that a label such as "Lessons learned" names. "Error handling" has other words, and none."""
    spelled = re.sub(r"(?<=to|ow)[ -](?=do|up)", "", label[:200].lower())
    words = [word for word in re.findall(r"[^\W\d_]+", spelled) if word not in _FILLERS]
    types = [_TYPES[word] for word in words if word in _TYPES]
    if not types or not all(word in _TYPES or word in _DETAIL_WORDS for word in words):
        return ""
    return "todo" if "todo" in types else types[0]


def detail_of(label: str) -> str:
    """Return the detail that a label such as "Fix" or "Alternatives considered" names."""
    words = label.lower().split()
    return _DETAIL_WORDS.get(words[0], "") if words and set(words[1:]) <= {"considered", "changed", "applied"} else ""


def split_label(text: str) -> tuple[str, str]:
    """Split `**Fix:** restart`, `Fix: restart` or `[fix] restart` into label and rest. The label may be empty."""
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
            pairs = zip(columns, cells, strict=False)
            row = "; ".join(f"{column[:LONGEST_HEADING]}: {cell}" for column, cell in pairs if cell)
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
    """Yield the numbered lines outside comments, and whether each is fenced code."""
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


_TITLE = re.compile(r"\s*# +(.+)")

_FENCED = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"(\w[^:]{0,200}):(?:\s(.*))?")
_LIST_MEMBER = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,]*)""")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{0,14}[1-9]|\.0)?")  # `007` and `3.10` are texts
_PLAIN = re.compile(r"[^\W\d][\w ./-]*(?<! )")
_YAML_WORDS = {"true": True, "false": False, "null": None, "~": None}


def fields_of(document: str) -> Record:
    """Return a document's fields. Title, tags and confidence are fields, and the other front matter is details."""
    matter, body = split_front_matter(document.replace("\r\n", "\n"))
    spelled = {name.lower(): name for name in matter}
    title, tags, confidence = (matter.get(spelled.get(name, "")) for name in ("title", "tags", "confidence"))
    heading = _TITLE.match(body)
    fields: Record = {
        "title": str(title) if isinstance(title, (str, int, float)) else None,
        "keywords": _keywords(tags),
        "confidence": _confidence(confidence),
    }
    for name, ours in (("title", "title"), ("tags", "keywords"), ("confidence", "confidence")):
        if fields[ours] is not None:  # what is not understood stays among the details
            del matter[spelled[name]]
    fields["title"] = fields["title"] or (heading[1].strip() if heading else None)
    fields |= {"text": body.strip("\n").rstrip(), "details": matter or None}
    return {name: value for name, value in fields.items() if value is not None}


def category_of(key: str) -> str:
    """Return a key's folder: `deployment` for `deployment/docker-compose`."""
    return key.rpartition("/")[0] or "general"


def split_front_matter(text: str) -> tuple[Record, str]:
    """Return the fields and the rest. A text that merely opens with a rule has no fields."""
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


def body_of(text: str) -> str:
    """Return a note without its front matter, but with each line in its place."""
    body = split_front_matter(text)[1]
    return "\n" * (text.count("\n") - body.count("\n")) + body


def with_front_matter(fields: Record, body: str) -> str:
    lines = [f"{name}: {_as_yaml(value)}" for name, value in fields.items() if _PLAIN.fullmatch(name)]
    return "\n".join(["---", *lines, "---", "", body])


def _keywords(tags: Value) -> str | None:
    if isinstance(tags, str):
        tags = tags.replace(" #", ",").split(",")
    return ", ".join(filter(None, (str(tag).strip().lstrip("#") for tag in tags))) if isinstance(tags, list) else None


def _confidence(value: Value) -> float | None:
    try:
        return as_fraction(value)
    except UsageError:
        return None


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
    return json.loads(text) if _NUMBER.fullmatch(text) else _YAML_WORDS.get(text.lower(), text)


def _as_yaml(value: Value) -> str:
    """Return a value as JSON, which is YAML too. A plain word reads better without its quotes."""
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in (*_YAML_WORDS, "yes", "no")
    return str(value) if is_plain else to_line(value).rstrip()
