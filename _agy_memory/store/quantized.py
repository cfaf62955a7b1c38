"""Vectors as bytes and as sign bits, and their arithmetic, arranged so that its inner loops run in C."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest
from math import ceil, dist, hypot

ZERO = 128  # the byte that stands for 0
# Up to these shares of a query's numbers, largest first, a sign has 4 votes, 2 and 1. Near zero, a sign is noise.
VOTES = (0.1, 0.35, 0.65)


def bytes_of(vector: Sequence[float]) -> tuple[float, bytes]:
    """The scale that brings the rounded numbers to length 1, and a byte for each."""
    largest = max(map(abs, vector)) or 1.0
    rounded = [round(127 * number / largest) for number in vector]
    return 1 / hypot(*rounded) if any(rounded) else 0.0, bytes(ZERO + number for number in rounded)


def signs_of(vector: Sequence[float]) -> bytes:
    """A bit for each number, set if it is positive."""
    return bits_of([number > 0 for number in vector]).to_bytes((len(vector) + 7) // 8, "little")


def bits_of(flags: Sequence[bool]) -> int:
    """The first flag is the lowest bit."""
    return int("0" + "".join(["1" if flag else "0" for flag in reversed(flags)]), 2)


def cosine_with(query: Sequence[float]) -> Callable[[float, bytes], float]:
    """By the law of cosines, as `dist` is several times faster than a sum of products."""
    shifted, query_square = tuple(ZERO + number for number in query), hypot(*query) ** 2

    def cosine(scale: float, packed: bytes) -> float:
        return scale and scale * (query_square + scale**-2 - dist(shifted, packed) ** 2) / 2

    return cosine


def planes_of(signs: Sequence[bytes]) -> bytes:
    """The signs of several vectors, turned on their side: a plane has one sign of each, in whole bytes."""
    if not signs:
        return b""
    size, plane_size = 8 * len(signs[0]), (len(signs) + 7) // 8
    bits = format(int.from_bytes(b"".join(signs), "little"), f"0{size * len(signs)}b")
    return b"".join(int(bits[size - 1 - at :: size], 2).to_bytes(plane_size, "little") for at in range(size))


def count_votes(blocks: Sequence[bytes], query: Sequence[float]) -> list[int]:
    """How well the signs of each vector in these blocks of planes agree with the query's, as binary digits.

    A digit is one long integer with a bit for every vector, so that one `^` or `&` works on all vectors at once.
    """
    sized = [(block, len(block) // (8 * ((len(query) + 7) // 8))) for block in blocks if block]
    everyone = (1 << 8 * sum(size for _, size in sized)) - 1

    def agreeing(at: int) -> int:
        plane = int.from_bytes(b"".join([block[at * size : (at + 1) * size] for block, size in sized]), "little")
        return plane if query[at] > 0 else plane ^ everyone

    largest = sorted(range(len(query)), key=lambda at: abs(query[at]), reverse=True)
    ends = [ceil(share * len(query)) for share in VOTES]
    ballots = [[agreeing(at) for at in largest[start:end] if query[at]] for start, end in pairwise([0, *ends])]
    digits: list[int] = []
    carries: list[int] = []
    while ballots or carries:
        digit, carries = _add(carries + (ballots.pop() if ballots else []))
        digits.append(digit)
    return digits


def most_voted(digits: Sequence[int], eligible: int, count: int) -> list[int]:
    """The places of the `count` vectors with the most votes, among those whose bit is set in `eligible`."""
    elected, tied = 0, eligible
    for digit in reversed(digits):
        ahead = tied & digit
        if (elected | ahead).bit_count() > count:
            tied = ahead
        else:
            elected, tied = elected | ahead, tied ^ ahead
    return list(islice(chain(_places(elected), _places(tied)), count))


def _add(summands: list[int]) -> tuple[int, list[int]]:
    """A chain of full adders: the lowest digit of the sum, and what is carried to the next."""
    digit, *rest = summands or [0]
    carries = []
    for one, other in zip_longest(rest[::2], rest[1::2], fillvalue=0):
        either = one ^ other
        carries.append(one & other | digit & either)
        digit ^= either
    return digit, carries


def _places(bits: int) -> Iterator[int]:
    """Those of the set bits, highest first."""
    while bits:
        yield (place := bits.bit_length() - 1)
        bits ^= 1 << place
