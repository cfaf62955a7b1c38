"""What a prompt asks for, read without looking at the store."""

from __future__ import annotations

from ..text import dates, identifiers, lexicon, stopwords
from ..text.memo import Memo
from ..text.stems import german_stem
from ..text.words import ENGLISH, GERMAN, PAIR, PLAIN, SIGN, STOP, WORD, Word, language_of, read
from . import weights

READ_AT_EACH_END = 8_000  # characters of a long paste: what is asked stands before or after it

_SENTENCE_ENDS = (".", "?", "!", ":", ";", "。", "？", "！")
_ASKING = frozenset(
    """
    what whats which who whos whose where wheres when why how remind welche welcher welches welchen welchem wer wen
    wem wo wann warum wie wieviel wohin woher
    """.split()
)
_PERSONAL = frozenset(
    "my our mine we mein meine meinen meinem meiner meines unser unsere unseren unserem unserer wir".split()
)
_SAYING = frozenset(
    """
    said say told tell mentioned mention suggested suggest recommended recommend gave give provided provide wrote
    listed explained made created answer advice suggestion recommendation gesagt empfohlen vorgeschlagen genannt
    erklart
    """.split()
)


class Concept:
    """One thing that the prompt names. `forms` are the terms that stand for it, each with how well it does."""

    __slots__ = ("forms", "in_history", "is_prefix", "word", "worth")

    def __init__(self, word: Word, worth: float) -> None:
        self.word = word
        self.worth = worth
        self.forms = {word.term: 1.0}
        self.is_prefix = False  # typed with a star
        self.in_history = True  # a speaker's name or a date picks messages, but is not looked for in them

    def add_form(self, term: str, strength: float) -> None:
        if strength > self.forms.get(term, 0):
            self.forms[term] = strength


class Sentence:
    def __init__(self, words: list[Word], *, asks: bool) -> None:
        self.words = words
        self.concepts: dict[Concept, None] = {}  # a set that keeps its order
        spellings = [word.spelling for word in words]
        self.asks = asks or not _ASKING.isdisjoint(spellings[:2])
        self.is_personal = not _PERSONAL.isdisjoint(spellings)


class Query:
    def __init__(self, prompt: str, now: float) -> None:
        if len(prompt) > 2 * READ_AT_EACH_END:
            prompt = f"{prompt[:READ_AT_EACH_END].rpartition(' ')[0]}\n{prompt[-READ_AT_EACH_END:].partition(' ')[2]}"
        self.text = prompt
        self.now = now
        self.sentences = _sentences(prompt)
        self.words = [word for sentence in self.sentences for word in sentence.words]
        self.language = language_of(self.words)
        self.concepts: dict[str, Concept] = {}
        for sentence in self.sentences:
            self._name_concepts(sentence)
        for chunk in prompt.split() if "*" in prompt else ():
            if chunk.endswith("*") and (starred := read(chunk)) and starred[-1].term in self.concepts:
                self.concepts[starred[-1].term].is_prefix = True
        self.periods = list(dates.periods(self.words, now))
        for word in (self.words[at] for period in self.periods for at in period.words):
            if concept := self.concepts.get(word.term):
                concept.in_history = False
        self.speakers: set[str] = set()  # filled in by `expand`
        spellings = [word.spelling for word in self.words]
        self.is_trivial = _is_command(prompt) or all(
            word.shape == STOP or word.spelling in stopwords.PLEASANTRIES for word in self.words
        )
        self.asks_when = "when" in spellings[:3] or "wann" in spellings[:3] or "ago" in spellings
        self.asks_assistant = _asks_assistant(spellings)

    @property
    def identifiers(self) -> list[Concept]:
        return [concept for concept in self.concepts.values() if concept.worth >= weights.IDENTIFIER]

    def _name_concepts(self, sentence: Sentence) -> None:
        before = ""
        for word in sentence.words:
            if not word.is_stop(self.language):
                self._name(sentence, word, _worth(word, self.language, before))
                if word.parts and word.shape not in (identifiers.IP, identifiers.MAC, identifiers.VERSION):
                    self._name_parts(sentence, word)
            before = word.spelling

    def _name_parts(self, sentence: Sentence, whole: Word) -> None:
        parts = [part for part in whole.within() if not part.is_stop(self.language)]
        for part in parts:
            if whole.shape == WORD:  # "gluten-free": the halves share its worth, and the joined word is both
                concept = self._name(sentence, part, _worth(part, self.language) * weights.COMPOUND_PARTS / len(parts))
                concept.add_form(whole.term, 1.0)
            else:
                self._name(sentence, part, _worth(part, self.language) * weights.PIECE)
        if whole.shape == WORD and parts:
            sentence.concepts.pop(self.concepts[whole.term], None)
            self.concepts[whole.term].worth *= weights.PIECE

    def _name(self, sentence: Sentence, word: Word, worth: float) -> Concept:
        concept = self.concepts.get(word.term)
        if concept is None:
            concept = self.concepts[word.term] = Concept(word, worth)
        elif worth > concept.worth:
            concept.worth = worth
        sentence.concepts[concept] = None
        return concept


