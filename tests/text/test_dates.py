import time
from datetime import date, datetime

import pytest

from _agy_memory import clock
from _agy_memory.text.dates import limit_in, periods
from _agy_memory.text.words import words_of

WEDNESDAY = clock.parse("2026-03-11T12:00:00Z")


def days(text, now=WEDNESDAY):
    return [f"{date.fromtimestamp(p.start)} {date.fromtimestamp(p.end - 1)}" for p in periods(words_of(text), now)]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("yesterday|gestern|last night", "2026-03-10 2026-03-10"),
        ("three days ago|vor 3 Tagen|vor ein paar Tagen|last Sunday", "2026-03-08 2026-03-08"),
        ("last week|letzte Woche", "2026-03-02 2026-03-08"),
        ("last weekend|letztes Wochenende", "2026-03-07 2026-03-08"),
        ("the past two weeks|in den letzten 14 Tagen", "2026-02-25 2026-03-11"),
        ("last month|im Februar|February 2026", "2026-02-01 2026-02-28"),
        ("in May|Mai 2025", "2025-05-01 2025-05-31"),
        ("last summer|Sommer 2025", "2025-06-01 2025-08-31"),
        ("last winter", "2025-12-01 2026-02-28"),
        ("last year|in 2025", "2025-01-01 2025-12-31"),
        ("May 8, 2023|8th of May 2023|am 8. Mai 2023|2023-05-08|8.5.2023", "2023-05-08 2023-05-08"),
    ],
)
def test_days_are_found(texts, expected):
    assert {text: days(text) for text in texts.split("|")} == {text: [expected] for text in texts.split("|")}


@pytest.mark.parametrize("text", ["may I march on", "31.2.2023", "01/02/2026", "port 2023", "999 years ago " * 3 + "x"])
def test_what_is_no_date(text):
    assert [day for day in days(text) if day > "1900"] == []


def test_days_are_local(monkeypatch):
    monkeypatch.setenv("TZ", "PST8PDT,M3.2.0,M11.1.0")
    time.tzset()
    evening = datetime.fromisoformat("2026-06-10T18:17:00-07:00").timestamp()  # already 11 June in UTC
    assert days("yesterday", evening) == ["2026-06-09 2026-06-09"]
    assert clock.local_time(evening) == "2026-06-10 18:17 PDT"


@pytest.mark.parametrize(
    ("text", "end"),
    [("until March 20", "2026-03-21"), ("bis 20. März", "2026-03-21"), ("until March 2", "2027-03-03")],
)
def test_a_limit_ends_after_the_next_such_day(text, end):
    assert limit_in(words_of(text), WEDNESDAY) == clock.parse(end)
