"""What is known of a word before any store is asked: how usual it is, and which words mean the like.

`scripts/build-lexicon` writes lexicon.txt from the lists in `scripts/lexicon/`. It has one line for the entries that
begin alike, and a line is only taken apart when a word needs it, so loading costs one read.
"""

from __future__ import annotations

from ..config import packaged
from .memo import Memo
from .stems import german_stem

# An entry's key is one of these letters and a word.
ENGLISH_STEM, GERMAN_STEM, GERMAN_PART = "e", "g", "p"
FREQUENT, COMMON, RARE = "f", "c", "r"
ROOT = "o"  # no word, but a compound may begin with it: Wasch-, Schul-
PREFIX_LENGTH = 3
GERMAN_MARK = "~"

_LINKING = ("", "s", "n", "en", "e", "es", "er")  # between a compound's parts, and at its end
_SUFFIXES = ("lich", "isch", "kei", "hei", "schaf", "ba", "lo", "ch", "ung", "ig", "i")  # without their endings
_DERIVATIONS = {"-ung": ("ung", "ungen"), "-er": ("er", "ern", "ers")}


class Entry:
    """Related words are index terms; `wash+machin` stands for two that occur together."""

    __slots__ = ("frequency", "members", "synonyms", "translations")

    def __init__(self, packed: str) -> None:
        self.frequency, translations, synonyms, members = f"{packed};;;".split(";")[:4]
        self.translations = translations.split()
        self.synonyms = synonyms.split()
        self.members = members.split()


def look_up(key: str) -> Entry | None:
    packed = _ENTRIES[key[:PREFIX_LENGTH]].get(key)
    return Entry(packed) if packed else None


def german_term(stem: str) -> str:
    """A German stem as the index holds it: marked if it is an English one too, as `son` is of "Sonne"."""
    return stem + GERMAN_MARK if look_up(ENGLISH_STEM + stem) else stem


def german_key(spelling: str) -> str:
    """Rechner, Rechnung and rechnen share a stem, and yet each has its own entry."""
    suffix = next((suffix for suffix, endings in _DERIVATIONS.items() if spelling.endswith(endings)), "")
    return GERMAN_STEM + german_stem(spelling) + suffix


def german_entry(spelling: str) -> Entry | None:
    key = german_key(spelling)
    return look_up(key) or (look_up(key.partition("-")[0]) if "-" in key else None)


def compound_parts(word: str) -> list[str]:
    """The words that a German compound is made of; none if it is not one. An unknown word may have an unknown part."""
    if not 7 <= len(word) <= 40:
        return []
    best: list[str] = []
    most_known = 0
    for cut in range(3, len(word) - 2):
        first, last = _known_part(word[:cut], (COMMON, ROOT)), _known_part(word[cut:], (COMMON,))
        known = len(first) + len(last)
        if known <= most_known or word[cut:].rstrip("emnrst") in _SUFFIXES:
            continue
        is_long_enough = known >= 4 and min(cut, len(word) - cut) >= 4 and len(word) >= (9 if known > 4 else 10)
        if (first and last) or (is_long_enough and not german_entry(word)):
            best, most_known = [first or word[:cut], last or word[cut:]], known
    return [inner for part in best for inner in (part, *compound_parts(part))]


def _known_part(part: str, sorts: tuple[str, ...]) -> str:
    entries = _ENTRIES[GERMAN_PART + part[: PREFIX_LENGTH - 1]]
    for link in _LINKING:
        if part.endswith(link) and entries.get(GERMAN_PART + (bare := part.removesuffix(link))) in sorts:
            return bare
    return ""


def _entries(prefix: str) -> dict[str, str]:
    """Finds the line by bisection, since cutting the whole file into lines takes as long as a recall."""
    data, wanted = _FILES["text/lexicon.txt"], prefix.encode()
    low, high = 0, len(data)
    while low < high:
        start = data.rfind(b"\n", 0, (low + high) // 2) + 1
        end = data.index(b"\n", start)
        if data.startswith(wanted, start):
            return dict(entry.split("=") for entry in data[start:end].decode().split("|"))
        low, high = (end + 1, high) if data[start : start + len(wanted)] < wanted else (low, start)
    return {}


_FILES = Memo(packaged)
_ENTRIES = Memo(_entries)
