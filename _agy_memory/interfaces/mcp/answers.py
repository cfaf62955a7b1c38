"""Do what each MCP tool does, and answer in the legacy engine's shapes, within the size of a result."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate

from ... import clock
from ...capture import requests
from ...capture.explicit import is_projects_key
from ...config import setting
from ...errors import AgyMemoryError, UsageError
from ...formats.jsonl import to_line
from ...hosts import senders
from ...item import LISTED, Origin, Record, Value
from ...memory import Memory
from ...project import GLOBAL
from ...recall import pipeline
from ...recall.context import DEFAULT_BUDGET, LOW_CONFIDENCE
from ...recall.hit import Hit
from ...recall.quoting import passage
from ...store import gate, read, withdrawal
from ...store.caller import Caller
from ...store.links import MENTIONS
from ...store.opening import File
from ...text import display
from ...text.display import size
from ...text.secrets import REDACTED
from ..arguments import Argument, validated
from ..commands.upkeep import show_forgotten
from ..commands.write import show_event, show_outcome

MAX_RESULT = 24_000  # bytes; Claude Code warns at 10,000 tokens
ROOM = MAX_RESULT - 1_000  # for records; the rest is for names and notes
MAX_FIELD = 2_000  # bytes of one text among several

READS = {"readOnlyHint": True}
WRITES = {"destructiveHint": False}  # a replaced value stays as a revision
DESTROYS = {"destructiveHint": True}
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


class Served(Memory):
    """Offer memory as an agent has it: it writes as an agent, and reads only what passes the gate out."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.store, self.host = File(self.path, is_for_agent=True), setting("AGY_MEMORY_AGENT")
        self.is_paused = False  # by its agent, in a conversation that no hook has told us of
        self._stores.add(self.store)

    @property
    def _caller(self) -> Caller:
        return Caller(self.store, self._project, self.host)

    @property
    def project(self) -> str:
        """Return its project's name, which may change while the server runs."""
        return self._caller.project()

    def check(self, effect: Record) -> None:
        """Raise if a tool may not run now. A refused write is refused before it creates a file or a project."""
        if self.host in ("", "hermes") and senders.is_another_speaking(self.path):
            raise AgyMemoryError("Memory is closed while someone other than its owner speaks. Go on without it.")
        if effect is WRITES:
            if self.is_paused:
                raise AgyMemoryError(gate.PAUSED)
            gate.check_not_paused(self.store, self._caller.writer)


class Tool:
    def __init__(self, name: str, description: str, effect: Record, run: Callable[..., str], *arguments: Argument):
        self.name, self.description, self.effect, self.run, self.arguments = name, description, effect, run, arguments

    def definition(self) -> Record:
        """Return the tool's definition, in only the part of JSON Schema that every vendor's API takes."""
        schema: Record = {"type": "object", "properties": {each.name: _property(each) for each in self.arguments}}
        if required := [argument.name for argument in self.arguments if argument.required]:
            schema["required"] = required
        annotations = self.effect | {"openWorldHint": False}
        return {"name": self.name, "description": self.description, "inputSchema": schema, "annotations": annotations}

    def call(self, served: Served, given: Record) -> str:
        served.check(self.effect)
        # Models fill optional arguments with "" or [], which must not erase what is stored.
        optional = {argument.name for argument in self.arguments if not argument.required}
        given = {name: value for name, value in given.items() if value not in ("", []) or name not in optional}
        return display.cut(self.run(served, **validated(self.arguments, given, lambda each: each.name)), MAX_RESULT)


def _as_json(groups: dict[str, list[Record]], notes: list[str]) -> str:
    """Return lists of records as JSON within MAX_RESULT. They fill it in turn, and `note` says what was cut."""
    kept: Record = {name: [] for name in groups}
    room, missing = ROOM, 0
    for place in range(max(map(len, groups.values()), default=0)):
        for name, records in groups.items():
            for record in map(_shortened, records[place : place + 1]):
                if (size := display.size(to_line(record)) + 1) <= room:
                    kept[name].append(record)
                    room -= size
                else:
                    missing += 1
    if missing:
        notes = [*notes, f"{missing} more did not fit. Ask for less at a time."]
    return to_line(kept | ({"note": " ".join(notes)} if notes else {})).rstrip()


def _shortened(value: Value, limit: int = MAX_FIELD) -> Value:
    if isinstance(value, dict):
        return {name: _shortened(inner, limit) for name, inner in value.items()}
    if isinstance(value, list):
        return [_shortened(inner, limit) for inner in value]
    if isinstance(value, str) and (short := display.cut(value, limit)) != value:
        return f"{short} (cut from {len(value):,} characters; get_memory has more)"
    return value


def _property(argument: Argument) -> Record:
    choices = {"enum": list(argument.choices)} if argument.choices else {}
    shape = {"items": {"type": "string"} | choices} if argument.type is list else choices
    return {"type": _TYPES[argument.type], **({"description": argument.help} if argument.help else {}), **shape}


MOST_HITS = 100


