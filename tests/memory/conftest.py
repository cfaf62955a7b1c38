import pytest

from _agy_memory.interfaces.mcp.answers import Served
from _agy_memory.interfaces.mcp.tools import TOOLS


@pytest.fixture
def call(memory):
    tools = {tool.name: tool for tool in TOOLS}
    with Served(memory.path) as served:
        yield lambda name, **arguments: tools[name].call(served, arguments)
