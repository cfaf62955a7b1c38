"""Call what may hang or fail in any way, a server or a user's function, and turn every failure into a ModelError."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from ..errors import PROVIDER_PAUSE, AgyMemoryError, ModelError, Unavailable
from ..item import Value
from ..text import display

MAX_REPLY = 64_000_000  # bytes; 64 embeddings of 4,096 dimensions take 6 million
LONGEST_PAUSE = 86_400.0

# The statuses that say nothing about the request's content, each with its fix.
_UNAVAILABLE = {
    **dict.fromkeys((301, 302, 303, 307, 308), "Redirects are not followed: set the final address."),
    **dict.fromkeys((401, 403), "Check the API key."),
    402: "Check the account's balance.",
    **dict.fromkeys((404, 405), "Check the address and the model's name."),
    **dict.fromkeys((408, 409, 429, *range(500, 600)), "Try again later."),
}

Response = tuple[int, Message, bytes]


def exchange(url: str, body: Value = None, *, timeout: float, headers: dict[str, str] | None = None) -> Value:
    """Return the JSON with which a server answers a POST of the body, or a GET if there is none."""
    data = None if body is None else json.dumps(body).encode()
    headers = ({"Content-Type": "application/json"} if data else {}) | (headers or {})
    try:
        # A socket's own timeout covers neither the name lookup nor a reply that trickles.
        status, reply_headers, content = in_time(url, timeout, lambda: _send(Request(url, data, headers), timeout))
    except TimeoutError as error:  # the socket's own
        raise too_slow(url, timeout) from error
    except URLError as error:
        raise Unavailable(f"Cannot reach {url}: {error.reason}. Start the server or correct its address.") from error
    except (OSError, HTTPException) as error:
        raise ModelError(f"The exchange with {url} broke off ({type(error).__name__}). Check the server.") from error
    except ValueError as error:  # its message would quote the key
        raise Unavailable(f"The address {url} or its key is malformed. Correct the setting.") from error
    if status >= 300:
        said = f"{url} answered {status}: {_complaint(content, headers)}."
        meant = 402 if status == 400 and "credit balance" in said else status  # Anthropic's answer to an empty account
        if meant in _UNAVAILABLE:
            raise Unavailable(f"{said} {_UNAVAILABLE[meant]}", status=status, pause=_pause(reply_headers))
        raise ModelError(f"{said} Check the model and the server's log.", status=status)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{url} sent no whole JSON of at most {MAX_REPLY:,} bytes. Check the address.") from error


def _send(request: Request, timeout: float) -> Response:
    host = urlsplit(request.full_url).hostname or ""
    is_local = host in ("localhost", "::1") or host.startswith("127.")
    opener = build_opener(_NoRedirects, ProxyHandler({} if is_local else None))
    try:
        response = opener.open(request, timeout=timeout)
    except HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.headers, response.read(MAX_REPLY)


class _NoRedirects(HTTPRedirectHandler):
    """Refuse redirects: urllib would hand the key to the new host."""

    def redirect_request(self, *_: Value) -> None:
        return None


def _complaint(content: bytes, sent: dict[str, str]) -> str:
    """Return the server's own words, without our key. `error` is a string on Ollama and an object elsewhere."""
    try:
        error = json.loads(content)["error"]
        said = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError, RecursionError):
        said = content[:2_000].decode(errors="replace")
    for name in sent.keys() & {"Authorization", "x-api-key"}:
        said = said.replace(sent[name].removeprefix("Bearer "), "[key]")
    return display.excerpt(said, 200).rstrip(".") or "no reason given"


def _pause(headers: Message) -> float:
    """Return the seconds that Retry-After asks for. It holds seconds or a date."""
    asked = headers.get("Retry-After", "").strip()
    if asked.replace(".", "", 1).isdecimal():
        return min(float(asked), LONGEST_PAUSE)
    date = parsedate_tz(asked)
    return min(max(mktime_tz(date) - time.time(), 0), LONGEST_PAUSE) if date and date[0] < 10_000 else PROVIDER_PAUSE


Result = TypeVar("Result")


def in_time(name: str, seconds: float, call: Callable[[], Result]) -> Result:
    """Return or raise what a call does. One that is late is a ModelError, and its thread is left behind."""
    outcomes: SimpleQueue[Result | Exception] = SimpleQueue()

    def run() -> None:
        try:
            outcomes.put(call())
        except Exception as error:
            outcomes.put(error)

    Thread(target=run, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=seconds)
    except Empty:
        raise too_slow(name, seconds) from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def too_slow(name: str, seconds: float) -> ModelError:
    return ModelError(f"{name} did not answer within {seconds:g} s. Try a faster model.", pause=PROVIDER_PAUSE)


def guarded(name: str, wanted: str, call: Callable[[], Result]) -> Result:
    """Return what a call returns. Whatever it raises becomes a ModelError that says what was `wanted`."""
    try:
        return call()
    except AgyMemoryError:
        raise
    except Exception as error:
        reason = display.excerpt(f"{type(error).__name__}: {error}", 200)
        raise ModelError(f"{name} failed ({reason}). It must return {wanted}.") from error
