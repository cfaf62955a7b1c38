"""Events, decisions and procedures, and looking back on them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from .. import clock
from ..errors import AgyMemoryError, UsageError
from ..item import Item, Record, Value
from ..recall.context import DEFAULT_BUDGET
from ..recall.hit import Context, Hit
from ..store import conversations, links, read
from .base import counted, present, sound
from .writing import ExplicitWrites

# What an outcome says of the items that a decision rested on.
REWARDS = {"success": 1.0, "partial": 0.3, "failure": -1.0}
MOST_INVOLVED = 40


class Experience(ExplicitWrites):
    def add_event(self, type: str, summary: str, *, id: str | None = None, **fields: Value) -> Record:
        """Store something that happened. It also takes `tags`, `files` and `resolution`.

        For an error, the record's `similar` lists the earlier errors like it, those with a resolution first.
        One that gives a replaced value is `outdated`.
        """
        from ..recall import revisit
        from ..records import as_key, check, digest

        type, summary, now = check("type", type, as_key), sound(summary, "summary"), clock.now()
        fields = {"keywords": fields.pop("tags", None)} | fields | {"category": type}
        fields["files"] = _texts(fields.get("files"), "files")
        similar = []
        if type == "error":
            with self._store.reading() as store:
                similar = revisit.earlier_errors(store, summary, now, read.Filter(self._scope(fields.get("project"))))
        key = f"event.{digest(type, summary, now)[:12]}" if id is None else id
        record = self._put_item("event", key, summary, fields, details=("files", "resolution"))
        others = [_flagged(hit) for hit in similar if hit.id != record["id"]]
        return record | {"similar": others} if others else record

    def add_decision(
        self,
        id: str,
        context: str,
        chosen: str,
        alternatives: Sequence[str] | None = None,
        reasoning: str | None = None,
        **fields: Value,
    ) -> Record:
        """Store a choice, pending until `outcome` closes it. An earlier choice under the key becomes a revision."""
        from ..records import checked

        checked({"id": id, "text": chosen})
        with self._store.writing() as store:
            old = read.exactly(store, sound(id, "id"), self._home(fields.get("project")))
            unsaid = None if old and old.text == chosen else ""  # another choice does not inherit the reasons
            fields |= {
                "context": sound(context, "context"),
                "alternatives": _texts(alternatives, "alternatives") or unsaid,
                "reasoning": unsaid if reasoning is None else sound(reasoning, "reasoning"),
                "lesson": "",
            }
            details = ("context", "alternatives", "reasoning", "lesson")
            return self._put_item("decision", id, chosen, fields | {"status": "pending"}, details=details)

    def outcome(self, id: str, status: str, lesson: str | None = None, *, project: str | None = None) -> Record:
        """Close a decision as a success, failure or partial. The lesson becomes a linked learning, named `learning`."""
        from ..records import to_record

        if sound(status, "status") not in REWARDS:
            raise UsageError(f"status: {status!r:.60} is no outcome. Use one of {', '.join(REWARDS)}.")
        with self._store.reading():
            self._decision(id, project)  # a mistyped key creates no file
        with self._store.writing():
            old = self._decision(id, project)
            details = {"lesson": sound(lesson, "lesson")} if lesson else None
            new = self._write(
                {"kind": old.kind, "id": old.id, "project": old.project, "status": status, "details": details}
            )
            if status != old.status:
                self._reward_involved(new)
            return to_record(new) | ({"learning": self._learn_from(new).id} if lesson else {})

    def add_procedure(self, id: str, title: str | None, text: str, **fields: Value) -> Record:
        """Store a how-to or an article in Markdown under a path such as `deployment/docker-compose`.

        Front matter gives the title, tags and confidence that are not given here. Its other fields become details.
        """
        from ..formats.markdown import article

        written = article.fields_of(sound(text, "text")) | {"category": article.category_of(sound(id, "id"))}
        given = {name: value for name, value in (fields | {"title": title}).items() if value is not None}
        return self._put_item("procedure", id, written.pop("text"), written | given)

    def revisit(self, situation: str, limit: int = 3, *, project: str | None = None) -> dict[str, list[Hit]]:
        """What the past says about a situation: at most `limit` hits each, and none that are weak.

        `warnings` are choices that failed, `worked` those that succeeded, `decisions` the others. Then come
        `lessons`, `events`, `episodes` and `procedures`.
        """
        from ..recall import revisit

        situation, limit = sound(situation, "situation"), counted(limit, "limit", 100)
        with self._store.reading() as store:
            return revisit.revisit(store, situation, clock.now(), read.Filter(self._scope(project)), limit)

    def brief(
        self,
        *,
        budget: int = DEFAULT_BUDGET,
        project: str | None = None,
        session: str | None = None,
        now: datetime | None = None,
    ) -> Context:
        """Where the project's work stands and what is open, or where one `session` stands, within `budget` bytes."""
        from ..recall import brief

        only, budget = read.Filter(self._scope(project)), counted(budget, "budget", 10**9)
        with self._store.reading() as store:
            if session:
                return brief.of_session(store, sound(session, "session"), only, budget)
            return brief.of_project(store, only, present(now), budget)

    def sessions(self, *, limit: int | None = None, offset: int = 0, **filters: Value) -> list[Record]:
        """The conversations, last active first. It takes the filters of `list`."""
        only, most = self._filter(filters), -1 if limit is None else counted(limit, "limit", 10**9)
        with self._store.reading() as store:
            return conversations.listed(store, only, most, counted(offset, "offset", 10**9, least=0))

    def _decision(self, key: str, project: str | None) -> Item:
        item = self._item(key, project)
        if item.kind != "decision":
            fix = "Close it with `update --resolution`." if item.kind == "event" else "Change it with `update`."
            raise AgyMemoryError(f"{key!r} is of kind {item.kind}, and only a decision has an outcome. {fix}")
        return item

    def _learn_from(self, decision: Item) -> Item:
        """Each choice under a key has a lesson of its own, so that a later success does not erase a warning."""
        from ..store import revisions

        closed = [past["text"] for past in revisions.of(self._store, decision) if past.get("status") in REWARDS]
        number = list(dict.fromkeys([*closed, decision.text])).index(decision.text) + 1
        learning = self._write(
            {
                "kind": "learning",
                "id": f"{decision.id}.lesson-{number}" if number > 1 else f"{decision.id}.lesson",
                "project": decision.project,
                "session": decision.session,
                "text": decision.details["lesson"],
                "details": {"context": decision.details.get("context", "")},
            }
        )
        links.add(self._store, learning, links.LEARNED_FROM, decision)
        return learning

    def _reward_involved(self, decision: Item) -> None:
        """A failure weakens what the decision rested on, but not the decision or its lessons: they are the warning."""
        from ..store import usage

        linked = links.neighbours(self._store, decision.n, MOST_INVOLVED)
        grounds = [n for n, relation, _ in linked if relation not in (links.LEARNED_FROM, links.MENTIONS)]
        amount = REWARDS[decision.status]
        involved = read.numbered(self._store, grounds)
        usage.reward(self._store, [*involved, decision] if amount > 0 else involved, amount)


def _flagged(hit: Hit) -> Record:
    return hit.record | {"outdated": True} if "outdated" in hit.signals else hit.record


def _texts(given: object, name: str) -> list[str] | None:
    """One text or several as a list, and none as None."""
    if given is None:
        return None
    several = given if isinstance(given, (list, tuple)) else [given]
    return [sound(text, name) for text in several] or None
