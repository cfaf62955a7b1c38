"""What is asked of a chat model, and how its answer is found in what it prints."""

from __future__ import annotations

import json
from typing import NamedTuple

from ..config import OWN_PROMPT
from ..errors import BadReply
from ..item import Record, Value

TEMPERATURE = 0
TIMEOUT = 180.0  # seconds for one call; a local model may first have to be loaded
MAX_REPLY = 4_000_000  # bytes, with all that an agent program prints around its answer
_MOST_OBJECTS = 500  # that are tried in a reply


class Prompt(NamedTuple):
    instructions: str
    data: str  # as JSON, so that no text in it can pass for an instruction's end
    schema: Record

    @property
    def system(self) -> str:
        """The schema is repeated here because not every provider enforces one."""
        return f"{OWN_PROMPT}\n{self.instructions}\nReply with one JSON object of this schema:\n{compact(self.schema)}"

    @property
    def whole(self) -> str:
        """Return both parts, for a program that takes no instructions apart."""
        return _inert(f"{self.system}\n\n{self.data}\n")

    @property
    def message(self) -> str:
        """Return the data for a program that takes `system` apart. The mark tells a saved run from a user's."""
        return _inert(f"{OWN_PROMPT}\n{self.data}\n")


def compact(value: Value) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def strict_object(**properties: Record) -> Record:
    """The one form of an object's schema that every provider accepts."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def object_in(text: str, *names: str) -> Record:
    """The last whole JSON object with one of these members: log lines, thoughts or a code fence may surround it."""
    found, end, decoder = None, 0, json.JSONDecoder(strict=False)
    for _ in range(_MOST_OBJECTS):
        if (start := text.find("{", end)) < 0:
            break
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            end = max(error.pos, start + 1)  # a part of a broken object is no answer
        except (ValueError, RecursionError):
            break
        else:
            found = value if value.keys() & names else found
    if found is None:
        problem = "holds no whole JSON object of the form asked for" if text.strip() else "is empty"
        raise BadReply(f"The reply {problem}. If that keeps happening, use another model.")
    return dict(found)


def _inert(text: str) -> str:
    """Escape each @ as JSON does: agents attach the file that follows one, even with tools off."""
    return text.replace("@", "\\u0040")
