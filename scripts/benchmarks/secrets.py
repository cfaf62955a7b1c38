"""Count how many made-up secrets are caught, and how many harmless lines of real conversations are changed."""

from __future__ import annotations

import argparse
import json
import string
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import mean

from _agy_memory.text.secrets import redact

from .recall import corpora

SETTINGS = Path(__file__).resolve().parents[2] / "tests/data/secret-settings.jsonl"
_WORDS = "kettle otter Maple sunrise Pickle tundra Falcon velvet marmot Cobalt".split()


def made_up(sort: str, random: Random) -> str:
    """Make up a secret of one of the sorts that the settings ask for."""
    first, second = random.sample(_WORDS, 2)
    return {
        "password": f"{first}{random.choice(['', '-', '!', '#'])}{second[:4]}{random.randint(10, 999)}",
        "word": (first + second).lower(),
        "token": "".join(random.choices(string.ascii_letters + string.digits, k=random.randint(32, 48))),
        "hex": "".join(random.choices("0123456789abcdef", k=random.choice([32, 40]))),
        "pin": "".join(random.choices(string.digits, k=random.randint(4, 6))),
    }[sort]


def tried(seed: int) -> Iterator[tuple[str, str, bool]]:
    """Give each setting's group, its text with a secret in it, and whether no four characters of that are left."""
    random = Random(seed)
    for setting in map(json.loads, SETTINGS.read_text("utf-8").splitlines()):
        secret = made_up(setting["value"], random)
        text = setting["text"].replace("@@", secret, 1)
        left, pieces = redact(text), {secret[at : at + 4] for at in range(len(secret) - 3)}
        yield setting["group"], text, all(left.count(piece) <= setting["text"].count(piece) for piece in pieces)


def changed_lines(text: str) -> list[str]:
    """Return the lines of a text that redaction changes."""
    left = set(redact(text).splitlines())
    return [line for line in text.splitlines() if line not in left]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench secrets", description=__doc__)
    parser.add_argument("histories", nargs="?", type=Path, help="recorded conversations, as for `replay`")
    given = parser.parse_args(arguments)
    results = [result for seed in range(3) for result in tried(seed)]
    for group in dict.fromkeys(group for group, _, _ in results):
        print(f"{group:10} {mean(is_caught for its, _, is_caught in results if its == group):.2f}")
    print(f"caught     {mean(is_caught for _, _, is_caught in results):.3f} of {len(results):,}")
    if given.histories:
        turns = [turn for each in corpora(given.histories) for chat in each["sessions"] for turn in chat["turns"]]
        texts = [turn[side] for turn in turns for side in ("user", "assistant")]
        texts += [text for turn in turns for _, *told in turn["tools"] for text in told if text]
        lines = sum(bool(line.strip()) for text in texts for line in text.splitlines())
        changed = sum(len(changed_lines(text)) for text in texts)
        print(f"changed    {changed / lines:.3%} of {lines:,} lines")
