"""Arguments that several commands and tools take."""

from ...item import POLICIES
from ..arguments import Argument

KEY = Argument("id", "the item's key", required=True, positional=True)
NEW_KEY = Argument("id", "topic key, such as infra.nas.ip; reuse it to replace the value", required=True)
SEEN_FROM = Argument("project", "the project, by name or folder (default: the working directory's)")
CATEGORY = Argument("category", "such as infra or health; preference and rule lead every prompt")
KEYWORDS = Argument("keywords", "more words to find it by; they double as tags")
IMPORTANCE = Argument("importance", "low, medium, high, or 0 to 1")
CONFIDENCE = Argument("confidence", "how sure it is, 0 to 1", float)
SOURCE = Argument("source", "where it comes from")
PINNED = Argument("pinned", "show it before every prompt", bool)
AGENT = Argument("agent", "the name of the agent that writes it")
BELONGS_TO = Argument("project", "keep it to one project: a name, or a folder such as . (default: global)")
ITEM_FIELDS = (KEYWORDS, IMPORTANCE, CONFIDENCE, SOURCE, PINNED, AGENT, BELONGS_TO)

FILTERS = (
    Argument("kind", "only this kind", list, choices=tuple(POLICIES)),
    Argument("category", "only this category or event type"),
    Argument("tag", "only items with this keyword"),
    Argument("status", "only items with this status"),
    Argument("project", "only this project's items; '*' for those of all projects"),
    Argument("session", "only this conversation"),
    Argument("agent", "only what this agent wrote"),
    Argument("file", "only events that touched this file; patterns work"),
    Argument("since", "from this day or time on, such as 2026-05-08 or 'last week'"),
    Argument("until", "up to the end of this day, or this time"),
)
