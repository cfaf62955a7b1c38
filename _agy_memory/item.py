"""Define the item, which is the one thing that is stored, and the table of what differs between its kinds."""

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


class Origin:
    """Name the ways by which a text comes in. `store.gate` says what each may do."""

    USER = "user"  # a command, the page, Python, the user's own export, or an explicit sentence that the user typed
    QUOTED = "quoted"  # a note whose quotation the user typed
    AGENT = "agent"  # an agent's write or reply, or a note that quotes the agent
    INFERRED = "inferred"  # a guess, or a sentence out of an imported conversation
    FILE = "file"  # a note found in a repository or in a host's own memory
    OUTSIDE = "outside"  # a tool's output, a script, a subagent
    TRUST = {USER: 3, QUOTED: 3, AGENT: 2, INFERRED: 2, FILE: 1, OUTSIDE: 1}


class Source:
    """Name the sources that the engine itself sets, which say how it made an item."""

    LIVE, TRANSCRIPT = "conversation", "transcript"  # from a turn as it happened, or from an imported one
    MODEL, LOG, NOTE, LINK = "model", "log", "note", "link"
    RECORDED = (LIVE, TRANSCRIPT, MODEL, LOG, NOTE, LINK)


class End:
    """Name the reasons for which an item leaves recall. Only a search by the user still finds what is WITHHELD."""

    TAKEN_BACK, WITHDRAWN, WITHHELD, REWOUND = "taken back", "withdrawn", "withheld", "rewound"
    REMOVED = "removed from its file"


class Detail:
    """Name the engine's bookkeeping among an item's details. What starts with `_` is neither searched nor shown."""

    SAID_IN = "_message"  # the key of the message from which it was extracted
    ASKED = "_asked"  # set if the user asked us to remember it
    CONVERSATIONS = "_conversations"  # a hash for each of the first conversations in which its value was stated
    PROMOTED = "_promoted"  # why it leads MEMORY.md
    STATED_AT = "_stated_at"  # when its text was last stated, if it was pinned or rated since
    MERGED = "_merged"  # the keys that it has absorbed
    REPEATS = "repeats"  # of an event: how often it happened
    FIRST_AT = "_first_at"  # and when it first did
    IMPORTED_AT = "_imported_at"  # of a live prompt: its time in the transcript with which it was matched
    ACTIONS = "_actions"  # of a prompt: how many of its turn's edits and commands an import has stored
    QUOTE = "_quote"  # of a digest's note: the words of the conversation that bear it out
    PACKAGE = "_package"  # the folder of its repository in which it was said, if that was not the top
    MACHINE = "_machine"  # of what is said about "this machine": the one on which that was
    SHARED = "_shared"  # a hash of the text that `share` last wrote to the team's file
    FILE = "_file"  # of a note: its file, from the top of its repository if it has one
    UNDONE = "_undone"  # of a decision: it is pending because its outcome was reverted
    REWRITTEN = "_rewritten"  # of a lesson: the user has changed it, so it outlives its decision
    LEGACY_ROW = "_log"  # of an event: the row of the legacy engine's log of merges


