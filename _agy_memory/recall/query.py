"""Add to a prompt what the store knows of it: its words' other forms, and its conversation."""

from __future__ import annotations

from ..clock import DAY
from ..item import Item
from ..store import conversations, index, state
from ..store.database import Store
from ..text import cues, lexicon
from ..text.lexicon import german_stem, stem
from ..text.terms import RULE, SPEAKER
from ..text.words import ENGLISH, GERMAN, WORD, plain_word
from . import weights
from .prompt import Concept, Prompt, frequency, worth_of

IN_CONTEXT, MESSAGES_IN_CONTEXT = DAY, 100  # a host that tells of no compaction is taken to keep this much
MESSAGES_IN_MIND = 6  # the last ones, which show what the conversation is about
PAUSE = DAY / 4  # after it, a prompt is like a conversation's first

Counts = dict[str, tuple[int, int]]

MOST_EXPANDED = 32  # words of one prompt; those of its questions come first
MOST_REPAIRED = 4
MOST_COMPLETIONS = 12


class Chat:
    """Describe the conversation that a prompt belongs to. Without a `session`, it is a new one."""

    def __init__(self, store: Store, session: str, now: float) -> None:
        self.session = session
        self.last_turn = conversations.last_messages(store, session, 2) if session else []
        self.is_new = not self.last_turn or now - self.last_turn[-1].at > PAUSE
        self.terms = set() if self.is_new else conversations.last_terms(store, session, MESSAGES_IN_MIND)
        self._horizon = now - IN_CONTEXT
        self.in_context: list[int] = []  # the rows of its messages that the agent still sees
        if self.last_turn:
            last = conversations.last_times(store, session, MESSAGES_IN_CONTEXT + 1)
            scrolled_out = last.pop()[1] if len(last) > MESSAGES_IN_CONTEXT else 0
            self._horizon = max(self._horizon, scrolled_out, state.get(store, state.COMPACTED, 0, session=session))
            self.in_context = [n for n, at in last if at > self._horizon]

    def has_in_context(self, item: Item) -> bool:
        """Tell whether it happened in this conversation, and so lately that the agent still sees it."""
        return bool(self.session) and item.session == self.session and item.at > self._horizon


class Query:
    """Hold a prompt for one recall. `in_mind` has the items that its conversation is about, `subject` their words."""

    def __init__(self, store: Store, prompt: Prompt, chat: Chat | None = None) -> None:
        self.prompt, self.chat = prompt, chat or Chat(store, "", prompt.now)
        self.in_mind: dict[int, float] = {}
        self.subject: set[Concept] = set()
        self.totals = index.totals(store)
        self.counts, self.speakers = expand(store, prompt)
        self.concepts = list(prompt.concepts.values())

    def add_context(self, store: Store, in_mind: dict[int, float], subject: list[Concept]) -> None:
        self.in_mind, self.subject, self.concepts = in_mind, set(subject), self.concepts + subject
        self.counts |= index.counts(store, [concept.word.term for concept in subject])


def expand(store: Store, prompt: Prompt) -> tuple[Counts, set[str]]:
    """Give the prompt's concepts their forms. Return how many items hold each, and the speakers that it names."""
    in_focus = _in_focus(prompt)
    for concept in in_focus:
        _add_related(prompt, concept, concept.word.spelling, 1.0)
        _add_phrases(concept, may_join=not prompt.is_long)
    for purpose in prompt.asks_how_to:  # a note on "the linter" says `bin/lint`
        for concept in (each for each in in_focus if each.word.spelling in cues.PURPOSES[purpose]):
            concept.add_form(plain_word(purpose).term, 1.0)
    forms = {term for concept in prompt.concepts.values() for term in concept.forms}
    counts = index.counts(store, [*forms, *(SPEAKER + concept.word.term for concept in in_focus), RULE])
    speakers = {concept.word.term for concept in in_focus if SPEAKER + concept.word.term in counts}
    for name in speakers:
        prompt.concepts[name].in_history = False

    before = {term for concept in in_focus for term in concept.forms}
    unheld = [concept for concept in in_focus if counts.keys().isdisjoint(concept.forms)]
    if prompt.is_long:  # a paste is full of unknown words that are no typos
        unheld = [concept for concept in unheld if concept in prompt.asked]
    unknown = [concept for concept in unheld if frequency(concept.word, prompt.language) == lexicon.RARE]
    repaired = [concept for concept in unknown[:MOST_REPAIRED] if _add_repairs(store, concept)]
    parts = []
    for concept in in_focus:
        if concept.word.term in prompt.prefixes:
            _add_completions(store, concept, MOST_COMPLETIONS)
        elif prompt.language != ENGLISH and concept not in repaired and not lexicon.is_english(concept.word.term):
            parts += _split_compound(prompt, concept)
    if begun := prompt.unfinished:
        _add_completions(store, begun, MOST_COMPLETIONS)
        for term in index.terms_from(store, begun.word.spelling, 4 * MOST_COMPLETIONS):  # also addresses and numbers
            begun.add_form(term, weights.COMPLETION)
        parts.append(begun)
    if added := list({term for concept in in_focus + parts for term in concept.forms} - before):
        counts |= index.counts(store, added)
    return counts, speakers


