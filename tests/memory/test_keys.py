import subprocess

import pytest

from _agy_memory.project import project_of
from agy_memory import AgyMemoryError, Memory
from tests.support import fact, ids, message


def test_omitted_fields_keep_their_values(memory):
    memory.add("nas", "The NAS is upstairs", category="infra", keywords="synology", pinned=True)
    record = memory.add("nas", "The NAS is downstairs")
    assert (record["category"], record["keywords"], record["pinned"]) == ("infra", "synology", True)
    memory.add_episode("move", "infra", "Move", "Began", stance="hopeful", period="spring")
    assert memory.add_episode("move", "infra", "Move", "Goes on", period="")["details"] == {"stance": "hopeful"}


def test_a_replaced_value_is_a_revision_and_no_longer_found(memory):
    for place in ("attic", "cellar", "cellar"):
        memory.add("nas", f"The NAS is in the {place}")
    assert [past["text"] for past in memory.show("nas", history=True)["revisions"]] == ["The NAS is in the attic"]
    assert (ids(memory.search("attic")), ids(memory.search("cellar"))) == ([], ["nas"])


def test_revert_loses_nothing(memory):
    for text in ("one", "two", "three"):
        memory.add("n", text)
    assert memory.revert("n")["text"] == "two"
    assert memory.revert("n", to=1)["text"] == "one"
    assert [past["text"] for past in memory.show("n", history=True)["revisions"]] == ["one", "two", "three", "two"]
    with pytest.raises(AgyMemoryError, match="has 4 earlier values"):
        memory.revert("n", to=9)


def test_a_key_holds_one_kind_but_any_kind_fills_a_links_end(memory):
    memory.link("immich", "nas", "hosted_on")
    memory.add_learning("nas", "Scrub monthly")
    assert memory.show("nas")["links"] == memory.show("immich")["links"] != []
    with pytest.raises(AgyMemoryError, match="'nas' holds a learning"):
        memory.add("nas", "A fact")


def test_unlink_without_a_relation_goes_both_ways(memory):
    for source, target, relation in (("a", "b", "uses"), ("a", "b", "owns"), ("b", "a", "feeds")):
        memory.link(source, target, relation)
    assert (memory.unlink("b", "a", "uses"), memory.unlink("a", "b", "uses"), memory.unlink("a", "b")) == (0, 1, 2)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"fact": " "}, "text"),
        ({"id": ""}, "id"),
        ({"importance": 2}, "importance"),
        ({"confidence": float("nan")}, "confidence"),
        ({"keyword": "x"}, "keywords"),
        ({"details": {"a": float("inf")}}, "details"),
    ],
)
def test_bad_fields_are_refused_by_name(memory, db, fields, named):
    with pytest.raises(AgyMemoryError, match=named):
        memory.add(**{"id": "a", "fact": "b"} | fields)
    assert not db.exists()


def test_nul_and_lone_surrogates_are_replaced(memory):
    assert memory.add("k\ud800", "a\0b \udc80 walrus")["text"] == "a\ufffdb \ufffd walrus"
    assert ids(memory.search("walrus \ud800\0")) == ["k\ufffd"]


def test_a_mistyped_key_suggests_the_nearest(memory):
    memory.add("infra.nas.ip", "10.0.0.5")
    with pytest.raises(AgyMemoryError, match=r"Did you mean 'infra\.nas\.ip'"):
        memory.show("infra.nsa.ip")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "a b"),
        ({"kind": "message"}, "m"),
        ({"kind": ["learning", "message"]}, "b m"),
        ({"category": "infra"}, "a"),
        ({"tag": "zfs"}, "b"),
        ({"tag": "zf"}, ""),
        ({"status": "open"}, "b"),
        ({"project": "app"}, "p"),
        ({"project": "*"}, "a b p"),
        ({"session": "s1"}, "m"),
        ({"agent": "codex"}, "a"),
        ({"since": "2026-02-01"}, "b"),
        ({"until": "2026-01-05"}, "a"),
        ({"since": "2026-01-05T13:00:00Z", "until": "February 2026"}, "b"),
    ],
)
def test_list_and_search_take_the_same_filters(memory, filters, expected):
    memory.import_records(
        [
            fact("a", "disk one", category="infra/nas", agent="codex", at="2026-01-05T12:00:00Z"),
            fact("b", "disk two", keywords="ZFS, pool", status="open", at="2026-02-05") | {"kind": "learning"},
            fact("p", "disk three", project="app"),
            message("m", "disk four", at="2025-01-01T00:00:00Z" if "since" in filters else "2026-06-01T00:00:00Z"),
        ]
    )
    assert sorted(record["id"] for record in memory.list(**filters)) == expected.split()
    also = ["m"] if filters in ({}, {"project": "*"}) else []  # only `list` leaves history out unasked
    with Memory(memory.path, project="other") as inside:
        assert sorted(ids(inside.search("disk", **filters))) == sorted(expected.split() + also)


def test_a_projects_key_wins_there_and_is_unseen_elsewhere(memory, db):
    memory.add("db.port", "The database port is 5432")
    memory.add("db.port", "The database port is 6543", project="app")
    memory.add("style", "The linter is ruff", project="app")
    with Memory(db, project="app") as inside:
        assert [hit.text for hit in inside.prefetch("database port?").hits] == ["The database port is 6543"]
    assert [hit.text for hit in memory.search("database port linter", project="")] == ["The database port is 5432"]
    with pytest.raises(AgyMemoryError, match="--project 'app'"):
        memory.show("style")


def git(folder, *words):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words], cwd=folder, check=True)


def test_worktrees_and_clones_are_one_project_and_namesakes_two(home):
    for folder in (home / "work/app", home / "home/app"):
        git(folder, "init", "-q")
    git(home / "work/app", "commit", "-q", "--allow-empty", "-m", "first")
    git(home / "work/app", "worktree", "add", "-q", str(home / "tree"))
    git(home, "clone", "-q", "work/app", "clone")
    (home / "tree/src").mkdir()
    assert {project_of(str(home / name)) for name in ("work/app", "tree/src", "clone")} == {str(home / "work/app")}
    assert project_of(str(home / "home/app")) == str(home / "home/app")
    assert project_of(str(home)) == ""


@pytest.mark.parametrize(
    "url",
    ["git@Example.org:me/app.git", "https://me:s3cret@example.org/me/app", "ssh://git@example.org:22/me/app.git/"],
)
def test_a_project_is_named_by_its_remote_without_credentials(home, url):
    git(home / "app", "init", "-q")
    git(home / "app", "remote", "add", "origin", url)
    assert project_of(str(home / "app")) == "example.org/me/app"
