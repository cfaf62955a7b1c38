"""Reads just enough YAML to find our own entries, as we printed them or as Hermes has written them anew."""

from __future__ import annotations

import re

from .transcript import decoded

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
_LINE = re.compile(r"( *(?:- +)?)([\w.-]+:(?: +|$))?(.*)")
_ESCAPE = re.compile(r"\\\\|\\x([89A-F][0-9A-F])|\\U(000[0-9A-F]{5})")  # those that JSON lacks


def values(text: str, *keys: str) -> list[str]:
    """Return the texts below a path of keys, however deep they are nested there."""
    text = re.sub(r"(?m)^[ \t]*(?:#.*)?\n", "", text.replace("\r\n", "\n") + "\n")
    for key in keys:
        # Below a key is what is indented further, and a list, which need not be.
        indent = text[: len(text) - len(text.lstrip(" "))]
        below = re.search(rf"(?m)^{indent}[\"']?{re.escape(key)}[\"']?:(.*\n(?:{indent}[ -].*\n)*)", text)
        text = re.sub(r"\A[ \t]*(?:#.*)?\n", "", below[1]) if below else ""
    found: list[str] = []
    for entry in _entries(text):
        entry = re.sub(r"\s*\n\s*", " ", re.sub(r"\\\n *(?:\\(?= ))?", "", entry)).strip()  # long lines are folded
        if entry.startswith(("[", "{")):
            found += filter(None, re.findall(rf" #.*|({_QUOTED}|[^\s,\[\]{{}}]+)", entry))
        elif entry:
            found.append(quoted[0] if (quoted := re.match(_QUOTED, entry)) else entry.partition(" #")[0].rstrip())
    return list(map(_unquoted, found))


def _entries(text: str) -> list[str]:
    """Return what follows each key or dash, with the lines that continue it. Those may begin with a dash too."""
    entries, column = [""], 0
    for lead, key, rest in (_LINE.findall(line)[0] for line in text.split("\n")):
        if entries[-1] and len(lead) - len(lead.lstrip()) > column:
            entries[-1] += f"\n{lead}{key}{rest}"
        else:
            entries.append("" if rest.startswith("#") else rest)
            column = len(lead if key else lead.partition("-")[0])
    return entries


def _unquoted(text: str) -> str:
    if text.startswith('"'):
        return str(decoded(_ESCAPE.sub(lambda it: chr(int(it[1] or it[2], 16)) if it.lastindex else it[0], text)))
    return text[1:-1].replace("''", "'") if text.startswith("'") else text
