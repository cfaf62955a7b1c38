"""Admit the page's requests. Loopback is not enough: other users of the machine and any open website can reach it."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from email.message import Message
from http import HTTPStatus
from typing import NamedTuple

from ...errors import AgyMemoryError
from ...item import Value
from ...project import EVERY
from ...store import checkouts, read
from ...store.caller import Caller
from ...store.database import Store

ADDRESS = "127.0.0.1"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"  # no string can become markup, even by mistake
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",  # `forget` cannot reach a browser's cache
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Refusal(AgyMemoryError):
    """Report a request that is not served."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Access:
    """Hold the secrets of one run. They travel after the `#` of an address, which browsers send to no server."""

    def __init__(self, port: int) -> None:
        self.origin = f"http://{ADDRESS}:{port}"
        self._hosts = (f"{ADDRESS}:{port}", f"localhost:{port}")
        self._token = secrets.token_urlsafe(24)
        self._tickets: list[str] = []

    def address(self) -> str:
        return f"{self.origin}/#token={self._token}"

    def address_for_one_visit(self) -> str:
        """Return an address that works once, for a browser's command line, which other users can read."""
        self._tickets = [secrets.token_urlsafe(24)]
        return f"{self.origin}/#token={self._tickets[0]}"

    def check_host(self, headers: Message) -> None:
        """Refuse another host's name: a website that was made to resolve to this machine still sends its own."""
        if headers["Host"] not in self._hosts:
            raise Refusal(HTTPStatus.FORBIDDEN, f"This page only answers at {self.origin}.")

    def check_origin(self, headers: Message) -> None:
        if headers["Origin"] != f"http://{headers['Host']}":
            raise Refusal(HTTPStatus.FORBIDDEN, "Only the page itself may ask this.")

    def check_token(self, headers: Message) -> None:
        if not _bears(headers, self._token):
            message = "This address is incomplete or from an earlier run. Open the one that `agy-memory ui` printed."
            raise Refusal(HTTPStatus.UNAUTHORIZED, message)

    def admit(self, headers: Message) -> str:
        """Return the token, for one who has it or the unused ticket."""
        if any(_bears(headers, ticket) for ticket in self._tickets):
            self._tickets = []
        else:
            self.check_token(headers)
        return self._token


def _bears(headers: Message, secret: str) -> bool:
    return secrets.compare_digest(str(headers["Authorization"]).encode(errors="replace"), f"Bearer {secret}".encode())


PAGE = 30  # items in a list

Route = Callable[..., Value]


class Visit(NamedTuple):
    """Hold the store, and the project in which `ui` was started. The page names projects as they are stored."""

    store: Store
    started_in: str

    @property
    def here(self) -> str:
        """Return the present name of the project in which `ui` was started."""
        return checkouts.stored_name(self.store, self.started_in)

    def place(self, project: str) -> str:
        """Return a project as the commands know it: by its present name, and with its folder if that is known."""
        return here if project == (here := self.here) else checkouts.project_meant(self.store, project)

    def filter(self, project: str | None = None, **given: Value) -> read.Filter:
        return Caller(self.store, EVERY).filter(given).also(project=project)
