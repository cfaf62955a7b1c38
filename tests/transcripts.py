"""Transcripts and exports in the shapes that each program writes. A turn is a prompt and its reply."""

import json
from datetime import datetime, timezone

START = 1_772_359_200  # 2026-03-01T10:00:00Z


def iso(moment):
    return datetime.fromtimestamp(moment, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def timed(turns, start):
    """Each message as speaker, text and time: the turns ten minutes apart, a reply five seconds after its prompt."""
    for number, turn in enumerate(turns):
        for delay, speaker, text in zip((0, 5), ("user", "assistant"), turn, strict=True):
            if text:
                yield speaker, text, start + 600 * number + delay


def write(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values), encoding="utf-8")
    return path


def agy(turns, start=START):
    steps = []
    for speaker, text, at in timed(turns, start):
        request = f"<USER_REQUEST>\n{text}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>noise</ADDITIONAL_METADATA>"
        said = ("USER_EXPLICIT", "USER_INPUT", request) if speaker == "user" else ("MODEL", "PLANNER_RESPONSE", text)
        for source, kind, content in (said, ("MODEL", "GENERIC", "noise"), ("SYSTEM", "SYSTEM_MESSAGE", "noise")):
            step = {"step_index": len(steps), "source": source, "type": kind, "created_at": iso(at)}
            steps.append(step | {"content": content})
    return steps


def claude(turns, start=START, session="s1", cwd="/work/app"):
    entries = [{"type": "file-history-snapshot", "snapshot": {}}]
    for speaker, text, at in timed(turns, start):
        entry = {"type": speaker, "sessionId": session, "cwd": cwd, "timestamp": iso(at), "isSidechain": False}
        blocks = [{"type": "thinking", "thinking": "noise"}, {"type": "text", "text": text}]
        entries += [
            entry | {"message": {"role": speaker, "content": text if speaker == "user" else blocks}},
            entry | {"type": "user", "message": {"content": [{"type": "tool_result", "content": "noise"}]}},
            entry | {"type": "user", "message": {"content": "<local-command-stdout>noise</local-command-stdout>"}},
            entry | {"type": "user", "origin": {"kind": "task-notification"}, "message": {"content": "noise"}},
            entry | {"type": "api-request-blob", "message": {"role": "user", "content": "noise"}},
            *(entry | {flag: True, "message": {"content": "noise"}} for flag in ("isMeta", "isSidechain")),
            entry | {"isCompactSummary": True, "message": {"content": "noise"}},
        ]
    return entries


def gemini(turns, start=START):
    entries = [
        {"sessionId": "s1", "projectHash": "h", "startTime": iso(start), "kind": "main"},
        {"id": "0", "type": "user", "content": [{"text": "<session_context>noise</session_context>"}]},
    ]
    for speaker, text, at in timed(turns, start):
        entry = {"id": str(at), "timestamp": iso(at), "type": "user" if speaker == "user" else "gemini"}
        parts = [{"text": text}, {"text": "<hook_context>noise</hook_context>"}]
        entries += [
            entry | {"content": "noise"},
            entry | {"content": parts if speaker == "user" else text},
            {"id": f"{at}f", "type": "user", "content": [{"functionResponse": {"response": "noise"}}]},
            {"id": f"{at}i", "type": "info", "content": "noise"},
            {"$set": {"lastUpdated": iso(at)}},
        ]
    return entries


def codex(turns, start=START):
    entries = [{"timestamp": iso(start), "type": "session_meta", "payload": {"id": "s1", "cwd": "/work/app"}}]
    for speaker, text, at in timed(turns, start):
        asked = {"type": "item_completed", "item": {"type": "UserMessage", "content": [{"type": "text", "text": text}]}}
        answered = {"type": "task_complete", "last_agent_message": text}
        echo = {"type": "message", "role": speaker, "content": [{"type": "input_text", "text": "noise"}]}
        entries += [
            {"timestamp": iso(at), "type": "response_item", "payload": echo},
            {"timestamp": iso(at), "type": "event_msg", "payload": asked if speaker == "user" else answered},
        ]
    return entries


def chatgpt(turns, start=START, session="s1"):
    """One conversation, with a branch that the user left."""
    mapping, last = {"root": {"parent": None, "message": None}}, "root"

    def add(role, text, at, **more):
        content = {"content_type": "multimodal_text", "parts": [{"asset_pointer": "noise"}, text]}
        message = {"author": {"role": role}, "create_time": at, "content": content} | more
        mapping[key := f"n{len(mapping)}"] = {"parent": last, "message": message}
        return key

    for speaker, text, at in timed(turns, start):
        add(speaker, "noise", at - 1)
        last = add("tool", "noise", None)
        last = add("assistant", "noise", at, recipient="python")
        last = add("user", "noise", at, metadata={"is_visually_hidden_from_conversation": True})
        last = add(speaker, text, at, recipient="all")
    return {"title": "A chat", "id": session, "create_time": start, "current_node": last, "mapping": mapping}


def claude_ai(turns, start=START):
    messages = [
        {"sender": "human", "text": text, "content": [], "created_at": iso(at)}
        if speaker == "user"
        else {"sender": speaker, "text": "noise", "content": [{"type": "text", "text": text}], "created_at": iso(at)}
        for speaker, text, at in timed(turns, start)
    ]
    return {"uuid": "s1", "name": "A chat", "created_at": iso(start), "chat_messages": messages}


def install(home, host, turns):
    """Puts conversation `s1` of the folder /work/app where the host keeps it, and returns its path."""
    if host == "agy":
        root = home / ".gemini/antigravity-cli"
        prompt = {"display": "noise", "timestamp": 1, "workspace": "/work/app", "conversationId": "s1"}
        write(root / "history.jsonl", [prompt])
        write(root / "brain/s1/.system_generated/logs/transcript.jsonl", agy([("noise", "noise")]))
        return write(root / "brain/s1/.system_generated/logs/transcript_full.jsonl", agy(turns))
    if host == "gemini":
        path = write(home / ".gemini/tmp/app/chats/session-1.jsonl", gemini(turns))
        (home / ".gemini/tmp/app/.project_root").write_text("/work/app")
        return path
    if host == "claude":
        return write(home / ".claude/projects/-work-app/s1.jsonl", claude(turns))
    return write(home / ".codex/sessions/2026/03/01/rollout-1.jsonl", codex(turns))


def stored(memory, kind="message", field="text"):
    return [record.get(field) for record in memory.export_records() if record["kind"] == kind]
