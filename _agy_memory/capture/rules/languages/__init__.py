"""What the rules know of English and German, as tables of phrases."""

from __future__ import annotations

import re

from ....text import lexicon, words
from ....text.stems import german_stem
from .english import ENGLISH
from .german import GERMAN
from .language import Language, Phrases, part

__all__ = ["ENGLISH", "GERMAN", "Language", "Phrases", "language_of", "part"]

_UMLAUT = re.compile(r"\b[a-z]*[äöüß]")  # in a word that is no name


def language_of(text: str, otherwise: Language = ENGLISH) -> Language:
    """By its function words. If a terse text has none that tell: by umlauts, the dictionary, or a "new" or "neu"."""
    found = words.words_of(text)
    votes = sum(word.vote for word in found) or -len(_UMLAUT.findall(text)) or sum(map(_vote, found))
    votes = votes or bool(ENGLISH.change.within(text)) - bool(GERMAN.change.within(text))
    return ENGLISH if votes > 0 else GERMAN if votes < 0 else otherwise


def _vote(word: words.Word) -> int:
    is_english = lexicon.look_up(lexicon.ENGLISH_STEM + word.term) is not None
    return is_english - (lexicon.look_up(lexicon.GERMAN_STEM + german_stem(word.spelling)) is not None)
