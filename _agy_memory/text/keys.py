"""Keys for items that come without one."""

from ..records import digest
from .words import WORD, words_of


def generated(kind: str, label: str, content: str) -> str:
    """Such as `fact.nas-runs-immich-5f2a9c01`: the label's first words, and a hash of the content."""
    words = [word.spelling[:20] for word in words_of(label[:200]) if word.shape == WORD][:4]
    return f"{kind}.{'-'.join([*words, digest(content)[:8]])}"
