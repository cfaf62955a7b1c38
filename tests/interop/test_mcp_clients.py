import json
import subprocess
import sys

import pytest

from tests.support import ROOT, TOOLS


@pytest.mark.parametrize(
    ("client", "mode", "protocol"),
    [
        ("mcp-1", "1.x", "2025-11-25"),
        ("mcp-2", "legacy", "2025-11-25"),
        ("mcp-2", "auto", "2026-07-28"),
        ("mcp-2", "2026-07-28", "2026-07-28"),
    ],
)
def test_the_official_client_stores_and_finds(memory, client, mode, protocol):
    server = [sys.executable, ROOT / "agy_memory_mcp_stdio.py"]
    command = [TOOLS / client / "bin/python", ROOT / "tests/interop/mcp_client.py", mode, *server]
    version, tools, found, failed = json.loads(subprocess.check_output(command, timeout=120))
    assert (version, failed) == (protocol, True)
    assert {"search_memory", "forget_memory"} <= set(tools)
    assert found["facts"][0]["content"] == memory.show("nas.ip")["text"] == "Die NAS hört auf 10.0.0.5"
