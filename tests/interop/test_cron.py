"""The nightly script, with real users. Their homes are in a temporary folder, and the script is shown no other."""

import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import ROOT, TOOLS

SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def as_root(*words, check=True, **settings):
    command = ["env", f"PATH={SYSTEM_PATH}", *(f"{name}={value}" for name, value in settings.items()), *map(str, words)]
    done = subprocess.run(["sudo"] * bool(os.geteuid()) + command, capture_output=True, text=True, timeout=300, cwd="/")
    assert not (check and done.returncode), done.stderr
    return done


class Machine:
    def __init__(self, folder):
        self.homes, self.checkout, self.users = folder / "homes", folder / "checkout", []
        self.token = secrets.token_hex(4)
        self.homes.mkdir()
        for name in ("_agy_memory", "scripts"):
            shutil.copytree(ROOT / name, self.checkout / name)
        shutil.copy(ROOT / "agy_memory.py", self.checkout)
        as_root("chmod", "-R", "a+rX", folder)

    def add_user(self, ending, *options, home=None, remembers=True):
        """Users are handled in the order of their endings."""
        name = f"agy{self.token}{ending}"
        home = self.homes / (home or name)
        as_root("useradd", "--badname", "-m", "-d", home, "-s", "/usr/sbin/nologin", *options, name)
        self.users.append(name)
        if remembers:
            self.run(name, "add", "--id", "nas.ip", "--fact", f"The NAS of {name} is at 10.0.0.5")
        return name, home

    def run(self, name, *words):
        user = pwd.getpwnam(name)
        switch = ("setpriv", f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups")
        return as_root(*switch, "python3", self.checkout / "agy_memory.py", *words, HOME=user.pw_dir).stdout

    def night(self, *words, **settings):
        script = self.checkout / "scripts/agy-memory-compact-all.sh"
        return as_root(script, *words, check=False, AGY_MEMORY_HOMES=self.homes, **settings)


@pytest.fixture
def machine():
    folder = Path(tempfile.mkdtemp(dir="/tmp"))  # pytest's own folders are closed to other users
    made = Machine(folder)
    try:
        yield made
    finally:
        for name in made.users:
            as_root("userdel", name)
        as_root("rm", "-rf", "--", folder)


def files_below(home):
    """Owner, mode and type of each."""
    return as_root("find", home / ".gemini", "-printf", r"%u %m %y\n").stdout.splitlines()


def test_each_memory_is_optimized_as_its_user_and_stays_private(machine):
    users = [machine.add_user("a"), machine.add_user("B.c$", home="-odd name 'ü' $(id) *")]
    _, bare = machine.add_user("d", remembers=False)
    as_root("chmod", "755", users[0][1] / ".gemini")
    as_root("chmod", "644", users[0][1] / ".gemini/memory.db")

    done = machine.night("--import")

    assert (done.returncode, done.stderr, done.stdout.count("[SUCCESS]")) == (0, "", 2)
    for name, home in users:
        assert set(files_below(home)) == {f"{name} 600 f", f"{name} 700 d"}
        assert ".optimize.bak" in as_root("ls", home / ".gemini/archive").stdout
        assert name in machine.run(name, "prefetch", "where is the NAS?")
    assert as_root("test", "-e", bare / ".gemini", check=False).returncode == 1


def test_it_goes_on_after_a_failure_and_then_fails(machine):
    (broken, home), (sound, _) = machine.add_user("a"), machine.add_user("b")
    as_root("dd", "if=/dev/zero", f"of={home}/.gemini/memory.db", "bs=100", "count=1", "conv=notrunc")

    done = machine.night()

    assert done.returncode == 1
    assert broken in done.stderr and sound not in done.stderr
    assert done.stdout.index(broken) < done.stdout.index(sound) < done.stdout.index("[SUCCESS]")


def test_a_link_to_another_users_memory_changes_nothing_of_it(machine):
    _, home = machine.add_user("a", remembers=False)
    private = machine.homes.parent / "private.db"
    as_root(
        "python3", machine.checkout / "agy_memory.py", "add", "--id", "a", "--fact", "b", "--db", private, HOME=home
    )
    as_root("mkdir", home / ".gemini")
    as_root("ln", "-s", private, home / ".gemini/memory.db")
    as_root("chown", "-h", "--reference", home, home / ".gemini", home / ".gemini/memory.db")
    state = ("stat", "-c", "%U %a %y", private)
    before = as_root(*state).stdout

    assert machine.night().returncode == 1
    assert as_root(*state).stdout == before


def test_the_program_gets_the_users_identity_and_none_of_roots_environment(machine):
    name, home = machine.add_user("a")
    program = machine.checkout / "report"
    program.write_text('#!/bin/sh\necho "$(id -un) $(id -Gn) $(umask) $HOME ${ROOTS_SETTING:-unset} $*"\n')
    program.chmod(0o755)

    done = machine.night("--no-age", AGY_MEMORY_PY=program, ROOTS_SETTING="1")

    assert f"{name} {name} 0077 {home} unset optimize --db {home}/.gemini/memory.db --no-age" in done.stdout


def test_a_missing_program_is_named(machine):
    done = machine.night(AGY_MEMORY_PY=machine.checkout / "missing.py")
    assert (done.returncode, "AGY_MEMORY_PY" in done.stderr) == (2, True)


def test_the_cron_file_runs_the_script_as_root_at_four():
    text = (ROOT / "scripts/agy-memory.cron").read_text()
    assert text.endswith("\n")  # cron ignores a last line without one
    assert text.splitlines()[-1].startswith("0 4 * * * root nice agy-memory-compact-all.sh")


def test_shellcheck_passes_every_shell_script():
    files = [file for folder in ("scripts", ".ci") for file in (ROOT / folder).rglob("*") if file.is_file()]
    scripts = [file for file in files if (line := file.read_bytes().partition(b"\n")[0])[:2] == b"#!" and b"sh" in line]
    done = subprocess.run([TOOLS / "cron/shellcheck", "--format=gcc", *scripts], capture_output=True, text=True)
    assert ROOT / "scripts/agy-memory-compact-all.sh" in scripts
    assert (done.returncode, done.stdout) == (0, "")
