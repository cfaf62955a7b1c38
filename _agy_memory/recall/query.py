"""A prompt with what the store knows of it: its words' other forms, and its conversation. Built once for a recall."""

from __future__ import annotations

from ..clock import DAY
from ..item import Item
from ..store import conversations, index, state
from ..store.database import Store
from ..text import cues, lexicon
from ..text.stems import german_stem, stem
from ..text.terms import RULE, SPEAKER, is_english
from ..text.words import ENGLISH, GERMAN, PLAIN, WORD
from . import weights
from .prompt import Concept, Prompt, frequency, worth_of

COMPACTED = "compacted"  # in a conversation's state: when its context was last emptied
IN_CONTEXT, MESSAGES_IN_CONTEXT = DAY, 100  # a host that tells of no compaction is taken to keep this much
MESSAGES_IN_MIND = 6  # the last ones, which tell what the conversation is about
PAUSE = DAY / 4  # after it, a prompt is like a conversation's first

Counts = dict[str, tuple[int, int]]

MOST_EXPANDED = 32  # words of one prompt; those of its questions come first
MOST_REPAIRED = 4
MOST_COMPLETIONS = 12


class Chat:
    """The conversation that a prompt belongs to. Without a `session`, it is a new one."""

    def __init__(self, store: Store, session: str, now: float) -> None:
        self.session = session
        self.last_turn = conversations.last_messages(store, session, 2) if session else []
        self.is_new = not self.last_turn or now - self.last_turn[-1].at > PAUSE
        self.terms = set() if self.is_new else conversations.last_terms(store, session, MESSAGES_IN_MIND)
        self._horizon = now - IN_CONTEXT
        self.in_context: list[int] = []  # the rows of its messages that the agent still sees
        if self.last_turn:
            scrolled_out = conversations.time_before(store, session, MESSAGES_IN_CONTEXT)
            self._horizon = max(self._horizon, scrolled_out, state.get(store, COMPACTED, 0, session=session))
            self.in_context = conversations.rows_since(store, session, self._horizon, MESSAGES_IN_CONTEXT)

    def has_in_context(self, item: Item) -> bool:
        """Whether it happened in this conversation, and so lately that the agent still sees it."""
        return bool(self.session) and item.session == self.session and item.at > self._horizon


class Query:
    """`in_mind` has, by row, how much the conversation is about an item, and `subject` the words that follow."""

    def __init__(
        self,
        store: Store,
        prompt: Prompt,
        chat: Chat | None = None,
        in_mind: dict[int, float] | None = None,
        subject: list[Concept] | None = None,
    ) -> None:
        self.prompt = prompt
        self.chat = chat or Chat(store, "", prompt.now)
        self.in_mind = in_mind or {}
        self.subject = set(subject or ())
        self.totals = index.totals(store)
        self.counts, self.speakers = expand(store, prompt)
        if subject:
            self.counts |= index.counts(store, [concept.word.term for concept in subject])
        self.concepts = [*prompt.concepts.values(), *(subject or ())]


def expand(store: Store, prompt: Prompt) -> tuple[Counts, set[str]]:
    """Give the prompt's concepts their forms. Returns how many items hold each, and the speakers that it names."""
    in_focus = _in_focus(prompt)
    for concept in in_focus:
        _add_related(prompt, concept, concept.word.spelling, 1.0)
        _add_phrases(concept, may_join=not prompt.is_long)
    for purpose in prompt.asks_how_to:  # a note on "the linter" says `bin/lint`
        for concept in (each for each in in_focus if each.word.spelling in cues.PURPOSES[purpose]):
            concept.add_form(PLAIN[purpose].term, 1.0)
    counts = _count(store, prompt, [SPEAKER + concept.word.term for concept in in_focus] + [RULE])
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
            _add_spellings(
                concept, index.completions(store, concept.word.spelling, MOST_COMPLETIONS), weights.COMPLETION
            )
        elif prompt.language != ENGLISH and concept not in repaired and not is_english(concept.word):
            parts += _split_compound(prompt, concept)
    if begun := prompt.unfinished:
        _add_spellings(begun, index.completions(store, begun.word.spelling, MOST_COMPLETIONS), weights.COMPLETION)
        for term in index.terms_from(store, begun.word.spelling, 4 * MOST_COMPLETIONS):  # also addresses and numbers
            begun.add_form(term, weights.COMPLETION)
        parts.append(begun)
    if added := list({term for concept in in_focus + parts for term in concept.forms} - before):
        counts |= index.counts(store, added)
    return counts, speakers