def search(served: Served, query: str, limit: int = 5, revisit: bool = False, **filters: Value) -> str:
    most = min(max(limit, 1), MOST_HITS)
    if revisit:
        found = served.revisit(query, most, project=filters.get("project"))
        groups = {name: list(map(_shaped_hit, hits)) for name, hits in found.items() if hits}
        return _as_json(groups, [] if groups else ["Nothing like this is on record."])
    groups, links = _empty_groups(), dict[str, Record]()
    only = served._caller.filter(filters)
    for hit in pipeline.search_for_agent(served.store, query, only, 4 * most):
        name = LISTED[hit.kind].group
        if len(groups.get(name, ())) < most:
            if not hit.item.is_placeholder:
                groups.setdefault(name, []).append(_shaped_hit(hit) | _project_field(hit.record, filters))
            its = served.show(hit.id, project=hit.item.project if "project" in filters else None, peek=True)["links"]
            links |= {to_line(link): link for link in its[:most] if link["relation"] != MENTIONS}
    groups["entity_links"] = [_shaped(link) for link in links.values()]
    return _as_json(groups, [f"limit was set to {most}."] if most != limit else [])


def listing(served: Served, limit: int = 200, sessions: bool = False, offset: int = 0, **filters: Value) -> str:
    most, offset = min(max(limit, 1), 1_000), max(offset, 0)
    if sessions:
        found = served.list(sessions=True, limit=most, offset=offset, **filters)
        return _as_json({"sessions": found}, [f"Cut to the last {most}."] if len(found) == most else [])
    if "session" in filters and not filters.get("kind"):
        filters["kind"] = "message"
        return _page(served.list(limit=most + 1, offset=offset, **filters), most, offset)
    groups = _empty_groups()
    records = served.list(limit=most, offset=offset, **filters)
    for record in sorted(records, key=lambda record: (record.get("category", ""), record.get("id", ""))):
        groups.setdefault(LISTED[record["kind"]].group, []).append(_shaped(record) | _project_field(record, filters))
    is_cut = most in (len(records) - len(groups["entity_links"]), len(groups["entity_links"]))
    return _as_json(groups, [f"Cut to the newest {most}. Use filters or search_memory for the rest."] if is_cut else [])


