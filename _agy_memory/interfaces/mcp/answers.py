"""What each MCP tool does, and what it answers: the legacy engine's shapes, within the size of a result."""

from __future__ import annotations

from itertools import accumulate

from ... import clock
from ...capture import requests
from ...capture.explicit import is_projects_key
from ...errors import UsageError
from ...formats.jsonl import to_line
from ...item import FROM_AGENT, LISTED, Record, Value
from ...memory import Memory
from ...project import GLOBAL
from ...recall import pipeline
from ...recall.context import DEFAULT_BUDGET, LOW_CONFIDENCE
from ...recall.hit import Hit
from ...recall.quoting import passage
from ...store import endings, gate, read
from ...store.links import MENTIONS
from ...text.inert import size
from ...text.secrets import REDACTED
from ..commands.experience import show_event, show_outcome
from ..commands.privacy import show_forgotten
from .tool import MAX_FIELD, MAX_RESULT, ROOM, Served, as_json, shortened

MOST_HITS = 100


def search(served: Served, query: str, limit: int = 5, revisit: bool = False, **filters: Value) -> str:
    most = min(max(limit, 1), MOST_HITS)
    if revisit:
        found = served.revisit(query, most, project=filters.get("project"))
        groups = {name: list(map(_found, hits)) for name, hits in found.items() if hits}
        return as_json(groups, [] if groups else ["Nothing like this is on record."])
    groups, links = _empty_groups(), dict[str, Record]()
    only = read.filter_from(served.store, filters | {"kind": filters.get("kind") or None}, served.project)
    for hit in pipeline.dig(served.store, query, only, 4 * most):
        name = LISTED[hit.kind].group
        if len(groups.get(name, ())) < most:
            if not hit.item.is_placeholder:
                groups.setdefault(name, []).append(_found(hit) | _place(hit.record, filters))
            its = served.show(hit.id, project=hit.item.project if "project" in filters else None, peek=True)["links"]
            links |= {to_line(link): link for link in its[:most] if link["relation"] != MENTIONS}
    groups["entity_links"] = [_shaped(link) for link in links.values()]
    return as_json(groups, [f"limit was set to {most}."] if most != limit else [])


def listing(served: Served, limit: int = 200, sessions: bool = False, offset: int = 0, **filters: Value) -> str:
    most, offset = min(max(limit, 1), 1_000), max(offset, 0)
    if sessions:
        found = served.list(sessions=True, limit=most, offset=offset, **filters)
        return as_json({"sessions": found}, [f"Cut to the last {most}."] if len(found) == most else [])
    if "session" in filters and not filters.get("kind"):
        filters["kind"] = "message"
        return _page(served.list(limit=most + 1, offset=offset, **filters), most, offset)
    groups = _empty_groups()
    records = served.list(limit=most, offset=offset, **filters)
    for record in sorted(records, key=lambda record: (record.get("category", ""), record.get("id", ""))):
        groups.setdefault(LISTED[record["kind"]].group, []).append(_shaped(record) | _place(record, filters))
    is_cut = most in (len(records) - len(groups["entity_links"]), len(groups["entity_links"]))
    return as_json(groups, [f"Cut to the newest {most}. Use filters or search_memory for the rest."] if is_cut else [])


def get(served: Served, id: str, offset: int = 0, around: int = 0, **values: Value) -> str:
    record = served.show(id, around=max(around, 0) or None, **values)
    if "turns" in record:
        record["turns"] = [_shaped(message | {"session": ""}) for message in record["turns"]]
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


def summary(served: Served, budget: int = DEFAULT_BUDGET, **values: Value) -> str:
    return served.brief(budget=min(budget, MAX_RESULT), **values).text or "Nothing to report."


def store(served: Served, fact: str, kind: str = "fact", **values: Value) -> str:
    values = _homed(served, values["id"], values)
    if kind == "procedure":
        record = served.add_procedure(title=values.pop("title", None), text=fact, **values)
    else:
        record = served.add(fact=fact, **values)
    answer = f"Successfully stored {kind} '{record['id']}'"
    if "ended" in record:
        return f"The user has withdrawn '{record['id']}', and it stays so."
    with served.store.reading() as store:
        if record.get("project") and read.exactly(store, record["id"], GLOBAL):
            answer += ". In this project it shadows the global one, which stays. To correct that, give project '~'."
    return _warned(answer, record)


def episode(served: Served, **values: Value) -> str:
    record = served.add_episode(**_homed(served, values["id"], values))
    return _warned(f"Successfully recorded narrative episode '{record['id']}'", record)


def learning(served: Served, **values: Value) -> str:
    record = served.add_learning(**_homed(served, values["id"], values))
    return _warned(f"Successfully recorded learning '{record['id']}'", record)


def event(served: Served, **values: Value) -> str:
    verdicts = [(key, verdict) for verdict in ("helpful", "unhelpful") for key in values.pop(verdict, ())]
    for key, _ in verdicts:
        served.show(key, peek=True)  # a mistyped key stores nothing, so that the call can be made again
    record = served.add_event(**_homed(served, values.get("id", ""), values))
    for key, verdict in verdicts:
        served.update(key, helpful=verdict == "helpful", unhelpful=verdict == "unhelpful")
    return _warned(show_event(record, values), record)


