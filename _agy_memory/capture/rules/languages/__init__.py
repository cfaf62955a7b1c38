"""What the rules know of English and German, as tables of phrases."""

from __future__ import annotations

from ....text import lexicon, words
from ....text.stems import german_stem
from .english import ENGLISH
from .german import GERMAN
from .language import Language, Phrases, part

__all__ = ["ENGLISH", "GERMAN", "Language", "Phrases", "language_of", "part"]


def language_of(text: str, otherwise: Language = ENGLISH) -> Language:
    """By its function words, and where a terse text has none that tell, by the dictionary."""
    found = words.read(text)
    votes = sum(word.vote for word in found) or sum(map(_vote, found))
    return ENGLISH if votes > 0 else GERMAN if votes < 0 else otherwise


def _vote(word: words.Word) -> int:
    is_english = lexicon.look_up(lexicon.ENGLISH_STEM + word.term) is not None
    return is_english - (lexicon.look_up(lexicon.GERMAN_STEM + german_stem(word.spelling)) is not None)
