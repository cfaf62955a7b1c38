"""Feed a random bad case into each way by which outside input reaches the product, with a function for each."""

from __future__ import annotations

import gzip
import inspect
import io
import json
import sys
import zipfile
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch

from _agy_memory import clock
from _agy_memory.capture import digest, notes
from _agy_memory.errors import AgyMemoryError
from _agy_memory.formats.markdown import export
from _agy_memory.hosts import every_host, toml, wiring
from _agy_memory.hosts.host import Host
from _agy_memory.interfaces import commands
from _agy_memory.interfaces import hooks as hook
from _agy_memory.interfaces.commands import connect
from _agy_memory.interfaces.mcp import server
from _agy_memory.interfaces.mcp.answers import Served
from _agy_memory.interfaces.web.access import Visit
from _agy_memory.interfaces.web.server import ROUTES, call_route
from _agy_memory.item import Value
from _agy_memory.llm import chat, http, providers
from _agy_memory.llm.providers import ModelPrompt, object_in
from _agy_memory.store.queue import QueuedTurn, Waiting
from _agy_memory.text import dates, display, secrets, words
from agy_memory import Memory

from . import noise, samples
from .common import shapes

PAGE = 4_096  # bytes
Target = Callable[[Random, Memory, Path], object]  # the folder is new and empty


def prompts(random: Random, memory: Memory, folder: Path) -> None:
    prompt, budget = noise.text(random), random.choice([1, 200, 4_000])
    context = memory.prefetch(prompt, budget=budget, session=random.choice([None, "s1"]))
    assert display.size(context.text) <= budget, "the budget is exceeded"
    memory.search(prompt)
    memory.revisit(prompt)


def stored_text(random: Random, memory: Memory, folder: Path) -> None:
    given = {"id": random.choice(["note", noise.piece(random)]), "fact": noise.text(random), "keywords": "quokka"}
    more = {"category": "infra", "importance": 0.5, "at": samples.WHEN, "details": {"a": 1}, "project": "app"}
    record = memory.add(**given, **{name: noise.mutated(random, more[name]) for name in random.sample(list(more), 1)})
    assert memory.show(record["id"], project=record.get("project", ""))["text"] == record["text"]
    shown = memory.prefetch(f"quokka {given['fact']}").text
    assert shown == display.printable(shown), "a control character is shown"


def keys_and_filters(random: Random, memory: Memory, folder: Path) -> None:
    name = random.choice(["kind", "category", "tag", "status", "project", "session", "agent", "file", "since", "until"])
    with suppress(AgyMemoryError):
        memory.list(**{name: noise.value(random)})
    with suppress(AgyMemoryError):
        memory.search("NAS", **{name: noise.value(random)})
    memory.show(noise.text(random))


def times(random: Random, memory: Memory, folder: Path) -> None:
    parts = [*sorted(dates.TIME_WORDS), *"in vor this of a 0 31st 999 1900 2099 0000-00-00 31.02.2026 ² ٣".split()]
    for period in dates.periods(words.words_of(" ".join(random.choices(parts, k=30))), clock.now()):
        assert period.start < period.end
    moment = clock.parse(
        noise.mutated(random, random.choice([samples.WHEN, "2026-05-08", "1066-10-14T01:02:03.4+05:00"]))
    )
    assert clock.parse(clock.iso(moment)) == moment and clock.local_time(moment)


def turns(random: Random, memory: Memory, folder: Path) -> None:
    """Feed the redaction and the rules."""
    memory.sync_turn(noise.text(random), noise.text(random), session=random.choice([None, "s1", "s2"]))


def redaction(random: Random, memory: Memory, folder: Path) -> None:
    token = "ghp_" + "a1B2" * 9
    assert token not in secrets.redact(f"{noise.text(random)}\n{token}\n{noise.text(random)}"), "a token is left"


def front_matter(random: Random, memory: Memory, folder: Path) -> None:
    memory.add_procedure("nas/restore", None, noise.spoiled(random, samples.FRONT_MATTER) + "Stop the NAS")


def markdown(random: Random, memory: Memory, folder: Path) -> None:
    name, content = random.choice(samples.NOTE_NAMES), noise.spoiled(random, samples.NOTE)
    if random.random() < 0.1:
        name, content = "core/identity.json", noise.as_json(random, {"user": {"name": "Ann", "likes": ["tea"]}})
    write(folder / name, noise.encoded(random, content))
    memory.import_path(folder)