class Item:
    """Hold one memory of any kind: a row of the table `items`."""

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
    source: str = ""  # free text, or a Source; it gives no trust
    origin: str = "user"  # an Origin: the way by which its text came in
    learned_in: str = ""  # of a global item that the user did not write: the project where it came up
    branch: str = ""  # the git branch that was checked out
    agent: str = ""
    session: str = ""
    position: int = 0  # a message's place in its session
    speaker: str = ""
    at: float = 0.0  # when it happened, or was first stored
    updated_at: float = 0.0  # when it was last stated or changed
    expires: float | None = None
    ended: str = ""  # an End: why it was taken out of recall, whatever its expiry
    ended_at: float | None = None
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
    def address(self) -> Record:
        """Return the fields by which a write names this item."""
        return {"kind": self.kind, "id": self.id, "project": self.project}

    @property
    def short_id(self) -> str:
        """Return its key. A message's is shortened to its start, by which it is found too."""
        return self.id[:SHORT_KEY] if self.id.startswith("message.") and len(self.id) == SHORT_KEY + 8 else self.id

    @property
    def stated_at(self) -> float:
        """Return when its text was last stated. A pin or a rating is no new text."""
        moment = self.details.get(Detail.STATED_AT)
        return min(moment, self.updated_at) if isinstance(moment, (int, float)) else self.updated_at

    @property
    def merged_keys(self) -> list[str]:
        keys = self.details.get(Detail.MERGED)
        return [key for key in keys if isinstance(key, str)] if isinstance(keys, list) else []

    @property
    def repeats(self) -> int:
        return count if isinstance(count := self.details.get(Detail.REPEATS), int) else 1

    def has_ended(self, now: float) -> bool:
        """Tell whether it has expired, or was taken out of recall."""
        return bool(self.ended) or (self.expires is not None and self.expires <= now)

    @property
    def is_rule(self) -> bool:
        return self.kind == "fact" and self.category in STANDING_CATEGORIES

    @property
    def is_recorded(self) -> bool:
        """Tell whether the engine made it, of a conversation or a file, and nobody wrote it on purpose."""
        return self.source in Source.RECORDED

    @property
    def is_unconfirmed(self) -> bool:
        """Tell whether the user has neither written nor confirmed it as it stands."""
        return (self.is_recorded or self.origin != Origin.USER) and not self.is_placeholder

    @property
    def is_note(self) -> bool:
        """Tell whether a digest wrote it."""
        return self.source == Source.MODEL and Detail.QUOTE in self.details

    @property
    def is_excerpt(self) -> bool:
        """Tell whether it is an event that says no more than the message from which it was taken."""
        return self.kind == "event" and EXCERPT_INFIX in self.id and self.source in (Source.LIVE, Source.TRANSCRIPT)

    @property
    def is_placeholder(self) -> bool:
        """Tell whether it is an entity that only a link created. Any kind may fill that."""
        return self.kind == "entity" and self.source == Source.LINK

    @property
    def is_logged_action(self) -> bool:
        """Tell whether it is an agent's edit or command, as a hook or an import records it."""
        return self.category == "action" and self.source == Source.LOG and self.kind == "event" and self.session != ""

    @property
    def is_routine(self) -> bool:
        """Tell whether it is a logged action that holds no lesson."""
        return self.is_logged_action and "resolution" not in self.details


COLUMNS = tuple(Item.__annotations__)
FIELDS = tuple(name for name in COLUMNS if name not in ("n", "position"))
TIMES = ("at", "updated_at")

FREE_TEXTS = ("text", "title", "keywords", "source")  # the fields beside `details` in which a secret may stand
ENDS = ("expires", "ended_at")  # times too, which an item may lack


class Policy:
    """Hold all that differs for one kind.

    `layer` names its index. `statuses` are those that a write may set, the first by default, and `details` those that
    it may give like fields. It stands under `heading` in injected context, under `title` in `list`, and in the list
    `group` of a result. Over MCP it has the fields of its `shape`, each as NAME or NAME:FIELD.
    """

    def __init__(
        self,
        layer: str,
        *,
        heading: str,
        title: str,
        group: str,
        shape: str,
        category: str = "general",
        statuses: tuple[str, ...] = (),
        details: tuple[str, ...] = (),
        is_legacy: bool = False,
    ) -> None:
        self.layer, self.statuses, self.details = layer, statuses, details
        self.heading, self.title, self.group, self.shape = heading, title, group, shape
        self.defaults = {"category": category, "status": statuses[0] if statuses else ""}
        self.is_legacy = is_legacy  # the legacy engine had it, and scripts look for its list even when that is empty


