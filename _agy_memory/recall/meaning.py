"""Add the signals that a model gives: how near an item's vector is to the prompt's, and a reranker's order."""

from __future__ import annotations

from collections.abc import Iterable
from math import sqrt
from operator import mul

from ..errors import AgyMemoryError, notice
from ..item import ASSISTANT, HISTORY, KNOWLEDGE, USER
from ..llm import http
from ..llm.embedding import Function, Vector, configured, is_same_model
from ..llm.reranking import Reranker, scores_of
from ..store import vectors
from ..store.database import Store
from ..store.read import Filter
from . import weights
from .candidates import Matcher, best_first, is_exact, read_hits
from .hit import Hit
from .prompt import Concept, Prompt
from .quoting import passage

SAMPLE = 48  # items whose cosines tell what is typical
CANDIDATES = 40
MOST_WORTH = 16.0  # of a prompt's words; an embedder is not shown many more


def understand(store: Store, prompt: Prompt, function: Function | None, deadline: float) -> Meaning | None:
    """Return the prompt's meaning, if the embedder answers within `deadline` seconds. Hold no transaction."""
    try:
        embedder = configured(function)
        if embedder is None or prompt.is_trivial:
            return None
        with store.reading():
            if not vectors.fingerprint(store, embedder.name):
                return None  # nothing to compare it with
        return Meaning(embedder.name, *http.in_time(embedder.name, deadline, lambda: embedder.query(prompt.text)))
    except AgyMemoryError as error:
        notice(f"Recall goes on without vectors. {error}")
        return None


