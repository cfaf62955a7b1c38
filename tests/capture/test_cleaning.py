import html
import json

import pytest

from _agy_memory.text.secrets import clean

PROMPT = "Where is it?\n• my own bullet"


@pytest.fixture
def context(memory):
    memory.add("nas.ip", 'The "NAS" is at 10.0.0.5 <b>', pinned=True)
    memory.add("style", "Always answer briefly", category="preference")
    memory.add_episode("nas.move", "infra", "NAS move", "The NAS moves to the attic", stance="hopeful")
    text = memory.prefetch("NAS move").text
    assert "10.0.0.5" in text and "hopeful" in text
    return text


@pytest.mark.parametrize(
    "wrap",
    [
        lambda context: f"{context}\n{PROMPT}",
        lambda context: f"{context} {PROMPT}",
        lambda context: f"{PROMPT}\n\n{context}",
        lambda context: f"{context}\n\n{PROMPT}".replace("\n", "\r\n").replace("?\r", "?"),
        lambda context: f"<hook_context>{html.escape(context)}</hook_context>\n\n{PROMPT}",
        lambda context: f"<system-reminder>\nAdditional context: {context}\n</system-reminder>{PROMPT}",
        lambda context: html.escape(f"<hook_context>{context}</hook_context>") + PROMPT,
    ],
)
def test_injected_context_is_taken_out(context, wrap):
    assert clean(wrap(context)) == PROMPT


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_it_is_also_known_inside_json(context, ensure_ascii):
    cleaned = clean(json.dumps({"context": context, "prompt": "hi"}, ensure_ascii=ensure_ascii))
    assert {name: text.strip() for name, text in json.loads(cleaned).items()} == {"context": "", "prompt": "hi"}


def test_a_quoted_context_is_not_stored_again(context):
    assert "10.0.0.5" not in clean("".join(f"> {line}\n" for line in context.splitlines()))


def test_other_text_stays_verbatim():
    text = "  What does <system-reminder> mean?\n[🧠 my heading]\n\n• a list\t\n"
    assert clean(text) == text
