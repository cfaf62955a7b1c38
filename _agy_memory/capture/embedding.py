"""Gives the items their vectors, after they were written: no write waits for an embedder."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..errors import ModelError, Unavailable
from ..item import HISTORY_KINDS, KNOWLEDGE_KINDS, Item
from ..llm.embedding import Embedder, is_same_model
from ..results import Coverage
from ..store import vectors
from ..store.database import Store

BATCH = 32
MOST_REFUSALS = 50  # then the fault is not in the texts
AFTER_ALL = 2**62


def fill(store: Store, embedder: Embedder, progress: Callable[[int, int], None] | None = None) -> int:
    """Embed the items that lack this model's vector, and return their number. Call it outside any transaction.

    Each batch is committed, and then `progress` is told how many items have a vector, of how many. If the embedder
    fails, this raises ModelError, and the next call goes on from there.
    """
    if not coverage(store, embedder)["items"]:
        return 0
    _embed(store, embedder, [])  # even without gaps, learn whether the name still stands for the same model
    before, added = coverage(store, embedder), 0
    refusals: list[ModelError] = []
    try:
        for batch in _batches(store, embedder):
            added += _embed_what_goes(store, embedder, batch, refusals)
            if progress:
                progress(min(before["embedded"] + added, before["items"]), before["items"])
    finally:
        _pack(store, embedder)
    if refusals:
        raise refusals[0]
    return added


def coverage(store: Store, embedder: Embedder) -> Coverage:
    """`model`, and how many of the `items` are `embedded` by it. The embedder is not called."""
    with store.reading():
        return vectors.coverage(store, embedder.name)


def _batches(store: Store, embedder: Embedder) -> Iterator[list[Item]]:
    """Knowledge first, and the newest first: they are the likeliest to be asked for while the rest still waits."""
    for kinds in (KNOWLEDGE_KINDS, HISTORY_KINDS):
        before = AFTER_ALL
        while True:
            with store.reading():
                batch = vectors.gaps(store, embedder.name, kinds, before, BATCH)
            if not batch:
                break
            yield batch
            before = batch[-1].n


def _embed_what_goes(store: Store, embedder: Embedder, items: list[Item], refusals: list[ModelError]) -> int:
    """A text that the embedder refuses fails its batch. It must not hold up the others for ever."""
    try:
        return _embed(store, embedder, items)
    except ModelError as error:
        if isinstance(error, Unavailable) or error.pause or len(refusals) >= MOST_REFUSALS:
            raise
        _embed(store, embedder, [])  # raises if it now refuses everything
        if half := len(items) // 2:
            return sum(_embed_what_goes(store, embedder, part, refusals) for part in (items[:half], items[half:]))
        refusals.append(ModelError(f"{items[0].id!r:.80} has no vector. {error}"))
        return 0


def _embed(store: Store, embedder: Embedder, items: list[Item]) -> int:
    fingerprint, made = embedder.documents([vectors.wording(item) for item in items])
    with store.writing(durable=False):  # what a power cut takes is embedded again
        if not is_same_model(fingerprint, vectors.fingerprint(store, embedder.name)):
            vectors.start_anew(store, embedder.name, fingerprint)
        return vectors.put(store, embedder.name, zip(items, made, strict=True))


def _pack(store: Store, embedder: Embedder) -> None:
    with store.reading():
        blocks = vectors.blocks_to_pack(store, embedder.name)
    for block in blocks:
        with store.writing(durable=False):
            vectors.pack(store, embedder.name, block)
