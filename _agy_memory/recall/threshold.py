"""Silence beats noise: decides which of the ranked hits are worth a place in the agent's context."""

from __future__ import annotations

from math import log2, sqrt

from ..item import HISTORY
from . import weights
from .hit import Hit
from .query import Clause, Concept, Query

Bars = list[tuple[Clause, float]]  # each clause with the relevance that it demands


def mark_irrelevant(ranked: list[Hit], query: Query) -> None:
    """Set `left_out` on all hits that should not be shown."""
    bars = _bars(query)
    allowed = [hit for hit in ranked if not hit.left_out]
    shown: list[Hit] = []
    for hit in allowed:
        hit.left_out = _too_many(hit, shown) or _too_weak(hit, bars, query) or _adds_nothing(hit, shown, bars)
        if not hit.left_out:
            shown.append(hit)
    # What the best hit is linked to is often the answer, though it matches no word.
    linked = [hit for hit in allowed if shown and hit.via and hit.via[0] is shown[0]]
    for hit in linked[: weights.MOST_LINKED]:
        hit.left_out = ""
    for hit in allowed:
        is_asked_for = hit.via and hit.score > hit.via[0].score  # "what is hosted on the NAS?"
        if hit.item.is_placeholder and not is_asked_for:
            hit.left_out = "is only the end of a link"


def _bars(query: Query) -> Bars:
    questions = sum(clause.asks for clause in query.clauses)
    bars = []
    for clause in query.clauses:
        chances = questions if clause.asks else len(query.clauses)
        bar = weights.THRESHOLD + weights.CHANCE * log2(chances)
        bars.append((clause, bar + weights.PERSONAL * clause.is_personal + weights.GENERAL * clause.is_general))
    return bars


def _too_many(hit: Hit, shown: list[Hit]) -> str:
    is_full = sum(other.item.layer == HISTORY for other in shown) >= weights.MOST_MESSAGES
    return "better messages are shown" if is_full and hit.item.layer == HISTORY else ""


def _too_weak(hit: Hit, bars: Bars, query: Query) -> str:
    if "identifier" in hit.signals or "referred to" in hit.signals or (query.is_long and _is_named(hit)):
        return ""
    relevance, bar = _best_clause(hit, hit.held, bars)
    if hit.shares.get("conversation") or not query.subject.isdisjoint(hit.held):
        bar += weights.ON_TOPIC
    return f"relevance {relevance:.2f} is below {bar:.2f}" if relevance < bar else ""


def _is_named(hit: Hit) -> bool:
    """Whether a long prompt, all over, has a name and much else of a short item."""
    matched = [concept.worth * hit.held[concept] for concept in hit.own]
    return (
        hit.item.layer != HISTORY
        and sum(matched) >= weights.ALL_OVER * sqrt(hit.length)
        and max(matched, default=0) > 1.2
    )


def _best_clause(hit: Hit, held: dict[Concept, float], bars: Bars) -> tuple[float, float]:
    """The relevance of these words, and the bar, in the clause where they come closest to it or pass it furthest."""
    best = (0.0, weights.THRESHOLD)
    for clause, bar in bars:
        stress = clause.concepts
        matched = [concept.worth * share * stress[concept] for concept, share in held.items() if concept in stress]
        if matched:
            second = sorted(matched)[-2] if len(matched) > 1 else 0
            relevance = (sum(matched) + weights.SECOND_WORD * second) / sqrt(clause.worth)
            if hit.item.layer == HISTORY:
                bar = max(bar + weights.STRONG_MATCH, weights.HISTORY_COVERAGE * sqrt(clause.worth))
            elif hit.is_dormant and not clause.asks:
                bar += weights.DORMANCY
            if relevance - bar > best[0] - best[1]:
                best = (relevance, bar)
    return best


def _adds_nothing(hit: Hit, shown: list[Hit], bars: Bars) -> str:
    if not shown or hit.score >= weights.RUNNER_UP * shown[0].score:
        return ""
    if hit.question in shown:
        return ""
    if shown[0].via and shown[0].via[0] is hit:
        return ""  # it tells why the best hit is the answer
    novel = {concept: share for concept, share in hit.held.items() if all(concept not in other.held for other in shown)}
    relevance, bar = _best_clause(hit, novel, bars)
    if relevance >= bar or any(concept.is_identifier for concept in novel):
        return ""
    return f"adds nothing to {shown[0].id}"
