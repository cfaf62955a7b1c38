"""What a prompt asks for, read without looking at the store."""

from __future__ import annotations

from ..text import cues, dates, identifiers, lexicon, stopwords
from ..text.memo import Memo
from ..text.words import ENGLISH, GERMAN, PAIR, SIGN, STOP, WORD, Word, language_of, read
from . import weights

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .similarity import Meaning

READ_AT_EACH_END = 8_000  # characters of a long paste: what is asked stands before or after it
LONG = 50  # words
LONGEST_CLAUSE = 14  # words; a longer sentence is cut at its commas

_SENTENCE_ENDS = (".", "?", "!", ":", ";")
_WHOLE_ONLY = (identifiers.IP, identifiers.MAC, identifiers.VERSION)  # their pieces would only find their twins


class Concept:
    """One thing that the prompt names. `forms` are the terms that stand for it, each with how well it does."""

    __slots__ = ("followers", "forms", "in_history", "word", "worth")

    def __init__(self, word: Word, worth: float) -> None:
        self.word = word
        self.worth = worth
        self.forms = {word.term: 1.0}
        self.followers: tuple[Concept, ...] = ()  # those that come right after it in the prompt
        self.in_history = True  # a speaker's name or a date picks messages, but is not looked for in them

    @property
    def is_identifier(self) -> bool:
        return self.worth >= weights.IDENTIFIER

    def add_form(self, term: str, strength: float) -> None:
        if strength > self.forms.get(term, 0):
            self.forms[term] = strength


class Clause:
    """A sentence, or a part of a long one. Relevance is judged by clause, so that a paste does not drown a question."""

    def __init__(self, text: str, *, asks: bool) -> None:
        self.words = words = read(text)
        inner = "" if text[1:].islower() else text.partition(" ")[2]
        self.capitalised = set(read(" ".join(filter(str.istitle, inner.split()))))
        self.concepts: dict[Concept, float] = {}  # each with its stress
        self.worth = 0.0
        spellings = [word.spelling for word in words]
        self.asks = asks or not cues.ASKING.isdisjoint(spellings)
        self.is_personal = cues.is_personal(spellings, asks=self.asks)
        self.is_general = not self.is_personal and not cues.GENERAL.isdisjoint(spellings)


class Query:
    def __init__(self, prompt: str, now: float, session: str = "") -> None:
        if len(prompt) > 2 * READ_AT_EACH_END:
            prompt = f"{prompt[:READ_AT_EACH_END].rpartition(' ')[0]}\n{prompt[-READ_AT_EACH_END:].partition(' ')[2]}"
        self.text = prompt
        self.now = now
        self.session = session
        self.clauses = _clauses(prompt)
        self.words = [word for clause in self.clauses for word in clause.words]
        self.is_long = len(self.words) > LONG
        self.language = language_of(self.words) or (ENGLISH if self.is_long else "")  # code or a log, then
        self.concepts: dict[str, Concept] = {}
        for clause in self.clauses:
            self._name_concepts(clause)
        self.identifiers = [concept for concept in self.concepts.values() if concept.worth >= weights.IDENTIFIER]
        starred = (read(chunk) for chunk in (prompt.split() if "*" in prompt else ()) if chunk.endswith("*"))
        self.prefixes = {words[-1].term for words in starred if words}
        self.periods = list(dates.periods(self.words, now))
        for word in (self.words[at] for period in self.periods for at in period.words):
            if concept := self.concepts.get(word.term):
                concept.in_history = False
        self.subject: set[Concept] = set()  # added by `working_memory`
        self.speakers: set[str] = set()  # filled in by `expand`
        self.meaning: Meaning | None = None  # given by `similarity`, if vectors are on

        spellings = [word.spelling for word in self.words]
        self.is_trivial = cues.is_slash_command(prompt) or all(
            word.shape == STOP or word.spelling in stopwords.PLEASANTRIES for word in self.words
        )
        # In a long prompt, what its questions name is looked for first.
        self.asked = {concept for clause in self.clauses if clause.asks and self.is_long for concept in clause.concepts}
        self.asks_when = "when" in spellings[:3] or "wann" in spellings[:3] or "ago" in spellings
        self.asks_assistant = cues.asks_what_assistant_said(spellings)

    @property
    def refers_back(self) -> bool:
        """Whether it has a pronoun, and no subject of its own."""
        spellings = [word.spelling for word in self.words]
        worth = sum([clause.worth for clause in self.clauses])
        has_pronoun = not cues.REFERRING.isdisjoint(spellings[-1:]) or not {"it", "its", "es"}.isdisjoint(spellings)
        return has_pronoun and worth <= 1.5 * weights.COMMON_WORD and cues.WEATHER_AND_TIME.isdisjoint(spellings)

    def _name_concepts(self, clause: Clause) -> None:
        before, stress, language = "", 1.0, self.language
        previous = None
        for word in clause.words:
            if word.is_stop(language):
                stress = _STRESS.get(word.spelling, 1.0)
            else:
                worth = worth_of(word, language, before)
                if language == ENGLISH and word in clause.capitalised:
                    worth = max(
                        worth, min(worth + weights.CAPITAL, weights.RARE_WORD)
                    )  # a name, though it is a word too
                    if len(clause.capitalised) > 1 and worth_of(word, language) < worth:
                        stress = weights.TITLE_WORD
                clause.worth += worth
                name = self._name_with_parts if word.parts and word.shape not in _WHOLE_ONLY else self._name
                concept = name(clause, word, worth, stress)
                if previous and concept not in previous.followers:
                    previous.followers += (concept,)
                previous = concept
                if before not in cues.DEFINITE and before not in cues.INDEFINITE:
                    stress = 1.0  # only an article reaches two words far
            before = word.spelling

    def _name_with_parts(self, clause: Clause, whole: Word, worth: float, stress: float) -> Concept:
        addresses = [part for part in whole.within() if part.shape in (identifiers.IP, identifiers.MAC)]
        parts = [part for part in whole.within() if not part.is_stop(self.language)]
        if addresses:  # inside a URL or a path, an address is still what is meant
            self._name(clause, whole, worth, stress)
            return [self._name(clause, address, weights.IDENTIFIER, stress) for address in addresses][-1]
        is_hyphenated = whole.shape == WORD and parts  # "gluten-free" is its halves, and the joined word is both
        for part in parts:
            share = weights.HYPHENATED if is_hyphenated else weights.PIECE
            concept = self._name(clause, part, share * worth_of(part, self.language), stress)
            if is_hyphenated:
                concept.add_form(whole.term, 1.0)
        return self._name(clause, whole, worth * (weights.PIECE if is_hyphenated else 1), stress)

    def _name(self, clause: Clause, word: Word, worth: float, stress: float) -> Concept:
        concept = self.concepts.get(word.term)
        if concept is None:
            concept = self.concepts[word.term] = Concept(word, worth)
        elif worth > concept.worth:
            concept.worth = worth
        clause.concepts[concept] = stress
        return concept


