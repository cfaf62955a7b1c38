from tests.support import fact, link


def test_links_and_their_ends_are_written(memory, cli):
    memory.import_records([fact("nas.ip", "10.0.0.5"), fact("alone", "No link"), link("immich", "hosted_on", "nas.ip")])
    assert cli("export", "--dot").stdout.splitlines()[4:] == [
        '  n1 [label="immich", shape=ellipse];',
        '  n2 [label="nas.ip"];',
        '  n1 -> n2 [label="hosted_on"];',
        "}",
    ]


def test_one_key_in_two_projects_is_two_nodes(memory, cli):
    for project in ("shop", "blog"):
        memory.link("app", "database", "uses", project=project)
    graph = cli("export", "--dot").stdout
    assert r'label="app\nshop"' in graph and r'label="app\nblog"' in graph
    assert "n1 -> n2" in graph and "n3 -> n4" in graph
