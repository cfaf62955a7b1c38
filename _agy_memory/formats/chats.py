"""The data exports of ChatGPT and Claude.ai: arrays of whole conversations."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..hosts.transcript import Said, dig, listed, moment, string, text_of
from ..item import ASSISTANT, USER, Value

_CLAUDE_SENDERS = {"human": USER, "assistant": ASSISTANT}
# ChatGPT's marks for sources that the export leaves out, and around the words that they back.
_CITATION = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]| ?【[^【】†\n]{1,40}†[^【】\n]{0,200}】")


def is_chatgpt(value: Value) -> bool:
    return isinstance(dig(value, "mapping"), dict)


def read_chatgpt(conversations: Iterable[Value], path: str) -> Iterator[Said]:
    for conversation in filter(is_chatgpt, conversations):
        at = conversation.get("create_time")
        session = conversation.get("conversation_id") or conversation.get("id") or f"chatgpt-{moment(at)}"
        for message in filter(_is_shown, _last_branch(conversation)):
            at = message.get("create_time") or at
            text = _CITATION.sub("", text_of(dig(message, "content", "parts")))
            yield Said(message["author"]["role"], text, at, session)


def _last_branch(conversation: Value) -> list[Value]:
    """An edited prompt forks the conversation. The messages of the branch that the user kept, in their order."""
    nodes, messages = dict(conversation["mapping"]), []
    key = string(conversation.get("current_node"))
    if key not in nodes:
        key = max(reversed(nodes), key=lambda node: moment(dig(nodes[node], "message", "create_time")), default="")
    while node := nodes.pop(key, None):  # taking it out ends a cycle
        messages.append(dig(node, "message"))
        key = string(dig(node, "parent"))
    return messages[::-1]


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
        for message in _kept_branch(conversation):
            if speaker := _CLAUDE_SENDERS.get(string(dig(message, "sender"))):
                at = message.get("created_at") or at
                yield Said(speaker, text_of(message.get("content")) or message.get("text"), at, session)


def _kept_branch(conversation: Value) -> list[Value]:
    """The same for Claude.ai. Its older exports name no parents, and have only that branch."""
    messages = listed(dig(conversation, "chat_messages"))
    if not any(dig(message, "parent_message_uuid") for message in messages):
        return messages
    nodes, kept = {string(dig(message, "uuid")): message for message in messages}, []
    key = string(dig(conversation, "current_leaf_message_uuid"))
    if key not in nodes:
        key = max(reversed(nodes), key=lambda node: moment(dig(nodes[node], "created_at")))
    while message := nodes.pop(key, None):
        kept.append(message)
        key = string(dig(message, "parent_message_uuid"))
    return kept[::-1]
