"""Read other tools' exports: the MCP reference server's graph, mem0's JSON, and the chats of ChatGPT and Claude.ai."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..errors import AgyMemoryError
from ..hosts.transcript import Said, moment, text_of
from ..item import ASSISTANT, USER, Record, Value
from ..records import dig, hex_hash, listed, string
from ..text.secrets import redact
from .intake import MEM0, Located

_MEM0_LISTS = ("results", "memories")
_MEM0_DETAILS = ("user_id", "actor_id", "run_id", "metadata")


def is_graph(value: Value) -> bool:
    """Tell whether a value is a line of memory.jsonl, or the whole result of `read_graph`."""
    return any(dig(part, "entityType") or dig(part, "relationType") for part in _graph_parts(value)[:1])


def read_graph(located: Iterable[Located]) -> Iterator[Located]:
    """Yield a graph's records. Each observation is a fact of its own, so that it is recalled and forgotten alone."""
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
    """Return a memory as a fact. Its categories become keywords: "preferences" would make a model's guess a rule."""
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


_CLAUDE_SENDERS = {"human": USER, "assistant": ASSISTANT}
# ChatGPT's marks for sources that the export leaves out, and around the words that they back.
_CITATION = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]| ?【[^【】†\n]{1,40}†[^【】\n]{0,200}】")


def is_chatgpt(value: Value) -> bool:
    return isinstance(dig(value, "mapping"), dict)


def read_chatgpt(conversations: Iterable[Value], path: str) -> Iterator[Said]:
    for conversation in filter(is_chatgpt, conversations):
        at = conversation.get("create_time")
        session = conversation.get("conversation_id") or conversation.get("id") or f"chatgpt-{moment(at)}"
        for message in filter(_is_shown, _chatgpt_branch(conversation)):
            at = message.get("create_time") or at
            text = _CITATION.sub("", text_of(dig(message, "content", "parts")))
            yield Said(message["author"]["role"], text, at, session)


def _chatgpt_branch(conversation: Value) -> list[Value]:
    time = ("message", "create_time")
    nodes = _kept_branch(dict(conversation["mapping"]), conversation.get("current_node"), "parent", time)
    return [dig(node, "message") for node in nodes]


def _is_shown(message: Value) -> bool:
    return (
        dig(message, "author", "role") in (USER, ASSISTANT)
        and dig(message, "recipient") in (None, "all")
        and not dig(message, "metadata", "is_visually_hidden_from_conversation")
    )


def is_claude(value: Value) -> bool:
    return isinstance(dig(value, "chat_messages"), list)


def read_claude(conversations: Iterable[Value], path: str) -> Iterator[Said]:
    for conversation in conversations:
        at = dig(conversation, "created_at")
        session = dig(conversation, "uuid") or f"claude-{moment(at)}"
        for message in _claude_branch(conversation):
            if speaker := _CLAUDE_SENDERS.get(string(dig(message, "sender"))):
                at = message.get("created_at") or at
                yield Said(speaker, text_of(message.get("content")) or message.get("text"), at, session)


def _claude_branch(conversation: Value) -> list[Value]:
    messages = listed(dig(conversation, "chat_messages"))
    if not any(dig(message, "parent_message_uuid") for message in messages):  # an older export has only one
        return messages
    nodes = {string(dig(message, "uuid")): message for message in messages}
    return _kept_branch(nodes, dig(conversation, "current_leaf_message_uuid"), "parent_message_uuid", ("created_at",))


def _kept_branch(nodes: Record, leaf: Value, parent: str, time: tuple[str, ...]) -> list[Value]:
    """Return the nodes up to a leaf, or else up to the newest. An edited prompt forks a conversation."""
    key, kept = string(leaf), []
    if key not in nodes:
        key = max(reversed(nodes), key=lambda node: moment(dig(nodes[node], *time)), default="")
    while node := nodes.pop(key, None):  # taking it out ends a cycle
        kept.append(node)
        key = string(dig(node, parent))
    return kept[::-1]
