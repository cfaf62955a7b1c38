"""All that the rules know of English and German is in these tables. The rules themselves name no word."""

from __future__ import annotations

from ...text import words
from .english import ENGLISH
from .german import GERMAN
from .language import Language, part

__all__ = ["ENGLISH", "GERMAN", "Language", "language_of", "part"]


def language_of(text: str, otherwise: Language = ENGLISH) -> Language:
    known = {words.ENGLISH: ENGLISH, words.GERMAN: GERMAN}
    return known.get(words.language_of(words.read(text)), otherwise)
