"""Breaks lines to a terminal's width, so that columns stay aligned and what a user may copy stays whole."""

from __future__ import annotations

import re
from unicodedata import east_asian_width

NARROWEST = 30  # columns that a text needs beside its labels
LONGEST_LABELS = 80  # characters

_STYLE = re.compile(r"\x1b\[\dm")
_MARGIN = re.compile(r"(?:\x1b\[\dm)? *(?:[•▶] |\d+\. |\[[A-Z]+\] )?")
_COLUMN_GAP = re.compile(r"(?<=\S)(?: +\| |  +)")
_WORD = re.compile(r"""(?:"[^"]*"|`[^`]*`|\S)+ *""")


def columns(text: str) -> int:
    text = _STYLE.sub("", text)
    return len(text) if text.isascii() else sum(1 + (east_asian_width(char) in "WF") for char in text)


def wrapped(text: str, width: int) -> str:
    """A path, a quotation and a block of code are never broken."""
    parts = text.split("```")
    parts[::2] = ["\n".join(_wrapped_line(line, width) for line in part.split("\n")) for part in parts[::2]]
    return "```".join(parts)


def _wrapped_line(line: str, width: int) -> str:
    """The last column goes on below itself. If it is too narrow, it begins below the others."""
    if columns(line) <= width:
        return line
    margin = len(_MARGIN.findall(line)[0])
    start = max((gap.end() for gap in _COLUMN_GAP.finditer(line, margin, LONGEST_LABELS)), default=margin)
    indent, lines = columns(line[:start]), [line[:start]]
    if start > margin and width - indent < NARROWEST:
        indent = columns(line[:margin]) + 4
        labels = line[:start].rstrip(" |")
        lines = [labels if columns(labels) <= width else _squeezed(labels, margin, width), " " * indent]
    for place, word in enumerate(_WORD.findall(line, start)):
        if place and columns(lines[-1] + word.rstrip()) > width:
            lines.append(" " * indent)
        lines[-1] += word
    return "\n".join(each.rstrip() for each in lines)


def _squeezed(labels: str, margin: int, width: int) -> str:
    return _wrapped_line(labels[:margin] + " ".join(word for word in labels[margin:].split() if word != "|"), width)
