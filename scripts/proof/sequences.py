"""Do random operations to a memory and to a plain dict, which must agree after each."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from random import Random

from _agy_memory.item import Record
from agy_memory import AgyMemoryError, Memory

from .common import Outcome, assert_round_trip, assert_sound, quietly

OPERATIONS = 100  # of one sequence
KEYS = ["nas.ip", "NAS.ip", "drücker", "a b", "it's", "100%", "中文"]
PROJECTS = ["", "", "app"]
TAILS = ["", ' "quoted" \\ ', "\nsecond line\r\n", " Müll 中文 😀", " \x1b[31m\u2028", " NEAR( * %"]
Key = tuple[str, str]  # a project and an id


def run(folder: Path, seed: int, rounds: int) -> Outcome:
    outcome = Outcome()
    for number in range(rounds):
        with tempfile.TemporaryDirectory(dir=folder) as own, Memory(Path(own, "m.db"), project="") as memory:  # noqa: SIM117
            with outcome.trying(f"sequence {number}"), quietly():
                pair = _Pair(Random(f"{seed} {number}"), memory)
                for _ in range(OPERATIONS):
                    pair.step()
                    outcome.figures["operations"] += 1
                assert_sound(Path(memory.path))
                assert_round_trip(memory)
                outcome.figures["exports that were imported unchanged"] += 1
    return outcome


class _Pair:
    """Hold the memory and its model. An item's `past` lists its earlier texts and categories."""

    def __init__(self, random: Random, memory: Memory) -> None:
        self.random, self.memory, self.written = random, memory, 0
        self.items: dict[Key, Record] = {}
        self.links: set[tuple[Key, Key]] = set()
        self.saved: tuple[str, dict[Key, Record], set[tuple[Key, Key]]] | None = None
        self.earlier: list[Record] = []

    def step(self) -> None:
        key = (self.random.choice(PROJECTS), self.random.choice(KEYS))
        operations = [*[self.write] * 4, self.import_earlier, self.back_up, self.restore, self.tidy]
        if key in self.items:
            operations += [self.update, self.revert, self.link, self.link, self.forget, self.recall, self.recall]
        (operation := self.random.choice(operations))(key)
        items, links = self.stored()
        assert items == self.items, f"items differ after {operation.__name__} of {key}"
        assert links == self.links, f"links differ after {operation.__name__} of {key}"

    def stored(self) -> tuple[dict[Key, Record], set[tuple[Key, Key]]]:
        items, links = {}, set()
        for record in self.memory.export_records():
            if record["kind"] == "link":
                source, target = ((record.get(f"{end}_project", ""), record[end]) for end in ("source", "target"))
                links.add((source, target))
            elif record["kind"] != "forgotten":
                past = [_state(revision) for revision in record.get("revisions", [])]
                items[record.get("project", ""), record["id"]] = {"kind": record["kind"], "past": past} | _state(record)
        return items, links

    def write(self, key: Key) -> None:
        self.written += 1
        kind, text = (
            self.random.choice(["fact", "fact", "learning"]),
            f"zq{self.written:04}x {self.random.choice(TAILS)}",
        )
        fields = self.random.choice([{}, {"category": "infra"}, {"category": "home"}])
        add = partial(self.memory.add if kind == "fact" else self.memory.add_learning, key[1], text, project=key[0])
        if key not in self.items:
            add(**fields)
            self.items[key] = {"kind": kind, "text": text, "category": "general", "past": []} | fields
        elif self.items[key]["kind"] == kind:
            add(**fields)
            self._change(key, fields | {"text": text})
        else:
            _assert_refused(add)

    def update(self, key: Key) -> None:
        category = self.random.choice(["infra", "home"])
        self.memory.update(key[1], project=key[0], category=category)
        self._change(key, {"category": category})

    def revert(self, key: Key) -> None:
        past = self.items[key]["past"]
        revert = partial(self.memory.revert, key[1], project=key[0], to=(to := self.random.randint(1, len(past) + 1)))
        if to > len(past):
            _assert_refused(revert)
        else:
            revert()
            self._change(key, past[to - 1])

    def link(self, key: Key) -> None:
        """Link two items, or unlink them if the link is there."""
        other = self.random.choice([other for other in self.items if other[0] == key[0]])
        change = self.memory.unlink if (key, other) in self.links else self.memory.link
        change(key[1], other[1], "needs", project=key[0])
        self.links ^= {(key, other)}

    def forget(self, key: Key) -> None:
        self.memory.forget(key[1], project=key[0])
        item = self.items.pop(key)
        self.links = {link for link in self.links if key not in link}
        if self.saved:  # no backup brings it back
            backup, items, links = self.saved
            self.saved = backup, {it: items[it] for it in items if it != key}, {it for it in links if key not in it}
        held = b"".join(file.read_bytes() for file in Path(self.memory.path).parent.rglob("m.db*") if file.is_file())
        assert not any(_code(state).encode() in held for state in (item, *item["past"])), "forgotten text is left"
        self.memory.close()  # reading the files has cost this process its locks on them

    def recall(self, key: Key) -> None:
        """Check that the present value is found by its code, and a replaced one is not."""
        item = self.items[key]
        for code in map(_code, (item, *item["past"])):
            hits = self.memory.prefetch(f"What about {code}?", project=key[0]).hits
            is_found = any((hit.id, hit.text) == (key[1], item["text"]) for hit in hits)
            assert is_found == (code == _code(item)), f"{code} finds {hits}"

    def import_earlier(self, key: Key) -> None:
        """Import an earlier export, and check that it replaces no value and brings no forgotten one back."""
        self.memory.import_records(record for record in self.earlier if record["kind"] != "link")
        self.earlier = list(self.memory.export_records())

    def back_up(self, key: Key) -> None:
        if self.items:
            self.saved = (self.memory.backup(), deepcopy(self.items), set(self.links))

    def restore(self, key: Key) -> None:
        if self.saved:
            backup, self.items, self.links = deepcopy(self.saved)
            self.memory.restore(backup)
            self.earlier = []

    def tidy(self, key: Key) -> None:
        assert self.memory.optimize()["failed"] == {}

    def _change(self, key: Key, fields: Record) -> None:
        if (item := self.items[key]) | fields != item:
            self.items[key] = item | fields | {"past": [*item["past"], _state(item)]}


def _state(record: Record) -> Record:
    return {"text": record["text"], "category": record["category"]}


def _code(state: Record) -> str:
    return str(state["text"].split()[0])


def _assert_refused(operation: Callable[[], object]) -> None:
    try:
        operation()
    except AgyMemoryError:
        return
    raise AssertionError(f"{operation} was not refused")
