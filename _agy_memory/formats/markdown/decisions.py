"""A decision record (an ADR) as a decision, with the status that the record gives."""

from __future__ import annotations

import re

from ...item import NOTED, Record
from . import article

SUPERSEDED = "superseded"
_STATUS = re.compile(r"(?i)\b(super[sc]eded|replaced|deprecated|obsolete|rejected|accepted|approved|proposed|draft)\b")
_STATUSES = {"superceded": SUPERSEDED, "replaced": SUPERSEDED, "obsolete": "deprecated", "approved": "accepted"}
_HOLDING = ("accepted", "proposed", "draft")
_STATUS_LINE = re.compile(r"(?im)^[-*| ]*status\W{1,20}?(\w[^|\n]*)")
_HEADING = re.compile(r"(?m)^#{2,3} +(.+)\n")
_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\n]{0,500}\)")
# By how a section's heading begins, the detail that it gives.
_DETAILS = {"context": "context", "considered": "alternatives", "alternative": "alternatives"}
_DETAILS |= {"consequences": "reasoning", "rationale": "reasoning"}


def record_of(text: str, key: str) -> Record | None:
    """None for a note that lacks a status, or a section with the decision."""
    fields = article.fields_of(text)
    opening, *parts = _HEADING.split(fields["text"] + "\n")
    sections = {
        heading.lower().strip(" :*"): body.strip() for heading, body in zip(parts[::2], parts[1::2], strict=True)
    }
    chosen = next((sections[name] for name in ("decision", "decision outcome") if sections.get(name)), "")
    matter = {name.lower(): value for name, value in fields.get("details", {}).items()}
    in_line = _STATUS_LINE.search(opening)
    told = str(matter.get("status") or sections.get("status") or (in_line[1] if in_line else ""))
    statuses = [_STATUSES.get(word.lower(), word.lower()) for word in _STATUS.findall(told)]
    if not chosen or not statuses:
        return None
    status = next((each for each in statuses if each not in _HOLDING), statuses[0])
    if status not in _HOLDING:  # with the choice itself, so that no excerpt has the one without the other
        line = next(
            line for line in told.splitlines() if any(word.lower() not in _HOLDING for word in _STATUS.findall(line))
        )
        chosen = f"{_LINK.sub(lambda link: link[1], line).strip(' *.')}: {chosen}"
    details = {
        name: body
        for heading, body in sections.items()
        for start, name in _DETAILS.items()
        if heading.startswith(start)
    }
    others = [f"{heading.capitalize()}: {body}" for heading, body in sections.items() if _is_other(heading) and body]
    details = {name: value for name, value in fields.get("details", {}).items() if name.lower() != "status"} | details
    record = {"kind": "decision", "id": key, "text": chosen, "status": status, "source": NOTED}
    return fields | record | {"details": details | ({"notes": "\n\n".join(others)} if others else {})}


def _is_other(heading: str) -> bool:
    return heading not in ("status", "decision", "decision outcome") and not heading.startswith(tuple(_DETAILS))
