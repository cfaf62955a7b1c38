import subprocess
from xml.etree import ElementTree

from tests.support import TOOLS, link

SVG = "{http://www.w3.org/2000/svg}"
ODD = ['a"]; x -> y [label="', "back\\slash\\", r"\N \G \l", "<b>&amp;</b>", "node", "Müll 漢字", "{a|b}"]


def drawn(graph):
    """The labels of the nodes and of the edges, as Graphviz draws them."""
    done = subprocess.run([TOOLS / "browser" / "dot", "-Tsvg"], input=graph.encode(), capture_output=True, check=True)
    assert done.stderr == b""
    groups = list(ElementTree.fromstring(done.stdout).iter(f"{SVG}g"))
    return [sorted(g.findtext(f"{SVG}text") for g in groups if g.get("class") == part) for part in ("node", "edge")]


def test_any_key_or_relation_is_drawn_as_it_is_written(memory, cli):
    memory.import_records([link(key, key, "hub") for key in ODD])
    assert drawn(cli("export", "--dot").stdout) == [sorted([*ODD, "hub"]), sorted(ODD)]


def test_long_keys_and_control_codes_do_no_harm(memory, cli):
    memory.import_records([link("k" * 4_000, "two\nlines", "bell\x07")])
    assert drawn(cli("export", "--dot").stdout) == [["bell\ufffd", "k" * 117 + "…"], ["two lines"]]


def test_an_empty_store_is_an_empty_graph(cli):
    assert drawn(cli("export", "--dot").stdout) == [[], []]
