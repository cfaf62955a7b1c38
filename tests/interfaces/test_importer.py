import os
import shutil
import subprocess
import sys

import pytest

from _agy_memory import VERSION
from tests.support import ROOT


@pytest.fixture(params=["beside the source", "under a prefix"])
def copy(request, tmp_path, monkeypatch):
    """A checkout of its own, with its bytecode cached."""
    if request.param == "beside the source":
        monkeypatch.delenv("PYTHONPYCACHEPREFIX")
    folder = tmp_path / "a * checkout"
    shutil.copytree(ROOT / "_agy_memory", folder / "_agy_memory", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "agy_memory.py", folder)
    assert run(folder).stdout == f"agy_memory.py {VERSION}\n"
    return folder


def run(folder, *options):
    command = [sys.executable, *options, folder / "agy_memory.py", "--version"]
    return subprocess.run(command, capture_output=True, text=True)


def loaded_the_usual_way(folder, *options):
    """Only Python's own loader says where it took the code from."""
    return [line for line in run(folder, "-v", *options).stderr.splitlines() if "code object from" in line]


@pytest.mark.parametrize("options", [(), ("-O",)])
def test_cached_modules_and_packages_take_the_short_way(copy, options):
    run(copy, *options)
    ours = [line for line in loaded_the_usual_way(copy, *options) if "_agy_memory" in line]
    assert len(ours) == 3  # the two packages above the importer, and itself


@pytest.mark.parametrize(("name", "later"), [("agy_memory.PY", 2), ("another name", 0)])
def test_a_source_with_another_time_or_size_is_compiled_again(copy, name, later):
    source = copy / "_agy_memory/interfaces/cli.py"
    written = source.stat().st_mtime
    source.write_text(source.read_text().replace("agy_memory.py", name))
    os.utime(source, (written + later, written + later))
    assert run(copy).stdout == f"{name} {VERSION}\n"
    assert not any("cli." in line for line in loaded_the_usual_way(copy))


def test_a_traceback_names_the_place_that_a_checkout_was_moved_to(copy):
    with (copy / "_agy_memory/interfaces/cli.py").open("a") as source:
        source.write("1 / 0\n")
    run(copy)
    moved = copy.rename(copy.with_name("moved"))
    assert f'File "{moved}/_agy_memory/interfaces/cli.py"' in run(moved).stderr


def test_a_python_without_the_private_names_imports_as_usual(copy):
    source = copy / "_agy_memory/interfaces/importer.py"
    source.write_text(source.read_text().replace("from _imp import ", "from _imp import gone, "))
    assert run(copy).stdout == f"agy_memory.py {VERSION}\n"
    assert any("cli." in line for line in loaded_the_usual_way(copy))
