"""Convert times: they are seconds since 1970 inside, UTC in files, and the user's local time on screen."""

from __future__ import annotations

import time
from datetime import datetime, timedelta, timezone

from .errors import UsageError

DAY = 86_400.0
SKEW = 300.0  # seconds
_SPANS = {"m": 60, "h": 3_600, "d": DAY, "w": 7 * DAY}
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def now() -> float:
    """Return the time in whole microseconds, so that it survives export and import unchanged."""
    return round(time.time(), 6)


def is_ahead(moment: float) -> bool:
    """Tell whether a time lies in the future, by more than two machines' clocks may differ."""
    return moment > now() + SKEW


def iso(moment: float) -> str:
    return (_EPOCH + timedelta(seconds=moment)).isoformat().replace("+00:00", "Z")


def local_day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(moment))


def parse(value: object) -> float:
    """Read a datetime, seconds since 1970 or ISO 8601. Without a zone, a time is UTC and a bare day is local."""
    try:
        moment = _from_iso(value.strip()) if isinstance(value, str) else value
        if isinstance(moment, datetime):
            moment = (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
    except (ValueError, OverflowError):
        moment = None
    if isinstance(moment, (int, float)) and not isinstance(moment, bool) and -3e10 < moment < 2.5e11:
        return round(float(moment), 6)
    raise UsageError(f"{value!r:.60} is not a time. Write it like 2026-05-08 or 2026-05-08T13:56:00Z.")


def parse_or_now(value: object) -> float:
    return now() if value is None else parse(value)


def parse_end(value: object) -> float:
    """Read when something ends: a time, a day with all its hours, or a span from now, such as `30m`, `2h` or `7d`."""
    if isinstance(value, str) and (unit := _SPANS.get(value[-1:])) and value[:-1].replace(".", "", 1).isdecimal():
        return parse(now() + float(value[:-1]) * unit)
    is_day = isinstance(value, str) and len(value.strip()) <= len("2026-05-08")
    try:
        return end_of_day(parse(value)) if is_day else parse(value)
    except UsageError as error:
        raise UsageError(f"{error} A span such as 30m, 2h or 7d does too.") from error


def end_of_day(moment: float, later: int = 0) -> float:
    """Return the midnight after a moment's local day, or after the day that is so many days later."""
    return parse((datetime.fromtimestamp(moment).date() + timedelta(later + 1)).isoformat())


def _from_iso(text: str) -> datetime:
    if len(text) <= len("2026-05-08"):
        return datetime.fromisoformat(text).astimezone()
    # Python 3.10 reads neither "Z" nor fractions of other than three or six digits.
    whole, dot, rest = text.upper().replace("Z", "+00:00").partition(".")
    zone = rest.lstrip("0123456789")
    fraction = rest.removesuffix(zone).ljust(6, "0")[:6] if dot else ""
    return datetime.fromisoformat(whole + dot + fraction + zone)
