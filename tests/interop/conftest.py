import socket
import subprocess
import time

import pytest

from tests.support import TOOLS


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    """The URL of a real Ollama on a free loopback port, which has the models `minilm` and `gpt2`."""
    folder, home = TOOLS / "ollama", tmp_path_factory.mktemp("ollama")
    assert (folder / "ready").exists(), "run .ci/install/ollama first"
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        host, port = probe.getsockname()
    settings = {
        "HOME": str(home),
        "OLLAMA_HOST": f"{host}:{port}",
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",  # the models are shared with other runs
    }
    log = home / "serve.log"
    with log.open("w") as output:
        server = subprocess.Popen([folder / "program/bin/ollama", "serve"], env=settings, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 60
        while not listens(host, port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://{host}:{port}"
    finally:
        server.terminate()
        server.wait(60)


def listens(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0
