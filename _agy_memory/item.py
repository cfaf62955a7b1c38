"""The one thing that is stored, and the table of what differs between its kinds."""

from __future__ import annotations

TYPE_CHECKING = False  # `typing` is too slow to import before every prompt
if TYPE_CHECKING:
    from typing import Any

    Value = Any
else:
    Value = object

Record = dict[str, Value]
Key = tuple[str, str]  # an id and its project

KNOWLEDGE = "knowledge"
HISTORY = "history"


class Item:
    n: int = 0  # the row; never reused, never exported
    kind: str = "fact"
    id: str = ""  # the key: unique within the project, across kinds
    project: str = ""  # empty for global
    category: str = ""
    title: str = ""
    keywords: str = ""  # they double as tags
    status: str = ""
    importance: float = 0.5
    confidence: float = 1.0
    pinned: bool = False
    source: str = ""  # free text, or one of TRUST
    agent: str = ""
    session: str = ""
    position: int = 0  # a message's place in its session
    speaker: str = ""
    at: float = 0.0  # when it happened, or was first stored
    updated_at: float = 0.0  # when its value was last stated
    details: Record
    text: str = ""  # last, so that reading the other columns never walks a long text's pages

    def __init__(self, **fields: Value) -> None:
        self.details = {}
        self.__dict__.update(fields)

    def but(self, **changes: Value) -> Item:
        return Item(**{**self.__dict__, **changes})

    @property
    def layer(self) -> str:
        return POLICIES[self.kind].layer

    @property
    def is_placeholder(self) -> bool:
        """An entity that only a link created: any kind may fill it."""
        return self.kind == "entity" and self.source == LINKED

    @property
    def is_logged_action(self) -> bool:
        """An edit or a command of an agent, as a hook or an import records it."""
        return self.category == "action" and self.source == LOGGED and self.kind == "event" and self.session != ""

    @property
    def is_routine(self) -> bool:
        """Such a step that holds no lesson."""
        return self.is_logged_action and "resolution" not in self.details


COLUMNS = tuple(Item.__annotations__)
FIELDS = tuple(name for name in COLUMNS if name not in ("n", "position"))
TIMES = ("at", "updated_at")


class Policy:
    """`layer` names the kind's index. `statuses` are those that a write may set, the first by default."""

    def __init__(self, layer: str, *, category: str = "general", statuses: tuple[str, ...] = ()) -> None:
        self.layer = layer
        self.statuses = statuses
        self.defaults = {"category": category, "status": statuses[0] if statuses else ""}


POLICIES = {
    "fact": Policy(KNOWLEDGE),
    "episode": Policy(KNOWLEDGE, statuses=("active", "cooling", "historic", "resolved")),
    "learning": Policy(KNOWLEDGE),
    "decision": Policy(KNOWLEDGE, statuses=("pending", "success", "failure", "partial")),
    "procedure": Policy(KNOWLEDGE),
    "entity": Policy(KNOWLEDGE, category=""),
    "event": Policy(HISTORY),  # its category is its type
    "message": Policy(HISTORY, category=""),
}
KNOWLEDGE_KINDS = tuple(kind for kind, policy in POLICIES.items() if policy.layer == KNOWLEDGE)
HISTORY_KINDS = tuple(kind for kind, policy in POLICIES.items() if policy.layer == HISTORY)

# Items of these categories lead every prompt, like pinned ones, unless they only come from an imported TRANSCRIPT.
STANDING_CATEGORIES = ("preference", "preferences", "rule")

# The details in which the engine keeps what it knows of an item's source.
ORIGIN = "_message"  # the key of the message from which it was extracted
ASKED = "_asked"  # set if the user asked us to remember it
CONVERSATIONS = "_conversations"  # a hash for each of the first conversations in which its value was stated
PROMOTED = "_promoted"  # why it leads MEMORY.md
ENOUGH_CONVERSATIONS = 3  # to promote it
BRANCH = "_branch"  # of a prompt: the git branch that was checked out when its turn ended

REPLY = ".reply"  # added to the key of a prompt, for its reply

# The sources that the engine itself sets, and how far each is trusted. Any other source is the user's own word.
STATED = "conversation"  # found by rule in what the user said
TRANSCRIPT = "transcript"  # the same, in an imported conversation
INFERRED = "model"
LOGGED = "log"
NOTED = "note"
LINKED = "link"
USER_TRUST = 3
TRUST = {STATED: USER_TRUST, TRANSCRIPT: 2, INFERRED: 2, LOGGED: 1, NOTED: 1, LINKED: 0}


def storable(text: str) -> str:
    """Text that UTF-8 and SQLite can hold: NUL, undecodable bytes and lone surrogates become U+FFFD."""
    if not text.isascii():
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text.replace("\0", "\ufffd")


def trust(item: Item) -> int:
    return TRUST.get(item.source, USER_TRUST)
