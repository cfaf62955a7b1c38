"""What the reading tools answer: the legacy engine's shapes, within the size of a result."""

from __future__ import annotations

from ...formats.jsonl import to_line
from ...item import HISTORY_KINDS, KNOWLEDGE_KINDS, Record, Value
from ...memory.whole import Memory
from ...recall.context import DEFAULT_BUDGET, LOW_CONFIDENCE
from ...recall.hit import Hit
from ...recall.passage import passage
from ...store.links import MENTIONS
from ...text.inert import size
from .tool import MAX_FIELD, MAX_RESULT, as_json, shortened

MOST_HITS = 100
WEAK = 0.25  # of the best hit's score: below it, a hit is only noise to an agent
# The legacy engine's result shapes: by kind, the list that it goes into and its fields, as result name: record name.
_SHAPES = {
    "fact": ("facts", "category fact:text"),
    "episode": ("episodes", "topic:category title period status narrative:text stance"),
    "learning": ("learnings", "category insight:text context"),
    "link": ("entity_links", "source target relation"),
    "decision": ("decisions", "chosen:text context status reasoning lesson"),
    "procedure": ("procedures", "category title text"),
    "entity": ("entities", "text"),
    "event": ("events", "category summary:text at resolution"),
    "message": ("messages", "speaker text at"),
}


def search(
    memory: Memory, query: str, limit: int = 5, kind: list[str] | None = None, revisit: bool = False, **filters: Value
) -> str:
    most = min(max(limit, 1), MOST_HITS)
    if revisit:
        return as_json({name: list(map(_found, hits)) for name, hits in memory.revisit(query, most).items()}, [])
    layers = [kind] if kind else [list(KNOWLEDGE_KINDS), list(HISTORY_KINDS)]
    hits = [hit for kinds in layers for hit in memory.search(query, 4 * most, kind=kinds, **filters)]
    best = max((hit.score for hit in hits), default=0)
    groups, links = _empty_groups(), dict[str, Record]()
    for hit in hits:
        group = groups.setdefault(_SHAPES[hit.kind][0], [])
        if hit.score >= WEAK * best and len(group) < most:
            group += [] if hit.item.is_placeholder else [_found(hit)]
            its = memory.show(hit.id, peek=True)["links"]
            links |= {to_line(link): link for link in its[:most] if link["relation"] != MENTIONS}
    groups["entity_links"] = [_shaped(link) for link in links.values()]
    wanted = {name: group for name, group in groups.items() if group or name in _empty_groups()}
    return as_json(wanted, [f"limit was set to {most}."] if most != limit else [])


def _found(hit: Hit) -> Record:
    is_long = size(hit.text[: MAX_FIELD + 1]) > MAX_FIELD or (hit.kind == "procedure" and "\n#" in hit.text)
    shaped = _shaped(hit.record | ({"text": passage(hit, MAX_FIELD)} if is_long else {}))
    marks: Record = {"type": hit.kind, "outdated": True} if "outdated" in hit.signals else {"type": hit.kind}
    doubt = {"confidence": hit.item.confidence} if hit.item.confidence < LOW_CONFIDENCE else {}
    cut = {"note": "Only a passage; get_memory has more."} if is_long else {}
    return {"content" if name == "fact" else name: value for name, value in shaped.items()} | marks | doubt | cut


def listing(memory: Memory, limit: int = 200, sessions: bool = False, **filters: Value) -> str:
    most = min(max(limit, 1), 1_000)
    if sessions:
        found = memory.sessions(limit=most, **filters)
        return as_json({"sessions": found}, [f"Cut to the last {most}."] if len(found) == most else [])
    groups = _empty_groups()
    records = memory.list(limit=most, **filters)
    for record in sorted(records, key=lambda record: (record.get("category", ""), record.get("id", ""))):
        groups.setdefault(_SHAPES[record["kind"]][0], []).append(_shaped(record))
    is_cut = most in (len(records) - len(groups["entity_links"]), len(groups["entity_links"]))
    return as_json(groups, [f"Cut to the newest {most}. Use filters or search_memory for the rest."] if is_cut else [])


def _empty_groups() -> dict[str, list[Record]]:
    return {_SHAPES[kind][0]: [] for kind in ("fact", "episode", "learning", "link")}


def _shaped(record: Record) -> Record:
    fields = record.get("details", {}) | record
    names = (name.partition(":") for name in _SHAPES[record["kind"]][1].split())
    key = {"id": record["id"]} if "id" in record else {}
    return key | {name: fields.get(source or name, "") for name, _, source in names}


def get(memory: Memory, id: str, history: bool = False, offset: int = 0) -> str:
    record = memory.show(id, history=history)
    text, start = record.pop("text"), max(offset, 0)
    length, kept = MAX_RESULT, 50
    while True:  # halve all that is long until the whole fits
        lists = {name: value for name, value in record.items() if isinstance(value, list)}
        notes = [f"Only the last {kept} of {len(value)} {name}." for name, value in lists.items() if len(value) > kept]
        if start + length < len(text):
            notes.append(f"The text goes on: call again with offset {start + length}.")
        rest = shortened(record | {name: value[-kept:] for name, value in lists.items()}, length // 8)
        result = to_line(rest | {"text": text[start : start + length]} | ({"note": " ".join(notes)} if notes else {}))
        if size(result) <= MAX_RESULT:
            return result.rstrip()
        if length < 500:
            record["details"] = "(too large to show)"
        length, kept = max(length * 2 // 3, 100), max(kept * 2 // 3, 1)


def summary(memory: Memory, budget: int = DEFAULT_BUDGET, **values: Value) -> str:
    return memory.brief(budget=min(budget, MAX_RESULT), **values).text or "Nothing to report."
