"""The docs say what the code does: references are current, links lead somewhere, and examples run."""

import os
import re
import subprocess
import sys

import pytest

from agy_memory import Memory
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
    assert [name for name in dir(Memory) if not name.startswith("_") and f"`{name}`" not in python] == []
    source = "".join(path.read_text() for path in (ROOT / "_agy_memory").rglob("*.py"))
    assert {name for name in re.findall(r"\bAGY_MEMORY_[A-Z_]+", source) if f"`{name}" not in settings} == set()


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


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    """Blocks marked `sh` or `python` run in order, in one home. `shell` and `py` mark those that need more."""
    command = tmp_path / "agy-memory"
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/agy_memory.py" "$@"\n')
    command.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.defpath}", "PYTHONPATH": str(ROOT)}
    for language, code in blocks(page, "(sh|python)"):
        assert not re.search(r"ssh |sudo |ollama|https?:", code), "this would reach outside the home"
        interpreter = ["/bin/sh", "-e"] if language == "sh" else [sys.executable]
        done = subprocess.run(
            [*interpreter, "-c", code], env=environment, input="", capture_output=True, text=True, timeout=60
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"
