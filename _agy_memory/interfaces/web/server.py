"""Serve the page's files, which hold no memories, and answer its calls, which all need the token.

A call names a route: a function of this package, whose parameters are the request's JSON. Looking is never a use.
"""

from __future__ import annotations

import inspect
import json
import re
import socketserver
import sys
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

from ... import errors
from ...config import packaged
from ...errors import AgyMemoryError, UsageError, notice
from ...item import Record, Value
from ...records import text_argument
from ...store.opening import File
from ...text import display
from .. import terminal
from ..arguments import Argument, validated
from . import agent, browsing, changes, shapes, work
from .access import ADDRESS, HEADERS, Access, Refusal, Visit

MOST_NOTICES = 10  # with one reply
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_FILE = re.compile(rf"/([a-z]{{1,40}}\.({'|'.join(_TYPES)}))")

Reply = tuple[str, str]  # a media type and a body


class Server(socketserver.ThreadingTCPServer):
    """Listen on loopback; port 0 is any free one. http.server's own class would ask DNS for the machine's name."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64  # a browser asks for all of the page's modules at once

    def __init__(self, database: str, project: str, port: int = 0) -> None:
        if port and not 1024 <= port <= 65535:
            raise UsageError(f"--port cannot be {port}. Use one from 1024 to 65535, or leave it out.")
        try:
            super().__init__((ADDRESS, port), _Handler)
        except OSError as error:
            raise AgyMemoryError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from error
        self.database, self.project = database, project
        self.access = Access(self.server_address[1])

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(error := sys.exc_info()[1], ConnectionError):  # a closed tab is no failure
            notice(f"A request failed: {error!r:.200}")


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30  # seconds of silence after which a connection is dropped

    def do_GET(self) -> None:
        self._answer(self._file)

    def do_POST(self) -> None:
        self._answer(self._call)

    def end_headers(self) -> None:
        for name, value in HEADERS.items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, format: str, *values: object) -> None:
        """Keep the terminal quiet."""

    def _answer(self, make: Callable[[], Reply]) -> None:
        heard = _this_call.notices = list[str]()
        try:
            self.server.access.check_host(self.headers)
            status, (media_type, text) = HTTPStatus.OK, make()
        except (ConnectionError, TimeoutError):
            raise  # nobody is left to tell
        except Exception as error:
            status, message = _explained(error)
            media_type, text = _json({"error": display.one_line(message)})
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        if heard:  # in a header, since a result need not be an object
            self.send_header("Notices", json.dumps(list(map(shapes.excerpt, heard[:MOST_NOTICES]))))
        self.end_headers()
        self.wfile.write(body)

    def _file(self) -> Reply:
        missing = Refusal(HTTPStatus.NOT_FOUND, "There is no such file.")
        if not (named := _FILE.fullmatch("/index.html" if self.path == "/" else self.path)):
            raise missing
        try:
            return _TYPES[named[2]], packaged(f"interfaces/web/static/{named[1]}").decode()
        except OSError as error:
            raise missing from error

    def _call(self) -> Reply:
        access, name = self.server.access, self.path.removeprefix("/api/")
        access.check_origin(self.headers)
        given = self._body()  # before a refusal too: closing with input unread can cut off the reply
        if name == "enter":
            return _json({"token": access.admit(self.headers)})
        access.check_token(self.headers)
        with File(self.server.database) as store:  # its own connection: a slow call holds up no other
            return _json(call_route(Visit(store, self.server.project), name, given))

    def _body(self) -> Record:
        length = self.headers["Content-Length"] or ""
        if not (length.isdecimal() and len(length) < 12 and int(length) <= terminal.MAX_INPUT):
            raise UsageError(f"A request needs a length of at most {terminal.MAX_INPUT:,} bytes. Send less.")
        try:
            given = json.loads(self.rfile.read(int(length)))
        except (ValueError, RecursionError):
            given = None
        if not isinstance(given, dict):
            raise UsageError("The request is not a JSON object. Reload the page.")
        return given


def _json(value: Value) -> Reply:
    return "application/json", json.dumps(value)


def _explained(error: Exception) -> tuple[HTTPStatus, str]:
    if isinstance(error, Refusal):
        return error.status, str(error)
    if isinstance(error, AgyMemoryError):
        return HTTPStatus.BAD_REQUEST if isinstance(error, UsageError) else HTTPStatus.CONFLICT, str(error)
    notice(message := f"A bug stopped this: {error!r:.200}. Please report it.")
    return HTTPStatus.INTERNAL_SERVER_ERROR, message


_this_call = threading.local()  # each request has a thread of its own
errors.LISTENERS.append(lambda message: getattr(_this_call, "notices", []).append(message))


LARGEST_NUMBER = 2**53
ROUTES = {route.__name__: route for subject in (browsing, work, agent, changes) for route in subject.ROUTES}

_ANNOTATED: dict[str, type] = {"str": str, "int": int, "bool": bool, "Record": dict, "list[str]": list}


def call_route(visit: Visit, name: str, given: Record) -> Value:
    if name not in ROUTES:
        raise Refusal(HTTPStatus.NOT_FOUND, "There is no such call. Reload the page.")
    _, *parameters = inspect.signature(ROUTES[name]).parameters.values()
    types = {it.name: _ANNOTATED[it.annotation.removesuffix(" | None")] for it in parameters}
    arguments = [Argument(it.name, "", types[it.name], required=it.default is it.empty) for it in parameters]
    values = validated(arguments, given, lambda argument: argument.name)
    return ROUTES[name](visit, **{name: _storable(name, value) for name, value in values.items()})


def _storable(name: str, value: Value) -> Value:
    if isinstance(value, int) and not 0 <= value <= LARGEST_NUMBER:
        raise UsageError(f"{name} cannot be {value!r:.30}. Use a smaller number, and no negative one.")
    return text_argument(value, name) if isinstance(value, str) else value
