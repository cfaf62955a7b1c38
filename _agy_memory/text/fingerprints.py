"""Lets a value be known again without being stored."""

from __future__ import annotations


def fingerprint(value: str, salt: str) -> str:
    """A few bits of a hash: enough to tell the value from others in a text, and too few to single it out of all.

    A PIN of four digits shares its fingerprint with about 150 others. A good guess at a longer value can be tested.
    """
    from hashlib import blake2s

    bits = min(len(value) * 3 // 2 if value.isdecimal() else max(2 * len(value), 16), 32)
    hashed = blake2s(f"{salt}\0{value}".encode(errors="replace"), digest_size=4).digest()
    return f"{int.from_bytes(hashed, 'big') >> (32 - bits):x}"
