"""Each real host digests its own conversation when that ends. Only the model is a stand-in, under a real one's name."""

import json

import pytest

from tests.interop.agents import OWN_PROMPT, Agent, offered
from tests.stand_ins import whole_digest
from tests.support import TOOLS

NOTE = {"id": "delivery", "text": "Bouquets travel by Zyxqua cargo bike.", "quote": "go out by cargo bike"}
# By host: the model of the conversation, and a part of the name of the one that digests.
MODELS = {
    "claude": ("", "haiku"),
    "codex": ("", "luna"),
    "gemini": ("", "flash-lite"),
    "copilot": ("gpt-5.4", "gpt-5.4"),
    "opencode": ("gpt-5.4", "gpt-5.4-mini"),
}


def with_real_model(agent):
    home, name = agent.home, MODELS[agent.name][0]
    if agent.name == "codex":
        (file := home / ".codex/config.toml").write_text(file.read_text().replace('model = "fake"\n', ""))
    if agent.name == "opencode":
        settings = json.loads((file := home / ".config/opencode/opencode.json").read_text())
        settings["provider"]["fake"]["models"] = {name: {}, f"{name}-mini": {}}
        file.write_text(json.dumps(settings | {"model": f"fake/{name}", "small_model": f"fake/{name}-mini"}))
    if agent.name == "copilot":  # it keeps its provider from hooks
        agent.program = agent.program | {"environment": agent.program["environment"] | {"COPILOT_MODEL": name}}
        (home / ".gemini").mkdir(exist_ok=True)
        (home / ".gemini/memory.env").write_text("".join(f"{k}={v}\n" for k, v in agent.program["environment"].items()))


@pytest.mark.parametrize("name", MODELS)
def test_one_call_without_tools_brings_a_note_into_the_next_conversation(home, cli, name):
    agent = Agent(name, TOOLS / "hosts" / "node_modules", home)
    with_real_model(agent)
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin" / name).symlink_to(agent.command[0])
    cli("setup", name, "--llm", "host")
    digest = whole_digest(NOTE)
    answer = {"tool": "StructuredOutput", "arguments": digest} if name == "claude" else {"text": json.dumps(digest)}

    requests = agent.ask("Around here the bouquets go out by cargo bike", {"text": "Good to know."}, answer)
    assert json.loads(cli("status", "--json").stdout)["queue"]["last_error"] == ""
    [call] = (json.loads(request) for request in requests if OWN_PROMPT in request)
    assert {tool["name"] for tool in offered(call)} - {""} <= {"StructuredOutput", "DeferredToolPlaceholder"}
    assert MODELS[name][1] in call["model"]
    saved = (path for path in home.rglob("*") if path.is_file() and "node_modules" not in path.parts)
    copies = [path.name for path in saved if path.stat().st_size < 10**7 and OWN_PROMPT.encode() in path.read_bytes()]
    assert [it for it in copies if not it.startswith("session-store.db")] == []  # Copilot indexes every run there

    assert NOTE["text"] in agent.ask("How do our bouquets travel?")[0]
    assert not (home / ".gemini" / "memory-hook-failure.json").exists()
