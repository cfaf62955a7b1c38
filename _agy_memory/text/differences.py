"""What changed between two texts, word by word."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from .inert import ELLIPSIS

SAME, REMOVED, ADDED = "same", "removed", "added"
MOST_COMPARED = 400  # pieces on each side, because difflib's cost grows with their square or worse
LONGEST_RUN = {SAME: 300, REMOVED: 5_000, ADDED: 5_000}  # characters; of a longer one, the two ends are shown

_PIECES = (re.compile(r"[^\n]*\n|[^\n]+"), re.compile(r"\S+|\s+"))  # lines, then words

Run = tuple[str, str]  # SAME, REMOVED or ADDED, and the text


def between(old: str, new: str) -> list[Run]:
    runs: list[Run] = []
    for change, text in _runs(old, new, _PIECES):
        if runs and runs[-1][0] == change:
            runs[-1] = (change, runs[-1][1] + text)
        elif text:
            runs.append((change, text))
    return [(change, _ends(text, LONGEST_RUN[change])) for change, text in runs]


def _runs(old: str, new: str, cutters: tuple[re.Pattern[str], ...]) -> list[Run]:
    """Compares by the first cutter's pieces, and within those that differ by the next one's."""
    if not (cutters and old and new):
        return [(REMOVED, old), (ADDED, new)]
    before, after = cutters[0].findall(old), cutters[0].findall(new)
    runs, left, right = [], 0, 0
    for start, other_start, length in _matches(before, after):
        same = "".join(before[start : start + length])
        if same.isspace() and 0 < start < len(before) - length:
            continue  # a space between two changed words is part of one change
        runs += _runs("".join(before[left:start]), "".join(after[right:other_start]), cutters[1:])
        runs.append((SAME, same))
        left, right = start + length, other_start + length
    return runs


def _matches(before: list[str], after: list[str]) -> list[tuple[int, int, int]]:
    """Where equal stretches start in each list, and their lengths. The last one ends both lists."""
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    one, other = before[head : len(before) - tail], after[head : len(after) - tail]
    is_short = max(len(one), len(other)) <= MOST_COMPARED
    middle = SequenceMatcher(None, one, other).get_matching_blocks()[:-1] if is_short else []
    inner = [(head + start, head + other_start, length) for start, other_start, length in middle]
    return [(0, 0, head), *inner, (len(before) - tail, len(after) - tail, tail)]


def _shared(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} {ELLIPSIS} {text[-limit // 2 :]}"
