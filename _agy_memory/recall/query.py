"""A prompt together with what the store knows of its words and of its conversation. It is built once for a recall."""

from __future__ import annotations

from ..clock import DAY
from ..item import Item
from ..store import conversations, lookup, scratch
from ..store.database import Store
from .expand import expand
from .prompt import Concept, Prompt

COMPACTED = "compacted"  # in a conversation's scratch: when its context was last emptied
IN_CONTEXT, MESSAGES_IN_CONTEXT = DAY, 100  # a host that tells of no compaction is taken to keep this much
MESSAGES_IN_MIND = 6  # the last ones, which tell what the conversation is about
PAUSE = DAY / 4  # after it, a prompt is like a conversation's first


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
            self._horizon = max(self._horizon, scrolled_out, scratch.get(store, session, COMPACTED, 0))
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
        self.totals = lookup.totals(store)
        self.counts, self.speakers = expand(store, prompt)
        if subject:
            self.counts |= lookup.counts(store, [concept.word.term for concept in subject])
        self.concepts = [*prompt.concepts.values(), *(subject or ())]
