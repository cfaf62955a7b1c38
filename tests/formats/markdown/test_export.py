import os
import random
import stat

import pytest

from _agy_memory.formats.markdown.export import write
from agy_memory import AgyMemoryError, Memory
from tests.support import fact, link, message


@pytest.fixture
def vault(home):
    return home / "vault"


@pytest.fixture
def export(memory, vault):
    return lambda: write(memory.export_records(), vault)


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def imported(vault):
    with Memory(vault.parent / "copy.db") as copy:
        copy.import_path(vault)
        return list(copy.export_records())


def ordered(records):
    return sorted(records, key=lambda each: [each.get(name, "") for name in ("id", "project", "source", "target")])


def fill(memory):
    memory.add("nas.ip", "The NAS is at 192.168.1.20", category="infra", keywords="storage, synology")
    memory.add("nas.ip", "The test NAS is at 10.0.0.2", category="infra", project="lab")
    memory.add("style.tabs", "Indent with tabs", category="preference")
    memory.add("me.name", "The user is Ada", category="profile", pinned=True)
    memory.add_episode("nas.move", "infra", "NAS move", "The disks are ordered.\n\nThen we copy.", stance="hopeful")
    memory.add_learning("docker.tags", "Pin image versions", context="latest broke Immich")
    memory.add_procedure("deployment/docker-compose", "Deploy", "---\nowner: ops\ntags: [a, b]\n---\n## Up\nRun it")
    memory.add_event("error", "Immich crashed", files=["a.py"], at="2026-05-08T14:02:00Z", details={"code": 137})
    memory.link("service.immich", "nas.ip", "hosted_on")


def test_the_layout(memory, export, vault):
    fill(memory)
    memory.import_records([message("m1", "Hello there")])
    assert export() == {"written": 11, "unchanged": 0, "removed": 0, "kept": []}
    written = files(vault)
    core = {f"core/{name}.md" for name in ("identity", "profile", "preferences", "lessons", "strategies")}
    semantic = {f"semantic/{name}.md" for name in ("infra", "episodes", "entities")}
    assert (
        written.keys()
        == {"MEMORY.md", "procedural/deployment/docker-compose.md", "journal/2026-05-08.md"} | core | semantic
    )
    assert "## nas.ip\n\nThe NAS is at 192.168.1.20\n\n- **Tags:** storage, synology\n" in written["semantic/infra.md"]
    assert "- **Links:** hosted_on [[semantic/infra#nas.ip|nas.ip]]" in written["semantic/entities.md"]
    assert "## 14:02 UTC · error\n\nImmich crashed\n\n- **Files:** a.py\n" in written["journal/2026-05-08.md"]
    opening = '---\ntitle: Deploy\ntags: ["a", "b"]\nowner: ops\n---\n\n## Up\nRun it\n'
    assert written["procedural/deployment/docker-compose.md"].startswith(opening)
    assert "Hello there" not in str(written)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [vault, *vault.rglob("*")]} == {0o600, 0o700}


def test_it_imports_back_without_change(memory, export, vault):
    fill(memory)
    export()
    assert ordered(imported(vault)) == ordered(memory.export_records())
    assert memory.import_path(vault)["outcomes"].keys() == {"unchanged"}
    with Memory(vault.parent / "copy.db") as copy:
        assert write(copy.export_records(), vault)["written"] == 0


def test_a_replaced_value_is_not_in_the_folder(memory, export, vault):
    memory.add("nas.ip", "The NAS is at 192.168.1.20")
    memory.add("nas.ip", "The NAS is at 192.168.1.21")
    export()
    assert "192.168.1.20" not in str(files(vault))


PIECES = [
    *("\n", "\n\n", "\r\n", "\r", " ", "\t", "## ", "# ", "---", "===", "```", "\\", "; ", ", ", "\x1b[2J", "\u2028"),
    *(
        "- **Status:** x",
        "- **Links:** y",
        "<!--",
        "-->",
        "<img src=x>",
        "&lt;",
        "![a](b)",
        "!\\[",
        "[[a]]",
        "title: t",
    ),
    *("<!-- agy-memory 12345678 {} -->", "<!-- Exported by agy-memory, seal 0123456789abcdef -->", "\ufeff", "\x85"),
    *("Müll", "漢字", "word", "..", "/", "3.10", "true", '"', "'", ":", "2026-05-08", "MEMORY"),
]


@pytest.mark.parametrize("seed", range(3))
def test_any_text_survives(memory, export, vault, seed):
    chance = random.Random(seed)

    def text():
        return "".join(chance.sample([*chance.choices(PIECES, k=7), "x"], 8))

    kinds = ("fact", "episode", "learning", "decision", "procedure", "entity", "event")
    names = ("context", "files", "alternatives", "title", "Tags", "a b", "_own", "links", "details.x")
    records = [
        {
            "kind": chance.choice(kinds),
            "id": f"{text()}{n}",
            "text": text(),
            "confidence": chance.choice((1, 0.3, 1e-7)),
        }
        | {name: text() for name in chance.sample(("title", "keywords", "category", "project", "status"), 2)}
        | {
            "details": {
                name: chance.choice((text(), [text(), 1], {"a": [1]}, 1, 1.0, True, None))
                for name in chance.sample(names, 3)
            }
        }
        for n in range(150)
    ]
    ends = [record["id"] for record in records if "project" not in record]
    memory.import_records(records + [link(chance.choice(ends), text(), chance.choice(ends)) for _ in range(40)])
    export()
    assert ordered(imported(vault)) == ordered(memory.export_records())
    pages = "".join(text for name, text in files(vault).items() if not name.startswith("procedural/"))
    assert "<img" not in pages and "\x1b" not in pages


