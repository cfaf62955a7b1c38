"""Read TOML, and change one table of it while every other byte stays.

Python 3.10 has no tomllib, and no version can write TOML. Strings, arrays and tables are read as such; numbers, dates
and booleans stay the text that spells them. Every failure is a ValueError that names the line.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..item import Record, Value
from ..records import to_json

Key = tuple[str, ...]
LONGEST_KEY = 100  # parts; every line below a header costs as much as its key

_SPACE = re.compile(r"[ \t]*")
_GAP = re.compile(r"(?:\s|#[^\n]*)*")
_LINE_END = re.compile(r"[ \t]*(?:#[^\n]*)?(?:\r?\n|\Z)")
_BARE_KEY = re.compile(r"[\w-]+")
_STRING = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*"{3,5}' r"|'''(?:[^']|'(?!''))*'{3,5}" r'|"(?:[^"\\\n]|\\.)*"' r"|'[^'\n]*'", re.DOTALL
)
_SCALAR = re.compile(r"true|false|[+-]?(?:inf|nan|\d[\w.:+-]*(?: \d\d:[\w.:+-]+)?)")
_ESCAPE = re.compile(r"\\(?:(?P<code>x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|\s+|(?P<letter>.))")
_ESCAPED = dict(zip('btnfre"\\', '\b\t\n\f\r\x1b"\\', strict=True))


@dataclass
class _Statement:
    """Hold a table's header, or a key with its value. It fills the whole lines from `start` to `end`."""

    table: Key
    key: Key  # from the root; a header's is its table
    start: int
    end: int = 0
    value: Value = None  # None in a header
    value_span: tuple[int, int] = (0, 0)
    repeats: bool = False  # the header of an array of tables

    def is_in(self, table: Key) -> bool:
        return self.key[: len(table)] == table


def read(text: str) -> Record:
    root: Record = {}
    headers: Record = {}
    for statement in _Reader(text).statements():
        if not _place(root, statement) or (statement.value is None and not _note_header(headers, statement)):
            raise ValueError(f"line {_line(text, statement.start)} sets {'.'.join(statement.key)} a second time")
    return root