def get(served: Served, id: str, offset: int = 0, around: int = 0, **values: Value) -> str:
    record = served.show(id, around=max(around, 0) or None, **values)
    if "turns" in record:
        record["turns"] = [_shaped(message | {"session": ""}) for message in record["turns"]]
    text, start = record.pop("text"), max(offset, 0)
    length, kept = MAX_RESULT, 50
    while True:  # shorten all that is long until the whole fits
        lists = {name: value for name, value in record.items() if isinstance(value, list)}
        notes = [f"Only the last {kept} of {len(value)} {name}." for name, value in lists.items() if len(value) > kept]
        if start + length < len(text):
            notes.append(f"The text goes on: call again with offset {start + length}.")
        rest = _shortened(record | {name: value[-kept:] for name, value in lists.items()}, length // 8)
        result = to_line(rest | {"text": text[start : start + length]} | ({"note": " ".join(notes)} if notes else {}))
        if size(result) <= MAX_RESULT or length == 100:  # `Tool.call` cuts what still does not fit
            return result.rstrip()
        for each in (record, *record.get("revisions", ())) if length < 500 else ():
            each["details"] = "(too large to show)"
        length, kept = max(length * 2 // 3, 100), max(kept * 2 // 3, 1)


def summary(served: Served, budget: int = DEFAULT_BUDGET, **values: Value) -> str:
    return served.brief(budget=min(budget, MAX_RESULT), **values).text or "Nothing to report."


def store(served: Served, fact: str, kind: str = "fact", **values: Value) -> str:
    values = _with_owning_project(served, values["id"], values)
    if kind == "procedure":
        record = served.add_procedure(title=values.pop("title", None), text=fact, **values)
    else:
        record = served.add(fact=fact, **values)
    answer = f"Successfully stored {kind} '{record['id']}'"
    if "ended" in record:
        return f"The user has withdrawn '{record['id']}', and it stays so."
    with served.store.reading() as store:
        if record.get("project") and read.by_key(store, record["id"], GLOBAL):
            answer += ". In this project it shadows the global one, which stays. To correct that, give project '~'."
    return _with_secret_warning(answer, record)


def episode(served: Served, **values: Value) -> str:
    record = served.add_episode(**_with_owning_project(served, values["id"], values))
    return _with_secret_warning(f"Successfully recorded narrative episode '{record['id']}'", record)


def learning(served: Served, **values: Value) -> str:
    record = served.add_learning(**_with_owning_project(served, values["id"], values))
    return _with_secret_warning(f"Successfully recorded learning '{record['id']}'", record)


def event(served: Served, **values: Value) -> str:
    verdicts = [(key, verdict) for verdict in ("helpful", "unhelpful") for key in values.pop(verdict, ())]
    for key, _ in verdicts:
        served.show(key, peek=True)  # a mistyped key stores nothing, so that the call can be made again
    record = served.add_event(**_with_owning_project(served, values.get("id", ""), values))
    for key, verdict in verdicts:
        served.update(key, helpful=verdict == "helpful", unhelpful=verdict == "unhelpful")
    return _with_secret_warning(show_event(record, values), record)


def decision(served: Served, id: str, status: str = "pending", lesson: str | None = None, **values: Value) -> str:
    """Store a decision if a choice is given, and close the stored one if an outcome is."""
    if lesson and status == "pending":
        raise UsageError("A lesson comes with an outcome. Give status too.")
    project = values.get("project")
    if status == "pending" or "chosen" in values:
        if not {"context", "chosen"} <= values.keys():
            raise UsageError("Give context and chosen for a new decision, or only status and lesson to close one.")
        record = served.add_decision(id, **_with_owning_project(served, id, values))
        if status == "pending":
            added = f"Added decision {record['id']}. Call again with status when you know the outcome."
            return _with_secret_warning(added, record)
        project = record.get("project", GLOBAL)
    record = served.outcome(id, status, lesson, project=project)
    return _with_secret_warning(show_outcome(record, values), record)


def add_link(served: Served, source_id: str, target_id: str, relation: str) -> str:
    served.link(source_id, target_id, relation)
    return f"Successfully linked '{source_id}' --[{relation}]--> '{target_id}'"


def forget(served: Served, id: str = "", pause: bool = False, **how: bool) -> str:
    """Erase or withdraw an item, erase a conversation, or stop recording. The user hears of it at the next hook."""
    if not (id or pause):
        raise UsageError("Missing id.")
    lines = [_paused(served)] if pause else []
    try:
        lines += [_forgotten(served, id, **how)] if id else []
    except AgyMemoryError as error:
        if not pause:
            raise
        lines.append(f"Nothing was forgotten: {error}")  # the pause holds all the same, and the user must hear of it
    requests.tell_later(served.store, served.host, served.project, " ".join(it.partition("\n")[0] for it in lines))
    return "\n".join([*lines, "Tell the user."])


def _forgotten(served: Served, id: str, session: bool = False, withdraw: bool = False, messages: bool = False) -> str:
    """Erase what is named. If that would take along anything that is protected, withdraw all of it instead."""
    named: Record = {"session": id} if session else {"id": id, "messages": messages}
    with Memory(served.path) as whole:  # what the user has withdrawn can be erased too
        plan = whole.forget(**named, dry_run=True)
        going = [whole._caller.item(key, plan["items"][key]["project"]) for key in plan["forgotten"] + plan["reverted"]]
        if withdraw or any(gate.is_protected(item, Origin.AGENT) for item in going):
            now = clock.now()
            with served.store.writing() as store:
                for item in [whole._caller.item(id)] if withdraw and not session else going:
                    withdrawal.withdraw(store, read.reload(store, item), now)
            return requests.withdrawal_notice(id, is_conversation=session)
        result = whole.forget(**named)
    if session:
        return show_forgotten(result, {})
    others = result | {"forgotten": [key for key in result["forgotten"] if key != id]}
    return f"Forgot '{id}'.\n{show_forgotten(others, {})}".strip()


def _paused(served: Served) -> str:
    if requests.stop_latest(served.store, served.host, served.project):
        return requests.STOPPED
    served.is_paused = True
    return "No hook records this conversation here, and from now on no tool stores anything of it."


def _project_field(record: Record, filters: Record) -> Record:
    """Return a record's project, for one who looks beyond the current one."""
    return {"project": record["project"]} if "project" in filters and "project" in record else {}


def _shaped_hit(hit: Hit) -> Record:
    is_long = size(hit.text[: MAX_FIELD + 1]) > MAX_FIELD or (hit.kind == "procedure" and "\n#" in hit.text)
    shaped = _shaped(hit.record | ({"text": passage(hit, MAX_FIELD)} if is_long else {}))
    marks: Record = {"type": hit.kind, "outdated": True} if "outdated" in hit.signals else {"type": hit.kind}
    doubt = {"confidence": hit.item.confidence} if hit.item.confidence < LOW_CONFIDENCE else {}
    cut = {"note": "Only a passage; get_memory has more."} if is_long else {}
    return {"content" if name == "fact" else name: value for name, value in shaped.items()} | marks | doubt | cut


def _page(newest_first: list[Record], most: int, offset: int) -> str:
    """Return as many of a conversation's messages as fit, without a gap, in the order in which they were said."""
    messages = [_shortened(_shaped(record | {"session": ""})) for record in newest_first if record["kind"] == "message"]
    sizes = accumulate(size(to_line(message)) + 1 for message in messages[:most])
    page = messages[: sum(total <= ROOM for total in sizes)]
    notes = [f"For earlier ones, call again with offset {offset + len(page)}."] if len(page) < len(messages) else []
    return _as_json({"messages": page[::-1]}, notes)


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


def _with_owning_project(served: Served, key: str, values: Record) -> Record:
    """Add the project if it has this key. Results do not say whose a key is, so an agent means the one it was shown."""
    return {"project": served.project} | values if is_projects_key(served.store, key, served.project) else values


def _with_secret_warning(answer: str, record: Record) -> str:
    return f"{answer}\nIt seemed to hold a secret, which was left out." if REDACTED in to_line(record) else answer
