import pytest

from _agy_memory.interfaces import terminal

TEXT = "The walrus sleeps on the third floe from the left"


@pytest.mark.parametrize(
    ("line", "lines"),
    [
        (f"• {TEXT}", ["• The walrus sleeps on the third floe", "  from the left"]),
        (f"a.b  {TEXT}", ["a.b  The walrus sleeps on the third floe", "     from the left"]),
        (f"a.b   | fact | {TEXT}", ["a.b   | fact | The walrus sleeps on the", "    third floe from the left"]),
        ("To mend it, run `agy-memory doctor --fix` now", ["To mend it, run", "`agy-memory doctor --fix` now"]),
        ("/long" * 10, ["/long" * 10]),
        ("  " + "/long" * 10, ["  " + "/long" * 10]),
        (f"```\n{TEXT}\n```", ["```", TEXT, "```"]),
    ],
)
def test_lines_break_below_their_column_and_never_in_what_is_copied(line, lines, monkeypatch):
    monkeypatch.setattr(terminal, "width", lambda: 40)
    assert terminal.wrapped(line).split("\n") == lines
