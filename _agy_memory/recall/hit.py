"""Declare what recall returns."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from ..item import Item, Record
from ..records import to_record
from ..text.terms import SECTION
from .prompt import Concept


class Hit:
    """Hold a memory that was found. `id`, `kind`, `text`, `score`, `signals` and `record` are public."""

    def __init__(self, item: Item, length: int = 0, packed: str = SECTION * 2) -> None:
        self.item = item
        self.id, self.kind, self.text = item.id, item.kind, item.text
        self.length = length
        self.packed = packed  # as in `text.terms`
        self.own: dict[Concept, float] = {}  # what each word of the prompt scores in this item
        self.held: dict[Concept, float] = {}  # how well it has each, or borrows it, from 0 to about 1
        self.signals: dict[str, float] = {}  # what the score is the sum of
        self.shares: dict[str, float] = {}  # by signal, the share of the score that `rank` is to add
        self.is_dormant = False
        self.is_from_elsewhere = False  # from another project, which the prompt names
        self.is_paraphrase = False  # by its vector, it stands out as what the prompt means
        self.last_used = item.updated_at
        self.via: tuple[Hit, str, bool] | None = None  # the link that led here: its other end, relation, direction
        self.rule = ""  # of a prompt: the user's sentence for which alone it is shown
        self.shows_thread_end = False  # it is the best, so how its conversation went on is shown with it
        self.summary = ""  # of that conversation, if it has a digest
        self.later: list[Hit] = []  # without a digest, the user's later prompts, which are shown after it
        self.left_out = ""  # why it is not shown; only `relevance` and the budget say so

    @property
    def score(self) -> float:
        return sum(self.signals.values())

    @property
    def record(self) -> Record:
        return to_record(self.item)

    @property
    def terms(self) -> list[str]:
        return self.packed.split()

    @property
    def labels(self) -> list[str]:
        return self.packed.partition(SECTION)[0].split()

    @property
    def body(self) -> list[str]:
        return self.packed.split(SECTION)[1].split()

    @cached_property
    def body_terms(self) -> set[str]:
        return set(self.body)

    @property
    def parts(self) -> list[Hit]:
        """Return the stored items that showing it shows."""
        return [self]

    def __repr__(self) -> str:
        return f"<Hit {self.id!r} {self.score:.2f}>"


class Exchange(Hit):
    """Hold a prompt and its reply, matched as one text. A message or an event without a partner is one by itself."""

    def __init__(self, first: Hit, reply: Hit | None = None) -> None:
        sections = zip(*(each.packed.split(SECTION) for each in (first, reply) if each), strict=True)
        packed = SECTION.join(map(" ".join, sections)) if reply else first.packed
        super().__init__(first.item, first.length + (reply.length if reply else 0), packed)
        self.first, self.reply = first, reply
        self.correction: Exchange | None = None  # the last turn of its thread, if that took it back
        self.room = 420  # bytes in which it is quoted
        self.is_lasting = False  # whether its `rule` says that it is meant to last

    @property
    def parts(self) -> list[Hit]:
        messages = [each for each in (self.first, self.reply) if each]
        for message in messages:
            message.signals = self.signals
        return messages + (self.correction.parts if self.correction else [])


class Context:
    """Hold what `prefetch` returns: `text` to inject, and the `hits` in it, standing ones first, then best first."""

    def __init__(self, text: str = "", hits: Iterable[Hit] = (), near_misses: Iterable[Hit] = ()) -> None:
        self.text, self.hits, self.near_misses = text, list(hits), list(near_misses)

    def __repr__(self) -> str:
        return f"<Context of {self.hits}>"


def section(heading: str, lines: list[str], hits: Iterable[Hit]) -> Context:
    """Return some lines under a heading, or nothing if there are none."""
    return Context("\n".join([heading, *lines]), hits) if lines else Context()
