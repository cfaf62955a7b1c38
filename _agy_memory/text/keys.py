"""Keys for items that come without one."""

from __future__ import annotations

import re

from ..item import Item
from ..records import hex_hash
from .words import STOP, WORD, words_of

SEGMENTS = re.compile(r"[._/:\s]+")
_DIGEST = re.compile(r"-[0-9a-f]{8}$")


def key_terms(key: str) -> frozenset[str]:
    words = words_of(SEGMENTS.sub(" ", key))
    plain = [inner for word in words for inner in (word.parts if word.shape == WORD and word.parts else [word])]
    return frozenset(word.term for word in plain if word.shape != STOP)


def is_generated(item: Item) -> bool:
    """Such a key is the kind, the start of the text and a hash, and so says nothing of its own."""
    return item.id.startswith(f"{item.kind}.") and bool(_DIGEST.search(item.id))


def generated(kind: str, label: str, content: str) -> str:
    """Such as `fact.nas-runs-immich-5f2a9c01`: the label's first words, and a hash of the content."""
    words = [word.spelling[:20] for word in words_of(label[:200]) if word.shape == WORD][:4]
    return f"{kind}.{'-'.join([*words, hex_hash(content)[:8]])}"