def test_edits_and_additions_are_imported(memory, export, vault):
    fill(memory)
    export()
    edit(vault / "semantic/infra.md", "192.168.1.20", "192.168.1.99")
    edit(vault / "core/lessons.md", "- **Context:** latest broke Immich\n", "")
    edit(vault / "procedural/deployment/docker-compose.md", "owner: ops", "owner: Ada")
    for name, addition in {"journal/2026-05-08.md": "- [ ] Raise the limit", "MEMORY.md": "- The cat is Tom"}.items():
        (vault / name).write_text(f"{(vault / name).read_text()}{addition}\n")
    counts = memory.import_path(vault)["outcomes"]
    assert (counts["updated"], counts["added"]) == (3, 2)
    nas = memory.show("nas.ip", history=True)
    assert (nas["text"], nas["keywords"], len(nas["revisions"])) == (
        "The NAS is at 192.168.1.99",
        "storage, synology",
        1,
    )
    assert "details" not in memory.show("docker.tags")
    assert memory.show("deployment/docker-compose")["details"] == {"owner": "Ada"}
    assert [each["text"] for each in memory.list(kind="event", category="todo")] == ["Raise the limit"]
    assert memory.search("cat")[0].text == "The cat is Tom"
    assert memory.import_path(vault)["outcomes"].keys() == {"unchanged"}


def test_an_old_export_neither_undoes_a_change_nor_a_forget(memory, export, vault):
    fill(memory)
    export()
    memory.add("nas.ip", "The NAS is at 192.168.1.21")
    memory.forget("docker.tags")
    memory.import_path(vault)
    assert memory.show("nas.ip")["text"].endswith(".21")
    assert memory.list(kind="learning") == []


def test_an_editor_that_changes_line_ends_edits_no_item(memory, export, vault):
    fill(memory)
    export()
    for path in vault.rglob("*.md"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert memory.import_path(vault)["outcomes"].keys() == {"unchanged"}


def test_a_damaged_comment_is_named(memory, export, vault):
    fill(memory)
    export()
    edit(vault / "core/lessons.md", '{"kind"', "{kind")
    with pytest.raises(AgyMemoryError, match=r"core/lessons.md: line 10: the comment is damaged"):
        memory.import_path(vault)


def test_foreign_and_edited_files_are_kept(memory, export, vault):
    fill(memory)
    vault.mkdir()
    (vault / "MEMORY.md").write_text("Mine")
    export()
    edit(vault / "semantic/infra.md", "The NAS", "Our NAS")
    memory.add("nas.ip", "The NAS is at 192.168.1.21")
    memory.update("docker.tags", text="Pin all versions")
    report = export()
    assert (report["kept"], report["written"]) == (["MEMORY.md", "semantic/infra.md"], 1)
    written = files(vault)
    assert (written["MEMORY.md"], "Our NAS" in written["semantic/infra.md"]) == ("Mine", True)


def test_what_is_forgotten_leaves_the_folder_but_a_copy_is_the_users(memory, export, vault):
    fill(memory)
    export()
    (vault / "semantic/backup.md").write_text((vault / "semantic/infra.md").read_text())
    memory.forget("nas.move")
    assert export()["removed"] == 1
    assert "nas.move" not in str(files(vault)) and "semantic/backup.md" in files(vault)


def test_no_key_leads_outside(memory, export, vault, home):
    keys = [
        "../../outside",
        f"{home}/outside",
        "..",
        "a/../../../b",
        "C:\\x",
        "A/b",
        "a/B",
        "a/b.md/c",
        "é" * 900,
        "x/" * 900,
    ]
    for key in keys:
        memory.add_procedure(key, "T", f"About {key}")
        memory.add(f"fact {key}", "Something", category=key)
    export()
    assert sorted(os.listdir(home)) == [".gemini", "vault"]
    assert len({name.lower() for name in files(vault) if name.startswith("procedural/")}) == len(keys)
    assert ordered(imported(vault)) == ordered(memory.export_records())


def test_no_symbolic_link_leads_outside(memory, export, vault, home):
    fill(memory)
    (home / "elsewhere").mkdir()
    vault.mkdir()
    (vault / "semantic").symlink_to(home / "elsewhere")
    (vault / "MEMORY.md").symlink_to(home / "elsewhere/index.md")
    (vault / "journal").write_text("A file in the way")
    assert {"MEMORY.md", "semantic/infra.md", "journal/2026-05-08.md"} <= set(export()["kept"])
    assert os.listdir(home / "elsewhere") == []


@pytest.mark.parametrize("filler", ["short", "漢字" * 200])
def test_the_index_is_bounded_and_leads_with_pinned_and_promoted(memory, export, vault, filler):
    memory.import_records(fact(f"k{n}", f"{n} {filler}", importance=1) for n in range(300))
    memory.add("z.promoted", "Asked to remember", details={"_promoted": "asked"})
    memory.add("z.pinned", "Pinned", pinned=True, importance=0)
    export()
    index = (vault / "MEMORY.md").read_text()
    entries = [line for line in index.splitlines() if line.startswith("- ")]
    assert len(index.splitlines()) <= 200 and len(index.encode()) <= 25_000
    assert [entry.rpartition(": ")[2] for entry in entries[:2]] == ["Pinned", "Asked to remember"]
    assert entries[-1] == f"- … and {302 - sum('|' in entry for entry in entries)} more, on the pages of this folder."
