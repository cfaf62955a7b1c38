"""A host's settings file: read, changed in memory, and saved with all else as it was."""

from __future__ import annotations

import json
import re
import tempfile
import time
from pathlib import Path

from ..errors import AgyMemoryError
from ..files import write_whole
from ..item import Record, Value
from . import toml


class SettingsFile:
    """`data` is the content. Raises AgyMemoryError if the file cannot be understood."""

    SERVERS: str  # the section that holds the MCP servers

    def __init__(self, path: str) -> None:
        self.path = Path(path)
        try:
            self._bytes = self._read()
            self._text = (self._bytes or b"").decode("utf-8-sig")
            self.data = self._parsed()
        except (ValueError, RecursionError) as error:
            causes: dict[type, str] = {UnicodeDecodeError: "it is not UTF-8", RecursionError: "it is nested too deep"}
            raise self.refusal(causes.get(type(error), str(error))) from error
        except OSError as error:
            raise self.refusal(error.strerror or str(error)) from error

    def refusal(self, cause: str) -> AgyMemoryError:
        return AgyMemoryError(f"Cannot use {self.path}: {cause}. It was left as it is. Correct it and run setup again.")

    def section(self, name: str) -> Record:
        """Empty if it is missing."""
        if not isinstance(section := self.data.get(name, {}), dict):
            raise self.refusal(f"{name} is not a table of entries")
        return section

    def set_server(self, name: str, fields: Record) -> None:
        """Its other fields stay."""
        raise NotImplementedError

    def remove_server(self, name: str) -> None:
        raise NotImplementedError

    def save(self) -> Path | None:
        """Returns the backup, unless the file is new."""
        if self._read() != self._bytes:
            raise AgyMemoryError(f"Another program changed {self.path} just now. Close it and run setup again.")
        mark = "\ufeff" if (self._bytes or b"").startswith(b"\xef\xbb\xbf") else ""
        content = (mark + self._written()).encode(errors="backslashreplace")  # a lone surrogate stays an escape
        try:
            backup = None if self._bytes is None else self._back_up(self._bytes)
            write_whole(self.path, content)
        except OSError as error:
            raise AgyMemoryError(
                f"Cannot write {self.path}: {error.strerror}. Check its folder, and run setup again."
            ) from error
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
        raise NotImplementedError

    def _written(self) -> str:
        raise NotImplementedError


class JsonFile(SettingsFile):
    SERVERS = "mcpServers"

    def set_entry(self, section: str, name: str, value: Value) -> None:
        """An empty value removes the entry, and with the last one the section."""
        entries = self.data[section] = self.section(section) | {name: value}
        if not value:
            del entries[name]
        if not entries:
            del self.data[section]

    def set_server(self, name: str, fields: Record) -> None:
        self.set_entry(self.SERVERS, name, self.section(self.SERVERS).get(name, {}) | fields)

    def remove_server(self, name: str) -> None:
        self.set_entry(self.SERVERS, name, None)

    def _parsed(self) -> Record:
        try:
            data = json.loads(self._text) if self._text.strip() else {}
        except json.JSONDecodeError as error:
            is_comment = self._text.startswith(("//", "/*"), error.pos)
            problem = "has a comment, which rewriting would lose" if is_comment else f"is not JSON ({error.msg})"
            raise ValueError(f"line {error.lineno} {problem}") from error
        if not isinstance(data, dict):
            raise ValueError("it holds no JSON object")
        return data

    def _written(self) -> str:
        indent = re.search(r'\n([ \t]+)"', self._text)
        text = json.dumps(self.data, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        return text.replace("\n", "\r\n") if "\r\n" in self._text else text


class TomlFile(SettingsFile):
    SERVERS = "mcp_servers"

    def set_server(self, name: str, fields: Record) -> None:
        self._edit(name, fields)

    def remove_server(self, name: str) -> None:
        self._edit(name, None)

    def _edit(self, name: str, fields: Record | None) -> None:
        table = (self.SERVERS, name)
        try:
            self._text = toml.with_values(self._text, table, fields) if fields else toml.without(self._text, table)
            self.data = self._parsed()
        except ValueError as error:
            raise self.refusal(str(error)) from error

    def _parsed(self) -> Record:
        return toml.read(self._text)

    def _written(self) -> str:
        return self._text


class TextFile(SettingsFile):
    """One that we do not parse. Saved without a `text`, it is removed."""

    def save(self) -> Path | None:
        backup = super().save()
        if not self.text:
            self.path.unlink()
        return backup

    def _parsed(self) -> Record:
        self.text = self._text
        return {}

    def _written(self) -> str:
        return self.text
