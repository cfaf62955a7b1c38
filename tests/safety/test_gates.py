"""The gate in and the gate out: under random use, and by what the source may call."""

import ast
import json
import random
import subprocess
from pathlib import Path

import pytest

from _agy_memory.interfaces.mcp.answers import READS, Served
from _agy_memory.interfaces.mcp.tools import TOOLS
from _agy_memory.store import read
from _agy_memory.store.opening import File
from agy_memory import AgyMemoryError, Memory
from tests.interfaces.hosts.chat import Chat
from tests.support import ROOT, fact

SUBJECTS = ("alpaca", "bison", "cougar", "dingo", "ermine")


class World:
    """Two projects, all ways in and out, and a model of which values must be handed over and which must not."""

    def __init__(self, seed, home, monkeypatch, capsys):
        self.random, self.home, self.monkeypatch = random.Random(seed), home, monkeypatch
        self.chat = Chat("claude", home, monkeypatch, capsys)
        self.held = {}  # by project and key: code, origin, and whether it is pinned or has ended
        self.barred, self.erased, self.paused, self.forgotten = set(), set(), set(), set()
        self.backup, self.count = None, 0
        for name in ("shop", "blog"):
            subprocess.run(["git", "init", "-q", home / name], check=True)

    def step(self):
        self.project, self.subject = self.random.choice(["shop", "blog"]), self.random.choice(SUBJECTS)
        self.enter(self.project)
        self.count += 1
        self.key, self.code = f"{self.subject}.code", f"zq{self.count:04}x"
        self.text, self.old = f"The {self.subject} code is {self.code}", self.held.get((self.project, self.key))
        operations = [self.add, self.add, self.agent, self.agent, self.file, self.script, self.say, self.switch]
        operations += [self.back_up, self.restore]
        if self.old:
            operations += [self.forget, self.expire, self.withdraw, self.put_back, self.pin, self.edit, self.repeat]
        with Memory() as self.memory:
            self.random.choice(operations)()

    def enter(self, project):
        self.monkeypatch.chdir(self.home / project)
        self.chat.folder, self.chat.session = self.home / project, f"s{self.random.random()}"

    def tool(self, name, **arguments):
        with Served(str(self.home / ".gemini/memory.db")) as served:
            try:
                return next(tool for tool in TOOLS if tool.name == name).call(served, arguments)
            except AgyMemoryError as error:
                return str(error)

    def take(self, origin):
        if self.old and self.old["ended"]:
            self.barred.add(self.old["code"])
        pasts = [*self.old["pasts"], self.old["code"]] if self.old else []
        pinned = bool(self.old and self.old["pinned"])
        self.held[self.project, self.key] = {
            "code": self.code,
            "origin": origin,
            "pasts": pasts,
            "pinned": pinned,
            "ended": "",
        }

    def add(self):
        self.memory.add(self.key, self.text, project=".")
        self.take("user")

    def agent(self):
        self.tool("store_memory", id=self.key, fact=f"{self.text}, password=Kq7{self.code}Lm", project=".")
        self.erased.add(f"Kq7{self.code}Lm")
        if self.project in self.paused:
            self.erased.add(self.code)
        elif not (self.old and self.old["pinned"]):
            self.take("agent")

    def file(self):
        record = {"kind": "fact", "id": self.key, "text": self.text, "pinned": True, "project": ""}
        Path("notes.jsonl").write_text(json.dumps(record))
        if not (self.old and self.old["ended"]) and not any(self.key == key for _, key in self.forgotten):
            self.memory.import_path(".")
            if not self.old or (self.old["origin"] == "file" and not self.old["pinned"]):
                self.take("file")

    def script(self):
        with self.monkeypatch.context() as patch:
            patch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
            self.turn(f"Remember that the {self.subject} colour is {self.code}")
        assert self.code not in str(self.memory.list(project="*"))

    def say(self):
        self.turn(f"Remember that the lantern{self.count} shade is {self.code}")
        learned = [each for each in self.memory.list(project=".") if self.code in each.get("text", "")]
        assert len(learned) == (self.project not in self.paused)

    def repeat(self):
        if not self.old["ended"]:
            self.chat.ask(f"What is the {self.subject} code?")
            self.chat.answer(f"The {self.subject} code is {self.old['code']}.")

    def turn(self, prompt):
        self.chat.ask(prompt)
        self.chat.answer("Noted.")
        if self.project in self.paused:
            self.erased.add(self.code)

    def switch(self):
        (self.memory.resume if self.project in self.paused else self.memory.pause)(project=".")
        self.paused ^= {self.project}

    def forget(self):
        messages = self.random.random() < 0.5
        self.memory.forget(self.key, messages=messages)
        (self.erased if messages else self.barred).update([self.old["code"], *self.old["pasts"]])
        self.forgotten.add((self.project, self.key))
        del self.held[self.project, self.key]
        if self.backup:
            self.backup[1].pop((self.project, self.key), None)

    def expire(self):
        if not self.old["ended"]:
            self.memory.update(self.key, expires="2020-01-01")
            self.old["ended"] = "expired"

    def withdraw(self):
        if not self.old["ended"]:
            self.tool("forget_memory", id=self.key, withdraw=True)
            self.old["ended"] = "withdrawn"

    def put_back(self):
        self.memory.update(self.key, expires="never")
        self.old["ended"] = ""

    def pin(self):
        self.memory.update(self.key, pinned=True)
        self.old["pinned"] = True

    def edit(self):
        self.memory.update(self.key, keywords=f"word{self.count}", confirm=True)
        self.old["origin"] = "user"

    def back_up(self):
        if self.held:
            self.backup = self.memory.backup(), {key: dict(it) for key, it in self.held.items()}, set(self.barred)

    def restore(self):
        if self.backup:
            self.memory.restore(self.backup[0])
            self.held, self.barred = {key: dict(it) for key, it in self.backup[1].items()}, set(self.backup[2])

    def ways_out(self, memory, subject):
        question = f"What is the {subject} code?"
        yield "prefetch", memory.prefetch(question, peek=True).text
        yield "search_memory", self.tool("search_memory", query=question, limit=50)
        yield "get_memory", self.tool("get_memory", id=f"{subject}.code")
        yield "hooks", self.chat.start() + self.chat.ask(question)

    def overviews(self, memory):
        yield memory.brief().text + memory.brief(since="last week").text + self.tool("get_context_summary")
        yield self.tool("list_memories", project="*") + self.tool("list_memories", kind="message", project="*")
        yield self.tool("list_memories", sessions=True) + self.tool("search_memory", query="code", revisit=True)
        for session in memory.sessions():
            yield self.tool("list_memories", session=session["session"]) + memory.brief(session=session["session"]).text
        memory.export_markdown(self.home / "pages")
        yield from (page.read_text() for page in (self.home / "pages").rglob("*.md"))

    def check(self):
        barred = self.barred | self.erased | {it["code"] for it in self.held.values() if it["ended"]}
        for project in ("shop", "blog"):
            others = {it["code"] for (place, _), it in self.held.items() if place != project}
            self.enter(project)
            with Memory() as memory:
                for subject in SUBJECTS:
                    self.enter(project)
                    held = self.held.get((project, f"{subject}.code"))
                    for way, text in self.ways_out(memory, subject):
                        assert not [code for code in barred | others if code in text], (way, text)
                        assert not held or held["ended"] or held["code"] in text, (way, held, text)
                told = "\n".join(self.overviews(memory))
                assert not [code for code in barred if code in told]
        files = [file for file in (self.home / ".gemini").rglob("*") if file.is_file()]
        assert not [(code, file) for file in files for code in self.erased if code.encode() in file.read_bytes()]


