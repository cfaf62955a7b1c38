"""The docs say what the code does: references are current, links lead somewhere, and examples run."""

import os
import re
import subprocess
import sys

import pytest

from _agy_memory.hosts import every_host
from _agy_memory.llm.providers import ROUTES
from agy_memory import Memory
from tests import transcripts
from tests.support import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_references_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/build-reference", tmp_path], check=True)
    for name in ("docs/commands.md", "docs/mcp.md", ".claude-plugin/plugin.json"):
        is_current = (tmp_path / name).read_text() == (ROOT / name).read_text()
        assert is_current, "run scripts/build-reference"


def test_every_public_method_and_setting_is_documented():
    python, settings = ((ROOT / "docs" / name).read_text() for name in ("python.md", "settings.md"))
    missing = [name for name in dir(Memory) if not name.startswith("_") and f"`{name}`" not in python]
    assert missing == [], "name these methods in docs/python.md"
    source = "".join(path.read_text() for path in (ROOT / "_agy_memory").rglob("*.py"))
    assert {name for name in re.findall(r"\bAGY_MEMORY_[A-Z_]+", source) if f"`{name}" not in settings} == set()


@pytest.mark.parametrize("host", every_host(), ids=lambda host: host.name)
def test_a_host_is_documented_and_has_a_way_to_be_digested(host):
    assert f"({host.name}.md)" in (ROOT / "docs/connect/README.md").read_text(), "add its page and its row"
    assert f"| {host.name}" in (ROOT / "docs/import.md").read_text().lower(), "add it to docs/import.md"
    assert host.name in ROUTES or host.skill_file, "set `skill_file`, or add it to ROUTES in llm/providers.py"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in readme] == []


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_modules_and_names_that_contributors_are_sent_to_exist():
    text = (ROOT / "docs/architecture.md").read_text() + (ROOT / "CONTRIBUTING.md").read_text()
    paths = {path for path in re.findall(r"`([\w.-]+/[\w./-]*)`", text) if "NAME" not in path}
    places = [f"{top}{{}}{suffix}" for top in ("", "_agy_memory/") for suffix in ("", ".py")]
    assert [path for path in paths if not any((ROOT / place.format(path)).exists() for place in places)] == []
    for name, path in re.findall(r"`(\w+)`\s+in\s+`(\w+/[\w/]+)(?:\.py)?`", text):
        if (file := ROOT / "_agy_memory" / f"{path}.py").exists():
            assert re.search(rf"^\s*(def |class )?{name}\b", file.read_text(), re.MULTILINE), (name, path)


def examples(page):
    """Yield the language, the code and the output shown of each example that can run here."""
    for language, block in blocks(page, "(sh|python|console)"):
        if language == "console":
            yield from (("sh", *step) for step in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE))
        else:
            yield language, block, None


def comparable(output):
    """Return output without what differs from run to run: today's date, hashed keys, and where programs are."""
    output = re.sub(r'"/[^"]*/(python|agy_memory)[^"/]*"', r'"\1"', output)
    return re.sub(r"\d{4}-\d\d-\d\d( \d\d:\d\d \w+)?|\b[0-9a-f]{8,}\b", "…", output).strip()


@pytest.mark.parametrize("page", [page for page in PAGES if list(examples(page))], ids=lambda page: page.name)
def test_examples_run_and_print_what_is_shown(page, tmp_path, home):
    """Blocks marked `sh`, `python` or `console` run in order, in one home. Those marked `shell` or `py` need more."""
    command = tmp_path / "agy-memory"
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/agy_memory.py" "$@"\n')
    command.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.defpath}", "PYTHONPATH": str(ROOT)}
    for session, day in (("s1", 0), ("s2", 30)):
        turns = [(f"Count the birds of day {day}", "There are twelve.")]
        entries = transcripts.claude(turns, transcripts.START + day * 86_400, session, "/home/ann/birds")
        transcripts.write(home / f".claude/projects/birds/{session}.jsonl", entries)
    for language, code, shown in examples(page):
        assert not re.search(r"ssh |sudo |ollama|https?:", code), "this would reach outside the home"
        interpreter = ["/bin/sh", "-e"] if language == "sh" else [sys.executable]
        done = subprocess.run(
            [*interpreter, "-c", code], env=environment, input="", capture_output=True, text=True, timeout=60
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"
        assert shown is None or comparable(done.stdout) == comparable(shown), code
