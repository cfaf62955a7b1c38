"""Every way to install it does the main job, from outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

USER_HOME = os.environ["HOME"]  # pip's own settings are there


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=600, **options).stdout


def installed(folder, source):
    pip = [folder / "venv/bin/pip", "--quiet"]
    run(sys.executable, "-m", "venv", folder / "venv")
    environment = os.environ | {"HOME": USER_HOME}
    if source == "wheel":
        shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build"))
        run(*pip, "wheel", "--wheel-dir", folder / "wheels", folder / "source", env=environment)
        (source,) = (folder / "wheels").iterdir()
    run(*pip, "install", source, env=environment)
    return [folder / "venv/bin/agy-memory"], [folder / "venv/bin/agy-memory-mcp"]


def single_file(folder):
    run(sys.executable, ROOT / "scripts/build-single-file", folder / "built")
    moved = (folder / "built").rename(folder / "with space")
    return [sys.executable, moved], [sys.executable, moved, "mcp"]


@pytest.mark.parametrize("way", ["wheel", f"git+file://{ROOT}", "single file"], ids=["wheel", "git", "single file"])
def test_the_immich_example(tmp_path, memory, way):
    command, server = single_file(tmp_path) if way == "single file" else installed(tmp_path, way)
    for n in range(20):
        memory.add(f"infra.host{n}.ip", f"Host{n} IP is 10.0.0.{n}")
    run(
        *command,
        "add",
        "--id",
        "infra.beelink.ip",
        "--category",
        "infra",
        "--fact",
        "Beelink Host IP is 100.114.118.47",
    )
    run(*command, "link", "--source", "service.immich", "--target", "infra.beelink.ip", "--relation", "hosted_on")
    assert "100.114.118.47" in run(*command, "prefetch", "Wie lautet die IP für Immich?").splitlines()[1]
    assert '"result": {}' in run(*server, input='{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
