import random
import sys

import pytest

from _agy_memory.hosts import toml

OURS = ("mcp_servers", "agy-memory")
VALUES = {"command": '/my "odd" päth\\python', "args": ["-ES", "a b"], "env": {"A.B": "c"}}
DOCUMENT = """\
# My settings
model = "o9"   # [mcp_servers.agy-memory] in a comment
notes = \"\"\"
[mcp_servers.agy-memory]
command = "in a string" \\
   and "" quotes\"\"\"\"
raw = '''it's
# no comment'''
nested = [
  [1, 2.5e3, -inf],  # first
  ["]", '#'],
]
when = 1979-05-27 07:32:00Z
inline = { a.b = true, "c d" = [{ e = "\\u00fc\\t" }] }

[ mcp_servers . "other.one" ]  # keep
command = 'C:\\other'

[[profiles]]
name = "a"
[profiles.more]
[[profiles]]
name = "b"
[profiles.more]
"""


def test_reading():
    assert toml.read(DOCUMENT) == {
        "model": "o9",
        "notes": '[mcp_servers.agy-memory]\ncommand = "in a string" and "" quotes"',
        "raw": "it's\n# no comment",
        "nested": [["1", "2.5e3", "-inf"], ["]", "#"]],
        "when": "1979-05-27 07:32:00Z",
        "inline": {"a": {"b": "true"}, "c d": [{"e": "ü\t"}]},
        "mcp_servers": {"other.one": {"command": "C:\\other"}},
        "profiles": [{"name": "a", "more": {}}, {"name": "b", "more": {}}],
    }


@pytest.mark.parametrize("text", ["", DOCUMENT, DOCUMENT.replace("\n", "\r\n"), 'mcp_servers.a.command = "x"\n'])
def test_a_table_is_added_and_removed_with_every_other_byte_kept(text):
    changed = toml.with_values(text, OURS, VALUES)
    assert changed.startswith(text)
    assert toml.read(changed)["mcp_servers"]["agy-memory"] == VALUES
    assert toml.with_values(changed, OURS, VALUES) == changed
    assert toml.without_table(changed, OURS) == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[s.m]\ncommand = "old" # why\n\n[t]\n', '[s.m]\ncommand = "new" # why\nargs = ["a"]\n\n[t]\n'),
        ('[s.m]\nargs = [\n "x",\n]\n[s.m.env]\nA = "b"', '[s.m]\nargs = ["a"]\ncommand = "new"\n[s.m.env]\nA = "b"'),
        ('[s]\nm.command = "old"', '[s]\nm.command = "new"\nm.args = ["a"]\n'),
        ('[s.m.env]\nA = "b"\n', '[s.m.env]\nA = "b"\n\n[s.m]\ncommand = "new"\nargs = ["a"]\n'),
    ],
)
def test_a_table_is_changed_where_it_stands(before, after):
    assert toml.with_values(before, ("s", "m"), {"command": "new", "args": ["a"]}) == after


@pytest.mark.parametrize(
    "text",
    [
        'a = "open',
        "a = ",
        "a = b",
        "[a",
        "a = 1 b = 2",
        "a = [1 2]",
        'a = "\\q"',
        "a = 1\na = 2",
        "[a]\n[a]",
        "a = 1\n[a.b]",
    ],
)
def test_what_is_not_toml_is_refused_by_line(text):
    with pytest.raises(ValueError, match=r"^line [23] "):
        toml.read(f"# first\n{text}")


def test_a_table_in_braces_is_not_changed():
    with pytest.raises(ValueError, match="line 1 has mcp_servers in braces"):
        toml.with_values("mcp_servers = {}", OURS, VALUES)


def test_damaged_documents_are_refused_or_survive():
    """From Python 3.11 on, tomllib is the judge of what survived."""
    read = __import__("tomllib").loads if sys.version_info >= (3, 11) else toml.read
    chance, survivors = random.Random(1), 0
    for _ in range(500):
        at = chance.randrange(len(DOCUMENT))
        text = DOCUMENT[:at] + chance.choice(["", *"\"'[]{}#\\\n.=, "]) + DOCUMENT[at + chance.randrange(3) :]
        try:
            expected = read(text)
        except ValueError:
            continue
        expected.setdefault("mcp_servers", {})["agy-memory"] = VALUES
        assert read(toml.with_values(text, OURS, VALUES)) == expected
        survivors += 1
    assert survivors > 100