class Meaning:
    def __init__(self, model: str, fingerprint: Vector, vector: Vector) -> None:
        self.model, self.fingerprint, self.vector = model, fingerprint, vector
        self._of_knowledge: dict[int, float] = {}  # by row, the nearness that `with_paraphrase` has found

    def weigh(self, store: Store, matcher: Matcher, hits: list[Hit], only: Filter) -> list[Hit]:
        """Credit a search's hits in the matcher's layer, and return its near items that were no hits yet."""
        hits = [hit for hit in hits if hit.item.layer == matcher.layer]
        nearness, nearest = self._nearness(store, matcher.query.prompt, matcher.layer, hits, only)
        new = set(nearest) - {hit.item.n for hit in hits}
        added = matcher.read(store, new, only)
        _credit(hits + added, nearness, matcher.concepts)
        return added

    def with_paraphrase(self, store: Store, prompt: Prompt, ranked: list[Hit], only: Filter) -> list[Hit]:
        """Add one paraphrase to a prompt's hits if it stands out, before words decide what is relevant."""
        hits = {hit.item.n: hit for hit in ranked if hit.item.layer == KNOWLEDGE}
        self._of_knowledge, nearest = self._nearness(store, prompt, KNOWLEDGE, list(hits.values()), only)
        first, _, third, *_ = [*(self._of_knowledge[n] for n in nearest), 0.0, 0.0, 0.0]
        # Some item is always the nearest, even to a prompt about something else.
        if first >= weights.PARAPHRASE and first - third >= weights.PARAPHRASE_LEAD:
            best = hits.get(nearest[0]) or read_hits(store, nearest[:1], only)[0]
            if _is_plausible(best, ranked, prompt):
                best.is_paraphrase = True
                return list(dict.fromkeys([*ranked, best]))
        return ranked

    def reordered(self, prompt: Prompt, shown: list[Hit]) -> list[Hit]:
        """Return the hits that are shown, with the knowledge credited for its nearness and in its new order."""
        known = [hit for hit in shown if hit.item.layer == KNOWLEDGE]
        _credit(known, self._of_knowledge, prompt.concepts.values())
        ordered = iter(sorted(known, key=lambda hit: -hit.score))
        return [next(ordered) if hit.item.layer == KNOWLEDGE else hit for hit in shown]

    def _nearness(
        self, store: Store, prompt: Prompt, layer: str, hits: list[Hit], only: Filter
    ) -> tuple[dict[int, float], list[int]]:
        """Return the nearness of the hits and of the layer's nearest items, by row, and those items, nearest first."""
        if not is_same_model(self.fingerprint, vectors.fingerprint(store, self.model)):
            return {}, []
        signs = vectors.Signs(store, self.model, layer)
        # To a model, one address or serial number means the same as the next, so it may propose nothing for them.
        cosines = {} if prompt.identifiers else signs.nearest(self.vector, only)
        nearest = sorted(cosines, key=cosines.__getitem__, reverse=True)[:CANDIDATES]
        cosines |= vectors.cosines(store, self.model, self.vector, list({hit.item.n for hit in hits} - cosines.keys()))
        typical = self._typical(store, signs.sample(SAMPLE))
        nearness = {n: max(cosine - typical, 0) / max(1 - typical, 0.01) for n, cosine in cosines.items()}
        return nearness, [n for n in nearest if nearness[n]]

    def _typical(self, store: Store, sample: list[int]) -> float:
        """Return the cosine of an item that is unrelated to the prompt: near 0 for some models, 0.7 for others."""
        unrelated: float = sum(map(mul, self.vector, self.fingerprint))  # what a store of one item goes by
        cosines = sorted([unrelated, *vectors.cosines(store, self.model, self.vector, sample).values()])
        return cosines[(len(cosines) - 1) // 2]


def _credit(hits: list[Hit], nearness: dict[int, float], concepts: Iterable[Concept]) -> None:
    # The more a prompt says, the more its words can score, and the meaning keeps pace.
    weight = weights.MEANING * sqrt(min(sum(concept.worth for concept in concepts), MOST_WORTH))
    nearness = nearness | _in_conversation([hit for hit in hits if hit.item.position], nearness)
    near = 0.0
    for hit in sorted(hits, key=lambda hit: (hit.score, hit.item.n not in nearness)):
        if near := nearness.get(hit.item.n, near):  # one that still waits for its vector takes after the hit below it
            hit.signals["meaning"] = weight * near


def _in_conversation(messages: list[Hit], nearness: dict[int, float]) -> dict[int, float]:
    """Let a message's nearness count in part for the reply to it, and for its whole conversation, as words do."""
    places = {(hit.item.session, hit.item.position): hit for hit in messages if hit.item.n in nearness}
    sessions: dict[str, float] = {}
    for (session, _), hit in places.items():
        sessions[session] = max(sessions.get(session, 0), nearness[hit.item.n])
    raised = {}
    for (session, position), hit in places.items():
        near = nearness[hit.item.n]
        if (before := places.get((session, position - 1))) and before.length <= weights.LENDER_LENGTH:
            share = weights.QUESTION if "?" in before.text else weights.NEIGHBOUR[-1]
            near = max(near, share * nearness[before.item.n])
        raised[hit.item.n] = near + weights.SESSION * sessions[session]
    return raised


def _is_plausible(hit: Hit, rivals: list[Hit], prompt: Prompt) -> bool:
    """Tell whether a prompt is about the user's affairs, or shares a word: a vector alone breaks no silence."""
    numbers = {concept for rival in rivals for concept in rival.own if concept.word.term.isdecimal()}
    if not numbers <= hit.own.keys():
        return False  # another item has the prompt's number, and a model hardly tells 639 from 693
    if any(clause.is_personal for clause in prompt.clauses):
        return True
    return bool(hit.own) and not all(clause.is_general for clause in prompt.clauses)


LONGEST_RERANKED = 700  # bytes of a hit: with the query, that fits a small model's 512 tokens


def reranked(prompt: Prompt, ranked: list[Hit], rerank: Reranker, deadline: float) -> list[Hit]:
    """Return the hits in their new order, or in their old one if the reranker fails. Hold no transaction."""
    # To a model, a former value answers as well as the present one.
    judged = [hit for hit in ranked[: weights.RERANKED] if "outdated" not in hit.signals]
    if len(judged) < 2:
        return ranked
    try:
        scores = scores_of(rerank, prompt.text, list(map(_document, judged)), deadline)
    except AgyMemoryError as error:
        notice(f"The search goes on without the reranker. {error}")
        return ranked
    most = weights.RERANK * max(hit.score - hit.signals.get("identifier", 0) for hit in judged)
    for hit, score in zip(judged, scores, strict=True):
        place = sum(other > score for other in scores)
        hit.signals["reranker"] = most / (1 + place / weights.RERANK_HALVED)
    for hit in ranked:  # an identifier keeps its lead over the most that the reranker can give
        if "identifier" in hit.signals:
            hit.signals["identifier"] += most * sum(is_exact(hit, each) for each in prompt.identifiers)
    return best_first(ranked)


def _document(hit: Hit) -> str:
    """Return the part of a hit that matches, with who said it or what it is about."""
    item = hit.item
    label = item.title or (item.speaker if item.layer == HISTORY else item.id)
    return f"{label}: " * (label not in ("", USER, ASSISTANT)) + passage(hit, LONGEST_RERANKED)