def edited_export(random: Random, memory: Memory, folder: Path) -> None:
    export.write(iter(memory.export_records()), str(folder))
    page = random.choice(sorted(folder.rglob("*.md")))
    page.write_bytes(noise.encoded(random, noise.spoiled(random, page.read_text(encoding="utf-8"))))
    memory.import_path(page)


def table(random: Random, memory: Memory, folder: Path) -> None:
    content = noise.spoiled(random, samples.CSV.replace(",", random.choice(",,;\t")))
    memory.import_path(write(folder / "facts.csv", noise.encoded(random, content)))


def json_file(values: list[Value], random: Random, memory: Memory, folder: Path) -> None:
    lines, at = [json.dumps(value) for value in values], random.randrange(len(values))
    lines[at] = noise.as_json(random, values[at])
    content = "\n".join(lines) + "\n" if random.random() < 0.8 else "[" + ",\n".join(lines) + "]"
    memory.import_path(write(folder / "file.jsonl", noise.encoded(random, content)))


def archives(random: Random, memory: Memory, folder: Path) -> None:
    content = samples.CSV.encode()
    for _ in range(random.randint(1, 2)):
        content = random.choice([zipped({"a.json": content, "ü/b.csv": content}), gzip.compress(content, mtime=0)])
    memory.import_path(write(folder / "archive", noise.spoiled_bytes(random, content)))


def legacy_rows(random: Random, memory: Memory, folder: Path) -> None:
    """Adopt rows with any value in any column, since the legacy engine checked nothing."""
    legacy = shapes("legacy_files")
    legacy.create(path := folder / "legacy.db")
    table, columns = random.choice([("memories", "id category fact keywords"), ("episodes", "id title status stance")])
    cell = random.choice(
        [f"CAST(x'{noise.encoded(random, noise.text(random)).hex()}' AS TEXT)", "x'00ff'", "9e999", "7"]
    )
    legacy.execute(path, f"UPDATE {table} SET {random.choice([*columns.split(), 'updated_at'])} = {cell}")
    try:
        memory.import_path(path)
    except AgyMemoryError as error:
        raise AssertionError(f"a legacy file is refused: {error}") from error


def hooks(random: Random, memory: Memory, folder: Path) -> None:
    host = random.choice([host for host in every_host() if hasattr(shapes("transcripts"), host.name)])
    entries = getattr(shapes("transcripts"), host.name)(samples.TURNS)
    lines = [noise.as_json(random, entry) if random.random() < 0.2 else json.dumps(entry) for entry in entries]
    transcript = write(folder / "s1.jsonl", noise.encoded(random, "\n".join(lines) + "\n"))
    sent = noise.as_json(random, samples.payload(host, transcript))
    json.loads(call_hook(host, random.choice(list(host.events)), noise.encoded(random, sent), memory))


def host_settings(random: Random, memory: Memory, folder: Path) -> None:
    host = random.choice(every_host())
    with patch.dict("os.environ", HOME=str(folder)):
        for path in map(Path, (host.mcp_path, host.path(host.hook_file))):
            is_toml = path.suffix == ".toml"
            content = noise.spoiled(random, samples.TOML) if is_toml else noise.as_json(random, samples.SETTINGS)
            write(path, noise.encoded(random, content))
        wiring.problems()
        for remove in (False, True):
            connect._show_setup(connect._setup(memory.path, host.name, remove=remove), {})


def toml_edits(random: Random, memory: Memory, folder: Path) -> None:
    """Check that an edit changes its own table and nothing else."""
    content, own = noise.spoiled(random, samples.TOML), ("mcp_servers", "new")
    with suppress(ValueError, RecursionError):  # the reader's refusals
        before = toml.read(content)
        after = toml.read(toml.with_values(content, own, {"command": "x"}))
        assert after[own[0]].pop(own[1]) == {"command": "x"}
        assert {own[0]: {}} | before == after, "another value changed"


def json_rpc(random: Random, memory: Memory, folder: Path) -> None:
    sent = noise.as_json(random, random.choice(samples.requests())).encode(errors="surrogatepass")
    replies = call_server(sent + b'\n{"jsonrpc": "2.0", "id": "last", "method": "ping"}\n', memory)
    assert replies[-1]["id"] == "last", "the server stopped answering"