def frequency(word: Word, language: str) -> str:
    """How usual a word is: in the prompt's language if that has it, else in English."""
    english = lexicon.look_up(lexicon.ENGLISH_STEM + word.term)
    is_settled = language == ENGLISH or (english and language != GERMAN)  # a name or a typo may have a German stem
    german = None if is_settled else lexicon.german_entry(word.spelling)
    entry = german or english
    return entry.frequency if entry else lexicon.RARE


def _word_worth(key: tuple[Word, str]) -> float:
    word, language = key
    if len(word.spelling) == 1:
        return weights.FREQUENT_WORD
    by_frequency = {lexicon.FREQUENT: weights.FREQUENT_WORD, lexicon.COMMON: weights.COMMON_WORD}
    return by_frequency.get(frequency(word, language), weights.RARE_WORD)


def worth_of(word: Word, language: str, before: str = "") -> float:
    if word.shape == WORD:
        return _WORD_WORTHS[word, language]
    if word.shape == identifiers.NUMBER:
        is_round = word.term.endswith("00") or "." in word.term or (len(word.term) == 4 and "1900" < word.term < "2100")
        if before == "port" or (len(word.term) >= 4 and not is_round):
            return weights.IDENTIFIER
        return weights.COMMON_WORD if len(word.term) >= 3 else weights.SHORT_NUMBER
    if word.shape in identifiers.EXACT_SHAPES:
        return weights.IDENTIFIER
    if word.shape in (PAIR, SIGN):
        return weights.CHARACTER if word.shape == SIGN or cues.has_particle(word.term) else weights.CHARACTER_PAIR
    return weights.RARE_WORD


def _clauses(prompt: str) -> list[Clause]:
    clauses = []
    for line in prompt.replace("。", "。\n").replace("？", "?\n").splitlines():
        chunks, start = line.split(), 0
        for end, chunk in enumerate(chunks, 1):
            # A short word before a dot is more often "Dr." or "19." than the end of a sentence.
            if end == len(chunks) or (chunk.endswith(_SENTENCE_ENDS) and (len(chunk) > 4 or chunk[-1] != ".")):
                sentence = " ".join(chunks[start:end])
                parts = sentence.split(", ") if end - start > LONGEST_CLAUSE else [sentence]
                clauses += [Clause(part, asks="?" in chunk) for part in parts]
                start = end
    return clauses


_STRESS = {
    **dict.fromkeys(cues.DEFINITE, weights.DEFINITE),
    **dict.fromkeys(cues.INDEFINITE | cues.BEFORE_A_VERB, weights.INDEFINITE),
}
_WORD_WORTHS = Memo(_word_worth)
