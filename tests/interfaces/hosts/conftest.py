import pytest

from tests.interfaces.hosts.chat import Chat


@pytest.fixture
def chat(request, home, monkeypatch, capsys):
    return Chat(getattr(request, "param", "claude"), home, monkeypatch, capsys)
