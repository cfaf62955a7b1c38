import json
import os
import re
import subprocess
import sys
import zipfile

from tests.support import ROOT

PYTHON_FIRST = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath])}


def run(*command):
    return subprocess.run(command, env=os.environ | PYTHON_FIRST, capture_output=True, text=True, check=True).stdout


def test_the_demo_prints_what_the_readme_shows_and_leaves_nothing(home):
    def undated(text):
        return re.sub(r"\d{4}-\d\d-\d\d( \d\d:\d\d \w+)?", "", text)

    second = run(ROOT / "scripts/demo").partition("=== Second\n")[2]
    assert all(words in second for words in ("Move the refunds", "npm run codegen", "10.0.0.7", "no co-author"))
    assert undated(second) in undated((ROOT / "README.md").read_text())
    assert list(home.iterdir()) == []


def test_the_lexicon_is_built_from_its_lists(tmp_path):
    run(ROOT / "scripts/build-lexicon", tmp_path / "lexicon.txt")
    is_current = (tmp_path / "lexicon.txt").read_bytes() == (ROOT / "_agy_memory/text/lexicon.txt").read_bytes()
    assert is_current, "run scripts/build-lexicon"


def test_the_single_file_runs_with_bytecode_and_without(tmp_path, memory):
    memory.add("sister", "My sister's birthday is on 12 March")
    run(ROOT / "scripts/build-single-file", built := tmp_path / "new folder/agy-memory")
    with zipfile.ZipFile(built) as whole, zipfile.ZipFile(bare := tmp_path / "source-only", "w") as source:
        compiled = [name for name in whole.namelist() if name == f"compiled/{sys.implementation.cache_tag}"]
        for name in set(whole.namelist()) - set(compiled):
            source.writestr(name, whole.read(name))
    assert compiled
    for command in ([built], [sys.executable, bare]):
        assert "12 March" in run(*command, "prefetch", "Wann hat meine Schwester Geburtstag?")


def test_the_replay_scores_what_the_hooks_hand_over(tmp_path):
    def session(day, user, assistant):
        turn = {"user": user, "assistant": assistant, "tools": [["Bash", "make"]]}
        return {"at": 1_770_000_000 + day * 86_400, "turns": [turn]}

    cause = "The cause is that the resizer drops the orientation of each photo."
    sessions = [session(0, "Why are the thumbnails rotated?", cause), session(2, "Go on with the resizer", "I will.")]
    asks = [{"prompt": prompt, "answers": ["0.0a"]} for prompt in ("Why were the thumbnails rotated?", "Who is Ilse?")]
    sessions += [session(day, f"Plan trip {day} to the coast", "It is planned. " * 99) for day in range(3, 8)]
    needs = [{"prompt": "1.0u", "answers": ["0.0a"]}]
    labels = {"needs": needs, "asks": asks, "related": {}, "lasting": [], "arguable": []}
    (file := tmp_path / "history.jsonl").write_text(json.dumps({"name": "one", "sessions": sessions, "labels": labels}))
    printed = run(ROOT / "scripts/bench", "replay", file, "--log", tmp_path)
    assert printed.startswith("needs: 1.00 of 1\nasks: 0.50 of 2\n")
    assert cause in (tmp_path / "one.txt").read_text()