def _in_focus(prompt: Prompt) -> list[Concept]:
    """Return the words to expand. Doing so to all of a long paste would cost much, and find most by accident."""
    concepts: dict[Concept, float] = {}
    for clause in reversed(sorted(prompt.clauses, key=lambda clause: clause.asks)):  # noqa: C413 (later ones first)
        concepts |= clause.concepts
        if len(concepts) >= MOST_EXPANDED:
            break
    return [concept for concept in concepts if concept.word.shape == WORD][:MOST_EXPANDED]


def _add_related(prompt: Prompt, concept: Concept, spelling: str, strength: float) -> None:
    english = lexicon.look_up(lexicon.ENGLISH_STEM + plain_word(spelling).term)
    german = None
    if prompt.language != ENGLISH or not english:
        concept.add_form(lexicon.german_term(german_stem(spelling)), strength * weights.GERMAN_INFLECTION)
        german = lexicon.german_entry(spelling) if prompt.language != ENGLISH else None
    for entry in (german, None if german and prompt.language == GERMAN else english):
        if entry:
            _add_entry(concept, entry, strength)


def _add_entry(concept: Concept, entry: lexicon.Entry, strength: float) -> None:
    shares = (weights.TRANSLATION, weights.SYNONYM, weights.MEMBER)
    for terms, share in zip((entry.translations, entry.synonyms, entry.members), shares, strict=True):
        for term in terms:
            parts = term.split("+")
            for part in parts:  # either word of "washing machine" says less than both
                concept.add_form(part, strength * share / len(parts) ** 0.5)


def _add_phrases(first: Concept, *, may_join: bool) -> None:
    """Add the forms of two words that are one in the glossary or the store: "washing machine", "home assistant"."""
    for second in first.followers:
        entry = lexicon.look_up(f"{lexicon.ENGLISH_STEM}{first.word.term}+{second.word.term}")
        for concept in (first, second) if second.word.shape == WORD else ():
            if may_join:
                concept.add_form(stem(first.word.spelling + second.word.spelling), weights.PART)
            if entry:
                _add_entry(concept, entry, 1.0)


def _split_compound(prompt: Prompt, whole: Concept) -> list[Concept]:
    """Put a compound's parts in its place, and return them. What stands for the whole stands for each."""
    if not (spellings := lexicon.compound_parts(whole.word.spelling)):
        return []
    leaves = [part for part in spellings if not lexicon.compound_parts(part)]
    words, share = map(plain_word, leaves), whole.worth / max(len(leaves), 1)
    parts = [Concept(word, max(weights.COMPOUND_PART * worth_of(word, GERMAN), share)) for word in words]
    for leaf, part in zip(leaves, parts, strict=True):
        part.forms, part.typed = dict(whole.forms), whole.word
        for spelling in spellings:
            if leaf in spelling:
                part.add_form(plain_word(spelling).term, weights.PART)
                _add_related(prompt, part, spelling, weights.PART / weights.GERMAN_INFLECTION)
        prompt.concepts[f"{whole.word.term} {leaf}"] = part
    del prompt.concepts[whole.word.term]
    for clause in prompt.clauses:
        if whole in clause.concepts:
            clause.concepts |= dict.fromkeys(parts, clause.concepts.pop(whole))
    return parts


def _add_repairs(store: Store, concept: Concept) -> bool:
    """Add the stored word that an unknown one is a typo of, or the beginning of, and tell whether there is one."""
    typed = concept.word.spelling
    if len(typed) < 4:
        return False
    for meant in (spellings := _nearest(typed, index.near_spellings(store, typed))):
        concept.add_form(plain_word(meant).term, weights.REPAIR)
    return bool(spellings) or _add_completions(store, concept, 4)


def _add_completions(store: Store, concept: Concept, most: int) -> bool:
    for spelling in (spellings := index.completions(store, concept.word.spelling, most)):
        concept.add_form(plain_word(spelling).term, weights.COMPLETION)
    return bool(spellings)


def _nearest(typed: str, shortlist: list[str]) -> list[str]:
    letters = set(typed)
    close = sorted({(len(letters.symmetric_difference(word)), word) for word in shortlist})
    close = [(apart, word) for apart, word in close[:6] if apart <= 2]
    if not close:
        return []
    from difflib import SequenceMatcher

    matcher = SequenceMatcher(b=typed, autojunk=False)
    ratios = {}
    for _, word in close:
        matcher.set_seq1(word)
        # difflib takes two swapped letters for a lost one, though all are there.
        ratios[word] = matcher.ratio() + 0.06 * (sorted(word) == sorted(typed))
    best = max(ratios.values())
    return [word for word, ratio in ratios.items() if ratio == best] if best >= weights.TYPO_SIMILARITY else []
