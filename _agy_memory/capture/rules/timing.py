"""Dates what a statement says relative to the day on which it was said, and finds when a limited one ends."""

from __future__ import annotations

import re
from datetime import date

from ... import clock
from ...text import dates
from ...text.words import words_of

_NAMED = {"yesterday": -1, "gestern": -1, "today": 0, "tonight": 0, "heute": 0, "tomorrow": 1, "morgen": 1}
_NAMED |= {"day after tomorrow": 2, "übermorgen": 2, "mañana": 1, "amanhã": 1, "demain": 1, "domani": 1}
_RELATIVE = re.compile(
    rf"""(?ix) \b(?: (?<!jeden\ )(?<!am\ )(?<!heute\ )(?<!la\ )(?P<named>{"|".join(map(re.escape, _NAMED))})
    | (?:next|this|coming|until|till|bis|nächsten|kommenden|diesen)\ (?P<weekday>{"|".join(dates.WEEKDAYS)})
    | (?:in|(?:for\ )?the\ next|for|für)\ (?P<count>\w+)\ (?P<unit>days?|weeks?|tagen?|wochen?)
    | (?P<week>(?:this|the\ rest\ of\ the|diese)\ (?:week|woche))
    | (?P<next_week>(?:next|nächste)\ (?:week|woche)) )\b(?!['’]s)"""
)
_HOURS = re.compile(r"(?i)(?:(?P<count>\w+) )?(?:hours?|stunden?)\b")


def dated(text: str, at: float) -> str:
    """The text with the date after each of its "tomorrow", "next Friday" and "in two weeks"."""

    def with_date(words: re.Match[str]) -> str:
        if (days := _days_ahead(words, at)) is None or words[0].lower().startswith(("for ", "für ")):
            return words[0]
        day = clock.local_day(clock.end_of_day(at, days) - 1)
        return f"{words[0]} ({'the week up to ' if words['week'] or words['next_week'] else ''}{day})"

    return _RELATIVE.sub(with_date, text)


def end_of(limit: str, at: float) -> float | None:
    """When a limit such as "until Friday" is reached. None if it names no time, like "during the freeze"."""
    if (words := _RELATIVE.search(limit)) and (days := _days_ahead(words, at)) is not None:
        return clock.end_of_day(at, days)
    if hours := _HOURS.search(limit):
        return at + (dates.count_of((hours["count"] or "").lower()) or 1) * clock.DAY / 24
    # `periods` takes a day without a year for a past one, so it is asked as of a year later.
    ends = (period.end for period in dates.periods(words_of(limit), at + 364 * clock.DAY))
    return next((end for end in ends if end > at), None)


def _days_ahead(words: re.Match[str], at: float) -> int | None:
    today = date.fromtimestamp(at).weekday()
    if words["named"]:
        return _NAMED.get(words["named"].lower())
    if words["weekday"]:
        days = (dates.WEEKDAYS.get(words["weekday"].lower(), today) - today) % 7
        return days or 7 * words[0].lower().startswith(("next", "nächst", "kommend", "coming"))
    if words["unit"]:
        return dates.count_of(words["count"].lower()) * dates.UNITS.get(words["unit"].lower(), 0) or None
    return 6 - today + 7 * bool(words["next_week"])
