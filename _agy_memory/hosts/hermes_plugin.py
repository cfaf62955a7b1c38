"""Connect Hermes Agent to agy-memory. `agy-memory setup hermes` writes this file, and --remove takes it away.

It runs in Hermes's own Python, so it imports nothing of agy-memory and starts the hooks as commands.
"""

from __future__ import annotations

import json
import logging
import os
import subprocess
import sys
from functools import partial
from typing import Any

WIRING: dict[str, Any] = {}


def register(ctx: Any) -> None:
    """Hand our hooks to Hermes, and silence those that an earlier setup had pasted into config.yaml."""
    for event in WIRING["hooks"]:
        ctx.register_hook(event, partial(_run, event))
    os.environ[WIRING["sign"]] = os.path.realpath(__file__)


def _run(event: str, /, **given: Any) -> Any:
    """Send what a command hook would get, and return its answer. Hermes logs an exception and goes on."""
    if event == "post_tool_call" and given.get("tool_name") not in WIRING["tools"]:
        return None
    given.pop("conversation_history", None)
    payload = {
        "from_plugin": True,
        "session_id": given.pop("session_id", None),
        "cwd": _folder(),
        "tool_name": given.pop("tool_name", None),
        "tool_input": given.pop("args", None),
        "extra": given,
    }
    if not payload["session_id"]:  # Hermes was closed before a conversation began
        return None
    command, sent = ["/bin/sh", "-c", WIRING["hooks"][event]], json.dumps(payload, default=str).encode()
    done = subprocess.run(command, input=sent, capture_output=True, timeout=WIRING["timeout"])
    if done.stderr:
        logging.getLogger(__name__).warning("%s", done.stderr.decode(errors="replace").strip())
    return json.loads(done.stdout or "{}") or None


def _folder() -> str:
    """Return where the conversation's tools work. One process may serve conversations in several folders."""
    return str(getattr(sys.modules.get("agent.runtime_cwd"), "resolve_agent_cwd", os.getcwd)())
