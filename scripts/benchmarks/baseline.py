"""Provide the baseline: one FTS5 table with the Porter stemmer, asked for any of a prompt's words, by BM25."""

import re
import sqlite3
from collections.abc import Iterable

from _agy_memory.item import Record
from _agy_memory.text import lexicon


class PlainFts5:
    def __init__(self, path: str, records: Iterable[Record]) -> None:
        self.connection = sqlite3.connect(path)
        fields = ("speaker", "title", "text", "keywords")
        rows = ((r["id"], " ".join(r.get(field, "") for field in fields)) for r in records if "text" in r)
        with self.connection:
            self.connection.execute(
                "CREATE VIRTUAL TABLE f USING fts5(id UNINDEXED, text, tokenize='porter unicode61')"
            )
            self.connection.executemany("INSERT INTO f VALUES (?, ?)", rows)
            self.connection.execute("INSERT INTO f (f) VALUES ('optimize')")

    def search(self, prompt: str, limit: int) -> list[str]:
        words = [word for word in re.findall(r"\w+", prompt.lower()) if word not in _STOP_WORDS]
        match = " OR ".join(f'"{word}"' for word in words) or '""'
        found = self.connection.execute("SELECT id FROM f WHERE f MATCH ? ORDER BY rank LIMIT ?", (match, limit))
        return [key for (key,) in found]

    def close(self) -> None:
        self.connection.close()


_STOP_WORDS = lexicon.ENGLISH_STOPS | lexicon.GERMAN_STOPS
