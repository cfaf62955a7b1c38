"""What the page can ask for. Each route is a function of this package, and its parameters are the request's JSON.

Looking never counts as a use.
"""

from __future__ import annotations

import inspect
from http import HTTPStatus

from ....errors import UsageError
from ....item import Record, Value
from ....records import text_argument
from ...arguments import Argument, validated
from ..access import Refusal
from . import agent, browsing, changes, digests, home, projects, work
from .visit import Visit

__all__ = ["ROUTES", "Visit", "call"]

LARGEST_NUMBER = 2**53
_SUBJECTS = (home, browsing, work, agent, changes, projects, digests)
ROUTES = {route.__name__: route for subject in _SUBJECTS for route in subject.ROUTES}
_TYPES: dict[str, type] = {
    **dict.fromkeys(("n", "offset", "page", "budget", "to", "row", "days", "limit"), int),
    **dict.fromkeys(("messages", "dry_run", "lapsed", "overview", "is_paused"), bool),
    **dict.fromkeys(("fields", "also"), dict),
    "entries": list,
}


def call(visit: Visit, name: str, given: Record) -> Value:
    if name not in ROUTES:
        raise Refusal(HTTPStatus.NOT_FOUND, "There is no such call. Reload the page.")
    _, *parameters = inspect.signature(ROUTES[name]).parameters.values()
    arguments = [
        Argument(each.name, "", _TYPES.get(each.name, str), required=each.default is each.empty) for each in parameters
    ]
    values = validated(arguments, given, lambda argument: argument.name)
    return ROUTES[name](visit, **{name: _storable(name, value) for name, value in values.items()})


def _storable(name: str, value: Value) -> Value:
    if isinstance(value, int) and not 0 <= value <= LARGEST_NUMBER:
        raise UsageError(f"{name} cannot be {value!r:.30}. Use a smaller number, and no negative one.")
    return text_argument(value, name) if isinstance(value, str) else value
