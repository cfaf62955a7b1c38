"""Finds the item that already speaks of a statement's subject. A wrong match is worse than a twin."""

from __future__ import annotations

from ...item import KNOWLEDGE, Item
from ...store import index, read
from ...store.database import Store
from ...text.values import CHOICES, values_in
from ...text.words import content_terms
from .claims import Claim, read_claim
from .comparison import RESTATED, Comparison
from .languages import language_of
from .statements import Statement
from .topics import search_terms, subject_words, topic_words

CANDIDATES = 20  # for each word
MOST_WORDS = 8
LONGEST_ITEM = 600  # characters; a longer text is no single value, and one sentence must not replace it


def holder(store: Store, text: str, project: str) -> Item | None:
    """The item whose value a sentence would replace, if there is exactly one."""
    claim = read_claim(text[:LONGEST_ITEM].rstrip("."), language_of(text))
    best = holders(store, Statement(claim.text, claim, is_change=claim.tells_change), project)
    return best[0] if len(best) == 1 else None


def holders(store: Store, statement: Statement, project: str) -> list[Item]:
    """The items that fit best. If there are several, nobody can tell which is meant."""
    scored = [(Comparison(statement, item).score(), item) for item in _candidates(store, statement.claim, project)]
    best = max((score for score, _ in scored), default=0)
    return [item for score, item in scored if score == best > 0][: 1 if best == RESTATED else None]


def _candidates(store: Store, claim: Claim, project: str) -> list[Item]:
    """The newest items that hold all of the claim's words, each one of them, or a value that it may replace."""
    store.settle()  # an earlier turn of this transaction may have written the item
    words = (subject_words(claim) or topic_words(claim.text, claim.language))[:MOST_WORDS]
    groups = [sorted(terms) for terms in map(search_terms, words) if terms]
    rivals = [CHOICES[value.sort] for value in values_in(claim.text) if value.sort in CHOICES]
    others = [content_terms(text) for text in (claim.former, claim.value or claim.text, *rivals)]
    queries = [groups, *([terms] for terms in groups + others if terms)]
    only = read.Filter(project, kind=("fact", "decision"))
    numbers = {n for query in queries if query for n in index.newest_holders(store, KNOWLEDGE, query, only, CANDIDATES)}
    return [item for item in read.numbered(store, sorted(numbers)) if len(item.text) <= LONGEST_ITEM]
