"""Play recorded conversations through the Claude Code hooks, in order, and score what the agent is handed.

A file (.jsonl or .jsonl.xz) has one project's history a line: {"name", "sessions", "labels"}. A session has `at`
(seconds) and `turns`, each with `user`, `assistant` and `tools`: [tool, command or file, error if it failed].
Labels name a message as SESSION.TURNu or SESSION.TURNa:

  needs     [{"prompt", "answers", "kind"}]   a real prompt that these earlier messages would have helped
  asks      [{"prompt", "answers", "kind"}]   a question a week after the end, and the messages that answer it
  related   {SESSION: [SESSION]}              conversations of one thread of work
  lasting   [{"message", "kind"}]             the user's messages that state something for keeps
  arguable  [MESSAGE]                         those of which that cannot be said either way
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from datetime import datetime
from io import BytesIO, StringIO, TextIOWrapper
from itertools import repeat
from pathlib import Path
from statistics import mean
from unittest import mock

from _agy_memory.clock import DAY
from _agy_memory.interfaces import cli
from _agy_memory.item import Record

from . import ROOT
from .recall import corpora

RUN = 4  # words in a row, by which a quotation is known
Scores = dict[str, list[float]]


class Clock:
    """Stand in for `time.time`."""

    def __init__(self, now: float) -> None:
        self.now = now

    def __call__(self) -> float:
        return self.now

    def reach(self, moment: float, at_least: float) -> float:
        self.now = max(self.now + at_least, moment)
        return self.now


class Host:
    """Play one conversation as Claude Code does: run the hooks that `setup` registered, and extend a transcript."""

    def __init__(self, home: Path, session: str, clock: Clock) -> None:
        self._hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
        self._transcript, self._clock, self._lines = home / f"{session}.jsonl", clock, 0
        self._common = {"session_id": session, "transcript_path": str(self._transcript), "cwd": str(home / "project")}

    def fire(self, event: str, **fields: object) -> str:
        self._clock.reach(0, 5)
        subject, given = fields.get("tool_name"), []
        for group in self._hooks.get(event, ()):
            if not subject or re.fullmatch(group.get("matcher") or ".*", str(subject)):
                words = shlex.split(group["hooks"][0]["command"].partition("||")[0])
                answer = json.loads(run(words[words.index("hook") :], json.dumps(self._common | fields)))
                given.append(answer.get("hookSpecificOutput", {}).get("additionalContext", ""))
        return "".join(given).replace(self._common["cwd"], "$ROOT")

    def prompt(self, text: str) -> str:
        self._common["prompt_id"] = f"p{self._lines}"
        given = self.fire("UserPromptSubmit", prompt=text)
        self._log("user", text)
        return given

    def use(self, tool: str, subject: str, error: str | None = None) -> str:
        self._lines += 1
        event = "PostToolUse" if error is None else "PostToolUseFailure"
        arguments = {"command" if tool == "Bash" else "file_path": subject}
        return self.fire(event, tool_name=tool, tool_input=arguments, tool_use_id=f"t{self._lines}", error=error)

    def reply(self, text: str) -> None:
        if text:  # else the user interrupted
            self._log("assistant", text)
            self.fire("Stop", last_assistant_message=text)

    def _log(self, role: str, text: str) -> None:
        self._lines += 1
        entry = {"type": role, "sessionId": self._common["session_id"], "promptId": self._common["prompt_id"]}
        with self._transcript.open("a") as file:
            print(json.dumps(entry | {"timestamp": self._clock(), "message": {"content": text}}), file=file)


class Quotations:
    """Tell which earlier messages a text quotes."""

    def __init__(self) -> None:
        self._holders: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._enough: dict[str, int] = {}

    def add(self, key: str, text: str) -> None:
        self._enough[key] = min(8, max(1, len(runs := _runs(text)) // 8))
        for each in runs:
            self._holders[each].append(key)

    def within(self, text: str) -> Counter[str]:
        shared = Counter(key for each in _runs(text) for key in self._holders.get(each, ()))
        return Counter({key: count for key, count in shared.items() if count >= self._enough[key]})

    def by_line(self, text: str) -> Iterator[set[str]]:
        """Find, for each line that quotes something, the messages that it shares the most with."""
        for shared in filter(None, map(self.within, text.splitlines())):
            yield {key for key, count in shared.items() if count == max(shared.values())}


class Replay:
    """Play one history in a home of its own."""

    def __init__(self, history: Record, home: Path, clock: Clock) -> None:
        self.scores: Scores = defaultdict(list)
        self.log: list[str] = []
        self._history, self._labels, self._home, self._clock = history, history["labels"], home, clock
        self._lasting = {entry["message"] for entry in self._labels["lasting"]}
        self._past = Quotations()
        self._prompts: dict[str, tuple[str, float, float]] = {}  # by key: its text, and when its turn began and ended

    def play(self) -> None:
        for number, session in enumerate(self._history["sessions"]):
            day = self._clock() // DAY
            if session["turns"] and self._clock.reach(session["at"], 60) // DAY > day:
                run(["optimize"])
            self._converse(
                number, json.loads(json.dumps(session["turns"]).replace("$ROOT", str(self._home / "project")))
            )
            for place, turn in enumerate(session["turns"]):
                self._past.add(f"{number}.{place}u", turn["user"])
                self._past.add(f"{number}.{place}a", turn["assistant"])
        self._clock.reach(0, 7 * DAY)
        run(["optimize"])
        self._judge_knowledge(map(json.loads, filter(None, run(["export"]).split("\n"))))
        self._ask()

    def _converse(self, number: int, turns: list[Record]) -> None:
        host = Host(self._home, f"s{number}", self._clock)
        context = opening = self._note(f"=== session {number}", host.fire("SessionStart") if turns else "")
        needs = {need["prompt"]: need["answers"] for need in self._labels["needs"]}
        for place, turn in enumerate(turns):
            key, began = f"{number}.{place}u", self._clock.reach(turn.get("at") or 0, 5)
            given = self._note(f"[{key}] {turn['user'][:400]!r}", host.prompt(turn["user"]))
            context += f"\n{given}"
            related = {*self._labels["related"].get(str(number), ()), *map(_session_of, needs.get(key, ()))}
            for sources in self._past.by_line(given):
                self.scores["on topic"].append(any(k in self._lasting or _session_of(k) in related for k in sources))
            if needs.get(key):
                self.scores["needs"].append(not self._past.within(context).keys().isdisjoint(needs[key]))
            hints = self._note("", "".join(host.use(*tool) for tool in turn["tools"]))
            host.reply(turn["assistant"])
            self.scores["bytes"].append(len((opening + given + hints).encode()))
            opening, self._prompts[key] = "", (turn["user"], began, self._clock())

    def _judge_knowledge(self, records: Iterable[Record]) -> None:
        kept: set[str] = set()
        for record in (each for each in records if each["kind"] in ("fact", "learning", "decision")):
            sources = [self._sources(state) for state in (*record.get("revisions", ()), record)]
            kept.update(*sources)
            self._note(f"learned {record['id']}: {record['text'][:300]!r}", "")
            if sources[-1] and sources[-1].isdisjoint(self._labels["arguable"]):
                self.scores["sound"].append(bool(sources[-1] & self._lasting))
        self.scores["lasting"] += [key in kept for key in self._lasting]

    def _sources(self, state: Record) -> set[str]:
        """Find the prompts that a stored value came from: with most of its words in that turn, or verbatim."""
        at = datetime.fromisoformat((state.get("updated_at") or state["at"]).replace("Z", "+00:00")).timestamp()
        stored, found = _words(state["text"]), set()
        for key, (text, began, ended) in self._prompts.items():
            said = _words(text)
            is_that_turn = began <= at <= ended + 1 and len(set(stored) & set(said)) >= 0.7 * len(set(stored))
            if is_that_turn or (len(stored) >= RUN and " ".join(stored) in " ".join(said)):
                found.add(key)
        return found

    def _ask(self) -> None:
        """Ask each question in a new conversation, on a copy of the store that knows none of the others."""
        store, saved = self._home / ".gemini", self._home / "saved"
        shutil.copytree(store, saved, ignore=shutil.ignore_patterns("archive"))
        for number, ask in enumerate(self._labels["asks"]):
            shutil.rmtree(store)
            shutil.copytree(saved, store)
            host = Host(self._home, f"ask{number}", self._clock)
            given = host.fire("SessionStart") + "\n" + self._note(f"=== {ask['prompt']!r}", host.prompt(ask["prompt"]))
            self.scores["asks"].append(not self._past.within(given).keys().isdisjoint(ask["answers"]))

    def _note(self, title: str, given: str) -> str:
        self.log += filter(None, (title, *(f"    {line}" for line in given.splitlines())))
        return given


def main(arguments: list[str]) -> None:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("scripts/bench replay", description=__doc__, formatter_class=layout)
    parser.add_argument("file", type=Path)
    parser.add_argument("--log", type=Path, metavar="FOLDER", help="write all that was handed over and learned")
    given = parser.parse_args(arguments)
    scores: Scores = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for result in pool.map(replay, corpora(given.file), repeat(given.log and given.log.resolve())):
            for figure, outcomes in result.items():
                scores[figure] += outcomes
    for figure in ("needs", "asks", "on topic", "sound", "lasting", "bytes"):
        if outcomes := scores[figure]:
            print(f"{figure}: {mean(outcomes):.{0 if figure == 'bytes' else 2}f} of {len(outcomes):,}")


def replay(history: Record, log: Path | None) -> Scores:
    clock = Clock(history["sessions"][0]["at"])
    with tempfile.TemporaryDirectory() as folder, mock.patch("time.time", clock):
        home = Path(folder).resolve()
        (home / ".claude").mkdir()
        os.environ.update(HOME=str(home), TZ="UTC", CLAUDE_CONFIG_DIR="", CLAUDE_PROJECT_DIR="")
        time.tzset()
        subprocess.run(["git", "init", "-q", home / "project"], check=True)
        subprocess.run([sys.executable, ROOT / "agy_memory.py", "setup", "claude"], check=True, capture_output=True)
        played = Replay(history, home, clock)
        played.play()
    if log:
        log.mkdir(parents=True, exist_ok=True)
        (log / f"{Path(history['name']).name}.txt").write_text("\n".join(played.log) + "\n", errors="replace")
    return dict(played.scores)


def run(words: list[str], stdin: str = "") -> str:
    """Return what a command prints. It runs in this process, which spares each hook its start."""
    sent = TextIOWrapper(BytesIO(stdin.encode(errors="replace")))
    with mock.patch("sys.stdin", sent), redirect_stdout(StringIO()) as printed:
        cli.main(words)
    return printed.getvalue()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _runs(text: str) -> set[tuple[str, ...]]:
    words = list(filter(None, ("".join(_words(chunk)) for chunk in text.split())))  # a path is one word
    return {tuple(words[at : at + RUN]) for at in range(len(words) - RUN + 1)}


def _session_of(key: str) -> int:
    return int(key.partition(".")[0])
