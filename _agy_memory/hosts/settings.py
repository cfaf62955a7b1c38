"""Read a host's settings file, change it in memory, and save it with all else as it was."""

from __future__ import annotations

import json
import re
import tempfile
import time
from pathlib import Path

from ..errors import AgyMemoryError, UsageError
from ..files import write_whole
from ..item import Record, Value
from ..records import decoded
from . import toml
from .transcript import unpacked


class SettingsFile:
    """Hold a file's `text`, and as `data` what a subclass parses of it. Raise AgyMemoryError if that fails."""

    SERVERS: str  # the section that holds the MCP servers

    def __init__(self, path: str) -> None:
        self.path = Path(path)
        try:
            self._bytes = self._read()
            self.text = decoded(self._bytes or b"", path)
            self.data = self._parsed()
        except (ValueError, RecursionError) as error:
            causes: dict[type, str] = {UsageError: "it is not UTF-8", RecursionError: "it is nested too deep"}
            raise self.refusal(causes.get(type(error), str(error))) from error
        except OSError as error:
            raise self.refusal(error.strerror or str(error)) from error

    def refusal(self, cause: str) -> AgyMemoryError:
        return AgyMemoryError(f"Cannot use {self.path}: {cause}. It was left as it is. Correct it and run setup again.")

    def section(self, name: str) -> Record:
        """Return a section; empty if it is missing."""
        if not isinstance(section := self.data.get(name, {}), dict):
            raise self.refusal(f"{name} is not a table of entries")
        return section

    def set_server(self, name: str, fields: Record | None) -> None:
        """Set some fields of an MCP server's entry, whose others stay. With None, remove the entry."""
        raise NotImplementedError

    def save(self) -> Path | None:
        """Save the file, and return its backup unless it is new."""
        if self._read() != self._bytes:
            raise AgyMemoryError(f"Another program changed {self.path} just now. Close it and run setup again.")
        mark = "\ufeff" if (self._bytes or b"").startswith(b"\xef\xbb\xbf") else ""
        content = (mark + self._written()).encode(errors="backslashreplace")  # a lone surrogate stays an escape
        try:
            backup = None if self._bytes is None else self._back_up(self._bytes)
            write_whole(self.path, content)
        except OSError as error:
            raise AgyMemoryError(f"Cannot write {self.path}: {error.strerror}. Check its folder.") from error
        return backup

    def _read(self) -> bytes | None:
        return self.path.read_bytes() if self.path.exists() else None

    def _back_up(self, content: bytes) -> Path:
        start = f"{self.path.name}.{time.strftime('%Y%m%d-%H%M%S')}-"
        descriptor, name = tempfile.mkstemp(".bak", start, self.path.parent)
        with open(descriptor, "wb") as file:
            file.write(content)
        return Path(name)

    def _parsed(self) -> Record:
        return {}

    def _written(self) -> str:
        return self.text


class JsonFile(SettingsFile):
    SERVERS = "mcpServers"

    def set_entry(self, section: str, name: str, value: Value) -> None:
        """Set an entry. An empty value removes it, and with the last one the section."""
        entries = self.data[section] = self.section(section) | {name: value}
        if not value:
            del entries[name]
        if not entries:
            del self.data[section]

    def set_server(self, name: str, fields: Record | None) -> None:
        self.set_entry(self.SERVERS, name, fields and self.section(self.SERVERS).get(name, {}) | fields)

    def _parsed(self) -> Record:
        try:
            data = json.loads(self.text) if self.text.strip() else {}
        except json.JSONDecodeError as error:
            is_comment = self.text.startswith(("//", "/*"), error.pos)
            problem = "has a comment, which rewriting would lose" if is_comment else f"is not JSON ({error.msg})"
            raise ValueError(f"line {error.lineno} {problem}") from error
        if not isinstance(data, dict):
            raise ValueError("it holds no JSON object")
        return data

    def _written(self) -> str:
        indent = re.search(r'\n([ \t]+)"', self.text)
        text = json.dumps(self.data, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        return text.replace("\n", "\r\n") if "\r\n" in self.text else text


class TomlFile(SettingsFile):
    SERVERS = "mcp_servers"

    def set_server(self, name: str, fields: Record | None) -> None:
        text, table = self.text, (self.SERVERS, name)
        try:
            self.text = toml.with_values(text, table, fields) if fields else toml.without_table(text, table)
            self.data = self._parsed()
        except ValueError as error:
            raise self.refusal(str(error)) from error

    def _parsed(self) -> Record:
        return toml.read(self.text)


class TextFile(SettingsFile):
    """Hold a file that we do not parse. Saved without a `text`, it is removed."""

    def save(self) -> Path | None:
        backup = super().save()
        if not self.text:
            self.path.unlink()
        return backup


_YAML_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
_YAML_LINE = re.compile(r"( *(?:- +)?)([\w.-]+:(?: +|$))?(.*)")
_YAML_ESCAPE = re.compile(r"\\\\|\\x([89A-F][0-9A-F])|\\U(000[0-9A-F]{5})")  # those that JSON lacks


def yaml_values(text: str, *keys: str) -> list[str]:
    """Return the texts below a path of keys, however deep they are nested there."""
    text = re.sub(r"(?m)^[ \t]*(?:#.*)?\n", "", text.replace("\r\n", "\n") + "\n")
    for key in keys:
        # Below a key is what is indented further, and a list, which need not be.
        indent = text[: len(text) - len(text.lstrip(" "))]
        below = re.search(rf"(?m)^{indent}[\"']?{re.escape(key)}[\"']?:(.*\n(?:{indent}[ -].*\n)*)", text)
        text = re.sub(r"\A[ \t]*(?:#.*)?\n", "", below[1]) if below else ""
    found: list[str] = []
    for entry in _yaml_entries(text):
        entry = re.sub(r"\s*\n\s*", " ", re.sub(r"\\\n *(?:\\(?= ))?", "", entry)).strip()  # long lines are folded
        if entry.startswith(("[", "{")):
            found += filter(None, re.findall(rf" #.*|({_YAML_QUOTED}|[^\s,\[\]{{}}]+)", entry))
        elif entry:
            found.append(quoted[0] if (quoted := re.match(_YAML_QUOTED, entry)) else entry.partition(" #")[0].rstrip())
    return list(map(_yaml_unquoted, found))


def _yaml_entries(text: str) -> list[str]:
    """Return what follows each key or dash, with the lines that continue it. Those may begin with a dash too."""
    entries, column = [""], 0
    for lead, key, rest in (_YAML_LINE.findall(line)[0] for line in text.split("\n")):
        if entries[-1] and len(lead) - len(lead.lstrip()) > column:
            entries[-1] += f"\n{lead}{key}{rest}"
        else:
            entries.append("" if rest.startswith("#") else rest)
            column = len(lead if key else lead.partition("-")[0])
    return entries


def _yaml_unquoted(text: str) -> str:
    if text.startswith('"'):
        return str(unpacked(_YAML_ESCAPE.sub(lambda it: chr(int(it[1] or it[2], 16)) if it.lastindex else it[0], text)))
    return text[1:-1].replace("''", "'") if text.startswith("'") else text