OUTCOMES = ("success", "failure", "partial")  # of a decision
SETTLED = "settled"  # a decision that waits for none
ON_DEMAND = "on demand"  # the status of a rule that does not lead every prompt, and comes when it applies
_FACTS, _PRACTICE = "[🧠 Memory Context - Facts]", "[🧭 Decisions & Procedures]"
_EARLIER = "[💬 Earlier History - may be out of date]"
POLICIES = {
    "fact": Policy(
        KNOWLEDGE, heading=_FACTS, title="SEMANTIC FACTS", group="facts", shape="category fact:text", is_legacy=True
    ),
    "episode": Policy(
        KNOWLEDGE,
        heading="[📖 Narrative Context - Episodic Memory]",
        title="NARRATIVE CHRONICLES & EPISODES",
        group="episodes",
        shape="topic:category title period status narrative:text stance",
        statuses=("active", "cooling", "historic", "resolved"),
        details=("period", "entities", "stance"),
        is_legacy=True,
    ),
    "learning": Policy(
        KNOWLEDGE,
        heading="[💡 Learnings & Heuristics]",
        title="EXPERIENTIAL LEARNINGS & HEURISTICS",
        group="learnings",
        shape="category insight:text context",
        details=("context",),
        is_legacy=True,
    ),
    "decision": Policy(
        KNOWLEDGE,
        heading=_PRACTICE,
        title="DECISIONS",
        group="decisions",
        shape="chosen:text context status alternatives reasoning lesson",
        statuses=("pending", SETTLED, *OUTCOMES),
        details=("context", "alternatives", "reasoning", "lesson"),
    ),
    "procedure": Policy(
        KNOWLEDGE, heading=_PRACTICE, title="PROCEDURES & ARTICLES", group="procedures", shape="category title text"
    ),
    "entity": Policy(KNOWLEDGE, heading=_FACTS, title="ENTITIES", group="entities", shape="text", category=""),
    "event": Policy(  # its category is its type
        HISTORY,
        heading=_EARLIER,
        title="EVENTS",
        group="events",
        shape="category summary:text at resolution why session",
        details=("files", "resolution"),
    ),
    "message": Policy(
        HISTORY, heading=_EARLIER, title="MESSAGES", group="messages", shape="speaker text at session", category=""
    ),
}
# A link is no item, and is listed like one.
LINKS = Policy(
    KNOWLEDGE,
    heading="[🔗 Linked Entity Relations]",
    title="ENTITY GRAPH LINKS & RELATIONS",
    group="entity_links",
    shape="source target relation",
    is_legacy=True,
)
LISTED = dict(sorted((POLICIES | {"link": LINKS}).items(), key=lambda pair: not pair[1].is_legacy))
KNOWLEDGE_KINDS = tuple(kind for kind, policy in POLICIES.items() if policy.layer == KNOWLEDGE)
HISTORY_KINDS = tuple(kind for kind, policy in POLICIES.items() if policy.layer == HISTORY)

# Facts of these categories lead every prompt, like pinned ones, if their origin allows it.
STANDING_CATEGORIES = ("preference", "preferences", "rule")

ENOUGH_CONVERSATIONS = 3  # to promote an item
TEAM_FILE = ".agy-memory.md"  # at the top of a repository
USER, ASSISTANT = "user", "assistant"
SCRIPT, AGENT = "script", "agent"  # speakers who prompt in the user's place, and teach nothing
EXCERPT_INFIX = ".event."  # follows a message's key in the keys of the events that quote it
SHORT_KEY = len("message.") + 8
REPLY = ".reply"  # added to the key of a prompt, for its reply


def storable(text: str) -> str:
    """Return text that UTF-8 and SQLite can hold: NUL, undecodable bytes and lone surrogates become U+FFFD."""
    if not text.isascii():
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text.replace("\0", "\ufffd")


def trust(item: Item) -> int:
    return Origin.TRUST[item.origin]


def short_name(session: str) -> str:
    """Return a conversation's name. A UUID may begin with a time, so it is shortened to its end, which finds it too."""
    return session[-8:] if len(session) >= 32 and session.replace("-", "").isalnum() else session


def public(details: Record) -> Record:
    """Return details without the engine's bookkeeping."""
    return {name: value for name, value in details.items() if not name.startswith("_")}


def without(details: Record, name: str) -> Record:
    return {other: value for other, value in details.items() if other != name}


def texts_in(value: Value) -> list[str]:
    """Return all texts in nested lists and objects, without the engine's bookkeeping."""
    if isinstance(value, (dict, list)):
        members = public(value).values() if isinstance(value, dict) else value
        return [text for member in members for text in texts_in(member)]
    return [value] if isinstance(value, str) else []
