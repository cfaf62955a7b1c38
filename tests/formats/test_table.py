import pytest

from _agy_memory.errors import AgyMemoryError

PLAIN = 'id,category,fact\nbin,home,"Müll goes out on Monday; early, too"\nplate,car,"It reads ""B 12"""\n'
FACTS = [("bin", "home", "Müll goes out on Monday; early, too"), ("plate", "car", 'It reads "B 12"')]


@pytest.fixture
def imported(memory, home):
    def run(content):
        (home / "facts").write_bytes(content if isinstance(content, bytes) else content.encode())
        memory.import_path(home / "facts")
        return list(memory.export_records())

    return run


def separated(separator):
    return PLAIN.replace(",", separator).replace(f"early{separator}", "early,")


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r"),
        separated("\t"),
        "sep=;\n" + separated(";"),
        separated("|"),
        "Facts\n\nAs of May, 2026,\n,,\n" + PLAIN,
        PLAIN.replace("\n", ",\n\n,,\n"),
        PLAIN.replace("id,category,fact", ' Key, "Kategorie", TEXT '),
        PLAIN + PLAIN,
    ],
)
def test_tables_as_people_have_them(imported, content):
    assert [(each["id"], each["category"], each["text"]) for each in imported(content)] == FACTS


def test_a_single_column_is_not_split_and_imports_once(imported):
    first = imported("fact\nTea, no sugar; always\n")
    assert [each["text"] for each in first] == ["Tea, no sugar; always"]
    assert imported("fact\nTea, no sugar; always\n") == first


def test_other_columns(imported):
    [record] = imported('fact;tags;importance;confidence;pinned;Room\n"Two\nlines";a, b;0,8;75 %;Ja;Cellar\n')
    wanted = {"text": "Two\nlines", "keywords": "a, b", "importance": 0.8, "confidence": 0.75, "pinned": True}
    assert record.items() >= (wanted | {"details": {"Room": "Cellar"}}).items()


@pytest.mark.parametrize(
    "date", ["2026-03-14", "14.03.2026", "3/14/2026", "14/3/2026", "2026/3/14", "14 Mar 2026", "3/14/2026 12:00 AM"]
)
def test_a_date_that_means_one_day(imported, date):
    assert imported(f"fact,date\nTea,{date}\n")[0]["at"] == "2026-03-14T00:00:00Z"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("fact,date\nTea,01/02/2026\n", "line 2: at: '01/02/2026' can mean more than one day"),
        ("fact,date\nTea,31.02.2026 10:00\n", "line 2: at: .* is not a time"),
        ("Title\n\nid,fact\na,One\nb,Tea, no sugar\n", "line 5: 'no sugar' is under no heading"),
        ('id,fact\na,"Open\nb,Tea\n', "line 2: it is not CSV"),
        ("id,fact\na,Tea\nb,\n", "line 3: the column 'fact' is empty"),
        ("id,fact,Fact\na,Tea,Coffee\n", "two columns are headed 'fact'"),
        ("nas.ip,infra,The NAS is at 10.0.0.5\n", "no column headed fact or text"),
        ("fact,nas.ip,The NAS is at 10.0.0.5\nfact,a,b\n", "no column headed fact or text"),
        ("id,fact\na,Привет\n".encode("cp1251"), "line 2: it is not UTF-8"),
    ],
)
def test_an_ambiguous_table_is_refused_whole_by_its_cause(imported, db, content, cause):
    with pytest.raises(AgyMemoryError, match=cause):
        imported(content)
    assert not db.exists()


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1252", "Müll"), ("cp1250", "Łódź"), ("shift_jis", "東京"), ("utf-16", "Müll"), ("utf-16-le", "Mull")],
)
@pytest.mark.parametrize(
    ("name", "form"),
    [("t.csv", "id,fact\na,{}\n"), ("t.jsonl", '{{"kind": "fact", "id": "a", "text": "{}"}}\n'), ("t.md", "{}\n")],
)
def test_another_encoding_is_refused_until_it_is_named(memory, home, encoding, text, name, form):
    (path := home / name).write_bytes(form.format(text).encode(encoding))
    with pytest.raises(AgyMemoryError, match=r"not UTF-8.*--encoding"):
        memory.import_path(path)
    assert memory.list() == []
    memory.import_path(path, encoding=encoding)
    assert [record["text"] for record in memory.list()] == [text]


@pytest.mark.parametrize("encoding", ["klingon", "hex", "utf-16", "utf-32"])
def test_a_wrong_encoding_is_an_error(memory, home, encoding):
    (path := home / "t.csv").write_text(PLAIN, "utf-8")
    with pytest.raises(AgyMemoryError, match="encoding"):
        memory.import_path(path, encoding=encoding)
