"""Answer "have we been here before?" with what recall finds for a situation, sorted by what it teaches."""

from __future__ import annotations

from ..item import OUTCOMES, SETTLED, Detail, Item, Value
from ..store import links, read, revisions
from ..store.database import Store
from ..store.read import Filter
from ..text import advice
from ..text.words import content_terms
from . import pipeline, weights
from .hit import Hit
from .prompt import Prompt
from .query import Query

MOST_SIMILAR = 3  # earlier errors that a new one brings up
MOST_LINKS = 20
MOST_DECISIONS = 1_000  # the newest, among which an alternative is looked for
TRIED = "alternatives"

_UNDECIDED = ("partial", "pending", SETTLED, "", "accepted", "proposed", "superseded", "deprecated", "rejected")
_STATUSES = (("failure",), ("success",), _UNDECIDED)
_GROUP_OF_STATUS = {"failure": "warnings", "success": "worked"}
_GROUP_OF_KIND = {"learning": "lessons", "event": "events", "episode": "episodes", "procedure": "procedures"}
GROUPS = (*_GROUP_OF_STATUS.values(), "decisions", *_GROUP_OF_KIND.values())


def revisit(store: Store, situation: str, now: float, only: Filter, limit: int) -> dict[str, list[Hit]]:
    """Return at most `limit` hits in each group, best first."""

    def find(query: Query, **conditions: Value) -> list[Hit]:
        return _similar(store, query, only.also(**conditions), limit)

    def find_decisions(query: Query) -> list[Hit]:
        # Apart, because two choices in one context say nearly the same, and would take one place.
        return [hit for status in _STATUSES for hit in find(query, kind="decision", status=status)]

    query = Query(store, Prompt(situation, now))
    found = {name: find(query, kind=kind) for kind, name in _GROUP_OF_KIND.items()}
    decisions = find_decisions(query) + _linked_decisions(store, found["lessons"] + found["events"], only)
    # An error and the decision that answered it share more words with each other than with a retelling.
    if found["events"] and not decisions:
        decisions = find_decisions(Query(store, Prompt(found["events"][0].text, now)))
    elif decisions and not found["events"]:
        best = max(decisions, key=lambda hit: hit.score)
        retold = str(best.item.details.get("context", best.text))
        found["events"] = find(Query(store, Prompt(retold, now)), kind="event")
    groups = {name: found.get(name, []) for name in GROUPS}
    for decision in {hit.item.n: hit for hit in reversed(decisions)}.values():
        for choice in reversed(choices(store, decision.item)):
            hit = Hit(choice)
            hit.signals = decision.signals
            groups[_GROUP_OF_STATUS.get(choice.status, "decisions")].append(hit)
    groups = {name: sorted(hits, key=lambda hit: -hit.score)[:limit] for name, hits in groups.items()}
    shown = [hit.item for hits in groups.values() for hit in hits if hit.kind == "decision"]
    tried = _trials(store, shown, only.also(current=now))[:limit]
    return groups | {TRIED: list(map(Hit, tried))} if tried else groups


def alternatives_of(decision: Item) -> list[str]:
    given = decision.details.get("alternatives") or []
    return list(map(str, given if isinstance(given, list) else [given]))


def is_trial(choice: Item, alternative: str) -> bool:
    """Tell whether a choice took this alternative, and has an outcome."""
    wanted = set(content_terms(alternative))
    chosen = set(content_terms(advice.without_rejected(choice.text)))
    return choice.status in OUTCOMES and bool(wanted) and wanted <= chosen


def earlier_errors(store: Store, summary: str, now: float, only: Filter) -> list[Hit]:
    """Return the errors like a new one, those with a resolution first."""
    query = Query(store, Prompt(summary, now))
    hits = _similar(store, query, only.also(kind="event", category="error"), 10 * MOST_SIMILAR)
    return sorted(hits, key=lambda hit: "resolution" not in hit.item.details)[:MOST_SIMILAR]


def choices(store: Store, decision: Item) -> list[Item]:
    """Return what was tried under a key, oldest first: the earlier tries that had an outcome, and the present one."""
    closed, is_corrected = list[Item](), False
    for state in revisions.with_present(store, decision):
        is_replaced = Detail.UNDONE in state.details or (is_corrected and state.status != "pending")
        if closed and closed[-1].text == state.text and is_replaced:
            closed.pop()
        if is_corrected := state.status not in ("pending", ""):  # the next outcome corrects it, unless it is retried
            closed.append(state)
    return [*closed[: -1 if is_corrected else None], decision]


def _trials(store: Store, shown: list[Item], only: Filter) -> list[Item]:
    """Return the further choices that took what these turned down, newest first."""
    turned_down = [alternative for decision in shown for alternative in alternatives_of(decision)]
    decisions = read.newest(store, only.also(kind="decision"), MOST_DECISIONS) if turned_down else []
    known = {(each.n, each.text) for each in shown}
    others = (choice for each in decisions for choice in choices(store, each) if (choice.n, choice.text) not in known)
    return [choice for choice in others if any(is_trial(choice, alternative) for alternative in turned_down)]


def _similar(store: Store, query: Query, only: Filter, limit: int) -> list[Hit]:
    return pipeline.best_items(store, query, only.also(current=query.prompt.now), limit, weights.SIMILAR)


def _linked_decisions(store: Store, hits: list[Hit], only: Filter) -> list[Hit]:
    found = []
    for hit in hits:
        numbers = [n for n, _, _ in links.neighbours(store, hit.item.n, MOST_LINKS)]
        for decision in read.by_rows(store, numbers, only.also(kind="decision")):
            found.append(Hit(decision))
            found[-1].signals["link"] = weights.LINK * hit.score
    return found
