"""Find the days that a text speaks of, in English and German. Days are the user's local days."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import pairwise

from ..clock import DAY, end_of_day
from .lexicon import word_set
from .words import Word

Days = tuple[date, date]  # the first, and the one after the last


def _numbered(names: str, first: int) -> dict[str, int]:
    return {name: number for number, group in enumerate(names.split(), first) for name in group.split(",")}


MONTHS = _numbered(
    """
    january,januar,jan february,februar,feb march,marz,mar april,apr may,mai june,juni,jun july,juli,jul august,aug
    september,sept,sep october,oktober,oct,okt november,nov december,dezember,dec,dez
    """,
    1,
)
WEEKDAYS = _numbered(
    "monday,montag tuesday,dienstag wednesday,mittwoch thursday,donnerstag friday,freitag "
    "saturday,samstag sunday,sonntag",
    0,
)
_COUNTS = _numbered(
    """
    a,an,one,einem,einer two,zwei,couple three,drei,few,paar four,vier five,funf six,sechs seven,sieben eight,acht
    nine,neun ten,zehn eleven,elf twelve,zwolf
    """,
    1,
)
_SEASONS = _numbered("spring,fruhling,fruhjahr summer,sommer autumn,fall,herbst winter", 1)
_NAMED_DAYS = _numbered("vorgestern yesterday,gestern today,heute,tonight", -2)
_COMING_DAYS = _numbered("today,tonight,heute tomorrow,morgen ubermorgen", 0)
_NEXT = word_set("next coming nachste nachsten kommende kommenden")
_LIMITING = ("until", "till", "for", "bis", "fur")
_UNIT_NAMES = {
    1: "day days tag tage tagen",
    7: "week weeks woche wochen",
    30: "month months monat monate monaten monats",
    365: "year years jahr jahre jahren jahres",
}
UNITS = {name: days for days, names in _UNIT_NAMES.items() for name in names.split()}
_LAST = word_set("last past previous letzte letzten letzter letztes vorige vorigen voriges vergangene vergangenen")
_THIS = word_set("this diese diesen dieser dieses diesem")
_BEFORE_A_DATE = word_set("in im on am of during since seit from until bis early late mid anfang mitte ende")
_OPENERS = frozenset((*MONTHS, *_SEASONS, *_NAMED_DAYS, *_LAST, *_THIS, "ago", "vor"))
# A message with one of these says when something happened.
TIME_WORDS = frozenset(
    (*MONTHS, *WEEKDAYS, *_NAMED_DAYS, *UNITS, "last", "next", "ago", "weekend", "tomorrow", "recently")
)


class Period:
    """Hold a time from `start` up to `end`, in seconds. `words` are the positions of the words that name it."""

    def __init__(self, days: Days, words: range) -> None:
        self.start, self.end = (datetime(day.year, day.month, day.day).timestamp() for day in days)
        self.words = words


def periods(words: list[Word], now: float) -> Iterator[Period]:
    spellings = [word.spelling for word in words]
    taken = 0
    for at, spelling in enumerate(spellings):
        if at >= taken and (spelling in _OPENERS or spelling[0] in "0123456789"):
            around = {step: spellings[at + step] if 0 <= at + step < len(words) else "" for step in range(-4, 4)}
            try:
                found = _relative(around, date.fromtimestamp(now)) or _absolute(around, date.fromtimestamp(now))
                period = found and Period(found[0], range(at + found[1], at + found[2] + 1))
            except (ValueError, OverflowError):  # such as 31 February: not a date after all
                continue
            if period:
                taken = period.words.stop
                yield period


def days_ahead(spellings: list[str], now: float) -> int | None:
    """Return in how many days the first day lies that some words name from now on, such as "on Friday"."""
    today = date.fromtimestamp(now).weekday()
    for before, word, following in zip(["", *spellings], spellings, [*spellings[1:], ""], strict=False):
        if word in _COMING_DAYS and before not in ("jeden", "am", "guten"):
            return _COMING_DAYS[word] + (spellings[max(spellings.index(word) - 2, 0)] == "day" and before == "after")
        if word in WEEKDAYS and before not in _LAST and before not in ("every", "jeden"):
            return (WEEKDAYS[word] - today) % 7 or 7 * (before in _NEXT)
        if UNITS.get(word) == 7 and (before in _THIS or before in _NEXT):
            return 6 - today + 7 * (before in _NEXT)
        if before in ("in", "for", "fur", "next") and count_of(word) and UNITS.get(following, 30) < 30:
            return count_of(word) * UNITS[following]
    return None


def limit_in(words: list[Word], now: float) -> float | None:
    """Return when a limit such as "for today" or "until Friday" is reached; None if the words name no such time."""
    spellings = [word.spelling for word in words]
    for at in (at for at, spelling in enumerate(spellings) if spelling in _LIMITING):
        limit = spellings[at : at + 5]
        for count, unit in pairwise(limit):
            if unit in ("hour", "hours", "stunde", "stunden"):
                return now + (count_of(count) or 1) * DAY / 24
        is_span = limit[0] not in ("for", "fur") or WEEKDAYS.keys().isdisjoint(limit)  # "a table for Friday"
        if is_span and (days := days_ahead(limit, now)) is not None:
            return end_of_day(now, days)
        # `periods` takes a day without a year for a past one, so it is also asked as of a year later.
        ends = (period.end for today in (now, now + 364 * DAY) for period in periods(words[at : at + 5], today))
        if limit[0] not in ("for", "fur") and (end := next((end for end in ends if end > now), None)):
            return end
    return None


def _relative(around: dict[int, str], today: date) -> tuple[Days, int, int] | None:
    """Return the days, and the offsets of the first and last word that name them."""
    word, following = around[0], around[1]
    if word in _NAMED_DAYS:
        return _days(today + timedelta(_NAMED_DAYS[word]), 1), 0, 0
    if word in ("ago", "vor"):
        # "two days ago", "a couple of days ago", "vor zwei Tagen", "vor ein paar Tagen"
        first, unit = (-2 - (around[-2] == "of"), -1) if word == "ago" else (2, 3) if following == "ein" else (1, 2)
        if (count := count_of(around[first])) and (length := UNITS.get(around[unit])):
            slack = min(length // 2, 90)  # "two months ago" is not meant to the day
            days = _days(today - timedelta(count * length + slack), 2 * slack + 1)
            return days, min(first, 0), max(unit, 0)
    if word in _LAST and (count := count_of(following)) and (length := UNITS.get(around[2])):
        return _days(today - timedelta(count * length), count * length + 1), 0, 2
    if (word in _LAST or word in _THIS) and (named := _named(following, today, back=word in _LAST)):
        if word == "past" and following in UNITS:
            named = _days(today - timedelta(UNITS[following]), UNITS[following] + 1)
        return named, 0, 1
    return None


def _named(name: str, today: date, *, back: bool) -> Days | None:
    """Return the days of this or the last week, month, year, weekend, Monday or summer."""
    length = UNITS.get(name)
    if length == 7:
        return _days(today - timedelta(today.weekday() + 7 * back), 7)
    if length == 30:
        return _months(today.year, today.month - back, 1)
    if length == 365:
        return _months(today.year - back, 1, 12)
    if name in ("weekend", "wochenende"):
        return _days(today - timedelta((today.weekday() + 2) % 7 + 7 * (back and today.weekday() >= 5)), 2)
    if name in WEEKDAYS:
        return _days(today - timedelta((today.weekday() - WEEKDAYS[name]) % 7 or 7 * back), 1)
    if name in _SEASONS:
        seasons = (_months(year, 3 * _SEASONS[name], 3) for year in range(today.year, today.year - 3, -1))
        return next(days for days in seasons if days[back] <= today)  # the latest that has begun, or ended
    return _days(today - timedelta(back), 1) if name in ("night", "nacht") else None


def _absolute(around: dict[int, str], today: date) -> tuple[Days, int, int] | None:
    word = around[0]
    if word in MONTHS:
        return _with_month(around, today)
    if word in _SEASONS and (year := _year(around[1]) or _year(around[2])):
        return _months(year, 3 * _SEASONS[word], 3), 0, 1 if _year(around[1]) else 2
    if (year := _year(word)) and around[-1] in _BEFORE_A_DATE:
        return _months(year, 1, 12), 0, 0
    for separator, order in (("-", 1), ("/", 1), (".", -1)):  # 01/02/2026 is left alone: it has two readings
        numbers = word.split(separator)[::order]
        if len(numbers) == 3 and _year(numbers[0]) and all(number.isdecimal() for number in numbers):
            return _days(date(*map(int, numbers)), 1), 0, 0
    return None


def _with_month(around: dict[int, str], today: date) -> tuple[Days, int, int] | None:
    month = MONTHS[around[0]]
    day_at = next((at for at in (-1, 1, -2 if around[-1] == "of" else 1) if _day(around[at])), 0)
    year_at = next((at for at in (1, 2) if _year(around[at])), 0)
    if not day_at and not year_at and around[-1] not in _BEFORE_A_DATE:
        return None  # "may" and "march" are also verbs
    year = _year(around[year_at]) or today.year - (month > today.month)
    days = _days(date(year, month, _day(around[day_at])), 1) if day_at else _months(year, month, 1)
    return days, min(day_at, 0), max(day_at, year_at)


def _days(first: date, count: int) -> Days:
    return first, first + timedelta(count)


def _months(year: int, month: int, count: int) -> Days:
    first, after = (divmod(12 * year + month - 1 + offset, 12) for offset in (0, count))
    return date(first[0], first[1] + 1, 1), date(after[0], after[1] + 1, 1)


def count_of(word: str) -> int:
    return int(word) if word.isdecimal() and len(word) <= 3 else _COUNTS.get(word, 0)


def _day(word: str) -> int:
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    return int(digits) if digits.isdecimal() and len(digits) <= 2 and int(digits) <= 31 else 0


def _year(word: str) -> int:
    return int(word) if len(word) == 4 and word.isdecimal() and word.startswith(("19", "20")) else 0