def frequency(word: Word, language: str) -> str:
    """How usual a word is: in the prompt's language if that has it, else in the other."""
    english, german = _FREQUENCIES[word.spelling]
    return (german or english if language == GERMAN else english or german) or lexicon.RARE


def _frequencies(spelling: str) -> tuple[str, str]:
    english = lexicon.look_up(lexicon.ENGLISH_STEM + PLAIN[spelling].term)
    german = lexicon.look_up(lexicon.GERMAN_STEM + german_stem(spelling))
    return english.frequency if english else "", german.frequency if german else ""


def _worth(word: Word, language: str, before: str = "") -> float:
    if word.shape == WORD:
        if len(word.spelling) == 1:
            return weights.FREQUENT_WORD
        if language == ENGLISH and not _FREQUENCIES[word.spelling][0]:  # a name can have the stem of a German word
            return weights.RARE_WORD
        usual = frequency(word, language)
        return {lexicon.FREQUENT: weights.FREQUENT_WORD, lexicon.COMMON: weights.COMMON_WORD}.get(
            usual, weights.RARE_WORD
        )
    if word.shape == identifiers.NUMBER:
        is_round = word.term.endswith("00") or "." in word.term or (len(word.term) == 4 and "1900" < word.term < "2100")
        if before == "port" or (len(word.term) >= 4 and not is_round):
            return weights.IDENTIFIER
        return weights.COMMON_WORD if len(word.term) >= 3 else weights.SHORT_NUMBER
    if word.shape in identifiers.EXACT_SHAPES:
        return weights.IDENTIFIER
    return {PAIR: weights.CHARACTER_PAIR, SIGN: weights.CHARACTER}.get(word.shape, weights.RARE_WORD)


def _sentences(prompt: str) -> list[Sentence]:
    sentences = []
    for line in prompt.replace("。", "。\n").replace("？", "?\n").splitlines():
        chunks, start = line.split(), 0
        for end, chunk in enumerate(chunks, 1):
            # A short word before a dot is more often "Dr." or "19." than the end of a sentence.
            if end == len(chunks) or (chunk.endswith(_SENTENCE_ENDS) and (len(chunk) > 4 or chunk[-1] != ".")):
                sentences.append(Sentence(read(" ".join(chunks[start:end])), asks="?" in chunk))
                start = end
    return sentences


def _is_command(prompt: str) -> bool:
    """`/clear` is one; `/srv/backup is full` and `/etc is full` are not."""
    first = next(iter(prompt.split(None, 1)), "")
    name = first[1:].replace("-", "").replace("_", "").replace(":", "")
    folders = "bin boot data dev etc home lib media mnt opt proc root run srv sys tmp usr var".split()
    return first.startswith("/") and name.isalnum() and name not in folders


def _asks_assistant(spellings: list[str]) -> bool:
    """ "You told me", "did you suggest", "hast du empfohlen"; but not "can you tell me"."""
    for at, spelling in enumerate(spellings):
        reach = {"you": 3, "your": 3, "du": 11}.get(spelling, 0)  # German puts the verb last
        is_request = spellings[at - 1] in ("can", "could", "would", "will", "kannst")
        if reach and not is_request and not _SAYING.isdisjoint(spellings[at + 1 : at + 1 + reach]):
            return True
    return False


_FREQUENCIES = Memo(_frequencies)
