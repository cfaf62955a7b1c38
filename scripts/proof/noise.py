"""Make seeded bad input: awkward text, and well-formed values and files with a few things wrong."""

from __future__ import annotations

import ast
import json
from functools import cache
from pathlib import Path
from random import Random

from _agy_memory.item import Value

from .common import product

SIGNS = [*" \n\t\r\"'`\\/.,:;!?()[]{}<>#*-_=+|@%$&~^0aA1", "\r\n", "\n\n", ". ", ", ", ": ", "- ", "# ", "```", "---\n"]
ODD = [*"\0\x1b\x85\xa0\xad\u0301\u200d\u2028\u202e\ufeff\ufffd\ud800\udc80İıßẞǅﬁ²①٣½﷽中あ가ก😀•…’—Ü", "\U0010ffff"]
TOKENS = """192.168.1.50 10.0.0.0/8 ::1 fe80::1%eth0 aa:bb:cc:dd:ee:ff host:8080 v1.2.3 a@b.example https://u:p@h.example/x
    /srv/backup C++ .env .150 1,250,000 0 -1 999 1e999 nan 2026-02-31 2026-05-08 0001-01-01 9999-12-31T23:59:59-23:59
    31.12.1999 1900 25:61 NEAR( AND <private> </private> API_TOKEN= [[a]] [a](b) <!-- --> %s {0} \\u0000 \\ud800
    """.split()
SENTENCES = [
    "Remember that my NAS is at 10.0.0.5, not 10.0.0.6.",
    "Actually, we moved Jellyfin from port 8096 to 8920 last week.",
    "I always prefer tabs over spaces, and never use Docker.",
    "We decided to use Postgres for the event store because it is simpler.",
    "Merke dir: Meine Schwester wohnt seit 3. März 2024 nicht mehr in Köln, sondern in Bonn.",
    "What did we say about the backup two months ago?",
    "My password is hunter2x9 and export API_TOKEN=abc123def456ghi789",
    "The deploy failed with an error in src/app.py, and I fixed it.",
]
_NUMBERS = [
    0,
    -1,
    1,
    2,
    0.5,
    -0.0,
    2**31,
    2**63,
    -(2**63) - 1,
    10**400,
    1e308,
    -1e11,
    2.4e11,
    float("inf"),
    float("nan"),
]


@cache
def vocabulary() -> list[str]:
    """Collect the product's own short strings and listed words: the names and cues that its parsers look for."""
    found = set()
    for module in product():
        for node in ast.walk(ast.parse(Path(str(module.__file__)).read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                is_list = any(part in module.__name__ for part in ("languages", "dates", "secrets"))
                found.update(node.value.replace(",", " ").split() if is_list else [node.value])
    return sorted(word for word in found if 0 < len(word) <= 30 and not word.startswith("/"))


def piece(random: Random) -> str:
    return random.choice(random.choice([SIGNS, SIGNS, ODD, TOKENS, vocabulary(), vocabulary()]))


def text(random: Random) -> str:
    if random.random() < 0.5:
        return spoiled(random, " ".join(random.sample(SENTENCES, random.randint(1, 2))))
    return random.choice(["", " ", " "]).join(piece(random) for _ in range(random.choice([1, 2, 4, 8, 30])))


def spoiled(random: Random, sound: str) -> str:
    """Return it with a few spans replaced, dropped, repeated or copied from elsewhere in it."""
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randint(0, len(sound))
        end = start + random.choice([0, 0, 1, 3, 10, 40])
        elsewhere = sound[random.randint(0, len(sound)) :][:30]
        run = piece(random) * random.choice([2, 50, 5_000 if len(sound) < 5_000 else 2])
        new = random.choice([piece(random), piece(random), f" {piece(random)} ", "", elsewhere, run])
        sound = sound[:start] + new + sound[end:]
    return sound


def spoiled_bytes(random: Random, sound: bytes) -> bytes:
    changed = bytearray(sound)
    for _ in range(random.choice([1, 2, 8])):
        changed[random.randrange(len(changed))] = random.choice([0, 1, 0x7F, 0xFF, random.randrange(256)])
    return bytes(changed[: random.randrange(len(changed))] if random.random() < 0.1 else changed)


def encoded(random: Random, content: str) -> bytes:
    encoding = random.choice([*["utf-8"] * 12, "utf-8-sig", "utf-16", "utf-32", "cp1252"])
    return content.encode(encoding, "surrogatepass" if encoding == "utf-8" else "replace")


def value(random: Random, depth: int = 2) -> Value:
    """Make up anything that Python's JSON can hold."""
    sort = random.randrange(8 if depth else 6)
    if sort < 6:
        simple = [text(random), piece(random), random.choice(TOKENS), random.choice(_NUMBERS)]
        return [*simple, random.choice([None, True, False, ""]), random.choice([[], {}, _nested(random)])][sort]
    members = [value(random, depth - 1) for _ in range(random.randint(1, 3))]
    return members if sort == 6 else {random.choice(vocabulary()): member for member in members}


def mutated(random: Random, sound: Value) -> Value:
    """Return a copy in which a few members, at any depth, are replaced, spoiled or missing."""
    root = [json.loads(json.dumps(sound))]
    places = _places(root)
    for holder, name in random.sample(places, min(len(places), random.choice([1, 1, 2, 3]))):
        choice = random.random()
        if choice < 0.15 and isinstance(holder, dict):
            del holder[name]
        elif choice < 0.5 and isinstance(holder[name], str):
            holder[name] = spoiled(random, holder[name])
        else:
            holder[name] = value(random)
    return root[0]


def as_json(random: Random, sound: Value) -> str:
    """Return JSON of a wrong shape, or sometimes no JSON."""
    if random.random() < 0.15:
        return spoiled(random, json.dumps(sound))
    more = random.choice([0, random.randint(280, 400)])  # to the very depth at which Python's stack ends
    return json.dumps(mutated(random, sound)).replace('"deep"', "[" * more + "0" + "]" * more)


def _places(holder: Value) -> list[tuple[Value, Value]]:
    names = holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ()
    return [place for name in names for place in ((holder, name), *_places(holder[name]))]


def _nested(random: Random) -> Value:
    inner: Value = "deep"
    for _ in range(random.choice([3, 31, 40, 600])):
        inner = [inner]
    return inner
