"""Read what a prompt asks for, without looking at the store."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise

from ..text import cues, dates, display, identifiers, lexicon, sentences
from ..text.lexicon import CACHED_WORDS
from ..text.words import ENGLISH, GERMAN, PAIR, SIGN, STOP, WORD, Word, accented, language_of, words_of
from . import weights

READ_AT_EACH_END = 8_000  # characters of a long paste: what is asked stands before or after it
LONG = 50  # words
LONGEST_CLAUSE = 14  # words; a longer sentence is cut at its commas

_CLAUSE_ENDS = (*sentences.ENDS, ":", ";")
_WHOLE_ONLY = (identifiers.IP, identifiers.MAC, identifiers.VERSION)  # their pieces would only find their twins


class Concept:
    """Hold one thing that the prompt names. `forms` are the terms that stand for it, each with how well it does."""

    __slots__ = ("followers", "forms", "in_history", "typed", "word", "worth")

    def __init__(self, word: Word, worth: float) -> None:
        self.word = self.typed = word  # they differ for a part of a compound
        self.worth = worth
        self.forms = {word.term: 1.0}
        self.followers: tuple[Concept, ...] = ()  # those that come right after it in the prompt
        self.in_history = True  # a date or a word such as "again" picks messages, but is not looked for in them

    @property
    def is_identifier(self) -> bool:
        return self.worth >= weights.IDENTIFIER

    def add_form(self, term: str, strength: float) -> None:
        if strength > self.forms.get(term, 0):
            self.forms[term] = strength


class Clause:
    """Hold a sentence or part of one. Relevance is judged by clause, so that a paste does not drown a question."""

    def __init__(self, text: str, *, asks: bool) -> None:
        self.words = words = words_of(text)
        inner = "" if text[1:].islower() else text.partition(" ")[2]
        self.capitalised = set(words_of(" ".join(filter(str.istitle, inner.split()))))
        self.concepts: dict[Concept, float] = {}  # each with its stress
        self.worth = 0.0
        spellings = [word.spelling for word in words]
        self.asks = asks or not cues.ASKING.isdisjoint(spellings)
        self.is_personal = cues.is_personal(spellings, asks=self.asks)
        self.proposes = cues.PROPOSING.within(spellings)
        self.is_order = not self.asks and not cues.AFTER_AN_ORDER.isdisjoint(spellings[1:2])  # "try again", "ship it"
        self.asks_how_things_are = cues.asks_for_explanation(spellings)
        # "The speed of light" is no speed of the user's.
        self.of_something = {word for word, following in pairwise(words) if following.spelling in cues.OF}
        self.is_general = not self.is_personal and not cues.GENERAL.isdisjoint(spellings)

    def is_chance_match(self, concept: Concept) -> bool:
        """Tell whether the clause asks for more than this word, which is no name that only the user's world has."""
        others = [other.worth for other in self.concepts if other.typed is not concept.typed]
        is_name = concept.typed.shape != WORD or frequency(concept.word, "") == lexicon.RARE
        if self.asks_how_things_are:
            return bool(others) and not (is_name and (concept.word in self.capitalised or concept.is_identifier))
        is_singled_out = self.concepts[concept] > 1 and concept.word not in self.of_something
        is_all_it_says = max(others, default=0) <= weights.FREQUENT_WORD and concept.word not in self.capitalised
        return bool(others) and not (is_name or is_singled_out or is_all_it_says)