def decision(served: Served, id: str, status: str = "pending", lesson: str | None = None, **values: Value) -> str:
    """With a choice it stores one, and with an outcome it closes the one that is stored."""
    if lesson and status == "pending":
        raise UsageError("A lesson comes with an outcome. Give status too.")
    project = values.get("project")
    if status == "pending" or "chosen" in values:
        if not {"context", "chosen"} <= values.keys():
            raise UsageError("Give context and chosen for a new decision, or only status and lesson to close one.")
        record = served.add_decision(id, **_homed(served, id, values))
        if status == "pending":
            return _warned(f"Added decision {record['id']}. Call again with status when you know the outcome.", record)
        project = record.get("project", GLOBAL)
    record = served.outcome(id, status, lesson, project=project)
    return _warned(show_outcome(record, values), record)


def add_link(served: Served, source_id: str, target_id: str, relation: str) -> str:
    served.link(source_id, target_id, relation)
    return f"Successfully linked '{source_id}' --[{relation}]--> '{target_id}'"


def forget(
    served: Served,
    id: str = "",
    messages: bool = False,
    session: bool = False,
    withdraw: bool = False,
    pause: bool = False,
) -> str:
    """Erase or withdraw an item, erase a conversation, or stop recording. The user hears of it at the next hook."""
    if not (id or pause):
        raise UsageError("Missing id.")
    with Memory(served.path) as whole:  # what the user has withdrawn can be erased too
        told = [_paused(served)] if pause else []
        if id and session:
            told.append(show_forgotten(whole.forget(session=id), {}))
        elif id:
            item = whole._item(id)
            if withdraw or gate.is_protected(item, FROM_AGENT):
                with served.store.writing() as store:
                    endings.withdraw(store, read.afresh(store, item), clock.now())
                told.append(requests.withdrawn(item))
            else:
                result = whole.forget(id, messages=messages)
                others = result | {"forgotten": [key for key in result["forgotten"] if key != id]}
                told.append(f"Forgot '{id}'.\n{show_forgotten(others, {})}".strip())
    requests.tell_later(served.store, served.host, served.project, " ".join(it.partition("\n")[0] for it in told))
    return "\n".join([*told, "Tell the user."])


def _paused(served: Served) -> str:
    if requests.stop_latest(served.store, served.host, served.project):
        return requests.STOPPED
    served.is_paused = True
    return "No hook records this conversation here, and from now on no tool stores anything of it."


def _place(record: Record, filters: Record) -> Record:
    """Its project, for one who looks beyond the current one."""
    return {"project": record["project"]} if "project" in filters and "project" in record else {}


def _found(hit: Hit) -> Record:
    is_long = size(hit.text[: MAX_FIELD + 1]) > MAX_FIELD or (hit.kind == "procedure" and "\n#" in hit.text)
    shaped = _shaped(hit.record | ({"text": passage(hit, MAX_FIELD)} if is_long else {}))
    marks: Record = {"type": hit.kind, "outdated": True} if "outdated" in hit.signals else {"type": hit.kind}
    doubt = {"confidence": hit.item.confidence} if hit.item.confidence < LOW_CONFIDENCE else {}
    cut = {"note": "Only a passage; get_memory has more."} if is_long else {}
    return {"content" if name == "fact" else name: value for name, value in shaped.items()} | marks | doubt | cut


def _page(newest_first: list[Record], most: int, offset: int) -> str:
    """As many of a conversation's messages as fit, without a gap, in the order in which they were said."""
    messages = [shortened(_shaped(record | {"session": ""})) for record in newest_first if record["kind"] == "message"]
    sizes = accumulate(size(to_line(message)) + 1 for message in messages[:most])
    page = messages[: sum(total <= ROOM for total in sizes)]
    notes = [f"For earlier ones, call again with offset {offset + len(page)}."] if len(page) < len(messages) else []
    return as_json({"messages": page[::-1]}, notes)


def _empty_groups() -> dict[str, list[Record]]:
    return {policy.group: [] for policy in LISTED.values() if policy.is_legacy}


def _shaped(record: Record) -> Record:
    fields = record.get("details", {}) | record
    names = (name.partition(":") for name in LISTED[record["kind"]].shape.split())
    shaped = {name: fields.get(source or name, "") for name, _, source in names}
    if not LISTED[record["kind"]].is_legacy:
        shaped = {name: value for name, value in shaped.items() if value}
    if "id" in record:
        date = {} if "at" in shaped else {"date": clock.local_day(clock.parse(record["updated_at"]))}
        return {"id": record["id"]} | shaped | date
    return shaped


def _homed(served: Served, key: str, values: Record) -> Record:
    """Results do not say whose a key is, so an agent that reuses one means the item that it was shown."""
    return {"project": served.project} | values if is_projects_key(served.store, key, served.project) else values


def _warned(answer: str, record: Record) -> str:
    return f"{answer}\nIt seemed to hold a secret, which was left out." if REDACTED in to_line(record) else answer
