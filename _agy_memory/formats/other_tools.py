"""The memories of other tools, as our records: the MCP reference server's graph, and mem0's JSON."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..errors import AgyMemoryError
from ..hosts.transcript import dig, listed
from ..item import Record, Value
from ..records import hex_hash
from ..text.secrets import redact
from .intake import MEM0, Located

_MEM0_LISTS = ("results", "memories")
_MEM0_DETAILS = ("user_id", "actor_id", "run_id", "metadata")


def is_graph(value: Value) -> bool:
    """A line of memory.jsonl, or the whole result of `read_graph`."""
    return any(dig(part, "entityType") or dig(part, "relationType") for part in _graph_parts(value)[:1])


def read_graph(located: Iterable[Located]) -> Iterator[Located]:
    """Each observation is a fact of its own, so that it is recalled and forgotten alone."""
    for place, value in located:
        for part in _graph_parts(value):
            if dig(part, "relationType") is not None:
                yield place, _link(part.get("from"), part["relationType"], part.get("to"))
            elif (name := dig(part, "name")) and isinstance(observations := part.get("observations") or [], list):
                yield place, {"kind": "entity", "id": name, "category": part.get("entityType"), "text": str(name)}
                for observation in filter(str.strip, map(str, observations)):
                    key = f"{name}.{hex_hash(observation)[:8]}"
                    yield place, {"kind": "fact", "id": key, "text": redact(f"{name}: {observation}")}
                    yield place, _link(key, "about", name)
            else:
                raise AgyMemoryError(f"{place}: expected an entity with a name and observations, or a relation.")


def is_mem0(value: Value) -> bool:
    memories = _mem0_memories(value)
    return not memories or any(isinstance(dig(memory, "memory"), str) for memory in memories)


def read_mem0(located: Iterable[Located]) -> Iterator[Located]:
    for place, value in located:
        for number, memory in enumerate(_mem0_memories(value), 1):
            yield place if memory is value else f"{place}, memory {number}", _mem0_fact(memory)
        for relation in listed(dig(value, "relations")):
            target = dig(relation, "target") or dig(relation, "destination")
            yield f"{place}, relations", _link(dig(relation, "source"), dig(relation, "relationship"), target)


def _graph_parts(value: Value) -> list[Value]:
    return listed(dig(value, "entities")) + listed(dig(value, "relations")) or [value]


def _mem0_memories(value: Value) -> list[Value]:
    return next((value[name] for name in _MEM0_LISTS if isinstance(dig(value, name), list)), [value])


def _mem0_fact(memory: Value) -> Record:
    """Its categories become keywords: as a category, "preferences" would put a model's guess before every prompt."""
    created = dig(memory, "created_at") or None
    return {
        "kind": "fact",
        "id": f"mem0.{memory['id']}" if dig(memory, "id") else None,
        "text": dig(memory, "memory"),
        "category": "general",
        "keywords": dig(memory, "categories") or None,
        "source": MEM0,
        "agent": dig(memory, "agent_id"),
        "at": created,
        "updated_at": dig(memory, "updated_at") or created,
        "details": {name: memory[name] for name in _MEM0_DETAILS if dig(memory, name)},
    }


def _link(source: Value, relation: Value, target: Value) -> Record:
    return {"kind": "link", "source": source, "relation": relation, "target": target}
