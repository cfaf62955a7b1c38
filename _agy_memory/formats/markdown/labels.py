"""What the headings and leading labels of a note say about its entries, in English and German."""

from __future__ import annotations

import re


def _by_word(words: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, spelled in words.items() for word in spelled.split()}


_TYPES = _by_word(
    {
        "todo": "todo todos open unresolved next pending tomorrow followup followups remaining offen offene",
        "task_complete": "task tasks done completed accomplished accomplishments finished aufgabe aufgaben erledigt",
        "decision": "decision decisions decided entscheidung entscheidungen entschieden",
        "error": "error errors issue issues problem problems bug bugs failures mistakes blockers fehler probleme",
        "learning": "lesson lessons learned learnt learning learnings insight insights takeaway takeaways til gelernt "
        "lektion lektionen erkenntnis erkenntnisse",
        "strategy": "strategy strategies strategie strategien",
        "milestone": "milestone milestones meilenstein meilensteine",
        "research": "research recherche",
        "action": "action actions aktionen",
        "preference": "preference preferences vorlieben präferenzen",
    }
)
_DETAILS = _by_word(
    {
        "resolution": "resolution resolved fix fixes fixed solution workaround lösung behoben",
        "context": "context situation background kontext",
        "reasoning": "reasoning reason rationale why begründung grund",
        "alternatives": "alternative alternatives options alternativen",
        "chosen": "chosen choice gewählt",
        "outcome": "outcome result status ergebnis",
        "files": "file files datei dateien",
    }
)
_FILLERS = frozenset(
    """
    and und the of for in i we what key my our user today s day heute session made taken encountered items steps log
    notes questions threads
    """.split()
)
_LABELLED = re.compile(r"[^\w\n]{0,8}(\w[\w &/-]{0,38}?)[*_]{0,2}(?: ?:[*_]{0,2}|\])(?:\s+|$)(.*)", re.DOTALL)


def type_of(label: str) -> str:
    """The type that a label such as "Lessons learned" names. One with other words, "Error handling", names none."""
    spelled = re.sub(r"(?<=to|ow)[ -](?=do|up)", "", label[:200].lower())
    words = [word for word in re.findall(r"[^\W\d_]+", spelled) if word not in _FILLERS]
    types = [_TYPES[word] for word in words if word in _TYPES]
    if not types or not all(word in _TYPES or word in _DETAILS for word in words):
        return ""
    return "todo" if "todo" in types else types[0]


def detail_of(label: str) -> str:
    """The detail that a label such as "Fix" or "Alternatives considered" names."""
    words = label.lower().split()
    return _DETAILS.get(words[0], "") if words and set(words[1:]) <= {"considered", "changed", "applied"} else ""


def split(text: str) -> tuple[str, str]:
    """`**Fix:** restart`, `Fix: restart` and `[fix] restart` as label and rest. Without a label, that is empty."""
    labelled = _LABELLED.fullmatch(text)
    return (labelled[1].strip("_ "), labelled[2]) if labelled else ("", text)
