"""Records and hits as text for a person."""

from __future__ import annotations

import json

from .. import clock
from ..item import ENDS, HISTORY, LISTED, PACKAGE, SAID_IN, TIMES, Record, Value
from ..recall.hit import Hit
from ..recall.quoting import passage
from ..text.inert import one_line, printable
from . import terminal

_LEGACY_PAD = 25  # the legacy engine's width of a key
_EXPLAINED = {SAID_IN: "stated in", PACKAGE: "package"}  # the bookkeeping that is shown


def listing(records: list[Record], *, with_empty: bool) -> str:
    sections = []
    rule = terminal.dim("=" * min(terminal.width() or 80, 80))
    for kind, policy in LISTED.items():
        members = [record for record in records if record["kind"] == kind]
        if members or (with_empty and policy.is_legacy):
            if policy.layer == HISTORY:
                members.reverse()  # oldest first, as one reads a log
            elif kind != "link":
                members.sort(key=lambda record: (record.get("category", ""), record["id"]))
            longest = max((len(record.get("id", "")) for record in members), default=0)
            pad = min(longest, 40) if terminal.width() else _LEGACY_PAD
            lines = [terminal.shortened(line) for record in members for line in _listed(record, pad)]
            sections.append("\n".join([rule, terminal.bold(f"{policy.title} ({len(members)})"), rule, *lines]))
    return "\n\n".join(sections)


def hits(found: list[Hit], *, explain: bool = False) -> str:
    rows = [(hit.id, hit.kind, clock.local_day(hit.item.updated_at), _summary(hit)) for hit in found]
    lines = terminal.table(rows).split("\n") if rows else []
    return "\n".join(
        f"{line}\n{_explanation(hit)}" if explain else line for line, hit in zip(lines, found, strict=True)
    )


def item(record: Record) -> str:
    apart = ("id", "text", "details", "links", "revisions", "conflicts", "turns")
    fields = {name: value for name, value in record.items() if name not in apart}
    details = {_EXPLAINED.get(name, name): value for name, value in record.get("details", {}).items()}
    fields |= {name: value for name, value in details.items() if not name.startswith("_")}
    rows = [f"  {one_line(name):11} {_value(name, value)}" for name, value in fields.items()]
    parts = [terminal.bold(one_line(record["id"])), printable(record["text"]), "", *map(terminal.dim, rows)]
    sections = {
        "Links": [link(each) for each in record.get("links", ())],
        "Turns": [line for each in record.get("turns", ()) for line in _said(each)],
        "Proposed instead": [one_line(f"{each['text']} ({each['source']})") for each in record.get("conflicts", ())],
        "Earlier values": [
            f"{number}. {_value('at', past['updated_at'])}  {one_line(past['text'] + _status(past))}"
            for number, past in enumerate(record.get("revisions", ()), 1)
        ],
    }
    for title, lines in sections.items():
        parts += ["", terminal.bold(title), *(f"  {line}" for line in lines)] if lines else []
    return "\n".join(parts)


def link(record: Record, pad: int = 0) -> str:
    return f"{one_line(record['source']):{pad}} --[{one_line(record['relation'])}]--> {one_line(record['target'])}"


def _said(message: Record) -> list[str]:
    head = f"{one_line(message.get('speaker', 'someone'))}, {_value('at', message['at'])} [{one_line(message['id'])}]"
    return [terminal.dim(head), *(f"  {line}" for line in printable(message["text"]).splitlines())]


def _listed(record: Record, pad: int) -> list[str]:
    if record["kind"] == "link":
        return [link(record, pad=30)]
    shown = {name: one_line(str(value)) for name, value in (record.get("details", {}) | record).items()}
    key, category, text = shown["id"], shown.get("category", ""), shown["text"]
    if record["kind"] == "episode":
        period = f" ({shown['period']})" if "period" in shown else ""
        head = f"▶ [{key}] {shown.get('title', '')}{period} [{shown.get('status', '')}] (Topic: {category})"
        return [head, f"  Narrative: {text}", *([f"  Stance:    {shown['stance']}"] if "stance" in shown else [])]
    if record["kind"] in ("event", "message"):
        category, text = shown.get("speaker", category), f"{_value('at', record['at'])} | {text}"
    elif record["kind"] == "procedure":
        text = shown.get("title", text)
    reasons = "".join(f" ({name.capitalize()}: {shown[name]})" for name in ("context", "why") if name in shown)
    return [f"{key:{pad}} | {category:12} | {text}{_status(record)}{reasons}"]


def _status(record: Record) -> str:
    marks = [record["status"]] if "status" in record else []
    if "ended" in record:
        marks.append(f"{record['ended']} {_value('at', record.get('ended_at', ''))}")
    elif "expires" in record:
        word = "expired" if clock.parse(record["expires"]) <= clock.now() else "until"
        marks.append(f"{word} {_value('at', record['expires'])}")
    return "".join(f" [{one_line(mark)}]" for mark in marks)


def _summary(hit: Hit) -> str:
    lead = hit.item.speaker or hit.item.title
    text = f"{lead}: {passage(hit, 300)}" if lead else passage(hit, 300)
    return f"(outdated) {text}" if "outdated" in hit.signals else text


def _explanation(hit: Hit) -> str:
    signals = " ".join(f"{value:+.2f} {name}" for name, value in hit.signals.items() if abs(value) >= 0.005)
    reason = f"; left out: {one_line(hit.left_out)}" if hit.left_out else ""
    return terminal.dim(
        f"    {hit.score:.2f} = {signals.removeprefix('+')}{reason}" if signals else "    leads every prompt"
    )


def _value(name: str, value: Value) -> str:
    if name in (*TIMES, *ENDS) and isinstance(value, str) and value.endswith("Z"):
        return clock.local_time(clock.parse(value))
    return one_line(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
