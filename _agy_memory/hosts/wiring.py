"""Puts the MCP server and the hooks into a host's settings, takes them out, and checks them."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from ..errors import AgyMemoryError
from ..item import Record, Value
from . import entries, every_host, yaml
from .files import JsonFile, SettingsFile, TextFile, TomlFile
from .host import BEFORE_TOOL, END, SUBAGENT, Host
from .transcript import decoded


class Wiring:
    """One host's settings. All files are read and changed in memory first, so a bad one stops before any is written."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.changes: dict[SettingsFile, list[str]] = {}
        self.by_hand = ""  # what the user must do to the settings
        self._hook_file = JsonFile(host.path(host.hook_file))
        self._mcp_file = self._hook_file if host.mcp_file == host.hook_file else _opened(host.mcp_path)
        self._server_files = [self._mcp_file]
        former = host.path(host.former_mcp_file)
        if os.path.isfile(former) and os.path.realpath(former) != os.path.realpath(host.mcp_path):
            self._server_files.append(_opened(former))

    def connect(self, database: str, llm: str) -> tuple[str, str]:
        """What is empty keeps the value that our earlier entries gave it. Returns both as they now are."""
        servers = [entry for file in self._server_files for entry in _servers(file).values()]
        database = database or next(filter(None, map(entries.database_of, servers)), "")
        llm = llm or self.flag("--llm")
        self._set_server(self.host.server_fields | entries.server(database))
        commands = _commands(self.host, database, llm)
        self._set_hooks({event: self.host.hook_entry(event, command) for event, command in commands.items()})
        if self._hook_file in self.changes:
            self._hook_file.data = self.host.hook_file_fields | self._hook_file.data
        return database, llm

    def disconnect(self) -> None:
        self._remove_servers()
        self._set_hooks({})

    def flag(self, name: str) -> str:
        return next(filter(None, (entries.flag_in(handler, name) for handler in self._handlers())), "")

    def _hooks(self) -> dict[str, list[Value]]:
        """Our handlers, by event."""
        found = {event: _our_handlers(listed) for event, listed in self._events().items() if isinstance(listed, list)}
        return {event: handlers for event, handlers in found.items() if handlers}

    def legacy_hooks(self) -> list[str]:
        names = entries.legacy_hooks(self._hook_file.data)
        return [f"{self._hook_file.path} still has the legacy hook {name}. Remove it there." for name in names]

    def problems(self) -> list[str]:
        """Empty for a host that is not set up at all."""
        hooks, servers = self._hooks(), _servers(self._mcp_file)
        if not hooks and not servers:
            return []
        commands = [entries.words_of(entry) for entry in (*servers.values(), *self._handlers())]
        gone = {path for words in commands for path in entries.missing_files(words)}
        causes = [f"{path} is gone" for path in sorted(gone)]
        if any(word.endswith("agy_memory_mcp.py") for words in commands for word in words):
            causes.append("it starts the legacy MCP server")
        if not servers:
            causes.append("the MCP server is missing")
        # An earlier `setup` wrote none of these, and all else works without them.
        needed = [event for event, action in self.host.events.items() if action not in (BEFORE_TOOL, SUBAGENT, END)]
        if hooks and (missing := [event for event in needed if event not in hooks]):
            causes.append(f"there is no hook for {', '.join(missing)}")
        found = [f"{self.host.title}: {cause}. Run `agy-memory setup {self.host.name}`." for cause in causes]
        if hooks and self.host.approvals and not self._is_approved():
            found.append(self.host.advice)
        return found + self.legacy_hooks()

    def _is_approved(self) -> bool:
        """Only whether there is an approval for our file: what it is a hash of, the host does not say."""
        approvals: Value = self._mcp_file.data
        for name in self.host.approvals:
            approvals = approvals.get(name, {}) if isinstance(approvals, dict) else {}
        return any(str(key).rsplit(":", 3)[0].endswith(f"/{self.host.hook_file}") for key in approvals)

    def _events(self) -> Record:
        return self._hook_file.section(self.host.hook_section)

    def _handlers(self) -> list[Value]:
        return [handler for handlers in self._hooks().values() for handler in handlers]

    def _set_server(self, fields: Record) -> None:
        """An earlier entry keeps its name, by which the user's permissions know its tools."""
        file = self._mcp_file
        name = next(iter(_servers(file)), entries.SERVER)
        if not isinstance(held := file.section(file.SERVERS).get(name, {}), dict):
            raise file.refusal(f"{name} is not a server's entry")
        if "env" not in held:
            fields = fields | {"env": {"AGY_MEMORY_AGENT": self.host.name}}
        if held | fields != held:
            file.set_server(name, fields)
            self._note(file, f"{'replace' if held else 'add'} MCP server {name}")
        self._remove_servers(but=name)

    def _remove_servers(self, but: str = "") -> None:
        for file in self._server_files:
            for name in _servers(file):
                if (file, name) != (self._mcp_file, but):
                    file.remove_server(name)
                    self._note(file, f"remove MCP server {name}")

    def _set_hooks(self, wanted: dict[str, Record]) -> None:
        held = self._hooks()
        for event in wanted | held:
            if not isinstance(listed := self._events().get(event, []), list):
                raise self._hook_file.refusal(f"the hooks of {event} are not a list")
            if (changed := _with_hook(listed, wanted.get(event))) != listed:
                self._hook_file.set_entry(self.host.hook_section, event, changed)
                verb = "add" if event not in held else "replace" if event in wanted else "remove"
                self._note(self._hook_file, f"{verb} hook {event}")

    def _note(self, file: SettingsFile, change: str) -> None:
        self.changes.setdefault(file, []).append(change)