def with_values(text: str, table: Key, values: Record) -> str:
    """Set texts, or lists or tables of texts, in a table. One that is missing is added at the end."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _members(text, table):
        text = _ended(text, newline) + (newline if text else "") + f"[{_spelled(table)}]{newline}"
    for name, value in values.items():
        members, spelled = _members(text, table), _spelled_value(value)
        if old := next((member for member in members if member.key == (*table, name)), None):
            text = text[: old.value_span[0]] + spelled + text[old.value_span[1] :]
        elif beside := [member for member in members if len(member.table) <= len(table)]:
            line = f"{_spelled((*table, name)[len(beside[-1].table) :])} = {spelled}{newline}"
            text = _ended(text[: beside[-1].end], newline) + line + text[beside[-1].end :]
        else:  # so far there are only tables below it
            text = newline.join([_ended(text, newline), f"[{_spelled(table)}]", f"{_spelled((name,))} = {spelled}", ""])
    return text


def without_table(text: str, table: Key) -> str:
    """Remove a table. Lines that hold only a comment stay."""
    kept, at = [], 0
    for member in _members(text, table, inline=table):
        before, at = text[at : member.start], member.end
        if member.value is None and before and text.endswith(("\n\n", "\n\r\n"), 0, member.start):
            before = before.removesuffix("\n").removesuffix("\r")
        kept.append(before)
    return "".join(kept) + text[at:]


def _members(text: str, table: Key, inline: Key = ()) -> list[_Statement]:
    """Return the statements that make up a table. Only the table `inline` may be written in braces."""
    statements = _Reader(text).statements()
    for statement in statements:
        if statement.value is not None and statement.key == table[: len(statement.key)] and statement.key != inline:
            where = f"line {_line(text, statement.start)} has {'.'.join(statement.key)}"
            raise ValueError(f"{where} in braces, and setup can only change it under a [header]")
    return [statement for statement in statements if statement.is_in(table)]


def _place(table: Value, statement: _Statement) -> bool:
    """Put a statement into the tree, and tell whether its key was free."""
    *parents, name = statement.key
    for parent in parents:
        table = table.setdefault(parent, {})
        table = table[-1] if isinstance(table, list) and table else table
        if not isinstance(table, dict):
            return False
    if statement.value is not None:
        is_free = name not in table
        table[name] = statement.value
        return is_free
    held = table.setdefault(name, [] if statement.repeats else {})
    if statement.repeats and isinstance(held, list):
        held.append({})
    return isinstance(held, list if statement.repeats else dict)


def _note_header(tree: Value, header: _Statement) -> bool:
    """Note a header, and tell whether it is new. Each element of an array of tables may repeat the headers."""
    for part in header.key:
        tree = tree.setdefault(part, {})
    if header.repeats:
        tree.clear()
    return tree.setdefault(None, header) is header


def _spelled(key: Key) -> str:
    return ".".join(part if re.fullmatch("[A-Za-z0-9_-]+", part) else to_json(part) for part in key)


def _spelled_value(value: Value) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_spelled((name,))} = {_spelled_value(inner)}' for name, inner in value.items())} }}"
    return to_json(value)


def _ended(text: str, newline: str) -> str:
    return text if not text or text.endswith("\n") else text + newline


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def statements(self) -> list[_Statement]:
        found: list[_Statement] = []
        self._take(_GAP)
        while self.at < len(self.text):
            start = self.text.rfind("\n", 0, self.at) + 1
            if self._has("["):
                repeats, key = self._has("["), self._key()
                self._expect("]]" if repeats else "]")
                statement = _Statement(key, key, start, repeats=repeats)
            else:
                statement = self._pair(found[-1].table if found else (), start)
            self._take(_LINE_END)
            statement.end = self.at
            found.append(statement)
            self._take(_GAP)
        return found

    def _pair(self, table: Key, start: int) -> _Statement:
        key = self._key()
        self._expect("=")
        self._take(_SPACE)
        value_start, value = self.at, self._value()
        return _Statement(table, table + key, start, value=value, value_span=(value_start, self.at))

    def _key(self) -> Key:
        parts: list[str] = []
        while not parts or self._has("."):
            self._take(_SPACE)
            parts.append(self._string() if self.text.startswith(('"', "'"), self.at) else self._take(_BARE_KEY))
            self._take(_SPACE)
        if len(parts) > LONGEST_KEY:
            raise ValueError(f"line {_line(self.text, self.at)} has a key of more than {LONGEST_KEY} parts")
        return tuple(parts)

    def _value(self) -> Value:
        if self._has("["):
            array: list[Value] = []
            while self._goes_on("]", is_first=not array):
                array.append(self._value())
            return array
        if self._has("{"):
            table: Record = {}
            while self._goes_on("}", is_first=not table):
                if not _place(table, self._pair((), self.at)):
                    raise self._error()
            return table
        return self._string() if self.text.startswith(('"', "'"), self.at) else self._take(_SCALAR)

    def _goes_on(self, closer: str, *, is_first: bool) -> bool:
        """Move to the next member of an array or table, or past its end."""
        self._take(_GAP)
        is_apart = is_first or self._has(",")
        self._take(_GAP)
        if self._has(closer):
            return False
        if not is_apart:
            raise self._error()
        return True

    def _string(self) -> str:
        quoted = self._take(_STRING)
        is_long = quoted.startswith(3 * quoted[0])
        inner = quoted[3:-3].replace("\r\n", "\n").removeprefix("\n") if is_long else quoted[1:-1]
        return inner if quoted[0] == "'" else _ESCAPE.sub(self._unescaped, inner)

    def _unescaped(self, escape: re.Match[str]) -> str:
        if escape["code"] and (code := int(escape["code"][1:], 16)) <= 0x10FFFF:
            return chr(code)
        if escape["letter"] in _ESCAPED or "\n" in escape[0]:
            return _ESCAPED.get(escape["letter"], "")
        raise self._error()

    def _has(self, mark: str) -> bool:
        found = self.text.startswith(mark, self.at)
        if found:
            self.at += len(mark)
        return found

    def _expect(self, mark: str) -> None:
        if not self._has(mark):
            raise self._error()

    def _take(self, pattern: re.Pattern[str]) -> str:
        if not (match := pattern.match(self.text, self.at)):
            raise self._error()
        self.at = match.end()
        return match[0]

    def _error(self) -> ValueError:
        return ValueError(f"line {_line(self.text, self.at)} is not TOML")
