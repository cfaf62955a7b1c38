"""Time and memory of `import` on made-up files of growing size, each in a process of its own."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from _agy_memory import clock

from . import ROOT
from .speed import World

MOST_MEMORY = 200  # MB
MOST_SLOWING = 1.5  # of the time for a megabyte, from a quarter of the size to all of it
START = 1_750_000_000
SMALL_WORDS = "the a to of and in is it that for with on we you this".split()
CUES = ["We decided to use {}.", "The {} job failed with a timeout.", "I fixed the {} test.", "My {} port is 8080."]


class Talk:
    """Make seeded prose of invented words, in which one sentence in fifty states an event or a fact."""

    def __init__(self) -> None:
        self.world, self.rng = World(0), random.Random(0)

    def sentence(self) -> str:
        words = self.world.say(self.rng, self.rng.randint(4, 10))
        if self.rng.random() < 0.02:
            return self.rng.choice(CUES).format(words[0])
        return " ".join(f"{self.rng.choice(SMALL_WORDS)} {word}" for word in words).capitalize() + "."

    def text(self, sentences: int) -> str:
        return " ".join(self.sentence() for _ in range(self.rng.randint(1, 2 * sentences - 1)))


def claude_code(talk: Talk) -> Iterator[str]:
    """Make a transcript that is mostly the output of tools, as in real use."""
    for turn in count():
        call = [{"type": "tool_use", "id": f"t{turn}", "name": "Bash", "input": {"command": talk.sentence()}}]
        result = [{"type": "tool_result", "tool_use_id": f"t{turn}", "content": talk.text(30)}]
        reply = [{"type": "text", "text": talk.text(10)}]
        tools = [("assistant", call), ("user", result)] * 3
        for step, (role, content) in enumerate([("user", talk.text(2)), *tools, ("assistant", reply)]):
            entry = {"type": role, "sessionId": f"s{turn // 20}", "timestamp": clock.iso(START + 60 * turn + step)}
            yield json.dumps(entry | {"cwd": "/project", "message": {"role": role, "content": content}}) + "\n"


def chatgpt(talk: Talk) -> Iterator[str]:
    """Make one array on one line, of which nearly all is stored: the most work that a megabyte can be."""
    for number in count():
        mapping = {}
        for step in range(20):
            role, sentences = ("assistant", 14) if step % 2 else ("user", 2)
            content = {"content_type": "text", "parts": [talk.text(sentences)]}
            message = {"author": {"role": role}, "create_time": START + 3_600 * number + 30 * step, "content": content}
            mapping[f"n{step}"] = {"parent": f"n{step - 1}", "message": message}
        yield ("," if number else "[") + json.dumps({"id": f"c{number}", "current_node": "n19", "mapping": mapping})


SHAPES: dict[str, tuple[Callable[[Talk], Iterator[str]], str]] = {  # the parts, and the file's end
    "Claude Code": (claude_code, ""),
    "ChatGPT": (chatgpt, "]"),
}


def write(path: Path, shape: str, megabytes: float) -> None:
    parts, end = SHAPES[shape]
    with path.open("w") as file:
        for part in parts(Talk()):
            file.write(part)
            if file.tell() >= megabytes * 1e6:
                break
        file.write(end)


def measure(path: Path) -> tuple[int, float, float]:
    """Return the turns in the file, the seconds of processor time, and the most megabytes in use."""
    command = [sys.executable, str(ROOT / "agy_memory.py"), "import", str(path), "--db", f"{path}.db", "--json"]
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit(f"The import of {path} failed.")
        output.seek(0)
        turns = sum(json.load(output)["kinds"]["turn"].values())
    return turns, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("scripts/bench transcripts", description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100, help="the largest file (default: 100)")
    largest = parser.parse_args(arguments).megabytes
    print(f"{'format':12}{'MB':>6}{'turns':>8}{'CPU s':>8}{'s per MB':>10}{'peak MB':>9}{'again, s':>10}")
    for shape in SHAPES:
        rates, peaks = [], []
        for megabytes in (largest / 4, largest / 2, largest):
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder, "conversations"), shape, megabytes)
                (turns, seconds, peak), again = measure(path), measure(path)[1]
            rates.append(seconds / megabytes)
            peaks.append(peak)
            row = f"{shape:12}{megabytes:6g}{turns:8}{seconds:8.1f}{rates[-1]:10.3f}{peak:9.0f}{again:10.2f}"
            print(row, flush=True)
        is_good = max(peaks) < MOST_MEMORY and rates[-1] / rates[0] < MOST_SLOWING
        verdict = "ok" if is_good else "SHORT"
        print(f"{verdict}: at most {max(peaks):.0f} MB; time per MB {rates[-1] / rates[0]:.2f} times that at a quarter")
