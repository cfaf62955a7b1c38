"""Values whose sort can be seen: an address, a time, an amount. Only a value of the same sort replaces one."""

from __future__ import annotations

import re
from typing import NamedTuple

MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|march|m(?:ä|ae)rz|apr(?:il)?|ma[yi]|jun[ei]|jul[yi]|aug(?:ust)?|sept?(?:ember)?"
    r"|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)"
)
_NUMBER = r"\d+(?:[.,'’]\d+)*"
_COUNT = r"(?:two|three|four|five|six|ten|zwei|drei|vier|fünf|sechs|zehn)(?=[ -])"
_CURRENCY = r"(?:[$€£]|chf|eur|usd|gbp|euros?|dollars?|franken|francs|pounds|bucks|fr\.)"
# The first that fits names the sort.
_SHAPES = {
    "ip": r"\d{1,3}(?:\.\d{1,3}){3}(?:/\d+)?|(?:[0-9a-f]{1,4}:){2,7}:[0-9a-f:]*",
    "mac": r"(?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2}",
    "email": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "url": r"\w+://\S*[\w/]|(?:[\w-]+\.)+(?:com|org|net|io|dev|de|ch|at|eu|uk"
    r"|app|local|lan|home|internal|example)(?:/\S*\w)?",
    "path": r"[~.]?/[\w.~/-]*[\w/]|[a-z_.][\w.-]*/[\w./-]*/[\w.-]*",
    "date": r"\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.(?:\d{4}|(?!\d))"
    rf"|\d\d?(?:\.|st|nd|rd|th)? (?:of )?{MONTH}(?: \d{{4}})?"
    rf"|{MONTH} \d\d?(?:st|nd|rd|th)?(?:,? \d{{4}})?|{MONTH}(?: \d{{4}})?"
    r"|(?<=the )\d\d?(?:st|nd|rd|th)(?! floor)",
    "day": r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|(?:(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)(?:s|abend|morgen)?",
    "time": r"\d\d?(?:[:.]\d\d)? ?(?:[ap]m|uhr|o'clock)|\d\d?:\d\d|noon|midnight|mitternacht"
    r"|(?<=\b(?:at|um) )\d\d?(?![\w.,]| [a-z]+ ?(?:st|road|ave|lane))",
    "version": r"v\d+(?:\.\d+)*|\d+\.\d+\.\d+|(?<=version )\d+(?:\.\d+)?",
    "phone": r"(?:\+|0)\d[\d /-]{6,18}\d",
    "price": rf"{_CURRENCY} ?{_NUMBER}k?|{_NUMBER}k? ?{_CURRENCY}",
    "age": r"\d+ (?:years old|jahre alt)",
    "duration": rf"(?:{_NUMBER}|{_COUNT})[ -]?(?:ms|s|h|sec(?:ond)?s?|min(?:ute)?[sn]?|hours?|days?|weeks?"
    r"|months?|years?|sekunden|stunden?|tagen?|wochen?|monaten?|jahren?)",
    "size": rf"{_NUMBER} ?[kmgt]i?b",
    "dose": rf"{_NUMBER} ?(?:mg|mcg|µg|ml|iu)",
    "weight": rf"{_NUMBER} ?(?:kg|kilos?|lbs?)",
    "port": r"(?:(?<=port )|(?<=\w:))\d{2,5}",
    "number": rf"{_NUMBER}(?![\w-])",
    "code": r"(?=[\w-]{0,40}\d)\w+(?:[-.]\w+)*",
}
MEASURES = ("price", "age", "duration", "size", "dose", "weight")
_VALUE = re.compile(
    rf"(?<![\w/.-])(?:{'|'.join(f'(?P<{sort}>{pattern})' for sort, pattern in _SHAPES.items())})(?!\w)", re.IGNORECASE
)
# What a value of one sort may also be said as.
_AKIN = [{"day", "date"}, {"ip", "url"}]
_AKIN += [{"number", sort} for sort in (*MEASURES, "port", "version", "phone", "code", "time")]


class Value(NamedTuple):
    sort: str
    text: str
    start: int
    end: int


def values_in(text: str) -> list[Value]:
    """Give it no more than a few sentences."""
    return [Value(match.lastgroup or "", match[0], *match.span()) for match in _VALUE.finditer(text)]


def are_akin(one: str, other: str) -> bool:
    return one == other or {one, other} in _AKIN


def share_a_sort(one: str, other: str) -> bool:
    """Whether two texts give values of one sort, so that the one could be the other's update."""
    ours, theirs = ({value.sort for value in values_in(text[:1_000])} for text in (one, other))
    return any(are_akin(sort, its) for sort in ours for its in theirs)
