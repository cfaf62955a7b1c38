"""What the writing tools do, and the sentence that they answer with."""

from __future__ import annotations

from ...errors import UsageError
from ...item import Record, Value
from ...memory.whole import Memory
from ...memory.writing import secret_warning
from ...project import GLOBAL
from ..commands.experience import show_event, show_outcome


def store(memory: Memory, fact: str, kind: str = "fact", **values: Value) -> str:
    values = _homed(memory, values["id"], values)
    if kind == "procedure":
        record = memory.add_procedure(title=values.pop("title", None), text=fact, **values)
    else:
        record = memory.add(fact=fact, **values)
    return _warned(f"Successfully stored {kind} '{record['id']}'", record)


def episode(memory: Memory, **values: Value) -> str:
    record = memory.add_episode(**_homed(memory, values["id"], values))
    return _warned(f"Successfully recorded narrative episode '{record['id']}'", record)


def learning(memory: Memory, **values: Value) -> str:
    record = memory.add_learning(**_homed(memory, values["id"], values))
    return _warned(f"Successfully recorded learning '{record['id']}'", record)


def event(memory: Memory, **values: Value) -> str:
    verdicts = [(key, verdict) for verdict in ("helpful", "unhelpful") for key in values.pop(verdict, ())]
    for key, _ in verdicts:
        memory.show(key, peek=True)  # a mistyped key stores nothing, so that the call can be made again
    record = memory.add_event(**_homed(memory, values.get("id", ""), values))
    for key, verdict in verdicts:
        memory.update(key, helpful=verdict == "helpful", unhelpful=verdict == "unhelpful")
    return _warned(show_event(record, values), record)


def decision(memory: Memory, id: str, status: str = "pending", lesson: str | None = None, **values: Value) -> str:
    """With a choice it stores one, and with an outcome it closes the one that is stored."""
    if lesson and status == "pending":
        raise UsageError("A lesson comes with an outcome. Give status too.")
    project = values.get("project")
    if status == "pending" or "chosen" in values:
        if not {"context", "chosen"} <= values.keys():
            raise UsageError("Give context and chosen for a new decision, or only status and lesson to close one.")
        record = memory.add_decision(id, **_homed(memory, id, values))
        if status == "pending":
            return _warned(f"Added decision {record['id']}. Call again with status when you know the outcome.", record)
        project = record.get("project", GLOBAL)
    record = memory.outcome(id, status, lesson, project=project)
    return _warned(show_outcome(record, values), record)


def link(memory: Memory, source_id: str, target_id: str, relation: str) -> str:
    memory.link(source_id, target_id, relation)
    return f"Successfully linked '{source_id}' --[{relation}]--> '{target_id}'"


def forget(memory: Memory, id: str, messages: bool = False, session: bool = False) -> str:
    result = memory.forget(session=id) if session else memory.forget(id, messages=messages)
    left = len(result["messages"])
    advice = f" Messages that still state it: {left}. Forget them by their keys: {', '.join(result['messages'][:20])}."
    return f"Forgot '{id}'. Backups that were made earlier still hold it." + (advice if left else "")


def _homed(memory: Memory, key: str, values: Record) -> Record:
    """Results do not say whose a key is, so an agent that reuses one means the item that it was shown."""
    return {"project": memory._project} | values if memory._is_projects_key(key) else values


def _warned(answer: str, record: Record) -> str:
    """An agent does not see stderr."""
    return "\n".join(filter(None, (answer, secret_warning(record))))