def _in_focus(prompt: Prompt) -> list[Concept]:
    """Expanding every word of a long paste would cost much, and find more by accident than by right."""
    concepts: dict[Concept, float] = {}
    for clause in reversed(sorted(prompt.clauses, key=lambda clause: clause.asks)):  # noqa: C413 (later ones first)
        concepts |= clause.concepts
        if len(concepts) >= MOST_EXPANDED:
            break
    return [concept for concept in concepts if concept.word.shape == WORD][:MOST_EXPANDED]


def _count(store: Store, prompt: Prompt, more: list[str]) -> Counts:
    return index.counts(store, [*{term for concept in prompt.concepts.values() for term in concept.forms}, *more])


def _add_related(prompt: Prompt, concept: Concept, spelling: str, strength: float) -> None:
    english = lexicon.look_up(lexicon.ENGLISH_STEM + PLAIN[spelling].term)
    german = None
    if prompt.language != ENGLISH or not english:
        concept.add_form(lexicon.german_term(german_stem(spelling)), strength * weights.GERMAN_INFLECTION)
        german = lexicon.german_entry(spelling) if prompt.language != ENGLISH else None
    for entry in (german, None if german and prompt.language == GERMAN else english):
        if entry:
            _add_entry(concept, entry, strength)


def _add_entry(concept: Concept, entry: lexicon.Entry, strength: float) -> None:
    relations = (
        (entry.translations, weights.TRANSLATION),
        (entry.synonyms, weights.SYNONYM),
        (entry.members, weights.MEMBER),
    )
    for terms, share in relations:
        for term in terms:
            parts = term.split("+")
            for part in parts:  # either word of "washing machine" says less than both
                concept.add_form(part, strength * share / len(parts) ** 0.5)


def _add_phrases(first: Concept, *, may_join: bool) -> None:
    """Two words may be one in the glossary, or in the store: "washing machine", "home assistant"."""
    for second in first.followers:
        entry = lexicon.look_up(f"{lexicon.ENGLISH_STEM}{first.word.term}+{second.word.term}")
        for concept in (first, second) if second.word.shape == WORD else ():
            if may_join:
                concept.add_form(stem(first.word.spelling + second.word.spelling), weights.PART)
            if entry:
                _add_entry(concept, entry, 1.0)


def _split_compound(prompt: Prompt, whole: Concept) -> list[Concept]:
    """Its parts take the compound's place, and whatever stands for the whole stands for each of them."""
    if not (spellings := lexicon.compound_parts(whole.word.spelling)):
        return []
    leaves = [part for part in spellings if not lexicon.compound_parts(part)]
    worths = (max(weights.COMPOUND_PART * worth_of(PLAIN[leaf], GERMAN), whole.worth / len(leaves)) for leaf in leaves)
    parts = [Concept(PLAIN[leaf], worth) for leaf, worth in zip(leaves, worths, strict=True)]
    for leaf, part in zip(leaves, parts, strict=True):
        part.forms, part.typed = dict(whole.forms), whole.word
        for spelling in spellings:
            if leaf in spelling:
                part.add_form(PLAIN[spelling].term, weights.PART)
                _add_related(prompt, part, spelling, weights.PART / weights.GERMAN_INFLECTION)
        prompt.concepts[f"{whole.word.term} {leaf}"] = part
    del prompt.concepts[whole.word.term]
    for clause in prompt.clauses:
        if whole in clause.concepts:
            clause.concepts |= dict.fromkeys(parts, clause.concepts.pop(whole))
    return parts


def _add_repairs(store: Store, concept: Concept) -> bool:
    """For a word that neither the store nor the lexicon knows: the stored word that was meant, or that it begins."""
    typed = concept.word.spelling
    if len(typed) < 4:
        return False
    if meant := _nearest(typed, index.near_spellings(store, typed)):
        _add_spellings(concept, meant, weights.REPAIR)
        return True
    begun = index.completions(store, typed, 4)
    _add_spellings(concept, begun, weights.COMPLETION)
    return bool(begun)


def _add_spellings(concept: Concept, spellings: list[str], strength: float) -> None:
    for spelling in spellings:
        concept.add_form(PLAIN[spelling].term, strength)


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
