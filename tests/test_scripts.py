import os
import subprocess
import sys
import zipfile

from tests.support import ROOT

PYTHON_FIRST = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath])}


def run(*command):
    return subprocess.run(command, env=os.environ | PYTHON_FIRST, capture_output=True, text=True, check=True).stdout


def test_the_demo_recalls_and_leaves_nothing(home):
    output = run(ROOT / "scripts/demo")
    assert "• Linked Fact via 'hosted_on': (infra) Beelink Host IP is 100.114.118.47" in output
    assert list(home.iterdir()) == []


def test_the_lexicon_is_built_from_its_lists(tmp_path):
    run(ROOT / "scripts/build-lexicon", tmp_path / "lexicon.txt")
    is_current = (tmp_path / "lexicon.txt").read_bytes() == (ROOT / "_agy_memory/text/lexicon.txt").read_bytes()
    assert is_current, "run scripts/build-lexicon"


def test_the_single_file_runs_with_bytecode_and_without(tmp_path, memory):
    memory.add("sister", "My sister's birthday is on 12 March")
    run(ROOT / "scripts/build-single-file", built := tmp_path / "agy-memory")
    with zipfile.ZipFile(built) as whole, zipfile.ZipFile(bare := tmp_path / "source-only", "w") as source:
        compiled = [name for name in whole.namelist() if name == f"compiled/{sys.implementation.cache_tag}"]
        for name in set(whole.namelist()) - set(compiled):
            source.writestr(name, whole.read(name))
    assert compiled
    for command in ([built], [sys.executable, bare]):
        assert "12 March" in run(*command, "prefetch", "Wann hat meine Schwester Geburtstag?")
