"""Every command, flag, method, argument and tool that was ever released is still there."""

import inspect
import json

import pytest

from _agy_memory.interfaces import commands
from _agy_memory.interfaces.mcp.tools import TOOLS
from agy_memory import Memory
from tests.support import ROOT

RELEASED = json.loads((ROOT / "tests/data/released-surface.json").read_text())


def parameters(function):
    return list(inspect.signature(function).parameters)[1:]


PRESENT = {
    "commands": lambda name: [argument.flag for argument in commands.arguments_of(commands.named(name))],
    "methods": lambda name: parameters(getattr(Memory, name)),
    "tools": lambda name: [argument.name for tool in TOOLS if tool.name == name for argument in tool.arguments],
}


@pytest.mark.parametrize("sort", RELEASED)
def test_no_name_has_gone(sort):
    gone = {name: set(arguments) - set(PRESENT[sort](name)) for name, arguments in RELEASED[sort].items()}
    assert {name: arguments for name, arguments in gone.items() if arguments} == {}


def test_positional_arguments_keep_their_places():
    for name, released in RELEASED["methods"].items():
        present = inspect.signature(getattr(Memory, name)).parameters.values()
        positional = [each.name for each in present if each.kind is each.POSITIONAL_OR_KEYWORD][1:]
        assert positional[: len(released)] == released[: len(positional)], name