class WholeWiring:
    """The same for a host whose settings we do not parse: it loads a script of ours."""

    def __init__(self, host: Host) -> None:
        self.host, self._file = host, TextFile(host.path(host.hook_file))
        self.changes: dict[SettingsFile, list[str]] = {}
        self.by_hand = ""
        self._commands = self._ours(map(decoded, re.findall(r'"(?:[^"\\\n]|\\.)*"', self._file.text)))

    def connect(self, database: str, llm: str) -> tuple[str, str]:
        database, llm = database or self.flag("--db"), llm or self.flag("--llm")
        script = self.host.own_script(self._server(database), _commands(self.host, database, llm))
        self._set(self._file, script, "the plugin")
        return database, llm

    def disconnect(self) -> None:
        if f" hook {self.host.name} " in self._file.text:
            self._set(self._file, "", "the plugin")

    def legacy_hooks(self) -> list[str]:
        return []

    def problems(self) -> list[str]:
        gone = {path for command in self._commands for path in entries.missing_files(entries.words_of(command))}
        return [f"{self.host.title}: {path} is gone. Run `agy-memory setup {self.host.name}`." for path in sorted(gone)]

    def flag(self, name: str) -> str:
        return next(filter(None, (entries.flag_in(command, name) for command in self._commands)), "")

    def _server(self, database: str) -> Record:
        return entries.server(database) | {"env": {"AGY_MEMORY_AGENT": self.host.name}}

    def _ours(self, strings: Iterable[Value]) -> list[Record]:
        """Return a handler for each string that is the command of one of our hooks."""
        lines = (entries.words_of({"command": it}) for it in strings if f" hook {self.host.name} " in str(it))
        return [{"command": words[-1] if words[:1] == ["/bin/sh"] else shlex.join(words)} for words in lines]

    def _set(self, file: TextFile, text: str, what: str) -> None:
        if text != file.text:
            self.changes[file] = [f"{'remove' if not text else 'replace' if file.text else 'add'} {what}"]
            file.text = text


