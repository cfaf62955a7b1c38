"""Measure what a cross-encoder adds to `search` as its reranker. The files are those of `scripts/bench recall`.

It needs the package sentence-transformers, which the product does not. The deadline is lifted, so the machine's speed
does not count.
"""

import argparse
import importlib
import json
import sqlite3
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import mean, stdev
from unittest import mock

from _agy_memory.recall import pipeline
from agy_memory import Memory

from .recall import corpora, filled, share_found

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"


class CrossEncoder:
    """Rerank with the model. Its scores are kept, since a run takes many minutes."""

    def __init__(self, name: str, cache: str) -> None:
        self._name, self._model = name, importlib.import_module("sentence_transformers").CrossEncoder(name)
        self._cache = sqlite3.connect(cache, check_same_thread=False)
        self._cache.execute("CREATE TABLE IF NOT EXISTS scores (asked TEXT PRIMARY KEY, scores TEXT)")

    def __call__(self, query: str, texts: list[str]) -> list[float]:
        asked = json.dumps([self._name, query, texts])
        if not (known := self._cache.execute("SELECT scores FROM scores WHERE asked = ?", [asked]).fetchone()):
            known = [json.dumps(self._model.predict([(query, text) for text in texts], batch_size=8).tolist())]
            with self._cache:
                self._cache.execute("INSERT INTO scores VALUES (?, ?)", [asked, *known])
        return list(json.loads(known[0]))


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("scripts/bench rerank", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", default=MODEL, help="its name on Hugging Face, or a folder")
    parser.add_argument("--cache", default=":memory:", help="a file that keeps the scores between runs")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth query")
    options = parser.parse_args(arguments)
    try:
        model = CrossEncoder(options.model, options.cache)
    except ModuleNotFoundError as error:
        parser.error(f"{error}. Run `pip install sentence-transformers` first.")
    for path in options.files:
        with mock.patch.object(pipeline, "SEARCH_DEADLINE", 600.0):
            pairs = list(shares(path, model, options.every))
        gains = [after - before for before, after in pairs]
        without, reranked = map(mean, zip(*pairs, strict=True))
        print(
            f"{path.name}: recall@10 {without:.3f} without, {reranked:.3f} with; "
            f"gain {mean(gains):+.3f} ± {stdev(gains) / len(gains) ** 0.5:.3f} over {len(gains)} queries",
            flush=True,
        )


def shares(path: Path, model: CrossEncoder, every: int) -> Iterator[tuple[float, float]]:
    """Give each query's share of labelled messages in the first ten hits, without the reranker and with it."""
    numbers = count()
    for corpus in corpora(path):
        with filled(corpus) as plain, Memory(plain.path, rerank=model) as reranked:
            for query in corpus["queries"]:
                if next(numbers) % every == 0:
                    yield share_found(plain, query), share_found(reranked, query)
