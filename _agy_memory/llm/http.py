"""JSON over HTTP, with a deadline for the whole exchange and every failure as a ModelError."""

from __future__ import annotations

import json
import time
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from ..errors import PROVIDER_PAUSE, ModelError, Unavailable
from ..item import Value
from ..text import inert
from . import calls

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


def post(url: str, body: Value, *, timeout: float, headers: dict[str, str] | None = None) -> Value:
    return _exchange(url, json.dumps(body).encode(), {"Content-Type": "application/json", **(headers or {})}, timeout)


def get(url: str, *, timeout: float, headers: dict[str, str] | None = None) -> Value:
    return _exchange(url, None, headers or {}, timeout)


def _exchange(url: str, data: bytes | None, headers: dict[str, str], timeout: float) -> Value:
    try:
        # A socket's own timeout covers neither the name lookup nor a reply that trickles.
        status, reply_headers, content = calls.within(timeout, lambda: _send(Request(url, data, headers), timeout))
    except TimeoutError as error:
        raise ModelError(
            f"{url} did not answer within {timeout:g} s. Try a faster model.", pause=PROVIDER_PAUSE
        ) from error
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
    """urllib would hand the key to the new host."""

    def redirect_request(self, *_: Value) -> None:
        return None


def _complaint(content: bytes, sent: dict[str, str]) -> str:
    """The server's own words, without our key. `error` is a string on Ollama and an object elsewhere."""
    try:
        error = json.loads(content)["error"]
        said = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError, RecursionError):
        said = content[:2_000].decode(errors="replace")
    for name in sent.keys() & {"Authorization", "x-api-key"}:
        said = said.replace(sent[name].removeprefix("Bearer "), "[key]")
    return inert.cut(inert.one_line(said), 200).rstrip(".") or "no reason given"


def _pause(headers: Message) -> float:
    """Retry-After holds seconds or a date."""
    asked = headers.get("Retry-After", "").strip()
    if asked.replace(".", "", 1).isdecimal():
        return min(float(asked), LONGEST_PAUSE)
    date = parsedate_tz(asked)
    return min(max(mktime_tz(date) - time.time(), 0), LONGEST_PAUSE) if date and date[0] < 10_000 else PROVIDER_PAUSE