class Prompt:
    """Hold a prompt's clauses, the things that they name, and how it is meant."""

    def __init__(self, typed: str, now: float) -> None:
        text = "" if cues.is_host_notice(typed) else cues.without_slash_command(cues.without_time_stamp(typed))
        self.text = text = display.both_ends(text, READ_AT_EACH_END)
        self.now = now
        self.is_command = typed.startswith("/") and not text.startswith(typed[:200])
        self.clauses = _clauses(text)
        self.words = [word for clause in self.clauses for word in clause.words]
        self.spellings = spellings = [word.spelling for word in self.words]
        self.is_long = len(self.words) > LONG
        self.language = language_of(self.words) or (ENGLISH if self.is_long else "")  # code or a log, then
        self.concepts: dict[str, Concept] = {}
        for clause in self.clauses:
            self._name_concepts(clause)
        self.identifiers = [concept for concept in self.concepts.values() if concept.is_identifier]
        starred = (words_of(chunk) for chunk in (text.split() if "*" in text else ()) if chunk.endswith("*"))
        self.prefixes = {words[-1].term for words in starred if words}
        self.unfinished: Concept | None = None
        self.accented = [] if self.is_long else accented(text)
        self.periods = list(dates.periods(self.words, now))
        # Deep in a paste, "again" is not the user's word.
        pointers = [at for at in cues.PAST.places(spellings) if not LONG <= at < len(spellings) - LONG]
        for at in [*pointers, *(at for period in self.periods for at in period.words)]:
            if concept := self.concepts.get(self.words[at].term):
                concept.in_history = False

        self.is_trivial = all(word.shape == STOP or word.spelling in lexicon.PLEASANTRIES for word in self.words)
        self.questions = sum([clause.asks for clause in self.clauses])
        self.asks = self.questions > 0
        is_own_affair = any(clause.asks and clause.is_personal and not clause.proposes for clause in self.clauses)
        is_of_the_past = is_own_affair or (self.asks and bool(self.periods))
        self.points_back = bool(pointers) or (is_of_the_past and not self.is_long)
        # In a long prompt, what its questions name is looked for first.
        self.asked = {concept for clause in self.clauses if clause.asks and self.is_long for concept in clause.concepts}
        for clause in self.clauses if self.asks_how_to else ():  # in "how do I run the tests", the verb says nothing
            for verb in [each for each in clause.concepts if each.word.spelling == "run" and len(clause.concepts) > 1]:
                clause.worth = max(clause.worth - verb.worth, weights.FREQUENT_WORD)
                del clause.concepts[verb]
        self.asks_when = "when" in spellings[:3] or "wann" in spellings[:3] or "ago" in spellings
        self.asks_assistant = cues.asks_what_assistant_said(spellings)

    def leave_open(self) -> None:
        """Take the last word for a beginning, unless a space has ended it. Even "do" may become "docker"."""
        if self.words and not self.text[-1].isspace():
            word = self.words[-1]
            self.unfinished = self.concepts.get(word.term) or self._name(self.clauses[-1], word, weights.CHARACTER, 1)

    @property
    def is_chore(self) -> bool:
        """Tell whether it is a routine order that names no subject, such as "commit and push"."""
        return self._says_only(cues.CHORES)

    @property
    def asks_for_recap(self) -> bool:
        """Tell whether it asks about past work as a whole: "where did we leave off?", "what did we do yesterday?"."""
        is_of_the_past = bool(self.periods) or cues.PAST.within(self.spellings) or "we" in self.spellings
        return is_of_the_past and self.points_back and self.asks and self._says_only(cues.WORK)

    @property
    def asks_for_todos(self) -> bool:
        return not self.is_long and cues.TODOS.within(self.spellings)

    @property
    def asks_how_to(self) -> list[str]:
        """Return the purposes of commands that it asks for: "test" in "how do I run the tests here?"."""
        if self.is_long or not cues.HOW_TO.within(self.spellings):
            return []
        named = [purpose for purpose, words in cues.PURPOSES.items() if not words.isdisjoint(self.spellings)]
        return named or ["start"] * self._says_only(cues.STARTING) * ("run" in self.spellings)

    def _says_only(self, spellings: frozenset[str]) -> bool:
        said = (concept.word.spelling for concept in self.concepts.values() if concept.in_history)
        return all(spelling in spellings or spelling in lexicon.PLEASANTRIES for spelling in said)

    @property
    def refers_back(self) -> bool:
        """Tell whether it has a pronoun, and no subject of its own."""
        spellings = self.spellings
        worth = sum([clause.worth for clause in self.clauses])
        has_pronoun = not cues.REFERRING.isdisjoint(spellings[-1:]) or not {"it", "its", "es"}.isdisjoint(spellings)
        return has_pronoun and worth <= 1.5 * weights.COMMON_WORD and cues.WEATHER_AND_TIME.isdisjoint(spellings)

    def _name_concepts(self, clause: Clause) -> None:
        before, stress, language = "", weights.INDEFINITE if clause.is_order else 1.0, self.language
        previous = None
        for word in clause.words:
            if word.is_stop(language) or word.spelling in cues.REMEMBERING:
                stress = _STRESS.get(word.spelling, 1.0)
            else:
                worth = worth_of(word, language, before)
                if language == ENGLISH and word in clause.capitalised:
                    # A name, though it is a word too.
                    worth = max(worth, min(worth + weights.CAPITAL, weights.RARE_WORD))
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
    """Return how usual a word is: in the prompt's language if that has it, else in English."""
    english = lexicon.look_up(lexicon.ENGLISH_STEM + word.term)
    is_settled = language == ENGLISH or (english and language != GERMAN)  # a name or a typo may have a German stem
    german = None if is_settled else lexicon.german_entry(word.spelling)
    entry = german or english
    return entry.frequency if entry else lexicon.RARE


@lru_cache(CACHED_WORDS)
def _word_worth(word: Word, language: str) -> float:
    if len(word.spelling) == 1:
        return weights.FREQUENT_WORD
    by_frequency = {lexicon.FREQUENT: weights.FREQUENT_WORD, lexicon.COMMON: weights.COMMON_WORD}
    return by_frequency.get(frequency(word, language), weights.RARE_WORD)


def worth_of(word: Word, language: str, before: str = "") -> float:
    if word.shape == WORD:
        return _word_worth(word, language)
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


def _clauses(text: str) -> list[Clause]:
    clauses = []
    for sentence in sentences.split(text, _CLAUSE_ENDS):
        parts = sentence.split(", ") if sentence.count(" ") >= LONGEST_CLAUSE else [sentence]
        asks = sentences.is_question(sentence) or "?" in sentence.rpartition(" ")[2]
        clauses += [Clause(part, asks=asks) for part in parts]
    return clauses


_STRESS = {
    **dict.fromkeys(cues.DEFINITE, weights.DEFINITE),
    **dict.fromkeys(cues.INDEFINITE | cues.BEFORE_A_VERB, weights.INDEFINITE),
}
