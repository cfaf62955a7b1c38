"""Cut prose into sentences. It runs before every prompt, so it uses no regular expression."""

from __future__ import annotations

from .dates import MONTHS
from .lexicon import word_set

ENDS = (".", "?", "!")
_CLOSERS = "\"'”’»)*_"
_ABBREVIATIONS = word_set("dr mr mrs ms prof st nr hr fr ca bzw vs approx inkl tel evtl e.g i.e z.b med cf")
# Before a number with a dot, these make it a German ordinal: "am 3. Stock".
_BEFORE_AN_ORDINAL = word_set("am dem den der die das vom zum im ab bis jeden")
_FULL_WIDTH = str.maketrans({"。": "。\n", "？": "？\n", "！": "！\n"})


def split(text: str, ends: tuple[str, ...] = ENDS) -> list[str]:
    """Return a text's sentences, with single spaces. Each line starts a new one, as does a space after `ends`."""
    found = []
    last_signs = "".join(ends) + _CLOSERS
    for line in (text if text.isascii() else text.translate(_FULL_WIDTH)).splitlines():
        chunks, start = line.split(), 0
        for at in [at for at, chunk in enumerate(chunks[:-1]) if chunk[-1] in last_signs]:
            if chunks[at].rstrip(_CLOSERS).endswith(ends) and not _goes_on(chunks, at, is_first=at == start):
                found.append(" ".join(chunks[start : at + 1]))
                start = at + 1
        if chunks:
            found.append(" ".join(chunks[start:]))
    return found


def clauses(sentence: str) -> list[str]:
    """Return a sentence's parts between commas, colons, semicolons, dashes and brackets."""
    return split(sentence.replace(" (", ", ").replace("—", ", "), (",", ";", ":", "-", "–"))


def is_question(sentence: str) -> bool:
    return sentence.rstrip(_CLOSERS + "!").endswith(("?", "？"))


def _goes_on(chunks: list[str], at: int, *, is_first: bool) -> bool:
    """Tell whether a word's dot belongs to it: an abbreviation, an initial, a list's number or an ordinal."""
    if not chunks[at].endswith("."):
        return False
    word = chunks[at][:-1].lstrip("(*").lower()
    if word.isdecimal() and len(word) <= 2:
        return is_first or chunks[at - 1].lower() in _BEFORE_AN_ORDINAL or chunks[at + 1].lower().strip(".,") in MONTHS
    return word in _ABBREVIATIONS or (len(word) == 1 and word.isalpha()) or word.endswith("str")
