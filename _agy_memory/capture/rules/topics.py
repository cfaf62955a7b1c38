"""The words that say what a text is about, and when two words mean the same, also across the two languages."""

from __future__ import annotations

import re
from functools import lru_cache

from ...text import lexicon
from ...text.stems import german_stem
from ...text.values import without_values
from ...text.words import PLAIN, STOP, WORD, words_of
from .claims import SINGLE, Claim
from .phrases import ENGLISH, GERMAN, Language, Phrases

# They say how something is stated, not what about.
_EMPTY = Phrases(
    r"""
    user users nutzer benutzer use[sd]? using prefer\w* pref prefs like[sd]? wants? always never ever decid\w+
    decision chose agreed settled going go goes went take[sn]? runs? called named daily every current keep make
    sure remember stop future default general rule team repo repository project longer anymore one immer nie
    niemals stets generell grundsätzlich bevorzug\w+ lieber mag (?:be)?nutz(?:en?|t) verwende[nt]? nehmen? nimmt
    entschieden entscheidung beschlossen läuft liegt heißt täglich zukunft projekt s entry entries record notes? eintrag
    update change got retired quit left renewed expired loves? hates? enjoys? dislikes? liebe hasse need needs
    """.split()
)
# A subject may have or lack these and be the same: "the staging server's IP address" is "the staging IP".
_SLIGHT = Phrases(
    r"""
    server host machine box address number service app instance job time day date location place name version ip
    port url weekly nightly monthly annual regular usual main own little family whole provider amount adresse
    nummer dienst zeit uhrzeit tag datum ort wöchentliche? monatliche? nächtliche anbieter meeting system
    evening morning fee plan size length dauer
    """.split()
)
# Whose something is, or which of several: these never go without saying.
_DISTINCTIVE = Phrases(
    r"""
    wife husband partner son daughter mother father mom mum dad sister brother parents boss friend neighbou?r
    colleague grand\w+ kids? dog cat work guest old second test dev staging frau mann sohn tochter mutter vater
    schwester bruder eltern chef(?:in)? oma opa hund katze gäste
    """.split()
)
# Other names for what `claims.SINGLE` lists.
_ALIASES = {
    "home": "home address city residence location live lives town wohnort adresse wohnt wohne",
    "employer": "employer work works company job workplace arbeitgeber arbeit firma arbeitet arbeite",
    "job": "job role title profession occupation position beruf rolle",
    "car": "car vehicle drive drives auto wagen fahrzeug fahre fährt",
    "birthday": "birthday born geburtstag geboren",
}
_TITLED = re.compile(r"\b(?:Herrn?|Frau|Familie|Firma|Dr\.?) [A-ZÄÖÜ]")
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")


def topic_words(text: str, language: Language, *, with_values: bool = False) -> list[str]:
    """In lower case and in order, each once."""
    text = language.change.removed_from(re.sub(r"['’]s\b", "", text))
    text = _EMPTY.removed_from(language.adverb.removed_from(text if with_values else without_values(text)))
    found = _WORD.findall(text.lower())
    code = "de" if language is GERMAN else "en"
    return list(dict.fromkeys(word for word in found if any(not each.is_stop(code) for each in words_of(word))))


def subject_words(claim: Claim) -> list[str]:
    if claim.is_own and claim.relation in SINGLE:
        return [claim.relation]
    return topic_words(claim.subject, claim.language, with_values=True)


def telling(words: list[str]) -> list[str]:
    return [word for word in words if not is_slight(word)]


@lru_cache(maxsize=20_000)
def is_slight(word: str) -> bool:
    return _SLIGHT.covers(word)


def is_distinctive(word: str) -> bool:
    return _DISTINCTIVE.covers(word)


def has_name(text: str, language: Language) -> bool:
    """A word with a capital, where that tells anything, or one that no dictionary has."""
    if _TITLED.search(text):
        return True
    for word in _WORD.findall(text):
        if word[0].isupper() and len(word) > 1 and (language is ENGLISH or not _is_known(word.lower())):
            return True
        if (
            len(word) > 2
            and not _is_known(word.lower())
            and not word.endswith(("ing", "ed", "ly", "y", "ous", "ive", "ful", "able", "ig", "lich", "isch", "t"))
        ):
            return True
    return False


class Vocabulary:
    """The words of a text, to ask whether it speaks of something."""

    def __init__(self, words: list[str]) -> None:
        parts = [part for word in words for part in _parts(word)]
        self._terms = {term for word in words + parts for term in _stems(word)}

    def __contains__(self, word: str) -> bool:
        if any(self._terms.issuperset(form.split("+")) for form in forms(word)):
            return True
        parts = [part for part in _parts(word) if not is_slight(part)]
        return bool(parts) and all(not self._terms.isdisjoint(forms(part)) for part in parts)


def search_terms(word: str) -> set[str]:
    """The index terms under which an item that speaks of the word may be found."""
    return {term for each in (word, *_parts(word)) for form in forms(each) for term in form.split("+")}


@lru_cache(maxsize=20_000)
def forms(word: str) -> frozenset[str]:
    """Its stems, translations and synonyms. `wash+machin` stands for two terms together."""
    related = set(_stems(word)) | {term for alias in _ALIASES.get(word, "").split() for term in _stems(alias)}
    for entry in _entries(word):
        related.update(entry.translations, entry.synonyms)
    return frozenset(related)


@lru_cache(maxsize=20_000)
def _stems(word: str) -> frozenset[str]:
    return frozenset(stem for each in words_of(word) for stem in (each.term, german_stem(each.spelling)))


@lru_cache(maxsize=20_000)
def _parts(word: str) -> list[str]:
    """Of a German compound."""
    spellings = (each.spelling for each in words_of(word) if not lexicon.look_up(lexicon.ENGLISH_STEM + each.term))
    found = [part for spelling in spellings for part in lexicon.compound_parts(spelling)]
    return [part for part in found if not any(part != other and part in other for other in found)]


def _entries(word: str) -> list[lexicon.Entry]:
    spellings = [each.spelling for each in words_of(word) if each.shape == WORD]
    keys = [lexicon.ENGLISH_STEM + PLAIN[each].term for each in spellings]
    entries = [*map(lexicon.look_up, keys), *map(lexicon.german_entry, spellings)]
    return [entry for entry in entries if entry]


def _is_known(word: str) -> bool:
    return bool(_entries(word) or _parts(word)) or all(each.shape == STOP for each in words_of(word))
