"""A Markdown export, as a real CommonMark library renders it with its own filter for links turned off."""

import subprocess
from html.parser import HTMLParser

import pytest

from tests.support import TOOLS, conversation, fact

RENDER = """
import sys, markdown_it
renderer = markdown_it.MarkdownIt("commonmark")
renderer.validateLink = lambda address: True
print(renderer.render(sys.stdin.read()))
"""
LIVE = [
    "[a](javascript:alert(1))",
    "[a]( <javascript:alert(1)> )",
    "[a](\njavascript:alert(1))",
    "[a](java&#115;cript:alert(1))",
    "[a](javascript&colon;alert)",
    "![a](javascript:alert(1))",
    "<javascript:alert(1)>",
    "\\\\<javascript:alert(1)>",
    "[a]\n\n[a]: javascript:alert(1)",
    "[a]\n\n[a]:\n  javascript:alert(1)",
    '<a href="javascript:alert(1)">a</a>',
    "<script>alert(1)</script>",
    "- list\n\n  ```\n[a](javascript:alert(1))\n```",
    "~~~\n```\n~~~\n[a](javascript:alert(1))\n```",
    "````\n```\n````\n```\nx\n```\n[a](javascript:alert(1))",
]


def scripts_in(markdown):
    """The script elements and script links in the rendered text."""
    command, found = [TOOLS / "commonmark/bin/python", "-c", RENDER], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.extend(
                text
                for text in (tag, *(it or "" for _, it in attributes))
                if text.startswith(("script", "javascript:"))
            )

    Reader().feed(subprocess.run(command, input=markdown, capture_output=True, text=True, check=True).stdout)
    return found


@pytest.mark.parametrize("text", LIVE)
def test_no_stored_text_becomes_a_script(memory, home, text):
    assert scripts_in(text), "unchanged, it must be live"
    memory.import_records(
        [
            fact("plain", text, keywords=text, pinned=True),
            {"kind": "procedure", "id": "how", "title": text, "text": text},
            {"kind": "decision", "id": "choice", "text": text, "details": {"context": text}},
            *conversation("s1", 1, (f"Please look at this: {text}", text)),
        ]
    )
    memory.export_markdown(home / "out")
    pages = [path.read_text() for path in (home / "out").rglob("*.md")]
    assert [page for page in pages if "alert" in page and scripts_in(page)] == []