def model_replies(random: Random, memory: Memory, folder: Path) -> None:
    printed = random.choice(["", noise.text(random)]) + noise.as_json(random, samples.REPLY)
    parsed = digest.parse_reply(object_in(printed, "notes", "summary"))
    with memory._store.writing() as store:
        notes.apply(
            store,
            digest.Request(store, Waiting("s1", "", "", "", 0), [QueuedTurn(1, memory._caller.item("m1"), None)]),
            parsed,
        )


def server_replies(random: Random, memory: Memory, folder: Path) -> None:
    """Feed a server's reply, without sending a request."""
    provider = providers.Provider(random.choice(["ollama", "openai", "anthropic"]), "model")
    with patch.object(http, "exchange", return_value=noise.mutated(random, samples.SERVED)):
        chat.complete(provider, ModelPrompt("", "", digest.SCHEMA))


def page_requests(random: Random, memory: Memory, folder: Path) -> None:
    name = random.choice(sorted(ROUTES))
    _, *parameters = inspect.signature(ROUTES[name]).parameters
    given = noise.mutated(random, {each: samples.PAGE_ARGUMENTS.get(each, "") for each in parameters})
    if isinstance(given, dict):
        json.dumps(call_route(Visit(memory._store, ""), name, given), allow_nan=False)


def damaged_files(random: Random, memory: Memory, folder: Path) -> None:
    """Open a file in which a page is zeroed, overwritten or exchanged, or the end is missing."""
    content = bytearray(Path(backup := memory.backup()).read_bytes())
    Path(backup).unlink()
    start, other = (random.randrange(0, len(content), PAGE) for _ in range(2))
    page = random.choice([bytes(PAGE), random.randbytes(PAGE), content[other : other + PAGE], b""])
    content[start : start + PAGE if page else None] = page
    with Memory(write(folder / "damaged.db", bytes(content)), project="app") as damaged:
        uses: list[Callable[[], object]] = [partial(damaged.prefetch, "NAS"), damaged.list, damaged.status]
        uses += [damaged.optimize, partial(damaged.add, "nas.ip", "It moved"), partial(damaged.doctor, fix=True)]
        for use in uses:
            with suppress(AgyMemoryError):
                use()


def command_lines(random: Random, memory: Memory, folder: Path) -> None:
    """Parse command lines without running them, for a random path must not be written to."""
    command = commands.named(random.choice(["add", "search", "list", "update", "add-event", "optimize", "prefetch"]))
    known = commands.arguments_of(command)
    line = [random.choice([random.choice(known).flag, noise.piece(random)]) for _ in range(random.randint(0, 6))]
    with suppress(SystemExit), redirect_stdout(io.StringIO()):  # --help prints and exits
        commands._parse(command, [word for word in line if not word.endswith("-")])  # "-" waits for standard input


def write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def zipped(members: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def call_hook(host: Host, event: str, sent: bytes, memory: Memory) -> str:
    """Return a hook's answer, and raise what it would only report."""

    def report(name: str, error: BaseException) -> None:
        raise error

    with patch.multiple(sys, stdin=io.TextIOWrapper(io.BytesIO(sent)), stdout=(answer := io.StringIO())):  # noqa: SIM117
        with patch.object(hook, "_report", report):
            hook.main([host.name, event], {"--db": memory.path})
    return answer.getvalue()


def call_server(sent: bytes, memory: Memory) -> list[Value]:
    with Served(memory.path) as served:
        server.serve(served, io.BytesIO(sent), replies := io.BytesIO())
    return [json.loads(line) for line in replies.getvalue().split(b"\n")[:-1]]


_OWN_FUNCTIONS: list[Target] = [
    *(prompts, stored_text, keys_and_filters, times, turns, redaction, front_matter, markdown, edited_export, table),
    *(archives, legacy_rows, hooks, host_settings, toml_edits, json_rpc, model_replies, server_replies),
    *(page_requests, damaged_files, command_lines),
]
TARGETS: dict[str, Target] = {target.__name__.replace("_", " "): target for target in _OWN_FUNCTIONS} | {
    name: partial(json_file, values) for name, values in samples.json_files().items()
}
