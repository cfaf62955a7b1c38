import pytest

from _agy_memory.text import identifiers, lexicon
from _agy_memory.text.lexicon import german_stem
from _agy_memory.text.words import content_terms, words_of


@pytest.mark.parametrize(
    "spellings",
    [
        "Müll Muell MÜLL Mu\u0308ll",
        "Straße Strasse",
        "Dvořák Dvorak",
        "Tromsø Tromso",
        "deploy deploys deployed deploying deployments",
        "battery batteries",
        "buy bought buying",
        "mouse mice",
        "shoe shoes",
        "IP IPs ＩＰ",
        "бабушка бабушки бабушкой",
        "wifi Wi-Fi",
        "00:00:5E:00:53:1A 00-00-5e-00-53-1a 0000.5e00.531a 00005E00531A",
        "2001:db8::5 2001:0DB8:0:0:0:0:0:5 [2001:db8::5]",
        "2.4.1 v2.4.1 (2.4.1).",
        "/srv/backup /srv/backup/ `/srv/backup`",
        "https://www.example.org/a/ http://me:pw@example.org/a example.org/a",
        "1250 1,250 $1,250.",
        "Ann Ann's Ann’s",
    ],
)
def test_spellings_of_one_word_have_one_term(spellings):
    assert len({tuple(content_terms(spelling)) for spelling in spellings.split()}) == 1


@pytest.mark.parametrize("words", ["C C++ C#", "plan plane", "car care career", "2.4.1 2.4.10", "env .env", "new news"])
def test_different_words_stay_apart(words):
    assert len(set(content_terms(words))) == len(words.split())


@pytest.mark.parametrize("forms", ["miete mieten gemietet", "abholen abgeholt", "haus hauser hauses", "nehmen nimmt"])
def test_german_forms_have_one_stem(forms):
    assert len(set(map(german_stem, forms.split()))) == 1


@pytest.mark.parametrize(
    ("text", "shapes"),
    [
        ("root@10.0.0.5:2222", "word ip number"),
        ("nas:8080", "word number"),
        ("10.0.20.0/24", "ip"),
        ("ann@example.org", "mail"),
        ("OPS-1042 API_TIMEOUT_MS WX12-4471-K9", "code code code"),
        ("~/notes/a.md", "path"),
        ("27th 5k 10:30", "name name name"),
        ("用Docker", "sign word"),
    ],
)
def test_shapes(text, shapes):
    assert [word.shape for word in words_of(text)] == shapes.split()


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("10.0.0.5", "192.168.1.1", True),
        ("10.0.0.0", "10.0.0.0/24", False),
        ("ops-104", "ops-1042", True),
        ("ops-104", "pve-01", False),
        ("/srv/backup/db", "/srv/backup/www", True),
        ("8080", "10.0.0.5", False),
    ],
)
def test_twins(one, other, expected):
    assert identifiers.are_twins(one, other) == identifiers.are_twins(other, one) == expected


def test_compounds_come_apart():
    assert lexicon.compound_parts("kundigungsfrist") == ["kundigung", "frist"]
    assert {"haupt", "wasser", "hahn"} <= set(lexicon.compound_parts("hauptwasserhahn"))
    assert [lexicon.compound_parts(word) for word in ("jellyfin", "rechnungen", "zahlung", "freundlicher")] == [[]] * 4


def test_german_words_of_one_stem_keep_their_meanings():
    assert "invoic" in lexicon.german_entry("rechnungen").translations
    assert "invoic" not in lexicon.german_entry("rechner").translations


@pytest.mark.parametrize(("marked", "plain"), [("التَّقْرِيرُ", "التقرير"), ("שָׁלוֹם", "שלום")])
def test_vowel_marks_do_not_matter_in_arabic_and_hebrew(marked, plain):
    assert content_terms(marked) == content_terms(plain) == [plain]
