import gzip
import io
import json
import os
import random
import tracemalloc
import zipfile

import pytest

from _agy_memory.errors import AgyMemoryError
from _agy_memory.formats import jsonl, lines, sources
from tests import transcripts
from tests.support import fact
from tests.transcripts import stored, write

CHATS = json.dumps([transcripts.chatgpt([("Hello", "Hi")])])


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def read_json(text):
    return list(jsonl.strictly(jsonl.read(io.BufferedReader(io.BytesIO(text.encode())))))


@pytest.mark.parametrize(
    "content",
    [
        zipped(
            {"a/conversations-000.json": CHATS, "user.json": '{"id": 1}', "chat.html": "<p>", "__MACOSX/x.json": "?"}
        ),
        zipped({"inner.zip": zipped({"../../conversations.json": CHATS})}),
        gzip.compress(CHATS[:50].encode()) + gzip.compress(CHATS[50:].encode()),
    ],
    ids=["zip", "zip in a zip", "gzip"],
)
def test_archives_are_read_in_place(memory, home, content):
    (home / "export").write_bytes(content)
    assert memory.import_path(home / "export")["problems"] == []
    assert stored(memory) == ["Hello", "Hi"]
    assert sorted(os.listdir(home)) == [".gemini", "export"]


def test_a_zip_on_standard_input(cli, memory):
    assert cli("import", "-", stdin=zipped({"conversations.json": CHATS})).stdout.startswith("Imported: 1 added\n")
    assert stored(memory) == ["Hello", "Hi"]


def test_a_table_in_a_zip_is_read_unless_it_was_uploaded_to_a_chat(memory, home):
    (home / "a").write_bytes(zipped({"conversations.json": CHATS, "upload.csv": "id,text\n1,A review"}))
    (home / "b").write_bytes(zipped({"facts.csv": "id,text\n2,A fact"}))
    for name in "ab":
        memory.import_path(home / name)
    assert stored(memory, "fact") == ["A fact"]


def test_damage_deep_in_a_member_is_a_problem_and_no_foreign_format(memory, home):
    members = {"a.json": CHATS.replace("Hello", "Howdy " * 20_000), "b.json": CHATS}
    (home / "export").write_bytes(zipped(members, zipfile.ZIP_STORED).replace(b"Howdy", b"Rowdy"))
    [problem] = memory.import_path(home / "export")["problems"]
    assert "export/a.json: the archive is damaged" in problem
    assert stored(memory) == ["Hello", "Hi"]


BLANK = b" " * 30_000_000


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"a.json": BLANK}), "more than 200 times its size"),
        (lambda: zipped({"a.zip": zipped({"a.json": BLANK})}), "more than 200 times its size"),
        (lambda: gzip.compress(b"[" + BLANK), "more than 200 times its size"),
        (lambda: gzip.compress(gzip.compress(gzip.compress(b"{}"))), "more than 2 deep"),
        (lambda: zipped({"a.json": CHATS}, zipfile.ZIP_BZIP2), "unusual method"),
        (lambda: zipped({"a.json": CHATS})[:-30], "damaged or cut off"),
        (lambda: gzip.compress(CHATS.encode())[:-30], "damaged or cut off"),
        (lambda: zipped({"user.json": '{"name": "Ann"}'}), "no file of a known format.*an object with name"),
        (lambda: b"\x28\xb5\x2f\xfd...", "zstd -d"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0", "not UTF-8 text"),
    ],
)
def test_what_cannot_be_read_is_refused_by_its_cause(memory, home, db, make, cause):
    (home / "file").write_bytes(make())
    with pytest.raises(AgyMemoryError, match=cause):
        memory.import_path(home / "file")
    assert not db.exists()


def test_too_many_members_are_refused(memory, home, monkeypatch):
    monkeypatch.setattr(sources, "MOST_MEMBERS", 2)
    (home / "file").write_bytes(zipped(dict.fromkeys("abc", "")))
    with pytest.raises(AgyMemoryError, match="more than 2 files"):
        memory.import_path(home / "file")


def test_in_a_folder_a_bad_file_stops_no_other(cli, memory, home):
    write(home / "in/a.jsonl", [fact("a", "Never stored"), {"kind": "fact"}])
    write(home / "in/b/settings.json", [{"theme": "dark"}])
    write(home / "in/c.jsonl", transcripts.codex([("Hello", "Hi")]))
    write(home / "in/node_modules/d.jsonl", [fact("d", "Not ours")])
    (home / "in/MEMORY.md").write_text("# Memory\n\n- The NAS is in the cellar\n")
    done = cli("import", "in", "--own", code=1)
    assert done.stderr == "agy-memory: in/a.jsonl: line 2: the record has no text. Add it. Nothing was imported.\n"
    assert done.stdout.splitlines()[1] == "Skipped: 1. --stats says why."
    assert (stored(memory), stored(memory, "fact")) == (["Hello", "Hi"], ["The NAS is in the cellar"])


@pytest.mark.parametrize("indent", [None, 1])
def test_an_array_is_read_alike_wherever_its_chunks_end(monkeypatch, indent):
    rng = random.Random(0)
    elements = [{"a": ['😀"]\\,' * rng.randrange(9), -1.5e-7, False, None, {"b": []}]} for _ in range(40)]
    for chunk in range(1, 40):
        monkeypatch.setattr(jsonl, "_CHUNK", chunk)
        places, found = zip(*read_json(json.dumps(elements, indent=indent)), strict=True)
        assert list(found) == elements
        assert places[-1] == f"line {431 if indent else 1}, entry 40"


def test_an_array_is_never_held_whole():
    stream = io.BufferedReader(io.BytesIO(json.dumps([{"text": "x" * 10_000}] * 2_000).encode()))
    tracemalloc.start()
    try:
        assert sum(1 for _ in jsonl.read(stream)) == 2_000
        assert tracemalloc.get_traced_memory()[1] < 6_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"a": 1},\n{"a" 2}]', "line 3: it is not JSON"),
        ('[\n{"a": 1},\n', "line 3: the file ends before its array does"),
        ('{"a": 1}\n\n{"a": }\n', "line 3: it is not JSON"),
        ("[" * 200_000, "too deep"),
        ('{"a":' + "[" * 290_000, "too deep"),
        ('[{"a": "' + "x" * 400_000, "a value has more than 300,000 characters"),
        ('{"a": "' + "x" * 400_000, "line 1: it has more than 300,000 characters"),
    ],
    ids=range(7),
)
def test_bad_json_is_named_by_its_line(text, cause, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 300_000)
    with pytest.raises(AgyMemoryError, match=cause):
        read_json(text)


def test_foreign_folders_in_a_zip_are_passed_over_at_any_depth(memory, home):
    (home / "a").write_bytes(zipped({"app/node_modules/x/package.json": "{}", "app/facts.csv": "id,text\n2,A fact"}))
    memory.import_path(home / "a")
    assert stored(memory, "fact") == ["A fact"]


def test_a_codec_that_is_no_encoding_of_files_is_refused(cli, home):
    (home / "facts.csv").write_text("id,text\n2,A fact")
    assert "no known encoding" in cli("import", "facts.csv", "--encoding", "idna", code=2).stderr