class HermesWiring(WholeWiring):
    """Its plugin has a manifest. The user enables it and pastes the server, since we only read the YAML settings."""

    ENABLE = f"Run `hermes plugins enable {entries.SERVER}`. It need not replace any tool."

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._manifest = TextFile(str(self._file.path.with_name("plugin.yaml")))
        self._settings = TextFile(host.mcp_path)
        self._pasted = self._ours(yaml.values(self._settings.text, "hooks"))  # as an earlier `setup` asked
        self._commands = self._commands or self._pasted
        self._held_server = yaml.values(self._settings.text, "mcp_servers", entries.SERVER)
        self._is_enabled = entries.SERVER in yaml.values(self._settings.text, "plugins", "enabled")

    def connect(self, database: str, llm: str) -> tuple[str, str]:
        database, llm = super().connect(database, llm)
        self._set(self._manifest, f"name: {entries.SERVER}\ndescription: Long-term memory\n", "its manifest")
        server, path = self._server(database), self._settings.path
        steps = [] if self._is_enabled else [self.ENABLE]
        if self._pasted:
            steps.append(f"The plugin then replaces the hooks in {path} that run `hook hermes`: you may take them out.")
        held = self._held_server
        if not {server["command"], *server["args"]} <= set(held) or ("--db" in held and not database):
            how = "in place of the earlier entry" if held else "below mcp_servers if it has that already"
            steps.append(f"Add this to {path}, {how}:\n\n{self.host.lines_to_paste(server, {})}\n")
        self.by_hand = "\n  ".join(steps)
        return database, llm

    def disconnect(self) -> None:
        super().disconnect()
        if self.changes:
            self._set(self._manifest, "", "its manifest")
        left = [f"the server {entries.SERVER}"] * bool(self._held_server)
        left += [f"{entries.SERVER} in plugins.enabled"] * self._is_enabled
        left += ["the hooks that run `hook hermes`"] * bool(self._pasted)
        self.by_hand = f"Take {' and '.join(left)} out of {self._settings.path}." if left else ""

    def problems(self) -> list[str]:
        is_idle = bool(self._file.text) and not self._is_enabled
        return super().problems() + [f"{self.host.title}: the plugin is not enabled. {self.ENABLE}"] * is_idle


def of(host: Host) -> Wiring | WholeWiring:
    if host.name == "hermes":
        return HermesWiring(host)
    return Wiring(host) if host.hook_file.endswith(".json") else WholeWiring(host)


def chosen_model(host: Host) -> str:
    """Return what `setup --llm` chose for a host; empty if nothing."""
    return of(host).flag("--llm") if _hooks_mention(host, "--llm") else ""


def skill_changes(host: Host, database: str, *, is_wanted: bool) -> dict[SettingsFile, list[str]]:
    """Return what adds or removes the skill that digests, for a host that needs one."""
    if (
        not host.skill_file
        or (file := TextFile(host.path(host.skill_file))).text == entries.skill(database) * is_wanted
    ):
        return {}
    file.text = entries.skill(database) * is_wanted
    return {file: [f"{'add' if is_wanted else 'remove'} the skill memory-digest"]}


def _commands(host: Host, database: str, llm: str) -> dict[str, str]:
    return {event: entries.hook_command(host, event, database, llm) for event in host.events}


def installed() -> list[Host]:
    return [
        host
        for host in every_host()
        if shutil.which(host.name) or any(os.path.exists(host.path(sign)) for sign in host.signs)
    ]


def set_up() -> list[str]:
    """The names of the hosts that run our hooks. It takes no parsing, so a slip elsewhere in a file changes nothing."""
    return [host.name for host in every_host() if _hooks_mention(host, f" hook {host.name} ")]


def problems() -> list[str]:
    """What is wrong with our entries in the hosts' settings, each with its fix."""
    found = []
    for host in every_host():
        try:
            found += of(host).problems()
        except AgyMemoryError as error:
            if host.name in set_up():  # else the file is none of our business
                found.append(str(error))
    return found


def _hooks_mention(host: Host, words: str) -> bool:
    """Tell whether a file with the host's hooks has these words. Hermes folds the lines that were pasted."""
    paths = [host.path(host.hook_file), *[host.mcp_path] * (host.name == "hermes")]
    readable = (Path(path) for path in paths if os.path.isfile(path) and os.access(path, os.R_OK))
    return any(words.encode() in b" ".join(path.read_bytes().split()) for path in readable)


def _opened(path: str) -> SettingsFile:
    return TomlFile(path) if path.endswith(".toml") else JsonFile(path)


def _servers(file: SettingsFile) -> dict[str, Record]:
    return {name: entry for name, entry in file.section(file.SERVERS).items() if entries.is_our_server(name, entry)}


def _our_handlers(listed: list[Value]) -> list[Value]:
    return [handler for entry in listed for handler in entries.handlers(entry) if entries.is_our_hook(handler)]


def _with_hook(listed: list[Value], wanted: Record | None) -> list[Value]:
    """Ours keeps its place or comes last, because Codex knows the hooks that the user approved by their place."""
    result, pending = [], [wanted] if wanted else []
    for entry in listed:
        others = [handler for handler in entries.handlers(entry) if not entries.is_our_hook(handler)]
        if others == entries.handlers(entry):
            result.append(entry)
        elif others:
            result.append(entry | {"hooks": others})
        else:
            result, pending = result + pending, []
    return result + pending
