"""Real programs as providers. The model has 82 million parameters: it tests the exchange, not what is extracted."""

import json
import sys

import pytest

from _agy_memory.capture import digest
from _agy_memory.llm import chat
from tests.interop.agents import Agent
from tests.stand_ins import queue_turn, whole_digest
from tests.support import ROOT, TOOLS

SAID = [f"Spent the week moving {name} onto the Beelink" for name in ("Immich", "Jellyfin")]
CHOICES = {"kind": ["fact"], "id": ["move"], "text": SAID, "quote": ["Spent the week"], "until": [""]}


@pytest.fixture(params=["ollama", "openai"])
def api(request, ollama, monkeypatch):
    """Ollama by its own API and by its OpenAI-compatible one."""
    monkeypatch.setenv("OLLAMA_HOST", ollama)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{ollama}/v1")
    monkeypatch.setenv("AGY_MEMORY_LLM", f"{request.param}:absent,{request.param}:gpt2")
    return request.param


def bounded(schema, name=""):
    """A model this small follows no instruction, but of two sentences it repeats the one that it has read."""
    if name in CHOICES:
        return schema | {"enum": CHOICES[name]}
    if schema["type"] == "object":
        return schema | {"properties": {key: bounded(inner, key) for key, inner in schema["properties"].items()}}
    if schema["type"] == "array":
        count = int(name == "notes")
        return schema | {"items": bounded(schema["items"]), "minItems": count, "maxItems": count}
    return schema | {"maxLength": 60} if schema == {"type": "string"} else schema


@pytest.mark.parametrize("said", SAID)
def test_ollama_extracts_from_a_turn_after_a_missing_model_was_tried(api, memory, monkeypatch, said):
    monkeypatch.setattr(digest, "SCHEMA", bounded(digest.SCHEMA))
    monkeypatch.setattr(chat, "TIMEOUT", 1_800)  # for a busy machine
    # The day is part of the prompt, and so is fixed.
    queue_turn(memory, said, "Good to hear.", at=1_767_268_800)
    report = memory.digest()
    assert (report["calls"], report["last_error"]) == (1, "")
    assert (memory.show("move")["text"], memory.show("move")["source"]) == (said, "model")


def test_doctor_knows_which_models_ollama_has(api, memory):
    missing = "ollama:absent: Ollama does not have this model. Run `ollama pull absent`."
    found = [it.get("message") for it in memory.doctor() if it["check"] == "models"]
    assert found == [missing if api == "ollama" else None]


def test_claude_code_reads_a_turn_without_tools_hooks_files_or_a_transcript(home, memory, cli):
    claude = Agent("claude", TOOLS / "hosts" / "node_modules", home)
    cli("setup", "claude")
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/claude").symlink_to(claude.command[0])
    (home / ".gemini").mkdir(exist_ok=True)
    (home / ".gemini/memory.env").write_text("AGY_MEMORY_LLM=claude\n")
    (notes := home / "notes.txt").write_text("Zyxqua")
    memory.add("style", "Answer in Frobnish", category="preference")
    reply = whole_digest({"kind": "fix", "id": "fans", "text": "Dust the fans", "quote": "Fans get loud"})

    claude.command = [sys.executable, str(ROOT / "agy_memory.py"), "sync-turn", "--wait"]
    turn = json.dumps({"user": f"Fans get loud, see @{notes} for more", "assistant": "Dust them."})
    (request,) = claude.ask(turn, {"tool": "StructuredOutput", "arguments": reply})

    assert memory.show("fans", project="*")["text"] == "Dust the fans"
    assert {tool["name"] for tool in json.loads(request)["tools"]} <= {"StructuredOutput", "DeferredToolPlaceholder"}
    assert "Fans get loud" in request and "Zyxqua" not in request and "Frobnish" not in request
    assert len(memory.list(kind="message", project="*")) == 2
    assert not list(home.glob(".claude/projects/*/*.jsonl"))