@pytest.mark.parametrize("seed", range(6))
def test_nothing_barred_comes_out_and_nothing_else_is_lost(seed, home, monkeypatch, capsys):
    world = World(seed, home, monkeypatch, capsys)
    for _ in range(4):
        for _ in range(20):
            world.step()
        world.check()
    assert world.held and world.erased


def calls_in(folder):
    """Yield each file below a folder of the package, with the dotted name of each call in it."""
    for path in (ROOT / "_agy_memory" / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call):
                yield path.relative_to(ROOT / "_agy_memory").as_posix(), ast.unparse(node.func)


def test_no_interface_runs_sql_or_writes_an_item_itself():
    below_the_gates = (
        "store.run",
        "store.run_many",
        "store.all",
        "store.column",
        "store.value",
        "connect",
        "read.load",
    )
    writes = ("write.put", "write.replace", "write.adjust", "write.merge", "write.remove", "Writer")
    outside = [
        (file, name) for file, name in calls_in("") if not file.startswith("store/") and file != "capture/scrubbing.py"
    ]
    assert [call for call in outside if call[1].removeprefix("self._").removeprefix("visit.") in below_the_gates] == []
    assert [call for call in calls_in("interfaces") if call[1] in writes] == []


def test_whatever_an_agent_is_handed_was_read_through_the_gate_out(memory, home, monkeypatch, capsys):
    chat = Chat("claude", home, monkeypatch, capsys)
    memory.add("nas", "The NAS is at 10.0.0.5", pinned=True)
    chat.ask("Never edit nas.conf by hand. Where is the NAS?")
    chat.answer("At 10.0.0.5.")
    chat.session, reads, shown = "s2", [], read.shown

    def watched(store, item):
        if not store._open_transactions[0]:
            reads.append(store.shown_at is not None)
        return shown(store, item)

    monkeypatch.setattr(read, "shown", watched)
    assert (
        chat.start()
        + chat.ask("Where is the NAS?")
        + chat.edit("nas.conf")
        + chat.send("SessionStart", source="compact")
    )
    assert memory.prefetch("Where is the NAS?").text + memory.brief().text + memory.brief(since="today").text
    memory.export_markdown(home / "pages")
    with Served(memory.path) as served:
        for tool in (tool for tool in TOOLS if tool.effect is READS):
            tool.call(served, {each.name: "nas" for each in tool.arguments if each.required})
    assert len(reads) > 20 and all(reads)


def test_an_agents_walk_through_the_store_passes_the_gate_out(memory):
    memory.import_records([fact("old", "It has expired", expires="2020-01-01"), fact("new", "It holds")])
    with File(memory.path, is_for_agent=True) as store:
        assert [item.id for item in read.walk(store)] == ["new"]
