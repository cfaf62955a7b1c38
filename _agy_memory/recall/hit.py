"""What recall returns."""

from __future__ import annotations

from ..item import Item, Record
from ..text.terms import SECTION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .query import Concept


class Hit:
    """A memory that was found: `id`, `kind`, `text`, `score`, `signals` and `record` are public."""

    def __init__(self, item: Item, length: int = 0, packed: str = SECTION * 2) -> None:
        self.item = item
        self.length = length
        self.packed = packed  # as in `text.terms`
        self.own: dict[Concept, float] = {}  # what each word of the prompt scores in this item
        self.held: dict[Concept, float] = {}  # how well it has each, or borrows it, from 0 to about 1
        self.signals: dict[str, float] = {}  # what the score is the sum of
        self.shares: dict[str, float] = {}  # by signal, the share of the score that `rank` is to add
        self.is_dormant = False
        self.last_used = item.updated_at
        self.via: tuple[Hit, str, bool] | None = None  # the link that led here: its other end, relation, direction
        self.question: Hit | None = None  # the user's message that it answers, if that matches closely
        self.left_out = ""  # why `prefetch` does not show it

    @property
    def id(self) -> str:
        return self.item.id

    @property
    def kind(self) -> str:
        return self.item.kind

    @property
    def text(self) -> str:
        return self.item.text

    @property
    def score(self) -> float:
        return sum(self.signals.values())

    @property
    def record(self) -> Record:
        from ..records import to_record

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

    def __repr__(self) -> str:
        return f"<Hit {self.id!r} {self.score:.2f}>"


class Context:
    """What `prefetch` returns: `text` to inject, and the `hits` in it, standing ones first, then best first."""

    def __init__(self, text: str, hits: list[Hit], near_misses: list[Hit]) -> None:
        self.text = text
        self.hits = hits
        self.near_misses = near_misses

    def __repr__(self) -> str:
        return f"<Context of {self.hits}>"
